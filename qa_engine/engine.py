"""The Python API. The command line, HTTP and MCP are thin fronts over it."""

import re
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from qa_engine.answer import Answer
from qa_engine.budget import budgeted
from qa_engine.caching import collect_less_often
from qa_engine.errors import InputError
from qa_engine.graph.database import Database, Tenant

if TYPE_CHECKING:
    from qa_engine.graph.files.loading import LoadReport
    from qa_engine.importers.report import ImportReport
    from qa_engine.lessons.service import Lessons
    from qa_engine.memory import MemoryStore
    from qa_engine.search.paging import Passages

MAX_QUESTION_LENGTH = 1000
MAX_LIMIT = 10_000
# Periods are counted from today, and must stay within the four-digit years of ISO dates.
FIRST_YEAR, LAST_YEAR = 1000, 9000


class Engine:
    """Thread-safe, and connects on first use.

    `tenant` is the default for every call. `url` and `home` stand for FALKORDB_URL and QA_HOME.
    """

    def __init__(self, tenant: str | None = None, *, url: str | None = None, home: str | Path | None = None) -> None:
        collect_less_often()
        self.database = Database(url, home)
        self._tenant = tenant

    def ask(
        self,
        question: str,
        *,
        tenant: str | None = None,
        limit: int = 50,
        offset: int = 0,
        today: date | None = None,
        asker: str | None = None,
        context: dict[str, Any] | None = None,
        explain: bool = False,
    ) -> Answer:
        """`asker` is the name or id of who "I" is. For a follow-up, `context` is that of the previous answer."""
        from qa_engine.answering.asking import ask

        if not 1 <= limit <= MAX_LIMIT:
            raise InputError(f"The limit is a number from 1 to {MAX_LIMIT:,}, not {limit}.")
        if offset < 0:
            raise InputError(f"The offset is 0 or more, not {offset}.")
        if today is not None and not FIRST_YEAR <= today.year <= LAST_YEAR:
            raise InputError(f"Today must be in the years {FIRST_YEAR} to {LAST_YEAR}, not {today.isoformat()}.")
        asker = _checked(asker, "The asker's name") if asker else None
        question = _checked(question, "A question")
        with budgeted():
            answer = ask(self._read(tenant), question, limit, today or date.today(), asker, context, explain, offset)
        if answer.cause in ("unknown_name", "not_imported") and (
            others := self.database.passed_over(self._name(tenant))
        ):
            answer.text += f" No tenant was named, so this is of “default”, and not of {' or '.join(others[:5])}."
        return answer

    def search(self, words: str, *, tenant: str | None = None, limit: int = 10, offset: int = 0) -> "Passages":
        """Passages of the tenant's own text, word for word, a page at a time."""
        from qa_engine.search.paging import search_passages

        with budgeted():
            return search_passages(self._read(tenant), words, limit=limit, offset=offset)

    def examples(self, tenant: str | None = None) -> list[str]:
        """Questions about the tenant's own nodes, each of which gets an answer."""
        from qa_engine.answering.asking import examples

        with budgeted():
            return examples(self._read(tenant))

    def complete(self, prefix: str, *, tenant: str | None = None, limit: int = 8) -> list[str]:
        """Ways to go on with a partly typed question."""
        from qa_engine.answering.completion import complete

        with budgeted():
            return complete(self._read(tenant), _checked(prefix, "A question"), limit)

    def load(
        self,
        path: str | Path,
        *,
        tenant: str | None = None,
        schema: str | Path | None = None,
        replace: bool = False,
        keep_memories: bool = False,
    ) -> "LoadReport":
        """Merges a graph file into the tenant, or replaces the tenant with it. `schema` is a schema file.

        The report says what a replacement removed. With `keep_memories`, that is no memory, handoff, plan or lesson.
        """
        from qa_engine.graph.files.loading import load_file
        from qa_engine.schema import read_schema

        parsed = None if schema is None else read_schema(schema)
        return load_file(
            self.database, path, tenant=self._name(tenant), schema=parsed, replace=replace, keep_memories=keep_memories
        )

    def export(self, stream: IO[bytes], *, tenant: str | None = None) -> None:
        from qa_engine.graph.files.export import export_graph

        export_graph(self._read(tenant), stream)

    def import_source(
        self,
        path: str | Path,
        *,
        kind: str | None = None,
        tenant: str | None = None,
        dry_run: bool = False,
        aliases: str | Path | None = None,
        source: str | None = None,
        date_order: str | None = None,
        private: bool = False,
        encoding: str | None = None,
    ) -> "ImportReport":
        """Brings the tenant into line with a checkout or an export, as `qa import` does."""
        from qa_engine.importers.running import import_source

        def answers(question: str, name: str) -> bool:
            return self.ask(question, tenant=name, limit=1).status == "answered"

        return import_source(
            self.database,
            path,
            kind=kind,
            tenant=self._name(tenant),
            dry_run=dry_run,
            aliases=aliases,
            source=source,
            date_order=date_order,
            private=private,
            encoding=encoding,
            answers=answers,
        )

    def memory(
        self,
        tenant: str | None = None,
        *,
        agent: str | None = None,
        session: str | None = None,
        source: str | None = None,
    ) -> "MemoryStore":
        from qa_engine.memory import MemoryStore

        return MemoryStore(self.database, self._name(tenant), agent=agent, session=session, source=source)

    def lessons(self, tenant: str | None = None, *, agent: str | None = None, session: str | None = None) -> "Lessons":
        from qa_engine.lessons.service import Lessons

        return Lessons(self.database, self._name(tenant), agent=agent, session=session)

    def _name(self, tenant: str | None) -> str | None:
        return self._tenant if tenant is None else tenant

    def _read(self, tenant: str | None) -> Tenant:
        return self.database.tenant(self._name(tenant))


def _checked(text: str, what: str) -> str:
    if len(text) > MAX_QUESTION_LENGTH:
        raise InputError(f"{what} may have at most {MAX_QUESTION_LENGTH:,} characters, and this has {len(text):,}.")
    return text if text.isascii() else re.sub("[\ud800-\udfff]", "\ufffd", text)
