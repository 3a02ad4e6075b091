"""Changes the words of the last question, where a change of its form cannot do.

That is so where a new name or noun needs other links than the old one, and after a table, which has no such form.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from qa_engine.answering.dialogue import probing, swapping
from qa_engine.answering.dialogue.sites import focus_of, names_of, sites, unplaced
from qa_engine.answering.dialogue.state import State, Turn
from qa_engine.answering.suggestions import substituted
from qa_engine.forms import Head, Named, Narrowed, Set, Span, Unknown, properties_of, rewrite, walk
from qa_engine.naming import words_of
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme

_LONGEST = 2000  # characters
_CAPITALISED = re.compile(r"(?<=\w )[A-Z][\w-]+(?: [A-Z][\w-]*)*")


def _asking(questions: Sequence[str]) -> Turn | None:
    short = [x for x in dict.fromkeys(questions) if len(x) <= _LONGEST]
    return Turn(questions=short) if short else None


def continued(state: State, sentence: str) -> Turn | None:
    """As if it had been said in the same message."""
    earlier = state.words.rstrip()
    stop = "" if earlier.endswith(("?", ".", "!")) else "?"
    return _asking([f"{earlier}{stop} {sentence[:1].upper()}{sentence[1:]}"]) if earlier else None


def extended(state: State, phrase: str) -> Turn | None:
    """The grammar of tables reads one sentence."""
    return _asking([f"{state.words.rstrip(' ?.!')} {phrase}"]) if state.words else None


def continued_to_some_effect(state: State, sentence: str) -> Turn | None:
    """ "As a percentage", "going by launch date"."""
    if not (turn := continued(state, sentence)):
        return None
    plan = state.plan_again(turn.questions[0])
    is_read = probing.is_sound(plan) and all(type(x) is type(state.head) for x in plan.readings)
    return turn if is_read and plan.readings != state.plan_again(state.words).readings else None


def with_other_name(state: State, text: str, of_its_kind: bool) -> Turn | None:
    """With `of_its_kind`, nothing but the name may change. Otherwise it must still ask for the same kind of thing."""
    head, found = state.head, []
    for old in swapping.slots(head) if head and state.words and _names_plainly(head) else ():
        whole = substituted(state.words, {old.span: text})
        readings = state.plan_again(whole).readings
        news = [(x, new) for x in readings for new in names_of(x) if _is_all_of(state, new, old.span[0], text)]
        if head and any(_is_like(head, old, x, new, of_its_kind) for x, new in news):
            found.append((whole, swapping.compared(state, old, news[0][1])))
    turn = _asking([whole for whole, _ in found])
    if turn:
        turn.compared = found[0][1]
    return turn


def _names_plainly(head: Head) -> bool:
    """No name is said twice, or has words around it that belong to it."""
    is_repeated = len(names_of(unplaced(head))) < len(names_of(head))
    return not is_repeated and not any(isinstance(x, Narrowed) for x in walk(head))


def _is_all_of(state: State, name: Named | Unknown, start: int, text: str) -> bool:
    """But for a noun, as in "the Loom team"."""
    first, last = (x - start for x in name.span)
    rest = f"{text[: max(first, 0)]} {text[last:]}".strip(' "“”`')
    return 0 <= first < len(text) and (not words_of(rest) or bool(probing.word_of(state, rest, ["NOUN"])))


def _is_like(head: Head, old: Set, other: Head, new: Set, of_its_kind: bool) -> bool:
    if isinstance(new, Unknown):
        return not of_its_kind and type(head) is type(other) and "/" in new.text
    if of_its_kind and isinstance(old, Named):
        return _shape(head) == _shape(other)
    before, after = focus_of(head), focus_of(other)
    is_same_kind = not (before and after) or before == old or bool(before.labels & after.labels)
    return type(head) is type(other) and is_same_kind and (isinstance(old, Unknown) or not of_its_kind)


def _shape(head: Head) -> Head:
    return rewrite(head, lambda x: Unknown(x.labels, "", (0, 0)) if isinstance(x, Named) else x)


def with_other_noun(state: State, text: str) -> Turn | None:
    """ "Which project has the most tickets?", "and decisions?" """
    if not (head := state.head):
        return None
    asked = frozenset(label for site in sites(head) if site.is_open for label in site.nodes.labels)
    found, dearest = [], state.plan_again(state.words).cost + costs.PLAIN
    for old, whole in _in_place_of_its_class(state, text, ("NOUN", "ROLE", "PROP")):
        if old.terminal == "PROP" or old.value.labels & asked:
            plan = state.plan_again(whole)
            is_alike = all(type(x) is type(head) and _nodes(x) == _nodes(head) for x in plan.readings)
            found += [(plan.cost, whole)] if is_alike and probing.is_sound(plan) and plan.cost <= dearest else []
    return _asking([whole for cost, whole in found if cost == min(found)[0]])


def _nodes(head: Head) -> set[Named | Unknown]:
    return {replace(x, span=(0, 0)) for x in names_of(head)}


def with_other_value(state: State, text: str) -> Turn | None:
    """In a table's question: a date, a value of the same property, or a name of the same kind."""
    found = _in_place_of_its_class(state, text, ("DATE", "QUALITY")) or _in_place_of_its_class(state, text, ["NUMBER"])
    wholes = [whole for _, whole in found]
    if state.words and not wholes:
        labels = {label for x in probing.named(state, text) for label in x.labels}
        plan = state.plan_again(state.words)
        alike = (x for x in plan.names if x.is_close and labels.intersection(x.candidates[0].labels))
        wholes = [
            substituted(state.words, {span: text}) for span in _widest([plan.lattice.span(x.stretch) for x in alike])
        ]
    return _asking(wholes)


def with_other_text(state: State, phrase: str, is_narrowing: bool) -> Turn | None:
    """In a table's question, a value that is no word of the schema is known only by its capital."""
    text = probing.bare(phrase)
    before = phrase.removesuffix(text).lower()
    if not text[:1].isupper() or (is_narrowing and not before):
        return None
    olds = (x.span() for x in _CAPITALISED.finditer(state.words) if state.words[: x.start()].lower().endswith(before))
    return _asking([substituted(state.words, {span: text}) for span in olds])


def _widest(spans: list[Span]) -> list[Span]:
    return [x for x in spans if not any(y != x and y[0] <= x[0] and x[1] <= y[1] for y in spans)]


def _in_place_of_its_class(state: State, word: str, terminals: Sequence[str]) -> list[tuple[Lexeme, str]]:
    lattice, news = state.setting.lattice(state.words), probing.word_of(state, word, terminals)
    olds = {
        lattice.span((x.start, x.end)): x
        for x in lattice.vocabulary
        if not x.cost and any(x.terminal == new.terminal and _tested(x) & _tested(new) for new in news)
    }
    return [(olds[span], substituted(state.words, {span: word})) for span in _widest(list(olds))]


def _tested(lexeme: Lexeme) -> set[str | None]:
    """The properties that an adjective speaks of. Other words of one class all stand for each other."""
    if lexeme.terminal != "QUALITY":
        return {None}
    return {name for option in lexeme.value.options for name in properties_of(option)}
