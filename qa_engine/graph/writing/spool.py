"""The records of a load, validated and set aside in a temporary file until all of them are known to be good."""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import Generic, Self, TypeVar

import msgspec

from qa_engine.errors import InputError, QAError
from qa_engine.graph.records import Edge, EdgeKey, Node, Properties, Record
from qa_engine.graph.server.graph import BATCH_SIZE
from qa_engine.graph.storage.stored import known_labels, name_of
from qa_engine.graph.writing.validation import check_edge, check_ends, check_node, is_computed, shown
from qa_engine.schema import Schema

IN_MEMORY_BYTES = 4 * 2**20
_canonical = msgspec.json.Encoder(order="deterministic").encode

# Plain tuples, which pickle several times faster than records. The first item is the line number, or 0.
_NodeRow = tuple[int, str, tuple[str, ...], Properties]
_EdgeRow = tuple[int, str, str, str, Properties]
Row = TypeVar("Row")


class _Pile(Generic[Row]):
    """Rows in batches. Only this process writes and reads the file, which has no name."""

    def __init__(self) -> None:
        self.count = 0
        self._file = SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        self._last: list[Row] = []

    def add(self, row: Row) -> None:
        self._last.append(row)
        self.count += 1
        if len(self._last) == BATCH_SIZE:
            try:
                pickle.dump(self._last, self._file, pickle.HIGHEST_PROTOCOL)
                self._file.flush()
            except OSError as error:
                raise QAError(f"Cannot use the temporary folder (TMPDIR): {error.strerror}. Nothing changed.") from None
            self._last = []

    def batches(self) -> Iterator[list[Row]]:
        self._file.seek(0)
        for _ in range(self.count // BATCH_SIZE):
            yield pickle.load(self._file)
        if self._last:
            yield self._last

    def close(self) -> None:
        with suppress(OSError):  # It flushes again what a full disk refused.
            self._file.close()


class Spool:
    """Keeps only ids and digests in memory.

    Without `strict`, values and relationships are taken as they are: what a tenant held, a restore must accept.
    """

    def __init__(self, schema: Schema, *, strict: bool = True) -> None:
        self.schema = schema
        self.labels: dict[str, tuple[str, ...]] = {}
        self.unknown_labels: Counter[str] = Counter()
        self._strict = strict
        self._nodes, self._edges = _Pile[_NodeRow](), _Pile[_EdgeRow]()
        self._first_lines: dict[str, tuple[int, int]] = {}
        self._shared_labels: dict[tuple[str, ...], tuple[str, ...]] = {}
        self._edge_hashes: set[int] = set()
        self._repeats: dict[EdgeKey, _EdgeRow] = {}
        self._unseen_ends: set[str] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._nodes.close()
        self._edges.close()

    @property
    def node_count(self) -> int:
        return self._nodes.count

    @property
    def edge_count(self) -> int:
        return self._edges.count

    @property
    def repeated_edges(self) -> int:
        return len(self._repeats)

    def fill(self, records: Iterable[tuple[int, Record]]) -> None:
        for line, record in records:
            try:
                if isinstance(record, Node):
                    self._add_node(line, record)
                elif not is_computed(record, self.schema):
                    self._add_edge(line, record)
            except InputError as error:
                raise _at(line, error) from None

    def outside_ends(self) -> set[str]:
        """The ids that edges name and no node here has."""
        return self._unseen_ends - self.labels.keys()

    def check_ends(self, stored: dict[str, tuple[str, ...]]) -> None:
        """Check the edges that came before their nodes, given the labels of the stored `outside_ends`."""
        if not self._unseen_ends:
            return
        for rows in chain(self._edges.batches(), [self._repeats.values()]):
            for line, start, kind, end, _ in rows:
                try:
                    ends = (self.labels.get(start) or stored.get(start), self.labels.get(end) or stored.get(end))
                    self._check_ends(Edge(start, kind, end), *ends)
                except InputError as error:
                    raise _at(line, error) from None

    def node_batches(self) -> Iterator[list[Node]]:
        for rows in self._nodes.batches():
            yield [Node(node_id, labels, properties) for _, node_id, labels, properties in rows]

    def edge_batches(self) -> Iterator[list[Edge]]:
        """Each edge once, with the properties of its repeats merged in."""
        repeats = {key: row[4] for key, row in self._repeats.items()}
        for rows in self._edges.batches():
            edges = [Edge(start, kind, end, properties) for _, start, kind, end, properties in rows]
            for edge in edges if repeats else ():
                edge.properties = edge.properties | repeats.pop(edge.key, {})
            yield edges
        if repeats:  # These only shared a hash with an earlier edge.
            yield [Edge(*key, properties) for key, properties in repeats.items()]

    def _add_node(self, line: int, node: Node) -> None:
        known = () if self._strict else known_labels(node.labels, self.schema)
        if not known or name_of(node, self.schema) is None:
            known = check_node(node, self.schema)
        digest = hash(_canonical((node.labels, node.properties)))
        first_line, first_digest = self._first_lines.setdefault(node.id, (line, digest))
        if digest != first_digest:
            raise InputError(f"node {shown(node.id)}: a different node has that id{_on(first_line)}.")
        if node.id not in self.labels:
            self.labels[node.id] = self._shared_labels.setdefault(known, known)
            self._nodes.add((line, node.id, node.labels, node.properties))
            if len(known) < len(node.labels):
                self.unknown_labels.update(label for label in node.labels if label not in known)

    def _add_edge(self, line: int, edge: Edge) -> None:
        if self._strict:
            check_edge(edge, self.schema)
        start, end = self.labels.get(edge.start), self.labels.get(edge.end)
        if start and end:
            self._check_ends(edge, start, end)
        else:
            self._unseen_ends.update((edge.start, edge.end))
        key = edge.key
        if (digest := hash(key)) in self._edge_hashes:
            earlier = self._repeats[key][4] if key in self._repeats else {}
            self._repeats[key] = (line, *key, earlier | edge.properties)
        else:
            self._edge_hashes.add(digest)
            self._edges.add((line, *key, edge.properties))

    def _check_ends(self, edge: Edge, start: tuple[str, ...] | None, end: tuple[str, ...] | None) -> None:
        if self._strict or start is None or end is None:
            check_ends(edge, start, end, self.schema)


def _on(line: int) -> str:
    return f" on line {line}" if line else ""


def _at(line: int, error: InputError) -> InputError:
    return InputError(f"line {line}: {error}") if line else error
