"""Lets the grammar read a description out of a remark: "I have to meet ADA'S REPORTS. Who are they?" """

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.clauses import is_verb
from qa_engine.planner.names import Stretch
from qa_engine.planner.tokens import PAUSE, STOP, Token

_TELLING = ("NOUN", "ROLE", "QUALITY")
_OPENS_PHRASE = ("DET", "POSSESSIVE", "NAME", "PRONOUN", "WHOEVER", *_TELLING)
_CLOSES_PHRASE = ("NAME", "VERB", "PREP", "DATE", "PROP", *_TELLING)
_AFTER_PHRASE = ("today", "tomorrow", "yesterday", "later", "earlier", "next", "this", "last", "just", "keep", "want")
_NARROWING = ("who", "that", "which", "with", "without")


class Scene:
    """The words before and after the description become lexemes. The more they leave out, the more they cost."""

    def __init__(
        self, tokens: Sequence[Token], lexemes: Sequence[Lexeme], remark: Stretch, names: Sequence[Lexeme]
    ) -> None:
        self.tokens, (self.start, self.end), self.names = tokens, remark, names
        self.inside = [x for x in lexemes if self.start <= x.start and x.end <= self.end]
        self.telling = [*names, *(x for x in self.inside if x.terminal in _TELLING and not x.cost)]

    def lexemes(self) -> Iterator[Lexeme]:
        yield from self._before()
        yield from (Lexeme(self.start, x.end, "_FOCUS") for x in self.inside if x.terminal == "focus")
        yield from self._after()

    def _before(self) -> Iterator[Lexeme]:
        for first in sorted({x.start for x in self.inside if x.terminal in _OPENS_PHRASE} - {self.start}):
            if self._can_open(first):
                left_out = len({x.start for x in self.telling if x.start < first})
                yield Lexeme(self.start, first, "_SCENE", cost=costs.LEFT_OUT.times(left_out))

    def _after(self) -> Iterator[Lexeme]:
        tokens, passing = self.tokens, replace(costs.REMARK, passed=((self.start, self.end),))
        after = self.end + (tokens[self.end].word in (PAUSE, STOP))
        stops = {after, after + (tokens[after].word in ("but", "and", "so", "because"))}
        for last in filter(self._can_close, sorted({x.end for x in self.inside if x.terminal in _CLOSES_PHRASE})):
            left_out = costs.LEFT_OUT.times(len({x.end for x in self.telling if x.end > last}))
            yield from (Lexeme(last, stop, "_SCENE_END", cost=passing + left_out) for stop in stops - {last})

    def _can_open(self, position: int) -> bool:
        before = self.tokens[self.start : position]
        is_denied = not english().negations.isdisjoint(x.word for x in before)
        if is_denied or [x.word for x in before[-2:]] in (["one", "of"], ["some", "of"], ["two", "of"]):
            return False
        is_name = any(x.start == position for x in self.names) and not before[-1].capital
        is_determined = any(x.start == position and x.terminal in ("DET", "POSSESSIVE") for x in self.inside)
        return is_name or is_determined or _is_edge(before[-1])

    def _can_close(self, position: int) -> bool:
        rest = self.tokens[position : self.end]
        return not rest or (_is_edge(rest[0]) and all(token.word not in _NARROWING for token in rest[:3]))


def _is_edge(token: Token) -> bool:
    """Whether a word can stand beside a description without being part of it."""
    is_link = token.word in english().prepositions or token.word in _AFTER_PHRASE
    return not token.capital and token.word != "of" and (is_link or is_verb(token.word))
