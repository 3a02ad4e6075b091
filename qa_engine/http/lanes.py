"""Shares the server's threads and the interpreter among tenants, so that no tenant's work holds up another's."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from qa_engine.budget import Budget, budgeted
from qa_engine.operations.refusals import unavailable

# For each tenant. Its heavy questions wait on their threads, and leave the rest to its light ones.
READERS, WRITERS = 16, 4
MAX_WAITING_REQUESTS = 1000
# Each may hold a whole budget of memory, and competes with every light question for the interpreter.
HEAVY_QUESTIONS, HEAVY_FOR_A_TENANT = 3, 2
_GATE_THREADS, _MOST_THREADS = 4, 512
_LOOK_SECONDS = 0.05

_Result = TypeVar("_Result")


class _Lane:
    """One tenant's reads, or its writes, which may wait on its lock for as long as a load takes."""

    def __init__(self, width: int) -> None:
        self.room = asyncio.Semaphore(width)
        self.heavy_turn = threading.Semaphore(HEAVY_FOR_A_TENANT)
        self.requests = 0


class Lanes:
    def __init__(self) -> None:
        self._gate = ThreadPoolExecutor(_GATE_THREADS, "gate")
        self._threads = ThreadPoolExecutor(_MOST_THREADS, "work")
        self._heavy_turns = threading.Semaphore(HEAVY_QUESTIONS)
        self._lanes: dict[tuple[str | None, bool], _Lane] = {}
        self._at_gate = 0

    async def briefly(self, work: Callable[[], _Result]) -> _Result:
        """For what touches no tenant's graph: checking a token, or a probe."""
        _refuse_if_full(self._at_gate)
        self._at_gate += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._gate, work)
        finally:
            self._at_gate -= 1

    async def write(self, tenant: str | None, work: Callable[[], _Result]) -> _Result:
        with self._lane(tenant, writes=True) as lane:
            async with lane.room:
                return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def read(
        self, tenant: str | None, work: Callable[[], _Result], hang_up: Callable[[], Awaitable[object]] | None = None
    ) -> _Result:
        """Runs under a budget, which counts the wait too, and ends when `hang_up` returns or the task is cancelled."""
        with self._lane(tenant, writes=False) as lane:
            turns = ExitStack()
            budget = Budget(when_heavy=lambda waiting: self._take_turn(lane, turns, waiting))

            def run() -> _Result:
                with turns, budgeted(budget):
                    return work()

            watcher = asyncio.ensure_future(_cancel_after(hang_up, budget)) if hang_up else None
            try:
                async with lane.room:
                    return await asyncio.get_running_loop().run_in_executor(self._threads, run)
            finally:
                budget.cancel()
                if watcher is not None:
                    watcher.cancel()

    def _take_turn(self, lane: _Lane, turns: ExitStack, budget: Budget) -> None:
        """No tenant can take all of the server's turns."""
        for turn in (lane.heavy_turn, self._heavy_turns):
            while not turn.acquire(timeout=min(_LOOK_SECONDS, budget.seconds_left())):
                pass
            turns.callback(turn.release)

    @contextmanager
    def _lane(self, tenant: str | None, *, writes: bool) -> Iterator[_Lane]:
        lane = self._lanes.get((tenant, writes)) or _Lane(WRITERS if writes else READERS)
        _refuse_if_full(lane.requests)
        self._lanes[tenant, writes] = lane
        lane.requests += 1
        try:
            yield lane
        finally:
            lane.requests -= 1
            if not lane.requests:
                del self._lanes[tenant, writes]


def _refuse_if_full(waiting: int) -> None:
    if waiting >= MAX_WAITING_REQUESTS:
        raise unavailable(f"The server is overloaded: {MAX_WAITING_REQUESTS:,} requests are waiting.")


async def _cancel_after(hang_up: Callable[[], Awaitable[object]], budget: Budget) -> None:
    await hang_up()
    budget.cancel()
