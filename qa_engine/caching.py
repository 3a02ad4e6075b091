"""A cache for what is large and slow to build."""

import threading
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import TypeVar

from qa_engine.budget import unbudgeted

T = TypeVar("T")


def built_once(most: int = 1) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """Like `lru_cache`, but threads that ask at the same time wait for one copy rather than each building their own."""

    def decorate(build: Callable[..., T]) -> Callable[..., T]:
        cached, lock = lru_cache(most)(build), threading.Lock()

        @wraps(build)
        def get(*key: Hashable) -> T:
            with unbudgeted(), lock:
                return cached(*key)

        return get

    return decorate
