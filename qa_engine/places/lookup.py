"""Fetches the things of a repository by their index entries."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import LONGEST_KEY

# More than fit a question's choices, so that a name that is cut off is still known to be ambiguous.
MOST_PLACES = 300
_COLUMNS = (
    "[n._id, n._label, n.name, n.source, n.url, n.path, n.repository, n.aliases, n.commit, n.head IS NOT NULL, "
    "outdegree(n, 'HAS_DECISION') > 0]"
)
# Each gives one row, as a server may cap rows.
_BY_ENTRY = (
    "UNWIND ${0} AS entry CALL {{ WITH entry MATCH (n:Entity) WHERE entry IN n._{0} RETURN n LIMIT $most }} "
    "RETURN '{0}' AS kind, collect([entry, {1}]) AS found"
)
_REPOSITORIES = (
    f"MATCH (n:Project) WHERE n.head IS NOT NULL RETURN 'repositories' AS kind, collect(['', {_COLUMNS}]) AS found"
)
_LOOK_UP = " UNION ALL ".join([_BY_ENTRY.format("keys", _COLUMNS), _BY_ENTRY.format("words", _COLUMNS), _REPOSITORIES])


class Place(msgspec.Struct, frozen=True):
    node: EvidenceNode
    path: str
    repository: str
    aliases: tuple[str, ...]
    commit: str
    is_repository: bool
    has_decisions: bool

    @property
    def label(self) -> str:
        return self.node.label


class Entries(msgspec.Struct):
    keys: dict[str, list[Place]]
    words: dict[str, list[Place]]
    repositories: list[Place]


def look_up(tenant: Tenant, keys: Collection[str], words: Collection[str] = (), most: int = MOST_PLACES) -> Entries:
    asked = {
        name: sorted(x for x in each if len(x) <= LONGEST_KEY) for name, each in (("keys", keys), ("words", words))
    }
    found: dict[str, dict[str, list[Place]]] = defaultdict(lambda: defaultdict(list))
    for kind, rows in tenant.read(_LOOK_UP, {**asked, "most": most}):
        for entry, columns in sorted(rows, key=lambda row: row[1][0]):
            found[kind][entry].append(_place(*columns))
    return Entries(found["keys"], found["words"], found["repositories"][""])


def _place(node_id: str, label: str, name: Any, source: Any, url: Any, *rest: Any) -> Place:
    path, repository, aliases, commit, *flags = rest
    node = EvidenceNode(node_id, label, str(name), source, url)
    return Place(node, path or "", repository or "", tuple(aliases or ()), commit or "", *flags)
