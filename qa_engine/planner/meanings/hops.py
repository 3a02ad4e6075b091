"""Turns a chosen link and the phrase at its far end into a hop, a count or a ranking."""

from typing import Literal

from msgspec.structs import replace

from qa_engine.forms import (
    Best,
    Compare,
    Count,
    Depth,
    Every,
    Far,
    Form,
    Hop,
    Labels,
    Link,
    Not,
    Own,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    both,
    conjuncts,
    is_test,
    narrow,
    own_part,
)
from qa_engine.planner.meanings.domain import Domain, add, anything, has_exception, is_plain, narrowed
from qa_engine.planner.phrases import Amount, Frame, Meanings, Phrase, Ranking

_BRIDGE = 3
_NO_OBJECT = ("passive", "state", "ing")  # the forms of a verb that say something by themselves


class Reach(Form, frozen=True):
    """A head, the phrase that it is related to, and the link from the one to the other."""

    head: Phrase
    link: Link
    other: Phrase | None
    frame: Frame
    depth: Depth | None = None
    bridged: bool = False  # either end may stand in for a neighbour of the right label
    by_role: bool = False
    tests: tuple[tuple[bool, Set], ...] = ()  # of dates, each with whether it is the head's


def date_of(domain: Domain, link: Link) -> tuple[bool, Stored] | None:
    """The property that says when a link came about, and whether it is the subject's."""
    if link.table is None or link.table.dated is None:
        return None
    end, _, name = link.table.dated.partition(".")
    on_subject = (end == "from") == link.forward
    return on_subject, domain.stored(link.subjects if on_subject else link.objects, name)


def follow(domain: Domain, reach: Reach) -> Meanings[Phrase]:
    head, link = reach.head, reach.link
    if head.labels & link.subjects:
        yield from _follow(domain, reach)
        return
    bridge = (
        domain.links.bridge(link.subjects, head.labels)
        if reach.bridged and not (reach.by_role or reach.frame.companion)
        else None
    )
    if bridge is None or reach.other is None or reach.other.kind == "we":
        return
    for inner, cost in _follow(domain, replace(reach, head=anything(link.subjects & bridge.subjects), bridged=False)):
        ranking = inner.ranking
        if ranking is None and not isinstance(inner.set, Compare | Not):
            yield add(head, Hop(head.labels, bridge.inverse, inner.set)), cost + _BRIDGE
        elif (
            ranking
            and isinstance(ranking.measure, Tally)
            and ranking.measure.hop.depth == "direct"
            and not head.ranking
        ):
            hop = Hop(head.labels, domain.links.joined(bridge.inverse, link), ranking.measure.hop.target)
            yield replace(head, ranking=replace(ranking, measure=Tally(hop))), cost + _BRIDGE


