"""Rules for what people type in a hurry or as a query: nouns beside names, fields, and unusual word order."""

from msgspec.structs import replace

from qa_engine.forms import Count, Depth, Every, Head, Link, Nodes, Several, Tally, both
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.domain import Domain, anything, as_noun, is_loose_title, is_plain, narrowed
from qa_engine.planner.meanings.measures import most_of, property_setting
from qa_engine.planner.meanings.nouns import possessed
from qa_engine.planner.meanings.questions import (
    ask_choice,
    ask_count,
    ask_fragment,
    ask_fronted,
    ask_object,
    ask_subject,
    asking_for,
)
from qa_engine.planner.meanings.requirements import required
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.meanings.sequels import measured_by
from qa_engine.planner.meanings.values import attribute_of
from qa_engine.planner.meanings.verbs import direct_object, prepositional_object
from qa_engine.planner.meanings.yes_no import ask_whether_embedded
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Have,
    Identity,
    Meanings,
    Negation,
    Noun,
    Phrase,
    Quality,
    Role,
    Scales,
    Sense,
    Tensed,
    Verb,
    joiner_of,
    plus,
    rule,
    subject_of,
)

Facet = Phrase | Scales  # a noun such as "owner", or a property


@rule
def noun_then_name(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    """ "Owner Atlas", "open tickets Atlas"."""
    if (
        noun.is_noun
        and name.is_name
        and not is_loose_title(domain, name)
        and (isinstance(noun, Role) or not noun.labels & name.labels)
    ):
        for phrase, cost in restrict(domain, noun, replace(HAVE, subject=name)):
            yield replace(phrase, modified="after"), cost + costs.FRAGMENT


@rule
def field_setting(domain: Domain, field: Phrase, name: Phrase) -> Meanings[Condition]:
    """ "Project = Atlas"."""
    if field.is_noun and not field.plural and (nodes := name.within(field.labels)):
        value = name.recast(Role, link=field.link) if isinstance(field, Role) else name
        yield replace(HAVE, object=replace(value, set=nodes)), costs.FRAGMENT


@rule
def field_value(domain: Domain, scales: Scales, setting: object) -> Meanings[Condition]:
    """ "Status is not resolved"."""
    if not isinstance(setting, str):
        yield from plus(costs.FIELD, property_setting(domain, scales, setting))


@rule
def two_facets(domain: Domain, first: Facet, second: Facet) -> Meanings[tuple[Facet, ...]]:
    yield (first, second), FREE


@rule
def more_facets(domain: Domain, first: Facet, rest: tuple[Facet, ...]) -> Meanings[tuple[Facet, ...]]:
    yield (first, *rest), FREE


@rule
def ask_facets(domain: Domain, facets: tuple[Facet, ...], owner: Phrase) -> Meanings[Head]:
    """ "The assignee and priority of PAY-12"."""
    if not is_plain(owner) or not any(isinstance(x, Role) for x in facets):
        return
    heads: list[Head] = []
    for facet in facets:
        if isinstance(facet, Phrase):
            found: list[tuple[Head, Cost]] = [(Nodes(x.closed()), cost) for x, cost in possessed(domain, owner, facet)]
        else:
            found = list(attribute_of(domain, (facet,), owner))
        if not found:
            return
        heads.append(min(found, key=lambda meaning: meaning[1])[0])
    yield Several(tuple(heads)), FREE


@rule
def ask_facets_after(domain: Domain, owner: Phrase, facets: tuple[Facet, ...]) -> Meanings[Head]:
    return ask_facets(domain, facets, owner)


@rule
def ask_whether_verb_first(
    domain: Domain, verb: Frame, subject: Phrase, preposition: Frame | None, phrase: Phrase
) -> Meanings[Head]:
    """ "Works Ada on Atlas?", as other languages ask it."""
    if verb.form == "present" and subject.is_name:
        frames = (
            prepositional_object(domain, verb, preposition, phrase)
            if preposition
            else direct_object(domain, verb, phrase)
        )
        for frame, cost in frames:
            if frame.object:
                yield from plus(cost + costs.INVERTED, ask_whether_embedded(domain, subject, frame))


@rule
def ask_whether_verb_first_directly(domain: Domain, verb: Frame, subject: Phrase, phrase: Phrase) -> Meanings[Head]:
    return ask_whether_verb_first(domain, verb, subject, None, phrase)


@rule
def ask_whether_linked(domain: Domain, depth: Depth | None, link: Link, start: Phrase, end: Phrase) -> Meanings[Head]:
    """ "Is there a dependency path from A to B?" """
    return ask_whether_embedded(domain, start, Verb((Sense(link),), "present", object=end, marked=True, depth=depth))


@rule
def ask_whose_is(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    frame = Verb(tuple(map(Sense, _holding(domain))), "present", object=phrase, marked=True)
    yield from plus(costs.MORE_SPECIFIC, ask_subject(domain, anything(domain.links.animate), frame))


@rule
def ask_whether_theirs(domain: Domain, thing: Phrase, holder: Phrase) -> Meanings[Head]:
    """ "Is KLN-1 Bo's?" """
    for frame, _ in held_by(domain, HAVE, holder):
        yield from ask_whether_embedded(domain, thing, replace(frame, form="present"))


@rule
def theirs(domain: Domain, holder: Phrase) -> Meanings[Condition]:
    """ "Only Bo's"."""
    if holder.is_name and not holder.labels & domain.links.titled:
        yield replace(HAVE, subject=holder), FREE


@rule
def not_theirs(domain: Domain, holder: Phrase) -> Meanings[Condition]:
    yield from ((Negation(held), cost) for held, cost in theirs(domain, holder))


@rule
def held_by(domain: Domain, have: Frame, holder: Phrase) -> Meanings[Frame]:
    """ "With Ada's name on them"."""
    if isinstance(have, Have):
        yield Verb(tuple(Sense(x.inverse) for x in _holding(domain)), have.form, object=holder, marked=True), FREE


def _holding(domain: Domain) -> list[Link]:
    """The links from whoever holds a thing to that thing."""
    exclusive = (x for x in domain.links.all if x.table and x.table.exclusive and x.table.implied)
    return [way for x in exclusive for way in (x, x.inverse) if way.subjects <= domain.links.animate]


@rule
def ask_except_first(domain: Domain, excepted: Phrase, wh: Phrase, condition: Condition) -> Meanings[Head]:
    """ "Apart from Ada, who works on Atlas?" """
    for rest, cost in restrict(domain, wh, Negation(Identity(excepted))):
        yield from plus(cost, (ask_object if subject_of(condition) else ask_subject)(domain, rest, condition))


@rule
def ask_fronted_unturned(domain: Domain, preposition: Frame, wh: Phrase, subject: Phrase) -> Meanings[Head]:
    """ "In which team she is"."""
    return ask_fronted(domain, preposition, wh, "be", subject, None)


@rule
def ask_mapped(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Head]:
    """ "Resolve aobi to a person"."""
    if name.is_name and not isinstance(noun, Role) and (nodes := name.within(noun.labels)):
        yield Nodes(both(nodes, noun.set)), FREE
    else:
        yield from ask_noun_of_topic(domain, name, noun)


@rule
def ask_choice_by(domain: Domain, wh: Phrase, predicate: Condition, scales: Scales, choices: Phrase) -> Meanings[Head]:
    for head, cost in ask_choice(domain, wh, predicate, choices):
        yield from plus(cost, measured_by(domain, head, scales))


@rule
def ask_noun_if_failing(domain: Domain, noun: Phrase, topic: Phrase) -> Meanings[Head]:
    if isinstance(noun, Role) and noun.link.table is not None and noun.link.table.effects:
        yield from ask_noun_of_topic(domain, topic, noun)


@rule
def ask_noun_of_topic(domain: Domain, topic: Phrase, noun: Phrase) -> Meanings[Head]:
    """ "Atlas is down. Blast radius?" """
    for phrase, cost in possessed(domain, topic, noun) if topic.is_name and noun.is_noun else ():
        yield from plus(cost + costs.FRONTED, ask_fragment(domain, phrase))


@rule
def ask_noun_after_topic(domain: Domain, topic: Phrase, noun: Phrase) -> Meanings[Head]:
    yield from plus(costs.TOPIC_FIRST, ask_noun_of_topic(domain, topic, noun))


@rule
def ask_of_kind(domain: Domain, wh: Phrase, said: Condition, noun: Phrase) -> Meanings[Head]:
    """ "What is Bo busy with, ticket-wise?" """
    if isinstance(noun.set, Every) and noun.labels & wh.labels:
        asked = as_noun(narrowed(wh, noun.labels))
        yield from plus(costs.MORE_SPECIFIC, (ask_object if subject_of(said) else ask_subject)(domain, asked, said))


@rule
def ask_cleft(domain: Domain, choices: Phrase, gapped: Condition) -> Meanings[Head]:
    """ "Is it Bellows or Tongs that KLN-1 belongs to?" """
    if choices.is_name and joiner_of(choices) == "or":
        yield from ask_object(domain, Noun(choices.closed()), gapped)


@rule
def ask_busiest(domain: Domain, wh: Phrase, among: Condition | None, counted: Phrase) -> Meanings[Head]:
    """ "Who is busiest, going by open tickets?" Without the measure, it is not known what is asked."""
    for most, _ in most_of(domain, "most", counted):
        yield from asking_for(domain, wh, *filter(None, [among]), replace(HAVE, object=most))


@rule
def are_theirs(domain: Domain, holder: Phrase) -> Meanings[Condition]:
    """ "Which tickets are his?" """
    yield from ((Tensed(held), cost + costs.NO_LINKING_WORD) for held, cost in theirs(domain, holder))


@rule
def ask_count_for(domain: Domain, noun: Phrase, owner: Phrase) -> Meanings[Head]:
    """ "Ticket count for Bellows"."""
    for phrase, cost in possessed(domain, owner, noun) if owner.is_name else ():
        yield from plus(cost + costs.NO_LINKING_WORD, ask_count(domain, phrase))


@rule
def ask_size_of_place(domain: Domain, scales: Scales, place: Quality) -> Meanings[Head]:
    """ "Headcount for Oslo" counts there what a group's size counts."""
    counted = {x.measure.hop.target.labels for x in scales if isinstance(x.measure, Tally)}
    yield from (
        (Count(x), costs.IMPLIED_KIND) for x in place.options if domain.links.is_place(x) and x.labels in counted
    )


@rule
def required_theirs(domain: Domain, head: Head, holder: Phrase) -> Meanings[Head]:
    """ "Which tickets are open? Ada's." """
    for held, _ in theirs(domain, holder):
        yield from plus(costs.NO_LINKING_WORD, required(domain, head, held))
