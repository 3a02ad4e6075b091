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
    Connection,
    Count,
    Form,
    Head,
    HeadOfSet,
    Hop,
    Labels,
    Named,
    Narrowed,
    Nodes,
    Not,
    Referent,
    Set,
    Several,
    Summary,
    Test,
    Unknown,
    conjuncts,
    nodes_of,
    properties_of,
    walk,
)
from qa_engine.forms.links import Links
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import Cost
from qa_engine.planner.lexicon import EMBEDDING, TAIL
from qa_engine.planner.names import Stretch
from qa_engine.planner.phrases import Name, Noun, Phrase
from qa_engine.planner.remarks import ASKING, Clause, is_verb
from qa_engine.planner.tokens import PAUSE, STOP, Token

_JOINERS = ("but", "and", "so", "because")
_EMBEDDED = (*ASKING, "how", "whether", "if", "the", "a", "all", "every", "our", "whoever", "whatever")
_WHEN = ("today", "tomorrow", "yesterday", "later", "earlier", "next", "this", "last", "just", "keep", "want")
_TELLING = ("NOUN", "ROLE", "QUALITY")
_OPENS_PHRASE = ("DET", "POSSESSIVE", "NAME", "PRONOUN", "WHOEVER", *_TELLING)
_CLOSES_PHRASE = ("NAME", "VERB", "PREP", "DATE", "PROP", *_TELLING)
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
    """A joining word begins a clause, and punctuation belongs to none. Neither cuts a name."""
    names = [x for x in lexemes if _is_name(x)]
    proper = [x for x in names if isinstance(x.value, Name) and not x.value.anaphoric]
    joining = (
        {x.end for x in proper} & {x.start - 1 for x in proper} & {i for i, x in enumerate(tokens) if x.word == "and"}
    )
    inside = {i for x in names for i in range(x.start + 1, x.end - 1)}
    start = 0
    for position, token in enumerate(tokens):
        if token.quote or position in inside:
            continue
        if token.word in (PAUSE, STOP):
            yield from [(start, position)] if start < position else []
            start = position + 1
        elif position in joining:
            continue
        elif token.word in _JOINERS and any(x.word not in (*_JOINERS, "just") for x in tokens[start:position]):
            yield start, position
            start = position
    yield from [(start, len(tokens))] if start < len(tokens) else []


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
    stretch, introduces = (clause.start, clause.end), clause.words[:2] in (["i", "am"], ["this", "is"])
    return Remark(stretch, subjects, absentees, qualities, clause.has("focus"), kinds, refers, introduces)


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
    wanting = {x.start for x in lexemes if x.terminal in ("_WANTING", "_UNWANTED")}
    pointing_back = max((x.start for x in lexemes if _points_back(x)), default=0)
    for segment in found:
        start, end = segment.stretch
        match segment:
            case Remark():
                for name in () if _are_alike(segment.subjects) else segment.subjects:
                    cost = passing_cost(segment) + costs.SUBJECT.when(not segment.in_focus)
                    yield Lexeme(start, end, "SUBJECT", name.value, cost + name.cost.when(not name.is_sure))
                if end < len(tokens) - 1 and (end < pointing_back or segment.in_focus):
                    yield from _scene(segment, tokens, lexemes)
            case Context():
                names = (x for x in lexemes if _is_name(x) and (x.start, x.end) == (start, end) and not start)
                yield from (
                    replace(x, terminal="SUBJECT", cost=x.cost + costs.TOPIC_FIRST)
                    for x in names
                    if _ends_sentence(tokens, end)
                )
                yield from _wanter(tokens, start + (tokens[start].word in _JOINERS), wanting)
            case Question():
                pass
            case _:
                assert_never(segment)
        if start:
            yield from _breaks(tokens, start)
    questions = [x for x in found if isinstance(x, Question)]
    for (_, end), (start, _) in pairwise(x.stretch for x in questions):
        if start == end + 1 and tokens[end].word == STOP:
            yield Lexeme(end, start, "_NEXT_QUESTION")


def _points_back(lexeme: Lexeme) -> bool:
    value = lexeme.value
    return lexeme.terminal == "WHICH_ONES" or (isinstance(value, Name | Noun) and isinstance(value.set, Referent))


