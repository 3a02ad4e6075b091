"""The modifiers that test a measure of their noun, or rank by one."""

from collections.abc import Iterator
from itertools import product

from msgspec.structs import replace

from qa_engine.forms.table import Aggregate, Field, Holds, Measure, Path, Related, Top, is_count, type_of
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.comparing import OF_TIME, WORD_TESTS, Comparison, bounds_in, is_time
from qa_engine.planner.tables.joins import Joins, joins_in
from qa_engine.planner.tables.measuring import as_property, is_high, is_rank, measures, moved, path_of
from qa_engine.planner.tables.nouns import Conditions, carried
from qa_engine.planner.tables.phrases import (
    Bound,
    Bounds,
    Change,
    Column,
    Compared,
    Counted,
    Extreme,
    Item,
    Link,
    Missing,
    Number,
    Property,
    Scale,
    Setting,
    Shown,
    Summed,
    Text,
    Things,
    is_extreme,
)
from qa_engine.planner.tables.routes import to_property

_OLDEST = 120  # a bare number below this may be an age
_REVERSED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Tests:
    """Of the rows of `head`, after the words of `link`."""

    def __init__(self, joins: Joins, head: Things, link: Link, gapped: bool) -> None:
        self._joins, self._head, self._link, self._gapped = joins, head, link, gapped
        self._own = head.shown or (joins.column(head.kind) if head.kind.key else None)

    def compared(self, what: Compared) -> Iterator[Change]:
        match item := what.item:
            case None:
                return self._of_nothing(what.setting)
            case Property(bare="name") if self._own and not self._head.open and self._own.type in ("text", "category"):
                return self._of_column(
                    Property(((self._own, FREE),)), what.setting
                )  # "cities whose name starts with B"
            case Property():
                # Whoever has "written two plays" did not do so in the year 2.
                kept = (
                    x for x in item.options if not (what.is_verbal and x[0].use == "time" and _is_amount(what.setting))
                )
                return self._of_column(replace(item, options=tuple(kept)), what.setting)
            case Scale():
                return self._of_column(as_property(item), what.setting, item)
        return self._of_measure(item, what.setting)

    def _of_nothing(self, setting: Setting) -> Iterator[Change]:
        is_dated = self._head.open and all(is_time(x.operand) for x in bounds_in(setting))
        for change in self._of_column(self._implied(setting), setting):
            first = change.conditions[0]
            is_of_verb = is_dated and isinstance(first, Related) and self._head.linked[:1] == (first.leg,)
            yield replace(change, cost=change.cost + costs.DATE_OF_VERB.when(is_of_verb))

    def _of_column(self, item: Property, setting: Setting, scale: Scale | None = None) -> Iterator[Change]:
        for column, path, cost in to_property(self._joins, self._head, item, self._link, self._gapped):
            if scale and ((column.use == "time" and _is_amount(setting)) or not self._can_be_said_along(path)):
                continue  # "older than 56" is about no date
            if (
                column.use == "name"
                and not path
                and self._link.words[-2:] == ("verb", "preposition")
                and _is_equality(setting)
            ):
                continue  # those who "train with" the first name Jon are not Jon
            if setting == Bound("=", Missing(or_zero=True)) and not self._joins.leads_to_one(path):
                continue  # boats "with no cost" do not have a repair without one
            turned = _reversed(setting) if scale and not is_high(scale, column) else setting
            for conditions, more in Comparison(self._joins, column.kind, column.field, column).tests(turned):
                yield Change(carried(self._joins, path, conditions), cost + more, is_test=True)

    def _can_be_said_along(self, path: Path) -> bool:
        return bool(self._link.senses) or self._joins.lends_adjectives(path)

    def _of_measure(self, item: Item, setting: Setting) -> Iterator[Change]:
        if _group_of(item):
            return
        for measure, column, cost in measures(self._joins, self._head, item, self._link, self._gapped):
            if not _is_mean_of_one(measure):
                cost += costs.TOTAL_OF_ONE.when(isinstance(measure, Aggregate) and not measure.path)
                for conditions, more in Comparison(self._joins, self._head.kind, measure, column).tests(setting):
                    change = Change(conditions, cost + more, path_of(measure))
                    yield from self._with_none(measure, change, _allows_none(conditions))

    def _with_none(self, measure: Measure, change: Change, allows_none: bool) -> Iterator[Change]:
        """ "Fewer than two repairs" may or may not take in the boats with none. Both are tried."""
        yield change
        if allows_none and isinstance(measure, Aggregate) and is_count(measure):
            present = carried(self._joins, measure.path, measure.conditions)
            yield replace(change, conditions=(*present, *change.conditions))

    def _implied(self, setting: Setting) -> Property:
        """The columns that a test can be about when it names none."""
        link, bounds = self._link, bounds_in(setting)
        operand, is_equal = bounds[0].operand, bounds[0].operator == "="
        if isinstance(operand, Shown):
            return Property(()) if is_equal else _compared_column(operand)
        options: dict[Column, Cost] = {}
        if all(is_time(x.operand) for x in bounds) and (
            link.preposition or link.words[-1:] == ("verb",) or not is_equal
        ):
            times = (x for columns in self._joins.columns.values() for x in columns.values() if x.use == "time")
            options = {x: self._joins.cost_as_date(x) for x in times}
        options |= self._implied_by(bounds[0])
        if self._own and not self._head.open and not (is_equal and link.preposition):
            options[self._own] = costs.UNNAMED_PROPERTY
        return Property(tuple(options.items()))

    def _implied_by(self, bound: Bound) -> dict[Column, Cost]:
        """A unit's column, a person's age, or the name that some letters are looked for in."""
        operand, kind = bound.operand, self._head.kind
        label, columns = self._joins.label(kind), self._joins.columns.get(kind, {})
        if isinstance(operand, Number) and operand.unit:
            return dict(operand.unit.options)
        if isinstance(operand, Number) and operand.value < _OLDEST and bound.operator not in ("=", *OF_TIME):
            return {
                x: costs.UNNAMED_NUMBER for x in columns.values() if x.key.lower() == "age" and label and label.animate
            }
        is_of_name = not self._own and "name" in columns and "verb" not in self._link.words
        is_letters = isinstance(operand, Text) and (operand.is_part or operand.is_quoted or not operand.stored)
        if is_letters and bound.operator in WORD_TESTS and is_of_name:
            return {columns["name"]: costs.UNNAMED_NUMBER + costs.UNNAMED_PROPERTY}
        return {}

    def extreme(self, what: Extreme) -> Iterator[Change]:
        head, counts = self._head, {what.count, self._head.count} - {None}
        item = what.item if what.item is not None or isinstance(what.end, bool) else as_property(what.end)
        if item is None or len(counts) > 1 or any(isinstance(x, Top) for x in head.conditions):
            return
        per = _group_of(item)
        for measure, column, cost in measures(self._joins, head, item, self._link, self._gapped):
            for variant, is_highest in product(self._rankings(what, measure, column), _ends(what.end, column)):
                top = Top(variant, is_highest, what.count or head.count or 1)
                linked = path_of(variant) if isinstance(item, Counted) else ()
                change = Change((top,), cost, linked, per and replace(per, role=()), takes_count=True)
                yield from self._with_none(variant, change, not is_highest)

    def _rankings(self, what: Extreme, measure: Measure, column: Column | None) -> list[Measure]:
        """An amount of many rows ranks by the largest of them, or by their sum."""
        use = column.use if column else None
        path = path_of(measure)
        if what.item is None and joins_in(path) and (use == "time" or not self._can_be_said_along(path)):
            return []  # the oldest sailor is not the one with the oldest boat
        if _is_mean_of_one(measure) or type_of(measure) not in ("number", "date"):
            return []
        if not isinstance(measure, Field):
            return [measure]
        if self._head.kind.key:
            return []
        is_summed = use == "amount" and not self._joins.leads_to_one(measure.path)
        return [measure, Aggregate("sum", measure.path, (), moved(measure, ()))] if is_summed else [measure]


