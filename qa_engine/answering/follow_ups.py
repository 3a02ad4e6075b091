"""Turns a short reply into the whole question that it stands for, which the grammar then reads like any other."""

import re
from collections.abc import Callable, Sequence

from qa_engine.answering.choosing import names_in
from qa_engine.answering.conversation import Context
from qa_engine.answering.setting import Setting
from qa_engine.answering.suggestions import substituted
from qa_engine.english import english
from qa_engine.forms import properties_of
from qa_engine.naming import words_of
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.clauses import ASKING

_LONGEST = 2000  # characters
_LEAD = r"(?:(?:and|ok|okay|so|now|but|then|great|thanks)[,.!]? )*"
_END = r"(?:,? (?:please|then|instead))?[\s?.!]*"
_WHAT_ABOUT = re.compile(
    rf"{_LEAD}(?:(?:what|how) about|and(?: for| of)?|same (?:question )?for|now) (.+?){_END}", re.I
)
_ONLY = re.compile(rf"{_LEAD}(?:(?:only|just) (.+?)|(\w+(?: ones)?) only){_END}", re.I)
_WHICH_ONES = re.compile(
    rf"{_LEAD}(?:which(?: ones?)?(?: are (?:they|those))?|who|(?:who|what) are (?:they|those)"
    rf"|(?:(?:can|could) you )?(?:list|name|show(?: me)?) (?:them|those)(?: all)?){_END}",
    re.I,
)
_HOW_MANY = re.compile(rf"{_LEAD}(?:how many(?: (?:is that|are there|of them|in total))?|count them){_END}", re.I)
_WHY = re.compile(rf"{_LEAD}(why|when){_END}", re.I)
_OPENS_QUESTION = frozenset(
    [*ASKING, "whats", "whos", "how", "is", "are", "was", "were", "do", "does", "did", "has", "have", "can", "could"]
) | {"tell", "list", "show", "give", "curious", "wondering"}
_SWAPPED = ("DATE", "QUALITY", "NOUN", "ROLE", "PROP")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PICKING = frozenset(["one", "mean", "meant", "number", "option", "choice", "please", "yes", "no"])


def restated(setting: Setting, reply: str, context: Context) -> list[str]:
    """The whole questions that a reply may stand for. There are none if it stands by itself."""
    if picked := _picked(reply, context.choices):
        return [picked]
    wholes = next(filter(None, (way(setting, reply.strip(), context) for way in _WAYS)), [])
    return [whole for whole in wholes if len(whole) <= _LONGEST]


def _then(context: Context, sentence: str) -> str:
    earlier = context.question.rstrip()
    return f"{earlier}{'' if earlier.endswith(('?', '.', '!')) else '?'} {sentence[:1].upper()}{sentence[1:]}"


def _asked_otherwise(setting: Setting, reply: str, context: Context) -> list[str]:
    """ "Which ones?", "how many?", "why?" """
    if _WHICH_ONES.fullmatch(reply):
        return [_then(context, "Just list them.")]
    if _HOW_MANY.fullmatch(reply):
        return [_then(context, "Just count them.")]
    found = _WHY.fullmatch(reply)
    return [f"{context.question.rstrip(' ?.!')}, and {found[1].lower()}?"] if found else []


def _narrowed(setting: Setting, reply: str, context: Context) -> list[str]:
    """ "Only critical ones", which takes the place of an earlier "only high ones"."""
    found = _ONLY.fullmatch(reply)
    if not found or _is_question(wanted := found[1] or found[2]):
        return []
    swapped = _with_other_word(setting, context.question, wanted, ("DATE", "QUALITY"))
    return swapped if len(swapped) == 1 else [_then(context, f"Only {wanted}.")]


def _swapped(setting: Setting, reply: str, context: Context) -> list[str]:
    """ "What about Beacon?", "and resolved?" What takes the place of nothing narrows the question."""
    found = _WHAT_ABOUT.fullmatch(reply)
    if not found or _is_question(found[1]):
        return []
    swapped = _with_other_word(setting, context.question, found[1], _SWAPPED)
    swapped = swapped or _with_other_name(setting, context, found[1])
    if swapped or _stands_alone(setting, found[1]):
        return swapped
    return [_then(context, f"Only {found[1]}.")]


