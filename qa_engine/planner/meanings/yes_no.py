"""Rules for questions that are answered with yes."""

from functools import reduce

from msgspec.structs import replace

from qa_engine.forms import Every, Head, Nodes, Or, Stored, Values, Whether, both, conjuncts
from qa_engine.planner.meanings.clauses import agreement
from qa_engine.planner.meanings.domain import Domain, is_plain
from qa_engine.planner.meanings.questions import asking_for
from qa_engine.planner.meanings.restriction import properties_of, restrict
from qa_engine.planner.phrases import (
    Comparison,
    Condition,
    Frame,
    Identity,
    Meanings,
    Period,
    Phrase,
    Quality,
    Scales,
    core_of,
    is_negated,
    rule,
    with_core,
)


def _whether(domain: Domain, subject: Phrase, predicate: Condition, cost: int) -> Meanings[Head]:
    core = core_of(predicate)
    if isinstance(core, Frame) and core.subject is None and core.object is not None and not is_negated(predicate):
        # "Is Ada in Payments or Platform?" asks which, and "do we have any?" has no subject to test.
        named = core.object
        choice = named.joiner == "or" and named.kind == "name"
        if subject.kind == "we" and not core.word and named.kind == "name" and named.labels <= domain.links.reasoned:
            # That a decision is recorded does not say that it was taken.
            core = replace(
                core, senses=tuple(x for x in core.senses if x.link and x.link.table and x.link.table.requires)
            )
        if (choice or subject.kind == "we") and is_plain(named):
            flipped = replace(core, subject=subject, object=None)
            for phrase, extra in restrict(domain, replace(named, parts=(), joiner=None), flipped):
                yield Nodes(phrase.closed()) if choice else Whether(phrase.closed(), named.closed()), cost + extra
            return
    if not is_plain(subject):
        return
    if (
        isinstance(core, Frame)
        and core.object is not None
        and core.object.joiner == "and"
        and not is_negated(predicate)
    ):
        predicate = with_core(predicate, replace(core, object=replace(core.object, joiner="both")))
    nodes = subject.closed()
    if isinstance(core, Quality) and subject.kind == "name" and not subject.parts:
        for option in core.options:
            if isinstance(option, Or) and option.labels & nodes.labels and len(names := properties_of(option)) == 1:
                yield Values(nodes, domain.stored(option.labels, names.pop() or "")), cost
                return
    for holds, extra in restrict(domain, Phrase(Every(nodes.labels)), predicate):
        if subject.joiner == "or":
            ranked = replace(holds, set=both(nodes, holds.set))
            yield Nodes(ranked.closed()), cost + extra
        elif conjuncts(holds.closed()):
            every = (
                subject.whole
                or subject.quantifier is not None
                or bool(subject.parts)
                or (subject.plural and subject.kind == "name")
            )
            yield Whether(both(nodes, holds.closed()), nodes, every), cost + extra


@rule
def ask_whether(domain: Domain, kind: str, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    for cost in agreement(kind, predicate) if kind not in ("get", "doing") else ():
        yield from _whether(domain, subject, predicate, cost)


@rule
def ask_whether_same(domain: Domain, kind: str, both_of: Phrase, frame: Frame, shared: Phrase) -> Meanings[Head]:
    """ "Are Ada and Bo on the same team?" """
    if both_of.joiner in ("and", "both") and frame.object is None and shared.kind == "noun":
        sides = [list(restrict(domain, shared, replace(frame, subject=part))) for part in both_of.parts]
        if all(len(side) == 1 for side in sides):
            nodes = reduce(both, (side[0][0].closed() for side in sides))
            yield Whether(nodes, Every(nodes.labels)), sides[0][0][1]


@rule
def ask_whether_same_value(domain: Domain, kind: str, both_of: Phrase, frame: Frame, scales: Scales) -> Meanings[Head]:
    if (
        both_of.joiner in ("and", "both")
        and len(both_of.parts) == 2
        and frame.object is None
        and (frame.word or any(sense.scale for sense in frame.senses))
    ):
        yield from _whether(domain, both_of.parts[0], Comparison(scales, "=", both_of.parts[1]), 0)


@rule
def ask_whether_identity(domain: Domain, subject: Phrase, phrase: Phrase) -> Meanings[Head]:
    return _whether(domain, subject, Identity(phrase), int(subject.kind != "name"))


@rule
def ask_whether_embedded(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    for cost in agreement(None, predicate):
        yield from _whether(domain, subject, predicate, cost)


@rule
def ask_statement(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    for cost in agreement(None, predicate):
        if subject.kind == "name" or (subject.kind == "noun" and not subject.plural and subject.modified):
            yield from _whether(domain, subject, predicate, cost + (1 if subject.kind == "name" else 5))
        elif subject.kind != "we" and is_plain(subject):
            # "Anyone know Kafka?" and "tickets block PAY-8" are searches.
            yield from asking_for(domain, subject, predicate, cost=cost + 2)


@rule
def ask_existence(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if is_plain(phrase):
        yield Whether(replace(phrase, top=None).closed(), Every(phrase.labels)), 0


@rule
def ask_whether_value(domain: Domain, attribute: Head, setting: object) -> Meanings[Head]:
    if isinstance(attribute, Values) and isinstance(attribute.measure, Stored):
        name, nodes = attribute.measure.property, attribute.of
        if isinstance(setting, Quality):
            tests = [x for x in setting.options if x.labels & nodes.labels and properties_of(x) == {name}]
            yield from ((attribute if isinstance(x, Or) else Whether(both(nodes, x), nodes), 0) for x in tests)
        elif isinstance(setting, Period) and (test := domain.date_test(nodes.labels, attribute.measure, setting)):
            yield Whether(both(nodes, test), nodes), 0
