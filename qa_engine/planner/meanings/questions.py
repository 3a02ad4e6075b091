"""Rules for whole questions that ask for nodes or a count."""

from msgspec.structs import replace

from qa_engine.forms import (
    Connection,
    Count,
    Every,
    Head,
    Help,
    Mark,
    Named,
    Nodes,
    Referent,
    Set,
    Summary,
    Unknown,
    Values,
    both,
    conjuncts,
    narrow,
)
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner.meanings.clauses import (
    INVERTED,
    agreement,
    fronted_identity,
    fronted_relative,
    is_reduced,
    whose,
)
from qa_engine.planner.meanings.domain import Domain, add, anything, fitting, is_loose_title, is_plain
from qa_engine.planner.meanings.history import with_hidden
from qa_engine.planner.meanings.nouns import other, pronoun
from qa_engine.planner.meanings.restriction import restrict, restrict_all
from qa_engine.planner.meanings.verbs import effect, marked_by
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Identity,
    Meanings,
    Period,
    Phrase,
    Quality,
    Ranking,
    Scales,
    Superlative,
    core_of,
    is_negated,
    rule,
    with_core,
)

_FRAGMENT = 3


def asked_for(phrase: Phrase) -> Meanings[Head]:
    nodes = phrase.closed()
    if is_plain(phrase) and not (phrase.kind == "pronoun" and all(isinstance(x, Mark) for x in conjuncts(nodes))):
        yield Count(nodes) if phrase.counted else Nodes(nodes), int(phrase.role is not None)


def asking_for(domain: Domain, wh: Phrase, *conditions: Condition, cost: int = 0) -> Meanings[Head]:
    for phrase, extra in restrict_all(domain, wh, conditions):
        # "Who" is a person sooner than a team, and "what" sooner anything else.
        personal = phrase.labels & domain.links.personal
        unfitting = (
            not personal
            if wh.labels == domain.links.animate
            else wh.labels == domain.links.labels and personal == phrase.labels
        )
        yield from ((head, cost + extra + (unfitting and wh.kind == "pronoun")) for head, _ in asked_for(phrase))


@rule
def wh_pronoun(domain: Domain, word: str) -> Meanings[Phrase]:
    return pronoun(domain, word)


@rule
def wh_else(domain: Domain, word: str) -> Meanings[Phrase]:
    yield from (result for phrase, _ in pronoun(domain, word) for result in other(domain, phrase))