def _continued(setting: Setting, reply: str, context: Context) -> list[str]:
    """Whatever could have followed the question in the same message: "not Ada", "in Oslo", "sorry, I meant Tongs"."""
    if _is_question(reply) or _stands_alone(setting, reply):
        return []
    plan = setting.plan(whole := _then(context, reply), plainly=True)
    start = len(whole) - len(reply)
    is_passed_over = any(plan.lattice.span(stretch)[0] >= start for stretch in plan.least.passed)
    changes = plan.readings and plan.readings != setting.plan(context.question, plainly=True).readings
    return [whole] if changes and not is_passed_over else []


_WAYS: tuple[Callable[[Setting, str, Context], list[str]], ...] = (_asked_otherwise, _narrowed, _swapped, _continued)


def _is_question(text: str) -> bool:
    words = words_of(text)
    return not words or words[0] in _OPENS_QUESTION


def _stands_alone(setting: Setting, text: str) -> bool:
    """Whether a fragment says what it asks for and names something: "open tickets on Bellows", "Bellows"."""
    first = words_of(text)[0]
    if first in english().prepositions or first in english().negations or first in ("sorry", "i", "oops", "actually"):
        return False
    plan = setting.plan(text, plainly=True)
    has_noun = any(x.terminal == "NOUN" and not x.cost for x in plan.lattice.vocabulary)
    return bool(plan.readings) and (has_noun or bool(names_in(plan.readings[0])))


def _with_other_name(setting: Setting, context: Context, name: str) -> list[str]:
    """In place of a name of the same kind, or else of any that it fits, or else as a name that no node has."""
    labels = {x.node.id: x.node.label for x in setting.index.by_id([x.id for x in context.names if x.id])}
    alike: list[str] = []
    unlike: list[str] = []
    unknown: list[str] = []
    for old in context.names:
        whole = substituted(context.question, {(old.start, old.end): name})[:_LONGEST]
        readings = setting.plan(whole).readings
        names = (x for head in readings for x in names_in(head).items())
        new = {nodes[0].label for span, nodes in names if old.start <= span[0] < old.start + len(name)}
        if labels.get(old.id) in new:
            alike.append(whole)
        elif readings:
            (unlike if new else unknown).append(whole)
    if alike or unlike or not unknown:
        return alike or unlike
    return [] if words_of(name)[0] in english().function_words - {"the"} else unknown[:1]


def _with_other_word(setting: Setting, earlier: str, word: str, terminals: Sequence[str]) -> list[str]:
    """ "What about 2024?" and "and resolved?" take the place of the earlier question's date or adjective."""
    word = re.sub(r"^(the|in) | ones?$", "", word, flags=re.I)
    new, old = setting.lattice(word), setting.lattice(earlier)
    for lexeme in (x for x in new.vocabulary if x.terminal in terminals and (x.start, x.end) == (0, len(new.tokens))):
        alike = (x for x in old.vocabulary if x.terminal == lexeme.terminal and _tested(x) & _tested(lexeme))
        if spans := dict.fromkeys(old.span((x.start, x.end)) for x in alike):
            return [substituted(earlier, {span: word}) for span in spans]
    return []


def _tested(lexeme: Lexeme) -> set[str | None]:
    """The properties that an adjective speaks of. Other words of one class all stand for each other."""
    return (
        {name for option in lexeme.value.options for name in properties_of(option)}
        if lexeme.terminal == "QUALITY"
        else {None}
    )


def _picked(reply: str, choices: Sequence[str]) -> str | None:
    words = [word for word in words_of(reply) if word not in english().function_words | _PICKING]
    if not choices or not words:
        return None
    places = {word: number for number, ordinal in enumerate(_ORDINALS) for word in (ordinal, str(number + 1))}
    places |= {"1st": 0, "2nd": 1, "3rd": 2, "last": len(choices) - 1, "former": 0, "latter": len(choices) - 1}
    if len(words) == 1 and places.get(words[0], len(choices)) < len(choices):
        return choices[places[words[0]]]
    asks = not {"who", "what", "which", "when", "where", "why", "how"}.isdisjoint(words_of(reply))
    fitting = [choice for choice in choices if set(words) <= set(words_of(choice))]
    return fitting[0] if len(fitting) == 1 and len(choices) > 1 and not asks else None
