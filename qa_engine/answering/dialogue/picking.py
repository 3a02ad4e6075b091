"""Picks one of the choices that an answer offered, or one of the items that it listed."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import execute
from qa_engine.answering.dialogue import probing, swapping
from qa_engine.answering.dialogue.replies import NEGATING, Reply
from qa_engine.answering.dialogue.sites import focus_of, nodes_named, unranked
from qa_engine.answering.dialogue.state import State, Turn, group_of
from qa_engine.english import english
from qa_engine.forms import Best, Head, Named, Nodes, Several, Summary, Values, both, with_part
from qa_engine.naming import words_of

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PLACES = {word: at for at, ordinal in enumerate(_ORDINALS) for word in (ordinal, str(at + 1))}
_PLACES |= {"1st": 0, "2nd": 1, "3rd": 2, "4th": 3, "5th": 4, "former": 0, "latter": -1, "last": -1}
_PICKING = frozenset(["one", "mean", "meant", "number", "option", "choice", "please", "yes", "no", "sorry"])
_YES = re.compile(r"(?:yes|yeah|yep|yup|sure|right|correct|exactly|that one)(?:,? that one)?", re.I)
_BOTH = re.compile(r"(?:both|all|either|each)(?: of them)?", re.I)
_OTHER = re.compile(r"(?:the )?other(?: (\w+(?: \w+)?))?", re.I)
_MOST_AT_ONCE = 4
_MOST_SHOWN = 12  # in a text, so that "the last one" is the last that was seen


def picked(state: State, reply: Reply) -> Turn | None:
    return _of_the_choices(state, reply) or _of_the_rivals(state, reply) or _of_the_items(state, reply)


def is_a_place(word: str) -> bool:
    return word in _PLACES or word == "other"


def meant_by(state: State, word: str) -> Named | None:
    """The node that "the other one" or "the second one" stands for."""
    pair = state.nodes(state.context.rivals or state.context.compared)
    if word == "other":
        spoken_of = state.items if len(state.items) == 1 and state.items[0] in pair else nodes_named(state.heads[0])
        others = [x for x in pair if x not in spoken_of]
        return group_of(others) if len(others) == 1 and len(pair) == 2 else None
    listed = state.items if state.items[1:] else pair
    place = _PLACES.get(word, len(listed))
    return group_of([listed[place]]) if 1 < len(listed) > place and (place >= 0 or not listed[_MOST_SHOWN:]) else None


def _place(reply: Reply, count: int) -> int | None:
    words = _telling(reply)
    place = _PLACES.get(words[0]) if len(words) == 1 and not reply.is_question else None
    return place % count if place is not None and place < count else None


def _telling(reply: Reply) -> list[str]:
    return [word for word in reply.words if word not in english().function_words | _PICKING]


def _of_the_choices(state: State, reply: Reply) -> Turn | None:
    choices = state.context.choices
    if not choices or (reply.text.strip() in choices and not state.context.forms):
        return None
    if reply.text.strip() in choices:
        return _choosing(state, choices.index(reply.text.strip()))
    if _YES.fullmatch(reply.sentence):
        return Turn() if choices[1:] else _choosing(state, 0)
    if reply.is_question:
        return None
    if _BOTH.fullmatch(reply.body) and 1 < len(state.heads) <= _MOST_AT_ONCE:
        return state.going_on([_all_at_once(state.heads)])
    place = _place(reply, len(choices))
    place = _by_its_words(reply, choices) if place is None else place
    return _by_description(state, reply) if place is None else _choosing(state, place)


def _by_its_words(reply: Reply, choices: Sequence[str]) -> int | None:
    words = set(_telling(reply))
    fitting = [at for at, choice in enumerate(choices) if words <= set(words_of(choice))]
    is_denied = not (english().negations | NEGATING).isdisjoint(reply.words)
    return fitting[0] if words and len(fitting) == 1 and choices[1:] and not is_denied else None


def _choosing(state: State, place: int) -> Turn:
    choices, heads = state.context.choices, state.heads
    is_form = state.context.forms and len(heads) == len(choices) > 1
    turn = state.going_on([heads[place]]) if is_form else Turn(questions=[choices[place]])
    turn.rivals = [x.id for x in _disputed(heads)]
    return turn


def _disputed(heads: Sequence[Head]) -> list[EvidenceNode]:
    """The node that each reading has and no other has, if all have one."""
    named = [nodes_named(head) for head in heads]
    own = [[node for node in nodes if sum(node in x for x in named) == 1] for nodes in named]
    return [x[0] for x in own] if own[1:] and all(len(x) == 1 for x in own) else []


def _all_at_once(heads: Sequence[Head]) -> Head:
    return Several(tuple(y for x in heads for y in (x.heads if isinstance(x, Several) else [x])))


def _by_description(state: State, reply: Reply) -> Turn | None:
    """ "The designer", "the one in Oslo"."""
    if not (reply.leans or reply.opener == "the" or _is_one_word(state, reply)):
        return None
    rivals = _disputed(state.heads)
    fitting = _fitting(state, rivals, reply)
    if len(fitting) != 1:
        return None
    turn = state.going_on([state.heads[rivals.index(fitting[0])]])
    turn.rivals = [x.id for x in rivals]
    return turn


def _is_one_word(state: State, reply: Reply) -> bool:
    return bool(probing.word_of(state, reply.body, ["QUALITY", "ROLE"]) or probing.named(state, reply.body))


def _fitting(state: State, rivals: Sequence[EvidenceNode], reply: Reply) -> list[EvidenceNode]:
    if not rivals or not reply.words or reply.words[0] in NEGATING - {"not"}:
        return []
    group = group_of(rivals)
    for condition in probing.conditions(state, group.labels, reply.body)[:1]:
        nodes = both(group, unranked(condition))
        nodes = replace(condition, of=nodes) if isinstance(condition, Best) else nodes
        return [row.node for row in execute(state.setting, Nodes(nodes)).result.rows if row.node]
    return []


def _of_the_rivals(state: State, reply: Reply) -> Turn | None:
    """After one was picked: "the other one", "and the one in Oslo?", "the second one"."""
    head, rivals = state.head, state.nodes(state.context.rivals)
    olds = [x for x in swapping.slots(head) if isinstance(x, Named) and x.nodes[0] in rivals] if head else []
    if not head or len(olds) != 1 or reply.is_question:
        return None
    heads = [swapping.swapped(head, olds[0], group_of([x])) for x in _meant(state, reply, rivals, olds[0].nodes[0])]
    return state.going_on([_all_at_once(heads)] if heads[1:] else heads) if heads else None


def _meant(state: State, reply: Reply, rivals: list[EvidenceNode], last: EvidenceNode) -> list[EvidenceNode]:
    if _BOTH.fullmatch(reply.body) and len(rivals) <= _MOST_AT_ONCE:
        return rivals
    if (other := _OTHER.fullmatch(reply.body)) and _is_called(last, other[1] or "one"):
        return [x for x in rivals if x != last] if len(rivals) == 2 else []
    if (place := _place(reply, len(rivals))) is not None:
        return [rivals[place]]
    fitting = _fitting(state, rivals, reply) if re.match(r"the\b.*\bone\b", reply.body, re.I) else []
    return [] if fitting[1:] else fitting


def _is_called(node: EvidenceNode, words: str) -> bool:
    return words.lower() == "one" or set(words_of(words)) <= set(words_of(node.name))


def _of_the_items(state: State, reply: Reply) -> Turn | None:
    """ "The second one", in the order of the list."""
    head, items = state.head, state.items
    is_pointing = not {"one", "number"}.isdisjoint(reply.words) or reply.words == ["the", "first"]
    if not isinstance(head, Nodes | Values) or not is_pointing or _place(reply, len(_ORDINALS)) is None:
        return None
    place = _place(reply, len(items)) if items[1:] else None
    if place is None or (place >= _MOST_SHOWN and "last" in reply.words):
        return Turn()
    one, focus = group_of([items[place]]), focus_of(head)
    turn = state.going_on([with_part(head, focus, one) if isinstance(head, Values) and focus else Summary(one)])
    turn.rivals = state.context.items
    return turn
