"""Answers over many nodes. The database counts, groups, sorts and cuts, and only the rows shown get their evidence."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from msgspec.structs import replace

from qa_engine.forms import (
    Best,
    Compare,
    Count,
    CountsByValue,
    Every,
    Grouped,
    Hop,
    Measure,
    Narrowed,
    Nodes,
    Not,
    Or,
    Set,
    Stored,
    Tally,
    Total,
    Values,
    Whether,
    conjuncts,
    is_test,
    own_part,
    without,
)
from qa_engine.graph.server.cypher import identifier
from qa_engine.query.clauses import Stage
from qa_engine.query.closures import closure
from qa_engine.query.listings import FIRST, Entry, Listing, by_reach, count_of, ranking, sample_of
from qa_engine.query.rows import MOST_COUNTED_IN_EVIDENCE, Large, Result, Row, own_ranks, summed_up
from qa_engine.query.selection import Selection, Selector, Unsupported, is_plain, stages_to_target
from qa_engine.query.sets import Finder, Matches, first_step_suffices, joined_proofs, ranked_hops, with_proof
from qa_engine.query.statements import Crowded, Match, Proof, Statements

Scalable = Nodes | Count | Whether | Values | Grouped | Total | CountsByValue

_PATHS_TO_PROVE_A_HOP = 3


class ScalingFinder(Finder):
    """Leaves "the most" among many nodes to the database, and finds no set twice."""

    def __init__(
        self, statements: Statements, *, backward: bool = False, ranked: dict[Best, Matches] | None = None
    ) -> None:
        super().__init__(statements, backward=backward)
        self.ranked = {} if ranked is None else ranked

    def best(self, best: Best) -> Matches:
        if best not in self.ranked:
            self.ranked[best] = self._best_of_any_number(best)
        return self.ranked[best]

    def _best_of_any_number(self, best: Best) -> Matches:
        try:
            with self.statements.if_few():
                return super().best(best)
        except Crowded:
            pass
        with self.statements.if_few(False):
            with suppress(Unsupported):
                listing = ranking(best, self)
                entries = listing.entries(0, listing.total())
                places = {value: place for place, (_, value) in reversed(list(enumerate(entries)))}
                proved = _proved(entries, best.of, self, best.measure)
                return {x.id: replace(proved[x.id], distance=places[value]) for x, value in entries if x.id in proved}
            return super().best(best)


def is_ranking(head: Scalable) -> bool:
    return isinstance(head, Nodes) and isinstance(head.of, Best)


def is_quick(head: Scalable) -> bool:
    """Whether it takes little time however many nodes there are: FalkorDB keeps a counter for each label."""
    return isinstance(head, Count) and isinstance(head.of, Every) and len(head.of.labels) == 1


def run(head: Scalable, finder: ScalingFinder) -> Result:
    """Raises `Unsupported` for an order or a measure that only the `Finder` knows."""
    selector = Selector(finder, long=not is_quick(head))
    match head:
        case Nodes(of=Best() as best):
            return _listed(head, ranking(best, finder), lambda page: _proved(page, best.of, finder, best.measure))
        case Nodes() if ranked_hops(head.of):
            return _strongest_first(head, selector, finder)
        case Nodes():
            return _listed(head, Listing(selector, _by_name(head.of, selector)), lambda x: _proved(x, head.of, finder))
        case Count():
            count = count_of(selector, chosen := selector.select(head.of))
            return summed_up(head, count, _members(sample_of(selector, chosen, count, FIRST), head.of, finder))
        case Whether():
            if (
                head.every
                and Listing(selector, selector.without(selector.select(head.subject), head.of), first=1).first
            ):
                return Result(head)
            return summed_up(head, True, _members(Listing(selector, selector.select(head.of)).first, head.of, finder))
        case Total():
            measured = selector.measured(selector.select(head.of), head.measure)
            [[total]] = selector.read(
                f"{measured.text} RETURN {'sum' if head.combine == 'sum' else 'avg'}({measured.value})"
            )
            total = int(total) if head.combine == "sum" and float(total).is_integer() else total
            return summed_up(head, total, _members(Listing(selector, measured).first, head.of, finder, head.measure))
        case CountsByValue():
            return _counts_by_value(head, selector, finder)
        case Grouped(measure=Tally(hop=Hop(depth="chain") as hop)) if not _has_own_order(head.of):
            return _listed(head, by_reach(head.of, hop, selector), lambda x: _proved(x, head.of, finder, head.measure))
        case Values() | Grouped():
            chosen = _by_name(head.of, selector)
            valued = _stored(chosen, head.measure) if isinstance(head.measure, Stored) else None
            valued = valued or selector.measured(chosen, head.measure, zeros=False)
            listing = Listing(selector, valued, True if isinstance(head, Grouped) else None)
            return _listed(head, listing, lambda page: _proved(page, head.of, finder, head.measure))


def _by_name(nodes: Set, selector: Selector) -> Selection:
    if _has_own_order(nodes):
        raise Unsupported
    return selector.select(nodes)


def _has_own_order(nodes: Set) -> bool:
    """Nearest first, best first or strongest first."""
    for part in conjuncts(nodes):
        inner = part.parts if isinstance(part, Or) else (part.of,) if isinstance(part, Narrowed) else ()
        is_chain = isinstance(part, Hop) and first_step_suffices(part).depth != "direct"
        if is_chain or isinstance(part, Best) or any(map(_has_own_order, inner)):
            return True
    return bool(ranked_hops(nodes))


def _stored(chosen: Selection, measure: Stored) -> Selection:
    """With the property as it is, of whatever type."""
    value = f"{chosen.node}.{identifier(measure.property)}"
    return chosen.then(f"WITH {chosen.node}, {value} AS value WHERE value IS NOT NULL AND NOT value IN ['']", "value")


def _listed(head: Scalable, listing: Listing, prove: Callable[[list[Entry]], Matches]) -> Result:
    def rows(entries: list[Entry], matches: Matches) -> list[Row]:
        found = ((matches.get(node.id) or Match(node, (node,)), value) for node, value in entries)
        return [
            Row(x.node, x.proof, None if isinstance(head, Nodes) else value, columns=x.columns, measured=value)
            for x, value in found
        ]

    def page(offset: int, limit: int) -> list[Row]:
        entries = listing.entries(offset, limit)
        matches = prove(entries)
        return rows([entry for entry in entries if entry[0].id in matches], matches)

    total = listing.total()
    if total < FIRST:
        return Result(head, page(0, total))
    return Result(head, rows(listing.first[:FIRST], {}), large=Large(total, listing.checksum, page))


def _strongest_first(head: Nodes, selector: Selector, finder: ScalingFinder) -> Result:
    hop, *more = ranked_hops(head.of)
    is_simple = hop.depth == "direct" and len(hop.link.steps) == 1 and not hop.link.steps[0].symmetric
    if more or not is_simple or own_part(hop) or hop not in conjuncts(head.of):
        raise Unsupported
    rest = without(head.of, hop)
    if _has_own_order(rest):
        raise Unsupported
    listing = Listing(selector, selector.by_strength(hop, rest), descending=True)

    def page(offset: int, limit: int) -> list[Row]:
        matches = _proved(listing.entries(offset, limit), rest, finder)
        reached = ScalingFinder(finder.statements, backward=True, ranked=finder.ranked).reached(matches, hop)
        rows = [
            Row(x.node, x.proof + joined_proofs(reached[key], len(reached[key])))
            for key, x in matches.items()
            if key in reached
        ]
        for row in rows:
            row.ranks = own_ranks(row, [hop])
        return rows

    total, first = listing.total(), page(0, FIRST)
    if total < FIRST:
        return Result(head, first)

    def shown(offset: int, limit: int) -> list[Row]:
        return first[offset : offset + limit] if offset + limit <= FIRST else page(offset, limit)

    return Result(head, first, large=Large(total, listing.checksum, shown))


def _counts_by_value(head: CountsByValue, selector: Selector, finder: ScalingFinder) -> Result:
    chosen = selector.select(head.of)
    text, node, _ = chosen
    stored = f"{node}.{identifier(head.measure.property)}"
    groups = selector.read(f"{text} RETURN {stored}, count({node})")
    groups = sorted((group for group in groups if group[0] is not None), key=lambda x: (-x[1], str(x[0])))

    def rows(some: Sequence[list[Any]], members: Callable[[Any, int], list[Match]]) -> list[Row]:
        proofs = (joined_proofs(members(value, count), MOST_COUNTED_IN_EVIDENCE) for value, count in some)
        return [
            Row(None, proof, count, details={head.measure.property: str(value)})
            for (value, count), proof in zip(some, proofs, strict=True)
        ]

    def members(value: Any, count: int) -> list[Match]:
        alike = chosen.then(f"WITH {node} WHERE {stored} = {selector.parameter('v', value)}")
        return _members(sample_of(selector, alike, count, MOST_COUNTED_IN_EVIDENCE), head.of, finder)

    large = Large(len(groups), 0, lambda offset, limit: rows(groups[offset : offset + limit], members))
    return Result(head, rows(groups, lambda *_: []), large=large)


def _members(entries: list[Entry], nodes: Set, finder: ScalingFinder, measure: Measure | None = None) -> list[Match]:
    """Only the first of what was counted go into its evidence."""
    proved = _proved(entries[:MOST_COUNTED_IN_EVIDENCE], nodes, finder, measure)
    return [proved.get(node.id) or Match(node, (node,)) for node, _ in entries]


def _proved(entries: list[Entry], nodes: Set, finder: ScalingFinder, measure: Measure | None = None) -> Matches:
    """The evidence that these nodes are in a set, and for their measure."""
    prover = ScalingFinder(finder.statements, backward=True, ranked=finder.ranked)
    finder.statements.nodes |= {node.id: node for node, _ in entries}
    matches = {node.id: Match(node, (node,)) for node, _ in entries}
    more: list[dict[str, Proof]] = [_behind(matches, measure, prover)] if measure else []
    for part in (x for x in conjuncts(nodes) if not is_test(x) and not isinstance(x, Not)):
        if isinstance(part, Compare):
            rivals = joined_proofs(list(prover.limits(part)[1].values()), _PATHS_TO_PROVE_A_HOP)
            more += [_behind(matches, part.measure, prover), dict.fromkeys(matches, rivals)]
        elif isinstance(part, Hop) and is_plain(hop := first_step_suffices(part)):
            more.append(_some_paths(matches, hop, _PATHS_TO_PROVE_A_HOP, prover))
        else:
            matches = prover.restrict(matches, part)
    return {key: with_proof(x, tuple(y for proofs in more for y in proofs.get(key, ()))) for key, x in matches.items()}


def _behind(matches: Matches, measure: Measure, finder: Finder) -> dict[str, Proof]:
    if isinstance(measure, Stored):
        return {}
    if isinstance(measure, Tally):
        return _some_paths(matches, measure.hop, MOST_COUNTED_IN_EVIDENCE, finder)
    return {key: proof for key, (_, proof) in finder.measure(matches, measure).items()}


def _some_paths(matches: Matches, hop: Hop, most: int, finder: Finder) -> dict[str, Proof]:
    reached: dict[str, list[Match]] = defaultdict(list)
    if is_plain(hop):
        paths = finder.statements.paths(matches, [Stage(), *stages_to_target(hop)], most)
    elif hop.depth == "chain" and is_plain(first_step_suffices(hop)):
        paths = closure(finder.statements, matches, hop.link, hop.depth, every_origin=True, enough=most)
    else:
        return {key: joined_proofs(far, most) for key, far in finder.reached(matches, hop).items()}
    for key, match in paths:
        reached[key].append(match)
    return {key: joined_proofs(far, most) for key, far in reached.items()}
