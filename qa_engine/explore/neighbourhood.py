"""One node and a bounded part of what is next to it."""

from qa_engine.errors import InputError
from qa_engine.explore.nodes import SUMMARY_COLUMNS, summary, told_apart
from qa_engine.explore.results import Direction, Neighbour, NeighbourGroup, Neighbourhood
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.storage.stored import node_from_stored, properties_from_stored
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import node_key
from qa_engine.schema import Schema

# Without the WITH, a filter on the neighbour makes FalkorDB's planner drop the index on `_k`.
_ANCHOR = "MATCH (a:Entity {_k: $key}) WITH a"
_PATTERNS: dict[Direction, str] = {"out": "(a)-[r{}]->(n)", "in": "(a)<-[r{}]-(n)"}


def neighbourhood(tenant: Tenant, node_id: str, *, limit: int) -> Neighbourhood:
    """A node's properties, and the first `limit` neighbours of each group."""
    key = {"key": node_key(node_id)}
    rows = tenant.read(f"MATCH (n:Entity {{_k: $key}}) RETURN properties(n), {SUMMARY_COLUMNS}", key)
    if not rows:
        raise InputError(f"Tenant {tenant.name!r} has no node with the id {node_id!r}.")
    [[stored, *columns]] = rows
    schema = tenant.info().schema
    groups = []
    for direction, pattern in _PATTERNS.items():
        # Naming `r` in the count keeps two edges between one pair of nodes apart.
        cypher = f"{_ANCHOR} MATCH {pattern.format('')} RETURN type(r), n._label, count(r)"
        for relationship, label, total in sorted(tenant.read(cypher, key)):
            first = _neighbours(tenant, schema, node_id, relationship, direction, label, 0, limit)
            groups.append(NeighbourGroup(relationship, direction, label, total, first))
    properties = {name: value for name, value in node_from_stored(stored).properties.items() if name != "name"}
    return Neighbourhood(summary(columns), properties, groups)


def neighbour_group(
    tenant: Tenant, node_id: str, relationship: str, direction: Direction, label: str, *, offset: int, limit: int
) -> NeighbourGroup:
    """A later page of one group of `neighbourhood`."""
    schema = tenant.info().schema
    if relationship not in schema.relationships:
        raise InputError(f"The schema of tenant {tenant.name!r} has no relationship {relationship!r}.")
    cypher = f"{_match_group(relationship, direction)} RETURN count(r)"
    [[total]] = tenant.read(cypher, {"key": node_key(node_id), "label": label})
    page = _neighbours(tenant, schema, node_id, relationship, direction, label, offset, limit)
    return NeighbourGroup(relationship, direction, label, total, page)


def _match_group(relationship: str, direction: Direction) -> str:
    return f"{_ANCHOR} MATCH {_PATTERNS[direction].format(':' + identifier(relationship))} WHERE n._label = $label"


def _neighbours(
    tenant: Tenant,
    schema: Schema,
    node_id: str,
    relationship: str,
    direction: Direction,
    label: str,
    offset: int,
    limit: int,
) -> list[Neighbour]:
    """Strongest first where the schema ranks the relationship, commits and releases newest first, then by name."""
    rank = schema.relationships[relationship].rank if relationship in schema.relationships else None
    strongest = f"coalesce(r.{identifier(rank)}, 0) DESC, " if rank else ""
    newest = "n.time DESC, n.position DESC, " if schema.has_repositories and label in ("Commit", "Release") else ""
    cypher = (
        f"{_match_group(relationship, direction)} "
        f"WITH r, n ORDER BY {strongest}{newest}toLower(toString(n.name)), n._k SKIP $offset LIMIT $limit "
        f"RETURN properties(r), {SUMMARY_COLUMNS}"
    )
    rows = tenant.read(cypher, {"key": node_key(node_id), "label": label, "offset": offset, "limit": limit})
    nodes = told_apart(tenant, [summary(row[1:]) for row in rows])
    return [Neighbour(node, properties_from_stored(row[0])) for node, row in zip(nodes, rows, strict=True)]
