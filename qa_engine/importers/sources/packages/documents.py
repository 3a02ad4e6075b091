"""JSON, TOML and YAML manifests, with the line of each key."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.sources.packages.model import Place
from qa_engine.importers.sources.packages.tree import Tree
from qa_engine.importers.structured import Mapping, list_in, text_in, value_in, yaml_documents
from qa_engine.toml_text import parse_toml

Keys = tuple[str, ...]

_JSON_TOKEN = re.compile(r'"((?:[^"\\]|\\.)*+)"(\s*+:)?|[{}\[\]\n]')
_DEEPEST_JSON_KEY = 3
_TOML_PART = r"""(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')"""
_TOML_KEY = re.compile(rf"[ \t]*+(\[*+)[ \t]*+({_TOML_PART}(?:[ \t]*+\.[ \t]*+{_TOML_PART})*+)[ \t]*+([=\]])")
_QUOTED = re.compile(r"""#.*|"((?:[^"\\]|\\.)*+)"|'([^']*+)'""")


@dataclass
class Document:
    file: str
    data: dict[str, Any]
    lines: dict[Keys, int]  # of keys, and in TOML of the strings in a list too

    def text(self, *keys: str) -> str:
        return text_in(self.data, *keys)

    def table(self, *keys: str) -> dict[str, Any]:
        value = value_in(self.data, *keys)
        return value if isinstance(value, dict) else {}

    def strings(self, *keys: str) -> list[str]:
        return [each for each in list_in(self.data, *keys) if isinstance(each, str)]

    def place(self, *keys: str) -> Place:
        """Where a key stands, or failing that the closest key around it."""
        known = (self.lines[keys[:depth]] for depth in range(len(keys), 0, -1) if keys[:depth] in self.lines)
        return Place(self.file, next(known, 1))


def read_json(tree: Tree, file: str) -> Document:
    text = tree.text(file)
    try:
        data = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}: this is not valid JSON ({error.msg}).") from None
    except ValueError:
        raise InputError(f"{file}: a number has too many digits.") from None
    if not isinstance(data, dict):
        raise InputError(f"{file}, line 1: a manifest is a JSON object.")
    return Document(file, data, dict(_json_lines(text)))


def _json_lines(text: str) -> Iterator[tuple[Keys, int]]:
    path: list[str] = []
    line = 1
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in "{[":
            path.append("")
        elif token[0] in "}]":
            path.pop()
        elif token[2] and len(path) <= _DEEPEST_JSON_KEY:
            path[-1] = token[1]
            yield tuple(path), line
        line += token[0].count("\n")


def read_toml(tree: Tree, file: str) -> Document:
    text = tree.text(file)
    try:
        data = parse_toml(text)
    except ValueError as error:
        raise InputError(f"{file}: this is not valid TOML: {error}.") from None
    lines: dict[Keys, int] = {}
    for keys, line in _toml_lines(text):
        for depth in range(1, len(keys) + 1):
            lines.setdefault(keys[:depth], line)
    return Document(file, data, lines)


def _toml_lines(text: str) -> Iterator[tuple[Keys, int]]:
    table: Keys = ()
    key: Keys = ()
    for number, line in enumerate(text.split("\n"), 1):
        found = _TOML_KEY.match(line)
        if found and bool(found[1]) == (found[3] == "]"):
            parts = tuple(part.strip("\"'") for part in re.findall(_TOML_PART, found[2]))
            table, key = (parts, parts) if found[1] else (table, table + parts)
            line = line[found.end() :]
            yield key, number
        for double, single in _QUOTED.findall(line):
            yield (*key, double.replace('\\"', '"') or single), number


def read_yaml(tree: Tree, file: str) -> Mapping:
    first = next(iter(yaml_documents(tree.text(file), file)), None) or Mapping()
    if not isinstance(first, Mapping):
        raise InputError(f"{file}, line 1: a manifest is a YAML mapping.")
    return first
