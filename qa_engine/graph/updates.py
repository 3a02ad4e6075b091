"""`Tenant.apply`: an update that is held in memory, checked against the graph and then written."""

from collections.abc import Container

from qa_engine.errors import InputError
from qa_engine.graph import reading
from qa_engine.graph.graph import Graph, batches
from qa_engine.graph.meta import TenantInfo
from qa_engine.graph.records import Changes, Edge, EdgeKey, Node, Progress
from qa_engine.graph.stored import known_labels, name_of, node_from_stored
from qa_engine.graph.validation import check_edge, check_ends, check_node, is_computed, shown
from qa_engine.graph.writer import Labels, Writer
from qa_engine.schema import Schema


def apply_update(
    graph: Graph,
    info: TenantInfo,
    given_nodes: list[Node],
    given_edges: list[Edge],
    given_removed_nodes: list[str],
    given_removed_edges: list[EdgeKey],
    overwrite: bool,
    dry_run: bool,
    progress: Progress,
) -> Changes:
    schema = info.schema
    nodes = _merged_nodes(given_nodes)
    edges = _merged_edges([edge for edge in given_edges if not is_computed(edge, schema)])
    removed_nodes = dict.fromkeys(given_removed_nodes)
    removed_edges = dict.fromkeys(key for key in given_removed_edges if not is_computed(Edge(*key), schema))

    named = {node_id for start, _, end in (*edges, *removed_edges) for node_id in (start, end)}
    before = reading.stored_labels(graph, named | nodes.keys(), schema)
    kept = {node_id: labels for node_id, labels in before.items() if node_id not in removed_nodes}
    after = kept | _checked_labels(graph, schema, nodes, () if overwrite else kept)
    for edge in edges.values():
        check_edge(edge, schema)
        check_ends(edge, after.get(edge.start), after.get(edge.end), schema)
    check_relabelling(graph, schema, kept, after, removed_nodes, removed_edges)

    writer = Writer(graph, info, before | after, overwrite=overwrite, dry_run=dry_run)
    writer.remove_edges(removed_edges)
    writer.remove_nodes(removed_nodes)
    records: list[Node | Edge] = [*nodes.values(), *edges.values()]
    done = 0
    for batch in batches(records):
        writer.upsert([node for node in batch if isinstance(node, Node)], [e for e in batch if isinstance(e, Edge)])
        done += len(batch)
        progress("Writing", done, len(records))
    writer.finish(progress=progress)
    return writer.changes


def check_relabelling(
    graph: Graph,
    schema: Schema,
    before: Labels,
    after: Labels,
    removed_nodes: Container[str] = (),
    removed_edges: Container[EdgeKey] = (),
) -> None:
    """A node may lose a label only if the edges that it keeps still fit the schema."""
    relabelled = {
        node_id
        for node_id, labels in before.items()
        if labels != after.get(node_id, labels) and not set(labels) <= set(after[node_id])
    }
    for edges in batches(reading.edges_at(graph, relabelled)):
        stored = reading.stored_labels(graph, {end for edge in edges for end in (edge.start, edge.end)}, schema)
        for edge in edges:
            if edge.key in removed_edges or edge.start in removed_nodes or edge.end in removed_nodes:
                continue
            start, end = (after.get(node_id) or stored[node_id] for node_id in (edge.start, edge.end))
            try:
                check_ends(edge, start, end, schema)
            except InputError as error:
                node_id = edge.start if edge.start in relabelled else edge.end
                raise InputError(
                    f"node {shown(node_id)} is a {before[node_id][0]} already, and cannot change its label "
                    f"because of the stored {error}"
                ) from None


def _checked_labels(
    graph: Graph, schema: Schema, nodes: dict[str, Node], merging: Container[str]
) -> dict[str, tuple[str, ...]]:
    """Check each node. One that is merged into a stored node need not give its name again."""
    nameless = (
        node.id
        for node in nodes.values()
        if node.id in merging and known_labels(node.labels, schema) and name_of(node, schema) is None
    )
    whole = {
        node_id: Node(
            node_id, nodes[node_id].labels, node_from_stored(old.properties).properties | nodes[node_id].properties
        )
        for node_id, old in reading.stored_nodes(graph, nameless).items()
    }
    return {node_id: check_node(whole.get(node_id, node), schema) for node_id, node in nodes.items()}


def _merged_nodes(nodes: list[Node]) -> dict[str, Node]:
    """When a statement's rows repeat a key, which of them wins varies; here the later does."""
    merged: dict[str, Node] = {}
    for node in nodes:
        earlier = merged[node.id].properties if node.id in merged else {}
        merged[node.id] = Node(node.id, tuple(dict.fromkeys(node.labels)), earlier | node.properties)
    return merged


def _merged_edges(edges: list[Edge]) -> dict[EdgeKey, Edge]:
    merged: dict[EdgeKey, Edge] = {}
    for edge in edges:
        key = edge.key
        merged[key] = Edge(*key, merged[key].properties | edge.properties) if key in merged else edge
    return merged
