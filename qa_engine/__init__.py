"""Answers questions from a FalkorDB graph, with the path that proves each answer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from qa_engine.answer import Answer, Column, Evidence, EvidenceEdge, EvidenceNode, Item, Quote, Revision, Table
    from qa_engine.engine import Engine
    from qa_engine.errors import DatabaseUnavailableError, InputError, QAError, QueryTimeoutError, UnknownTenantError

__all__ = [
    "Answer",
    "Column",
    "DatabaseUnavailableError",
    "Engine",
    "Evidence",
    "EvidenceEdge",
    "EvidenceNode",
    "InputError",
    "Item",
    "QAError",
    "QueryTimeoutError",
    "Quote",
    "Revision",
    "Table",
    "UnknownTenantError",
]


def __getattr__(name: str) -> Any:
    """Imports on first use, so that an agent's hook pays only for what it needs."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "engine" if name == "Engine" else "errors" if name.endswith("Error") else "answer"
    return getattr(import_module(f"{__name__}.{module}"), name)
