"""The one write path: valid records in, statements out, and derived data kept right.

Imports and `Tenant.apply` write through `atomic`, so their derived data (expertise, category values, the search index)
lands with them. A load that merges writes to the live graph, one statement a batch. Each statement then also marks the
tenant's token as unsettled, and `finish` clears the mark once the derived data is right again. If the process dies in
between, whoever next finds the mark with the lock free calls `repair`.

Properties are always set as a whole map. When one clause removes two or more, by null or by REMOVE, FalkorDB 4.16 may
remove others in their place.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Mapping
from functools import lru_cache
from typing import Any

from qa_engine.graph.fulltext.indexing import IndexUpdate
from qa_engine.graph.records import Changes, Edge, EdgeKey, Node, Progress, Properties, no_progress
from qa_engine.graph.server.cypher import DELETE_NODE, Encoded, identifier, literal
from qa_engine.graph.server.graph import BATCH_SIZE, Graph, StagedGraph, batches
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.meta import UNSETTLED, TenantInfo, categories, write_info
from qa_engine.graph.storage.stored import (
    graph_labels,
    label_pattern,
    node_from_stored,
    node_to_stored,
    properties_from_stored,
    properties_to_stored,
)
from qa_engine.graph.writing import expertise
from qa_engine.graph.writing.atomic import NeedsCopyError, Transaction
from qa_engine.marks import import_fields
from qa_engine.naming import node_key

# Redis drops a client that sends 512 MB at once. Only a batch of huge values comes near this.
LARGEST_STATEMENT = 32 * 2**20
_INDEX_LABELS = ("_Term", "_Text", "_Shelf")

Labels = Mapping[str, tuple[str, ...]]
CategoryValue = tuple[str, str, str]  # a label, a property and its value


class Writer:
    """One write to one graph. The caller holds the tenant's lock and has validated every record.

    `labels` gives the known labels of each node that the write names. A `StagedGraph` that is not a copy begins
    empty and is given each record once, so nothing in it need be looked up. No record is both removed and given.
    """

    def __init__(
        self, graph: Graph, info: TenantInfo, labels: Labels, *, dry_run: bool = False, is_copy: bool = False
    ) -> None:
        self.changes = Changes()
        self._graph, self._info, self._schema, self._labels = graph, info, info.schema, labels
        self._dry_run, self._is_staged = dry_run, isinstance(graph, StagedGraph)
        self._is_new = self._is_staged and not is_copy
        self._marks = 0
        self._has_expertise = expertise.has_expertise(self._schema)
        self._stale = expertise.StaleExpertise(graph)
        self._stale.everyone = self._is_new
        self._pending = expertise.PendingExpertise(graph, labels) if isinstance(graph, Transaction) else None
        self._values = {category: set(found) for category, found in info.values.items()}
        self._given_values: set[CategoryValue] = set()
        self._doubtful_values: Counter[CategoryValue] = Counter()  # how many nodes lose each
        self._categories: dict[str, list[str]] = defaultdict(list)
        for label, key in categories(self._schema):
            self._categories[label].append(key)
        self._index = IndexUpdate(graph, self._schema, fresh=self._is_new)
        self._added: set[str] = set()
        self._clauses: dict[str, list[str]] = defaultdict(list)
        self._size = 0

    def remove_edges(self, keys: Iterable[EdgeKey]) -> None:
        for batch in batches(keys):
            for key, old in reading.stored_edges(self._graph, batch).items():
                self.changes.edges_removed += 1
                self._add_edge_row(Edge(*key), "MATCH {} DELETE e", old, None)
            self._flush()

    def remove_nodes(self, ids: Iterable[str]) -> None:
        """In statements of their own: a failed one that both deletes and creates nodes rolls back wrongly."""
        for batch in batches(ids):
            found = reading.stored_nodes(self._graph, batch)
            if self._has_expertise:
                labels = {node_id: tuple(old.labels) for node_id, old in found.items()}
                (self._pending or self._stale).before_removing(labels)
            for old in found.values():
                self.changes.nodes_removed += 1
                self._doubt_values(old, set())
                self._index.node_changed(node_from_stored(old.properties), None)
                self._add_row(f"MATCH (n:Entity {{_k: r}}) {DELETE_NODE}", literal(old.properties["_k"]))
            self._flush()

    def upsert(self, nodes: list[Node], edges: list[Edge], overwrite: Container[str | EdgeKey] = ()) -> None:
        """One batch, without repeats. An edge's ends are in it or already stored.

        Properties are merged into those stored, but for the records that `overwrite` names.
        """
        old_nodes = {} if self._is_new else reading.stored_nodes(self._graph, (node.id for node in nodes))
        for node in nodes:
            if node.id in old_nodes:
                self._update_node(node, old_nodes[node.id], node.id in overwrite)
            else:
                self._add_node(node)
        keys = (edge.key for edge in edges if edge.start not in self._added and edge.end not in self._added)
        old_edges = {} if self._is_new else reading.stored_edges(self._graph, keys)
        for edge in edges:
            old = old_edges.get(edge.key) if old_edges else None
            self._upsert_edge(edge, old, old is not None and edge.key in overwrite)
        self._flush()

    def finish(self, *, synthetic: bool = False, progress: Progress = no_progress) -> None:
        if self._dry_run:
            return
        self._index.finish()
        if self._pending:
            self._pending.write()
        elif self._has_expertise and self._stale:
            people = self._stale.people()
            for number, batch in enumerate(batches(people, expertise.PEOPLE_PER_BATCH)):
                progress("Computing expertise", number * expertise.PEOPLE_PER_BATCH, len(people))
                expertise.recompute(self._graph, batch, is_new=self._is_new)
        for (label, key, value), losers in self._doubtful_values.items():
            if self._pending and (label, key, value) in self._given_values:
                continue
            holders = f"MATCH (n:{identifier(label)}) WHERE n.{identifier(key)} = $value WITH n LIMIT $most"
            # A transaction still sees the nodes that lose the value.
            most = 1 + (losers if self._pending else 0)
            if len(self._graph.collect(f"{holders} RETURN collect(1)", {"value": value, "most": most})) < most:
                self._values[label, key].discard(value)
        values = {category: tuple(sorted(found)) for category, found in self._values.items()}
        synthetic = synthetic or self._info.synthetic
        if self._marks or values != self._info.values or synthetic != self._info.synthetic:
            write_info(self._graph, self._schema, values, synthetic, self._marks)

    def repair(self) -> None:
        """Compute all derived data again, as nothing is known of the write that was cut off."""
        [[self._marks]] = self._graph.read("MATCH (m:_Meta) RETURN m.marks")
        self._stale.everyone = True
        for label, key in self._values:
            found = self._graph.collect(f"MATCH (n:{identifier(label)}) RETURN collect(DISTINCT n.{identifier(key)})")
            self._values[label, key] = {value for value in found if isinstance(value, str)}
        for label in _INDEX_LABELS:
            while self._graph.collect(f"MATCH (n:{label}) WITH n LIMIT 1 RETURN collect(1)"):
                self._graph.write(f"MATCH (n:{label}) WITH n LIMIT {BATCH_SIZE} DELETE n")
        for node in reading.all_nodes(self._graph):
            self._index.node_changed(None, node)
        self.finish()

    def _add_node(self, node: Node) -> None:
        self.changes.nodes_added += 1
        self._index.node_changed(None, node)
        if not self._is_new:
            self._added.add(node.id)
        labels, stored = (
            graph_labels(node, self._schema),
            node_to_stored(node, self._schema) | import_fields(node.labels, node.properties),
        )
        self._note_values(self._category_values(labels, stored))
        # MERGE, as a statement from a writer that was killed may still be on its way in.
        clause = "CREATE (n{labels}) SET n = r" if self._is_staged else "MERGE (n{labels} {{_k: r._k}}) SET n += r"
        self._add_row(clause.format(labels=label_pattern(labels)), literal(stored))

    def _update_node(self, node: Node, old: reading.StoredNode, overwrite: bool) -> None:
        before = node_from_stored(old.properties)
        if not overwrite:
            node = Node(node.id, node.labels, before.properties | node.properties)
        labels, stored = (
            graph_labels(node, self._schema),
            node_to_stored(node, self._schema) | import_fields(node.labels, node.properties),
        )
        gained = tuple(label for label in labels if label not in old.labels)
        lost = tuple(label for label in old.labels if label not in labels)
        if not (gained or lost) and _same(old.properties, stored):
            return
        self.changes.nodes_updated += 1
        self._index.node_changed(before, node)
        values = self._category_values(labels, stored)
        self._note_values(values)
        self._doubt_values(old, values)
        clause = "MATCH (n:Entity {_k: r._k}) SET n = r"
        if gained:
            clause += f" SET n{label_pattern(gained)}"
        if lost:
            clause += f" REMOVE n{label_pattern(lost)}"
        if self._has_expertise and not expertise.LABELS.isdisjoint(gained + lost):
            if self._pending:
                raise NeedsCopyError
            self._stale.everyone = True
        self._add_row(clause, literal(stored))

    def _upsert_edge(self, edge: Edge, old: Properties | None, overwrite: bool) -> None:
        if old is None:
            self.changes.edges_added += 1
            stored = properties_to_stored(edge.properties) if edge.properties else {}
        else:
            stored = properties_to_stored(({} if overwrite else properties_from_stored(old)) | edge.properties)
            if _same(old, stored):
                return
            self.changes.edges_updated += 1
        action = "CREATE {}" if self._is_staged and old is None else "MERGE {}"
        if stored or old:
            action += " SET e = r[2]" if stored else " SET e = {{}}"
        self._add_edge_row(edge, action, old, stored)

    def _add_edge_row(self, edge: Edge, action: str, old: Properties | None, stored: Properties | None) -> None:
        if self._has_expertise and self._pending:
            self._pending.edge_changed(edge.key, old, stored)
        elif self._has_expertise and not self._stale.everyone:
            self._stale.edge_changed(edge, self._labels[edge.start])
        ends = f'"{node_key(edge.start)}","{node_key(edge.end)}"'
        self._add_row(_edge_clause(action, edge.type), f"[{ends},{literal(stored)}]" if stored else f"[{ends}]")

    def _category_values(self, labels: Iterable[str], stored: Properties) -> set[CategoryValue]:
        return {
            (label, key, stored[key])
            for label in labels
            for key in self._categories.get(label, ())
            if isinstance(stored.get(key), str)
        }

    def _note_values(self, values: set[CategoryValue]) -> None:
        self._given_values |= values
        for label, key, value in values:
            self._values[label, key].add(value)

    def _doubt_values(self, old: reading.StoredNode, kept: set[CategoryValue]) -> None:
        self._doubtful_values.update(self._category_values(old.labels, old.properties) - kept)

    def _add_row(self, clause: str, row: str) -> None:
        self._clauses[clause].append(row)
        self._size += len(row)
        if self._size > LARGEST_STATEMENT:
            self._flush()

    def _flush(self) -> None:
        """Send the rows as one statement, whose clauses run in the order in which they were first used."""
        clauses, self._clauses, self._size = self._clauses, defaultdict(list), 0
        if not clauses or self._dry_run:
            return
        parameters: Properties = {
            f"rows{number}": Encoded(f"[{','.join(rows)}]") for number, rows in enumerate(clauses.values())
        }
        parts = [f"UNWIND ${name} AS r {clause}" for name, clause in zip(parameters, clauses, strict=True)]
        if not (self._pending or self._is_staged):
            parts.append("MATCH (m:_Meta) SET m.token = $token, m.marks = m.marks + 1")
            parameters["token"] = self._info.token + UNSETTLED
            self._marks += 1
        self._graph.send(" WITH count(*) AS done ".join(parts), parameters)


@lru_cache(maxsize=1000)
def _edge_clause(action: str, kind: str) -> str:
    return f"{reading.MATCH_ENDS} {action.format(f'(a)-[e:{identifier(kind)}]->(b)')}"


def _same(old: Any, new: Any) -> bool:
    """As FalkorDB sees it when it skips a SET: 1 is 1.0, but is not true."""
    if old != new:
        return False
    if type(new) is dict:
        return all(_same(old[key], value) for key, value in new.items())
    return all(map(_same, old, new)) if type(new) is list else (type(old) is bool) == (type(new) is bool)
