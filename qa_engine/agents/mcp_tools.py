"""The MCP tools. Most are operations, which HTTP and the command line run too."""

import inspect
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, cast

import msgspec
from pydantic import TypeAdapter

from qa_engine.errors import InputError
from qa_engine.lessons.service import Lessons
from qa_engine.lessons.tools import lesson_tools
from qa_engine.operations.base import Call, Operation, all_operations, checked
from qa_engine.operations.shapes import plain, schema_of

DEFAULT_LIMIT = 10
LARGEST_LIMIT = 50
# Clients warn from about 10,000 tokens of output.
LARGEST_REPLY = 30_000  # bytes of JSON

logger = logging.getLogger("qa_engine.mcp")

Json = dict[str, Any]

_NOT_FOR_AGENTS = ("tenant", "explain")
# A query string's `q` tells an agent nothing.
_RENAMED = {"q": "words"}


@dataclass(frozen=True)
class Caller:
    """`project` is the folder whose configured checks may be run. It is None over HTTP, which never runs commands."""

    call: Call
    agent: str | None = None
    session: Callable[[], str | None] = lambda: None
    project: Path | None = None


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    input_schema: Json
    output_schema: Json
    writes: bool
    run: Callable[[Caller, Json], Any]


def tools_for(caller: Caller) -> dict[str, Tool]:
    call = caller.call

    def lessons() -> Lessons:
        return Lessons(call.database, call.tenant_name, agent=caller.agent, session=caller.session())

    try:
        functions = lesson_tools(lessons, project=caller.project)
    except InputError as error:  # a faulty configuration costs the checks, not every tool
        logger.warning("No check can be run: %s", error)
        functions = lesson_tools(lessons, project=None)
    return {tool.name: tool for tool in (*_operation_tools(), *(_function_tool(*entry) for entry in functions))}


@cache
def _operation_tools() -> list[Tool]:
    return [_operation_tool(operation, operation.tool) for operation in all_operations() if operation.tool]


def _operation_tool(route: Operation[Any], name: str) -> Tool:
    schema = schema_of(route.takes)
    schema.pop("description", None)
    fields = schema["properties"] = {
        _RENAMED.get(k, k): v for k, v in schema["properties"].items() if k not in _NOT_FOR_AGENTS
    }
    schema["required"] = [_RENAMED.get(field, field) for field in schema.get("required", [])]
    if "limit" in fields:
        fields["limit"] = {"type": "integer", "minimum": 1, "maximum": LARGEST_LIMIT, "default": DEFAULT_LIMIT}
    return Tool(
        name=name,
        description=inspect.getdoc(route.handler) or "",
        input_schema=schema,
        output_schema=schema_of(route.returns),
        writes=route.writes,
        run=partial(_run_operation, route, frozenset(fields), schema["required"]),
    )


def _run_operation(
    route: Operation[Any], fields: frozenset[str], required: list[str], caller: Caller, arguments: Json
) -> Any:
    if unknown := sorted(arguments.keys() - fields):
        bound = " The tenant is fixed by the server." if "tenant" in unknown else ""
        raise InputError(f"There is no argument {unknown[0][:60]!r}; there are: {', '.join(sorted(fields))}.{bound}")
    defaults: Json = {"limit": DEFAULT_LIMIT} if "limit" in fields else {}
    defaults |= {"agent": caller.agent, "session": caller.session()} if "agent" in fields and route.writes else {}
    given = {k: v for k, v in arguments.items() if v is not None}
    if missing := [field for field in required if field not in given]:
        raise InputError(f"{missing[0]}: this argument is required.")
    own_names = {shown: own for own, shown in _RENAMED.items()}
    request = checked(route.takes, defaults | {own_names.get(k, k): v for k, v in given.items()}, strict=False)
    if (getattr(request, "limit", None) or 0) > LARGEST_LIMIT:
        raise InputError(f"limit: at most {LARGEST_LIMIT}.")
    return route.run(caller.call, request)


def _function_tool(function: Callable[..., Any], read_only: bool) -> Tool:
    adapter: TypeAdapter[Any] = TypeAdapter(cast("Any", function))  # validating arguments with it calls the function
    return Tool(
        name=function.__name__,
        description=inspect.getdoc(function) or "",
        input_schema=plain(adapter.json_schema()),
        output_schema=schema_of(inspect.signature(function, eval_str=True).return_annotation),
        writes=not read_only,
        run=lambda _caller, arguments: adapter.validate_python(arguments),
    )


def bounded_reply(result: Any) -> Json:
    """The result as JSON that fits an agent's context. If anything had to go, `truncated` says so."""
    reply: Json = msgspec.to_builtins(result)
    if "reading" in reply:  # an answer: the statements behind it are long, and of no use to an agent
        reply = {k: v for k, v in reply.items() if k not in ("cypher", "parameters") and v is not None}
    bounded, characters, items = reply, 4_000, 64
    while len(msgspec.json.encode(bounded)) > LARGEST_REPLY and items:
        note = f"Too long: texts were cut to {characters} characters and lists to {items} entries. Ask for less."
        bounded = _cut(reply, characters, items) | {"truncated": note}
        # A shortened text can still be asked for by its id, and an item that is left out cannot.
        characters, items = (characters // 2, items) if characters > 250 else (characters, items // 2)
    return bounded


def _cut(value: Any, characters: int, items: int) -> Any:
    if isinstance(value, str):
        return value if len(value) <= characters else value[:characters] + "…"
    if isinstance(value, dict):
        # A context and an id are passed back, so they are whole or useless.
        return {k: v if k in ("context", "id") else _cut(v, characters, items) for k, v in value.items()}
    return [_cut(each, characters, items) for each in value[:items]] if isinstance(value, list | tuple) else value
