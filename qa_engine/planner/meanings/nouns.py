"""Rules that build noun phrases."""

from msgspec.structs import replace

from qa_engine.planner.forms import (
    Depth,
    Every,
    Hop,
    Link,
    Mark,
    Named,
    Not,
    Own,
    Set,
    Test,
    Unknown,
    both,
    conjuncts,
    either,
    rewrite,
)
from qa_engine.planner.meanings.clauses import HAVE, asks_when, describes_state, is_inverted, is_reduced
from qa_engine.planner.meanings.domain import ONE_KEYWORD, Domain, add, anything, is_loose_title, is_plain, narrowed
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.meanings.verbs import direct_object
from qa_engine.planner.names import MOST_CANDIDATES
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Negation,
    Period,
    Phrase,
    Quality,
    Sense,
    core_of,
    ranked_hop,
    rule,
)

_MODIFIED_NAME = 3
_BARE_KEYWORD = 3


@rule
def pronoun(domain: Domain, word: str) -> Meanings[Phrase]:
    animate = word in ("anyone", "everyone", "nobody", "who")
    links = domain.links
    phrase = anything(links.animate if animate and links.animate & links.domain else links.labels)
    if word == "we":
        yield replace(phrase, kind="we"), 0
    else:
        yield replace(phrase, quantifier="no" if word in ("nobody", "nothing") else None), 0


@rule
def pronoun_else(domain: Domain, word: str) -> Meanings[Phrase]:
    yield from (result for phrase, _ in pronoun(domain, word) for result in other(domain, phrase))


