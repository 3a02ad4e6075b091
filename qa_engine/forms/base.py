"""What every part of the logical form is made of."""

from typing import Literal

import msgspec

from qa_engine.schema import Relationship

Labels = frozenset[str]
Depth = Literal["direct", "chain", "indirect"]
Order = Literal["<", "<=", "=", ">=", ">"]
Span = tuple[int, int]  # characters of the question


class Form(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    """No form refers to itself, so the garbage collector is spared the thousands that rules make and keep."""


class Step(Form, frozen=True):
    type: str
    forward: bool
    symmetric: bool = False

    def reversed(self) -> "Step":
        return self if self.symmetric else Step(self.type, not self.forward)


class Link(msgspec.Struct, eq=False, repr_omit_defaults=True):
    """A way from subjects to objects. Each is made once for a schema, and compared by identity."""

    steps: tuple[Step, ...]
    subjects: Labels
    objects: Labels
    table: Relationship | None = None  # None for a path that the planner found itself
    forward: bool = True
    legs: tuple["Link", ...] = ()  # what such a path is made of
    inverse: "Link" = None  # type: ignore[assignment]  # set as soon as both directions exist

    def __repr__(self) -> str:
        return "/".join(("" if step.forward else "<") + step.type for step in self.steps)

    @property
    def rank(self) -> str | None:
        return self.table.rank if self.table else None

    @property
    def amount(self) -> str | None:
        return self.table.amount or self.table.rank if self.table else None


class Labelled(Form, frozen=True):
    """The base of every `Set`: it stands for nodes, and knows the labels that they can have."""

    labels: Labels
