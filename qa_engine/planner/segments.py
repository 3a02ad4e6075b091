"""Cuts a message into clauses, and says what each one is: a question, a remark or context.

Only a remark may be passed over, and a clause is one only if it is recognised as one. Any other clause is context,
which the grammar has to attach to the question. If it cannot, the message is declined.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import assert_never

import msgspec
from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.forms import (
    Labels,
    Named,
    Referent,
    Set,
    span_of,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.clauses import ASKING, JOINERS, Clause
from qa_engine.planner.costs import Cost
from qa_engine.planner.lexicon import CLOSER, EMBEDDING, OPENER, TAIL
from qa_engine.planner.names import Stretch
from qa_engine.planner.phrases import Coordination, Name, Noun
from qa_engine.planner.remarks import Follows, Place, is_remark
from qa_engine.planner.scenes import Scene
from qa_engine.planner.tokens import PAUSE, STOP, Token, asks_likewise

_EMBEDDED = (*ASKING, "how", "whether", "if", "the", "a", "all", "every", "our", "whoever", "whatever")
_LONGEST_WANTER = 4  # words


class Question(msgspec.Struct, frozen=True):
    stretch: Stretch
    is_asked: bool = True  # rather than commanded


class Context(msgspec.Struct, frozen=True):
    stretch: Stretch


class Remark(msgspec.Struct, frozen=True):
    """With what it mentions that could still bear on the question."""

    stretch: Stretch
    is_whole: bool = False  # a clause, and not only its first or last words
    subjects: tuple[Lexeme, ...] = ()  # names that the question may be about
    absentees: tuple[Lexeme, ...] = ()  # names that the asker may not want in the answer
    qualities: tuple[Set, ...] = ()
    in_focus: bool = False  # it says that its subject is what the asker is looking at
    kinds: Labels = frozenset()  # those of its plural nouns
    described: Labels = frozenset()  # what it brings up without a name
    refers: bool = False  # it says something of a name and "it", which may be the answer
    introduces: bool = False  # it says who the asker is
    has_capitals: bool = False  # perhaps a name that the graph lacks
    wonders: bool = False  # it speaks of "the reason" or the like, which a later "what is it?" may ask for


Segment = Question | Context | Remark
Judge = Callable[[Clause, Place, Follows], bool]


def segments(tokens: Sequence[Token], lexemes: Sequence[Lexeme], judge: Judge = is_remark) -> list[Segment]:
    """Each clause in order, and after a clause the remarks that run into it without a pause."""
    clauses = [Clause(tokens, lexemes, *stretch) for stretch in _clauses(tokens, lexemes)]
    question = _the_question(clauses)
    found: list[Segment] = []
    previous: Segment | None = None
    for clause in clauses:
        place: Place = "after" if question and clause.start > question.start else "before"
        follows: Follows = "remark" if isinstance(previous, Remark) else "other"
        follows = "stop" if clause.word(clause.start - 1) in ("", STOP) else follows
        modifies = (
            question is not None and clause.end + 1 == question.start and follows != "remark" and clause.is_an_adverbial
        )
        if clause is not question and clauses[1:] and not modifies and _is_idle(clause, place, follows, judge):
            previous = replace(_remark(clause), is_whole=True)
        else:
            stretch = clause.start, clause.end
            previous = (
                Question(stretch, clause.is_asked or not clause.has("commands")) if clause.asks else Context(stretch)
            )
        if question is None and isinstance(previous, Context) and clause.speaks_of_the_graph:
            question = clause  # "Runbooks. The undated one."
        found += [previous, *map(_remark, _run_on_remarks(clause, follows, judge))]
        if until := clause.restated_until:
            found.append(Remark((clause.start, until)))
    return found


def _the_question(clauses: Sequence[Clause]) -> Clause | None:
    """Of several clauses, the one that most plainly asks, which is never a remark."""
    if len(clauses) < 2:
        return None
    asking = [x for x in clauses if x.asks and not (x.is_all("tags") or x.is_a_comment)]
    plain = (x for x in asking if x.opening in (*ASKING, "how") and x.speaks_of_the_graph)
    telling = (x for x in asking if x.speaks_of_the_graph)
    embedded = (x for x in reversed(clauses) if not set(ASKING).isdisjoint(x.words) and x.speaks_of_the_graph)
    return next(chain(plain, telling, asking, embedded), None)


def _is_idle(clause: Clause, place: Place, follows: Follows, judge: Judge) -> bool:
    if not clause.words:
        return follows == "remark"
    if clause.is_all(OPENER, CLOSER) and not clause.is_all("_CORRECTING"):
        return not clause.names
    if place == "before" and clause.is_all("tags"):
        return follows == "remark"
    if place == "before" and (_only_tells(clause) or (clause.has("focus") and clause.names and not clause.has_a_cue)):
        return True
    return (
        clause.wants_a_stand_in
        or clause.is_a_comment
        or (not _plainly_bears(clause, place) and judge(clause, place, follows))
    )


def _plainly_bears(clause: Clause, place: Place) -> bool:
    """What is never a remark, however it would be weighed."""
    excludes = clause.opens_with("_EXCLUDING") and clause.opening not in ("not", "no", "never")
    if clause.has("describing") or (excludes and not (place == "before" and clause.has("occasions"))):
        return True
    if clause.wants_a_kind_of_person:
        return True
    if clause.is_asked and clause.names and clause.opening in (*ASKING, "how"):
        return True
    if place == "before":
        return (clause.start > 0 and clause.is_a_step) or (clause.opens_with("commands") and _has_a_plural(clause))
    return _narrows_the_question(clause)


def _narrows_the_question(clause: Clause) -> bool:
    is_pointed = (clause.means("narrowing") or clause.opens_with("commands")) and clause.speaks_of_the_graph
    narrows = clause.selects or clause.confines or clause.denies_a_kind
    return is_pointed or narrows or clause.dates_the_answer or clause.dates_the_question or clause.follows_a_retraction


def _only_tells(clause: Clause) -> bool:
    """It opens with a name that a later pronoun takes up, and asks for nothing: "Bo works on Anvil. Where is he?" """
    if not clause.names or clause.names[0].start > clause.first + 1 or clause.opening == "not":
        return False
    if clause.asks or clause.has("demands") or clause.has("obliging") or clause.has("wanting"):
        return False
    later = (x.value.set for x in clause.message if x.start >= clause.end and isinstance(x.value, Name | Coordination))
    meant = {span_of(form) for nodes in later for form in walk(nodes)}
    return any(span_of(x.value.set) in meant for x in clause.names)


def _clauses(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Stretch]:
    """A joining word begins a clause, and punctuation belongs to none."""
    uncut, start = _among_names(tokens, lexemes), 0
    for position, token in enumerate(tokens):
        is_a_degree = token.word == "so" and position > 0 and tokens[position - 1].word in ("be", "is", "was", "not")
        if token.quote or position in uncut or is_a_degree or _closes_an_honorific(tokens, position):
            continue
        if token.word in (PAUSE, STOP):
            yield from [(start, position)] if start < position else []
            start = position + 1
        elif token.word in JOINERS and any(x.word not in (*JOINERS, "just", "if") for x in tokens[start:position]):
            yield start, position
            start = position
    yield from [(start, len(tokens))] if start < len(tokens) else []


def _closes_an_honorific(tokens: Sequence[Token], position: int) -> bool:
    is_dot = tokens[position].word == STOP and not tokens[position].asking and position < len(tokens) - 1
    word = tokens[position - 1].word if position else ""
    return is_dot and word in english().abbreviations and word in english().classes["honorific"]


def _among_names(tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> set[int]:
    """The words inside a name, and each "and" between two."""
    names = [x for x in lexemes if _is_name(x)]
    proper = [x for x in names if isinstance(x.value, Name) and not x.value.anaphoric]
    between = {x.end for x in proper} & {x.start - 1 for x in proper}
    between |= {i for i in range(1, len(tokens) - 1) if tokens[i - 1].capital and tokens[i + 1].capital}
    inside = {i for x in names for i in range(x.start + 1, x.end - 1)}
    return inside | {i for i in between if tokens[i].word == "and"}


def _run_on_remarks(clause: Clause, follows: Follows, judge: Judge) -> Iterator[Clause]:
    """ "Bellows is down | who owns it", "I would be glad to hear | which ...", "... | that I could read"."""
    for cut in sorted(set(_lead_in_ends(clause)) - {clause.start, clause.end}):
        head = clause.part(clause.start, cut)
        if not (_has_a_plural(head) or _plainly_bears(head, "before")) and (
            _is_bad_news(head) or judge(head, "before", follows)
        ):
            yield head
    wanted = min((x.end for x in clause.lexemes if x.terminal == "wanting"), default=clause.end)
    purposes = (i for i in range(wanted + 1, clause.end) if clause.word(i) == "for")
    tails = [clause.part(x.start, clause.end) for x in clause.lexemes if x.terminal == TAIL and x.start > clause.start]
    tails += [x for i in purposes if (x := clause.part(i, clause.end)).has("occasions")][:1]
    yield from (x for x in tails if not (x.names or x.qualities or _has_a_plural(x) or x.has("demands")))


def _lead_in_ends(clause: Clause) -> Iterator[int]:
    for x in clause.lexemes:
        following = clause.word(x.end)
        if (
            (x.terminal == EMBEDDING and following in _EMBEDDED)
            or (x.terminal == "_FAILS" and following in (*ASKING, "is", "any"))
            or (_is_name(x) and following in (("i",) if x.start else ASKING) and not _is_described(x, following))
        ):
            yield x.end
        elif x.terminal == "PRONOUN" and x.value == "anyone" and following in ("who", "that"):
            yield x.start


def _is_described(name: Lexeme, following: str) -> bool:
    """ "Eli who reports to Bo"."""
    return following == "who" and isinstance(name.value.set, Named) and bool(name.value.set.nodes[1:])


def _has_a_plural(clause: Clause) -> bool:
    """It may be what is asked for."""
    nouns = (x.value for x in clause.lexemes if x.terminal in ("NOUN", "ROLE") and not x.cost)
    return any(noun.plural and noun.is_noun for noun in nouns)


def _is_bad_news(clause: Clause) -> bool:
    is_a_name = any((x.start, x.end) == (0, clause.end) for x in clause.names)
    is_supposed = clause.word(clause.start) in ("if", *ASKING) or clause.has("demands")
    return bool(clause.names) and (clause.has("_FAILS") or is_a_name) and not is_supposed


def _is_name(lexeme: Lexeme) -> bool:
    return lexeme.terminal == "NAME" and lexeme.is_sure


def _remark(clause: Clause) -> Remark:
    names = clause.names
    absentees = names if clause.rules_its_names_out else ()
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
    capitals = any(token.capital for token in clause.tokens[clause.start : clause.end])
    return Remark(
        stretch,
        subjects=subjects,
        absentees=absentees,
        qualities=qualities,
        in_focus=clause.has("focus"),
        kinds=kinds,
        described=clause.described,
        refers=refers,
        introduces=introduces,
        has_capitals=capitals,
        wonders=wonders,
    )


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
        start = segment.stretch[0]
        if not isinstance(segment, Question):
            wanting = {x.start for x in lexemes if x.terminal in ("_WANTING", "_UNWANTED")}
            yield from _wanter(tokens, start + (tokens[start].word in JOINERS), wanting)
        if start:
            yield from _breaks(tokens, start)
    questions = [x for x in found if isinstance(x, Question)]
    for (_, end), (start, _) in pairwise(x.stretch for x in questions):
        if start == end + 1 and tokens[end].word == STOP:
            yield Lexeme(end, start, "_NEXT_QUESTION")


def _of_remark(remark: Remark, tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    start, end = remark.stretch
    for name in () if _are_alike(remark.subjects) else remark.subjects:
        cost = passing_cost(remark) + costs.SUBJECT.when(not remark.in_focus)
        yield Lexeme(start, end, "SUBJECT", name.value, cost + name.cost.when(not name.is_sure))
    if tokens[start].word == "who" and any(x.terminal == "_THAT_IS" and x.end == end for x in lexemes):
        yield Lexeme(start, end, "WH", "who", passing_cost(remark))  # "WHO wears two hats, as in belongs to two teams?"
    is_taken_up = any(x.start > end and _points_back(x) for x in lexemes)
    if end < len(tokens) - 1 and (is_taken_up or remark.in_focus):
        yield from Scene(tokens, lexemes, remark.stretch, remark.subjects).lexemes()


def _of_context(context: Context, tokens: Sequence[Token], lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    start, end = context.stretch
    if not start and _ends_sentence(tokens, end):
        for name in (x for x in lexemes if _is_name(x) and (x.start, x.end) == context.stretch):
            yield replace(name, terminal="SUBJECT", cost=name.cost + costs.TOPIC_FIRST)


def _points_back(lexeme: Lexeme) -> bool:
    value = lexeme.value
    return lexeme.terminal in ("WHICH_ONES", "_FITS") or (
        isinstance(value, Name | Noun) and isinstance(value.set, Referent)
    )


def _are_alike(names: Sequence[Lexeme]) -> bool:
    """Of two names of one kind, neither is the subject by itself."""
    return any(x.start != y.start and x.value.labels & y.value.labels for x in names for y in names)


def _ends_sentence(tokens: Sequence[Token], position: int) -> bool:
    return position < len(tokens) and (tokens[position].word == STOP or tokens[position].colon)


def _breaks(tokens: Sequence[Token], start: int) -> Iterator[Lexeme]:
    before, joined = tokens[start - 1].word, tokens[start].word in JOINERS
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
