"""Runs the statements of an answer, and turns the paths that they return into proofs."""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from operator import itemgetter
from typing import Any

import msgspec

from qa_engine.answer import EvidenceEdge, EvidenceNode
from qa_engine.budget import current_budget
from qa_engine.forms import Step
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.query.clauses import Clauses, Stage, arrow, goes_either_way, stages_of
from qa_engine.query.lookup import evidence_node
from qa_engine.schema import Schema

__all__ = ["Crowded", "Match", "Proof", "RankedEdge", "Stage", "Statements", "node_columns", "stages_of"]

# Up to this many paths, one statement that brings them all with their evidence beats counting and cutting first.
MOST_SCANNED, MOST_FOLLOWED = 300, 1500
# Nodes in all the paths of one reply, which is held whole: about 60 MB.
MOST_NODES_IN_REPLY = 100_000
_PARAMETER = re.compile(r"\$([a-z])(\d+)")
_NODE_WIDTH = 5  # columns
_EDGE_NOTES = ("source", "inferred", "reason", "kind", "version")
_AFTER_NOTES = 2 + len(_EDGE_NOTES)  # columns of an edge, after its type and direction


class Crowded(Exception):
    """A statement within `Statements.if_few` has too many paths to fetch."""


class RankedEdge(msgspec.Struct, frozen=True):
    edge: EvidenceEdge
    strength: float
    evidence_count: int | None


Proof = tuple[EvidenceNode | EvidenceEdge | RankedEdge, ...]


class Match(msgspec.Struct):
    """A node that is in a set, with the nodes and edges that put it there."""

    node: EvidenceNode
    proof: Proof
    columns: dict[str, Any] | None = None  # the properties that the question needs, once fetched
    distance: int = 0
    measured: Any = None  # the value by which it is among the best


