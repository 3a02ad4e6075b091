"""The pieces of a statement. Values are parameters; labels and types come from the schema."""

from collections.abc import Collection, Sequence
from typing import Any

import msgspec

from qa_engine.forms import And, Labels, Link, Not, Or, Set, Step, Test
from qa_engine.graph.server.cypher import identifier
from qa_engine.naming import node_key
from qa_engine.schema import Schema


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


class Clauses:
    """Writes clauses, and collects their parameters in `pending`."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.pending: dict[str, Any] = {}

    def parameter(self, prefix: str, value: Any) -> str:
        """Each statement numbers its own, so that statements of one shape share a plan in FalkorDB's cache."""
        name = f"{prefix}{len(self.pending)}"
        self.pending[name] = list(value) if isinstance(value, tuple) else value
        return "$" + name

    def anchor(self, ids: Collection[str], node: str = "n0") -> str:
        """The WITH pins the anchor: without it, a later filter makes the planner drop the index."""
        keys = [node_key(node_id) for node_id in sorted(ids)]
        if len(keys) == 1:
            key, node_id = self.parameter("k", keys[0]), self.parameter("e", min(ids))
            return f"MATCH ({node}:Entity {{_k: {key}, _id: {node_id}}}) WITH {node}"
        return f"MATCH ({node}:Entity) WHERE {node}._k IN {self.parameter('k', keys)} WITH {node}"

    def scan(self, node: str, stage: Stage) -> str:
        label = min(stage.labels) if len(stage.labels) == 1 else "Entity"
        return f"MATCH ({node}:{identifier(label)}){self.where([node], stage, frozenset([label]))}"

    def where(self, path: Sequence[str], stage: Stage, known: Labels | None = None) -> str:
        """The stage's conditions on the last node of `path`, which has one of the `known` labels."""
        node, known = path[-1], self._ends(stage.steps) if stage.steps else known
        tests = [self._test(node, test, stage.labels) for test in stage.tests]
        if stage.labels and not (known and known <= stage.labels):
            tests.insert(0, _has_label(node, stage.labels))
        if stage.among:
            tests.append(f"{node}._id IN {self.parameter('e', sorted(stage.among))}")
        if stage.differs_from:
            tests.append(f"{node} <> {path[-1 - stage.differs_from]}")
        return f" WHERE {' AND '.join(tests)}" if tests else ""

    def _ends(self, steps: tuple[Step, ...]) -> Labels:
        ends: set[str] = set()
        for step in steps:
            table = self.schema.relationships[step.type]
            ends.update(
                table.targets if step.forward else (), table.sources if step.symmetric or not step.forward else ()
            )
        return frozenset(ends)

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
            narrower = (each for x in test.labels for each in self.schema.labels[x].narrower.values())
            hidden |= any(each.property == test.property for each in narrower)
            lacking = str(holds and not hidden).lower()
            return f"coalesce({value} IN {self.parameter('v', test.value)}, {lacking}) = {str(not holds).lower()}"
        if test.operator == "within":
            limits = [(sign, limit) for sign, limit in zip((">=", "<"), test.value, strict=True) if limit is not None]
            comparison = " AND ".join(f"{value} {sign} {self.parameter('v', limit)}" for sign, limit in limits)
        else:
            comparison = f"{value} {test.operator.upper()} {self.parameter('v', test.value)}"
        return f"coalesce({comparison}, {str(not holds).lower()}) = {str(holds).lower()}"


def goes_either_way(steps: tuple[Step, ...]) -> bool:
    return any(step.symmetric or step.forward != steps[0].forward for step in steps)


def arrow(steps: tuple[Step, ...], edge: str = "") -> str:
    inner = f"-[{edge}:{'|'.join(identifier(kind) for kind in dict.fromkeys(step.type for step in steps))}]-"
    return inner if goes_either_way(steps) else f"{inner}>" if steps[0].forward else f"<{inner}"


def _has_label(node: str, labels: Labels) -> str:
    return f"({' OR '.join(f'{node}:{identifier(label)}' for label in sorted(labels))})"
