"""Rules for superlatives, comparisons and amounts."""

from functools import reduce
from typing import Any

from msgspec.structs import replace

from qa_engine.forms import Every, Mark, Order, Stored, Tally, Values, conjuncts, type_of, without
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import (
    Domain,
    anything,
    fitting,
    has_exception,
    is_plain,
    is_year,
    measures_among,
    narrowed,
)
from qa_engine.planner.meanings.nouns import bare
from qa_engine.planner.meanings.qualities import value_of
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import (
    HAVE,
    Amount,
    Comparison,
    Condition,
    Frame,
    Junction,
    Meanings,
    Negation,
    Noun,
    Period,
    Phrase,
    Precedes,
    Pronoun,
    Quality,
    Ranking,
    Role,
    Scales,
    Superlative,
    Tensed,
    parts_of,
    plus,
    rule,
)


def _is_ordered(measure: object) -> bool:
    return not isinstance(measure, Stored) or measure.type in ("number", "date") or bool(measure.order)


def is_any_other(rival: Phrase) -> bool:
    """ "Larger than any other state" is largest."""
    return not (rival.ranking or isinstance(rival, Role) or isinstance(rival.quantifier, Amount)) and all(
        isinstance(part, Mark) for part in conjuncts(rival.set)
    )


def _towards(scales: Scales, direction: str) -> Scales:
    """The scales of a noun such as "priority", pointing up for "most" and down for "fewest"."""
    return tuple(replace(x, high=x.high == (direction == "most")) for x in scales if _is_ordered(x.measure))


@rule
def first_of(domain: Domain, first: Any, unit: Scales | None) -> Meanings[Any]:
    yield first, FREE


@rule
def graded(domain: Domain, direction: str, scales: Scales) -> Meanings[Superlative]:
    dates = all(type_of(scale.measure) == "date" for scale in scales)
    yield Superlative(_towards(scales, direction), follows_verb=dates, analytic=True), FREE


@rule
def nth_best(domain: Domain, place: str, superlative: Superlative) -> Meanings[Superlative]:
    if superlative.count == 1:
        yield replace(superlative, count=-int(place)), FREE


@rule
def amount_of_grade(domain: Domain, amount: Amount, unit: Scales | None, scales: Scales) -> Meanings[Condition]:
    """ "Under 500 km long"."""
    if own := tuple(x for x in (scales if unit is None else measures_among(scales, unit)) if x.high):
        yield from amount_of_units(domain, amount, own)


@rule
def amount_in(domain: Domain, amount: Amount, unit: Scales | None, scales: Scales) -> Meanings[Condition]:
    """ "Over 500 km in length"."""
    return amount_of_grade(domain, amount, unit, scales)


@rule
def compared_in(domain: Domain, grade: Scales, scales: Scales, standard: Any) -> Meanings[Condition]:
    """ "Larger in area than"."""
    return compared(domain, tuple(replace(x, high=grade[0].high) for x in scales if _is_ordered(x.measure)), standard)


@rule
def verb_of_measure(domain: Domain, verb: Frame, trait: Condition) -> Meanings[Condition]:
    """ "Covers the least area"."""
    if isinstance(trait, Superlative | Comparison) and measures_among(
        trait.scales, tuple(x.scale for x in verb.senses if x.scale)
    ):
        yield Tensed(trait), FREE


@rule
def that_of(domain: Domain, holder: Phrase) -> Meanings[Frame]:
    yield replace(HAVE, subject=holder), FREE


@rule
def comparative_alone(domain: Domain, scales: Scales) -> Meanings[Superlative]:
    yield Superlative(scales), costs.COMPARATIVE_ALONE


@rule
def extreme_property(domain: Domain, direction: str, scales: Scales) -> Meanings[Superlative]:
    if towards := _towards(scales, direction):
        yield Superlative(towards), FREE


@rule
def superlative_property(domain: Domain, superlative: Superlative, scales: Scales) -> Meanings[Superlative]:
    """ "The earliest start date". A word for early or late fits any date."""
    if own := measures_among(superlative.scales, scales):
        yield Superlative(own), FREE
    elif all(type_of(x.measure) == "date" for x in (*superlative.scales, *scales)):
        yield Superlative(tuple(replace(scale, high=superlative.scales[0].high) for scale in scales)), FREE


@rule
def ranked(domain: Domain, superlative: Superlative, phrase: Phrase) -> Meanings[Phrase]:
    # The first owner is not the owner who joined first.
    in_turn = superlative.follows_verb and not superlative.analytic and phrase.labels <= domain.links.animate
    if not phrase.is_name and not (in_turn and isinstance(phrase, Role)):
        # "The most big cities" counts them.
        counts = costs.MOST_COUNTS.when(phrase.plural and superlative.analytic)
        yield from ((replace(x, top=None), cost + counts) for x, cost in restrict(domain, phrase, superlative))


