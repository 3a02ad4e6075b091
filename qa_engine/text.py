"""The one place where a user's bytes become text."""

import codecs
import re
from typing import NamedTuple

from qa_engine.errors import InputError

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
# What office software saves in. A short file fits many encodings, so each rare one costs the common ones some files:
# with Greek among them, a short sheet's "Chloé" became "Chloι".
CODE_PAGES = (
    *("cp1252", "cp1250", "cp1251", "cp1254", "cp1255", "cp1256", "cp874", "koi8-r"),
    *("cp932", "euc-jp", "gb18030", "big5hkscs", "cp949"),
)

_COLOUR = re.compile(rb"\x1b\[[0-9;]*m")  # `gh` leaves these in redirected output
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def is_unicode(self) -> bool:
        return self.text.isascii() or self.encoding.lower().startswith("utf")


def encoding_of(data: bytes, among: tuple[str, ...] = UNICODE + CODE_PAGES) -> str | None:
    """None for what is not text."""
    import chardet

    sample = data if b"\0" in data else _telling_lines(data)
    found = chardet.detect(
        sample, max_bytes=len(sample) + 1, include_encodings=among, prefer_superset=True, no_match_encoding=among[0]
    )
    return found["encoding"]


def _telling_lines(data: bytes) -> bytes:
    """Plain ASCII fits every code page and drowns out the rest, and a stray control character passes for binary."""
    lines = () if data.isascii() else (line for line in data.splitlines() if not line.isascii())
    return b"\n".join(lines).translate(None, _CONTROLS)


def unicode_encoding_of(start: bytes) -> str:
    """For a stream that must be in Unicode. What is not is then refused at the line where that shows."""
    return (encoding_of(start, UNICODE) or "utf-8").lower().removesuffix("-sig")


def decode(data: bytes, shown: str, encoding: str | None = None) -> Decoded:
    """Text with plain newlines and spaces. `shown` names the file in an error, and `encoding` is the user's word."""
    if not (encoding := encoding or encoding_of(data)):
        raise InputError(f"{shown} is not a text file. If it is one, name its encoding with --encoding.")
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].decode(encoding, "replace").count("\n") + 1
        raise InputError(f"{shown}, line {line}: this is not valid {encoding.upper()} text.") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{shown}, line {line}: a NUL byte, so this is not a text file.")
    return Decoded(tidied(text), encoding)


def tidied(text: str) -> str:
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return (re.sub(_COLOUR.pattern.decode(), "", text) if "\x1b" in text else text).rstrip("\x1a")


def check_encoding(name: str) -> None:
    try:
        b"a".decode(codecs.lookup(name).name, "replace")
    except (LookupError, ValueError):
        raise InputError(f"{name!r} is not an encoding. Some that are: utf-8, cp1252, cp1250, shift_jis.") from None
