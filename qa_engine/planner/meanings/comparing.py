"""Rules that set two named things side by side, or ask which knows more."""

from msgspec.structs import replace

from qa_engine.forms import Head, Several, Summary
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.coordination import np_and
from qa_engine.planner.meanings.differences import Respect
from qa_engine.planner.meanings.domain import Domain, add, is_plain
from qa_engine.planner.meanings.measures import is_any_other, more_than
from qa_engine.planner.meanings.nouns import shared_by
from qa_engine.planner.meanings.questions import ask_choice_first, asked_for, asking_for
from qa_engine.planner.meanings.sequels import measured_by
from qa_engine.planner.meanings.values import ask_groups, attribute_of
from qa_engine.planner.meanings.verbs import prepositional_object, resumptive
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Noun,
    Phrase,
    Role,
    Sense,
    Superlative,
    Verb,
    parts_of,
    plus,
    rule,
)

_DIRECTIONS = ("most", "fewest")


def _is_pair(phrase: Phrase) -> bool:
    parts = parts_of(phrase)
    return phrase.is_name and bool(parts) and all(part.labels & parts[0].labels for part in parts)


@rule
def ask_comparison(domain: Domain, pair: Phrase) -> Meanings[Head]:
    """ "Compare Atlas and Beacon" sets their overviews side by side."""
    if _is_pair(pair):
        yield Several(tuple(Summary(part.closed()) for part in parts_of(pair))), FREE


@rule
def ask_comparison_by(domain: Domain, pair: Phrase, respect: Respect) -> Meanings[Head]:
    if _is_pair(pair) and isinstance(respect, tuple):
        yield from attribute_of(domain, (respect,), pair)
    elif _is_pair(pair) and isinstance(respect, Phrase):
        yield from ask_groups(domain, respect, Noun(pair.closed()))


@rule
def ask_choice_compared(domain: Domain, pair: Phrase, respect: Respect, wh: Phrase, said: Condition) -> Meanings[Head]:
    """ "Compare Loom and Kiln Works by size: which is larger?" """
    for head, cost in ask_choice_first(domain, pair, wh, said):
        if respect is None:
            yield head, cost
        else:
            yield from plus(cost, measured_by(domain, head, respect))


@rule
def ask_in_common(domain: Domain, owners: Phrase, noun: Phrase) -> Meanings[Head]:
    """ "What do Bellows and Tongs have in common as dependencies?" """
    for phrase, cost in shared_by(domain, noun, owners):
        yield from plus(cost, asked_for(phrase))


@rule
def compared_with(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return np_and(domain, first, second)


@rule
def more_than_rival(domain: Domain, frame: Frame, rival: Phrase) -> Meanings[Condition]:
    """ "Knows more about Kafka than Ada"."""
    senses = tuple(sense for sense in frame.senses if sense.link)
    if isinstance(frame, Verb) and frame.extreme in ("most", "fewest") and senses and is_plain(rival):
        yield replace(frame, senses=senses, rival=None if is_any_other(rival) else rival), FREE


@rule
def more_than_rival_about(
    domain: Domain, frame: Frame, rival: Phrase, preposition: Frame, topic: Phrase
) -> Meanings[Condition]:
    for whole, cost in prepositional_object(domain, frame, preposition, topic):
        yield from ((condition, cost + more) for condition, more in more_than_rival(domain, whole, rival))


@rule
def abler(domain: Domain, direction: str, preposition: Frame, topic: Phrase) -> Meanings[Frame]:
    """ "Stronger on Kafka" speaks of whichever link has a rank."""
    senses = tuple(Sense(link) for link in domain.links.all if link.rank and link.objects & topic.labels)
    if senses and preposition.word in ("on", "in", "at", "with", "about"):
        yield replace(Verb(senses, "state", object=topic, marked=True), extreme=direction), FREE


@rule
def nth_ablest(domain: Domain, place: str, direction: str, preposition: Frame, topic: Phrase) -> Meanings[Frame]:
    """ "Second best at glazing"."""
    for frame, cost in abler(domain, direction, preposition, topic) if topic.is_name else ():
        yield replace(frame, place=int(place)), cost


@rule
def as_able_as(domain: Domain, preposition: Frame, topic: Phrase, rival: Phrase) -> Meanings[Condition]:
    """ "As strong on glazing as Ada"."""
    for frame, cost in abler(domain, "most", preposition, topic) if is_plain(rival) else ():
        yield replace(frame, rival=rival, or_equal=True), cost


@rule
def resumptive_than(domain: Domain, have: Frame, predicate: Condition, rival: Phrase) -> Meanings[Condition]:
    """ "Has fewer people working on it than Bellows"."""
    if have.object is not None and isinstance(direction := have.object.quantifier, str) and direction in _DIRECTIONS:
        for counted, cost in more_than(domain, direction, replace(have.object, quantifier=None), rival):
            yield from plus(cost, resumptive(domain, replace(have, object=counted), predicate))


@rule
def ask_choice_tersely(domain: Domain, superlative: Superlative, noun: Phrase, choices: Phrase) -> Meanings[Head]:
    """ "Smaller team: Loom or Kiln Works?" """
    if _is_pair(choices) and type(noun) is Noun and (nodes := choices.within(noun.labels)):
        yield from asking_for(domain, add(noun, nodes), superlative, cost=costs.NO_LINKING_WORD)


@rule
def more_of_an_expert(domain: Domain, direction: str, topic: Phrase, role: Phrase) -> Meanings[Frame]:
    """ "More of a glazing expert"."""
    if isinstance(role, Role) and role.link.rank and role.link.objects & topic.labels:
        yield replace(Verb((Sense(role.link),), "state", object=topic, marked=True), extreme=direction), FREE
