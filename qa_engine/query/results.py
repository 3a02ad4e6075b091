"""Runs a question's head: the rows of its answer, in order, each with its proof."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from qa_engine.answer import EvidenceEdge, EvidenceNode
from qa_engine.forms import (
    Best,
    Connection,
    Count,
    CountsByValue,
    Grouped,
    Head,
    Hop,
    Narrowed,
    Nodes,
    Or,
    Set,
    Several,
    Stored,
    Summary,
    Tally,
    Total,
    Values,
    Whether,
    WhyReplaced,
    conjuncts,
    is_test,
    walk,
)
from qa_engine.graph.cypher import identifier
from qa_engine.graph.stored import properties_from_stored
from qa_engine.query.closures import shortest_path
from qa_engine.query.lookup import NODE_COLUMNS, as_text, evidence_node
from qa_engine.query.sets import MOST_COUNTED_IN_EVIDENCE, Finder, Matches, combined
from qa_engine.query.statements import Match, Proof, RankedEdge, Stage, Statements
from qa_engine.schema import Schema

MOST_MEMBERS = 100  # of a count, that a follow-up can speak of
NEIGHBOURS_IN_SUMMARY = 5  # of each relationship
_CO_OCCURRENCE = "RELATED_TO"  # between entities that memories mention together, which is no fact about them
_NOT_DETAILS = ("name", "source", "url", "aliases")


class Row(msgspec.Struct):
    """A node, or with `value` a value that may belong to a node."""

    node: EvidenceNode | None
    proof: Proof
    value: Any = None
    ranks: tuple[RankedEdge, ...] = ()
    details: dict[str, Any] | None = None
    columns: dict[str, Any] | None = None
    distance: int = 0


class Neighbours(msgspec.Struct):
    type: str
    outgoing: bool
    count: int
    first: list[EvidenceNode]


class Large(msgspec.Struct):
    total: int
    checksum: float  # tells apart results that begin alike
    page: Callable[[int, int], list[Row]]


@dataclass(slots=True)
class Result:
    head: Head
    rows: list[Row] = field(default_factory=list)
    members: list[EvidenceNode] = field(default_factory=list)  # what was counted, summed or found to hold
    neighbours: dict[str, list[Neighbours]] = field(default_factory=dict)
    parts: list["Result"] = field(default_factory=list)
    # Of a large result, `rows` holds only the first hundred or so, without their evidence.
    large: "Large | None" = None

    @property
    def total(self) -> int:
        if self.parts:
            return len(self.rows) + sum(part.total - len(part.rows) for part in self.parts)
        return self.large.total if self.large else len(self.rows)

    def page(self, offset: int, limit: int) -> list[Row]:
        """The rows to show, with their evidence."""
        return self.large.page(offset, limit) if self.large else self.rows[offset : offset + limit]

    def signature(self) -> frozenset[str]:
        """Two readings with the same signature have the same answer."""
        grouped = isinstance(self.head, Grouped | CountsByValue)
        return frozenset(
            repr((row.node and row.node.id if row.value is None or grouped else None, row.value, row.details))
            for row in self.rows
        )


def columns_for(head: Head, schema: Schema) -> list[str]:
    """The properties to fetch with each node: those that are measured, and those that the text speaks of."""
    names = [form.property for form in walk(head) if isinstance(form, Stored)]
    for form in walk(head):
        if isinstance(form, Values | WhyReplaced):
            for label in (schema.labels[name] for name in sorted(form.of.labels)):
                names += label.hidden
                names += [label.why] if label.why and isinstance(form, WhyReplaced) else []
    return list(dict.fromkeys(names))


def run(head: Head, statements: Statements) -> Result:
    finder = Finder(statements)
    match head:
        case Several():
            parts = [run(part, statements) for part in head.heads]
            rows = {id(row) if row.value is not None else row.node: row for part in parts for row in part.rows}
            return Result(head, list(rows.values()), parts=parts)
        case Nodes():
            return Result(head, _node_rows(head.of, finder.find(head.of)))
        case Count() if is_test(head.of):
            # A whole label may be large, so the database counts it and gives only the first.
            count, first = statements.count(Stage(labels=head.of.labels, tests=conjuncts(head.of)), MOST_MEMBERS + 1)
            return _summed_up(head, count, _in_order({x.node.id: x for x in first}))
        case Count():
            matches = _in_order(finder.find(head.of))
            return _summed_up(head, len(matches), matches)
        case Whether():
            found = finder.find(head.of)
            holds = not head.every or finder.find(head.subject).keys() <= found.keys()
            return _summed_up(head, True, _in_order(found) if holds else [])
        case Values() | Grouped():
            return Result(head, _value_rows(head, finder))
        case Total():
            found = finder.find(head.of)
            values = finder.ordered(found, head.measure)
            total = combined([value for value, _ in values.values()], head.combine) if values else None
            return _summed_up(
                head, total, [Match(x.node, x.proof + values[key][1]) for key, x in found.items() if key in values]
            )
        case CountsByValue():
            return Result(head, _counts_by_value(head, finder))
        case WhyReplaced():
            return Result(head, _reasons_for_replacing(finder.find(head.of), statements.schema))
        case Summary():
            return _summary(head, finder)
        case Connection():
            schema = statements.schema
            types = [name for name, x in schema.relationships.items() if not x.computed and _is_fact(name, schema)]
            ends = [
                (a, b)
                for a in finder.find(head.of).values()
                for b in finder.find(head.other).values()
                if a.node != b.node
            ]
            paths = (shortest_path(statements, first, second, types, schema.builtin_labels) for first, second in ends)
            return Result(head, [Row(path.node, path.proof) for path in paths if path])
    return Result(head)


def _is_fact(kind: str, schema: Schema) -> bool:
    return (
        kind != _CO_OCCURRENCE
        or not schema.has_memory
        or not schema.relationships[kind].symmetric
        or schema.relationships[kind].implied
    )


def _in_order(matches: Matches) -> list[Match]:
    return sorted(matches.values(), key=lambda x: (x.distance, x.node.name.casefold(), x.node.id))


def _summed_up(head: Head, value: Any, matches: list[Match]) -> Result:
    proof = tuple(part for match in matches[:MOST_COUNTED_IN_EVIDENCE] for part in match.proof)
    return Result(head, [Row(None, proof, value)] if matches else [], [match.node for match in matches])


def _ranked_hops(nodes: Set) -> list[Hop]:
    if isinstance(nodes, Best | Narrowed):
        return _ranked_hops(nodes.of)
    parts = [choice for part in conjuncts(nodes) for choice in (part.parts if isinstance(part, Or) else (part,))]
    return [part for part in parts if isinstance(part, Hop) and part.link.rank]


def _node_rows(nodes: Set, matches: Matches) -> list[Row]:
    rows = [Row(x.node, x.proof, columns=x.columns, distance=x.distance) for x in _in_order(matches)]
    if hops := _ranked_hops(nodes):
        for row in rows:
            kinds = {hop.link.steps[0].type for hop in hops}
            ranked = dict.fromkeys(x for x in row.proof if isinstance(x, RankedEdge) and x.edge.type in kinds)
            own = (
                x for x in ranked if row.node and row.node.id == (x.edge.start if hops[0].link.forward else x.edge.end)
            )
            row.ranks = tuple(sorted(own, key=lambda x: -x.strength))
        if not isinstance(nodes, Best):
            rows.sort(key=lambda row: -round(sum(x.strength for x in row.ranks[: len(hops)]), 9))
    return rows


def _value_rows(head: Values | Grouped, finder: Finder) -> list[Row]:
    matches = finder.find(head.of)
    if isinstance(head.measure, Stored):
        matches = finder.fetched(matches)
    values = finder.measure(matches, head.measure)
    rows = [
        Row(x.node, x.proof + found[1], found[0], columns=x.columns)
        for x in _in_order(matches)
        if (found := values.get(x.node.id)) and (found[0] or not isinstance(head.measure, Tally)) and found[0] != ""
    ]
    return sorted(rows, key=lambda row: -row.value) if isinstance(head, Grouped) else rows


def _counts_by_value(head: CountsByValue, finder: Finder) -> list[Row]:
    matches = finder.find(head.of)
    values = finder.measure(matches, head.measure)
    groups: dict[str, list[Match]] = defaultdict(list)
    for match in _in_order(matches):
        if match.node.id in values:
            groups[str(values[match.node.id][0])].append(match)
    rows = []
    for value, members in sorted(groups.items(), key=lambda group: (-len(group[1]), group[0])):
        rows += _summed_up(head, len(members), members).rows
        rows[-1].details = {head.measure.property: value}
    return rows


def _reasons_for_replacing(successors: Matches, schema: Schema) -> list[Row]:
    rows = []
    for match in _in_order(successors):
        edges = (x for x in match.proof if isinstance(x, EvidenceEdge) and x.start == match.node.id)
        own = (match.columns or {}).get(schema.labels[match.node.label].why or "")
        reasons = [edge.reason or own for edge in edges if schema.relationships[edge.type].supersedes]
        rows += [Row(match.node, match.proof, reason) for reason in dict.fromkeys(reasons) if reason]
    return rows


def _summary(head: Summary, finder: Finder) -> Result:
    statements, result = finder.statements, Result(head)
    for match in _in_order(finder.find(head.of)):
        key = match.node.id
        [[stored]] = statements.read(f"{statements.anchor([key])} RETURN properties(n0)") or [[{}]]
        details = {
            k: v for k, v in sorted(properties_from_stored(stored).items()) if k not in _NOT_DETAILS and k[:1] != "_"
        }
        ranks = sorted({identifier(x.rank) for x in statements.schema.relationships.values() if x.rank})
        order = "".join(f"coalesce(r.{rank}, 0) DESC, " for rank in ranks)
        groups = statements.read(
            f"{statements.anchor([key])} MATCH (n0)-[r]-(n) "
            "WITH n0, r, n WHERE n._label <> 'Memory' OR coalesce(n.status, '') <> 'superseded' "
            f"WITH r, n, startNode(r) = n0 AS outgoing ORDER BY {order}n.name, n._id "
            "RETURN type(r), outgoing, n._label, count(n), "
            f"collect([{NODE_COLUMNS}, r.source, r.inferred])[0..{NEIGHBOURS_IN_SUMMARY}]"
        )
        types = [name for name in statements.schema.relationships if _is_fact(name, statements.schema)]
        proof, result.neighbours[key] = match.proof, []
        for kind, outgoing, _, count, first in sorted(
            (x for x in groups if x[0] in types), key=lambda x: (types.index(x[0]), not x[1], x[2])
        ):
            nodes = [evidence_node(*columns[:5]) for columns in first]
            result.neighbours[key].append(Neighbours(kind, outgoing, count, nodes))
            for node, columns in zip(nodes, first, strict=True):
                start, end = (key, node.id) if outgoing else (node.id, key)
                proof += (EvidenceEdge(start, kind, end, as_text(columns[5]), as_text(columns[6])), node)
        result.rows.append(Row(match.node, proof, details=details or None))
    return result
