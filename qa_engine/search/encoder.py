"""Optional sentence encoders, which order passages and find memories. They decide no fact, status or reading.

They are off unless QA_SEMANTIC is set: to 1 for models from the Hugging Face hub, or to a folder that holds one.
"""

import os
import threading
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from qa_engine.budget import unbudgeted
from qa_engine.errors import InputError


class HubModel(NamedTuple):
    name: str
    weights: str


VARIABLE = "QA_SEMANTIC"
# The larger model finds far more memories, and takes too long over passages, which are many times their length.
FOR_PASSAGES = HubModel("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
FOR_MEMORIES = HubModel("sentence-transformers/all-mpnet-base-v2", "model.safetensors")
_TOKENIZER_FILE = "tokenizer.json"
_LONGEST_TEXT = 128  # word pieces, as the models were trained
_REMEMBERED_TEXTS = 20_000
_loading = threading.Lock()

# From the word pieces of some texts to a vector for each.
Network = Callable[[list[list[int]]], list[Any]]


class EncoderError(InputError):
    """The encoder is asked for, and cannot be had."""


class Encoder:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        from tokenizers import Tokenizer, Truncation

        from qa_engine.search.mpnet import MPNet

        self.is_mpnet = weights.suffix != ".onnx"
        try:
            pieces = Tokenizer.from_file(str(tokenizer))
            self._network: Network = MPNet(weights) if self.is_mpnet else _onnx(weights)
        except ImportError:
            raise
        except Exception as error:  # No library here has a class of its own for a damaged file.
            raise EncoderError(f"{VARIABLE}: cannot load the model in {tokenizer.parent}: {error}") from None
        pieces.padding, pieces.truncation = None, Truncation(_LONGEST_TEXT)
        self._tokenizer = pieces.compile()
        self._known: dict[str, Any] = {}

    def similarities(self, words: str, texts: Sequence[str]) -> list[float]:
        """The cosine between the words and each text."""
        sought, *others = self.vectors([words, *texts])
        return [round(float(sought @ other), 4) for other in others]

    def vectors(self, texts: Sequence[str]) -> list[Any]:
        """Each is of length 1. They stay in this process, and are never stored."""
        known = self._known = self._known if len(self._known) < _REMEMBERED_TEXTS else {}
        if new := [text for text in dict.fromkeys(texts) if text not in known]:
            with unbudgeted():
                means = self._network([self._tokenizer.encode(text[: 16 * _LONGEST_TEXT]).ids for text in new])
            known.update(
                (text, mean / (float(mean @ mean) ** 0.5 or 1.0)) for text, mean in zip(new, means, strict=True)
            )
        return [known[text] for text in texts]


def _onnx(model: Path) -> Network:
    import numpy
    import onnxruntime  # type: ignore[import-untyped]

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Its threads spin while they wait, and a server has its own.
    session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])

    def mean_state(pieces: list[int]) -> Any:
        ids = numpy.array([pieces], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        return session.run(None, {each.name: given[each.name] for each in session.get_inputs()})[0][0].mean(axis=0)

    # One text at a time: on a processor, padding a batch costs more than batching saves.
    return lambda texts: list(map(mean_state, texts))


def encoder(model: HubModel = FOR_PASSAGES) -> Encoder | None:
    setting = os.environ.get(VARIABLE, "").strip()
    if setting.lower() in ("", "0", "off", "false", "no"):
        return None
    return load(model if setting.lower() in ("1", "on", "true", "yes") else setting)


def load(source: HubModel | str) -> Encoder:
    """From the hub, or from a folder."""
    with unbudgeted(), _loading:
        return _load(source)


@lru_cache(maxsize=3)
def _load(source: HubModel | str) -> Encoder:
    try:
        return Encoder(*(_in_folder(source) if isinstance(source, str) else _download(source)))
    except ImportError as error:
        raise EncoderError(
            f"{VARIABLE} is set, but {error.name} is not installed. Install qa-engine[semantic], or unset {VARIABLE}."
        ) from None


def _in_folder(setting: str) -> tuple[Path, Path]:
    folder = Path(setting).expanduser()
    files = (folder / name for name in (FOR_PASSAGES.weights, "model.onnx", FOR_MEMORIES.weights))
    weights = next(filter(Path.is_file, files), None)
    if weights is None or not (folder / _TOKENIZER_FILE).is_file():
        raise EncoderError(
            f"{VARIABLE} must be 1, or a folder with model.onnx (or MPNet's model.safetensors) and {_TOKENIZER_FILE}. "
            f"{folder} is not."
        )
    return weights, folder / _TOKENIZER_FILE


def _download(model: HubModel) -> tuple[Path, Path]:
    """Only the first use needs the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetched(name: str) -> Path:
        cached = try_to_load_from_cache(model.name, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model.name, name))

    try:
        return fetched(model.weights), fetched(_TOKENIZER_FILE)
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise EncoderError(f"Cannot download {model.name}: {error} Set {VARIABLE} to a folder that holds it.") from None
