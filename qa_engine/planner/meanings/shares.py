"""Rules that ask how much of a whole a part is."""

from itertools import product

from msgspec.structs import replace

from qa_engine.forms import (
    Count,
    CountsByValue,
    Difference,
    Head,
    Not,
    OfValues,
    Set,
    Share,
    Stored,
    both,
    narrow,
    properties_of,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement, auxiliary
from qa_engine.planner.meanings.differences import Side
from qa_engine.planner.meanings.domain import Domain, fitting, is_plain, measures_among
from qa_engine.planner.meanings.qualities import either_quality
from qa_engine.planner.meanings.restriction import people_of, restrict
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Identity,
    Meanings,
    Noun,
    Phrase,
    Quality,
    Scales,
    Tensed,
    plus,
    rule,
    subject_of,
)


def _wholes(domain: Domain, phrase: Phrase) -> Meanings[Set]:
    if is_plain(phrase) and not phrase.ranking and (phrase.plural or not phrase.is_name):
        yield phrase.closed(), FREE
    yield from ((people.closed(), cost) for people, cost in people_of(domain, phrase))


@rule
def ask_share(domain: Domain, unit: str, whole: Phrase, condition: Condition) -> Meanings[Share]:
    """ "What share of the tickets are resolved?" """
    agreeing = [FREE] if subject_of(condition) else agreement(None, condition)
    for (nodes, meant), agreed in product(_wholes(domain, whole), agreeing):
        for part, cost in restrict(domain, Noun(nodes), condition):
            if part.ranking is None and part.set != nodes:
                yield Share(part.set, narrow(nodes, part.labels), unit == "percent"), meant + agreed + cost


@rule
def ask_share_after(domain: Domain, whole: Phrase, unit: str, condition: Condition) -> Meanings[Head]:
    """ "Of the critical tickets, what percent are resolved?" """
    return ask_share(domain, unit, whole, condition)


@rule
def ask_share_that(domain: Domain, unit: str, whole: Phrase, relative: Condition) -> Meanings[Head]:
    """ "The share of the tickets that are resolved"."""
    return plus(costs.SECOND_MODIFIER, ask_share(domain, unit, whole, relative))


@rule
def ask_share_of_side(domain: Domain, part: Side, unit: str, whole: Phrase) -> Meanings[Head]:
    """ "Runbooks make up what share of the documents?", "What is Loom's share of the tickets?" """
    if isinstance(part, Quality):
        return ask_share(domain, unit, whole, Tensed(part))
    return ask_share(domain, unit, whole, replace(HAVE, subject=part) if part.is_name else Tensed(Identity(part)))


@rule
def ask_share_made_up(domain: Domain, unit: str, whole: Phrase, part: Side) -> Meanings[Head]:
    return ask_share_of_side(domain, part, unit, whole)


@rule
def in_unit(domain: Domain, head: Head, unit: str) -> Meanings[Head]:
    """ "..., as a percentage"."""
    if isinstance(head, Share):
        yield replace(head, percent=unit == "percent"), FREE


@rule
def ask_whether_most(domain: Domain, kind: str, whole: Phrase, condition: Condition) -> Meanings[Head]:
    """ "Are most of the tickets resolved?" asks whether they outnumber the rest."""
    for said, cost in auxiliary(domain, kind, condition):
        for share, extra in ask_share(domain, "fraction", whole, said):
            rest = both(share.whole, Not(share.whole.labels, share.part))
            yield Difference(Count(share.part), Count(rest), ">"), cost + extra


@rule
def ask_number_of_values(domain: Domain, scales: Scales, phrase: Phrase) -> Meanings[Head]:
    """ "How many cities is Loom spread over?" """
    for nodes, cost in _wholes(domain, phrase):
        for scale in fitting(scales, nodes.labels):
            if isinstance(scale.measure, Stored) and scale.measure.type == "category":
                yield OfValues(CountsByValue(narrow(nodes, scale.labels), scale.measure), "number"), cost


@rule
def ask_number_of_values_by_verb(domain: Domain, scales: Scales, phrase: Phrase, verb: Frame) -> Meanings[Head]:
    """ "In how many cities do they sit?" """
    if not (verb.object or verb.adjuncts or verb.extreme):
        own = measures_among(scales, tuple(sense.scale for sense in verb.senses if sense.scale))
        yield from ask_number_of_values(domain, scales if verb.word else own, phrase)


@rule
def ask_fuller_place(domain: Domain, pair: tuple[Side, Side], direction: str, noun: Phrase) -> Meanings[Head]:
    """ "Oslo or Lisbon, where do we have more people?" """
    match pair:
        case Quality() as first, Quality() as second if noun.is_noun and is_plain(noun):
            for places, _ in either_quality(domain, first, second):
                for people, cost in restrict(domain, noun, places) if domain.links.is_place(first.options[0]) else ():
                    [name] = properties_of(first.options[0])
                    counts = CountsByValue(people.closed(), domain.stored(people.labels, name or ""))
                    yield OfValues(counts, "commonest" if direction == "most" else "rarest"), cost


@rule
def ask_fuller_place_after(domain: Domain, direction: str, noun: Phrase, pair: tuple[Side, Side]) -> Meanings[Head]:
    return ask_fuller_place(domain, pair, direction, noun)
