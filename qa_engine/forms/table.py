"""The logical form of a question about rows and columns.

A row is a node, an edge, or one of a property's distinct values. Taking values for rows makes grouping one more path:
"the countries with two singers" counts along the leg from a country's value to the singers that hold it.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

import msgspec

from qa_engine.forms.base import Form, Labels, Step

if TYPE_CHECKING:
    from qa_engine.forms.logic import Set

Scalar = str | int | float | bool
Function = Literal["count", "sum", "average", "max", "min"]
Period = Literal["year", "month"]
Arithmetic = Literal["days", "plus", "minus", "times", "over", "difference"]
Operator = Literal["<", "<=", "=", "!=", ">=", ">", "contains", "starts", "ends", "present"]


class Part(msgspec.Struct, frozen=True, cache_hash=True):
    """Not a `Form`: what rewrites the sets of a question leaves a table's parts alone."""


class Kind(Part, frozen=True):
    """Nodes with one of `labels`, or edges of the type `edge`; with `key`, the values that those have.

    With `period`, those are dates, and only their year or month counts.
    """

    labels: Labels = frozenset()
    edge: str | None = None
    key: str | None = None
    period: Period | None = None

    @property
    def holder(self) -> Kind:
        return Kind(self.labels, self.edge)


class Leg(Part, frozen=True):
    """From one kind to the next. With a `step`, it follows an edge, or stops on one, or goes on from one."""

    start: Kind
    end: Kind
    step: Step | None = None

    def reversed(self) -> Leg:
        return Leg(self.end, self.start, self.step and self.step.reversed())


Path = tuple[Leg, ...]


class Field(Part, frozen=True):
    """A property of the rows that a path leads to, or with no `key` those rows themselves."""

    path: Path = ()
    key: str | None = None
    type: str = "node"
    period: Period | None = None


class Formula(Part, frozen=True):
    """Of two properties of one row. "Days" are those from the first date to the second."""

    operator: Arithmetic
    first: Field
    second: Field


class Aggregate(Part, frozen=True):
    """Over the different rows that a path leads to and that meet `conditions`: their number, or a measure of them."""

    function: Function
    path: Path = ()
    conditions: tuple[Condition, ...] = ()
    of: Measure | None = None


Measure = Field | Formula | Aggregate


class Rows(Part, frozen=True):
    kind: Kind
    conditions: tuple[Condition, ...] = ()


class Holds(Part, frozen=True):
    """A row that lacks the measure fails. Several values are alternatives, but "!=" and orders must hold for all."""

    measure: Measure
    operator: Operator
    bound: tuple[Scalar, ...] | Measure | Table = ()


class Related(Part, frozen=True):
    """The leg leads to a row that meets the conditions."""

    leg: Leg
    conditions: tuple[Condition, ...] = ()


class Sharing(Part, frozen=True):
    """The path leads where it also does from one of the `others`, which are themselves left out."""

    path: Path
    others: tuple[Condition, ...]


class Unless(Part, frozen=True):
    conditions: tuple[Condition, ...]


class Either(Part, frozen=True):
    choices: tuple[tuple[Condition, ...], ...]


class Top(Part, frozen=True):
    """Of the rows that meet the other conditions, the first by a measure, and all who tie; `per` makes groups."""

    measure: Measure
    highest: bool
    count: int = 1
    per: Field | None = None


class Among(Part, frozen=True):
    nodes: Set


Condition = Holds | Related | Sharing | Unless | Either | Top | Among


class Sort(Part, frozen=True):
    measure: Measure
    descending: bool = False


class Selection(Part, frozen=True):
    """With `whole`, the totals sum up all the rows that agree in the other columns.

    With `padded`, a row stays where a path leads nowhere.
    """

    rows: Rows
    columns: tuple[Measure, ...]
    order: tuple[Sort, ...] = ()
    whole: bool = False
    distinct: bool = False
    padded: bool = False


class Table(Form, frozen=True):
    of: Selection


def reversed_path(path: Path) -> Path:
    return tuple(leg.reversed() for leg in reversed(path))


def end_of(path: Path, start: Kind) -> Kind:
    return path[-1].end if path else start


def along(path: Path, conditions: tuple[Condition, ...]) -> tuple[Condition, ...]:
    """Conditions on the end of a path, as conditions on its start."""
    for leg in reversed(path):
        conditions = (Related(leg, conditions),)
    return conditions


def parts(part: object) -> list[Part]:
    """A part and all that it is made of, outer ones first."""
    if isinstance(part, Table):
        return parts(part.of)
    if isinstance(part, tuple):
        return [inner for each in part for inner in parts(each)]
    if not isinstance(part, Part):
        return []
    return [part, *parts(msgspec.structs.astuple(part))]


def is_count(measure: object) -> bool:
    return isinstance(measure, Aggregate) and measure.of is None


def type_of(measure: Measure) -> str:
    if isinstance(measure, Aggregate) and measure.function in ("max", "min") and measure.of:
        return type_of(measure.of)
    return measure.type if isinstance(measure, Field) else "number"
