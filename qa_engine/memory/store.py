"""Memory's Python API. The command line, HTTP, MCP and the hooks all go through it."""

from collections.abc import Callable, Iterable
from datetime import date, datetime

from qa_engine.answer import Answer
from qa_engine.graph.database import Database
from qa_engine.memory import explaining, forgetting, recalling, remembering, sessions
from qa_engine.memory.authors import Author
from qa_engine.memory.clock import as_of_timestamp, utc_now
from qa_engine.memory.handoffs import Handoffs
from qa_engine.memory.inputs import (
    MOST_REFERENCES,
    MOST_SUBJECTS,
    checked_id,
    checked_list,
    checked_name,
    checked_number,
    checked_page,
    checked_text,
    optional_text,
)
from qa_engine.memory.plans import Plans
from qa_engine.memory.results import Forgotten, MemoryPage, MemoryView, Remembered, SessionPage, Timeline, Written
from qa_engine.memory.search import View, holding_all
from qa_engine.memory.views import memory_views, newest_memories
from qa_engine.memory.workspace import Workspace
from qa_engine.naming import search_words, words_of

RECALL_LIMIT = 10
HISTORY_LIMIT = 50


class MemoryStore:
    """One tenant's memory, written as one agent. It keeps nothing in the process; a write that returns is durable."""

    def __init__(
        self,
        database: Database,
        tenant: str | None = None,
        *,
        agent: str | None = None,
        session: str | None = None,
        source: str | None = None,
        clock: Callable[[], datetime] = utc_now,
    ) -> None:
        self._workspace = Workspace(
            database, tenant, Author(agent, session, "python" if source is None else source), clock
        )
        self.handoffs = Handoffs(self._workspace)
        self.plans = Plans(self._workspace)

    def remember(
        self,
        text: str,
        *,
        about: Iterable[str] = (),
        key: str | None = None,
        supersedes: str | None = None,
        reason: str | None = None,
    ) -> Remembered:
        """Stores a memory. It supersedes the one named, and the current one with the same key."""
        return remembering.remember(
            self._workspace,
            checked_text(text, "text"),
            checked_list(about, "about", MOST_SUBJECTS),
            None if key is None else checked_name(key, "key").casefold(),
            None if supersedes is None else checked_id(supersedes, "supersedes"),
            optional_text(reason, "reason"),
        )

    def recall(
        self,
        words: str,
        *,
        history: bool = False,
        as_of: str | date | None = None,
        limit: int | None = None,
        include_global: bool = True,
    ) -> Answer:
        """Finds the current memories for some words or a whole question, best first."""
        view = View(history, None if as_of is None else as_of_timestamp(as_of))
        if limit is None:
            limit = HISTORY_LIMIT if history else RECALL_LIMIT
        words = checked_text(words, "words")
        return recalling.recall(self._workspace, words, view, checked_number(limit, "limit"), include_global)

    def explain(self, node_id: str) -> Answer:
        """Who wrote it, in which session, when and from what source, and what it replaced."""
        return explaining.explain(self._workspace, checked_id(node_id))

    def forget(self, node_id: str) -> Forgotten:
        """Erases a memory, an episode, a handoff, a plan or a lesson, from the database's log too."""
        return forgetting.forget(self._workspace, checked_id(node_id))

    def memories(self, *, history: bool = False, limit: int = 50, offset: int = 0) -> MemoryPage:
        """This tenant's memories, newest first."""
        page, tenant = checked_page(limit, offset), self._workspace.readable()
        has_memory = tenant is not None and tenant.info().schema.has_memory
        return newest_memories(tenant, View(history), page) if tenant and has_memory else MemoryPage([], 0)

    def mentioning(self, phrase: str) -> list[MemoryView]:
        """This tenant's newest current memories whose text holds the phrase as whole words."""
        phrase, tenant = checked_text(phrase, "phrase"), self._workspace.readable()
        if tenant is None:
            return []
        needle = f" {' '.join(words_of(phrase))} "
        views = memory_views(tenant, holding_all(tenant, search_words(phrase), 200))
        return [view for view in views if needle in f" {' '.join(words_of(view.text))} "]

    def record_episode(self, text: str, *, references: Iterable[str] = ()) -> Written:
        """Adds what just happened to the session's timeline."""
        references = checked_list(references, "ref", MOST_REFERENCES)
        return sessions.record_episode(self._workspace, checked_text(text, "text"), references)

    def sessions(self, *, limit: int = 50, offset: int = 0) -> SessionPage:
        """The most recently active first."""
        page, tenant = checked_page(limit, offset), self._workspace.readable()
        return sessions.newest_sessions(tenant, page) if tenant else SessionPage([], 0)

    def timeline(self, session: str | None = None, *, limit: int = 200) -> Timeline:
        """What a session did, in order. It is given by id or name; the default is this store's own, or the latest."""
        session = self._workspace.author.session if session is None else checked_id(session, "session")
        return sessions.timeline(self._workspace, session, checked_number(limit, "limit"))
