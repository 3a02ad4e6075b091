"""A folder of source files: where its repository starts, what it is called, and what it holds."""

import os
import re
import zlib
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from qa_engine.errors import InputError
from qa_engine.folders import is_repository
from qa_engine.importers.claims import Claim, Findings, Options, exact_name
from qa_engine.importers.files import LARGEST_PAGE, check_size, is_foreign, place_name, stays_inside, walk
from qa_engine.importers.history.git_process import Blobs, run_git
from qa_engine.marks import PART_MARK
from qa_engine.text import tidied, unicode_encoding_of

UNSEEN_FILES = "files whose content this clone lacks (what they gave before is kept)"
SUBMODULE = "160000"  # its mode in a tree

_PEEKED_BYTES = 64 * 1024
_REMOTE = re.compile(r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])/?([\w.~/-]+)")
_INNER_FOLDERS = frozenset(["doc", "docs", "adr", "adrs", "decisions", "architecture", ".github", ".gitlab"])


class Checkout:
    """Paths are relative to `root`, but only what is within the path that the user gave is read."""

    def __init__(self, path: Path, options: Options, *, climb: bool = True) -> None:
        self.given = path
        self.boundary = self.root = path if path.is_dir() else path.parent
        if climb and (top := next(filter(is_repository, [self.root, *self.root.parents]), None)):
            self.root = top
        while self.root.name.lower() in _INNER_FOLDERS and not is_repository(self.root):
            self.root = self.root.parent
        self.is_git = is_repository(self.root)
        self.prefix = "" if path == self.root else path.relative_to(self.root).as_posix()
        found = _REMOTE.fullmatch(self.setting("remote.origin.url"))
        self.remote = f"{found[1]}/{found[2].rstrip('/').removesuffix('.git')}" if found else ""
        self.name = self.remote.rpartition("/")[2] or self.root.name or "root"
        self.scope = (options.source or self.remote or place_name(self.root)).lower()
        self._inputs = options.inputs
        self._store = Blobs(self.root)

    def findings(self, kind: str) -> Findings:
        return Findings(f"{kind}:{self.scope}" + (PART_MARK + self.prefix if self.prefix else ""))

    def add_project(self, findings: Findings) -> Claim:
        return add_repository(findings, self.scope, self.name, self.remote, self.name)

    def place(self, file: str, line: int | None = None) -> str:
        return f"{self.name}/{file}" + (f":{line}" if line else "")

    @cached_property
    def forge(self) -> str | None:
        """The repository's page, where the form of its addresses is known."""
        return f"https://{self.remote}" if re.match(r"git(?:hub|lab)\.", self.remote) else None

    def url(self, file: str, revision: str = "HEAD") -> str | None:
        within = f"blob/{revision}/{file}" if file else f"tree/{revision}"
        return self.forge and f"{self.forge}/{quote(within, errors='replace')}"

    @cached_property
    def is_partial(self) -> bool:
        """Whether the clone was made with a filter, and so may lack blobs or trees."""
        settings = dict(entry.partition("\n")[::2] for entry in self.git("config", "-z", "--list"))
        return "extensions.partialclone" in settings or any(
            name.endswith(".promisor") and value != "false" for name, value in settings.items()
        )

    @cached_property
    def head(self) -> str:
        """The commit that is checked out, or "" before the first."""
        return "".join(self.git("rev-list", "-n1", "--ignore-missing", "HEAD", "--")).strip() if self.is_git else ""

    @cached_property
    def tree(self) -> dict[str, tuple[str, str]]:
        """The mode and object of every path at HEAD, whatever the work tree holds."""
        entries = (line.split("\t", 1) for line in self.git("ls-tree", "-rz", self.head)) if self.head else ()
        return {path: (about[:6], about.rpartition(" ")[2]) for about, path in entries}

    @cached_property
    def tracked(self) -> list[str]:
        return sorted(path for path, (mode, _) in self.tree.items() if mode != SUBMODULE)

    @cached_property
    def blobs(self) -> dict[str, str]:
        """The hash of each tracked file that is not a link."""
        return {path: blob for path, (mode, blob) in self.tree.items() if mode.startswith("100")}

    @cached_property
    def missing(self) -> set[str]:
        """The tracked files whose content is neither in the clone nor in its work tree."""
        return {path for path, blob in self.blobs.items() if blob in self._absent and not self._is_on_disk(path)}

    @cached_property
    def _absent(self) -> set[str]:
        if not self.head:
            return set()
        listed = "".join(self.git("rev-list", "--objects", "--missing=print", "--quiet", self.head + "^{tree}", "--"))
        return {line[1:] for line in listed.split("\n") if line.startswith("?")}

    @cached_property
    def files(self) -> list[str]:
        """The files within the given path, but for those that are vendored or that git ignores."""
        if not self.given.is_dir():
            return [self.prefix]
        if self.is_git and not self.prefix:
            new = self.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
            return sorted(file for file in {*self.tracked, *new} if not is_foreign(file))
        return [f"{self.prefix}/{file}".lstrip("/") for file in walk(self.given)]

    def can_read(self, file: str, findings: Findings | None = None) -> bool:
        """A tracked file that the work tree lacks counts, so that a sparse clone takes nothing away."""
        if stays_inside(self.boundary, self.root / file):
            return self._is_on_disk(file) or file in self.blobs
        if findings:
            findings.skip("links that lead out of the folder", self.place(file))
        return False

    def read(self, file: str) -> str:
        """The file as it is in the work tree, or failing that at HEAD."""
        data = self._disk_bytes(file, LARGEST_PAGE) if self._is_on_disk(file) else self.content(file)
        self._inputs.use([self.root / file])
        return self._inputs.decode(data, self.place(file))

    def peek(self, file: str) -> str:
        """The start of what `read` gives, for telling a file's kind by its ASCII. Never fails."""
        if self._is_on_disk(file):
            try:
                with (self.root / file).open("rb") as opened:
                    data = opened.read(_PEEKED_BYTES)
            except OSError:
                return ""
        else:
            data = self._stored_bytes(file, _PEEKED_BYTES) or b""
        # Only UTF-16 and UTF-32 spell ASCII differently, and they do so with NULs.
        return tidied(data.decode(unicode_encoding_of(data) if b"\0" in data else "utf-8", "replace"))

    def content(self, file: str, largest: int = LARGEST_PAGE) -> bytes:
        """The file as it is at HEAD. The work tree stands in where git does not have it."""
        if (data := self._stored_bytes(file, largest + 1)) is not None:
            check_size(len(data), self.place(file), largest)
            return data
        if self._is_on_disk(file):
            return self._disk_bytes(file, largest)
        problem = "is tracked, but this clone lacks its content" if file in self.blobs else "is not a file"
        raise InputError(f"{self.place(file)} {problem}.")

    def texts(
        self, files: Iterable[str], findings: Findings | None = None, largest: int = LARGEST_PAGE
    ) -> Iterator[tuple[str, str]]:
        """Those of the files that can be read as text at HEAD. `findings` is told of the others."""
        for file in files:
            if file in self.missing:
                if findings:
                    findings.skip(UNSEEN_FILES, self.place(file))
            elif file in self.blobs or (file not in self.tree and self.can_read(file, findings)):
                try:
                    yield file, self._inputs.decode(self.content(file, largest), self.place(file))
                except InputError as error:
                    if findings:
                        findings.skip("files that cannot be read as text", str(error))

    def text(self, file: str) -> str | None:
        return dict(self.texts([file])).get(file)

    def checksum(self, file: str) -> int | None:
        """Of the file as it is in the work tree, or None if it cannot be read there."""
        try:
            return zlib.crc32(self._disk_bytes(file, LARGEST_PAGE)) if self._is_on_disk(file) else None
        except InputError:
            return None

    def setting(self, name: str) -> str:
        return "".join(self.git("config", "-z", "--default", "", "--get", name)) if self.is_git else ""

    def git(self, *arguments: str, feed: str = "") -> Iterator[str]:
        return run_git(self.root, *arguments, feed=feed)

    def _is_on_disk(self, file: str) -> bool:
        path = self.root / file
        # Path.is_file raises for a name that is too long.
        return stays_inside(self.boundary, path) and os.path.isfile(path)  # noqa: PTH113

    def _disk_bytes(self, file: str, largest: int) -> bytes:
        try:
            check_size((self.root / file).stat().st_size, self.place(file), largest)
            return (self.root / file).read_bytes()
        except OSError as error:
            raise InputError(f"{self.place(file)} cannot be read: {error.strerror}.") from None

    def _stored_bytes(self, file: str, most: int) -> bytes | None:
        blob = self.blobs.get(file)
        return self._store.read(blob, most) if blob and blob not in self._absent else None


def add_repository(findings: Findings, scope: str, name: str, remote: str, source: str) -> Claim:
    """`remote` is "host/owner/name", or empty."""
    return findings.add(
        "Project",
        name,
        f"https://{remote}" if remote else source,
        keys=[f"repository:{scope}"],
        names=[exact_name(name)],
        kind="repository",
        aliases=[remote.partition("/")[2]],
        url=f"https://{remote}" if remote else None,
    )
