"""How like some words a text is: by the words that they share, by the vocabulary, and by what their words mean."""

import math
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from qa_engine.graph.fulltext.words import MOST_TERMS, WEAK_TOKENS, terms_of, tokens_of
from qa_engine.memory.vectors import Vector, Word, cosine, meaning_of, word_for
from qa_engine.memory.vocabulary import OF_THE_KIND, RELATED, is_chore, is_common, is_tool, others_for

USUAL_STORE = 60  # memories, in the sets that the weights are fitted to
_MOST_WORDS = 60  # of a text, that its meaning is taken from
# Two words' cosine says nothing under the first, and no more above the second: one word in common is no topic.
_FAINT, _PLAIN = 0.15, 0.45
_VAGUE = 0.25  # Any word of a field has about this cosine with any sentence of it.
_MOST_LINKS = 4


class Text(NamedTuple):
    tokens: frozenset[str]
    words: dict[str, Word]  # by token, those that have a vector
    meaning: Vector


@lru_cache(maxsize=1_000)
def read(text: str) -> Text:
    tokens = list(dict.fromkeys(tokens_of(text)))
    words = {token: word for token in tokens[:_MOST_WORDS] if (word := word_for(token))}
    return Text(frozenset(tokens), words, meaning_of(words.values()))


def is_telling(token: str) -> bool:
    return token not in WEAK_TOKENS and not is_common(token)


def names_in(words: str) -> set[str]:
    """The tokens of known tools, and of words with a capital that do not come first."""
    return {x.token for x in terms_of(words) if is_tool(x.token) or not (x.word.islower() or words.startswith(x.word))}


class Likeness:
    """A search or a prompt, among the texts that it is compared with. A word that many of them have counts for less."""

    def __init__(self, words: str, among: Collection[str]) -> None:
        self._names, self._own, self._among = names_in(words), read(words), [read(text) for text in among]
        size = max(len(among), USUAL_STORE)
        self._rarities = {x: _rarity(sum(x in text.tokens for text in self._among), size) for x in self._own.tokens}
        self._words = {
            token: word._replace(weight=word.weight * self._rarities[token] ** 2)
            for token, word in list(self._own.words.items())[:MOST_TERMS]
        }
        self._meaning = meaning_of(self._words.values())

    def cosine(self, text: str) -> float:
        return cosine(self._meaning, read(text).meaning)

    def signs(self, text: str) -> dict[str, float]:
        """Each is scaled to about 1, as the fitting holds all weights back alike."""
        return self._by_words(read(text)) | self._by_meaning(read(text))

    def _by_words(self, other: Text) -> dict[str, float]:
        shared = self._own.tokens & other.tokens
        telling = set(filter(is_telling, shared))
        chores = set(filter(is_chore, telling))
        alike = [
            token for token, kin in self._alike.items() if token not in shared and not kin.isdisjoint(other.tokens)
        ]
        counts = {
            "shared words": len(telling - chores),
            "shared chores": len(chores),
            "shared common words": len(shared - telling),
            "shared with others": 4 * sum(max(_rarity(1, USUAL_STORE) - self._rarities[x], 0.0) for x in shared),
            "alike words": len(alike),
            "lacks a name": not self._names <= other.tokens,
        }
        of_a_kind = sum(any(map(is_tool, self._alike[token] & other.tokens)) for token in alike)
        share = (len(telling - chores) + OF_THE_KIND * of_a_kind) / (sum(map(is_telling, self._own.tokens)) or 1)
        return {sign: min(count, _MOST_LINKS) for sign, count in counts.items()} | {"share of its words": 3 * share}

    def _by_meaning(self, other: Text) -> dict[str, float]:
        words = self._words.values()
        own = (word for token, word in self._words.items() if token not in other.tokens)
        others = (word for token, word in other.words.items() if token not in self._words)
        nearest = [_nearest(word, other.words.values()) for word in words]
        near = sum(min(max(each, _FAINT), _PLAIN) - _FAINT for each in nearest)
        unmet = (word.weight * (1 - each) for word, each in zip(words, nearest, strict=True))
        vague = sum(word.weight * min(cosine(word.direction, other.meaning), _VAGUE) for word in words)
        return {
            "cosine": 10 * cosine(self._meaning, other.meaning),
            "cosine without shared words": 10 * cosine(meaning_of(own), meaning_of(others)),
            "near words": 3 * min(near, _MOST_LINKS * _PLAIN),
            "vague likeness": 20 * vague / (sum(word.weight for word in words) or 1.0),
            "least met word": 3 * max(unmet, default=0.0),
            "strangest word": 3 * self._strangest,
        }

    @cached_property
    def _alike(self) -> dict[str, set[str]]:
        telling = (token for token in self._own.tokens if token not in WEAK_TOKENS)
        return {token: {x for x, share in others_for(token).items() if share > RELATED} for token in telling}

    @cached_property
    def _strangest(self) -> float:
        """A weighty word that is like nothing in the nearest texts says that the search is on another subject."""
        nearest = sorted(self._among, key=lambda text: -cosine(self._meaning, text.meaning))[:10]
        words = {token: word for text in nearest for token, word in text.words.items()}.values()
        return max((x.weight * (1 - _nearest(x, words)) for x in self._words.values()), default=0.0)


def _nearest(word: Word, others: Iterable[Word]) -> float:
    return max((cosine(word.direction, other.direction) for other in others), default=0.0)


def _rarity(holders: int, size: int) -> float:
    """BM25's, as a share of the most that it can be."""
    return math.log(1 + (size - holders + 1) / (holders + 0.5)) / math.log(1 + (size + 1) / 0.5)
