"""The tenant's names as the planner asks for them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from qa_engine.forms.names import ID_MARK, Candidate
from qa_engine.graph.storage.names import NODE_COLUMNS as NODE_COLUMNS
from qa_engine.graph.storage.names import Entry
from qa_engine.graph.storage.names import as_text as as_text
from qa_engine.graph.storage.names import evidence_node as evidence_node
from qa_engine.graph.tenant import Tenant


class GraphNames:
    """The planner's NameIndex."""

    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self.statuses: dict[str, Any] = {}  # of each node that was looked up
        self.whole_paths: dict[str, str] = {}  # for each node that stands for a path, that path with its repository
        self._absent: set[str] = set()

    def by_key(self, keys: Sequence[str], ids: Sequence[str]) -> dict[str, list[Candidate]]:
        names = self._tenant.names
        found = {key: named for key, named in self._by_entry(names.holders("_keys", keys)).items() if named}
        found |= {ID_MARK + key: [self._candidate(entry)] for key, entry in names.entries(ids).items()}
        return dict(sorted(found.items()))

    def by_id(self, ids: Sequence[str]) -> list[Candidate]:
        found = self._tenant.names.entries(ids)
        return [self._candidate(found[key]) for key in ids if key in found]

    def by_word(self, words: Sequence[str], most: int) -> dict[str, list[Candidate]]:
        asked = set(words) - self._absent
        found = self._tenant.names.holders("_words", asked, most)
        self._absent |= asked.difference(found)
        return self._by_entry(found)

    def by_all_words(self, groups: Sequence[Sequence[str]], most: int) -> list[list[Candidate]]:
        return list(map(self._named, self._tenant.names.holders_of_all(groups, most)))

    def _by_entry(self, found: Mapping[str, list[Entry]]) -> dict[str, list[Candidate]]:
        return {key: self._named(entries) for key, entries in found.items()}

    def _named(self, entries: Iterable[Entry]) -> list[Candidate]:
        return [self._candidate(x) for x in entries if x.goes_by_name(lambda: self._tenant.info().schema)]

    def _candidate(self, entry: Entry) -> Candidate:
        self.statuses[entry.node.id] = entry.status
        return Candidate(entry.node, entry.labels, entry.aliases)
