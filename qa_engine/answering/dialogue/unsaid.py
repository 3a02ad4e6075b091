"""Supplies what a short question leaves out: "who decided?", "launch date?", "how many are open?" """

import re

from msgspec.structs import replace

from qa_engine.answering.dialogue import conditions, probing, swapping
from qa_engine.answering.dialogue.replies import Link, Reply
from qa_engine.answering.dialogue.sites import finished_like, focus_of, names_of, sites, unranked
from qa_engine.answering.dialogue.state import State, Turn, group_of
from qa_engine.english import english
from qa_engine.forms import (
    Best,
    Count,
    Every,
    Grouped,
    Head,
    Hop,
    Named,
    Nodes,
    Not,
    Set,
    Summary,
    Tally,
    Values,
    conjuncts,
    intersection,
    is_test,
    narrow,
    rewrite,
    walk,
    without,
)
from qa_engine.naming import words_of
from qa_engine.planner import costs
from qa_engine.planner.meanings.requirements import is_particular
from qa_engine.planner.planner import Plan

_OPENER = re.compile(
    r"(?:(?:(?:are|is) there )?any|(?:are|is) there(?: an?)?|the|(how many)|(?:(\w+) )?(wh(?:at|ich)))"
    r" (?:related |relevant )?(.+)",
    re.I,
)
_NOMINAL = ("NOUN", "ROLE", "PROP")
_MODIFYING = ("QUALITY", "SUPERLATIVE", "DEPTH", "GRADE", "VERY", "_TOP", "_CURRENT")
_AMONG = re.compile(
    r"(how many|which(?: ones?)?|who|what)\b(?: of (?:the|those|these) (?:two|three))?(?! of )(.+)", re.I
)
_ANYONE = re.compile(
    r"(?:(?:(?:is|are)(?: there)? )?any(?:one|body|thing)?|is there an?|are there|none|nobody|no one) (.+)", re.I
)
_WHAT_IS = re.compile(r"wh(?:at|o|ich)(?: is| are| was| were|['’]s) (the .+)", re.I)
_LONGEST = 7  # words of a question that may lack its subject


def is_bare_noun(state: State, text: str) -> bool:
    """ "Open tickets", "how many people", "in which channel": nothing says whose."""
    found = _OPENER.fullmatch(text)
    if found and found[2] and found[2].lower() not in english().prepositions:
        return False
    lattice = state.setting.lattice(found[4] if found else text)
    count, words = len(lattice.tokens), [x for x in lattice.vocabulary if x.terminal in _NOMINAL + _MODIFYING]
    covered = {i for x in words for i in range(x.start, x.end)}
    return (
        len(covered) == count
        and not re.search(r"\bones?$", text)
        and any(x.end == count and x.terminal in _NOMINAL for x in words)
    )


def of_the_subject(state: State, text: str, prefers_names: bool = False) -> Turn | None:
    """The subject is the first of `_subjects` that the words fit. Among equals, it is the one that they fit best."""
    if len(text.split()) > _LONGEST or not {"else", "other"}.isdisjoint(words_of(text)):
        return None
    questions = _completions(state, text)
    is_for_each, focus = not {"each", "every"}.isdisjoint(words_of(text)), focus_of(state.head)
    for equals in [[focus]] if is_for_each and focus else _subjects(state, prefers_names):
        tries = [(*probing.about(state, question, x), x) for x in equals for question in questions]
        least = min((cost for cost, heads, _ in tries if heads), default=None)
        best = [(head, subject) for cost, heads, subject in tries for head in heads if cost == least]
        if best:
            turn = state.going_on([_for_each(head, x) if is_for_each else head for head, x in best])
            subjects = {x for _, x in best}
            turn.subject, turn.added = None if len(subjects) > 1 else subjects.pop(), ()
            return turn
    return None


def _for_each(head: Head, subject: Set) -> Head:
    for hop in conjuncts(head.of) if isinstance(head, Count) else ():
        if isinstance(hop, Hop) and hop.target == subject and isinstance(head, Count):
            return Grouped(subject, Tally(Hop(subject.labels, hop.link.inverse, without(head.of, hop), hop.depth)))
    return head


