"""A search's words against the index: their other forms, their rarity, and the passages that hold them best."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from qa_engine.graph.fulltext.indexing import shelf_of, slot_name
from qa_engine.graph.fulltext.postings import (
    ENTRY_LENGTH,
    HEADING_WEIGHT,
    TITLE_WEIGHT,
    Postings,
    best,
    body_weight,
    count_of,
    impact,
    number_of,
    place_of,
    token_key,
)
from qa_engine.graph.fulltext.texts import CHANGELOG
from qa_engine.graph.fulltext.words import Term, tokens_of
from qa_engine.graph.server.cypher import Parameters
from qa_engine.graph.storage.names import Names

WEAK_WEIGHT = 0.35
# Commits and changelogs are many, short and alike, so beside pages they say little about how common a token is.
HISTORY, _HISTORY_SHARE = ("Commit", CHANGELOG), 0.05
# The rarest word of a question is often only the asker's way of putting it, so rarity counts for less than in BM25.
_RARITY_POWER = 0.7

_SIZES = "MATCH (t:_Term) WHERE t.k IN $keys RETURN t.k, sum(size(t.postings))"
_POSTINGS = (
    "MATCH (t:_Term) WHERE t.k IN $keys WITH t WHERE t.shelf IN $shelves RETURN t.k, t.shard, t.postings "
    "UNION ALL MATCH (s:_Shelf) WHERE s.name IN $shelves RETURN null AS `t.k`, s.name AS `t.shard`, "
    "s.passages AS `t.postings`"
)


class Reader(Protocol):
    """A tenant, or something that notes its statements and passes them on."""

    @property
    def names(self) -> Names: ...

    def read(self, cypher: str, params: Parameters | None = None, /) -> list[list[Any]]: ...


class Place(NamedTuple):
    """Where a passage is in the index."""

    shard: str
    text: int
    number: int

    @property
    def slot(self) -> str:
        return slot_name(self.shard, self.text)


class Fields(NamedTuple):
    """A passage's tokens, with a space on both sides of each."""

    names: str
    heading: str
    body: str

    @classmethod
    def of(cls, names: str, tokens: str) -> "Fields":
        heading, _, body = tokens.partition("|")
        return cls(names, heading, body)


@dataclass(slots=True)
class Weighted:
    """A term as this tenant's texts have it."""

    term: Term
    weight: float
    forms: dict[str, float]  # those that some text holds
    needles: list[tuple[str, float]] = field(init=False)

    def __post_init__(self) -> None:
        self.needles = [(f" {token} ", share) for token, share in self.forms.items()]

    def share_in(self, tokens: str) -> float:
        for needle, share in self.needles:
            if needle in tokens:
                return share
        return 0.0


def commonest(reader: Reader, words: Iterable[str]) -> str | None:
    """Of some words, the one that most passages have, if several do: one use may be a slip too."""
    keys = {token_key(token): word for word in sorted(words, reverse=True) for token in tokens_of(word)}
    rows = reader.read(_SIZES, {"keys": list(keys)})
    found = [(size, keys[key]) for key, size in rows if size > ENTRY_LENGTH]
    return max(found)[1] if found else None


