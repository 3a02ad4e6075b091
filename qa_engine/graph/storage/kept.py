"""The engine's own nodes in a tenant's graph. None has the label Entity, an `_id` or an edge, and no export has one.

Most are derived from the records, and are made again when those are written. The rest, listed here, are state that
nothing could rebuild, so a backup, a migration and a change of schema all carry them over.
"""

from collections.abc import Iterable

from qa_engine.graph.records import Properties
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.server.graph import Graph

KEPT_LABELS = ("_Import",)

KeptNode = tuple[str, Properties]


def kept_nodes(graph: Graph) -> list[KeptNode]:
    return [
        (label, properties)
        for label in KEPT_LABELS
        for properties in graph.collect(f"MATCH (n:{identifier(label)}) RETURN collect(properties(n))")
    ]


def write_kept_nodes(graph: Graph, nodes: Iterable[KeptNode]) -> None:
    for label, properties in nodes:
        if label in KEPT_LABELS:
            graph.send(f"CREATE (n:{identifier(label)}) SET n = $properties", {"properties": properties})
