"""Rules for what another sentence or a fragment demands of the answer: "It has to be someone in Oslo", "Not Ada"."""

from msgspec.structs import replace

from qa_engine.forms import Depth, Form, Referent
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement, is_inverted
from qa_engine.planner.meanings.domain import Domain, has_exception, is_plain
from qa_engine.planner.phrases import (
    Condition,
    Identity,
    Meanings,
    Negation,
    Phrase,
    Role,
    Sense,
    Superlative,
    Verb,
    joiner_of,
    plus,
    rule,
    subject_of,
)


class Reaching(Form, frozen=True):
    """How far along a chain the answer should go."""

    depth: Depth


class Counting(Form, frozen=True):
    """A condition on what is counted, sooner than on what is ranked by that count."""

    condition: Condition


class First(Form, frozen=True):
    count: int


class Sorted(Form, frozen=True):
    by: Superlative


class Stated(Form, frozen=True):
    """What "it" is said to be, which is a demand only where "it" can be nothing but the answer."""

    condition: Condition


class Some(Form, frozen=True):
    """ "They must have at least one": what has none of a thing does not count as having none that fail."""


Requirement = Condition | Reaching | Counting | First | Sorted | Stated | Some


@rule
def said_of_it(domain: Domain, predicate: Condition) -> Meanings[Requirement]:
    yield from ((Stated(predicate), cost + costs.SEQUEL) for cost in agreement(None, predicate))


@rule
def said_about_it(domain: Domain, gapped: Condition) -> Meanings[Requirement]:
    """ "Ada wrote it." """
    if subject_of(gapped) and not is_inverted(gapped):
        yield Stated(gapped), costs.SEQUEL


@rule
def having_some(domain: Domain) -> Meanings[Requirement]:
    yield Some(), FREE


@rule
def knowing(domain: Domain, topic: Phrase) -> Meanings[Requirement]:
    """ "We need a glazing reviewer"."""
    if senses := tuple(Sense(x) for x in domain.links.all if x.rank and x.objects & topic.labels):
        yield Verb(senses, "state", object=topic, marked=True), FREE


@rule
def ruled_out_again(domain: Domain, requirement: Requirement) -> Meanings[Requirement]:
    """ "I have read the runbooks, so not those"."""
    if isinstance(requirement, Negation):
        yield requirement, costs.MORE_SPECIFIC


@rule
def this_instead(domain: Domain, unlike: Phrase, phrase: Phrase) -> Meanings[Requirement]:
    """ "Not the team, the person"."""
    if unlike.is_noun and phrase.is_noun and unlike.labels.isdisjoint(phrase.labels):
        yield from wanted(domain, phrase)


@rule
def in_order(domain: Domain, superlative: Superlative) -> Meanings[Requirement]:
    yield Sorted(replace(superlative, count=0)), FREE


@rule
def wanted(domain: Domain, phrase: Phrase) -> Meanings[Requirement]:
    if phrase.quantifier == "no":
        yield from unwanted(domain, replace(phrase, quantifier=None))
    elif joiner_of(phrase) == "neither":
        yield from unwanted(domain, replace(phrase, joiner="or"))
    elif is_plain(phrase) and not isinstance(phrase.set, Referent) and not _points_back(phrase):
        yield Identity(phrase), FREE


def _points_back(phrase: Phrase) -> bool:
    """ "Who owns Bellows and Tongs? Both." does not ask for those projects."""
    return joiner_of(phrase) == "both" and phrase.is_name


@rule
def this_not_that(domain: Domain, meant: Phrase, other: Phrase) -> Meanings[Requirement]:
    """ "The engineer, not the designer" says only which one is meant."""
    if meant.particular and (other.particular or (isinstance(other, Role) and other.definite)):
        yield from plus(costs.MORE_SPECIFIC, wanted(domain, meant))


@rule
def unwanted(domain: Domain, phrase: Phrase) -> Meanings[Requirement]:
    if is_plain(phrase) and not (phrase.ranking or isinstance(phrase.set, Referent) or has_exception(phrase)):
        yield Reaching("direct") if phrase.depth in ("chain", "indirect") else Negation(Identity(phrase)), FREE


@rule
def reaching_only(domain: Domain, depth: Depth) -> Meanings[Requirement]:
    yield Reaching(depth), costs.MORE_SPECIFIC


@rule
def not_reaching(domain: Domain, depth: Depth) -> Meanings[Requirement]:
    yield Reaching("indirect" if depth == "direct" else "direct"), costs.MORE_SPECIFIC


@rule
def counting(domain: Domain, requirement: Requirement) -> Meanings[Requirement]:
    yield Counting(requirement) if isinstance(requirement, Condition) else requirement, FREE


@rule
def first_few(domain: Domain, count: float | None = None) -> Meanings[Requirement]:
    if count is None or (isinstance(count, int) and count > 0):
        yield First(int(count or 1)), costs.MORE_SPECIFIC


@rule
def first_by(domain: Domain, count: float, superlative: Superlative) -> Meanings[Requirement]:
    """ "The two newest"."""
    if isinstance(count, int) and count > 1:
        yield replace(superlative, count=count), FREE
