"""What was imported into a tenant, from where and when. It is kept in nodes that no export or answer shows."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from qa_engine.graph.server.graph import Graph
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import node_key


@dataclass(frozen=True)
class Import:
    """`import_source(database, path, kind=kind, **options)` repeats it."""

    path: str
    kind: str | None
    options: dict[str, Any]
    sources: list[str]
    at: str  # in UTC

    @property
    def key(self) -> str:
        return node_key(json.dumps([self.path, self.kind, self.options.get("source")]))


def imports_of(tenant: Tenant) -> list[Import]:
    """The oldest first."""
    stated = tenant.graph.collect("MATCH (i:_Import) RETURN collect(i.stated)")
    return sorted((Import(**json.loads(each)) for each in stated), key=lambda each: (each.at, each.path))


def remember(graph: Graph, earlier: list[Import], new: Import) -> None:
    """An earlier import is forgotten once all that it read is read by another."""
    others = [old for old in earlier if old.key != new.key]
    outdone = [old for old in others if set(old.sources) <= set(new.sources)]
    # The others again, as a source with a schema of its own may have replaced the whole graph.
    _store(graph, [*(old for old in others if old not in outdone), new], outdone)


def forget(graph: Graph, earlier: list[Import], source: str) -> None:
    left = [replace(old, sources=[each for each in old.sources if each != source]) for old in earlier]
    _store(graph, [each for each in left if each.sources], [each for each in left if not each.sources])


def _store(graph: Graph, kept: list[Import], dropped: list[Import]) -> None:
    rows = [[each.key, each.at, json.dumps(asdict(each))] for each in kept]
    graph.send("UNWIND $rows AS r MERGE (i:_Import {key: r[0]}) SET i.at = r[1], i.stated = r[2]", {"rows": rows})
    if dropped:
        graph.send("UNWIND $keys AS key MATCH (i:_Import {key: key}) DELETE i", {"keys": [old.key for old in dropped]})