@rule
def ranked_of_two(domain: Domain, superlative: Superlative, phrase: Phrase) -> Meanings[Phrase]:
    """ "The more recent decision". Of "older decisions" it is not known how many are meant."""
    if not phrase.plural:
        yield from plus(costs.COMPARATIVE_ALONE, ranked(domain, superlative, phrase))


@rule
def ranked_number(domain: Domain, superlative: Superlative, count: float, phrase: Phrase) -> Meanings[Phrase]:
    if isinstance(count, int) and count > 0 and superlative.count == 1:
        yield from ranked(domain, replace(superlative, count=count), phrase)


@rule
def ranked_one(domain: Domain, superlative: Superlative) -> Meanings[Phrase]:
    return plus(costs.HEADLESS_SUPERLATIVE, ranked(domain, superlative, anything(domain.links.domain)))


@rule
def superlative_among(domain: Domain, superlative: Superlative, phrase: Phrase) -> Meanings[Phrase]:
    if is_plain(phrase) and (not phrase.is_name or parts_of(phrase)):
        yield from plus(costs.GENERAL_NOUN, ranked(domain, superlative, Noun(phrase.closed())))


@rule
def ranked_by(domain: Domain, phrase: Phrase, scales: Scales) -> Meanings[Phrase]:
    """ "The largest city by population"."""
    if phrase.ranking is not None and isinstance(phrase.ranking.measure, Stored):
        for scale in fitting(_towards(scales, "most"), phrase.labels):
            yield replace(narrowed(phrase, scale.labels), ranking=replace(phrase.ranking, measure=scale.measure)), FREE


