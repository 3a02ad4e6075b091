"""Rules for a question that leaves out what the sentence before it said: "I thought Ada owned it. Who does?" """

from qa_engine.forms import Head, Mark, Not, conjuncts
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import agreement
from qa_engine.planner.meanings.domain import Domain, add, is_plain
from qa_engine.planner.meanings.questions import ask_subject
from qa_engine.planner.meanings.reasons import Clause
from qa_engine.planner.meanings.yes_no import ask_whether_embedded
from qa_engine.planner.phrases import Condition, Meanings, Noun, Phrase, Tensed, core_of, plus, rule


@rule
def claimed(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Clause]:
    """Whether it was affirmed or denied, the question asks if it is so."""
    if subject.is_name and is_plain(subject) and agreement(None, predicate):
        yield Clause(subject, Tensed(core_of(predicate))), FREE


@rule
def ask_who_does(domain: Domain, claim: Clause, wh: Phrase) -> Meanings[Head]:
    if claim.predicate and wh.labels & claim.subject.labels:
        others = [x for x in conjuncts(wh.set) if isinstance(x, Mark)]
        wh = add(wh, Not(wh.labels, claim.subject.closed())) if others else wh
        yield from ask_subject(domain, wh, claim.predicate)


@rule
def ask_who_else(domain: Domain, claim: Clause) -> Meanings[Head]:
    """ "Bo works on Anvil. Does anyone else?" """
    return ask_who_does(domain, claim, Noun(Mark(claim.subject.labels, "else")))


@rule
def ask_whether_too(domain: Domain, claim: Clause, subject: Phrase) -> Meanings[Head]:
    """ "Bo works on Anvil. Does Ada?" """
    if (
        claim.predicate
        and subject.is_name
        and subject.labels & claim.subject.labels
        and subject.set != claim.subject.set
    ):
        yield from ask_whether_embedded(domain, subject, claim.predicate)


@rule
def ask_whether_so(domain: Domain, claim: Clause) -> Meanings[Head]:
    """ "I heard that Tongs is paused. Is it?" """
    if claim.predicate:
        yield from plus(costs.MORE_SPECIFIC, ask_whether_embedded(domain, claim.subject, claim.predicate))
