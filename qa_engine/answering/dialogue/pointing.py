"""A question with a pronoun for the last answer: what it must not be taken for, and how it is remembered."""

import dataclasses
import re

from msgspec.structs import replace

from qa_engine.answering import conversation
from qa_engine.answering.choosing import execute
from qa_engine.answering.dialogue import conditions, picking, probing, swapping, unsaid
from qa_engine.answering.dialogue.replies import Reply
from qa_engine.answering.dialogue.sites import (
    finished_like,
    flattened,
    focus_of,
    names_of,
    nodes_named,
    sites,
    unplaced,
)
from qa_engine.answering.dialogue.state import State, Turn, group_of
from qa_engine.answering.suggestions import substituted
from qa_engine.forms import (
    Count,
    Head,
    Named,
    Nodes,
    Not,
    Set,
    Span,
    Whether,
    both,
    conjuncts,
    intersection,
    narrow,
    rewrite,
    walk,
)
from qa_engine.forms.names import Candidate
from qa_engine.naming import words_of
from qa_engine.planner import costs
from qa_engine.planner.meanings.requirements import is_particular
from qa_engine.planner.planner import Plan

_PLURAL = frozenset(["they", "them", "their", "those", "these"])
_ELSE = re.compile(r"(?:(?<=\bwho)|(?<=\bwhat)|(?<=\banyone)) else\b|(?<!\bthe)(?<!\beach) other(?= \w)|^other ", re.I)
_THOSE = re.compile(
    r"^[^,.?;]*\b(?:of (?:those|these) (?:are|is|were|was|have|do)\b|(?:those|these)$)"
    r"|^(?:are|were|do|did|have) (?:those|these) |^(?:of|among|out of|from) (?:those|these|them)\b",
    re.I,
)
_ONE_OF_THEM = re.compile(r"\bthe ((?:most )?\w+)(?: one\b(?! (?:in|on|of|from|for|by|that|who|with)\b)|$)", re.I)
_WHICH_IS = re.compile(r"(?:who|which|what)(?: ones?)?(?: is| was| are|['’]s) ", re.I)
_SAYS_WHOM = re.compile(r"[,.?;]|\b(besides|than|except|apart)\b")
_BOTH = re.compile(r"\b(both|either)(?: of them| one)?$", re.I)


def has_pronoun(reply: Reply) -> bool:
    return not (conversation.THIRD_PERSON - {"that", "this"}).isdisjoint(reply.words)


def described(state: State, head: Head, borrowed: set[Span]) -> Head:
    """With the last question's description in place of the nodes that it found, so that it can be changed later."""
    focus = focus_of(state.head)
    if focus is None or is_particular(focus) or not state.head:
        return head
    own = set(nodes_named(state.head))

    def in_words(form: Set) -> Set:
        if not isinstance(form, Named) or form.span not in borrowed or own.issuperset(form.nodes):
            return form
        labels = frozenset(x.label for x in form.nodes)
        is_all = {x for x in state.items if x.label in labels} == set(form.nodes)
        return narrow(focus, labels) if is_all else form

    return flattened(rewrite(head, in_words))


def is_misread(reply: Reply, plan: Plan) -> bool:
    """ "Who leads them?" does not ask what they lead, and "how many do they have?" is not about everyone."""
    if conversation.borrowed_names(plan):
        leaves_out = any(isinstance(x, Not) for head in plan.readings for x in walk(head))
        return costs.INVERTED in plan.least or ("else" in words_of(plan.lattice.question) and not leaves_out)
    return "they" in reply.words and costs.RARE_WORD in plan.least and not any(map(names_of, plan.readings))


def pointing_back(reply: Reply, plan: Plan) -> Plan | None:
    """After an answer, "those" are that answer, though the word can also mean "any". None, if it has to and cannot."""
    borrowed = conversation.borrowed_names(plan)
    pointing = [head for head in plan.costs if any(x.span in borrowed for x in names_of(head))]
    if not _THOSE.search(reply.body):
        ties = [x for x in plan.readings if x in pointing]
        return _among(plan, ties) if ties != plan.readings and {"those", "these"} & set(reply.words) else plan
    return _among(plan, pointing) if pointing or not plan.readings else None


