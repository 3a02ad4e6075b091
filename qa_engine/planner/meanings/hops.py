"""Turns a chosen link and the phrase at its far end into a hop, a count or a ranking."""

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
    Mark,
    Not,
    Order,
    Own,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    both,
    conjuncts,
    intersection,
    is_test,
    narrow,
    own_part,
    property_of,
    without,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.domain import Domain, add, anything, has_exception, is_plain, narrowed
from qa_engine.planner.phrases import (
    Amount,
    Coordination,
    Frame,
    Have,
    Meanings,
    Noun,
    Phrase,
    Preposition,
    Pronoun,
    Ranking,
    Role,
    Verb,
    We,
    parts_of,
    plus,
)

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
    jointly: bool = False  # "the shared owners"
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
    if bridge is None or reach.other is None or isinstance(reach.other, We):
        return
    for inner, cost in _follow(domain, replace(reach, head=anything(link.subjects & bridge.subjects), bridged=False)):
        ranking = inner.ranking
        if ranking is None and not isinstance(inner.set, Compare | Not):
            yield add(head, Hop(head.labels, bridge.inverse, inner.set)), cost + costs.BRIDGE
        elif (
            ranking
            and isinstance(ranking.measure, Tally)
            and ranking.measure.hop.depth == "direct"
            and not head.ranking
        ):
            hop = Hop(head.labels, domain.links.joined(bridge.inverse, link), ranking.measure.hop.target)
            yield replace(head, ranking=replace(ranking, measure=Tally(hop))), cost + costs.BRIDGE


def _follow(domain: Domain, reach: Reach) -> Meanings[Phrase]:
    link, frame, other = reach.link, reach.frame, reach.other
    depth = _depth(link, reach.depth)
    if depth is None or frame.extreme == "next":
        return
    head, far = _tested_ends(domain, reach)
    cost: Cost | None = FREE
    if other is None or isinstance(other, We):
        cost, dated = _without_other(domain, reach), date_of(domain, link)
        by_people = link.objects <= domain.links.animate and not frame.companion
        if cost is not None and dated and dated[0] and by_people and frame.extreme not in ("most", "fewest"):
            yield from _without_agent(domain, head, frame, dated[1], cost)
            return
        other = anything(link.objects)
    elif not other.labels & link.objects:
        bridge = domain.links.bridge(link.objects, other.labels) if reach.bridged else None
        if bridge is None:
            return
        other, cost = _through(bridge, other), costs.BRIDGE
    if cost is not None:
        yield from plus(cost, _hopping(domain, replace(reach, head=head), other, far, depth))
        yield from plus(cost, _like_the_subjects(domain, head, link, other))
        if depth == "direct" and not (frame.extreme or frame.companion or reach.tests):
            yield from plus(cost, _of_the_subjects_own(domain, head, link, other))


def _tested_ends(domain: Domain, reach: Reach) -> tuple[Phrase, Set]:
    """The head and the far end, each with the tests that the verb and its dates put on it."""
    link, tests = reach.link, list(reach.tests)
    asked = reach.head if link.forward else reach.other
    for test in required_of(domain, link, with_former=reach.frame.ever or bool(asked and asked.is_name)):
        tests.append((link.forward, test))
    head = narrowed(reach.head, link.subjects)
    for test in (test for on_head, test in tests if on_head):
        head = add(head, test)
    return head, intersection(link.objects, (test for on_head, test in tests if not on_head))


def _without_other(domain: Domain, reach: Reach) -> Cost | None:
    """What it costs to leave the far end unsaid or to say "we", if that can be done."""
    frame = reach.frame
    if reach.other is not None:
        return FREE if reach.link.objects & (domain.links.animate | domain.links.schema.builtin_labels) else None
    completed = bool(frame.adjuncts or frame.extreme)
    if frame.form in _NO_OBJECT:
        return costs.NO_OBJECT.when(not completed)
    return costs.NO_OBJECT if completed else None


