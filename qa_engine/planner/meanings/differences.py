"""Rules that ask whether one number is greater than another, and by how much."""

from collections.abc import Iterator
from itertools import product
from typing import Literal

from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Compare,
    Count,
    Difference,
    Every,
    Form,
    Head,
    Named,
    Tally,
    Values,
    Whether,
    far_ends,
    narrow,
    type_of,
    walk,
    with_part,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.corrections import amendments
from qa_engine.planner.meanings.domain import Domain, as_noun, fitting, is_plain, narrowed
from qa_engine.planner.meanings.measures import same_number_as
from qa_engine.planner.meanings.questions import asking_for
from qa_engine.planner.meanings.verbs import dated, direct_object
from qa_engine.planner.meanings.yes_no import ask_whether
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Meanings,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Quality,
    Role,
    Scales,
    parts_of,
    plus,
    rule,
)

Side = Phrase | Quality  # one of the two things compared
Rival = Side | Period
Respect = Phrase | Scales | None  # what is counted or measured of each
Number = Count | Values


class Relation(Form, frozen=True):
    """ "More", "fewer", "twice as many"."""

    operator: Literal[">", ">=", "="]
    direction: str = "most"
    times: int = 1


@rule
def exceeding(domain: Domain, direction: str) -> Meanings[Relation]:
    yield Relation(">", direction), FREE


@rule
def as_many(domain: Domain, times: str | None) -> Meanings[Relation]:
    yield Relation(">=", times=int(times or 1)), FREE


@rule
def equally_many(domain: Domain) -> Meanings[Relation]:
    yield Relation("="), FREE


@rule
def two_sides(domain: Domain, first: Side, second: Side) -> Meanings[tuple[Side, Side]]:
    if type(first) is type(second) or Quality not in (type(first), type(second)):
        yield (first, second), FREE


def _difference(direction: str, first: Number, second: Number) -> Difference:
    return Difference(first, second) if direction == "most" else Difference(second, first)


def _whether(relation: Relation, differences: Meanings[Difference]) -> Meanings[Head]:
    yield from ((replace(x, whether=relation.operator, times=relation.times), cost) for x, cost in differences)


def _counts(domain: Domain, noun: Phrase, *conditions: Condition) -> Meanings[Count]:
    if noun.is_noun:
        asked = asking_for(domain, replace(noun, counted=True, top=None), *conditions)
        unfilled = costs.OPEN_ROLE.times(2).when(isinstance(noun, Role) and not conditions)
        yield from ((count, cost + unfilled) for count, cost in asked if isinstance(count, Count))


def _with_rival(count: Count, rival: Rival) -> Iterator[Count]:
    """The same count with another name, value or period in place of its only one of that kind."""
    if not isinstance(rival, Phrase) or is_plain(rival):
        yield from (with_part(count, old, new) for old, new in amendments(count, rival))


@rule
def ask_difference(
    domain: Domain, direction: str, noun: Phrase, condition: Condition, rival: Rival
) -> Meanings[Difference]:
    """ "How many more tickets does Bellows have than Tongs?" """
    for count, cost in _counts(domain, noun, condition):
        yield from ((_difference(direction, count, other), cost) for other in _with_rival(count, rival))


@rule
def ask_difference_in_place(
    domain: Domain, gapped: Condition, direction: str, noun: Phrase, rival: Rival
) -> Meanings[Head]:
    return ask_difference(domain, direction, noun, gapped, rival)


@rule
def ask_difference_held(
    domain: Domain, direction: str, noun: Phrase, holder: Side, rival: Rival
) -> Meanings[Difference]:
    """ "How many more people has Oslo than Lisbon?" """
    if isinstance(holder, Quality) or holder.is_name:
        had = holder if isinstance(holder, Quality) else replace(HAVE, subject=holder)
        yield from ask_difference(domain, direction, noun, had, rival)


@rule
def ask_difference_held_first(
    domain: Domain, holder: Side, direction: str, noun: Phrase, rival: Rival
) -> Meanings[Head]:
    return ask_difference_held(domain, direction, noun, holder, rival)


