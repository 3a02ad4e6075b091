"""The one write path: valid records in, statements out, and derived data kept right.

A batch is one statement, so it lands whole or not at all. A statement that outdates derived data (expertise, category
values) also marks the tenant's token as unsettled, and `finish` clears the mark once that data is right again. If the
process dies in between, whoever next finds the mark with the lock free calls `repair`.

Properties are always set as a whole map. When one clause removes two or more, by null or by REMOVE, FalkorDB 4.16 may
remove others in their place.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from qa_engine.graph import expertise, reading
from qa_engine.graph.cypher import Encoded, identifier, literal
from qa_engine.graph.graph import Graph, StagedGraph, batches
from qa_engine.graph.meta import UNSETTLED, TenantInfo, categories, write_info
from qa_engine.graph.records import Changes, Edge, EdgeKey, Node, Progress, Properties, no_progress
from qa_engine.graph.stored import (
    graph_labels,
    label_pattern,
    node_from_stored,
    node_to_stored,
    properties_from_stored,
    properties_to_stored,
)
from qa_engine.naming import node_key

# Redis drops a client that sends 512 MB at once. Only a batch of huge values comes near this.
LARGEST_STATEMENT = 32 * 2**20

Labels = Mapping[str, tuple[str, ...]]


class Writer:
    """One write to one graph. The caller holds the tenant's lock and has validated every record.

    `labels` gives the known labels of each node that the write names. A `StagedGraph` begins empty and is given
    each record once, so nothing in it need be looked up.
    """

    def __init__(
        self, graph: Graph, info: TenantInfo, labels: Labels, *, overwrite: bool = False, dry_run: bool = False
    ) -> None:
        self.changes = Changes()
        self._graph, self._info, self._schema, self._labels = graph, info, info.schema, labels
        self._overwrite, self._dry_run, self._staging = overwrite, dry_run, isinstance(graph, StagedGraph)
        self._marks = 0
        self._stale = expertise.StaleExpertise(graph)
        self._stale.everyone = self._staging
        self._has_expertise = expertise.has_expertise(self._schema)
        self._values = {category: set(found) for category, found in info.values.items()}
        self._new_values = False
        self._doubtful_values: set[tuple[str, str, str]] = set()
        self._categories: dict[str, list[str]] = defaultdict(list)
        for label, key in categories(self._schema):
            self._categories[label].append(key)
        self._removed_nodes: set[str] = set()
        self._removed_edges: set[EdgeKey] = set()
        self._clauses: dict[str, list[str]] = defaultdict(list)
        self._size = 0

    def remove_edges(self, keys: Iterable[EdgeKey]) -> None:
        for batch in batches(keys):
            for key in reading.stored_edges(self._graph, batch):
                self.changes.edges_removed += 1
                self._removed_edges.add(key)
                self._add_edge_row(Edge(*key), "MATCH {} DELETE e", {})
            self._flush()

    def remove_nodes(self, ids: Iterable[str]) -> None:
        """In statements of their own: a failed one that both deletes and creates nodes rolls back wrongly."""
        for batch in batches(ids):
            found = reading.stored_nodes(self._graph, batch)
            if self._has_expertise:
                self._stale.before_removing({node_id: tuple(old.labels) for node_id, old in found.items()})
            for node_id, old in found.items():
                self.changes.nodes_removed += 1
                self._removed_nodes.add(node_id)
                self._doubtful_values |= self._category_values(old.labels, old.properties)
                self._add_row("MATCH (n:Entity {_k: r}) DETACH DELETE n", literal(old.properties["_k"]))
            self._flush()

    def upsert(self, nodes: list[Node], edges: list[Edge]) -> None:
        """One batch, without repeats. An edge's ends are in it or already stored."""
        old_nodes, old_edges = {}, {}
        if not self._staging:
            # In a dry run, what was removed is still there.
            gone = self._removed_nodes
            old_nodes = reading.stored_nodes(self._graph, (node.id for node in nodes if node.id not in gone))
            keys = (edge.key for edge in edges if edge.start not in gone and edge.end not in gone)
            old_edges = reading.stored_edges(self._graph, (key for key in keys if key not in self._removed_edges))
        for node in nodes:
            if node.id in old_nodes:
                self._update_node(node, old_nodes[node.id])
            else:
                self._add_node(node)
        for edge in edges:
            self._upsert_edge(edge, old_edges.get(edge.key) if old_edges else None)
        self._flush()

    def finish(self, *, synthetic: bool = False, progress: Progress = no_progress) -> None:
        if self._dry_run:
            return
        if self._has_expertise and self._stale:
            people = self._stale.people()
            for number, batch in enumerate(batches(people, expertise.PEOPLE_PER_BATCH)):
                progress("Computing expertise", number * expertise.PEOPLE_PER_BATCH, len(people))
                expertise.recompute(self._graph, batch)
        for label, key, value in self._doubtful_values:
            query = f"MATCH (n:{identifier(label)}) WHERE n.{identifier(key)} = $value WITH n LIMIT 1 RETURN collect(1)"
            if not self._graph.collect(query, {"value": value}):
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
        self.finish()

    def _add_node(self, node: Node) -> None:
        self.changes.nodes_added += 1
        labels, stored = graph_labels(node, self._schema), node_to_stored(node, self._schema)
        self._note_values(self._category_values(labels, stored))
        # MERGE, as a statement from a writer that was killed may still be on its way in.
        clause = "CREATE (n{labels}) SET n = r" if self._staging else "MERGE (n{labels} {{_k: r._k}}) SET n += r"
        self._add_row(clause.format(labels=label_pattern(labels)), literal(stored))

    def _update_node(self, node: Node, old: reading.StoredNode) -> None:
        if not self._overwrite:
            node = Node(node.id, node.labels, node_from_stored(old.properties).properties | node.properties)
        labels, stored = graph_labels(node, self._schema), node_to_stored(node, self._schema)
        gained = tuple(label for label in labels if label not in old.labels)
        lost = tuple(label for label in old.labels if label not in labels)
        if not (gained or lost) and _same(old.properties, stored):
            return
        self.changes.nodes_updated += 1
        values = self._category_values(labels, stored)
        self._note_values(values)
        self._doubtful_values |= self._category_values(old.labels, old.properties) - values
        clause = "MATCH (n:Entity {_k: r._k}) SET n = r"
        if gained:
            clause += f" SET n{label_pattern(gained)}"
        if lost:
            clause += f" REMOVE n{label_pattern(lost)}"
        if (gained or lost) and self._has_expertise:
            self._stale.everyone = True
        self._add_row(clause, literal(stored))

    def _upsert_edge(self, edge: Edge, old: Properties | None) -> None:
        if old is None:
            self.changes.edges_added += 1
            stored = properties_to_stored(edge.properties) if edge.properties else {}
        else:
            kept = {} if self._overwrite else properties_from_stored(old)
            stored = properties_to_stored(kept | edge.properties)
            if _same(old, stored):
                return
            self.changes.edges_updated += 1
        action = "CREATE {}" if self._staging else "MERGE {}"
        if stored or old:
            action += " SET e = r[2]" if stored else " SET e = {{}}"
        self._add_edge_row(edge, action, stored)

    def _add_edge_row(self, edge: Edge, action: str, stored: Properties) -> None:
        if self._has_expertise and not self._stale.everyone:
            self._stale.edge_changed(edge, self._labels[edge.start])
        ends = f'"{node_key(edge.start)}","{node_key(edge.end)}"'
        self._add_row(_edge_clause(action, edge.type), f"[{ends},{literal(stored)}]" if stored else f"[{ends}]")

    def _category_values(self, labels: Iterable[str], stored: Properties) -> set[tuple[str, str, str]]:
        return {
            (label, key, stored[key])
            for label in labels
            for key in self._categories.get(label, ())
            if isinstance(stored.get(key), str)
        }

    def _note_values(self, values: set[tuple[str, str, str]]) -> None:
        for label, key, value in values:
            if value not in self._values[label, key]:
                self._values[label, key].add(value)
                self._new_values = True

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
        if self._new_values or self._stale:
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
