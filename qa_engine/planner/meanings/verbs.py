"""Rules that gather a verb's or preposition's complements into a frame."""

from msgspec.structs import replace

from qa_engine.forms import Depth, Every, Link, Unknown, properties_of, property_of
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, is_mere, is_sole
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.phrases import (
    Condition,
    Fit,
    Frame,
    Have,
    Junction,
    Meanings,
    Name,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Quality,
    Role,
    Sense,
    Verb,
    core_of,
    is_negated,
    joiner_of,
    rule,
)

# Learners of English swap these for each other, and where the two ends differ in type, no meaning is lost.
_LIGHT = ("of", "for", "to", "on", "in", "at", "about", "with")
_PARTICLES = ("up", "off", "out")
_ABILITY_PREPOSITIONS = ("in", "on", "of", "with", "about", "for", "over", "to")


def _is_open(frame: Frame) -> bool:
    return frame.object is None and frame.stranded is None


def _taking(domain: Domain, frame: Frame, senses: tuple[Sense, ...], phrase: Phrase) -> Meanings[Frame]:
    def fits(sense: Sense) -> bool:
        if sense.link is not None:
            wanted = sense.link.objects
            return bool(wanted & phrase.labels or domain.links.bridge(wanted, phrase.labels)) or everywhere
        return isinstance(phrase.set, Unknown) or bool(sense.scale and sense.scale.labels & phrase.labels)

    if (
        isinstance(phrase, Name)
        and phrase.fit is Fit.ORDINARY
        and phrase.whole
        and frame.word not in ("", "about", "of")
    ):
        return  # "on the back burner"
    everywhere = phrase.labels <= domain.links.containers
    kept = tuple(filter(fits, senses))
    if kept or frame.word:
        yield replace(frame, senses=kept, object=phrase, marked=True), FREE


def marked_by(frame: Frame, word: str) -> tuple[Sense, ...]:
    """The senses of a verb that go with a preposition."""
    senses = []
    for sense in frame.senses:
        link = sense.link
        if sense.preposition == word:
            senses.append(replace(sense, preposition=None))
        elif (word == "from" and sense.preposition in ("by", "of")) or (
            word in _LIGHT
            and sense.preposition in (*_LIGHT, None)
            and link
            and not link.subjects & link.objects
            and (word != "about" or sense.preposition)
        ):
            senses.append(replace(sense, preposition=None, cost=sense.cost + costs.WRONG_PREPOSITION))
    return tuple(senses)


