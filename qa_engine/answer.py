"""What a question returns. Fields that hold nothing are left out of the JSON, but for those of the fixed interface."""

from typing import Any, Literal

import msgspec

Status = Literal["answered", "no_evidence", "ambiguous", "not_understood"]
# Why there is no answer: the graph has this kind of fact and none fits; it lacks a name in the question; nothing of
# this kind was ever imported; or the question was not understood, or has several readings.
Cause = Literal["none_fits", "unknown_name", "not_imported", "not_understood", "ambiguous"]


class EvidenceNode(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    label: str
    name: str
    source: str | None = None
    url: str | None = None


class EvidenceEdge(msgspec.Struct, frozen=True, omit_defaults=True):
    """An edge in its stored direction. `inferred` says how an importer concluded what its source does not state.

    A dependency has the `kind` and `version` that its manifest gives.
    """

    start: str
    type: str
    end: str
    source: str | None = None
    inferred: str | None = None
    reason: str | None = None
    kind: str | None = None
    version: str | None = None


class Omitted(msgspec.Struct, frozen=True, omit_defaults=True):
    """`count` more nodes that cut evidence leaves out. Where they are one node's neighbours, it is `start` or `end`."""

    count: int
    label: str
    start: str | None = None
    type: str | None = None
    end: str | None = None


class Evidence(msgspec.Struct, omit_defaults=True):
    nodes: list[EvidenceNode]
    edges: list[EvidenceEdge]
    omitted: list[Omitted] = []


class Item(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A node (`id`, `label`, `name`) or a `value`. A value of one node or group names that in `of`."""

    id: str | None = None
    label: str | None = None
    name: str | None = None
    value: Any = None
    of: EvidenceNode | None = None
    strength: float | None = None
    evidence_count: int | None = None
    path: str | None = None  # of a file, folder or package, in its repository
    commit: str | None = None  # a commit's whole hash
    details: dict[str, Any] | None = None
    evidence: Evidence


class Quote(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A passage of the organisation's own text, word for word. It is something to read, never a claim."""

    text: str
    match: Literal["close", "loose"]
    title: str
    heading: str | None = None
    path: str | None = None
    lines: tuple[int, int] | None = None
    date: str | None = None
    source: str | None = None
    url: str | None = None
    status: str | None = None  # such as "superseded", where the text no longer holds
    id: str | None = None  # the node that it is from
    label: str | None = None
    repository: str | None = None
    marks: list[tuple[int, int]] = []  # where the words that matched start and end in `text`


class Column(msgspec.Struct, frozen=True):
    name: str
    type: str


class Table(msgspec.Struct):
    """A cell is a node's name, a value, a list of those, or null."""

    columns: list[Column]
    rows: list[list[Any]]
    evidence: list[Evidence] = []  # one for each row


class Revision(msgspec.Struct, frozen=True, omit_defaults=True):
    """The commit at which a repository was imported."""

    repository: str
    commit: str
    date: str | None = None


class Answer(msgspec.Struct, kw_only=True):
    """Pass `context` back with the next question to ask a follow-up."""

    question: str
    status: Status
    text: str
    reading: str = ""
    answers: list[Item] = []
    total: int = 0
    unresolved: list[str] = []
    suggestions: list[str] = []
    cypher: str = ""
    parameters: dict[str, Any] = {}
    synthetic: bool = False
    context: dict[str, Any] | None = None
    explanation: dict[str, Any] | None = None
    offset: int = 0
    table: Table | None = None
    quotes: list[Quote] = []
    memories: list[Item] | None = None  # what agents noted, shown beside an answer that the facts do not give
    cause: Cause | None = None
    imported_at: list[Revision] | None = None
    used_context: bool = False

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return {key: value for key, value in fields.items() if value is not None}

    def to_json(self) -> str:
        fields = msgspec.structs.asdict(self)
        return msgspec.json.encode({key: value for key, value in fields.items() if value is not None}).decode()
