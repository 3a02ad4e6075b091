"""Places one column of a request in a table, once the table's rows are known."""

from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import Aggregate, Field, Kind, Measure, Path, along, end_of, reversed_path
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins, Way, cost_of_joins, shortened
from qa_engine.planner.tables.measuring import measures, moved, path_of
from qa_engine.planner.tables.nouns import Conditions, carried, has_top, is_group, mentioned, peeled, settled
from qa_engine.planner.tables.phrases import Column, Counted, Everything, Item, Shown, Summed, Things
from qa_engine.planner.tables.routes import to_noun


class Cell(msgspec.Struct, frozen=True):
    measure: Measure
    column: Column | None = None  # that it is made from


class Placed(msgspec.Struct, frozen=True):
    cells: tuple[Cell, ...]
    cost: Cost
    conditions: Conditions = ()  # what the column's own words ask of the table's rows


def is_total(item: Item | None) -> bool:
    return isinstance(item, Summed | Counted)


def placed(joins: Joins, root: Things, rows: Things, shown: Shown, is_grouped: bool) -> Iterator[Placed]:
    """`root` is the phrase for the table's rows, and `rows` the same once settled."""
    item, owner = shown.item, shown.owner
    counted = item.of if isinstance(item, Summed) and item.functions[0].function == "sum" else item
    if isinstance(counted, Counted) and not is_grouped and (counted.things is None or owner is None):
        yield from _count_of_all(joins, root, rows, counted.things)
    elif owner is None or owner == root or (owner.each and owner.kind == rows.kind):
        in_role, cost = _in_its_role(rows, counted)
        yield from (replace(x, cost=x.cost + cost) for x in _own(joins, rows, (), rows, in_role or item, is_grouped))
    else:
        yield from _of_other_rows(joins, rows, owner, item, is_grouped)


def _in_its_role(rows: Things, item: Item | None) -> tuple[Counted | None, Cost]:
    """In "the number of boats per skipper", they are counted along the way that led to the group."""
    things = item.things if isinstance(item, Counted) else None
    if not (things and things.per and things.per.role and things.per.kind == rows.kind):
        return None, FREE
    way = reversed_path(things.per.role)
    # "The skippers from each city" are still only those sailors who are skippers.
    asked = () if way[: len(things.role)] == things.role else along(things.role, ())
    return Counted(replace(things, conditions=(*things.conditions, *asked), role=way)), costs.OPEN_ROLE.when(asked)


def _of_other_rows(joins: Joins, rows: Things, owner: Things, item: Item | None, is_grouped: bool) -> Iterator[Placed]:
    for path, cost in _ways(joins, rows, owner):
        uses_role = bool(owner.role) and path[-len(owner.role) :] == reversed_path(owner.role)
        for other, more in settled(joins, replace(owner, role=()) if uses_role else owner):
            for found in _own(joins, other, path, rows, item, is_grouped):
                yield from _with_conditions(joins, found, rows, path, other.conditions, cost + more)


def _ways(joins: Joins, rows: Things, owner: Things) -> list[Way]:
    if owner.per and owner.per.role and owner.per.kind == rows.kind:
        return [(owner.per.role, FREE)]
    if owner.kind.key and owner.kind != rows.kind and not is_group(owner):
        return []
    if owner.role:
        return list(to_noun(joins, rows, owner))
    if owner.kind == rows.kind:
        return [((), FREE)]
    spoken = next(mentioned(rows.conditions, owner.kind), None)
    back = next(mentioned(owner.conditions, rows.kind), None)
    if spoken or back:
        return [(spoken or reversed_path(back or ()), FREE)]
    return [(path, cost + cost_of_joins(path, free=0)) for path, cost in joins.ways(rows.kind, owner.kind)]


def _with_conditions(
    joins: Joins, found: Placed, rows: Things, path: Path, conditions: Conditions, cost: Cost
) -> Iterator[Placed]:
    """A total is over the rows that meet its owner's conditions. A plain column asks them of the whole line."""
    measure = found.cells[0].measure
    if rows.each and path and has_top(conditions):
        return  # "each harbour and its heaviest boat" is not about the heaviest of all boats
    if isinstance(measure, Aggregate) and conditions:
        onward = measure.path[len(path) :] if measure.path[: len(path)] == path else None
        if onward is not None:
            asked = carried(joins, reversed_path(onward), conditions)
            cell = Cell(replace(measure, conditions=(*measure.conditions, *asked)), found.cells[0].column)
            yield Placed((cell,), found.cost + cost)
    elif path or not (conditions and rows.conditions) or set(conditions) <= set(rows.conditions):
        is_back = peeled(conditions, reversed_path(path)) == ()
        yield Placed(
            found.cells, found.cost + cost, carried(joins, path, conditions) if conditions and not is_back else ()
        )


