"""all-mpnet-base-v2 (MPNet: Song and others, 2020), run by NumPy from its published weights."""

import json
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy
from numpy.typing import NDArray

Array = NDArray[numpy.float32]

_HEADS, _LAYERS = 12, 12
_FIRST_POSITION = 2  # after that of padding
_NORM_EPSILON = 1e-5
# Attention knows a distance exactly up to so many pieces, and by its logarithm from there to the furthest.
_EXACT, _FURTHEST = 8, 128


class MPNet:
    def __init__(self, file: Path) -> None:
        """The safetensors format is a header's length, the header as JSON, and the tensors. They stay on disk."""
        data = numpy.memmap(file, mode="r").view(numpy.ndarray)
        start = 8 + int.from_bytes(data[:8].tobytes(), "little")
        self._tensors: dict[str, Array] = {
            name: data[start:][slice(*place["data_offsets"])].view(numpy.float32).reshape(place["shape"])
            for name, place in json.loads(data[8:start].tobytes()).items()
            if place.get("dtype") == "F32"
        }
        self._bias = self._tensors["encoder.relative_attention_bias.weight"]

    def __call__(self, texts: Sequence[Sequence[int]]) -> list[Array]:
        """The mean state of each text's word pieces. They go through each layer together, end to end and unpadded."""
        spans = [slice(*ends) for ends in pairwise(accumulate(map(len, texts), initial=0))]
        positions = numpy.concatenate([numpy.arange(len(text)) for text in texts]) + _FIRST_POSITION
        states = self._tensors["embeddings.word_embeddings.weight"][numpy.concatenate(texts)]
        states = self._norm("embeddings", states + self._tensors["embeddings.position_embeddings.weight"][positions])
        bias = self._bias[_buckets(max(map(len, texts)))].transpose(2, 0, 1)
        for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
            asked, known, given = (self._dense(f"{layer}.attention.attn.{part}", states) for part in "qkv")
            attended = numpy.concatenate([_attend(asked[at], known[at], given[at], bias) for at in spans])
            states = self._norm(f"{layer}.attention", states + self._dense(f"{layer}.attention.attn.o", attended))
            inner = _gelu(self._dense(f"{layer}.intermediate.dense", states))
            states = self._norm(f"{layer}.output", states + self._dense(f"{layer}.output.dense", inner))
        return [states[at].mean(axis=0) for at in spans]

    def _dense(self, name: str, states: Array) -> Array:
        result: Array = states @ self._tensors[f"{name}.weight"].T + self._tensors[f"{name}.bias"]
        return result

    def _norm(self, name: str, states: Array) -> Array:
        scaled = (states - states.mean(axis=1, keepdims=True)) / (
            states.var(axis=1, keepdims=True) + _NORM_EPSILON
        ) ** 0.5
        result: Array = scaled * self._tensors[f"{name}.LayerNorm.weight"] + self._tensors[f"{name}.LayerNorm.bias"]
        return result


def _attend(asked: Array, known: Array, given: Array, bias: Array) -> Array:
    length = len(asked)
    asked, known, given = (each.reshape(length, _HEADS, -1).swapaxes(0, 1) for each in (asked, known, given))
    scores = asked @ known.swapaxes(1, 2) / asked.shape[2] ** 0.5 + bias[:, :length, :length]
    shares = numpy.exp(scores - scores.max(axis=2, keepdims=True))
    result: Array = (shares / shares.sum(axis=2, keepdims=True) @ given).swapaxes(0, 1).reshape(length, -1)
    return result


def _buckets(length: int) -> NDArray[numpy.int64]:
    """The row of the attention bias for each pair of pieces. The second half is for those that look ahead."""
    ahead = numpy.arange(length)[None, :] - numpy.arange(length)[:, None]
    distance = abs(ahead)
    far = _EXACT + (numpy.log2(distance.clip(1) / _EXACT) / numpy.log2(_FURTHEST / _EXACT) * _EXACT).astype(int)
    rows = numpy.where(distance < _EXACT, distance, far.clip(max=2 * _EXACT - 1)) + 2 * _EXACT * (ahead > 0)
    return numpy.asarray(rows, dtype=numpy.int64)


def _gelu(values: Array) -> Array:
    """By the approximation of Hendrycks and Gimpel (2016), as NumPy has no error function."""
    result: Array = 0.5 * values * (1 + numpy.tanh(values * (0.79788456 + 0.03567741 * values * values)))
    return result
