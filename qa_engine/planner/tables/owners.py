"""Says whose each column of a request is, where only one of them names its rows."""

from collections.abc import Sequence

from msgspec.structs import replace

from qa_engine.forms.table import (
    Path,
    reversed_path,
)
from qa_engine.planner.tables.columns import is_total
from qa_engine.planner.tables.nouns import (
    peeled,
)
from qa_engine.planner.tables.phrases import (
    Counted,
    Item,
    Property,
    Request,
    Shown,
    Summed,
    Things,
)


def with_owners(request: Request) -> list[Shown]:
    """In "the name and age of sailors", the last column's owner is that of those before it."""
    columns, found = _of_one_noun(request), list[Shown]()
    for at, column in enumerate(columns):
        if at and _is_counted_too(columns[at - 1], column):
            column = Shown(Counted(column.owner))
        item = _carried_on(column.item, columns[at - 1], found) if at else column.item
        item, owner = _with_later(item, columns[at:])
        functions = [replace(item, functions=(x,)) for x in item.functions] if isinstance(item, Summed) else [item]
        found += [Shown(x, column.owner or owner) for x in functions]
    return found


def _of_one_noun(request: Request) -> Sequence[Shown]:
    """In "the status and owner of every project", the rows are the projects, and not their owners."""
    columns = request.columns
    described = [x for x in columns if x.owner and (x.item or not _is_bare(x.owner))]
    if any(is_total(x.item) for x in columns):
        return columns
    if request.per and not (described or request.per.kind.key):
        return _all_of(request.per, columns)
    first = described[0].owner if described and described[0].item is None else None
    is_listed = first and (described[0] != columns[0] or (first.is_pointed and columns[1:]))
    if not (first and is_listed and (holder := _holder_of(first))):
        return columns
    rows, path = holder
    return _all_of(rows, [Shown(None, Things(first.kind, role=path)) if x == described[0] else x for x in columns])


def _all_of(rows: Things, columns: Sequence[Shown]) -> Sequence[Shown]:
    return [Shown(None, rows), *(x if x.owner else Shown(x.item, rows) for x in columns)]


def _is_bare(things: Things) -> bool:
    return things == Things(things.kind, role=things.role)


def _holder_of(column: Things) -> tuple[Things, Path] | None:
    """The projects in "the owners of active projects" and the way to them, if no more is said of the owners."""
    if column.per:
        return None if column.conditions else (replace(column.per, role=()), reversed_path(column.per.role))
    path = column.filled or column.owned_along
    inner = peeled(column.conditions, path) if path else None
    return None if inner is None else (Things(path[-1].end, inner, modified=True), path)


def _is_counted_too(before: Shown, column: Shown) -> bool:
    """ "How many boats and sailors are in each harbour?" """
    counted, things = before.item.things if isinstance(before.item, Counted) else None, column.owner
    is_grouped = column.item is None and things and things.per and not things.kind.key
    return bool(is_grouped and counted and _is_bare(counted))


def _with_later(item: Item | None, columns: Sequence[Shown]) -> tuple[Item | None, Things | None]:
    """The first column's item and owner, from what the later ones say."""
    later = next((x for x in columns if x.owner and x.item is not None and x.form != "possessive"), None)
    owner = later.owner if later else None
    if isinstance(item, Counted) and not (owner and owner.each):
        is_shared = item.things is None and later and isinstance(later.item, Summed)
        return Counted(owner) if is_shared else item, None  # "the number and average age of sailors"
    return item, owner or (_counted_next(columns[1:]) if isinstance(item, Summed) else None)


def _carried_on(item: Item | None, before: Shown, earlier: Sequence[Shown]) -> Item | None:
    """What an earlier column says of this one."""
    last = earlier[-1].item
    if isinstance(last, Summed) and before.owner is None and item and _is_summable(item):
        return Summed(last.functions, item)  # "the average age and weight"
    if item == Counted():
        return next((x.item for x in earlier if isinstance(x.item, Counted)), item)  # "How many boats? Show the number"
    return item


def _counted_next(columns: Sequence[Shown]) -> Things | None:
    """ "The average age and number of female sailors" is the age of those."""
    things = columns[0].item.things if columns and isinstance(columns[0].item, Counted) else None
    return things if things and things.conditions and not (things.shown or things.kind.key) else None


def _is_summable(item: object) -> bool:
    return isinstance(item, Property) and all(x.is_summable for x, _ in item.options)
