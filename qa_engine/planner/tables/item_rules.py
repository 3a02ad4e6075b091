"""The meanings of grammar/table.lark's rules for what a column shows: totals, counts and calculations."""

from msgspec.structs import replace

from qa_engine.forms.table import Arithmetic, Function
from qa_engine.planner.costs import FREE
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.noun_rules import Made
from qa_engine.planner.tables.phrases import (
    Calculation,
    Column,
    Counted,
    Everything,
    Item,
    Property,
    Scale,
    Summed,
    Summing,
    Things,
)


def summed(joins: Joins, functions: tuple[Summing, ...], item: Item) -> Made[Item]:
    if not isinstance(item, Summed | Everything) and item != Counted():
        yield Summed(functions, item), FREE


def counted(joins: Joins, word: str, things: Things) -> Made[Item]:
    """A number that already counts something is added up: "how many berths" are not how many different numbers."""
    if things.count:
        return
    column = things.shown or (joins.column(things.kind) if things.kind.key else None)
    is_distinct = things.distinct or word == "distinct"
    if column and column.period and not is_distinct:
        return  # "how many years" asks for a length of time
    if column and column.type == "number" and not is_distinct:
        if things.is_unit or column.use == "amount" or word == "how_much":
            yield from [(Counted(things), costs.AMOUNT_AS_COUNT.when(word == "number" and not things.is_unit))] * bool(
                things.shown
            )
            return
        if column.use == "plain":
            return  # "how many graduates" may be a sum, and "how many grades" not
    if not (things.shown or things.is_unit or word == "how_much"):
        yield Counted(things), FREE
        yield from ((Counted(replace(things, shown=x)), FREE) for x in joins.amounts_of(things.kind))


def counted_alone(joins: Joins, word: str) -> Made[Item]:
    yield Counted(), FREE


def counted_after(joins: Joins, things: Things, word: str) -> Made[Item]:
    if not (things.shown or things.modified or things.headless or things.kind.key):
        yield Counted(things), costs.COMPOUND


def everything(joins: Joins) -> Made[Item]:
    yield Everything(), costs.WORD_LEFT_OUT


def days_between(joins: Joins, first: Property, last: Property) -> Made[Item]:
    return _calculation("days", first, last, "date")


def calculated(joins: Joins, first: Property, operator: Arithmetic, last: Property) -> Made[Item]:
    return _calculation(operator, first, last, "number")


def ratio(joins: Joins, first: Property, last: Property) -> Made[Item]:
    """A price "per year" is no ratio, as years are not an amount of anything."""
    amounts = tuple(x for x in last.options if x[0].is_quantity)
    return calculated(joins, first, "over", Property(amounts))


def result_of(joins: Joins, operator: Arithmetic, first: Property, last: Property) -> Made[Item]:
    yield from calculated(joins, first, operator, last)
    if operator == "difference":
        yield from days_between(joins, first, last)


def _calculation(operator: Arithmetic, first: Property, last: Property, of_type: str) -> Made[Item]:
    firsts, lasts = ({x: cost for x, cost in each.options if _is_operand(x, of_type)} for each in (first, last))
    pairs = {(a, b): firsts[a] + lasts[b] for a in firsts for b in lasts if a.kind == b.kind and a != b}
    if pairs:
        least = min(pairs.values())
        yield Calculation(tuple(pair for pair, cost in pairs.items() if cost <= least), operator), least


def _is_operand(column: Column, of_type: str) -> bool:
    return column.type == of_type and not (column.period or column.identifies)


def function_word(joins: Joins, function: Function) -> Made[tuple[Summing, ...]]:
    yield (Summing(function),), FREE


def extreme_function(joins: Joins, is_high: bool) -> Made[tuple[Summing, ...]]:
    return function_word(joins, "max" if is_high else "min")


def superlative_function(joins: Joins, scale: Scale) -> Made[tuple[Summing, ...]]:
    yield (Summing("max", scale),), FREE


def more_functions(joins: Joins, earlier: tuple[Summing, ...], last: tuple[Summing, ...]) -> Made[tuple[Summing, ...]]:
    yield earlier + last, FREE
