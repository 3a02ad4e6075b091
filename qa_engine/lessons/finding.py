"""Finds what worked and what failed, given a task in an agent's own words or an error message."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime
from typing import Any

from qa_engine.answer import Answer, Item
from qa_engine.graph.fulltext.words import terms_of
from qa_engine.graph.records import EdgeKey
from qa_engine.graph.tenant import Tenant
from qa_engine.lessons.environment import as_conditions, differences
from qa_engine.lessons.history import History, Reads
from qa_engine.lessons.results import Outcome, Story
from qa_engine.lessons.signature import error_in, signature_of
from qa_engine.lessons.stories import best_proof, summary_of
from qa_engine.search.ranking import rank

# Given the names of the conditions that a lesson was verified under, says what the asker has for them.
Asker = Callable[[Iterable[str]], Mapping[str, str]]

MOST_PROBLEMS = 5
_SEARCHED = ("Problem", "Task", "Lesson", "Failure")
_CHANGING = f"""MATCH (s:Solution) WITH s, size([mark IN $marks WHERE s.diff CONTAINS mark]) AS changed
WHERE changed > 0 MATCH (s)<-[:TRIED]-(a)-[:ADDRESSES]->(p) WITH p, a WHERE a.result = 'passed'
RETURN p._id, max(a.at) AS at ORDER BY at DESC LIMIT {MOST_PROBLEMS}"""
_CANDIDATES = 40
# A problem with under this share of the words of the best one is noise beside it.
_CUTOFF = 0.34
_OUTCOMES_SHOWN = 3
# Nearly every task and error has these, so sharing one says nothing.
_EMPTY_WORDS = (
    "add fix fixed error errors fail fails failed failing failure problem issue task change update run running"
)


def find(
    tenant: Tenant, words: str, *, limit: int, asker: Asker, now: datetime, also: Collection[str] = (), offset: int = 0
) -> Answer:
    """`also` are problems to give whatever their words."""
    reads = Reads(tenant)
    error = signature_of(error_in(words))
    matched = {problem: set[str]() for problem in also} | _matched_words(reads, words, error)
    history = History(reads, matched)
    wanted = len(_telling(words))
    signatures = [signature_of(line) for line in words.splitlines()[-200:]] + [error]
    same_error = {
        failure
        for problem in matched
        for failure in history.ends(problem, "HAS_FAILURE")
        if _is_same_error(history.text(failure, "signature"), signatures)
    }
    scores = {
        problem: len(found) + (100 if same_error.intersection(history.ends(problem, "HAS_FAILURE")) else 0)
        for problem, found in matched.items()
    }
    enough = 2 if wanted > 3 else 1
    best = max(scores.values(), default=0)
    problems = sorted(
        (problem for problem, score in scores.items() if score >= max(enough, _CUTOFF * best) or problem in also),
        key=lambda problem: -scores[problem],
    )[:MOST_PROBLEMS]
    items = []
    for problem in problems:
        stories = [summary_of(history, lesson, now) for lesson in history.ends(problem, "HAS_LESSON")]
        ranked = sorted(filter(None, stories), key=lambda story: (story.status == "contested", -story.confidence))
        shared = {"problem": history.text(problem), "matched": sorted(matched[problem])}
        failures = sorted(history.ends(problem, "HAS_FAILURE"), key=same_error.__contains__)[::-1]
        items += [_lesson_item(history, problem, story, asker, shared) for story in ranked]
        items += [_failure_item(history, problem, each, each in same_error, asker, shared) for each in failures]
    if not items:
        return Answer(question=words, status="no_evidence", text="No recorded attempt fits these words.")
    page = items[offset : offset + limit]
    return Answer(
        question=words,
        status="answered",
        text=text_of(page) if page else "No more attempts fit these words.",
        reading="the lessons and failures of the problems that best fit these words",
        answers=page,
        total=len(items),
        offset=offset,
        cypher=reads.trace.cypher,
        parameters=reads.trace.parameters,
    )


def problems_changing(tenant: Tenant, paths: list[str]) -> set[str]:
    """The latest problems that were solved by a change to one of these files or folders."""
    marks = [f" b/{path}{end}" for path in paths for end in "/\n"]
    return {row[0] for row in tenant.read(_CHANGING, {"marks": marks})} if marks else set()


def sentence_for(item: Item) -> str:
    """One line that says what an item is, and how far it can be trusted."""
    details = item.details or {}
    if item.label == "Failure":
        return f"Failed{' (imported)' if details['imported'] else ''}: {item.name}"
    opening = {"verified": "Worked", "imported": "Said to work, but imported and not run here"}.get(
        details["status"], "Contested, as it worked and later failed"
    )
    how = "" if details["strategy"] == item.name else f" How: {details['strategy'].rstrip('.')}."
    differs = f" Differs here: {'; '.join(details['differences'])}." if details["differences"] else ""
    return f"{opening} (confidence {details['confidence']:.2f}): {(item.name or '').rstrip('.')}.{how}{differs}"


def _telling(words: str) -> set[str]:
    terms = (each for term in terms_of(words) for each in (term, *term.parts))
    return {term.word.lower() for term in terms if not term.weak} - set(_EMPTY_WORDS.split())


def _matched_words(reads: Reads, words: str, error: str) -> dict[str, set[str]]:
    """For each problem, the words that it, its tasks, its lessons and its failures have between them."""
    # A long log may end with its error, beyond the words that one search takes.
    texts = [words, error] if "\n" in words else [words]
    reader, schema = reads.trace.of(reads.tenant), reads.tenant.info().schema
    matches = [match for text in texts for match in rank(reader, schema, text, _SEARCHED, limit=_CANDIDATES)]
    problems = reads.problems_of(match.id for match in matches if match.label != "Problem")
    telling = _telling(f"{words} {error}")
    matched: dict[str, set[str]] = defaultdict(set)
    for match in matches:
        for problem in [match.id] if match.label == "Problem" else problems[match.id]:
            matched[problem].update(telling.intersection(map(str.lower, match.matched)))
    # Each problem's whole history is read, so only the likeliest go on.
    return dict(sorted(matched.items(), key=lambda entry: -len(entry[1]))[: 3 * MOST_PROBLEMS])


def _is_same_error(signature: str, lines: list[str]) -> bool:
    # A short one, such as "error", would be found inside any line.
    return bool(signature) and any(signature == line or (len(signature) > 20 and signature in line) for line in lines)


def _lesson_item(history: History, problem: str, story: Story, asker: Asker, shared: dict[str, Any]) -> Item:
    supporting, contradicting = history.supporting(story.id), history.contradicting(story.id)
    proof = best_proof(supporting)
    edges: list[EdgeKey] = [(problem, "HAS_LESSON", story.id)]
    for kind, outcomes in (("SUPPORTED_BY", [*supporting[-2:], proof]), ("CONTRADICTED_BY", contradicting)):
        for outcome in outcomes[-_OUTCOMES_SHOWN:]:
            edges += [(story.id, kind, outcome.id), *_attempt_edges(history, history.start("RESULTED_IN", outcome.id))]
    edges += [(story.id, "AVOIDS", failure) for failure in history.ends(story.id, "AVOIDS")[-_OUTCOMES_SHOWN:]]
    details = {
        "id": story.id,
        "status": story.status,
        "contested": story.status == "contested",
        "confidence": story.confidence,
        "strategy": story.strategy,
        **shared,
        **_circumstances(proof, asker),
        "supporting": [_run(outcome) for outcome in supporting[-_OUTCOMES_SHOWN:]],
        "contradicting": [_run(outcome) for outcome in contradicting[-_OUTCOMES_SHOWN:]],
    }
    return Item(
        id=story.id, label="Lesson", name=story.text, details=details, evidence=history.evidence(story.id, edges)
    )


def _failure_item(
    history: History, problem: str, failure: str, same_error: bool, asker: Asker, shared: dict[str, Any]
) -> Item:
    attempts = history.starts("FAILED_WITH", failure)
    edges: list[EdgeKey] = [(problem, "HAS_FAILURE", failure)]
    for attempt in attempts[-_OUTCOMES_SHOWN:]:
        edges += _attempt_edges(history, attempt)
    details = {
        "id": failure,
        "strategy": history.text(failure, "strategy"),
        "error": history.text(failure, "error"),
        "same_error": same_error,
        "times": len(attempts),
        **shared,
        **_circumstances(history.outcome(history.end(history.start("FAILED_WITH", failure), "RESULTED_IN")), asker),
    }
    evidence = history.evidence(failure, edges)
    return Item(id=failure, label="Failure", name=history.text(failure), details=details, evidence=evidence)


def _attempt_edges(history: History, attempt: str) -> list[EdgeKey]:
    return [(attempt, kind, history.end(attempt, kind)) for kind in ("RESULTED_IN", "FAILED_WITH", "ATTEMPTED_BY")]


def _circumstances(outcome: Outcome, asker: Asker) -> dict[str, Any]:
    return {
        "date": outcome.at[:10],
        "check": outcome.command,
        "isolation": outcome.isolation,
        "imported": outcome.imported,
        "conditions": as_conditions(outcome.environment),
        "differences": differences(outcome.environment, asker(outcome.environment)),
    }


def _run(outcome: Outcome) -> dict[str, Any]:
    return {"id": outcome.id, "date": outcome.at[:10], "exit_code": outcome.exit_code, "imported": outcome.imported}


def text_of(items: list[Item]) -> str:
    lines, problem = [], None
    for item in items:
        if (item.details or {})["problem"] != problem:
            problem = (item.details or {})["problem"]
            lines.append(f"On the problem “{problem}”:")
        lines.append(f"- {sentence_for(item)}")
    return "\n".join(lines)
