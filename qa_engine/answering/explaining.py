"""Shows how a question was taken, for `--explain`."""

from collections import defaultdict
from collections.abc import Iterator

from qa_engine.planner.costs import Cost
from qa_engine.planner.planner import Plan
from qa_engine.planner.segments import Remark
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader

_MOST_LINES = 20


def explanation(plan: Plan, reader: Reader) -> dict[str, list[str]]:
    classes: dict[tuple[int, int], dict[str, None]] = defaultdict(dict)
    for lexeme in plan.lattice.vocabulary:
        classes[lexeme.start, lexeme.end][lexeme.terminal.lstrip("_").lower().replace("_", " ")] = None
    for position in plan.lattice.uncovered(plan.names):
        classes[position, position + 1]["unknown"] = None
    names = [
        f"{plan.lattice.text(x.stretch)}: {'' if x.whole else 'part of '}"
        + listed([f"{c.node.label} “{c.node.name}”" for c in dict.fromkeys(x.candidates)], "or")
        for x in sorted(plan.names, key=lambda x: (not x.whole, x.cost.rank, x.stretch))
    ]
    readings = sorted((cost.rank, reader.head(head) + _why(cost)) for head, cost in plan.costs.items())
    return {
        "words": [f"{plan.lattice.text(stretch)}: {', '.join(found)}" for stretch, found in sorted(classes.items())],
        "clauses": list(_segments(plan)),
        "names": names[:_MOST_LINES],
        "readings": list(dict.fromkeys(text for _, text in readings))[:_MOST_LINES],
    }


def _why(cost: Cost) -> str:
    reasons = "; ".join(dict.fromkeys(reason.what for reason in cost.reasons))
    return f" (cost {cost.total}: {reasons})" if reasons else " (cost 0)"


def _segments(plan: Plan) -> Iterator[str]:
    for segment in plan.segments:
        if not isinstance(segment, Remark):
            yield f"{plan.lattice.text(segment.stretch)}: {type(segment).__name__.lower()}"
        elif plan.readings and segment.stretch in plan.least.passed:
            yield f"{plan.lattice.text(segment.stretch)}: a remark, passed over"
