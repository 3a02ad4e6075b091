"""Judges one answer: first its status, then its items, then each item's evidence against the graph."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from benchmark.question_sets import Gold, Question
from benchmark.truth import ARTIFACT_POINTS, Links, Truth
from qa_engine.answer import Answer, Item

Outcome = Literal["right", "declined", "wrong"]

_KINDS_WITH_EDGES = {"count", "two_hop", "deep_hop", "transitive"}
_AROUND_A_DECISION = ("<HAS_DECISION", "MADE_BY", "DOCUMENTED_IN")
_BEHIND_A_STRENGTH = {step.lstrip("<") for step in ARTIFACT_POINTS} | {"DECLARES_EXPERTISE", "COMMITTED_TO"}
_COUNTED_IN_EVIDENCE = 50
_STRENGTH_ROUNDING = 0.006  # an answer may give two decimals


class Verdict(NamedTuple):
    """`stage` is where a miss happened: "status", "items", "evidence" or "error"."""

    outcome: Outcome
    stage: str = ""
    reason: str = ""


RIGHT = Verdict("right")


def judge(question: Question, answer: Answer, truth: Truth) -> Verdict:
    main = Gold(ids=question.ids, values=question.values)
    golds = [gold for gold in (main, *question.also) if gold.ids is not None or gold.values is not None]
    if answer.status != "answered":
        return _judge_refusal(question, answer, golds)
    met = next((gold for gold in golds if _has_items(gold, answer.answers, question.ordered)), None)
    if met is None:
        given = [item.id or item.value for item in answer.answers]
        wanted = question.ids or question.values or question.status
        return Verdict("wrong", "items", f"gave {given[:8]} for {wanted[:8]}")
    # Anchors and paths describe the main reading only.
    route = question if met is main else None
    for item in answer.answers:
        for fault in _evidence_faults(item, question, route, truth):
            return Verdict("wrong", "evidence", f"{item.id or item.value}: {fault}")
    return RIGHT


def _judge_refusal(question: Question, answer: Answer, golds: Sequence[Gold]) -> Verdict:
    if answer.status == "ambiguous" and len(set(answer.suggestions)) < 2:
        return Verdict("declined", "status", "ambiguous, with no choice to make")
    if answer.status in question.status:
        return RIGHT
    if answer.status == "no_evidence":
        if any(not gold.ids and not gold.values for gold in golds):
            return RIGHT
        # Owning up to a name that it does not know is a refusal. Without that, it has made a false claim.
        if not any(name in question.question for name in answer.unresolved):
            return Verdict("wrong", "status", f"no_evidence, for {question.status}")
    return Verdict("declined", "status", f"{answer.status}: {answer.text}")


def _has_items(gold: Gold, items: Sequence[Item], ordered: bool) -> bool:
    if not items:
        return False
    if gold.ids is not None:
        ids = [item.id or "" for item in items]
        return ids == gold.ids if ordered else sorted(ids) == sorted(set(gold.ids))
    wanted = gold.values or []
    found = [{place for place, value in enumerate(wanted) if _equal(item.value, value)} for item in items]
    return all(found) and len(set().union(*found)) == len(wanted)


def _equal(given: Any, wanted: Any) -> bool:
    types = {type(given), type(wanted)}
    if float in types and types <= {int, float}:
        return math.isclose(given, wanted, rel_tol=1e-4)
    return len(types) == 1 and bool(given == wanted)


def _evidence_faults(item: Item, question: Question, route: Question | None, truth: Truth) -> Iterator[str]:
    nodes = {node.id for node in item.evidence.nodes}
    edges = [(edge.start, edge.type, edge.end) for edge in item.evidence.edges]
    if not nodes or (item.id is not None and item.id not in nodes):
        yield "the evidence does not hold the item"
    for node in sorted(nodes - truth.nodes.keys()):
        yield f"{node} is not in the graph"
    for edge in edges:
        if edge not in truth.edges:
            yield f"{edge} is not in the graph"
        if not nodes.issuperset(edge[::2]):
            yield f"an end of {edge} is not among the evidence's nodes"
    shown = Links(edges)
    if route is not None:
        yield from _route_faults(item, route, shown)
    if question.kind == "why" and item.id is None:
        decisions = [node for node in nodes if truth.get(node, "rationale") == item.value]
        for step in _AROUND_A_DECISION:
            if truth.step(decisions, step) and not shown.step(decisions, step):
                yield f"the reason comes without its {step.lstrip('<')} edge"
    if item.id is not None and item.strength is not None:
        yield from _strength_faults(item, truth)
    elif question.kind == "expertise" and question.ordered:
        yield "it has no strength"


def _route_faults(item: Item, route: Question, shown: Links) -> Iterator[str]:
    evidence = item.evidence
    joined = {node.id for node in evidence.nodes}
    if item.id is not None:
        pairs = [(edge.start, edge.end) for edge in evidence.edges]
        either_way = Links((a, "NEXT", b) for pair in pairs for a, b in (pair, pair[::-1]))
        joined = {item.id} | either_way.walk(item.id, "NEXT+")
    for anchor in route.anchors:
        if anchor not in joined:
            yield f"the evidence does not reach {anchor}"
    if route.anchors and not evidence.edges and route.kind in _KINDS_WITH_EDGES:
        yield "the evidence has no edge"
    for start, *steps in route.paths:
        ends = shown.walk(start, *steps)
        if not ends or (item.id is not None and item.id not in ends):
            yield f"the evidence lacks the path {start} {' '.join(steps)}"
        if route.kind == "count" and len(ends) < min(item.value, _COUNTED_IN_EVIDENCE):
            yield f"the evidence shows only {len(ends)} of those counted"


def _strength_faults(item: Item, truth: Truth) -> Iterator[str]:
    edges = item.evidence.edges
    pairs = [(edge.start, edge.end) for edge in edges if edge.type == "KNOWS_ABOUT"]
    expected = [truth.expertise[pair] for pair in pairs if item.id in pair]
    if not any(
        abs((item.strength or 0) - strength) < _STRENGTH_ROUNDING and item.evidence_count == count
        for strength, count in expected
    ):
        yield f"strength {item.strength} from {item.evidence_count} is none of {expected}"
    if not any(edge.type in _BEHIND_A_STRENGTH for edge in edges):
        yield "the evidence lacks what the strength rests on"
