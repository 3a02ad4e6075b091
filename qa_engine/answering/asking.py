"""From a question to its answer, or to a refusal that says why."""

from datetime import date
from itertools import islice
from typing import Any

from qa_engine.answer import Answer, EvidenceNode
from qa_engine.answering import conversation, notes, suggestions
from qa_engine.answering.arithmetic import WorkedOut, said
from qa_engine.answering.choosing import Outcome, Verdict, decide, execute
from qa_engine.answering.examples import sampled_questions
from qa_engine.answering.quoting import with_quotes
from qa_engine.answering.setting import Setting
from qa_engine.forms import Help, Named, Nodes, span_of, walk
from qa_engine.forms.names import Candidate
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import words_of
from qa_engine.planner.planner import Plan
from qa_engine.query.evidence import items_of
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader
from qa_engine.wording.text import Writer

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
    page = slice(offset, offset + limit)
    if earlier:
        setting.referents = conversation.referents(setting, earlier.question, asker, None)
    wholes = conversation.restated(setting, question, earlier) if earlier else []
    asked = wholes[0] if wholes else question
    setting.referents = conversation.referents(setting, asked, asker, earlier)
    plan = setting.plan(asked)
    verdict = decide(setting, plan) if len(wholes) < 2 else Verdict()
    if len(wholes) > 1:
        answer = Answer(
            question=asked, status="ambiguous", text="That can be read in several ways.", suggestions=wholes
        )
    else:
        answer = _answer(setting, plan, verdict, page)
    outcome = verdict.outcomes[0] if len(verdict.outcomes) == 1 else None
    pronouns = (asked[slice(*span)].lower() for x in verdict.outcomes for span in x.meant)
    followed = bool(wholes) or not conversation.THIRD_PERSON.isdisjoint(pronouns)
    choices = answer.suggestions if answer.status in ("ambiguous", "no_evidence") else []
    if outcome is not None or choices:
        answer.context = conversation.context_after(asked, outcome, choices, followed and earlier is not None)
    answer = with_quotes(setting, answer, asked, verdict)
    answer = _with_memories(setting, plan, answer, page)
    answer.used_context = bool(wholes) or any(setting.referents.get(kind) for kind in ("he", "it", "they"))
    answer.question, answer.synthetic, answer.offset = question, setting.info.synthetic, offset
    if explain:
        from qa_engine.answering.explaining import explanation

        answer.explanation = explanation(plan, Reader(setting.links))
    return answer


def _answer(setting: Setting, plan: Plan, verdict: Verdict, page: slice) -> Answer:
    question = plan.lattice.question
    if len(verdict.outcomes) > 1 or verdict.more_choices:
        return _ambiguous(setting, question, verdict)
    if verdict.outcomes and isinstance(verdict.outcomes[0].head, Help):
        return _help(setting, question)
    if verdict.is_answered or (verdict.outcomes and plan.may_deny):
        return _found(setting, plan, verdict.outcomes[0], page)
    return _unknown_name(setting, plan, verdict) if verdict.unknown else _not_understood(setting, plan)


def _found(setting: Setting, plan: Plan, outcome: Outcome, page: slice) -> Answer:
    links, result, statements = setting.links, outcome.result, outcome.statements
    items = items_of(result, page.stop - page.start, statements, page.start)
    text = said(result, links) if isinstance(result, WorkedOut) else Writer(links).text(result, items)
    if plan.paths:
        text = notes.by_rule(text, plan, outcome)
    if any(node.label in links.schema.builtin_labels for item in items for node in item.evidence.nodes):
        from qa_engine.memory.describing import described

        text = described(setting.tenant, items, text, result.total)
    more = [
        *(() if result.rows else notes.recorded_instead(setting, outcome)),
        *notes.standing(outcome, links, setting.index.statuses),
    ]
    corrections = listed([f"“{typed}” as “{meant}”" for typed, meant in plan.corrected])
    revisions = None
    if links.schema.has_repositories:
        from qa_engine.repositories import wording

        revisions = wording.completed(items, outcome.head, statements)
        text = wording.text_of(result, items, links) or text
        more += wording.notes_on(result, items, statements, links, setting.today)
        more += wording.freshness(revisions, outcome.head, statements)
    return Answer(
        question=plan.lattice.question,
        status="answered" if result.rows else "no_evidence",
        text=" ".join([text, *more]),
        imported_at=revisions or None,
        reading=Reader(links).head(outcome.head) + (f" (taking {corrections})" if corrections else ""),
        answers=items,
        total=result.total,
        cypher=";\n".join(statements.texts),
        parameters=statements.parameters,
    )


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


