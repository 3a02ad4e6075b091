"""Rules for a verb whose object was said first: "On glazing, who knows more, Ada or Bo?" """

from msgspec.structs import replace

from qa_engine.forms import Head
from qa_engine.planner import costs
from qa_engine.planner.meanings.comparing import abler
from qa_engine.planner.meanings.domain import Domain, anything
from qa_engine.planner.meanings.questions import ask_choice, ask_effect, ask_subject
from qa_engine.planner.meanings.yes_no import ask_whether
from qa_engine.planner.phrases import Condition, Frame, Meanings, Phrase, Sense, Verb, core_of, plus, rule, with_core


def _about(topic: Phrase, predicate: Condition) -> list[Condition]:
    core = core_of(predicate)
    if not (topic.is_name and isinstance(core, Verb) and core.object is None and not core.stranded):
        return []
    senses = tuple(replace(sense, preposition=None) for sense in core.senses if sense.preposition != "if")
    return [with_core(predicate, replace(core, senses=senses, object=topic, marked=True))]


@rule
def ask_about_topic(domain: Domain, topic: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Bellows is down, who do I page?" """
    for filled in _about(topic, predicate):
        effects = list(ask_effect(domain, topic, wh, predicate))
        yield from effects or plus(costs.TOPIC_FIRST, ask_subject(domain, wh, filled))


@rule
def ask_choice_about(
    domain: Domain, topic: Phrase, wh: Phrase, predicate: Condition, choices: Phrase
) -> Meanings[Head]:
    for filled in _about(topic, predicate):
        yield from plus(costs.TOPIC_FIRST, ask_choice(domain, wh, filled, choices))


@rule
def ask_choice_first_about(
    domain: Domain, choices: Phrase, preposition: Frame, topic: Phrase, wh: Phrase, predicate: Condition
) -> Meanings[Head]:
    """ "Ada vs Bo on glazing: who knows more?" """
    if preposition.word in ("on", "in", "about", "for"):
        yield from ask_choice_about(domain, topic, wh, predicate, choices)


@rule
def ask_whether_about(
    domain: Domain, topic: Phrase, kind: str, subject: Phrase, predicate: Condition
) -> Meanings[Head]:
    """ "On glazing, does Ada know more than Bo?" """
    for filled in _about(topic, predicate):
        yield from plus(costs.TOPIC_FIRST, ask_whether(domain, kind, subject, filled))


@rule
def abler_at_something(domain: Domain, direction: str) -> Meanings[Frame]:
    """ "Stronger", with the topic said elsewhere."""
    if senses := tuple(Sense(link, preposition="about") for link in domain.links.all if link.rank):
        yield Verb(senses, "state", extreme="most" if direction == "most" else "fewest"), costs.NO_OBJECT


@rule
def ask_abler(domain: Domain, direction: str, preposition: Frame, topic: Phrase, choices: Phrase) -> Meanings[Head]:
    """ "Stronger on glazing: Ada or Bo?" """
    for frame, _ in abler(domain, direction, preposition, topic):
        yield from ask_choice(domain, anything(domain.links.animate), frame, choices)