def _completions(state: State, text: str) -> list[str]:
    if not is_bare_noun(state, text):
        is_short = len(text.split()) == 1
        return [f"{text} is it"] if is_short else [f"{text} it", f"{text} of it", f"{text} in it"]
    found = _OPENER.fullmatch(text)
    if found and found[1]:
        return [f"{text} does it have"]
    if found and found[2]:
        return [f"{text} is it"]
    return [f"the {found[4] if found else text} of it"]


def _subjects(state: State, prefers_names: bool) -> list[list[Set]]:
    """The subject of the last such question, the last answer, the names in its question, and what that described."""
    if (head := state.head) is None:
        return []
    focus, kept = focus_of(head), [state.subject] if state.subject else []
    if focus and state.items:
        focus = narrow(focus, frozenset(x.label for x in state.items))
    answers = [focus] if focus and conjuncts(focus) and len(focus.labels) == 1 else []
    names: list[Set] = [x for x in swapping.slots(head) if isinstance(x, Named) and x != focus]
    inner = _described(state)
    if prefers_names:
        return [kept, names, answers]
    if inner:
        return [kept, answers + _of_another_kind(state, names, focus), inner, names]
    if focus and (is_particular(focus) or isinstance(focus, Best)):
        return [kept, answers, names]
    return [kept, answers + names]


def _of_another_kind(state: State, names: list[Set], focus: Set | None) -> list[Set]:
    """After "who leads Bellows?", "how many tickets?" may as well be the project's as the lead's."""
    return [x for x in names if focus and not x.labels & (focus.labels | state.links.animate)]


def _described(state: State) -> list[Set]:
    """What the last answer was of: the tickets, after their assignees."""
    return [x.nodes for head in state.heads for x in [*sites(head)][1:] if x.is_open and conjuncts(x.nodes)][:1]