def _ambiguous(setting: Setting, question: str, verdict: Verdict) -> Answer:
    reader = Reader(setting.links)
    meant = [outcome.meant for outcome in verdict.outcomes]
    disputed = [span for span in meant[0] if all(span in x for x in meant) and len({x[span] for x in meant}) > 1]
    if disputed and meant[0][disputed[0]][0].id in setting.index.whole_paths:
        text = f"Several repositories could hold {question[slice(*disputed[0])]}."
    elif disputed:
        nodes = list(dict.fromkeys(node for x in meant for node in x[disputed[0]]))
        alike = len({node.label for node in nodes}) == 1
        names = [reader.name(x) if alike else reader.phrase(Named(frozenset([x.label]), (x,))) for x in nodes]
        choices = listed([*dict.fromkeys(names), *["others"] * verdict.more_choices], "or")
        several = f"any of {len(nodes)} {reader.noun(frozenset([nodes[0].label]))} of that name"
        text = f"“{question[slice(*disputed[0])]}” could be {choices if len(set(names)) > 1 else several}."
    else:
        text = "That can be read in several ways, which have different answers."
    return Answer(
        question=question,
        status="ambiguous",
        text=text,
        reading="; or ".join(dict.fromkeys(reader.head(outcome.head) for outcome in verdict.outcomes)),
        suggestions=suggestions.choices(setting, question, verdict.outcomes),
    )


def _unknown_name(setting: Setting, plan: Plan, verdict: Verdict) -> Answer:
    question, reader, first = plan.lattice.question, Reader(setting.links), verdict.unknown[0]
    near = suggestions.near_names(setting, first)
    kind = (
        reader.noun(first.labels, many=False)
        if len(verdict.unknown) == 1 and first.labels & setting.links.domain
        else "thing"
    )
    names = listed([f"“{name.text}”" for name in verdict.unknown], "or")
    text = f"The graph holds {'nothing' if kind == 'thing' else f'no {kind}'} named {names}."
    for found in (x for x in plan.names if x.whole and plan.lattice.span(x.stretch) == first.span):
        node = found.candidates[0].node
        noun = reader.noun(frozenset([node.label]), many=False)
        text = f"The graph has the {noun} {reader.name(node)}, but this is not recorded for any {noun}."
    if near:
        text += f" The nearest {'names are' if near[1:] else 'name is'} {listed([reader.name(node) for node in near])}."
    reading = next(x for x in plan.readings if any(span_of(form) == first.span for form in walk(x)))
    return Answer(
        question=question,
        status="no_evidence",
        text=text,
        reading=reader.head(reading),
        unresolved=[name.text for name in verdict.unknown],
        suggestions=suggestions.with_near_name(setting, question, first, near),
    )


def _not_understood(setting: Setting, plan: Plan) -> Answer:
    question = plan.lattice.question
    word = question[slice(*plan.stuck_at)] if plan.stuck_at else ""
    if plan.too_hard:
        text = "That is too long or too tangled to read with certainty. Please ask it in shorter questions."
    elif not words_of(question):
        text = "That has no words. Ask a question, or “what can I ask?”."
    elif plan.stuck_on_unknown_word:
        text = f"I don't know what “{word}” means here, and leaving it out could change the answer."
    elif (me := _unknown_asker(setting, plan, word)) is not None:
        text = f"I don't know who “{me}” stands for. Say who is asking."
    elif word.lower() in conversation.THIRD_PERSON - {"that", "this"}:
        text = f"I don't know what “{word}” stands for. Name it."
    else:
        last = next((question[x.start : x.end] for x in reversed(plan.lattice.tokens) if x.text), "")
        text = f"I could not fit “{word or last}” with the other words of the question."
    offered = [] if plan.too_hard else suggestions.near_questions(setting, plan)
    return Answer(question=question, status="not_understood", text=text, suggestions=offered)


def _unknown_asker(setting: Setting, plan: Plan, stuck: str) -> str | None:
    """A first-person word, if the question could be read once it stood for someone."""
    question, known = plan.lattice.question, setting.referents
    said = (question[x.start : x.end] for x in reversed(plan.lattice.tokens) if x.word in conversation.FIRST_PERSON)
    word = stuck if stuck.lower() in conversation.FIRST_PERSON else next(said, None)
    if word is None or "me" in known:
        return None
    anyone = [[Candidate(EvidenceNode("", label, ""), (label,))] for label in sorted(setting.links.personal)]
    setting.referents = {**known, "me": anyone}
    is_read = bool(setting.plan(question).costs)
    setting.referents = known
    return word if is_read else None


def _with_memories(setting: Setting, plan: Plan, answer: Answer, page: slice) -> Answer:
    """A memory may say what the graph's own facts do not."""
    if answer.status not in ("no_evidence", "not_understood") or not setting.info.schema.has_memory:
        return answer
    if not setting.tenant.read("MATCH (m:Memory) RETURN 1 LIMIT 1"):
        return answer
    from qa_engine.memory.asking import with_memories

    return with_memories(setting.tenant, answer, plan.lattice.question, plan.readings, page)
