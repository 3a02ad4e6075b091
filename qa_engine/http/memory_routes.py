"""Memory over HTTP. The MCP tools are these same routes, so each description is written for an agent to read."""

from typing import TYPE_CHECKING, Annotated

from pydantic import BaseModel, ConfigDict, Field

from qa_engine.answer import Answer
from qa_engine.http.routing import Call, TenantRequest, route
from qa_engine.lessons.results import Stories
from qa_engine.memory import MemoryStore, inputs, results
from qa_engine.memory.handoffs import LONGEST_LEASE

if TYPE_CHECKING:
    from qa_engine.lessons.service import Lessons

Text = Annotated[str, Field(min_length=1, max_length=inputs.LONGEST_TEXT)]
Name = Annotated[str, Field(min_length=1, max_length=inputs.LONGEST_NAME)]
Id = Annotated[str, Field(min_length=1, max_length=inputs.LONGEST_ID)]
Limit = Annotated[int, Field(ge=1, le=inputs.LARGEST_PAGE)]
References = Annotated[
    list[Id],
    Field(default_factory=list, max_length=inputs.MOST_REFERENCES, description="Ids of memories, plans or any nodes."),
]


class WriteRequest(TenantRequest):
    agent: Name | None = Field(None, description="Who is writing.")
    session: Name | None = Field(None, description="The session that this belongs to.")
    source: Id | None = Field(None, description="Where this came from: a file, a link or a conversation.")


class PageRequest(TenantRequest):
    limit: Limit = 50
    offset: int = Field(0, ge=0, le=10**9)


class IdRequest(TenantRequest):
    id: Id


def _reader(call: Call) -> MemoryStore:
    return MemoryStore(call.engine.database, call.tenant_name)


def _writer(call: Call, request: WriteRequest) -> MemoryStore:
    database, source = call.engine.database, request.source or "http"
    return MemoryStore(database, call.tenant_name, agent=request.agent, session=request.session, source=source)


class RememberRequest(WriteRequest):
    text: Text = Field(description="One fact or decision, in a sentence that stands alone.")
    about: list[Id] = Field(
        [], max_length=inputs.MOST_SUBJECTS, description="Whole names or ids of its subjects. A new name makes a topic."
    )
    key: Name | None = Field(None, description="What this is the value of, such as 'relayer.framework'.")
    supersedes: Id | None = Field(None, description="The id of the memory that this one replaces.")
    reason: Text | None = Field(None, description="Why it replaces that one.")


@route("POST", "/api/remember", takes=RememberRequest, returns=results.Remembered, writes=True)
def remember(call: Call, request: RememberRequest) -> results.Remembered:
    """Store a fact or decision for any agent to recall later.

    It replaces the current memory with the same `key`, or the one named by `supersedes`, and no other. If the reply
    lists `conflicts` and one of them is out of date, send the same text again with `supersedes` set to its id.
    """
    return _writer(call, request).remember(
        request.text, about=request.about, key=request.key, supersedes=request.supersedes, reason=request.reason
    )


class RecallRequest(TenantRequest):
    q: Text = Field(description="Some words, or a whole question.")
    history: bool = Field(False, description="Give superseded memories too, each chain oldest first.")
    as_of: Name | None = Field(None, description="An ISO date or time: give what was current then.")
    limit: Limit | None = Field(None, description="Default: 10, or 50 with history.")
    include_global: bool = Field(True, description="Also search the tenant 'global'.")


@route("GET", "/api/recall", takes=RecallRequest, returns=Answer)
def recall(call: Call, request: RecallRequest) -> Answer:
    """Find what agents and people have remembered, best match first.

    An item's `name` is the memory's text. It is its author's word, not a verified fact.
    """
    return _reader(call).recall(
        request.q,
        history=request.history,
        as_of=request.as_of,
        limit=request.limit,
        include_global=request.include_global,
    )


@route("GET", "/api/explain", takes=IdRequest, returns=Answer)
def explain(call: Call, request: IdRequest) -> Answer:
    """Show who wrote a memory, in which session, when and from what source, and what it replaced."""
    return _reader(call).explain(request.id)


