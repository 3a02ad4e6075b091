"""Writes a whole set as one statement that yields each of its nodes once, with no evidence.

The database can then count, group, sort and cut it. A part that Cypher would get wrong or make slow is found by the
`Finder` first, and enters the statement as a list of keys.
"""

from itertools import count
from typing import Any, NamedTuple

from msgspec.structs import replace

from qa_engine.forms import (
    Compare,
    Far,
    Hop,
    Measure,
    Narrowed,
    Not,
    Or,
    Own,
    Set,
    Stored,
    Tally,
    conjuncts,
    is_test,
    narrow,
    own_part,
)
from qa_engine.graph.server.cypher import identifier, literal
from qa_engine.query.clauses import Clauses, Stage, arrow, goes_either_way, stages_of
from qa_engine.query.sets import Finder, driving_order, first_step_suffices, is_anchored

_AGGREGATES = {"max": "max", "min": "min", "sum": "sum", "average": "avg"}


class Unsupported(Exception):
    """The database cannot work this measure out."""


class Selection(NamedTuple):
    """Clauses that end with `node` bound, and `value` too if it is measured."""

    text: str
    node: str
    value: str = ""

    def then(self, clauses: str, value: str = "") -> "Selection":
        return Selection(f"{self.text} {clauses}", self.node, value)

    def where(self, condition: str) -> "Selection":
        return self.then(f"WITH {self.node}, {self.value} WHERE {condition}", self.value)


def is_plain(hop: Hop) -> bool:
    """Whether a hop's far nodes can be told by their own properties."""
    return hop.depth == "direct" and is_test(hop.target)


def stages_to_target(hop: Hop) -> list[Stage]:
    *middle, last = stages_of(hop.link, hop.target.labels)
    return [*middle, replace(last, tests=conjuncts(hop.target))]


