"""Decides what a reply is: a question of its own, or some change to the last one."""

import re
from dataclasses import replace

from qa_engine.answering.dialogue import conditions, pointing, probing, quantifying, retelling, swapping, unsaid
from qa_engine.answering.dialogue.formulas import by_formula
from qa_engine.answering.dialogue.picking import picked
from qa_engine.answering.dialogue.replies import NEGATING, Link, Reply, reply_of
from qa_engine.answering.dialogue.sites import focus_of, names_of, nodes_named
from qa_engine.answering.dialogue.state import State, Turn
from qa_engine.english import english
from qa_engine.forms import Count, Hop, Named, Nodes, Summary, Unknown, Values, Whether, walk
from qa_engine.planner.clauses import ASKING
from qa_engine.planner.meanings.requirements import is_particular
from qa_engine.planner.planner import Plan

_LONGEST = 200  # characters of a reply that is not a message of its own
_AUXILIARY = re.compile(r"(?:is|are|was|were|does|do|did|has|have) (.+)", re.I)
_CORRECTION = re.compile(r"(.+?),? (?:not|instead of|rather than) (.+)", re.I)
_POINTING = (
    pointing.with_else,
    pointing.of_both,
    quantifying.quantified,
    quantifying.the_most_of_them,
    pointing.of_one_of_them,
    pointing.with_the_one_meant,
)
_SUPPLYING = (unsaid.among_them, unsaid.with_its_role_filled, unsaid.with_its_verb_completed, unsaid.of_the_topic)
_VOCABULARY = ("QUALITY", "DATE", "NOUN", "ROLE", "PROP", "DEPTH")


def turn_of(state: State, text: str) -> Turn:
    if len(text) > _LONGEST or "\0" in text:
        return Turn(plan=state.setting.plan(text))
    reply = reply_of(text)
    if not reply.words:
        return Turn(plan=state.setting.plan(text))
    if turn := picked(state, reply) or by_formula(state, reply):
        return turn
    turn = _there(state, reply) or _phrase_or_question(state, reply) or Turn(plan=state.setting.plan(text))
    turn.plan = turn.plan and pointing.of_the_nearest(state, turn.plan)
    return turn


def _phrase_or_question(state: State, reply: Reply) -> Turn | None:
    if reply.is_question or pointing.has_pronoun(reply):
        return _question(state, reply)
    turn = pointing.with_else(state, reply) if "other" in reply.words[:2] else None
    return turn or _phrase(state, reply)


def _there(state: State, reply: Reply) -> Turn | None:
    """In "open tickets there?", the last word ties the noun to what was spoken of."""
    noun = reply.body.removesuffix(" there")
    if noun == reply.body or not unsaid.is_bare_noun(state, re.sub(r"\bother ", "", noun, flags=re.I)):
        return None
    return _phrase_or_question(state, replace(reply, body=noun, is_led=True)) or Turn()


def _question(state: State, reply: Reply) -> Turn | None:
    if turn := next(filter(None, (way(state, reply) for way in _POINTING)), None):
        return turn
    plan = state.setting.plan(reply.body)
    if pointing.has_pronoun(reply):
        return _with_a_pronoun(state, reply, plan)
    if (short := _AUXILIARY.fullmatch(reply.body)) and (turn := _also_true_of(state, short[1])):
        return turn
    if (
        short
        and reply.words[0] == "do"
        and not plan.readings
        and (turn := _same_of_another(state, short[1], "instead"))
    ):
        return turn
    if unsaid.is_bare_noun(state, reply.body):
        return _bare_noun(state, reply, plan)
    if turn := next(filter(None, (way(state, reply, plan) for way in _SUPPLYING)), None):
        return turn
    is_unread = not any(not any(isinstance(x, Unknown) for x in names_of(head)) for head in plan.readings)
    if is_unread and not has_a_name(plan) and (turn := unsaid.of_the_subject(state, reply.body)):
        return turn
    return _whole(state, reply, plan)


