"""An update that is held in memory, checked against the graph, and then written whole or not at all."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

from qa_engine.errors import InputError
from qa_engine.graph.records import Changes, Edge, EdgeKey, Node, Progress
from qa_engine.graph.server.graph import Graph, batches
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.meta import TenantInfo
from qa_engine.graph.storage.stored import known_labels, name_of, node_from_stored
from qa_engine.graph.writing.atomic import SMALL_WRITE, snapshot, write_atomically
from qa_engine.graph.writing.staging import staged
from qa_engine.graph.writing.validation import check_edge, check_ends, check_node, is_computed, shown
from qa_engine.graph.writing.writer import Labels, Writer
from qa_engine.schema import Schema


@dataclass
class Update:
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    remove_nodes: list[str] = field(default_factory=list)
    remove_edges: list[EdgeKey] = field(default_factory=list)
    overwrite: bool = False  # properties replace those stored, and are not merged into them
    also: Callable[[Graph], None] = lambda _: None  # sends further statements that are to land with it


@dataclass
class _Checked:
    nodes: dict[str, Node]
    edges: dict[EdgeKey, Edge]
    removed_nodes: list[str]
    removed_edges: list[EdgeKey]
    overwritten: set[str | EdgeKey]
    labels: Labels


def apply_update(
    graph: Graph,
    info: TenantInfo,
    nodes: list[Node],
    edges: list[Edge],
    remove_nodes: list[str],
    remove_edges: list[EdgeKey],
    overwrite: bool,
    dry_run: bool,
    progress: Progress,
) -> Changes:
    update = Update(nodes, edges, remove_nodes, remove_edges, overwrite)
    if dry_run:
        checked = _check(graph, info.schema, update)
        return _write(Writer(graph, info, checked.labels, dry_run=True), checked, progress)
    return write_update(graph, info, update, progress)


def write_update(graph: Graph, info: TenantInfo, update: Update, progress: Progress) -> Changes:
    """The caller holds the tenant's lock."""
    checked = _check(graph, info.schema, update)

    def write(target: Graph, target_info: TenantInfo) -> Changes:
        update.also(target)
        return _write(Writer(target, target_info, checked.labels, is_copy=True), checked, progress)

    records = len(checked.nodes) + len(checked.edges) + len(checked.removed_nodes) + len(checked.removed_edges)
    return write_atomically(graph, info, records, write, progress)


def create_tenant(graph: Graph, schema: Schema, update: Update, progress: Progress) -> Changes:
    """For a tenant that does not exist, and must not until all is written. The caller holds its lock."""
    checked = _check(None, schema, update)
    with staged(graph, schema) as (stage, info):
        update.also(stage)
        changes = _write(Writer(stage, info, checked.labels), checked, progress)
    if len(checked.nodes) + len(checked.edges) > SMALL_WRITE:
        snapshot(graph)
    return changes


def _check(graph: Graph | None, schema: Schema, update: Update) -> _Checked:
    nodes = _merged_nodes(update.nodes)
    edges = _merged_edges([edge for edge in update.edges if not is_computed(edge, schema)])
    removed_nodes = dict.fromkeys(update.remove_nodes)
    # What is removed and given again is overwritten in place, as one statement's deletions run last.
    renewed = [node_id for node_id in removed_nodes if node_id in nodes]
    dropped = [*update.remove_edges, *(edge.key for edge in (reading.edges_at(graph, renewed) if graph else ()))]
    removed_edges = dict.fromkeys(key for key in dropped if not is_computed(Edge(*key), schema))

    labels = _check_records(graph, schema, nodes, edges, removed_nodes, removed_edges, overwrite=update.overwrite)
    overwritten: set[str | EdgeKey] = {*renewed, *removed_edges}
    if graph and update.overwrite:
        overwritten.update(nodes, edges)
    return _Checked(
        nodes,
        edges,
        [node_id for node_id in removed_nodes if node_id not in nodes],
        [key for key in removed_edges if key not in edges],
        overwritten,
        labels,
    )


def _check_records(
    graph: Graph | None,
    schema: Schema,
    nodes: dict[str, Node],
    edges: dict[EdgeKey, Edge],
    removed_nodes: dict[str, None],
    removed_edges: dict[EdgeKey, None],
    *,
    overwrite: bool,
) -> dict[str, tuple[str, ...]]:
    """Returns the known labels of every node that the update touches."""
    named = {node_id for start, _, end in (*edges, *removed_edges) for node_id in (start, end)}
    before = reading.stored_labels(graph, named | nodes.keys(), schema) if graph else {}
    kept = {node_id: labels for node_id, labels in before.items() if node_id not in removed_nodes}
    whole = _with_stored_names(graph, schema, nodes, kept) if graph and not overwrite else nodes
    after = kept | {node_id: check_node(node, schema) for node_id, node in whole.items()}
    for edge in edges.values():
        check_edge(edge, schema)
        check_ends(edge, after.get(edge.start), after.get(edge.end), schema)
    if graph:
        check_relabelling(graph, schema, kept, after, removed_nodes, removed_edges)
    return before | after


def _write(writer: Writer, checked: _Checked, progress: Progress) -> Changes:
    writer.remove_edges(checked.removed_edges)
    writer.remove_nodes(checked.removed_nodes)
    records: list[Node | Edge] = [*checked.nodes.values(), *checked.edges.values()]
    done = 0
    for batch in batches(records):
        nodes, edges = [node for node in batch if isinstance(node, Node)], [e for e in batch if isinstance(e, Edge)]
        writer.upsert(nodes, edges, checked.overwritten)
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


def _with_stored_names(
    graph: Graph, schema: Schema, nodes: dict[str, Node], merging: Container[str]
) -> dict[str, Node]:
    """A node that is merged into a stored one need not give its name again."""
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
    return nodes | whole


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
