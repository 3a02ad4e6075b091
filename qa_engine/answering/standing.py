"""That what a question names is only proposed, or was turned down or replaced, which is said first."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import Outcome
from qa_engine.answering.notes import named_nodes
from qa_engine.forms import Test, Values, WhyReplaced, conjuncts, property_of
from qa_engine.graph.server.cypher import identifier
from qa_engine.query.statements import Statements
from qa_engine.schema import Label
from qa_engine.wording.english import MOST_LISTED, listed, value_words
from qa_engine.wording.vocabulary import Vocabulary

_MOST_NOTES = 3
_LONGEST_SUCCESSION = 5  # FalkorDB walks every path, so the search for the last successor is bounded

Successors = set[tuple[str, str]]  # names and ids


class Standing(NamedTuple):
    node: EvidenceNode
    properties: frozenset[str]  # those that the claim speaks of
    claim: str
    is_undecided: bool = False


def standings(outcome: Outcome, words: Vocabulary, statuses: Mapping[str, object]) -> Iterator[Standing]:
    """`statuses` came with the names, and spare a statement."""
    rows, labels = outcome.result.rows, words.schema.labels
    valued = (row.node for row in rows[:_MOST_NOTES] if row.node and row.value is not None)
    named = named_nodes(outcome)
    asked = dict.fromkeys([*named, *valued])
    shown = {row.node.id for row in rows if row.node}
    for node in [x for x in asked if labels[x.label].hidden or labels[x.label].declined][:_MOST_NOTES]:
        if _is_known_not_to_have_fallen(labels[node.label], status := statuses.get(node.id)):
            stored, newer, last = {"status": status}, Successors(), Successors()
        else:
            stored, newer, last = _looked_up(node, outcome.statements, words)
        if newer and not shown.issuperset(key for _, key in newer):
            yield Standing(node, frozenset(stored), _replaced(node, newer, last))
        elif not newer:
            yield from (x for x in _states(node, stored, words) if not _is_told_anyway(outcome, x, node in named))


def _is_known_not_to_have_fallen(label: Label, status: object) -> bool:
    fallen = [*label.hidden.items(), *label.declined.items()]
    return status is not None and all(name == "status" and value != status for name, value in fallen)


def lists_undecided(outcome: Outcome, words: Vocabulary) -> bool:
    """Whether any of the rows is only proposed."""
    for row in outcome.result.rows[:MOST_LISTED]:
        if row.node and (states := words.not_in_force(row.node.label, row.columns or {})):
            label = words.schema.labels[row.node.label]
            if states.items() - label.hidden.items() - label.declined.items():
                return True
    return False


def _is_told_anyway(outcome: Outcome, standing: Standing, is_named: bool) -> bool:
    head = outcome.head
    if not isinstance(head, Values | WhyReplaced) or not outcome.result.rows:
        return False
    tested = {x.property for x in conjuncts(head.of) if isinstance(x, Test) and x.operator == "in" and not x.value[1:]}
    is_listed = not is_named and len(outcome.result.rows) > 1 and standing.properties <= tested
    return is_listed or (isinstance(head, Values) and property_of(head.measure) in standing.properties)


def _states(node: EvidenceNode, stored: Mapping[str, Any], words: Vocabulary) -> Iterator[Standing]:
    label = words.schema.labels[node.label]
    hidden = {name: value for name, value in label.hidden.items() if stored.get(name) == value}
    for name, value in (hidden | words.not_in_force(node.label, stored)).items():
        properties, said = frozenset([name]), value_words(value)
        if value in (label.hidden.get(name), label.declined.get(name)):
            yield Standing(node, properties, f"“{node.name}” was {said}")
        elif str(value) in label.properties[name].values:
            yield Standing(node, properties, f"“{node.name}” is only {said}", is_undecided=True)
        else:
            yield Standing(node, properties, f"“{node.name}” is marked “{said}”")


def _replaced(node: EvidenceNode, newer: Successors, last: Successors) -> str:
    first, then = (listed([f"“{name}”" for name, _ in sorted(x)]) for x in (newer, last - newer))
    return f"“{node.name}” was superseded by {first}" + f", and later by {then}" * bool(then)


def _looked_up(
    node: EvidenceNode, statements: Statements, words: Vocabulary
) -> tuple[dict[str, Any], Successors, Successors]:
    """Its properties, what replaced it, and what replaced that in the end."""
    label, link = words.schema.labels[node.label], words.links.replacing(frozenset([node.label]))
    names, text = sorted({*label.hidden, *label.declined}), statements.anchor([node.id])
    returned = f"[{', '.join(f'n0.{identifier(name)}' for name in names)}]"
    if link:
        kind = identifier(link.steps[0].type)
        text += f" OPTIONAL MATCH (n0)<-[:{kind}]-(n1) OPTIONAL MATCH (n0)<-[:{kind}*2..{_LONGEST_SUCCESSION}]-(n2)"
        returned += f", n1.name, n1._id, n2.name, n2._id, [{', '.join(f'n2.{identifier(x)}' for x in names)}]"
    rows = statements.read(f"{text} RETURN DISTINCT {returned}")
    stored = dict(zip(names, rows[0][0], strict=True)) if rows else {}
    newer = {(row[1], row[2]) for row in rows if link and row[2] is not None}
    later = ((row, dict(zip(names, row[5], strict=True))) for row in rows if link and row[4] not in (None, node.id))
    return stored, newer, {(row[3], row[4]) for row, own in later if not words.not_in_force(node.label, own)}
