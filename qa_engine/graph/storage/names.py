"""The one look-up of nodes by their index entries: in the graph, or in a copy that the process holds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import Any, Literal

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.graph.server.graph import Graph
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.place_keys import is_ownership_rule
from qa_engine.naming import LONGEST_KEY, node_key
from qa_engine.schema import Schema

Field = Literal["_keys", "_words"]  # whole names, and their parts
NODE_COLUMNS = "n._id, n._label, n.name, n.source, n.url"  # what `evidence_node` takes
_ALL, _MOST_SORTED = 1_000_000, 500


class Entry(msgspec.Struct, frozen=True, cache_hash=True, gc=False):
    """A node, with the short properties that tell it from others of its name."""

    node: EvidenceNode
    labels: tuple[str, ...]
    aliases: tuple[str, ...]
    status: Any
    kind: Any
    pattern: Any
    repository: Any
    path: Any
    head: Any
    commit: Any
    date: Any
    author: Any
    ecosystem: Any
    version: Any

    def goes_by_name(self, schema: Callable[[], Schema]) -> bool:
        """A repository's ownership rule is reached by a path instead: a later rule may override it."""
        is_rule = is_ownership_rule(self.node.label, self.kind, self.pattern, self.repository)
        return not (is_rule and schema().has_repositories)


_COLUMNS = ", ".join([NODE_COLUMNS, "labels(n)", *(f"n.{name}" for name in Entry.__struct_fields__[2:])])
_ENTRIES = "coalesce(n._keys, []), coalesce(n._words, [])"
# The index has an order of its own. Of any likely number of nodes, this keeps those that a held copy would.
_FIRST = "WITH n LIMIT $seen RETURN n ORDER BY id(n) LIMIT $most"
# Each gives one row, as a server may cap rows.
_HOLDERS = (
    "UNWIND $entries AS entry CALL {{ WITH entry MATCH (n:Entity) WHERE entry IN n.{} "
    f"{_FIRST} }}}} RETURN collect([entry, {_COLUMNS}])"
)
# The list test is projected first: in a WHERE of its own, FalkorDB silently matches nothing.
_HOLDERS_OF_ALL = (
    "UNWIND $groups AS g WITH g[0] AS number, g[1] AS first, g[2] AS second, g[3] AS rest "
    "CALL { WITH first, second, rest MATCH (n:Entity) WHERE first IN n._words AND second IN n._words "
    "WITH n, size([word IN rest WHERE NOT word IN n._words]) AS lacking WHERE lacking = 0 "
    f"{_FIRST} }} RETURN collect([number, {_COLUMNS}])"
)


def evidence_node(node_id: str, label: str, name: Any, source: Any, url: Any) -> EvidenceNode:
    return EvidenceNode(node_id, label, str(name), as_text(source), as_text(url))


def as_text(value: object) -> str | None:
    return value if isinstance(value, str) else None


def _entry(columns: Sequence[Any]) -> Entry:
    labels, aliases, *rest = columns[5:]
    aliases = tuple(map(str, aliases)) if isinstance(aliases, list) else ()
    scalars = [None if type(value) is list else value for value in rest] if list in map(type, rest) else rest
    return Entry(evidence_node(*columns[:5]), tuple(labels), aliases, *scalars)


def _limits(most: int) -> dict[str, int]:
    return {"most": most, "seen": max(most, _MOST_SORTED)}


def _in_order(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.node.id)


class Names:
    """Asks the graph's own indexes. Lists are in order of id; of more nodes than `most`, the first stored are kept."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def holders(self, field: Field, entries: Iterable[str], most: int = _ALL) -> dict[str, list[Entry]]:
        """For each entry that some node has, those nodes."""
        found: dict[str, list[Entry]] = defaultdict(list)
        if asked := sorted({entry for entry in entries if len(entry) <= LONGEST_KEY}):
            for entry, *columns in self._collect(_HOLDERS.format(field), {"entries": asked, **_limits(most)}):
                found[entry].append(_entry(columns))
        return {entry: _in_order(found[entry]) for entry in sorted(found)}

    def holders_of_all(self, groups: Sequence[Sequence[str]], most: int) -> list[list[Entry]]:
        """For each group of words, the nodes that have them all."""
        found: list[list[Entry]] = [[] for _ in groups]
        rows = [[number, words[0], words[-1], list(words[1:-1])] for number, words in enumerate(groups)]
        for number, *columns in self._collect(_HOLDERS_OF_ALL, {"groups": rows, **_limits(most)}):
            found[number].append(_entry(columns))
        return list(map(_in_order, found))

    def entries(self, ids: Collection[str]) -> dict[str, Entry]:
        return {row[0]: _entry(row) for row in self._by_id(ids, _COLUMNS)}

    def nodes(self, ids: Collection[str]) -> dict[str, EvidenceNode]:
        return {row[0]: evidence_node(*row) for row in self._by_id(ids, NODE_COLUMNS)}

    def _by_id(self, ids: Collection[str], columns: str) -> list[list[Any]]:
        keys = sorted(map(node_key, ids))
        return self._collect(f"{reading.MATCH_NODES} RETURN collect([{columns}])", {"keys": keys}) if keys else []

    def _collect(self, cypher: str, parameters: dict[str, Any]) -> list[list[Any]]:
        rows: list[list[Any]] = self._graph.read(cypher, parameters)[0][0]
        return rows


class HeldNames(Names):
    """All of a graph's entries, read at once. A node stays packed until it is asked for, at a third of the size."""

    def __init__(self, graph: Graph, most_bytes: int) -> None:
        """Reading stops once `size` is past `most_bytes`."""
        super().__init__(graph)
        self.size = 0  # bytes, roughly
        self._nodes: dict[str, Entry | bytes] = {}
        self._holders: dict[Field, dict[str, list[str]]] = {"_keys": {}, "_words": {}}
        for keys, words, *columns in reading.columns_of_all_nodes(graph, f"{_ENTRIES}, {_COLUMNS}"):
            self._nodes[columns[0]] = packed = msgspec.msgpack.encode(columns)
            for holders, entries in zip(self._holders.values(), (keys, words), strict=True):
                for entry in entries:
                    holders.setdefault(entry, []).append(columns[0])
            self.size += 2 * len(packed) + 100 * (2 + len(keys) + len(words))
            if self.size > most_bytes:
                break

    def holders(self, field: Field, entries: Iterable[str], most: int = _ALL) -> dict[str, list[Entry]]:
        holders = self._holders[field]
        return {entry: self._sorted(holders[entry][:most]) for entry in sorted(holders.keys() & entries)}

    def holders_of_all(self, groups: Sequence[Sequence[str]], most: int) -> list[list[Entry]]:
        found = []
        for words in groups:
            fewest, *others = sorted((self._holders["_words"].get(word, ()) for word in words), key=len)
            shared = set(fewest).intersection(*others)
            found.append(self._sorted(islice((key for key in fewest if key in shared), most)))
        return found

    def entries(self, ids: Collection[str]) -> dict[str, Entry]:
        return {key: self._unpacked(key) for key in ids if key in self._nodes}

    def nodes(self, ids: Collection[str]) -> dict[str, EvidenceNode]:
        return {key: self._unpacked(key).node for key in ids if key in self._nodes}

    def _sorted(self, ids: Iterable[str]) -> list[Entry]:
        return list(map(self._unpacked, sorted(ids)))

    def _unpacked(self, node_id: str) -> Entry:
        found = self._nodes[node_id]
        if isinstance(found, bytes):
            found = self._nodes[node_id] = _entry(msgspec.msgpack.decode(found))
        return found
