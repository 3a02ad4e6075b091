"""The newest part of a tenant's memory as one graph, with a count of all that is left out."""

from collections import Counter
from typing import Any

import msgspec

from qa_engine.graph.tenant import Tenant
from qa_engine.naming import node_key

_LONGEST_NAME = 200
# What the map is grown from, newest first. Each brings along the nodes that it points at.
_SEEDS = ("Lesson", "Memory", "Attempt", "Handoff", "Plan", "Episode")
_LABELS = (*_SEEDS, "Task", "Problem", "Outcome", "Failure")
# An agent or a session touches all that it wrote, and would pull every story into one knot.
_NEVER_DRAWN = ("Agent", "Session", "Step", "Solution")
_TYPES = (
    "SUPERSEDES|ABOUT|REFERENCES|INVOLVES|HAS_LESSON|HAS_FAILURE|SUPPORTED_BY|CONTRADICTED_BY|AVOIDS|"
    "ADDRESSES|FOR_TASK|RESULTED_IN|FAILED_WITH"
)
_DRAWABLE = " AND ".join(f"NOT n:{label}" for label in _NEVER_DRAWN)


class MapNode(msgspec.Struct, omit_defaults=True):
    """`status` is a memory's or a lesson's own, and "passed" or "failed" for an attempt or an outcome."""

    id: str
    label: str
    name: str
    status: str | None = None
    undrawn: int = 0  # how many of the nodes that it points at are left out


class MemoryMap(msgspec.Struct):
    """An edge is the positions of its start and end in `nodes`, with its type between them."""

    nodes: list[MapNode]
    edges: list[tuple[int, str, int]]
    older: dict[str, int]  # for each label, how many did not fit
    never_drawn: dict[str, int]


def memory_map(tenant: Tenant, limit: int) -> MemoryMap:
    if not tenant.info().schema.has_memory:
        return MemoryMap([], [], {}, {})
    keys = _newest(tenant, limit)
    rows = tenant.graph.collect(
        f"MATCH (m:Entity) WHERE m._k IN $keys WITH m OPTIONAL MATCH (m)-[r:{_TYPES}]->(n) "
        f"WHERE {_DRAWABLE} AND ({' OR '.join(f'm:{label}' for label in _LABELS)}) "
        "WITH m, collect([type(r), n._id]) AS links RETURN collect([m._id, m._label, "
        f"left(toString(m.name), {_LONGEST_NAME}), m.status, m.result, m.exit_code, links])",
        {"keys": keys},
    )
    rows.sort(key=lambda row: row[0])
    positions = {row[0]: position for position, row in enumerate(rows)}
    nodes, edges = [], []
    for start, (node_id, label, name, *state, links) in enumerate(rows):
        ends = sorted((kind, end) for kind, end in links if kind)
        edges += [(start, kind, positions[end]) for kind, end in ends if end in positions]
        undrawn = sum(end not in positions for _, end in ends)
        nodes.append(MapNode(node_id, label, name, _status(label, *state), undrawn))
    drawn = Counter(node.label for node in nodes)
    totals = {label: tenant.read(f"MATCH (n:{label}) RETURN count(n)")[0][0] for label in (*_LABELS, *_NEVER_DRAWN)}
    older = {label: totals[label] - drawn[label] for label in _LABELS if totals[label] > drawn[label]}
    return MemoryMap(nodes, edges, older, {label: totals[label] for label in _NEVER_DRAWN if totals[label]})


def _newest(tenant: Tenant, limit: int) -> list[str]:
    seeds: list[list[Any]] = []
    for label in _SEEDS:
        seeds += tenant.graph.collect(
            f"MATCH (m:{label}) WITH m, toString(coalesce(m.at, m.created, m.date, '')) AS at "
            f"ORDER BY at DESC, m._id LIMIT $limit WITH m AS seed, at OPTIONAL MATCH (seed)-[:{_TYPES}]->(n) "
            f"WHERE {_DRAWABLE} WITH seed, at, collect(n._id) AS ends RETURN collect([at, seed._id, ends])",
            {"limit": limit},
        )
    chosen: set[str] = set()
    for _, seed, ends in sorted(seeds, key=lambda row: row[:2], reverse=True):
        if len(chosen) >= limit:
            break
        chosen.update([x for x in (seed, *sorted(ends)) if x not in chosen][: limit - len(chosen)])
    return [node_key(node_id) for node_id in sorted(chosen)]


def _status(label: str, status: Any, result: Any, exit_code: Any) -> str | None:
    if label == "Outcome":
        return "passed" if exit_code == 0 else "failed"
    value = result if label == "Attempt" else status or ("current" if label == "Memory" else None)
    return value if isinstance(value, str) else None
