"""What a record must be before anything is written. A write that fails in the database is what endangers its log."""

import math
import re
from datetime import date
from functools import lru_cache
from typing import Any

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node, Properties
from qa_engine.graph.storage.stored import known_labels, name_of
from qa_engine.graph.writing.expertise import has_expertise
from qa_engine.schema import Schema

DEEPEST_NESTING = 50
_SURROGATE = re.compile("[\ud800-\udfff]")
_ISO_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ]\d\d:\d\d\S*(?: \S+)?)?)?)?", re.ASCII)


def shown(value: Any) -> str:
    """A user's value, short and with its control characters spelt out, for a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:77]}..."


def is_computed(edge: Edge, schema: Schema) -> bool:
    return edge.type in schema.relationships and schema.relationships[edge.type].computed


def check_node(node: Node, schema: Schema) -> tuple[str, ...]:
    """Returns the node's labels that the schema has. It may have others beside them, which are only kept."""
    try:
        for text in (node.id, *node.labels):
            _check_name(text)
        known = known_labels(node.labels, schema)
        if not node.labels:
            raise InputError("it has no label.")
        if not known:
            raise InputError(f"unknown label {shown(node.labels[0])}. {_choices(node.labels[0], schema.labels)}")
        _check_values(node.properties)
        if name_of(node, schema) is None:
            raise InputError(f"it needs a {schema.labels[known[0]].name_property!r} property with its name as text.")
        aliases = node.properties.get("aliases")
        if aliases is not None:
            listed = aliases if isinstance(aliases, list | tuple) else [aliases]
            if any(type(alias) not in (str, int, float) for alias in listed):
                raise InputError(f"'aliases' must be a list of names, not {shown(aliases)}.")
        for label in known:
            for key, declared in schema.labels[label].properties.items():
                if declared.type in ("date", "number") and (value := node.properties.get(key)) is not None:
                    _check_type(key, value, declared.type)
    except InputError as error:
        raise InputError(f"node {shown(node.id)}: {error}") from None
    return known


def check_edge(edge: Edge, schema: Schema) -> None:
    """Everything but its ends, which may not have been met yet."""
    try:
        if edge.type not in schema.relationships:
            raise InputError(f"unknown relationship {shown(edge.type)}. {_choices(edge.type, schema.relationships)}")
        if not edge.properties:
            return
        _check_values(edge.properties)
        if edge.type == "DECLARES_EXPERTISE" and has_expertise(schema):
            level = edge.properties.get("level")
            if level is not None and not (type(level) in (int, float) and 0 <= level <= 1):
                raise InputError(f"'level' must be a number from 0 to 1, not {shown(level)}.")
        elif edge.type == "COMMITTED_TO" and has_expertise(schema):
            commits = edge.properties.get("commits")
            if commits is not None and not (type(commits) is int and 0 <= commits < 2**53):
                raise InputError(f"'commits' must be a whole number, not {shown(commits)}.")
    except InputError as error:
        raise _edge_error(edge, str(error)) from None


def check_ends(edge: Edge, start: tuple[str, ...] | None, end: tuple[str, ...] | None, schema: Schema) -> None:
    """`start` and `end` are the known labels of its nodes, or None for a node that does not exist."""
    if start is None or end is None:
        raise _edge_error(edge, f"there is no node with the id {shown(edge.start if start is None else edge.end)}.")
    relationship = schema.relationships[edge.type]
    for labels, allowed, side in ((start, relationship.sources, "from"), (end, relationship.targets, "to")):
        if labels[0] not in allowed and not any(label in allowed for label in labels):
            raise _edge_error(edge, f"the schema's {edge.type} goes {side} {' or '.join(allowed)}, not {labels[0]}.")


def _edge_error(edge: Edge, problem: str) -> InputError:
    return InputError(f"relationship {shown(edge.type)} from {shown(edge.start)} to {shown(edge.end)}: {problem}")


def _choices(given: str, names: dict[str, Any]) -> str:
    from difflib import get_close_matches

    by_capitals = {name.upper(): name for name in names}
    if near := get_close_matches(str(given)[:100].upper(), by_capitals, 1, 0.8):
        return f"Did you mean {by_capitals[near[0]]!r}?"
    return f"The schema has {', '.join(names)}. For a graph of your own, see `qa schema draft` and --schema."


def _check_name(text: str) -> None:
    if not isinstance(text, str) or not text or "\0" in text:
        raise InputError("an id or a label must be text that is not empty and has no NUL character.")
    _check_text(text)


def _check_text(text: str) -> None:
    if not text.isascii() and _SURROGATE.search(text):
        raise InputError("its text is not valid Unicode.")


def _check_values(properties: Properties, depth: int = 0) -> None:
    for key, value in properties.items():
        if not isinstance(key, str):
            raise InputError(f"the property name {shown(key)} is not text.")
        if not key.isascii():
            _check_text(key)
        if type(value) is not str or not value.isascii():
            _check_value(key, value, depth)


def _check_value(key: str, value: Any, depth: int) -> None:
    if isinstance(value, str):
        _check_text(value)
    elif depth > DEEPEST_NESTING:
        raise InputError(f"{shown(key)} is nested more than {DEEPEST_NESTING} deep.")
    elif isinstance(value, list | tuple):
        for item in value:
            _check_value(key, item, depth + 1)
    elif isinstance(value, dict):
        _check_values(value, depth + 1)
    elif not (value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))):
        raise InputError(f"{shown(key)} is {shown(value)}, which JSON cannot hold.")


def _check_type(key: str, value: Any, kind: str) -> None:
    """Filters compare stored values as they are, so one of another type would give a wrong answer."""
    if kind == "number":
        if type(value) not in (int, float):
            raise InputError(f"{shown(key)} must be a number, without quotes, not {shown(value)}.")
    elif not is_date(value):
        raise InputError(f'{shown(key)} must be an ISO date in quotes, such as "2024-03-31", not {shown(value)}.')


def is_date(value: Any) -> bool:
    return isinstance(value, str) and _is_iso_date(value)


@lru_cache(maxsize=4096)
def _is_iso_date(text: str) -> bool:
    found = _ISO_DATE.fullmatch(text)
    if found is None:
        return False
    try:
        date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
    except ValueError:
        return False
    return True
