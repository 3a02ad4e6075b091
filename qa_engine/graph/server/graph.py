"""Queries on one FalkorDB graph: deadlines, row caps, and the server's errors in our terms."""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import nullcontext, suppress
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from qa_engine.budget import checkpoint, current_budget
from qa_engine.errors import DatabaseUnavailableError, QAError, QueryTimeoutError, UnknownTenantError
from qa_engine.graph.server.connection import Argument, Connection, ServerError
from qa_engine.graph.server.cypher import Parameters, rows_of, with_parameters
from qa_engine.graph.server.file_locks import taking_turns

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")

# For a read that no question's budget covers.
READ_SECONDS = 5.0
# A write that waits behind a read holds up the whole server. So a read is first given only this long, and one that
# needs more is run again, taking turns with the tenant's writes.
SHORT_READ_SECONDS = 0.1
# For one page of a load, an export or a repair, on a machine that may be busy.
BULK_READ_SECONDS = 60.0
# How long past a read's deadline to wait for the server to notice it, or to finish the work queued before it.
GRACE_SECONDS = 25.0
# Only the client gives up. The server is never told to, as a write that times out is a failed write.
WRITE_SECONDS = 600.0
ROW_CAP_RECHECK_SECONDS = 2.0
BATCH_SIZE = 2000
STAGE_SUFFIX = ":stage:"
_REVISE = "MATCH (m:_Meta) SET m.revision = $_revision WITH count(*) AS revised"


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def new_revision() -> str:
    """Random, so that none comes back when a tenant is deleted, replaced or restored."""
    return os.urandom(8).hex()


