"""Runs an attempt's check and records what happened; and runs a lesson's check again."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from qa_engine.errors import InputError, UnknownTenantError
from qa_engine.folders import root_of
from qa_engine.lessons.check import Check, parse_check
from qa_engine.lessons.environment import as_conditions, as_facts
from qa_engine.lessons.faults import environment_fault
from qa_engine.lessons.history import History, Reads
from qa_engine.lessons.model import id_for, same_words
from qa_engine.lessons.recording import Trial, records_of, warnings_before
from qa_engine.lessons.results import AttemptResult
from qa_engine.lessons.sandbox import run_check, secrets_of
from qa_engine.lessons.stories import best_proof
from qa_engine.lessons.worktree import change_in
from qa_engine.masking import MASK, mask_secrets
from qa_engine.workspace.base import Workspace
from qa_engine.workspace.inputs import checked_text
from qa_engine.workspace.receipts import Receipt

LONGEST_TEXT = 2_000


class Overrides(NamedTuple):
    """What a recheck is to do differently."""

    directory: Path | None
    env: Sequence[str]
    tags: Sequence[str]
    network: bool


def new_trial(task: str, problem: str, strategy: str, lesson: str | None, check: Check, directory: Path) -> Trial:
    secrets = secrets_of(check)
    task, problem, strategy = (
        _checked_text(name, text, secrets)
        for name, text in (("task", task), ("problem", problem), ("strategy", strategy))
    )
    lesson = None if lesson is None else _checked_text("lesson", lesson, secrets)
    return Trial(task, problem, id_for("Problem", same_words(problem)), strategy, lesson, check, _folder(directory))


def repeat_trial(history: History, lesson: str, changes: Overrides, trust_imported: bool) -> Trial:
    """The trial that last verified the lesson, as it would run now."""
    proof = best_proof(history.supporting(lesson))
    outcome, problem = proof.id, history.start("HAS_LESSON", lesson)
    if history.value(outcome, "imported", True) and not trust_imported:
        raise InputError(
            f"{lesson} came from a graph file, and its check has never run here: {proof.command}\n"
            "If you trust that command, run it with --trust-imported."
        )
    if MASK in proof.command or not history.command(outcome) or not problem or not history.text(lesson, "strategy"):
        raise InputError(
            f"The check of {lesson} was not stored whole (a secret in a command is masked), so it cannot run again. "
            "Repeat `qa attempt` with the same problem and strategy, and pass secrets with --env."
        )
    # A file does not get to choose the folder, the variables or the network: the user has seen only its command.
    settings = {} if history.value(outcome, "imported", True) else _settings(history, outcome)
    given = as_facts(changes.env)
    variables = [name for name in history.texts(outcome, "variables") if settings and name not in given]
    fields = {
        **settings,
        "command": history.command(outcome),
        "env": [*variables, *changes.env],
        "tags": as_conditions(as_facts([*history.texts(outcome, "tags"), *changes.tags])),
        "network": changes.network or settings.get("network", False),
    }
    folder = changes.directory or (Path(history.text(outcome, "directory")) if settings else Path.cwd())
    task = history.text(history.end(history.start("RESULTED_IN", outcome), "FOR_TASK")) or history.text(problem)
    check = parse_check(fields, f"The check of {lesson}")
    return Trial(task, history.text(problem), problem, history.text(lesson, "strategy"), None, check, _folder(folder))


def run_trial(workspace: Workspace, trial: Trial, warn: Callable[[str], object] | None) -> AttemptResult:
    workspace = replace(workspace, requested_tenant=workspace.tenant_name)
    root = root_of(trial.directory)
    change = change_in(root)
    # Before the check, which may be long: a database that is down or has no room for lessons should say so now.
    try:
        warnings = warnings_before(trial, change, History(Reads(workspace.writable()), [trial.problem_id]))
    except UnknownTenantError:
        warnings = []
    for warning in warnings:
        if warn is not None:
            warn(warning)
    # A check that could reach the database could write its own proof.
    run = run_check(trial.check, trial.directory, hidden=[workspace.database.home])
    is_judged = run.passed or bool(run.stopped)
    fault = None if is_judged else environment_fault(run.output, [root, trial.directory], trial.problem)
    receipt = Receipt(workspace)
    tenant = receipt.tenant(create=True)
    with tenant.locked():
        history = History(Reads(tenant), [trial.problem_id])
        records = records_of(trial, change, run, fault, history, workspace.author, workspace.clock())
        tenant.apply(nodes=records.nodes, edges=records.edges)
        history.load([records.outcome])
    result = AttemptResult(
        id=records.attempt,
        tenant=tenant.name,
        passed=run.passed,
        exit_code=run.exit_code,
        lesson=records.lesson,
        failure=records.failure,
        error=records.error,
        contested=records.contested,
        warnings=warnings,
        outcome=history.outcome(records.outcome),
        inconclusive=fault is not None,
    )
    receipt.on(result)
    result.masked |= any(MASK in str(node.properties) for node in records.nodes)
    return result


def _settings(history: History, outcome: str) -> dict[str, object]:
    properties = history.nodes[outcome].properties
    return {
        **{name: properties[name] for name in ("timeout", "memory_mb", "skip") if name in properties},
        "network": history.value(outcome, "network_asked", False),
    }


def _checked_text(name: str, text: str, secrets: list[str]) -> str:
    text = " ".join(checked_text(text, name, LONGEST_TEXT).split())
    if not any(character.isalnum() for character in text):
        raise InputError(f"{name}: {text!r} has no letter or digit; say it in a few words")
    return mask_secrets(text, secrets)


def _folder(directory: Path) -> Path:
    if not directory.is_dir():
        raise InputError(f"There is no folder {directory} to run the check in. --directory names another.")
    return directory.resolve()
