"""Rewrites a set into the shape in which a person would say it. The result is only spoken, and never run."""

from collections.abc import Sequence

from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Compare,
    Every,
    Hop,
    Named,
    Not,
    Or,
    Set,
    Strength,
    Tally,
    Test,
    conjuncts,
    either,
)


class Each(Named, frozen=True):
    """The targets of several hops along one link: "both A and B"."""


class Only(Or, frozen=True):
    """The one target of a hop that leads nowhere else: "nothing but A"."""


def tidied(nodes: Set) -> Set:
    """Only its outermost level."""
    match nodes:
        case Or(parts=[Test(operator="in") as first, _, *_]) if all(_is_alike(first, x) for x in nodes.parts):
            return replace(first, value=tuple(v for x in nodes.parts if isinstance(x, Test) for v in x.value))
        case Not(of=Test(operator="within", value=(first, after_last)) as test) if None in (first, after_last):
            return replace(test, value=(after_last, first))
        case Test(operator="current"):
            return Every(nodes.labels)  # a sentence of its own says what is left out
        case Hop(link=link) if link.legs:
            return spelt_out(nodes)
        case And():
            parts = _merged([x for x in map(tidied, nodes.parts) if conjuncts(x) and not _is_implied(x, nodes.parts)])
            return And(nodes.labels, tuple(parts)) if parts[1:] else next(iter(parts), Every(nodes.labels))
    return nodes


def sole_link(claims: Sequence[Set]) -> Hop | None:
    """Of "owns Bellows, which has one owner", the link to Bellows."""
    match claims:
        case [Hop(target=And(parts=[Named() as name, Compare(measure=Tally(hop=back), operator="=", bound=1)])) as hop]:
            if back.link is hop.link.inverse and not conjuncts(back.target):
                return replace(hop, target=name)
    return None


def spelt_out(hop: Hop) -> Hop:
    """A path that the planner found itself, as one hop within another."""
    first, second = hop.link.legs
    return Hop(hop.labels, first, Hop(first.objects & second.subjects, second, hop.target))


def _is_alike(test: Test, other: Set) -> bool:
    return isinstance(other, Test) and (other.property, other.operator) == (test.property, test.operator)


def _is_implied(part: Set, parts: Sequence[Set]) -> bool:
    """Whoever wrote a runbook wrote something, and whoever knows more of it than another knows of it."""
    if not isinstance(part, Hop):
        return False
    if any(
        isinstance(x, Compare)
        and isinstance(x.measure, Strength)
        and x.measure.hop == part
        and isinstance(x.bound, Set)
        for x in parts
    ):
        return True
    alike = (x for x in parts if isinstance(x, Hop) and x.link is part.link and x.depth == part.depth)
    return not conjuncts(part.target) and any(
        conjuncts(x.target) and x.target.labels <= part.target.labels for x in alike
    )


def _merged(parts: Sequence[Set]) -> list[Set]:
    merged: list[Set] = []
    for part in parts:
        for place, earlier in enumerate(merged):
            if joint := _joint(earlier, part):
                merged[place] = joint
                break
        else:
            merged.append(part)
    return merged


def _joint(first: Set, second: Set) -> Set | None:
    match first, second:
        case (Hop() as hop, Not(of=Hop(target=Not(of=inside)) as other)) if hop.link is other.link:
            if inside == hop.target and hop.depth == other.depth:
                return replace(hop, target=Only(inside.labels, (inside,)))
        case Not(of=Named() | Or(parts=[Named(), *_]) as some), Not(of=Named() as other):
            return Not(first.labels, either([some, other]))
        case Hop(target=Named(nodes=[_]) | Each() as some) as hop, Hop(target=Named(nodes=[node])) as later:
            if (hop.link, hop.depth) == (later.link, later.depth):
                return replace(hop, target=Each(some.labels | later.target.labels, (*some.nodes, node), together=True))
    return None
