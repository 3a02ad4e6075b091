"""Writes that land whole or not at all, with no command that FalkorDB Cloud refuses.

A small write is one statement. It cannot be MULTI/EXEC, as a reader that is already queued can run between two
queries of those. A statement holds up the whole server while it writes, so a large write goes, batch by batch, into a
copy of the graph that then takes its place.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from qa_engine.errors import QAError
from qa_engine.graph.records import Progress
from qa_engine.graph.server.cypher import Encoded, Parameters, identifier, literal
from qa_engine.graph.server.graph import Graph, StagedGraph, batches
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.meta import TenantInfo, read_info, write_info
from qa_engine.graph.storage.stored import label_pattern
from qa_engine.graph.writing.staging import staged

T = TypeVar("T")

# One statement takes this many records, which is a pause of about a fifth of a second,
SMALL_WRITE = 4000
# or this many where a copy would cost over ten times as much as the write itself.
MODEST_WRITE = 12_000
LARGEST_STATEMENT = 16 * 2**20  # characters
_ROWS_PER_COPY = 4 * 2**20  # characters

_PARAMETER = re.compile(r"`[^`]*`|\$(\w+)")
_DELETES = re.compile(r"\bDELETE\b")


class NeedsCopyError(Exception):
    """This write cannot be one statement."""


class Transaction(Graph):
    """Reads see the graph as it is. Writes are gathered, and `commit` sends them as one statement."""

    def __init__(self, live: Graph) -> None:
        super().__init__(live.connection, live.tenant)
        self._live = live
        self._parts: list[str] = []
        self._parameters: dict[str, Encoded] = {}
        self._size = 0

    def write(self, cypher: str, parameters: Parameters | None = None) -> list[list[Any]]:
        prefix = f"p{len(self._parts)}_"
        for name, value in (parameters or {}).items():
            self._parameters[prefix + name] = encoded = Encoded(literal(value))
            self._size += len(encoded)
        if self._size > LARGEST_STATEMENT:
            raise NeedsCopyError
        self._parts.append(_PARAMETER.sub(lambda found: f"${prefix}{found[1]}" if found[1] else found[0], cypher))
        return []

    def commit(self) -> None:
        """Deletions go last: a failed statement that deletes and then creates rolls back wrongly."""
        if parts := sorted(self._parts, key=lambda part: bool(_DELETES.search(_PARAMETER.sub("", part)))):
            self._live.write(" WITH count(*) AS done ".join(parts), self._parameters)


def write_atomically(
    live: Graph, info: TenantInfo, records: int, write: Callable[[Graph, TenantInfo], T], progress: Progress
) -> T:
    """Calls `write` with the graph to write to, perhaps twice. The caller holds the tenant's lock."""
    if records <= SMALL_WRITE or (records <= MODEST_WRITE and sum(reading.size(live)) > 10 * records):
        with suppress(NeedsCopyError):
            result = write(transaction := Transaction(live), info)
            transaction.commit()
            return result
    with staged(live, info.schema) as (stage, empty):
        _copy(live, stage, progress)
        write_info(stage, info.schema, info.values, info.synthetic)
        result = write(stage, read_info(stage, empty))
    snapshot(live)
    return result


def snapshot(graph: Graph) -> None:
    """After a large write, the next start is quicker from a snapshot. The write is durable either way."""
    with suppress(QAError):
        graph.connection.tidy_log(graph.key)


def _copy(live: Graph, stage: StagedGraph, progress: Progress) -> None:
    """As stored, so nothing is derived again. GRAPH.COPY would hang the server during a rewrite of its log."""
    [last] = live.collect("MATCH (n) WITH max(id(n)) AS last RETURN collect(coalesce(last, 0))")
    pages = [{"low": low, "high": low + reading.NODES_PER_PAGE} for low in range(0, last + 1, reading.NODES_PER_PAGE)]
    page_of_nodes = "MATCH (n) WHERE id(n) >= $low AND id(n) < $high WITH n"
    for done, page in enumerate(pages):
        progress("Copying the tenant", done, 2 * len(pages))
        rows: dict[str, list[Any]] = defaultdict(list)
        for labels, stored in live.collect(f"{page_of_nodes} RETURN collect([labels(n), properties(n)])", page):
            if "_Meta" not in labels:
                rows[f"CREATE (n{label_pattern(tuple(labels))}) SET n = r"].append(stored)
        _send(stage, rows)
    for done, page in enumerate(pages, len(pages)):
        progress("Copying the tenant", done, 2 * len(pages))
        rows = defaultdict(list)
        query = f"{page_of_nodes} MATCH (n)-[e]->(m) RETURN collect([type(e), n._k, m._k, properties(e)])"
        for kind, *row in live.collect(query, page):
            rows[f"{reading.MATCH_ENDS} CREATE (a)-[e:{identifier(kind)}]->(b) SET e = r[2]"].append(row)
        _send(stage, rows)
    if reading.size(stage) != reading.size(live):
        raise QAError(f"Tenant {live.tenant!r} holds edges that qa did not write, so it cannot be copied whole.")


def _send(stage: StagedGraph, rows: dict[str, list[Any]]) -> None:
    for clause, of_clause in rows.items():
        for batch in batches(map(literal, of_clause)):
            statements = sum(map(len, batch)) // _ROWS_PER_COPY + 1
            for part in batches(batch, len(batch) // statements + 1):
                stage.send(f"UNWIND $rows AS r {clause}", {"rows": Encoded(f"[{','.join(part)}]")})
