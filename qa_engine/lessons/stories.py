"""Tells a lesson as its story: the task, each attempt on the problem, and how far the evidence bears it out."""

from datetime import datetime
from typing import Literal

from qa_engine.lessons.confidence import confidence
from qa_engine.lessons.environment import as_conditions
from qa_engine.lessons.history import History
from qa_engine.lessons.results import Outcome, Step, Story

MOST_STEPS = 50


def summary_of(history: History, lesson: str, now: datetime) -> Story | None:
    """The story without its steps, or None for a lesson that no passing outcome supports."""
    supporting, contradicting = history.supporting(lesson), history.contradicting(lesson)
    if not supporting:
        return None
    proof = best_proof(supporting)
    problem = history.start("HAS_LESSON", lesson)
    return Story(
        id=lesson,
        text=history.text(lesson),
        status="contested" if contradicting else "imported" if proof.imported else "verified",
        confidence=confidence(supporting, contradicting, now),
        problem=history.text(problem),
        tasks=[history.text(task) for task in history.starts("INVOLVES", problem)],
        strategy=history.text(lesson, "strategy"),
        conditions=as_conditions(proof.environment),
        supporting=len(supporting),
        contradicting=len(contradicting),
        verified_at=proof.at,
        steps=[],
    )


def best_proof(supporting: list[Outcome]) -> Outcome:
    """The latest that ran here, or else the latest."""
    return max(supporting, key=lambda outcome: (not outcome.imported, outcome.at))


def story_of(history: History, lesson: str, now: datetime, *, diff_length: int | None = None) -> Story | None:
    story = summary_of(history, lesson, now)
    if story is not None:
        attempts = history.starts("ADDRESSES", history.start("HAS_LESSON", lesson))
        story.attempts, attempts = len(attempts), _telling(history, lesson, attempts)
        history.load(solution for attempt in attempts for solution in history.ends(attempt, "TRIED"))
        story.steps = [_step(history, lesson, attempt, diff_length) for attempt in attempts]
    return story


def _telling(history: History, lesson: str, attempts: list[str]) -> list[str]:
    """The latest attempts, but never without the one that verified the lesson, or the last that contested it."""
    outcomes = [best_proof(history.supporting(lesson)), *history.contradicting(lesson)[-1:]]
    needed = {history.start("RESULTED_IN", outcome.id) for outcome in outcomes}
    kept = set(sorted(attempts, key=needed.__contains__)[-MOST_STEPS:])
    return [attempt for attempt in attempts if attempt in kept]


def _step(history: History, lesson: str, attempt: str, diff_length: int | None) -> Step:
    outcome = history.outcome(history.end(attempt, "RESULTED_IN"))
    solution = history.end(attempt, "TRIED")
    passed, fault = outcome.exit_code == 0, history.text(outcome.id, "fault")
    role: Literal["supports", "contradicts", "failure", "alternative"]
    if passed:
        role = "supports" if lesson in history.starts("SUPPORTED_BY", outcome.id) else "alternative"
    else:
        role = "contradicts" if lesson in history.starts("CONTRADICTED_BY", outcome.id) else "failure"
    return Step(
        attempt=attempt,
        agent=history.text(history.end(attempt, "ATTEMPTED_BY")),
        at=history.text(attempt, "at"),
        strategy=history.text(attempt),
        passed=passed,
        role=role,
        error=history.text(history.end(attempt, "FAILED_WITH"), "error") or fault or None,
        commit=history.text(solution, "commit") or None,
        diff=history.text(solution, "diff")[:diff_length],
        outcome=outcome,
        inconclusive=bool(fault),
    )