class ForgetRequest(WriteRequest):
    id: Id


@route("POST", "/api/forget", takes=ForgetRequest, returns=results.Forgotten, writes=True)
def forget(call: Call, request: ForgetRequest) -> results.Forgotten:
    """Erase a memory, episode, handoff, plan or lesson for good.

    This cannot be undone. It is for secrets and mistakes; supersede a memory that is only out of date.
    """
    return _writer(call, request).forget(request.id)


class MemoriesRequest(PageRequest):
    history: bool = Field(False, description="List superseded memories too.")


@route("GET", "/api/memories", takes=MemoriesRequest, returns=results.MemoryPage)
def list_memories(call: Call, request: MemoriesRequest) -> results.MemoryPage:
    """List memories, newest first, each with what it replaced and what replaced it."""
    return _reader(call).memories(history=request.history, limit=request.limit, offset=request.offset)


class EpisodeRequest(WriteRequest):
    text: Text = Field(description="What happened.")
    references: References


@route("POST", "/api/episodes", takes=EpisodeRequest, returns=results.Written, writes=True)
def record_episode(call: Call, request: EpisodeRequest) -> results.Written:
    """Add what just happened to the session's timeline. A fact that stays true belongs in `remember` instead."""
    return _writer(call, request).record_episode(request.text, references=request.references)


@route("GET", "/api/sessions", takes=PageRequest, returns=results.SessionPage)
def list_sessions(call: Call, request: PageRequest) -> results.SessionPage:
    """List sessions, the most recently active first."""
    return _reader(call).sessions(limit=request.limit, offset=request.offset)


class TimelineRequest(TenantRequest):
    session: Id | None = Field(None, description="A session's id or name. Default: the most recently active.")
    limit: Limit = Field(200, description="How many of the last events to give.")


@route("GET", "/api/timeline", takes=TimelineRequest, returns=results.Timeline)
def timeline(call: Call, request: TimelineRequest) -> results.Timeline:
    """Show a session's episodes, and all else that it did, in order."""
    return _reader(call).timeline(request.session, limit=request.limit)


class HandoffRequest(WriteRequest):
    to: Name = Field(description="The agent that may claim it, or 'anyone'.")
    goal: Text
    references: References


@route("POST", "/api/handoffs/create", takes=HandoffRequest, returns=results.Handoff, writes=True)
def create_handoff(call: Call, request: HandoffRequest) -> results.Handoff:
    """Pass work to another agent. Point at memories and plans in `references`; do not copy their text into the goal."""
    return _writer(call, request).handoffs.create(to=request.to, goal=request.goal, references=request.references)


class ClaimRequest(WriteRequest):
    lease: int | None = Field(None, ge=1, le=LONGEST_LEASE, description="Seconds to hold it. Default: 30 minutes.")
    renew: Id | None = Field(None, description="Extend your claim on this handoff instead of taking another.")


@route("POST", "/api/handoffs/claim", takes=ClaimRequest, returns=results.Handoff, writes=True)
def claim_handoff(call: Call, request: ClaimRequest) -> results.Handoff:
    """Take the oldest open handoff addressed to this agent or to anyone, with its references and plans.

    `id` is null if there is none. A claim that is neither closed nor renewed runs out, and the handoff opens again.
    """
    handoffs = _writer(call, request).handoffs
    return handoffs.renew(request.renew, lease=request.lease) if request.renew else handoffs.claim(lease=request.lease)


class CloseRequest(WriteRequest):
    id: Id
    result: Text = Field(description="What came of it.")


@route("POST", "/api/handoffs/close", takes=CloseRequest, returns=results.Handoff, writes=True)
def close_handoff(call: Call, request: CloseRequest) -> results.Handoff:
    """Close a handoff when its work is done, and record the result. The first result stands."""
    return _writer(call, request).handoffs.close(request.id, request.result)


