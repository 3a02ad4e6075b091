"""Recognises a clause that only says why a question is asked: "I just got paged", "it's for a slide".

People say such things in endless ways, so a clause is weighed: a logistic model adds up its words, its word classes and
its place in the message. `python -m benchmark.fit_remarks` writes the weights. A clause that is in doubt is no remark.
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from qa_engine.english import english
from qa_engine.odds import Signs, odds
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.clauses import JOINERS, Clause, is_verb
from qa_engine.planner.tokens import PAUSE, STOP

Place = Literal["before", "after"]  # the question
Follows = Literal["stop", "remark", "other"]  # what stands before it in its own sentence

# A schema's words and the graph's names count only by their class, so the weights hold no domain.
_ABSTRACTED = ("NOUN", "ROLE", "QUALITY", "PROP", "DATE", "NUMBER")
_ENDINGS = ("ing", "ed", "ly", "able", "s")
_LONGEST_COUNTED = 9  # words


def is_remark(clause: Clause, place: Place, follows: Follows) -> bool:
    return odds("remark", signs_of(clause, place, follows)) > least_odds(clause, place)


def least_odds(clause: Clause, place: Place) -> float:
    """In logarithms. They are higher where a mistake would more likely drop a condition that nothing else catches."""
    if place == "before":
        if clause.has_a_cue and not clause.gives_a_reason:
            return 1.0
        if clause.word(clause.end) in (PAUSE, STOP, *JOINERS):
            return -1.5
        return 3.0 if clause.opening in english().prepositions and not clause.names else 0.0  # it runs on
    if clause.names or (clause.opening in ("they", "he", "she") and clause.word(clause.start - 1) == STOP):
        return 2.5
    if clause.has_a_cue:
        return 1.5
    return -0.25 if any(map(is_verb, clause.words)) else 0.5


def signs_of(clause: Clause, place: Place, follows: Follows) -> Signs:
    words = ["<", *_words(clause), ">"]
    shapes = [_shape(word) for word in words]
    classes = {f"[{x.terminal}]" for x in clause.lexemes if x.is_sure and not _is_inside_a_name(clause, x)}
    opening = {f"<[{x.terminal}]" for x in clause.lexemes if x.is_sure and x.start == clause.first}
    closing = {f"[{x.terminal}]>" for x in clause.lexemes if x.is_sure and x.end == clause.end}
    before, after = _mark(clause, clause.start - 1), _mark(clause, clause.end)
    setting = {f"{before}{follows}", f"{follows}{after}", f"#{min(len(words), _LONGEST_COUNTED)}"}
    placed = {*classes, *opening, *setting, *_runs(words[:3], 2), *_runs(shapes[:4], 3), f"{follows} {words[1]}"}
    runs = {*words[1:-1], *_runs(words, 2), *_runs(words[:4], 4), *_runs(shapes, 2), *_runs(shapes, 3)}
    return dict.fromkeys(sorted({place, *runs, *placed, *closing, *(f"{place}:{sign}" for sign in placed)}), 1.0)


def _runs(words: Sequence[str], length: int) -> Iterator[str]:
    return (" ".join(words[start : start + length]) for start in range(len(words) - length + 1))


def _words(clause: Clause) -> Iterator[str]:
    known = [*clause.names, *(x for x in clause.lexemes if x.terminal in _ABSTRACTED and not x.cost)]
    position = clause.start
    while position < clause.end:
        longest = max((x for x in known if x.start == position), key=lambda x: x.end, default=None)
        token = clause.tokens[position]
        yield _class_of(longest) if longest else "Capital" if token.capital else token.word
        position = longest.end if longest else position + 1


def _class_of(word: Lexeme) -> str:
    return word.terminal + "S" * (word.terminal in ("NOUN", "ROLE") and word.value.plural)


def _shape(word: str) -> str:
    """A function word stands for itself, and any other for its ending."""
    if not word.islower() or word in english().function_words or word in english().prepositions:
        return word
    return next((f"-{ending}" for ending in _ENDINGS if word.endswith(ending)), "-")


def _is_inside_a_name(clause: Clause, word: Lexeme) -> bool:
    return word.terminal != "NAME" and any(x.start <= word.start and word.end <= x.end for x in clause.names)


def _mark(clause: Clause, position: int) -> str:
    if not 0 <= position < len(clause.tokens):
        return "|"
    token = clause.tokens[position]
    return "?" if token.asking else ":" if token.colon else token.word if token.word in (PAUSE, STOP) else "~"
