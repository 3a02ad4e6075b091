"""Rules for relative clauses with a fronted preposition, "whose" or "where"."""

from itertools import product

from msgspec.structs import replace

from qa_engine.forms import Every, Hop, Mark, conjuncts, without
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement, gapped_clause
from qa_engine.planner.meanings.domain import Domain, add, is_mere, is_sole
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.meanings.verbs import role_as_verb, stranded
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Identity,
    Junction,
    Meanings,
    Negation,
    Phrase,
    Role,
    Sense,
    Verb,
    core_of,
    is_negated,
    plus,
    rule,
    with_core,
)


@rule
def bare_fronted_relative(domain: Domain, preposition: Frame, subject: Phrase) -> Meanings[Condition]:
    """ "For which no owner is recorded"."""
    yield replace(preposition, subject=subject), FREE


@rule
def fronted_relative(
    domain: Domain, preposition: Frame, kind: str | None, subject: Phrase, predicate: Condition | None
) -> Meanings[Condition]:
    if predicate is None:
        yield from [(replace(preposition, subject=subject), FREE)] if kind else []
    elif isinstance(core := core_of(predicate), Frame):
        for frame, cost in stranded(domain, core, preposition):
            gapped = gapped_clause(domain, kind, subject, with_core(predicate, frame))
            yield from plus(cost, gapped)
    elif isinstance(core, Identity) and isinstance(core.phrase, Role):
        yield from fronted_role(domain, preposition, subject, predicate, core.phrase)


@rule
def fronted_identity(domain: Domain, preposition: Frame, subject: Phrase, role: Phrase) -> Meanings[Condition]:
    yield from fronted_role(domain, preposition, subject, Identity(role), role)
    turned = fronted_role(domain, preposition, role, Identity(subject), subject)
    yield from plus(costs.INVERTED, turned)


def fronted_role(
    domain: Domain, preposition: Frame, subject: Phrase, predicate: Condition, role: Phrase
) -> Meanings[Condition]:
    """ "Of which Ada is a member"."""
    for frame, cost in role_as_verb(domain, role, preposition):
        yield with_core(predicate, replace(frame, subject=subject)), cost


@rule
def where_in_role(domain: Domain, subject: Phrase, role: Phrase) -> Meanings[Condition]:
    """ "Where Ada is the only author"."""
    if subject.is_name and isinstance(role, Role) and (is_sole(role) or is_mere(role)):
        yield Verb((Sense(role.link, depth=role.depth),), "state", subject, marked=True, alone=is_sole(role)), FREE


@rule
def whose(domain: Domain, possessed: Phrase, predicate: Condition) -> Meanings[Condition]:
    if (
        isinstance(core := core_of(predicate), Identity)
        and core.phrase.quantifier == "every"
        and not is_negated(predicate)
    ):
        yield from whose_all(domain, possessed, Identity(replace(core.phrase, quantifier=None)))  # "are all runbooks"
        return
    if (sole := Mark(possessed.labels, "sole")) in conjuncts(possessed.set):  # "whose only dependency is Anvil"
        possessed = replace(possessed, set=without(possessed.set, sole), quantifier="only")
    for cost in agreement(None, predicate) if possessed.is_noun else ():
        for phrase, extra in restrict(domain, possessed, predicate):
            # "Whose oldest member is in Oslo" is not "with the oldest of the members in Oslo".
            if possessed.ranking is None or phrase.ranking is None:
                if isinstance(phrase, Role) and phrase.ranking and not possessed.ranking:
                    phrase = add(phrase, Hop(phrase.labels, phrase.link, Every(phrase.link.objects)))
                yield replace(HAVE, object=replace(phrase, top=None)), cost + extra


@rule
def whose_all(domain: Domain, things: Phrase, predicate: Condition) -> Meanings[Condition]:
    """ "Whose tickets are all resolved" has some, and none that is not."""
    sides = (restrict(domain, things, condition) for condition in (predicate, Negation(predicate)))
    for (some, cost), (others, _) in product(*sides) if things.is_noun and not things.ranking else ():
        had = (replace(HAVE, object=replace(x, top=None, quantifier=None)) for x in (some, others))
        yield Junction((next(had), Negation(next(had))), "and"), cost + costs.MORE_SPECIFIC
