"""How an operation is declared and called. Its validation, OpenAPI entry and MCP tool derive from the declaration."""

from __future__ import annotations

import os
import re
from collections.abc import Awaitable, Callable, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, get_type_hints

import msgspec
from msgspec import Meta

from qa_engine.budget import budgeted
from qa_engine.engine import Engine
from qa_engine.errors import InputError

if TYPE_CHECKING:
    from qa_engine.graph.database import Database, Tenant

# The key in an ASGI scope under which the MCP endpoint finds its Call and its Runner.
CALL_SCOPE_KEY = "qa_engine.call"

Offset = Annotated[int, Meta(ge=0, le=10**9, description="How many items to pass over first.")]
# Runs blocking work on a thread, given whether it writes.
Runner = Callable[[Callable[[], Any], bool], Awaitable[Any]]
Result = TypeVar("Result")
Input = TypeVar("Input", bound="Request")

_PLAINER = {
    r"Object missing required field `(?P<field>.*)`": "Field required",
    r"Object contains unknown field `(?P<field>.*)`": "There is no such field",
    r"Expected `str` of length <= (\d+)": r"It may have at most \1 characters",
    r"Expected `str` of length >= 1": "It is empty",
    r"Invalid RFC3339 encoded date": "A day is written YYYY-MM-DD",
}


class Request(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The base of every operation's input."""

    tenant: (
        Annotated[str, Meta(min_length=1, max_length=200, description="Default: the token's tenant, or the server's.")]
        | None
    ) = None


class Call(msgspec.Struct, frozen=True):
    """What one caller may do. An operation takes the tenant from here, never from its input.

    `front` is "cli", "http" or "mcp". `local` says that the caller is this machine's user, whose files it may name.
    """

    engine: Engine
    tenant_name: str | None
    read_only: bool = False
    has_token: bool = False
    front: str = "http"
    local: bool = False

    @property
    def database(self) -> Database:
        return self.engine.database

    def tenant(self, *, create: bool = False) -> Tenant:
        return self.engine.database.tenant(self.tenant_name, create=create)


def local_call(tenant: str | None = None, *, front: str = "cli", home: str | None = None) -> Call:
    """The user of this machine, on the database that the environment names. `home` stands for QA_HOME."""
    return Call(
        Engine(tenant, url=os.environ.get("FALKORDB_URL", "").strip(), home=home), tenant, front=front, local=True
    )


class Operation(Generic[Result]):
    def __init__(
        self, handler: Callable[[Call, Any], Result], route: str | None, tool: str | None, writes: bool
    ) -> None:
        self.handler, self.tool, self.writes = handler, tool, writes
        self.name = handler.__name__
        self.method, _, self.path = (route or "").partition(" ")

    @cached_property
    def takes(self) -> type[Request]:
        request: type[Request] = list(get_type_hints(self.handler).values())[1]
        return request

    @cached_property
    def returns(self) -> Any:
        return get_type_hints(self.handler)["return"]

    def __call__(self, call: Call, **fields: Any) -> Result:
        """Checks the fields, of which None means the default, and runs."""
        given = {name: value for name, value in fields.items() if value is not None}
        return self.run(call, checked(self.takes, given))

    def run(self, call: Call, request: Request) -> Result:
        if not self.writes:
            with budgeted():
                return self.handler(call, request)
        if call.read_only:
            raise InputError(f"This connection is read-only, and {self.tool or self.name} writes.")
        return self.handler(call, request)


def operation(
    route: str | None = None, *, tool: str | None = None, writes: bool = False
) -> Callable[[Callable[[Call, Input], Result]], Operation[Result]]:
    """Declares a blocking handler. Its annotations give its input and result, and its docstring describes it.

    `route` is a method and a path, such as "GET /api/status". What does not write runs under a question's budget.
    """
    return lambda handler: Operation(handler, route, tool, writes)


@cache
def all_operations() -> tuple[Operation[Any], ...]:
    import importlib
    import pkgutil

    package = importlib.import_module("qa_engine.operations")
    modules = [importlib.import_module(f"{package.__name__}.{x.name}") for x in pkgutil.iter_modules(package.__path__)]
    return tuple(dict.fromkeys(x for module in modules for x in vars(module).values() if isinstance(x, Operation)))


def checked(takes: type[Input], fields: Mapping[str, Any], *, strict: bool = True) -> Input:
    """Without `strict`, numbers and booleans may be given as text, as in a query string."""
    try:
        return msgspec.convert(fields, takes, strict=strict)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$.")
        place = place.rstrip("`")
        for pattern, plainer in _PLAINER.items():
            if found := re.fullmatch(pattern, problem, re.DOTALL):
                problem, place = found.expand(plainer), f"{place}.{found.groupdict().get('field', '')}".strip(".")
                break
        raise InputError(f"{place[:60] or 'input'}: {problem[:200]}.") from None
