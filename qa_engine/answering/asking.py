"""From a question to its answer, or to a refusal that says why."""

from datetime import date
from itertools import islice
from typing import Any

from qa_engine.answer import Answer
from qa_engine.answering import conversation, extending, notes, suggestions
from qa_engine.answering.choosing import Verdict, decide, execute
from qa_engine.answering.conversation import Context
from qa_engine.answering.examples import sampled_questions
from qa_engine.answering.namesakes import ambiguous
from qa_engine.answering.quoting import with_quotes
from qa_engine.answering.refusals import not_understood, unknown_name
from qa_engine.answering.setting import Setting
from qa_engine.answering.telling import told
from qa_engine.forms import Help, Named, Nodes
from qa_engine.graph.tenant import Tenant
from qa_engine.planner import segments
from qa_engine.planner.planner import Plan
from qa_engine.planner.tables.choice import is_open_to_tables
from qa_engine.query.evidence import items_of
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader

MOST_EXAMPLES = 8


def examples(tenant: Tenant) -> list[str]:
    return _examples(Setting(tenant, date.today()))


def _examples(setting: Setting) -> list[str]:
    questions = dict.fromkeys(sampled_questions(setting))
    return list(islice((x for x in questions if suggestions.is_answered(setting, x)), MOST_EXAMPLES))


def ask(
    tenant: Tenant,
    question: str,
    limit: int,
    today: date,
    asker: str | None,
    context: dict[str, Any] | None,
    explain: bool,
    offset: int = 0,
) -> Answer:
    setting, earlier = Setting(tenant, today), conversation.read_context(context)
    setting.referents = conversation.referents(setting, question, asker, earlier)
    page = slice(offset, offset + limit)
    if earlier is None:
        plan = setting.plan(question)
        answer, verdict, after = _planned(setting, plan, page)
        answer.context = conversation.carried(after)
        answer = _completed(setting, plan, verdict, answer, page, explain, after.table)
    else:
        answer = _in_conversation(setting, question, asker, earlier, page, explain)
    answer.question, answer.synthetic, answer.offset = question, setting.info.synthetic, offset
    return answer


def _in_conversation(
    setting: Setting, question: str, asker: str | None, earlier: Context, page: slice, explain: bool
) -> Answer:
    from qa_engine.answering.dialogue import keeping

    state, turn, plan = keeping.followed_up(setting, earlier, asker, question)
    if plan is None:
        return keeping.declined(state, question, turn.questions)
    answer, verdict, fresh = _planned(setting, plan, page, keeping.verdict_of(state, turn, plan))
    if answer.status == "not_understood" and not turn.plan:
        return keeping.declined(state, question)
    keeping.reworded(state, turn, verdict, answer)
    answer.context = conversation.carried(keeping.context_after(state, turn, plan, verdict, answer, fresh))
    return _completed(setting, plan, verdict, answer, page, explain, fresh.table)


def verdict_on(setting: Setting, question: str, asker: str | None, context: dict[str, Any] | None) -> Verdict:
    """What the general grammar makes of a question, for whoever needs more of the result than an answer shows."""
    earlier = conversation.read_context(context)
    setting.referents = conversation.referents(setting, question, asker, earlier)
    if earlier is None:
        return decide(setting, setting.plan(question))
    from qa_engine.answering.dialogue import keeping

    state, turn, plan = keeping.followed_up(setting, earlier, asker, question)
    return (keeping.verdict_of(state, turn, plan) or decide(setting, plan)) if plan else Verdict()


def _planned(
    setting: Setting, plan: Plan, page: slice, verdict: Verdict | None = None
) -> tuple[Answer, Verdict, Context]:
    tabled = None if verdict else _as_a_table(setting, plan, page)
    verdict = verdict or (Verdict() if tabled else decide(setting, plan))
    answer = tabled or _answer(setting, plan, verdict, page)
    return answer, verdict, conversation.context_after(plan, verdict, answer, is_table=tabled is not None)


def _completed(
    setting: Setting, plan: Plan, verdict: Verdict, answer: Answer, page: slice, explain: bool, is_table: bool
) -> Answer:
    answer = with_quotes(setting, answer, plan.lattice.question, verdict)
    answer = extending.with_memories(setting, plan, answer, page)
    if explain:
        from qa_engine.answering.explaining import explanation
        from qa_engine.answering.tables import table_explanation

        answer.explanation = explanation(plan, Reader(setting.links))
        answer.explanation |= table_explanation(setting, plan.lattice.question) if is_table else {}
    return answer


def _as_a_table(setting: Setting, plan: Plan, page: slice) -> Answer | None:
    if "\0" in plan.lattice.question:
        return None  # its words would be sent as values, and the database takes no NUL
    if _opens_with_a_condition(plan) or not is_open_to_tables(plan, setting.info.schema):
        return None
    from qa_engine.answering.tables import table_answer

    return table_answer(setting, plan, page)


def _opens_with_a_condition(plan: Plan) -> bool:
    """The table reader would find some column for "Formerly, who owns it?" too."""
    match plan.segments:
        case [segments.Context(stretch=(start, end)), segments.Question(), *_]:
            return any(x.terminal == "demands" and start <= x.start < end for x in plan.lattice.vocabulary)
    return False


def _answer(setting: Setting, plan: Plan, verdict: Verdict, page: slice) -> Answer:
    question = plan.lattice.question
    if len(verdict.outcomes) > 1 or verdict.more_choices:
        return ambiguous(setting, question, verdict)
    if verdict.outcomes and isinstance(verdict.outcomes[0].head, Help):
        return _help(setting, question)
    if verdict.is_answered or (verdict.outcomes and plan.may_deny):
        return told(setting, plan, verdict.outcomes[0], page)
    return unknown_name(setting, plan, verdict) if verdict.unknown else not_understood(setting, plan)


def _help(setting: Setting, question: str) -> Answer:
    """The items are the nodes that the examples speak of, as an answer always has evidence."""
    offered = _examples(setting)
    verdicts = (decide(setting, setting.plan(example)) for example in offered)
    nodes = tuple(dict.fromkeys(node for x in verdicts for node in notes.named_nodes(x.outcomes[0])))
    if not nodes:
        text = "The graph has no relationships to ask about yet. Add some with `qa import` or `qa load`."
        return Answer(question=question, status="no_evidence", text=text, reading=Reader(setting.links).head(Help()))
    outcome = execute(setting, Nodes(Named(setting.links.labels, nodes, together=True)))
    items = items_of(outcome.result, len(nodes), outcome.statements)
    kinds = listed(
        [Reader(setting.links).noun(frozenset([x])) for x in setting.info.schema.labels if x in setting.links.domain]
    )
    return Answer(
        question=question,
        status="answered",
        text=f"You can ask about {kinds}, and how they relate. The suggestions are questions that work here.",
        reading=Reader(setting.links).head(Help()),
        answers=items,
        total=len(items),
        suggestions=offered,
    )
