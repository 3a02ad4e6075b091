"""Reads text as people save it, and keeps an import inside the folder that it was given."""

import codecs
import hashlib
import os
import re
from pathlib import Path

from qa_engine.errors import InputError

MEGABYTE = 1024 * 1024
LARGEST_EXPORT = 512 * MEGABYTE
LARGEST_PAGE = 8 * MEGABYTE  # a file that someone wrote by hand
MOST_FILES = 1_000_000

# Other people's code, and made-up data.
_FOREIGN_FOLDERS = frozenset(
    ["node_modules", "vendor", "third_party", "site-packages", "venv", "__pycache__", "testdata", "__fixtures__"]
)
_MARKED_ENCODINGS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)


def read_text(path: Path, shown: str, largest: int = LARGEST_EXPORT) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{shown} is not a file.")
        check_size(path.stat().st_size, shown, largest)
        return decode(path.read_bytes(), shown)
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}.") from None


def peek(path: Path, size: int = 64 * 1024) -> str:
    """The start of a file, for telling its kind. Never fails."""
    try:
        with path.open("rb") as file:
            data = file.read(size)
    except OSError:
        return ""
    return _tidied(data.decode(_encoding_of(data), "replace"))


def check_size(size: int, shown: str, largest: int) -> None:
    if size > largest:
        raise InputError(f"{shown} is larger than the limit of {largest // MEGABYTE} MB.")


def decode(data: bytes, shown: str) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{shown} is a workbook or an archive, not text. Save it as CSV, or unpack it.")
    encoding = _encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        # Excel on Windows saves in its own code page. A file with real UTF-8 in it is damaged instead.
        if encoding != "utf-8" or not data.decode("utf-8", "ignore").isascii():
            line = data[: error.start].decode(encoding, "replace").count("\n") + 1
            raise InputError(f"{shown}, line {line}: this is not valid {encoding.upper()} text.") from None
        text = data.decode("cp1252", "replace")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{shown}, line {line}: a NUL byte, so this is not a text file.")
    return _tidied(text).rstrip("\x1a")


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKED_ENCODINGS:
        if data.startswith(mark):
            return encoding
    head = data[:200]
    if head.count(0) * 3 > len(head):
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    return "utf-8"


def _tidied(text: str) -> str:
    """Plain newlines and spaces, and none of the colour codes that `gh` leaves in redirected output."""
    text = text.lstrip("\ufeff").replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return re.sub(r"\x1b\[[0-9;]*m", "", text) if "\x1b" in text else text


def stays_inside(folder: Path, path: Path) -> bool:
    """Whether `path`, with its links followed, is still in `folder` (which has none of its own)."""
    return "\0" not in str(path) and (os.path.realpath(path) + os.sep).startswith(str(folder).rstrip(os.sep) + os.sep)


def is_foreign(file: str) -> bool:
    """Whether a path lies in a hidden or vendored folder."""
    return any(part in _FOREIGN_FOLDERS or part.startswith(".") for part in file.split("/")[:-1])


def walk(folder: Path) -> list[str]:
    """The files below a folder, sorted. Links to folders, and checkouts within it, are not entered."""
    found: list[str] = []
    waiting = [""]
    while waiting:
        prefix = waiting.pop()
        try:
            entries = list(os.scandir(folder / prefix))
        except OSError as error:
            # To pass over it would remove what it held from the graph.
            raise InputError(f"{folder / prefix} cannot be read: {error.strerror}.") from None
        if prefix and any(entry.name == ".git" for entry in entries):
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                found.append(prefix + entry.name)
            elif not is_foreign(entry.name + "/"):
                waiting.append(f"{prefix}{entry.name}/")
        if len(found) > MOST_FILES:
            raise InputError(f"{folder} holds more than the limit of {MOST_FILES:,} files. Name a folder within it.")
    return sorted(found)


def place_name(path: Path) -> str:
    """Tells a path from any other, without putting the user's folders in the graph."""
    return f"{path.name}#{hashlib.blake2b(os.fsencode(path), digest_size=4).hexdigest()}"
