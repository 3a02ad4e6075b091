"""Fetches the things of a repository by their index entries."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property, lru_cache

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.graph.storage.names import Entry, Field, as_text
from qa_engine.graph.storage.place_keys import segments_of, spellings, stems_of, without_extension
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import name_key

# More than fit a question's choices, so that a name that is cut off is still known to be ambiguous.
MOST_PLACES = 300
_MOST_CACHED = 20_000

Stems = frozenset[str]


class Place(msgspec.Struct, frozen=True, dict=True, cache_hash=True):
    """Hundreds may share a word of a question, so what is worked out from a name stays with the place."""

    node: EvidenceNode
    label: str
    path: str
    repository: str
    aliases: tuple[str, ...]
    commit: str
    is_repository: bool

    @cached_property
    def segments(self) -> tuple[str, ...]:
        return segments_in(self.path)

    @cached_property
    def typed_names(self) -> list[tuple[str, ...]]:
        """The keys of the segments of each name."""
        return [keys_in(name) for name in spellings(self.label, self.node.name, list(self.aliases), self.path)]

    @cached_property
    def worded_names(self) -> list[list[Stems]]:
        """The words of the segments of each name. A file's extension is none."""
        path = without_extension(self.path) if self.label == "File" else self.path
        names = spellings(self.label, path if self.label == "File" else self.node.name, list(self.aliases), path)
        return [list(map(stems_in, segments_in(name))) for name in names]

    @cached_property
    def repository_words(self) -> Stems:
        return stems_in(self.repository.rpartition("/")[2])

    @cached_property
    def words(self) -> Stems:
        return self.repository_words.union(*(part for name in self.worded_names for part in name))


@lru_cache(maxsize=_MOST_CACHED)
def stems_in(segment: str) -> Stems:
    return frozenset(stems_of(segment))


key_of = lru_cache(maxsize=_MOST_CACHED)(name_key)


def segments_in(name: str) -> tuple[str, ...]:
    return tuple(segments_of(name))


def keys_in(name: str) -> tuple[str, ...]:
    return tuple(map(key_of, segments_in(name)))


def look_up(tenant: Tenant, field: Field, entries: Collection[str], most: int = MOST_PLACES) -> dict[str, list[Place]]:
    """An entry that nothing has gives an empty list."""
    found = tenant.names.holders(field, entries, most)
    return defaultdict(list, {entry: list(map(_place, holders)) for entry, holders in found.items()})


def repositories_of(tenant: Tenant) -> list[Place]:
    return tenant.kept(_repositories)


def _repositories(tenant: Tenant) -> list[Place]:
    [[ids]] = tenant.read("MATCH (n:Project) WHERE n.head IS NOT NULL RETURN collect(n._id)")
    return [_place(entry) for _, entry in sorted(tenant.names.entries(ids).items())]


@lru_cache(maxsize=_MOST_CACHED)
def _place(entry: Entry) -> Place:
    path, repository, commit = (as_text(value) or "" for value in (entry.path, entry.repository, entry.commit))
    return Place(entry.node, entry.node.label, path, repository, entry.aliases, commit, entry.head is not None)
