"""Memory, handoffs, plans and lessons. Each description is written for an agent to read."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct, field

from qa_engine.answer import Answer
from qa_engine.lessons.results import Stories
from qa_engine.memory import MemoryStore, results
from qa_engine.memory.handoffs import LONGEST_LEASE
from qa_engine.operations.base import Call, Offset, Request, operation
from qa_engine.workspace import inputs

if TYPE_CHECKING:
    from qa_engine.lessons.service import Lessons

Text = Annotated[str, Meta(min_length=1, max_length=inputs.LONGEST_TEXT)]
Name = Annotated[str, Meta(min_length=1, max_length=inputs.LONGEST_NAME)]
Id = Annotated[str, Meta(min_length=1, max_length=inputs.LONGEST_ID)]
Limit = Annotated[int, Meta(ge=1, le=inputs.LARGEST_PAGE)]
References = Annotated[
    list[Id],
    Meta(max_length=inputs.MOST_REFERENCES, description="Ids of memories, plans or any nodes."),
]


class WriteRequest(Request, kw_only=True):
    agent: Annotated[Name | None, Meta(description="Who is writing.")] = None
    session: Annotated[Name | None, Meta(description="The session that this belongs to.")] = None
    source: Annotated[Id | None, Meta(description="Where this came from: a file, a link or a conversation.")] = None


class PageRequest(Request, kw_only=True):
    limit: Limit = 50
    offset: Offset = 0


class IdRequest(Request, kw_only=True):
    id: Id


def _reader(call: Call) -> MemoryStore:
    return MemoryStore(call.database, call.tenant_name)


def _writer(call: Call, request: WriteRequest) -> MemoryStore:
    return MemoryStore(
        call.database,
        call.tenant_name,
        agent=request.agent,
        session=request.session,
        source=request.source or call.front,
        sees_all_tenants=not call.has_token,
    )


class RememberRequest(WriteRequest, kw_only=True):
    text: Annotated[Text, Meta(description="One fact or decision, in a sentence that stands alone.")]
    about: Annotated[
        list[Id],
        Meta(
            max_length=inputs.MOST_SUBJECTS, description="Whole names or ids of its subjects. A new name makes a topic."
        ),
    ] = field(default_factory=list)
    key: Annotated[Name | None, Meta(description="What this is the value of, such as 'relayer.framework'.")] = None
    supersedes: Annotated[Id | None, Meta(description="The id of the memory that this one replaces.")] = None
    reason: Annotated[Text | None, Meta(description="Why it replaces that one.")] = None
    pin: Annotated[bool, Meta(description="It is a standing rule, which every session is told at its start.")] = False


@operation("POST /api/remember", tool="remember", writes=True)
def remember(call: Call, request: RememberRequest) -> results.Remembered:
    """Store a fact or decision for any agent to recall later.

    It replaces the current memory with the same `key`, or the one named by `supersedes`, and no other. If the reply
    lists `conflicts` and one of them is out of date, send the same text again with `supersedes` set to its id.
    """
    return _writer(call, request).remember(
        request.text,
        about=request.about,
        key=request.key,
        supersedes=request.supersedes,
        reason=request.reason,
        pin=request.pin,
    )


class RecallRequest(Request, kw_only=True):
    q: Annotated[Text, Meta(description="Some words, or a whole question.")]
    history: Annotated[bool, Meta(description="Give superseded memories too, each chain oldest first.")] = False
    as_of: Annotated[Name | None, Meta(description="An ISO date or time: give what was current then.")] = None
    limit: Annotated[Limit | None, Meta(description="Default: 10, or 50 with history.")] = None
    offset: Offset = 0
    include_global: Annotated[bool, Meta(description="Also search the tenant 'global'.")] = True


@operation("GET /api/recall", tool="recall")
def recall(call: Call, request: RecallRequest) -> Answer:
    """Find what agents and people have remembered, best match first.

    An item's `name` is the memory's text. It is its author's word, not a verified fact.
    """
    return _reader(call).recall(
        request.q,
        history=request.history,
        as_of=request.as_of,
        limit=request.limit,
        offset=request.offset,
        include_global=request.include_global,
    )


@operation("GET /api/explain", tool="explain")
def explain(call: Call, request: IdRequest) -> Answer:
    """Show who wrote a memory, in which session, when and from what source, and what it replaced."""
    return _reader(call).explain(request.id)


class ChangeRequest(WriteRequest, kw_only=True):
    id: Id


@operation("POST /api/forget", tool="forget", writes=True)
def forget(call: Call, request: ChangeRequest) -> results.Forgotten:
    """Erase a memory, episode, handoff, plan or lesson for good.

    This cannot be undone. It is for secrets and mistakes; supersede a memory that is only out of date.
    """
    return _writer(call, request).forget(request.id)


class PinRequest(ChangeRequest, kw_only=True):
    pinned: Annotated[bool, Meta(description="False unpins it.")] = True


@operation("POST /api/memories/pin", tool="pin_memory", writes=True)
def pin_memory(call: Call, request: PinRequest) -> results.MemoryView:
    """Make a memory a standing rule, which every session is told at its start."""
    return _writer(call, request).pin(request.id, request.pinned)


class RetireRequest(ChangeRequest, kw_only=True):
    reason: Annotated[Text | None, Meta(description="Why it no longer holds.")] = None


@operation("POST /api/memories/retire", tool="retire_memory", writes=True)
def retire_memory(call: Call, request: RetireRequest) -> results.MemoryView:
    """Mark a memory as no longer true, where nothing replaces it. It stays in the history, and can be restored."""
    return _writer(call, request).retire(request.id, request.reason)


@operation("POST /api/memories/restore", tool="restore_memory", writes=True)
def restore_memory(call: Call, request: ChangeRequest) -> results.MemoryView:
    """Make a retired or superseded memory current again. What replaced it stays current, unless they share a key."""
    return _writer(call, request).restore(request.id)


@operation("POST /api/memories/keep", writes=True)
def keep_memory(call: Call, request: ChangeRequest) -> results.MemoryView:
    """Accept a memory that a hook captured, which takes it off the list to review."""
    return _writer(call, request).keep(request.id)


@operation("POST /api/memories/undo", tool="undo_memory", writes=True)
def undo_memory(call: Call, request: ChangeRequest) -> results.Undone:
    """Erase a memory that was captured or written by mistake, and bring back what it replaced."""
    return _writer(call, request).undo(request.id)


class MemoriesRequest(PageRequest, kw_only=True):
    history: Annotated[bool, Meta(description="List superseded memories too.")] = False
    pinned: Annotated[bool | None, Meta(description="Only the pinned ones, or only the others.")] = None
    to_review: Annotated[bool, Meta(description="Only those that a hook captured and nobody has kept.")] = False


@operation("GET /api/memories")
def list_memories(call: Call, request: MemoriesRequest) -> results.MemoryPage:
    """List memories, newest first, each with what it replaced and what replaced it."""
    return _reader(call).memories(
        history=request.history,
        pinned=request.pinned,
        to_review=request.to_review,
        limit=request.limit,
        offset=request.offset,
    )


class EpisodeRequest(WriteRequest, kw_only=True):
    text: Annotated[Text, Meta(description="What happened.")]
    references: References = field(default_factory=list)


@operation("POST /api/episodes", tool="record_episode", writes=True)
def record_episode(call: Call, request: EpisodeRequest) -> results.Written:
    """Add what just happened to the session's timeline. A fact that stays true belongs in `remember` instead."""
    return _writer(call, request).record_episode(request.text, references=request.references)


