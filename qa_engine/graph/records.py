"""What goes into a graph and comes out of it."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from typing import Any

Properties = dict[str, Any]
EdgeKey = tuple[str, str, str]
# Called with the name of the stage, how much is done, and the total where that is known.
Progress = Callable[[str, int, int | None], None]
# The `source` of a topic that only memory knows. It goes when the last memory about it is forgotten.
MADE_BY_MEMORY = "memory"


@dataclass(slots=True)
class Node:
    id: str
    labels: tuple[str, ...]
    properties: Properties = field(default_factory=dict)


@dataclass(slots=True)
class Edge:
    start: str
    type: str
    end: str
    properties: Properties = field(default_factory=dict)

    @property
    def key(self) -> EdgeKey:
        """A graph holds one edge for each key."""
        return self.start, self.type, self.end


Record = Node | Edge


@dataclass(slots=True)
class Changes:
    """What a write changed. Computed edges, and the edges that go with a removed node, are not counted."""

    nodes_added: int = 0
    nodes_updated: int = 0
    nodes_removed: int = 0
    edges_added: int = 0
    edges_updated: int = 0
    edges_removed: int = 0

    def __bool__(self) -> bool:
        return any(self.as_dict().values())

    def as_dict(self) -> dict[str, int]:
        return asdict(self)


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The `Progress` of a caller that shows none."""
