"""A tenant's `_Meta` node: its format version, its schema, and what the planner may cache."""

import hashlib
import json
import threading
from dataclasses import dataclass
from typing import NamedTuple

from qa_engine.errors import InputError, QAError
from qa_engine.graph.server.graph import Graph, new_revision
from qa_engine.schema import Schema, parse_schema

# Raise it, and add to migrations.py, when a record or what is derived from it would be stored differently.
FORMAT_VERSION = 2
# Ends the token from a write's first change that outdates derived data until that data is right again.
UNSETTLED = "!"
_parsing = threading.Lock()

CategoryValues = dict[tuple[str, str], tuple[str, ...]]


@dataclass(frozen=True, slots=True)
class TenantInfo:
    schema: Schema
    token: str
    values: CategoryValues  # the distinct stored values of each (label, category property)
    synthetic: bool
    format: int = FORMAT_VERSION  # older only where it cannot be migrated yet, as on a replica

    @property
    def settled(self) -> bool:
        return not self.token.endswith(UNSETTLED)


class Revision(NamedTuple):
    token: str | None  # changes with `TenantInfo`
    mark: str | None  # changes with every write; None until the first write of a release that sets it


def read_revision(graph: Graph) -> Revision:
    rows = graph.read("MATCH (m:_Meta) RETURN m.token, m.revision")
    return Revision(*rows[0]) if rows else Revision(None, None)


def categories(schema: Schema) -> list[tuple[str, str]]:
    return [
        (name, key)
        for name, label in schema.labels.items()
        for key, declared in label.properties.items()
        if declared.type == "category"
    ]


def read_format(graph: Graph) -> int:
    return _format_and_token(graph)[0]


def read_token(graph: Graph) -> str:
    return _format_and_token(graph)[1]


def _format_and_token(graph: Graph) -> tuple[int, str]:
    """Also refuses a tenant that this release cannot read."""
    rows = graph.read("MATCH (m:_Meta) RETURN m.format, m.token")
    if not rows:
        raise QAError(f"The graph {graph.key} was not made by qa. To remove it: qa tenants delete {graph.tenant} --yes")
    version, token = rows[0]
    if version > FORMAT_VERSION:
        raise QAError(
            f"Tenant {graph.tenant!r} is stored in format {version}, and this qa-engine reads up to {FORMAT_VERSION}. "
            "Upgrade qa-engine."
        )
    return version, str(token)


def read_info(graph: Graph, known: TenantInfo | None) -> TenantInfo:
    """`known` is what was read last time; whatever of it still holds is kept, not parsed again."""
    token = read_token(graph)
    if known is not None and known.token == token:
        return known
    [[token, source, listed, synthetic, version]] = graph.read(
        "MATCH (m:_Meta) RETURN m.token, m.schema, m.values, m.synthetic, m.format"
    )
    schema = known.schema if known is not None and known.schema.source == source else _shared_schema(source, graph)
    values = dict.fromkeys(categories(schema), ()) | {
        (label, key): tuple(found) for label, key, found in json.loads(listed)
    }
    return TenantInfo(schema, token, known.values if known and known.values == values else values, synthetic, version)


def _shared_schema(source: str, graph: Graph) -> Schema:
    """One object for all tenants and threads with this schema, as the planner keeps megabytes of words for each."""
    try:
        with _parsing:
            return parse_schema(source, "its stored schema")
    except InputError as error:
        raise QAError(f"Cannot read tenant {graph.tenant!r}: {error}") from None


def write_info(graph: Graph, schema: Schema, values: CategoryValues, synthetic: bool, marks: int = 0) -> None:
    """Store these and settle the token, unless it was marked more often than the caller knows.

    That happens when the last statement of a writer that was killed lands late. The mark then stays for a repair.
    """
    listed = json.dumps([[*category, found] for category, found in sorted(values.items()) if found])
    meta = {"format": FORMAT_VERSION, "schema": schema.source, "values": listed, "synthetic": synthetic}
    # A digest, so that a token still means the same after a tenant is deleted, replaced or restored.
    token = hashlib.sha256(json.dumps(meta).encode()).hexdigest()[:24]
    graph.write(
        "MERGE (m:_Meta) WITH m WHERE coalesce(m.marks, 0) = $marks SET m += $meta",
        {"meta": meta | {"token": token, "marks": 0, "revision": new_revision()}, "marks": marks},
    )