def _follow(domain: Domain, reach: Reach) -> Meanings[Phrase]:
    link, frame, other = reach.link, reach.frame, reach.other
    head = narrowed(reach.head, link.subjects)
    depth = _depth(link, reach.depth)
    if depth is None or frame.extreme == "next":
        return
    if link.table and link.table.requires:
        labels = link.subjects if link.forward else link.objects
        required = ((link.forward, Test(labels, name, "in", (value,))) for name, value in link.table.requires.items())
        reach = replace(reach, tests=(*reach.tests, *required))
    for on_head, test in reach.tests:
        head = add(head, test) if on_head else head
    dated = date_of(domain, link)
    cost = 0
    if other is None or other.kind == "we":
        if other is not None and not link.objects & (domain.links.animate | domain.links.schema.builtin_labels):
            return
        if other is None and not (frame.adjuncts or frame.extreme):
            if frame.form not in _NO_OBJECT:
                return
            cost = 1
        elif other is None and frame.form not in _NO_OBJECT:
            cost = 1
        if (
            dated
            and dated[0]
            and not frame.companion
            and link.objects <= domain.links.animate
            and frame.extreme not in ("most", "fewest")
        ):
            yield from _without_agent(domain, head, frame, dated[1], cost)
            return
        other = anything(link.objects)
    elif not other.labels & link.objects:
        bridge = domain.links.bridge(link.objects, other.labels) if reach.bridged else None
        if bridge is None:
            return
        other, cost = _through(bridge, other), _BRIDGE
    far: Set = Every(link.objects)
    for on_head, test in reach.tests:
        far = far if on_head else both(far, test)
    target = other.within(far.labels)
    if target is None:
        return
    if frame.companion is not None:
        companion = frame.companion.closed()
        if frame.subject is not None:
            head = add(head, Hop(head.labels, link, companion))
        else:
            head, far = add(head, Not(head.labels, companion)), both(far, Hop(far.labels, link.inverse, companion))
    hop = Hop(head.labels, link, both(target, far), depth)
    if isinstance(own := getattr(part := own_part(hop), "of", part), Own):
        if own.link.subjects.isdisjoint(head.labels):
            return
        head, hop = narrowed(head, own.link.subjects), narrow(hop, own.link.subjects)
    if frame.extreme:
        yield from ((x, cost) for x in _ranked_by_adverb(head, hop, other, frame, dated))
    elif other.parts:
        yield from ((add(head, x), cost + extra) for x, extra in _conjoined(reach, hop, other, far))
    else:
        yield from ((x, cost) for x in _quantified(reach, head, hop, other, dated))


def _depth(link: Link, asked: Depth | None) -> Depth | None:
    chain = link.table.chain if link.table else "never"
    if chain == "never":
        # "Directly" and "ultimately" say nothing of a link that has no chain.
        return None if asked == "indirect" else "direct"
    return asked or ("chain" if chain == "always" else "direct")


def _through(bridge: Link, phrase: Phrase) -> Phrase:
    nodes = Hop(bridge.subjects, bridge, phrase.closed())
    parts = tuple(_through(bridge, part) for part in phrase.parts)
    return Phrase(nodes, parts=parts, joiner=phrase.joiner, quantifier=phrase.quantifier, kind=phrase.kind)


def _without_agent(domain: Domain, head: Phrase, frame: Frame, date: Stored, cost: int) -> Meanings[Phrase]:
    """ "What was decided in May" does not need a recorded decider."""
    if frame.extreme:
        if head.ranking is None:
            yield replace(head, ranking=Ranking(date, frame.extreme == "latest")), cost
        return
    if head.ranking is not None and head.ranking.follows_verb:
        head, cost = replace(head, ranking=replace(head.ranking, measure=date)), 0
    elif any(domain.links.schema.labels[label].date != date.property for label in head.labels):
        tested = any(
            getattr(part, "property", None) == date.property for part in getattr(head.set, "parts", [head.set])
        )
        head = head if tested else add(head, Test(head.labels, date.property, "present"))
    yield head, cost


def _ranked_by_adverb(
    head: Phrase, hop: Hop, other: Phrase, frame: Frame, dated: tuple[bool, Stored] | None
) -> list[Phrase]:
    if head.ranking is not None or not is_plain(other) or other.parts or has_exception(other):
        return []
    highest = frame.extreme in ("most", "latest")
    if frame.extreme in ("latest", "earliest"):
        return [replace(add(head, hop), ranking=Ranking(_when(hop, dated, highest), highest))] if dated else []
    if hop.link.rank and not (other.kind == "pronoun" or other.plural):
        return [replace(add(head, hop), ranking=Ranking(Strength(hop), highest))]
    return [] if other.kind == "name" or hop.link.rank else [replace(head, ranking=Ranking(Tally(hop), highest))]


def _when(hop: Hop, dated: tuple[bool, Stored], latest: bool) -> Stored | Far:
    return dated[1] if dated[0] else Far(hop, dated[1], "max" if latest else "min")


