"""Says why a question gets no answer: a name that no node has, or words that could not be read."""

import re

from qa_engine.answer import Answer, EvidenceNode
from qa_engine.answering import conversation, suggestions
from qa_engine.answering.choosing import Verdict
from qa_engine.answering.setting import Setting
from qa_engine.forms import Span, Unknown, span_of, walk
from qa_engine.forms.names import Candidate
from qa_engine.planner.planner import Plan
from qa_engine.planner.segments import Context
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader

_CHUNK = re.compile(r"""[^\s"“”`(]\S*?(?=(?:['’]s)?["“”`)?!,;:.]*(?!\S))""")


def unknown_name(setting: Setting, plan: Plan, verdict: Verdict) -> Answer:
    question, reader, first = plan.lattice.question, Reader(setting.links), verdict.unknown[0]
    near = suggestions.near_names(setting, first)
    is_one_kind = len(verdict.unknown) == 1 and first.labels & setting.links.domain
    kind = reader.noun(first.labels, many=False) if is_one_kind else "thing"
    names = listed([f"“{name.text}”" for name in verdict.unknown], "or")
    text = f"The graph holds {'nothing' if kind == 'thing' else f'no {kind}'} named {names}."
    if other := _of_another_kind(plan, first):
        text += f" It has the {reader.noun(frozenset([other.label]), many=False)} {reader.name(other)}."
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


def _of_another_kind(plan: Plan, name: Unknown) -> EvidenceNode | None:
    same_words = (x for x in plan.names if x.whole and plan.lattice.span(x.stretch) == name.span)
    return next((x.candidates[0].node for x in same_words), None)


def not_understood(setting: Setting, plan: Plan, typed: str | None = None) -> Answer:
    """`typed` is the follow-up itself, where the plan is of the whole question that it was taken for."""
    offered = [] if plan.too_hard else suggestions.near_questions(setting, plan)
    return Answer(
        question=plan.lattice.question, status="not_understood", text=_why(setting, plan), suggestions=offered
    )


def _why(setting: Setting, plan: Plan) -> str:
    question = plan.lattice.question
    if plan.too_hard:
        return "That is too long or too tangled to read with certainty. Please ask it in shorter questions."
    if not any(token.text for token in plan.lattice.tokens):
        return "That has no words. Ask a question, or “what can I ask?”."
    last = next(x for x in reversed(plan.lattice.tokens) if x.text)
    span = plan.stuck_at or (last.start, last.end)
    word = _whole_word(question, span)
    if plan.stuck_on_unknown_word:
        return f"I don't know what “{word}” means here, and leaving it out could change the answer."
    if (me := _unknown_asker(setting, plan, word)) is not None:
        return f"I don't know who “{me}” stands for. Say who is asking."
    if word.lower() in conversation.THIRD_PERSON - {"that", "this"}:
        return f"I don't know what “{word}” stands for. Name it."
    if clause := _unattached(plan, span):
        return f"I could not fit “{clause}” with the question, and leaving it out could change the answer."
    return f"I could not fit “{word}” with the other words of the question."


def _whole_word(question: str, span: Span) -> str:
    """A path or a key is blamed whole."""
    chunks = (x for x in _CHUNK.finditer(question) if x.start() <= span[0] and span[1] <= x.end())
    return next((x[0] for x in chunks), question[slice(*span)])


def _unattached(plan: Plan, stuck: Span) -> str | None:
    """The clause beside the question in which the reading stopped."""
    spans = (plan.lattice.span(x.stretch) for x in plan.segments if isinstance(x, Context) and plan.segments[1:])
    return next((plan.lattice.question[start:end] for start, end in spans if start and start <= stuck[0] < end), None)


def _unknown_asker(setting: Setting, plan: Plan, stuck: str) -> str | None:
    """A first-person word, if the question could be read once it stood for someone."""
    question, known = plan.lattice.question, setting.referents
    said = (question[x.start : x.end] for x in reversed(plan.lattice.tokens) if x.word in conversation.FIRST_PERSON)
    word = stuck if stuck.lower() in conversation.FIRST_PERSON else next(said, None)
    if word is None or "me" in known:
        return None
    anyone = [[Candidate(EvidenceNode("", label, ""), (label,))] for label in sorted(setting.links.personal)]
    setting.referents = {**known, "me": anyone}
    is_read = bool(setting.plan(question, plainly=True).costs)
    setting.referents = known
    return word if is_read else None