def _among(plan: Plan, heads: list[Head]) -> Plan:
    """With only these of its readings to choose from, if there are any."""
    if not heads:
        return plan
    priced = {x: plan.costs[x] for x in heads}
    least = min(priced.values())
    return dataclasses.replace(plan, costs=priced, readings=[x for x, cost in priced.items() if cost <= least])


def of_the_nearest(state: State, plan: Plan) -> Plan:
    """A pronoun may fit both the one item of the last answer and a name in its question.

    It is the item if the name would only ask the same again, if the name has faded, or if the word is "that".
    """
    if len(state.items) != 1 or not (borrowed := conversation.borrowed_names(plan)):
        return plan
    [item], asked = state.items, [*map(unplaced, state.heads)]
    of_the_item = [x for x in plan.costs if any(y.span in borrowed and item in nodes_named(y) for y in names_of(x))]
    is_repeated = all(unplaced(x) in asked for x in plan.readings if x not in of_the_item)
    is_that = any(plan.lattice.question[slice(*x)].lower() in ("that", "that one") for x in borrowed)
    nearest = _among(plan, of_the_item)
    is_nearer = is_repeated or is_that or state.context.faded
    return nearest if is_nearer and probing.is_sound(nearest) else plan


def of_one_of_them(state: State, reply: Reply) -> Turn | None:
    """ "Who owns the other one?", "who wrote the latest?" """
    found = _ONE_OF_THEM.search(reply.body)
    if not found or not state.head or not reply.is_question:
        return None
    word, has_one = found[1].lower(), found[0].endswith(" one")
    if _WHICH_IS.fullmatch(reply.body[: found.start()]):
        best = _ranked_first(state, word) if has_one and found.end() == len(reply.body) else None
        return state.going_on([Nodes(best)]) if best else None
    nodes = picking.meant_by(state, word) if picking.is_a_place(word) else _ranked_first(state, word)
    question = f"{reply.body[: found.start()]}it{reply.body[found.end() :]}"
    heads = probing.about(state, question, nodes)[1] if nodes else []
    if has_one or word in ("former", "latter"):
        return state.going_on(heads) if nodes or (has_one and picking.is_a_place(word)) else None
    # In "who has been here the longest?", it is an adverb.
    heads = [x for x in heads if nodes and isinstance(x, Nodes) and not x.of.labels & nodes.labels]
    return state.going_on(heads) if heads else None


def _ranked_first(state: State, superlative: str) -> Set | None:
    focus = focus_of(state.head)
    is_superlative = superlative.startswith("most ") or probing.word_of(state, superlative, ["SUPERLATIVE"])
    return probing.ranked(state, focus, superlative) if focus and is_superlative and not is_particular(focus) else None


