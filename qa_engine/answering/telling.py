"""An outcome as an answer: its items, its reading, and its text with what a colleague would add."""

from qa_engine.answer import Answer
from qa_engine.answering import extending, notes
from qa_engine.answering.arithmetic import WorkedOut, said
from qa_engine.answering.choosing import Outcome
from qa_engine.answering.setting import Setting
from qa_engine.planner.planner import Plan
from qa_engine.query.evidence import items_of
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader
from qa_engine.wording.text import Writer


def told(setting: Setting, plan: Plan, outcome: Outcome, page: slice) -> Answer:
    links, result, statements = setting.links, outcome.result, outcome.statements
    items = items_of(result, page.stop - page.start, statements, page.start)
    corrections = listed([f"“{typed}” as “{meant}”" for typed, meant in plan.corrected])
    answer = Answer(
        question=plan.lattice.question,
        status="answered" if result.rows else "no_evidence",
        text=said(result, links) if isinstance(result, WorkedOut) else Writer(links).text(result, items),
        reading=Reader(links).head(outcome.head) + (f" (taking {corrections})" if corrections else ""),
        answers=items,
        total=result.total,
    )
    closing = extending.extend(setting, plan, outcome, answer)
    # That a decision no longer stands comes before what it says.
    warnings = list(notes.standing(outcome, links, setting.index.statuses))
    # Of a repository, what is recorded instead would be thousands of commits or paths.
    instead = [] if result.rows or answer.imported_at else list(notes.recorded_instead(setting, outcome))
    answer.text = " ".join([*warnings, answer.text, *instead, *closing])
    answer.cypher, answer.parameters = ";\n".join(statements.texts), statements.parameters
    return answer
