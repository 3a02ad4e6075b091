"""Turns an item, such as "the average price" or "the number of repairs", into a measure of some rows."""

from collections.abc import Iterator

from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import Aggregate, Field, Formula, Function, Measure, Path
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.nouns import carried, counted_path, settled
from qa_engine.planner.tables.phrases import (
    Calculation,
    Column,
    Counted,
    Item,
    Link,
    Property,
    Scale,
    Summed,
    Summing,
    Things,
)
from qa_engine.planner.tables.routes import NO_LINK, to_column, to_noun, to_property
from qa_engine.planner.tables.words import root

Measured = tuple[Measure, Column | None, Cost]  # with the column that it is made from


def measures(joins: Joins, rows: Things, item: Item, link: Link = NO_LINK, gapped: bool = False) -> list[Measured]:
    """The cheapest that it can be. Of several functions, only the first is taken."""
    found: list[Measured] = []
    match item:
        case Property():
            ways = to_property(joins, rows, item, link, gapped)
            found += [(replace(column.field, path=path), column, cost) for column, path, cost in ways]
        case Counted():
            found += _counts(joins, rows, item, link, gapped)
        case Summed():
            found += _sums(item.functions[0], measures(joins, rows, item.of, link, gapped))
        case Calculation():
            for first, second in item.pairs:
                formula = Formula(item.operator, first.field, second.field)
                if first.kind == rows.kind.holder or not joins.is_worded:
                    found += [(moved(formula, path), None, cost) for path, cost in to_column(joins, rows, first.kind)]
    return cheapest(found)


def cheapest(found: list[Measured]) -> list[Measured]:
    least = min((cost for _, _, cost in found), default=FREE)
    return list({x[0]: x for x in found if x[2] <= least}.values())


def as_property(scale: Scale) -> Property:
    return Property(tuple((column, cost) for column, _, cost in scale.ends))


def is_high(end: bool | Scale, column: Column | None) -> bool | None:
    """Whether a word means a high value of this column, or None if it says nothing of it."""
    if isinstance(end, bool):
        return end
    fitting = sorted(((cost, high) for other, high, cost in end.ends if other == column), key=lambda x: x[0])
    return fitting[0][1] if fitting else None


def is_rank(column: Column | None) -> bool:
    """The highest rank may be the largest number, or 1."""
    return column is not None and root(spaced(column.key).split()[-1]) == "rank"


def path_of(measure: Measure) -> Path:
    return measure.first.path if isinstance(measure, Formula) else measure.path


def moved(measure: Measure, path: Path) -> Measure:
    if isinstance(measure, Formula):
        return Formula(measure.operator, replace(measure.first, path=path), replace(measure.second, path=path))
    return replace(measure, path=path)


def _counts(joins: Joins, rows: Things, item: Counted, link: Link, gapped: bool) -> Iterator[Measured]:
    if item.things is None:
        if path := counted_path(joins, rows):
            yield Aggregate("count", path), None, FREE
        return
    shown = item.things.shown
    if shown and (shown.type != "number" or shown.use in ("id", "time")):
        return
    other = replace(item.things, per=None)
    if shown and other.kind == rows.kind and not link.senses:
        yield from [(shown.field, shown, FREE)] * (not other.conditions)
        return
    for path, cost in to_noun(joins, replace(rows, role=(), shown=None), other, link, gapped):
        for things, more in settled(joins, other if link.senses else replace(other, role=())):
            if shown:
                yield Aggregate("sum", path, things.conditions, shown.field), shown, cost + more + costs.OTHER_TABLE
            elif not joins.leads_to_one(path):
                yield Aggregate("count", path, things.conditions), None, cost + more
                for measure, column in _other_counts(joins, rows, things, path):
                    yield measure, column, cost + more


def _other_counts(joins: Joins, rows: Things, things: Things, path: Path) -> Iterator[tuple[Measure, Column | None]]:
    """Where the tables allow for several, all are tried, and the question is declined if they differ."""
    last = path[-1]
    if (
        path[1:]
        and last.step
        and not (last.start.edge or things.distinct)
        and joins.leads_to_one((last,))
        and path[-2].step
    ):
        # A sailor who is in a boat's crew twice is one sailor, or two.
        yield (
            Aggregate("count", path[:-1], carried(joins, (last,), things.conditions) if things.conditions else ()),
            None,
        )
    for column in joins.amounts_of(things.kind):
        yield Aggregate("sum", path, things.conditions, column.field), column
    if not things.conditions:
        yield from ((column.field, column) for column in joins.tallies(rows.kind, path))


def _sums(summing: Summing, inner: list[Measured]) -> Iterator[Measured]:
    for measure, column, cost in inner:
        function: Function = summing.function
        if summing.scale:
            if (high := is_high(summing.scale, column)) is None:
                continue
            function = "max" if high else "min"
        if isinstance(measure, Aggregate) and function == "sum":
            yield measure, column, cost
        elif isinstance(measure, Aggregate):
            yield replace(measure, function=function) if measure.of else Aggregate(function, of=measure), column, cost
        elif isinstance(measure, Formula) or _can_be_summed(measure, column, function):
            is_either = function in ("max", "min") and not summing.scale and is_rank(column)
            functions: tuple[Function, ...] = ("max", "min") if is_either else (function,)
            yield from ((Aggregate(x, path_of(measure), (), moved(measure, ())), column, cost) for x in functions)


def _can_be_summed(field: Field, column: Column | None, function: Function) -> bool:
    if function in ("max", "min"):
        return field.type in ("number", "date") and not field.period
    return field.type == "number" and column is not None and column.use != "id"
