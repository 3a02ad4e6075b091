"""Puts a request's columns, groups and order together as one table."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from msgspec.structs import replace

from qa_engine.forms.table import (
    Aggregate,
    Field,
    Holds,
    Kind,
    Leg,
    Rows,
    Selection,
    Top,
    Unless,
    end_of,
    parts,
    reversed_path,
)
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.columns import Placed, is_total, placed
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.measuring import measures, path_of
from qa_engine.planner.tables.nouns import (
    Conditions,
    carried,
    has_top,
    is_about_groups,
    is_group,
    is_name_test,
    merged,
    settled,
)
from qa_engine.planner.tables.ordering import sorts, usual_order
from qa_engine.planner.tables.owners import with_owners
from qa_engine.planner.tables.phrases import (
    Calculation,
    Column,
    Counted,
    Item,
    Order,
    Property,
    Request,
    Shown,
    Summed,
    Things,
    is_extreme,
)

Built = Iterator[tuple[Selection, Cost]]
_MOST_CHOICES = 16


def selections(joins: Joins, request: Request) -> Built:
    if (request.must_sort and request.order is None) or _may_count_all(request.columns) or _is_a_group(request.columns):
        return
    request = replace(request, order=request.order or usual_order(joins, request.columns))
    columns = with_owners(request)
    groups = _groups(request, columns)
    if len({x.kind for x in groups}) > 1:
        return
    group = max(groups, key=lambda x: len(x.conditions), default=None)
    if group:
        group = replace(group, conditions=tuple(dict.fromkeys(condition for x in groups for condition in x.conditions)))
    yield from _arranged(joins, request, columns, group)


def _may_count_all(columns: Sequence[Shown]) -> bool:
    """ "The numbers of different types and cities" are two numbers sooner than one for each city."""
    first = columns[0].item
    is_values = isinstance(first, Counted) and first.things and first.things.kind.key and not first.things.modified
    return (
        bool(is_values) and len(columns) == 2 and columns[1] == Shown(columns[1].item) and not is_total(columns[1].item)
    )


def _is_a_group(columns: Sequence[Shown]) -> bool:
    """ "The type with the most repairs" is not the type of the boat with the most."""
    plain = [x for x in columns if not is_total(x.item)]
    if len({x.item.options for x in plain if isinstance(x.item, Property)}) != 1 or plain[1:]:
        return False
    item, owner = plain[0].item, plain[0].owner
    is_shared = isinstance(item, Property) and not any(x.identifies for x, _ in item.options)
    return (
        plain[0].form == "noun"
        and is_shared
        and bool(owner and (is_group(owner) or Unless in map(type, owner.conditions)))
    )


def _arranged(joins: Joins, request: Request, columns: Sequence[Shown], group: Things | None) -> Built:
    totals = [x for x in columns if is_total(x.item)]
    plain = [x for x in columns if not is_total(x.item)]
    assembly = _Assembly(joins, request, columns)
    if group and group.paired:
        found = assembly.paired(group, group.paired)
    elif totals and group and (group.each != "every" or plain or not _sums_itself(totals, group)):
        found = assembly.averaged(group) if not plain and _is_mean_count(totals) else assembly.grouped(group)
    elif totals and not plain:
        found = assembly.whole()
    elif totals or _sorts_by_total(request):
        found = assembly.grouped_by(plain, totals)
    else:
        found = assembly.listed(group)
    yield from found


def _groups(request: Request, columns: Sequence[Shown]) -> list[Things]:
    keys = request.order.keys if request.order else ()
    items = [x.item.of if isinstance(x.item, Summed) else x.item for x in (*columns, *keys)]
    phrases = [*(x.owner for x in columns), *(x.things for x in items if isinstance(x, Counted))]
    found = [request.per, *(x.per for x in phrases if x), *(replace(x, role=()) for x in phrases if x and x.each)]
    return [x for x in found if x]


def _sums_itself(totals: Sequence[Shown], group: Things) -> bool:
    """ "The average age of every sailor" is one number, but "the average age for every boat" is not."""
    is_own = all(group.kind in _holders(x) or not _holders(x) for x in totals)
    return is_own and all(x.owner and x.owner.each for x in totals) and not group.kind.key


def _is_mean_count(totals: Sequence[Shown]) -> bool:
    items = [x.item for x in totals]
    return all(
        isinstance(x, Summed)
        and x.functions[0].function != "sum"
        and isinstance(x.of, Counted)
        and bool(x.of.things and not x.of.things.shown)
        for x in items
    )


def _sorts_by_total(request: Request) -> bool:
    return bool(request.order and any(is_total(key.item) for key in request.order.keys))


class _Assembly:
    def __init__(self, joins: Joins, request: Request, columns: Sequence[Shown]) -> None:
        self._joins, self._request, self._columns = joins, request, columns

    def listed(self, group: Things | None) -> Built:
        for root, cost in self._roots(self._columns):
            is_of_rows = root.kind.key and root.commonest is None and not is_about_groups(root.conditions)
            if is_of_rows and self._joins.column(root.kind).identifies:
                continue  # names are groups only where something is said of all the rows with one
            if root.kind.key and not is_group(root):
                cost += costs.VALUES_AS_ROWS + costs.NAMES_AS_GROUPS.when(is_of_rows)
            if group:
                yield from self._listed_by(root, group, cost)
            else:
                yield from self._table(root, self._columns, cost)

    def _listed_by(self, root: Things, group: Things, cost: Cost) -> Built:
        top = next((x for x in root.conditions if isinstance(x, Top)), None)
        if top and isinstance(top.measure, Aggregate) and end_of(top.measure.path, root.kind) == group.kind:
            # "The lowest average price per boat" only says what is averaged.
            yield from self._table(root, self._columns, cost) if top.measure.function == "average" else ()
            return
        column = self._joins.column(group.kind) if group.kind.key and not group.conditions else None
        if column and top and column.is_quantity:
            return  # "the highest price per mile" is a ratio
        cost += _cost_as_group(column, is_ranked=top is not None)
        columns = [*self._columns, *self._for_the_group(root, group, column)]
        if top is None or group.kind == root.kind:
            yield from self._table(root, columns, cost)
        elif ranked := self._ranked_within(root, top, group):
            columns = [Shown(x.item, ranked) if x.owner == root else x for x in columns]
            for selection, total in self._table(ranked, columns, cost):
                # The winners of several groups say little without what they won by.
                yield replace(selection, columns=tuple(dict.fromkeys((*selection.columns, top.measure)))), total

    def _for_the_group(self, root: Things, group: Things, column: Column | None) -> list[Shown]:
        """The column that says which group a line is in, unless one does already."""
        if group.kind == root.kind:
            return [Shown(None, group)] if group.conditions and not root.each else []
        if self._shows(group):
            return []
        return [Shown(Property(((column, FREE),))) if column else Shown(None, replace(group, each=None))]

    def _ranked_within(self, root: Things, top: Top, group: Things) -> Things | None:
        """ "The heaviest boat of each harbour"."""
        paths = [reversed_path(group.role)] if group.role else [x for x, _ in self._joins.ways(root.kind, group.kind)]
        if len(paths) != 1 or end_of(paths[0], root.kind) != group.kind:
            return None
        return replace(root, conditions=(*(x for x in root.conditions if x != top), replace(top, per=Field(paths[0]))))

    def _shows(self, group: Things) -> bool:
        kinds = [x.values for shown in self._columns if isinstance(shown.item, Property) for x, _ in shown.item.options]
        return group.kind in kinds or any(x.owner and x.owner.kind == group.kind for x in self._columns)

    def grouped(self, group: Things) -> Built:
        root = replace(group, role=())
        plain = [x for x in self._columns if not is_total(x.item)]
        is_shown = bool(plain) and (not root.kind.key or self._shows(root))
        first = Shown(Property(((root.shown, FREE),)) if root.shown else None, replace(root, shown=None))
        columns = list(self._columns) if is_shown and not root.shown else [first, *self._columns]
        yield from self._table(replace(root, shown=None), columns, FREE, is_grouped=True)

    def grouped_by(self, plain: Sequence[Shown], totals: Sequence[Shown]) -> Built:
        """With no "each", the columns that are not totals are what the totals are for."""
        if totals and self._columns[0] in totals and any(is_extreme(x.item) for x in totals):
            return  # "the highest price and the name" more often asks for one row
        for root, cost in self._roots(plain):
            if root.kind.key and self._columns[0] in totals and self._joins.column(root.kind).type == "number":
                continue  # "the average age and weight of sailors" are two averages
            column = _only_column(plain, root)
            if column is None or root.kind.key or column.identifies:
                yield from self._table(root, self._columns, cost, is_grouped=True)
            if column and not root.kind.key:
                yield from self._grouped_by_values(root, column, cost)

    def _grouped_by_values(self, root: Things, column: Column, cost: Cost) -> Built:
        cost += costs.NAMES_AS_GROUPS.when(column.identifies)
        for holder, more in settled(self._joins, replace(root, count=None)):
            path = (Leg(column.values, column.kind),) if holder.conditions else ()
            values = Things(column.values, carried(self._joins, path, holder.conditions), count=root.count)
            columns = [x if is_total(x.item) else Shown(None, values) for x in self._columns]
            yield from self._table(values, columns, cost + more, is_grouped=True)

    def _roots(self, columns: Sequence[Shown]) -> list[tuple[Things, Cost]]:
        """The rows that the table is about: the first that own a column or are described, or else those of a column."""
        owners = [x.owner for x in columns if x.owner and (x.item or x.owner.modified or x.owner.conditions)]
        owners = owners or [x.owner for x in columns if x.owner]
        if owners:
            return [(owners[0], FREE)]
        if self._request.per and not self._request.per.kind.key:
            return [(self._request.per, FREE)]
        return _holders_of(self._joins, columns[0].item) if columns else []

    def _table(self, root: Things, columns: Sequence[Shown], cost: Cost, is_grouped: bool = False) -> Built:
        order = self._request.order
        limit = self._request.limit or (root.count if order and root.commonest is None else None)
        if limit and order is None:
            return
        for rows, more in settled(self._joins, replace(root, count=None) if limit else root):
            choices = [list(placed(self._joins, root, rows, x, is_grouped)) for x in columns]
            for choice in islice(product(*choices), _MOST_CHOICES):
                total = sum((x.cost for x in choice), cost + more)
                yield from self._sorted(rows, choice, limit, total)

    def _sorted(self, rows: Things, choice: Sequence[Placed], limit: int | None, cost: Cost) -> Built:
        conditions = rows.conditions
        for each in choice:
            conditions = merged(conditions, each.conditions)
        cells = tuple({cell.measure: cell for each in choice for cell in each.cells}.values())
        rows = replace(rows, conditions=conditions)
        asked = {x.item for x in self._columns if isinstance(x.item, Property)}
        if len(cells) < len({x.options for x in asked}) and self._columns[0].item is not None:
            return  # two words were taken for one column
        distinct = rows.distinct or any(isinstance(x.item, Property) and x.item.distinct for x in self._columns)
        for order, more in sorts(self._joins, rows, cells, self._order(rows)):
            top = (Top(order[0].measure, order[0].descending, limit),) if limit else ()
            kept = Rows(rows.kind, (*conditions, *_unhidden(self._joins, rows), *top))
            shown = tuple(cell.measure for cell in cells)
            is_distinct = distinct and not any(isinstance(x, Aggregate) for x in shown)
            yield Selection(kept, shown, order, distinct=is_distinct, padded=self._joins.is_worded), cost + more

    def _order(self, rows: Things) -> Order | None:
        """ "The top 3" descend, and months come in their order."""
        order = self._request.order
        if order and rows.top == "top" and not (order.directions or order.end is not None):
            return replace(order, end=True)
        if order is None and rows.kind.period and not has_top(rows.conditions):
            return Order((Shown(Property(((self._joins.column(rows.kind), FREE),))),), is_said=True)
        return order

    def averaged(self, group: Things) -> Built:
        """ "The average number of repairs per boat" is one number."""
        for rows, cost in settled(self._joins, replace(group, role=())):
            yield from self._summed_up(replace(rows, each=None), [Shown(x.item) for x in self._columns], cost)

    def paired(self, group: Things, second: Property) -> Built:
        """ "The number of boats for each type and year". Any plain columns are those two."""
        keys = (Property(((self._joins.column(group.kind), FREE),)), second)
        totals = [x for x in self._columns if is_total(x.item)]
        if not totals or group.conditions or not all(x in totals or _is_among(x.item, keys) for x in self._columns):
            return
        for whole, cost in _Assembly(self._joins, self._request, totals).whole():
            for choice in product(*(measures(self._joins, Things(whole.rows.kind), x) for x in keys)):
                fields = tuple(dict.fromkeys(x for x, _, _ in choice))
                if fields[1:] and all(self._joins.leads_to_one(path_of(x)) for x in fields):
                    yield replace(whole, columns=fields + whole.columns), sum((x for _, _, x in choice), cost)

    def whole(self) -> Built:
        if self._request.order or self._request.limit:
            return
        owners = [_summed_rows(x) for x in self._columns]
        described = list(dict.fromkeys(x for x in owners if x and x.conditions))
        if described[1:]:
            roots = [Things(described[0].kind)] * all(x.kind == described[0].kind for x in described)
        else:
            roots = described or [x for x in owners if x][:1] or [Things(x) for x in _holders(self._columns[0])]
        for root in roots:
            for rows, cost in settled(self._joins, root):
                yield from self._summed_up(rows, self._columns, cost, root)

    def _summed_up(self, rows: Things, columns: Sequence[Shown], cost: Cost, root: Things | None = None) -> Built:
        choices = [list(placed(self._joins, root or rows, rows, x, is_grouped=False)) for x in columns]
        for choice in islice(product(*choices), _MOST_CHOICES):
            totals = tuple(dict.fromkeys(cell.measure for each in choice for cell in each.cells))
            if all(isinstance(x, Aggregate) for x in totals):
                kept = Rows(rows.kind, (*rows.conditions, *_unhidden(self._joins, rows)))
                yield Selection(kept, totals, whole=True), sum((x.cost for x in choice), cost)


def _summed_rows(column: Shown) -> Things | None:
    item = column.item.of if isinstance(column.item, Summed) else column.item
    return column.owner or (item.things if isinstance(item, Counted) else None)


def _holders(column: Shown) -> list[Kind]:
    item = column.item.of if isinstance(column.item, Summed) else column.item
    if isinstance(item, Calculation):
        return list(dict.fromkeys(first.kind for first, _ in item.pairs))
    return list(dict.fromkeys(x.kind for x, _ in item.options)) if isinstance(item, Property) else []


def _cost_as_group(column: Column | None, is_ranked: bool) -> Cost:
    """ "The boats by weight" are in order, and not in groups."""
    is_number = column and column.type == "number" and not (is_ranked and column.use in ("time", "id"))
    return costs.NAMES_AS_GROUPS.when(is_number)


def _holders_of(joins: Joins, item: Item | None) -> list[tuple[Things, Cost]]:
    """The rows that a column with no owner may be of."""
    if not isinstance(item, Property):
        return [(Things(kind), FREE) for kind in _holders(Shown(item))]
    if item.via:
        return [(Things(item.via[0].start), FREE)]
    return [(Things(x.kind), costs.KEY_ELSEWHERE.when(joins.is_copy(x, item.options))) for x, _ in item.options]


def _is_among(item: Item | None, others: Sequence[Property]) -> bool:
    return isinstance(item, Property) and any(x in dict(item.options) for other in others for x, _ in other.options)


def _only_column(plain: Sequence[Shown], root: Things) -> Column | None:
    items = list(dict.fromkeys(x.item for x in plain))
    own = [(cost, x) for x, cost in items[0].options if x.kind == root.kind] if isinstance(items[0], Property) else []
    return min(own, key=lambda x: x[0])[1] if own and len(items) == 1 else None


def _unhidden(joins: Joins, rows: Things) -> Conditions:
    """A label's hidden nodes stay out, unless the question speaks of what hides them or names one."""
    label = joins.label(rows.kind)
    tested = {x.key for x in parts(rows.conditions) if isinstance(x, Field)}
    hidden = [(key, value) for key, value in (label.hidden if label else {}).items() if key not in tested]
    is_named = any(map(is_name_test, rows.conditions))
    return tuple(Unless((Holds(Field((), key, "text"), "=", (value,)),)) for key, value in hidden if not is_named)
