"""Finds the nodes of a set.

A run of hops and tests is one statement. What Cypher gets wrong or makes slow (closures, ties, negated paths) is done
between statements, with one statement's nodes as the next one's parameter.
"""

import heapq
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
    is_test,
    narrow,
    own_part,
    without,
)
from qa_engine.query.closures import closure
from qa_engine.query.statements import Match, Proof, RankedEdge, Stage, Statements, stages_of

Matches = dict[str, Match]
Measured = dict[str, tuple[Any, Proof]]  # a value for each node that has one, with its evidence

MOST_COUNTED_IN_EVIDENCE = 50
_LONGEST_STATEMENT = 4  # stages; the paths of a longer chain multiply, so it is run in parts
_ENOUGH_PROOF = 24  # a node with this much evidence gets no further path to it
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt,
}  # fmt: skip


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


def _with_proof(match: Match, proof: Proof) -> Match:
    return Match(match.node, match.proof + proof, match.columns, match.distance)


def _joined_proofs(matches: list[Match], most: int) -> Proof:
    return tuple(dict.fromkeys(part for match in matches[:most] for part in match.proof))


class Finder:
    def __init__(self, statements: Statements) -> None:
        self.statements = statements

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
        others.sort(
            key=lambda part: (not isinstance(part, Named | Narrowed), not is_anchored(part), not isinstance(part, Hop))
        )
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
            case Named():
                self.statements.nodes |= {node.id: node for node in nodes.nodes}
                return {node.id: Match(node, (node,)) for node in nodes.nodes}
            case Narrowed():
                return self.find(nodes.of)
            case Or():
                return merged(match for part in nodes.parts for match in self.find(part).values())
            case Best():
                return self._best(nodes)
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
        if isinstance(nodes, Hop) and not is_anchored(nodes):
            # Whatever has a chain has its first step.
            hop = (
                replace(nodes, depth="direct")
                if nodes.depth == "chain" and not conjuncts(nodes.target) and nodes.link.objects <= nodes.target.labels
                else nodes
            )
            reached = self.reached(self._of_labels(matches, nodes.labels), hop)
            return {key: _with_proof(matches[key], _joined_proofs(far, 3)) for key, far in reached.items()}
        found = self.find(nodes)
        return {
            key: Match(
                x.node, x.proof + found[key].proof, x.columns or found[key].columns, x.distance or found[key].distance
            )
            for key, x in matches.items()
            if key in found
        }

    def _of_labels(self, matches: Matches, labels: Labels) -> Matches:
        return self._labelled(matches, labels, frozenset(match.node.label for match in matches.values()))

    def reached(self, matches: Matches, hop: Hop) -> dict[str, list[Match]]:
        """For each of `matches` that has any, the nodes of the hop's target that it leads to, each with its path."""
        if own := own_part(hop):
            return self._reached_own(matches, hop, own)
        pairs: list[tuple[str, Match]]
        if hop.depth == "direct" and is_anchored(hop.target):
            targets = self.find(hop.target)
            paths = self.statements.paths(targets, [Stage(), *stages_of(hop.link.inverse, hop.labels)])
            pairs = [(x.node.id, _with_proof(targets[far], x.proof)) for far, x in paths if x.node.id in matches]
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
            pairs = [(key, _with_proof(x, far[x.node.id].proof)) for key, x in pairs if x.node.id in far]
        grouped: dict[str, list[Match]] = defaultdict(list)
        for key, match in pairs:
            grouped[key].append(match)
        return {key: list(merged(far).values()) for key, far in grouped.items()}

    def _reached_own(self, matches: Matches, hop: Hop, part: Own | Not) -> dict[str, list[Match]]:
        own = part.of if isinstance(part, Not) else part
        assert isinstance(own, Own)
        target = without(hop.target, part)
        theirs = self.reached(matches, Hop(hop.labels, own.link, Every(own.labels)))
        result: dict[str, list[Match]] = {}
        for key, far in self.reached(matches, replace(hop, target=target)).items():
            ids = {x.node.id for x in theirs.get(key, ())}
            if kept := [x for x in far if (ids or not own.presupposed) and (x.node.id in ids) == (own is part)]:
                result[key] = [_with_proof(x, _joined_proofs(theirs.get(key, []), 3)) for x in kept]
        return result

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
            return {key: (len(far), _joined_proofs(far, MOST_COUNTED_IN_EVIDENCE)) for key, far in counted}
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
                result[key] = value, _joined_proofs(behind, MOST_COUNTED_IN_EVIDENCE)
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

    def _compared(self, matches: Matches, compare: Compare) -> Matches:
        bound, rivals = compare.bound, Matches()
        if isinstance(bound, Count):
            limits: list[Any] = [len(self.find(bound.of))]
        elif isinstance(bound, Set | Values):
            rivals = self.find(bound if isinstance(bound, Set) else bound.of)
            measured = self.ordered(rivals, compare.measure if isinstance(bound, Set) else bound.measure)
            limits = [value for value, _ in measured.values()]
        else:
            limits = [bound]
        holds, quantifier = _ORDERS[compare.operator], any if compare.operator == "=" else all
        proof = _joined_proofs(list(rivals.values()), 3)
        return {
            key: _with_proof(matches[key], own + proof)
            for key, (value, own) in (self.ordered(matches, compare.measure) if limits else {}).items()
            if key not in rivals
            and quantifier(isinstance(value, str) == isinstance(x, str) and holds(value, x) for x in limits)
        }

    def _contenders(self, best: Best) -> Matches:
        """For "the most" among a whole label the database counts, and only the leaders are fetched."""
        hop = best.measure.hop if isinstance(best.measure, Tally) else None
        if hop is None or not (best.highest and best.count > 0 and best.per is None and hop.depth == "direct"):
            return self.find(best.of)
        if not (is_test(best.of) and is_test(hop.target)):
            return self.find(best.of)
        *middle, last = stages_of(hop.link, hop.target.labels)
        first = Stage(labels=best.of.labels, tests=conjuncts(best.of))
        counts = self.statements.counts([first, *middle, replace(last, tests=conjuncts(hop.target))])
        least = min(heapq.nlargest(best.count, counts.values()), default=0)
        leaders = [key for key, count in counts.items() if count >= least]
        return merged(match for _, match in self.statements.paths(leaders, [Stage()]))

    def _best(self, best: Best) -> Matches:
        matches = self._contenders(best)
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
            own = [values[key][0] for key in keys]
            ranking = sorted(set(own) if best.count < 0 else own, reverse=best.highest)
            if best.count > 1 and isinstance(best.measure, Strength):
                # Experts have a whole order, by strength and then by name, so the top three are three.
                keys = sorted(
                    keys, key=lambda x: (values[x][0] * (-1 if best.highest else 1), matches[x].node.name.casefold())
                )[: best.count]
            places = {value: place for place, value in reversed(list(enumerate(ranking)))}
            for key in keys:
                if not best.count or places[values[key][0]] < best.count or places[values[key][0]] == -best.count - 1:
                    result[key] = replace(_with_proof(matches[key], values[key][1]), distance=places[values[key][0]])
        if best.count == 0:
            result |= {key: replace(x, distance=len(matches)) for key, x in matches.items() if key not in result}
        return result


def _strengths(key: str, far: list[Match]) -> list[float]:
    ranked = ((part, match.node.id) for match in far for part in match.proof if isinstance(part, RankedEdge))
    return [part.strength for part, end in ranked if {part.edge.start, part.edge.end} == {key, end}]


def combined(values: list[Any], how: str) -> Any:
    if how in ("max", "min"):
        return max(values) if how == "max" else min(values)
    return sum(values) if how == "sum" else sum(values) / len(values)
