"""Builds the OpenAPI document from the routes' declarations."""

import inspect
from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import msgspec

from qa_engine.http.refusals import Problem
from qa_engine.operations import Operation, shapes
from qa_engine.operations.refusals import REFUSALS

_BODY_REFUSALS = (408, 413, 415)
_PROBES = {
    "/healthz": ("health", "The process is up.", "application/json"),
    "/readyz": ("readiness", "The database answers.", "application/json"),
    "/metrics": ("metrics", "Prometheus metrics.", "text/plain"),
}


def openapi_document(routes: Sequence[Operation[Any]]) -> dict[str, Any]:
    inputs = [route.takes for route in routes]
    schema_of, components = _describe([Problem, *inputs, *(route.returns for route in routes)])
    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        paths.setdefault(route.path, {})[route.method.lower()] = _operation(route, schema_of, components)
    for path, (name, summary, media_type) in _PROBES.items():
        responses = {"200": {"description": summary, "content": {media_type: {}}}, **_refusals([403, 503])}
        paths[path] = {"get": {"operationId": name, "summary": summary, "security": [], "responses": responses}}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "qa-engine",
            "version": version("qa-engine"),
            "description": "Answers questions from a graph, with the path that proves each answer.",
        },
        "security": [{"token": []}, {}],
        "paths": paths,
        "components": {
            "schemas": components,
            "responses": {
                code: {"description": meaning, "content": _json(schema_of[Problem])}
                for code, meaning in REFUSALS.values()
            },
            "securitySchemes": {
                "token": {
                    "type": "http",
                    "scheme": "bearer",
                    "description": "From `qa token create`. Needed once a token exists, and beyond loopback.",
                }
            },
        },
    }


def _describe(types: list[Any]) -> tuple[dict[Any, Any], dict[str, Any]]:
    """Gives each type's schema, and the named schemas that those refer to."""
    distinct = list(dict.fromkeys(types))
    schemas, components = msgspec.json.schema_components(distinct, ref_template="#/components/schemas/{name}")
    return dict(zip(distinct, schemas, strict=True)), shapes.plain(components)


def _operation(route: Operation[Any], schema_of: dict[Any, Any], components: dict[str, Any]) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(route.handler) or "").partition("\n\n")
    if route.writes:
        description = f"{description}\n\nA read-only token gets 403.".strip()
    statuses = [code for code in REFUSALS if code != 405 and (route.method == "POST" or code not in _BODY_REFUSALS)]
    operation: dict[str, Any] = {
        "operationId": route.name,
        "summary": summary,
        **({"description": description} if description else {}),
        "responses": {
            "200": {"description": "Success.", "content": _json(schema_of[route.returns])},
            **_refusals(statuses),
        },
    }
    if route.method == "POST":
        operation["requestBody"] = {"required": True, "content": _json(schema_of[route.takes])}
    else:
        query = components[schema_of[route.takes]["$ref"].rpartition("/")[2]]
        operation["parameters"] = [
            {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": _never_null(field)}
            for name, field in query["properties"].items()
        ]
    return operation


def _never_null(field: dict[str, Any]) -> dict[str, Any]:
    """A query string cannot spell null; an optional parameter is left out instead."""
    kept = {key: value for key, value in field.items() if key != "anyOf" and value is not None}
    choices = [choice for choice in field.get("anyOf", ()) if choice != {"type": "null"}]
    return kept | (choices[0] if len(choices) == 1 else {"anyOf": choices} if choices else {})


def _json(schema: Any) -> dict[str, Any]:
    return {"application/json": {"schema": schema}}


def _refusals(statuses: list[int]) -> dict[str, Any]:
    return {str(status): {"$ref": f"#/components/responses/{REFUSALS[status][0]}"} for status in statuses}
