"""What a reading costs. The cheapest readings of a question are its meaning, and one that is too dear is none.

A cost is a whole number, with a small fraction that tells how much of it was paid for passing over asides.
"""

import math

ASIDE = 5
UNKNOWN_NAME = 7
MOST_STRAIN = 6
MOST_STRAIN_TO_DENY = 4  # a strained reading that finds nothing was likely misread
GIVING_WAY = 4  # about what the words of memory and lessons pay in one question, to give way to the domain's
MOST_REFUNDED = 3  # a rule gives back what a partial name cost once a noun confirms it
_ASIDE_MARK = 2**-10
_SUBJECT_MARK = 2**-20


def of_aside(cost: int, names_something: bool = False) -> float:
    return cost * (1 + _ASIDE_MARK) + names_something * _SUBJECT_MARK


def strain(cost: float) -> int:
    """How far a reading strays from the plain sense of the words that it does not pass over."""
    return math.floor(cost) - round(cost % 1 / _ASIDE_MARK)


def drops_subject_matter(cost: float) -> bool:
    return cost % _ASIDE_MARK > 0