@operation("GET /api/sessions", tool="list_sessions")
def list_sessions(call: Call, request: PageRequest) -> results.SessionPage:
    """List sessions, the most recently active first."""
    return _reader(call).sessions(limit=request.limit, offset=request.offset)


class TimelineRequest(Request, kw_only=True):
    session: Annotated[Id | None, Meta(description="A session's id or name. Default: the most recently active.")] = None
    limit: Annotated[Limit, Meta(description="How many of the last events to give.")] = 200
    offset: Annotated[Offset, Meta(description="How many of the last events to pass over.")] = 0


@operation("GET /api/timeline", tool="timeline")
def timeline(call: Call, request: TimelineRequest) -> results.Timeline:
    """Show a session's episodes, and all else that it did, in order."""
    return _reader(call).timeline(request.session, limit=request.limit, offset=request.offset)


class HandoffRequest(WriteRequest, kw_only=True):
    to: Annotated[Name, Meta(description="The agent that may claim it, or 'anyone'.")]
    goal: Text
    references: References = field(default_factory=list)


@operation("POST /api/handoffs/create", tool="create_handoff", writes=True)
def create_handoff(call: Call, request: HandoffRequest) -> results.Handoff:
    """Pass work to another agent. Point at memories and plans in `references`; do not copy their text into the goal."""
    return _writer(call, request).handoffs.create(to=request.to, goal=request.goal, references=request.references)


class ClaimRequest(WriteRequest, kw_only=True):
    lease: (
        Annotated[int, Meta(ge=1, le=LONGEST_LEASE, description="Seconds to hold it. Default: 30 minutes.")] | None
    ) = None
    renew: Annotated[Id | None, Meta(description="Extend your claim on this handoff instead of taking another.")] = None