def _hopping(domain: Domain, reach: Reach, other: Phrase, far: Set, depth: Depth) -> Meanings[Phrase]:
    head, link, frame, dated = reach.head, reach.link, reach.frame, date_of(domain, reach.link)
    target = other.within(far.labels)
    if target is None:
        return
    head, far = _with_companion(head, far, link, frame)
    head, target = _as_sole(head, link, target) if reach.by_role else (head, target)
    if isinstance(frame, Verb) and frame.alone:
        head, target = _done_alone(domain, head, link, target)
    hop = Hop(head.labels, link, both(target, far), depth)
    part = own_part(hop)
    if isinstance(own := part.of if isinstance(part, Not) else part, Own):
        if own.link.subjects.isdisjoint(head.labels):
            return
        head, hop = narrowed(head, own.link.subjects), narrow(hop, own.link.subjects)
    if collective := _across(domain, hop):
        yield from [(add(head, collective), FREE)] if is_plain(other) and not frame.extreme else []
    elif frame.extreme:
        ranked = _ranked_by_adverb(head, hop, other, frame, dated)
        yield from ((x, FREE) for phrase in ranked for x in _against_rival(phrase, frame))
    elif other.quantifier == "only":
        yield from _exclusively(
            replace(reach, head=head), replace(hop, depth="direct"), other, far, domain.links.animate
        )
    elif isinstance(other, Coordination):
        yield from ((add(head, x), cost) for x, cost in _conjoined(reach, hop, other, far))
    elif result := _quantified(reach, head, hop, other, dated):
        yield from ((x, FREE) for x in _each_or_together(reach, hop, other, result))


def _with_companion(head: Phrase, far: Set, link: Link, frame: Frame) -> tuple[Phrase, Set]:
    """ "Wrote it with Ada"."""
    if frame.companion is None:
        return head, far
    companion = frame.companion.closed()
    if frame.subject is not None:
        return add(head, Hop(head.labels, link, companion)), far
    return add(head, Not(head.labels, companion)), both(far, Hop(far.labels, link.inverse, companion))


def _depth(link: Link, asked: Depth | None) -> Depth | None:
    chain = link.table.chain if link.table else "never"
    if chain == "never":
        # "Directly" and "ultimately" say nothing of a link that has no chain.
        return None if asked == "indirect" else "direct"
    return asked or ("chain" if chain == "always" else "direct")


def _through(bridge: Link, phrase: Phrase) -> Phrase:
    nodes = Hop(bridge.subjects, bridge, phrase.closed())
    if isinstance(phrase, Coordination):
        parts = tuple(_through(bridge, part) for part in phrase.parts)
        return Coordination(nodes, parts=parts, joiner=phrase.joiner, quantifier=phrase.quantifier)
    return (Noun if isinstance(phrase, Role) else type(phrase))(nodes, quantifier=phrase.quantifier)


def _without_agent(domain: Domain, head: Phrase, frame: Frame, date: Stored, cost: Cost) -> Meanings[Phrase]:
    """ "What was decided in May" does not need a recorded decider."""
    if frame.extreme:
        if head.ranking is None:
            yield replace(head, ranking=Ranking(date, frame.extreme == "latest")), cost
        return
    if head.ranking is not None and head.ranking.follows_verb:
        head, cost = replace(head, ranking=replace(head.ranking, measure=date)), FREE
    elif any(domain.links.schema.labels[label].date != date.property for label in head.labels):
        tested = any(property_of(part) == date.property for part in conjuncts(head.set))
        head = head if tested else add(head, Test(head.labels, date.property, "present"))
    yield head, cost


