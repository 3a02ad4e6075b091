"""Looks names up in the graph's own indexes, so that a process keeps none and sees every other's writes at once."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from qa_engine.answer import EvidenceNode
from qa_engine.forms.names import ID_MARK, Candidate
from qa_engine.graph.storage.meta import TenantInfo, categories
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import LONGEST_KEY, node_key
from qa_engine.schema.loader import without_repositories

NODE_COLUMNS = "n._id, n._label, n.name, n.source, n.url"  # what `evidence_node` takes
_REPOSITORY_CATEGORIES = (("File", "language"), ("Project", "ecosystem"), ("Rule", "dialect"))
# As an import writes it, or as a Project the way that the first release did. Another graph's rules are just nodes.
_IS_RULE = "n.kind = 'rule' AND n.pattern IS NOT NULL AND n.repository IS NOT NULL AND n._label IN ['Rule', 'Project']"
_NODE = f"{NODE_COLUMNS}, labels(n), n.aliases, {_IS_RULE}, n.status"
_BY_KEY = f"UNWIND $keys AS key MATCH (n:Entity) WHERE key IN n._keys RETURN key, [{_NODE}] AS node"
_BY_ID = f"UNWIND $ids AS key MATCH (n:Entity {{_k: key}}) RETURN '{ID_MARK}' + n._id AS key, [{_NODE}] AS node"
_TOKEN = "MATCH (m:_Meta) RETURN m.token AS key, null AS node"
_BY_WORD = (
    "UNWIND $words AS word CALL { WITH word MATCH (n:Entity) WHERE word IN n._words RETURN n LIMIT $most } "
    f"RETURN word, [{_NODE}]"
)
# The list test is projected first: in a WHERE of its own, FalkorDB silently matches nothing.
_BY_ALL_WORDS = (
    "UNWIND $groups AS g WITH g[0] AS number, g[1] AS first, g[2] AS second, g[3] AS rest "
    "CALL { WITH first, second, rest MATCH (n:Entity) WHERE first IN n._words AND second IN n._words "
    "WITH n, size([word IN rest WHERE NOT word IN n._words]) AS lacking WHERE lacking = 0 RETURN n LIMIT $most } "
    f"RETURN number, [{_NODE}]"
)


def evidence_node(node_id: str, label: str, name: Any, source: Any, url: Any) -> EvidenceNode:
    return EvidenceNode(node_id, label, str(name), as_text(source), as_text(url))


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def as_asked(info: TenantInfo) -> TenantInfo:
    """The words for files, commits and packages count only in a tenant that holds some."""
    if any(info.values.get(category) for category in _REPOSITORY_CATEGORIES):
        return info
    schema = without_repositories(info.schema)
    return replace(info, schema=schema, values={key: info.values[key] for key in categories(schema)})


def _is_rule(columns: list[Any]) -> bool:
    """An ownership rule is reached by a path, not by its name: a later rule may override it."""
    return columns[7] is True


class GraphNames:
    """The planner's NameIndex. `token` tells which schema and values the tenant had at the last `by_key`."""

    def __init__(self, tenant: Tenant) -> None:
        self._tenant = tenant
        self.token: str | None = None
        self.statuses: dict[str, Any] = {}  # of each node that was looked up
        self.whole_paths: dict[str, str] = {}  # for each rule that decided a path, that path with its repository
        self._absent: set[str] = set()

    def by_key(self, keys: Sequence[str], ids: Sequence[str]) -> dict[str, list[Candidate]]:
        parts, parameters = [_TOKEN, _BY_KEY], {"keys": list(keys)}
        if ids:
            parts.append(_BY_ID)
            parameters["ids"] = [node_key(node_id) for node_id in ids]
        found: dict[str, list[Candidate]] = defaultdict(list)
        for key, columns in self._tenant.read(" UNION ALL ".join(parts), parameters):
            if columns is None:
                self.token = key
            elif key.startswith(ID_MARK) or not _is_rule(columns):
                found[key].append(self._candidate(columns))
        return dict(sorted(found.items()))

    def by_id(self, ids: Sequence[str]) -> list[Candidate]:
        found = self.by_key([], ids) if ids else {}
        return [candidate for node_id in ids for candidate in found.get(ID_MARK + node_id, ())]

    def by_word(self, words: Sequence[str], most: int) -> dict[str, list[Candidate]]:
        found: dict[str, list[Candidate]] = defaultdict(list)
        asked = [word for word in words if len(word) <= LONGEST_KEY and word not in self._absent]
        for word, columns in self._tenant.read(_BY_WORD, {"words": asked, "most": most}) if asked else ():
            found[word] += [] if _is_rule(columns) else [self._candidate(columns)]
        self._absent.update(word for word in asked if word not in found)
        return dict(sorted(found.items()))

    def by_all_words(self, groups: Sequence[Sequence[str]], most: int) -> list[list[Candidate]]:
        found: list[list[Candidate]] = [[] for _ in groups]
        rows = [[number, words[0], words[-1], list(words[1:-1])] for number, words in enumerate(groups)]
        for number, columns in self._tenant.read(_BY_ALL_WORDS, {"groups": rows, "most": most}):
            found[number] += [] if _is_rule(columns) else [self._candidate(columns)]
        return found

    def _candidate(self, columns: list[Any]) -> Candidate:
        aliases = columns[6] if isinstance(columns[6], list) else ()
        self.statuses[columns[0]] = columns[8]
        return Candidate(evidence_node(*columns[:5]), tuple(columns[5]), tuple(map(str, aliases)))
