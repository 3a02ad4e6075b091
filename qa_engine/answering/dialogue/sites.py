"""The places in a logical form at which a follow-up can change it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.forms import (
    And,
    Best,
    Compare,
    Connection,
    Count,
    Difference,
    Form,
    Head,
    HeadOfSet,
    Hop,
    Named,
    Nodes,
    Not,
    OfValues,
    Set,
    Several,
    Share,
    Strength,
    Summary,
    Tally,
    Unknown,
    Whether,
    both,
    conjuncts,
    either,
    intersection,
    rewrite,
    walk,
)
from qa_engine.forms.algebra import F
from qa_engine.forms.links import Links
from qa_engine.planner.finishing import finish
from qa_engine.planner.meanings.requirements import is_particular
from qa_engine.planner.phrases import ranked_hop


class Site(NamedTuple):
    nodes: Set
    put: Callable[[Set], Head]  # the whole form with another set in this place
    is_open: bool  # a further condition can be put on it
    put_ranked: Callable[[Set], Head]  # the same, in place of its ranking too


def sites(head: Head) -> Iterator[Site]:
    """What is asked for comes first."""
    match head:
        case Share(part=part, whole=whole):
            rest = intersection(part.labels, (x for x in conjuncts(part) if x not in conjuncts(whole)))
            yield from _within(whole, lambda x: replace(head, part=both(x, rest), whole=x), True)
            yield from _within(rest, lambda x: replace(head, part=both(whole, x)), False)
        case OfValues(counts=counts):
            yield from _within(counts.of, lambda x: replace(head, counts=replace(counts, of=x)), True)
        case Whether():
            yield from _within(head.of, lambda x: _claiming(head, x), not head.every)
        case Summary() | Connection():
            return
        case _ if isinstance(head, HeadOfSet):
            yield from _within(head.of, lambda x: replace(head, of=x), True)
            yield from _counted(head, lambda x: x, True)


def _claiming(head: Whether, nodes: Set) -> Whether:
    if head.every or is_particular(head.subject):
        return replace(head, of=nodes)
    kept = (x for x in conjuncts(head.subject) if x in conjuncts(nodes))
    return Whether(nodes, intersection(head.subject.labels, kept))


def _within(nodes: Set, put: Callable[[Set], Head], is_open: bool) -> Iterator[Site]:
    if isinstance(nodes, Best):
        ranked, *inner = _within(nodes.of, lambda x: put(_ranking(nodes, x)), is_open)
        yield from (ranked._replace(put_ranked=put), *inner)
        yield from _counted(nodes, put, is_open)
        return
    yield Site(nodes, put, is_open and not is_particular(nodes), put)
    for part in conjuncts(nodes):
        yield from _inside(part, _in_place_of(part, nodes, put), is_open)


def _in_place_of(part: Set, nodes: Set, put: Callable[[Set], Head]) -> Callable[[Set], Head]:
    return lambda new: put(intersection(nodes.labels, (new if x == part else x for x in conjuncts(nodes))))


def _inside(part: Set, put: Callable[[Set], Head], is_open: bool) -> Iterator[Site]:
    match part:
        case Hop():
            yield from _within(part.target, lambda x: put(replace(part, target=x)), is_open)
        case Not():
            yield from _inside(part.of, lambda x: put(replace(part, of=x)), False)
        case Best():
            yield from _within(part, put, is_open)
        case Compare():
            yield from _counted(part, put, is_open)


def _counted(form: F, put: Callable[[F], Head], is_open: bool) -> Iterator[Site]:
    if isinstance(tally := getattr(form, "measure", None), Tally):
        hop = tally.hop
        yield from _within(hop.target, lambda x: put(replace(form, measure=Tally(replace(hop, target=x)))), is_open)


def _ranking(best: Best, nodes: Set) -> Best:
    hop = ranked_hop(nodes)
    is_stale = isinstance(best.measure, Strength) and best.measure.hop not in conjuncts(nodes)
    return replace(best, labels=nodes.labels, of=nodes, measure=Strength(hop) if hop and is_stale else best.measure)


def in_every_part(head: Head, change: Callable[[Head], list[Head]]) -> list[Head]:
    """Both numbers of a difference are changed alike, and so are two questions asked at once."""
    if not isinstance(head, Several | Difference):
        return change(head)
    parts = [change(x) for x in (head.heads if isinstance(head, Several) else (head.greater, head.lesser))]
    if any(len(x) != 1 for x in parts):
        return []
    if isinstance(head, Several):
        return [Several(tuple(x[0] for x in parts))]
    return [replace(head, greater=parts[0][0], lesser=parts[1][0])]


def focus_of(head: Head | None) -> Set | None:
    """The nodes that an answer is about, which "they" stands for after it."""
    match head:
        case Several(heads=heads) if all(isinstance(x, Summary) and isinstance(x.of, Named) for x in heads):
            nodes = tuple(nodes_named(head))
            return Named(frozenset(x.label for x in nodes), nodes, together=True)
        case Several(heads=heads) if len({type(x) for x in heads}) == 1 and isinstance(heads[0], Nodes):
            return either(filter(None, map(focus_of, heads)))
        case Several(heads=[first, *_]):
            return focus_of(first)
        case Share():
            return head.part
        case OfValues():
            return head.counts.of
        case Whether(subject=subject) if is_particular(subject) or head.every:
            return subject
    if not isinstance(head, HeadOfSet) or isinstance(head, Connection):
        return None
    return next((x for x in conjuncts(head.of) if isinstance(x, Named) and not x.together), head.of)


def claims_of(head: Nodes | Count | Whether) -> Set:
    """What a question asks to be true, without what only says of whom."""
    subject = conjuncts(head.subject) if isinstance(head, Whether) else ()
    rest = [x for x in conjuncts(head.of) if x not in subject]
    return intersection(head.of.labels, rest) if subject and rest else head.of


def unsorted(nodes: Set) -> Set:
    return nodes.of if isinstance(nodes, Best) and not nodes.count else nodes


def unranked(nodes: Set) -> Set:
    return nodes.of if isinstance(nodes, Best) else nodes


def names_of(form: Form) -> list[Named | Unknown]:
    return list(dict.fromkeys(x for x in walk(form) if isinstance(x, Named | Unknown)))


def nodes_named(form: Form) -> list[EvidenceNode]:
    return [node for x in names_of(form) if isinstance(x, Named) for node in x.nodes]


def unplaced(form: F) -> F:
    """A form is the same wherever its names stood."""
    return flattened(rewrite(form, lambda x: replace(x, span=(0, 0)) if isinstance(x, Named | Unknown) else x))


def flattened(form: F) -> F:
    return rewrite(form, lambda x: intersection(x.labels, x.parts) if isinstance(x, And) else x)


def finished_like(earlier: Head, head: Head, links: Links) -> Head:
    """Hidden nodes stay out, unless the earlier question had let them in."""
    return finish(head, links) if finish(earlier, links) == earlier else flattened(head)
