"""Follow-ups, and who "I" is. The caller carries the context from one question to the next."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

import msgspec

from qa_engine.answering.choosing import Outcome, names_in
from qa_engine.answering.setting import Setting
from qa_engine.answering.suggestions import substituted
from qa_engine.english import english
from qa_engine.errors import InputError
from qa_engine.forms import Span, properties_of
from qa_engine.forms.names import ID_MARK, Candidate
from qa_engine.naming import name_key, words_of
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.pronouns import Referents
from qa_engine.query.results import MOST_MEMBERS

MOST_ITEMS = MOST_MEMBERS
FIRST_PERSON = frozenset(["i", "me", "my", "myself", "im", "ive"])
THIRD_PERSON = frozenset(
    ["it", "its", "he", "she", "him", "her", "his", "they", "them", "their", "those", "these", "this", "that"]
)
_WHAT_ABOUT = re.compile(
    r"(?:(?:and|ok|so|now),? )*(?:(?:what|how) about|and(?: for| of)?|same for|now) (.+?)[\s?.!]*", re.I
)
_ONLY = re.compile(
    r"(?:(?:and|but) )?(?:(?:only|just) (?!who|what|which|how|tell|curious|wonder)(.+?)|(\w+(?: ones)?) only)[\s?.!]*",
    re.I,
)
_SWAPPED = ("DATE", "QUALITY", "NOUN", "ROLE", "PROP")
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_PICKING = frozenset(["one", "mean", "meant", "number", "option", "choice", "please", "yes", "no"])
Text = Annotated[str, msgspec.Meta(max_length=5000)]


class Mention(msgspec.Struct):
    id: Text
    start: Annotated[int, msgspec.Meta(ge=0)]
    end: Annotated[int, msgspec.Meta(ge=0)]


class Context(msgspec.Struct, omit_defaults=True):
    question: Text
    names: Annotated[list[Mention], msgspec.Meta(max_length=MOST_ITEMS)] = []
    items: Annotated[list[Text], msgspec.Meta(max_length=MOST_ITEMS)] = []
    choices: Annotated[list[Text], msgspec.Meta(max_length=MOST_ITEMS)] = []
    followed: bool = False  # the answer depended on an earlier context


def read_context(given: dict[str, Any] | None) -> Context | None:
    try:
        return msgspec.convert(given, Context) if given else None
    except msgspec.ValidationError as error:
        raise InputError(f"The context is not that of an earlier answer: {error}.") from None


def context_after(question: str, outcome: Outcome | None, choices: Sequence[str], followed: bool) -> dict[str, Any]:
    context = Context(question, choices=list(choices), followed=followed)
    if outcome is not None:
        context.names = [Mention(x[0].id, *span) for span, x in sorted(outcome.meant.items()) if len(x) == 1]
        result = outcome.result.parts[0] if outcome.result.parts else outcome.result
        items = dict.fromkeys(node.id for node in result.members or (row.node for row in result.rows) if node)
        # "They" must not stand for only some of them.
        context.items = list(items) if len(items) <= MOST_ITEMS else []
    fields: dict[str, Any] = msgspec.to_builtins(context)
    return fields


def referents(setting: Setting, question: str, asker: str | None, context: Context | None) -> Referents:
    words = set(words_of(question)) if asker or context else set()
    found: dict[str, list[list[Candidate]]] = {}
    if asker and words & FIRST_PERSON:
        found["me"] = [[_asker(setting, asker)]]
    if context and words & THIRD_PERSON:
        named = setting.index.by_id(list(dict.fromkeys(name.id for name in context.names)))
        items = setting.index.by_id(context.items)
        singles = list({x.node.id: x for x in [*named, *(items if len(items) == 1 else ())]}.values())
        links = setting.links
        found["he"] = [[x] for x in singles if x.node.label in links.personal]
        found["it"] = [[x] for x in singles if x.node.label not in links.personal]
        animate = [[x] for x in singles if x.node.label in links.animate]
        found["they"] = [items] if len(items) > 1 else animate or [[x] for x in items]
    return found


def _asker(setting: Setting, asker: str) -> Candidate:
    found = setting.index.by_key([name_key(asker)], [asker])
    candidates = found.get(ID_MARK + asker) or found.get(name_key(asker))
    if not candidates and (words := words_of(asker)):
        [candidates] = setting.index.by_all_words([words], MOST_ITEMS)
    links = setting.links
    animate = [x for x in candidates or () if x.node.label in (links.animate or links.labels)]
    people = [x for x in animate if x.node.label in links.personal] or animate
    if len(people) != 1:
        problem = (
            f"{len(people)} people have that name; give the whole name or the id" if people else "nobody has that name"
        )
        raise InputError(f"The asker is given as {asker!r}, but in tenant {setting.tenant.name!r} {problem}.")
    return people[0]


def restated(setting: Setting, question: str, context: Context) -> list[str]:
    """The whole questions that a short reply may stand for."""
    if picked := _picked(question, context.choices):
        return [picked]
    stem = context.question.rstrip(" ?.!")
    if words_of(question) in (["why"], ["when"], ["and", "why"], ["and", "when"]):
        return [f"{stem}, and {words_of(question)[-1]}?"]
    if narrower := _ONLY.fullmatch(question.strip()):
        return [f"{stem}, only {narrower[1] or narrower[2]}?"]
    if not (found := _WHAT_ABOUT.fullmatch(question.strip())):
        return []
    if swapped := _with_other_word(setting, context.question, found[1]):
        return swapped
    earlier = setting.index.by_id([name.id for name in context.names])
    labels = {x.node.id: x.node.label for x in earlier}
    alike: list[str] = []
    unlike: list[str] = []
    unknown: list[str] = []
    for name in context.names:
        span: Span = (name.start, name.end)
        whole = substituted(context.question, {span: found[1]})[:2000]
        readings = setting.plan(whole).readings
        new = {
            x[0].label
            for head in readings
            for at, x in names_in(head).items()
            if span[0] <= at[0] < span[0] + len(found[1])
        }
        if labels.get(name.id) in new:
            alike.append(whole)
        elif readings:
            (unlike if new else unknown).append(whole)
    if alike or unlike or not unknown:
        return alike or unlike
    return [] if words_of(found[1])[0] in english().function_words - {"the"} else unknown[:1]


def _with_other_word(setting: Setting, earlier: str, word: str) -> list[str]:
    """ "What about 2024?" and "and resolved?" take the place of the earlier question's date or adjective."""
    word = re.sub(r"^(the|in) | ones?$", "", word, flags=re.I)
    new, old = setting.lattice(word), setting.lattice(earlier)
    lexeme = next(
        (x for x in new.vocabulary if x.terminal in _SWAPPED and (x.start, x.end) == (0, len(new.tokens))), None
    )
    if lexeme is None:
        return []
    alike = [x for x in old.vocabulary if x.terminal == lexeme.terminal and _tested(x) & _tested(lexeme)]
    spans = dict.fromkeys(old.span((x.start, x.end)) for x in alike)
    narrowed = [f"{earlier.rstrip(' ?.!')}, only {word}?"] if lexeme.terminal == "QUALITY" else []
    return [substituted(earlier, {span: word}) for span in spans] or narrowed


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
