"""Cuts a message into clauses, and says what each one is: a question, a remark or context.

Only a remark may be passed over, and a clause is one only if its shape is recognised: it tells of the asker, of an
occasion or of an event, and demands nothing of the answer. Any other clause is context, which the grammar has to
attach to the question. If it cannot, the message is declined.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import assert_never

import msgspec
from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.forms import (
    Labels,
    Referent,
    Set,
)
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import Cost
from qa_engine.planner.lexicon import EMBEDDING, TAIL
from qa_engine.planner.names import Stretch
from qa_engine.planner.phrases import Name, Noun
from qa_engine.planner.remarks import ASKING, Clause
from qa_engine.planner.scenes import Scene
from qa_engine.planner.tokens import PAUSE, STOP, Token, asks_likewise

_JOINERS = ("but", "and", "so", "because")
_EMBEDDED = (*ASKING, "how", "whether", "if", "the", "a", "all", "every", "our", "whoever", "whatever")
_LONGEST_WANTER = 4  # words


class Question(msgspec.Struct, frozen=True):
    stretch: Stretch


class Context(msgspec.Struct, frozen=True):
    stretch: Stretch


class Remark(msgspec.Struct, frozen=True):
    """With what it mentions that could still bear on the question."""

    stretch: Stretch
    subjects: tuple[Lexeme, ...] = ()  # names that the question may be about
    absentees: tuple[Lexeme, ...] = ()  # names that the asker may not want in the answer
    qualities: tuple[Set, ...] = ()
    in_focus: bool = False  # it says that its subject is what the asker is looking at
    kinds: Labels = frozenset()  # those of its plural nouns
    refers: bool = False  # it says something of a name and "it", which may be the answer
    introduces: bool = False  # it says who the asker is
    wonders: bool = False  # it speaks of "the reason" or the like, which a later "what is it?" may ask for


Segment = Question | Context | Remark


def segments(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> list[Segment]:
    """Each clause in order, and after a clause the remarks that run into it without a pause."""
    found: list[Segment] = []
    previous: Segment | None = None
    for start, end in _clauses(tokens, lexemes):
        clause = Clause(tokens, lexemes, start, end)
        follows_remark = isinstance(previous, Remark) and tokens[start - 1].word != STOP
        asked = any(isinstance(x, Question) for x in found)
        if clause.is_remark(continues=follows_remark, after_question=asked):
            previous = _remark(clause)
        else:
            previous = Question((start, end)) if clause.asks else Context((start, end))
        found += [previous, *map(_remark, _run_on_remarks(clause, follows_remark))]
        if until := clause.restated_until:
            found.append(Remark((start, until)))
    return found


def _clauses(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Stretch]:
    """A joining word begins a clause, and punctuation belongs to none."""
    uncut, start = _among_names(tokens, lexemes), 0
    for position, token in enumerate(tokens):
        if token.quote or position in uncut:
            continue
        if token.word in (PAUSE, STOP):
            yield from [(start, position)] if start < position else []
            start = position + 1
        elif token.word in _JOINERS and any(x.word not in (*_JOINERS, "just") for x in tokens[start:position]):
            yield start, position
            start = position
    yield from [(start, len(tokens))] if start < len(tokens) else []


def _among_names(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> set[int]:
    """The words inside a name, and each "and" between two."""
    names = [x for x in lexemes if _is_name(x)]
    proper = [x for x in names if isinstance(x.value, Name) and not x.value.anaphoric]
    between = {x.end for x in proper} & {x.start - 1 for x in proper}
    inside = {i for x in names for i in range(x.start + 1, x.end - 1)}
    return inside | {i for i in between if tokens[i].word == "and"}


def _run_on_remarks(clause: Clause, continues: bool) -> Iterator[Clause]:
    """ "Atlas is down | who owns it", "I would be glad to hear | which ...", "... | that I could read"."""
    cuts = set()
    for x in clause.lexemes:
        following = clause.word(x.end)
        if (
            (x.terminal == EMBEDDING and following in _EMBEDDED)
            or (x.terminal == "_FAILS" and following in (*ASKING, "is", "any"))
            or (_is_name(x) and following in (("i",) if x.start else ASKING))
        ):
            cuts.add(x.end)
        elif x.terminal == "PRONOUN" and x.value == "anyone" and following in ("who", "that"):
            cuts.add(x.start)
        elif x.terminal == TAIL and x.start > clause.start and (tail := clause.part(x.start, clause.end)).is_idle_tail:
            yield tail
    if purpose := clause.purpose:
        yield purpose
    for cut in sorted(cuts - {clause.start, clause.end}):
        if (head := clause.part(clause.start, cut)).is_lead_in(continues):
            yield head


def _is_name(lexeme: Lexeme) -> bool:
    return lexeme.terminal == "NAME" and lexeme.is_sure


def _remark(clause: Clause) -> Remark:
    names = clause.names
    absentees = names if clause.has("absent") else ()
    reporters = {x.start for x in clause.lexemes if x.terminal == "reporting"}
    subjects = tuple(x for x in names if x.end not in reporters)
    qualities = () if clause.has("self") else clause.qualities
    nouns = (x.value for x in clause.lexemes if x.terminal == "NOUN" and not x.cost)
    kinds = frozenset(label for noun in nouns if noun.plural for label in noun.labels)
    refers = bool(names) and any(word in ("it", "them") for word in clause.words)
    wonders = any(
        x.terminal in ("_REASON", "PROP", "ROLE") and clause.word(x.start - 1) == "the" for x in clause.lexemes
    )
    stretch, introduces = (clause.start, clause.end), clause.words[:2] in (["i", "am"], ["this", "is"])
    return Remark(stretch, subjects, absentees, qualities, clause.has("focus"), kinds, refers, introduces, wonders)


def allowance(found: Sequence[Segment]) -> int:
    """Joining clauses costs something however plain they are, so a message of several may be strained further."""
    joints = sum(not isinstance(x, Remark) for x in found) - 1
    brings_up = any(isinstance(x, Remark) and x.subjects for x in found)
    return min(max(joints, 0) * costs.FOR_EACH_CLAUSE + brings_up, costs.MOST_FOR_CLAUSES)


def passing_cost(remark: Remark) -> Cost:
    cost = costs.REMARK + costs.NAME_IN_REMARK.times(len({x.start for x in remark.subjects}))
    return replace(cost, passed=(remark.stretch,))


def marks(tokens: Sequence[Token], lexemes: Sequence[Lexeme], found: Sequence[Segment]) -> Iterator[Lexeme]:
    """What the grammar sees of the segments: where they part, and what they are about."""
    for segment in found:
        match segment:
            case Remark():
                yield from _of_remark(segment, tokens, lexemes)
            case Context():
                yield from _of_context(segment, tokens, lexemes)
            case Question():
                pass
            case _:
                assert_never(segment)
        if segment.stretch[0]:
            yield from _breaks(tokens, segment.stretch[0])
    questions = [x for x in found if isinstance(x, Question)]
    for (_, end), (start, _) in pairwise(x.stretch for x in questions):
        if start == end + 1 and tokens[end].word == STOP:
            yield Lexeme(end, start, "_NEXT_QUESTION")


def _of_remark(remark: Remark, tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    start, end = remark.stretch
    for name in () if _are_alike(remark.subjects) else remark.subjects:
        cost = passing_cost(remark) + costs.SUBJECT.when(not remark.in_focus)
        yield Lexeme(start, end, "SUBJECT", name.value, cost + name.cost.when(not name.is_sure))
    is_taken_up = any(x.start > end and _points_back(x) for x in lexemes)
    if end < len(tokens) - 1 and (is_taken_up or remark.in_focus):
        yield from Scene(tokens, lexemes, remark.stretch, remark.subjects).lexemes()


def _of_context(context: Context, tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    start, end = context.stretch
    if not start and _ends_sentence(tokens, end):
        for name in (x for x in lexemes if _is_name(x) and (x.start, x.end) == context.stretch):
            yield replace(name, terminal="SUBJECT", cost=name.cost + costs.TOPIC_FIRST)
    wanting = {x.start for x in lexemes if x.terminal in ("_WANTING", "_UNWANTED")}
    yield from _wanter(tokens, start + (tokens[start].word in _JOINERS), wanting)


def _points_back(lexeme: Lexeme) -> bool:
    value = lexeme.value
    return lexeme.terminal == "WHICH_ONES" or (isinstance(value, Name | Noun) and isinstance(value.set, Referent))


def _are_alike(names: Sequence[Lexeme]) -> bool:
    """Of two names of one kind, neither is the subject by itself."""
    return any(x.start != y.start and x.value.labels & y.value.labels for x in names for y in names)


def _ends_sentence(tokens: Sequence[Token], position: int) -> bool:
    return position < len(tokens) and (tokens[position].word == STOP or tokens[position].colon)


def _breaks(tokens: Sequence[Token], start: int) -> Iterator[Lexeme]:
    before, joined = tokens[start - 1].word, tokens[start].word in _JOINERS
    if asks_likewise(tokens, start):
        yield Lexeme(start - 1, start + 1, "_LIKEWISE")
        return
    if before not in (PAUSE, STOP):
        yield from [Lexeme(start, start + 1, "_BREAK")] if joined else []
        return
    for terminal in ("_BREAK", "_FULL_STOP") if before == STOP and tokens[start].word not in ASKING else ("_BREAK",):
        yield from (Lexeme(start - 1, end, terminal) for end in range(start, start + 1 + joined))


def _wanter(tokens: Sequence[Token], start: int, wanting: set[int]) -> Iterator[Lexeme]:
    """Whoever it is that wants something of the answer: "THE AUDITOR wants"."""
    for end in range(start + 1, min(start + _LONGEST_WANTER, len(tokens)) + 1):
        word = tokens[end - 1].word
        if word in (PAUSE, STOP, "nobody", "neither") or word in english().negations:
            return
        if end in wanting:
            yield Lexeme(start, end, "_WANTER")
