"""Finds the stretches of a question that could be a name which no node has."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from qa_engine.english import english
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import Cost
from qa_engine.planner.names import Stretch
from qa_engine.planner.spelling import is_real
from qa_engine.planner.tokens import PAUSE, STOP, Token

_LONGEST = 10  # words
_ADJECTIVE = re.compile(r"(est|ior|ful|ous|ive|[ai]ble|less|ish|ant|(?<!m)ent|ed|(?<!it|er|og|or|ac|nc)y)$")


class UnknownNames:
    def __init__(
        self, tokens: Sequence[Token], is_word: Sequence[bool], vocabulary: Sequence[Lexeme], names: Sequence[Lexeme]
    ) -> None:
        self.tokens, self.is_word = tokens, is_word
        self.known = [x for x in names if x.is_sure]
        self.named = {i for x in self.known for i in range(x.start, x.end)}
        self.no_starts = {x.start for x in vocabulary if _starts_no_name(x, tokens[x.start])}
        self.values = {(x.start, x.end) for x in vocabulary if x.terminal in ("QUALITY", "honorific") and not x.cost}
        self.nouns = {x.start for x in vocabulary if x.terminal in ("NOUN", "ROLE")}
        self.deeds = {x.end for x in vocabulary if x.terminal == "deciding"}
        self.dated = {i for x in vocabulary if x.terminal == "DATE" for i in range(x.start, x.end)}

    def stretches(self) -> Iterator[tuple[Stretch, Cost]]:
        for start, first in enumerate(self.tokens):
            if start in self.deeds:
                yield from self._deed(start)
            if start in self.no_starts:
                continue
            is_of_several = start > 0 and self.tokens[start - 1].word in ("are", "were")
            describes = (
                (is_of_several or first.word.endswith(("ly", "ed"))) and not _is_marked(first) and is_real(first.word)
            )
            if (
                first.text
                and not first.glued
                and _may_be_an_edge(first)
                and not (describes and self._follows_be(start))
            ):
                yield from self._from(start)

    def _deed(self, start: int) -> Iterator[tuple[Stretch, Cost]]:
        """After "why did we decide to", the rest of the sentence can only be a decision."""
        rest = list(takewhile(lambda x: not _ends_a_name(x, 0), self.tokens[start:]))
        end = start + len(rest)
        if 1 < len(rest) <= _LONGEST and all(x.word == STOP for x in self.tokens[end : end + 1]):
            yield (start, end), costs.UNKNOWN_NAME

    def _from(self, start: int) -> Iterator[tuple[Stretch, Cost]]:
        first, foreign, capitals, ordinary = self.tokens[start], False, False, 0
        for last in range(start, len(self.tokens)):
            token, end = self.tokens[last], last + 1
            holds_name = any(start <= x.start and x.end <= end for x in self.known)
            if _is_too_far(self.tokens[start:end]) or (holds_name and self._is_inflected(start)):
                return
            unexplained = last not in self.named
            ordinary += self.is_word[last] and unexplained and not (_is_marked(token) or token.glued)
            foreign = foreign or (unexplained and not self.is_word[last] and last not in self.dated)
            capitals = capitals or _is_marked(token)
            # A known name among ordinary words is a question that was not understood, and no new name.
            is_new = not ordinary if holds_name else foreign or (capitals and not ordinary)
            if is_new and token.quote == first.quote and self._can_be_a_name(start, end, capitals):
                yield (start, end), self._cost(start, end, ordinary)

    def _can_be_a_name(self, start: int, end: int, capitals: bool) -> bool:
        if not capitals and (
            self._is_a_noun(start, end) or self._is_an_adjective(start) or self._is_an_aside(start, end)
        ):
            return False
        if start == 0 and self.is_word[0] and any(0 < x.start < end < x.end for x in self.known):
            return False  # "Surely Anvil" would take a word of "Anvil Service", for the first word's capital alone
        return self._may_end(end) and not self._is_a_value(start, end)

    def _is_an_aside(self, start: int, end: int) -> bool:
        """Plain English outside the question's own sentence, or that opens a clause, is sooner something unread."""
        asked = next((x.asking for x in self.tokens[end:] if x.word == STOP), False)
        is_elsewhere = not asked and any(x.asking for x in self.tokens)
        opens = start > 0 and self.tokens[start - 1].word in (PAUSE, STOP)
        closes = end < len(self.tokens) - 1 and self.tokens[end].word in (PAUSE, STOP)
        return (is_elsewhere or opens or (closes and not start)) and is_ordinary(self.tokens[start:end])

    def _cost(self, start: int, end: int, ordinary: int) -> Cost:
        cut = any(x.start < start < x.end or x.start < end < x.end for x in self.known)
        return costs.UNKNOWN_NAME + costs.WORD_IN_UNKNOWN_NAME.times(ordinary) + costs.CUT_NAME.when(cut)

    def _follows_be(self, position: int) -> bool:
        return position > 0 and self.tokens[position - 1].word in ("is", "are", "was", "were", "'s", "been")

    def _is_inflected(self, position: int) -> bool:
        token = self.tokens[position]
        return not _is_marked(token) and position not in self.named and token.word.endswith(("s", "ed", "ing", "ly"))

    def _may_end(self, end: int) -> bool:
        last = self.tokens[end - 1]
        return bool(last.text) and _may_be_an_edge(last) and (end == len(self.tokens) or not self.tokens[end].glued)

    def _is_a_value(self, start: int, end: int) -> bool:
        """A date, a number, "top 0" or a category's value by itself names nothing."""
        words = self.tokens[start:end]
        if (start, end) in self.values and not words[0].quote:
            return True
        if len(words) == 2 and words[0].word == "top" and words[1].word.isdigit() and not _is_marked(words[0]):
            return True
        if len(words) == 1 and words[0].word.isdigit() and len(words[0].word) < 3 and not words[0].quote:
            return True
        return self.dated.issuperset(range(start, end)) and not words[0].quote

    def _is_an_adjective(self, start: int) -> bool:
        """ "The RISKY projects" are those of no team."""
        word = self.tokens[start].word
        is_graded = start > 0 and self.tokens[start - 1].word in ("most", "least")
        return word in ("most", "least") or (
            (is_graded or start + 1 in self.nouns) and bool(_ADJECTIVE.search(word)) and is_real(word)
        )

    def _is_a_noun(self, start: int, end: int) -> bool:
        """In "which stories are open", the word stands where only a noun can."""
        if not start or end == len(self.tokens):
            return False
        return self.tokens[start - 1].word in ("which", "many") and self.tokens[end].word in english().clause_words


