"""Builds sets from sets, and takes forms apart."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any, TypeVar

from msgspec.structs import astuple, replace

from qa_engine.forms.base import Form, Labelled, Labels, Span
from qa_engine.forms.logic import (
    And,
    Best,
    Every,
    Head,
    HeadOfSet,
    Hop,
    Measure,
    Named,
    Narrowed,
    Not,
    Or,
    Own,
    Set,
    Stored,
    Test,
    Unknown,
)

F = TypeVar("F", bound=Form)
S = TypeVar("S", bound=Labelled)


def conjuncts(of: Set) -> tuple[Set, ...]:
    if isinstance(of, And):
        return of.parts
    return () if isinstance(of, Every) else (of,)


def disjuncts(of: Set) -> tuple[Set, ...]:
    return of.parts if isinstance(of, Or) else (of,)


def far_ends(hop: Hop, nodes: Set) -> Set:
    """Those of a hop's target that it leads to from these nodes."""
    return both(hop.target, Hop(hop.target.labels, hop.link.inverse, nodes, hop.depth))


def own_part(hop: Hop) -> Own | Not | None:
    for part in conjuncts(hop.target):
        if isinstance(part, Own) or (isinstance(part, Not) and isinstance(part.of, Own)):
            return part
    return None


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
    if isinstance(first, Every) and not isinstance(second, And | Every):  # a bare noun and its first modifier
        return narrow(second, labels)
    parts = tuple(dict.fromkeys(narrow(part, labels) for part in (*conjuncts(first), *conjuncts(second))))
    if not parts:
        return Every(labels)
    return parts[0] if len(parts) == 1 else And(labels, parts)


def without(of: Set, part: Set) -> Set:
    """A set with one of its conjuncts left out."""
    return intersection(of.labels, (other for other in conjuncts(of) if other != part))


def either(sets: Iterable[Set]) -> Set:
    parts = tuple(dict.fromkeys(part for of in sets for part in disjuncts(of)))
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


def intersection(labels: Labels, parts: Iterable[Set]) -> Set:
    nodes: Set = Every(labels)
    for part in parts:
        nodes = both(nodes, part)
    return nodes


def type_of(measure: Measure) -> str:
    """A property's type in the schema. Whatever is computed is a number."""
    return measure.type if isinstance(measure, Stored) else "number"


def property_of(form: Form) -> str | None:
    """The property that a measure or a test looks at."""
    return form.property if isinstance(form, Stored | Test) else None


def properties_of(test: Set) -> set[str | None]:
    """The properties that a test, or a combination of tests, looks at."""
    if isinstance(test, Not):
        return properties_of(test.of)
    if isinstance(test, And | Or):
        return {name for part in test.parts for name in properties_of(part)}
    return {property_of(test)}


def span_of(form: Form) -> Span | None:
    """Where a name stands in the question."""
    return form.span if isinstance(form, Named | Unknown) else None


def nodes_of(head: Head) -> Set | None:
    """The one set that a head asks about."""
    return head.of if isinstance(head, HeadOfSet) else None


def with_part(form: F, part: Set, nodes: Set) -> F:
    """A form with `nodes` wherever it had `part`."""
    return rewrite(form, lambda each: nodes if each == part else each)
