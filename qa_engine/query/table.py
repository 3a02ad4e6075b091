"""Runs a table's form: its lines, in order, each with its proof."""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.budget import checkpoint
from qa_engine.forms.table import (
    Aggregate,
    Field,
    Holds,
    Kind,
    Leg,
    Measure,
    Selection,
    Sort,
    Table,
    Top,
    is_count,
    parts,
)
from qa_engine.query.statements import Statements
from qa_engine.query.table_rows import Conditions, Doubt, Found, RowFinder, check_order, narrowing, rank_key
from qa_engine.query.table_statements import Chains, Fetcher, Id, Proof, Thing, is_inline, is_own, is_sortable

MOST_LINES = 200_000
_MOST_MERGED = 50  # lines whose evidence one distinct line keeps
_MOST_MATCHES = 100  # ways to pair the columns of two answers
_DIGITS = 12  # of a sum or an average, which differ beyond that with the order of adding


class Cell(msgspec.Struct):
    """A value, with the node that has it; or the names of `nodes`."""

    value: Any = None
    of: EvidenceNode | None = None
    nodes: tuple[EvidenceNode, ...] = ()


class Line(msgspec.Struct):
    cells: list[Cell]
    proof: Proof
    subject: EvidenceNode | None = None
    grounds: dict[Measure, Any] = {}  # the values that it was chosen by, where no column shows them


class Sheet(msgspec.Struct):
    lines: list[Line]  # the first ones
    total: int
    left_out: int = 0  # rows that have nothing to show

    def covers(self, other: "Sheet", is_sorted: bool) -> bool:
        """Whether it gives the other's answer, but for repeats, the order of columns, and further columns."""
        if self.total - len(self.lines) != other.total - len(other.lines):
            return False
        own, theirs = self._rows(), other._rows()
        if not (own and theirs):
            return own == theirs
        columns = [set(x) for x in zip(*own, strict=True)]
        places = [[at for at, x in enumerate(columns) if x == set(wanted)] for wanted in zip(*theirs, strict=True)]
        for choice in itertools.islice(itertools.product(*places), _MOST_MATCHES):
            rows = dict.fromkeys(tuple(row[at] for at in choice) for row in own)
            if list(rows) == list(theirs) if is_sorted else rows == theirs:
                return True
        return False

    def _rows(self) -> dict[tuple[str, ...], None]:
        cells = ([x.value if isinstance(x.value, list) else [x.value] for x in line.cells] for line in self.lines)
        return dict.fromkeys(tuple(map(repr, row)) for line in cells for row in itertools.product(*line))


Joined = tuple[dict[Field, Cell], Proof]


def run_table(table: Table, statements: Statements, most: int, chains: Chains) -> Sheet:
    """Raises Doubt where the data leaves no safe answer."""
    selection = table.of
    keys = [x.key for x in parts(selection) if isinstance(x, Field | Kind) and x.key is not None]
    finder = RowFinder(Fetcher(statements, keys, chains))
    if selection.whole:
        is_grouped = isinstance(selection.columns[0], Field)
        return _grouped(selection, finder, most) if is_grouped else _whole(selection, finder)
    return _listed(selection, finder, most)


def _listed(selection: Selection, finder: RowFinder, most: int) -> Sheet:
    order = selection.order or tuple(
        Sort(x.measure, x.highest) for x in selection.rows.conditions if isinstance(x, Top) and x.per is None
    )
    rows, fetcher = selection.rows, finder.fetcher
    if _is_flat(selection, order):
        things = fetcher.first(rows.kind, rows.conditions, order, most)
        total = len(things) if len(things) < most else fetcher.count(rows.kind, rows.conditions)
        fields = [x for x in selection.columns if isinstance(x, Field)]
        return Sheet([Line([_cell(x, field) for field in fields], x.proof, x.node) for x in things], total)
    width, grounds = len(selection.columns), _grounds(selection)
    measures = [*selection.columns, *(sort.measure for sort in order), *grounds]
    lines, left_out = _lines(selection, measures, finder.find(rows), finder)
    _sort(lines, order, width, selection.columns)
    for line in lines:
        line.grounds = {x: cell.value for x, cell in zip(measures, line.cells, strict=True) if x in grounds}
        del line.cells[width:]
    lines = _distinct(lines) if selection.distinct else lines
    return Sheet(lines[:most], len(lines), left_out)


