"""Adds to a user's schema what a later draft has and it lacks, and changes nothing that the user wrote."""

import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit

Path = tuple[str, ...]


def with_additions(own: str, drafted: str) -> tuple[str, list[str]]:
    """The schema's text, and the keys that were added to it."""
    document, added = tomlkit.parse(own), []
    for path, value in _lacking(tomllib.loads(own), tomllib.loads(drafted)):
        table: Any = document
        for key in path[:-1]:
            table = table.setdefault(key, {})
        table[path[-1]] = value
        added.append(".".join(path))
    return (tomlkit.dumps(document) if added else own), added


def without_source(own: str, drafted: str) -> list[str]:
    """The properties that a schema gives to a drafted label, and that the draft does not have."""
    labels, tables = tomllib.loads(own).get("labels", {}), tomllib.loads(drafted).get("labels", {})
    return [
        f"{name}.{key}"
        for name, table in tables.items()
        for key in labels.get(name, {}).get("properties", {})
        if key not in (*table.get("properties", {}), table.get("name_property", "name"))
    ]


def _lacking(own: dict[str, Any], drafted: dict[str, Any]) -> Iterator[tuple[Path, Any]]:
    for section in ("labels", "relationships"):
        for name, table in drafted.get(section, {}).items():
            held = own.get(section, {}).get(name)
            if held is None:
                yield (section, name), table
                continue
            for end in ("from", "to"):
                if more := [label for label in table.get(end, ()) if label not in held.get(end, ())]:
                    yield (section, name, end), [*held.get(end, ()), *more]
            for key, spec in table.get("properties", {}).items():
                if key not in held.get("properties", {}) and key != held.get("name_property"):
                    yield (section, name, "properties", key), spec
