"""The typed logical form. The Cypher, the evidence and the English reading all derive from it.

A set stands for nodes and knows the labels they can have. A head says what is asked about a set.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, Literal, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from qa_engine.answer import EvidenceNode
from qa_engine.schema import Relationship

Labels = frozenset[str]
Depth = Literal["direct", "chain", "indirect"]
Order = Literal["<", "<=", "=", ">=", ">"]
Span = tuple[int, int]  # characters of the question


class Form(msgspec.Struct, frozen=True, cache_hash=True):
    pass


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


class Set(Form, frozen=True):
    labels: Labels


class Every(Set, frozen=True):
    pass


class Named(Set, frozen=True):
    """The nodes that a name fits. It means one of them, or with `together` all of them."""

    nodes: tuple[EvidenceNode, ...]
    span: Span = (0, 0)
    together: bool = False


class Unknown(Set, frozen=True):
    """A name that no node has."""

    text: str
    span: Span


class Narrowed(Set, frozen=True):
    """A name with words that say which of its nodes is meant: "the Kim in Berlin"."""

    of: Set


class Hop(Set, frozen=True):
    """The nodes from which `link` leads to a node of `target`."""

    link: Link
    target: Set
    depth: Depth = "direct"


class Test(Set, frozen=True):
    """A test of a property, which a node that lacks it fails, but for "current" and "differs" from a hidden value.

    "within" takes (first day, day after the last). "current" takes (label, value), and leaves out the hidden nodes.
    """

    property: str
    operator: Order | Literal["in", "differs", "within", "present", "current"]
    value: Any = None


class And(Set, frozen=True):
    parts: tuple[Set, ...]


class Or(Set, frozen=True):
    parts: tuple[Set, ...]


class Not(Set, frozen=True):
    of: Set


class Referent(Set, frozen=True):
    """A pronoun for what an earlier part of the question describes, until that is put in its place."""


class Own(Set, frozen=True):
    """In a hop's target, the nodes to which `link` leads from the hop's own subject: "resolved by its assignee"."""

    link: Link
    presupposed: bool = True  # "other than its assignee" is said only of what has one


class Mark(Set, frozen=True):
    """A word such as "ever" or "else", whose meaning depends on the whole question. `finish` removes it."""

    word: Literal["ever", "other", "else", "same"]


class Stored(Form, frozen=True):
    property: str
    type: str = "text"
    order: tuple[str, ...] = ()  # a category's values, from low to high


class Tally(Form, frozen=True):
    """How many nodes of its target a hop leads to."""

    hop: Hop


class Strength(Form, frozen=True):
    """The rank on the edge of a hop."""

    hop: Hop


class Far(Form, frozen=True):
    """A measure of the nodes that a hop leads to: their extreme, sum or average."""

    hop: Hop
    measure: "Measure"
    combine: Literal["max", "min", "sum", "average"]


Measure = Stored | Tally | Strength | Far


class Compare(Set, frozen=True):
    """The nodes whose measure stands in `operator` to a number, to the same measure of other nodes, or to a count."""

    measure: Measure
    operator: Order
    bound: "float | Set | Values | Count"


class Best(Set, frozen=True):
    """The first `count` by a measure, with all who tie; a count of 0 only sorts, and -2 is the second alone.

    With `per`, the best of each group."""

    of: Set
    measure: Measure
    highest: bool
    count: int = 1
    per: Hop | None = None


class Head(Form, frozen=True):
    pass


class Nodes(Head, frozen=True):
    of: Set


class Count(Head, frozen=True):
    of: Set


class Values(Head, frozen=True):
    of: Set
    measure: Measure


class Total(Head, frozen=True):
    of: Set
    measure: Measure
    combine: Literal["sum", "average"]


class Grouped(Head, frozen=True):
    """A measure for each node of a set, largest first."""

    of: Set
    measure: Measure


class CountsByValue(Head, frozen=True):
    of: Set
    measure: Stored


class Whether(Head, frozen=True):
    """Whether any node of `subject` is in `of`, or with `every` all of them."""

    of: Set
    subject: Set
    every: bool = False


class WhyReplaced(Head, frozen=True):
    of: Set  # the successors


class Summary(Head, frozen=True):
    of: Set
    bare: bool = False  # a name by itself, which is a question only if there are no other words


class Connection(Head, frozen=True):
    of: Set
    other: Set


class Several(Head, frozen=True):
    heads: tuple[Head, ...]


class Help(Head, frozen=True):
    pass


F = TypeVar("F", bound=Form)
S = TypeVar("S", bound=Set)


def conjuncts(of: Set) -> tuple[Set, ...]:
    if isinstance(of, And):
        return of.parts
    return () if isinstance(of, Every) else (of,)


def own_part(hop: Hop) -> Own | Not | None:
    return next(
        (x for x in conjuncts(hop.target) if isinstance(x, Own | Not) and isinstance(getattr(x, "of", x), Own)), None
    )


def is_test(nodes: Set) -> bool:
    """Whether a set can be told from a node's own labels and properties."""
    if isinstance(nodes, And | Or):
        return all(map(is_test, nodes.parts))
    return is_test(nodes.of) if isinstance(nodes, Not) else isinstance(nodes, Test | Every)


def narrow(of: S, labels: Labels) -> S:
    """The part of a set that has one of `labels`."""
    if of.labels <= labels:
        return of
    kept = of.labels & labels
    if isinstance(of, And):
        return replace(of, labels=kept, parts=tuple(narrow(part, kept) for part in of.parts))
    if isinstance(of, Or):
        return replace(of, labels=kept, parts=tuple(narrow(part, kept) for part in of.parts if part.labels & kept))
    if isinstance(of, Best | Narrowed):
        return replace(of, labels=kept, of=narrow(of.of, kept))
    return replace(of, labels=kept)


def both(first: Set, second: Set) -> Set:
    labels = first.labels & second.labels
    parts = tuple(dict.fromkeys(narrow(part, labels) for part in (*conjuncts(first), *conjuncts(second))))
    if not parts:
        return Every(labels)
    return parts[0] if len(parts) == 1 else And(labels, parts)


def without(of: Set, part: Set) -> Set:
    """A set with one of its conjuncts left out."""
    nodes: Set = Every(of.labels)
    for other in conjuncts(of):
        nodes = nodes if other is part else both(nodes, other)
    return nodes


def either(sets: Iterable[Set]) -> Set:
    parts = tuple(dict.fromkeys(part for of in sets for part in (of.parts if isinstance(of, Or) else (of,))))
    return parts[0] if len(parts) == 1 else Or(frozenset().union(*(part.labels for part in parts)), parts)


@lru_cache(maxsize=512)
def walk(form: Form) -> tuple[Form, ...]:
    """A form and all of its parts, outer ones first."""
    found = [form]
    for value in astuple(form):
        for child in value if type(value) is tuple else (value,):
            if isinstance(child, Form):
                found += walk(child)
    return tuple(found)


def rewrite(form: F, change: Callable[[Any], Form]) -> F:
    """Applies `change` to every part of a form, inner parts first."""

    fields = list(astuple(form))
    for number, value in enumerate(fields):
        if isinstance(value, Form):
            fields[number] = rewrite(value, change)
        elif type(value) is tuple and value and isinstance(value[0], Form):
            fields[number] = tuple([rewrite(part, change) for part in value])
    changed: F = change(type(form)(*fields))  # type: ignore[assignment]
    return changed
