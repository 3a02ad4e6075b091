"""Turns a measure and what it is compared with into conditions."""

from collections.abc import Iterator
from itertools import product

from msgspec.structs import replace

from qa_engine.forms import Named
from qa_engine.forms.table import (
    Aggregate,
    Among,
    Either,
    Field,
    Holds,
    Kind,
    Measure,
    Operator,
    Rows,
    Selection,
    Table,
    type_of,
)
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.measuring import measures, moved, path_of
from qa_engine.planner.tables.nouns import Conditions, clash, negated, settled
from qa_engine.planner.tables.phrases import (
    Both,
    Bound,
    Bounds,
    Column,
    Counted,
    Dates,
    Item,
    Mean,
    Missing,
    Number,
    Operand,
    Property,
    Setting,
    Shown,
    Summed,
    Text,
    Things,
)

Tested = Iterator[tuple[Conditions, Cost]]
YEARS = range(1000, 2200)
WORD_TESTS = ("contains", "starts", "ends")
OPERATORS: dict[str, Operator] = {
    "=": "=", "<": "<", "<=": "<=", ">": ">", ">=": ">=", "contains": "contains", "starts": "starts", "ends": "ends",
    "after": ">", "before": "<", "since": ">=", "until": "<=",
}  # fmt: skip
OF_TIME = ("after", "before", "since", "until")


def bounds_in(setting: Setting) -> list[Bound]:
    return [setting] if isinstance(setting, Bound) else [x for part in setting.parts for x in bounds_in(part)]


def is_time(operand: Operand) -> bool:
    return isinstance(operand, Dates) or (isinstance(operand, Number) and operand.value in YEARS and not operand.unit)


