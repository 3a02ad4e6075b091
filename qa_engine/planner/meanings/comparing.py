"""Rules for shares, differences and comparisons of two things."""

from collections.abc import Iterator
from itertools import product

from msgspec.structs import replace

from qa_engine.forms import (
    Count,
    Difference,
    Every,
    Head,
    Named,
    Not,
    Set,
    Several,
    Share,
    Summary,
    Test,
    Values,
    both,
    narrow,
    properties_of,
    rewrite,
    type_of,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement, auxiliary
from qa_engine.planner.meanings.coordination import np_and
from qa_engine.planner.meanings.domain import Domain, add, as_noun, fitting, is_plain, narrowed
from qa_engine.planner.meanings.measures import is_any_other, more_than, same_number_as
from qa_engine.planner.meanings.questions import asking_for
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.meanings.values import ask_groups, attribute_of
from qa_engine.planner.meanings.verbs import resumptive
from qa_engine.planner.meanings.yes_no import ask_whether
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Have,
    Meanings,
    Name,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Quality,
    Scales,
    Sense,
    Superlative,
    Verb,
    parts_of,
    plus,
    rule,
    subject_of,
)

_DIRECTIONS = ("most", "fewest")


@rule
def ask_share(domain: Domain, unit: str, whole: Phrase, condition: Condition) -> Meanings[Head]:
    """ "What share of the tickets are resolved?" """
    if not is_plain(whole) or whole.ranking or (whole.is_name and not whole.plural):
        return
    nodes = whole.closed()
    for agreeing in [FREE] if subject_of(condition) else agreement(None, condition):
        for part, cost in restrict(domain, Noun(nodes), condition):
            if part.ranking is None and part.set != nodes:
                yield Share(part.set, narrow(nodes, part.labels), unit == "percent"), agreeing + cost


@rule
def ask_share_of_team(domain: Domain, unit: str, group: Phrase, condition: Condition) -> Meanings[Head]:
    """ "What share of Payments is in Oslo?" is about its people."""
    if isinstance(group, Name) and group.labels <= domain.links.animate - domain.links.personal:
        for people, cost in restrict(domain, Noun(Every(domain.links.personal)), replace(HAVE, subject=group)):
            yield from plus(cost + costs.IMPLIED_KIND, ask_share(domain, unit, people, condition))


@rule
def ask_whether_most(domain: Domain, kind: str, whole: Phrase, condition: Condition) -> Meanings[Head]:
    """ "Are most of the tickets resolved?" asks whether they outnumber the rest."""
    tensed = auxiliary(domain, kind, condition)
    for (said, cost), ask in product(tensed, (ask_share, ask_share_of_team)):
        for share, extra in ask(domain, "fraction", whole, said):
            if isinstance(share, Share):
                rest = both(share.whole, Not(share.whole.labels, share.part))
                yield Difference(Count(share.part), Count(rest), whether=True), cost + extra


@rule
def ask_margin(domain: Domain, noun: Phrase, first: Phrase, second: Phrase) -> Meanings[Head]:
    """ "By how many tickets does Bellows beat Tongs?" """
    return ask_difference(domain, "most", noun, replace(HAVE, subject=first), second)


def _with_rival(count: Count, rival: Phrase) -> list[Count]:
    """The same count with another name, or another value of the same property, in place of one of its own."""
    nodes = rival.closed()
    slots: list[Set]
    if rival.is_name:
        slots = [x for x in walk(count) if isinstance(x, Named) and x.labels & nodes.labels]
    else:
        slots = [x for x in walk(count) if isinstance(x, Test) and properties_of(nodes) == {x.property}]
    if len(slots) != 1:
        return []
    return [rewrite(count, lambda form: narrow(nodes, slots[0].labels) if form == slots[0] else form)]


def _difference(direction: str, first: Count | Values, second: Count | Values) -> Difference:
    return Difference(first, second) if direction == "most" else Difference(second, first)


@rule
def ask_difference(domain: Domain, direction: str, noun: Phrase, condition: Condition, rival: Phrase) -> Meanings[Head]:
    """ "How many more tickets does Atlas have than Beacon?" """
    if not (noun.is_noun and is_plain(rival)):
        return
    for count, cost in asking_for(domain, replace(noun, counted=True, top=None), condition):
        if isinstance(count, Count):
            yield from ((_difference(direction, count, other), cost) for other in _with_rival(count, rival))


