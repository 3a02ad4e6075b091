"""What an import leaves on its records for the next one."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def memo_of(value: Any) -> str:
    return msgspec.json.encode(value).decode()


def recalled(memos: Mapping[str, str], prefix: str, kind: type[T]) -> dict[str, T]:
    """By the rest of each id that has the prefix. What a damaged memo stood for is simply read again."""
    decode = msgspec.json.Decoder(kind).decode
    found = {}
    for at, memo in memos.items():
        if memo and at.startswith(prefix):
            with suppress(msgspec.DecodeError):
                found[at.removeprefix(prefix)] = decode(memo)
    return found


class FileMemo(msgspec.Struct, omit_defaults=True):
    """What lets a file keep what it gave, if it is unchanged, or broken now, or one that the clone lacks."""

    stamp: str = ""  # of the content that was read
    extract: str | None = None  # what the reader of manifests made of that content
    rules: str | None = None  # the text of an ownership file
    packages: list[tuple[str, str, str]] = []  # the folder, origin and ref of each claim that a manifest made
