"""Selections in order, page by page, and the rankings that superlatives need."""

from typing import Any

from qa_engine.answer import EvidenceNode
from qa_engine.budget import checkpoint
from qa_engine.forms import (
    Best,
    Far,
    Hop,
    Labels,
    Set,
    Tally,
    conjuncts,
    without,
)
from qa_engine.query.clauses import Stage, stages_of
from qa_engine.query.closures import reach_counts
from qa_engine.query.lookup import evidence_node
from qa_engine.query.rows import MOST_MEMBERS
from qa_engine.query.selection import Selection, Selector, Unsupported
from qa_engine.query.sets import Finder, ranked_hops
from qa_engine.query.statements import node_columns

Entry = tuple[EvidenceNode, Any]  # a node, and its value if it is measured

FIRST = MOST_MEMBERS + 1  # One more than a follow-up can speak of shows that there are more.
# Sorting takes several times as long as counting.
MOST_SORTED_FOR_A_SAMPLE = 2000


class Listing:
    """A selection in order: by its value if it is `descending` or not, and then by name."""

    def __init__(
        self,
        selector: Selector,
        chosen: Selection,
        descending: bool | None = None,
        first: int | None = None,
        *,
        nulls_last: bool = False,
        is_dear: bool = False,
    ) -> None:
        """A selection that `is_dear` to work out is counted in the statement that brings its first nodes."""
        self.selector, self.chosen = selector, chosen
        by_value = "" if descending is None else f"{chosen.value}{' DESC' * descending}, "
        by_value = f"{chosen.value} IS NULL, " * nulls_last + by_value
        self._order = f"{by_value}toLower({chosen.node}.name), {chosen.node}._id"
        self._total: int | None = None
        self.checksum = 0.0
        first = first or FIRST
        self.first = self._fetch_and_count(first) if is_dear else self._fetch(0, first)
        self.is_whole = len(self.first) < first

    def total(self) -> int:
        if self.is_whole:
            return len(self.first)
        if self._total is None:
            [[self._total, self.checksum]] = self.selector.read(f"{self.chosen.text} RETURN {self._totals()}")
        return int(self._total or 0)

    def entries(self, offset: int, limit: int) -> list[Entry]:
        if self.is_whole or offset + limit <= len(self.first):
            return self.first[offset : offset + limit]
        return self._fetch(offset, limit)

    def _totals(self) -> str:
        return f"count({self.chosen.node}) AS total, sum(id({self.chosen.node})) AS checksum"

    def _fetch(self, offset: int, limit: int) -> list[Entry]:
        text, node, value = self.chosen
        checkpoint(limit)
        rows = self.selector.read(
            f"{text} WITH {node}{value and f', {value}'} ORDER BY {self._order}{f' SKIP {offset}' * bool(offset)} "
            f"LIMIT {limit} RETURN {node_columns(node)}, {value or 'null'}"
        )
        return [(evidence_node(*row[:5]), row[5]) for row in rows]

    def _fetch_and_count(self, limit: int) -> list[Entry]:
        """For a selection without a value."""
        text, node, _ = self.chosen
        rows = self.selector.read(
            f"{text} WITH collect({node}) AS chosen, {self._totals()} UNWIND chosen AS {node} "
            f"WITH {node}, total, checksum ORDER BY {self._order} LIMIT {limit} "
            f"RETURN {node_columns(node)}, total, checksum"
        )
        self._total, self.checksum = rows[0][5:] if rows else (0, 0.0)
        return [(evidence_node(*row[:5]), None) for row in rows]


def count_of(selector: Selector, chosen: Selection) -> int:
    """For a bare label, FalkorDB reads its counter."""
    text, node, _ = chosen
    return int(selector.read(f"{text.removesuffix(f' WITH {node}')} RETURN count({node})")[0][0])


def sample_of(selector: Selector, chosen: Selection, count: int, size: int) -> list[Entry]:
    """Some of what was counted, to show as its evidence: the first by name, or among very many the first stored."""
    if count <= MOST_SORTED_FOR_A_SAMPLE:
        return Listing(selector, chosen, first=size).first
    rows = selector.read(f"{chosen.text} RETURN {node_columns(chosen.node)} LIMIT {size}")
    return [(evidence_node(*row), None) for row in sorted(rows, key=lambda row: row[0])]


