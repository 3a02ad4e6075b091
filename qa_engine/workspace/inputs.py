"""The limits on what callers send, and the checks that apply them. docs/memory.md lists the limits."""

import re
from collections.abc import Iterable

from qa_engine.errors import InputError

LONGEST_TEXT = 10_000
LONGEST_NAME = 200
LONGEST_ID = 2_000
MOST_REFERENCES = 100
MOST_SUBJECTS = 20
MOST_STEPS = 200
LARGEST_PAGE = 500

_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f]")


def checked_text(value: object, what: str, longest: int = LONGEST_TEXT) -> str:
    if not isinstance(value, str):
        raise InputError(f"{what}: expected text, not {type(value).__name__}")
    text = value.strip()
    if not text:
        raise InputError(f"{what}: it is empty")
    if len(text) > longest:
        raise InputError(f"{what}: {len(text):,} characters, and the limit is {longest:,}")
    if bad := _UNSTORABLE.search(text):
        raise InputError(f"{what}: character {bad.start() + 1} is NUL or is not valid Unicode")
    return text


def optional_text(value: object, what: str, longest: int = LONGEST_TEXT) -> str | None:
    return None if value is None else checked_text(value, what, longest)


def checked_name(value: object, what: str) -> str:
    """One short line, with single spaces."""
    name = " ".join(checked_text(value, what, LONGEST_NAME).split())
    if _CONTROL.search(name):
        raise InputError(f"{what}: {name!r} holds a control character")
    return name


def checked_id(value: object, what: str = "id") -> str:
    """Ids are opaque, so their spaces are kept."""
    checked_text(value, what, LONGEST_ID)
    return str(value)


def checked_list(values: str | Iterable[str], what: str, most: int) -> list[str]:
    """Names or ids, without repeats. One string is one item, not its letters."""
    items = list(dict.fromkeys(checked_id(item, what) for item in ([values] if isinstance(values, str) else values)))
    if len(items) > most:
        raise InputError(f"{what}: {len(items)} given, and the limit is {most}")
    return items


def checked_number(value: object, what: str, lowest: int = 1, highest: int = LARGEST_PAGE) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not lowest <= value <= highest:
        raise InputError(f"{what}: expected a whole number from {lowest:,} to {highest:,}, not {value!r}")
    return value


def checked_page(limit: object, offset: object) -> dict[str, int]:
    return {"limit": checked_number(limit, "limit"), "offset": checked_number(offset, "offset", 0, 10**9)}
