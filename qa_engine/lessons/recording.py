"""Turns a finished check into nodes and edges. Nothing else makes an Outcome, a Failure or a Lesson."""

import shlex
import uuid
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from qa_engine.graph.records import Edge, Node
from qa_engine.lessons.check import Check
from qa_engine.lessons.environment import as_conditions, system_facts
from qa_engine.lessons.history import History
from qa_engine.lessons.model import id_for, same_words
from qa_engine.lessons.sandbox import Run, secrets_of
from qa_engine.lessons.signature import error_in, signature_of
from qa_engine.lessons.standing import standing
from qa_engine.lessons.worktree import Change
from qa_engine.masking import mask_secrets
from qa_engine.workspace.authors import Author
from qa_engine.workspace.clock import local_date, timestamp

STORED_OUTPUT = 4_000
STORED_DIFF = 200_000
# Keeps an attempt's records within one atomic statement.
_MOST_AVOIDED = 50


@dataclass(frozen=True)
class Trial:
    """What is about to be tried. `problem_id` is apart from `problem`, as an imported problem has an id of its own."""

    task: str
    problem: str
    problem_id: str
    strategy: str
    lesson: str | None
    check: Check
    directory: Path


@dataclass
class Records:
    attempt: str
    outcome: str
    lesson: str | None = None
    failure: str | None = None
    error: str | None = None
    contested: list[str] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)

    def add(self, node_id: str, label: str, **properties: Any) -> None:
        self.nodes.append(Node(node_id, (label,), properties))

    def properties_of(self, node_id: str) -> dict[str, Any]:
        return next(node.properties for node in self.nodes if node.id == node_id)

    def link(self, start: str, kind: str, end: str) -> None:
        self.edges.append(Edge(start, kind, end))


def records_of(
    trial: Trial, change: Change, run: Run, fault: str | None, history: History, author: Author, now: datetime
) -> Records:
    """With a `fault` of its environment, the check has judged nothing."""
    unique = uuid.uuid4().hex
    records = Records(id_for("Attempt", unique), id_for("Outcome", unique))
    when = {"at": timestamp(now), "date": local_date(now)}
    attempt, problem, task = records.attempt, trial.problem_id, id_for("Task", same_words(trial.task))
    records.nodes, records.edges = author.records(now)
    # A task or a problem keeps the spelling that it first had.
    history.load([task])
    records.add(task, "Task", name=history.text(task) or trial.task)
    records.add(problem, "Problem", name=history.text(problem) or trial.problem)
    result = "passed" if run.passed else "inconclusive" if fault else "failed"
    records.add(attempt, "Attempt", name=trial.strategy, result=result, **when)
    records.link(task, "INVOLVES", problem)
    records.link(attempt, "FOR_TASK", task)
    records.link(attempt, "ADDRESSES", problem)
    records.link(attempt, "ATTEMPTED_BY", author.agent_id)
    records.link(attempt, "ATTEMPTED_IN", author.session_id(now))
    if before := history.start("ADDRESSES", problem):
        records.link(attempt, "FOLLOWS", before)
    _add_solution(records, trial, change)
    _add_outcome(records, trial, run, fault, when)
    if run.passed:
        _add_lesson(records, trial, history, task, when)
    elif fault:
        records.error = fault
    else:
        _add_failure(records, trial, run, history, task, when)
    return records


def warnings_before(trial: Trial, change: Change, history: History) -> list[str]:
    """One for the latest failure of this strategy on this problem, and one for that of this diff."""
    failed = [a for a in history.starts("ADDRESSES", trial.problem_id) if history.end(a, "FAILED_WITH")]
    same = {"strategy": [a for a in failed if same_words(history.text(a)) == same_words(trial.strategy)]}
    if change.fingerprint:
        history.load(solution for attempt in failed for solution in history.ends(attempt, "TRIED"))
        same["diff"] = [a for a in failed if history.text(history.end(a, "TRIED"), "fingerprint") == change.fingerprint]
    subjects: dict[str, list[str]] = {}
    for subject, attempts in same.items():
        if attempts:
            subjects.setdefault(attempts[-1], []).append(f"this {subject}")
    return [
        f"{' and '.join(what).capitalize()} already failed on this problem, on {history.text(attempt, 'date')} "
        f"({attempt}): {history.text(history.end(attempt, 'FAILED_WITH'))}"
        for attempt, what in subjects.items()
    ]


def _add_solution(records: Records, trial: Trial, change: Change) -> None:
    solution = id_for("Solution", trial.problem_id, same_words(trial.strategy), change.commit, change.diff)
    # Masked with a margin, so that the cut cannot leave half a secret.
    diff = mask_secrets(change.diff[: 2 * STORED_DIFF], secrets_of(trial.check))[:STORED_DIFF]
    if len(change.diff) > STORED_DIFF:
        diff += f"\n[cut: the whole diff had {len(change.diff):,} characters]\n"
    held = {"commit": change.commit, "diff": diff, "fingerprint": change.fingerprint}
    records.add(solution, "Solution", name=trial.strategy, **{key: text for key, text in held.items() if text})
    records.link(records.attempt, "TRIED", solution)


