"""What a question returns. Fields that hold nothing are left out of the JSON, but for those of the fixed interface."""

from typing import Any, Literal

import msgspec

Status = Literal["answered", "no_evidence", "ambiguous", "not_understood"]


class EvidenceNode(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str
    label: str
    name: str
    source: str | None = None
    url: str | None = None


class EvidenceEdge(msgspec.Struct, frozen=True, omit_defaults=True):
    """An edge in its stored direction. `inferred` says how an importer concluded what its source does not state."""

    start: str
    type: str
    end: str
    source: str | None = None
    inferred: str | None = None
    reason: str | None = None


class Evidence(msgspec.Struct):
    nodes: list[EvidenceNode]
    edges: list[EvidenceEdge]


class Item(msgspec.Struct, kw_only=True, omit_defaults=True):
    """A node (`id`, `label`, `name`) or a `value`. A value of one node or group names that in `of`."""

    id: str | None = None
    label: str | None = None
    name: str | None = None
    value: Any = None
    of: EvidenceNode | None = None
    strength: float | None = None
    evidence_count: int | None = None
    details: dict[str, Any] | None = None
    evidence: Evidence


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

    def to_dict(self) -> dict[str, Any]:
        fields: dict[str, Any] = msgspec.to_builtins(self)
        return {key: value for key, value in fields.items() if value is not None}

    def to_json(self) -> str:
        return msgspec.json.encode(self.to_dict()).decode()