def _ranked_by_adverb(
    head: Phrase, hop: Hop, other: Phrase, frame: Frame, dated: tuple[bool, Stored] | None
) -> list[Phrase]:
    if head.ranking is not None or not is_plain(other) or parts_of(other) or has_exception(other):
        return []
    highest = frame.extreme in ("most", "latest")
    if frame.extreme in ("latest", "earliest"):
        return [replace(add(head, hop), ranking=Ranking(_when(hop, dated, highest), highest))] if dated else []
    count = -frame.place if isinstance(frame, Verb) and frame.place > 1 else 1
    if hop.link.rank and not (isinstance(other, Pronoun) or other.plural):
        return [replace(add(head, hop), ranking=Ranking(Strength(hop), highest, count))]
    return [] if other.is_name or hop.link.rank else [replace(head, ranking=Ranking(Tally(hop), highest))]


def _when(hop: Hop, dated: tuple[bool, Stored], latest: bool) -> Stored | Far:
    return dated[1] if dated[0] else Far(hop, dated[1], "max" if latest else "min")


def _conjoined(reach: Reach, hop: Hop, other: Coordination, far: Set) -> Meanings[Set]:
    labels = hop.labels
    hops = [replace(hop, target=both(narrow(part.closed(), far.labels), far)) for part in other.parts]
    each = intersection(labels, hops)
    joiner = other.joiner
    if joiner == "and" and (reach.frame.jointly or reach.jointly):
        joiner = "both"
    if joiner == "both":
        yield each, FREE
    elif joiner == "or":
        yield hop, FREE
    elif joiner == "neither":
        yield Not(labels, hop), FREE
    elif joiner == "but not":
        first = other.parts[0]  # "both A and B, but not C"
        wanted = _conjoined(reach, hops[0], first, far) if isinstance(first, Coordination) else [(hops[0], FREE)]
        yield from ((both(nodes, Not(labels, hops[1])), cost) for nodes, cost in wanted)
        yield from [(hop, costs.EACH_OR_BOTH)] if other.parts[0].labels & other.parts[1].labels else []
    elif reach.by_role or (hop.link.table and hop.link.table.exclusive):
        yield hop, FREE
    else:
        # After a verb, "A and B" asks for both. After a preposition, or as a subject, it may also mean each.
        yield each, FREE
        yield hop, costs.EACH_OR_BOTH.when(isinstance(reach.frame, Verb) and reach.frame.subject is None)


def _quantified(
    reach: Reach, head: Phrase, hop: Hop, other: Phrase, dated: tuple[bool, Stored] | None
) -> Phrase | None:
    quantifier, frame, ranking = other.quantifier, reach.frame, head.ranking
    if quantifier == "no":
        return add(head, Not(hop.labels, hop))
    if quantifier == "other":
        return add(head, both(replace(hop, target=Every(hop.target.labels)), Not(hop.labels, hop)))
    if quantifier in ("most", "fewest"):
        return None if ranking else replace(head, ranking=Ranking(Tally(hop), quantifier == "most"))
    if isinstance(quantifier, Amount):
        return _counted(head, hop, quantifier)
    if _is_for_each(head, hop, other, frame):
        return replace(add(head, hop), per=hop)
    has = isinstance(frame, Have) and frame.subject is None
    if quantifier == "every" and has:
        return _without_exception(head, hop, other)
    if _means_all(reach, hop, other):
        return add(head, both(hop, Compare(hop.labels, Tally(hop), ">=", Count(hop.target))))
    if has and ranking is None and (own_best := _own_best(hop)):
        return replace(head, ranking=own_best)
    if ranking and ranking.follows_verb and dated and isinstance(frame, Verb):
        head = replace(head, ranking=replace(ranking, measure=_when(hop, dated, ranking.highest)))
    return add(head, hop)


def _each_or_together(reach: Reach, hop: Hop, other: Phrase, result: Phrase) -> list[Phrase]:
    """ "Decisions for two projects" may have two between them. Tickets have to, as each has only one."""
    if not (isinstance(other.quantifier, Amount) and reach.head.plural and isinstance(reach.frame, Preposition)):
        return [result]
    link, together = hop.link, add(result, Mark(result.labels, "between them"))
    has_one = link.forward and link.table and link.table.exclusive and not link.table.consulted
    return [together] if has_one or reach.frame.word == "from" else [result, together]


