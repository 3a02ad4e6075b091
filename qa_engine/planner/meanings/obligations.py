"""Rules for a sentence that says what has to be so of the answer: "The person must be in Oslo"."""

from msgspec.structs import replace

from qa_engine.forms import (
    Every,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import gapped_clause
from qa_engine.planner.meanings.demands import Requirement
from qa_engine.planner.meanings.domain import Domain, is_mere, is_plain
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Identity,
    Junction,
    Meanings,
    Name,
    Negation,
    Phrase,
    Pronoun,
    Role,
    Sense,
    Verb,
    rule,
)


@rule
def obliged(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Requirement]:
    """ "The person has to be in Oslo"."""
    if subject.is_noun and not isinstance(subject, Role):
        yield from ((Identity(x), cost) for x, cost in restrict(domain, subject, predicate))
    elif isinstance(subject, Role | Pronoun) and isinstance(subject.set, Every):
        yield from restated_role(domain, subject, predicate)
        for described, cost in restrict(domain, subject, predicate) if isinstance(subject, Role) else ():
            yield replace(HAVE, object=described), cost + costs.INNER_REQUIREMENT.times(2)  # its author has to be


def restated_role(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Requirement]:
    yield predicate if isinstance(subject, Pronoun) else Junction((Identity(subject), predicate), "and"), FREE


@rule
def forbidden(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Requirement]:
    return obliged(domain, subject, Negation(predicate))


@rule
def being(domain: Domain, phrase: Phrase) -> Meanings[Condition]:
    if is_plain(phrase):
        yield Identity(phrase), FREE


@rule
def obliged_to_it(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Requirement]:
    """ "Ada must have written it", without the "it"."""
    if subject.is_name and not (isinstance(subject, Name) and subject.anaphoric):
        yield from gapped_clause(domain, None, subject, predicate)


@rule
def obliged_by_some(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Requirement]:
    """ "Two or more people must have made them"."""
    return gapped_clause(domain, None, subject, predicate)


@rule
def obliged_in_role(domain: Domain, subject: Phrase, role: Phrase) -> Meanings[Requirement]:
    """ "Ada has to be one of the authors"."""
    if subject.is_name and isinstance(role, Role) and is_mere(role):
        yield Verb((Sense(role.link, depth=role.depth),), "state", subject=subject, marked=True), FREE
