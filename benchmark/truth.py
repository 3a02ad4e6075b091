"""A graph in plain dictionaries. Gold answers and evidence checks rest on it; it shares no logic with the engine."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from qa_engine.graph.records import Edge, EdgeKey, Node

# From a person to an artifact, with the points that the artifact earns for each of its topics.
ARTIFACT_POINTS = {"<MADE_BY": 3, "AUTHORED": 2, "<RESOLVED_BY": 1}
COMMIT_POINTS = 0.1
HALF_STRENGTH_POINTS = 6


class Expertise(NamedTuple):
    strength: float
    evidence_count: int


class Links:
    """Follows steps: "OWNS" forwards, "<OWNS" backwards, and "DEPENDS_ON+" any number of times."""

    def __init__(self, edges: Iterable[EdgeKey]) -> None:
        self._ends: dict[tuple[str, str], set[str]] = defaultdict(set)
        for edge in edges:
            self.add(edge)

    def add(self, edge: EdgeKey) -> None:
        start, kind, end = edge
        self._ends[start, kind].add(end)
        self._ends[end, f"<{kind}"].add(start)

    def step(self, starts: Iterable[str], step: str) -> set[str]:
        reached = {end for start in starts for end in self._ends.get((start, step.removesuffix("+")), ())}
        frontier = reached
        while step.endswith("+") and (frontier := self.step(frontier, step[:-1]) - reached):
            reached = reached | frontier
        return reached

    def walk(self, start: str, *steps: str) -> set[str]:
        reached = {start}
        for step in steps:
            reached = self.step(reached, step)
        return reached


class Truth(Links):
    def __init__(self, records: Iterable[Node | Edge]) -> None:
        self.nodes: dict[str, Node] = {}
        self.edges: dict[EdgeKey, dict[str, Any]] = {}
        self._labelled: dict[str, list[str]] = defaultdict(list)
        for record in records:
            if isinstance(record, Node):
                self.nodes[record.id] = record
                for label in record.labels:
                    self._labelled[label].append(record.id)
            elif record.type != "KNOWS_ABOUT":
                self.edges[record.key] = record.properties
        super().__init__(self.edges)
        self.expertise = {
            (person, topic): found for person in self.all("Person") for topic, found in self._expertise(person).items()
        }
        for person, topic in self.expertise:
            self.edges[person, "KNOWS_ABOUT", topic] = {}
            self.add((person, "KNOWS_ABOUT", topic))

    def all(self, label: str) -> list[str]:
        return self._labelled.get(label, [])

    def get(self, node: str, key: str) -> Any:
        return self.nodes[node].properties.get(key)

    def _expertise(self, person: str) -> dict[str, Expertise]:
        earned: dict[str, list[float]] = defaultdict(list)
        for step, points in ARTIFACT_POINTS.items():
            for artifact in self.walk(person, step):
                for topic in self.walk(artifact, "ABOUT"):
                    earned[topic].append(points)
        for topic in self.walk(person, "COMMITTED_TO"):
            earned[topic] += [COMMIT_POINTS] * self.edges[person, "COMMITTED_TO", topic].get("commits", 0)
        declared = self.walk(person, "DECLARES_EXPERTISE")
        found = {}
        for topic in earned.keys() | declared:
            floor = self.edges.get((person, "DECLARES_EXPERTISE", topic), {}).get("level", 0)
            total = sum(earned[topic])
            strength = floor + (1 - floor) * total / (total + HALF_STRENGTH_POINTS)
            found[topic] = Expertise(round(strength, 9), len(earned[topic]) + (topic in declared))
        return found
