"""Reads a request's body or query string into its route's model, within the limits."""

import asyncio
from functools import cache
from typing import Any
from urllib.parse import parse_qs

import msgspec
from starlette.requests import ClientDisconnect, Request

from qa_engine.http.settings import BODY_SECONDS, MAX_BODY_BYTES, MAX_NESTING
from qa_engine.operations.base import Request as Input
from qa_engine.operations.base import checked
from qa_engine.operations.refusals import Refusal
from qa_engine.operations.shapes import schema_of

_MAX_QUERY_FIELDS = 200
_BOOLEANS = dict.fromkeys(("yes", "y", "on", "t"), "true") | dict.fromkeys(("no", "n", "off", "f"), "false")


async def read_body(request: Request) -> bytes:
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and float(declared) > MAX_BODY_BYTES:
        raise _too_large()
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise _too_large()
    except (TimeoutError, ClientDisconnect):
        raise Refusal(408, f"The whole body must arrive within {BODY_SECONDS} seconds.") from None
    return bytes(body)


def parse_body(model: type[Input], request: Request, body: bytes) -> Input:
    # A form on any site can post text/plain, but JSON needs a preflight that we never grant. curl may send any type.
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if "origin" in request.headers and media_type != "application/json":
        raise Refusal(415, "Send the body with Content-Type: application/json.")
    try:
        fields = msgspec.json.decode(body)
    except (ValueError, RecursionError) as error:
        raise Refusal(400, f"The body is not valid JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise Refusal(400, "The body must be a JSON object.")
    _check_storable(fields, MAX_NESTING)
    parsed = checked(model, fields)
    # Ignoring ?tenant= on a POST would answer from, or write to, a tenant that the caller did not mean.
    if request.scope["query_string"]:
        in_query = parse_query(Input, request).tenant
        if in_query is not None and parsed.tenant not in (None, in_query):
            raise Refusal(400, "The query string and the body name different tenants.")
        return msgspec.structs.replace(parsed, tenant=parsed.tenant or in_query)
    return parsed


def parse_query(model: type[Input], request: Request) -> Input:
    try:
        text = request.scope["query_string"].decode()
        given = parse_qs(text, keep_blank_values=True, errors="strict", max_num_fields=_MAX_QUERY_FIELDS)
    except ValueError:
        raise Refusal(400, f"The query string must be UTF-8, with at most {_MAX_QUERY_FIELDS} fields.") from None
    _check_storable(given, MAX_NESTING)
    fields: dict[str, Any] = {}
    for key, values in given.items():
        types = _field_types(model).get(key, ())
        if len(values) > 1 and "array" not in types:
            raise Refusal(400, f"{key[:60]}: Given more than once.")
        value = _BOOLEANS.get(values[0].lower(), values[0]) if "boolean" in types else values[0]
        fields[key] = values if "array" in types else value
    return checked(model, fields, strict=False)


@cache
def _field_types(model: type[Input]) -> dict[str, list[str]]:
    return {
        name: [choice.get("type") for choice in schema.get("anyOf", [schema])]
        for name, schema in schema_of(model)["properties"].items()
    }


def _check_storable(value: Any, depth_left: int) -> None:
    """Refuses what JSON allows and FalkorDB's parameters do not."""
    if isinstance(value, dict | list):
        if depth_left == 0:
            raise Refusal(400, f"The body is nested more than {MAX_NESTING} levels deep.")
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(part, depth_left - 1)
    elif isinstance(value, str) and "\0" in value:
        raise Refusal(400, "Text may not hold the NUL character.")
    elif isinstance(value, int | float) and abs(value) >= 2**63:
        raise Refusal(400, "A number is too large.")


def _too_large() -> Refusal:
    return Refusal(413, f"The body may have at most {MAX_BODY_BYTES:,} bytes.")