def _compared_column(bound: Shown) -> Property:
    """ "Boats above the average price" are so by their own price. No row is above the highest of all."""
    item = bound.item.of if isinstance(bound.item, Summed) else bound.item
    is_idle = is_extreme(bound.item) and not (bound.owner and bound.owner.conditions)
    return item if isinstance(item, Property) and not is_idle else Property(())


def _is_amount(setting: Setting) -> bool:
    return any(isinstance(x.operand, Number) and not is_time(x.operand) for x in bounds_in(setting))


def _is_equality(setting: Setting) -> bool:
    return all(x.operator == "=" for x in bounds_in(setting))


def _ends(end: bool | Scale, column: Column | None) -> list[bool]:
    """Whether the highest are meant."""
    if isinstance(end, bool) and is_rank(column):
        return [True, False]
    return [] if (high := is_high(end, column)) is None else [high]


def _group_of(item: Item) -> Things | None:
    return item.things.per if isinstance(item, Counted) and item.things else None


def _is_mean_of_one(measure: Measure) -> bool:
    return isinstance(measure, Aggregate) and measure.function == "average" and not measure.path


def _allows_none(conditions: Conditions) -> bool:
    return all(isinstance(x, Holds) and x.operator in ("<", "<=", "!=") for x in conditions)


def _reversed(setting: Setting) -> Setting:
    if isinstance(setting, Bounds):
        return replace(setting, parts=tuple(map(_reversed, setting.parts)))
    return Bound(_REVERSED.get(setting.operator, setting.operator), setting.operand)