@rule
def ask_difference_in_pair(
    domain: Domain, pair: tuple[Side, Side], direction: str, noun: Phrase, again: Side
) -> Meanings[Head]:
    """ "Oslo vs Lisbon: how many more people in Oslo?" """
    for first, second in (pair, pair[::-1]):
        if first == again:
            yield from ask_difference_held(domain, direction, noun, first, second)


@rule
def ask_difference_of_kinds(
    domain: Domain, direction: str, noun: Phrase, rival: Phrase, condition: Condition | None = None
) -> Meanings[Difference]:
    """ "How many more open tickets than resolved ones does Bellows have?" """
    if not is_plain(rival) or rival.is_name:
        return
    if isinstance(rival, Pronoun):
        rival = as_noun(narrowed(rival, noun.labels))
    sides = (_counts(domain, side, *filter(None, [condition])) for side in (noun, rival))
    for (first, cost), (second, _) in product(*sides):
        if _are_parallel(first, second):
            yield _difference(direction, first, second), cost


def _are_parallel(first: Count, second: Count) -> bool:
    """In "more tickets than documents about Bellows", a name that only one side has may be meant for both."""
    named = [any(isinstance(x, Named) for x in walk(side)) for side in (first, second)]
    return named[0] == named[1]


@rule
def ask_whether_more(
    domain: Domain, relation: Relation, noun: Phrase, condition: Condition, rival: Rival
) -> Meanings[Head]:
    """ "Are there more people in Loom than in Kiln Works?" """
    return _whether(relation, ask_difference(domain, relation.direction, noun, condition, rival))


@rule
def ask_whether_more_of_a_kind(
    domain: Domain, relation: Relation, noun: Phrase, rival: Phrase, condition: Condition | None
) -> Meanings[Head]:
    """ "Are there more open tickets than resolved tickets?" """
    return _whether(relation, ask_difference_of_kinds(domain, relation.direction, noun, rival, condition))


@rule
def ask_whether_holds_more(
    domain: Domain, holder: Side, relation: Relation, noun: Phrase, rival: Rival
) -> Meanings[Head]:
    """ "Does Oslo have more people than Lisbon?" Of a name, the usual rules ask all but "twice as many"."""
    if isinstance(holder, Quality) or relation.times > 1:
        yield from _whether(relation, ask_difference_held(domain, relation.direction, noun, holder, rival))


@rule
def ask_whether_more_then(
    domain: Domain, subject: Phrase, verb: Frame, relation: Relation, noun: Phrase, when: Condition, rival: Rival
) -> Meanings[Head]:
    """ "Did we resolve more tickets in 2026 than in 2025?" """
    for done, _ in dated(domain, verb, when) if verb.object is None else ():
        yield from ask_whether_more(domain, relation, noun, replace(done, subject=subject), rival)


@rule
def ask_whether_as_many(domain: Domain, kind: str, pair: Phrase, have: Frame, noun: Phrase) -> Meanings[Head]:
    """ "Do Bellows and Tongs have the same number of tickets?" """
    if len(parts := parts_of(pair)) == 2 and pair.is_name and have.object is None:
        for counted, _ in same_number_as(domain, noun, parts[1]):
            for frame, _ in (
                [(replace(have, object=counted), FREE)] if have.word else direct_object(domain, have, counted)
            ):
                yield from ask_whether(domain, kind, parts[0], frame)


def _between(domain: Domain, first: Side, second: Side, respect: Respect) -> Meanings[Difference]:
    """With nothing said of what is compared, a kind is counted, and a group or a place counts its people."""
    if isinstance(respect, tuple):
        yield from _by_measure(domain, first, second, respect)
    elif isinstance(first, Phrase) and first.is_noun and isinstance(second, Phrase):
        yield from ask_difference_of_kinds(domain, "most", first, second) if respect is None else ()
    elif respect is not None:
        yield from ask_difference_held(domain, "most", respect, first, second)
    elif (first.options[0] if isinstance(first, Quality) else first).labels <= domain.links.animate:
        yield from ask_difference_held(domain, "most", Noun(Every(domain.links.personal)), first, second)


