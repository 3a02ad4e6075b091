"""What is built from the package's own files alone, kept on disk beside its bytecode for the next process.

Building the built-in schema's words takes a short-lived command longer than all else. Nothing of a user's is kept here,
and whoever can write these files could as well write the bytecode.
"""

import io
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar, cast

from qa_engine.grammar_files import grammar_file

T = TypeVar("T")

FOLDER = Path(__file__).with_name("__pycache__")


def precompiled(name: str, build: Callable[[], T], shared: Sequence[object] = ()) -> T:
    """`shared` lists, in a fixed order, the objects that the result must refer to rather than copy."""
    path = FOLDER / f"{name}.{sys.implementation.cache_tag}.pickle"
    with suppress(OSError):
        data = path.read_bytes()
        if data[:8] == _seal(data[8:]):
            return cast(T, _Reader(data[8:], shared).load())
    built = build()
    draft = path.with_suffix(f".{os.urandom(4).hex()}")
    with suppress(OSError):  # A read-only installation builds it each time.
        FOLDER.mkdir(exist_ok=True)
        try:
            with draft.open("wb") as file:
                _Writer(stream := io.BytesIO(), shared).dump(built)
                file.write(_seal(stream.getvalue()) + stream.getvalue())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    return built


def _seal(data: bytes) -> bytes:
    """It does not match a file that is damaged, or that other sources made."""
    return _sources().to_bytes(4) + zlib.crc32(data).to_bytes(4)


@cache
def _sources() -> int:
    """Changes with any of the package's modules or grammar files."""
    folders, found = [str(Path(__file__).parent), str(grammar_file("english.toml").parent)], []
    while folders:
        with os.scandir(folders.pop()) as entries:
            for entry in entries:
                if entry.name.endswith((".py", ".toml", ".lark")):
                    status = entry.stat()
                    found.append(f"{entry.name} {status.st_size} {int(status.st_mtime)}")
                elif entry.name != "__pycache__" and entry.is_dir():
                    folders.append(entry.path)
    return zlib.crc32(os.fsencode("\n".join(sorted(found))))


class _Writer(pickle.Pickler):
    def __init__(self, stream: io.BytesIO, shared: Sequence[object]) -> None:
        super().__init__(stream, pickle.HIGHEST_PROTOCOL)
        self._places = {id(item): place for place, item in enumerate(shared)}

    def persistent_id(self, obj: object) -> int | None:
        return self._places.get(id(obj))


class _Reader(pickle.Unpickler):
    def __init__(self, data: bytes, shared: Sequence[object]) -> None:
        super().__init__(io.BytesIO(data))
        self._shared = shared

    def persistent_load(self, pid: int) -> object:
        return self._shared[pid]
