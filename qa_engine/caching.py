"""A cache for what is large and slow to build, and a garbage collector that spends less time on it."""

import gc
import threading
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import TypeVar

from qa_engine.budget import unbudgeted

T = TypeVar("T")

_PYTHONS_THRESHOLDS = (700, 2000)  # before 3.13, and since
_THRESHOLD = 50_000


def collect_less_often() -> None:
    """A question makes thousands of short-lived objects and hardly a cycle, and each full collection walks the lexicon.

    That took a tenth of the median question's time. A threshold that the program has set is left alone.
    """
    young, *older = gc.get_threshold()
    if young in _PYTHONS_THRESHOLDS:
        gc.set_threshold(_THRESHOLD, *older)


def built_once(most: int = 1) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Like `lru_cache`, but threads that ask at the same time wait for one copy rather than each building their own."""

    def decorate(build: Callable[..., T]) -> Callable[..., T]:
        cached, lock = lru_cache(most)(build), threading.Lock()
        last: tuple[Hashable, T] | None = None

        @wraps(build)
        def get(*key: Hashable) -> T:
            nonlocal last
            if (known := last) is None or known[0] != key:  # Most calls repeat the one before, and need no lock.
                with unbudgeted(), lock:
                    known = last = key, cached(*key)
            return known[1]

        return get

    return decorate
