"""Runs a question's head: the rows of its answer, in order, each with its proof."""

from collections import defaultdict
from contextlib import suppress

from qa_engine.answer import EvidenceEdge
from qa_engine.forms import (
    Best,
    Connection,
    Count,
    CountsByValue,
    Grouped,
    Head,
    Nodes,
    Set,
    Several,
    Stored,
    Summary,
    Tally,
    Total,
    Values,
    Whether,
    WhyReplaced,
    walk,
)
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.storage.stored import properties_from_stored
from qa_engine.query import large
from qa_engine.query.closures import shortest_path
from qa_engine.query.lookup import NODE_COLUMNS, as_text, evidence_node
from qa_engine.query.rows import ITEM_FIELDS, MOST_MEMBERS, Neighbours, Result, Row, own_ranks, summed_up
from qa_engine.query.selection import Unsupported
from qa_engine.query.sets import Finder, Matches, combined, ranked_hops
from qa_engine.query.statements import Crowded, Match, Statements
from qa_engine.schema import Schema

__all__ = ["MOST_MEMBERS", "Result", "Row", "columns_for", "run"]

NEIGHBOURS_IN_SUMMARY = 5  # of each relationship
_NOT_DETAILS = ("name", "source", "url", "aliases")


def columns_for(head: Head, schema: Schema) -> list[str]:
    """The properties to fetch with each node: those that are measured, and those that the text speaks of."""
    names = [form.property for form in walk(head) if isinstance(form, Stored)]
    for form in walk(head):
        if isinstance(form, Values | WhyReplaced):
            for label in (schema.labels[name] for name in sorted(form.of.labels)):
                names += label.hidden
                names += [label.why] if label.why and isinstance(form, WhyReplaced) else []
        elif isinstance(form, Nodes):
            names += [name for label in sorted(form.of.labels) for name in schema.labels[label].declined]
            names += [name for name in ITEM_FIELDS if any(name in schema.labels[x].properties for x in form.of.labels)]
    return list(dict.fromkeys(names))


def run(head: Head, statements: Statements) -> Result:
    """A result of a few paths comes whole. A larger one is counted, sorted and cut in the database."""
    finder = large.ScalingFinder(statements)
    if isinstance(head, Count) and large.is_quick(head):
        return large.run(head, finder)
    if isinstance(head, large.Scalable):
        try:
            with statements.if_few():
                return _whole(head, Finder(statements) if large.is_ranking(head) else finder)
        except Crowded:
            with suppress(Unsupported):
                return large.run(head, finder)
    return _whole(head, finder)


def _whole(head: Head, finder: Finder) -> Result:
    statements = finder.statements
    match head:
        case Several():
            parts = [run(part, statements) for part in head.heads]
            rows = {id(row) if row.value is not None else row.node: row for part in parts for row in part.rows}
            return Result(head, list(rows.values()), parts=parts)
        case Nodes():
            return Result(head, _node_rows(head.of, finder.find(head.of)))
        case Count():
            matches = _in_order(finder.find(head.of))
            return summed_up(head, len(matches), matches)
        case Whether():
            found = finder.find(head.of)
            holds = not head.every or finder.find(head.subject).keys() <= found.keys()
            return summed_up(head, True, _in_order(found) if holds else [])
        case Values() | Grouped():
            return Result(head, _value_rows(head, finder))
        case Total():
            return _total(head, finder)
        case CountsByValue():
            return Result(head, _counts_by_value(head, finder))
        case WhyReplaced():
            return Result(head, _reasons_for_replacing(finder.find(head.of), statements.schema))
        case Summary():
            return _summary(head, finder)
        case Connection():
            return _connection(head, finder)
    return Result(head)


def _total(head: Total, finder: Finder) -> Result:
    found = finder.find(head.of)
    values = finder.ordered(found, head.measure)
    total = combined([value for value, _ in values.values()], head.combine) if values else None
    return summed_up(
        head, total, [Match(x.node, x.proof + values[key][1]) for key, x in found.items() if key in values]
    )


def _connection(head: Connection, finder: Finder) -> Result:
    statements, schema = finder.statements, finder.statements.schema
    types = [name for name, x in schema.relationships.items() if not (x.computed or x.incidental)]
    others = finder.find(head.other).values()
    ends = ((a, b) for a in finder.find(head.of).values() for b in others if a.node != b.node)
    paths = (shortest_path(statements, first, second, types, schema.builtin_labels) for first, second in ends)
    return Result(head, [Row(path.node, path.proof) for path in paths if path])


def _in_order(matches: Matches) -> list[Match]:
    return sorted(matches.values(), key=lambda x: (x.distance, x.node.name.casefold(), x.node.id))


def _node_rows(nodes: Set, matches: Matches) -> list[Row]:
    rows = [
        Row(x.node, x.proof, columns=x.columns, distance=x.distance, measured=x.measured) for x in _in_order(matches)
    ]
    if hops := ranked_hops(nodes):
        for row in rows:
            row.ranks = own_ranks(row, hops)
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
        rows += summed_up(head, len(members), members).rows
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


def _still_noted(statements: Statements) -> str:
    """What agents noted and then replaced is left out. The domain's own history is shown."""
    schema = statements.schema
    tests = [
        f"(NOT n:{identifier(label)} OR coalesce(n.{identifier(key)} <> {statements.parameter('v', value)}, true))"
        for label in sorted(schema.builtin_labels)
        for key, value in schema.labels[label].hidden.items()
    ]
    return " AND ".join(tests) or "true"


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
            f"WITH n0, r, n WHERE {_still_noted(statements)} "
            f"WITH r, n, startNode(r) = n0 AS outgoing ORDER BY {order}n.name, n._id "
            "RETURN type(r), outgoing, n._label, count(n), "
            f"collect([{NODE_COLUMNS}, r.source, r.inferred])[0..{NEIGHBOURS_IN_SUMMARY}]"
        )
        types = [name for name, x in statements.schema.relationships.items() if not x.incidental]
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