@rule
def direct_object(domain: Domain, frame: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.form == "past" and isinstance(phrase, Pronoun) and phrase.plural and isinstance(phrase.set, Every):
        return  # "accepted ones" has an adjective
    if _is_open(frame) and (frame.word or not frame.marked):
        yield from _taking(domain, frame, without_preposition(frame), phrase)


@rule
def prepositional_object(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if isinstance(frame, Verb) and frame.object and frame.object.is_noun and frame.adjuncts:
        # "Resolved a ticket in May | on Bellows".
        for adjunct, _ in _taking(domain, preposition, preposition.senses, phrase):
            yield replace(frame, adjuncts=(*frame.adjuncts, adjunct)), FREE
    if not _is_open(frame):
        return
    if isinstance(frame, Verb) and not frame.marked and (senses := marked_by(frame, preposition.word)):
        yield from _taking(domain, replace(frame, preposition=preposition.word), senses, phrase)
    if frame.word in ("", "have") and preposition.word != "by" and (frame.form != "state" or isinstance(frame, Verb)):
        for adjunct, _ in _taking(domain, preposition, preposition.senses, phrase):
            yield replace(frame, adjuncts=(*frame.adjuncts, adjunct)), costs.ADJUNCT


@rule
def split_particle(domain: Domain, verb: Frame, phrase: Phrase, particle: Frame) -> Meanings[Frame]:
    """ "Picked it up"."""
    is_particle = particle.word in _PARTICLES or " " in particle.word
    if is_particle and isinstance(verb, Verb) and (senses := marked_by(verb, particle.word)):
        yield from _taking(domain, verb, senses, phrase)


@rule
def stranded(domain: Domain, frame: Frame, preposition: Frame) -> Meanings[Frame]:
    if frame.stranded is not None or (frame.word not in ("", "have")):
        return
    if _is_open(frame) and not frame.marked and (senses := marked_by(frame, preposition.word)):
        yield replace(frame, senses=senses, marked=True), FREE
    if preposition.word != "by":
        yield replace(frame, stranded=preposition), FREE


@rule
def value_object(domain: Domain, frame: Frame, quality: Quality) -> Meanings[Frame]:
    """ "Based in Berlin"."""
    tested = {name for option in quality.options for name in properties_of(option)}
    senses = tuple(x for x in frame.senses if x.scale and property_of(x.scale.measure) in tested)
    if senses and _is_open(frame):
        yield replace(frame, senses=senses, adjuncts=(*frame.adjuncts, quality), marked=True), FREE
    elif _is_open(frame) and not (frame.word or frame.marked):
        # "Posted in #general" is posted in any thread of that channel.
        for option in filter(domain.links.is_place, quality.options):
            fitting = tuple(
                x for x in marked_by(frame, "in") if x.link and option.labels <= x.link.objects - domain.links.animate
            )
            yield from (
                [(replace(frame, senses=fitting, object=Noun(option), marked=True), costs.IMPLIED_PLACE)]
                if fitting
                else []
            )


@rule
def dated(domain: Domain, frame: Frame, when: Condition) -> Meanings[Frame]:
    if isinstance(when, Period) and when.of_a_thing and frame.object and frame.object.labels & domain.links.titled:
        return
    senses = tuple(x for x in frame.senses if x.scale or (x.link and x.link.table and x.link.table.dated))
    if (senses and isinstance(frame, Verb)) or (isinstance(frame, Have) and frame.object is None):
        yield replace(frame, senses=senses, adjuncts=(*frame.adjuncts, when)), FREE


@rule
def object_extraposed(domain: Domain, frame: Frame, relative: Condition) -> Meanings[Frame]:
    """ "Resolved tickets in May that were created in April"."""
    if frame.adjuncts and frame.object is not None and frame.object.is_noun:
        for described, cost in restrict(domain, frame.object, relative):
            yield replace(frame, object=described), cost + costs.SECOND_MODIFIER


@rule
def deep_frame(domain: Domain, frame: Frame, depth: Depth) -> Meanings[Frame]:
    if frame.depth in (None, depth):
        chained = isinstance(frame, Have) or any(
            x.link and x.link.table and x.link.table.chain != "never" for x in frame.senses
        )
        yield replace(frame, depth=depth), costs.IDLE_PHRASE.when(not chained)


@rule
def accompanied(domain: Domain, frame: Frame, companion: Phrase) -> Meanings[Frame]:
    if (
        isinstance(companion, Name)
        and companion.labels <= domain.links.animate
        and isinstance(frame, Verb)
        and not frame.companion
    ):
        fitting = (x for x in frame.senses if x.link and companion.labels <= x.link.subjects - x.link.objects)
        if senses := tuple(fitting):
            yield replace(frame, senses=senses, companion=companion), costs.MORE_SPECIFIC


@rule
def adverb(domain: Domain, frame: Frame, link: Link) -> Meanings[Frame]:
    if isinstance(frame, Verb) and (senses := tuple(x for x in frame.senses if x.link in (link, link.inverse))):
        yield replace(frame, senses=senses), costs.IDLE_WORD


@rule
def adverb_first(domain: Domain, link: Link, frame: Frame) -> Meanings[Frame]:
    if frame.object is None:
        yield from adverb(domain, frame, link)


@rule
def in_role(domain: Domain, frame: Frame, role: Phrase) -> Meanings[Frame]:
    """ "Is accountable as owner for"."""
    if senses := tuple(x for x in frame.senses if isinstance(role, Role) and x.link in (role.link, role.link.inverse)):
        yield from [(replace(frame, senses=senses, depth=frame.depth or role.depth), costs.IDLE_WORD)] * is_mere(role)


@rule
def across_its(domain: Domain, have: Frame, between: Phrase) -> Meanings[Frame]:
    """ "Has the most tickets across its projects"."""
    if isinstance(have, Have) and have.object and isinstance(between.set, Every):
        holders = (frozenset([label]) for label in sorted(domain.links.animate & domain.links.domain))
        links = (x for labels in holders for x in domain.links.implied(labels, have.object.labels))
        if senses := tuple(Sense(x) for x in links if x.legs and between.labels <= x.legs[0].objects):
            yield Verb(senses, have.form, object=have.object, marked=True), FREE


@rule
def ever_frame(domain: Domain, frame: Frame) -> Meanings[Condition]:
    yield replace(frame, ever=True), FREE


@rule
def joint_frame(domain: Domain, frame: Frame) -> Meanings[Frame]:
    yield replace(frame, jointly=True), FREE


@rule
def extreme_frame(domain: Domain, frame: Frame, extreme: str) -> Meanings[Frame]:
    if frame.extreme is None and isinstance(frame, Verb):
        yield replace(frame, extreme=extreme), FREE


@rule
def extreme_first(domain: Domain, extreme: str, frame: Frame) -> Meanings[Frame]:
    # "The most used library" does not have anything that "the most" does.
    counts = extreme in ("most", "fewest") and frame.form == "past"
    if frame.object is None and not frame.adjuncts and not counts:
        yield from extreme_frame(domain, frame, extreme)


@rule
def effect(domain: Domain, frame: Frame, failing: Phrase) -> Meanings[Frame]:
    if _is_open(frame) and not frame.marked:
        senses = tuple(replace(sense, preposition=None) for sense in frame.senses if sense.preposition == "if")
        # What needs either of two things fails when both do.
        failing = replace(failing, joiner="or") if joiner_of(failing) in ("and", "both") else failing
        yield from _taking(domain, frame, senses, failing) if senses else ()


@rule
def ability(domain: Domain, have: Frame, extreme: str | None, link: Link) -> Meanings[Frame]:
    """ "Has experience with"."""
    if isinstance(have, Have):
        senses = tuple(Sense(link, preposition=word) for word in _ABILITY_PREPOSITIONS)
        senses += (Sense(link.inverse, preposition="from"),)
        yield replace(Verb(senses, have.form), extreme=extreme), FREE


@rule
def some_ability(domain: Domain, have: Frame, determiner: str, link: Link) -> Meanings[Frame]:
    if determiner in ("a", "the"):
        yield from ability(domain, have, None, link)


@rule
def deep_ability(domain: Domain, have: Frame, depth: Depth, link: Link) -> Meanings[Frame]:
    """ "Has a direct dependency on"."""
    yield from (x for frame, _ in ability(domain, have, None, link) for x in deep_frame(domain, frame, depth))


@rule
def extreme_ability(domain: Domain, have: Frame, extreme: str, link: Link) -> Meanings[Frame]:
    return ability(domain, have, extreme, link)


@rule
def ability_compound(domain: Domain, have: Frame, extreme: str | None, topic: Phrase, link: Link) -> Meanings[Frame]:
    """ "Has Kafka experience"."""
    if isinstance(have, Have) and topic.labels & link.objects:
        yield replace(Verb((Sense(link),), have.form, object=topic, marked=True), extreme=extreme), FREE


@rule
def role_as_verb(domain: Domain, role: Phrase, preposition: Frame) -> Meanings[Frame]:
    """ "Which team is Ada a member of"."""
    if isinstance(role, Role) and is_mere(role) and preposition.word in (*_LIGHT, "from"):
        yield Verb((Sense(role.link, depth=role.depth),), "state", marked=True), FREE


@rule
def object_as_role(domain: Domain, have: Frame, phrase: Phrase, role: Phrase) -> Meanings[Frame]:
    """ "Has Ada as its owner"."""
    alone = is_sole(role)
    if isinstance(have, Have) and _is_open(have) and isinstance(role, Role) and (alone or is_mere(role)):
        frame = Verb((Sense(role.link.inverse, depth=role.depth),), have.form, alone=alone)
        yield from _taking(domain, frame, frame.senses, phrase)


@rule
def resumptive(domain: Domain, have: Frame, predicate: Condition) -> Meanings[Frame]:
    """ "Has the most people working on it": the same as "that the most people work on"."""
    core = core_of(predicate)
    if not isinstance(have, Have) or not isinstance(core, Frame) or is_negated(predicate) or not _is_open(core):
        return
    if not isinstance(predicate, Junction) and not have.adjuncts:
        if core.word in ("for", "about", "against", "under") and have.object is not None:
            yield have, costs.IDLE_WORD
        senses = tuple(replace(x, link=x.link.inverse) for x in without_preposition(core) if x.link is not None)
        if senses:
            yield (
                replace(
                    core if isinstance(core, Verb) else Verb((), "state", depth=core.depth),
                    senses=senses,
                    depth=core.depth or have.depth,
                    form=have.form,
                    object=have.object,
                    marked=True,
                ),
                FREE,
            )
