"""The routes for asking, and for seeing what there is to ask about."""

import re
from datetime import date
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from qa_engine.answer import Answer
from qa_engine.engine import MAX_LIMIT, MAX_QUESTION_LENGTH
from qa_engine.errors import InputError
from qa_engine.http.routing import Call, TenantRequest, route


class AskRequest(TenantRequest):
    question: str = Field(
        min_length=1, max_length=MAX_QUESTION_LENGTH, examples=["Why did we adopt usage-based pricing for Atlas?"]
    )
    limit: int = Field(50, ge=1, le=MAX_LIMIT, description="The most items to return; `total` counts them all.")
    today: date | None = Field(None, description="The day that 'last month' counts from. Default: the server's.")
    asker: str | None = Field(
        None, alias="as", min_length=1, max_length=MAX_QUESTION_LENGTH, description="The name or id of who 'I' is."
    )
    context: dict[str, Any] | None = Field(None, description="The previous answer's `context`, for a follow-up.")
    explain: bool = Field(False, description="Adds `explanation`: the words, names and readings.")

    @field_validator("today", mode="before")
    @classmethod
    def _read_day(cls, given: object) -> object:
        """Pydantic would also take "0" or "86400", as seconds since 1970."""
        if not isinstance(given, str):
            return given
        if not re.fullmatch(r"\d{4}-\d\d-\d\d", given, re.ASCII):
            raise ValueError("a day is written YYYY-MM-DD")
        return date.fromisoformat(given)


class CompleteRequest(TenantRequest):
    q: str = Field("", max_length=MAX_QUESTION_LENGTH, description="What has been typed so far.")
    limit: int = Field(8, ge=1, le=50)


class Examples(BaseModel):
    examples: list[str]


class Completions(BaseModel):
    completions: list[str]


class TenantStatus(BaseModel):
    backend: Literal["falkordb"]
    version: str = Field(description="FalkorDB's version.")
    tenant: str
    nodes: int
    edges: int
    synthetic: bool
    read_only: bool = Field(description="Whether the caller's token is read-only.")


class Tenants(BaseModel):
    tenants: list[str]
    default: str | None = Field(description="The tenant of a request that names none, if there is one.")


@route("POST", "/api/ask", takes=AskRequest, returns=Answer)
def ask(call: Call, request: AskRequest) -> Answer:
    """Answer a question, with the evidence for each item.

    The reply is 200 whatever the answer's own `status`.
    """
    if not request.question.strip():
        raise InputError("question: It is blank.")
    return call.engine.ask(
        request.question,
        tenant=call.tenant_name,
        limit=request.limit,
        today=request.today,
        asker=request.asker,
        context=request.context,
        explain=request.explain,
    )


@route("GET", "/api/examples", takes=TenantRequest, returns=Examples)
def examples(call: Call, _request: TenantRequest) -> Examples:
    """List questions that this tenant's graph answers."""
    return Examples(examples=call.engine.examples(call.tenant_name))


@route("GET", "/api/complete", takes=CompleteRequest, returns=Completions)
def complete(call: Call, request: CompleteRequest) -> Completions:
    """Complete a partly typed question."""
    return Completions(completions=call.engine.complete(request.q, tenant=call.tenant_name, limit=request.limit))


@route("GET", "/api/status", takes=TenantRequest, returns=TenantStatus)
def status(call: Call, _request: TenantRequest) -> TenantStatus:
    """Describe the database and the size of a tenant's graph."""
    tenant = call.tenant()
    nodes, edges = tenant.size()
    return TenantStatus(
        backend="falkordb",
        version=call.engine.database.status()["version"],
        tenant=tenant.name,
        nodes=nodes,
        edges=edges,
        synthetic=tenant.info().synthetic,
        read_only=call.read_only,
    )


@route("GET", "/api/tenants", takes=TenantRequest, returns=Tenants)
def tenants(call: Call, _request: TenantRequest) -> Tenants:
    """List the tenants that the caller may read."""
    names = [name for name in call.engine.database.tenant_names() if not call.has_token or name == call.tenant_name]
    try:
        return Tenants(tenants=names, default=call.tenant().name)
    except InputError:
        return Tenants(tenants=names, default=None)


ROUTES = [ask, examples, complete, status, tenants]
