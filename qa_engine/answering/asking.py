"""From a question to its answer, or to a refusal that says why."""

from datetime import date
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import replace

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
    page, wholes = slice(offset, offset + limit), _restated(setting, question, asker, earlier)
    asked = wholes[0] if wholes else question
    setting.referents = conversation.referents(setting, asked, asker, earlier, again=bool(wholes))
    plan = setting.plan(asked)
    tabled = None if wholes[1:] else _as_a_table(setting, plan, page)
    verdict = Verdict() if wholes[1:] or tabled else decide(setting, plan)
    if wholes[1:]:
        text = "That can be read in several ways."
        answer = Answer(question=asked, status="ambiguous", text=text, suggestions=wholes)
    else:
        answer = tabled or _answer(setting, plan, verdict, page)
    _carry_on(answer, plan, verdict, earlier, is_restated=bool(wholes))
    answer = with_quotes(setting, answer, asked, verdict)
    answer = extending.with_memories(setting, plan, answer, page)
    answer.question, answer.synthetic, answer.offset = question, setting.info.synthetic, offset
    if explain:
        from qa_engine.answering.explaining import explanation
        from qa_engine.answering.tables import table_explanation

        answer.explanation = explanation(plan, Reader(setting.links))
        answer.explanation |= table_explanation(setting, asked) if tabled else {}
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


def _restated(setting: Setting, question: str, asker: str | None, earlier: Context | None) -> list[str]:
    if earlier is None:
        return []
    from qa_engine.answering.follow_ups import restated

    setting.referents = conversation.referents(setting, f"{earlier.question} {question}", asker, earlier, again=True)
    return restated(setting, question, earlier)


def _carry_on(answer: Answer, plan: Plan, verdict: Verdict, earlier: Context | None, is_restated: bool) -> None:
    """A follow-up that was refused changes nothing. A new question does, even if it was refused."""
    is_refused = answer.status == "not_understood"
    followed = earlier is not None and (is_restated or answer.used_context or bool(conversation.borrowed_names(plan)))
    choices = answer.suggestions if answer.status in ("ambiguous", "no_evidence") else []
    after = conversation.context_after(plan, verdict, choices, followed)
    after.items = after.items or (answer.context or {}).get("items", [])  # the rows of a table
    if earlier and is_refused and (followed or not any(map(plan.lattice.is_plainly_a_name, plan.names))):
        after = replace(earlier, followed=True)
    elif earlier and followed and answer.status == "ambiguous":
        after = replace(earlier, choices=choices, followed=True)
    if earlier and is_refused and is_restated:
        answer.text += f" I took it to go on from “{earlier.question}”."
    answer.context = msgspec.to_builtins(after)
    answer.used_context = followed or (earlier is not None and is_refused)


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
