"""Tenants' write locks on a shared server. Each is a node in a small graph, as a managed server may allow no SET."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.graph.server.connection import COMMAND_TIMEOUT, POLL_SECONDS, Connection, TenantBusyError
from qa_engine.graph.server.graph import Graph

# A lock outlives a holder that died by this long at most. A living holder renews it.
LEASE_SECONDS = 10.0
LOCK_SUFFIX = ":lease"
_LONGEST_PAUSE = 0.1

# The server's clock is the one that all machines share. These cannot fail part-way, so the log replays them safely.
_EXTEND = "SET l.holder = $holder, l.until = timestamp() + $milliseconds RETURN 1"
_TAKE = f"MERGE (l:_Lease) WITH l WHERE coalesce(l.until, 0) <= timestamp() OR l.holder = $holder {_EXTEND}"
_RENEW = f"MATCH (l:_Lease {{holder: $holder}}) {_EXTEND}"
_RELEASE = "MATCH (l:_Lease {holder: $holder}) SET l.holder = '', l.until = 0 RETURN 1"


class Leases:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._holders: dict[tuple[int, str], str] = {}

    @contextmanager
    def held(self, name: str, timeout: float) -> Iterator[None]:
        holder, released = os.urandom(16).hex(), threading.Event()
        self._take(name, holder, timeout)

        def keep_renewing() -> None:
            while not released.wait(LEASE_SECONDS / 5):
                with suppress(QAError):  # The holder finds out at its next write.
                    self._run(_RENEW, name, holder)

        self._holders[threading.get_ident(), name] = holder
        threading.Thread(target=keep_renewing, daemon=True).start()
        try:
            yield
        finally:
            released.set()
            del self._holders[threading.get_ident(), name]
            with suppress(QAError):  # It expires by itself.
                self._release(name, holder)

    def check(self, name: str) -> None:
        holder = self._holders.get((threading.get_ident(), name))
        if holder is not None and not self._run(_RENEW, name, holder):
            raise QAError(f"The lock on tenant {name!r} expired while this process was held up. Run the command again.")

    def _take(self, name: str, holder: str, timeout: float) -> None:
        deadline, pause = time.monotonic() + timeout, POLL_SECONDS
        try:
            taken = self._run(_TAKE, name, holder)
        except DatabaseUnavailableError:
            # After a failover this is the first to meet the old primary. One holder may take its lock twice.
            taken = self._run(_TAKE, name, holder)
        while not taken:
            if time.monotonic() >= deadline:
                raise TenantBusyError(name)
            time.sleep(pause := min(pause * 1.5, _LONGEST_PAUSE))
            taken = self._run(_TAKE, name, holder)

    def _release(self, name: str, holder: str) -> None:
        if Graph(self._connection, name).exists():
            self._run(_RELEASE, name, holder)
        elif self._run(_RENEW, name, holder):
            Graph(self._connection, name, LOCK_SUFFIX).delete()  # No tenant, so leave nothing behind.

    def _run(self, statement: str, name: str, holder: str) -> bool:
        parameters = {"holder": holder, "milliseconds": int(LEASE_SECONDS * 1000)}
        return bool(Graph(self._connection, name, LOCK_SUFFIX).write_unlocked(statement, parameters, COMMAND_TIMEOUT))