class Lookup:
    """One search of some shelves, each of which counts for its given share."""

    def __init__(self, reader: Reader, terms: Sequence[Term], shelves: Mapping[str, float]) -> None:
        self._shelves = shelves
        self._packed: dict[str, dict[str, str]] = defaultdict(dict)  # by token and shard
        self._postings: dict[tuple[str, str], Postings] = {}
        self._size = 0.0
        every = [each for term in terms for each in (term, *term.parts)]
        tokens = {token_key(token): token for term in every for token in term.forms}
        rows = reader.read(_POSTINGS, {"keys": list(tokens), "shelves": list(shelves)}) if tokens else []
        for key, shard, held in rows:
            if key is None:
                self._size += held * self._share(shard)
            elif held:
                self._packed[tokens[key]][shard] = held
        distinct: dict[str, Weighted] = {}
        for term in terms:
            for weighted in self._weighed(term):
                distinct.setdefault(weighted.term.token, weighted)
        self.terms = list(distinct.values())
        self.strong = [each for each in self.terms if not each.term.weak]
        self.total = sum(each.weight for each in self.terms) or 1.0
        self._telling = sum(each.weight for each in self.strong) or 1.0

    @property
    def is_empty(self) -> bool:
        """Whether the shelves hold no text at all."""
        return not self._size

    @property
    def absent(self) -> list[str]:
        """The telling words that no text has."""
        return [each.term.word for each in self.strong if not each.forms]

    def best(self, most: int) -> list[tuple[float, Place]]:
        """The passages with the highest BM25F, best first, and the newer first among equals."""
        found: list[tuple[float, Place]] = []
        for shard in self._shards():
            share = self._shelves[shelf_of(shard)]
            lists = [
                (share * each.weight * part, self._postings_of(token, shard))
                for each in self.terms
                for token, part in each.forms.items()
                if shard in self._packed[token]
            ]
            floor = found[-1][0] if len(found) == most else 0.0
            found += [(score, Place(shard, place_of(at), number_of(at))) for score, at in best(lists, most, floor)]
            found = sorted(found, reverse=True)[:most]
        return found

    def holding_all(self) -> list[Place]:
        """Every passage that has each of the telling words, the newest first."""
        found: list[Place] = []
        for shard in self._shards():
            holders = [
                {
                    at
                    for token in each.forms
                    if shard in self._packed[token]
                    for at in self._postings_of(token, shard).passages
                }
                for each in self.strong
            ]
            found += [Place(shard, place_of(at), number_of(at)) for at in set.intersection(*holders)]
        return sorted(found, reverse=True)

    def _postings_of(self, token: str, shard: str) -> Postings:
        if (token, shard) not in self._postings:
            self._postings[token, shard] = Postings(self._packed[token][shard])
        return self._postings[token, shard]

    def score(self, fields: Fields) -> tuple[float, list[Weighted]]:
        """A passage's BM25F as a share of the most that it could be, and the terms that it holds."""
        each_use = body_weight(fields.body.count(" ") - 1)
        score, held = 0.0, []
        for each in self.terms:
            strongest = 0.0
            for needle, share in each.needles:
                uses = fields.body.count(needle) * each_use
                uses += TITLE_WEIGHT * (needle in fields.names) + HEADING_WEIGHT * (needle in fields.heading)
                if uses:
                    strongest = max(strongest, share * impact(uses))
            if strongest:
                score += each.weight * strongest
                held.append(each)
        return score / self.total, held

    def text_score(self, place: Place, passages: int) -> float:
        """The same for a whole text, by how many of its passages hold each term."""
        score, dilution = 0.0, 0.5 + passages / 16
        for each in self.terms:
            count = 0.0
            for token, share in each.forms.items():
                if place.shard in self._packed[token]:
                    count += share * self._postings_of(token, place.shard).count_in(place.text)
            score += each.weight * impact(count / dilution)
        return score / self.total

    def coverage(self, held: Iterable[Weighted]) -> float:
        """The share, by rarity, of the search's telling words."""
        return sum([each.weight for each in held if not each.term.weak]) / self._telling

    def _shards(self) -> list[str]:
        """Those in which a telling word occurs, the likeliest first."""
        shards = {shard for each in self.strong for token in each.forms for shard in self._packed[token]}
        return sorted(shards, key=lambda shard: (-self._shelves[shelf_of(shard)], shard))

    def _weighed(self, term: Term) -> list[Weighted]:
        """A compound that no text has is its parts. One that a text has shares its weight with them."""
        forms = {token: share for token, share in term.forms.items() if token in self._packed}
        parts = [each for part in term.parts for each in self._weighed(part)]
        if parts and not forms:
            return parts
        weight = self._rarity(forms) * (WEAK_WEIGHT if term.weak else 1.0)
        if not parts:
            return [Weighted(term, weight, forms)]
        # Where few texts write it as one word, most write it as two, and the parts are what tells.
        if self._count(forms) * 4 < min(self._count(each.forms) for each in parts):
            return [Weighted(Term(term.word, term.forms, weak=True), weight / 2, forms), *parts]
        weak = [Weighted(Term(x.term.word, x.term.forms, weak=True), x.weight * WEAK_WEIGHT, x.forms) for x in parts]
        return [Weighted(term, weight, forms), *weak]

    def _rarity(self, forms: Mapping[str, float]) -> float:
        count = min(self._count(forms), self._size)
        return math.pow(math.log(1 + (self._size - count + 1) / (count + 0.5)), _RARITY_POWER)

    def _count(self, forms: Mapping[str, float]) -> float:
        return sum(
            count_of(packed) * share * self._share(shelf_of(shard))
            for token, share in forms.items()
            for shard, packed in self._packed[token].items()
        )

    def _share(self, shelf: str) -> float:
        return _HISTORY_SHARE if shelf in HISTORY and len(self._shelves) > 1 else 1.0
