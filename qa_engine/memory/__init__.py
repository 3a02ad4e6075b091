"""One memory that agents share, kept in the tenant's graph: what is true, what happened, and how things are done."""

from qa_engine.memory.store import MemoryStore

__all__ = ["MemoryStore"]
