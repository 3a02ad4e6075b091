"""The Python API for lessons. The command line, HTTP, MCP and the hooks all go through it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from qa_engine.answer import Answer
from qa_engine.errors import InputError
from qa_engine.graph.database import Database
from qa_engine.lessons import finding
from qa_engine.lessons.check import Check, checked
from qa_engine.lessons.environment import as_facts, system_facts, tool_versions
from qa_engine.lessons.history import History, Reads
from qa_engine.lessons.results import AttemptResult, Stories, Story
from qa_engine.lessons.stories import story_of
from qa_engine.workspace.authors import Author
from qa_engine.workspace.base import Workspace
from qa_engine.workspace.clock import utc_now
from qa_engine.workspace.inputs import checked_id, checked_list, checked_page, checked_text

LONGEST_WORDS = 100_000
MOST_TAGS = 50
_LISTED_DIFF = 4_000

_PROVEN = "MATCH (l:Lesson)-[:SUPPORTED_BY]->(o) WHERE o.exit_code = 0 WITH DISTINCT l "
_COUNT = _PROVEN + "RETURN count(l)"
_NEWEST = _PROVEN + "RETURN l._id ORDER BY coalesce(l.at, '') DESC, l._id SKIP $offset LIMIT $limit"

Warn = Callable[[str], object]


class Lessons:
    """One tenant's engineering experience. Only `attempt` and `recheck` add to it, each by running a check."""

    def __init__(
        self, database: Database, tenant: str | None = None, *, agent: str | None = None, session: str | None = None
    ) -> None:
        self._workspace = Workspace(database, tenant, Author(agent, session), utc_now)

    def find(
        self, words: str, *, limit: int = 10, offset: int = 0, tags: Iterable[str] | None = None, here: bool = False
    ) -> Answer:
        """What worked and what failed for a task or an error message.

        Conditions are compared with `tags`. With `here` they are also compared with this machine, which asks its
        tools for their versions; otherwise nothing is run.
        """
        words, page = checked_text(words, "words", LONGEST_WORDS), checked_page(limit, offset)
        given = as_facts(checked_list(tags or (), "tag", MOST_TAGS))
        versions: dict[str, str] = {}

        def asker(names: Iterable[str]) -> Mapping[str, str]:
            if not here:
                return given
            versions.update(tool_versions(set(names) - versions.keys() - given.keys()))
            return system_facts() | versions | given

        tenant = self._workspace.readable()
        if tenant is None:
            return Answer(question=words, status="no_evidence", text=f"Nothing is recorded. {self._workspace.absence}")
        return finding.find(tenant, words, limit=page["limit"], offset=page["offset"], asker=asker, now=utc_now())

    def stories(self, *, limit: int = 20, offset: int = 0) -> Stories:
        """Each lesson as its story, the most recently verified first, with only the start of each diff."""
        page, tenant = checked_page(limit, offset), self._workspace.readable()
        if tenant is None:
            return Stories(0, [])
        lessons = [lesson for (lesson,) in tenant.read(_NEWEST, page)]
        history = History.of_lessons(Reads(tenant), lessons)
        stories = [story_of(history, lesson, utc_now(), diff_length=_LISTED_DIFF) for lesson in lessons]
        return Stories(tenant.read(_COUNT)[0][0], list(filter(None, stories)))

    def story(self, lesson_id: str) -> Story:
        return self._story(lesson_id)[0]

    def attempt(
        self,
        *,
        task: str,
        problem: str,
        strategy: str,
        check: Check | Sequence[str],
        lesson: str | None = None,
        directory: str | Path = ".",
        warn: Warn | None = None,
    ) -> AttemptResult:
        """Runs the check, a command or a `Check`, on a copy of the work tree, and records what happened.

        Before that, `warn` is told if this strategy or diff already failed on this problem.
        """
        from qa_engine.lessons import attempts  # The sandbox is slow to import, and readers never need it.

        trial = attempts.new_trial(task, problem, strategy, lesson, checked(check), Path(directory))
        return attempts.run_trial(self._workspace, trial, warn)

    def recheck(
        self,
        lesson_id: str,
        *,
        directory: str | Path | None = None,
        env: Sequence[str] = (),
        tags: Sequence[str] = (),
        network: bool = False,
        trust_imported: bool = False,
    ) -> AttemptResult:
        """Runs the lesson's check again, in the folder where it last passed, as that folder is now."""
        from qa_engine.lessons import attempts

        story, history = self._story(lesson_id)
        changes = attempts.Overrides(None if directory is None else Path(directory), env, tags, network)
        trial = attempts.repeat_trial(history, story.id, changes, trust_imported)
        return attempts.run_trial(replace(self._workspace, requested_tenant=history.tenant.name), trial, None)

    def forget(self, node_id: str) -> int:
        """Erases a lesson, or attempts and whatever rested on them alone. Returns how many nodes went."""
        from qa_engine.lessons.forgetting import forget

        return forget(self._workspace.writable(), checked_id(node_id))

    def _story(self, lesson_id: str) -> tuple[Story, History]:
        lesson_id = checked_id(lesson_id)
        tenant = self._workspace.database.tenant(self._workspace.requested_tenant)
        history = History.of_lessons(Reads(tenant), [lesson_id])
        story = story_of(history, lesson_id, utc_now())
        if story is None:
            raise InputError(
                f"Tenant {tenant.name!r} has no lesson with the id {lesson_id!r}; `qa lessons` lists them."
            )
        return story, history
