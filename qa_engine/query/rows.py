"""The rows of an answer, before they become its items."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.forms import CountsByValue, Grouped, Head, Hop
from qa_engine.query.statements import Match, Proof, RankedEdge

MOST_MEMBERS = 100  # of a count, that a follow-up can speak of
MOST_COUNTED_IN_EVIDENCE = 50
ITEM_FIELDS = ("path", "commit")  # properties that a listed node shows, where its label declares them


class Unaskable(Exception):
    """The words fit together, but not into anything that can be worked out."""


class Row(msgspec.Struct):
    """A node, or with `value` a value that may belong to a node."""

    node: EvidenceNode | None
    proof: Proof
    value: Any = None
    ranks: tuple[RankedEdge, ...] = ()
    details: dict[str, Any] | None = None
    columns: dict[str, Any] | None = None
    distance: int = 0
    measured: Any = None  # the value by which it is among the best


class Neighbours(msgspec.Struct):
    type: str
    outgoing: bool
    count: int
    first: list[EvidenceNode]


class Large(msgspec.Struct):
    total: int
    checksum: float  # tells apart results that begin alike
    page: Callable[[int, int], list[Row]]


@dataclass(slots=True)
class Result:
    head: Head
    rows: list[Row] = field(default_factory=list)
    members: list[EvidenceNode] = field(default_factory=list)  # what was counted, summed or found to hold
    neighbours: dict[str, list[Neighbours]] = field(default_factory=dict)
    parts: list["Result"] = field(default_factory=list)
    # Of a large result, `rows` holds only the first hundred or so, without their evidence.
    large: "Large | None" = None

    @property
    def total(self) -> int:
        if self.parts:
            return len(self.rows) + sum(part.total - len(part.rows) for part in self.parts)
        return self.large.total if self.large else len(self.rows)

    def page(self, offset: int, limit: int) -> list[Row]:
        """The rows to show, with their evidence."""
        return self.large.page(offset, limit) if self.large else self.rows[offset : offset + limit]

    def signature(self) -> frozenset[str]:
        """Two readings with the same signature have the same answer."""
        grouped = isinstance(self.head, Grouped | CountsByValue)
        rest = [repr((self.large.total, self.large.checksum))] if self.large else []
        return frozenset(rest).union(
            repr((row.node and row.node.id if row.value is None or grouped else None, row.value, row.details))
            for row in self.rows
        )


def own_ranks(row: Row, hops: list[Hop]) -> tuple[RankedEdge, ...]:
    """The edges of the ranked hops that lead from the row's own node, strongest first."""
    kinds = {hop.link.steps[0].type for hop in hops}
    ranked = dict.fromkeys(x for x in row.proof if isinstance(x, RankedEdge) and x.edge.type in kinds)
    own = (x for x in ranked if row.node and row.node.id == (x.edge.start if hops[0].link.forward else x.edge.end))
    return tuple(sorted(own, key=lambda x: -x.strength))


def summed_up(head: Head, value: Any, matches: list[Match]) -> Result:
    proof = tuple(part for match in matches[:MOST_COUNTED_IN_EVIDENCE] for part in match.proof)
    return Result(head, [Row(None, proof, value)] if matches else [], [match.node for match in matches])
