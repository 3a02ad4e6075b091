"""What the Explore routes return. Every list is bounded, and says whether there is more."""

from typing import Any, Literal

import msgspec

Direction = Literal["in", "out"]


class NodeSummary(msgspec.Struct, frozen=True, omit_defaults=True):
    """`hint` tells a node from its namesakes in the same list."""

    id: str
    label: str
    name: str
    superseded: bool = False
    hint: str | None = None


class Neighbour(msgspec.Struct, frozen=True):
    """A node, and the properties of the edge that leads to it."""

    node: NodeSummary
    edge: dict[str, Any]


class NeighbourGroup(msgspec.Struct, frozen=True):
    """Some of the `total` neighbours that share a relationship, its direction and a label."""

    type: str
    direction: Direction
    label: str
    total: int
    neighbours: list[Neighbour]


class Neighbourhood(msgspec.Struct, frozen=True):
    node: NodeSummary
    properties: dict[str, Any]
    groups: list[NeighbourGroup]


class NodeList(msgspec.Struct, frozen=True):
    nodes: list[NodeSummary]
    more: bool


class LabelSummary(msgspec.Struct, frozen=True):
    label: str
    total: int
    examples: list[NodeSummary]


class Overview(msgspec.Struct, frozen=True):
    labels: list[LabelSummary]
