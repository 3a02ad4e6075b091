"""KNOWS_ABOUT: who knows about which topic, computed from what they made, wrote, resolved, committed and declared."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from qa_engine.graph.records import Edge, EdgeKey, Properties
from qa_engine.graph.server.graph import Graph, batches
from qa_engine.naming import node_key
from qa_engine.schema import Schema


class Artifact(NamedTuple):
    label: str
    relationship: str
    direction: str  # "out" if the relationship starts at the person
    points: int

    @property
    def pattern(self) -> str:
        """From the person `p` to the artifact `a`."""
        return f"(p)-[:{self.relationship}]->(a)" if self.direction == "out" else f"(p)<-[:{self.relationship}]-(a)"


ARTIFACTS = (
    Artifact("Decision", "MADE_BY", "in", 3),
    Artifact("Document", "AUTHORED", "out", 2),
    Artifact("Ticket", "RESOLVED_BY", "in", 1),
)
COMMIT_POINTS = 0.1
# The points that take a person half way from their floor to 1.
HALF_WAY_POINTS = 6
PEOPLE_PER_BATCH = 500

_PERSON_IS_START = {"DECLARES_EXPERTISE": True, "COMMITTED_TO": True} | {
    artifact.relationship: artifact.direction == "out" for artifact in ARTIFACTS
}
_ARTIFACT_LABELS = frozenset(artifact.label for artifact in ARTIFACTS)
_ARTIFACTS_BY_EDGE = {artifact.relationship: artifact for artifact in ARTIFACTS}
LABELS = _ARTIFACT_LABELS | {"Person", "Topic"}
_PEOPLE = "MATCH (p:Entity) WHERE p._k IN $keys WITH p WHERE p:Person WITH p"
_PAIRS = "UNWIND $rows AS r MATCH (p:Entity {_k: r[0]}) WITH p, r MATCH (t:Entity {_k: r[1]}) WITH p, t, r"


def has_expertise(schema: Schema) -> bool:
    return "KNOWS_ABOUT" in schema.relationships and schema.relationships["KNOWS_ABOUT"].computed


def strength(points: float, floor: float) -> float:
    # Rounded so that equal strengths reached by different sums tie.
    return round(floor + (1 - floor) * points / (points + HALF_WAY_POINTS), 12)


@dataclass(slots=True)
class _Tally:
    points: float = 0
    commits: float = 0
    floor: float = 0
    evidence: int = 0


Tallies = defaultdict[tuple[str, str], _Tally]  # by the keys of a person and a topic


class StaleExpertise:
    """Collects whose expertise a write may change, and then brings theirs up to date."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._people: set[str] = set()
        self._artifacts: set[str] = set()
        self.everyone = False

    def __bool__(self) -> bool:
        return bool(self.everyone or self._people or self._artifacts)

    def edge_changed(self, edge: Edge, start_labels: tuple[str, ...]) -> None:
        if edge.type in _PERSON_IS_START:
            self._people.add(node_key(edge.start if _PERSON_IS_START[edge.type] else edge.end))
        elif edge.type == "ABOUT" and not _ARTIFACT_LABELS.isdisjoint(start_labels):
            self._artifacts.add(node_key(edge.start))

    def before_removing(self, labels_by_id: dict[str, tuple[str, ...]]) -> None:
        """A removed person or topic takes its KNOWS_ABOUT edges along; a removed artifact does not."""
        self._people |= self._people_behind(
            node_key(node_id) for node_id, labels in labels_by_id.items() if not _ARTIFACT_LABELS.isdisjoint(labels)
        )

    def people(self) -> list[str]:
        if self.everyone:
            return sorted(self._graph.collect("MATCH (p:Person) RETURN collect(p._k)"))
        return sorted(self._people | self._people_behind(self._artifacts))

    def _people_behind(self, artifact_keys: Iterable[str]) -> set[str]:
        return {
            person
            for keys in batches(artifact_keys)
            for artifact in ARTIFACTS
            for person in self._graph.collect(
                f"MATCH (a:Entity) WHERE a._k IN $keys WITH a MATCH {artifact.pattern} RETURN collect(DISTINCT p._k)",
                {"keys": keys},
            )
        }


