"""Rules that build noun phrases."""

from msgspec.structs import replace

from qa_engine.forms import Depth, Every, Hop, Link, Mark, Named, Not, Own, Set, Unknown, both, conjuncts, rewrite
from qa_engine.planner.meanings.clauses import HAVE, asks_when, describes_state, is_inverted, is_reduced
from qa_engine.planner.meanings.domain import ONE_KEYWORD, Domain, add, anything, is_loose_title, is_plain
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.meanings.verbs import stranded
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Phrase,
    Quality,
    Sense,
    core_of,
    is_negated,
    ranked_hop,
    rule,
    with_core,
)

MODIFIED_NAME = 3
_BARE_KEYWORD = 3


@rule
def pronoun(domain: Domain, word: str) -> Meanings[Phrase]:
    animate = word in ("anyone", "everyone", "nobody", "who")
    links = domain.links
    phrase = anything(links.animate if animate and links.animate & links.domain else links.labels)
    if word == "we":
        yield replace(phrase, kind="we"), 0
    else:
        yield (
            replace(phrase, quantifier="no" if word in ("nobody", "nothing") else None, whole=word.startswith("every")),
            0,
        )


@rule
def pronoun_else(domain: Domain, word: str) -> Meanings[Phrase]:
    yield from ((add(phrase, Mark(phrase.labels, "else")), cost) for phrase, cost in pronoun(domain, word))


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
def bare(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.top is None or (phrase.role and phrase.role.rank) or ranked_hop(phrase.set):
        yield phrase, 0


@rule
def determined(domain: Domain, determiner: str, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind == "we" or phrase.quantifier or (determiner == "a" and phrase.ranking):
        return
    for result, _ in bare(domain, phrase):
        if phrase.kind == "name":
            preferred = phrase.labels & set(domain.links.schema.prefer_after_the) and phrase.looseness
            yield (
                result,
                -2 * phrase.looseness
                if preferred
                else 0
                if determiner == "the"
                else 3 - 2 * is_loose_title(domain, phrase),
            )
        elif (
            determiner == "the"
            and phrase.role
            and isinstance(phrase.set, Every)
            and not (phrase.plural or phrase.ranking)
        ):
            yield replace(result, definite=True), 0
        elif determiner == "the" or (determiner == "this" and phrase.modified in ("after", "by state")):
            yield replace(result, whole=True) if phrase.plural else _as_one(result), 0
        elif determiner != "this":
            yield (
                replace(result, top=None, whole=False, quantifier=None if determiner == "a" else determiner),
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
    elif (
        phrase.quantifier is None
        and phrase.parts
        and determiner in (("a", "no", "every") if phrase.kind == "name" else ("no",))
    ):
        yield replace(phrase, joiner={"a": "or", "no": "neither", "every": "both"}[determiner]), 0
    elif phrase.quantifier is None and phrase.plural and determiner not in ("the", "this"):
        yield replace(phrase, quantifier=None if determiner == "a" else determiner, whole=False), 0


@rule
def possessed(domain: Domain, owner: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind == "we" or owner.kind == "we" or (owner.modified in ("after", "by state") and owner.kind != "name"):
        return
    for result, cost in restrict(domain, phrase, replace(HAVE, subject=owner)):
        for checked, _ in bare(domain, replace(result, modified=phrase.modified or "before", whole=phrase.plural)):
            yield checked, cost + (phrase.kind == "name")


@rule
def name_and_pronoun(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    """ "Ada she works on"."""
    if name.kind == "name" and isinstance(name.set, Named):
        yield name, 3


@rule
def own_relative(domain: Domain, phrase: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "A project that they work on", where "they" are the subject of the main verb."""
    core = core_of(predicate)
    if (
        phrase.kind in ("noun", "pronoun")
        and isinstance(core, Frame)
        and not (core.object or core.adjuncts or core.word or core.stranded)
    ):
        for sense in without_preposition(core):
            if sense.link is not None and (labels := sense.link.objects & phrase.labels):
                own = Own(labels, sense.link, presupposed=False)
                yield (
                    replace(add(phrase, Not(labels, own) if is_negated(predicate) else own), modified="after"),
                    sense.cost + 2,
                )


@rule
def own_role(domain: Domain, noun: Phrase) -> Meanings[Phrase]:
    """ "Their assignee", where "they" are the subject of the verb."""
    if noun.role is not None and isinstance(noun.set, Every) and not noun.ranking:
        yield Phrase(Own(noun.labels, noun.role.inverse)), 2


@rule
def free_relative(domain: Domain, word: str, condition: Condition) -> Meanings[Phrase]:
    """ "Whoever owns Atlas"."""
    if not is_reduced(condition) or getattr(core_of(condition), "subject", None):
        for phrase, _ in pronoun(domain, word):
            yield from (
                (replace(x, kind="noun"), cost)
                for x, cost in modified_by(domain, phrase, condition)
                if not is_inverted(condition)
            )


def modified_by(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    if phrase.kind == "we" or isinstance(phrase.set, Unknown):
        return
    if asks_when(condition) and (phrase.kind == "name" or phrase.modified == "by state"):
        return
    core = core_of(condition)
    if phrase.kind == "name" and isinstance(core, Frame) and not (core.subject or core.object or core.adjuncts):
        return
    cost = MODIFIED_NAME if phrase.kind == "name" else int(phrase.modified in ("after", "by state"))
    modified = "by state" if describes_state(domain, condition) else "after"
    for result, extra in restrict(domain, phrase, condition):
        if phrase.kind != "name" or (result.ranking is None and result.set != phrase.set):
            yield replace(result, modified=modified), cost + extra


@rule
def reduced_relative(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    if is_reduced(condition) and not (
        phrase.kind == "name" and isinstance(condition, Quality) and describes_state(domain, condition)
    ):
        yield from modified_by(domain, phrase, condition)


@rule
def relative_clause(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    return modified_by(domain, phrase, condition)


@rule
def contact_clause(domain: Domain, phrase: Phrase, gapped: Condition) -> Meanings[Phrase]:
    core = core_of(gapped)
    if isinstance(core, Frame) and core.subject is not None and (core is not gapped or core.form != "state"):
        titled = core.subject.kind == "name" and core.subject.labels <= domain.links.titled
        yield from ((x, cost + titled) for x, cost in modified_by(domain, phrase, gapped) if not core.inverted)


@rule
def infinitive_relative(domain: Domain, phrase: Phrase, frame: Frame) -> Meanings[Phrase]:
    if frame.form in ("base", "past") and phrase.ranking is not None:
        yield from modified_by(domain, phrase, frame)


@rule
def deep(domain: Domain, depth: Depth, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.role is not None or (phrase.kind == "noun" and not phrase.modified):
        yield replace(phrase, depth=depth), 0 if phrase.role else 2


@rule
def deep_after(domain: Domain, phrase: Phrase, depth: Depth) -> Meanings[Phrase]:
    """ "Dependencies of X, direct only"."""
    if phrase.role is not None:
        yield replace(phrase, depth=depth), 1
        return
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
def same_as(domain: Domain, noun: Phrase, rival: Phrase) -> Meanings[Phrase]:
    """ "The same manager as Ada"."""
    if noun.kind == "noun" and is_plain(rival):
        for phrase, cost in restrict(domain, noun, replace(HAVE, subject=rival)):
            yield replace(add(phrase, Mark(phrase.labels, "same")), role=noun.role), cost


@rule
def by_ability(domain: Domain, people: Phrase, link: Link, preposition: Frame, topic: Phrase) -> Meanings[Phrase]:
    """ "People by their expertise in Kafka"."""
    if link.rank:
        yield from modified_by(domain, people, Frame((Sense(link),), "state", object=topic, marked=True))


@rule
def by_ability_compound(domain: Domain, people: Phrase, topic: Phrase, link: Link) -> Meanings[Phrase]:
    return by_ability(domain, people, link, HAVE, topic)


@rule
def own_fronted_relative(domain: Domain, phrase: Phrase, preposition: Frame, predicate: Condition) -> Meanings[Phrase]:
    """ "The one to whom they were assigned"."""
    if isinstance(core := core_of(predicate), Frame):
        for frame, _ in stranded(domain, core, preposition):
            for result, cost in own_relative(domain, phrase, with_core(predicate, frame)):
                yield (
                    replace(
                        result,
                        set=rewrite(result.set, lambda x: replace(x, presupposed=True) if isinstance(x, Own) else x),
                    ),
                    cost,
                )


@rule
def and_no_others(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """After "direct dependencies" or "open tickets", "only" adds nothing. After a name it would."""
    if phrase.depth == "direct" or (phrase.modified == "before" and phrase.kind == "noun"):
        yield phrase, 1


@rule
def whichever(domain: Domain, phrase: Phrase, predicate: Condition) -> Meanings[Phrase]:
    return modified_by(domain, phrase, predicate)


@rule
def other_than(domain: Domain, named: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if named.labels & phrase.labels:
        yield from other(domain, add(phrase, Not(phrase.labels, named.set)))


@rule
def wh_other_than(domain: Domain, word: str, named: Phrase) -> Meanings[Phrase]:
    for phrase, _ in pronoun(domain, word):
        yield from other_than(domain, named, phrase)
