"""Finds the nodes of a set.

A run of hops and tests is one statement. What Cypher gets wrong or makes slow (closures, ties, negated paths) is done
between statements, with one statement's nodes as the next one's parameter.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import msgspec
from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Best,
    Compare,
    Count,
    Every,
    Far,
    Hop,
    Labels,
    Measure,
    Named,
    Narrowed,
    Not,
    Or,
    Own,
    Set,
    Stored,
    Strength,
    Tally,
    Unknown,
    Values,
    conjuncts,
    disjuncts,
    is_test,
    narrow,
    own_part,
    without,
)
from qa_engine.query.closures import closure
from qa_engine.query.rows import MOST_COUNTED_IN_EVIDENCE
from qa_engine.query.statements import Match, Proof, RankedEdge, Stage, Statements, stages_of

Matches = dict[str, Match]
Measured = dict[str, tuple[Any, Proof]]  # a value for each node that has one, with its evidence

_LONGEST_STATEMENT = 4  # stages; the paths of a longer chain multiply, so it is run in parts
_ENOUGH_PROOF = 24  # a node with this much evidence gets no further path to it
ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip


class _Held:
    """Compared by identity, so that a form that holds matches can be hashed."""

    def __init__(self, matches: Matches) -> None:
        self.matches = matches


class Given(Named, frozen=True):
    """Nodes that were found beforehand, each with its proof."""

    held: _Held = _Held({})

    @classmethod
    def of(cls, matches: Matches, labels: Labels) -> "Given":
        return cls(labels, (), together=True, held=_Held(matches))


class _Chain(msgspec.Struct):
    """A statement not yet run. Without `start` it scans."""

    start: Matches | None
    stages: list[Stage]

    @property
    def is_run(self) -> bool:
        return self.start is not None and len(self.stages) == 1 and not (self.stages[0].tests or self.stages[0].labels)


def is_anchored(nodes: Set) -> bool:
    """Whether a set can be found from a few nodes, rather than by a scan."""
    if isinstance(nodes, And):
        return any(map(is_anchored, nodes.parts))
    if isinstance(nodes, Or):
        return all(map(is_anchored, nodes.parts))
    if isinstance(nodes, Hop):
        return is_anchored(nodes.target) and not own_part(nodes)
    return isinstance(nodes, Named | Unknown | Narrowed | Best)


def driving_order(part: Set) -> tuple[bool, ...]:
    """Sorts a set's parts so that the one with the fewest nodes to start from is likely first."""
    return not isinstance(part, Named | Narrowed), not is_anchored(part), not isinstance(part, Hop)


def ranked_hops(nodes: Set) -> list[Hop]:
    """The hops whose edges' ranks order a set."""
    if isinstance(nodes, Best | Narrowed):
        return ranked_hops(nodes.of)
    parts = [choice for part in conjuncts(nodes) for choice in disjuncts(part)]
    return [part for part in parts if isinstance(part, Hop) and part.link.rank]


def first_step_suffices(hop: Hop) -> Hop:
    """Whatever has a chain to anything has its first step."""
    is_open = hop.depth == "chain" and not conjuncts(hop.target) and hop.link.objects <= hop.target.labels
    return replace(hop, depth="direct") if is_open else hop


def merged(matches: Iterable[Match]) -> Matches:
    """One match for each node, with the evidence of its first few paths."""
    result: Matches = {}
    for match in matches:
        known = result.get(match.node.id)
        if known is None:
            result[match.node.id] = match
        elif len(known.proof) < _ENOUGH_PROOF or isinstance(match.proof[-2:][0], RankedEdge):
            proof = tuple(dict.fromkeys(known.proof + match.proof))
            result[match.node.id] = Match(known.node, proof, known.columns, min(known.distance, match.distance))
    return result


def with_proof(match: Match, proof: Proof) -> Match:
    return Match(match.node, match.proof + proof, match.columns, match.distance)


def joined_proofs(matches: list[Match], most: int) -> Proof:
    return tuple(dict.fromkeys(part for match in matches[:most] for part in match.proof))


