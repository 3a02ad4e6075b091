"""Seeded choices. They rest on `random()` alone, the one method whose sequence Python promises not to change."""

from collections.abc import Iterator, Sequence
from datetime import date
from math import prod
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, *seed: object) -> None:
        self._random = Random(":".join(map(str, seed))).random

    def below(self, bound: int) -> int:
        return int(self._random() * bound)

    def chance(self, probability: float) -> bool:
        return self._random() < probability

    def pick(self, options: Sequence[T]) -> T:
        return options[int(self._random() * len(options))]

    def favour_first(self, options: Sequence[T], skew: float = 2) -> T:
        """A power-law choice: the greater `skew`, the more the first options take."""
        return options[int(self._random() ** skew * len(options))]

    def day(self, first: str, last: str) -> str:
        start = date.fromisoformat(first).toordinal()
        return date.fromordinal(start + self.below(date.fromisoformat(last).toordinal() - start + 1)).isoformat()

    def deal(self, options: Sequence[T]) -> Iterator[T]:
        """Each option once. A lazy Fisher-Yates shuffle, so that a few cards from a huge deck cost little."""
        moved: dict[int, int] = {}
        for size in range(len(options), 0, -1):
            place = self.below(size)
            yield options[moved.get(place, place)]
            moved[place] = moved.get(size - 1, size - 1)

    def some(self, options: Sequence[T], count: int) -> list[T]:
        return [option for _, option in zip(range(count), self.deal(options), strict=False)]

    def phrases(self, *columns: Sequence[str]) -> Iterator[str]:
        """Each combination of one word from every column, once."""
        for number in self.deal(range(prod(map(len, columns)))):
            words = []
            for column in columns:
                number, place = divmod(number, len(column))
                words.append(column[place])
            yield " ".join(words)
