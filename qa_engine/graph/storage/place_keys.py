"""The index entries of paths, packages, libraries, releases and commits.

Each starts with a mark that no ordinary name's key has, so that thousands of them take no word from other names.
Stored tenants depend on every function here.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from qa_engine.naming import LONGEST_KEY, name_key, stem, words_of

WHOLE, ENDING, STEM, WORD, CITED = "//", "/", "/.", "/", "/#"
LABELS = frozenset({"Folder", "File", "Library", "Release", "Commit"})
SHORT_HASH = 7
_MOST_SEGMENTS = 6  # of an ending; a longer one is looked up by its last six

_SEPARATOR = re.compile(r"[/:]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_MAJOR_VERSION = re.compile(r"[/.]v\d+$")  # Go writes it after a module's name


def is_place(label: str, properties: Mapping[str, Any]) -> bool:
    if label == "Project":
        return "manifest" in properties and "ecosystem" in properties
    return label in LABELS


def is_ownership_rule(label: str, kind: object, pattern: object, repository: object) -> bool:
    """As an import writes one, or as a Project the way that the first release did."""
    return kind == "rule" and pattern is not None and repository is not None and label in ("Rule", "Project")


def segments_of(name: str) -> list[str]:
    return [
        segment
        for segment in _SEPARATOR.split(name)
        if (segment[:1].isalnum() and segment.isascii()) or name_key(segment)
    ]


def ending_key(segments: list[str]) -> str:
    return ENDING + name_key("/".join(segments[-_MOST_SEGMENTS:]))


def stems_of(text: str) -> list[str]:
    """
    >>> stems_of("HTTPServer-exporters")
    ['http', 'server', 'export']
    """
    return [stem(word) for word in words_of(_HUMP.sub(" ", text))]


def without_extension(file_name: str) -> str:
    return file_name.rpartition(".")[0] or file_name


def spellings(label: str, name: str, aliases: list[str], path: str) -> list[str]:
    """All that a thing is called in full."""
    names = [name, *aliases, path]
    if label == "Release":
        return [name, re.sub(r"\bv(?=\d)", "", name)]
    if label in ("Project", "Library"):
        names += [_MAJOR_VERSION.sub("", each) for each in names]
    return list(dict.fromkeys(filter(None, names)))


def index_entries(label: str, properties: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """A node's `_keys` and `_words`, from its stored properties."""
    if label == "Commit":
        cited = properties.get("references")
        keys = {CITED + name_key(str(each)) for each in (cited if isinstance(cited, list) else ())}
        return _fitting({*keys, WHOLE + str(properties.get("commit", ""))[:SHORT_HASH]}), []
    name = str(properties["name"])
    names = spellings(label, name, properties.get("aliases", []), str(properties.get("path", "")))
    keys = {key for each in names for key in _keys(each)}
    last = [segment for each in names for segment in segments_of(each)[-1:]]
    if label == "File":
        keys.update(STEM + name_key(without_extension(segment)) for segment in last)
    words = {WORD + word for segment in last for word in stems_of(segment)} if label in ("Project", "Folder") else set()
    return _fitting(keys), _fitting(words)


def _keys(name: str) -> Iterator[str]:
    yield WHOLE + name_key(name)
    segments = segments_of(name)
    for length in range(1, min(len(segments), _MOST_SEGMENTS) + 1):
        yield ending_key(segments[-length:])


def _fitting(entries: set[str]) -> list[str]:
    return sorted(entry for entry in entries if len(entry) <= LONGEST_KEY)
