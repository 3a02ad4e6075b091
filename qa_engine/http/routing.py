"""How a route is declared. The app derives validation, access checks and the OpenAPI entry from the declaration."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field

if TYPE_CHECKING:
    from qa_engine.engine import Engine
    from qa_engine.graph.database import Tenant

# The key in an ASGI scope under which the MCP endpoint finds its Call.
CALL_SCOPE_KEY = "qa_engine.call"


class TenantRequest(BaseModel):
    """The base of every route's input: the query string of a GET, or the JSON body of a POST."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    tenant: str | None = Field(
        None, min_length=1, max_length=200, description="Default: the token's tenant, or else the server's."
    )


@dataclass(frozen=True)
class Call:
    """What one request may do. Handlers take the tenant from here, never from their input."""

    engine: Engine
    tenant_name: str | None
    read_only: bool = False
    has_token: bool = False

    def tenant(self, *, create: bool = False) -> Tenant:
        return self.engine.database.tenant(self.tenant_name, create=create)


@dataclass(frozen=True)
class Route:
    method: Literal["GET", "POST"]
    path: str
    takes: type[TenantRequest]
    returns: Any
    writes: bool
    handler: Callable[[Call, Any], Any]


_Input = TypeVar("_Input", bound=TenantRequest)


def route(
    method: Literal["GET", "POST"], path: str, *, takes: type[_Input], returns: Any, writes: bool = False
) -> Callable[[Callable[[Call, _Input], Any]], Route]:
    """Turns a blocking handler into a Route. Its docstring is the route's description in the OpenAPI document.

    `returns` is a pydantic model, or any type that msgspec can describe and encode.
    """
    return lambda handler: Route(method, path, takes, returns, writes, handler)
