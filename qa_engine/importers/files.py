"""Keeps an import within its limits, and inside the folder that it was given."""

import hashlib
import os
from pathlib import Path
from zipfile import ZipFile

from qa_engine.errors import InputError

MEGABYTE = 1024 * 1024
LARGEST_EXPORT = 512 * MEGABYTE
LARGEST_PAGE = 8 * MEGABYTE  # a file that someone wrote by hand
LARGEST_UNPACKED = 20_000 * MEGABYTE
HIGHEST_COMPRESSION = 200  # JSON and XML shrink about tenfold
MOST_FILES = 1_000_000

# Other people's code, and made-up data.
_FOREIGN_FOLDERS = frozenset(
    ["node_modules", "vendor", "third_party", "site-packages", "venv", "__pycache__", "testdata", "__fixtures__"]
)
# Hidden, but where catalogs and decision records are kept.
_OWN_HIDDEN = frozenset([".backstage", ".catalog", ".adr", ".adrs", ".decisions"])


def read_bytes(path: Path, shown: str, largest: int) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"{shown} is not a file.")
        check_size(path.stat().st_size, shown, largest)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{shown} cannot be read: {error.strerror}.") from None


def check_size(size: int, shown: str, largest: int) -> None:
    if size > largest:
        raise InputError(f"{shown} is larger than the limit of {largest // MEGABYTE} MB.")


def check_packing(archive: ZipFile, path: Path) -> None:
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    if len(members) > MOST_FILES:
        raise InputError(f"{path.name} holds more than the limit of {MOST_FILES:,} files.")
    check_size(unpacked, f"{path.name}, unpacked,", LARGEST_UNPACKED)
    if unpacked > max(10 * MEGABYTE, HIGHEST_COMPRESSION * path.stat().st_size):
        raise InputError(f"{path.name} unpacks to more than the limit of {HIGHEST_COMPRESSION} times its size.")


def stays_inside(folder: Path, path: Path) -> bool:
    """Whether `path`, with its links followed, is still in `folder` (which has none of its own)."""
    return "\0" not in str(path) and (os.path.realpath(path) + os.sep).startswith(str(folder).rstrip(os.sep) + os.sep)


def is_foreign(file: str) -> bool:
    """Whether a path lies in a hidden or vendored folder."""
    folders = file.split("/")[:-1]
    return any(part in _FOREIGN_FOLDERS or (part.startswith(".") and part not in _OWN_HIDDEN) for part in folders)


def is_only_hidden(file: str) -> bool:
    """Whether a path lies in a hidden folder, such as `.github`, and in none that is vendored."""
    return is_foreign(file) and not is_foreign(file.replace("/.", "/").removeprefix("."))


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
