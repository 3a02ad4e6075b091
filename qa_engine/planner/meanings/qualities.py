"""Rules for the values of a category: "critical", "in Berlin", "high or above"."""

from msgspec.structs import replace

from qa_engine.forms import Not, Order, Set, Test, both, either, narrow, properties_of, property_of
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.phrases import Frame, Meanings, Quality, Scales, rule


@rule
def value_of(domain: Domain, quality: Quality, scales: Scales) -> Meanings[Quality]:
    options = tuple(
        narrow(option, scale.labels)
        for option in quality.options
        for scale in scales
        if option.labels & scale.labels and properties_of(option) == {property_of(scale.measure)}
    )
    if options:
        yield Quality(options), FREE


@rule
def property_value(domain: Domain, scales: Scales, quality: Quality) -> Meanings[Quality]:
    return value_of(domain, quality, scales)


@rule
def in_value(domain: Domain, preposition: Frame, quality: Quality) -> Meanings[Quality]:
    def takes(option: Set) -> bool:
        specs = [
            domain.links.schema.labels[x].properties.get(name or "")
            for x in option.labels
            for name in properties_of(option)
        ]
        return all(spec and preposition.word in spec.prepositions for spec in specs)

    if options := tuple(filter(takes, quality.options)):
        yield Quality(options), FREE


def _pairs(first: Quality, second: Quality) -> list[tuple[Set, Set]]:
    return [(a, b) for a in first.options for b in second.options if a.labels & b.labels]


@rule
def either_quality(domain: Domain, first: Quality, second: Quality) -> Meanings[Quality]:
    if pairs := _pairs(first, second):
        yield Quality(tuple(narrow(either(pair), pair[0].labels & pair[1].labels) for pair in pairs)), FREE


@rule
def and_quality(domain: Domain, first: Quality, second: Quality) -> Meanings[Quality]:
    """ "High and critical tickets" are either; "open and critical tickets" are both."""
    pairs = list(_pairs(first, second))
    options = tuple(either([a, b]) if properties_of(a) == properties_of(b) != {None} else both(a, b) for a, b in pairs)
    if options:
        yield Quality(options), costs.EACH_OR_BOTH.when(any(_overlap(*pair) for pair in pairs))


def _overlap(first: Set, second: Set) -> bool:
    """ "Accepted and current" can be said of one decision."""
    if not (isinstance(first, Test) and isinstance(second, Test) and first.property == second.property):
        return False
    return {first.operator, second.operator} == {"in", "differs"} and set(first.value).isdisjoint(second.value)


@rule
def neither_quality(domain: Domain, first: Quality, second: Quality) -> Meanings[Quality]:
    for quality, _ in either_quality(domain, first, second):
        yield Quality(tuple(Not(option.labels, option) for option in quality.options)), FREE


@rule
def bounded_quality(domain: Domain, operator: Order, quality: Quality) -> Meanings[Quality]:
    """ "At least high"."""
    for option in quality.options:
        if isinstance(option, Test) and option.operator == "in":
            order = domain.stored(option.labels, option.property).order
            if option.value[0] in order and operator != "=":
                at = order.index(option.value[0])
                kept = {">": order[at + 1 :], ">=": order[at:], "<": order[:at], "<=": order[: at + 1]}[operator]
                yield Quality((replace(option, value=kept),)), FREE


@rule
def quality_or_more(domain: Domain, quality: Quality, operator: Order, scales: Scales | None) -> Meanings[Quality]:
    for bounded, _ in bounded_quality(domain, operator, quality):
        yield from value_of(domain, bounded, scales) if scales else [(bounded, FREE)]


@rule
def either_value_of(domain: Domain, first: Quality, second: Quality, scales: Scales) -> Meanings[Quality]:
    yield from (x for quality, _ in either_quality(domain, first, second) for x in value_of(domain, quality, scales))


@rule
def value_and_verb(domain: Domain, quality: Quality, verb: Frame) -> Meanings[Quality]:
    """ "Oslo-based"."""
    if verb.form == "state" and all(map(domain.links.is_place, quality.options)):
        yield from value_of(domain, quality, tuple(sense.scale for sense in verb.senses if sense.scale))
