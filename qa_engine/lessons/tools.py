"""The MCP tools for lessons. Their docstrings are what an agent reads."""

from collections.abc import Callable
from pathlib import Path

import msgspec

from qa_engine.answer import Answer
from qa_engine.lessons.check import CONFIG_FILE, check_named, named_checks
from qa_engine.lessons.results import AttemptResult
from qa_engine.lessons.service import Lessons

Tool = Callable[..., Answer | AttemptResult]

_MOST_ITEMS = 20


def lesson_tools(lessons: Callable[[], Lessons], *, project: Path | None) -> list[tuple[Tool, bool]]:
    """Each tool, and whether it only reads. With no `project`, as over HTTP, none runs anything."""
    tools = [(_finder(lessons, here=project is not None), True)]
    if project is not None:
        tools.append((_attempter(lessons, project), False))
    return tools


def _finder(store: Callable[[], Lessons], *, here: bool) -> Tool:
    def lessons(words: str, tags: list[str] | None = None, limit: int = 6, offset: int = 0) -> Answer:
        """Before you start a task, or when you meet an error: find what already worked and what already failed.

        `words` is the task in your own words, or the error message. `tags` describe your situation, such as
        ["postgres=16"]. Each Lesson has a check that passed, a confidence, its conditions and how yours differ.
        Each Failure is a strategy whose check did not pass. At most 20 items; `offset` reaches the rest.
        """
        answer = store().find(words, limit=min(limit, _MOST_ITEMS), offset=offset, tags=tags, here=here)
        return msgspec.structs.replace(answer, question=words[:200])  # The words may be a whole log.

    return lessons


def _attempter(store: Callable[[], Lessons], project: Path) -> Tool:
    # Read once, so that an agent that edits the file cannot give itself a new command within this server's life.
    folder, checks = named_checks(project)

    def attempt(task: str, problem: str, strategy: str, check: str, lesson: str | None = None) -> AttemptResult:
        named = check_named(check, checks)
        return store().attempt(
            task=task, problem=problem, strategy=strategy, check=named, lesson=lesson, directory=folder
        )

    attempt.__doc__ = (
        "After you change the code: run one of the project's checks on a copy of the work tree, and record the result "
        "for every later agent. `task` is what you were asked to do, `problem` what stands in the way (reuse the "
        "wording that the lessons tool shows), `strategy` what you tried, and `lesson` what to remember if the check "
        "passes. A check that fails is recorded as a Failure; only one that passes makes a Lesson. `check` is a name "
        f"from {CONFIG_FILE}, which names: {', '.join(sorted(checks)) or 'none yet'}."
    )
    return attempt
