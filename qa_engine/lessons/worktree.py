"""The work tree that a check is about: its root, its commit and diff, and a throw-away copy of it."""

import hashlib
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from qa_engine.errors import InputError, QAError
from qa_engine.folders import is_repository

MAX_COPY_BYTES = 4 * 2**30
MAX_COPY_FILES = 300_000


@dataclass(frozen=True)
class Change:
    """What was tried: a commit, and the uncommitted diff on top of it. Both are empty outside a git repository."""

    commit: str = ""
    diff: str = ""

    @property
    def fingerprint(self) -> str:
        """The same for the same edits to the same files, wherever in those files they now fall."""
        edits = re.findall(r"(?m)^(?:[+-].*|index \w+\.\.\w+.*(?=\nBinary))$", self.diff)
        return hashlib.sha256("\n".join(edits).encode()).hexdigest()[:24] if edits else ""


def change_in(root: Path) -> Change:
    index = _git(root, "rev-parse", "--git-path", "index").strip() if is_repository(root) else ""
    if not index:
        return Change()
    commit = _git(root, "rev-parse", "--verify", "--quiet", "HEAD").strip()
    objects = _git(root, "rev-parse", "--git-path", "objects").strip()
    with tempfile.TemporaryDirectory(prefix="qa-index-") as scratch:
        # New files show in a diff only once they are staged: stage them in an index and object store of our own.
        private = {
            "GIT_INDEX_FILE": f"{scratch}/index",
            "GIT_OBJECT_DIRECTORY": scratch,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(root / objects),
        }
        if (root / index).exists():
            shutil.copy2(root / index, private["GIT_INDEX_FILE"])
        _git(root, "add", "--intent-to-add", "--ignore-errors", ".", variables=private)
        base = [commit, "--"] if commit else []
        diff = _git(root, "diff", "--no-ext-diff", "--no-textconv", "--no-color", *base, variables=private)
    return Change(commit, diff.replace("\0", ""))


def copy_tree(root: Path, copy: Path, *, skip: Collection[str], hidden: Collection[Path]) -> None:
    """Copies files, folders and links, but for the `hidden` folders and what a `skip` pattern matches."""
    try:
        entries = list(_within_limits(root, _entries(root, root, skip, hidden)))
        copy.mkdir()
        for entry in entries:
            _copy_entry(entry, root, copy)
    except OSError as error:
        raise QAError(f"Could not copy the work tree {root}: {error}. --skip NAME leaves a path out.") from error


def _entries(root: Path, folder: Path, skip: Collection[str], hidden: Collection[Path]) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        entries = list(listing)
    for entry in entries:
        path = Path(entry.path)
        if path in hidden or any(fnmatch(entry.name, rule) or fnmatch(entry.path, f"{root}/{rule}") for rule in skip):
            continue
        # A linked work tree's .git file leads to the real repository, which the check must not change.
        if path == root / ".git" and entry.is_file():
            continue
        yield entry
        if entry.is_dir(follow_symlinks=False):
            yield from _entries(root, path, skip, hidden)


def _within_limits(root: Path, entries: Iterator[os.DirEntry[str]]) -> Iterator[os.DirEntry[str]]:
    size = 0
    for count, entry in enumerate(entries, 1):
        size += entry.stat(follow_symlinks=False).st_size
        if size > MAX_COPY_BYTES or count > MAX_COPY_FILES:
            raise InputError(
                f"The work tree {root} is too large to copy: the limits are {MAX_COPY_BYTES >> 30} GiB and "
                f"{MAX_COPY_FILES:,} files. Run from the project's folder, or leave folders out with --skip NAME."
            )
        yield entry


def _copy_entry(entry: os.DirEntry[str], root: Path, copy: Path) -> None:
    source = Path(entry.path)
    target = copy / source.relative_to(root)
    if entry.is_symlink():
        link = source.readlink()
        # An absolute link into the tree would lead the check back to the original.
        target.symlink_to(os.path.relpath(link, source.parent) if link.is_relative_to(root) else link)
    elif entry.is_dir():
        target.mkdir()
    elif entry.is_file():
        shutil.copy2(source, target)


def _git(root: Path, *arguments: str, variables: Mapping[str, str] | None = None) -> str:
    """What git prints, or "" where git is missing or refuses."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    try:
        finished = subprocess.run(
            ["git", "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", *arguments],
            cwd=root,
            env={**inherited, **(variables or {})},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
    except OSError:
        return ""
    return finished.stdout.decode(errors="replace") if finished.returncode == 0 else ""