def _grounds(selection: Selection) -> list[Measure]:
    """What the rows were ranked by, and the totals that they were tested by."""
    tested = [
        x.measure
        for x in selection.rows.conditions
        if isinstance(x, Top) or (isinstance(x, Holds) and isinstance(x.measure, Aggregate))
    ]
    return [x for x in tested if x not in selection.columns and (isinstance(x, Aggregate) or is_own(x))]


def _is_flat(selection: Selection, order: Sequence[Sort]) -> bool:
    """Whether one statement can find, sort and cut the lines."""
    rows = selection.rows
    return (
        bool(rows.kind.labels and not rows.kind.key and not selection.distinct)
        and all(map(is_inline, rows.conditions))
        and all(is_own(x) or x == Field() for x in selection.columns)
        and all(is_sortable(sort.measure) for sort in order)
    )


def _whole(selection: Selection, finder: RowFinder) -> Sheet:
    totals = [finder.total(selection.rows, x) for x in selection.columns if isinstance(x, Aggregate)]
    proof = tuple(part for values in totals for _, proof in values for part in proof)
    cells = [Cell(_tidy(values[0][0]) if values else None) for values in totals]
    return Sheet([Line(cells, proof)], 1) if proof else Sheet([], 0)


def _grouped(selection: Selection, finder: RowFinder, most: int) -> Sheet:
    """A line for each combination of the plain columns' values, which come first."""
    rows, keys = selection.rows, [x for x in selection.columns if isinstance(x, Field)]
    found = finder.find(rows)
    measured = [finder.measure(found, rows.kind, x) for x in keys]
    groups: dict[tuple[Any, ...], Found] = defaultdict(dict)
    for at, (thing, proof) in found.items():
        for choice in itertools.product(*(x[at] for x in measured)):
            groups[tuple(value for value, _ in choice)][at] = thing, proof + tuple(x for _, way in choice for x in way)
    totals = [finder.totals(groups, rows, x) for x in selection.columns if isinstance(x, Aggregate)]
    lines = []
    for group in sorted(groups, key=lambda x: list(map(rank_key, x))):
        sums = [x[group][0] if x[group] else (None, ()) for x in totals]
        if proof := tuple(part for _, proof in sums for part in proof):
            lines.append(Line([*map(Cell, group), *(Cell(_tidy(value)) for value, _ in sums)], proof))
    return Sheet(lines[:most], len(lines))


def _tidy(value: Any) -> Any:
    if not isinstance(value, float) or not math.isfinite(value):
        return value
    return int(value) if value.is_integer() and abs(value) < 2**53 else float(f"{value:.{_DIGITS}g}")


def _cell(thing: Thing, field: Field) -> Cell:
    if field.key is None:
        return Cell(thing.shown, nodes=(thing.node,) if thing.node else ())
    value = thing.value(field)
    return Cell(None if value == "" else value, thing.node)


def _lines(
    selection: Selection, measures: Sequence[Measure], found: Found, finder: RowFinder
) -> tuple[list[Line], int]:
    rows = selection.rows
    joins = _joins(selection, measures, found, finder)
    sums = {x: finder.measure(found, rows.kind, x, rows.conditions) for x in measures if not isinstance(x, Field)}
    shown = [x for x in selection.columns if x in sums]
    lines, left_out = [], 0
    for key, (thing, proof) in sorted(found.items(), key=lambda x: (rank_key(x[1][0].shown), repr(x[0]))):
        own = {x: values[key][0] if values.get(key) else (None, ()) for x, values in sums.items()}
        if not joins[key] or (shown and all(_is_nothing(x, own[x][0]) for x in shown)):
            left_out += 1
            continue
        more = tuple(part for _, parts_of_sum in own.values() for part in parts_of_sum)
        for cells, way in joins[key]:
            line = [cells[x] if isinstance(x, Field) else Cell(_tidy(own[x][0]), thing.node) for x in measures]
            lines.append(Line(line, proof + way + more, thing.node))
        _check_size(len(lines))
    return lines, left_out


def _is_nothing(measure: Measure, value: Any) -> bool:
    """The graph is not taken to be complete, so a count of nothing is no fact."""
    return value is None or (is_count(measure) and not value)


