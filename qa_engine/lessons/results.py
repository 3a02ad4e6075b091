"""What the lessons API returns."""

from typing import Literal

import msgspec

from qa_engine.workspace.receipts import Noted


class Outcome(msgspec.Struct, kw_only=True):
    """One run of a check. `stopped` names the limit that ended it, if one did."""

    id: str
    at: str
    command: str
    exit_code: int | None
    timed_out: bool
    stopped: str
    duration_ms: int
    output: str
    isolation: str
    network: bool
    imported: bool
    environment: dict[str, str]


class Step(msgspec.Struct, kw_only=True):
    """One attempt on a lesson's problem, and what it means for that lesson."""

    attempt: str
    agent: str
    at: str
    strategy: str
    passed: bool
    role: Literal["supports", "contradicts", "failure", "alternative"]
    error: str | None
    commit: str | None
    diff: str
    outcome: Outcome
    inconclusive: bool = False


class Story(msgspec.Struct, kw_only=True):
    """A lesson, from its task through the failures to the outcome that verified it."""

    id: str
    text: str
    status: Literal["verified", "contested", "imported"]
    confidence: float
    problem: str
    tasks: list[str]
    strategy: str
    conditions: list[str]
    supporting: int
    contradicting: int
    verified_at: str
    steps: list[Step]
    attempts: int = 0  # on its problem, of which `steps` may hold only some


class Stories(msgspec.Struct):
    total: int
    lessons: list[Story]


class AttemptResult(Noted, kw_only=True):
    """`lesson` is the id of the lesson that a pass supports; `contested` holds those that a failure contradicts.

    An `inconclusive` check failed for its environment, and counts neither way.
    """

    id: str
    tenant: str
    passed: bool
    exit_code: int
    lesson: str | None
    failure: str | None
    error: str | None
    contested: list[str]
    warnings: list[str]
    outcome: Outcome
    inconclusive: bool = False