class PendingExpertise:
    """Works out a write's effect on expertise before it lands, so that one statement can hold both."""

    def __init__(self, graph: Graph, labels: Mapping[str, tuple[str, ...]]) -> None:
        self._graph, self._labels = graph, labels
        self._edges: dict[EdgeKey, tuple[Properties | None, Properties | None]] = {}
        self._removed: set[str] = set()
        self._artifacts: set[str] = set()

    def edge_changed(self, key: EdgeKey, old: Properties | None, new: Properties | None) -> None:
        if key[1] == "ABOUT" or key[1] in _PERSON_IS_START:
            self._edges[key] = old, new

    def before_removing(self, labels_by_id: dict[str, tuple[str, ...]]) -> None:
        for node_id, labels in labels_by_id.items():
            self._removed.add(node_key(node_id))
            if not _ARTIFACT_LABELS.isdisjoint(labels):
                self._artifacts.add(node_key(node_id))

    def write(self) -> None:
        changes, floors = self._artifact_changes(), {}
        for (start, kind, end), (old, new) in self._edges.items():
            if kind in ("COMMITTED_TO", "DECLARES_EXPERTISE") and self._is(start, "Person") and self._is(end, "Topic"):
                change = changes[pair := (node_key(start), node_key(end))]
                if kind == "COMMITTED_TO":
                    change.commits += (new or {}).get("commits", 0) - (old or {}).get("commits", 0)
                else:
                    change.evidence += (new is not None) - (old is not None)
                    floors[pair] = (new or {}).get("level", 0)
        if not (people := sorted({person for person, _ in changes} - self._removed)):
            return
        tallies = _tallies(self._graph, people)
        for pair, change in changes.items():
            tally = tallies[pair]
            tally.points, tally.commits = tally.points + change.points, tally.commits + change.commits
            tally.evidence, tally.floor = tally.evidence + change.evidence, floors.get(pair, tally.floor)
        for pair in [pair for pair in tallies if not self._removed.isdisjoint(pair)]:
            del tallies[pair]
        _store(self._graph, people, tallies, is_new=False)

    def _is(self, node_id: str, label: str) -> bool:
        return label in self._labels.get(node_id, ())

    def _artifact_changes(self) -> Tallies:
        """What the artifacts that the write touches will give, less what they give now."""
        changed: dict[tuple[str, str, str], bool] = {}  # an artifact's key, an edge's type, and its other end's key
        labels = {}
        for (start, kind, end), (_, new) in self._edges.items():
            if kind == "ABOUT" or kind in _ARTIFACTS_BY_EDGE:
                artifact, other = (end, start) if _PERSON_IS_START.get(kind) else (start, end)
                if self._is(other, "Topic" if kind == "ABOUT" else "Person"):
                    changed[node_key(artifact), kind, node_key(other)] = new is not None
                    labels[node_key(artifact)] = self._labels.get(artifact, ())
        before = self._edges_of(self._artifacts | labels.keys())
        after = {edge for edge in before if edge not in changed and edge[0] not in self._removed}
        for edge, stays in changed.items():
            if stays and (edge[1] == "ABOUT" or _ARTIFACTS_BY_EDGE[edge[1]].label in labels[edge[0]]):
                after.add(edge)
        changes: Tallies = defaultdict(_Tally)
        for edges, sign in ((before, -1), (after, 1)):
            topics: dict[str, list[str]] = defaultdict(list)
            for artifact, kind, topic in edges:
                topics[artifact] += [topic] if kind == "ABOUT" else []
            for artifact, kind, person in edges:
                for topic in topics[artifact] if kind != "ABOUT" else ():
                    changes[person, topic].points += sign * _ARTIFACTS_BY_EDGE[kind].points
                    changes[person, topic].evidence += sign
        return changes

    def _edges_of(self, artifacts: set[str]) -> set[tuple[str, str, str]]:
        patterns = {"ABOUT": "(a)-[:ABOUT]->(p) WHERE p:Topic"}
        patterns |= {each.relationship: f"{each.pattern} WHERE p:Person AND a:{each.label}" for each in ARTIFACTS}
        return {
            (artifact, kind, other)
            for keys in batches(artifacts)
            for kind, pattern in patterns.items()
            for artifact, other in self._graph.collect(
                f"MATCH (a:Entity) WHERE a._k IN $keys WITH a MATCH {pattern} RETURN collect([a._k, p._k])",
                {"keys": keys},
            )
        }


def recompute(graph: Graph, people: list[str], *, is_new: bool = False) -> None:
    """Make these people's KNOWS_ABOUT edges what the formula says. A new graph has none yet."""
    _store(graph, people, _tallies(graph, people), is_new=is_new)


def _store(graph: Graph, people: list[str], tallies: Tallies, *, is_new: bool) -> None:
    """Writes only what differs."""
    wanted = {
        pair: (strength(tally.points + COMMIT_POINTS * tally.commits, tally.floor), evidence)
        for pair, tally in tallies.items()
        if (evidence := tally.evidence + int(tally.commits))
    }
    found = graph.collect(
        f"{_PEOPLE} MATCH (p)-[e:KNOWS_ABOUT]->(t) RETURN collect([p._k, t._k, e.strength, e.evidence_count])",
        {"keys": people},
    )
    stored = {(person, topic): (value, count) for person, topic, value, count in found}
    changed = sorted((*pair, *values) for pair, values in wanted.items() if stored.get(pair) != values)
    write = (
        "CREATE (p)-[:KNOWS_ABOUT {strength: r[2], evidence_count: r[3]}]->(t)"
        if is_new
        else "MERGE (p)-[e:KNOWS_ABOUT]->(t) SET e.strength = r[2], e.evidence_count = r[3]"
    )
    for rows in batches(changed):
        graph.write(f"{_PAIRS} {write}", {"rows": rows})
    for pairs in batches(sorted(stored.keys() - wanted.keys())):
        graph.write(f"{_PAIRS} MATCH (p)-[e:KNOWS_ABOUT]->(t) DELETE e", {"rows": pairs})


def _tallies(graph: Graph, people: list[str]) -> Tallies:
    tallies: Tallies = defaultdict(_Tally)

    def per_topic(match: str, amount: str) -> list[tuple[_Tally, float]]:
        rows = graph.collect(
            f"{_PEOPLE} {match} WHERE t:Topic WITH p._k AS person, t._k AS topic, {amount} AS amount "
            "RETURN collect([person, topic, amount])",
            {"keys": people},
        )
        return [(tallies[person, topic], value) for person, topic, value in rows]

    for artifact in ARTIFACTS:
        match = f"MATCH {artifact.pattern} WHERE a:{artifact.label} WITH p, a MATCH (a)-[:ABOUT]->(t)"
        for tally, count in per_topic(match, "count(DISTINCT a)"):
            tally.points += artifact.points * count
            tally.evidence += int(count)
    for tally, commits in per_topic("MATCH (p)-[e:COMMITTED_TO]->(t)", "coalesce(e.commits, 0)"):
        tally.commits += commits
    for tally, level in per_topic("MATCH (p)-[e:DECLARES_EXPERTISE]->(t)", "coalesce(e.level, 0)"):
        tally.floor = level
        tally.evidence += 1
    return tallies