def of_the_group(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """Where "they" are too many to list or none, and where a condition rivals one that they were found by."""
    if _PLURAL.isdisjoint(reply.words):
        return None
    if not (focus := focus_of(state.head)):
        return _of_each_reading(state, reply)
    is_unread = is_misread(reply, plan) or not plan.readings
    if not state.context.items and not is_particular(focus) and (is_unread or focus.labels <= state.links.personal):
        return unsaid.narrowing(state, focus, reply.body)
    is_rivalled = any(conditions.displaced(focus, x, "only", state.links) for x in narrowings(plan))
    return unsaid.narrowing(state, focus, reply.body) if is_rivalled and not is_particular(focus) else None


def _of_each_reading(state: State, reply: Reply) -> Turn | None:
    """After a question that is still ambiguous, so is "they"."""
    groups = [x for x in map(focus_of, state.heads) if x and not is_particular(x)]
    readings = [probing.about(state, reply.body, x)[1] for x in groups]
    return state.going_on([x for heads in readings for x in heads]) if readings[1:] and all(readings) else None


def narrowings(plan: Plan) -> list[Set]:
    """What "which of them …?" demands of them."""
    borrowed, found = conversation.borrowed_names(plan), []
    for nodes in (x.of for x in plan.readings if isinstance(x, Nodes | Count)):
        rest = [x for x in conjuncts(nodes) if not (isinstance(x, Named) and x.span in borrowed)]
        found += [intersection(nodes.labels, rest)] if 0 < len(rest) < len(conjuncts(nodes)) else []
    return found


def with_else(state: State, reply: Reply) -> Turn | None:
    """ "Who else works on it?" """
    plainer = _ELSE.sub("", reply.body, count=1)
    if plainer == reply.body or not state.head or _SAYS_WHOM.search(plainer):
        return None
    plan = state.setting.plan(plainer)
    borrowed = conversation.borrowed_names(plan)
    is_short = not plan.readings or (unsaid.is_bare_noun(state, plainer) and not reply.has_asking_word)
    unread = unsaid.of_the_subject(state, plainer) if is_short else None
    readings = [x for x in (unread.heads if unread else plan.readings) if isinstance(x, Nodes | Count | Whether)]
    if not (borrowed or unread) and any(map(_names_its_own_kind, readings)):
        return None  # it says itself whom it leaves out
    if is_misread(reply, plan):
        return Turn()
    heads = [described(state, x, borrowed) for x in _without_the_known(state, readings, plan)]
    return state.going_on(heads) if heads or borrowed or unread else None


def _without_the_known(state: State, heads: list[Nodes | Count | Whether], plan: Plan) -> list[Head]:
    pairs = [(x, known) for x in heads if (known := _known(state, x, plan))]
    # "Who else reports to her?" takes for granted that the one it leaves out does.
    granted = [(x, known) for x, known in pairs if pairs[1:] and _finds(state, both(x.of, known))]
    return [replace(x, of=both(x.of, Not(x.of.labels, known))) for x, known in granted or pairs]


def _names_its_own_kind(head: Nodes | Count | Whether) -> bool:
    return any(x.labels & head.of.labels for x in names_of(head))


def _known(state: State, head: Nodes | Count | Whether, plan: Plan) -> Set | None:
    """Whom the conversation came from, or else the last answer, or else what the last question described."""
    [last], labels, asked_of = state.heads, head.of.labels, nodes_named(head) if plan.readings else []
    for nodes in ([y for x in swapping.slots(last) for y in nodes_named(x)], state.items):
        if known := [x for x in nodes if x.label in labels and x not in asked_of]:
            return group_of(known)
    earlier = (x.nodes for x in sites(last) if x.is_open and conjuncts(x.nodes) and x.nodes.labels <= labels)
    return next(earlier, None) if state.items else None


def _finds(state: State, nodes: Set) -> bool:
    return bool(execute(state.setting, Nodes(nodes)).result.rows)


def with_the_one_meant(state: State, reply: Reply) -> Turn | None:
    """In "who is the team's lead?", it is the team that was spoken of."""
    if not state.heads or "the" not in reply.words:
        return None
    plan = state.setting.plan(reply.body)
    if costs.BARE_DEFINITE not in plan.least or any(map(names_of, plan.readings)):
        return None
    nouns = (x for x in plan.lattice.vocabulary if x.terminal == "NOUN" and not x.value.plural and x.start)
    spans = {plan.lattice.span((x.start - 1, x.start)) for x in nouns if plan.lattice.tokens[x.start - 1].word == "the"}
    if not spans:
        return None
    plan = state.setting.plan(substituted(reply.body, dict.fromkeys(spans, "that")))
    return Turn(plan=plan) if conversation.borrowed_names(plan) else None


def of_both(state: State, reply: Reply) -> Turn | None:
    """ "Who works on both?", after the same question about each."""
    found, nodes = _BOTH.search(reply.body), state.nodes(state.context.compared)
    if not found or len(nodes) != 2 or not state.head:
        return None
    first, second = ([[Candidate(x, (x.label,))]] for x in nodes)
    pair = "both it and them" if found[1].lower() == "both" else "it or them"
    with conversation.referring(state.setting, {"it": first, "they": second}):
        plan = state.setting.plan(reply.body[: found.start()] + pair)
    heads = [rewrite(x, lambda y: group_of(y.nodes) if isinstance(y, Named) else y) for x in plan.readings]
    return state.going_on([finished_like(x, x, state.links) for x in heads])
