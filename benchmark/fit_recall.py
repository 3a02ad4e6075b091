"""`python -m benchmark.fit_recall`: fits the weights by which recall tells a hit from a likeness by chance.

It is logistic regression on the model-written sets in benchmark/sentences/, of which each fold leaves some out. The
threshold is chosen on the scores of those left out. QA_SEMANTIC=1 fits the weights for the encoder. The sets
that the word vectors were taught give only their unrelated searches.
"""

import math
import random
from collections.abc import Iterator, Mapping
from datetime import date
from pathlib import Path
from typing import NamedTuple

import click

from benchmark import command, fitting
from benchmark.rewording import HITS, SAME_PROJECT_SETS, SETS, TAUGHT_SETS, read_set
from benchmark.sandbox import private_engine
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.graph.fulltext.words import terms_of
from qa_engine.memory.likeness import is_telling
from qa_engine.memory.recalling import Sought, TenantSearch
from qa_engine.memory.views import View
from qa_engine.odds import Signs, weigh
from qa_engine.search.encoder import FOR_MEMORIES, encoder
from qa_engine.workspace.trace import Trace

FALSE_SHARE = 0.175  # of an even mix of searches about the same project and about others; the target is a fifth


class Search(NamedTuple):
    wanted: str | None
    hits: dict[str, Signs]
    is_sure: bool
    is_made: bool  # by `with_one_word`

    def score(self, weights: Mapping[str, float]) -> float:
        scores = (weigh(weights, signs) for signs in self.hits.values())
        return math.inf if self.is_sure else max(scores, default=-math.inf)


def with_one_word(query: str, text: str, dice: random.Random) -> str:
    """Most sets avoid a memory's words, and people do not. Without these, a shared word would count against it."""
    asked, said = ([term.word for term in terms_of(each) if is_telling(term.token)] for each in (query, text))
    return " ".join(
        [*dice.sample(asked, min(len(asked), dice.choice((1, 2, 3)))), *dice.sample(said, min(len(said), 1))]
    )


def searches_of(engine: Engine, path: Path) -> Iterator[Search]:
    labelled, memory = read_set(path), engine.memory(path.stem)
    ids, dice = [memory.remember(each.text).id for each in labelled.memories], random.Random(0)
    sought: list[tuple[str, str | None, bool]] = [(query, None, False) for query in labelled.unrelated]
    if path not in TAUGHT_SETS:
        sought += [(each.query, wanted, False) for each, wanted in zip(labelled.memories, ids, strict=True)]
        sought += [
            (with_one_word(x.query, x.text, dice), y, True)
            for x, y in zip(labelled.memories[::3], ids[::3], strict=True)
        ]
    tenant = engine.database.tenant(path.stem)
    for query, wanted, is_made in sought:
        search = TenantSearch(tenant, Sought(query, View(), HITS, date.today(), encoder(FOR_MEMORIES)), Trace())
        best, meaning = [hit.candidate for hit in search.ranked()[:HITS]], search.meaning
        hits = {each.id: meaning.signs(each) if meaning else {} for each in best}
        yield Search(
            wanted,
            hits,
            search.is_plain or bool(meaning and any(map(meaning.is_sure, best))),
            is_made,
        )


def fit(searches: list[Search]) -> dict[str, float]:
    """The memory sought, against the first hits of an unrelated search."""
    found = [(each.hits[each.wanted], True) for each in searches if each.wanted in each.hits and not each.is_sure]
    false = [(signs, False) for each in searches if not each.wanted for signs in list(each.hits.values())[:2]]
    return fitting.fit([*found, *false])


def _left_out(sets: list[list[Search]]) -> list[list[tuple[float, Search]]]:
    """Each set's own searches, scored by weights that were fitted without it."""
    folds = [
        fit([each for number, searches in enumerate(sets) if number % fitting.FOLDS != fold for each in searches])
        for fold in range(fitting.FOLDS)
    ]
    return [[(x.score(folds[at % fitting.FOLDS]), x) for x in each if not x.is_made] for at, each in enumerate(sets)]


def _threshold(scored: list[list[tuple[float, Search]]]) -> float:
    unrelated = {path: [score for score, x in pairs if not x.wanted] for path, pairs in zip(SETS, scored, strict=True)}
    same = [score for path in SAME_PROJECT_SETS for score in unrelated.pop(path)]
    others = [score for scores in unrelated.values() for score in scores]
    return fitting.threshold_passing(same * len(unrelated) + others * len(SAME_PROJECT_SETS), FALSE_SHARE)


@click.command()
def main() -> None:
    """Fit recall's weights, print their cross-validated scores, and write them into grammar/."""
    with private_engine() as engine:
        sets = [list(searches_of(engine, path)) for path in SETS]
    scored = _left_out(sets)
    threshold = _threshold(scored)
    for path, pairs in zip(SETS, scored, strict=True):
        shown = [each for score, each in pairs if score > threshold]
        found, false = sum(each.wanted in each.hits for each in shown), sum(not each.wanted for each in shown)
        say(f"{path.name}, left out: {false} false hits" + ("" if path in TAUGHT_SETS else f", {found} found"))
    weights = fit([each for searches in sets for each in searches])
    fitting.write("encoded" if encoder(FOR_MEMORIES) else "recall", weights, threshold, "fit_recall")


if __name__ == "__main__":
    command.run(main, "benchmark.fit_recall")