def _across(domain: Domain, hop: Hop) -> Compare | None:
    """In "resolved tickets on two projects", it is the resolver who has two projects."""
    match conjuncts(hop.target):
        case [Compare(measure=Tally(hop=inner)) as count, Mark(word="between them")] if hop.depth == "direct":
            whole = Hop(hop.labels, domain.links.joined(hop.link, inner.link), inner.target)
            return replace(count, labels=hop.labels, measure=Tally(whole))
    return None


def _is_for_each(head: Phrase, hop: Hop, other: Phrase, frame: Frame) -> bool:
    """ "The oldest ticket of each project", "the largest cities of the states"."""
    if head.ranking is None:
        return other.quantifier == "each" and not hop.link.rank
    are_plural = head.plural and other.plural and head.ranking.count == 1
    return other.quantifier == "each" or (are_plural and frame.word == "of")


def _counted(head: Phrase, hop: Hop, amount: Amount) -> Phrase | None:
    labels, bound = hop.labels, amount.bound
    if amount.most is not None:
        head = add(head, Compare(labels, Tally(hop), "<=", amount.most))
    if not isinstance(bound, Phrase):
        at_least_one = (amount.operator, bound) in ((">=", 1), (">", 0))
        return add(head, hop if at_least_one else Compare(labels, Tally(hop), amount.operator, bound))
    if not bound.is_name and bound.plural and (kind := bound.within(hop.target.labels)) and is_test(kind):
        # "More open tickets than resolved ones".
        is_plain_kind = is_test(hop.target) and hop.labels.isdisjoint(kind.labels)
        return (
            add(head, Compare(labels, Tally(hop), amount.operator, Tally(replace(hop, target=kind))))
            if is_plain_kind
            else None
        )
    rival = bound.within(hop.link.subjects)
    return add(head, Compare(labels, Tally(hop), amount.operator, rival)) if rival else None


def _without_exception(head: Phrase, hop: Hop, other: Phrase) -> Phrase | None:
    """ "Has all tickets resolved"."""
    if not (is_test(hop.target) and conjuncts(hop.target) and other.is_postmodified):
        return None
    exceptions = replace(hop, target=Not(hop.target.labels, hop.target))
    return add(head, both(hop, Not(hop.labels, exceptions)))


def _means_all(reach: Reach, hop: Hop, other: Phrase) -> bool:
    """Whether each node of the head must reach every node of the target: "works on all paused projects"."""
    frame = reach.frame
    if (
        not isinstance(frame, Verb)
        or reach.by_role
        or (hop.link.table and hop.link.table.exclusive and not frame.jointly)
    ):
        return False
    everything = other.whole and isinstance(other, Pronoun) and frame.form != "passive" and frame.subject is None
    return other.quantifier == "every" or everything


def _own_best(hop: Hop) -> Ranking | None:
    """ "The team with the oldest ticket" compares each team's own oldest."""
    match hop.target:
        case Best(count=1, per=None, measure=Stored()) as best:
            far = Far(replace(hop, target=best.of), best.measure, "max" if best.highest else "min")
            return Ranking(far, best.highest)
    return None


def required_of(domain: Domain, link: Link, with_former: bool) -> list[Set]:
    """The tests that a link's words put on its `from`. What was adopted and later replaced was adopted all the same."""
    labels, tests = link.subjects if link.forward else link.objects, list[Set]()
    for name, value in link.table.requires.items() if link.table else ():
        specs = [domain.links.schema.labels[label] for label in sorted(labels)]
        former = [x.hidden[name] for x in specs if with_former and name in x.hidden and x.declined.get(name) != value]
        tests.append(Test(labels, name, "in", tuple(dict.fromkeys([value, *former]))))
    return tests


