"""A folder of source files: where its repository starts, what it is called, and how git is run on it."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from qa_engine.errors import InputError, QAError
from qa_engine.importers.claims import PART_MARK, Claim, Findings, Options, exact_name
from qa_engine.importers.files import LARGEST_PAGE, is_foreign, place_name, read_text, stays_inside, walk

# A repository's own configuration can name programs for git to run, and files outside it to read.
_SAFE_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    f"core.excludesFile={os.devnull}",
    f"diff.orderFile={os.devnull}",
    f"mailmap.file={os.devnull}",
    "log.showSignature=false",
    "log.showRoot=true",
)
_OFFLINE = {"GIT_ALLOW_PROTOCOL": "", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0", "GIT_FLUSH": "0"}
_USER_SETTINGS = ("GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH")
_REMOTE = re.compile(r"(?:(?:https?|ssh|git)://)?(?:[^/]*@)?([\w-]+(?:\.[\w-]+)+)(?::\d+/|[:/])/?([\w.~/-]+)")
_INNER_FOLDERS = frozenset(["doc", "docs", "adr", "adrs", "decisions", "architecture", ".github", ".gitlab"])


def is_repository(folder: Path) -> bool:
    return (folder / ".git").exists()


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

    def findings(self, kind: str) -> Findings:
        return Findings(f"{kind}:{self.scope}" + (PART_MARK + self.prefix if self.prefix else ""))

    def add_project(self, findings: Findings) -> Claim:
        return add_repository(findings, self.scope, self.name, self.remote, self.name)

    def place(self, file: str, line: int | None = None) -> str:
        return f"{self.name}/{file}" + (f":{line}" if line else "")

    def url(self, file: str) -> str | None:
        if not re.match(r"git(?:hub|lab)\.", self.remote):
            return None
        return f"https://{self.remote}/blob/HEAD/{quote(file, errors='replace')}"

    @cached_property
    def tracked(self) -> list[str]:
        return sorted(set(self.git("ls-files", "-z"))) if self.is_git else []

    @cached_property
    def files(self) -> list[str]:
        """The files within the given path, but for those that are vendored or that git ignores."""
        if not self.given.is_dir():
            return [self.prefix]
        if self.is_git and not self.prefix:
            new = self.git("ls-files", "-z", "--others", "--exclude-standard")
            return sorted(file for file in {*self.tracked, *new} if not is_foreign(file))
        return [f"{self.prefix}/{file}".lstrip("/") for file in walk(self.given)]

    @cached_property
    def reachable(self) -> list[str]:
        """The files that a given file may refer to."""
        return [(self.boundary / file).relative_to(self.root).as_posix() for file in walk(self.boundary)]

    def can_read(self, file: str, findings: Findings | None = None) -> bool:
        if stays_inside(self.boundary, self.root / file):
            return os.path.isfile(self.root / file)  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        if findings:
            findings.skip("links that lead out of the folder", self.place(file))
        return False

    def read(self, file: str) -> str:
        return read_text(self.root / file, self.place(file), LARGEST_PAGE)

    def setting(self, name: str) -> str:
        return "".join(self.git("config", "-z", "--default", "", "--get", name)) if self.is_git else ""

    def git(self, *arguments: str, feed: str = "") -> Iterator[str]:
        """Streams the NUL-separated output of a git command that only reads."""
        command = ["git", "--no-pager", "-C", str(self.root), f"--work-tree={self.root}"]
        command += [word for setting in _SAFE_SETTINGS for word in ("-c", setting)]
        kept = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key in _USER_SETTINGS}
        # Or a damaged .git would send git on to a repository further up.
        kept["GIT_CEILING_DIRECTORIES"] = str(self.root.parent)
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(feed.encode(errors="surrogateescape"))
            given.seek(0)
            try:
                process = subprocess.Popen(
                    [*command, *arguments], stdin=given, stdout=subprocess.PIPE, stderr=errors, env=kept | _OFFLINE
                )
            except FileNotFoundError:
                raise QAError("git is not installed, and is needed to read a checkout.") from None
            with process:
                rest = b""
                while process.stdout and (chunk := process.stdout.read(1 << 16)):
                    whole, ended, rest = (rest + chunk).rpartition(b"\0")
                    if ended:
                        yield from whole.decode(errors="surrogateescape").split("\0")
                if rest:
                    yield rest.decode(errors="surrogateescape")
            if process.returncode:
                errors.seek(0)
                raise InputError(f"git cannot read {self.root}: {errors.read(2000).decode(errors='replace').strip()}")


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
