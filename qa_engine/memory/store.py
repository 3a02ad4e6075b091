"""Memory's Python API. The command line, HTTP, MCP and the hooks all go through it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Literal

from qa_engine.answer import Answer, Item
from qa_engine.folders import root_of
from qa_engine.graph.database import Database
from qa_engine.memory import conflicts, curating, explaining, forgetting, recalling, remembering, sessions
from qa_engine.memory.handoffs import Handoffs
from qa_engine.memory.plans import Plans
from qa_engine.memory.results import (
    Forgotten,
    ImportedRules,
    MemoryPage,
    MemoryView,
    Remembered,
    Result,
    SessionPage,
    Timeline,
    Undone,
    Written,
)
from qa_engine.memory.views import View, memory_views, newest_memories
from qa_engine.naming import words_of
from qa_engine.search.ranking import rank
from qa_engine.workspace.authors import Author
from qa_engine.workspace.base import Workspace
from qa_engine.workspace.clock import as_of_timestamp, utc_now
from qa_engine.workspace.inputs import (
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
from qa_engine.workspace.trace import Trace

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
        sees_all_tenants: bool = True,
    ) -> None:
        author = Author(agent, session, "python" if source is None else source)
        self._workspace = Workspace(database, tenant, author, clock, sees_all_tenants)
        self.agent = self._workspace.author.agent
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
        pin: bool = False,
    ) -> Remembered:
        """Stores a memory. It supersedes the one named, and the current one with the same key.

        A pinned memory is a standing rule, which every session is told at its start.
        """
        return remembering.remember(self._workspace, _note(text, about, key, supersedes, reason, pin))

    def capture(
        self,
        text: str,
        kind: Literal["rule", "decision"],
        *,
        about: Iterable[str] = (),
        key: str | None = None,
        supersedes: str | None = None,
        reason: str | None = None,
        conflict: str | None = None,
    ) -> Remembered:
        """`remember`, for what a program took from someone's words. It is listed for review, and a rule is pinned.

        `conflict` is the id of a memory that it may contradict, beside those that are found so.
        """
        note = _note(text, about, key, supersedes, reason, kind == "rule")
        return remembering.remember(self._workspace, replace(note, captured=kind, conflict=conflict))

    def import_rules(self, paths: Iterable[str | Path] = ()) -> ImportedRules:
        """Pins the rules of CLAUDE.md, AGENTS.md and the like: these files, or those of this folder's project."""
        from qa_engine.memory.rule_files import import_rules

        given = [paths] if isinstance(paths, str | Path) else paths
        return import_rules(self._workspace, [Path(path) for path in given], root_of(Path.cwd()))

    def pin(self, memory_id: str, pinned: bool = True) -> MemoryView:
        return curating.pin(self._workspace, checked_id(memory_id), pinned)

    def retire(self, memory_id: str, reason: str | None = None) -> MemoryView:
        """It no longer holds, and nothing replaces it. It stays in the history."""
        return curating.retire(self._workspace, checked_id(memory_id), optional_text(reason, "reason"))

    def restore(self, memory_id: str) -> MemoryView:
        """Makes a retired or superseded memory current again."""
        return curating.restore(self._workspace, checked_id(memory_id))

    def keep(self, memory_id: str) -> MemoryView:
        """Takes a captured memory off the list to review."""
        return curating.keep(self._workspace, checked_id(memory_id))

    def undo(self, memory_id: str) -> Undone:
        """Erases a memory that was captured or written by mistake, and brings back what it replaced."""
        return curating.undo(self._workspace, checked_id(memory_id))

    def recall(
        self,
        words: str,
        *,
        history: bool = False,
        as_of: str | date | None = None,
        limit: int | None = None,
        offset: int = 0,
        include_global: bool = True,
    ) -> Answer:
        """Finds the current memories for some words or a whole question, best first."""
        view = View(history, None if as_of is None else as_of_timestamp(as_of))
        if limit is None:
            limit = HISTORY_LIMIT if history else RECALL_LIMIT
        words = checked_text(words, "words")
        return recalling.recall(self._workspace, words, view, include_global, **checked_page(limit, offset))

    def nearest(self, words: str, limit: int) -> list[Item]:
        """The best that `recall` sees, however poor, and never by the encoder, which takes long to load."""
        today = self._workspace.clock().astimezone().date()
        sought = recalling.Sought(words, View(), limit, today, even_poor=True)
        return recalling.search(self._workspace.with_global(), sought, Trace())[0]

    def alike(self, text: str) -> list[MemoryView]:
        """This tenant's current memories that share most with a text, or name a rival of something in it."""
        tenant = self._workspace.readable()
        return memory_views(tenant, conflicts.alike(tenant, text)) if tenant else []

    def explain(self, node_id: str) -> Answer:
        """Who wrote it, in which session, when and from what source, and what it replaced."""
        return explaining.explain(self._workspace, checked_id(node_id))

    def forget(self, node_id: str) -> Forgotten:
        """Erases a memory, an episode, a handoff, a plan or a lesson, from the database's log too."""
        return forgetting.forget(self._workspace, checked_id(node_id))

    def memories(
        self,
        *,
        history: bool = False,
        pinned: bool | None = None,
        to_review: bool = False,
        limit: int = 50,
        offset: int = 0,
    ) -> MemoryPage:
        """This tenant's memories, newest first. `to_review` gives those that a hook captured and nobody has kept."""
        page, tenant = checked_page(limit, offset), self._workspace.readable()
        if tenant is None or not tenant.info().schema.has_memory:
            return MemoryPage([], 0)
        conditions = [View(history).condition]
        if pinned is not None:
            conditions.append(f"coalesce(n.pinned, false) = {bool(pinned)}")
        if to_review:
            conditions.append("n.captured IS NOT NULL AND n.reviewed IS NULL")
        return newest_memories(tenant, conditions, page)

    def mentioning(self, phrase: str) -> list[MemoryView]:
        """This tenant's newest current memories whose text holds the phrase as whole words."""
        phrase, tenant = checked_text(phrase, "phrase"), self._workspace.readable()
        if tenant is None:
            return []
        needle = f" {' '.join(words_of(phrase))} "
        hits = rank(
            tenant, tenant.info().schema, phrase, ["Memory"], limit=200, require_all=True, where=View().condition
        )
        views = sorted(memory_views(tenant, [hit.id for hit in hits]), key=lambda view: str(view.created), reverse=True)
        return [view for view in views if needle in f" {' '.join(words_of(view.text))} "]

    def record_episode(self, text: str, *, references: Iterable[str] = ()) -> Written:
        """Adds what just happened to the session's timeline."""
        references = checked_list(references, "ref", MOST_REFERENCES)
        return sessions.record_episode(self._workspace, checked_text(text, "text"), references)

    def record_progress(self, text: str) -> Written:
        """Says where this session stands, in place of what it said before."""
        return sessions.record_progress(self._workspace, checked_text(text, "text"))

    def last_results(self, limit: int = 5) -> list[Result]:
        """The newest episodes, closed handoffs, finished steps and checks."""
        limit, tenant = checked_number(limit, "limit"), self._workspace.readable()
        return sessions.last_results(tenant, limit) if tenant and tenant.info().schema.has_memory else []

    def sessions(self, *, limit: int = 50, offset: int = 0) -> SessionPage:
        """The most recently active first."""
        page, tenant = checked_page(limit, offset), self._workspace.readable()
        return sessions.newest_sessions(tenant, page) if tenant else SessionPage([], 0)

    def timeline(self, session: str | None = None, *, limit: int = 200, offset: int = 0) -> Timeline:
        """What a session did, in order. It is given by id or name; the default is this store's own, or the latest."""
        session = self._workspace.author.session if session is None else checked_id(session, "session")
        return sessions.timeline(self._workspace, session, checked_page(limit, offset))


def _note(
    text: str, about: Iterable[str], key: str | None, supersedes: str | None, reason: str | None, pin: bool
) -> remembering.Note:
    return remembering.Note(
        checked_text(text, "text"),
        checked_list(about, "about", MOST_SUBJECTS),
        None if key is None else checked_name(key, "key").casefold(),
        [] if supersedes is None else [checked_id(supersedes, "supersedes")],
        optional_text(reason, "reason"),
        pin,
    )