def _against_rival(ranked: Phrase, frame: Frame) -> list[Phrase]:
    """With "than Ada", a ranking becomes a comparison."""
    if not isinstance(frame, Verb) or frame.rival is None or ranked.ranking is None:
        return [ranked]
    rival, ranking = frame.rival.within(ranked.labels), ranked.ranking
    operator: Order = ">=" if frame.or_equal else ">" if ranking.highest else "<"
    compared = rival and Compare(ranked.labels, ranking.measure, operator, rival)
    return [add(replace(ranked, ranking=None), compared)] if isinstance(compared, Compare) else []


def _exclusively(reach: Reach, hop: Hop, other: Phrase, far: Set, animate: Labels) -> Meanings[Phrase]:
    """It reaches the other phrase, and nothing else."""
    # "Only resolved tickets" says nothing of documents. "Only teams" does say something of people.
    rivals = hop.target.labels if other.is_noun and conjuncts(hop.target) else hop.link.objects
    others = replace(hop, target=Not(hop.link.objects if other.labels & animate else rivals, hop.target))
    for nodes, cost in _conjoined(reach, hop, other, far) if isinstance(other, Coordination) else [(hop, FREE)]:
        yield add(reach.head, both(nodes, Not(hop.labels, others))), cost


def _as_sole(head: Phrase, link: Link, target: Set) -> tuple[Phrase, Set]:
    """The sole owner of a thing owns what has one owner."""
    marks = [x for x in conjuncts(head.set) if isinstance(x, Mark) and x.word == "sole"]
    if not marks or head.plural:
        return head, target
    rest = without(head.set, marks[0])
    holders = Tally(Hop(target.labels, link.inverse, rest))
    return replace(head, set=rest), both(target, Compare(target.labels, holders, "=", 1))


def _done_alone(domain: Domain, head: Phrase, link: Link, target: Set) -> tuple[Phrase, Set]:
    """What one did alone has one doer."""
    if link.subjects <= domain.links.animate:
        doers = Tally(Hop(target.labels, link.inverse, Every(link.subjects)))
        return head, both(target, Compare(target.labels, doers, "=", 1))
    return add(head, Compare(head.labels, Tally(Hop(head.labels, link, Every(link.objects))), "=", 1)), target


def _like_the_subjects(domain: Domain, head: Phrase, link: Link, other: Phrase) -> Meanings[Phrase]:
    """In "blocks a ticket in a different project", the project is not that of the ticket that blocks."""
    match conjuncts(other.set):
        case [Mark(word="different" | "other" | "alike" as word)] if link.table and not other.quantifier:
            between = other.labels & link.objects
            own = Own(head.labels, domain.links.joined(link, link.inverse), through=between)
            some = add(head, Hop(head.labels, link, Every(between)))
            yield (
                add(head, own) if word == "alike" else add(some, Not(head.labels, own)),
                costs.LIKE_THE_SUBJECTS,
            )


def _of_the_subjects_own(domain: Domain, head: Phrase, link: Link, other: Phrase) -> Meanings[Phrase]:
    """In "works on a project that their own team owns", the team is that of whoever works."""
    own, between = other.set, other.labels & link.objects
    if isinstance(own, Own) and link.table and own.link.table and between:
        yield add(head, Own(head.labels, _by_way_of(domain, own, link), presupposed=False, through=between)), FREE
    elif isinstance(own, Not) and isinstance(own.of, Own) and link.table and link.table.exclusive and between:
        # What has only one of a kind has another's if it has one that is not theirs.
        theirs = replace(own.of, labels=head.labels, link=_by_way_of(domain, own.of, link), through=between)
        yield add(add(head, Hop(head.labels, link, Every(between))), Not(head.labels, theirs)), FREE


def _by_way_of(domain: Domain, own: Own, link: Link) -> Link:
    return domain.links.joined(own.link, link.inverse)
