"""The meanings of grammar/table.lark's rules for orders."""

from msgspec.structs import replace

from qa_engine.planner.costs import FREE
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.noun_rules import Made, date_of_verb
from qa_engine.planner.tables.phrases import (
    Counted,
    Everything,
    Item,
    Link,
    Order,
    Property,
    Scale,
    Shown,
    Things,
    is_extreme,
)


def in_order(joins: Joins) -> Made[Order]:
    yield Order(is_said=True), FREE


def in_direction(joins: Joins, direction: str) -> Made[Order]:
    yield Order(directions=(direction,), is_said=True), FREE


def by_keys(joins: Joins, keys: tuple[Shown, ...]) -> Made[Order]:
    yield Order(keys), FREE


def of_keys(joins: Joins, keys: tuple[Shown, ...]) -> Made[Order]:
    yield Order(keys, is_dependent=True), FREE


def in_order_of_verb(joins: Joins, link: Link, verb: Property) -> Made[Order]:
    return ((Order((Shown(x),), is_said=True), cost) for x, cost in date_of_verb(joins, "date", link, verb))


def by_directed_keys(joins: Joins, direction: str, keys: tuple[Shown, ...]) -> Made[Order]:
    yield Order(keys, (direction,), is_said=True), FREE


def from_end(joins: Joins, first: bool | Scale, noun: Things | None, last: bool | Scale) -> Made[Order]:
    if first != last:
        yield Order(end=first, is_said=True), FREE


def starting_with(joins: Joins, end: bool | Scale) -> Made[Order]:
    yield Order(end=end, is_said=True), costs.MORE_SPECIFIC


def end_first(joins: Joins, end: bool | Scale, item: Item | None) -> Made[Order]:
    yield Order((Shown(item),) if item else (), end=end, is_said=True), FREE


def total_first(joins: Joins, end: bool | Scale, function: str) -> Made[Order]:
    return end_first(joins, end, None)


def commonest_first(joins: Joins, is_high: bool) -> Made[Order]:
    return end_first(joins, is_high, Counted())


def first_part(joins: Joins, part: Order) -> Made[Order]:
    yield from [(part, FREE)] * (not part.is_dependent)


def longer_order(joins: Joins, first: Order, last: Order) -> Made[Order]:
    directions = tuple(sorted({*first.directions, *last.directions}))
    is_twice = (first.keys and last.keys) or (first.end is not None and last.end is not None)
    if not (is_twice or first.then) and not {"ascending", "descending"} <= set(directions):
        end = last.end if first.end is None else first.end
        yield Order(first.keys or last.keys, directions, end, first.is_said or last.is_said), FREE


def then_order(joins: Joins, first: Order, last: Order) -> Made[Order]:
    if first.keys and first.directions and last.keys and not (first.then or last.then):
        yield replace(first, then=replace(last, is_said=True)), FREE


def then_keys(joins: Joins, first: Order, keys: tuple[Shown, ...], direction: str | None) -> Made[Order]:
    return then_order(joins, first, Order(keys, (direction,) if direction else ()))


def one_key(joins: Joins, key: Shown) -> Made[tuple[Shown, ...]]:
    owner = key.owner
    if (
        not (owner and (owner.conditions or owner.count or owner.each or owner.per))
        and not isinstance(key.item, Everything)
        and not is_extreme(key.item)
    ):
        yield (key,), costs.ROWS_AS_BOUND.when(key.item is None)


def more_keys(joins: Joins, earlier: tuple[Shown, ...], key: Shown) -> Made[tuple[Shown, ...]]:
    return ((earlier + keys, cost) for keys, cost in one_key(joins, key))
