"""Rules for where a thing is: "outside Loom", "the team where Ada works", "there"."""

from msgspec.structs import replace

from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.meanings.relatives import fronted_relative
from qa_engine.planner.meanings.verbs import prepositional_object
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Negation,
    Phrase,
    Preposition,
    Quality,
    Sense,
    Verb,
    plus,
    rule,
)


def _within(domain: Domain) -> Frame:
    senses = (
        Sense(way)
        for link in domain.links.all
        if link.table
        for way, words in ((link, link.table.prepositions), (link.inverse, link.table.inverse_prepositions))
        if "in" in words
    )
    return Preposition(tuple(senses), "state", marked=True, word="in")


@rule
def outside(domain: Domain, phrase: Phrase) -> Meanings[Condition]:
    yield Negation(replace(_within(domain), object=phrase)), FREE


@rule
def outside_place(domain: Domain, quality: Quality) -> Meanings[Condition]:
    if all(map(domain.links.is_place, quality.options)):
        yield Negation(quality), FREE


@rule
def where_relative(domain: Domain, subject: Phrase, predicate: Condition | None = None) -> Meanings[Condition]:
    """ "The team where Ada works"."""
    if subject.is_name or subject.ranking or predicate is not None:
        kind = "be" if predicate is None else None
        yield from plus(costs.NO_LINKING_WORD, fronted_relative(domain, _within(domain), kind, subject, predicate))


@rule
def where_inverted(domain: Domain, verb: Frame, subject: Phrase) -> Meanings[Condition]:
    if verb.object is None and isinstance(verb, Verb):
        yield from plus(costs.INVERTED, where_relative(domain, subject, verb))


@rule
def at_that_place(domain: Domain, name: Phrase) -> Meanings[Condition]:
    """ "I am joining Loom. Which engineers are there?" """
    yield replace(_within(domain), object=name), FREE


@rule
def done_there(domain: Domain, frame: Frame, name: Phrase) -> Meanings[Frame]:
    return prepositional_object(domain, frame, _within(domain), name)
