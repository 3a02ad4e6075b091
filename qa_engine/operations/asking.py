"""Asking, and seeing what there is to ask about."""

from datetime import date
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from qa_engine.answer import Answer
from qa_engine.engine import MAX_LIMIT, MAX_QUESTION_LENGTH
from qa_engine.errors import InputError
from qa_engine.operations.base import Call, Offset, Request, operation

Words = Annotated[str, Meta(min_length=1, max_length=MAX_QUESTION_LENGTH)]


class AskRequest(Request, kw_only=True):
    question: Annotated[Words, Meta(examples=["Why did we adopt usage-based pricing for Atlas?"])]
    limit: Annotated[int, Meta(ge=1, le=MAX_LIMIT, description="The most items to return; `total` counts all.")] = 50
    offset: Offset = 0
    today: Annotated[date | None, Meta(description="The day that 'last month' counts from. Default: today.")] = None
    asker: Annotated[Words | None, Meta(description="The name or id of who 'I' is.")] = field(default=None, name="as")
    context: Annotated[dict[str, Any] | None, Meta(description="The last answer's `context`, for a follow-up.")] = None
    explain: Annotated[bool, Meta(description="Adds `explanation`: the words, names and readings.")] = False


class CompleteRequest(Request, kw_only=True):
    q: Annotated[str, Meta(max_length=MAX_QUESTION_LENGTH, description="What has been typed so far.")] = ""
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


class Examples(Struct):
    examples: list[str]


class Completions(Struct):
    completions: list[str]


class TenantStatus(Struct):
    backend: Literal["falkordb"]
    version: Annotated[str, Meta(description="FalkorDB's version.")]
    tenant: str
    nodes: int
    edges: int
    synthetic: bool
    read_only: Annotated[bool, Meta(description="Whether the caller's token is read-only.")]


class Tenants(Struct):
    tenants: list[str]
    default: Annotated[str | None, Meta(description="The tenant of a request that names none, if there is one.")]


@operation("POST /api/ask", tool="ask")
def ask(call: Call, request: AskRequest) -> Answer:
    """Answer a question in plain English from the organisation's graph, with the path that proves each item.

    It knows people, teams, projects, repositories, decisions, documents, tickets and expertise, and agents' memories
    and handoffs. No model is involved. `status` is answered, no_evidence (the graph does not say: do not guess),
    ambiguous or not_understood. For the last two, ask one of the `suggestions`. For a follow-up such as "who owns it?",
    pass the previous reply's `context` back. `offset` reaches the items past `limit`.
    """
    if not request.question.strip():
        raise InputError("question: It is blank.")
    return call.engine.ask(
        request.question,
        tenant=call.tenant_name,
        limit=request.limit,
        offset=request.offset,
        today=request.today,
        asker=request.asker,
        context=request.context,
        explain=request.explain,
    )


@operation("GET /api/examples", tool="what_can_i_ask")
def examples(call: Call, _request: Request) -> Examples:
    """List example questions that `ask` answers on this graph, made from its own names."""
    return Examples(call.engine.examples(call.tenant_name))


@operation("GET /api/complete")
def complete(call: Call, request: CompleteRequest) -> Completions:
    """Complete a partly typed question."""
    return Completions(call.engine.complete(request.q, tenant=call.tenant_name, limit=request.limit))


@operation("GET /api/status")
def status(call: Call, _request: Request) -> TenantStatus:
    """Describe the database and the size of a tenant's graph."""
    tenant, version = call.tenant(), call.database.connection.falkordb_version()
    return TenantStatus("falkordb", version, tenant.name, *tenant.size(), tenant.info().synthetic, call.read_only)


@operation("GET /api/tenants")
def tenants(call: Call, _request: Request) -> Tenants:
    """List the tenants that the caller may read."""
    names = [name for name in call.database.tenant_names() if not call.has_token or name == call.tenant_name]
    try:
        return Tenants(names, call.tenant().name)
    except InputError:
        return Tenants(names, call.tenant_name if call.has_token else None)