def _add_outcome(records: Records, trial: Trial, run: Run, fault: str | None, when: dict[str, str]) -> None:
    check, secrets = trial.check, secrets_of(trial.check)
    words = [mask_secrets(word, secrets) for word in check.command]
    # Once more as a whole, for a secret that the word before it gives away: --password VALUE.
    command = mask_secrets(shlex.join(words))
    shown = " ".join(command.split())
    records.add(
        records.outcome,
        "Outcome",
        name=f"{shown if len(shown) <= 100 else shown[:99] + '…'}: {run.stopped or f'exit code {run.exit_code}'}",
        command=command,
        exit_code=run.exit_code,
        stopped=run.stopped or None,
        duration_ms=run.duration_ms,
        output=run.output[-STORED_OUTPUT:],
        isolation=run.isolation,
        network=run.network,
        fault=fault,
        environment=as_conditions(system_facts() | run.versions),
        tags=[mask_secrets(tag, secrets) for tag in check.tags],
        imported=False,
        # What a recheck needs. A variable's value may be a secret, so only its name is kept.
        directory=str(trial.directory).encode(errors="replace").decode(),
        timeout=float(check.timeout),
        memory_mb=check.memory_mb,
        network_asked=check.network,
        variables=[entry.partition("=")[0] for entry in check.env],
        skip=list(check.skip),
        **when,
    )
    records.link(records.attempt, "RESULTED_IN", records.outcome)


def _lessons_of_strategy(trial: Trial, history: History) -> list[str]:
    lessons = filter(history.supporting, history.ends(trial.problem_id, "HAS_LESSON"))
    return [lesson for lesson in lessons if same_words(history.text(lesson, "strategy")) == same_words(trial.strategy)]


def _add_lesson(records: Records, trial: Trial, history: History, task: str, when: dict[str, str]) -> None:
    """A pass supports every lesson of its strategy. With no text given, the strategy itself is the lesson."""
    text = trial.lesson or trial.strategy
    lessons = _lessons_of_strategy(trial, history)
    named = {same_words(history.text(lesson)): lesson for lesson in lessons}
    if trial.lesson is None and lessons:
        records.lesson = lessons[-1]
    else:
        new = id_for("Lesson", trial.problem_id, same_words(trial.strategy), same_words(text))
        # A lesson that so far only repeats its strategy takes the words that it is now given.
        records.lesson = named.get(same_words(text)) or named.get(same_words(trial.strategy)) or new
        records.add(records.lesson, "Lesson", name=text, strategy=trial.strategy)
    for lesson in dict.fromkeys([*lessons, records.lesson]):
        passes = [*history.outcome_properties(lesson, "SUPPORTED_BY"), records.properties_of(records.outcome)]
        stands = standing(passes, history.outcome_properties(lesson, "CONTRADICTED_BY"))
        records.add(lesson, "Lesson", imported=False, **stands, **when)
        records.link(lesson, "SUPPORTED_BY", records.outcome)
        records.link(trial.problem_id, "HAS_LESSON", lesson)
        records.link(task, "HAS_LESSON", lesson)
    for failure in history.ends(trial.problem_id, "HAS_FAILURE")[-_MOST_AVOIDED:]:
        if same_words(history.text(failure, "strategy")) != same_words(trial.strategy):
            records.link(records.lesson, "AVOIDS", failure)


def _add_failure(records: Records, trial: Trial, run: Run, history: History, task: str, when: dict[str, str]) -> None:
    error = records.error = run.stopped or error_in(run.output) or f"exit code {run.exit_code}, with no output"
    signature = signature_of(error)
    failure = records.failure = id_for("Failure", trial.problem_id, same_words(trial.strategy), signature)
    name = f"{trial.strategy}: {error}"
    records.add(failure, "Failure", name=name, strategy=trial.strategy, error=error, signature=signature, **when)
    records.link(records.attempt, "FAILED_WITH", failure)
    records.link(trial.problem_id, "HAS_FAILURE", failure)
    records.link(task, "HAS_FAILURE", failure)
    records.contested = _lessons_of_strategy(trial, history)
    for lesson in records.contested:
        failures = [*history.outcome_properties(lesson, "CONTRADICTED_BY"), records.properties_of(records.outcome)]
        records.add(lesson, "Lesson", **standing(history.outcome_properties(lesson, "SUPPORTED_BY"), failures))
        records.link(lesson, "CONTRADICTED_BY", records.outcome)