@rule
def ask_difference_in_place(
    domain: Domain, direction: str, noun: Phrase, condition: Condition, quality: Quality
) -> Meanings[Head]:
    for option in quality.options:
        yield from ask_difference(domain, direction, noun, condition, Noun(option))


@rule
def ask_difference_of_kinds(
    domain: Domain, direction: str, noun: Phrase, rival: Phrase, condition: Condition | None = None
) -> Meanings[Head]:
    """ "How many more open tickets than resolved ones does Atlas have?" """
    if not (noun.is_noun and is_plain(rival) and not rival.is_name):
        return
    if isinstance(rival, Pronoun):
        rival = as_noun(narrowed(rival, noun.labels))
    sides = (replace(side, counted=True, top=None) for side in (noun, rival))
    firsts, seconds = (list(asking_for(domain, side, *filter(None, [condition]))) for side in sides)
    for (first, cost), (second, _) in product(firsts, seconds):
        if isinstance(first, Count) and isinstance(second, Count) and _are_parallel(first, second):
            yield _difference(direction, first, second), cost


def _are_parallel(first: Count, second: Count) -> bool:
    """In "more tickets than documents about Atlas", a name that only one side has may be meant for both."""
    named = [any(isinstance(x, Named) for x in walk(side)) for side in (first, second)]
    return named[0] == named[1]


@rule
def ask_whether_more(domain: Domain, direction: str, noun: Phrase, rival: Phrase) -> Meanings[Head]:
    """ "Are there more open tickets than resolved tickets?" """
    yield from ((replace(x, whether=True), cost) for x, cost in ask_difference_of_kinds(domain, direction, noun, rival))


@rule
def ask_whether_more_there(
    domain: Domain, direction: str, noun: Phrase, condition: Condition, rival: Phrase
) -> Meanings[Head]:
    """ "Are there more people in Payments than in Security?" """
    yield from (
        (replace(x, whether=True), cost) for x, cost in ask_difference(domain, direction, noun, condition, rival)
    )


@rule
def ask_whether_more_in_place(
    domain: Domain, direction: str, noun: Phrase, condition: Condition, quality: Quality
) -> Meanings[Head]:
    for option in quality.options:
        yield from ask_whether_more_there(domain, direction, noun, condition, Noun(option))


def _measured(scales: Scales, first: Phrase, second: Phrase) -> Iterator[tuple[Values, Values, bool]]:
    for scale in fitting(scales, first.labels & second.labels) if first.is_name and second.is_name else ():
        if type_of(scale.measure) == "number":
            one, other = (Values(narrow(side.closed(), scale.labels), scale.measure) for side in (first, second))
            yield one, other, scale.high


@rule
def ask_how_much_more(domain: Domain, scales: Scales, first: Phrase, second: Phrase) -> Meanings[Head]:
    """ "How much bigger is Payments than Security?" """
    for one, other, high in _measured(scales, first, second):
        yield _difference("most" if high else "fewest", one, other), FREE


@rule
def ask_difference_in(domain: Domain, scales: Scales, pair: Phrase) -> Meanings[Head]:
    """ "What is the difference in size between Payments and Security?" """
    for one, other, _ in _measured(scales, *parts_of(pair)) if len(parts_of(pair)) == 2 else ():
        yield Difference(one, other, either_way=True), FREE


@rule
def ask_difference_in_number(domain: Domain, noun: Phrase, pair: Phrase) -> Meanings[Head]:
    if len(parts := parts_of(pair)) == 2:
        found = ask_difference(domain, "most", noun, replace(HAVE, subject=parts[0]), parts[1])
        yield from ((replace(x, either_way=True), cost) for x, cost in found)


def _is_pair(phrase: Phrase) -> bool:
    parts = parts_of(phrase)
    return phrase.is_name and bool(parts) and all(part.labels & parts[0].labels for part in parts)


@rule
def ask_comparison(domain: Domain, pair: Phrase) -> Meanings[Head]:
    """ "Compare Atlas and Beacon" sets their overviews side by side."""
    if _is_pair(pair):
        yield Several(tuple(Summary(part.closed()) for part in parts_of(pair))), FREE


@rule
def ask_comparison_by(domain: Domain, pair: Phrase, scales: Scales) -> Meanings[Head]:
    if _is_pair(pair):
        yield from attribute_of(domain, (scales,), pair)


@rule
def ask_comparison_by_count(domain: Domain, pair: Phrase, counted: Phrase) -> Meanings[Head]:
    if _is_pair(pair):
        yield from ask_groups(domain, counted, Noun(pair.closed()))


