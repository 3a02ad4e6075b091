"""What words mean, as vectors that need no model: grammar/memory.vectors.bin, from `python -m benchmark.fit_vectors`.

The file has one record for each token, in their order: the token, its weight, and its direction at four bits a
dimension. It is searched where it lies, so a hook reads only the words that it meets.
"""

import math
import mmap
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from qa_engine.grammar_files import grammar_file

FILE = "memory.vectors.bin"
DIMENSIONS, TOKEN_BYTES = 256, 15
USUAL_WEIGHT = 64  # as it is stored
_RECORD = TOKEN_BYTES + 1 + DIMENSIONS // 2
# The two halves of a byte, each from -7.5 to 7.5.
_HIGH, _LOW = [(byte >> 4) - 7.5 for byte in range(256)], [(byte & 15) - 7.5 for byte in range(256)]

Vector = tuple[float, ...]


class Word(NamedTuple):
    direction: Vector  # of length 1
    weight: float  # how much of a sentence's meaning it carries: about 1, and less for a word such as "thing"


@cache
def _records() -> mmap.mmap:
    with grammar_file(FILE).open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


@lru_cache(maxsize=4_000)
def word_for(token: str) -> Word | None:
    records, key = _records(), token.encode().ljust(TOKEN_BYTES, b"\0")
    starts = range(0, len(records), _RECORD)
    at = _RECORD * bisect_left(starts, key, key=lambda start: records[start : start + TOKEN_BYTES])
    if records[at : at + TOKEN_BYTES] != key:
        return None
    packed = records[at + TOKEN_BYTES + 1 : at + _RECORD]
    direction = unit([*map(_HIGH.__getitem__, packed), *map(_LOW.__getitem__, packed)])
    return Word(direction, records[at + TOKEN_BYTES] / USUAL_WEIGHT)


def unit(values: Sequence[float]) -> Vector:
    scale = 1 / (math.hypot(*values) or 1.0)
    return tuple([value * scale for value in values])


def meaning_of(words: Iterable[Word]) -> Vector:
    """Their weighted sum, of length 1. It is empty if there are none."""
    scaled = ([value * weight for value in direction] for direction, weight in words)
    return unit(list(map(sum, zip(*scaled, strict=True))))


def cosine(one: Vector, other: Vector) -> float:
    """
    >>> price, cost, branch = (word_for(token).direction for token in ("price", "cost", "branch"))
    >>> cosine(price, cost) > 0.5 > cosine(price, branch)
    True
    """
    return 1 - math.dist(one, other) ** 2 / 2 if one and other else 0.0  # Python has no dot product as quick.