@rule
def other(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield add(phrase, Mark(phrase.labels, "other")), 0


@rule
def ever(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield add(phrase, Mark(phrase.labels, "ever")), 0


@rule
def whole_name(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    yield (name, 0) if name.kind == "name" else (replace(name, kind="name", looseness=ONE_KEYWORD), _BARE_KEYWORD)


@rule
def the_keyword(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    if name.kind == "keyword":
        yield replace(name, kind="name"), 1


@rule
def bare(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.top is None or (phrase.role and phrase.role.rank) or ranked_hop(phrase.set):
        yield phrase, 0


@rule
def determined(domain: Domain, determiner: str, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind == "we" or phrase.quantifier:
        return
    for result, _ in bare(domain, phrase):
        if phrase.kind == "name":
            preferred = phrase.labels & set(domain.links.schema.prefer_after_the) and phrase.looseness
            yield result, -2 * phrase.looseness if preferred else 0 if determiner == "the" else 3
        elif (
            determiner == "the"
            and phrase.role
            and isinstance(phrase.set, Every)
            and not (phrase.plural or phrase.ranking)
        ):
            yield replace(result, definite=True), 0
        elif determiner == "the" or (determiner == "this" and phrase.modified in ("after", "by state")):
            yield result if phrase.plural else _as_one(result), 0
        elif determiner != "this":
            yield (
                replace(result, top=None, quantifier=None if determiner == "a" else determiner),
                int(determiner == "each"),
            )


def _as_one(phrase: Phrase) -> Phrase:
    """ "The ticket titled X" is one ticket, though "a ticket titled X" may be any."""
    if not any(isinstance(part, Named) for part in conjuncts(phrase.set)):
        return phrase
    nodes: Set = Every(phrase.labels)
    for part in conjuncts(phrase.set):
        nodes = both(nodes, replace(part, together=False) if isinstance(part, Named) else part)
    return replace(phrase, set=nodes, kind="name", modified=phrase.modified if conjuncts(nodes)[1:] else "")


@rule
def predetermined(domain: Domain, determiner: str, phrase: Phrase) -> Meanings[Phrase]:
    """ "All of the teams", "any of Ada's projects", "the 50 states"."""
    if getattr(phrase.quantifier, "operator", None) == "=" and determiner in ("the", "every"):
        yield replace(phrase, quantifier=None), 1
    elif phrase.quantifier is None and determiner == "the" and (phrase.ranking or phrase.top):
        yield phrase, 0
    elif phrase.quantifier is None and phrase.parts and phrase.kind == "name" and determiner in ("a", "no", "every"):
        yield replace(phrase, joiner={"a": "or", "no": "neither", "every": "both"}[determiner]), 0
    elif phrase.quantifier is None and phrase.plural and determiner not in ("the", "this"):
        yield replace(phrase, quantifier=None if determiner == "a" else determiner), 0


@rule
def possessed(domain: Domain, owner: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind == "we" or owner.kind == "we" or (owner.modified in ("after", "by state") and owner.kind != "name"):
        return
    for result, cost in restrict(domain, phrase, replace(HAVE, subject=owner)):
        for checked, _ in bare(domain, replace(result, modified=phrase.modified or "before")):
            yield checked, cost + (phrase.kind == "name")


@rule
def own_role(domain: Domain, noun: Phrase) -> Meanings[Phrase]:
    """ "Their assignee", where "they" are the subject of the verb."""
    if noun.role is not None and isinstance(noun.set, Every) and not noun.ranking:
        yield Phrase(Own(noun.labels, noun.role.inverse)), 2


@rule
def infinitive(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    if name.labels & domain.links.reasoned:
        yield replace(narrowed(name, domain.links.reasoned), kind="name", looseness=0), -min(name.looseness, 2)


def _named(noun: Phrase, name: Phrase, together: bool = False) -> Meanings[Phrase]:
    """A name with a noun that says what it is the name of."""
    if not noun.labels & name.labels or noun.ranking or noun.top or name.parts or noun.kind not in ("noun", "pronoun"):
        return
    nodes = name.set
    if together and isinstance(nodes, Named):
        if len(nodes.nodes) > MOST_CANDIDATES:
            return
        nodes = replace(nodes, together=True)
    kind = "noun" if together and not isinstance(nodes, Unknown) else "name"
    modified = "before" if conjuncts(noun.set) else ""
    yield replace(noun, set=both(nodes, noun.set), kind=kind, modified=modified, plural=noun.plural or name.plural), 0


@rule
def apposition(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    if not noun.plural and noun.kind == "noun":
        refund = min(name.looseness, 1)
        for phrase, _ in _named(noun, name, together=noun.role is not None and not name.looseness):
            yield replace(phrase, modified="before") if noun.role else phrase, (noun.role is not None) - refund


@rule
def the_titled(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    if not noun.plural and noun.role is None and name.labels <= domain.links.titled:
        yield from ((phrase, -name.looseness) for phrase, _ in _named(noun, name))


@rule
def name_and_title_noun(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    yield from ((phrase, -min(name.looseness, 2)) for phrase, _ in _named(noun, name))


@rule
def headless(domain: Domain, quality: Quality) -> Meanings[Phrase]:
    """ "Open and critical on Atlas", where only tickets can be both."""
    if len(options := [x for x in quality.options if x.labels & domain.links.domain]) == 1:
        yield Phrase(options[0], plural=True, modified="before"), 4


@rule
def free_relative(domain: Domain, word: str, condition: Condition) -> Meanings[Phrase]:
    """ "Whoever owns Atlas"."""
    if not is_reduced(condition) or getattr(core_of(condition), "subject", None):
        for phrase, _ in pronoun(domain, word):
            yield from (
                (replace(x, kind="noun"), cost)
                for x, cost in _modified(domain, phrase, condition)
                if not is_inverted(condition)
            )


@rule
def titled(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    yield from ((phrase, -min(name.looseness, 2)) for phrase, _ in _named(noun, name, together=True))


@rule
def titled_to(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    if name.labels & domain.links.titled and noun.role is None:
        yield from ((phrase, -min(name.looseness, 2)) for phrase, _ in _named(noun, name, noun.plural))


@rule
def titled_about(domain: Domain, noun: Phrase, preposition: Frame, name: Phrase) -> Meanings[Phrase]:
    if noun.role is not None or isinstance(name.set, Unknown):
        return
    if name.labels <= domain.links.titled and preposition.word in ("about", "on", "for", "of", "with"):
        yield from ((phrase, int(noun.plural)) for phrase, _ in _named(noun, name, together=True))
    elif preposition.word == "of" and not noun.plural and noun.kind == "noun":
        yield from ((phrase, -2 * (name.looseness == 1)) for phrase, _ in _named(noun, name, together=True))


@rule
def qualified_name(domain: Domain, name: Phrase, place: Phrase) -> Meanings[Phrase]:
    if isinstance(name.set, Named) and isinstance(place.set, Named):
        for spelt in {domain.links.schema.labels[label].qualified_by for label in name.labels}:
            link = domain.links.step(spelt) if spelt else None
            if link and (target := place.within(link.objects)):
                yield replace(add(name, Hop(name.labels, link, target)), modified="before", looseness=0), 0


def _modified(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    if phrase.kind == "we" or isinstance(phrase.set, Unknown):
        return
    if asks_when(condition) and (phrase.kind == "name" or phrase.modified == "by state"):
        return
    core = core_of(condition)
    if phrase.kind == "name" and isinstance(core, Frame) and not (core.subject or core.object or core.adjuncts):
        return
    cost = _MODIFIED_NAME if phrase.kind == "name" else int(phrase.modified in ("after", "by state"))
    modified = "by state" if describes_state(domain, condition) else "after"
    for result, extra in restrict(domain, phrase, condition):
        if phrase.kind != "name" or (result.ranking is None and result.set != phrase.set):
            yield replace(result, modified=modified), cost + extra


@rule
def reduced_relative(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    if is_reduced(condition) and not (
        phrase.kind == "name" and isinstance(condition, Quality) and describes_state(domain, condition)
    ):
        yield from _modified(domain, phrase, condition)


@rule
def relative_clause(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    return _modified(domain, phrase, condition)


@rule
def contact_clause(domain: Domain, phrase: Phrase, gapped: Condition) -> Meanings[Phrase]:
    core = core_of(gapped)
    if isinstance(core, Frame) and core.subject is not None and (core is not gapped or core.form != "state"):
        titled = core.subject.kind == "name" and core.subject.labels <= domain.links.titled
        yield from ((x, cost + titled) for x, cost in _modified(domain, phrase, gapped) if not core.inverted)


@rule
def infinitive_relative(domain: Domain, phrase: Phrase, frame: Frame) -> Meanings[Phrase]:
    if frame.form in ("base", "past") and phrase.ranking is not None:
        yield from _modified(domain, phrase, frame)


@rule
def deep(domain: Domain, depth: Depth, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.role is not None or (phrase.kind == "noun" and not phrase.modified):
        yield replace(phrase, depth=depth), 0 if phrase.role else 2


@rule
def deep_after(domain: Domain, phrase: Phrase, depth: Depth) -> Meanings[Phrase]:
    """ "Dependencies of X, direct only"."""
    chained = [
        x for x in conjuncts(phrase.set) if isinstance(x, Hop) and x.link.table and x.link.table.chain != "never"
    ]
    if len(chained) == 1:
        yield replace(phrase, set=rewrite(phrase.set, lambda x: replace(x, depth=depth) if x == chained[0] else x)), 1


@rule
def current(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield phrase, 1


@rule
def shared(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.role is not None:
        yield replace(phrase, jointly=True), 0


@rule
def shared_by(domain: Domain, phrase: Phrase, owners: Phrase) -> Meanings[Phrase]:
    if owners.joiner in ("and", "both"):
        yield from possessed(domain, replace(owners, joiner="both"), phrase)


@rule
def role_narrowed(domain: Domain, role: Phrase, noun: Phrase) -> Meanings[Phrase]:
    if role.labels & noun.labels and not role.plural:
        yield replace(add(role, noun.set), plural=noun.plural, top=None if noun.plural else role.top), 0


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
    return _before(domain, phrase, period, _MODIFIED_NAME if phrase.kind == "name" else 0)


@rule
def name_compound(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    """ "The Payments team" names a team; "Payments engineers" belong to one."""
    if noun.role is None and not noun.plural:
        yield from ((phrase, -min(name.looseness, 1)) for phrase, _ in _named(noun, name))
    elif noun.role is None and (name.labels <= domain.links.titled or name.plural):
        yield from ((phrase, int(not name.plural)) for phrase, _ in _named(noun, name, together=True))
    if name.kind == "keyword" or (is_loose_title(domain, name) and noun.role is None):
        return
    cost = _MODIFIED_NAME if noun.kind == "name" else int(not noun.plural and noun.role is None)
    if noun.kind != "pronoun":
        owner = replace(name, joiner="or") if name.joiner == "and" else name
        yield from _before(domain, noun, replace(HAVE, subject=owner), cost)


@rule
def named_noun_compound(domain: Domain, name: Phrase, kind: Phrase, noun: Phrase) -> Meanings[Phrase]:
    """ "Payments team members"."""
    if not kind.plural:
        for owner, _ in _named(kind, name):
            yield from _before(domain, noun, replace(HAVE, subject=owner), -min(name.looseness, 1))


@rule
def noun_compound(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    if first.kind != "noun" or second.kind == "name" or second.modified or second.quantifier:
        return
    if first.plural and (second.role is not None or not isinstance(second.set, Every)):
        return
    if second.role is not None and first.labels & second.role.objects:
        # "Project owners", and with the role left open "the project owner of X".
        yield replace(add(second, Hop(second.labels, second.role, first.set)), modified="before"), 1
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


def _joined(domain: Domain, first: Phrase, second: Phrase, joiner: str) -> Meanings[Phrase]:
    if first.joiner not in (None, joiner) or second.parts or "we" in (first.kind, second.kind):
        return
    named = "name" in (first.kind, second.kind)
    labels = first.labels | second.labels
    if "keyword" in (first.kind, second.kind) or (
        named and not first.labels & second.labels and not labels <= domain.links.animate
    ):
        return
    if any(
        isinstance(a.set, Every) and not (a.role or a.quantifier or a.ranking) and b.labels <= a.labels
        for a, b in ((first, second), (second, first))
    ):
        return
    # In "the owners and members of X", the first is not whole without the last words.
    if (
        first.kind == "noun"
        and not first.modified
        and not first.quantifier
        and second.modified in ("after", "by state")
    ):
        return
    parts = (*(first.parts or (first,)), second)
    kind = "name" if first.kind == second.kind == "name" else "noun"
    nodes = either([first.closed(), second.closed()])
    yield (
        replace(Phrase(nodes, parts=parts, plural=True), joiner=joiner, kind=kind),
        int(named and kind != "name") + 2 * (not named and first.plural != second.plural),
    )


@rule
def np_and(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "and")


@rule
def np_but_no(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    if second.quantifier == "no":
        yield from _joined(domain, first, second, "and")


@rule
def np_or(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "or")


@rule
def np_listed(domain: Domain, first: Phrase, rest: Phrase) -> Meanings[Phrase]:
    if rest.joiner in ("and", "or") and not first.parts and first.labels & rest.labels and first.kind == rest.kind:
        yield replace(rest, set=either([first.closed(), rest.set]), parts=(first, *rest.parts)), 0


@rule
def np_both(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.joiner == "and":
        yield replace(phrase, joiner="both"), 0


@rule
def np_either(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.parts and phrase.joiner in ("or", "and"):
        yield replace(phrase, joiner="or"), 0


@rule
def np_neither(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "neither")


@rule
def np_but_not(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    alike = first.labels & second.labels
    if is_plain(first) and is_plain(second) and first.kind == second.kind and (alike or first.kind == "noun"):
        nodes = (
            both(first.closed(), Not(first.labels, second.closed()))
            if alike
            else either([first.closed(), second.closed()])
        )
        yield Phrase(nodes, parts=(first, second), joiner="but not"), 0


@rule
def as_distinct_from(domain: Domain, phrase: Phrase, other: Phrase) -> Meanings[Phrase]:
    """ "Which people, as distinct from teams"."""
    if (
        phrase.kind == other.kind == "noun"
        and isinstance(other.set, Every)
        and not (phrase.labels & other.labels or other.role)
    ):
        yield phrase, 2


@rule
def same_as(domain: Domain, noun: Phrase, rival: Phrase) -> Meanings[Phrase]:
    """ "The same manager as Ada"."""
    if noun.kind == "noun" and is_plain(rival):
        for phrase, cost in restrict(domain, noun, replace(HAVE, subject=rival)):
            yield replace(add(phrase, Mark(phrase.labels, "same")), role=noun.role), cost


def _repeating(domain: Domain, frame: Frame, preposition: Frame, objects: Meanings[Phrase]) -> Meanings[Frame]:
    if preposition.word == (frame.word or frame.preposition) and not frame.adjuncts:
        yield from ((replace(frame, object=phrase), cost) for phrase, cost in objects)


@rule
def and_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    """ "Depends on A and on B"."""
    if frame.object is not None and not frame.word:
        objects = ((replace(x, joiner="both"), cost) for x, cost in np_and(domain, frame.object, phrase))
        yield from _repeating(domain, frame, preposition, objects)


@rule
def or_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and not frame.word:
        yield from _repeating(domain, frame, preposition, np_or(domain, frame.object, phrase))


@rule
def but_not_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and not frame.word:
        yield from _repeating(domain, frame, preposition, np_but_not(domain, frame.object, phrase))


@rule
def by_ability(domain: Domain, people: Phrase, link: Link, preposition: Frame, topic: Phrase) -> Meanings[Phrase]:
    """ "People by their expertise in Kafka"."""
    if link.rank:
        yield from _modified(domain, people, Frame((Sense(link),), "state", object=topic, marked=True))


@rule
def by_ability_compound(domain: Domain, people: Phrase, topic: Phrase, link: Link) -> Meanings[Phrase]:
    return by_ability(domain, people, link, HAVE, topic)


@rule
def with_hidden(domain: Domain, phrase: Phrase, included: Phrase | Quality) -> Meanings[Phrase]:
    """ "Decisions, including superseded ones"."""
    for test in included.options if isinstance(included, Quality) else getattr(included.set, "parts", (included.set,)):
        hidden = [domain.links.schema.labels[label].hidden for label in test.labels]
        if isinstance(test, Test) and test.operator == "in" and any(x.get(test.property) in test.value for x in hidden):
            return ever(domain, phrase)
    return iter(())


@rule
def history_of_kind(domain: Domain, kind: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if kind.kind == "noun" and domain.links.replacing(kind.labels):
        for result, cost in restrict(domain, kind, replace(HAVE, subject=phrase)):
            yield add(replace(result, plural=True), Mark(result.labels, "ever")), cost
    if phrase.labels & kind.labels:
        yield from history_of(domain, phrase)


@rule
def history_of(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """A node with all that it replaced and all that replaced it; or for another kind of node, all of its decisions."""
    if not is_plain(phrase):
        return
    if link := domain.links.replacing(phrase.labels):
        labels = phrase.labels & link.objects
        nodes = narrowed(phrase, labels).closed()
        line = either([nodes, Hop(labels, link, nodes, "chain"), Hop(labels, link.inverse, nodes, "chain")])
        yield Phrase(both(line, Mark(labels, "ever")), plural=True), 0
    elif reasoned := domain.links.reasoned & domain.links.domain:
        yield from ((x, cost + 1) for x, cost in history_of_kind(domain, Phrase(Every(reasoned)), phrase))


@rule
def history_after(domain: Domain, phrase: Phrase, kind: Phrase | None) -> Meanings[Phrase]:
    return history_of(domain, phrase) if kind is None else history_of_kind(domain, kind, phrase)
