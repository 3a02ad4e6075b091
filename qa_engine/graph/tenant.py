"""One tenant's graph: what the rest of the engine reads and writes through.

The write path is imported on first use, as a question or a hook's briefing does not need it.
"""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, TypeVarTuple

from qa_engine.budget import unbudgeted
from qa_engine.graph.records import Changes, Edge, EdgeKey, Node, Progress, Properties, Record, no_progress
from qa_engine.graph.server.connection import Connection, ReadOnlyError, TenantBusyError
from qa_engine.graph.server.cypher import Parameters
from qa_engine.graph.server.graph import Graph
from qa_engine.graph.storage import reading
from qa_engine.graph.storage.meta import FORMAT_VERSION, TenantInfo, read_info
from qa_engine.graph.storage.names import Names
from qa_engine.graph.storage.stored import (
    graph_labels,
    label_pattern,
    node_from_stored,
    node_to_stored,
    properties_from_stored,
)

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

# Who holds which tenant's lock. It is per process, so that one thread may use two `Database`s for one server.
_held: set[tuple[int, int, str, str]] = set()


class Tenant:
    """Thread-safe. Get one from `Database.tenant`."""

    is_held = False  # whether it is small enough, and asked often enough, for a fact about every node to be `kept`

    def __init__(self, connection: Connection, name: str, wait: float) -> None:
        self.name = name
        self.graph = Graph(connection, name)
        self.names = Names(self.graph)
        self._wait = wait
        self._info: TenantInfo | None = None

    def read(
        self, cypher: str, params: Parameters | None = None, *, timeout: float | None = None, long: bool = False
    ) -> list[list[Any]]:
        """Run a read-only query that returns scalars, lists and maps, within `timeout` seconds."""
        return self.graph.read(cypher, params, timeout, long=long)

    def info(self, token: str | None = None) -> TenantInfo:
        """Given the `_Meta` node's current token, this costs no round trip unless something has changed."""
        info = self._info
        if info is not None and info.token == token and info.settled and info.format == FORMAT_VERSION:
            return info
        info = self._info = read_info(self.graph, info)
        if not info.settled or info.format < FORMAT_VERSION:
            # With the lock taken, the writer is alive and will see to it. An older format can be read meanwhile.
            with unbudgeted(), suppress(TenantBusyError, ReadOnlyError), self.locked(timeout=0):
                info = read_info(self.graph, info)
                if info.format < FORMAT_VERSION:
                    from qa_engine.graph.writing.migrations import migrate

                    migrate(self.graph, info)
                elif not info.settled:
                    from qa_engine.graph.writing.writer import Writer

                    Writer(self.graph, info, {}).repair()
                info = self._info = read_info(self.graph, info)
        return info

    def kept(self, find: Callable[["Tenant", *Ts], T], *arguments: *Ts) -> T:
        """A fact about the whole tenant, which a `Snapshot` finds once for each revision. No caller may change it."""
        return find(self, *arguments)

    def size(self) -> tuple[int, int]:
        """The number of nodes, and of edges."""
        return reading.size(self.graph)

    def nodes(self, ids: Iterable[str]) -> dict[str, Node]:
        found = reading.stored_nodes(self.graph, ids)
        return {node_id: node_from_stored(stored.properties) for node_id, stored in found.items()}

    def edges(self, keys: Iterable[EdgeKey]) -> dict[EdgeKey, Edge]:
        found = reading.stored_edges(self.graph, keys)
        return {key: Edge(*key, properties_from_stored(stored)) for key, stored in found.items()}

    def records(self) -> Iterator[Record]:
        """Every node and then every edge, in no set order."""
        return reading.all_records(self.graph)

    def apply(
        self,
        nodes: Iterable[Node] = (),
        edges: Iterable[Edge] = (),
        remove_nodes: Iterable[str] = (),
        remove_edges: Iterable[EdgeKey] = (),
        *,
        overwrite: bool = False,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> Changes:
        """Validate everything, then remove, then add and update.

        Properties are merged into those stored, and None deletes one; with `overwrite` they replace them. Up to
        2,000 nodes and edges are written in one atomic statement.
        """
        from qa_engine.graph.writing.updates import apply_update

        records = (list(nodes), list(edges), list(remove_nodes), list(remove_edges))
        with self.locked():
            return apply_update(self.graph, self.info(), *records, overwrite, dry_run, progress or no_progress)

    def write(self, cypher: str, params: Parameters | None = None) -> list[list[Any]]:
        """Run one atomic statement, which derives nothing.

        The log replays its text, so pass times and random ids as parameters.
        """
        with self.locked():
            self.info()  # A write to a deleted tenant would make a graph without indexes.
            return self.graph.write(cypher, params)

    def stored_properties(self, node: Node) -> Properties:
        """What `write` must set to store this node as `apply` would."""
        from qa_engine.graph.writing.validation import check_node

        schema = (self._info or self.info()).schema
        check_node(node, schema)
        return node_to_stored(node, schema)

    def stored_labels(self, node: Node) -> str:
        return label_pattern(graph_labels(node, (self._info or self.info()).schema))

    @contextmanager
    def locked(self, timeout: float | None = None) -> Iterator[None]:
        """Keep every other thread and process from writing to this tenant. Re-entrant."""
        connection = self.graph.connection
        holder = (os.getpid(), threading.get_ident(), connection.address, self.name)
        if holder in _held:
            yield
            return
        with connection.lock(self.name, self._wait if timeout is None else timeout):
            _held.add(holder)
            try:
                yield
            finally:
                _held.discard(holder)

    def erase_history(self) -> None:
        """Leave no copy of deleted data in the server's files or in its record of slow queries."""
        self.graph.command("GRAPH.SLOWLOG", self.graph.key, "RESET")
        self.graph.connection.erase_history(self.graph.key)