def _count_of_all(joins: Joins, root: Things, rows: Things, things: Things | None) -> Iterator[Placed]:
    if things is None or things == root:
        summed = things.shown if things else None
        yield Placed((Cell(Aggregate("sum", of=summed.field) if summed else Aggregate("count")),), FREE)
        return
    for other, cost in settled(joins, things):
        total = Aggregate("sum", of=other.shown.field) if other.shown else Aggregate("count")
        for path, more in _ways(joins, rows, other):
            yield Placed((Cell(replace(total, path=path, conditions=other.conditions)),), cost + more)


def _own(
    joins: Joins, owner: Things, path: Path, rows: Things, item: Item | None, is_grouped: bool
) -> Iterator[Placed]:
    """An item of the rows that `path` leads to."""
    if item is None:
        if owner.kind.key or not owner.kind.edge:
            if not (rows.kind.key and path):
                yield Placed(
                    (Cell(_value_field(joins, path, rows.kind)), *_beside_name(joins, owner.kind, path, is_grouped)),
                    FREE,
                )
        elif not is_grouped:
            yield Placed(_everything(joins, owner.kind, path), FREE)
    elif isinstance(item, Everything):
        if not owner.kind.key:
            yield Placed(_everything(joins, owner.kind, path), FREE)
    else:
        yield from _measured(joins, owner, path, rows, item, is_grouped)


def _measured(joins: Joins, owner: Things, path: Path, rows: Things, item: Item, is_grouped: bool) -> Iterator[Placed]:
    for measure, column, cost in measures(joins, owner, item):
        whole = shortened(path + path_of(measure))
        if is_total(item):
            is_summed = is_grouped and isinstance(measure, Aggregate)
            if not (is_grouped and isinstance(measure, Aggregate) and isinstance(measure.of, Aggregate)):
                yield Placed(
                    (Cell(moved(measure, whole), column),), cost + costs.NAMES_AS_GROUPS.when(is_summed and not whole)
                )
        elif column and column.values == rows.kind:
            yield Placed((Cell(Field(), column),), cost)
        elif not rows.kind.key and (isinstance(measure, Field) or joins.leads_to_one(whole)):
            yield Placed(_shown(joins, moved(measure, whole), column), cost)


def _value_field(joins: Joins, path: Path, start: Kind) -> Field:
    end = end_of(path, start)
    return replace(joins.column(end).field, path=path[:-1]) if end.key and path else Field(path)


def _beside_name(joins: Joins, kind: Kind, path: Path, is_grouped: bool) -> Iterator[Cell]:
    """ "Boat 3" alone says little, so the column that is called as its table is goes with it. So does a row's code."""
    label = joins.label(kind)
    if label is None or joins.is_worded:
        return
    if label.names == "none":
        columns = [x for x in joins.namesakes(kind) if x.type != "number"]
        if path and not columns:  # the value that pointed at it
            columns = joins.own_ids(kind)
    else:
        is_coded = is_grouped or spaced(label.name_property).endswith("description")
        columns = [x for x in joins.own_ids(kind) if is_coded and x.type == "text"]
    yield from (Cell(replace(x.field, path=path), x) for x in columns)


def _shown(joins: Joins, measure: Measure, column: Column | None) -> tuple[Cell, ...]:
    """A name is shown as its node, so that the answer's items are nodes."""
    if column is None or column.key != "name":
        return (Cell(measure, column),)
    label = joins.label(column.kind)
    parts = [joins.columns[column.kind].get(key) for key in (label.name_parts if label else ())]
    path = path_of(measure)
    return (Cell(Field(path), column), *(Cell(replace(x.field, path=path), x) for x in parts if x))


def _everything(joins: Joins, kind: Kind, path: Path) -> tuple[Cell, ...]:
    ends = [Cell(Field(shortened((*path, leg)))) for leg in joins.legs_from(kind)] if kind.edge else [Cell(Field(path))]
    columns = (x for x in joins.columns[kind].values() if x.key != "name")
    return (*ends, *(Cell(replace(x.field, path=path), x) for x in columns))
