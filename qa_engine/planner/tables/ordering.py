"""Turns the words of an order into the measures that a table is sorted by."""

from collections.abc import Iterator, Sequence
from itertools import product

from qa_engine.forms.table import Field, Sort, is_count, type_of
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.columns import Cell, is_total, placed
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.measuring import as_property, is_high, path_of
from qa_engine.planner.tables.phrases import Column, Counted, Order, Property, Scale, Shown, Things

Keys = list[tuple[Cell, Cost]]


def sorts(
    joins: Joins, rows: Things, cells: Sequence[Cell], order: Order | None
) -> Iterator[tuple[tuple[Sort, ...], Cost]]:
    if order is None:
        yield (), FREE
        return
    choices = [_keys(joins, rows, cells, key) for key in order.keys] or [_unsaid(joins, rows, cells, order)]
    for choice in product(*choices):
        directions = [_descends(order, cell) for cell, _ in choice]
        is_plain = order.is_said or all(type_of(cell.measure) in ("number", "date") for cell, _ in choice)
        if is_plain and None not in directions and not any(_is_ranked(joins, cell) for cell, _ in choice):
            found = tuple(Sort(cell.measure, bool(x)) for (cell, _), x in zip(choice, directions, strict=True))
            cost = costs.BARE_ORDER.when(not order.is_said) + costs.ORDER_BY_NOTHING.when(order == Order(is_said=True))
            cost = sum((cost for _, cost in choice), cost)
            yield from ((found + rest, cost + more) for rest, more in sorts(joins, rows, cells, order.then))


def usual_order(joins: Joins, columns: Sequence[Shown]) -> Order | None:
    """For a number of rows with no order: "the first 3 boats" go by their key, and "3 boats" by their names."""
    rows = next((x.owner for x in columns if x.owner), None)
    if rows is None or not rows.count or rows != Things(rows.kind, count=rows.count, top=rows.top):
        return None
    key = _usual_key(joins, rows) if joins.label(rows.kind) and not any(is_total(x.item) for x in columns) else None
    return Order((Shown(Property(((key, FREE),))),), is_said=True) if key else None


def _usual_key(joins: Joins, rows: Things) -> Column | None:
    columns = joins.columns[rows.kind]
    if rows.top is None:
        return columns.get("name") if rows.count != 1 else None
    is_dated = any(x.use == "time" for x in columns.values())  # the first may then be the earliest
    return next(
        (x for x in joins.own_ids(rows.kind) if x.type == "number" and rows.top == "first" and not is_dated), None
    )


def _keys(joins: Joins, rows: Things, cells: Sequence[Cell], key: Shown) -> Keys:
    """A key is first of all one of the columns that are shown."""
    if isinstance(key.item, Property) and key.owner is None:
        options = dict(key.item.options)
        if shown := [(cell, options[cell.column]) for cell in cells if cell.column in options]:
            own = [x for x in shown if isinstance(x[0].measure, Field) and not x[0].measure.path]
            return own or shown
    if key.item == Counted() and (counts := [(x, FREE) for x in cells if is_count(x.measure)]):
        return counts
    found = placed(joins, rows, rows, key, is_grouped=True)
    return [(x.cells[0], x.cost) for x in found if not x.conditions]


def _unsaid(joins: Joins, rows: Things, cells: Sequence[Cell], order: Order) -> Keys:
    if isinstance(order.end, Scale):
        keys = _keys(joins, rows, cells, Shown(as_property(order.end)))
        return [x for x in keys if x[0] in cells or joins.lends_adjectives(path_of(x[0].measure))]
    texts = [x for x in cells if type_of(x.measure) not in ("number", "date")]
    if "alphabetical" in order.directions:
        return [(x, FREE) for x in texts[:1]]
    if "chronological" in order.directions:
        times = Property(tuple((x, FREE) for x in joins.columns.get(rows.kind, {}).values() if x.use == "time"))
        return _keys(joins, rows, cells, Shown(times))
    others = [x for x in cells if x not in texts]
    return [(x, FREE) for x in (others or texts)]


def _descends(order: Order, cell: Cell) -> bool | None:
    if order.end is not None:
        return is_high(order.end, cell.column)
    return "descending" in order.directions or "reverse" in order.directions


def _is_ranked(joins: Joins, cell: Cell) -> bool:
    """A category such as a priority has an order of its own, which a table's form cannot follow."""
    spec = joins.declared(cell.column) if cell.column else None
    return bool(spec and spec.ordered)
