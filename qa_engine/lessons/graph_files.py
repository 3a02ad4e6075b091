"""Moved to qa_engine.graph.hearsay."""

from qa_engine.graph.hearsay import IMPORTED_SOURCE

__all__ = ["IMPORTED_SOURCE"]