class Statements(Clauses):
    """Runs the statements of one answer, and keeps them to be shown with it."""

    def __init__(self, tenant: Tenant, schema: Schema, columns: Sequence[str] = ()) -> None:
        super().__init__(schema)
        self.tenant, self.columns = tenant, tuple(columns)
        self.texts: list[str] = []
        self.parameters: dict[str, Any] = {}
        self.nodes: dict[str, EvidenceNode] = {}  # those met so far, which a statement need not return again
        self._few = False
        self._was_crowded = False

    def read(self, text: str, parameters: dict[str, Any] | None = None, *, long: bool = False) -> list[list[Any]]:
        """Without `parameters`, it takes those that are pending."""
        if parameters is None:
            parameters, self.pending = self.pending, {}
        # Shown together, the statements need names that differ.
        earlier = len(self.parameters)
        self.parameters |= {f"{name[0]}{earlier + int(name[1:])}": value for name, value in parameters.items()}
        self.texts.append(_PARAMETER.sub(lambda x: f"${x[1]}{earlier + int(x[2])}", text) if earlier else text)
        return self.tenant.read(text, parameters, long=long)

    @contextmanager
    def if_few(self, few: bool = True) -> Iterator[None]:
        """Raises `Crowded` rather than fetch many paths. What was run until then is no part of the answer."""
        before, self._few = self._few, few
        texts, parameters = len(self.texts), len(self.parameters)
        try:
            yield
        except Crowded:
            self._was_crowded = True
            del self.texts[texts:]
            self.parameters = dict(list(self.parameters.items())[:parameters])
            raise
        finally:
            self._few = before

    def paths(
        self, start: Collection[str] | None, stages: Sequence[Stage], most_each: int | None = None
    ) -> Iterator[tuple[str, Match]]:
        """Every path through the stages, as its first node's id and its last node. No `start` means a scan.

        With `most_each`, only the first paths from each start.
        """
        if start is not None and not start:
            return
        known = start is not None and all(key in self.nodes for key in start)
        rows = self._rows(self._chain(start, stages, known, most_each), start, len(stages))
        first = 1 if known else _NODE_WIDTH
        places = range(first + 1, first + 1 + (_NODE_WIDTH + 1) * (len(stages) - 1), _NODE_WIDTH + 1)
        # The database promises no order, and the same question must give the same bytes.
        rows.sort(key=itemgetter(0, *places))
        for row in rows:
            node = self._node(row, 0)
            proof: list[EvidenceNode | EvidenceEdge | RankedEdge] = [node]
            for at, stage in zip(places, stages[1:], strict=True):
                previous, node = node, self._node(row, at)
                proof += (_edge(previous.id, node.id, stage.steps, row[at - 1]), node)
            yield (
                row[0],
                Match(node, tuple(proof), dict(zip(self.columns, row[-1], strict=True)) if self.columns else {}),
            )

    def _node(self, row: list[Any], at: int) -> EvidenceNode:
        node = self.nodes.get(row[at])
        if node is None:
            node = self.nodes[row[at]] = evidence_node(*row[at : at + _NODE_WIDTH])
        return node

    def _rows(self, text: str, start: Collection[str] | None, length: int) -> list[list[Any]]:
        budget = current_budget()
        if self._few:
            most = MOST_SCANNED if start is None else MOST_FOLLOWED
        elif budget is not None:
            most = MOST_NODES_IN_REPLY // length
            if (
                self._was_crowded
                and (start is None or len(start) > MOST_SCANNED)
                and self._count(text, most + 1) > most
            ):
                raise budget.out_of_memory()
        else:
            return self.read(text)
        rows = self.read(f"{text} LIMIT {most + 1}")
        if len(rows) > most:
            raise budget.out_of_memory() if budget and not self._few else Crowded()
        return rows

    def _count(self, text: str, most: int) -> int:
        """Counting a statement's paths takes a fraction of the time of fetching them, and none of the memory."""
        counting = f"{text.rpartition(' RETURN ')[0]} WITH * LIMIT {most} RETURN count(*)"
        return int(self.tenant.read(counting, self.pending)[0][0])

    def _chain(self, start: Collection[str] | None, stages: Sequence[Stage], known: bool, most_each: int | None) -> str:
        first = self.scan("n0", stages[0]) if start is None else self.anchor(start) + self.where(["n0"], stages[0])
        path, bound, hops = ["n0"], ["n0"], []
        # Every node of the path is returned: FalkorDB merges the paths through one that is not.
        returned = ["n0._id" if known else node_columns("n0")]
        for number, stage in enumerate(stages[1:], 1):
            node, edge = f"n{number}", f"r{number}"
            hops += [f"WITH {', '.join(bound)}"] if number > 1 or start is None else []
            path.append(node)
            bound += [edge, node]
            hops.append(f"MATCH ({path[-2]}){arrow(stage.steps, edge)}({node}){self.where(path, stage)}")
            returned += [self._edge_columns(number, stage.steps), node_columns(node)]
        if most_each is not None:
            order = ", ".join(f"{node}._id" for node in reversed(path[1:]))
            hops = ["CALL { WITH n0", *hops, f"RETURN {', '.join(bound[1:])} ORDER BY {order} LIMIT {most_each} }}"]
        if self.columns:
            returned.append(f"[{', '.join(f'{path[-1]}.{identifier(name)}' for name in self.columns)}]")
        return " ".join([first, *hops, "RETURN", ", ".join(returned)])

    def _edge_columns(self, number: int, steps: tuple[Step, ...]) -> str:
        edge, first = f"r{number}", steps[0]
        outgoing = f"startNode({edge}) = n{number - 1}" if goes_either_way(steps) else str(first.forward).lower()
        table = self.schema.relationships[first.type]
        rank = table.amount or table.rank if len(steps) == 1 else None
        ranks = f", {edge}.{identifier(rank)}, {edge}.evidence_count" if rank else ""
        way = f"type({edge}), {outgoing}, " if _varies(steps) else ""
        return f"[{way}{', '.join(f'{edge}.{name}' for name in _EDGE_NOTES)}{ranks}]"


def node_columns(node: str) -> str:
    """What `evidence_node` takes."""
    return f"{node}._id, {node}._label, {node}.name, {node}.source, {node}.url"


def _varies(steps: tuple[Step, ...]) -> bool:
    """Whether the type and direction of an edge must be read, rather than known from the statement."""
    return len(steps) > 1 or steps[0].symmetric


def _edge(near: str, far: str, steps: tuple[Step, ...], columns: list[Any]) -> EvidenceEdge | RankedEdge:
    whole: list[Any] = columns if _varies(steps) else [steps[0].type, steps[0].forward, *columns]
    (kind, outgoing), notes, rank = whole[:2], whole[2:_AFTER_NOTES], whole[_AFTER_NOTES:]
    start, end = (near, far) if outgoing else (far, near)
    edge = EvidenceEdge(start, kind, end, *[note if type(note) is str else None for note in notes])
    return RankedEdge(edge, round(rank[0], 9), rank[1]) if rank and isinstance(rank[0], int | float) else edge
