"""Takes a strength of expertise apart into what each kind of evidence adds to it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

import msgspec

from qa_engine.graph.tenant import Tenant
from qa_engine.graph.writing.expertise import ARTIFACTS, COMMIT_POINTS, has_expertise, strength
from qa_engine.naming import node_key

_PAIRS = (
    "UNWIND $pairs AS pair MATCH (p:Entity {_k: pair[1]}) WITH pair, p "
    "MATCH (topic:Entity {_k: pair[2]}) WITH pair[0] AS number, p, topic"
)


class Expert(msgspec.Struct, forbid_unknown_fields=True):
    """A person's id and a topic's. For a path, the `commits` and `commit_points` of the item's details."""

    person: str
    topic: str | None = None
    commits: Annotated[int, msgspec.Meta(ge=0)] = 0
    commit_points: Annotated[float, msgspec.Meta(ge=0)] = 0


class Part(msgspec.Struct):
    """`kind` is "declared" or a label. `amount` is the declared level, or how many there are."""

    kind: str
    amount: float
    share: float


class Strengths(msgspec.Struct):
    """For each expert who was asked about, parts whose shares add up to its strength."""

    strengths: list[list[Part]]


def strengths(tenant: Tenant, experts: Sequence[Expert]) -> Strengths:
    amounts: dict[int, dict[str, float]] = defaultdict(dict)
    ways = {
        "declared": ("MATCH (p)-[e:DECLARES_EXPERTISE]->(t)", "max(e.level)"),
        **{
            x.label: (
                f"MATCH {x.pattern} WHERE a:{x.label} WITH number, topic, a MATCH (a)-[:ABOUT]->(t)",
                "count(DISTINCT a)",
            )
            for x in ARTIFACTS
        },
        "Commit": ("MATCH (p)-[e:COMMITTED_TO]->(t)", "max(e.commits)"),
    }
    rows = [[number, node_key(x.person), node_key(x.topic)] for number, x in enumerate(experts) if x.topic]
    for kind, (match, amount) in ways.items() if rows and has_expertise(tenant.info().schema) else ():
        for number, found in tenant.read(f"{_PAIRS} {match} WHERE t = topic RETURN number, {amount}", {"pairs": rows}):
            amounts[number][kind] = found or 0
    return Strengths([_parts(amounts[number], expert) for number, expert in enumerate(experts)])


def _parts(amounts: dict[str, float], expert: Expert) -> list[Part]:
    """The declared level is the floor. What stands above it is shared in proportion to points."""
    weights = {artifact.label: artifact.points for artifact in ARTIFACTS} | {"Commit": COMMIT_POINTS}
    points = {kind: amount * weights[kind] for kind, amount in amounts.items() if kind in weights and amount}
    if expert.commit_points:
        points["Commit"] = points.get("Commit", 0) + expert.commit_points
        amounts = amounts | {"Commit": amounts.get("Commit", 0) + expert.commits}
    floor, total = amounts.get("declared", 0), sum(points.values())
    earned = strength(total, floor) - floor
    declared = [Part("declared", floor, floor)] if "declared" in amounts else []
    return declared + [Part(kind, amounts[kind], earned * own / total) for kind, own in points.items()]
