"""TOML that a user wrote, parsed in bounded time and memory."""

import re
from typing import Any

# tomllib's time and memory grow with the square of a dotted key's length, and each part takes it a kilobyte.
DEEPEST_KEY = 32
MOST_DOTS = 100_000
_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = re.compile(rf"(?:\.[ \t]*+{_PART}[ \t]*+){{{DEEPEST_KEY}}}")


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError` for any fault, with its place where there is one."""
    import tomllib

    if found := _DEEP_KEY.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise ValueError(f"a key has more than {DEEPEST_KEY} parts, so it is nested too deeply (at line {line})")
    if text.count(".") > MOST_DOTS:
        raise ValueError(f"it has more than {MOST_DOTS:,} dots")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
