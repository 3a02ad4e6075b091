"""Attaches a modifier to a noun phrase."""

from collections.abc import Iterator
from itertools import product
from typing import assert_never

import msgspec
from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import (
    Aggregate,
    Either,
    Field,
    Holds,
    Measure,
    Path,
    Related,
    Sharing,
    Top,
    Unless,
    reversed_path,
    type_of,
)
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.comparing import OF_TIME, WORD_TESTS, Comparison, bounds_in, is_time
from qa_engine.planner.tables.joins import Joins, joins_in
from qa_engine.planner.tables.measuring import as_property, is_high, measures, moved, path_of
from qa_engine.planner.tables.nouns import (
    Conditions,
    carried,
    clash,
    has_top,
    is_group,
    merged,
    negated,
    peeled,
    settled,
    stands_for_rows,
)
from qa_engine.planner.tables.phrases import (
    Both,
    Bound,
    Bounds,
    Column,
    Compared,
    Counted,
    Extreme,
    Filter,
    Joined,
    Link,
    Linked,
    Number,
    Object,
    Property,
    Same,
    Scale,
    Setting,
    Shown,
    Summed,
    Text,
    Things,
)
from qa_engine.planner.tables.routes import NO_LINK, to_column, to_noun, verb_ways
from qa_engine.planner.tables.words import root

_OLDEST = 120  # a bare number below this may be an age
_REVERSED = {"<": ">", ">": "<"}


class Change(msgspec.Struct, frozen=True):
    """What a modifier does to its noun."""

    conditions: Conditions
    cost: Cost = FREE
    linked: Path = ()  # to the other noun
    per: Things | None = None
    role: Path | None = None  # the noun's role from now on, if that changes
    is_test: bool = False  # of a column, with no noun of its own
    takes_count: bool = False


Changes = Iterator[Change]


def restricted(joins: Joins, head: Things, what: Object, apart: bool = False) -> Iterator[tuple[Things, Cost]]:
    """With `apart`, it came after "and", so another noun is other rows than those already spoken of."""
    for change in _Restriction(joins, head).changes(what, NO_LINK, False):
        is_apart = apart and not change.is_test
        if (change.per and head.per) or (not is_apart and not apart and clash(head.conditions, change.conditions)):
            continue
        conditions = (*head.conditions, *change.conditions) if is_apart else merged(head.conditions, change.conditions)
        if _contradict(joins, head.conditions, change.conditions) or (
            apart and _narrows(head.conditions, change.conditions)
        ):
            continue
        things = replace(
            head,
            conditions=tuple(dict.fromkeys(conditions)),
            linked=head.linked or change.linked,
            per=head.per or change.per,
            filled=head.role if change.role == () else head.filled,
            role=head.role if change.role is None else change.role,
            count=None if change.takes_count else head.count,
            modified=True,
            open=bool(change.linked) and not change.is_test,
            other=head.other or (isinstance(what, Linked) and "also" in what.link.words),
        )
        yield things, change.cost


def _narrows(old: Conditions, new: Conditions) -> bool:
    """A count is of the rows that the other conditions speak of, which "a sloop and two boats" does not mean."""
    for one, other in ((old, new), (new, old)):
        described = {x.leg for x in one if isinstance(x, Related) and x.conditions}
        counts = (x.measure for x in other if isinstance(x, Holds | Top))
        if any(isinstance(x, Aggregate) and x.path and x.path[0] in described for x in counts):
            return True
    return False


def _contradict(joins: Joins, old: Conditions, new: Conditions) -> bool:
    """Two values for a column that holds one, or a thing and its denial."""

    def single(conditions: Conditions) -> Conditions:
        return tuple(x for x in conditions if not isinstance(x, Related) or joins.leads_to_one((x.leg,)))

    is_denied = any(Unless((x,)) in other for one, other in ((old, new), (new, old)) for x in one)
    return is_denied or clash(single(old), single(new))