@operation("POST /api/handoffs/claim", tool="claim_handoff", writes=True)
def claim_handoff(call: Call, request: ClaimRequest) -> results.Handoff:
    """Take the oldest open handoff addressed to this agent or to anyone, with its references and plans.

    `id` is null if there is none. A claim that is neither closed nor renewed runs out, and the handoff opens again.
    """
    handoffs = _writer(call, request).handoffs
    return handoffs.renew(request.renew, lease=request.lease) if request.renew else handoffs.claim(lease=request.lease)


class CloseRequest(WriteRequest, kw_only=True):
    id: Id
    result: Annotated[Text, Meta(description="What came of it.")]


@operation("POST /api/handoffs/close", tool="close_handoff", writes=True)
def close_handoff(call: Call, request: CloseRequest) -> results.Handoff:
    """Close a handoff when its work is done, and record the result. The first result stands."""
    return _writer(call, request).handoffs.close(request.id, request.result)


class HandoffsRequest(PageRequest, kw_only=True):
    status: results.HandoffStatus | None = None
    to: Annotated[Name | None, Meta(description="Only those addressed to this agent, or to anyone.")] = None
    id: Annotated[Id | None, Meta(description="Only this one.")] = None


@operation("GET /api/handoffs", tool="list_handoffs")
def list_handoffs(call: Call, request: HandoffsRequest) -> results.HandoffPage:
    """List handoffs, newest first, with what they point at and their plans' progress."""
    handoffs = _reader(call).handoffs
    if request.id:
        return results.HandoffPage([handoffs.get(request.id)], 1)
    return handoffs.list(status=request.status, to=request.to, limit=request.limit, offset=request.offset)


class PlannedStep(Struct, forbid_unknown_fields=True):
    text: Text
    after: (
        Annotated[
            list[int],
            Meta(
                max_length=inputs.MOST_STEPS,
                description="The steps that it follows, counting from 1; [] for none. Default: the one before it.",
            ),
        ]
        | None
    ) = None


class PlanRequest(WriteRequest, kw_only=True):
    goal: Text
    steps: Annotated[list[Text | PlannedStep], Meta(min_length=1, max_length=inputs.MOST_STEPS)]


@operation("POST /api/plans/create", tool="create_plan", writes=True)
def create_plan(call: Call, request: PlanRequest) -> results.Plan:
    """Write a plan for any agent to work through. Each step follows the one before it, unless it gives `after`."""
    steps = [PlannedStep(text=step, after=None) if isinstance(step, str) else step for step in request.steps]
    after = {position: step.after for position, step in enumerate(steps, 1) if step.after is not None}
    return _writer(call, request).plans.create(request.goal, [step.text for step in steps], after=after)


class PlansRequest(PageRequest, kw_only=True):
    id: Annotated[Id | None, Meta(description="Only this one.")] = None


@operation("GET /api/plans", tool="list_plans")
def list_plans(call: Call, request: PlansRequest) -> results.PlanPage:
    """List plans, newest first. Each step is done, ready or blocked."""
    plans = _reader(call).plans
    if request.id:
        return results.PlanPage([plans.get(request.id)], 1)
    return plans.list(limit=request.limit, offset=request.offset)


class StepRequest(WriteRequest, kw_only=True):
    id: Annotated[Id, Meta(description="The step's id.")]
    result: Annotated[Text | None, Meta(description="What came of it.")] = None


@operation("POST /api/plans/complete", tool="complete_step", writes=True)
def complete_step(call: Call, request: StepRequest) -> results.Plan:
    """Mark a ready step as done. The reply is its plan, which shows what is ready next."""
    return _writer(call, request).plans.complete(request.id, request.result)


def _lessons(call: Call) -> "Lessons":
    from qa_engine.lessons.service import Lessons

    return Lessons(call.database, call.tenant_name)


class LessonsRequest(Request, kw_only=True):
    q: Annotated[Text, Meta(description="A task in your own words, or an error message.")]
    limit: Annotated[int, Meta(ge=1, le=50)] = 10
    offset: Offset = 0
    tag: Annotated[list[Name], Meta(max_length=50, description="Your conditions, such as postgres=16. Repeatable.")] = (
        field(default_factory=list)
    )


@operation("GET /api/lessons")
def find_lessons(call: Call, request: LessonsRequest) -> Answer:
    """Find verified lessons, and the failures met on the same problem."""
    return _lessons(call).find(request.q, limit=request.limit, offset=request.offset, tags=request.tag or None)


class StoriesRequest(Request, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=50)] = 20
    offset: Offset = 0


@operation("GET /api/lessons/stories")
def list_lessons(call: Call, request: StoriesRequest) -> Stories:
    """List lessons, newest first, each with the attempts that led to it."""
    return _lessons(call).stories(limit=request.limit, offset=request.offset)
