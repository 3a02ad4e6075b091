"""Asks a set of questions, and reports right, declined and wrong by kind, with latency."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from benchmark.generated import MOST_ITEMS
from benchmark.question_sets import TODAY, Question
from benchmark.scoring import Outcome, Verdict, judge
from benchmark.truth import Truth
from qa_engine import Engine
from qa_engine.errors import InputError, QueryTimeoutError


class Result(NamedTuple):
    question: Question
    verdict: Verdict
    reading: str
    seconds: float


def warm_up(engine: Engine, tenant: str) -> None:
    """The first questions also compile the grammar and the schema's words, which is no one question's latency."""
    for question in ("What can I ask?", "Who is Nobody Inparticular?"):
        engine.ask(question, tenant=tenant)


def ask_all(engine: Engine, tenant: str, questions: Sequence[Question], truth: Truth) -> list[Result]:
    warm_up(engine, tenant)
    return [_ask(engine, tenant, question, truth) for question in questions]


def _ask(engine: Engine, tenant: str, question: Question, truth: Truth) -> Result:
    start = time.perf_counter()
    try:
        answer = engine.ask(question.question, tenant=tenant, limit=MOST_ITEMS, today=TODAY, asker=question.asker)
    except (InputError, QueryTimeoutError) as error:
        return Result(question, Verdict("declined", "error", str(error)), "", time.perf_counter() - start)
    except Exception as error:  # a crash is a result too, and must not hide the others
        return Result(question, Verdict("wrong", "error", repr(error)), "", time.perf_counter() - start)
    seconds = time.perf_counter() - start
    return Result(question, judge(question, answer, truth), answer.reading, seconds)


def percentile(values: Iterable[float], percent: int) -> float:
    """By nearest rank, so that it is always a value that was measured."""
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def share(results: Sequence[Result], outcome: Outcome) -> float:
    return 100 * sum(result.verdict.outcome == outcome for result in results) / len(results)


def misses(results: Iterable[Result]) -> Iterator[str]:
    for question, verdict, reading, _ in results:
        if verdict.outcome != "right":
            read_as = f"\n          read as: {reading}" if reading else ""
            detail = f"\n          {verdict.stage}: {verdict.reason}{read_as}"
            yield f"{verdict.outcome:9} {question.id}  {question.question}{detail}"


def report(results: Sequence[Result]) -> Iterator[str]:
    kinds: dict[str, list[Result]] = defaultdict(list)
    for result in results:
        kinds[result.question.kind].append(result)
    yield f"{'kind':16}{'right':>7}{'declined':>10}{'wrong':>7}{'(evidence)':>12}{'median ms':>11}{'p95 ms':>9}"
    for kind, group in (*sorted(kinds.items()), ("all", results)):
        outcomes: list[str] = [result.verdict.outcome for result in group]
        right, declined, wrong = map(outcomes.count, ("right", "declined", "wrong"))
        evidence = sum(result.verdict.stage == "evidence" for result in group)
        median, slow = (1000 * percentile((result.seconds for result in group), percent) for percent in (50, 95))
        yield f"{kind:16}{right:7}{declined:10}{wrong:7}{evidence:12}{median:11.1f}{slow:9.1f}"
    yield (
        f"{len(results)} questions: {share(results, 'right'):.1f}% right, "
        f"{share(results, 'declined'):.1f}% declined, {share(results, 'wrong'):.1f}% wrong"
    )