def _conjoined(reach: Reach, hop: Hop, other: Phrase, far: Set) -> Meanings[Set]:
    labels = hop.labels
    hops = [replace(hop, target=both(narrow(part.closed(), far.labels), far)) for part in other.parts]
    each = _all(labels, hops)
    joiner: Literal["and", "both", "or", "neither", "but not"] | None = other.joiner
    if joiner == "and" and (reach.frame.jointly or reach.head.jointly):
        joiner = "both"
    if joiner == "both":
        yield each, 0
    elif joiner == "or":
        yield hop, 0
    elif joiner == "neither":
        yield Not(labels, hop), 0
    elif joiner == "but not":
        yield both(hops[0], Not(labels, hops[1])), 0
        yield from [(hop, 1)] if other.parts[0].labels & other.parts[1].labels else []
    elif reach.by_role or (hop.link.table and hop.link.table.exclusive):
        yield hop, 0
    else:
        # After a verb, "A and B" asks for both. After a preposition, or as a subject, it may also mean each.
        yield each, 0
        yield hop, 0 if reach.frame.word or reach.frame.subject is not None else 1


def _all(labels: Labels, parts: list[Hop]) -> Set:
    nodes: Set = Every(labels)
    for part in parts:
        nodes = both(nodes, part)
    return nodes


def _quantified(reach: Reach, head: Phrase, hop: Hop, other: Phrase, dated: tuple[bool, Stored] | None) -> list[Phrase]:
    labels, quantifier, frame, ranking = hop.labels, other.quantifier, reach.frame, head.ranking
    if quantifier == "no":
        return [add(head, Not(labels, hop))]
    if quantifier in ("most", "fewest"):
        return [] if ranking else [replace(head, ranking=Ranking(Tally(hop), quantifier == "most"))]
    if isinstance(quantifier, Amount):
        bound = quantifier.bound
        if quantifier.most is not None:
            head = add(head, Compare(labels, Tally(hop), "<=", quantifier.most))
        if not isinstance(bound, Phrase):
            at_least_one = (quantifier.operator, bound) in ((">=", 1), (">", 0))
            return [add(head, hop if at_least_one else Compare(labels, Tally(hop), quantifier.operator, bound))]
        rival = bound.within(hop.link.subjects)
        return [add(head, Compare(labels, Tally(hop), quantifier.operator, rival))] if rival else []
    if ranking is not None and (
        quantifier == "each" or (head.plural and other.plural and ranking.count == 1 and frame.word == "of")
    ):
        return [replace(add(head, hop), ranking=replace(ranking, per=hop))]
    exclusive = hop.link.table is not None and hop.link.table.exclusive
    if quantifier == "every" and frame.word == "have" and frame.subject is None:
        # "Has all tickets resolved".
        if not (is_test(hop.target) and conjuncts(hop.target) and other.modified in ("after", "by state")):
            return []
        exceptions = replace(hop, target=Not(hop.target.labels, hop.target))
        return [add(head, both(hop, Not(labels, exceptions)))]
    everything = other.whole and other.kind == "pronoun" and frame.form != "passive" and frame.subject is None
    if (quantifier == "every" or everything) and not frame.word and not exclusive and not reach.by_role:
        return [add(head, both(hop, Compare(labels, Tally(hop), ">=", Count(hop.target))))]
    if isinstance(hop.target, Best) and frame.word == "have" and frame.subject is None and ranking is None:
        # "The team with the oldest ticket" compares each team's own oldest.
        best = hop.target
        if best.count == 1 and best.per is None and isinstance(best.measure, Stored):
            far = Far(replace(hop, target=best.of), best.measure, "max" if best.highest else "min")
            return [replace(head, ranking=Ranking(far, best.highest))]
    if ranking is not None and ranking.follows_verb and dated is not None and not frame.word:
        head = replace(head, ranking=replace(ranking, measure=_when(hop, dated, ranking.highest)))
    return [add(head, hop)]
