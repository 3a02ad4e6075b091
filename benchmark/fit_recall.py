"""`python -m benchmark.fit_recall`: fits the weights by which recall tells a hit from a word shared by chance.

It is logistic regression on the model-written sets in benchmark/sentences/, each of which is left out in turn. The
threshold is chosen on the scores of those left out. QA_SEMANTIC=1 fits the weights for the encoder. What it prints last
goes into qa_engine/memory/convincing.py.
"""

import math
import random
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from benchmark import command
from benchmark.fit_capture import TRAINING
from benchmark.rewording import HITS, SETS, Set
from benchmark.sandbox import private_engine
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.memory.convincing import Counts, Signs, weigh
from qa_engine.memory.recalling import Sought, TenantSearch
from qa_engine.memory.views import View
from qa_engine.search.encoder import encoder
from qa_engine.workspace.trace import Trace

FALSE_SHARE = 0.175  # under the target of a fifth, as sets differ
_ROUNDS, _RATE = 150, 0.5


class Search(NamedTuple):
    wanted: str | None
    hits: dict[str, Signs]

    def score(self, weights: Counts, intercept: float) -> float:
        scores = (math.inf if x.is_sure else weigh(weights, x.counts) + intercept for x in self.hits.values())
        return max(scores, default=-math.inf)


def searches_of(engine: Engine, name: str, path: Path) -> Iterator[Search]:
    labelled = msgspec.json.decode(path.read_bytes(), type=Set)
    memory = engine.memory(name)
    sought: list[tuple[str, str | None]] = [(x.query, memory.remember(x.text).id) for x in labelled.memories]
    for query, wanted in [*sought, *((query, None) for query in labelled.unrelated)]:
        search = TenantSearch(
            engine.database.tenant(name), Sought(query, View(), HITS, date.today(), encoder()), Trace()
        )
        search.hits()
        yield Search(wanted, search.signs)


def fit(searches: list[Search]) -> tuple[Counts, float]:
    """The weights and the intercept, by AdaGrad: the memory sought, against every hit of an unrelated search."""
    rows = [
        ([*signs.counts, 1.0], each.wanted is not None)
        for each in searches
        for key, signs in each.hits.items()
        if each.wanted in (None, key)
    ]
    random.Random(0).shuffle(rows)
    weights = [0.0] * (len(Counts._fields) + 1)
    squares = [1e-6] * len(weights)
    for values, label in rows * _ROUNDS:
        error = 1 / (1 + math.exp(-sum(x * y for x, y in zip(weights, values, strict=True)))) - label
        for at, value in enumerate(values):
            squares[at] += (error * value) ** 2
            weights[at] -= _RATE * error * value / math.sqrt(squares[at])
    return Counts(*(round(weight, 2) for weight in weights[:-1])), weights[-1]


@click.command()
def main() -> None:
    """Fit recall's weights, and print them with their cross-validated scores."""
    with private_engine() as engine:
        paths = [*SETS, TRAINING / "recall.json"]
        sets = {path.name: list(searches_of(engine, path.stem, path)) for path in paths}
    scored = {}
    for name, searches in sets.items():
        fitted = fit([each for other in sets if other != name for each in sets[other]])
        scored[name] = [(each.score(*fitted), each) for each in searches]
    unrelated = sorted((score for each in scored.values() for score, x in each if not x.wanted), reverse=True)
    threshold = unrelated[int(FALSE_SHARE * len(unrelated))]
    for name, pairs in scored.items():
        shown = [each for score, each in pairs if score > threshold]
        found, false = sum(each.wanted in each.hits for each in shown), sum(not each.wanted for each in shown)
        say(f"{name}, left out: {found} found, {false} false hits")
    weights, intercept = fit([each for searches in sets.values() for each in searches])
    say(f"{weights}, {threshold - intercept:.2f}")


if __name__ == "__main__":
    command.run(main, "benchmark.fit_recall")