def is_ordinary(tokens: Sequence[Token]) -> bool:
    """Whether words are all in the dictionary, with nothing to mark them as a name."""
    plain = [not _is_marked(x) and (x.word in english().function_words or is_real(x.word)) for x in tokens]
    return all(plain) or (plain[0] and any(x.word in english().prepositions for x in tokens))  # "free on Thursday"


def _is_marked(token: Token) -> bool:
    return bool(token.quote or token.capital)


def _may_be_an_edge(token: Token) -> bool:
    return _is_marked(token) or not (token.word in english().function_words or token.word in english().prepositions)


def _starts_no_name(word: Lexeme, first: Token) -> bool:
    """The capital of "List 3 people" is only the sentence's."""
    return (word.terminal == "DET" and not _is_marked(first)) or (word.terminal == "commands" and not word.start)


def _is_too_far(tokens: Sequence[Token]) -> bool:
    """A slash is spelt "or". What has two is a path, which ends at the first space."""
    last, is_a_path = tokens[-1], sum(x.glued and x.word == "or" for x in tokens) > 1
    return _ends_a_name(last, len(tokens)) or (is_a_path and not (last.glued or last.quote))


def _ends_a_name(token: Token, length: int) -> bool:
    if (token.word in (PAUSE, STOP) or length > _LONGEST) and not token.quote:
        return True
    return token.word in english().clause_words and not _is_marked(token) and not token.glued
