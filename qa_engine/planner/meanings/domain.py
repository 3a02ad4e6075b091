"""What a rule's meaning may consult, and the tests and measures that several rules build."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from msgspec.structs import replace

from qa_engine.forms import (
    Compare,
    Every,
    Hop,
    Labels,
    Mark,
    Measure,
    Named,
    Not,
    Own,
    Set,
    Stored,
    Test,
    Values,
    both,
    conjuncts,
    disjuncts,
    either,
    narrow,
    type_of,
)
from qa_engine.forms.links import Links
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.lexicon import stored_measure
from qa_engine.planner.phrases import (
    Condition,
    Coordination,
    Fit,
    Junction,
    Name,
    Naming,
    Noun,
    P,
    Period,
    Phrase,
    Precedes,
    Pronoun,
    Role,
    Scale,
    Scales,
    Sense,
    We,
    fit_of,
)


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
            own = isinstance(when.other.closed(), Own) and when.measure == measure
            if when.measure is not None and is_plain(when.other) and not own:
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
    if isinstance(phrase, We) or phrase.quantifier not in (None, "every", "each"):
        return False
    return not isinstance(phrase, Coordination) or (phrase.joiner != "neither" and all(map(is_plain, phrase.parts)))


def is_loose_title(domain: Domain, phrase: Phrase) -> bool:
    """Whether a few words were taken for a title, with no noun to say that one was meant."""
    return fit_of(phrase) in (Fit.LOOSE, Fit.KEYWORD) and phrase.labels <= domain.links.titled


def refund(name: Phrase, most: int) -> Cost:
    """What a loose name gets back when other words confirm it."""
    return costs.CONFIRMED_NAME.times(min(name.looseness.strain, most)) if isinstance(name, Naming) else FREE


def confirmed(name: Phrase, labels: Labels) -> Phrase:
    """A name that other words show to be of one of `labels`."""
    if isinstance(name, Naming):
        name = name.recast(Name, fit=Fit.WHOLE, looseness=FREE)
    return narrowed(name, labels)


def is_against(name: Phrase) -> bool:
    return isinstance(name, Naming) and name.against


def has_exception(phrase: Phrase) -> bool:
    """In "the most reports, except Ada", the exception is to those who are ranked and not to what is counted."""
    excepted = (part.of for part in conjuncts(phrase.set) if isinstance(part, Not))
    return any(isinstance(x, Named) for nodes in excepted for x in disjuncts(nodes))


def anything(labels: Labels) -> Phrase:
    return Pronoun(Every(labels))


def sealed(phrase: Phrase) -> Phrase:
    """A phrase whose superlative and role no later word can reach."""
    return (Name if phrase.is_name else Noun)(phrase.closed(), plural=phrase.plural)


def flat(phrase: Phrase) -> Phrase:
    """A coordination as one phrase for all of its nodes."""
    if isinstance(phrase, Coordination):
        return phrase.recast(Name) if phrase.is_name else phrase.recast(Noun)
    return phrase


def as_noun(phrase: Phrase) -> Noun:
    return phrase if isinstance(phrase, Noun) else phrase.recast(Noun)


def as_name(phrase: Phrase) -> Phrase:
    """A description that is known to be of particular nodes."""
    if isinstance(phrase, Role):
        return phrase.recast(
            Name, set=both(phrase.set, Hop(phrase.link.subjects, phrase.link, Every(phrase.link.objects)))
        )
    return phrase if phrase.is_name else phrase.recast(Name)


def add(head: P, condition: Set) -> P:
    return replace(head, set=both(head.set, condition))


def narrowed(head: P, labels: Labels) -> P:
    return replace(head, set=narrow(head.set, labels))


def is_quantity(measure: Measure) -> bool:
    """Whether a measure is a number, or a category that goes from low to high."""
    return type_of(measure) == "number" or (isinstance(measure, Stored) and bool(measure.order))


def supersedes(sense: Sense) -> bool:
    return bool(sense.link and sense.link.table and sense.link.table.supersedes)


def is_year(number: float) -> bool:
    """ "The 2025 decisions" are not so many."""
    return 1900 <= number <= 2100


def is_bare(domain: Domain, phrase: Phrase) -> bool:
    """A singular noun that says nothing of which node is meant."""
    is_any = type(phrase) is Noun and isinstance(phrase.set, Every) and not phrase.labels <= domain.links.containers
    return is_any and not (phrase.plural or phrase.ranking or phrase.modified or phrase.top)


def is_mere(noun: Phrase) -> bool:
    """Nothing is said beside the noun, so that nothing is lost if only its kind or link is used."""
    return isinstance(noun.set, Every) and is_plain(noun) and not noun.ranking


def is_sole(role: Phrase) -> bool:
    """ "The only author"."""
    is_marked = conjuncts(role.set) == (Mark(role.labels, "sole"),) and is_plain(role)
    return not role.ranking and (is_marked or (role.quantifier == "only" and isinstance(role.set, Every)))
