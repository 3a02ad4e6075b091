"""Rules for what stands before a noun: adjectives, dates, names, other nouns and participles."""

from msgspec.structs import replace

from qa_engine.forms import Every, Hop, Link, either
from qa_engine.planner.meanings.clauses import HAVE
from qa_engine.planner.meanings.domain import Domain, add, is_loose_title, narrowed
from qa_engine.planner.meanings.nouns import MODIFIED_NAME
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.meanings.titles import named_as
from qa_engine.planner.meanings.verbs import direct_object
from qa_engine.planner.phrases import Condition, Frame, Meanings, Negation, Period, Phrase, Quality, rule


@rule
def headless(domain: Domain, quality: Quality) -> Meanings[Phrase]:
    """ "Open and critical on Atlas", where only tickets can be both."""
    if len(options := [x for x in quality.options if x.labels & domain.links.domain]) == 1:
        yield Phrase(options[0], plural=True, modified="before", headless=True), 4


@rule
def role_narrowed(domain: Domain, role: Phrase, noun: Phrase) -> Meanings[Phrase]:
    if role.labels & noun.labels and not role.plural:
        yield replace(add(role, noun.set), plural=noun.plural, top=None if noun.plural else role.top), 0


@rule
def adverb_of_role(domain: Domain, link: Link, phrase: Phrase) -> Meanings[Phrase]:
    """ "Upstream blockers"."""
    if phrase.role in (link, link.inverse):
        yield phrase, 2


@rule
def either_noun(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    yield replace(second, set=either([first.set, second.set])), 0


def _before(domain: Domain, phrase: Phrase, condition: Condition, cost: int = 0) -> Meanings[Phrase]:
    for result, extra in restrict(domain, phrase, condition):
        yield replace(result, modified="before"), cost + extra


@rule
def qualified(domain: Domain, quality: Quality, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind != "name":
        yield from _before(domain, phrase, quality)


@rule
def unqualified(domain: Domain, quality: Quality, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind != "name":
        yield from _before(domain, phrase, Negation(quality), 1)


@rule
def dated_compound(domain: Domain, period: Period, phrase: Phrase) -> Meanings[Phrase]:
    return _before(domain, phrase, period, MODIFIED_NAME if phrase.kind == "name" else 0)


@rule
def name_compound(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    """ "The Payments team" names a team; "Payments engineers" belong to one."""
    if noun.role is None and not noun.plural:
        yield from ((phrase, -min(name.looseness, 1)) for phrase, _ in named_as(noun, name))
    elif noun.role is None and (name.labels <= domain.links.titled or name.plural):
        yield from ((phrase, int(not name.plural)) for phrase, _ in named_as(noun, name, together=True))
    if name.kind == "keyword" or (is_loose_title(domain, name) and noun.role is None):
        return
    cost = (
        MODIFIED_NAME if noun.kind == "name" else int((not noun.plural and noun.role is None) or noun.kind == "pronoun")
    )
    if noun.kind != "pronoun" or noun.plural:
        owner = replace(name, joiner="or") if name.joiner == "and" else name
        yield from _before(domain, noun, replace(HAVE, subject=owner), cost)


@rule
def named_noun_compound(domain: Domain, name: Phrase, kind: Phrase, noun: Phrase) -> Meanings[Phrase]:
    """ "Payments team members"."""
    if not kind.plural:
        for owner, _ in named_as(kind, name):
            yield from _before(domain, noun, replace(HAVE, subject=owner), -min(name.looseness, 1))
    if noun.role is not None and not kind.labels & name.labels:
        # "Kafka runbook author".
        for owner, cost in name_compound(domain, name, kind):
            yield from _before(domain, noun, replace(HAVE, subject=owner), cost)


@rule
def noun_compound(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    if first.kind != "noun" or second.kind == "name" or second.modified or second.quantifier:
        return
    if first.plural and (second.role is not None or not isinstance(second.set, Every)):
        return
    if second.role is not None and first.labels & second.role.objects:
        # "Project owners", and with the role left open "the project owner of X".
        filled = replace(add(second, Hop(second.labels, second.role, first.set)), role=None)
        yield replace(filled, modified="before"), 1
        if isinstance(first.set, Every):
            yield second, 2
    elif first.labels & second.labels:
        yield replace(add(second, first.set), kind="noun", plural=first.plural or second.plural), 1


@rule
def participle(domain: Domain, frame: Frame, noun: Phrase) -> Meanings[Phrase]:
    """ "Blocked tickets", and with its object still to come, "the owning team of X"."""
    if (
        frame.word
        or frame.object
        or frame.stranded
        or (frame.marked and frame.form == "ing")  # "sitting on" waits for an object, and describes no noun
        or frame.form not in ("ing", "passive", "state")
        or noun.kind != "noun"
    ):
        return
    if frame.extreme or noun.role is not None or noun.ranking or not any(x.link for x in frame.senses):
        yield from _before(domain, noun, replace(frame, marked=False), int(frame.extreme in ("most", "fewest")))
    elif not frame.adjuncts and not frame.marked:
        for sense in frame.senses if frame.form == "passive" else without_preposition(frame):
            if sense.link is not None and sense.link.subjects & noun.labels:
                yield (
                    replace(narrowed(noun, sense.link.subjects), role=sense.link, depth=frame.depth),
                    1 + min(sense.cost, 1),
                )
        yield from _before(domain, noun, frame, 1)


@rule
def name_participle(domain: Domain, name: Phrase, verb: Frame, noun: Phrase) -> Meanings[Phrase]:
    """ "Payments-owned projects"."""
    if verb.form in ("passive", "state") and name.kind == "name" and not verb.word and noun.kind == "noun":
        unmarked = replace(verb, senses=tuple(replace(sense, preposition=None) for sense in verb.senses))
        for frame, _ in direct_object(domain, unmarked, name):
            yield from _before(domain, noun, frame, 1)


@rule
def role_and_adverb(domain: Domain, phrase: Phrase, link: Link) -> Meanings[Phrase]:
    return adverb_of_role(domain, link, phrase)