class Finder:
    """`backward` is for proving a few nodes of a large set: it follows hops from them, not from their targets."""

    def __init__(self, statements: Statements, *, backward: bool = False) -> None:
        self.statements = statements
        self._backward = backward

    def find(self, nodes: Set) -> Matches:
        return self._run(self._chain(nodes))

    def _run(self, chain: _Chain) -> Matches:
        start = chain.start
        if start is not None and chain.is_run:
            return start
        paths = self.statements.paths(start, chain.stages)
        if start is None:
            return merged(match for _, match in paths)
        kept = len(chain.stages) == 1
        return merged(
            Match(x.node, start[first].proof + x.proof, x.columns, start[first].distance * kept) for first, x in paths
        )

    def _chain(self, nodes: Set) -> _Chain:
        tests = tuple(part for part in conjuncts(nodes) if is_test(part))
        others = [part for part in conjuncts(nodes) if not is_test(part)]
        others.sort(key=driving_order)
        if others and (
            is_anchored(others[0]) or (isinstance(others[0], Hop) and not tests and not own_part(others[0]))
        ):
            chain = self._driven_by(narrow(others.pop(0), nodes.labels))
        else:
            chain = _Chain(None, [Stage(labels=nodes.labels)])
        if tests:
            last = chain.stages[-1]
            chain.stages[-1] = replace(last, labels=last.labels or nodes.labels, tests=last.tests + tests)
        if not others:
            return chain
        matches = self._run(chain)
        for part in others:
            matches = self.restrict(matches, part)
        return _Chain(matches, [Stage()])

    def _driven_by(self, nodes: Set) -> _Chain:
        if isinstance(nodes, Hop) and nodes.depth == "direct":
            chain = self._chain(nodes.target)
            stages = stages_of(nodes.link.inverse, nodes.labels)
            if len(chain.stages) + len(stages) > _LONGEST_STATEMENT:
                chain = _Chain(self._run(chain), [Stage()])
            return _Chain(chain.start, chain.stages + stages)
        return _Chain(self._found_in_steps(nodes), [Stage()])

    def _found_in_steps(self, nodes: Set) -> Matches:
        match nodes:
            case Given():
                given = {key: x for key, x in nodes.held.matches.items() if x.node.label in nodes.labels}
                self.statements.nodes |= {key: x.node for key, x in given.items()}
                return given
            case Named():
                self.statements.nodes |= {node.id: node for node in nodes.nodes}
                return {node.id: Match(node, (node,)) for node in nodes.nodes}
            case Narrowed():
                return self.find(nodes.of)
            case Or():
                return merged(match for part in nodes.parts for match in self.find(part).values())
            case Best():
                return self.best(nodes)
            case Hop():
                targets = self.find(nodes.target)
                reached = closure(self.statements, targets, nodes.link.inverse, nodes.depth, every_origin=False)
                matches = (replace(x, proof=targets[origin].proof + x.proof) for origin, x in reached)
                return self._labelled(merged(matches), nodes.labels, nodes.link.subjects)
        return {}

    def _labelled(self, matches: Matches, labels: Labels, possible: Labels) -> Matches:
        return matches if possible <= labels else self._run(_Chain(matches, [Stage(labels=labels)]))

    def restrict(self, matches: Matches, nodes: Set) -> Matches:
        """Those of `matches` that are in a set, with the evidence for that added."""
        if not matches:
            return {}
        if is_test(nodes):
            return self._run(_Chain(matches, [Stage(labels=nodes.labels, tests=(nodes,))]))
        if isinstance(nodes, And):
            for part in nodes.parts:
                matches = self.restrict(matches, part)
            return matches
        if isinstance(nodes, Or):
            return merged(match for part in nodes.parts for match in self.restrict(matches, part).values())
        if isinstance(nodes, Not):
            excluded = self.restrict(matches, nodes.of)
            return self._of_labels({key: match for key, match in matches.items() if key not in excluded}, nodes.labels)
        if isinstance(nodes, Compare):
            return self._compared(self._of_labels(matches, nodes.labels), nodes)
        if isinstance(nodes, Hop) and (not is_anchored(nodes) or (self._backward and nodes.depth == "direct")):
            reached = self.reached(self._of_labels(matches, nodes.labels), first_step_suffices(nodes))
            return {key: with_proof(matches[key], joined_proofs(far, 3)) for key, far in reached.items()}
        found = self.find(nodes)
        return {key: _found_twice(match, found[key]) for key, match in matches.items() if key in found}

    def _of_labels(self, matches: Matches, labels: Labels) -> Matches:
        return self._labelled(matches, labels, frozenset(match.node.label for match in matches.values()))

    def reached(self, matches: Matches, hop: Hop) -> dict[str, list[Match]]:
        """For each of `matches` that has any, the nodes of the hop's target that it leads to, each with its path."""
        if own := own_part(hop):
            return self._reached_own(matches, hop, own)
        pairs: list[tuple[str, Match]]
        if hop.depth == "direct" and is_anchored(hop.target) and not self._backward:
            targets = self.find(hop.target)
            paths = self.statements.paths(targets, [Stage(), *stages_of(hop.link.inverse, hop.labels)])
            pairs = [(x.node.id, with_proof(targets[far], x.proof)) for far, x in paths if x.node.id in matches]
        else:
            rest = list(conjuncts(hop.target))
            if hop.depth == "direct":
                *stages, last = stages_of(hop.link, hop.target.labels)
                last = replace(last, tests=tuple(filter(is_test, rest)))
                pairs = list(self.statements.paths(matches, [Stage(), *stages, last]))
                rest = [part for part in rest if not is_test(part)]
            else:
                pairs = list(closure(self.statements, matches, hop.link, hop.depth, every_origin=True))
            far = {x.node.id: Match(x.node, (), x.columns) for _, x in pairs}
            far = far if hop.depth == "direct" else self._labelled(far, hop.target.labels, hop.link.objects)
            for part in rest:
                far = self.restrict(far, part)
            pairs = [(key, with_proof(x, far[x.node.id].proof)) for key, x in pairs if x.node.id in far]
        grouped: dict[str, list[Match]] = defaultdict(list)
        for key, match in pairs:
            grouped[key].append(match)
        return {key: list(merged(far).values()) for key, far in grouped.items()}

    def _reached_own(self, matches: Matches, hop: Hop, part: Own | Not) -> dict[str, list[Match]]:
        own = part.of if isinstance(part, Not) else part
        assert isinstance(own, Own)
        target = without(hop.target, part)
        theirs = self._their_own(matches, own)
        result: dict[str, list[Match]] = {}
        for key, far in self.reached(matches, replace(hop, target=target)).items():
            ids = {x.node.id for x in theirs.get(key, ())}
            if kept := [x for x in far if (ids or not own.presupposed) and (x.node.id in ids) == (own is part)]:
                result[key] = [with_proof(x, joined_proofs(theirs.get(key, []), 3)) for x in kept]
        return result

    def _their_own(self, matches: Matches, own: Own) -> dict[str, list[Match]]:
        if not own.through:
            return self.reached(matches, Hop(own.link.subjects, own.link, Every(own.labels)))
        first, second = own.link.legs
        between = self.reached(matches, Hop(first.subjects, first, Every(own.through)))
        middles = {x.node.id: x for far in between.values() for x in far}
        ends = self.reached(middles, Hop(own.through, second, Every(own.labels)))
        return {
            key: [with_proof(end, x.proof) for x in far for end in ends.get(x.node.id, ())]
            for key, far in between.items()
        }

    def fetched(self, matches: Matches) -> Matches:
        """The same matches, with their properties."""
        unfetched = [key for key, match in matches.items() if match.columns is None]
        found = self.statements.paths(unfetched, [Stage()])
        return matches | {key: replace(matches[key], columns=match.columns) for key, match in found}

    def measure(self, matches: Matches, measure: Measure) -> Measured:
        if isinstance(measure, Stored):
            values = ((key, (x.columns or {}).get(measure.property)) for key, x in self.fetched(matches).items())
            return {key: (value, ()) for key, value in values if value is not None}
        reached = self.reached(matches, measure.hop)
        if isinstance(measure, Tally):
            counted = ((key, reached.get(key, [])) for key in matches)
            return {key: (len(far), joined_proofs(far, MOST_COUNTED_IN_EVIDENCE)) for key, far in counted}
        if isinstance(measure, Strength):
            return {key: (max(found), ()) for key, far in reached.items() if (found := _strengths(key, far))}
        return self._far(reached, measure)

    def _far(self, reached: dict[str, list[Match]], measure: Far) -> Measured:
        values = self.ordered({x.node.id: x for far in reached.values() for x in far}, measure.measure)
        result: Measured = {}
        for key, far in reached.items():
            if known := [x for x in far if x.node.id in values]:
                own = [values[x.node.id][0] for x in known]
                value = combined(own, measure.combine)
                behind = known if measure.combine in ("sum", "average") else [known[own.index(value)]]
                result[key] = value, joined_proofs(behind, MOST_COUNTED_IN_EVIDENCE)
        return result

    def ordered(self, matches: Matches, measure: Measure) -> Measured:
        """Like `measure`, with values that can be compared with each other. Those of the wrong type are left out."""
        values = self.measure(matches, measure)
        if not isinstance(measure, Stored):
            return values
        if measure.order:
            return {key: (measure.order.index(x), proof) for key, (x, proof) in values.items() if x in measure.order}
        kinds = (int, float) if measure.type == "number" else (str,)
        return {key: found for key, found in values.items() if type(found[0]) in kinds}

    def limits(self, compare: Compare) -> tuple[list[Any], Matches]:
        """The values to compare with, and the nodes that they belong to."""
        bound = compare.bound
        if isinstance(bound, Count):
            return [len(self.find(bound.of))], {}
        if isinstance(bound, int | float):
            return [bound], {}
        if isinstance(bound, Tally):
            return [], {}  # each node has its own
        rivals = self.find(bound.of if isinstance(bound, Values) else bound)
        measured = self.ordered(rivals, bound.measure if isinstance(bound, Values) else compare.measure)
        return [value for value, _ in measured.values()], rivals

    def _compared(self, matches: Matches, compare: Compare) -> Matches:
        if isinstance(compare.bound, Own):
            return self._compared_with_own(matches, compare, compare.bound)
        if isinstance(compare.bound, Tally):
            own, other = (self.measure(matches, measure) for measure in (compare.measure, compare.bound))
            holding = (key for key in matches if ORDERS[compare.operator](own[key][0], other[key][0]))
            return {key: with_proof(matches[key], own[key][1] + other[key][1]) for key in holding}
        limits, rivals = self.limits(compare)
        holds, quantifier = ORDERS[compare.operator], any if compare.operator == "=" else all
        proof = joined_proofs(list(rivals.values()), 3)
        return {
            key: with_proof(matches[key], own + proof)
            for key, (value, own) in (self.ordered(matches, compare.measure) if limits else {}).items()
            if key not in rivals
            and quantifier(isinstance(value, str) == isinstance(x, str) and holds(value, x) for x in limits)
        }

    def _compared_with_own(self, matches: Matches, compare: Compare, own: Own) -> Matches:
        theirs = self._their_own(matches, own)
        limits = self.ordered({x.node.id: x for far in theirs.values() for x in far}, compare.measure)
        holds, quantifier = ORDERS[compare.operator], any if compare.operator == "=" else all
        result: Matches = {}
        for key, (value, proof) in self.ordered(matches, compare.measure).items():
            rivals = [x for x in theirs.get(key, ()) if x.node.id in limits]
            if rivals and quantifier(holds(value, limits[x.node.id][0]) for x in rivals):
                result[key] = with_proof(matches[key], proof + joined_proofs(rivals, 3))
        return result

    def best(self, best: Best) -> Matches:
        matches = self.find(best.of)
        values = self.ordered(matches, best.measure)
        if isinstance(best.measure, Tally) and best.highest and best.count:
            values = {key: found for key, found in values.items() if found[0]}
        groups: dict[str, list[str]] = defaultdict(list)
        reached = self.reached(matches, best.per) if best.per else {}
        for key in values:
            for group in [far.node.id for far in reached.get(key, ())] if best.per else [""]:
                groups[group].append(key)
        result: Matches = {}
        for keys in groups.values():
            for key, place in _places(best, {key: values[key][0] for key in keys}, matches).items():
                value, proof = values[key]
                result[key] = replace(with_proof(matches[key], proof), distance=place, measured=value)
        if best.count == 0:
            result |= {key: replace(x, distance=len(matches)) for key, x in matches.items() if key not in result}
        return result