def _scene(remark: Remark, tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """The words of a remark before and after a description in it. The more they leave out, the more they cost."""
    start, end = remark.stretch
    inside = [x for x in lexemes if start <= x.start and x.end <= end]
    telling = [x for x in inside if x in remark.subjects or (x.terminal in _TELLING and not x.cost)]
    for first in sorted({x.start for x in inside if x.terminal in _OPENS_PHRASE} - {start}):
        is_name = any(x.start == first for x in remark.subjects) and not tokens[first - 1].capital
        if tokens[first - 1].word == "of" and first > start + 1 and tokens[first - 2].word in ("one", "some", "two"):
            continue
        if not (is_name or _is_edge(tokens[first - 1]) or tokens[first].word in english().function_words):
            continue
        yield Lexeme(
            start, first, "_SCENE", cost=costs.LEFT_OUT.times(len({x.start for x in telling if x.start < first}))
        )
    for focus in (x for x in inside if x.terminal == "focus"):
        yield Lexeme(start, focus.end, "_FOCUS")
    after = end + (tokens[end].word in (PAUSE, STOP))
    for last in sorted({x.end for x in inside if x.terminal in _CLOSES_PHRASE} | {end}):
        if last < end and not (_is_edge(tokens[last]) and _is_idle(tokens[last:end])):
            continue
        left_out = costs.LEFT_OUT.times(len({x.end for x in telling if x.end > last}))
        for stop in {after, after + (after < len(tokens) and tokens[after].word in _JOINERS)} - {last}:
            yield Lexeme(last, stop, "_SCENE_END", cost=replace(costs.REMARK, passed=(remark.stretch,)) + left_out)


def _is_edge(token: Token) -> bool:
    """Whether a word can stand beside a description without being part of it."""
    is_link = token.word in english().prepositions or token.word in _WHEN
    return not token.capital and token.word != "of" and (is_link or is_verb(token.word))


def _is_idle(rest: Sequence[Token]) -> bool:
    return all(token.word not in ("who", "that", "which", "with", "without") for token in rest[:3])


def _are_alike(names: Sequence[Lexeme]) -> bool:
    """Of two names of one kind, neither is the subject by itself."""
    return any(x.start != y.start and x.value.labels & y.value.labels for x in names for y in names)


def _ends_sentence(tokens: Sequence[Token], position: int) -> bool:
    return position < len(tokens) and (tokens[position].word == STOP or tokens[position].colon)


def _breaks(tokens: Sequence[Token], start: int) -> Iterator[Lexeme]:
    before, joined = tokens[start - 1].word, tokens[start].word in _JOINERS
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


def is_unaffected(head: Head, cost: Cost, remark: Remark, links: Links) -> bool:
    """Whether a reading may pass over a remark: it takes up what that mentions, or that cannot bear on it."""
    forms, asked = walk(head), nodes_of(head.heads[0] if isinstance(head, Several) else head)
    if asked is None or isinstance(head, Summary | Connection):
        return True
    nounless = costs.GENERAL_NOUN in cost or costs.HEADLESS_SUPERLATIVE in cost
    if nounless and remark.kinds and remark.kinds.isdisjoint(asked.labels):
        return False  # "the latest one" is of a kind that the remark has named
    things = (x for x in forms if isinstance(x, Named | Unknown) and not x.labels <= links.personal)
    if remark.refers and remark.stretch[0] and not asked.labels <= links.personal and not any(things):
        return False
    said = {node.id for x in forms if isinstance(x, Named) for node in x.nodes}
    if isinstance(head, Nodes | Count) and any(
        _is_dropped(x, said) and x.value.labels & asked.labels for x in remark.absentees
    ):
        return False
    others = (x for x in remark.subjects if x.value.labels & asked.labels & links.personal and _is_dropped(x, said))
    if remark.introduces and any(isinstance(x, Not) for x in forms) and any(others):
        return False  # "who else" may be other than the asker
    tested = {x.property for x in forms if isinstance(x, Test) and x.operator != "current"}
    open_ended = not any(isinstance(x, Named | Narrowed | Unknown) for x in conjuncts(asked))
    of_history = any(isinstance(x, Hop) and x.link.table and x.link.table.supersedes for x in forms)
    if (
        open_ended
        and not of_history
        and any(x.labels & asked.labels and tested.isdisjoint(properties_of(x)) for x in remark.qualities)
    ):
        return False
    if any(isinstance(x, Named | Unknown) or (isinstance(x, Test) and links.is_place(x)) for x in forms):
        return True
    # The question names nothing, so whatever the remark names could be what it is about.
    return not any(_may_bear_on(x.value, forms, links) for x in remark.subjects)


def _may_bear_on(name: Phrase, forms: Sequence[Form], links: Links) -> bool:
    if isinstance(name.set, Unknown):
        return True
    open_ends = (x.target for x in forms if isinstance(x, Hop))
    described = (x.of for x in forms if isinstance(x, HeadOfSet))
    return any(x.labels & name.labels for x in open_ends) or any(
        links.implied(x.labels, name.labels) for x in described
    )


def _is_dropped(name: Lexeme, said: set[str]) -> bool:
    return isinstance(name.value.set, Named) and said.isdisjoint(node.id for node in name.value.set.nodes)