@rule
def compared_with(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return np_and(domain, first, second)


@rule
def more_than_rival(domain: Domain, frame: Frame, rival: Phrase) -> Meanings[Condition]:
    """ "Knows more about Kafka than Ada"."""
    senses = tuple(sense for sense in frame.senses if sense.link)
    if isinstance(frame, Verb) and frame.extreme in ("most", "fewest") and senses and is_plain(rival):
        yield replace(frame, senses=senses, rival=None if is_any_other(rival) else rival), FREE


@rule
def abler(domain: Domain, direction: str, preposition: Frame, topic: Phrase) -> Meanings[Frame]:
    """ "Stronger on Kafka" speaks of whichever link has a rank."""
    senses = tuple(Sense(link) for link in domain.links.all if link.rank and link.objects & topic.labels)
    if senses and preposition.word in ("on", "in", "at", "with", "about"):
        yield replace(Verb(senses, "state", object=topic, marked=True), extreme=direction), FREE


@rule
def nth_ablest(domain: Domain, place: str, direction: str, preposition: Frame, topic: Phrase) -> Meanings[Frame]:
    """ "Second best at glazing"."""
    for frame, cost in abler(domain, direction, preposition, topic) if topic.is_name else ():
        yield replace(frame, place=int(place)), cost


@rule
def ask_share_after(domain: Domain, whole: Phrase, unit: str, condition: Condition) -> Meanings[Head]:
    """ "Of the critical tickets, what percent are resolved?" """
    return ask_share(domain, unit, whole, condition)


@rule
def as_able_as(domain: Domain, preposition: Frame, topic: Phrase, rival: Phrase) -> Meanings[Condition]:
    """ "As strong on glazing as Ada"."""
    for frame, cost in abler(domain, "most", preposition, topic) if is_plain(rival) else ():
        yield replace(frame, rival=rival, or_equal=True), cost


@rule
def resumptive_than(domain: Domain, have: Frame, predicate: Condition, rival: Phrase) -> Meanings[Condition]:
    """ "Has fewer people working on it than Bellows"."""
    if have.object is not None and isinstance(direction := have.object.quantifier, str) and direction in _DIRECTIONS:
        for counted, cost in more_than(domain, direction, replace(have.object, quantifier=None), rival):
            yield from plus(cost, resumptive(domain, replace(have, object=counted), predicate))


@rule
def ask_difference_in_time(
    domain: Domain, direction: str, noun: Phrase, condition: Condition, period: Condition
) -> Meanings[Head]:
    """ "How many more tickets were created in 2026 than in 2025?" """
    for count, cost in asking_for(domain, replace(noun, counted=True, top=None), condition):
        dates = [x for x in walk(count) if isinstance(x, Test) and x.operator == "within"]
        if isinstance(count, Count) and isinstance(period, Period) and len(dates) == 1:
            other = replace(dates[0], value=(period.first, period.after_last))
            yield from ((_difference(direction, count, x), cost) for x in _with_rival(count, Noun(other)))


@rule
def ask_gap(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Head]:
    """ "What is the gap between the number of runbooks and the number of threads?" """
    if first.is_noun and second.is_noun and is_plain(first) and is_plain(second):
        counts = Count(first.closed()), Count(second.closed())
        yield from [(Difference(*counts, either_way=True), FREE)] if _are_parallel(*counts) else []


@rule
def ask_share_that(domain: Domain, unit: str, whole: Phrase, relative: Condition) -> Meanings[Head]:
    """ "The share of the tickets that are resolved"."""
    for ask in (ask_share, ask_share_of_team):
        yield from plus(costs.SECOND_MODIFIER, ask(domain, unit, whole, relative))


@rule
def ask_choice_tersely(domain: Domain, superlative: Superlative, noun: Phrase, choices: Phrase) -> Meanings[Head]:
    """ "Smaller team: Loom or Kiln Works?" """
    if _is_pair(choices) and type(noun) is Noun and (nodes := choices.within(noun.labels)):
        yield from asking_for(domain, add(noun, nodes), superlative, cost=costs.NO_LINKING_WORD)


@rule
def ask_whether_as_many(domain: Domain, kind: str, pair: Phrase, have: Frame, noun: Phrase) -> Meanings[Head]:
    """ "Do Bellows and Tongs have the same number of tickets?" """
    if len(parts := parts_of(pair)) == 2 and _is_pair(pair) and isinstance(have, Have):
        for counted, _ in same_number_as(domain, noun, parts[1]):
            yield from ask_whether(domain, kind, parts[0], replace(have, object=counted))
