"""The meanings of grammar/table.lark's rules for what a measure is compared with."""

from msgspec.structs import replace

from qa_engine.planner.costs import FREE
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.comparing import WORD_TESTS, bounds_in, is_time
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.noun_rules import Made
from qa_engine.planner.tables.phrases import (
    Bound,
    Bounds,
    Dates,
    Link,
    Mean,
    Missing,
    Number,
    Operand,
    Property,
    Setting,
    Shown,
    Text,
    Things,
)


def equal_to(joins: Joins, operand: Operand) -> Made[Setting]:
    if not isinstance(operand, Mean | Shown):
        yield Bound("contains" if isinstance(operand, Text) and operand.is_part else "=", operand), FREE


def negated_setting(joins: Joins, setting: Setting) -> Made[Setting]:
    yield Bounds("not", (setting,)), FREE


def _settings(joint: str, first: Setting, second: Setting) -> Made[Setting]:
    if (isinstance(second, Bounds) and second.joint not in ("range", "not")) or (
        isinstance(first, Bounds) and first.joint == "not" and joint == "or"
    ):
        return
    last = bounds_in(first)[-1]
    if last.operator in WORD_TESTS and isinstance(second, Bound) and second.operator == "=":
        second = replace(second, operator=last.operator)  # it contains "a" or "b"
    earlier = first.parts if isinstance(first, Bounds) and first.joint in ("list", joint) else (first,)
    yield Bounds(joint, (*earlier, second)), FREE  # type: ignore[arg-type]


def both_settings(joins: Joins, first: Setting, second: Setting) -> Made[Setting]:
    return _settings("and", first, second)


def said_both_settings(joins: Joins, first: Setting, second: Setting) -> Made[Setting]:
    return _settings("both", first, second)


def either_setting(joins: Joins, first: Setting, second: Setting) -> Made[Setting]:
    return _settings("or", first, second)


def either_linked_setting(joins: Joins, first: Setting, link: Link, second: Setting) -> Made[Setting]:
    if set(link.words) <= {"be", "preposition"}:
        yield from _settings("or", first, second)


def listed_settings(joins: Joins, first: Setting, second: Setting) -> Made[Setting]:
    return _settings("list", first, second)


def neither_setting(joins: Joins, first: Setting, second: Setting) -> Made[Setting]:
    yield Bounds("not", (Bounds("or", (first, second)),)), FREE


def bounded(joins: Joins, operator: str, operand: Operand) -> Made[Setting]:
    if (
        operator not in WORD_TESTS
        or isinstance(operand, Text)
        or (operator != "contains" and isinstance(operand, Number))
    ):
        yield Bound(operator, operand), FREE


def bounded_after(joins: Joins, operand: Operand, operator: str) -> Made[Setting]:
    return bounded(joins, operator, operand)


def between(joins: Joins, first: Operand, last: Operand) -> Made[Setting]:
    if isinstance(first, Number) and isinstance(last, Number):
        low, high = sorted((first, last), key=lambda x: x.value)
        yield Bounds("range", (Bound(">=", replace(low, unit=low.unit or high.unit)), Bound("<=", high))), FREE
    elif not (isinstance(first, Text) or isinstance(last, Text)):
        yield Bounds("range", (Bound(">=", first), Bound("<=", last))), FREE


def the_mean(joins: Joins, noun: Things | None = None) -> Made[Operand]:
    if noun is None or not (noun.shown or noun.kind.key or noun.each or noun.per or noun.modified):
        yield Mean(noun), costs.MORE_SPECIFIC.when(noun)


def subquery(joins: Joins, shown: Shown) -> Made[Operand]:
    yield shown, FREE


def those_rows(joins: Joins, things: Things) -> Made[Operand]:
    yield Shown(None, things), FREE


def missing(joins: Joins) -> Made[Operand]:
    yield Missing(), FREE


def number(joins: Joins, value: float) -> Made[Operand]:
    yield Number(value), FREE


def digits(joins: Joins, value: float) -> Made[Operand]:
    yield Text(str(value), is_part=True), FREE


def part_of_text(joins: Joins, text: Text) -> Made[Operand]:
    yield replace(text, is_part=True), FREE


def number_of_units(joins: Joins, value: float, unit: Property) -> Made[Operand]:
    yield Number(value, unit), FREE


def year(joins: Joins, value: float) -> Made[Operand]:
    if is_time(Number(value)):
        yield Number(value, is_year=True), FREE


def stored_value(joins: Joins, text: Text) -> Made[Setting]:
    if text.stored:
        yield Bound("=", text), FREE


def stored_number(joins: Joins, value: float) -> Made[Setting]:
    yield Bound("=", Number(value)), FREE


def stored_period(joins: Joins, dates: Dates) -> Made[Setting]:
    yield Bound("=", dates), FREE