@rule
def top_ranked(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.is_noun and phrase.ranking is None:
        yield replace(phrase, top=0 if phrase.plural else 1), FREE


@rule
def top_number(domain: Domain, count: float, phrase: Phrase) -> Meanings[Phrase]:
    if not isinstance(count, int) or count < 1 or phrase.is_name:
        return
    if phrase.ranking is not None:
        yield replace(phrase, ranking=replace(phrase.ranking, count=count)), FREE
    else:
        yield from bare(domain, replace(phrase, top=count))


@rule
def numbered(domain: Domain, count: float, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.ranking is not None or phrase.top == 0:
        yield from top_number(domain, count, phrase)
    elif not (is_year(count) and any(domain.scales_named_by("date", phrase.labels))):
        yield from amount_of(domain, Amount("=", count), phrase)


@rule
def top_by_property(domain: Domain, count: int | None, phrase: Phrase, scales: Scales) -> Meanings[Phrase]:
    return ranked_number(domain, Superlative(_towards(scales, "most")), 1 if count is None else count, phrase)


@rule
def top_by_count(domain: Domain, count: int | None, phrase: Phrase, counted: Phrase) -> Meanings[Phrase]:
    most = replace(HAVE, object=replace(counted, quantifier="most"))
    for result, cost in restrict(domain, phrase, most) if counted.is_noun else ():
        yield from ((x, cost) for x, _ in top_number(domain, 1 if count is None else count, result))


@rule
def most_of(domain: Domain, direction: str, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.is_noun and phrase.ranking is None and not has_exception(phrase):
        yield replace(phrase, quantifier=direction, top=None), FREE


@rule
def more_than(domain: Domain, direction: str, phrase: Phrase, rival: Phrase) -> Meanings[Phrase]:
    if is_any_other(rival):
        yield from most_of(domain, direction, phrase)
    elif is_plain(rival):
        yield from amount_of(domain, Amount(">" if direction == "most" else "<", rival), phrase)


@rule
def amount_of(domain: Domain, amount: Amount, phrase: Phrase) -> Meanings[Phrase]:
    if isinstance(phrase, Noun | Pronoun) and phrase.ranking is None and phrase.quantifier is None:
        # "Two different teams" are two teams.
        marks = (x for x in conjuncts(phrase.set) if isinstance(x, Mark) and x.word == "different")
        phrase = replace(phrase, set=reduce(without, marks, phrase.set))
        yield replace(phrase, quantifier=amount, top=None), FREE


@rule
def bounded(domain: Domain, operator: Order, number: float) -> Meanings[Amount]:
    yield Amount(operator, number), FREE


@rule
def or_more(domain: Domain, number: float, operator: Order) -> Meanings[Amount]:
    yield Amount(operator, number), FREE


@rule
def at_least(domain: Domain, number: float) -> Meanings[Amount]:
    yield Amount(">=", number), FREE


@rule
def several(domain: Domain, operator: Order) -> Meanings[Amount]:
    yield Amount(operator, 2), FREE


@rule
def compared(domain: Domain, scales: Scales, standard: Any) -> Meanings[Condition]:
    if isinstance(standard, Phrase) and is_any_other(standard):
        yield Superlative(scales), FREE
    elif isinstance(standard, Phrase | Values | Frame | int | float | str):
        yield Comparison(scales, ">", standard), FREE


@rule
def graded_compared(domain: Domain, direction: str, scales: Scales, standard: Any) -> Meanings[Condition]:
    return compared(domain, _towards(scales, direction), standard)


@rule
def greater_than(domain: Domain, direction: str, scales: Scales, standard: Any) -> Meanings[Condition]:
    return graded_compared(domain, direction, scales, standard)


@rule
def greater_than_phrase(domain: Domain, direction: str, rival: Phrase) -> Meanings[Amount]:
    yield Amount(">" if direction == "most" else "<", rival), FREE


@rule
def duration_ago(domain: Domain, duration: Period) -> Meanings[str | None]:
    yield duration.first, FREE


@rule
def amount_of_units(domain: Domain, amount: Amount, scales: Scales) -> Meanings[Condition]:
    comparison = Comparison(scales, amount.operator, amount.bound)
    yield (
        comparison if amount.most is None else Junction((comparison, Comparison(scales, "<=", amount.most)), "and"),
        FREE,
    )


@rule
def same_value(domain: Domain, scales: Scales, rival: Phrase) -> Meanings[Condition]:
    yield Comparison(scales, "=", rival), FREE


@rule
def property_setting(domain: Domain, scales: Scales, setting: Any) -> Meanings[Condition]:
    match setting:
        case Quality():
            yield from value_of(domain, setting, scales)
        case Negation(of=Quality() as quality):
            yield from ((Negation(x), cost) for x, cost in value_of(domain, quality, scales))
        case Period():
            yield Comparison(scales, "=", setting), FREE
        case Precedes():
            yield Comparison(scales, setting.operator, setting.other), FREE
        case Amount():
            yield from amount_of_units(domain, setting, scales)
        case str():
            yield from extreme_property(domain, setting, scales)


@rule
def in_range(domain: Domain, least: float, _: Scales | None, most: float) -> Meanings[Amount]:
    if least < most:
        yield Amount(">=", least, most), FREE


@rule
def as_great(domain: Domain, operator: Order, scales: Scales, standard: Any) -> Meanings[Condition]:
    """ "At least as large as"."""
    for condition, cost in compared(domain, scales, standard):
        yield from [(replace(condition, operator=operator), cost)] if isinstance(condition, Comparison) else []


@rule
def ranked_by_count(domain: Domain, phrase: Phrase, counted: Phrase) -> Meanings[Phrase]:
    """ "The biggest team in terms of projects"."""
    ranking = phrase.ranking
    if ranking is not None and isinstance(ranking.measure, Tally) and counted.is_noun and counted.plural:
        most = replace(HAVE, object=replace(counted, quantifier="most" if ranking.highest else "fewest"))
        for result, cost in restrict(domain, replace(phrase, ranking=None), most):
            if result.ranking is not None:
                yield replace(result, ranking=replace(result.ranking, count=ranking.count)), cost + costs.SEQUEL


@rule
def newcomer(domain: Domain, direction: str) -> Meanings[Phrase]:
    """ "The new kid on the block"."""
    for scale in domain.scales_named_by("since", domain.links.domain):
        yield Noun(Every(scale.labels), ranking=Ranking(scale.measure, direction == "most")), FREE


@rule
def as_many_as(domain: Domain, operator: Order | None, phrase: Phrase, rival: Phrase) -> Meanings[Phrase]:
    if is_plain(rival):
        yield from amount_of(domain, Amount(operator or ">=", rival), phrase)


@rule
def same_number_as(domain: Domain, phrase: Phrase, rival: Phrase) -> Meanings[Phrase]:
    return as_many_as(domain, "=", phrase, rival)


@rule
def nth_ranked(domain: Domain, place: str, phrase: Phrase) -> Meanings[Phrase]:
    """ "The second best expert"."""
    if phrase.is_noun and phrase.ranking is None and not phrase.plural:
        yield replace(phrase, top=-int(place)), FREE


@rule
def numbered_or_more(domain: Domain, count: float, phrase: Phrase, operator: Order) -> Meanings[Phrase]:
    return amount_of(domain, Amount(operator, count), phrase)


@rule
def compared_as_kind(domain: Domain, scales: Scales, noun: Phrase, standard: Any) -> Meanings[Condition]:
    """ "A larger team than Loom"."""
    if isinstance(noun.set, Every) and (own := tuple(fitting(scales, noun.labels))):
        yield from compared(domain, own, standard)