class _Restriction:
    def __init__(self, joins: Joins, head: Things) -> None:
        self._joins, self._head = joins, head

    def changes(self, what: Object | None, link: Link, gapped: bool) -> Changes:
        if link.negated:
            yield from self._denied(what, link, gapped)
            return
        match what:
            case None:
                yield from self._objectless(link)
            case Linked():
                yield from self.changes(what.object, what.link, what.gapped)
            case Things():
                yield from self._related(what, link, gapped)
            case Compared():
                yield from self._compared(what, link, gapped)
            case Extreme():
                yield from self._extreme(what, link, gapped)
            case Filter():
                for kind, conditions in what.choices:
                    for path, cost in to_column(self._joins, self._head, kind, link):
                        yield Change(carried(self._joins, path, conditions), cost, is_test=True)
            case Joined():
                yield from self._joined(what, link, gapped)
            case Same():
                yield from self._same(what, link)
            case _:
                assert_never(what)

    def _denied(self, what: Object | None, link: Link, gapped: bool) -> Changes:
        rest = tuple("be" if word == "exception" else word for word in link.words if word not in ("negation", "never"))
        for change in self.changes(what, replace(link, words=rest or ("have",)), gapped):
            conditions = change.conditions
            if isinstance(what, Compared) and isinstance(what.item, Counted) and what.setting == Bound("=", Number(1)):
                continue  # "not a single one" is none
            if self._head.shown and isinstance(what, Things) and what.kind == self._head.kind and not what.headless:
                continue  # "the types without a boat in Skarvik" are not those of the other boats
            if not conditions or change.per or any(isinstance(x, Top) for x in conditions):
                continue
            only = conditions[0]
            if "never" in link.words and self._head.shown and not self._head.shown.identifies:
                continue  # it is said of all the rows with that value
            if (
                change.is_test
                and "never" not in link.words
                and self._head.kind.key
                and len(conditions) == 1
                and isinstance(only, Related)
            ):
                # "The types that are not in Skarvik" are those of the boats that are not.
                yield replace(change, conditions=(Related(only.leg, negated(only.conditions)),))
            else:
                yield replace(change, conditions=negated(conditions), role=None)

    def _objectless(self, link: Link) -> Changes:
        head, joins = self._head, self._joins
        is_anaphor = "pronoun" in link.words
        for path, cost in verb_ways(link, gapped=is_anaphor):
            for before, more in joins.ways(head.kind, path[0].start):
                if not joins_in(before):
                    whole = before + path
                    yield (
                        Change((), cost, role=whole)
                        if is_anaphor
                        else Change(carried(joins, whole, ()), cost + more + costs.GAP + costs.GAP, whole)
                    )
        if link.senses:
            return
        if is_anaphor or not {"verb", "have", "shared"} & set(link.words):
            yield from [Change((), costs.GAP.when(not is_anaphor))] * (
                is_anaphor or link.words[-1] in ("be", "auxiliary") or "be" in link.words
            )
        elif "verb" in link.words and "comma" not in link.words and (link.is_past or len(link.words) > 1):
            # "Boats that were used" may be all of them, or those with a row in the one table that points at boats.
            onward = [leg for leg in joins.legs_from(head.kind) if not joins.leads_to_one((leg,))]
            yield Change((), costs.IDLE_WORDS)
            yield from [Change((Related(onward[0]),), costs.IDLE_WORDS, (onward[0],))] if len(onward) == 1 else []

    def _related(self, other: Things, link: Link, gapped: bool) -> Changes:
        head, joins = self._head, self._joins
        if (other.shown and not (other.each or stands_for_rows(other))) or (other.kind.key and not is_group(other)):
            return
        is_owner = head.shown and (head.shown.identifies or other.kind == head.kind or link.preposition == "of")
        if is_owner and not head.modified and link.preposition in ("of", "for") and not head.is_unit:
            return  # "the name of a boat" is that boat's column
        for path, cost in to_noun(joins, head, other, link, gapped):
            if head.kind.key and other.kind.key:
                continue
            fills = bool(head.role) and path[: len(head.role)] == head.role
            uses = bool(other.role) and path[-len(other.role) :] == reversed_path(other.role)
            if other.each and (other.each != "every" or head.kind != other.kind):
                group = replace(other, role=reversed_path(path), modified=False, open=False, linked=())
                yield Change((), cost, per=group, role=() if fills else None)
                continue
            cost += costs.COLUMN_AS_NOUN.when(other.shown)
            for things, more in settled(
                joins, replace(other, role=()) if uses and not has_top(other.conditions) else other
            ):
                conditions = carried(joins, path, things.conditions)
                others = peeled(things.conditions, reversed_path(path)) if path else None
                if others and (things.other or head.other or "also" in link.words):
                    conditions = (Sharing(path, others),)
                per = things.per and replace(things.per, role=things.per.role + reversed_path(path))
                is_test = other.headless and not (fills or link.senses)
                yield Change(
                    conditions, cost + more, () if other.headless else path, per, () if fills else None, is_test
                )

    def _compared(self, what: Compared, link: Link, gapped: bool) -> Changes:
        item, joins = what.item, self._joins
        own = self._head.shown or (joins.column(self._head.kind) if self._head.kind.key else None)
        if item is None:
            is_dated = self._head.open and all(is_time(x.operand) for x in bounds_in(what.setting))
            for change in self._tested(self._implied(what.setting, link), what.setting, link, gapped, None):
                is_of_verb = (
                    is_dated
                    and isinstance(first := change.conditions[0], Related)
                    and self._head.linked[:1] == (first.leg,)
                )
                yield replace(change, cost=change.cost + costs.DATE_OF_VERB.when(is_of_verb))
        elif own and not self._head.open and own.type in ("text", "category") and _is_any_name(item):
            # "The cities whose name starts with B"
            yield from self._tested(Property(((own, FREE),)), what.setting, link, gapped, None)
        elif isinstance(item, Property):
            yield from self._tested(item, what.setting, link, gapped, None)
        elif isinstance(item, Scale):
            yield from self._tested(as_property(item), what.setting, link, gapped, item)
        else:
            per = item.things.per if isinstance(item, Counted) and item.things else None
            for measure, column, cost in measures(joins, self._head, item, link, gapped) if not per else ():
                if _is_mean_of_one(measure):
                    continue
                cost += costs.TOTAL_OF_ONE.when(isinstance(measure, Aggregate) and not measure.path)
                for conditions, more in Comparison(joins, self._head.kind, measure, column).tests(what.setting):
                    yield from self._with_none(
                        measure, Change(conditions, cost + more, path_of(measure)), _allows_none(conditions)
                    )

    def _with_none(self, measure: Measure, change: Change, allows_none: bool) -> Changes:
        """ "Fewer than two repairs" may or may not take in the boats with none. Both are tried."""
        yield change
        if allows_none and isinstance(measure, Aggregate) and measure.of is None:
            present = carried(self._joins, measure.path, measure.conditions)
            yield replace(change, conditions=(*present, *change.conditions))

    def _tested(self, item: Property, setting: Setting, link: Link, gapped: bool, scale: Scale | None) -> Changes:
        for column, weight in item.options:
            if (
                scale
                and column.use == "time"
                and any(isinstance(x.operand, Number) and not is_time(x.operand) for x in bounds_in(setting))
            ):
                continue  # "older than 56" is about no date
            turned = _reversed(setting) if scale and not is_high(scale, column) else setting
            tests = list(Comparison(self._joins, column.kind, column.field, column).tests(turned))
            for path, cost in to_column(self._joins, self._head, column.kind, link, gapped) if tests else ():
                for conditions, more in tests:
                    yield Change(carried(self._joins, path, conditions), weight + cost + more, is_test=True)

    def _implied(self, setting: Setting, link: Link) -> Property:
        """The columns that a test can be about when it names none."""
        head, joins, bounds = self._head, self._joins, bounds_in(setting)
        own = head.shown or (joins.column(head.kind) if head.kind.key else None)
        options: dict[Column, Cost] = {}
        operand = bounds[0].operand
        if all(is_time(x.operand) for x in bounds) and (
            link.preposition or link.words[-1:] == ("verb",) or bounds[0].operator != "="
        ):
            for column in (x for columns in joins.columns.values() for x in columns.values() if x.use == "time"):
                label = joins.label(column.kind)
                options[column] = costs.UNNAMED_DATE + costs.OTHER_DATE.when(label and label.date != column.key)
        if isinstance(operand, Number) and operand.unit:
            options |= dict(operand.unit.options)
        elif isinstance(operand, Number) and operand.value < _OLDEST and bounds[0].operator not in ("=", *OF_TIME):
            label, columns = joins.label(head.kind), joins.columns.get(head.kind, {})
            ages = [x for x in columns.values() if x.key.lower() == "age"] if label and label.animate else []
            options |= dict.fromkeys(ages, costs.UNNAMED_NUMBER)
        elif isinstance(operand, Text) and bounds[0].operator in WORD_TESTS and not own:
            named = joins.columns.get(head.kind, {}).get("name")
            options |= {named: costs.UNNAMED_NUMBER + costs.UNNAMED_PROPERTY} if named else {}
        if isinstance(operand, Shown):
            item = operand.item.of if isinstance(operand.item, Summed) else operand.item
            return item if isinstance(item, Property) and bounds[0].operator != "=" else Property(())
        if own and not head.open and (bounds[0].operator != "=" or not link.preposition):
            options[own] = costs.UNNAMED_PROPERTY
        return Property(tuple(options.items()))

    def _extreme(self, what: Extreme, link: Link, gapped: bool) -> Changes:
        head, joins = self._head, self._joins
        item = what.item if what.item is not None or isinstance(what.end, bool) else as_property(what.end)
        if (
            item is None
            or (what.count and head.count and what.count != head.count)
            or any(isinstance(x, Top) for x in head.conditions)
        ):
            return
        per = item.things.per if isinstance(item, Counted) and item.things else None
        for measure, column, cost in measures(joins, head, item, link, gapped):
            high = is_high(what.end, column)
            if what.item is None and column and column.use == "time" and joins_in(path_of(measure)):
                continue  # the oldest sailor is not the one with the oldest boat
            if _is_mean_of_one(measure) or (head.kind.key and isinstance(measure, Field)):
                continue
            if high is None or type_of(measure) not in ("number", "date"):
                continue
            variants = [measure]
            if (
                isinstance(measure, Field)
                and measure.type == "number"
                and column
                and column.use == "amount"
                and not joins.leads_to_one(measure.path)
            ):
                variants.append(Aggregate("sum", measure.path, (), moved(measure, ())))
            # The highest rank may be the largest number, or 1.
            is_rank = isinstance(what.end, bool) and column and root(spaced(column.key).split()[-1]) == "rank"
            for variant, is_highest in product(variants, (True, False) if is_rank else (high,)):
                top = Top(variant, is_highest, what.count or head.count or 1)
                linked = path_of(variant) if isinstance(item, Counted) else ()
                change = Change((top,), cost, linked, per and replace(per, role=()), takes_count=True)
                yield from self._with_none(variant, change, not high)

    def _joined(self, what: Joined, link: Link, gapped: bool) -> Changes:
        for choice in product(*(list(self.changes(part, link, gapped)) for part in what.parts)):
            parts = tuple(x.conditions for x in choice)
            if (
                not all(parts)
                or any(x.per for x in choice)
                or (what.joint != "and" and any(map(has_top, parts)) and any(x.takes_count for x in choice))
            ):
                continue
            if what.joint in ("and", "both") and all(self._is_the_head(x) for x in what.parts):
                continue  # two nouns are not one row
            if what.joint in ("and", "both") and _narrows(*parts):
                continue
            conditions: Conditions = (Either(parts),)
            if what.joint == "nor":
                conditions = negated(conditions)
            elif what.joint != "or" and _contradict(self._joins, *parts):
                conditions = (Both(parts),)
            elif what.joint != "or":
                conditions = (
                    merged(*parts) if all(x.is_test for x in choice) and what.joint == "and" else parts[0] + parts[1]
                )
            unlike = costs.FAR_ATTACHMENT.when(choice[0].is_test != choice[1].is_test)
            yield replace(choice[0], conditions=conditions, cost=choice[0].cost + choice[1].cost + unlike)

    def _is_the_head(self, what: Object) -> bool:
        return (
            isinstance(what, Things)
            and what.kind == self._head.kind
            and not (what.headless or what.role or self._head.role)
        )

    def _same(self, what: Same, link: Link) -> Changes:
        head, joins = self._head, self._joins
        if what.others.kind != head.kind:
            return
        if what.what is None:
            ways = [(path, cost) for path, cost in verb_ways(link, gapped=False) if path[0].start == head.kind]
            ways = ways if link.senses else [(head.role, FREE)] * bool(head.role)
        else:
            ways = list(to_noun(joins, replace(head, role=()), what.what)) if not what.what.shown else []
        for path, cost in ways:
            for others, more in settled(
                joins, replace(what.others, role=()) if what.others.role == path else what.others
            ):
                if others.conditions and path:
                    yield Change(
                        (Sharing(path, others.conditions),), cost + more, path, role=() if path == head.role else None
                    )


def _is_any_name(item: object) -> bool:
    return isinstance(item, Property) and item.is_any_name


def _is_mean_of_one(measure: Measure) -> bool:
    return isinstance(measure, Aggregate) and measure.function == "average" and not measure.path


def _allows_none(conditions: Conditions) -> bool:
    return all(isinstance(x, Holds) and x.operator in ("<", "<=", "!=") for x in conditions)


def _reversed(setting: Setting) -> Setting:
    if isinstance(setting, Bounds):
        return replace(setting, parts=tuple(map(_reversed, setting.parts)))
    return Bound(_REVERSED.get(setting.operator, setting.operator), setting.operand)
