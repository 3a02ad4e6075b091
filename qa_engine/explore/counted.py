"""Lists all the nodes behind a count, a sum or a yes, of which its evidence holds only the first."""

from qa_engine.answer import Answer
from qa_engine.answering.choosing import Verdict, execute
from qa_engine.answering.setting import Setting
from qa_engine.errors import InputError
from qa_engine.forms import (
    Count,
    CountsByValue,
    Grouped,
    Named,
    Nodes,
    Set,
    Stored,
    Tally,
    Test,
    Total,
    Values,
    Whether,
    both,
    far_ends,
)
from qa_engine.query.evidence import items_of
from qa_engine.query.rows import Result
from qa_engine.wording.reading import Reader


def counted(setting: Setting, shown: Answer, verdict: Verdict, *, offset: int, limit: int) -> Answer:
    """`shown` is the page of the question's answer that starts with the item."""
    reader, nodes = Reader(setting.links), None
    # The grammar of tables may have given the answer, from another reading and in another order.
    if verdict.is_answered and shown.reading.startswith(reader.head(verdict.outcomes[0].head)) and not shown.table:
        nodes = _behind(verdict.outcomes[0].result, shown.offset)
    if nodes is None:
        raise InputError("What stands behind that item cannot be listed from here. Ask “which” instead of “how many”.")
    outcome = execute(setting, Nodes(nodes))
    total = outcome.result.total
    items = items_of(outcome.result, limit, outcome.statements, offset)
    return Answer(
        question=shown.question,
        status="answered" if total else "no_evidence",
        text=f"It stands on {total:,} {reader.noun(nodes.labels, many=total != 1)}.",
        reading=reader.head(outcome.head),
        answers=items,
        total=total,
        offset=offset,
        cypher=";\n".join(outcome.statements.texts),
        parameters=outcome.statements.parameters,
        synthetic=setting.info.synthetic,
    )


def _behind(result: Result, item: int) -> Set | None:
    if result.parts:
        for part in result.parts:
            if item < part.total:
                return _behind(part, item)
            item -= part.total
    row = next(iter(result.page(item, 1)), None)
    match result.head:
        case Count(of=nodes) | Whether(of=nodes) if row:
            return nodes
        case Total(of=nodes, measure=measure) if row:
            return (
                both(nodes, Test(nodes.labels, measure.property, "present")) if isinstance(measure, Stored) else nodes
            )
        case CountsByValue(of=nodes, measure=measure) if row and row.details and measure.type in ("text", "category"):
            return both(nodes, Test(nodes.labels, measure.property, "in", (row.details[measure.property],)))
        case Grouped(measure=Tally(hop=hop)) | Values(measure=Tally(hop=hop)) if row and row.node:
            owner = Named(frozenset([row.node.label]), (row.node,))
            return far_ends(hop, owner)
    return None
