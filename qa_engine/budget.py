"""One budget of time and memory for a whole question: its parse, its statements and its suggestions.

The budget belongs to the running thread, so no function passes it on. Every read of a graph obeys it, and a loop that
can run long without reading calls `checkpoint`. Outside `budgeted`, nothing is limited.
"""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from qa_engine.errors import InputError, OverBudgetError

QUESTION_SECONDS = 10.0
# A value is a cell of a reply or a step of a path. With what is built from it, one takes about 100 bytes.
QUESTION_VALUES = 1_000_000
# Nearly all questions end sooner. One that does not is heavy, and a server makes it take turns with others like it.
LIGHT_SECONDS = 0.1

_ADVICE = "Ask something narrower: name a node, or add a condition."


class Budget:
    """`seconds` defaults to QA_QUESTION_SECONDS. `when_heavy` is called once, and may wait for the question's turn."""

    def __init__(
        self,
        seconds: float | None = None,
        values: int = QUESTION_VALUES,
        when_heavy: Callable[["Budget"], None] | None = None,
    ) -> None:
        self.seconds = question_seconds() if seconds is None else seconds
        self.values_left = values
        self._when_heavy = when_heavy
        self._cancelled = False
        self._started = time.monotonic()
        self._deadline = self._started + self.seconds

    def cancel(self) -> None:
        """Ends the question at its next checkpoint. Any thread may call this."""
        self._cancelled = True

    def seconds_left(self) -> float:
        """Raises if there are none."""
        if self._when_heavy is not None and time.monotonic() - self._started > LIGHT_SECONDS:
            self.turn_heavy()
        if self._cancelled:
            raise OverBudgetError("The question was stopped, as its caller has gone.")
        left = self._deadline - time.monotonic()
        if left <= 0:
            raise self.out_of_time()
        return left

    def turn_heavy(self) -> None:
        wait, self._when_heavy = self._when_heavy, None
        if wait is not None:
            wait(self)

    def spend(self, values: int) -> None:
        self.values_left -= values
        if self.values_left < 0:
            raise self.out_of_memory()

    def out_of_time(self) -> OverBudgetError:
        return OverBudgetError(f"The question was stopped: it may take {self.seconds:g} s at most. {_ADVICE}")

    def out_of_memory(self) -> OverBudgetError:
        return OverBudgetError(f"The question was stopped: it reads more of the graph than one question may. {_ADVICE}")

    def postpone(self, seconds: float) -> None:
        self._started += seconds
        self._deadline += seconds


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)
current_budget = _current.get


def question_seconds() -> float:
    given = os.environ.get("QA_QUESTION_SECONDS")
    try:
        seconds = float(given) if given else QUESTION_SECONDS
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 3600:
        raise InputError("QA_QUESTION_SECONDS must be a number of seconds above 0, and 3600 at most.")
    return seconds


@contextmanager
def budgeted(budget: Budget | None = None) -> Iterator[Budget]:
    """Runs a block under `budget`, or else the one that is running, or else a new one."""
    budget = budget or _current.get() or Budget()
    token = _current.set(budget)
    try:
        yield budget
    finally:
        _current.reset(token)


@contextmanager
def unbudgeted() -> Iterator[None]:
    """Stops the clock for work that a question only happens to set off, such as a migration or building a lexicon."""
    budget, started = _current.get(), time.monotonic()
    token = _current.set(None)
    try:
        yield
    finally:
        _current.reset(token)
        if budget is not None:
            budget.postpone(time.monotonic() - started)


def checkpoint(values: int = 0) -> None:
    """Raises `OverBudgetError` if the question must end. `values` counts what the caller has just added to memory."""
    budget = _current.get()
    if budget is not None:
        budget.spend(values)
        budget.seconds_left()
