"""Operations on a noun phrase's conditions, which several rules share."""

from collections.abc import Iterator

from msgspec.structs import replace

from qa_engine.forms.table import (
    Aggregate,
    Among,
    Condition,
    Either,
    Holds,
    Kind,
    Leg,
    Operator,
    Path,
    Related,
    Top,
    Unless,
    parts,
)
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.phrases import Both, Things

Conditions = tuple[Condition, ...]
_OPPOSITES: dict[Operator, Operator] = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def carried(joins: Joins, path: Path, conditions: Conditions) -> Conditions:
    """Conditions on the end of a path, as conditions on its start. Where it leads to many, "A and B" means each."""
    for leg in reversed(path):
        both = next((x for x in conditions if isinstance(x, Both)), None)
        if both is None:
            conditions = (Related(leg, conditions),)
            continue
        rest = tuple(x for x in conditions if x is not both)
        choices = tuple((Related(leg, rest + choice),) for choice in both.choices)
        conditions = (Both(choices),) if joins.leads_to_one((leg,)) else tuple(x for [x] in choices)
    return conditions


def peeled(conditions: Conditions, path: Path) -> Conditions | None:
    """The conditions at the end of a path, if these say nothing else."""
    for leg in path:
        if len(conditions) != 1 or not isinstance(only := conditions[0], Related) or only.leg != leg:
            return None
        conditions = only.conditions
    return conditions


def negated(conditions: Conditions) -> Conditions:
    match conditions:
        case (Holds() as test,) if test.operator in _OPPOSITES and isinstance(test.bound, tuple):
            return (replace(test, operator=_OPPOSITES[test.operator]),)
        case (Unless() as unless,):
            return unless.conditions
    return (Unless(conditions),)


def merged(old: Conditions, new: Conditions) -> Conditions:
    """What is said of the rows beyond one leg is said of the same row, unless no row could meet both."""
    found = list(old)
    for condition in new:
        same = [
            at
            for at, x in enumerate(old)
            if isinstance(x, Related) and isinstance(condition, Related) and x.leg == condition.leg
        ]
        earlier = found[same[-1]] if same else None
        if isinstance(earlier, Related) and isinstance(condition, Related) and not clash((earlier,), (condition,)):
            found[same[-1]] = Related(earlier.leg, merged(earlier.conditions, condition.conditions))
        elif condition not in found:
            found.append(condition)
    return tuple(found)


def clash(old: Conditions, new: Conditions) -> bool:
    """Whether no row could meet both, or one makes the other idle: "a sloop but not a ketch" are two boats."""
    return any(_exclude(first, second) for first in old for second in new if first != second)


def _exclude(first: Condition, second: Condition) -> bool:
    if isinstance(first, Related) and isinstance(second, Related):
        return first.leg == second.leg and clash(first.conditions, second.conditions)
    if not (isinstance(first, Holds) and isinstance(second, Holds) and first.measure == second.measure):
        tests = [x.conditions[0] if isinstance(x, Unless) else x for x in (first, second)]
        return all(map(is_name_test, tests)) and not (isinstance(first, Unless) and isinstance(second, Unless))
    limits = {x.operator[0]: x.bound[0] for x in (first, second) if isinstance(x.bound, tuple) and x.bound}
    low, high = limits.get(">"), limits.get("<")
    is_empty = isinstance(low, int | float) and isinstance(high, int | float) and low > high
    is_opposite = first.bound == second.bound and _OPPOSITES.get(first.operator) == second.operator
    return is_empty or is_opposite or {first.operator, second.operator} in ({"="}, {"=", "!="})


def implies(given: Conditions, wanted: Conditions) -> bool:
    """Whoever has a boat in Skarvik has a boat."""

    def follows(one: Condition, other: Condition) -> bool:
        if isinstance(one, Related) and isinstance(other, Related):
            return one.leg == other.leg and implies(one.conditions, other.conditions)
        return one == other

    return all(any(follows(x, each) for x in given) for each in wanted)


def is_name_test(condition: Condition) -> bool:
    return isinstance(condition, Among)


def mentioned(conditions: Conditions, kind: Kind) -> Iterator[Path]:
    """The paths along which the conditions speak of rows of a kind, the latest first."""
    for condition in reversed(conditions):
        if isinstance(condition, Related):
            if condition.leg.end == kind:
                yield (condition.leg,)
            yield from ((condition.leg, *path) for path in mentioned(condition.conditions, kind))
        elif isinstance(condition, Top | Holds) and isinstance(condition.measure, Aggregate):
            path = condition.measure.path
            yield from (path[: at + 1] for at, leg in enumerate(path) if leg.end == kind)


def has_top(conditions: Conditions) -> bool:
    return any(isinstance(x, Top) for x in parts(conditions))


def is_about_groups(conditions: Conditions) -> bool:
    """Whether conditions on a column's values say more than they would of single rows that hold those."""
    return sum(isinstance(x, Related) for x in conditions) > 1 or not all(map(_is_about_rows, conditions))


def _is_about_rows(condition: Condition) -> bool:
    if isinstance(condition, Either):
        return not any(map(is_about_groups, condition.choices))
    return isinstance(condition, Related)


def stands_for_rows(things: Things) -> bool:
    """A table of matches may have a column of players, who are then spoken of as rows are: "players from Cork"."""
    return bool(things.shown and things.shown.type == "text" and things.shown.use == "plain" and things.modified)


def is_group(things: Things) -> bool:
    """Whether a column's values are spoken of as such: "the city with the most sailors"."""
    counts = any(isinstance(x, Top | Holds) and isinstance(x.measure, Aggregate) for x in things.conditions)
    return bool(things.each) or things.commonest is not None or counts


def counted_path(joins: Joins, things: Things) -> Path:
    """What "most common" or "the count" counts: the other noun, or else the rows that hold a value."""
    if things.linked and not joins.leads_to_one(things.linked):
        # A boat that was repaired "most often" counts its repairs, and not the yards that those point at.
        many = max(at for at, leg in enumerate(things.linked) if not joins.leads_to_one((leg,)))
        return things.linked if things.linked[many].end.edge else things.linked[: many + 1]
    kind = things.kind
    if kind.key and not joins.column(kind).identifies:
        return (Leg(kind, kind.holder),)
    onward = [leg for leg in joins.legs_from(kind.holder) if not joins.leads_to_one((leg,))]
    before = (Leg(kind, kind.holder),) if kind.key else ()
    return (*before, onward[0]) if len(onward) == 1 else before


def settled(joins: Joins, things: Things) -> Iterator[tuple[Things, Cost]]:
    """With what was waiting for later words made into conditions. A number that nothing took is not passed over."""
    cost = FREE
    if things.role:
        conditions = merged(things.conditions, carried(joins, things.role, ()))
        things, cost = replace(things, conditions=conditions, role=()), costs.OPEN_ROLE
    if things.commonest is not None:
        path = counted_path(joins, things)
        if not path:
            return
        top = Top(Aggregate("count", path), things.commonest, things.count or 1)
        present = () if things.commonest else carried(joins, path, ())
        things = replace(things, conditions=(*merged(things.conditions, present), top), commonest=None, count=None)
    if things.count is None:
        yield things, cost
