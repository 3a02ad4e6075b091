"""Small linear models, such as those by which memory is kept and found. `python -m benchmark.fit_*` writes them.

Each is one file, grammar/odds.NAME.txt, with a sign and its weight on each line. The intercept is set so that a
sum above 0 says yes.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Literal

from qa_engine.grammar_files import grammar_file

Model = Literal["lasting", "rule", "replacing", "substance", "telling", "recall", "encoded", "remark"]
Signs = Mapping[str, float]

INTERCEPT = "[always]"


def file_of(model: Model) -> Path:
    return grammar_file(f"odds.{model}.txt")


@cache
def weights_of(model: Model) -> dict[str, float]:
    cells = file_of(model).read_text(encoding="utf-8").replace("\t", "\n").split("\n")[1:-1]  # after its comment
    return dict(zip(cells[::2], map(float, cells[1::2]), strict=True))


def weigh(weights: Mapping[str, float], signs: Signs) -> float:
    return weights.get(INTERCEPT, 0.0) + sum(weights.get(sign, 0.0) * value for sign, value in signs.items())


def odds(model: Model, signs: Signs) -> float:
    """As a logarithm."""
    return weigh(weights_of(model), signs)
