"""An outcome as an answer: its items, its reading, and its text with what a colleague would add."""

from collections.abc import Sequence

from qa_engine.answer import Answer, Item
from qa_engine.answering import extending, notes
from qa_engine.answering.arithmetic import WorkedOut, said
from qa_engine.answering.choosing import Outcome
from qa_engine.answering.setting import Setting
from qa_engine.answering.standing import Standing, lists_undecided, standings
from qa_engine.english import english
from qa_engine.forms import Test, Whether, conjuncts
from qa_engine.planner.planner import Plan
from qa_engine.query.evidence import items_of
from qa_engine.wording.english import LONGEST_LISTED, cut, listed
from qa_engine.wording.reading import Reader
from qa_engine.wording.speech import Speaker
from qa_engine.wording.text import Writer


def told(setting: Setting, plan: Plan, outcome: Outcome, page: slice) -> Answer:
    links, result, statements = setting.links, outcome.result, outcome.statements
    items = items_of(result, page.stop - page.start, statements, page.start)
    reader = Reader(links)
    warnings = list(standings(outcome, reader, setting.index.statuses))
    is_undecided = any(x.is_undecided for x in warnings) or lists_undecided(outcome, reader)
    speaker = Speaker(links, is_undecided, setting.today)
    writer = Writer(speaker, may_say_yes=english().negations.isdisjoint(x.word for x in plan.lattice.tokens))
    corrections = listed([f"“{typed}” as “{meant}”" for typed, meant in plan.corrected])
    answer = Answer(
        question=plan.lattice.question,
        status="answered" if result.rows else "no_evidence",
        text=said(result, writer) if isinstance(result, WorkedOut) else writer.text(result, items),
        reading=reader.head(outcome.head) + (f" (taking {corrections})" if corrections else ""),
        answers=items,
        total=result.total,
    )
    closing = extending.extend(setting, plan, outcome, answer)
    if page.start and items:
        answer.text = _later_page(items, page.start, result.total)
    if _settles_it(outcome, warnings):
        sentences = [writer.affirmed(warnings[0].claim) if result.rows else f"{warnings[0].claim}."]
    else:
        sentences = [*(f"{x.claim}." for x in warnings), answer.text, *notes.left_out(outcome.head, speaker)]
        # Of a repository, what is recorded instead would be thousands of commits or paths.
        sentences += [] if result.rows or answer.imported_at else notes.recorded_instead(setting, outcome, writer)
    answer.text = " ".join([*sentences, *closing])
    answer.cypher, answer.parameters = ";\n".join(statements.texts), statements.parameters
    return answer


def _later_page(items: Sequence[Item], offset: int, total: int) -> str:
    """The usual text speaks of the first items, which this page does not hold."""
    span = f"{offset + 1:,} to {offset + len(items):,}" if items[1:] else f"{offset + 1:,}"
    return f"{span} of {total:,}: {listed(list(map(_in_brief, items)))}."


def _in_brief(item: Item) -> str:
    if item.value is None:
        return cut(item.name, LONGEST_LISTED)
    owner, value = [item.of.name] if item.of else list((item.details or {}).values()), cut(item.value, LONGEST_LISTED)
    return f"{cut(owner, LONGEST_LISTED)} ({value})" if owner else value


def _settles_it(outcome: Outcome, warnings: Sequence[Standing]) -> bool:
    """Whether the question only asks how one node stands. One that was accepted and then replaced needs both said."""
    head = outcome.head
    if not isinstance(head, Whether) or len(warnings) != 1 or list(outcome.meant.values()) != [(warnings[0].node,)]:
        return False
    match [x for x in conjuncts(head.of) if x not in conjuncts(head.subject)]:
        case [Test(property=name, operator=operator, value=values)] if name in warnings[0].properties:
            return not outcome.result.rows or (operator == "in" and len(values) == 1 and values[0] in warnings[0].claim)
    return False
