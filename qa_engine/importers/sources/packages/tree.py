"""A repository's tracked files, as the readers of manifests see them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from typing import TypeVar

import msgspec

from qa_engine.errors import InputError
from qa_engine.importers.files import MEGABYTE, check_size, is_foreign
from qa_engine.importers.sources.packages.model import Excluded, Place
from qa_engine.text import decode

T = TypeVar("T")

LARGEST_MANIFEST = 2 * MEGABYTE

_FIXTURES = re.compile(
    r"(?:^|/)(?:_*(?:tests?[-_]?)?fixtures?_*|test[-_]?(?:data|resources|projects)|__(?:tests|mocks)__"
    r"|src/(?:it|\w*test)/resources|src/it)/",
    re.IGNORECASE,
)
_PLACEHOLDER_FOLDERS = re.compile(r"\{\{.*/|(?:^|/)archetype-resources/")


class Tree:
    def __init__(self, files: Iterable[str], read: Callable[[str], bytes], extracts: dict[str, str]) -> None:
        self.files = set(files)
        self._extracts = extracts
        self.excluded: dict[str, Excluded] = {}
        self.broken: dict[str, str] = {}
        self.unresolved: set[Place] = set()
        self._read = read
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for file in self.files:
            self._by_name[file.rpartition("/")[2]].append(file)

    def manifests(self, pattern: str, inside: str = "") -> list[str]:
        """The files whose whole name matches, outer ones first. Those that their place rules out are only noted."""
        matches = re.compile(pattern).fullmatch
        found = []
        for file in (file for name, files in self._by_name.items() if matches(name) for file in files):
            if inside and last_part(folder_of(file)) != inside:
                continue
            if reason := _ruled_out(file):
                self.excluded[file] = reason
            else:
                found.append(file)
        return sorted(found, key=lambda file: (file.count("/"), file))

    def text(self, file: str) -> str:
        data = self._read(file)
        check_size(len(data), file, LARGEST_MANIFEST)
        # HCL is UTF-8 by definition, and to detect that for thousands of files would take longer than reading them.
        return decode(data, file, "utf-8" if file.endswith((".tf", ".tofu")) else None).text

    def extract(self, file: str, kind: type[T], parse: Callable[[str, str], T]) -> T:
        """What `parse` makes of a file and its text, or made of them at an earlier import."""
        if file in self._extracts:
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(self._extracts[file], type=kind)
        found = parse(file, self.text(file))
        self._extracts[file] = msgspec.json.encode(found).decode()
        return found

    @contextmanager
    def reading(self, manifest: str) -> Iterator[None]:
        """Notes a broken manifest, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.broken[manifest] = str(error)
        except RecursionError:
            self.broken[manifest] = f"{manifest} is nested too deeply."

    def nearest(self, folder: str, name: str) -> str | None:
        """The file of this name in a folder, or else in the closest one above it."""
        return next((file for above in upwards(folder) if (file := join(above, name)) in self.files), None)


def _ruled_out(file: str) -> Excluded | None:
    if _FIXTURES.search(file):
        return Excluded.FIXTURE
    if _PLACEHOLDER_FOLDERS.search(file):
        return Excluded.TEMPLATE
    return Excluded.FOREIGN if is_foreign(file) else None


def folder_of(file: str) -> str:
    return file.rpartition("/")[0]


def last_part(path: str) -> str:
    return path.rpartition("/")[2]


def join(folder: str, relative: str) -> str:
    """A path from the repository's root, which is "". One that leaves the repository matches no tracked file."""
    path = posixpath.normpath(posixpath.join(folder, relative.replace("\\", "/")))
    return "" if path == "." else path


def upwards(folder: str) -> Iterator[str]:
    """The folder, then each one above it, and last the root."""
    while folder:
        yield folder
        folder = folder_of(folder)
    yield ""


def is_listed(folder: str, root: str, patterns: Iterable[str]) -> bool:
    """Whether a workspace's globs take in a folder. A glob that starts with "!" leaves folders out."""
    parts = folder.split("/")
    listed = False
    for pattern in patterns:
        if _matches(parts, join(root, pattern.removeprefix("!")).split("/")):
            if pattern.startswith("!"):
                return False
            listed = True
    return listed


def _matches(parts: list[str], globs: list[str]) -> bool:
    reached = {0}  # how many parts the globs so far can have taken
    for glob in globs:
        if glob == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(parts) and fnmatchcase(parts[at], glob)}
        if not reached:
            return False
    return len(parts) in reached
