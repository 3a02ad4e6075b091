"""Questions about some or all of the last answer: "are any open?", "is everyone in Oslo?", "who has the most?" """

import re

from qa_engine.answering.dialogue import probing, unsaid
from qa_engine.answering.dialogue.replies import Reply
from qa_engine.answering.dialogue.sites import focus_of, names_of
from qa_engine.answering.dialogue.state import State, Turn
from qa_engine.forms import Set, Tally, Whether, walk
from qa_engine.planner.meanings.requirements import is_particular

_QUANTIFIED = re.compile(
    r"(?:(?P<verb>is|are|was|were|do|does|did|has|have) )?"
    r"(?P<word>any(?:one)?|some|either|all|most|every(?:one|body|thing))"
    r"(?P<of> of (?:them|those|these))? (?P<rest>.+)",
    re.I,
)
_THE_MOST = re.compile(r"wh(?:o|ich|at)\b.* the (?:most|fewest|least)", re.I)
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_SOME = ("any", "anyone", "some", "either")


def quantified(state: State, reply: Reply) -> Turn | None:
    found = _QUANTIFIED.fullmatch(reply.body)
    if not found or not (found["of"] or _lacks_its_noun(state, reply, found)):
        return None
    word, verb = found["word"].lower(), (found["verb"] or "").lower()
    verb = _PLURAL_VERBS.get(verb, verb)
    if (group := _group(state)) is None:
        return Turn() if state.heads[1:] and word in _SOME else None
    if word in _SOME:
        verbs = ["" if verb == "do" else verb] if verb else ["", "are"]
        turns = (unsaid.narrowing(state, group, f"which of them {x} {found['rest']}") for x in verbs)
        return next(filter(None, turns), Turn())
    if found["of"]:
        return None  # the grammar reads it as it stands
    heads = probing.about(state, f"{verb} all of them {found['rest']}", group)[1] if word != "most" else []
    return state.going_on([x for x in heads if isinstance(x, Whether)])


def _group(state: State) -> Set | None:
    focus = focus_of(state.head)
    return None if focus is None or is_particular(focus) else focus


def _lacks_its_noun(state: State, reply: Reply, found: re.Match[str]) -> bool:
    """ "Do any know Glazing?", but not "do any teams own it?" or "are any open tickets blocked?" """
    word, group = found["word"].lower(), _group(state)
    if not found["verb"] or word == "anyone" or group is None:
        return False
    if word.startswith("every"):
        return not reply.is_formal and (word != "everything") == (group.labels <= state.links.animate)
    words = [x for x in state.setting.lattice(found["rest"]).vocabulary if not x.cost]
    openers = {x.terminal for x in words if not x.start}
    if not any(x.terminal in ("NOUN", "ROLE") for x in words):
        return bool(openers) and not found["rest"].startswith("of ")
    return bool(openers & {"VERB", "HAS"}) and not openers & {"NOUN", "ROLE", "QUALITY"}


def the_most_of_them(state: State, reply: Reply) -> Turn | None:
    """ "Who resolved the most?" does not say of what."""
    if reply.is_formal or not _THE_MOST.fullmatch(reply.body) or (group := _group(state)) is None:
        return None
    plan = state.setting.plan(reply.body)
    has_noun = any(x.terminal in ("NOUN", "ROLE") and not x.cost for x in plan.lattice.vocabulary)
    if has_noun or any(map(names_of, plan.readings)) or group.labels <= state.links.animate:
        return None
    heads = probing.about(state, f"{reply.body} of them", group)[1]
    return state.going_on([x for x in heads if any(isinstance(y, Tally) and y.hop.target == group for y in walk(x))])