def ranking(best: Best, finder: Finder) -> Listing:
    """The best with all who tie, in order."""
    measure, selector = best.measure, Selector(finder)
    if ranked_hops(best) or (best.per is not None and (best.count != 1 or isinstance(measure, Far))):
        raise Unsupported
    if isinstance(measure, Tally) and measure.hop.depth == "chain":
        if best.per is not None or not (best.highest and best.count > 0):
            raise Unsupported
        return by_reach(best.of, measure.hop, selector, best.count)
    measured = selector.measured(selector.select(_ranked(best)), measure, zeros=not (best.highest and best.count))
    if best.per is not None:
        return Listing(selector, selector.best_of_each(measured, best.per, best.highest), is_dear=True)
    if best.count == 0:
        return _sorted_only(best, selector, measured)
    return _leaders(best, selector, measured)


def _leaders(best: Best, selector: Selector, measured: Selection) -> Listing:
    """The first `count`, or with a negative count those in that place."""
    measure = best.measure
    if best.count > 0:
        listing = Listing(selector, measured, best.highest, best.count + FIRST)
        values = [value for _, value in listing.first]
        if listing.is_whole or values[best.count - 1] != values[-1]:
            leading = set(values[: best.count])
            listing.first, listing.is_whole = [entry for entry in listing.first if entry[1] in leading], True
            return listing
        sign, last = ">=" if best.highest else "<=", values[-1]
    else:
        order = f"ORDER BY {measured.value}{' DESC' * best.highest} SKIP {-best.count - 1} LIMIT 1"
        sign, [[last]] = "=", selector.read(f"{measured.text} RETURN DISTINCT {measured.value} {order}") or [[None]]
    if isinstance(measure, Far) and measure.combine in ("sum", "average"):
        raise Unsupported  # A reply has 15 digits, so such a value may not equal itself when it is sent back.
    return Listing(selector, measured.where(f"{measured.value} {sign} {selector.parameter('v', last)}"), best.highest)


def _ranked(best: Best) -> Set:
    """The best of each group are in a group, so that need not be tested first."""
    grouping = next((part for part in conjuncts(best.of) if part == best.per), None)
    return best.of if grouping is None else without(best.of, grouping)


def _sorted_only(best: Best, selector: Selector, measured: Selection) -> Listing:
    """Those with no value come last."""
    if isinstance(best.measure, Tally):
        return Listing(selector, measured, best.highest)
    every = selector.select(best.of)
    text, node, value = measured
    both = (
        f"CALL {{ {text} RETURN {node} AS node, {value} AS found UNION ALL {every.text} RETURN {every.node} AS node, "
        "null AS found } WITH node, max(found) AS value"
    )
    return Listing(selector, Selection(both, "node", "value"), best.highest, nulls_last=True)


def by_reach(origins: Set, hop: Hop, selector: Selector, top: int = 0) -> Listing:
    """The origins by how many nodes their chains reach, most first; with `top`, only the best.

    Cypher would walk every path, so the edges come as bare ids and are searched here.
    """

    def ids(nodes: Set, possible: Labels) -> set[str] | None:
        if not conjuncts(nodes) and possible <= nodes.labels:
            return None
        chosen = selector.select(nodes)
        [[found]] = selector.read(f"{chosen.text} RETURN collect({chosen.node}._id)")
        checkpoint(len(found))
        return set(found)

    hops, far = selector.follow("near", stages_of(hop.link, hop.link.objects))
    scan = selector.scan("near", Stage(labels=hop.link.subjects))
    [[starts, ends]] = selector.read(f"{scan} WITH near {hops} RETURN collect(near._id), collect({far}._id)")
    checkpoint(2 * len(starts))
    among, counts = (
        ids(origins, hop.link.subjects),
        reach_counts(zip(starts, ends, strict=True), ids(hop.target, hop.link.objects)),
    )
    counts = {key: count for key, count in counts.items() if count and (among is None or key in among)}
    least = min(sorted(counts.values())[-top:], default=0)
    leaders = [key for key, count in counts.items() if count >= least]
    listing = Listing(selector, Selection(selector.anchor(leaders), "n0"), first=len(leaders) + 1)
    listing.first = sorted(((node, counts[node.id]) for node, _ in listing.first), key=lambda entry: -entry[1])
    return listing
