"""Rules for "only", "the sole", "a different" and "the same", which speak of what is not there or not shared."""

from msgspec.structs import replace

from qa_engine.forms import Every, Head, Hop, Mark, Not, Own, conjuncts
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement, has_property
from qa_engine.planner.meanings.domain import Domain, add, anything, as_noun, is_plain, measures_among
from qa_engine.planner.meanings.nouns import modified_by, own_role, pronoun, same_as
from qa_engine.planner.meanings.questions import asking_for
from qa_engine.planner.meanings.relatives import whose_all
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.meanings.verbs import prepositional_object
from qa_engine.planner.phrases import (
    HAVE,
    Amount,
    Comparison,
    Condition,
    Frame,
    Identity,
    Junction,
    Meanings,
    Negation,
    Noun,
    Phrase,
    Preposition,
    Pronoun,
    Quality,
    Role,
    Scales,
    Tensed,
    Verb,
    joiner_of,
    plus,
    rule,
)


@rule
def only_these(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if is_plain(phrase) and not phrase.ranking and not (isinstance(phrase, Pronoun) and not conjuncts(phrase.set)):
        yield replace(phrase, quantifier="only"), FREE


@rule
def only_its_object(domain: Domain, frame: Frame) -> Meanings[Frame]:
    """ "Only works on Atlas", "works on Atlas only"."""
    if frame.object is None:
        return
    quantifier = frame.object.quantifier
    if quantifier == "only" or (isinstance(quantifier, Amount) and quantifier.operator == "="):
        yield frame, costs.IDLE_WORD
    for phrase, _ in () if isinstance(frame, Preposition) else only_these(domain, frame.object):
        yield replace(frame, object=phrase), FREE


@rule
def only_with(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    for whole, cost in prepositional_object(domain, frame, preposition, phrase):
        yield from plus(cost, only_its_object(domain, whole))


@rule
def sole(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if not phrase.ranking:
        yield add(replace(phrase, top=None), Mark(phrase.labels, "sole")), FREE


@rule
def different(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield add(phrase, Mark(phrase.labels, "different")), FREE


@rule
def alike(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield add(phrase, Mark(phrase.labels, "alike")), FREE


@rule
def different_from(domain: Domain, noun: Phrase, rival: Phrase) -> Meanings[Phrase]:
    """ "A different team than Ada", "a different team from Payments"."""
    if not (noun.is_noun and is_plain(rival)):
        return
    if rival.labels & noun.labels and not isinstance(noun, Role):
        yield add(noun, Not(noun.labels, rival.closed())), FREE
    else:
        for theirs, cost in restrict(domain, noun, replace(HAVE, subject=rival)):
            if rival.is_name and isinstance(noun.set, Every) and not isinstance(noun, Role):
                yield (
                    replace(theirs, quantifier="other"),
                    cost,
                )  # whoever shares one of two teams is in no different team
            else:
                yield add(noun, Not(noun.labels, theirs.closed())), cost


@rule
def different_value(domain: Domain, scales: Scales, rival: Phrase) -> Meanings[Condition]:
    """ "In a different city than Ada"."""
    for present, _ in has_property(domain, scales):
        apart: Condition = Negation(Identity(rival))
        if isinstance(own := rival.closed(), Own):
            known = restrict(domain, Noun(Every(own.labels)), present)
            apart = Quality(tuple(Hop(own.link.subjects, own.link, x.set) for x, _ in known))
        yield Junction((present, apart, Negation(Comparison(scales, "=", rival))), "and"), FREE


@rule
def anyone_but(domain: Domain, word: str, excepted: Phrase) -> Meanings[Phrase]:
    for phrase, _ in pronoun(domain, word):
        yield from modified_by(domain, phrase, Negation(Identity(excepted))) if is_plain(phrase) else ()


def _speaks_of(verb: Frame, scales: Scales) -> Scales:
    return measures_among(scales, tuple(sense.scale for sense in verb.senses if sense.scale))


@rule
def verb_of_different_value(domain: Domain, verb: Frame, scales: Scales, rival: Phrase) -> Meanings[Condition]:
    if own := _speaks_of(verb, scales):
        yield from ((_in_form_of(verb, x), cost) for x, cost in different_value(domain, own, rival))


@rule
def verb_of_same_value(domain: Domain, verb: Frame, scales: Scales, rival: Phrase) -> Meanings[Condition]:
    if own := _speaks_of(verb, scales):
        yield _in_form_of(verb, Comparison(own, "=", rival)), FREE


def _in_form_of(verb: Frame, condition: Condition) -> Condition:
    return condition if verb.form in ("state", "ing", "passive") else Tensed(condition)


@rule
def ask_whose_all(domain: Domain, things: Phrase, predicate: Condition) -> Meanings[Head]:
    for condition, cost in whose_all(domain, things, predicate):
        yield from asking_for(domain, anything(domain.links.animate), condition, cost=cost)


@rule
def where_quantified(domain: Domain, things: Phrase, predicate: Condition) -> Meanings[Condition]:
    """ "Projects where none of the tickets is critical", "teams where everyone is remote"."""
    if things.quantifier == "every" or (things.whole and isinstance(things, Pronoun)):
        yield from whose_all(domain, as_noun(things), predicate)
    elif things.quantifier == "no" or isinstance(things.quantifier, Amount):
        for described, cost in restrict(domain, things, predicate):
            yield replace(HAVE, object=described), cost + costs.NO_LINKING_WORD


@rule
def done_alone(domain: Domain, frame: Frame) -> Meanings[Frame]:
    if isinstance(frame, Verb) and (senses := tuple(x for x in frame.senses if x.link)):
        yield replace(frame, senses=senses, alone=True), costs.MORE_SPECIFIC.when(not frame.alone)


@rule
def and_no_other(domain: Domain, frame: Frame, noun: Phrase) -> Meanings[Frame]:
    """ "Works on Bellows, no other project"."""
    if frame.object is not None and frame.object.labels <= noun.labels:
        yield from plus(costs.MORE_SPECIFIC.times(2), only_its_object(domain, frame))


@rule
def and_no_other_kind(domain: Domain, frame: Frame, kind: Phrase) -> Meanings[Frame]:
    """ "Owned only by a team, with no person" says the same twice."""
    only = frame.object
    if only and only.quantifier == "only" and isinstance(only.set, Every) and kind.is_noun:
        is_other_kind = kind.labels.isdisjoint(only.labels) and kind.labels | only.labels <= domain.links.animate
        yield from [(frame, costs.MORE_SPECIFIC.times(2))] if is_other_kind and isinstance(kind.set, Every) else []


@rule
def but_not_both(domain: Domain, frame: Frame) -> Meanings[Condition]:
    if frame.object and joiner_of(frame.object) == "or":
        of_both = replace(frame, object=replace(frame.object, joiner="both"))
        yield Junction((frame, Negation(of_both)), "and"), costs.MORE_SPECIFIC.times(2)


@rule
def and_none_of_them(domain: Domain, frame: Frame, predicate: Condition) -> Meanings[Condition]:
    """ "Has tickets, but none of them open"."""
    things = frame.object
    if isinstance(things, Noun) and things.plural and is_plain(things) and not things.ranking:
        for some, cost in restrict(domain, things, predicate):
            lacks = Negation(replace(frame, object=some))
            yield Junction((frame, lacks), "and"), cost + costs.MORE_SPECIFIC.times(2)


@rule
def and_all_of_them(domain: Domain, frame: Frame, predicate: Condition) -> Meanings[Condition]:
    return and_none_of_them(domain, frame, Negation(predicate))


@rule
def ask_where_quantified(
    domain: Domain, preposition: Frame, wh: Phrase, kind: str, things: Phrase, predicate: Condition
) -> Meanings[Head]:
    """ "In which teams is every member remote?" """
    if preposition.word in ("in", "for", "on") and agreement(kind, predicate) and things.quantifier in ("every", "no"):
        for condition, cost in where_quantified(domain, things, predicate):
            yield from asking_for(domain, wh, condition, cost=cost + costs.MORE_SPECIFIC)


@rule
def pronoun_others(domain: Domain) -> Meanings[Phrase]:
    yield Pronoun(Mark(domain.links.domain, "else"), plural=True), costs.GENERAL_NOUN


@rule
def all_of_which(domain: Domain, things: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "Owns projects that are all active" owns no others."""
    for described, cost in restrict(domain, things, predicate) if things.plural else ():
        yield from plus(cost + costs.MORE_SPECIFIC, only_these(domain, described))


@rule
def whose_differs(domain: Domain, role: Phrase, scales: Scales) -> Meanings[Condition]:
    """ "Whose manager is in a different city from them"."""
    for theirs, cost in own_role(domain, role):
        yield from plus(cost, different_value(domain, scales, theirs))


@rule
def ask_whose_differs(domain: Domain, role: Phrase, scales: Scales) -> Meanings[Head]:
    for condition, cost in whose_differs(domain, role, scales):
        yield from asking_for(domain, anything(domain.links.animate), condition, cost=cost)


@rule
def sharing(domain: Domain, noun: Phrase, rival: Phrase) -> Meanings[Condition]:
    """ "Shares a manager with Ada"."""
    for same, cost in same_as(domain, noun, rival):
        yield replace(HAVE, object=same, form="present"), cost + costs.RARE_SENSE
