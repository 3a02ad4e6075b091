"""A tenant as one request reads it, with what the process still holds from earlier requests.

Every write gives the tenant a new random revision in the same statement. A request begins by reading that, unless
the server's log shows that nothing at all was written. So what is held is never older than the last write of any
process. Only names and facts about the whole tenant are held, never an answer.
"""

import threading
from collections.abc import Callable, Hashable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from qa_engine.budget import unbudgeted
from qa_engine.graph.storage.meta import Revision, TenantInfo, read_revision
from qa_engine.graph.storage.names import HeldNames
from qa_engine.graph.tenant import Tenant

T = TypeVar("T")
Ts = TypeVarTuple("Ts")

MOST_NODES = 40_000  # of a tenant whose names are held
MOST_BYTES = 64 * 2**20  # for all tenants together
_MOST_FACTS = 200
_BYTES_A_REQUEST = 40_000  # reading this much takes about the time that holding the names saves one request


@dataclass(slots=True)
class _Held:
    """What is known of one revision."""

    revision: Revision
    due: int = 2  # the request that reads the names; a process that asks only once never does
    requests: int = 0
    position: object = None  # of the server's log, just before the revision was last read
    names: HeldNames | None = None
    facts: dict[Hashable, Any] = field(default_factory=dict)

    def emptied(self, revision: Revision) -> "_Held":
        """Names that were dropped before they had paid for their reading are read less readily the next time."""
        if self.names is None:
            return _Held(revision, self.due)
        enough = self.names.size // _BYTES_A_REQUEST
        return _Held(revision, 2 if self.requests - self.due >= enough else min(4 * self.due, 2 + enough))


_held: WeakKeyDictionary[Tenant, _Held] = WeakKeyDictionary()  # the longest unused first
_lock = threading.Lock()


class Snapshot(Tenant):
    """For reading only. Its `info`, `names` and `kept` are as of its making; statements still see later writes."""

    def __init__(self, tenant: Tenant) -> None:
        super().__init__(tenant.graph.connection, tenant.name, wait=0)
        self.graph, self.names = tenant.graph, tenant.names
        position, known = tenant.graph.connection.log_position(), _held.get(tenant)
        revision = known.revision if known and position and known.position == position else read_revision(tenant.graph)
        self._info = self._fixed_info = tenant.info(revision.token)
        with _lock:
            held = _held.pop(tenant, None) or _Held(revision)
            held = _held[tenant] = held if held.revision == revision else held.emptied(revision)
            held.requests, held.position = held.requests + 1, position
            is_due = held.requests == held.due
        if is_due:
            with unbudgeted():
                self._hold(held)
        names = held.names
        self.names, self.is_held = names or self.names, names is not None
        self._facts = held.facts

    def info(self, token: str | None = None) -> TenantInfo:
        return self._fixed_info

    def kept(self, find: Callable[[Tenant, *Ts], T], *arguments: *Ts) -> T:
        key = (find, *arguments)
        found: T | None = self._facts.get(key)
        if found is None:
            if len(self._facts) >= _MOST_FACTS:
                self._facts.clear()
            # What is held serves later questions too, and might never be finished within the budget of one.
            with unbudgeted() if self.is_held else nullcontext():
                found = self._facts[key] = find(self, *arguments)
        return found

    def _hold(self, held: _Held) -> None:
        if self.size()[0] > MOST_NODES:
            return
        names = HeldNames(self.graph, MOST_BYTES)
        if names.size > MOST_BYTES or read_revision(self.graph) != held.revision:
            return
        with _lock:
            free = MOST_BYTES - names.size
            for tenant, other in reversed(list(_held.items())):
                free -= other.names.size if other.names else 0
                if free < 0 and other.names:
                    _held[tenant] = other.emptied(other.revision)
            held.names = names