def _by_measure(domain: Domain, first: Side, second: Side, scales: Scales) -> Meanings[Difference]:
    if isinstance(first, Quality):
        for scale in (x for x in scales if isinstance(x.measure, Tally) and x.labels <= domain.links.animate):
            larger, smaller = (first, second) if scale.high else (second, first)
            yield from _between(domain, larger, smaller, None)
    elif isinstance(second, Phrase) and first.is_name and second.is_name:
        for scale in (x for x in fitting(scales, first.labels & second.labels) if type_of(x.measure) == "number"):
            one, other = (Values(narrow(side.closed(), scale.labels), scale.measure) for side in (first, second))
            yield _difference("most" if scale.high else "fewest", one, other), FREE


@rule
def ask_how_much_larger(domain: Domain, scales: Scales, first: Side, second: Side) -> Meanings[Head]:
    """ "How much bigger is Loom than Kiln Works?" """
    return _by_measure(domain, first, second, scales)


@rule
def ask_whether_larger(domain: Domain, first: Side, scales: Scales, second: Side) -> Meanings[Head]:
    """ "Is Oslo a bigger office than Lisbon?" """
    if isinstance(first, Quality):
        yield from _whether(Relation(">"), _by_measure(domain, first, second, scales))


@rule
def ask_whether_exceeds(domain: Domain, first: Side, second: Side, respect: Respect) -> Meanings[Head]:
    return plus(costs.RARE_WORD, _whether(Relation(">"), _between(domain, first, second, respect)))


@rule
def ask_margin(domain: Domain, noun: Phrase | None, first: Side, second: Side) -> Meanings[Head]:
    """ "By how many tickets does Bellows beat Tongs?" """
    return _between(domain, first, second, noun)


@rule
def ask_margin_after(domain: Domain, first: Side, second: Side, respect: Respect = None) -> Meanings[Head]:
    return _between(domain, first, second, respect)


@rule
def ask_margin_turned(domain: Domain, second: Side, first: Side, respect: Respect) -> Meanings[Head]:
    """ "How far ahead of Tongs is Bellows in tickets?" """
    return _between(domain, first, second, respect)


@rule
def ask_gap(domain: Domain, respect: Respect, pair: tuple[Side, Side]) -> Meanings[Head]:
    """ "What is the difference in size between Loom and Kiln Works?" """
    yield from ((replace(x, either_way=True), cost) for x, cost in _between(domain, *pair, respect))


@rule
def ask_gap_after(domain: Domain, pair: tuple[Side, Side], respect: Respect) -> Meanings[Head]:
    """With no more said, the difference between two names is a comparison of their overviews."""
    if respect is not None or not (isinstance(pair[0], Phrase) and pair[0].is_name):
        yield from ask_gap(domain, respect, pair)


@rule
def ask_gap_of_numbers(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Head]:
    """ "What is the gap between the number of runbooks and the number of threads?" """
    return ask_gap_after(domain, (first, second), None)


@rule
def ask_gap_held(domain: Domain, first: Side, second: Side, noun: Phrase) -> Meanings[Head]:
    """ "The gap between Ada's and Bo's number of tickets"."""
    return ask_gap(domain, noun, (first, second))


@rule
def by_how_many(domain: Domain, head: Head, said: str = "") -> Meanings[Head]:
    """ "Loom has more people than Kiln Works. How many more?" """
    match head:
        case Difference(whether=">"):
            yield replace(head, whether=None), FREE
        case Whether(subject=subject, of=And(parts=(_, Compare(measure=Tally(hop=hop), bound=Named() as rival) as x))):
            counts = Count(far_ends(hop, subject)), Count(far_ends(hop, rival))
            yield _difference("most" if x.operator == ">" else "fewest", *counts), FREE
