"""Finds what a fragment means by putting it into a small question of its own, which the grammar reads."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.answering import conversation
from qa_engine.answering.dialogue.replies import NEGATING
from qa_engine.answering.dialogue.sites import flattened, names_of, unranked
from qa_engine.answering.dialogue.state import State
from qa_engine.forms import (
    Best,
    Head,
    Hop,
    Labels,
    Named,
    Narrowed,
    Nodes,
    Not,
    Or,
    Set,
    Summary,
    Test,
    Unknown,
    conjuncts,
    either,
    intersection,
    narrow,
    rewrite,
)
from qa_engine.forms.names import Candidate
from qa_engine.naming import words_of
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.planner import Plan
from qa_engine.wording.reading import Reader

_MOST_LABELS = 5
_NO_ID = ""
_RELATING = frozenset(
    ["with", "without", "who", "that", "which", "whose", "having", "by", "on", "to", "for", "in", "no"]
)


def is_sound(plan: Plan) -> bool:
    """A fragment that had to be strained, or in part passed over, was not understood."""
    is_known = not any(isinstance(x, Unknown) for head in plan.readings for x in names_of(head))
    is_plain = plan.may_deny and not plan.least.passed and costs.INVERTED not in plan.least
    return bool(plan.readings) and is_known and is_plain


def word_of(state: State, text: str, terminals: Iterable[str]) -> list[Lexeme]:
    """The plain ways in which all of a text is one word of these classes."""
    lattice = state.setting.lattice(text)
    whole = (x for x in lattice.vocabulary if (x.start, x.end) == (0, len(lattice.tokens)) and not x.cost)
    return [x for x in whole if x.terminal in terminals]


def bare(text: str) -> str:
    """
    >>> bare("the critical ones"), bare("for Tongs"), bare("Ada's")
    ('critical', 'Tongs', 'Ada')
    """
    return re.sub(r"^(?:(?:for|of|in|on|from|at|to|with|by|about) )?(?:the )?| ones?$|['’]s$", "", text, flags=re.I)


def noun_for(state: State, labels: Labels, many: bool = True) -> str:
    return Reader(state.links).noun(labels, many)


def conditions(state: State, labels: Labels, fragment: str) -> list[Set]:
    return priced_conditions(state, labels, fragment)[1]


def ranked(state: State, nodes: Set, superlative: str) -> Best | None:
    """ "The newest" of some nodes."""
    match conditions(state, nodes.labels, f"the {superlative} one"):
        case [Best() as best] if not isinstance(best.of, Hop):
            return replace(best, of=unranked(nodes))
    return None


def priced_conditions(state: State, labels: Labels, fragment: str) -> tuple[int, list[Set]]:
    """The nodes of `labels` that "in Oslo" or "not Ada" leaves, once for each way to read it, and what that cost."""
    is_negative = words_of(fragment)[0] in NEGATING
    priced = [x for label in _likeliest(state, labels) if (x := _of_one_label(state, label, fragment, is_negative))]
    cost, found = min((cost for cost, _ in priced), default=0), [ways for _, ways in priced]
    if len(labels) == 1 or not found:
        return cost, found[0] if found else []
    if is_negative:  # what is said of people leaves the teams in
        left_out = [x.of for x, *_ in found if isinstance(x, Not)]
        return cost, [Not(labels, either(left_out))] if len(left_out) == len(found) else []
    return cost, [either(ways[0] for ways in found)] if all(len(x) == 1 for x in found) else []


def _likeliest(state: State, labels: Labels) -> list[str]:
    return sorted(labels & state.links.domain or labels)[:_MOST_LABELS]


def _of_one_label(state: State, label: str, fragment: str, is_negative: bool) -> tuple[int, list[Set]] | None:
    labels = frozenset([label])
    noun = noun_for(state, labels)
    sentences = [fragment] if is_negative else [f"Only {fragment}", fragment]
    questions = [*(f"List the {noun}. {x[0].upper()}{x[1:]}." for x in sentences), f"List the {noun} {fragment}"]
    if re.search(r" ones?$", fragment) and not is_negative:
        questions.append(f"List the {bare(fragment)} {noun}")
    for question in questions:
        plan = state.setting.plan(question)
        found = [without_hiding(x.of) for x in plan.readings if isinstance(x, Nodes) and x.of.labels == labels]
        if is_sound(plan) and len(found) == len(plan.readings) and all(_is_said(state, fragment, x) for x in found):
            return plan.cost, found
    return None


def _is_said(state: State, fragment: str, nodes: Set) -> bool:
    """Of people, "the critical ones" does not mean those with critical tickets."""
    parts = [x.of if isinstance(x, Not) else x for x in conjuncts(nodes)]
    if not parts:
        return bool(word_of(state, bare(fragment), ["NOUN"]))
    is_roundabout = any(isinstance(x, Hop) and conjuncts(x.target) and not _is_name(x.target) for x in parts)
    telling = [word for word in words_of(fragment) if word not in NEGATING - _RELATING]
    if not is_roundabout or not telling:
        return True
    lattice = state.setting.lattice(bare(" ".join(telling)))
    nouns = [x for x in lattice.vocabulary if x.terminal == "NOUN" and not x.cost and x.start <= 1]
    is_of_another_kind = bool(nouns) and not any(x.value.labels & nodes.labels for x in nouns)
    return telling[0] in _RELATING or not (is_of_another_kind or _RELATING.isdisjoint(telling))


def is_hiding(part: Set) -> bool:
    return isinstance(part, Test) and part.operator == "current"


def without_hiding(nodes: Set) -> Set:
    if isinstance(nodes, Best):
        return replace(nodes, of=without_hiding(nodes.of))
    return intersection(nodes.labels, (x for x in conjuncts(nodes) if not is_hiding(x)))


def named(state: State, text: str, labels: Labels = frozenset()) -> list[Set]:
    """What a text names, once for each kind of node. For a titled one of `labels`, a word of its title will do."""
    titles = [f"the {text} {noun_for(state, frozenset([x]), False)}" for x in sorted(labels & state.links.titled)]
    found: list[Set] = []
    for phrase in [text, *titles]:
        plan = state.setting.plan(f"Tell me about {phrase}")
        sets = [x.of for x in plan.readings if isinstance(x, Summary) and _is_name(x.of)] if is_sound(plan) else []
        found += sets
        if any(x.labels & labels for x in sets):
            break
    return found


def _is_name(nodes: Set) -> bool:
    return all(map(_is_name, nodes.parts)) if isinstance(nodes, Or) else isinstance(nodes, Named | Narrowed)


def about(state: State, question: str, subject: Set) -> tuple[int, list[Head]]:
    """The cost and the readings of a question in which "it" or "them" stands for `subject`, however many that is."""
    labels = _likeliest(state, subject.labels)
    blanks = [Candidate(EvidenceNode(_NO_ID, label, name), (label,)) for label in labels for name in "12"]
    with conversation.referring(state.setting, {"they": [blanks], "it": [[x] for x in blanks[::2]]}):
        plan = state.setting.plan(question)
    pointing = [x for x in plan.readings if any(map(_is_blank, names_of(x)))] if is_sound(plan) else []
    return plan.cost, [
        flattened(rewrite(head, lambda x: narrow(subject, x.labels) if _is_blank(x) else x)) for head in pointing
    ]


def _is_blank(form: object) -> bool:
    return isinstance(form, Named) and form.nodes[0].id == _NO_ID
