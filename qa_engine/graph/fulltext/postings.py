"""Which passages hold a token, packed into a string that one Cypher clause can add to or take from.

An entry is three characters: the passage's number in its text, the text's place in its shard, and the token's impact
there. Each has a range of its own, so `replace` can match only whole entries. Entries are in order of place.

An impact is BM25F's saturated frequency (Robertson and Zaragoza, 2009) against a fixed length, so that no write
changes the entries of another text. `best` is MaxScore (Turtle and Flood, 1995).
"""

import hashlib
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import lru_cache

ENTRY_LENGTH = 3
SHARD_SIZE = 0x8000  # texts
MOST_PASSAGES = 0x3F00  # in one text

_FIRST_PLACE, _FIRST_NUMBER, _NO_IMPACT, _STEPS = 0x4000, 0x100, 0x23, 56
_SATURATION, _LENGTH_EFFECT = 1.2, 0.6
# In tokens. Below the shortest length, being shorter is no merit.
_USUAL_LENGTH, _SHORTEST_LENGTH = 70, 30
TITLE_WEIGHT = HEADING_WEIGHT = 2.0


@lru_cache(maxsize=100_000)
def token_key(token: str) -> str:
    """What is indexed in place of a token, as FalkorDB's index misses strings with odd characters."""
    return hashlib.blake2b(token.encode(), digest_size=7).hexdigest()


def body_weight(length: int) -> float:
    """What one use of a token counts for in a passage of this many."""
    return 1 / (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * max(length, _SHORTEST_LENGTH) / _USUAL_LENGTH)


def impact(frequency: float) -> float:
    return frequency / (frequency + _SATURATION)


def entries_of(place: int, title: str, passages: Iterable[str]) -> dict[str, str]:
    """A text's entries by token. `title` is tokens; a passage is those of its headings, "|", and those of its body."""
    entries: dict[str, str] = {}
    in_title = dict.fromkeys(title.split(), TITLE_WEIGHT)
    for number, passage in enumerate(passages):
        heading, _, body = passage.partition("|")
        tokens = body.split()
        weight = body_weight(len(tokens))
        frequencies = in_title.copy()
        for token in set(heading.split()):
            frequencies[token] = frequencies.get(token, 0.0) + HEADING_WEIGHT
        for token in tokens:
            frequencies[token] = frequencies.get(token, 0.0) + weight
        where = chr(_FIRST_NUMBER + number) + chr(_FIRST_PLACE + place)
        for token, frequency in frequencies.items():
            entries[token] = entries.get(token, "") + where + _impact_character(frequency)
    return entries


@lru_cache(maxsize=10_000)
def _impact_character(frequency: float) -> str:
    return chr(_NO_IMPACT + max(1, round(impact(frequency) * _STEPS)))


def count_of(packed: str) -> int:
    return len(packed) // ENTRY_LENGTH


def without_texts(packed: str, runs: Iterable[str]) -> str:
    """Leaves out the texts whose entries these are."""
    places = {run[1] for run in runs}
    entries = (packed[at : at + ENTRY_LENGTH] for at in range(0, len(packed), ENTRY_LENGTH))
    return "".join(entry for entry in entries if entry[1] not in places)


def place_of(passage: int) -> int:
    return (passage >> 16) - _FIRST_PLACE


def number_of(passage: int) -> int:
    return (passage & 0xFFFF) - _FIRST_NUMBER


class Postings:
    """One token's entries in one shard. A passage is its first two characters, read as one number."""

    __slots__ = ("impacts", "passages")

    def __init__(self, packed: str) -> None:
        data = packed.encode("utf-16-le")
        characters = array("H", data)
        del characters[2::3]
        self.passages = array("I", characters.tobytes())
        self.impacts = data[4::6]

    def count_in(self, place: int) -> int:
        """How many passages of one text hold the token."""
        first = (place + _FIRST_PLACE) << 16
        return bisect_left(self.passages, first + 0x10000) - bisect_left(self.passages, first)


def best(lists: Sequence[tuple[float, Postings]], most: int, floor: float = 0.0) -> list[tuple[float, int]]:
    """The `most` passages with the highest sum of weight × impact above `floor`, as (sum, passage), best first.

    Lists are read whole, heaviest first, while a passage that none has named could still place. The rest are only
    probed, for the passages that they could lift far enough.
    """
    scores: dict[int, float] = {}
    unread = sum(weight for weight, _ in lists)
    for weight, postings in sorted(lists, key=lambda each: -each[0]):
        if len(scores) >= most:
            floor = max(floor, sorted(scores.values())[-most])
        gains = [0.0] * _NO_IMPACT + [weight * step / _STEPS for step in range(_STEPS + 1)]
        if unread > floor:
            _add(scores, postings, gains)
        else:
            needed = floor - unread
            scores = {passage: score for passage, score in scores.items() if score >= needed}
            _probe(scores, postings, gains)
        unread -= weight
    if len(scores) > most:
        floor = max(floor, sorted(scores.values())[-most])
    return sorted([(score, passage) for passage, score in scores.items() if score >= floor], reverse=True)[:most]


def _add(scores: dict[int, float], postings: Postings, gains: list[float]) -> None:
    held = scores.keys() & postings.passages if scores else ()
    before = [(passage, scores[passage]) for passage in held]
    scores.update(zip(postings.passages, map(gains.__getitem__, postings.impacts), strict=True))
    for passage, score in before:
        scores[passage] += score


def _probe(scores: dict[int, float], postings: Postings, gains: list[float]) -> None:
    passages, impacts, last = postings.passages, postings.impacts, len(postings.passages) - 1
    for passage in scores if last >= 0 else ():
        at = bisect_left(passages, passage, 0, last)
        if passages[at] == passage:
            scores[passage] += gains[impacts[at]]
