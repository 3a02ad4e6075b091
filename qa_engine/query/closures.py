"""Searches the graph level by level. Cypher's `[:TYPE*]` walks every path, and times out on a few hundred nodes."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator

from msgspec.structs import replace

from qa_engine.budget import checkpoint
from qa_engine.forms import Depth, Link, Step
from qa_engine.query.statements import Match, Stage, Statements, stages_of

_VALUES_A_PATH = 3  # of the budget
LONGEST_CONNECTION = 8


def closure(
    statements: Statements,
    origins: Collection[str],
    link: Link,
    depth: Depth,
    every_origin: bool,
    enough: int | None = None,
) -> Iterator[tuple[str, Match]]:
    """The nodes that a chain of the link leads to, nearest first, each with the node that it came from and the path.

    No node reaches itself. Unless `every_origin`, a node comes once, from its nearest origin. With `enough`,
    the search ends once it has about that many nodes for each origin.
    """
    neighbours = _steps_from(statements, origins, link, enough)
    # Two origins for each node are enough to find one that is not the node itself.
    most_origins = len(origins) if every_origin or depth == "indirect" else 2
    came_from: dict[str, set[str]] = defaultdict(set, {origin: {origin} for origin in origins})
    level: list[tuple[str, Match | None]] = [(origin, None) for origin in sorted(origins)]
    given: set[str] = set()
    while level:
        previous, level = level, []
        for origin, near in previous:
            checkpoint(_VALUES_A_PATH + len(near.proof) // 8 if near else 0)
            for step in neighbours.get(near.node.id if near else origin, ()):
                sources = came_from[step.node.id]
                if origin in sources or len(sources) >= most_origins:
                    continue
                sources.add(origin)
                far = (
                    replace(step, proof=near.proof + step.proof[1:], distance=near.distance + 1)
                    if near
                    else replace(step, distance=1)
                )
                level.append((origin, far))
                if (depth != "indirect" or near) and (every_origin or far.node.id not in given):
                    given.add(far.node.id)
                    yield origin, far


def _steps_from(
    statements: Statements, origins: Collection[str], link: Link, enough: int | None
) -> dict[str, list[Match]]:
    """For each node that the origins lead to, where one more step leads. Each level is one statement."""
    neighbours: dict[str, list[Match]] = defaultdict(list)
    frontier, seen = set(origins), set(origins)
    while frontier and not (enough and len(seen) > (enough + 1) * len(origins)):
        paths = list(statements.paths(frontier, [Stage(), *stages_of(link, link.objects)], enough))
        for key, match in paths:
            neighbours[key].append(match)
        frontier = {match.node.id for _, match in paths} - seen
        seen |= frontier
    return neighbours


def reach_counts(edges: Iterable[tuple[str, str]], counted: Container[str] | None) -> dict[str, int]:
    """For each node that begins an edge, how many other nodes its chains lead to; with `counted`, of those only."""
    following: dict[str, set[str]] = defaultdict(set)
    for start, end in edges:
        following[start].add(end)
    counts = {}
    for origin, first in following.items():
        seen, frontier = set(first), first
        while frontier := set().union(*[following[key] for key in frontier if key in following]) - seen:
            checkpoint()
            seen |= frontier
        seen.discard(origin)
        counts[origin] = len(seen) if counted is None else sum(key in counted for key in seen)
    return counts


def shortest_path(
    statements: Statements, first: Match, second: Match, types: Collection[str], avoided: Collection[str]
) -> Match | None:
    """The second node with a shortest path to it from the first, along edges of either direction.

    It passes through nodes with an `avoided` label only if an end has one.
    """
    avoided = () if first.node.label in avoided or second.node.label in avoided else avoided
    stages = [Stage(), Stage(tuple(Step(kind, True, True) for kind in types))]
    sides = [{x.node.id: replace(x, proof=(x.node,))} for x in (first, second)]
    frontiers = [list(side) for side in sides]
    for _ in range(LONGEST_CONNECTION + 1):
        if met := sides[0].keys() & sides[1].keys():
            there, back = (side[min(met)].proof for side in sides)
            return replace(second, proof=there + back[::-1][1:])
        turn = int(len(frontiers[1]) < len(frontiers[0]))
        side, reached = sides[turn], []
        for key, match in statements.paths(frontiers[turn], stages) if types else ():
            if match.node.id not in side and match.node.label not in avoided:
                side[match.node.id] = replace(match, proof=side[key].proof + match.proof[1:])
                reached.append(match.node.id)
        frontiers[turn] = reached
    return None
