"""Rules for what stands before a noun: adjectives, dates, names, other nouns and participles."""

from msgspec.structs import replace

from qa_engine.forms import Every, Hop, Link, either
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.domain import Domain, add, as_noun, is_loose_title, narrowed, refund
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.meanings.titles import named_as
from qa_engine.planner.meanings.verbs import direct_object
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Keyword,
    Meanings,
    Negation,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Quality,
    Role,
    Verb,
    joiner_of,
    plus,
    rule,
)


@rule
def headless(domain: Domain, quality: Quality) -> Meanings[Phrase]:
    """ "Open and critical on Atlas", where only tickets can be both."""
    if len(options := [x for x in quality.options if x.labels & domain.links.domain]) == 1:
        is_office = domain.links.is_place(options[0]) and options[0].labels <= domain.links.animate
        cost = costs.IMPLIED_PLACE if is_office else costs.HEADLESS_ADJECTIVE
        yield Noun(options[0], plural=True, modified="before", headless=True), cost


@rule
def role_narrowed(domain: Domain, role: Phrase, noun: Phrase) -> Meanings[Phrase]:
    if role.labels & noun.labels and not role.plural:
        yield replace(add(role, noun.set), plural=noun.plural, top=None if noun.plural else role.top), FREE


@rule
def adverb_of_role(domain: Domain, link: Link, phrase: Phrase) -> Meanings[Phrase]:
    """ "Upstream blockers"."""
    if isinstance(phrase, Role) and phrase.link in (link, link.inverse):
        yield phrase, costs.IDLE_PHRASE


@rule
def either_noun(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    yield replace(second, set=either([first.set, second.set])), FREE


def _before(domain: Domain, phrase: Phrase, condition: Condition, cost: Cost = FREE) -> Meanings[Phrase]:
    for result, extra in restrict(domain, phrase, condition):
        yield replace(result, modified="before"), cost + extra


@rule
def qualified(domain: Domain, quality: Quality, phrase: Phrase) -> Meanings[Phrase]:
    if not phrase.is_name:
        yield from _before(domain, phrase, quality)


@rule
def unqualified(domain: Domain, quality: Quality, phrase: Phrase) -> Meanings[Phrase]:
    if not phrase.is_name:
        yield from _before(domain, phrase, Negation(quality), costs.ODD_NEGATION)


@rule
def dated_compound(domain: Domain, period: Period, phrase: Phrase) -> Meanings[Phrase]:
    return _before(domain, phrase, period, costs.MODIFIED_NAME.when(phrase.is_name))


@rule
def name_compound(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    """ "The Payments team" names a team; "Payments engineers" belong to one."""
    is_role, is_general = isinstance(noun, Role), isinstance(noun, Pronoun)
    if not is_role and not noun.plural:
        yield from plus(refund(name, 1), named_as(noun, name))
    elif not is_role and (name.labels <= domain.links.titled or name.plural):
        yield from plus(costs.SEVERAL_TITLES.when(not name.plural), named_as(noun, name, together=True))
    if (
        isinstance(name, Keyword)
        or (is_loose_title(domain, name) and not is_role)
        or (is_general and (noun.modified or not noun.plural))
    ):
        return
    cost = costs.MODIFIED_NAME if noun.is_name else costs.NOUN_COMPOUND.when(is_general or not (noun.plural or is_role))
    owner = replace(name, joiner="or") if joiner_of(name) == "and" else name
    yield from _before(domain, noun, replace(HAVE, subject=owner), cost)


@rule
def named_noun_compound(domain: Domain, name: Phrase, kind: Phrase, noun: Phrase) -> Meanings[Phrase]:
    """ "Payments team members"."""
    if not kind.plural:
        for owner, _ in named_as(kind, name):
            yield from _before(domain, noun, replace(HAVE, subject=owner), refund(name, 1))
    if isinstance(noun, Role) and not kind.labels & name.labels:
        # "Kafka runbook author".
        for owner, cost in name_compound(domain, name, kind):
            yield from _before(domain, noun, replace(HAVE, subject=owner), cost)


@rule
def noun_compound(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    if not first.is_noun or second.is_name or second.modified or second.quantifier:
        return
    if first.plural and (isinstance(second, Role) or not isinstance(second.set, Every)):
        return
    if isinstance(second, Role) and first.labels & second.link.objects and not _is_anyone(domain, first, second):
        # "Project owners", and with the role left open "the project owner of X".
        filled = add(second, Hop(second.labels, second.link, first.set))
        yield filled.recast(Noun, modified="before"), costs.NOUN_COMPOUND
        if isinstance(first.set, Every):
            yield second, costs.OPEN_COMPOUND
    elif first.labels & second.labels:
        yield replace(as_noun(add(second, first.set)), plural=first.plural or second.plural), costs.NOUN_COMPOUND


def _is_anyone(domain: Domain, noun: Phrase, role: Role) -> bool:
    """In "which persons resolved tickets", the first noun is the subject."""
    return isinstance(noun.set, Every) and noun.labels <= domain.links.personal and role.labels <= domain.links.titled


@rule
def participle(domain: Domain, frame: Frame, noun: Phrase) -> Meanings[Phrase]:
    """ "Blocked tickets", and with its object still to come, "the owning team of X"."""
    if not (isinstance(frame, Verb) and noun.is_noun and _describes_a_noun(frame)):
        return
    if frame.extreme or isinstance(noun, Role) or noun.ranking or not any(x.link for x in frame.senses):
        counts = costs.PARTICIPLE.when(frame.extreme in ("most", "fewest"))
        yield from _before(domain, noun, replace(frame, marked=False), counts)
    elif not frame.adjuncts and not frame.marked:
        for sense in frame.senses if frame.form == "passive" else without_preposition(frame):
            if sense.link is not None and sense.link.subjects & noun.labels:
                role = narrowed(noun, sense.link.subjects).recast(Role, link=sense.link, depth=frame.depth)
                yield role, costs.PARTICIPLE + costs.RARE_SENSE.when(sense.cost)
        yield from _before(domain, noun, frame, costs.PARTICIPLE)


def _describes_a_noun(verb: Verb) -> bool:
    awaits_object = verb.marked and verb.form == "ing"  # "sitting on"
    return verb.form in ("ing", "passive", "state") and not (verb.object or verb.stranded or awaits_object)


@rule
def name_participle(domain: Domain, name: Phrase, verb: Frame, noun: Phrase) -> Meanings[Phrase]:
    """ "Payments-owned projects"."""
    if verb.form in ("passive", "state") and name.is_name and isinstance(verb, Verb) and noun.is_noun:
        unmarked = replace(verb, senses=tuple(replace(sense, preposition=None) for sense in verb.senses))
        for frame, _ in direct_object(domain, unmarked, name):
            yield from _before(domain, noun, frame, costs.PARTICIPLE)


@rule
def role_and_adverb(domain: Domain, phrase: Phrase, link: Link) -> Meanings[Phrase]:
    return adverb_of_role(domain, link, phrase)
