"""The part of a tenant that an import bears on. It is found through indexes, so its size follows the source's."""

from collections.abc import Iterable, Iterator
from typing import Any

from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.graph.server.graph import Graph, batches
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.stored import node_from_stored, properties_from_stored
from qa_engine.importers.history.bulk import CLAIM, SOURCE
from qa_engine.importers.ledger import Ledger, decode
from qa_engine.marks import LEDGER, MENTIONING, mark
from qa_engine.naming import node_key

# Up to this many phrases, the server picks the texts that may hold one.
MOST_PHRASES_ASKED = 25
MOST_NAMESAKES = 200

_NAMING = ("name", "aliases", "kind", "pattern", "email", "source")
_OUTLINE = f"[n._id, n._label, {', '.join(f'n.{key}' for key in _NAMING)}]"


class Stored:
    """`graph` is None for a tenant that does not exist yet."""

    def __init__(self, graph: Graph | None) -> None:
        self.nodes: dict[str, Node] = {}
        self.ledgers: dict[str, Ledger] = {}
        self._graph = graph
        self._sought: set[tuple[str, str]] = set()

    def base(self, node_id: str) -> dict[str, Any] | None:
        """What a node holds in its own right, or None if imports made it."""
        if node_id in self.ledgers:
            return self.ledgers[node_id].base
        return dict(self.nodes[node_id].properties) if node_id in self.nodes else None

    def load(self, ids: Iterable[str]) -> list[str]:
        """Each of these methods returns the ids of the nodes that it adds."""
        wanted = sorted(set(ids) - self.nodes.keys()) if self._graph else []
        query = f"{reading.MATCH_NODES} RETURN collect(properties(n))"
        added = []
        for node in map(node_from_stored, self._each(query, list(map(node_key, wanted)))):
            self.nodes[node.id] = node
            added.append(node.id)
            if LEDGER in node.properties:
                self.ledgers[node.id] = decode(node)
        return sorted(added)

    def load_marked(self, kind: str, values: Iterable[str]) -> list[str]:
        marks = [mark(kind, value) for value in self._unsought(kind, values)]
        return self.load(self._each(f"{_having('_marks')} RETURN collect(DISTINCT n._id)", marks))

    def load_named(self, labels: Iterable[str], name_keys: Iterable[str]) -> list[str]:
        is_wanted = " OR ".join(f"n:{label}" for label in labels)
        query = f"{_having('_keys')} WHERE {is_wanted} RETURN collect(DISTINCT n._id)"
        return self.load(self._each(query, self._unsought("named", name_keys)))

    def load_saying(self, phrases: set[tuple[str, ...]]) -> set[str]:
        """All the nodes, loaded before or not, whose text holds every word of one of the phrases."""
        words = {word: f"w{number}" for number, word in enumerate(sorted({word for each in phrases for word in each}))}
        test, parameters = "n._said IS NOT NULL", {}
        if len(phrases) <= MOST_PHRASES_ASKED:
            each_word = ([f"n._said CONTAINS ${words[word]}" for word in phrase] for phrase in sorted(phrases))
            test = " OR ".join(f"({' AND '.join(tests)})" for tests in each_word)
            parameters = {name: f" {word} " for word, name in words.items()}
        by_word: dict[str, list[tuple[str, ...]]] = {}
        for phrase in phrases:
            by_word.setdefault(max(phrase, key=len), []).append(phrase)
        found = set()
        for label in MENTIONING if phrases else ():
            for at, text in self._collect(
                f"MATCH (n:{label}) WHERE {test} RETURN collect([n._id, n._said])", parameters
            ):
                said = set(text.split())
                if any(said.issuperset(phrase) for word in said & by_word.keys() for phrase in by_word[word]):
                    found.add(at)
        self.load(found)
        return found

    def count(self, label: str) -> int:
        return int(self._graph.read(f"MATCH (n:{label}) RETURN count(n)")[0][0]) if self._graph else 0

    def outlines(self, label: str) -> list[Node]:
        """Nodes with little more than their names."""
        return list(map(_outline, self._collect(f"MATCH (n:{label}) RETURN collect({_OUTLINE})", {})))

    def outlines_having(self, field: str, values: Iterable[str]) -> list[Node]:
        """`field` is one of the name index's."""
        query = (
            f"UNWIND $keys AS key CALL {{ WITH key MATCH (n:Entity) WHERE key IN n.{field} "
            f"RETURN n LIMIT {MOST_NAMESAKES} }} WITH DISTINCT n RETURN collect({_OUTLINE})"
        )
        return list(map(_outline, self._each(query, sorted(values))))

    def existing(self, ids: Iterable[str]) -> set[str]:
        keys = list(map(node_key, ids)) if self._graph else []
        return set(self._each(f"{reading.MATCH_NODES} RETURN collect(n._id)", keys))

    def edges(self, keys: Iterable[EdgeKey]) -> dict[EdgeKey, Edge]:
        keys = (key for key in keys if key[0] in self.nodes and key[2] in self.nodes)
        found = reading.stored_edges(self._graph, keys) if self._graph else {}
        return {key: Edge(*key, properties_from_stored(stored)) for key, stored in found.items()}

    def edges_at(self, ids: Iterable[str], outward_types: Iterable[str] = ()) -> dict[EdgeKey, Edge]:
        """Without the computed ones, and those of records in bulk. Given types, only such ones that start there."""
        keys, types = [node_key(at) for at in ids if at in self.nodes], "|".join(outward_types)
        outward = f"(n)-[e{':' + types if types else ''}]->(m) WHERE (m.{SOURCE} IS NULL OR e.{CLAIM} IS NULL)"
        patterns = {outward: "n._id, type(e), m._id"}
        patterns |= {} if types else {f"(n)<-[e]-(m) WHERE m.{SOURCE} IS NULL": "m._id, type(e), n._id"}
        test = "type(e) <> 'KNOWS_ABOUT' AND m._id IS NOT NULL"
        return {
            (start, type_, end): Edge(start, type_, end, properties_from_stored(stored))
            for pattern, columns in patterns.items()
            for start, type_, end, stored in self._each(
                f"{reading.MATCH_NODES} MATCH {pattern} AND {test} RETURN collect([{columns}, properties(e)])", keys
            )
        }

    def _unsought(self, kind: str, values: Iterable[str]) -> list[str]:
        new = {(kind, value) for value in values} - self._sought if self._graph else set()
        self._sought |= new
        return sorted(value for _, value in new)

    def _each(self, query: str, keys: list[str]) -> Iterator[Any]:
        for batch in batches(keys):
            yield from self._collect(query, {"keys": batch})

    def _collect(self, query: str, parameters: dict[str, Any]) -> list[Any]:
        return self._graph.collect(query, parameters) if self._graph else []


def _having(field: str) -> str:
    return f"UNWIND $keys AS key MATCH (n:Entity) WHERE key IN n.{field} WITH n"


def _outline(row: list[Any]) -> Node:
    node_id, label, *values = row
    return Node(node_id, (label,), {key: each for key, each in zip(_NAMING, values, strict=True) if each is not None})
