"""An optional sentence encoder that orders what the words have found. It decides no fact, status or reading.

It is off unless QA_SEMANTIC is set: to 1 for all-MiniLM-L6-v2 from the Hugging Face hub, or to a folder that holds a
`model.onnx` and its `tokenizer.json`.
"""

import os
import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from qa_engine.budget import unbudgeted
from qa_engine.errors import InputError

VARIABLE = "QA_SEMANTIC"
HUB_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FILES = ("onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
_LONGEST_TEXT = 128  # word pieces, as the model was trained
_REMEMBERED_TEXTS = 20_000
_loading = threading.Lock()


class EncoderError(InputError):
    """The encoder is asked for, and cannot be had."""


class Encoder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        import onnxruntime  # type: ignore[import-untyped]
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Its threads spin while they wait, and a server has its own.
        try:
            pieces = Tokenizer.from_file(str(tokenizer))
            self._session = onnxruntime.InferenceSession(str(model), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Neither library has a class of its own for a damaged file.
            raise EncoderError(f"{VARIABLE}: cannot load the model in {tokenizer.parent}: {error}") from None
        pieces.padding, pieces.truncation = None, Truncation(_LONGEST_TEXT)
        self._tokenizer = pieces.compile()
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._vector = lru_cache(maxsize=_REMEMBERED_TEXTS)(self._encoded)

    def similarities(self, words: str, texts: Sequence[str]) -> list[float]:
        """The cosine between the words and each text. Vectors stay in this process, and are never stored."""
        sought = self._vector(words)
        return [round(float(sought @ self._vector(text)), 4) for text in texts]

    def _encoded(self, text: str) -> Any:
        """One text at a time: on a processor, padding a batch costs more than batching saves."""
        import numpy

        ids = numpy.array([self._tokenizer.encode(text[: 16 * _LONGEST_TEXT]).ids], dtype=numpy.int64)
        given = {"input_ids": ids, "attention_mask": numpy.ones_like(ids), "token_type_ids": numpy.zeros_like(ids)}
        states = self._session.run(None, {name: value for name, value in given.items() if name in self._inputs})[0]
        vector = states[0].mean(axis=0)
        return vector / (numpy.linalg.norm(vector) or 1.0)


def encoder() -> Encoder | None:
    setting = os.environ.get(VARIABLE, "").strip()
    if setting.lower() in ("", "0", "off", "false", "no"):
        return None
    with unbudgeted(), _loading:
        return _load(setting)


@lru_cache(maxsize=2)
def _load(setting: str) -> Encoder:
    try:
        return Encoder(*(_download() if setting.lower() in ("1", "on", "true", "yes") else _in_folder(setting)))
    except ImportError as error:
        raise EncoderError(
            f"{VARIABLE} is set, but {error.name} is not installed. Install qa-engine[semantic], or unset {VARIABLE}."
        ) from None


def _in_folder(setting: str) -> tuple[Path, Path]:
    folder = Path(setting).expanduser()
    model = next((folder / name for name in _MODEL_FILES if (folder / name).is_file()), None)
    if model is None or not (folder / _TOKENIZER_FILE).is_file():
        raise EncoderError(f"{VARIABLE} must be 1, or a folder with model.onnx and {_TOKENIZER_FILE}. {folder} is not.")
    return model, folder / _TOKENIZER_FILE


def _download() -> tuple[Path, Path]:
    """Only the first use needs the network."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def fetched(name: str) -> Path:
        cached = try_to_load_from_cache(HUB_MODEL, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(HUB_MODEL, name))

    try:
        return fetched(_MODEL_FILES[0]), fetched(_TOKENIZER_FILE)
    except Exception as error:  # The hub's client lets its HTTP library's errors through.
        raise EncoderError(f"Cannot download {HUB_MODEL}: {error} Set {VARIABLE} to a folder that holds it.") from None
