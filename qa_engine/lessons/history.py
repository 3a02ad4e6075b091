"""Reads the part of the graph around some problems: their tasks, lessons, attempts, outcomes and failures.

Nodes may have come from a graph file, so no property or edge is taken for granted.
"""

import shlex
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any, TypeVar

from qa_engine.answer import Evidence, EvidenceEdge, EvidenceNode
from qa_engine.graph.records import EdgeKey, Node, Properties
from qa_engine.graph.tenant import Tenant
from qa_engine.lessons.environment import as_facts
from qa_engine.lessons.results import Outcome
from qa_engine.workspace.base import keys_of
from qa_engine.workspace.trace import Trace

T = TypeVar("T")

_ANCHOR = "MATCH (n:Entity) WHERE n._k IN $keys WITH n "
_TO_PROBLEM = (
    "MATCH (n)-[:INVOLVES|HAS_LESSON|HAS_FAILURE|ADDRESSES]-(p) WHERE p._label = 'Problem' RETURN n._id, p._id"
)
_INTO = "MATCH (n)<-[r:INVOLVES|ADDRESSES]-(x) RETURN x._id, type(r), n._id"
_OUT_OF = (
    "MATCH (n)-[r:HAS_LESSON|SUPPORTED_BY|CONTRADICTED_BY|AVOIDS|HAS_FAILURE|FAILED_WITH|RESULTED_IN|TRIED|FOR_TASK"
    "|ATTEMPTED_BY]->(x) RETURN n._id, type(r), x._id"
)


class Reads:
    """Statements that start from some nodes of one tenant."""

    def __init__(self, tenant: Tenant) -> None:
        self.tenant = tenant
        self.trace = Trace()

    def around(self, cypher: str, ids: Iterable[str]) -> list[list[Any]]:
        """Runs `cypher` with `n` bound to each of these nodes."""
        keys = sorted(set(keys_of(ids)))
        return self.trace.read(self.tenant, _ANCHOR + cypher, {"keys": keys}) if keys else []

    def problems_of(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """The problems that each task, lesson, failure or attempt belongs to."""
        problems: dict[str, list[str]] = defaultdict(list)
        for node_id, problem in sorted(self.around(_TO_PROBLEM, ids)):
            problems[node_id].append(problem)
        return problems


class History:
    """Solutions hold diffs, which are large: they are read only by `load`."""

    def __init__(self, reads: Reads, problems: Iterable[str], lessons: Iterable[str] = ()) -> None:
        self.tenant = reads.tenant
        problems, lessons = list(problems), list(lessons)
        edges = reads.around(_INTO, problems) + reads.around(_OUT_OF, problems)
        attempts = [start for start, kind, _ in edges if kind == "ADDRESSES"]
        lessons += [end for _, kind, end in edges if kind == "HAS_LESSON"]
        edges += reads.around(_OUT_OF, [*attempts, *lessons])
        self._ends: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._starts: dict[tuple[str, str], list[str]] = defaultdict(list)
        for start, kind, end in sorted(edges):
            self._ends[start, kind].append(end)
            self._starts[kind, end].append(start)
        self.nodes: dict[str, Node] = {}
        self.load([*problems, *lessons, *(node for a, kind, b in edges if kind != "TRIED" for node in (a, b))])

    @classmethod
    def of_lessons(cls, reads: Reads, lessons: list[str]) -> "History":
        return cls(reads, {problem for found in reads.problems_of(lessons).values() for problem in found}, lessons)

    def load(self, ids: Iterable[str]) -> None:
        if missing := sorted(set(ids) - self.nodes.keys()):
            self.nodes |= self.tenant.nodes(missing)

    def ends(self, start: str, kind: str) -> list[str]:
        """The nodes that `start` points at, oldest first."""
        return sorted(self._ends.get((start, kind), ()), key=lambda node: self.text(node, "at"))

    def starts(self, kind: str, end: str) -> list[str]:
        """The nodes that point at `end`, oldest first."""
        return sorted(self._starts.get((kind, end), ()), key=lambda node: self.text(node, "at"))

    def end(self, start: str, kind: str) -> str:
        """The latest node that `start` points at, or "", which has no properties and no edges."""
        return next(reversed(self.ends(start, kind)), "")

    def start(self, kind: str, end: str) -> str:
        return next(reversed(self.starts(kind, end)), "")

    def value(self, node: str, name: str, default: T) -> T:
        """The property if it has the default's type, else the default."""
        found: Any = self.nodes[node].properties.get(name) if node in self.nodes else None
        return found if type(found) is type(default) else default

    def text(self, node: str, name: str = "name") -> str:
        return self.value(node, name, "")

    def texts(self, node: str, name: str) -> list[str]:
        return [str(part) for part in self.value(node, name, list[object]())]

    def outcome(self, node: str) -> Outcome:
        exit_code = self.value(node, "exit_code", -1)
        return Outcome(
            id=node,
            at=self.text(node, "at"),
            command=self.text(node, "command"),
            exit_code=None if exit_code == -1 else exit_code,
            timed_out=self.text(node, "stopped").startswith("timed out"),
            stopped=self.text(node, "stopped"),
            duration_ms=self.value(node, "duration_ms", 0),
            output=self.text(node, "output"),
            isolation=self.text(node, "isolation"),
            network=self.value(node, "network", True),
            imported=self.value(node, "imported", True),
            environment=as_facts([*self.texts(node, "environment"), *self.texts(node, "tags")]),
        )

    def supporting(self, lesson: str) -> list[Outcome]:
        """Only exit code 0 supports a lesson, whatever the edges say."""
        outcomes = [self.outcome(node) for node in self.ends(lesson, "SUPPORTED_BY")]
        for outcome in outcomes:
            # A graph file may have hung its own lesson on an outcome that did run here.
            outcome.imported |= self.value(lesson, "imported", True)
        return [outcome for outcome in outcomes if outcome.exit_code == 0]

    def contradicting(self, lesson: str) -> list[Outcome]:
        return [self.outcome(node) for node in self.ends(lesson, "CONTRADICTED_BY")]

    def outcome_properties(self, lesson: str, kind: str, without: Collection[str] = ()) -> list[Properties]:
        return [self.nodes[node].properties for node in self.ends(lesson, kind) if node not in without]

    def command(self, outcome: str) -> list[str]:
        try:
            return shlex.split(self.text(outcome, "command"))
        except ValueError:
            return []

    def evidence(self, item: str, edges: Iterable[EdgeKey]) -> Evidence:
        """Of these edges, those that were read from the graph."""
        held = [edge for edge in dict.fromkeys(edges) if edge[2] in self._ends.get(edge[:2], ())]
        ids = dict.fromkeys([item, *(node for start, _, end in held for node in (start, end))])
        nodes = [
            EvidenceNode(node, self.nodes[node].labels[0], self.text(node), self.text(node, "source") or None)
            for node in ids
            if node in self.nodes
        ]
        return Evidence(nodes, [EvidenceEdge(*edge) for edge in held])
