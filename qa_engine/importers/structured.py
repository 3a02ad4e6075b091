"""JSON and YAML, read with line numbers and within limits."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from qa_engine.errors import InputError

DEEPEST_YAML = 100
DEEPEST_RICH_TEXT = 100
MOST_ALIASED_VALUES = 100_000

_TOO_DEEP = f"YAML is nested past the limit of {DEEPEST_YAML} levels."
_SPACE = re.compile(r"\s*")
_YAML_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class LimitError(InputError):
    """YAML that may be valid, but is too costly to read."""


class Mapping(dict[str, Any]):
    """A YAML mapping that knows where it and its keys stand."""

    def __init__(self, line: int = 0) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}
        self.repeated: set[str] = set()  # the keys that it gives twice, of which the later value is kept


def text_in(value: Any, *keys: str) -> str:
    """The text or whole number at a path of keys, and "" for anything else."""
    value = value_in(value, *keys)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


def value_in(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def list_in(value: Any, *keys: str) -> list[Any]:
    """The list at a path of keys. A single value counts as a list of one."""
    value = value_in(value, *keys)
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def rich_text(value: Any, depth: int = 0) -> str:
    """The words of a tree of formatted text, such as Slack's blocks and Atlassian's documents."""
    if isinstance(value, list) and depth < DEEPEST_RICH_TEXT:
        is_line = any(text_in(each, "type") == "text" for each in value)
        return ("" if is_line else "\n").join(filter(None, (rich_text(each, depth + 1) for each in value)))
    if isinstance(value, dict) and depth < DEEPEST_RICH_TEXT:
        if text_in(value, "type") == "hardBreak":
            return "\n"
        return rich_text([value.get(key) for key in ("text", "fields", "elements", "content", "attrs")], depth + 1)
    return value if isinstance(value, str) else ""


@dataclass(frozen=True)
class InvalidLine:
    message: str


def json_items(text: str, shown: str) -> Iterator[tuple[int, Any]]:
    """The items of one array, of several in a row or of JSON Lines, each with its line.

    Only in JSON Lines can reading go on past an invalid item, which is then given as an `InvalidLine`.
    """
    lines = (
        [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()] if _is_lines(text) else []
    )
    if sum(line[0] == "{" and line.rstrip()[-1] == "}" for _, line in lines) * 2 < max(len(lines), 1) or len(lines) < 2:
        yield from _json_values(text, shown, 1)
        return
    for number, line in lines:
        try:
            yield from list(_json_values(line, shown, number))
        except InputError as error:
            yield number, InvalidLine(str(error))


def _is_lines(text: str) -> bool:
    return not text.lstrip().startswith("[") and re.search(r'^\{[ ]*"', text[:1_000_000], re.MULTILINE) is not None


def _json_values(text: str, shown: str, first_line: int) -> Iterator[tuple[int, Any]]:
    decode = json.JSONDecoder(strict=False).raw_decode
    line, counted = first_line, 0

    def after_space(start: int) -> int:
        found = _SPACE.match(text, start)
        return found.end() if found else start

    at = after_space(0)
    if at == len(text):
        raise InputError(f"{shown}, line 1: the file is empty.")
    in_array = False
    try:
        while at < len(text) or in_array:
            if text.startswith("]" if in_array else "[", at):
                in_array = not in_array
                at = after_space(at + 1)
                continue
            line, counted = line + text.count("\n", counted, at), at
            item, at = decode(text, at)
            at = after_space(at)
            if in_array and text.startswith(",", at):
                at = after_space(at + 1)
            elif in_array and not text.startswith("]", at):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, at)
            yield line, item
    except json.JSONDecodeError as error:
        raise InputError(
            f"{shown}, line {error.lineno + first_line - 1}: this is not valid JSON ({error.msg})."
        ) from None
    except RecursionError:
        raise InputError(f"{shown}, line {line}: JSON is nested past the limit of about 1,000 levels.") from None
    except ValueError:
        raise InputError(f"{shown}, line {line}: a number has too many digits.") from None


@dataclass
class _Open:
    value: Mapping | list[Any]
    anchor: str | None
    size: int = 1
    key: str | None = None


def yaml_documents(text: str, shown: str, first_line: int = 1) -> list[Any]:
    """Built from the parser's events: no tag is acted on, and `no`, `010` and dates stay the text that they are."""
    documents: list[Any] = []
    anchors: dict[str | None, tuple[Any, int]] = {}
    stack: list[_Open] = []
    aliased = 0
    for event in _yaml_events(text, shown, first_line):
        line = event.start_mark.line + first_line
        value: Any
        if isinstance(event, yaml.CollectionStartEvent):
            if len(stack) == DEEPEST_YAML:
                raise LimitError(f"{shown}, line {line}: {_TOO_DEEP}")
            stack.append(_Open(Mapping(line) if isinstance(event, yaml.MappingStartEvent) else [], event.anchor))
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            closed = stack.pop()
            value, size = anchors[closed.anchor] = closed.value, closed.size
        elif isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("", "~", "null", "Null", "NULL")
            value, size = anchors[event.anchor] = None if is_null else event.value, 1
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InputError(f"{shown}, line {line}: the alias *{event.anchor} has no anchor before it.")
            value, size = anchors[event.anchor]
            if (aliased := aliased + size) > MOST_ALIASED_VALUES:
                raise LimitError(
                    f"{shown}, line {line}: YAML aliases expand past the limit of {MOST_ALIASED_VALUES:,} values."
                )
        else:
            continue
        if stack:
            _put(stack[-1], value, size, line)
        else:
            documents.append(value)
    return documents


def _put(parent: _Open, value: Any, size: int, line: int) -> None:
    parent.size += size
    if isinstance(parent.value, list):
        parent.value.append(value)
    elif parent.key is None:
        parent.key = value if isinstance(value, str) else ""
        if parent.key in parent.value.lines:
            parent.value.repeated.add(parent.key)
        parent.value.lines[parent.key] = line
    else:
        if parent.key != "<<":
            parent.value[parent.key] = value
        else:
            for merged in list_in(value):
                if isinstance(merged, dict):
                    parent.value.update(merged | parent.value)
        parent.key = None


def _yaml_events(text: str, shown: str, first_line: int) -> Iterator[Any]:
    try:
        yield from yaml.parse(text, _YAML_PARSER)
    except yaml.MarkedYAMLError as error:
        line = (error.problem_mark.line if error.problem_mark else 0) + first_line
        if "nesting" in str(error.problem):
            raise LimitError(f"{shown}, line {line}: {_TOO_DEEP}") from None
        raise InputError(f"{shown}, line {line}: this is not valid YAML ({error.problem}).") from None
    except (yaml.YAMLError, UnicodeError) as error:
        line = text.encode(errors="replace").count(b"\n", 0, getattr(error, "position", 0)) + first_line
        raise InputError(f"{shown}, line {line}: a character that YAML does not allow.") from None
