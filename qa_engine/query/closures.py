"""Searches the graph level by level. Cypher's `[:TYPE*]` walks every path, and times out on a few hundred nodes."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from qa_engine.errors import QueryTimeoutError
from qa_engine.forms import Depth, Link, Step
from qa_engine.query.statements import Match, Stage, Statements, stages_of

MOST_PAIRS = 2_000_000
LONGEST_CONNECTION = 8


def closure(
    statements: Statements, origins: Collection[str], link: Link, depth: Depth, every_origin: bool
) -> Iterator[tuple[str, Match]]:
    """The nodes that a chain of the link leads to, nearest first, each with the node that it came from and the path.

    No node reaches itself. Unless `every_origin`, a node comes once, from its nearest origin.
    """
    neighbours: dict[str, list[Match]] = defaultdict(list)
    frontier, seen = set(origins), set(origins)
    while frontier:
        paths = list(statements.paths(frontier, [Stage(), *stages_of(link, link.objects)]))
        for key, match in paths:
            neighbours[key].append(match)
        frontier = {match.node.id for _, match in paths} - seen
        seen |= frontier

    # Two origins for each node are enough to find one that is not the node itself.
    most_origins = len(origins) if every_origin or depth == "indirect" else 2
    came_from: dict[str, set[str]] = defaultdict(set, {origin: {origin} for origin in origins})
    level: list[tuple[str, Match | None]] = [(origin, None) for origin in sorted(origins)]
    given: set[str] = set()
    pairs = 0
    while level:
        previous, level = level, []
        for origin, near in previous:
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
        if (pairs := pairs + len(level)) > MOST_PAIRS:
            raise QueryTimeoutError(f"The question follows more than {MOST_PAIRS:,} chains. Name a node to start from.")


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
