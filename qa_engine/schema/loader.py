"""Reads a schema file into the model. Every fault is reported with its key."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from qa_engine.errors import InputError
from qa_engine.grammar_files import grammar_file
from qa_engine.precompiled import precompiled
from qa_engine.schema.checks import SchemaFault, check_schema
from qa_engine.schema.model import Filter, Label, Property, Relationship, Schema, Size, Table, Words
from qa_engine.text import decode
from qa_engine.toml_text import parse_toml

BUILT_IN = "company"
MEMORY_FILES = ("memory.toml", "lessons.toml")
REPOSITORY_FILE = "repository.toml"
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
    text = decode(data, str(path)).text if data else ""
    if not text.strip():
        raise InputError(f"{path}: the schema is empty")
    return parse_schema(text, str(path))


@lru_cache(maxsize=64)
def parse_schema(text: str = "", origin: str = "schema") -> Schema:
    """The schema that `text` describes; the empty text stands for the built-in one."""
    if not text:
        return _built_in_schema(repositories=True)
    try:
        document = parse_toml(text)
        if document.get("extends"):
            # A schema that has its own meaning for one of these names goes without.
            with suppress(SchemaFault):
                return _build(text, document, repositories=True)
        return _build(text, document, repositories=False)
    except ValueError as error:
        raise InputError(f"{origin}: {error}") from error
    except RecursionError as error:
        raise InputError(f"{origin}: the schema is nested too deeply") from error


@lru_cache(maxsize=64)
def without_repositories(schema: Schema) -> Schema:
    """For asking of a tenant that holds no repository, where "module" and "library" still mean a project."""
    if not schema.source:
        return _built_in_schema(repositories=False)
    return _build(schema.source, parse_toml(schema.source), repositories=False) if schema.has_repositories else schema


@lru_cache
def _built_in_schema(*, repositories: bool) -> Schema:
    name = "schema-with-repositories" if repositories else "schema"
    return precompiled(name, lambda: _build("", {"extends": BUILT_IN}, repositories=repositories))


def _build(text: str, document: Document, *, repositories: bool) -> Schema:
    extends = _convert(document, _TopLevel, "").extends
    if extends not in (None, BUILT_IN):
        raise SchemaFault("extends", f"the only built-in schema is {BUILT_IN!r}, not {extends!r}")
    if extends:
        built_in = packaged_document(f"{BUILT_IN}.toml")
        _refuse_slips(document, built_in)
        document = _merge(_with_repositories(built_in, document) if repositories else built_in, document)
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
    schema = Schema(
        source=text,
        labels={name: _label(table, f"labels.{name}") for name, table in top.labels.items()},
        relationships=_tables(top.relationships, Relationship, "relationships"),
        paths=_tables(top.paths, Relationship, "paths"),
        ignore=top.ignore,
        prefer=top.prefer,
        prefer_after_the=top.prefer_after_the,
        has_memory=has_memory,
        builtin_labels=frozenset(top.labels.keys() - own_labels),
        has_repositories=repositories,
    )
    check_schema(schema)
    return schema


def _with_repositories(built_in: Document, own: Document) -> Document:
    addition = dict(packaged_document(REPOSITORY_FILE))
    withdrawn, shared = addition.pop("withdrawn"), addition.pop("places")
    addition = _merge(addition, {"labels": dict.fromkeys(("Project", "Folder", "File"), shared)})
    for section in ("labels", "relationships", "paths"):
        for name in addition[section].keys() - built_in[section].keys():
            table = own.get(section, {}).get(name)
            if isinstance(table, dict) and (section == "labels" or "from" in table):
                raise SchemaFault(f"{section}.{name}", "the repository schema has this name too")
    return _merge(_without(built_in, withdrawn), addition)


def _without(base: Document, withdrawn: Document) -> Document:
    kept = dict(base)
    for key, value in withdrawn.items():
        kept[key] = _without(base[key], value) if isinstance(value, dict) else [x for x in base[key] if x not in value]
    return kept


def _refuse_slips(document: Document, built_in: Document) -> None:
    """Words for a misspelt built-in label would make a new label that no node has."""
    import difflib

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


@lru_cache
def packaged_document(name: str) -> Document:
    """Shared among callers, so none may change it."""
    return precompiled(name, lambda: parse_toml(grammar_file(name).read_text("utf-8")))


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