@rule
def wh_noun(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if isinstance(phrase.set, Named) and 1 < len(phrase.set.nodes) <= MOST_CANDIDATES and phrase.looseness <= 1:
        yield Phrase(replace(phrase.set, together=True)), 2  # "which Ada"
    elif phrase.kind == "noun" or (phrase.kind == "pronoun" and not phrase.quantifier):
        yield replace(phrase, top=None if phrase.top == 1 and not phrase.ranking else phrase.top), 0


@rule
def wh_kind(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """ "What sort of topics" asks which they are."""
    if phrase.plural or phrase.kind == "pronoun":
        yield from ((result, cost + 2) for result, cost in wh_noun(domain, phrase))


@rule
def wh_among(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if is_plain(phrase) and (phrase.plural or phrase.kind == "noun"):
        yield Phrase(phrase.closed()) if phrase.ranking or phrase.parts else replace(phrase, kind="noun"), 0


@rule
def wh_pronoun_among(domain: Domain, word: str, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.plural and phrase.labels & next(pronoun(domain, word))[0].labels:
        yield from wh_among(domain, phrase)


@rule
def wh_among_those(domain: Domain, wh: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if wh.kind == "noun" and (phrase.plural or phrase.kind == "pronoun"):
        yield from restrict(domain, wh, Identity(phrase))


@rule
def wh_count(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.kind != "name" or phrase.plural:
        yield from (
            (replace(x, counted=True, top=None), cost) for x, cost in wh_among(domain, replace(phrase, plural=True))
        )


@rule
def wh_modified(domain: Domain, wh: Phrase, condition: Condition) -> Meanings[Phrase]:
    if wh.kind == "pronoun" and is_reduced(condition):
        # "Which of the teams" asks for teams, not for what is theirs.
        partitive = isinstance(condition, Frame) and condition.word == "of"
        yield from ((phrase, cost + partitive) for phrase, cost in restrict(domain, wh, condition))


@rule
def ask_subject(domain: Domain, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    core = core_of(predicate)
    if isinstance(core, Identity) and wh.kind == "pronoun" and isinstance(wh.set, Every) and not is_negated(predicate):
        yield from ask_identity(domain, wh, core.phrase)
        return
    for cost in agreement(None, predicate):
        yield from asking_for(domain, wh, predicate, cost=cost)
    if isinstance(core, Frame) and core.object and wh.labels <= domain.links.animate and wh.kind == "pronoun":
        # "Who reported it", where the graph holds a name as text and no edge.
        scales = [x.scale for x in core.senses if x.scale and getattr(x.scale.measure, "type", None) == "text"]
        for scale in (
            scales if isinstance(wh.set, Every) and core.object.kind == "name" and not is_negated(predicate) else ()
        ):
            if not core.adjuncts and (nodes := core.object.within(scale.labels)):
                yield Values(nodes, scale.measure), 1


@rule
def ask_identity(domain: Domain, wh: Phrase, phrase: Phrase) -> Meanings[Head]:
    if wh.kind != "pronoun" or not isinstance(wh.set, Every) or wh.ranking:
        return
    asks_who = wh.labels <= domain.links.animate
    if isinstance(phrase.set, Referent) or (
        phrase.pointing and asks_who and not phrase.labels <= domain.links.personal
    ):
        return
    if phrase.kind == "name" and not phrase.parts:
        asks_what = not wh.labels <= domain.links.animate and not phrase.labels <= domain.links.personal
        described = list(domain.scales_named_by("description", phrase.labels)) if asks_what else []
        if described and not isinstance(phrase.set, Unknown):
            yield Values(phrase.closed(), described[0].measure), 1
        elif phrase.labels & wh.labels:
            yield from ((head, cost + 1) for head, cost in ask_summary(domain, phrase))
    elif phrase.labels & wh.labels:
        yield from asked_for(replace(phrase, set=narrow(phrase.set, wh.labels)))


@rule
def ask_identity_tersely(domain: Domain, wh: Phrase, phrase: Phrase) -> Meanings[Head]:
    if not any(isinstance(part, Unknown) for part in conjuncts(phrase.set)):
        yield from ((head, cost + 2 * (phrase.kind == "name")) for head, cost in ask_identity(domain, wh, phrase))


@rule
def ask_identity_in_place(domain: Domain, phrase: Phrase, wh: Phrase) -> Meanings[Head]:
    if wh.kind == "pronoun":
        return ask_identity(domain, wh, phrase)
    return asking_for(domain, wh, Identity(phrase))


@rule
def ask_object(domain: Domain, wh: Phrase, gapped: Condition) -> Meanings[Head]:
    # "Which is the person with most tickets assigned" does not ask what that person is assigned.
    core = core_of(gapped)
    doubtful = (
        wh.kind == "pronoun" and isinstance(core, Frame) and core.form == "state" and not (core.marked or core.stranded)
    )
    return asking_for(domain, wh, gapped, cost=2 * doubtful)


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
    if verb.object is None and not verb.word:
        yield from ((x, cost + INVERTED) for x, cost in ask_fronted(domain, preposition, wh, kind, subject, verb))


@rule
def ask_fronted_identity(
    domain: Domain, preposition: Frame, wh: Phrase, subject: Phrase, role: Phrase
) -> Meanings[Head]:
    for gapped, cost in fronted_identity(domain, preposition, subject, role):
        yield from asking_for(domain, wh, gapped, cost=cost)


@rule
def ask_possessor(domain: Domain, wh: Phrase, possessed: Phrase, predicate: Condition) -> Meanings[Head]:
    if wh.kind == "noun" and possessed.role is not None and not wh.modified:
        for condition, cost in whose(domain, possessed, predicate):
            yield from asking_for(domain, wh, condition, cost=cost + 2)


@rule
def ask_whose(domain: Domain, possessed: Phrase, predicate: Condition) -> Meanings[Head]:
    for condition, cost in whose(domain, possessed, predicate):
        yield from asking_for(domain, anything(domain.links.animate), condition, cost=cost)


def _among(domain: Domain, wh: Phrase, choices: Phrase, predicate: Condition, cost: int = 0) -> Meanings[Head]:
    if is_plain(choices) and (choices.plural or choices.kind == "pronoun") and (nodes := choices.within(wh.labels)):
        for extra in agreement(None, predicate):
            yield from asking_for(domain, add(wh, nodes), predicate, cost=cost + extra)


@rule
def ask_among_first(domain: Domain, choices: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    return _among(domain, wh, choices, predicate)


@rule
def ask_choice(domain: Domain, wh: Phrase, predicate: Condition, choices: Phrase) -> Meanings[Head]:
    if choices.joiner in ("or", "and") and choices.kind == "name":
        yield from _among(domain, wh, choices, predicate, int(choices.joiner == "and") * 2)


@rule
def ask_which_of(domain: Domain, kind: str, choices: Phrase, superlative: Superlative) -> Meanings[Head]:
    if choices.joiner == "or":
        yield from asking_for(domain, Phrase(choices.closed()), superlative)


@rule
def ask_with_setting(
    domain: Domain, preposition: Frame, place: Phrase, wh: Phrase, predicate: Condition
) -> Meanings[Head]:
    """ "In Payments, who knows Kafka?" """
    for cost in (
        agreement(None, predicate) if preposition.word != "about" or not wh.labels <= domain.links.animate else ()
    ):
        yield from asking_for(domain, wh, replace(preposition, object=place), predicate, cost=cost + 1)


@rule
def ask_dated_first(domain: Domain, when: Condition, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    core = core_of(predicate)
    if isinstance(core, Frame) and not core.word and isinstance(when, Period):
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
def ask_fragment(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if any(isinstance(part, Unknown) for part in conjuncts(phrase.set)) or is_loose_title(domain, phrase):
        return
    if phrase.kind == "name" and not phrase.parts:
        heads = ask_summary(domain, phrase) if phrase.modified != "by state" else iter(())
        yield from ((replace(head, bare=True), cost + 1) for head, cost in heads if isinstance(head, Summary))
    else:
        yield from asked_for(phrase)


@rule
def ask_missing_object(domain: Domain, gapped: Condition) -> Meanings[Head]:
    core = core_of(gapped)
    if isinstance(core, Frame) and core.subject is not None and core.subject.kind == "name" and core.word != "have":
        yield from asking_for(domain, anything(domain.links.domain), gapped, cost=_FRAGMENT)


@rule
def ask_missing_subject(domain: Domain, frame: Frame) -> Meanings[Head]:
    if frame.object is not None and frame.object.kind == "name" and not frame.word and frame.form != "base":
        yield from asking_for(domain, anything(domain.links.domain), frame, cost=_FRAGMENT)


@rule
def ask_count(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if phrase.kind == "noun" or (phrase.kind == "pronoun" and phrase.modified):
        yield from asked_for(replace(phrase, counted=True, top=None))


@rule
def ask_sorted(domain: Domain, phrase: Phrase, scales: Scales) -> Meanings[Head]:
    for scale in fitting(scales if phrase.ranking is None else (), phrase.labels):
        highest = getattr(scale.measure, "type", "number") == "number" or bool(getattr(scale.measure, "order", ()))
        yield from asked_for(
            replace(phrase, set=narrow(phrase.set, scale.labels), ranking=Ranking(scale.measure, highest, 0))
        )


@rule
def ask_summary(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if phrase.kind == "name" and is_plain(phrase):
        yield Summary(phrase.closed()), 2 * is_loose_title(domain, phrase)
    else:
        yield from asked_for(phrase)


@rule
def ask_connection(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Head]:
    if first.kind == second.kind == "name" and not first.parts and not second.parts:
        yield Connection(first.closed(), second.closed()), 0


@rule
def ask_help(domain: Domain) -> Meanings[Head]:
    yield Help(), 0


@rule
def ever_question(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(nodes := getattr(head, "of", None), Set):
        yield replace(head, of=both(nodes, Mark(nodes.labels, "ever"))), 1


@rule
def including_hidden(domain: Domain, head: Head, included: Phrase | Quality) -> Meanings[Head]:
    """ ", including superseded ones"."""
    if any(with_hidden(domain, anything(domain.links.labels), included)):
        yield from ((x, 0) for x, _ in ever_question(domain, head))


@rule
def ask_possessor_inside(domain: Domain, possessed: Phrase, wh: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "The decisions of which projects were rejected?" """
    for condition, cost in whose(domain, possessed, predicate):
        yield from asking_for(domain, wh, condition, cost=cost + 1)
