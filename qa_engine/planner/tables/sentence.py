"""A table question's words, as the finders of its lexemes see them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.names import Stretch
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.phrases import Column, Property
from qa_engine.planner.tables.vocabulary import SMALL_WORDS, Vocabulary
from qa_engine.planner.tables.words import is_past, linking_verbs, root, synonyms
from qa_engine.planner.tokens import Token

LONGEST_PHRASE = 8  # tokens
DETERMINERS = ("a", "an", "the", "any", "each", "every", "some", "all", "their", "its")


class Sentence:
    def __init__(self, question: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        self.question, self.tokens, self.vocabulary, self.joins = question, tokens, vocabulary, vocabulary.joins
        self.words = tuple(token.word for token in tokens)
        self.roots = tuple(word if word in SMALL_WORDS else root(word) for word in self.words)
        self.senses = [self._senses(at) for at in range(len(tokens))]  # the words of names that each may stand for
        self.verbs = {root(x) for x in self.words if is_past(x) or root(x) in linking_verbs()}
        starts = range(len(tokens))
        self.stretches: list[Stretch] = [(a, b + 1) for a in starts for b in starts[a : a + LONGEST_PHRASE]]

    def word(self, at: int) -> str:
        """Before the first and after the last there is none."""
        return self.words[at] if 0 <= at < len(self.words) else ""

    def _senses(self, at: int) -> dict[str, Cost]:
        if self.joins.is_worded:
            return {self.roots[at]: FREE}
        short = [x for x in self.vocabulary.short_forms if _is_short_for(x, self.words[at])]
        if is_past(self.words[at]) and self.roots[at] in self.vocabulary.doers:
            short.append(self.vocabulary.doers[self.roots[at]])
        own = {self.roots[at], root(re.sub("(?<=s)es$", "", self.words[at]))}  # "lenses" has another stem than "lens"
        return dict.fromkeys((*synonyms().get(self.roots[at], ()), *short), costs.SYNONYM) | dict.fromkeys(own, FREE)


def _is_short_for(short: str, word: str) -> bool:
    """It is the word's beginning, or its first letter and some of its consonants."""
    letters = iter(word[1:])
    is_skeleton = short[0] == word[:1] and all(x not in "aeiou" and x in letters for x in short[1:])
    return word.startswith(short) or is_skeleton


def packed(start: int, end: int, terminal: str, options: Mapping[Column, Cost]) -> Lexeme:
    """The lexeme pays what every one of its columns would."""
    least = min(options.values())
    rest = tuple((x, costs.OTHER_COLUMN.times(cost.strain - least.strain)) for x, cost in options.items())
    return Lexeme(start, end, terminal, Property(rest), least)


def covered(lexemes: Iterable[Lexeme]) -> set[int]:
    return {at for x in lexemes for at in range(x.start, x.end)}
