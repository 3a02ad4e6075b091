"""Rules for a subject that a remark has set, and that the question leaves unsaid."""

from msgspec.structs import replace

from qa_engine.forms import (
    Depth,
    Far,
    Head,
    HeadOfSet,
    Hop,
    Named,
    Not,
    Own,
    Referent,
    Tally,
    Unknown,
    conjuncts,
    narrow,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.meanings.requirements import described, of_a_part, of_the_set, open_hops, with_target
from qa_engine.planner.phrases import (
    HAVE,
    Meanings,
    Phrase,
    rule,
)


@rule
def about_subject(domain: Domain, subject: Phrase, head: Head) -> Meanings[Head]:
    """ "I just started on Atlas. Which tickets are open?" """
    if isinstance(head, HeadOfSet) and not any(isinstance(x, Named | Unknown | Referent) for x in walk(head)):
        yield from _within(domain, subject, head)


@rule
def about_subject_after(domain: Domain, head: Head, subject: Phrase) -> Meanings[Head]:
    return about_subject(domain, subject, head)


def _within(domain: Domain, subject: Phrase, head: HeadOfSet) -> Meanings[Head]:
    nodes = described(head)
    if isinstance(nodes, Own):
        if owner := subject.within(nodes.link.subjects):
            depth: Depth = "chain" if nodes.link.table and nodes.link.table.chain == "always" else "direct"
            yield replace(head, of=Hop(nodes.labels, nodes.link.inverse, owner, depth)), FREE
        return
    measured = {x.hop for x in walk(head) if isinstance(x, Tally | Far)} | {
        x.of for x in walk(head) if isinstance(x, Not)
    }
    unfilled = [x for x in open_hops(head) if not conjuncts(x.target) and x.target.labels & subject.labels]
    if unfilled and not measured.issuperset(unfilled):
        yield from ((with_target(head, x, narrow(subject.closed(), x.target.labels)), FREE) for x in unfilled)
    elif not subject.labels <= domain.links.personal:
        yield from _belonging_to(domain, subject, head)


def _belonging_to(domain: Domain, subject: Phrase, head: HeadOfSet) -> Meanings[Head]:
    """A group has what is asked for. A piece of work sooner has what the question counts or reaches."""
    related, is_group = replace(HAVE, subject=subject), subject.labels <= domain.links.animate
    inner = [] if is_group else [x for x in of_a_part(domain, head, related) if costs.TWO_STEPS not in x[1]]
    for result, cost in inner or of_the_set(domain, head, related):
        if is_group or costs.TWO_STEPS not in cost:
            yield result, FREE