class Comparison:
    """The measure is one of rows of `kind`, and is made from `column` if from any."""

    def __init__(self, joins: Joins, kind: Kind, measure: Measure, column: Column | None) -> None:
        self._joins, self._kind, self._measure, self._column = joins, kind, measure, column
        self._type = type_of(measure)

    def tests(self, setting: Setting) -> Tested:
        if isinstance(setting, Bound):
            yield from self._bounded(setting)
            return
        if setting.joint == "list":
            return
        for choice in product(*map(self.tests, setting.parts)):
            parts = tuple(conditions for conditions, _ in choice)
            last = setting.parts[-1]
            if setting.joint == "and" and isinstance(last, Bounds) and clash(parts[0], parts[-1]):
                continue
            yield self._joined(setting, parts), max(cost for _, cost in choice)

    def _joined(self, setting: Bounds, parts: tuple[Conditions, ...]) -> Conditions:
        if setting.joint == "not":
            return negated(parts[0])
        if setting.joint == "or":
            return _any_of(parts)
        if setting.joint != "range" and _exclude_each_other(bounds_in(setting)):
            return (Both(parts),)
        return tuple(x for part in parts for x in part)

    def _bounded(self, bound: Bound) -> Tested:
        operand, operator = bound.operand, OPERATORS[bound.operator]
        if not self._fits(bound):
            return
        if operator in WORD_TESTS:
            yield from self._searched(operator, operand)
        elif isinstance(operand, Missing):
            yield from [(self._missing(operand), FREE)] * (operator == "=" and bool(self._column))
        elif isinstance(operand, Text):
            yield from self._text(operator, operand)
        elif isinstance(operand, Number):
            yield from self._number(operator, operand)
        elif isinstance(operand, Dates):
            yield from [(self._period(operator, operand), FREE)] * (self._type == "date")
        elif self._type in ("number", "date"):
            found = self._mean(operand) if isinstance(operand, Mean) else self._subquery(operator, operand)
            yield from (((Holds(self._measure, operator, x),), cost) for x, cost in found)

    def _fits(self, bound: Bound) -> bool:
        column = self._column
        if column and column.period:
            return is_time(bound.operand) and column.period == "year"
        return bound.operator not in OF_TIME or bool(column and (column.use == "time" or is_time(bound.operand)))

    def _missing(self, missing: Missing) -> Conditions:
        absent = negated((Holds(self._measure, "present"),))
        is_amount = (
            missing.or_zero and self._type == "number" and self._column and self._column.use in ("plain", "amount")
        )
        return (Either((absent, (Holds(self._measure, "=", (0,)),))),) if is_amount else absent

    def _searched(self, operator: Operator, operand: Operand) -> Tested:
        spelt = operand.text if isinstance(operand, Text) else str(operand.value) if isinstance(operand, Number) else ""
        if spelt and isinstance(self._measure, Field) and (self._type not in ("number", "date") or spelt[0].isdigit()):
            yield (Holds(self._measure, operator, (spelt.strip("%"),)),), FREE

    def _text(self, operator: Operator, text: Text) -> Tested:
        column = self._column
        if operator != "=" or column is None or not isinstance(self._measure, Field):
            return
        values = dict(text.stored).get(column)
        nodes = tuple(node for node in text.nodes if node.label in column.kind.labels)
        if values and column.key == "name" and nodes:
            # Two people of one name are two rows of a table, but in the company's graph one of them is meant.
            if not (nodes[1:] and self._joins.is_worded):
                yield (Among(Named(column.kind.labels, nodes, together=True)),), FREE
        elif values:
            yield (Holds(self._measure, "=", values),), FREE
        elif text.is_quoted and not text.stored and self._type in ("text", "category") and not self._joins.is_worded:
            yield (Holds(self._measure, "=", (text.text,)),), costs.UNKNOWN_TEXT

    def _number(self, operator: Operator, number: Number) -> Tested:
        units = [column for column, _ in number.unit.options] if number.unit else []
        is_other = number.unit and self._column and self._column.has_unit  # two hours are not two minutes
        if (units or is_other) and self._column not in units:
            return
        if self._type == "number":
            yield (Holds(self._measure, operator, (number.value,)),), FREE
        elif self._type == "date" and is_time(number):
            yield self._period(operator, Dates(f"{number.value}-01-01", f"{number.value + 1}-01-01")), FREE

    def _period(self, operator: Operator, dates: Dates) -> Conditions:
        day = replace(self._measure, period=None) if isinstance(self._measure, Field) else self._measure
        since, until = Holds(day, ">=", (dates.first,)), Holds(day, "<", (dates.after_last,))
        by_operator = {">=": (since,), "<": negated((since,)), "<=": (until,), ">": negated((until,))}
        return by_operator.get(operator, (since, until))

    def _mean(self, mean: Mean) -> Iterator[tuple[Table | Measure, Cost]]:
        for rows, cost in settled(self._joins, mean.of or Things(self._kind)) if self._type == "number" else ():
            if rows.kind == self._kind:
                yield _whole(Rows(rows.kind, rows.conditions), Aggregate("average", of=self._measure)), cost

    def _subquery(self, operator: Operator, shown: Shown) -> Iterator[tuple[Table | Measure, Cost]]:
        owners = settled(self._joins, shown.owner) if shown.owner else [(Things(self._kind), FREE)]
        for owner, cost in owners:
            if owner.per or owner.each == "each" or owner.kind.key:
                continue
            rows = Rows(owner.kind, owner.conditions)
            for measure, more in self._measures_of(owner, shown.item):
                if isinstance(shown.item, Summed) and isinstance(measure, Aggregate):
                    yield _whole(rows, measure), cost + more
                elif shown.owner is None:
                    yield from [(measure, cost + more)] * (measure != self._measure)
                elif owner.quantifier == "some":
                    extreme = Aggregate(
                        "min" if operator in (">", ">=") else "max", path_of(measure), (), moved(measure, ())
                    )
                    yield _whole(rows, extreme), cost + more
                elif owner.conditions:
                    yield Table(Selection(rows, (measure,))), cost + more

    def _measures_of(self, owner: Things, item: Item | None) -> list[tuple[Measure, Cost]]:
        if item is None:
            if owner.kind == self._kind:
                return [(self._measure, costs.ROWS_AS_BOUND)]
            if self._column is None or not isinstance(self._measure, Field):
                return []
            item = Property(((self._column, costs.ROWS_AS_BOUND),))
        if isinstance(item, Counted) and self._column is not None:
            return []
        found = measures(self._joins, owner, item)
        return [
            (x, cost + costs.OTHER_TABLE.when(column != self._column))
            for x, column, cost in found
            if type_of(x) == self._type
        ]


def _whole(rows: Rows, total: Aggregate) -> Table:
    return Table(Selection(rows, (total,), whole=True))


def _any_of(parts: tuple[Conditions, ...]) -> Conditions:
    tests = [part[0] for part in parts if len(part) == 1 and isinstance(part[0], Holds) and part[0].operator == "="]
    values = [value for test in tests if isinstance(test.bound, tuple) for value in test.bound]
    if len(tests) == len(parts) and all(isinstance(test.bound, tuple) for test in tests):
        return (replace(tests[0], bound=tuple(values)),)
    return (Either(parts),)


def _exclude_each_other(bounds: list[Bound]) -> bool:
    """ "In 2024 and 2025" and "over 40 and under 30" hold of no one row, where "over 30 and under 40" does."""
    numbers = [(OPERATORS[x.operator], x.operand.value) for x in bounds if isinstance(x.operand, Number)]
    lows, highs = ([value for operator, value in numbers if operator[0] == sign] for sign in "><")
    return all(x.operator == "=" for x in bounds) or bool(lows and highs and max(lows) > min(highs))
