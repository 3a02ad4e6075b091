"""The meaning of each rule in grammar/*.lark: a function with the name of the rule's alias, in any module here."""

import pkgutil
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from qa_engine.planner.costs import Cost
from qa_engine.planner.phrases import RULES


def meanings() -> dict[str, Callable[..., Iterable[tuple[Any, Cost]]]]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return RULES
