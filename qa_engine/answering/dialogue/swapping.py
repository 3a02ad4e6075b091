"""Asks the last question again, of another name."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from qa_engine.answering.dialogue import probing
from qa_engine.answering.dialogue.replies import Link
from qa_engine.answering.dialogue.sites import claims_of, finished_like, flattened, names_of, sites, unplaced, unranked
from qa_engine.answering.dialogue.state import State, Turn
from qa_engine.forms import (
    Best,
    Count,
    Grouped,
    Head,
    Hop,
    Labels,
    Named,
    Narrowed,
    Nodes,
    Not,
    Set,
    Stored,
    Strength,
    Summary,
    Test,
    Unknown,
    Values,
    Whether,
    WhyReplaced,
    both,
    conjuncts,
    either,
    intersection,
    narrow,
    rewrite,
    walk,
    with_part,
)

MOST_COMPARED = 6


def names_for(state: State, text: str) -> list[Set]:
    labels = frozenset(label for head in state.heads for x in names_of(head) for label in x.labels)
    return probing.named(state, text, labels)


def slots(head: Head) -> list[Named | Unknown]:
    """The names that another can take the place of. One that is only left out is none."""
    left_out = [x.of for x in walk(head) if isinstance(x, Not)]
    return [x for x in names_of(head) if x not in left_out and not (isinstance(x, Named) and x.nodes[MOST_COMPARED:])]


def in_place_of_its_like(state: State, names: list[Set], link: Link) -> Turn | None:
    """For a name of the same kind, wherever that stands."""
    pairs = [
        (head, old, narrow(new, _fitting(head, old)))
        for head in map(unplaced, state.heads)
        for old in slots(head)
        for new in names
        if new.labels & old.labels or (new.labels & _fitting(head, old) and not _has_like(head, names))
    ]
    heads = [swapped(head, old, _beside(head, old, new) if link == "too" else new) for head, old, new in pairs]
    if not heads:
        return None
    turn = state.going_on(heads)
    _, old, new = pairs[0]
    turn.compared = compared(state, old, new)
    turn.added = [_swapped_in(x, old, new) for x in state.added]
    turn.subject = state.subject and _swapped_in(state.subject, old, new)
    return turn


def _swapped_in(nodes: Set, old: Set, new: Set) -> Set:
    return with_part(unplaced(nodes), old, new)


def _has_like(head: Head, names: list[Set]) -> bool:
    return any(old.labels & new.labels for old in slots(head) for new in names)


def _fitting(head: Head, name: Set) -> Labels:
    """What may stand where a name does: "what does Ada own?" can be asked of a team."""
    ends = [x.link.objects for x in walk(head) if isinstance(x, Hop) and x.target == name]
    return name.labels | (frozenset.intersection(*ends) if ends else frozenset())


def _beside(head: Head, old: Set, new: Set) -> Set:
    return either([old, new]) if isinstance(head, Nodes | Count | Values) and isinstance(old, Named) else new


def swapped(head: Head, old: Set, new: Set) -> Head:
    """What was taken for granted of the old node is not of the new: "why was it rejected?", "and the other?" """
    if isinstance(head, Values) and old in conjuncts(head.of) and isinstance(head.measure, Stored):
        head = replace(head, of=intersection(old.labels, (x for x in conjuncts(head.of) if not isinstance(x, Test))))
    head = rewrite(head, lambda x: old if isinstance(x, Narrowed) and old in conjuncts(x.of) else x)
    return flattened(with_part(head, old, new))


def compared(state: State, old: Set, new: Set) -> list[str]:
    """The nodes that the question has been asked of, in order."""
    if not (isinstance(old, Named) and isinstance(new, Named)) or old.nodes[1:] or new.nodes[1:]:
        return []
    before = state.context.compared if old.nodes[0].id in state.context.compared else [old.nodes[0].id]
    return [*(x for x in before if x != new.nodes[0].id), new.nodes[0].id][-MOST_COMPARED:]


def in_place_of_a_description(state: State, names: list[Set]) -> Turn | None:
    """ "Who works on Bellows?", "and Cy?" """
    heads = [finished_like(x, y, state.links) for x in state.heads for name in names for y in _of_the_one(x, name)]
    return state.going_on(heads) if heads else None


def _of_the_one(head: Head, name: Set) -> Iterator[Head]:
    match head:
        case Nodes(of=Best(measure=measure) as best) | Values(of=Best(measure=measure) as best) if (
            best.labels & name.labels and best.count and (isinstance(head, Nodes) or head.measure == measure)
        ):
            one = narrow(name, best.labels)
            yield Values(both(one, measure.hop) if isinstance(measure, Strength) else one, measure)
        case Values() | Grouped() if head.of.labels & name.labels:
            yield Values(narrow(name, head.of.labels), head.measure)
        case Summary():
            yield Summary(name)
        case Nodes() | Count() | Whether() if head.of.labels & name.labels:
            yield from _in_an_inner_place(head, name) or [whether(head, name)]
        case _ if not isinstance(head, WhyReplaced) or head.of.labels & name.labels:
            yield from _in_an_inner_place(head, name)


def _in_an_inner_place(head: Head, name: Set) -> list[Head]:
    targets = [unranked(x.target) for x in walk(head) if isinstance(x, Hop) and conjuncts(x.target)]
    described = (x for x in sites(head) if x.nodes in targets and x.is_open and x.nodes.labels & name.labels)
    return [site.put(narrow(name, site.nodes.labels)) for site in described][:1]


def whether(head: Nodes | Count | Whether, name: Set) -> Whether:
    claims = [x for x in conjuncts(unranked(claims_of(head))) if not _is_who(x) and not probing.is_hiding(x)]
    one = narrow(name, head.of.labels)
    return Whether(intersection(one.labels, [one, *claims]), one)


def _is_who(part: Set) -> bool:
    return isinstance(part.of if isinstance(part, Not) else part, Named)


def is_spelt_as_a_name(text: str) -> bool:
    return bool(re.fullmatch(r"[\w'’-]+(?: [\w'’-]+){0,3}", text)) and not any(map(str.islower, text.split()))


def in_a_place_unknown(state: State, text: str) -> Turn | None:
    """ "Who is in Oslo?", "and Nairobi?" A place that nobody is in is no word of the graph's."""
    heads = [
        with_part(head, test, replace(test, value=(text,)))
        for head in state.heads
        for test in dict.fromkeys(walk(head))
        if isinstance(test, Test) and test.operator == "in" and state.links.is_place(test)
    ]
    return state.going_on(heads[:1]) if heads else None


def of_an_unknown_name(state: State, text: str) -> Turn | None:
    heads = [with_part(x, old, Unknown(old.labels, text, (0, 0))) for x in state.heads for old in slots(x)]
    return state.going_on(heads[:1]) if heads else None
