"""The encoder's cosines between a search and memories, in the directions in which such pairs agree.

MPNet was trained on texts of every kind. `python -m benchmark.fit_projection` finds those directions, and writes
grammar/memory.projection.bin: a row of half floats for each of the model's dimensions, then the centres of searches and
of memories.
"""

from collections.abc import Sequence
from functools import cache

import numpy
from numpy.typing import NDArray

from qa_engine.grammar_files import grammar_file
from qa_engine.search.encoder import Encoder

FILE = "memory.projection.bin"
DIMENSIONS = 256


@cache
def _rows() -> NDArray[numpy.float32]:
    return numpy.frombuffer(grammar_file(FILE).read_bytes(), "<f2").reshape(-1, DIMENSIONS).astype(numpy.float32)


def similarities(encoder: Encoder, words: str, texts: Sequence[str]) -> list[float]:
    """Another model's are its plain cosines."""
    if not encoder.is_mpnet:
        return encoder.similarities(words, texts)
    turned = numpy.array(encoder.vectors([words, *texts])) @ _rows()[:-2]
    sought, others = turned[0] - _rows()[-2], turned[1:] - _rows()[-1]
    cosines = others @ sought / numpy.linalg.norm(others, axis=1) / numpy.linalg.norm(sought)
    return [round(float(cosine), 4) for cosine in cosines]
