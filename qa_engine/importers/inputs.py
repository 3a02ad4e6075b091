"""The files of one import. Readers get their text here, so that the report can name every file that nothing used."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.files import LARGEST_EXPORT, MOST_FILES, is_foreign, read_bytes, stays_inside
from qa_engine.text import check_encoding, decode, encoding_of, tidied


class Inputs:
    def __init__(self, encoding: str | None = None) -> None:
        if encoding is not None:
            check_encoding(encoding)
        self.encoding = encoding
        self.used: set[str] = set()  # the paths of files that a reader took in or reported, and of whole folders
        self.code_pages: dict[str, str] = {}  # the encoding of each file that is not in Unicode
        self.decisions: set[str] = set()  # the keys of the pages that are decision records
        self.sheets: dict[tuple[Path, str], bool] = {}  # of each workbook's sheets, whether a source took it
        self.last_workbook: dict[Path, list[Any]] = {}  # its sheets, which each source looks at before one reads them

    def read(self, path: Path, shown: str, largest: int = LARGEST_EXPORT) -> str:
        self.use([path])
        return self.decode(read_bytes(path, shown, largest), shown)

    def decode(self, data: bytes, shown: str) -> str:
        decoded = decode(data, shown, self.encoding)
        if not decoded.is_unicode:
            self.code_pages[shown] = decoded.encoding
        return decoded.text

    def peek(self, path: Path, size: int = 64 * 1024) -> str:
        """The start of a file, for telling its kind. It never fails, and does not count as using the file."""
        try:
            with path.open("rb") as file:
                data = file.read(size)
        except OSError:
            return ""
        encoding = self.encoding or encoding_of(data)
        return tidied(data.decode(encoding, "replace")) if encoding else ""

    def use(self, paths: Iterable[Path | str]) -> None:
        self.used.update(map(str, paths))

    def unused(self, folder: Path, reason: str) -> Iterator[tuple[str, str]]:
        """Why each other file below the folder was not read, and its path. `reason` is that of an ordinary file."""
        entered = set()
        for path in self.used:
            while (parent := path.rpartition(os.sep)[0]) and parent not in entered:
                entered.add(path := parent)
        waiting, met = [] if str(folder) in self.used else [("", False)], 0
        while waiting:
            prefix, in_checkout = waiting.pop()
            entries = sorted(_entries(folder / prefix), key=lambda entry: entry.name)
            in_checkout |= any(entry.name == ".git" for entry in entries)
            if (met := met + len(entries)) > MOST_FILES:
                raise InputError(f"{folder} holds more than the limit of {MOST_FILES:,} files.")
            for entry in entries:
                name = prefix + entry.name
                if entry.path in self.used or entry.name == ".git":
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    yield _why_not_followed(folder, entry) or reason, name
                elif entry.path not in entered and (why := _why_not_entered(entry, in_checkout)):
                    yield why, name + "/"
                else:
                    waiting.append((name + "/", in_checkout))


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError as error:
        raise InputError(f"{folder} cannot be read: {error.strerror}.") from None


def _why_not_followed(folder: Path, entry: os.DirEntry[str]) -> str | None:
    if not entry.is_symlink():
        return None
    return "links that were not followed" if stays_inside(folder, Path(entry)) else "links that lead out of the folder"


def _why_not_entered(entry: os.DirEntry[str], in_checkout: bool) -> str | None:
    """Such a folder counts as one, as it may hold a whole build."""
    if is_foreign(entry.name + "/"):
        return "hidden and vendored folders"
    if os.path.lexists(Path(entry) / ".git"):
        return "checkouts within the folder (import each by itself)"
    return "folders of the checkout in which nothing was read" if in_checkout else None