def _places(best: Best, values: dict[str, Any], matches: Matches) -> dict[str, int]:
    """The place of each node that is among the best, counting from 0."""
    ranking = sorted(set(values.values()) if best.count < 0 else values.values(), reverse=best.highest)
    places = {value: place for place, value in reversed(list(enumerate(ranking)))}
    keys = list(values)
    if best.count > 1 and isinstance(best.measure, Strength):
        # Experts have a whole order, by strength and then by name, so the top three are three.
        keys.sort(key=lambda key: (places[values[key]], matches[key].node.name.casefold()))
        del keys[best.count :]
    wanted = range(best.count or len(ranking)) if best.count >= 0 else [-best.count - 1]
    return {key: places[values[key]] for key in keys if places[values[key]] in wanted}


def _found_twice(first: Match, second: Match) -> Match:
    return Match(
        first.node, first.proof + second.proof, first.columns or second.columns, first.distance or second.distance
    )


def _strengths(key: str, far: list[Match]) -> list[float]:
    ranked = ((part, match.node.id) for match in far for part in match.proof if isinstance(part, RankedEdge))
    return [part.strength for part, end in ranked if {part.edge.start, part.edge.end} == {key, end}]


def combined(values: list[Any], how: str) -> Any:
    if how in ("max", "min"):
        return max(values) if how == "max" else min(values)
    return sum(values) if how == "sum" else sum(values) / len(values)
