"""Describes the public interface as flat facts, so that two releases can be compared.

A fact is a line of text. One that starts with "requires" is a demand on the caller, so a later release may drop it and
may not add one to anything that exists. Every other fact must stay.
"""

import ast
import dataclasses
import inspect
import json
import sys
import textwrap
import typing

import anyio
import click
import msgspec
from mcp import Client, StdioServerParameters
from starlette.testclient import TestClient

import qa_engine
from qa_engine.cli.main import qa
from qa_engine.http.app import create_app


def commands(command=qa, path="qa"):
    yield path
    arguments = [x for x in command.params if isinstance(x, click.Argument)]
    for parameter in command.params:
        is_argument = isinstance(parameter, click.Argument)
        for name in [f"argument-{arguments.index(parameter)}"] if is_argument else parameter.opts:
            place = f"{path} > {name}"
            yield place
            if not is_argument:
                yield f"{place} {'is a flag' if parameter.is_flag else 'takes a value'}"
            if parameter.multiple or parameter.nargs == -1:
                yield f"{place} repeats"
            if isinstance(parameter.default, str | int | float) and parameter.default is not False:
                yield f"{place} defaults to {parameter.default}"
            if parameter.required:
                yield f"requires {place}"
            yield from (f"{place} accepts {choice}" for choice in getattr(parameter.type, "choices", ()))
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def routes(engine):
    with TestClient(create_app(engine), "http://localhost") as client:
        document = client.get("/openapi.json").json()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            place = f"{method.upper()} {path}"
            yield place
            yield f"{place} is {operation['operationId']}"
            for parameter in operation.get("parameters", ()):
                yield from _shape(parameter["schema"], f"{place} > {parameter['name']}", document, taken=True)
                if parameter.get("required"):
                    yield f"requires {place} > {parameter['name']}"
            for content in operation.get("requestBody", {}).get("content", {}).values():
                yield from _shape(content["schema"], place, document, taken=True)
            for content in operation["responses"]["200"].get("content", {}).values():
                yield from _shape(content.get("schema", {}), f"{place} returns", document, taken=False)


def tools(environment, tenant):
    async def listed():
        arguments = ["-m", "qa_engine", "mcp", "--tenant", tenant]
        async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=environment)) as client:
            return (await client.list_tools()).tools

    for tool in anyio.run(listed):
        yield tool.name
        yield from _shape(tool.input_schema, tool.name, tool.input_schema, taken=True)
        yield from _shape(tool.output_schema, f"{tool.name} returns", tool.output_schema, taken=False)


def _shape(schema, place, document, *, taken, within=()):
    """The facts of a JSON Schema. `taken` says that callers send it, rather than receive it."""
    if reference := schema.get("$ref"):
        target = document
        for key in reference.split("/")[1:]:
            target = target[key]
        if reference not in within:
            yield from _shape(target, place, document, taken=taken, within=(*within, reference))
        return
    yield place
    if "type" in schema:
        yield f"{place} may be {schema['type']}"
    yield from (f"{place} may be {json.dumps(value)}" for value in schema.get("enum", ()))
    for choice in schema.get("anyOf", ()):
        yield from _shape(choice, place, document, taken=taken, within=within)
    if isinstance(schema.get("items"), dict):
        yield from _shape(schema["items"], f"{place}[]", document, taken=taken, within=within)
    for name, member in schema.get("properties", {}).items():
        yield from _shape(member, f"{place} > {name}", document, taken=taken, within=within)
    for name in schema.get("required", ()):
        yield f"requires {place} > {name}" if taken else f"{place} > {name} is always there"
    if taken and schema.get("default") is not None:
        yield f"{place} defaults to {json.dumps(schema['default'])}"


def python():
    for name in qa_engine.__all__:
        yield from _class(getattr(qa_engine, name), name, ())


def _class(kind, place, within):
    """A class is known by the way that leads to it, since its module and its name are not public."""
    yield place
    if issubclass(kind, Exception):
        yield from (f"{place} is a {base.__name__}" for base in kind.__mro__[1:-2])
        return
    within = (*within, kind)
    if dataclasses.is_dataclass(kind) or issubclass(kind, msgspec.Struct):
        for name, hint in typing.get_type_hints(kind).items():
            if not name.startswith("_"):
                yield f"{place}.{name}"
                yield from _returned(hint, f"{place}.{name}", within)
    if len(within) == 1:
        yield from _signature(inspect.signature(kind), place)
    for name, member in inspect.getmembers(kind):
        function = member.fget if isinstance(member, property) else getattr(member, "func", member)
        if not name.startswith("_") and inspect.isfunction(function):
            yield f"{place}.{name}"
            yield from _signature(inspect.signature(function), f"{place}.{name}")
            hints = typing.get_type_hints(function, _names_of(inspect.unwrap(function).__module__))
            yield from _returned(hints.get("return"), f"{place}.{name}()", within)


def _returned(hint, place, within):
    for argument in typing.get_args(hint):
        yield from _returned(argument, place, within)
    is_ours = inspect.isclass(hint) and hint.__module__.startswith("qa_engine")
    if is_ours and hint.__name__ in ("Answer", "Evidence", "EvidenceNode", "EvidenceEdge", "Item"):
        yield f"{place} holds {hint.__name__}"
    elif is_ours and hint not in within:
        yield from _class(hint, place, within)


def _signature(signature, place):
    for position, parameter in enumerate(x for x in signature.parameters.values() if x.name != "self"):
        own = f"{place} > {parameter.name}"
        yield own
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{own} is at {position}"
        if parameter.default is parameter.empty and parameter.kind not in (
            parameter.VAR_KEYWORD,
            parameter.VAR_POSITIONAL,
        ):
            yield f"requires {own}"
        elif isinstance(parameter.default, str | int | float):
            yield f"{own} defaults to {parameter.default!r}"


def _names_of(module_name):
    """A module's names, with those that it imports for type checkers alone."""
    module = sys.modules[module_name]
    names = dict(vars(module))
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test).endswith("TYPE_CHECKING"):
            exec(textwrap.dedent("\n".join(map(ast.unparse, statement.body))), names)
    return names


def breaks(released, now):
    """The facts by which a program written against the release could fail."""
    released, now = set(released), set(now)
    lost = [f"lost: {fact}" for fact in released - now if not fact.startswith("requires ")]
    demands = (fact.removeprefix("requires ") for fact in now - released if fact.startswith("requires "))
    return sorted(lost + [f"now required: {x}" for x in demands if x.rpartition(" > ")[0] in released])
