"""Says why a question gets no answer: a name that no node has, or words that could not be read."""

import re

from qa_engine.answer import Answer, EvidenceNode
from qa_engine.answering import blame, conversation, suggestions
from qa_engine.answering.choosing import Verdict
from qa_engine.answering.setting import Setting
from qa_engine.forms import Span, Unknown, nodes_of, span_of, walk
from qa_engine.forms.names import Candidate
from qa_engine.planner import costs
from qa_engine.planner.names import Stretch
from qa_engine.planner.planner import Plan
from qa_engine.planner.segments import Context
from qa_engine.planner.unknown_names import is_ordinary
from qa_engine.wording.english import an, listed, value_words
from qa_engine.wording.reading import Reader

_CHUNK = re.compile(r"""[^\s"“”`(]\S*?(?=(?:['’]s)?["“”`)?!,;:.]*(?!\S))""")
_THANKS = re.compile(r"thank|thx|cheers", re.IGNORECASE)
_MOST_BLAMED = 3


def unknown_name(setting: Setting, plan: Plan, verdict: Verdict) -> Answer:
    question, reader, first = plan.lattice.question, Reader(setting.links), verdict.unknown[0]
    near = suggestions.near_names(setting, first)
    text = _lacking(setting, plan, verdict.unknown, is_of_its_kind=bool(near))
    if near:
        names = [reader.name(x) if said == x.name else f"{said} ({reader.name(x)})" for x, said in near.items()]
        text += f" The nearest {'names are' if names[1:] else 'name is'} {listed(names)}."
    reading = next(x for x in plan.readings if any(span_of(form) == first.span for form in walk(x)))
    return Answer(
        question=question,
        status="no_evidence",
        text=text,
        reading=reader.head(reading),
        unresolved=[name.text for name in verdict.unknown],
        suggestions=suggestions.with_near_name(setting, question, first, near),
    )


def _lacking(setting: Setting, plan: Plan, unknown: list[Unknown], is_of_its_kind: bool) -> str:
    """Says what kind of thing it lacks only where the question leaves no doubt of that."""
    reader, name, quoted = Reader(setting.links), unknown[0], listed([f"“{x.text}”" for x in unknown], "or")
    tokens = [x for x in plan.lattice.tokens if name.span[0] <= x.start < name.span[1]]
    is_english = (
        not is_of_its_kind and bool(tokens) and is_ordinary(tokens) and name.labels.isdisjoint(setting.links.titled)
    )
    is_plain = is_of_its_kind or (plan.strain <= costs.UNKNOWN_NAME.strain and not is_english)
    is_fixed = is_plain and len(unknown) == len(name.labels & setting.links.domain) == 1
    kind = f"no {reader.noun(name.labels, many=False)}" if is_fixed else "nothing"
    same_words = (x for x in plan.names if x.is_close and plan.lattice.span(x.stretch) == name.span)
    if (found := next(same_words, None)) is None:
        more = " I don't know what else it could mean here." if is_english else _nowhere(setting, plan, name)
        return f"The graph holds {kind} named {quoted}.{more}"
    other = found.candidates[0].node
    noun = reader.noun(frozenset([other.label]), many=False)
    if is_fixed and found.whole:
        return f"The graph holds {kind} named {quoted}. {_what_it_is(setting, other, noun)}"
    if name.labels <= setting.links.reasoned and found.whole:
        return f"I found no recorded reason for that. {_what_it_is(setting, other, noun)}"
    return f"I could not tell what that asks about {quoted}, which names {an(noun)}."


def _what_it_is(setting: Setting, node: EvidenceNode, noun: str) -> str:
    status = setting.index.statuses.get(node.id)
    how = f", and its status is {value_words(status)}" if status else ""
    return f"{Reader(setting.links).name(node)} is {an(noun)}{how}."


def _nowhere(setting: Setting, plan: Plan, name: Unknown) -> str:
    """After "in", the name may be meant as a place, which is a value and no node."""
    before, asked = plan.lattice.question[: name.span[0]].lower().split()[-1:], nodes_of(plan.readings[0])
    reader = Reader(setting.links)
    for (label, key), values in setting.info.values.items():
        spec, labels = setting.info.schema.labels[label].properties[key], frozenset([label])
        is_a_place = asked and label in asked.labels and before == list(spec.prepositions[:1]) and name.text.istitle()
        if is_a_place and before and values and not any(str(x).lower() in name.text.lower() for x in values):
            return f" It records no {reader.noun(labels, many=False)} with that {reader.property_noun(labels, key)}."
    return ""


def not_understood(setting: Setting, plan: Plan) -> Answer:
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
    if blame.is_only_courtesy(plan.lattice):
        return "You're welcome. " * bool(_THANKS.search(question)) + "Ask a question whenever you like."
    last = next(x for x in reversed(plan.lattice.tokens) if x.text)
    span = plan.stuck_at or (last.start, last.end)
    word = _whole_word(question, span)
    if plan.stuck_on_unknown_word:
        return _unknown_word(word)
    if (me := _unknown_asker(setting, plan, word)) is not None:
        return f"I don't know who “{me}” stands for. Say who is asking."
    if word.lower() in conversation.THIRD_PERSON - {"that", "this"} and not _has_a_referent(setting, word.lower()):
        return f"I don't know what “{word}” stands for. Name it."
    if clause := _unattached(plan, span):
        return f"I could not fit “{clause}” with the question, and leaving it out could change the answer."
    return _misfit(setting, plan, word)


def _has_a_referent(setting: Setting, pronoun: str) -> bool:
    kind = "it" if pronoun in ("it", "its") else "he" if pronoun in ("he", "she", "him", "her", "his") else "they"
    return len(setting.referents.get(kind, ())) == 1


def _unknown_word(word: str) -> str:
    return f"I don't know what “{word}” means here, and leaving it out could change the answer."


def _misfit(setting: Setting, plan: Plan, stuck: str) -> str:
    """Where every word is known from somewhere."""

    def words(stretch: Stretch) -> str:
        return _whole_word(plan.lattice.question, plan.lattice.span(stretch))

    if stretch := blame.of_the_past(plan):
        return f"I could not fit “{words(stretch)}”: the graph records how things stand, and not how they stood."
    if stretch := blame.meaningless(plan):
        return _unknown_word(words(stretch))
    stretch = blame.in_the_way(setting, plan)
    blamed = [words(x) for x in ([stretch] if stretch else blame.telling_words(plan))]
    quoted = listed([f"“{x}”" for x in (blamed if 0 < len(blamed) <= _MOST_BLAMED else [stuck])])
    return f"I could not fit {quoted} with the other words of the question."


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
    addressed = {x.end - 1 for x in plan.lattice.vocabulary if x.start == 0 and x.end == 2}  # "tell me"
    tokens = [x for i, x in enumerate(plan.lattice.tokens) if i not in addressed or x.word != "me"]
    said = (question[x.start : x.end] for x in reversed(tokens) if x.word in conversation.FIRST_PERSON)
    word = stuck if stuck.lower() in conversation.FIRST_PERSON else next(said, None)
    if word is None or "me" in known:
        return None
    anyone = [[Candidate(EvidenceNode("", label, ""), (label,))] for label in sorted(setting.links.personal)]
    setting.referents = {**known, "me": anyone}
    is_read = bool(setting.plan(question, plainly=True).costs)
    setting.referents = known
    return word if is_read else None
