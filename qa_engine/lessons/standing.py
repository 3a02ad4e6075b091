"""What a Lesson stores about its evidence, so that `qa ask`, which only follows edges, shows how it stands."""

from collections.abc import Sequence

from qa_engine.graph.records import Properties
from qa_engine.graph.writing.hearsay import IMPORTED_SOURCE


def standing(supporting: Sequence[Properties], contradicting: Sequence[Properties]) -> Properties:
    """Takes its outcomes, oldest first. Answers show `source` beside its name, and give `grounds` for "why"."""
    grounds = f"Its check passed {_runs(supporting)}."
    status, source = "verified", "verified by a check run here"
    if all(outcome.get("imported") is not False for outcome in supporting):
        source = IMPORTED_SOURCE
    if contradicting:
        grounds += f" It is contested: the same strategy then failed {_runs(contradicting)}."
        status, source = "contested", "contested: the same strategy failed later"
    return {"status": status, "source": source, "grounds": grounds}


def _runs(outcomes: Sequence[Properties]) -> str:
    imported = sum(outcome.get("imported") is not False for outcome in outcomes)
    times = "once," if len(outcomes) == 1 else f"{len(outcomes)} times, last"
    note = f", {imported} of them imported and not run here" if imported else ""
    return f"{times} on {outcomes[-1].get('date', 'an unknown day')} ({outcomes[-1].get('name')}){note}"
