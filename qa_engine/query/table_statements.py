"""The Cypher behind a table: scans, single legs, and the sums, sorts and cuts that the database can make by itself."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

import msgspec

from qa_engine.answer import EvidenceEdge, EvidenceNode
from qa_engine.forms.table import (
    Aggregate,
    Condition,
    Either,
    Field,
    Holds,
    Kind,
    Leg,
    Period,
    Scalar,
    Sort,
    Top,
    Unless,
)
from qa_engine.graph.server.cypher import identifier
from qa_engine.query.lookup import as_text, evidence_node
from qa_engine.query.statements import Statements

MOST_IN_EVIDENCE = 50  # of the rows behind one count or sum
_FUNCTIONS = {"count": "count", "sum": "sum", "average": "avg", "max": "max", "min": "min"}
_WORD_TESTS = {"contains": "CONTAINS", "starts": "STARTS WITH", "ends": "ENDS WITH"}
_ORDERED_TYPES = ("number", "date")
_LETTERS: dict[Period, int] = {"year": len("2025"), "month": len("2025-03")}

Proof = tuple[EvidenceNode | EvidenceEdge, ...]
Id = str | tuple[Scalar, ...]  # a node's; an edge's start, type and end; or a value, alone


class Thing(msgspec.Struct):
    """One row: a node, an edge or a value."""

    id: Id
    shown: Any  # a node's name, or the value
    proof: Proof
    values: dict[str, Any] = {}
    node: EvidenceNode | None = None

    def value(self, of: Field | Kind) -> Any:
        value = self.values.get(of.key or "")
        return str(value)[: _LETTERS[of.period]] if of.period and value is not None else value


Reached = dict[Id, list[tuple[Thing, Proof]]]  # for each row, those that it leads to, each with the way there
# Follows a relationship that is always a chain: the id of each node that it leads to, with the way there.
Chains = Callable[[EvidenceNode, Leg], Mapping[str, Proof]]


def is_own(measure: object) -> bool:
    return isinstance(measure, Field) and not measure.path and measure.key is not None and not measure.period


def is_inline(condition: Condition) -> bool:
    """Whether a WHERE can test it on the row alone."""
    match condition:
        case Holds():
            return is_own(condition.measure) and isinstance(condition.bound, tuple)
        case Unless():
            return all(map(is_inline, condition.conditions))
        case Either():
            return all(is_inline(part) for choice in condition.choices for part in choice)
    return False


def is_sortable(measure: object) -> bool:
    """The schema vouches for the type of numbers and dates, so the database orders them as Python would."""
    return isinstance(measure, Field) and is_own(measure) and measure.type in _ORDERED_TYPES


def value_thing(value: Scalar, proof: Proof) -> Thing:
    return Thing((value,), value, proof)


def scalars(value: Any) -> list[Scalar]:
    return [x for x in (value if isinstance(value, list) else [value]) if x is not None and x != ""]


def _node_columns(name: str) -> str:
    return f"{name}._id, {name}._label, {name}.name, {name}.source, {name}.url"


class Fetcher:
    """`keys` are the properties that the question needs of each kind of node or edge."""

    def __init__(self, statements: Statements, keys: Iterable[str], chains: Chains) -> None:
        self.statements, self.keys, self._chains = statements, sorted(set(keys)), chains

    def scan(self, kind: Kind, tests: Sequence[Condition] = (), cut: str = "") -> list[Thing]:
        if kind.key is not None:
            return [thing for thing, _ in self.grouped(kind, tests, None)]
        rows = self.statements.read(f"{self._matching(kind, tests)}{cut} RETURN {self._columns(kind)}")
        things = [self._thing(kind, row) for row in rows]
        return things if cut else sorted(things, key=lambda thing: thing.id)

    def nodes(self, ids: Collection[str], kind: Kind) -> list[Thing]:
        if not ids:
            return []
        text = f"{self.statements.anchor(ids)} WITH n0 AS n WHERE {_labelled('n', kind)} RETURN {self._columns(kind)}"
        return [self._thing(kind, row) for row in sorted(self.statements.read(text), key=lambda row: row[0])]

    def count(self, kind: Kind, tests: Sequence[Condition]) -> int:
        return int(self.statements.read(f"{self._matching(kind, tests)} RETURN count(n)")[0][0])

    def first(self, kind: Kind, tests: Sequence[Condition], order: Sequence[Sort], most: int) -> list[Thing]:
        """Rows that lack what they are sorted by come last."""
        keys = []
        for sort in order:
            assert isinstance(sort.measure, Field) and sort.measure.key
            value = f"n.{identifier(sort.measure.key)}"
            keys += [f"{value} IS NULL", f"{value}{' DESC' * sort.descending}"]
        by = ", ".join([*keys, "toLower(toString(n.name))", "n._id"])
        return self.scan(kind, tests, f" WITH n ORDER BY {by} LIMIT {most}")

    def threshold(self, kind: Kind, tests: Sequence[Condition], top: Top) -> Holds:
        """The test that the first rows by a property pass."""
        assert isinstance(top.measure, Field) and top.measure.key
        matching = self._matching(kind, [*tests, Holds(top.measure, "present")])
        value = f"n.{identifier(top.measure.key)}"
        text = f"{matching} WITH {value} AS v ORDER BY v{' DESC' * top.highest} LIMIT {top.count}"
        [[edge]] = self.statements.read(f"{text} RETURN {'min' if top.highest else 'max'}(v)")
        if edge is None:
            return Holds(top.measure, "present")
        return Holds(top.measure, ">=" if top.highest else "<=", (edge,))

    def grouped(self, kind: Kind, tests: Sequence[Condition], total: Aggregate | None) -> list[tuple[Thing, Any]]:
        """For each value of a kind, or else for all its rows, a count or sum with the first rows behind it."""
        measured = total.of if total else None
        value = f"n.{identifier(measured.key)}" if isinstance(measured, Field) and measured.key else "n"
        function = _FUNCTIONS[total.function] if total else "count"
        present = [Holds(measured, "present")] if measured else []
        text = self._matching(kind.holder, [*tests, *present])
        names, by = ("a, n, b", "a._id, b._id") if kind.edge else ("n", "n._id")
        # UNWIND takes a scalar for a list of one, so each member of a list counts as a value of its own.
        group = f"n.{identifier(kind.key)}" if kind.key else "1"
        group = f"left(toStringOrNull({group}), {_LETTERS[kind.period]})" if kind.period else group
        text += f" UNWIND {group} AS g WITH g, {names} ORDER BY {by}"
        most = MOST_IN_EVIDENCE if total else 1
        sample = f"collect([{self._columns(kind.holder, with_values=False)}])[0..{most}]"
        found = []
        for shared, number, rows in self.statements.read(f"{text} RETURN g, {function}({value}), {sample}"):
            proof = tuple(part for row in rows for part in self._thing(kind.holder, [*row, None]).proof)
            found += [(value_thing(shared, proof), number)] if scalars(shared) else []
        return sorted(found, key=lambda pair: repr(pair[0].id))

    def follow(self, things: Collection[Thing], leg: Leg) -> Reached:
        reached: Reached = defaultdict(list)
        if not things:
            return reached
        if leg.end.key is not None:
            for thing in things:
                reached[thing.id] = [(value_thing(x, ()), ()) for x in scalars(thing.value(leg.end))]
        elif leg.start.key is not None:
            wanted = {thing.id for thing in things}
            for holder in self.scan(leg.end, [Holds(Field((), leg.start.key, "text"), "present")]):
                for value in scalars(holder.value(leg.start)):
                    if (value,) in wanted:
                        reached[value,].append((holder, holder.proof))
        elif leg.start.edge:
            assert leg.step
            end = 2 if leg.step.forward else 0
            nodes = {x.id: x for x in self.nodes({str(thing.id[end]) for thing in things}, leg.end)}
            for thing in things:
                reached[thing.id] = [(nodes[at], ()) for at in [str(thing.id[end])] if at in nodes]
        elif leg.step and self.statements.schema.relationships[leg.step.type].chain == "always":
            self._follow_chains(things, leg, reached)
        else:
            self._follow_edges(things, leg, reached)
        return reached

    def _follow_chains(self, things: Collection[Thing], leg: Leg, reached: Reached) -> None:
        ends = {x.id: self._chains(x.node, leg) for x in things if x.node}
        found = {x.id: x for x in self.nodes({key for ways in ends.values() for key in ways}, leg.end)}
        for near, ways in ends.items():
            reached[near] = [(found[key], proof) for key, proof in ways.items() if key in found]

    def _follow_edges(self, things: Collection[Thing], leg: Leg, reached: Reached) -> None:
        step = leg.step
        assert step
        anchor, kind = self.statements.anchor([str(thing.id) for thing in things]), identifier(step.type)
        if leg.end.edge:
            pattern = (
                f"(n0)-[n:{kind}]->(b) WITH n0 AS a, n, b"
                if step.forward
                else f"(a)-[n:{kind}]->(n0) WITH a, n, n0 AS b"
            )
            rows = self.statements.read(f"{anchor} MATCH {pattern} RETURN {self._columns(leg.end)}")
            for edge in sorted((self._thing(leg.end, row) for row in rows), key=lambda x: x.id):
                reached[str(edge.id[0 if step.forward else 2])].append((edge, edge.proof))
            return
        inner = f"-[r:{kind}]-"
        pattern = inner if step.symmetric else f"{inner}>" if step.forward else f"<{inner}"
        rows = self.statements.read(
            f"{anchor} MATCH (n0){pattern}(n) WHERE {_labelled('n', leg.end)} "
            f"RETURN n0._id, startNode(r) = n0, r.source, r.inferred, {self._columns(leg.end)}"
        )
        for near, outgoing, source, inferred, *columns in sorted(rows, key=lambda row: (row[0], row[4], row[1])):
            far = self._thing(leg.end, columns)
            start, end = (near, columns[0]) if outgoing else (columns[0], near)
            reached[near].append(
                (far, (EvidenceEdge(start, step.type, end, as_text(source), as_text(inferred)), *far.proof))
            )

    def _columns(self, kind: Kind, with_values: bool = True) -> str:
        own = f"{_node_columns('a')}, {_node_columns('b')}, n.source, n.inferred" if kind.edge else _node_columns("n")
        return f"{own}, [{', '.join(f'n.{identifier(key)}' for key in self.keys)}]" if with_values else own

    def _thing(self, kind: Kind, row: list[Any]) -> Thing:
        values, node = dict(zip(self.keys, row[-1] or (), strict=False)), evidence_node(*row[:5])
        if not kind.edge:
            return Thing(node.id, node.name, (node,), values, node)
        end = evidence_node(*row[5:10])
        edge = EvidenceEdge(node.id, kind.edge, end.id, as_text(row[10]), as_text(row[11]))
        return Thing((node.id, kind.edge, end.id), f"{node.name} – {end.name}", (node, edge, end), values)

    def _matching(self, kind: Kind, tests: Sequence[Condition]) -> str:
        wheres = [self._test(test) for test in tests]
        if kind.edge:
            text = f"MATCH (a)-[n:{identifier(kind.edge)}]->(b)"
        elif len(kind.labels) == 1:
            text = f"MATCH (n:{identifier(min(kind.labels))})"
        else:
            text, wheres = "MATCH (n:Entity)", [_labelled("n", kind), *wheres]
        return f"{text} WHERE {' AND '.join(wheres)}" if wheres else text

    def _all(self, tests: Sequence[Condition]) -> str:
        return f"({' AND '.join(map(self._test, tests)) or 'true'})"

    def _test(self, test: Condition) -> str:
        """Each test is true or false, never null, so that NOT means what it does in Python."""
        if isinstance(test, Unless):
            return f"(NOT {self._all(test.conditions)})"
        if isinstance(test, Either):
            return f"({' OR '.join(map(self._all, test.choices))})"
        assert isinstance(test, Holds) and isinstance(test.measure, Field) and isinstance(test.bound, tuple)
        value, parameter = f"n.{identifier(test.measure.key or '')}", self.statements.parameter
        if test.operator == "present":
            text = f"{value} <> ''"
        elif test.operator in ("=", "!="):
            wanted = parameter("v", test.bound)
            text = (
                f"size([x IN [] + {value} WHERE x IN {wanted}]) > 0"
                if test.measure.type not in _ORDERED_TYPES
                else f"{value} IN {wanted}"
            )
            text = text if test.operator == "=" else f"{value} <> '' AND NOT {text}"
        elif test.operator in _WORD_TESTS:
            sign = _WORD_TESTS[test.operator]
            texts = (parameter("v", str(x).lower()) for x in test.bound)
            text = " OR ".join(f"toLower(toStringOrNull({value})) {sign} {x}" for x in texts)
        else:
            text = " AND ".join(f"{value} {test.operator} {parameter('v', x)}" for x in test.bound)
        return f"coalesce({text}, false)"


def _labelled(name: str, kind: Kind) -> str:
    return f"({' OR '.join(f'{name}:{identifier(label)}' for label in sorted(kind.labels))})"
