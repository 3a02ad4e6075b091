"""Reads a schema file into the model. Every fault is reported with its key."""

import codecs
import difflib
import tomllib
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from qa_engine.errors import InputError
from qa_engine.grammar_files import grammar_file
from qa_engine.schema.checks import SchemaFault, check_schema
from qa_engine.schema.model import Filter, Label, Property, Relationship, Schema, Size, Table, Words

BUILT_IN = "company"
MEMORY_FILES = ("memory.toml", "lessons.toml")
LARGEST_FILE = 1_000_000
_LABEL_SECTIONS: dict[str, type[Table]] = {"properties": Property, "filters": Filter, "sizes": Size}

Document = dict[str, Any]
T = TypeVar("T")


class _TopLevel(Table, frozen=True, kw_only=True):
    extends: str | None = None
    ignore: Words = ()
    prefer: Words = ()
    prefer_after_the: Words = ()
    labels: Document = msgspec.field(default_factory=dict)
    relationships: Document = msgspec.field(default_factory=dict)
    paths: Document = msgspec.field(default_factory=dict)


def read_schema(path: Path | str) -> Schema:
    try:
        with Path(path).open("rb") as file:
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot read the schema: {error.strerror}") from error
    if len(data) > LARGEST_FILE:
        raise InputError(f"{path}: a schema may have {LARGEST_FILE:,} bytes at most")
    try:
        text = data.decode("utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: byte {error.start} is not UTF-8; save the schema as UTF-8") from error
    if not text.strip():
        raise InputError(f"{path}: the schema is empty")
    return parse_schema(text.replace("\r\n", "\n").replace("\r", "\n"), str(path))


@lru_cache(maxsize=64)
def parse_schema(text: str = "", origin: str = "schema") -> Schema:
    """The schema that `text` describes; the empty text stands for the built-in one."""
    try:
        document = tomllib.loads(text) if text else {"extends": BUILT_IN}
        schema = _build(text, document)
        check_schema(schema)
    except (tomllib.TOMLDecodeError, SchemaFault) as error:
        raise InputError(f"{origin}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{origin}: the schema is nested too deeply") from error
    return schema


def _build(text: str, document: Document) -> Schema:
    extends = _convert(document, _TopLevel, "").extends
    if extends not in (None, BUILT_IN):
        raise SchemaFault("extends", f"the only built-in schema is {BUILT_IN!r}, not {extends!r}")
    if extends:
        built_in = packaged_document(f"{BUILT_IN}.toml")
        _refuse_slips(document, built_in)
        document = _merge(built_in, document)
    if not document.get("labels"):
        raise SchemaFault("labels", f'define at least one label, or add extends = "{BUILT_IN}"')
    memory: Document = {}
    for name in MEMORY_FILES:
        memory = _merge(memory, packaged_document(name))
    has_memory = not document["labels"].keys() & memory.get("labels", {}).keys()
    own_labels = set(document["labels"])
    if has_memory:
        document = _with_memory(document, memory)
    top = _convert(document, _TopLevel, "")
    return Schema(
        source=text,
        labels={name: _label(table, f"labels.{name}") for name, table in top.labels.items()},
        relationships=_tables(top.relationships, Relationship, "relationships"),
        paths=_tables(top.paths, Relationship, "paths"),
        ignore=top.ignore,
        prefer=top.prefer,
        prefer_after_the=top.prefer_after_the,
        has_memory=has_memory,
        builtin_labels=frozenset(top.labels.keys() - own_labels),
    )


def _refuse_slips(document: Document, built_in: Document) -> None:
    """Words for a misspelt built-in label would make a new label that no node has."""
    for name, table in document.get("labels", {}).items():
        if name not in built_in["labels"] and isinstance(table, dict) and table.keys() == {"nouns"}:
            for near in difflib.get_close_matches(name, built_in["labels"], 1, 0.85):
                if name not in str(document.get("relationships")) and not name.startswith(near):
                    raise SchemaFault(f"labels.{name}", f"there is no such built-in label; did you mean {near!r}?")


def _with_memory(document: Document, memory: Document) -> Document:
    """Memory may point at any node, which its files write as "*". Ends that this domain lacks are left out."""
    labels = [*document["labels"], *memory.get("labels", {})]
    merged = {**document, "labels": {**document["labels"], **memory.get("labels", {})}}
    merged["ignore"] = [*document.get("ignore", []), *memory.get("ignore", [])]
    for section in ("relationships", "paths"):
        tables = merged[section] = dict(document.get(section, {}))
        for name, table in memory.get(section, {}).items():
            ends = {end: [x for x in labels if x in table[end] or "*" in table[end]] for end in ("from", "to")}
            if name not in tables:
                tables[name] = {**table, **ends}
            elif isinstance(tables[name], dict) and section == "relationships":
                # A type that both use keeps each side's words to its own labels.
                shared = tables[name]
                merged_ends = {end: _merge(shared, ends)[end] for end in ends}
                tables[name] = {**merged_ends, "implied": False, "stands_in": []}
                tables[name] |= {key: shared[key] for key in ("computed", "supersedes") if key in shared}
                own = {f"{name}_IN_DOMAIN": shared, f"{name}_IN_MEMORY": {**table, **ends}}
                document = {**document, "paths": {**document.get("paths", {}), **_as_paths(name, own)}}
    return merged


def _as_paths(relationship: str, tables: Document) -> Document:
    return {name: {**table, "via": [relationship]} for name, table in tables.items()}


def packaged_document(name: str) -> Document:
    return tomllib.loads(grammar_file(name).read_text("utf-8"))


def _merge(base: Document, addition: Document) -> Document:
    merged = dict(base)
    for key, value in addition.items():
        old = merged.get(key)
        if isinstance(old, dict) and isinstance(value, dict):
            merged[key] = _merge(old, value)
        elif isinstance(old, list) and isinstance(value, list):
            merged[key] = [*old, *(item for item in value if item not in old)]
        else:
            merged[key] = value
    return merged


def _label(table: Any, key: str) -> Label:
    # msgspec's errors leave out a dictionary's keys, so inner tables are tried first, one at a time.
    for section, kind in _LABEL_SECTIONS.items():
        if isinstance(table, dict) and isinstance(table.get(section), dict):
            _tables(table[section], kind, f"{key}.{section}")
    return _convert(table, Label, key)


def _tables(tables: Document, kind: type[T], key: str) -> dict[str, T]:
    return {name: _convert(table, kind, f"{key}.{name}") for name, table in tables.items()}


def _convert(table: Any, kind: type[T], key: str) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at `$")
        problem = problem.replace("Object contains unknown field", "unknown key")
        problem = problem.replace("Object missing required field", "missing key")
        raise SchemaFault((key + place.rstrip("`")).lstrip(".") or "top level", problem) from error
