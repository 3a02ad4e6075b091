"""Rules for whole questions that ask for nodes or a count."""

from msgspec.structs import replace

from qa_engine.forms import (
    Connection,
    Count,
    Every,
    Head,
    Help,
    Hop,
    Mark,
    Nodes,
    Referent,
    Summary,
    Unknown,
    Values,
    both,
    conjuncts,
    narrow,
    nodes_of,
    type_of,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.clauses import agreement
from qa_engine.planner.meanings.domain import (
    Domain,
    add,
    anything,
    fitting,
    is_loose_title,
    is_plain,
    is_quantity,
)
from qa_engine.planner.meanings.relatives import fronted_identity, fronted_relative, whose
from qa_engine.planner.meanings.restriction import restrict_all
from qa_engine.planner.meanings.verbs import effect, marked_by
from qa_engine.planner.phrases import (
    Condition,
    Fit,
    Frame,
    Have,
    Identity,
    Meanings,
    Name,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Ranking,
    Role,
    Scales,
    Sense,
    Superlative,
    Verb,
    core_of,
    fit_of,
    is_negated,
    joiner_of,
    plus,
    rule,
    with_core,
)


def asked_for(phrase: Phrase) -> Meanings[Head]:
    nodes = phrase.closed()
    if is_plain(phrase) and not (isinstance(phrase, Pronoun) and all(isinstance(x, Mark) for x in conjuncts(nodes))):
        yield Count(nodes) if phrase.counted else Nodes(nodes), costs.OPEN_ROLE.when(isinstance(phrase, Role))


def asking_for(domain: Domain, wh: Phrase, *conditions: Condition, cost: Cost = FREE) -> Meanings[Head]:
    for phrase, extra in restrict_all(domain, wh, conditions):
        # "Who" is a person sooner than a team, and "what" sooner anything else.
        personal = phrase.labels & domain.links.personal
        unfitting = (
            not personal
            if wh.labels == domain.links.animate
            else wh.labels == domain.links.labels and personal == phrase.labels
        )
        extra += costs.UNFITTING_WH.when(unfitting and isinstance(wh, Pronoun))
        yield from ((head, cost + extra) for head, _ in asked_for(phrase))


@rule
def ask_subject(domain: Domain, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    core = core_of(predicate)
    bare_wh = isinstance(wh, Pronoun) and isinstance(wh.set, Every) and not is_negated(predicate)
    if bare_wh and isinstance(core, Identity):
        yield from ask_identity(domain, wh, core.phrase)
        return
    for cost in agreement(None, predicate):
        yield from asking_for(domain, wh, predicate, cost=cost)
    if bare_wh and isinstance(core, Frame) and wh.labels <= domain.links.animate:
        yield from _doer_as_text(core)


def _doer_as_text(frame: Frame) -> Meanings[Head]:
    """ "Who reported it", where the graph holds a name as text and no edge."""
    if frame.object is not None and frame.object.is_name and not frame.adjuncts:
        for scale in (x.scale for x in frame.senses if x.scale and type_of(x.scale.measure) == "text"):
            if nodes := frame.object.within(scale.labels):
                yield Values(nodes, scale.measure), costs.IMPLIED_PROPERTY


@rule
def ask_identity(domain: Domain, wh: Phrase, phrase: Phrase) -> Meanings[Head]:
    if not isinstance(wh, Pronoun) or not isinstance(wh.set, Every) or wh.ranking:
        return
    asks_who = wh.labels <= domain.links.animate
    if isinstance(phrase.set, Referent) or (
        isinstance(phrase, Name) and phrase.anaphoric and asks_who and not phrase.labels <= domain.links.personal
    ):
        return
    if isinstance(phrase, Name):
        asks_what = not wh.labels <= domain.links.animate and not phrase.labels <= domain.links.personal
        described = list(domain.scales_named_by("description", phrase.labels)) if asks_what else []
        if described and not isinstance(phrase.set, Unknown):
            yield Values(phrase.closed(), described[0].measure), costs.NAME_ALONE
        elif phrase.labels & wh.labels:
            yield from plus(costs.NAME_ALONE, ask_summary(domain, phrase))
    elif phrase.labels & wh.labels:
        yield from asked_for(replace(phrase, set=narrow(phrase.set, wh.labels)))


@rule
def ask_identity_tersely(domain: Domain, wh: Phrase, phrase: Phrase) -> Meanings[Head]:
    if not any(isinstance(part, Unknown) for part in conjuncts(phrase.set)):
        yield from plus(costs.NAME_WITHOUT_VERB.when(phrase.is_name), ask_identity(domain, wh, phrase))


@rule
def ask_identity_in_place(domain: Domain, phrase: Phrase, wh: Phrase) -> Meanings[Head]:
    if isinstance(wh, Pronoun):
        return ask_identity(domain, wh, phrase)
    return asking_for(domain, wh, Identity(phrase))


@rule
def ask_object(domain: Domain, wh: Phrase, gapped: Condition) -> Meanings[Head]:
    # "Which is the person with most tickets assigned" does not ask what that person is assigned.
    core = core_of(gapped)
    doubtful = (
        isinstance(wh, Pronoun)
        and isinstance(core, Frame)
        and core.form == "state"
        and not (core.marked or core.stranded)
    )
    return asking_for(domain, wh, gapped, cost=costs.DOUBTFUL_GAP.when(doubtful))


@rule
def ask_in_place(domain: Domain, gapped: Condition, wh: Phrase) -> Meanings[Head]:
    return asking_for(domain, wh, gapped)


@rule
def ask_plain(domain: Domain, wh: Phrase) -> Meanings[Head]:
    return asked_for(wh)


@rule
def ask_fronted(
    domain: Domain, preposition: Frame, wh: Phrase, kind: str | None, subject: Phrase, predicate: Condition | None
) -> Meanings[Head]:
    for gapped, cost in fronted_relative(domain, preposition, kind, subject, predicate):
        yield from asking_for(domain, wh, gapped, cost=cost)


@rule
def ask_fronted_inverted(
    domain: Domain, preposition: Frame, wh: Phrase, kind: str | None, verb: Frame, subject: Phrase
) -> Meanings[Head]:
    if verb.object is None and isinstance(verb, Verb):
        yield from plus(costs.INVERTED, ask_fronted(domain, preposition, wh, kind, subject, verb))


@rule
def ask_fronted_identity(
    domain: Domain, preposition: Frame, wh: Phrase, subject: Phrase, role: Phrase
) -> Meanings[Head]:
    for gapped, cost in fronted_identity(domain, preposition, subject, role):
        yield from asking_for(domain, wh, gapped, cost=cost)


@rule
def ask_possessor(domain: Domain, wh: Phrase, possessed: Phrase, predicate: Condition) -> Meanings[Head]:
    if wh.is_noun and isinstance(possessed, Role) and not wh.modified:
        for condition, cost in whose(domain, possessed, predicate):
            yield from asking_for(domain, wh, condition, cost=cost + costs.POSSESSOR)


@rule
def ask_whose(domain: Domain, possessed: Phrase, predicate: Condition) -> Meanings[Head]:
    for condition, cost in whose(domain, possessed, predicate):
        yield from asking_for(domain, anything(domain.links.animate), condition, cost=cost)


def _among(domain: Domain, wh: Phrase, choices: Phrase, predicate: Condition, cost: Cost = FREE) -> Meanings[Head]:
    if is_plain(choices) and (choices.plural or isinstance(choices, Pronoun)) and (nodes := choices.within(wh.labels)):
        for extra in agreement(None, predicate):
            yield from asking_for(domain, add(wh, nodes), predicate, cost=cost + extra)


@rule
def ask_among_first(domain: Domain, choices: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    return _among(domain, wh, choices, predicate)


@rule
def ask_choice(domain: Domain, wh: Phrase, predicate: Condition, choices: Phrase) -> Meanings[Head]:
    if joiner_of(choices) in ("or", "and") and choices.is_name:
        yield from _among(domain, wh, choices, predicate, costs.CHOICE_WITH_AND.when(joiner_of(choices) == "and"))


@rule
def ask_choice_first(domain: Domain, choices: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Bellows or Tongs: which has more tickets?" """
    if joiner_of(choices) in ("or", "and") and choices.is_name:
        yield from _among(domain, wh, choices, predicate)


@rule
def ask_whose_idea(domain: Domain, deed: Phrase) -> Meanings[Head]:
    for link in domain.links.implied(domain.links.personal, deed.labels):
        if link.table and link.table.dated:
            yield Nodes(Hop(link.subjects, link, deed.closed())), costs.DEED


@rule
def ask_which_of(domain: Domain, kind: str, choices: Phrase, superlative: Superlative) -> Meanings[Head]:
    if joiner_of(choices) == "or":
        yield from asking_for(domain, Noun(choices.closed()), superlative)


@rule
def ask_with_setting(
    domain: Domain, preposition: Frame, place: Phrase, wh: Phrase, predicate: Condition
) -> Meanings[Head]:
    """ "In Loom, who knows about glazing?" """
    if fit_of(place) is Fit.ORDINARY or (preposition.word == "about" and wh.labels <= domain.links.animate):
        return
    for cost in agreement(None, predicate):
        yield from asking_for(domain, wh, replace(preposition, object=place), predicate, cost=cost + costs.FRONTED)


@rule
def ask_dated_first(domain: Domain, when: Condition, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    core = core_of(predicate)
    if isinstance(core, Verb) and isinstance(when, Period):
        dated = with_core(predicate, replace(core, adjuncts=(*core.adjuncts, when)))
        yield from asking_for(domain, wh, dated) if core.subject else ask_subject(domain, wh, dated)


@rule
def ask_effect(domain: Domain, failing: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    if isinstance(core := core_of(predicate), Frame):
        for frame, _ in effect(domain, core, failing):
            yield from ask_subject(domain, wh, with_core(predicate, frame))


@rule
def ask_for_help(domain: Domain, subject: Phrase, wh: Phrase, frame: Frame) -> Meanings[Head]:
    if frame.object is None:
        senses = tuple(x for x in marked_by(frame, "with") if x.link and x.link.table and x.link.table.consulted)
        yield from asking_for(domain, wh, replace(frame, senses=senses, object=subject, marked=True))


@rule
def ask_whom_to_consult(domain: Domain, preposition: Frame, subject: Phrase) -> Meanings[Head]:
    if preposition.word in ("about", "on", "for"):
        senses = tuple(Sense(x) for x in domain.links.all if x.table and x.table.consulted)
        yield from asking_for(
            domain, anything(domain.links.animate), Verb(senses, "state", object=subject, marked=True)
        )


@rule
def ask_fragment(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if any(isinstance(part, Unknown) for part in conjuncts(phrase.set)) or is_loose_title(domain, phrase):
        return
    if isinstance(phrase, Name):
        heads = ask_summary(domain, phrase) if phrase.modified != "by state" else iter(())
        yield from (
            (replace(head, bare=True), cost + costs.NAME_ALONE) for head, cost in heads if isinstance(head, Summary)
        )
    else:
        yield from asked_for(phrase)


@rule
def ask_missing_object(domain: Domain, gapped: Condition) -> Meanings[Head]:
    core = core_of(gapped)
    if isinstance(core, Frame) and core.subject is not None and core.subject.is_name and not isinstance(core, Have):
        yield from asking_for(domain, anything(domain.links.domain), gapped, cost=costs.FRAGMENT)


@rule
def ask_missing_subject(domain: Domain, frame: Frame) -> Meanings[Head]:
    if frame.object is not None and frame.object.is_name and isinstance(frame, Verb) and frame.form != "base":
        yield from asking_for(domain, anything(domain.links.domain), frame, cost=costs.FRAGMENT)


@rule
def ask_count(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if phrase.is_noun or (isinstance(phrase, Pronoun) and phrase.modified):
        yield from asked_for(replace(phrase, counted=True, top=None))


@rule
def ask_sorted(domain: Domain, phrase: Phrase, scales: Scales) -> Meanings[Head]:
    for scale in fitting(scales if phrase.ranking is None else (), phrase.labels):
        highest = is_quantity(scale.measure)
        yield from asked_for(
            replace(phrase, set=narrow(phrase.set, scale.labels), ranking=Ranking(scale.measure, highest, 0))
        )


@rule
def ask_summary(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if phrase.is_name and is_plain(phrase):
        yield Summary(phrase.closed()), costs.LOOSE_OVERVIEW.when(is_loose_title(domain, phrase))
    else:
        yield from asked_for(phrase)


@rule
def ask_connection(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Head]:
    if isinstance(first, Name) and isinstance(second, Name):
        yield Connection(first.closed(), second.closed()), FREE


@rule
def ask_help(domain: Domain) -> Meanings[Head]:
    yield Help(), FREE


@rule
def ever_question(domain: Domain, head: Head) -> Meanings[Head]:
    if nodes := nodes_of(head):
        yield replace(head, of=both(nodes, Mark(nodes.labels, "ever"))), costs.SEQUEL


@rule
def ask_possessor_inside(domain: Domain, possessed: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "The decisions of which projects were rejected?" """
    for condition, cost in whose(domain, possessed, predicate):
        yield from asking_for(domain, wh, condition, cost=cost + costs.FRONTED)
