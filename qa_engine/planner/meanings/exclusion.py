"""Rules for "only", "the sole", "a different" and "the same", which speak of what is not there or not shared."""

from itertools import product

from msgspec.structs import replace

from qa_engine.forms import Every, Head, Hop, Mark, Not, Own, conjuncts
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import has_property
from qa_engine.planner.meanings.domain import Domain, add, anything, as_noun, is_plain, measures_among
from qa_engine.planner.meanings.nouns import modified_by, pronoun
from qa_engine.planner.meanings.questions import asking_for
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
    plus,
    rule,
)


@rule
def only_these(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if is_plain(phrase) and not phrase.ranking and (phrase.is_name or conjuncts(phrase.set) or phrase.plural):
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
def whose_all(domain: Domain, things: Phrase, predicate: Condition) -> Meanings[Condition]:
    """ "Whose tickets are all resolved" has some, and none that is not."""
    sides = (restrict(domain, things, condition) for condition in (predicate, Negation(predicate)))
    for (some, cost), (others, _) in product(*sides) if things.is_noun and not things.ranking else ():
        had = (replace(HAVE, object=replace(x, top=None, quantifier=None)) for x in (some, others))
        yield Junction((next(had), Negation(next(had))), "and"), cost + costs.MORE_SPECIFIC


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
