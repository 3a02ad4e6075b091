"""Writes and runs the Cypher for a chain of hops. Values are parameters; labels and types come from the schema."""

import re
from collections.abc import Collection, Iterator, Sequence
from operator import itemgetter
from typing import Any

import msgspec

from qa_engine.answer import EvidenceEdge, EvidenceNode
from qa_engine.forms import And, Labels, Link, Not, Or, Set, Step, Test
from qa_engine.graph.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import node_key
from qa_engine.query.lookup import as_text, evidence_node
from qa_engine.schema import Schema

_PARAMETER = re.compile(r"\$([a-z])(\d+)")
_NODE_WIDTH = 5  # columns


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


class Stage(msgspec.Struct, frozen=True):
    """One node of a chain, with the ways that may lead to it. No labels means any."""

    steps: tuple[Step, ...] = ()
    labels: Labels = frozenset()
    tests: tuple[Set, ...] = ()
    among: tuple[str, ...] = ()  # ids, if only these will do
    differs_from: int = 0  # how many stages back stands a node that this one may not be


def stages_of(link: Link, labels: Labels) -> list[Stage]:
    """The stages that follow a link to those of its objects that have one of `labels`."""
    if link.legs:
        first, second = link.legs
        return [*stages_of(first, first.objects & second.subjects), *stages_of(second, labels)]
    *middle, last = link.steps
    # Nobody is their own teammate.
    returning = len(link.steps) if middle and link.subjects & link.objects else 0
    return [*(Stage((step,)) for step in middle), Stage((last,), labels & link.objects, differs_from=returning)]


