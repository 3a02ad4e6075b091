"""Stored records, looked up by id or all of them page by page."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from qa_engine.graph.records import Edge, EdgeKey, Node, Properties, Record
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.server.graph import Graph, batches
from qa_engine.graph.storage.stored import known_labels, node_from_stored, properties_from_stored
from qa_engine.naming import node_key
from qa_engine.schema import Schema

NODES_PER_PAGE = 2000
# Each WITH pins a node to the index; without them the planner may scan a label.
MATCH_ENDS = "MATCH (a:Entity {_k: r[0]}) WITH a, r MATCH (b:Entity {_k: r[1]}) WITH a, b, r"
MATCH_NODES = "MATCH (n:Entity) WHERE n._k IN $keys WITH n"
_PAGE = "MATCH (n) WHERE id(n) >= $low AND id(n) < $high WITH n WHERE n._id IS NOT NULL WITH n"


class StoredNode(NamedTuple):
    labels: list[str]
    properties: Properties


def stored_nodes(graph: Graph, ids: Iterable[str]) -> dict[str, StoredNode]:
    return {
        properties["_id"]: StoredNode(labels, properties)
        for keys in batches(map(node_key, ids))
        for labels, properties in graph.collect(
            f"{MATCH_NODES} RETURN collect([labels(n), properties(n)])", {"keys": keys}
        )
    }


def stored_labels(graph: Graph, ids: Iterable[str], schema: Schema) -> dict[str, tuple[str, ...]]:
    """The known labels of those of the nodes that exist."""
    return {
        node_id: known_labels(tuple(labels), schema)
        for keys in batches(map(node_key, ids))
        for node_id, labels in graph.collect(
            f"{MATCH_NODES} RETURN collect([n._id, coalesce(n._labels, [n._label])])", {"keys": keys}
        )
    }


def stored_edges(graph: Graph, keys: Iterable[EdgeKey]) -> dict[EdgeKey, Properties]:
    by_type: dict[str, list[EdgeKey]] = {}
    for key in keys:
        by_type.setdefault(key[1], []).append(key)
    found = {}
    for kind, of_kind in by_type.items():
        for batch in batches(of_kind):
            rows = [[node_key(start), node_key(end), index] for index, (start, _, end) in enumerate(batch)]
            for index, properties in graph.collect(
                f"UNWIND $rows AS r {MATCH_ENDS} MATCH (a)-[e:{identifier(kind)}]->(b) "
                "RETURN collect([r[2], properties(e)])",
                {"rows": rows},
            ):
                found[batch[index]] = properties
    return found


def edges_at(graph: Graph, ids: Iterable[str]) -> Iterator[Edge]:
    """The edges to and from these nodes, without their properties."""
    for keys in batches(map(node_key, ids)):
        for pattern, columns in (("(n)-[e]->(m)", "n._id, type(e), m._id"), ("(n)<-[e]-(m)", "m._id, type(e), n._id")):
            query = f"{MATCH_NODES} MATCH {pattern} WHERE m:Entity RETURN collect([{columns}])"
            yield from (Edge(*row) for row in graph.collect(query, {"keys": keys}))


def all_nodes(graph: Graph) -> Iterator[Node]:
    for page in _pages(graph):
        yield from map(node_from_stored, graph.collect(f"{_PAGE} RETURN collect(properties(n))", page))


def columns_of_all_nodes(graph: Graph, columns: str) -> Iterator[list[Any]]:
    """`columns` is Cypher about the node `n`."""
    for page in _pages(graph):
        yield from graph.collect(f"{_PAGE} RETURN collect([{columns}])", page)


def all_records(graph: Graph) -> Iterator[Record]:
    """Every node and then every edge. The caller holds the tenant's lock, or accepts writes in between."""
    yield from all_nodes(graph)
    for page in _pages(graph):
        for start, kind, end, stored in graph.collect(
            f"{_PAGE} MATCH (n)-[e]->(m) RETURN collect([n._id, type(e), m._id, properties(e)])", page
        ):
            if end is not None:
                yield Edge(start, kind, end, properties_from_stored(stored) if stored else stored)


def outlines(graph: Graph) -> Iterator[Record]:
    """Every node with its first label and every edge, without their properties, which is several times quicker."""
    for page in _pages(graph):
        yield from (
            Node(key, (label,)) for key, label in graph.collect(f"{_PAGE} RETURN collect([n._id, n._label])", page)
        )
        edges = graph.collect(f"{_PAGE} MATCH (n)-[e]->(m) RETURN collect([n._id, type(e), m._id])", page)
        yield from (Edge(*key) for key in edges)


def _pages(graph: Graph) -> list[dict[str, int]]:
    [last] = graph.collect("MATCH (n) WITH max(id(n)) AS last RETURN collect(coalesce(last, 0))")
    return [{"low": low, "high": low + NODES_PER_PAGE} for low in range(0, last + 1, NODES_PER_PAGE)]


def size(graph: Graph) -> tuple[int, int]:
    """Nodes and edges. In exactly these forms FalkorDB reads its counters, and does not scan."""
    [[nodes]] = graph.read("MATCH (n:Entity) RETURN count(n)")
    [[edges]] = graph.read("MATCH ()-[e]->() RETURN count(e)")
    return nodes, edges
