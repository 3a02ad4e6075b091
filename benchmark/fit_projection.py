"""`python -m benchmark.fit_projection`: writes the projection through which the encoder compares memories.

It is canonical correlation analysis (Hotelling, 1936), with one map for both sides, on the model-written pairs of a
memory and a search that the word vectors are taught. Run `fit_recall` with QA_SEMANTIC=1 after it.
"""

from pathlib import Path

import click
import numpy

from benchmark import command
from benchmark.fit_vectors import Array, pairs, readings
from qa_engine.grammar_files import grammar_file
from qa_engine.memory.projection import DIMENSIONS, FILE


def fit(memories: Array, searches: Array) -> Array:
    """The rows of the file. A direction counts by the root of how far the two sides agree in it."""
    centres = numpy.array([searches.mean(axis=0), memories.mean(axis=0)])
    asked, said = searches - centres[0], memories - centres[1]
    spreads, axes = numpy.linalg.eigh(asked.T @ asked + said.T @ said)
    whitening = axes * (spreads + spreads.mean()) ** -0.5  # The mean keeps faint directions from being blown up.
    agreements, directions = numpy.linalg.eigh(whitening.T @ (asked.T @ said + said.T @ asked) @ whitening)
    projection = (whitening @ directions * agreements.clip(0) ** 0.5)[:, -DIMENSIONS:]
    rows: Array = numpy.concatenate([projection, centres @ projection]) / abs(projection).max()
    return rows


@click.command()
@click.option("--cache", type=Path, required=True, help="A file that keeps the model's readings for the next run.")
def main(cache: Path) -> None:
    """Fit the projection, and write it into grammar/."""
    memories, searches = zip(*pairs(), strict=True)
    grammar_file(FILE).write_bytes(fit(readings(memories, cache), readings(searches, cache)).astype("<f2").tobytes())


if __name__ == "__main__":
    command.run(main, "benchmark.fit_projection")
