"""The meaning of each rule in grammar/*.lark: a function with the name of the rule's alias, in any module here."""

import pkgutil
from importlib import import_module

from qa_engine.planner.phrases import RULES
from qa_engine.planner.rules import Meaning


def meanings() -> dict[str, Meaning]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    return RULES
