"""Text that is safe to show in a terminal."""

import re

# Control characters start terminal escapes, bidirectional overrides reorder a line, and surrogates cannot be encoded.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def terminal_safe(text: str, *, multiline: bool = False) -> str:
    """Makes stored or typed text harmless to a terminal, by spelling out its control characters."""

    def spell(match: re.Match[str]) -> str:
        character = match.group()
        if character in "\n\t":
            return character if multiline else " "
        return character.encode("unicode_escape").decode()

    return _UNSAFE.sub(spell, text.replace("\r\n", "\n"))
