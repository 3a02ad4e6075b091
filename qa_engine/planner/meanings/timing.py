"""Applies a time to a noun phrase: a bare period, or a verb that speaks of one of its dates."""

from datetime import timedelta

from msgspec.structs import replace

from qa_engine.forms import (
    Stored,
    Test,
    conjuncts,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import (
    Domain,
    add,
)
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Period,
    Phrase,
    Ranking,
)


def by_date(domain: Domain, head: Phrase, when: Condition) -> Meanings[Phrase]:
    # "Resolved tickets last month" were resolved then, whenever they were created.
    for state in (x for x in conjuncts(head.set) if isinstance(x, Test) and x.operator == "in" and len(x.value) == 1):
        measure = domain.stored(state.labels, str(state.value[0]))
        if measure.type == "date" and (test := domain.date_test(state.labels, measure, when)):
            yield add(head, test), costs.IMPLIED_DATE
            if not (isinstance(when, Period) and when.origin):
                return
    yield from _by_the_date_in_its_noun(domain, head, when)
    for scale in () if _asks_for_a_past_state(domain, head, when) else domain.scales_named_by("date", head.labels):
        if isinstance(scale.measure, Stored) and (test := domain.date_test(scale.labels, scale.measure, when)):
            yield add(head, test), costs.IMPLIED_DATE


def _by_the_date_in_its_noun(domain: Domain, head: Phrase, when: Condition) -> Meanings[Phrase]:
    """ "This year's hires"."""
    for test in (x for x in conjuncts(head.set) if isinstance(x, Test) and x.operator == "differs"):
        if (measure := domain.stored(test.labels, test.property)).type == "date":
            yield from ((add(head, x), costs.IMPLIED_DATE) for x in [domain.date_test(test.labels, measure, when)] if x)


def _asks_for_a_past_state(domain: Domain, head: Phrase, when: Condition) -> bool:
    """What was open last month is not recorded."""
    if not (isinstance(when, Period) and when.first and when.after_last) or when.origin:
        return False
    labels = (domain.links.schema.labels[x] for x in head.labels - domain.links.reasoned - domain.links.personal)
    states = {test.property for label in labels for test in label.filters.values() if test.differs}
    return any(isinstance(x, Test) and x.property in states for x in conjuncts(head.set))


def by_when(domain: Domain, head: Phrase, frame: Frame, measure: Stored, has_value: bool) -> Meanings[Phrase]:
    """What a verb of a date says besides its value: "launched last", "launches next", "has launched"."""
    labels, ranking, is_date = head.labels, head.ranking, measure.type == "date"
    happened = Test(labels, measure.property, "within", (None, (domain.today + timedelta(1)).isoformat()))
    if frame.extreme in ("latest", "earliest") and measure.type in ("date", "number") and ranking is None:
        past = frame.extreme == "latest" and frame.form in ("past", "passive") and is_date
        yield replace(add(head, happened) if past else head, ranking=Ranking(measure, frame.extreme == "latest")), FREE
    elif frame.extreme == "next" and is_date and ranking is None:
        to_come = Test(labels, measure.property, "within", (domain.today.isoformat(), None))
        yield replace(add(head, to_come), ranking=Ranking(measure, False)), FREE
    elif not frame.extreme:
        yield from _by_its_date(domain, head, frame, measure, has_value, happened)


def _by_its_date(
    domain: Domain, head: Phrase, frame: Frame, measure: Stored, has_value: bool, happened: Test
) -> Meanings[Phrase]:
    labels, ranking, is_date = head.labels, head.ranking, measure.type == "date"
    if ranking is not None and ranking.follows_verb and is_date:
        yield replace(head, ranking=replace(ranking, measure=measure)), FREE
    elif has_value:
        yield head, FREE
    elif is_date and not frame.marked:
        created = frame.adjuncts and all(domain.links.schema.labels[x].date == measure.property for x in labels)
        idle = created or (ranking is not None and ranking.measure == measure)
        yield (head, costs.IDLE_WORD) if idle else (add(head, happened), costs.HAPPENED)