def _joins(
    selection: Selection, measures: Sequence[Measure], found: Found, finder: RowFinder
) -> dict[Id, list[Joined]]:
    conditions = selection.rows.conditions
    # "The best-paid employee and the bonus" speaks of the bonus that made the employee the best paid.
    tops = [x for x in conditions if isinstance(x, Top) and isinstance(x.measure, Field) and x.measure.path]
    fields = list(dict.fromkeys(x for x in (*measures, *(top.measure for top in tops)) if isinstance(x, Field)))
    listed = {x for x in fields if x.key is None and not selection.distinct and measures.count(x) == 1}
    joins = _Joiner(finder, listed, selection.padded).join([x for x, _ in found.values()], fields, 0, [conditions])
    return {key: _best(ways, tops) for key, ways in joins.items()}


def _best(joins: list[Joined], tops: Sequence[Top]) -> list[Joined]:
    for top in tops:
        assert isinstance(top.measure, Field)
        ranked = [(rank_key(x[0][top.measure].value), x) for x in joins if x[0][top.measure].value is not None]
        best = (max if top.highest else min)((rank for rank, _ in ranked), default=None)
        joins = [joined for rank, joined in ranked if rank == best] or joins
    return joins


def _check_size(lines: int) -> None:
    checkpoint()
    if lines > MOST_LINES:
        raise Doubt(f"That table would have more than {MOST_LINES:,} rows. Ask for a part of it.")


class _Joiner:
    """Pairs the cells of columns that lie along the same path. A `listed` column that is alone there is one cell."""

    def __init__(self, finder: RowFinder, listed: set[Field], padded: bool) -> None:
        self._finder, self._listed, self._padded = finder, listed, padded

    def join(
        self, things: Iterable[Thing], fields: Sequence[Field], depth: int, asked: Sequence[Conditions]
    ) -> dict[Id, list[Joined]]:
        distinct = {thing.id: thing for thing in things}
        here = [x for x in fields if len(x.path) == depth]
        joins: dict[Id, list[Joined]] = {
            key: [({x: _cell(thing, x) for x in here}, ())] for key, thing in distinct.items()
        }
        beyond: dict[Leg, list[Field]] = defaultdict(list)
        for field in fields:
            if len(field.path) > depth:
                beyond[field.path[depth]].append(field)
        for leg, group in beyond.items():
            inner = [conditions for each in asked for conditions in narrowing(each, leg)]
            reached = self._finder.step(distinct.values(), leg, inner)
            far = self.join((x for ends in reached.values() for x, _ in ends), group, depth + 1, inner)
            for key in distinct:
                ways = [(cells, proof + way) for x, proof in reached.get(key, ()) for cells, way in far[x.id]]
                if not depth:
                    ways = self._gathered(ways, group)
                _check_size(len(joins[key]) * len(ways))
                joins[key] = [(a | b, p + q) for (a, p), (b, q) in itertools.product(joins[key], ways)]
        return joins

    def _gathered(self, ways: list[Joined], group: Sequence[Field]) -> list[Joined]:
        if not ways:
            return [({field: Cell() for field in group}, ())] if self._padded else []
        if len(group) > 1 or group[0] not in self._listed:
            return ways
        nodes = sorted({x for cells, _ in ways for x in cells[group[0]].nodes}, key=lambda x: (x.name.casefold(), x.id))
        if len(nodes) < 2:
            return ways[:1] if nodes else ways
        cell = Cell([node.name for node in nodes], nodes=tuple(nodes))
        return [({group[0]: cell}, tuple(part for _, proof in ways for part in proof))]


def _sort(lines: list[Line], order: Sequence[Sort], width: int, columns: Sequence[Measure]) -> None:
    """What lacks a value comes last. With no order asked for, counts go from the largest down."""
    places = [(width + at, sort.descending) for at, sort in enumerate(order)]
    places = places or [(at, True) for at, column in enumerate(columns) if is_count(column)][:1]
    for at, descending in reversed(places):
        check_order(line.cells[at].value for line in lines)
        known = [line for line in lines if line.cells[at].value is not None]
        lacking = [line for line in lines if line.cells[at].value is None]
        keys = {id(x): rank_key(str(v) if isinstance(v := x.cells[at].value, list) else v) for x in known}
        lines[:] = sorted(known, key=lambda line: keys[id(line)], reverse=descending) + lacking


def _distinct(lines: Iterable[Line]) -> list[Line]:
    alike: dict[str, list[Line]] = defaultdict(list)
    for line in lines:
        alike[repr([cell.value for cell in line.cells])].append(line)
    return [
        Line(
            [Cell(x.value, nodes=x.nodes) for x in same[0].cells],
            tuple(x for line in same[:_MOST_MERGED] for x in line.proof),
        )
        if same[1:]
        else same[0]
        for same in alike.values()
    ]