class Graph:
    """A tenant's graph, or with `suffix` one that is to replace it."""

    def __init__(self, connection: Connection, tenant: str, suffix: str = "", *, prefix: str = "qa") -> None:
        self.connection = connection
        self.tenant = tenant
        # The braces put a tenant's graphs in one cluster slot, which RENAME needs.
        self.key = f"{prefix}:{{{tenant}}}{suffix}"
        self._uncapped = (0, 0.0)  # this many rows came back whole; trust that until this time

    def command(self, *command: Argument) -> Any:
        return self.connection.execute(*command, key=self.key)

    def exists(self) -> bool:
        return bool(self.command("EXISTS", self.key))

    def delete(self) -> None:
        try:
            self.command("GRAPH.DELETE", self.key)
        except ServerError as error:
            if "empty key" not in error.reply:
                raise

    def read(
        self, cypher: str, parameters: Parameters | None = None, timeout: float | None = None, *, long: bool = False
    ) -> list[list[Any]]:
        """`long` spares a read that is known to be slow its short first try."""
        seconds = timeout or READ_SECONDS
        rows = self._read(with_parameters(cypher, parameters), seconds, long)
        if len(rows) > 1 and self.connection.may_cap_rows and self._is_capped(len(rows)):
            from qa_engine.graph.server.row_cap import as_one_row

            if (uncapped := as_one_row(cypher)) is None:
                raise QAError(
                    f"The database cuts results off at {len(rows)} rows, so this one may be incomplete. "
                    "Lift the cap on the server: GRAPH.CONFIG SET RESULTSET_SIZE -1"
                )
            [[rows]] = self._read(with_parameters(uncapped, parameters), seconds, long=True)
        checkpoint(len(rows) * len(rows[0]) if rows else 0)
        return rows

    def collect(self, cypher: str, parameters: Parameters | None = None) -> list[Any]:
        """Run a query that ends in `RETURN collect(...)`, to which no row cap applies."""
        query = with_parameters(cypher, parameters)
        # Outside a question it is a page of an export or an update, whose lock keeps writers out already.
        rows = self._read(query, BULK_READ_SECONDS) if current_budget() else self._read_within(query, BULK_READ_SECONDS)
        return rows[0][0] if rows else []

    def write(self, cypher: str, parameters: Parameters | None = None) -> list[list[Any]]:
        """Changes the tenant's revision in the same statement, which tells every process to drop what it holds."""
        is_live = STAGE_SUFFIX not in self.key
        if is_live:
            cypher, parameters = f"{_REVISE} {cypher}", {**(parameters or {}), "_revision": new_revision()}
        with taking_turns(self.connection, self.tenant, writes=True) if is_live else nullcontext():
            self.connection.check_lock(self.tenant)
            return self.write_unlocked(cypher, parameters)

    def write_unlocked(
        self, cypher: str, parameters: Parameters | None = None, timeout: float = WRITE_SECONDS
    ) -> list[list[Any]]:
        """For a graph that no tenant's lock guards."""
        query = with_parameters(cypher, parameters)
        try:
            return self._run(timeout, "GRAPH.QUERY", self.key, query, "--compact")
        except ServerError:
            self.connection.after_failed_write(self.key)
            raise

    def send(self, cypher: str, parameters: Parameters) -> None:
        """A write whose rows are not wanted."""
        self.write(cypher, parameters)

    def _read(self, query: bytes, seconds: float, long: bool = False) -> list[list[Any]]:
        """Within a question, the budget sets the time instead of `seconds`."""
        budget = current_budget()
        if not long:
            with suppress(QueryTimeoutError):
                return self._read_within(query, min(budget.seconds_left() if budget else seconds, SHORT_READ_SECONDS))
        if budget is not None:
            budget.turn_heavy()
        with taking_turns(self.connection, self.tenant, writes=False):
            seconds = budget.seconds_left() if budget else seconds
            try:
                return self._read_within(query, seconds)
            except QueryTimeoutError as error:
                raise budget.out_of_time() if budget else error from None

    def _read_within(self, query: bytes, seconds: float) -> list[list[Any]]:
        # GRAPH.QUERY would create a missing graph, and replicas refuse it.
        command = ("GRAPH.RO_QUERY", self.key, query, "--compact")
        try:
            try:
                return self._run(seconds + GRACE_SECONDS, *command, "TIMEOUT", max(1, int(seconds * 1000)))
            except ServerError as error:
                if "TIMEOUT_MAX" not in error.reply:
                    raise
                return self._run(seconds + GRACE_SECONDS, *command)  # The server's own deadline is the shorter.
        except ServerError as error:
            if "empty key" in error.reply:
                raise self.missing() from None
            if "timed out" in error.reply:
                raise QueryTimeoutError(f"The query was stopped: it may take {seconds:g} s at most.") from None
            raise

    def missing(self) -> UnknownTenantError:
        return UnknownTenantError(f"There is no tenant {self.tenant!r}.")

    def _run(self, timeout: float, *command: Argument) -> list[list[Any]]:
        for attempt in range(8):
            try:
                return rows_of(self.connection.execute(*command, key=self.key, timeout=timeout))
            except ServerError as error:
                if "pending queries" not in error.reply:
                    raise
                time.sleep(0.01 * 2**attempt)  # The queue was full and the query did not run.
        raise DatabaseUnavailableError("The database has too many queries waiting (MAX_QUEUED_QUERIES).")

    def _is_capped(self, count: int) -> bool:
        """RESULTSET_SIZE cuts a result without a word. Asking for more rows shows it, and needs no right to CONFIG."""
        whole, until = self._uncapped
        if count >= whole or time.monotonic() > until:
            probe = with_parameters("UNWIND range(0, $last) AS row RETURN 1", {"last": count + count // 2 + 20})
            whole = len(self._read(probe, READ_SECONDS))
            self._uncapped = (whole, time.monotonic() + ROW_CAP_RECHECK_SECONDS)
        return whole <= count


class StagedGraph(Graph):
    """A new graph that nobody reads yet, so the server can write one batch while the next is being made."""

    def __init__(self, live: Graph) -> None:
        from concurrent.futures import ThreadPoolExecutor

        # A new name each time, as a statement from a load that was killed may still reach the old one.
        self.suffix = STAGE_SUFFIX + os.urandom(6).hex()
        super().__init__(live.connection, live.tenant, self.suffix)
        self._sender = ThreadPoolExecutor(1)
        self._sent: Future[Any] | None = None

    def as_filled(self) -> Graph:
        """The same graph, for a write that must allow for what it holds by now."""
        self._wait()
        return Graph(self.connection, self.tenant, self.suffix)

    def send(self, cypher: str, parameters: Parameters) -> None:
        filled = self.as_filled()
        self.connection.check_lock(self.tenant)
        self._sent = self._sender.submit(filled.write, cypher, parameters)

    def become(self, live: Graph) -> None:
        self._wait()
        self.connection.check_lock(self.tenant)
        self.command("RENAME", self.key, live.key)

    def discard(self) -> None:
        with suppress(QAError):
            self._wait()
        with suppress(QAError):  # The next load or delete of this tenant sweeps it up.
            self.delete()

    def _run(self, timeout: float, *command: Argument) -> list[list[Any]]:
        self._wait()
        return super()._run(timeout, *command)

    def _wait(self) -> None:
        sent, self._sent = self._sent, None
        if sent is not None:
            sent.result()