def _whole(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """The message as it was typed, unless the words that link it keep it from being read."""
    if not reply.is_led or reply.link in ("only", "too"):
        return None
    if reply.link and reply.opener in ASKING and reply.body != reply.sentence:
        return Turn(plan=plan)  # "what about who works on it?"
    typed = state.setting.plan(reply.text)
    return Turn(plan=plan if probing.is_sound(plan) and not probing.is_sound(typed) else typed)


def _with_a_pronoun(state: State, reply: Reply, plan: Plan) -> Turn | None:
    if reply.words[0] in ("those", "these") and reply.words[1:] and not reply.has_asking_word:
        if not state.heads and (turn := _after_no_form(state, reply)):
            return turn
        return conditions.with_condition(state, reply.body, reply.link or "only") or (Turn() if reply.link else None)
    if turn := pointing.of_the_group(state, reply, plan):
        return turn
    is_phrase = reply.link is not None and not reply.is_question
    if pointing.is_misread(reply, plan) or (is_phrase and any(isinstance(x, Summary) for x in plan.readings)):
        return Turn()
    if is_phrase and isinstance(state.head, Values | Whether) and (turn := _same_of_those_described(state, plan)):
        return turn
    if (back := pointing.pointing_back(reply, plan)) is not plan or is_phrase:
        return Turn(plan=back)
    return _whole(state, reply, plan)


def _same_of_those_described(state: State, plan: Plan) -> Turn | None:
    """ "Where is Bo based?", "what about his manager?" """
    sets = [x.of for x in plan.readings if isinstance(x, Nodes) and names_of(x)] if probing.is_sound(plan) else []
    asked = state.head.of.labels if isinstance(state.head, Nodes | Count) else frozenset()
    return swapping.in_place_of_its_like(state, [x for x in sets if not x.labels & asked], "instead")


def has_a_name(plan: Plan) -> bool:
    return any(map(plan.lattice.is_plainly_a_name, plan.names))


def _also_true_of(state: State, text: str) -> Turn | None:
    """ "Does Ada?" """
    if not isinstance(head := state.head, Nodes | Count | Whether) or len(text.split()) > 3:
        return None
    names = [x for x in probing.named(state, text) if isinstance(x, Named) and x.labels & head.of.labels]
    turn = state.going_on([swapping.whether(head, x) for x in names])
    turn.name = text
    return turn if names else None


def _bare_noun(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """ "Open tickets?" is about the subject, and "managers?" after a list of people is about those."""
    if reply.words[1:2] == ["there"] and probing.is_sound(plan):
        return _existential(state, reply, plan)
    is_plural = any(x.terminal in ("NOUN", "ROLE") and x.value.plural for x in plan.lattice.vocabulary)
    if (turn := _tied(state, reply, plan, is_plural)) is None:
        leans = "related" in reply.words or (reply.opener == "the" and not is_plural)
        return Turn() if state.heads and leans else None
    return _or_a_search(state, reply, turn, plan) if is_plural or reply.words[1:] else turn


def _tied(state: State, reply: Reply, plan: Plan, is_plural: bool) -> Turn | None:
    """The noun as some of the last answer, or as something that the subject has."""
    is_of_a_list = bool(state.items[1:] or state.context.asked_aside) and not (state.subject or reply.is_question)
    turn = unsaid.among_them(state, reply, plan) if "any" in reply.words[:3] else None
    turn = turn or (unsaid.any_of_them(state, reply.body) if is_plural and is_of_a_list else None)
    return turn or unsaid.of_the_subject(state, reply.body) or unsaid.how_many_of_them(state, reply.body)


def _existential(state: State, reply: Reply, plan: Plan) -> Turn | None:
    """ "Are there any open tickets?" is a whole question too, unless one thing is being spoken of."""
    if turn := unsaid.among_them(state, reply, plan):
        return turn
    focus, turn = focus_of(state.head), unsaid.of_the_subject(state, reply.body)
    if turn is None or state.subject or (focus and is_particular(focus)):
        return turn
    is_of_a_name = isinstance(turn.subject, Named)
    if is_of_a_name and not reply.is_formal:
        return turn
    return state.going_on([*turn.heads, *plan.readings]) if is_of_a_name or not reply.is_formal else None


def _or_a_search(state: State, reply: Reply, turn: Turn, plan: Plan) -> Turn | None:
    """With no question mark, and nothing else to tie it, "open tickets" may be a search of its own."""
    is_asked = reply.text.rstrip().endswith("?") or reply.is_question or reply.opener in ("any", "the")
    if is_asked or reply.is_led or state.subject or (isinstance(state.head, Summary) and not reply.words[1:]):
        return turn
    near = [x for x in turn.heads if not any(isinstance(y, Hop) and y.link.legs for y in walk(x))]
    return state.going_on([*near, *plan.readings]) if near else None


def _phrase(state: State, reply: Reply) -> Turn | None:
    if not state.heads:
        return _after_no_form(state, reply)
    if reply.link and reply.words[:2] == ["the", "other"]:
        return Turn()
    reply = _without_the_corrected(state, reply)
    if reply.link:
        return (
            pointing.with_the_one_meant(state, reply) or _linked(state, reply, reply.link) or _unfitting(state, reply)
        )
    if unsaid.is_bare_noun(state, reply.body):
        return _bare_noun(state, reply, state.setting.plan(reply.body))
    name = re.sub(r"['’]s$", "", reply.body)
    if not _is_vocabulary(state, reply) and (turn := _same_of_another(state, name, "instead")):
        return turn
    plan = state.setting.plan(reply.body)
    if turn := unsaid.among_them(state, reply, plan):
        return turn
    if _stands_alone(reply, plan):
        return None
    turn = conditions.with_condition(state, reply.body, "only")
    return turn or retelling.continued_to_some_effect(state, reply.body) or _unfitting(state, reply)


def _without_the_corrected(state: State, reply: Reply) -> Reply:
    """ "Tongs, not Bellows" takes Bellows back, where that is whom the last question was of."""
    found = _CORRECTION.fullmatch(reply.body)
    asked_of = {y for head in state.heads for x in swapping.slots(head) for y in nodes_named(x)}
    if found and any(asked_of.intersection(nodes_named(x)) for x in probing.named(state, probing.bare(found[2]))):
        return replace(reply, body=found[1], link="instead", is_led=True)
    return reply


def _is_vocabulary(state: State, reply: Reply) -> bool:
    return reply.words[0] in NEGATING or bool(probing.word_of(state, probing.bare(reply.body), _VOCABULARY))


def _stands_alone(reply: Reply, plan: Plan) -> bool:
    """It says what it asks for, or names something: "open tickets on Bellows", "Bellows", but not "owned by Ada"."""
    words = [x for x in plan.lattice.vocabulary if not x.cost]
    has_noun = any(x.terminal in ("NOUN", "ROLE") for x in words)
    is_participle = reply.opener.endswith(("ed", "ing", "en")) and any(
        x.terminal == "VERB" for x in words if not x.start
    )
    is_read = probing.is_sound(plan) and (has_noun or (bool(names_of(plan.readings[0])) and not is_participle))
    return reply.has_asking_word or (is_read and not reply.leans)


def _unfitting(state: State, reply: Reply) -> Turn | None:
    """What leans on the last question and does not fit it is declined."""
    plan = state.setting.plan(reply.body)
    has_own_subject = any(isinstance(x, Named) for head in plan.readings for x in names_of(head))
    is_overview = any(isinstance(x, Summary) for x in plan.readings)
    if reply.link and _stands_alone(reply, plan) and has_own_subject and not is_overview:
        return _whole(state, reply, plan)
    is_one_word = len(reply.words) == 1 and _is_vocabulary(state, reply)
    return Turn() if (reply.link and len(reply.words) <= 8) or reply.leans or is_one_word else None


def _linked(state: State, reply: Reply, link: Link) -> Turn | None:
    if link == "only":
        turn = conditions.with_condition(state, reply.body, link)
        # "Only Bellows?", of those who work on it, is no narrowing.
        is_idle = turn and not state.changes(turn) and not _is_vocabulary(state, reply)
        return Turn() if is_idle else turn or retelling.continued_to_some_effect(state, f"Only {reply.body}.")
    if not _is_vocabulary(state, reply):
        return _with_a_name(state, reply, link)
    turn = conditions.with_condition(state, reply.body, link)
    return turn if turn and state.changes(turn) else _of_another_noun(state, reply) or turn


def _with_a_name(state: State, reply: Reply, link: Link) -> Turn | None:
    text, name = reply.body, probing.bare(reply.body)
    has_preposition = reply.opener in english().prepositions
    turn = conditions.with_condition(state, text, link, must_rival=True) if has_preposition else None
    if turn := turn or _same_of_another(state, name, link):
        return turn if state.changes(turn) else conditions.with_condition(state, text, link, must_rival=True) or turn
    if (
        has_preposition
        and reply.words[0] not in ("for", "of")
        and (turn := conditions.with_condition(state, text, link))
    ):
        return turn
    names = swapping.names_for(state, name)
    turn = swapping.in_place_of_a_description(state, names) or retelling.with_other_name(state, name, False)
    turn = turn or _same_of_those_described(state, state.setting.plan(text))
    turn = turn or conditions.with_condition(state, text, link)
    if turn or names:
        return turn
    if swapping.is_spelt_as_a_name(name):
        # Without "in", it is as likely a name that the graph lacks, and the answer must say so.
        place, other = swapping.in_a_place_unknown(state, name), swapping.of_an_unknown_name(state, name)
        return (place or other) if has_preposition else (other or place)
    return _of_another_noun(state, reply)


def _same_of_another(state: State, text: str, link: Link) -> Turn | None:
    """The last question, with a name in place of one of its kind."""
    if link != "too" and (turn := retelling.with_other_name(state, text, True)):
        return turn
    if turn := swapping.in_place_of_its_like(state, swapping.names_for(state, text), link):
        turn.name = text
    return turn


def _of_another_noun(state: State, reply: Reply) -> Turn | None:
    if not unsaid.is_bare_noun(state, reply.body):
        return None
    if turn := retelling.with_other_noun(state, probing.bare(reply.body)):
        return turn
    turn = unsaid.of_the_subject(state, reply.body, prefers_names=True)
    return turn and unsaid.as_the_last_was_asked(state, turn)


def _after_no_form(state: State, reply: Reply) -> Turn | None:
    """After a table, a refusal or a passage."""
    if not (reply.link or reply.leans):
        return None
    if not state.context.table or reply.link == "too":
        return _unfitting(state, reply)
    turn = retelling.with_other_value(state, probing.bare(reply.body))
    if turn := turn or retelling.with_other_text(state, reply.body, is_narrowing=reply.link != "instead"):
        return turn
    phrase = re.sub(r"^(?:those|the ones|ones) ", "", reply.body, flags=re.I)
    if phrase.partition(" ")[0].lower() in (*english().prepositions, "that", "who"):
        return retelling.extended(state, phrase)
    adjective = re.sub(r"^the | ones$", "", phrase, flags=re.I)
    if reply.link in ("only", None) and probing.word_of(state, adjective, ["QUALITY"]):
        return retelling.extended(state, f"that are {adjective}")
    if reply.link == "only" or not reply.link:
        return retelling.continued(state, f"Only {reply.body}." if reply.link else reply.body)
    return _unfitting(state, reply)
