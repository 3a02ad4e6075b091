"""Rules for what an earlier sentence brings up."""

from msgspec.structs import replace

from qa_engine.forms import (
    Count,
    Every,
    Head,
    Hop,
    Mark,
    Named,
    Nodes,
    Own,
    Referent,
    Values,
    Whether,
    conjuncts,
    narrow,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement
from qa_engine.planner.meanings.demands import Requirement
from qa_engine.planner.meanings.domain import Domain, add, as_noun, is_plain, sealed
from qa_engine.planner.meanings.hops import date_of
from qa_engine.planner.meanings.nouns import possessed, pronoun
from qa_engine.planner.meanings.questions import asked_for, asking_for
from qa_engine.planner.meanings.reasons import Clause, reason_of
from qa_engine.planner.meanings.requirements import required
from qa_engine.planner.meanings.restriction import people_of, restrict
from qa_engine.planner.meanings.sequels import asked_after, referring_to
from qa_engine.planner.phrases import (
    Amount,
    Condition,
    Frame,
    Meanings,
    Noun,
    Phrase,
    Pronoun,
    Role,
    core_of,
    is_negated,
    plus,
    rule,
)


@rule
def described_in_remark(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """ "I have to meet ADA'S REPORTS." A name by itself needs no rule, and "some people" are nobody in particular."""
    anchored = any(isinstance(x, Named) for x in walk(phrase.closed()))
    is_a_kind = phrase.plural and type(phrase) is Noun and bool(conjuncts(phrase.set)) and not phrase.modified
    is_chosen = phrase.is_postmodified and not phrase.labels <= domain.links.titled
    if (anchored or is_a_kind) and (phrase.is_noun or is_chosen):
        confirming = costs.MODIFIED_NAME.strain if phrase.is_name else 0
        yield phrase, costs.CONFIRMED_NAME.times(costs.TOPIC_FIRST.strain + 1 + confirming)


@rule
def someone_who(domain: Domain, word: str, predicate: Condition) -> Meanings[Phrase]:
    """ "Someone wrote the runbook." """
    for someone, _ in pronoun(domain, word) if word in ("anyone", "anything") else ():
        yield from ((as_noun(x), cost) for x, cost in restrict(domain, someone, predicate))


@rule
def brought_up(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "KLN-1 blocks a ticket" brings up that ticket, and "a designer wrote it" that designer."""
    core = core_of(predicate)
    if is_negated(predicate) or not agreement(None, predicate):
        return
    if isinstance(subject, Pronoun) and conjuncts(subject.set):
        return  # "Anybody in Oslo managed by someone in Lisbon? Who?" asks for the first
    if isinstance(subject, Noun) and (someone := _described(subject)) and not _is_anchored(someone):
        yield from plus(costs.MORE_SPECIFIC, restrict(domain, someone, predicate))
    elif isinstance(core, Frame) and core.object and not core.object.is_name and is_plain(subject):
        said = replace(core, object=None, subject=subject, marked=True)
        thing = _described(core.object)
        for found, cost in restrict(domain, thing, said) if thing else ():
            yield Noun(found.closed(), plural=found.plural), cost + costs.MORE_SPECIFIC


def _described(phrase: Phrase) -> Phrase | None:
    """In a statement, the number in "has one decision" only describes."""
    if isinstance(phrase.quantifier, Amount) and phrase.quantifier.operator == "=":
        phrase = replace(phrase, quantifier=None)
    if phrase.set == Mark(phrase.labels, "else"):
        phrase = replace(phrase, set=Every(phrase.labels))  # "depends on some others"
    return phrase if is_plain(phrase) and not (phrase.particular or phrase.whole) else None


def _is_anchored(phrase: Phrase) -> bool:
    return any(isinstance(x, Named | Referent) for x in walk(phrase.closed()))


@rule
def brought_up_by_us(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """ "We have two interns." """
    if phrase.is_noun and (some := _described(phrase)) and conjuncts(some.set):
        yield some, FREE


@rule
def brought_up_next(domain: Domain, earlier: Phrase, subject: Phrase, predicate: Condition) -> Meanings[Phrase]:
    """ "Take KLN-1's project. It has an owner." """
    for found, cost in brought_up(domain, subject, predicate) if is_plain(earlier) else ():
        if nodes := referring_to(earlier.closed(), found.closed()):
            yield Noun(nodes, plural=found.plural), cost


@rule
def stepped(domain: Domain, earlier: Phrase, step: Phrase) -> Meanings[Phrase]:
    """ "Start from KLN-1: its project, then the owning team." """
    if not (is_plain(earlier) and is_plain(step) and step.is_noun):
        return
    if nodes := referring_to(earlier.closed(), step.closed()):
        yield Noun(nodes, plural=step.plural), costs.SEQUEL
    elif isinstance(step, Role) and isinstance(step.set, Every | Own) and (step.definite or step.whole):
        for found, cost in possessed(domain, sealed(earlier), replace(step, definite=False)):
            yield Noun(found.closed(), plural=step.plural), cost + costs.SEQUEL


@rule
def ask_step(domain: Domain, earlier: Phrase, step: Phrase) -> Meanings[Head]:
    yield from ((Nodes(x.closed()), cost + costs.TOPIC_FIRST) for x, cost in stepped(domain, earlier, step))


@rule
def ask_who_is_next(domain: Domain, earlier: Phrase, word: str, step: Phrase) -> Meanings[Head]:
    if not earlier.is_name:
        yield from ask_step(domain, earlier, step)


@rule
def narrowed_antecedent(domain: Domain, phrase: Phrase, requirement: Requirement) -> Meanings[Phrase]:
    """ "Take the people in Oslo. Drop the designers." """
    is_a_group = is_plain(phrase) and (phrase.plural or phrase.whole) and not phrase.is_name
    for group, _ in [(phrase, FREE)] if is_a_group else people_of(domain, phrase):
        for head, cost in required(domain, Nodes(group.closed()), requirement):
            yield from [(Noun(head.of, plural=True), cost)] if isinstance(head, Nodes) else []


@rule
def rather_this(domain: Domain, unmeant: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    """ "Not Eli Arden, the other Eli." """
    if unmeant.is_name and phrase.is_name and unmeant.labels & phrase.labels:
        yield phrase, FREE


@rule
def how_many_of_them(domain: Domain) -> Meanings[Phrase]:
    yield Pronoun(Every(domain.links.labels), counted=True), costs.MORE_SPECIFIC


@rule
def which_of_them(domain: Domain) -> Meanings[Phrase]:
    yield Pronoun(Every(domain.links.labels)), FREE


@rule
def closed_by(domain: Domain, head: Head, wh: Phrase) -> Meanings[Head]:
    """ "... Who is left?", "... How many is that?" ask for what has been described already."""
    if not isinstance(wh.set, Every) or isinstance(wh, Role) or wh.ranking:
        return
    if isinstance(head, Whether) and not (wh.is_noun or wh.counted) and head.subject == Every(domain.links.animate):
        return  # "Has anybody written a runbook? Which one is it?" does not ask who
    if (asked := asked_after(domain, head)) and asked.of.labels & wh.labels:
        nodes = narrow(asked.of, wh.labels)
        if wh.counted or not isinstance(head, Count):
            yield Count(nodes) if wh.counted else Nodes(nodes), costs.SEQUEL.when(wh.is_noun)


@rule
def ask_antecedent(domain: Domain, phrase: Phrase, wh: Phrase) -> Meanings[Head]:
    """ "Ada's manager, who is that?" """
    if not phrase.is_name and is_plain(phrase) and conjuncts(phrase.set):
        yield from plus(costs.TOPIC_FIRST, closed_by(domain, Nodes(phrase.closed()), wh))


@rule
def ask_antecedent_itself(domain: Domain, phrase: Phrase, word: str) -> Meanings[Head]:
    return ask_antecedent(domain, phrase, Pronoun(Every(domain.links.labels)))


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
    yield from plus(costs.FITTING, asked_for(add(as_noun(wh), Mark(labels, "fitting"))))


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
def ask_someone(domain: Domain) -> Meanings[Head]:
    """ "I need a reviewer. Must know glazing." """
    return ask_fitting(domain, Noun(Every(domain.links.personal)))