class Selector(Clauses):
    def __init__(self, finder: Finder, *, long: bool = True) -> None:
        super().__init__(finder.statements.schema)
        self._finder, self._long = finder, long
        self._numbers = count()

    def read(self, text: str) -> list[list[Any]]:
        return self._finder.statements.read(text, self.pending, long=self._long)

    def select(self, nodes: Set) -> Selection:
        tests = Stage(labels=nodes.labels, tests=tuple(filter(is_test, conjuncts(nodes))))
        parts = (first_step_suffices(x) if isinstance(x, Hop) else x for x in conjuncts(nodes) if not is_test(x))
        others = sorted(parts, key=driving_order)
        if others and (is_anchored(others[0]) or not _only_filters(others[0])):
            chosen = self._driven_by(narrow(others.pop(0), nodes.labels))
            if tests.tests:
                chosen = chosen.then(f"WITH {chosen.node}{self.where([chosen.node], tests, nodes.labels)}")
        else:
            node = self._name()
            chosen = Selection(f"{self.scan(node, tests)} WITH {node}", node)
        for part in others:
            chosen = self._restricted(chosen, part)
        return chosen

    def without(self, chosen: Selection, nodes: Set) -> Selection:
        if isinstance(nodes, Hop) and is_plain(hop := first_step_suffices(nodes)):
            counted = self.measured(chosen, Tally(hop))
            return counted.where(f"{counted.value} = 0")
        return self._combined(chosen, self.select(nodes), 1)

    def measured(self, chosen: Selection, measure: Measure, *, zeros: bool = True) -> Selection:
        """Those that have a value that can be compared. Without `zeros`, a count of nothing is no value."""
        node, value = chosen.node, self._name("v")
        if isinstance(measure, Stored):
            found = f"WITH {node}, {self._comparable(node, measure)} AS {value} WHERE {value} IS NOT NULL"
            return chosen.then(found, value)
        if isinstance(measure, Tally) and measure.hop.depth == "direct" and not own_part(measure.hop):
            return self._tallied(chosen, measure.hop, zeros)
        if isinstance(measure, Far) and is_plain(measure.hop) and isinstance(measure.measure, Stored):
            hops, far = self.follow(node, stages_to_target(measure.hop))
            combined = f"{_AGGREGATES[measure.combine]}({self._comparable(far, measure.measure)})"
            known = f"WHERE {self._comparable(far, measure.measure)} IS NOT NULL"
            return chosen.then(f"{hops} WITH DISTINCT {node}, {far} {known} WITH {node}, {combined} AS {value}", value)
        raise Unsupported

    def by_strength(self, hop: Hop, among: Set) -> Selection:
        """Those of `among` that have a ranked hop of one step, each with the rank of its strongest edge."""
        target, node, edge, value = self.select(hop.target), self._name(), self._name("r"), self._name("v")
        [stage] = stages_of(hop.link.inverse, among.labels)
        rank = f"coalesce({self._comparable(edge, Stored(hop.link.amount or '', 'number'))}, 0)"
        ranked = (
            f"{target.text} MATCH ({target.node}){arrow(stage.steps, edge)}({node}){self.where([node], stage)} "
            f"WITH {node}, round(max({rank}) * 1e9) AS {value}"
        )
        if not conjuncts(among):
            return Selection(ranked, node, value)
        chosen, both, found, best, sides = self.select(among), self._name(), *(self._name("v") for _ in range(3))
        return Selection(
            f"CALL {{ {ranked} RETURN {node} AS {both}, {value} AS {found} UNION ALL "
            f"{chosen.text} RETURN {chosen.node} AS {both}, null AS {found} }} "
            f"WITH {both}, max({found}) AS {best}, count(*) AS {sides} WHERE {sides} = 2",
            both,
            best,
        )

    def best_of_each(self, measured: Selection, per: Hop, highest: bool) -> Selection:
        """Those with the best value in any of the groups that `per` leads to."""
        text, node, value = measured
        stages = stages_to_target(per)
        if not is_plain(per) or len(stages) > 1:
            raise Unsupported
        hops, group = self.follow(node, stages)
        members, member, top, best = self._name("v"), self._name("v"), self._name("v"), self._name()
        return Selection(
            f"{text} WITH {node}, {value} {hops} "
            f"WITH {group}, collect([{node}, {value}]) AS {members}, {'max' if highest else 'min'}({value}) AS {top} "
            f"UNWIND {members} AS {member} WITH {member}, {top} WHERE {member}[1] = {top} "
            f"WITH DISTINCT {member}[0] AS {best}",
            best,
        )

    def follow(self, node: str, stages: list[Stage]) -> tuple[str, str]:
        """The clauses that lead from a node through the stages, and the name of the last node."""
        path, clauses = [node], []
        for stage in stages:
            clauses += [f"WITH {', '.join(path)}"] if len(path) > 1 else []
            path.append(self._name())
            clauses.append(f"MATCH ({path[-2]}){arrow(stage.steps)}({path[-1]}){self.where(path, stage)}")
        return " ".join(clauses), path[-1]

    def _name(self, letter: str = "n") -> str:
        return f"{letter}{next(self._numbers)}"

    def _driven_by(self, nodes: Set) -> Selection:
        if isinstance(nodes, Narrowed):
            return self.select(nodes.of)
        if isinstance(nodes, Hop) and nodes.depth == "direct" and not own_part(nodes):
            target = self.select(nodes.target)
            hops, node = self.follow(target.node, stages_of(nodes.link.inverse, nodes.labels))
            return Selection(f"{target.text} {hops} WITH DISTINCT {node}", node)
        node = self._name()
        if isinstance(nodes, Or):
            choices = " UNION ALL ".join(f"{x.text} RETURN {x.node} AS {node}" for x in map(self.select, nodes.parts))
            return Selection(f"CALL {{ {choices} }} WITH DISTINCT {node}", node)
        return Selection(self.anchor(self._finder.find(nodes), node), node)

    def _restricted(self, chosen: Selection, nodes: Set) -> Selection:
        if isinstance(nodes, Not):
            return self.without(chosen, nodes.of)
        if isinstance(nodes, Hop) and is_plain(nodes):
            return chosen.then(f"{self.follow(chosen.node, stages_to_target(nodes))[0]} WITH DISTINCT {chosen.node}")
        if isinstance(nodes, Compare):
            return self._compared(chosen, nodes)
        return self._combined(chosen, self.select(nodes), 3)

    def _compared(self, chosen: Selection, compare: Compare) -> Selection:
        measure = compare.measure
        if isinstance(measure, Far) and measure.combine in ("sum", "average"):
            raise Unsupported  # The database adds in another order, and its last digit may differ.
        if isinstance(compare.bound, Own | Tally):
            raise Unsupported
        measured = self.measured(chosen, measure)
        limits, rivals = self._finder.limits(compare)
        if compare.operator == "=" or not limits:
            test = f"IN {self.parameter('v', limits)}"
        elif len({isinstance(limit, str) for limit in limits}) > 1:
            raise Unsupported
        else:
            test = f"{compare.operator} {self.parameter('v', min(limits) if '<' in compare.operator else max(limits))}"
        no_rival = f" AND NOT {measured.node}._id IN {self.parameter('e', sorted(rivals))}" if rivals else ""
        return measured.where(f"{measured.value} {test}{no_rival}")

    def _combined(self, first: Selection, second: Selection, wanted: int) -> Selection:
        """Gives 1 for being in the first and 2 for being in the second, and keeps the nodes whose sum is `wanted`."""
        node, mark, marks = self._name(), self._name("v"), self._name("v")
        return Selection(
            f"CALL {{ {first.text} RETURN {first.node} AS {node}, 1 AS {mark} UNION ALL "
            f"{second.text} RETURN {second.node} AS {node}, 2 AS {mark} }} "
            f"WITH {node}, sum({mark}) AS {marks} WHERE {marks} = {wanted}",
            node,
        )

    def _tallied(self, chosen: Selection, hop: Hop, zeros: bool) -> Selection:
        node, value = chosen.node, self._name("v")
        stages = stages_to_target(hop)
        if is_plain(hop) and len(stages) == 1 and (degree := self._degree(node, stages[0])):
            return chosen.then(f"WITH {node}, {degree} AS {value}{'' if zeros else f' WHERE {value} > 0'}", value)
        if is_plain(hop) and (len(stages) == 1 or not zeros):
            hops, far = self.follow(node, stages)
            # A graph has one edge of a type between two nodes, so one step reaches no node twice.
            distinct = "DISTINCT " if len(stages) > 1 or goes_either_way(stages[0].steps) else ""
            return chosen.then(f"{'OPTIONAL ' * zeros}{hops} WITH {node}, count({distinct}{far}) AS {value}", value)
        target = self.select(hop.target)
        hops, near = self.follow(target.node, stages_of(hop.link.inverse, hop.labels))
        both, found, is_chosen = self._name(), self._name("v"), self._name("v")
        return Selection(
            f"CALL {{ {chosen.text} RETURN {node} AS {both}, 0 AS {found} UNION ALL "
            f"{target.text} {hops} RETURN {near} AS {both}, count(DISTINCT {target.node}) AS {found} }} "
            f"WITH {both}, max({found}) AS {value}, min({found}) = 0 AS {is_chosen} "
            f"WHERE {is_chosen}{'' if zeros else f' AND {value} > 0'}",
            both,
            value,
        )

    def _degree(self, node: str, stage: Stage) -> str | None:
        """Where every edge of a type counts, FalkorDB need not visit their far ends."""
        [step] = stage.steps
        if step.symmetric or stage.tests or self.where([node], stage):
            return None
        return f"{'out' if step.forward else 'in'}degree({node}, {literal(step.type)})"

    def _comparable(self, node: str, measure: Stored) -> str:
        """Null for a value of the wrong type. A category in order is given as its place."""
        stored = f"{node}.{identifier(measure.property)}"
        if measure.order:
            places = (f"WHEN {self.parameter('v', word)} THEN {place}" for place, word in enumerate(measure.order))
            return f"CASE {stored} {' '.join(places)} END"
        kinds = "['Integer', 'Float']" if measure.type == "number" else "['String']"
        return f"CASE WHEN typeOf({stored}) IN {kinds} THEN {stored} END"


def _only_filters(nodes: Set) -> bool:
    """Whether a set is best told by testing each node of a scan."""
    return isinstance(nodes, Not | Compare) or (isinstance(nodes, Hop) and is_plain(nodes))
