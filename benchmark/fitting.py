"""Logistic regression for the models of qa_engine/odds.py. It needs NumPy, from the `semantic` extra."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

import numpy
from numpy.typing import NDArray

from qa_engine.odds import INTERCEPT, Model, Signs, file_of, weights_of

FOLDS = 5
_FEWEST_USES, _LEAST_WEIGHT = 3, 0.03
_STEPS, _ROUNDS = 9, 20

Array = NDArray[numpy.float64]
Example = tuple[Signs, bool]


def fit(examples: Sequence[Example], penalty: Callable[[str], float] = lambda _: 1.0) -> dict[str, float]:
    """By Newton's method, each step of which is solved by conjugate gradients. `penalty` is on a weight's square."""
    uses = Counter(sign for signs, _ in examples for sign, value in signs.items() if value)
    names = [INTERCEPT, *sorted(sign for sign in uses if uses[sign] >= _FEWEST_USES)]
    numbers = {sign: number for number, sign in enumerate(names)}
    cells = [
        (row, numbers[sign], value)
        for row, (signs, _) in enumerate(examples)
        for sign, value in [(INTERCEPT, 1.0), *signs.items()]
        if sign in numbers
    ]
    rows, columns, values = (numpy.array(each) for each in zip(*cells, strict=True))
    labels, penalties = numpy.array([x for _, x in examples]), numpy.array([0.01, *map(penalty, names[1:])])

    def by_example(weights: Array) -> Array:
        return numpy.bincount(rows, values * weights[columns]).astype(float)

    def by_sign(errors: Array) -> Array:
        return numpy.bincount(columns, values * errors[rows]).astype(float)

    weights = numpy.zeros(len(names))
    for _ in range(_STEPS):
        likelihood = (1 + numpy.tanh(by_example(weights) / 2)) / 2
        spread = likelihood * (1 - likelihood)
        diagonal = numpy.bincount(columns, values**2 * spread[rows]) + penalties
        left = by_sign(labels - likelihood) - penalties * weights
        direction, size = left / diagonal, left @ (left / diagonal)
        for _ in range(_ROUNDS):
            if size < 1e-9:
                break
            effect = by_sign(spread * by_example(direction)) + penalties * direction
            length = size / (direction @ effect)
            weights, left = weights + length * direction, left - length * effect
            before, size = size, left @ (left / diagonal)
            direction = left / diagonal + size / before * direction
    return {sign: round(x, 2) for sign, x in zip(names, weights.tolist(), strict=True) if abs(x) >= _LEAST_WEIGHT}


def threshold_for(scored: Sequence[tuple[float, bool]], precision: float) -> float:
    """The lowest that is so precise."""
    right, lowest = 0, math.inf
    for count, (score, is_right) in enumerate(sorted(scored, reverse=True), 1):
        right += is_right
        if is_right and right >= precision * count:
            lowest = score
    return lowest


def threshold_passing(scores: Sequence[float], share: float) -> float:
    """No more than this share of the scores are above it."""
    return sorted(scores, reverse=True)[int(share * len(scores))]


def write(model: Model, weights: Mapping[str, float], threshold: float, script: str) -> None:
    weights = {**weights, INTERCEPT: round(weights.get(INTERCEPT, 0.0) - threshold, 2)}
    lines = [f"# Written by `python -m benchmark.{script}`.", *(f"{x}\t{weights[x]}" for x in sorted(weights))]
    file_of(model).write_text("\n".join([*lines, ""]), encoding="utf-8")
    weights_of.cache_clear()
