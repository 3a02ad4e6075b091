"""What a rule's meaning may consult, and the tests and measures that several rules build."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from qa_engine.forms import (
    Compare,
    Every,
    Labels,
    Named,
    Not,
    Or,
    Set,
    Stored,
    Test,
    Values,
    both,
    conjuncts,
    either,
    narrow,
)
from qa_engine.forms.links import Links
from qa_engine.planner.lexicon import stored_measure
from qa_engine.planner.phrases import Condition, Junction, Period, Phrase, Precedes, Scale, Scales

ONE_KEYWORD = 9  # the looseness of one bare word taken for a title, which only a verb that calls for a title may do


@dataclass(frozen=True, slots=True)
class Domain:
    links: Links
    today: date

    def stored(self, labels: Labels, name: str) -> Stored:
        specs = (self.links.schema.labels[label].properties.get(name) for label in sorted(labels))
        return next((stored_measure(name, spec) for spec in specs if spec), Stored(name))

    def scales_named_by(self, field: str, labels: Labels) -> Iterator[Scale]:
        """The properties that a label key such as `date` or `why` names."""
        named = ((label, getattr(self.links.schema.labels[label], field)) for label in sorted(labels))
        found = [Scale(frozenset([label]), self.stored(frozenset([label]), name)) for label, name in named if name]
        return fitting(found, labels)

    def date_test(self, labels: Labels, measure: Stored, when: Condition) -> Set | None:
        if isinstance(when, Junction):
            tests = [self.date_test(labels, measure, part) for part in when.parts]
            return None if None in tests else either(filter(None, tests))
        if isinstance(when, Precedes):
            if when.measure is not None and is_plain(when.other):
                return Compare(labels, measure, when.operator, Values(when.other.closed(), when.measure))
            other = when.other.within(labels) if is_plain(when.other) else None
            return other and Compare(labels, measure, when.operator, other)
        if not isinstance(when, Period):
            return None
        bounds = (when.first, when.after_last)
        if measure.type == "date":
            return Test(labels, measure.property, "within", bounds)
        if measure.type == "number" and all(day is None or day.endswith("-01-01") for day in bounds):
            return Test(labels, measure.property, "within", tuple(day and int(day[:4]) for day in bounds))
        return None


def fitting(scales: Iterable[Scale], labels: Labels) -> Iterator[Scale]:
    """The scales that apply to some of `labels`, with those that measure the same thing joined."""
    joined: dict[tuple[object, bool], Scale] = {}
    for scale in scales:
        if shared := scale.labels & labels:
            earlier = joined.get((scale.measure, scale.high))
            joined[scale.measure, scale.high] = replace(scale, labels=shared | earlier.labels if earlier else shared)
    return iter(joined.values())


def measures_among(scales: Scales, others: Scales) -> Scales:
    return tuple(x for x in scales if any(x.measure == y.measure and x.labels & y.labels for y in others))


def is_plain(phrase: Phrase) -> bool:
    """Whether a phrase simply stands for nodes, as "no owner" and "at least two" do not."""
    if phrase.kind == "we" or phrase.joiner == "neither" or phrase.quantifier not in (None, "every", "each"):
        return False
    return all(map(is_plain, phrase.parts))


def is_loose_title(domain: Domain, phrase: Phrase) -> bool:
    """Whether a few words were taken for a title, with no noun to say that one was meant."""
    return phrase.looseness > 1 and phrase.labels <= domain.links.titled


def has_exception(phrase: Phrase) -> bool:
    """In "the most reports, except Ada", the exception is to those who are ranked and not to what is counted."""
    excepted = (part.of for part in conjuncts(phrase.set) if isinstance(part, Not))
    return any(isinstance(x, Named) for nodes in excepted for x in (nodes.parts if isinstance(nodes, Or) else [nodes]))


def anything(labels: Labels) -> Phrase:
    return Phrase(Every(labels), kind="pronoun")


def sealed(phrase: Phrase) -> Phrase:
    """A phrase whose superlative and role no later word can reach."""
    return Phrase(phrase.closed(), kind="name" if phrase.kind == "name" else "noun", plural=phrase.plural)


def add(head: Phrase, condition: Set) -> Phrase:
    return replace(head, set=both(head.set, condition))


def narrowed(head: Phrase, labels: Labels) -> Phrase:
    return replace(head, set=narrow(head.set, labels))
