"""Rules for what an earlier sentence brings up, and for a later one that takes back a word of the question."""

from msgspec.structs import replace

from qa_engine.forms import (
    Every,
    Head,
    HeadOfSet,
    Hop,
    Mark,
    Named,
    Not,
    Referent,
    Set,
    Several,
    Test,
    Unknown,
    Values,
    Whether,
    conjuncts,
    narrow,
    properties_of,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.meanings.domain import Domain, add, as_noun, is_plain
from qa_engine.planner.meanings.hops import date_of
from qa_engine.planner.meanings.nouns import pronoun
from qa_engine.planner.meanings.questions import ask_subject, asked_for, asking_for
from qa_engine.planner.meanings.reasons import Clause, reason_of
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.meanings.sequels import asked_after, referring_to, with_part
from qa_engine.planner.meanings.yes_no import ask_whether_embedded
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Name,
    Noun,
    Period,
    Phrase,
    Quality,
    core_of,
    is_negated,
    plus,
    rule,
)


@rule
def described_in_remark(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """ "I have to meet ADA'S REPORTS." A name by itself needs no rule, and "some people" are nobody in particular."""
    anchored = any(isinstance(x, Named) for x in walk(phrase.closed()))
    if anchored and (phrase.is_noun or phrase.is_postmodified):
        confirming = costs.MODIFIED_NAME.strain if phrase.is_name else 0
        yield phrase, costs.CONFIRMED_NAME.times(costs.TOPIC_FIRST.strain + 1 + confirming)


@rule
def someone_who(domain: Domain, word: str, predicate: Condition) -> Meanings[Phrase]:
    """ "Someone wrote the runbook." """
    for someone, _ in pronoun(domain, word) if word in ("anyone", "anything") else ():
        yield from ((as_noun(x), cost) for x, cost in restrict(domain, someone, predicate))


@rule
def brought_up(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "KLN-1 blocks a ticket" brings up that ticket."""
    core = core_of(predicate)
    if not subject.is_name or is_negated(predicate) or not isinstance(core, Frame) or core.object is None:
        return
    for claim, cost in ask_whether_embedded(domain, subject, predicate):
        if isinstance(claim, Whether) and isinstance(claim.subject, Named) and (found := asked_after(domain, claim)):
            yield Noun(found.of), cost + costs.MORE_SPECIFIC


@rule
def brought_up_next(domain: Domain, earlier: Phrase, subject: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "Take KLN-1's project. It has an owner." """
    if not isinstance(subject.set, Referent) or not is_plain(earlier) or is_negated(predicate):
        return
    for claim, cost in ask_whether_embedded(domain, subject, predicate):
        if (found := asked_after(domain, claim)) and (filled := referring_to(earlier.closed(), found)):
            yield from [(Noun(filled.of), cost)] if isinstance(filled, type(found)) else []


@rule
def ask_antecedent(domain: Domain, phrase: Phrase, word: str) -> Meanings[Head]:
    """ "Ada's manager, who is that?" """
    if phrase.is_noun and any(isinstance(x, Named) for x in walk(phrase.closed())):
        yield from ((head, cost + costs.TOPIC_FIRST) for head, cost in asked_for(phrase))


@rule
def ask_wanted(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    """ "The auditor wants the undocumented decisions." """
    if phrase.is_noun and phrase.plural:
        yield from plus(costs.FRAGMENT, asked_for(phrase))


@rule
def ask_candidates(domain: Domain, condition: Condition) -> Meanings[Head]:
    """ "We need interviewers from Loom." """
    return asking_for(domain, Noun(Every(domain.links.personal)), condition, cost=costs.FRAGMENT)


@rule
def ask_fitting(domain: Domain, wh: Phrase) -> Meanings[Head]:
    """ "It has to be someone in Oslo. Who fits?" The other sentences have to say what it takes."""
    labels = domain.links.personal if wh.labels == domain.links.animate else wh.labels
    if labels != domain.links.labels:
        yield from plus(costs.IDLE_PHRASE, asked_for(add(as_noun(wh), Mark(labels, "fitting"))))


@rule
def ask_who_else(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Bo works on Anvil. Who else does?" """
    if subject.is_name and is_plain(subject):
        others = Noun(Not(subject.labels, subject.closed()))
        yield from plus(costs.TOPIC_FIRST, ask_subject(domain, others, predicate))


@rule
def ask_why_of(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    """ "Ada made a decision about glazing. Why?" """
    return plus(costs.TOPIC_FIRST, reason_of(domain, Clause(phrase, None)))


@rule
def ask_when_of(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    """What was done to a thing has the thing's own date only if that is the link's."""
    dates = {date_of(domain, x.link) for x in conjuncts(phrase.set) if isinstance(x, Hop)} - {None}
    for on_subject, measure in filter(None, dates if len(dates) == 1 else ()):
        yield from [(Values(phrase.closed(), measure), costs.TOPIC_FIRST)] if on_subject else []


@rule
def corrected(domain: Domain, head: Head, *said: object) -> Meanings[Head]:
    """ "Who reports to Ada? Sorry, to Bo." The one name, value or date of its kind gives way."""
    for old, new in _amendments(head, said[-1]):
        yield with_part(head, old, new), costs.CORRECTION


@rule
def asked_likewise(domain: Domain, head: Head, *said: object) -> Meanings[Head]:
    """ "Who leads Loom? And Kiln Works?" """
    for again, cost in corrected(domain, head, *said) if isinstance(head, HeadOfSet) else ():
        yield Several((head, again)), cost


def _amendments(head: Head, said: object) -> list[tuple[Set, Set]]:
    pairs = [(old, new) for old in dict.fromkeys(walk(head)) if isinstance(old, Set) for new in _in_place_of(old, said)]
    return [(old, narrow(new, old.labels)) for old, new in pairs] if len(pairs) == 1 else []


def _in_place_of(old: Set, said: object) -> list[Set]:
    match old, said:
        case Test(operator="within", value=(str(), str())), Period():
            return [replace(old, value=(said.first, said.after_last))]
        case Test(), Quality():
            return [x for x in said.options if x.labels & old.labels and properties_of(x) == properties_of(old)]
        case Named() | Unknown(), Name(plural=False) if old.labels & said.labels:
            return [said.closed()]
    return []
