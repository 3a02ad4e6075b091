"""The files of a Slack export, from its folder or straight from its ZIP, which is never unpacked."""

import posixpath
import re
import unicodedata
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.claims import Findings
from qa_engine.importers.files import (
    LARGEST_EXPORT,
    MEGABYTE,
    MOST_FILES,
    check_size,
    decode,
    read_text,
    stays_inside,
    walk,
)
from qa_engine.importers.structured import json_items

LARGEST_UNPACKED = 20_000 * MEGABYTE
HIGHEST_COMPRESSION = 200  # JSON from Slack shrinks about tenfold
CHANNEL_LIST = "channels.json"

_DAY_FILE = re.compile(r"([^/]+)/\d{4}-\d\d-\d\d\.json")


class SlackExport:
    def __init__(self, shown: str, files: list[str], read: Callable[[str, str], str]) -> None:
        lists = [file for file in files if posixpath.basename(file) == CHANNEL_LIST and "__MACOSX" not in file]
        if not lists:
            raise InputError(f"{shown} is not a Slack export: it has no {CHANNEL_LIST}.")
        # Packed again by hand, an export gains a folder at the top.
        self._top = min(lists, key=len).removesuffix(CHANNEL_LIST)
        self._files = {file.removeprefix(self._top) for file in files if file.startswith(self._top)}
        self._read = read
        self._days: dict[str, list[str]] = defaultdict(list)
        for file in sorted(self._files):
            if day := _DAY_FILE.fullmatch(file):
                self._days[_folder_name(day[1])].append(file)

    def day_files(self, channel: str) -> list[str]:
        return self._days.get(unicodedata.normalize("NFC", channel), [])

    def objects(self, file: str) -> Iterator[tuple[str, dict[str, Any]]]:
        """Each object of a file, if the export has that file, with its place."""
        if file in self._files:
            for line, item in json_items(self._read(self._top + file, file), file):
                if not isinstance(item, dict):
                    raise InputError(f"{file}, line {line}: expected an object.")
                yield f"{file}:{line}", item


def _folder_name(name: str) -> str:
    """Slack writes UTF-8 into its ZIP without saying so, and such names are then read as code page 437."""
    with suppress(UnicodeError):
        name = name.encode("cp437").decode()
    return unicodedata.normalize("NFC", name)


@contextmanager
def open_export(path: Path, findings: Findings) -> Iterator[SlackExport]:
    if path.is_dir():
        files = []
        for file in walk(path):
            if stays_inside(path, path / file):
                files.append(file)
            else:
                findings.skip("links that lead out of the folder", file)
        yield SlackExport(path.name, files, lambda file, shown: read_text(path / file, shown))
        return
    with _zip_errors(path.name):
        archive = zipfile.ZipFile(path)
    with archive:
        members = {member.filename.replace("\\", "/"): member for member in archive.infolist()}
        unpacked = sum(member.file_size for member in members.values())
        if len(members) > MOST_FILES:
            raise InputError(f"{path.name} holds more than the limit of {MOST_FILES:,} files.")
        check_size(unpacked, f"{path.name}, unpacked,", LARGEST_UNPACKED)
        if unpacked > max(10 * MEGABYTE, HIGHEST_COMPRESSION * path.stat().st_size):
            raise InputError(f"{path.name} unpacks to more than the limit of {HIGHEST_COMPRESSION} times its size.")

        def read(file: str, shown: str) -> str:
            member = members[file]
            check_size(member.file_size, shown, LARGEST_EXPORT)
            # Only deflate can be stopped at the size that the archive declares.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError(f"{path.name}: {shown} is packed in an unusual way. Unpack the archive first.")
            with _zip_errors(f"{path.name}: {shown}"), archive.open(member) as stream:
                data = stream.read(member.file_size + 1)
            return decode(data, shown)

        yield SlackExport(path.name, list(members), read)


@contextmanager
def _zip_errors(shown: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{shown} cannot be read as a ZIP archive: {error}.") from None