class Statements:
    """Runs the statements of one answer, and keeps them to be shown with it."""

    def __init__(self, tenant: Tenant, schema: Schema, columns: Sequence[str] = ()) -> None:
        self.tenant, self.schema, self.columns = tenant, schema, tuple(columns)
        self.texts: list[str] = []
        self.parameters: dict[str, Any] = {}
        self.nodes: dict[str, EvidenceNode] = {}  # those met so far, which a statement need not return again
        self._current: dict[str, Any] = {}

    def parameter(self, prefix: str, value: Any) -> str:
        """Each statement numbers its own, so that statements of one shape share a plan in FalkorDB's cache."""
        name = f"{prefix}{len(self._current)}"
        self._current[name] = list(value) if isinstance(value, tuple) else value
        return "$" + name

    def anchor(self, ids: Collection[str]) -> str:
        """The WITH pins the anchor: without it, a later filter makes the planner drop the index."""
        keys = [node_key(node_id) for node_id in sorted(ids)]
        if len(keys) == 1:
            key, node_id = self.parameter("k", keys[0]), self.parameter("e", min(ids))
            return f"MATCH (n0:Entity {{_k: {key}, _id: {node_id}}}) WITH n0"
        return f"MATCH (n0:Entity) WHERE n0._k IN {self.parameter('k', keys)} WITH n0"

    def read(self, text: str) -> list[list[Any]]:
        parameters, self._current = self._current, {}
        # Shown together, the statements need names that differ.
        earlier = len(self.parameters)
        self.parameters |= {f"{name[0]}{earlier + int(name[1:])}": value for name, value in parameters.items()}
        self.texts.append(_PARAMETER.sub(lambda x: f"${x[1]}{earlier + int(x[2])}", text) if earlier else text)
        return self.tenant.read(text, parameters)

    def paths(self, start: Collection[str] | None, stages: Sequence[Stage]) -> Iterator[tuple[str, Match]]:
        """Every path through the stages, as its first node's id and its last node. No `start` means a scan."""
        if start is not None and not start:
            return
        known = start is not None and all(key in self.nodes for key in start)
        rows = self.read(self._chain(start, stages, _scanned(stages[0]) if start is None else None, known))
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

    def count(self, stage: Stage, most: int) -> tuple[int, list[Match]]:
        """How many nodes fit a stage, and the first of them by name."""
        matching, _, columns = self._chain(None, [stage], _scanned(stage)).rpartition(" RETURN ")
        parameters = self._current
        rows = self.read(
            f"{matching} WITH n0 ORDER BY toLower(toString(n0.name)), n0._id LIMIT {most} RETURN {columns}"
        )
        self._current = parameters if len(rows) == most else {}
        total = self.read(f"{matching} RETURN count(n0)")[0][0] if len(rows) == most else len(rows)
        return total, [Match(node, (node,)) for node in (evidence_node(*row[:5]) for row in rows)]

    def counts(self, stages: Sequence[Stage]) -> dict[str, int]:
        """For each node that can begin a path through the stages, how many nodes those paths end at."""
        matching, _, _ = self._chain(None, stages, _scanned(stages[0])).rpartition(" RETURN ")
        return dict(map(tuple, self.read(f"{matching} RETURN n0._id, count(DISTINCT n{len(stages) - 1})")))

    def _chain(
        self, start: Collection[str] | None, stages: Sequence[Stage], scanned: str | None, known: bool = False
    ) -> str:
        clauses, returned, bound = [], [], ["n0"]
        for number, stage in enumerate(stages):
            node, edge = f"n{number}", f"r{number}"
            if number:
                pattern, columns = self._relationship(number, stage.steps)
                clauses.append(f"MATCH (n{number - 1}){pattern}({node})")
                returned.append(columns)
                bound += [edge, node]
            else:
                clauses.append(
                    self.anchor(start) if start is not None else f"MATCH (n0:{identifier(scanned or 'Entity')})"
                )
            tests = [self._test(node, test, stage.labels) for test in stage.tests]
            if stage.labels and not (self._ends(stage.steps) <= stage.labels if number else scanned):
                tests.insert(0, _has_label(node, stage.labels))
            if stage.among:
                tests.append(f"{node}._id IN {self.parameter('e', sorted(stage.among))}")
            if stage.differs_from:
                tests.append(f"{node} <> n{number - stage.differs_from}")
            clauses += [f"WHERE {' AND '.join(tests)}"] if tests else []
            clauses += [f"WITH {', '.join(bound)}"] if number + 1 < len(stages) and (number or start is None) else []
            # Every node of the path is returned: FalkorDB merges the paths through one that is not.
            rest = "" if known and not number else f", {node}._label, {node}.name, {node}.source, {node}.url"
            returned.append(f"{node}._id{rest}")
        if self.columns:
            returned.append(f"[{', '.join(f'{node}.{identifier(name)}' for name in self.columns)}]")
        return f"{' '.join(clauses)} RETURN {', '.join(returned)}"

    def _relationship(self, number: int, steps: tuple[Step, ...]) -> tuple[str, str]:
        edge, first = f"r{number}", steps[0]
        either_way = any(step.symmetric or step.forward != first.forward for step in steps)
        inner = f"-[{edge}:{'|'.join(identifier(kind) for kind in dict.fromkeys(step.type for step in steps))}]-"
        pattern = inner if either_way else f"{inner}>" if first.forward else f"<{inner}"
        outgoing = f"startNode({edge}) = n{number - 1}" if either_way else str(first.forward).lower()
        table = self.schema.relationships[first.type]
        rank = table.amount or table.rank if len(steps) == 1 else None
        ranks = f", {edge}.{identifier(rank)}, {edge}.evidence_count" if rank else ""
        way = f"type({edge}), {outgoing}, " if _varies(steps) else ""
        return pattern, f"[{way}{edge}.source, {edge}.inferred, {edge}.reason{ranks}]"

    def _ends(self, steps: tuple[Step, ...]) -> set[str]:
        ends: set[str] = set()
        for step in steps:
            table = self.schema.relationships[step.type]
            ends.update(
                table.targets if step.forward else (), table.sources if step.symmetric or not step.forward else ()
            )
        return ends

    def _test(self, node: str, test: Set, known: Labels, holds: bool = True) -> str:
        """Negation is pushed down to each property, so that a missing one fails both a test and its opposite."""
        both, any_of = (" AND ", " OR ") if holds else (" OR ", " AND ")
        if isinstance(test, And | Or):
            parts = [self._test(node, part, test.labels, holds) for part in test.parts]
            text = f"({(both if isinstance(test, And) else any_of).join(parts)})"
        elif isinstance(test, Not):
            text = self._test(node, test.of, test.labels, not holds)
        elif isinstance(test, Test):
            text = self._property_test(node, test, holds)
        else:
            text = str(holds).lower()
        if known <= test.labels:
            return text
        return f"({'' if holds else 'NOT '}{_has_label(node, test.labels)}{both}{text})"

    def _property_test(self, node: str, test: Test, holds: bool) -> str:
        value = f"{node}.{identifier(test.property)}"
        if test.operator == "present":
            return f"{value} IS {'NOT ' if holds else ''}NULL"
        if test.operator == "current":
            label, hidden = test.value
            other_label = f"NOT {node}:{identifier(label)} OR " if len(test.labels) > 1 else ""
            return f"{'' if holds else 'NOT '}({other_label}coalesce({value} <> {self.parameter('v', hidden)}, true))"
        if test.operator == "differs":
            # A node without a status is not "open", but neither is it superseded.
            hidden = any(self.schema.labels[x].hidden.get(test.property) in test.value for x in test.labels)
            lacking = str(holds and not hidden).lower()
            return f"coalesce({value} IN {self.parameter('v', test.value)}, {lacking}) = {str(not holds).lower()}"
        if test.operator == "within":
            limits = [(sign, limit) for sign, limit in zip((">=", "<"), test.value, strict=True) if limit is not None]
            comparison = " AND ".join(f"{value} {sign} {self.parameter('v', limit)}" for sign, limit in limits)
        else:
            comparison = f"{value} {test.operator.upper()} {self.parameter('v', test.value)}"
        return f"coalesce({comparison}, {str(not holds).lower()}) = {str(holds).lower()}"


def _varies(steps: tuple[Step, ...]) -> bool:
    """Whether the type and direction of an edge must be read, rather than known from the statement."""
    return len(steps) > 1 or steps[0].symmetric


def _edge(near: str, far: str, steps: tuple[Step, ...], columns: list[Any]) -> EvidenceEdge | RankedEdge:
    whole: list[Any] = columns if _varies(steps) else [steps[0].type, steps[0].forward, *columns]
    kind, outgoing, source, inferred, reason, *rank = whole
    start, end = (near, far) if outgoing else (far, near)
    edge = EvidenceEdge(start, kind, end, as_text(source), as_text(inferred), as_text(reason))
    return RankedEdge(edge, round(rank[0], 9), rank[1]) if rank and isinstance(rank[0], int | float) else edge


def _scanned(stage: Stage) -> str | None:
    return min(stage.labels) if len(stage.labels) == 1 else None


def _has_label(node: str, labels: Labels) -> str:
    return f"({' OR '.join(f'{node}:{identifier(label)}' for label in sorted(labels))})"