def with_its_role_filled(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """ "Who is the newest member?" does not say of what. In the plural, it may be of anything."""
    words = [x for x in plan.lattice.vocabulary if x.terminal in ("ROLE", "NOUN") and not x.cost]
    roles = [x.value for x in words if x.terminal == "ROLE"]
    if len(roles) != 1 or words[1:] or "the" not in reply.words or any(map(names_of, plan.readings)):
        return None
    [role] = roles
    subjects = [x for equals in _subjects(state, False) for x in equals if x.labels <= role.link.objects]

    def filled(form: Set) -> Set:
        is_open = isinstance(form, Hop) and form.link is role.link and isinstance(form.target, Every)
        return replace(form, target=subjects[0]) if isinstance(form, Hop) and is_open else form

    heads = [new for head in plan.readings if subjects and (new := rewrite(head, filled)) != head]
    is_sure = (not role.plural or " of the " in reply.body) and not role.link.subjects & role.link.objects
    return state.going_on([*heads, *(() if is_sure else plan.readings)]) if heads else None


def with_its_verb_completed(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """After some tickets, "who is assigned?" is to those, and "what is blocked?" is among them."""
    nouns = _NOMINAL if "the" in reply.words else ("NOUN", "PROP")  # "responsible" is a role too
    has_a_noun = any(x.terminal in nouns and not x.cost for x in plan.lattice.vocabulary)
    is_open = bool(plan.readings) and (costs.NO_OBJECT in plan.least or costs.OPEN_ROLE in plan.least)
    if has_a_noun or not is_open or _names_something(plan):
        return None
    asked = [x for x in plan.readings if isinstance(x, Nodes | Count)]
    for subject in (x for equals in _subjects(state, False) for x in equals):
        if heads := [replace(x, of=nodes) for x in asked if (nodes := _completed(x.of, subject)) != x.of]:
            return state.going_on([*heads, *(plan.readings if reply.is_formal else ())])
    return None


def _completed(asked: Set, subject: Set) -> Set:
    if subject.labels <= asked.labels and not is_particular(subject):
        return intersection(subject.labels, [subject, narrow(asked, subject.labels)])

    def filled(form: Set) -> Set:
        is_open = isinstance(form, Hop) and isinstance(form.target, Every) and subject.labels <= form.target.labels
        return replace(form, target=subject) if isinstance(form, Hop) and is_open else form

    return rewrite(asked, filled)


def of_the_topic(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """After "tell me about Tongs", "what are the open tickets?" may be its own, or all that there are."""
    found = _WHAT_IS.fullmatch(reply.body)
    has_a_topic = state.subject or isinstance(state.head, Summary)
    if not (found and has_a_topic and probing.is_sound(plan)) or reply.is_formal or not is_bare_noun(state, found[1]):
        return None
    turn = None if any(map(names_of, plan.readings)) else of_the_subject(state, found[1])
    if turn:
        turn.heads = [*turn.heads, *plan.readings]
    return turn


def as_the_last_was_asked(state: State, turn: Turn) -> Turn:
    """After a count, "and decisions?" is counted too."""
    if isinstance(state.head, Count):
        turn.heads = [Count(x.of) if isinstance(x, Nodes) else x for x in turn.heads]
    return turn


def among_them(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """A question without a noun for what it asks about: "how many are open?", "who joined first?" """
    group = _group(state, plan)
    if group is None:
        return None
    if found := _ANYONE.fullmatch(reply.body):
        return _anyone(state, group, found[1], reply)
    found = _AMONG.fullmatch(reply.body)
    if not found or _has_its_own_noun(plan, group):
        return None
    opener, rest = found[1].lower(), re.sub(r"^['’]s", " is", found[2])
    if opener in ("who", "what") and not _needs_a_group(state, opener, plan, group):
        return None
    question = f"{'how many' if opener == 'how many' else 'which'} of them{rest}"
    groups = [group, *_described(state)]
    turn = next(filter(None, (narrowing(state, x, question, isinstance(state.head, Count)) for x in groups)), None)
    return _or_by_itself(turn, reply, plan) if turn and opener in ("who", "what") and not reply.is_led else turn


def _or_by_itself(turn: Turn, reply: Reply, plan: Plan) -> Turn | None:
    """With "who" or "what" it is a whole question too, and the more so the more it looks like one."""
    has_noun = any(x.terminal in _NOMINAL and not x.cost for x in plan.lattice.vocabulary)
    if reply.is_formal and (has_noun or _names_something(plan)):
        return None
    if reply.is_formal or has_noun:
        turn.heads = [*turn.heads, *plan.readings]
    return turn


def _group(state: State, plan: Plan) -> Set | None:
    focus, compared = focus_of(state.head), state.nodes(state.context.compared)
    if compared[1:] and any(isinstance(x, Best) and x.labels & group_of(compared).labels for x in _forms(plan)):
        is_the_answer = focus and not is_particular(focus) and focus.labels & group_of(compared).labels
        return focus if is_the_answer else group_of(compared)
    if focus is None or is_particular(focus):
        return None
    return unranked(focus) if isinstance(focus, Best) and focus.count <= 1 else focus


def _forms(plan: Plan) -> list[object]:
    return [x for head in plan.readings for x in walk(head)]


def _names_something(plan: Plan) -> bool:
    return any(isinstance(x, Named) and not x.together for x in _forms(plan))


def _has_its_own_noun(plan: Plan, group: Set) -> bool:
    """ "How many tickets …", "which is the largest team?", "which is older, Tongs or Bellows?" """
    words, vocabulary = [x.word for x in plan.lattice.tokens], plan.lattice.vocabulary
    nouns = [x for x in vocabulary if x.terminal in ("NOUN", "ROLE") and not x.cost]
    nouns = [x for x in nouns if words[x.start] not in ("one", "ones")]
    verb = min((x.start for x in vocabulary if x.terminal in ("AUX", "HAS", "PREP") and x.start), default=len(words))
    kinds = (x.value.set for x in nouns if x.terminal == "NOUN" and "the" in words[: x.start])
    is_of_the_kind = any(isinstance(x, Every) and x.labels & group.labels for x in kinds)
    return is_of_the_kind or any(x.start < verb for x in nouns) or any(map(_names_its_choices, plan.readings))


def _names_its_choices(head: Head) -> bool:
    parts = conjuncts(unranked(head.of)) if isinstance(head, Nodes | Summary | Values) else ()
    names = (y for x in parts if not isinstance(x, Hop | Not) for y in names_of(x))
    return any(isinstance(x, Named) and not x.together for x in names)


def _needs_a_group(state: State, opener: str, plan: Plan, group: Set) -> bool:
    """ "Who is in Oslo?" is a whole question. "Who is not?" and "who is newest?" are hardly asked of everyone."""
    if (opener == "who") != (group.labels <= state.links.animate) or not plan.readings:
        return False
    asked = [x.of for x in plan.readings if isinstance(x, Nodes) and x.of.labels & group.labels]
    is_ranked = any(isinstance(x, Best) and not names_of(x) for x in asked)
    parts = [y for x in asked for y in conjuncts(x) if not probing.is_hiding(y)]
    is_of_no_kind = opener == "what" and not any(x.terminal in _NOMINAL and not x.cost for x in plan.lattice.vocabulary)
    return is_ranked or (bool(parts) and all(isinstance(x, Not) or (is_of_no_kind and is_test(x)) for x in parts))


def _anyone(state: State, group: Set, rest: str, reply: Reply) -> Turn | None:
    is_whole = reply.words[0] in ("is", "are") and reply.is_formal
    is_of_people = not {"anyone", "anybody"}.isdisjoint(reply.words[:3])
    if is_whole or (is_of_people and not group.labels & state.links.animate):
        return None
    first = rest.lower().split()[:1]
    if first in (["others"], ["more"]):
        return Turn()
    if set(first) & english().prepositions.keys():
        return any_of_them(state, rest) or conditions.with_condition(state, rest, "only") or Turn()
    is_phrase = is_bare_noun(state, rest) or probing.word_of(state, probing.bare(rest), ["QUALITY"])
    if is_phrase or reply.is_formal or reply.opener != "anything" or group.labels <= state.links.animate:
        return any_of_them(state, rest) if is_phrase else None
    return any_of_them(state, f"that are {rest}")


def how_many_of_them(state: State, text: str) -> Turn | None:
    """ "Who is in Oslo?", "how many engineers?" """
    found = _OPENER.fullmatch(text)
    turn = any_of_them(state, found[4]) if found and found[1] else None
    if turn:
        turn.heads = [Count(x.of) for x in turn.heads if isinstance(x, Nodes)]
    return turn


def any_of_them(state: State, fragment: str) -> Turn | None:
    """ "Anyone in Oslo?", and then "anyone in Lisbon?" of the same people."""
    focus = focus_of(state.head)
    if focus is None or is_particular(focus):
        return None
    base = _before_the_last_narrowing(state, focus) if state.context.asked_aside else focus
    found = [x for x in probing.conditions(state, focus.labels, fragment) if conjuncts(x) and not isinstance(x, Best)]
    if not found:
        return None
    turn = _going_on_with(state, [Nodes(conditions.merged(base, x, "only", state.links)) for x in found])
    turn.added, turn.is_aside = conjuncts(found[0]), True
    return turn


def narrowing(state: State, group: Set, question: str, as_sibling: bool = False) -> Turn | None:
    """A question about "them", in which a condition takes the place of one that it rivals.

    Two counts in a row are both of what came before them.
    """
    base = _before_the_last_narrowing(state, group) if as_sibling else group
    link: Link = "instead" if as_sibling and base == group else "only"
    heads, added = [], list[Set]()
    for head in probing.about(state, question, base)[1]:
        if isinstance(head, Nodes | Count) and set(conjuncts(base)) < set(conjuncts(head.of)):
            new = intersection(head.of.labels, (x for x in conjuncts(head.of) if x not in conjuncts(base)))
            added = list(conditions.newly(state, base, new, link))
            head = replace(head, of=conditions.merged(base, new, link, state.links))
        heads += [head] if _is_of(head, question, base) else []
    turn = _going_on_with(state, heads)
    turn.added = added
    return turn if heads else None


def _is_of(head: Head, question: str, group: Set) -> bool:
    """ "Which of them" are some of them, and not their members."""
    is_partitive = question.startswith(("which of them", "how many of them")) and isinstance(head, Nodes | Count)
    return not is_partitive or bool(getattr(head, "of", group).labels & group.labels)


def _going_on_with(state: State, heads: list[Head]) -> Turn:
    return state.going_on([finished_like(state.heads[0], x, state.links) for x in heads])


def _before_the_last_narrowing(state: State, group: Set) -> Set:
    return intersection(group.labels, (x for x in conjuncts(group) if not state.was_added(x)))
