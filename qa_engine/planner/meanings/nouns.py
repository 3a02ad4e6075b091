"""Rules that build noun phrases."""

from msgspec.structs import replace

from qa_engine.forms import (
    Depth,
    Every,
    Hop,
    Link,
    Mark,
    Named,
    Not,
    Own,
    Unknown,
    both,
    conjuncts,
    intersection,
    rewrite,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.clauses import asks_when, describes_state, is_inverted, is_reduced
from qa_engine.planner.meanings.domain import Domain, add, as_name, as_noun, is_bare, is_loose_title, is_plain, refund
from qa_engine.planner.meanings.restriction import people_of, restrict, without_preposition
from qa_engine.planner.meanings.verbs import stranded
from qa_engine.planner.phrases import (
    HAVE,
    Amount,
    Condition,
    Coordination,
    Fit,
    Frame,
    Keyword,
    Meanings,
    Name,
    Noun,
    Phrase,
    Preposition,
    Pronoun,
    Quality,
    Role,
    Sense,
    Verb,
    We,
    core_of,
    fit_of,
    is_negated,
    joiner_of,
    plus,
    ranked_hop,
    rule,
    subject_of,
    with_core,
)


@rule
def pronoun(domain: Domain, word: str) -> Meanings[Phrase]:
    links = domain.links
    animate = word in ("anyone", "everyone", "nobody", "who") and links.animate & links.domain
    nodes = Every(links.animate if animate else links.labels)
    if word == "we":
        yield We(nodes), FREE
    else:
        yield (
            Pronoun(nodes, quantifier="no" if word in ("nobody", "nothing") else None, whole=word.startswith("every")),
            FREE,
        )


@rule
def pronoun_else(domain: Domain, word: str) -> Meanings[Phrase]:
    yield from ((add(phrase, Mark(phrase.labels, "else")), cost) for phrase, cost in pronoun(domain, word))


@rule
def other(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield add(phrase, Mark(phrase.labels, "other")), FREE


@rule
def ever(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if not (phrase.is_name or isinstance(phrase, We)) and phrase.labels & domain.links.titled:
        yield add(phrase, Mark(phrase.labels, "ever")), FREE


@rule
def whole_name(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    yield (name.recast(Name, fit=Fit.KEYWORD), costs.BARE_KEYWORD) if isinstance(name, Keyword) else (name, FREE)


@rule
def bare(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if _can_be_ranked(phrase):
        counted = type(phrase) is Noun and not (phrase.plural or phrase.modified or phrase.ranking)
        yield phrase, costs.NO_ARTICLE.when(counted and isinstance(phrase.set, Every))


def _can_be_ranked(phrase: Phrase) -> bool:
    """ "Top" needs a link that has a rank."""
    return phrase.top is None or bool((isinstance(phrase, Role) and phrase.link.rank) or ranked_hop(phrase.set))


@rule
def determined(domain: Domain, determiner: str, phrase: Phrase) -> Meanings[Phrase]:
    if (
        isinstance(phrase, We)
        or phrase.quantifier
        or (determiner == "a" and phrase.ranking)
        or not _can_be_ranked(phrase)
        or (determiner == "every" and isinstance(phrase, Noun) and phrase.headless)
    ):
        return
    if phrase.is_name and determiner == "no":
        yield replace(phrase, quantifier="no"), costs.A_NAME
    elif phrase.is_name:
        marked = replace(phrase, whole=True) if fit_of(phrase) is Fit.ORDINARY else phrase
        yield marked, _before_name(domain, determiner, phrase)
    elif determiner == "the" or (determiner == "this" and phrase.is_postmodified):
        cost = costs.THIS_DESCRIPTION.when(determiner == "this" and not phrase.plural)
        yield _definite(phrase, by_itself=determiner == "the"), cost + costs.BARE_DEFINITE.when(is_bare(domain, phrase))
    elif determiner != "this":
        quantifier = None if determiner == "a" else determiner
        yield replace(phrase, top=None, whole=False, quantifier=quantifier), costs.EACH.when(determiner == "each")


def _before_name(domain: Domain, determiner: str, name: Phrase) -> Cost:
    if name.labels & set(domain.links.schema.prefer_after_the) and (back := refund(name, costs.MOST_STRAIN)):
        return back.times(2)  # "the Jordan" is the river
    if determiner == "the":
        # "The Eli who reports to Bo" is one of several, and nobody says "the Eli" of the only one.
        is_chosen = name.is_postmodified and any(isinstance(x, Named) and x.nodes[1:] for x in conjuncts(name.set))
        return costs.CONFIRMED_NAME.times(costs.MODIFIED_NAME.strain).when(is_chosen)
    return costs.A_TITLE if is_loose_title(domain, name) else costs.A_NAME


def _definite(phrase: Phrase, by_itself: bool) -> Phrase:
    if phrase.plural:
        return replace(phrase, whole=True)
    if by_itself and isinstance(phrase, Role) and isinstance(phrase.set, Every) and not phrase.ranking:
        return replace(phrase, definite=True)
    return _as_one(replace(phrase, particular=True))


def _as_one(phrase: Phrase) -> Phrase:
    """ "The ticket titled X" is one ticket, though "a ticket titled X" may be any."""
    parts = conjuncts(phrase.set)
    if not any(isinstance(part, Named) for part in parts):
        return phrase
    nodes = intersection(phrase.labels, (replace(x, together=False) if isinstance(x, Named) else x for x in parts))
    one = replace(phrase, set=nodes, modified=phrase.modified if conjuncts(nodes)[1:] else "")
    return one if isinstance(one, Role) else as_name(one)


@rule
def predetermined(domain: Domain, determiner: str, phrase: Phrase) -> Meanings[Phrase]:
    """ "All of the teams", "any of Ada's projects", "the 50 states"."""
    if phrase.quantifier is not None:
        if (
            isinstance(phrase.quantifier, Amount)
            and phrase.quantifier.operator == "="
            and determiner in ("the", "every")
        ):
            yield replace(phrase, quantifier=None), costs.COUNTED_NOUN
    elif determiner == "the" and (phrase.ranking or phrase.top):
        yield phrase, FREE
    elif isinstance(phrase, Coordination) and determiner in (("a", "no", "every") if phrase.is_name else ("no",)):
        yield replace(phrase, joiner={"a": "or", "no": "neither", "every": "both"}[determiner]), FREE
    elif isinstance(phrase, Name) and not phrase.plural:
        yield from _of_a_group(domain, determiner, phrase)
    elif phrase.plural and determiner not in ("the", "this"):
        quantifier = None if determiner == "a" else determiner
        some = phrase.recast(Noun) if determiner == "a" and isinstance(phrase, Name) else phrase  # "any of them"
        yield (
            replace(some, quantifier=quantifier, whole=False),
            (costs.EACH + costs.EACH_OF).when(determiner == "each"),
        )


def _of_a_group(domain: Domain, determiner: str, group: Name) -> Meanings[Phrase]:
    """ "None of Loom", "the whole of Loom"."""
    for people, cost in people_of(domain, group):
        if determiner == "no":
            yield replace(people, quantifier="no"), cost
        elif determiner == "every":
            yield replace(people, quantifier="every"), cost + costs.A_NAME


@rule
def possessed(domain: Domain, owner: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if owner.quantifier == "no" and not phrase.is_name:
        return
    if isinstance(owner, Pronoun) and owner.modified == "before" and not (owner.plural or owner.ranking):
        return  # "the Oslo one's" is one of some that the question has not named
    if isinstance(phrase, We) or isinstance(owner, We) or (owner.is_postmodified and not owner.is_name):
        return
    for result, cost in restrict(domain, phrase, replace(HAVE, subject=owner)):
        for checked, _ in bare(domain, replace(result, modified=phrase.modified or "before", whole=phrase.plural)):
            yield checked, cost + costs.POSSESSED_NAME.when(phrase.is_name)


@rule
def name_and_pronoun(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    """ "Ada she works on"."""
    if name.is_name and isinstance(name.set, Named):
        yield name, costs.INVERTED


@rule
def own_relative(domain: Domain, phrase: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "A project that they work on", where "they" are the subject of the main verb."""
    core = core_of(predicate)
    if (
        not (isinstance(phrase, Noun | Pronoun) and isinstance(core, Verb))
        or core.object
        or core.adjuncts
        or core.stranded
    ):
        return
    for sense in without_preposition(core):
        if sense.link is not None and (labels := sense.link.objects & phrase.labels):
            own = Own(labels, sense.link, presupposed=False)
            described = add(phrase, Not(labels, own) if is_negated(predicate) else own)
            yield replace(described, modified="after"), sense.cost + costs.OWN_SUBJECT


@rule
def own_role(domain: Domain, noun: Phrase) -> Meanings[Phrase]:
    """ "Their assignee", where "they" are the subject of the verb."""
    if isinstance(noun, Role) and isinstance(noun.set, Every) and not noun.ranking:
        yield Noun(Own(noun.labels, noun.link.inverse)), costs.OWN_SUBJECT


@rule
def own_noun(domain: Domain, noun: Phrase) -> Meanings[Phrase]:
    """ "Their own team"."""
    if isinstance(noun, Noun) and not isinstance(noun, Role) and isinstance(noun.set, Every) and not noun.ranking:
        for link in domain.links.implied(domain.links.domain, noun.labels):
            if not noun.plural and link.forward and not link.subjects & link.objects:
                yield Noun(Own(noun.labels, link)), costs.OWN_SUBJECT


@rule
def free_relative(domain: Domain, word: str, condition: Condition) -> Meanings[Phrase]:
    """ "Whoever owns Atlas"."""
    if (not is_reduced(condition) or subject_of(condition)) and not is_inverted(condition):
        for phrase, _ in pronoun(domain, word):
            yield from ((as_noun(x), cost) for x, cost in modified_by(domain, phrase, condition))


def modified_by(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    if isinstance(phrase, We) or isinstance(phrase.set, Unknown):
        return
    if asks_when(condition) and (phrase.is_name or phrase.modified == "by state"):
        return
    core = core_of(condition)
    if phrase.is_name and isinstance(core, Frame) and not (core.subject or core.object or core.adjuncts):
        return
    cost = _of_modifying(domain, phrase, core)
    modified = "by state" if describes_state(domain, condition) else "after"
    for result, extra in restrict(domain, phrase, condition):
        if not phrase.is_name or (result.ranking is None and result.set != phrase.set):
            yield replace(result, modified=modified), cost + extra


def _of_modifying(domain: Domain, phrase: Phrase, condition: Condition) -> Cost:
    if not phrase.is_name:
        return costs.SECOND_MODIFIER.when(phrase.is_postmodified)
    is_namesake = isinstance(phrase.set, Named) and phrase.set.nodes[1:] and phrase.labels <= domain.links.personal
    says_which = is_namesake and isinstance(condition, Preposition) and condition.word == "from"  # "Eli from Loom"
    return costs.MODIFIED_NAME.when(not says_which)


@rule
def reduced_relative(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    if is_reduced(condition) and not (
        phrase.is_name and isinstance(condition, Quality) and describes_state(domain, condition)
    ):
        yield from modified_by(domain, phrase, condition)


@rule
def relative_clause(domain: Domain, phrase: Phrase, condition: Condition) -> Meanings[Phrase]:
    return modified_by(domain, phrase, condition)


@rule
def contact_clause(domain: Domain, phrase: Phrase, gapped: Condition) -> Meanings[Phrase]:
    core = core_of(gapped)
    if isinstance(core, Quality):
        yield from modified_by(domain, phrase, gapped)
    elif isinstance(core, Frame) and core.subject is not None and (core is not gapped or core.form != "state"):
        titled = core.subject.is_name and core.subject.labels <= domain.links.titled
        yield from (
            () if core.inverted else plus(costs.TITLE_AS_SUBJECT.when(titled), modified_by(domain, phrase, gapped))
        )


@rule
def infinitive_relative(domain: Domain, phrase: Phrase, frame: Frame) -> Meanings[Phrase]:
    if frame.form in ("base", "past") and phrase.ranking is not None:
        yield from modified_by(domain, phrase, frame)


@rule
def deep(domain: Domain, depth: Depth, phrase: Phrase) -> Meanings[Phrase]:
    if isinstance(phrase, Role) or (phrase.is_noun and not phrase.modified):
        yield replace(phrase, depth=depth), costs.DEPTH_BEFORE_NOUN.when(not isinstance(phrase, Role))


@rule
def deep_after(domain: Domain, phrase: Phrase, depth: Depth) -> Meanings[Phrase]:
    """ "Dependencies of X, direct only"."""
    if isinstance(phrase, Role):
        yield replace(phrase, depth=depth), costs.LATE_DEPTH
        return
    chained = [
        x for x in conjuncts(phrase.set) if isinstance(x, Hop) and x.link.table and x.link.table.chain != "never"
    ]
    if len(chained) == 1:
        yield (
            replace(phrase, set=rewrite(phrase.set, lambda x: replace(x, depth=depth) if x == chained[0] else x)),
            costs.LATE_DEPTH,
        )


@rule
def current(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield phrase, costs.IDLE_WORD


@rule
def shared(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if isinstance(phrase, Role):
        yield replace(phrase, jointly=True), FREE


@rule
def shared_by(domain: Domain, phrase: Phrase, owners: Phrase) -> Meanings[Phrase]:
    if joiner_of(owners) in ("and", "both"):
        yield from possessed(domain, replace(owners, joiner="both"), phrase)


@rule
def same_as(domain: Domain, noun: Phrase, rival: Phrase) -> Meanings[Phrase]:
    """ "The same manager as Ada"."""
    if noun.is_noun and is_plain(rival):
        for phrase, cost in restrict(domain, noun, replace(HAVE, subject=rival)):
            same = add(phrase, Mark(phrase.labels, "same"))
            yield same.recast(Role, link=noun.link) if isinstance(noun, Role) else same, cost


@rule
def by_ability(domain: Domain, people: Phrase, link: Link, preposition: Frame, topic: Phrase) -> Meanings[Phrase]:
    """ "People by their expertise in Kafka"."""
    if link.rank:
        yield from modified_by(domain, people, Verb((Sense(link),), "state", object=topic, marked=True))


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
    if phrase.depth == "direct" or (phrase.modified == "before" and phrase.is_noun):
        yield phrase, costs.IDLE_WORD


@rule
def whichever(domain: Domain, phrase: Phrase, predicate: Condition) -> Meanings[Phrase]:
    return modified_by(domain, phrase, predicate)


@rule
def other_than(domain: Domain, named: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if named.labels & phrase.labels:
        yield from other(domain, add(phrase, Not(phrase.labels & named.labels, named.set)))


@rule
def wh_other_than(domain: Domain, word: str, named: Phrase) -> Meanings[Phrase]:
    for phrase, _ in pronoun(domain, word):
        yield from other_than(domain, named, phrase)


@rule
def top_of_chain(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """ "At the top of Bo's management chain"."""
    match conjuncts(phrase.set):
        case [Hop(depth="chain", link=link)] if not link.forward:
            yield (
                Noun(both(phrase.set, Not(phrase.labels, Hop(phrase.labels, link.inverse, Every(phrase.labels))))),
                FREE,
            )
