"""Writes a spool of records into a graph."""

from qa_engine.graph.records import Changes, Node, Progress
from qa_engine.graph.server.graph import Graph
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.stored import node_from_stored
from qa_engine.graph.writing.hearsay import as_imported
from qa_engine.graph.writing.spool import Spool
from qa_engine.graph.writing.writer import Writer


def fill(writer: Writer, spool: Spool, synthetic: bool, progress: Progress, held: Graph | None = None) -> Changes:
    done, total = 0, spool.node_count + spool.edge_count
    for nodes in spool.node_batches():
        writer.upsert(_without_own_proof(held, nodes) if held and spool.schema.has_memory else nodes, [])
        done += len(nodes)
        progress("Writing", done, total)
    for edges in spool.edge_batches():
        writer.upsert([], edges)
        done += len(edges)
        progress("Writing", done, total)
    writer.finish(synthetic=synthetic, progress=progress)
    return writer.changes


def _without_own_proof(graph: Graph, nodes: list[Node]) -> list[Node]:
    """An outcome that comes back unchanged to the tenant it was exported from is still one that ran here."""
    held = reading.stored_nodes(graph, (node.id for node in nodes if node.properties.get("imported") is True))
    return [
        node for node in nodes if node.id not in held or as_imported(node_from_stored(held[node.id].properties)) != node
    ]
