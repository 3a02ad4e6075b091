"""Rules for periods of time: "before 2026", "between March and May", "after Ada joined"."""

from msgspec.structs import replace

from qa_engine.forms import Head, Order, Values, type_of
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, fitting
from qa_engine.planner.phrases import Frame, Meanings, Noun, Period, Phrase, Precedes, plus, rule


@rule
def during(domain: Domain, word: str, period: Period) -> Meanings[Period]:
    first, after_last = period.first, period.after_last
    yield (
        {
            "in": period,
            "from": replace(period, origin=True, of_a_thing=True),
            "before": Period(None, first),
            "from_before": Period(None, first, origin=True),
            "after": Period(after_last, None),
            "since": Period(first, None, origin=True),
            "until": Period(None, after_last, until=True),
        }[word],
        FREE,
    )


@rule
def onwards(domain: Domain, period: Period) -> Meanings[Period]:
    return during(domain, "since", period)


@rule
def or_earlier(domain: Domain, period: Period) -> Meanings[Period]:
    return during(domain, "until", period)


@rule
def between(domain: Domain, start: Period, end: Period) -> Meanings[Period]:
    first = start.first
    if first and end.first and end.after_last:
        if not start.year_given:
            first = f"{int(end.first[:4]) - (first[4:] > end.first[4:])}{first[4:]}"
        yield from [(Period(first, end.after_last, origin=True), FREE)] if first < end.after_last else []


@rule
def through(domain: Domain, start: Period, end: Period) -> Meanings[Period]:
    yield from plus(costs.MORE_SPECIFIC, between(domain, start, end))


@rule
def longer_ago(domain: Domain, operator: Order, duration: Period) -> Meanings[Period]:
    if operator != "=":
        yield Period(None, duration.first) if operator in (">", ">=") else duration, FREE


@rule
def before_phrase(domain: Domain, word: str, phrase: Phrase) -> Meanings[Precedes]:
    operators: dict[str, Order] = {"before": "<", "from_before": "<", "after": ">", "since": ">="}
    if word in operators and not phrase.plural:
        yield Precedes(operators[word], phrase), FREE


@rule
def before_event(domain: Domain, word: str, phrase: Phrase, frame: Frame) -> Meanings[Precedes]:
    """ "Before Ada joined"."""
    if frame.object is None and not (frame.adjuncts or frame.extreme or frame.stranded or frame.marked):
        for scale in fitting((sense.scale for sense in frame.senses if sense.scale), phrase.labels):
            for precedes, _ in before_phrase(domain, word, phrase):
                yield replace(precedes, measure=scale.measure), FREE


@rule
def bounded_date(domain: Domain, operator: Order, period: Period) -> Meanings[Period]:
    """ "Created >= 2026-01-01"."""
    word = {">": "after", ">=": "since", "<": "before", "<=": "until", "=": "in"}[operator]
    yield from plus(costs.NO_LINKING_WORD, during(domain, word, period))


@rule
def before_value(domain: Domain, word: str, attribute: Head) -> Meanings[Precedes]:
    """ "After the launch of Atlas"."""
    if isinstance(attribute, Values) and type_of(attribute.measure) == "date":
        for precedes, _ in before_phrase(domain, word, Noun(attribute.of)):
            yield replace(precedes, measure=attribute.measure), FREE


@rule
def same_day(domain: Domain, phrase: Phrase) -> Meanings[Precedes]:
    if not phrase.plural:
        yield Precedes("=", phrase), FREE


@rule
def or_the_one_before(domain: Domain, period: Period) -> Meanings[Period]:
    """ "This year or last"."""
    if period.first == f"{domain.today.year}-01-01" and period.after_last == f"{domain.today.year + 1}-01-01":
        yield replace(period, first=f"{domain.today.year - 1}-01-01"), costs.MORE_SPECIFIC
