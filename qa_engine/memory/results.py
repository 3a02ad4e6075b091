"""What memory's operations return. The command line, HTTP and MCP print these same structures."""

from typing import Literal

from msgspec import Struct, field

from qa_engine.workspace.receipts import Noted

HandoffStatus = Literal["open", "claimed", "closed"]


class Ref(Struct, frozen=True):
    id: str
    label: str
    name: str


class Written(Noted):
    id: str
    tenant: str


class Conflict(Struct):
    id: str
    text: str
    author: str | None


class Remembered(Written):
    """`created` is false when the same text was already there. `conflicts` are still current: the caller decides."""

    text: str
    created: bool
    sources: int
    about: list[Ref]
    superseded: list[Ref]
    conflicts: list[Conflict]
    pinned: bool = False


class Forgotten(Written):
    """`removed` counts nodes. What the forgotten memory had replaced stays superseded, and is listed."""

    removed: int
    still_superseded: list[str]


class Undone(Written):
    """`restored` is what the undone memory had replaced, which is current again."""

    restored: list[Ref]


class ImportedRules(Noted):
    """`rules` counts those in the files, and `added` the new ones. `retired` are no longer in their files."""

    tenant: str
    files: list[str]
    rules: int
    added: int
    retired: list[Ref]


class Version(Struct):
    """The memory at the other end of a SUPERSEDES edge. With `gap`, a version between the two was forgotten."""

    id: str
    text: str
    reason: str | None
    at: str | None
    gap: bool = False


class MemoryView(Noted):
    """A retired memory is superseded by nothing. `captured` is what a hook took it for; `conflicts` are current."""

    id: str
    text: str
    status: str
    key: str | None
    author: str | None
    session: str | None
    created: str | None
    superseded_at: str | None
    about: list[Ref]
    supersedes: list[Version]
    superseded_by: Version | None
    pinned: bool = False
    captured: Literal["rule", "decision"] | None = None
    reviewed: bool = False
    retired_by: str | None = None
    retired_because: str | None = None
    source: str | None = None
    conflicts: list[Conflict] = field(default_factory=list)
    rule_file: str | None = None


class MemoryPage(Struct):
    memories: list[MemoryView]
    total: int


class Session(Struct):
    id: str
    agent: str
    session: str
    started: str | None
    last_active: str | None
    events: int


class SessionPage(Struct):
    sessions: list[Session]
    total: int


class Event(Struct):
    at: str | None
    kind: str
    id: str
    label: str
    text: str
    status: str | None


class Timeline(Struct):
    """The last events of a session, oldest first. `session.events` counts them all."""

    session: Session
    events: list[Event]


class Result(Struct):
    """Something that came of an agent's work. `result` is what it said of a step, a handoff or a check."""

    id: str
    kind: str
    text: str
    result: str | None
    agent: str | None
    at: str | None


class Step(Struct):
    id: str
    position: int
    text: str
    status: Literal["done", "ready", "blocked"]
    after: list[int]
    result: str | None
    done_by: str | None


class Plan(Written):
    goal: str
    author: str | None
    created: str | None
    status: Literal["active", "done"]
    done: int
    total: int
    steps: list[Step]

    @property
    def next_step(self) -> Step | None:
        return next((step for step in self.steps if step.status == "ready"), None)


class PlanPage(Struct):
    plans: list[Plan]
    total: int


class Reference(Struct):
    """A node as it is now. Where a superseded memory was pointed at, this is its successor and `replaces` is it."""

    id: str
    label: str
    name: str
    replaces: Ref | None = None
    status: str | None = None
    author: str | None = None
    conflicts: list[Conflict] = field(default_factory=list)


class Handoff(Noted, kw_only=True):
    """`id` is null only in the reply to a claim that found nothing."""

    id: str | None
    tenant: str
    goal: str | None
    references: list[Reference]
    status: HandoffStatus | None = None
    to: str | None = None
    author: str | None = None
    created: str | None = None
    claimed_by: str | None = None
    expires: str | None = None
    closed_by: str | None = None
    closed: str | None = None
    result: str | None = None
    plans: list[Plan] = field(default_factory=list)


class HandoffPage(Struct):
    handoffs: list[Handoff]
    total: int
