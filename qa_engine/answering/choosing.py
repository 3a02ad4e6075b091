"""Runs a question's best readings, and finds whether they agree."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.answering.arithmetic import worked_out
from qa_engine.answering.setting import Setting
from qa_engine.forms import (
    Arithmetic,
    Form,
    Head,
    Labels,
    Named,
    Narrowed,
    Nodes,
    Span,
    Unknown,
    conjuncts,
    intersection,
    rewrite,
    walk,
)
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner.planner import Plan
from qa_engine.query.results import Result, columns_for, run
from qa_engine.query.rows import Unaskable
from qa_engine.query.statements import Statements

MOST_CHOICES = 12
_MOST_RUNS = 48


@dataclass(slots=True)
class Outcome:
    """One reading, with one node for each name."""

    result: Result
    statements: Statements
    meant: dict[Span, tuple[EvidenceNode, ...]]

    @property
    def head(self) -> Head:
        return self.result.head


@dataclass(slots=True)
class Verdict:
    """One outcome is an answer, and several are a choice."""

    outcomes: list[Outcome] = field(default_factory=list)
    unknown: list[Unknown] = field(default_factory=list)
    more_choices: bool = False

    @property
    def is_answered(self) -> bool:
        return len(self.outcomes) == 1 and not self.more_choices and bool(self.outcomes[0].result.rows)


def names_in(head: Head) -> dict[Span, tuple[EvidenceNode, ...]]:
    return {form.span: form.nodes for form in walk(head) if isinstance(form, Named)}


def execute(setting: Setting, head: Head) -> Outcome:
    schema = setting.info.schema
    statements = Statements(setting.tenant, schema, columns_for(head, schema))
    return Outcome(result_of(setting, head, statements), statements, names_in(head))


def result_of(setting: Setting, head: Head, statements: Statements) -> Result:
    if isinstance(head, Arithmetic):
        return worked_out(head, statements)
    if not setting.info.schema.has_repositories:
        return run(head, statements)
    from qa_engine.repositories import running

    return running.run(head, statements, setting.links, setting.today)


def decide(setting: Setting, plan: Plan) -> Verdict:
    try:
        return _decide(setting, plan)
    except Unaskable:
        return Verdict()


def _decide(setting: Setting, plan: Plan) -> Verdict:
    if len(plan.readings) == 1 and not any(map(_needs_settling, walk(plan.readings[0]))):
        return Verdict([execute(setting, plan.readings[0])])
    unknown = [[form for form in walk(head) if isinstance(form, Unknown)] for head in plan.readings]
    if unknown and all(unknown):
        return Verdict(unknown=_shortest(unknown))
    outcomes: list[Outcome] = []
    too_many = False
    for reading in (head for head, names in zip(plan.readings, unknown, strict=True) if not names):
        head = rewrite(reading, lambda form: _narrowed(setting, form)) if _open_names(reading) else reading
        names = _open_names(head)
        crowded = _is_crowded(names)
        variants = itertools.islice(_variants(head, names), MOST_CHOICES if crowded else _MOST_RUNS)
        outcomes += [execute(setting, variant) for variant in variants]
        too_many = too_many or crowded
    if len(outcomes) > 1 and not too_many:
        outcomes = _differing(outcomes, setting.links.personal)
    return Verdict(outcomes[:MOST_CHOICES], more_choices=too_many or len(outcomes) > MOST_CHOICES)


def _is_crowded(names: list[Named]) -> bool:
    sizes = [len(name.nodes) for name in names]
    return math.prod(sizes) > _MOST_RUNS or max(sizes, default=0) > MOST_CANDIDATES


def _needs_settling(form: Form) -> bool:
    return type(form) is Unknown or (type(form) is Named and len(form.nodes) > 1 and not form.together)


def _shortest(readings: list[list[Unknown]]) -> list[Unknown]:
    """The unknown names of the reading that leaves least unexplained, with the labels that any reading allows."""
    names = min(readings, key=lambda names: (sum(len(name.text) for name in names), names[0].span))
    labels = {
        name.span: frozenset(label for x in itertools.chain(*readings) if x.span == name.span for label in x.labels)
        for name in names
    }
    return sorted({replace(name, labels=labels[name.span]) for name in names}, key=lambda name: name.span)


def _open_names(head: Head) -> list[Named]:
    found = {x.span: x for x in walk(head) if isinstance(x, Named) and len(x.nodes) > 1 and not x.together}
    return list(found.values())


def _narrowed(setting: Setting, form: Form) -> Form:
    """Keeps those of a name's nodes that fit the words around it: "the Kim in Berlin"."""
    if isinstance(form, Narrowed):
        for name in conjuncts(form.of):
            if isinstance(name, Named) and 1 < len(name.nodes) <= MOST_CANDIDATES:
                found = {row.node.id for row in execute(setting, Nodes(form.of)).result.rows if row.node}
                nodes = tuple(node for node in name.nodes if node.id in found) or name.nodes
                # A second name only chose among the first one's nodes, and need not be said again.
                said = (x for x in conjuncts(form.of) if x is name or not (found and isinstance(x, Named)))
                return _with_nodes(replace(form, of=intersection(form.labels, said)), {name.span: nodes})
    return form


def _with_nodes(form: Form, nodes: dict[Span, tuple[EvidenceNode, ...]]) -> Form:
    return rewrite(form, lambda x: replace(x, nodes=nodes[x.span]) if isinstance(x, Named) and x.span in nodes else x)


def _variants(head: Head, names: list[Named]) -> Iterator[Head]:
    for choice in itertools.product(*(dict.fromkeys(name.nodes) for name in names)):
        variant = _with_nodes(head, {x.span: (node,) for x, node in zip(names, choice, strict=True)}) if names else head
        assert isinstance(variant, Head)
        yield variant


def _differing(outcomes: list[Outcome], personal: Labels) -> list[Outcome]:
    """Where the words can be put together in two ways and one finds nothing, the other is meant.

    That does not hold for a name: nothing about one Ada is an answer too, and no reason to speak of the other.
    """
    by_names: dict[frozenset[tuple[Span, tuple[EvidenceNode, ...]]], list[Outcome]] = {}
    for outcome in outcomes:
        by_names.setdefault(frozenset(outcome.meant.items()), []).append(outcome)
    kept: list[Outcome] = []
    for group in by_names.values():
        distinct = {x.result.signature(): x for x in reversed(group) if x.result.rows}
        kept += reversed(distinct.values()) if distinct else group[:1]
    kinds = {_kinds(outcome) for outcome in kept if outcome.result.rows}
    kept = [outcome for outcome in kept if _kinds(outcome) in kinds] or kept
    return kept if _are_namesakes(kept, personal) or len({x.result.signature() for x in kept}) > 1 else kept[:1]


def _are_namesakes(kept: list[Outcome], personal: Labels) -> bool:
    """Two people of one name are a choice even where their answers are the same."""
    namesakes = len({_kinds(outcome) for outcome in kept}) < len({frozenset(x.meant.items()) for x in kept})
    people = {node for outcome in kept for nodes in outcome.meant.values() for node in nodes if node.label in personal}
    return namesakes and bool(people)


def _kinds(outcome: Outcome) -> frozenset[tuple[Span, str]]:
    return frozenset((span, nodes[0].label) for span, nodes in outcome.meant.items())