class HandoffsRequest(PageRequest):
    status: results.HandoffStatus | None = None
    to: Name | None = Field(None, description="Only those addressed to this agent, or to anyone.")
    id: Id | None = Field(None, description="Only this one.")


@route("GET", "/api/handoffs", takes=HandoffsRequest, returns=results.HandoffPage)
def list_handoffs(call: Call, request: HandoffsRequest) -> results.HandoffPage:
    """List handoffs, newest first, with what they point at and their plans' progress."""
    handoffs = _reader(call).handoffs
    if request.id:
        return results.HandoffPage([handoffs.get(request.id)], 1)
    return handoffs.list(status=request.status, to=request.to, limit=request.limit, offset=request.offset)


class PlannedStep(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: Text
    after: list[int] | None = Field(
        None,
        max_length=inputs.MOST_STEPS,
        description="The steps that it follows, counting from 1; [] for none. Default: the one before it.",
    )


class PlanRequest(WriteRequest):
    goal: Text
    steps: list[Text | PlannedStep] = Field(min_length=1, max_length=inputs.MOST_STEPS)


@route("POST", "/api/plans/create", takes=PlanRequest, returns=results.Plan, writes=True)
def create_plan(call: Call, request: PlanRequest) -> results.Plan:
    """Write a plan for any agent to work through. Each step follows the one before it, unless it gives `after`."""
    steps = [PlannedStep(text=step, after=None) if isinstance(step, str) else step for step in request.steps]
    after = {position: step.after for position, step in enumerate(steps, 1) if step.after is not None}
    return _writer(call, request).plans.create(request.goal, [step.text for step in steps], after=after)


class PlansRequest(PageRequest):
    id: Id | None = Field(None, description="Only this one.")


@route("GET", "/api/plans", takes=PlansRequest, returns=results.PlanPage)
def list_plans(call: Call, request: PlansRequest) -> results.PlanPage:
    """List plans, newest first. Each step is done, ready or blocked."""
    plans = _reader(call).plans
    if request.id:
        return results.PlanPage([plans.get(request.id)], 1)
    return plans.list(limit=request.limit, offset=request.offset)


class StepRequest(WriteRequest):
    id: Id = Field(description="The step's id.")
    result: Text | None = Field(None, description="What came of it.")


@route("POST", "/api/plans/complete", takes=StepRequest, returns=results.Plan, writes=True)
def complete_step(call: Call, request: StepRequest) -> results.Plan:
    """Mark a ready step as done. The reply is its plan, which shows what is ready next."""
    return _writer(call, request).plans.complete(request.id, request.result)


def _lessons(call: Call) -> "Lessons":
    from qa_engine.lessons.service import Lessons

    return Lessons(call.engine.database, call.tenant_name)


class LessonsRequest(TenantRequest):
    q: Text = Field(description="A task in your own words, or an error message.")
    limit: int = Field(10, ge=1, le=50)
    tag: list[Name] = Field([], max_length=50, description="Your conditions, such as postgres=16. Repeatable.")


@route("GET", "/api/lessons", takes=LessonsRequest, returns=Answer)
def find_lessons(call: Call, request: LessonsRequest) -> Answer:
    """Find verified lessons, and the failures met on the same problem."""
    return _lessons(call).find(request.q, limit=request.limit, tags=request.tag or None)


class StoriesRequest(TenantRequest):
    limit: int = Field(20, ge=1, le=50)
    offset: int = Field(0, ge=0, le=10**9)


@route("GET", "/api/lessons/stories", takes=StoriesRequest, returns=Stories)
def list_lessons(call: Call, request: StoriesRequest) -> Stories:
    """List lessons, newest first, each with the attempts that led to it."""
    return _lessons(call).stories(limit=request.limit, offset=request.offset)


ROUTES = [
    remember,
    recall,
    explain,
    forget,
    list_memories,
    record_episode,
    list_sessions,
    timeline,
    create_handoff,
    claim_handoff,
    close_handoff,
    list_handoffs,
    create_plan,
    list_plans,
    complete_step,
    find_lessons,
    list_lessons,
]
