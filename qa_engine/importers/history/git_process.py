"""Runs git so that it only reads: it fetches nothing, and starts no program that the repository names."""

import os
import subprocess
import tempfile
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from qa_engine.errors import InputError, QAError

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
_CHUNK = 1 << 16


class GitError(InputError):
    """git ended with a complaint."""


def run_git(root: Path, *arguments: str, feed: str = "") -> Iterator[str]:
    """Streams the NUL-separated output of a git command."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(feed.encode(errors="surrogateescape"))
        given.seek(0)
        with _start(root, arguments, given, errors) as process:
            pieces: list[bytes] = []
            while process.stdout and (chunk := process.stdout.read(_CHUNK)):
                whole, ended, rest = chunk.rpartition(b"\0")
                if ended:
                    yield from b"".join([*pieces, whole]).decode(errors="surrogateescape").split("\0")
                    pieces = []
                pieces.append(rest)
            if rest := b"".join(pieces):
                yield rest.decode(errors="surrogateescape")
        if process.returncode:
            errors.seek(0)
            raise GitError(f"git cannot read {root}: {errors.read(2000).decode(errors='replace').strip()}")


class Blobs:
    """Reads files' contents from the object store, all through one process."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, blob: str, most: int) -> bytes | None:
        """The first `most` bytes, or None if the clone lacks the blob."""
        if self._process is None:
            self._process = _start(self._root, ("cat-file", "--batch"), subprocess.PIPE, subprocess.DEVNULL)
            weakref.finalize(self, self._process.communicate)
        requests, replies = self._process.stdin, self._process.stdout
        assert requests
        assert replies
        requests.write(f"{blob}\n".encode())
        requests.flush()
        header = replies.readline().split()
        if len(header) == 3:
            size = int(header[2])
            data = replies.read(min(size, most))
            left = size + 1 - len(data)  # a line feed follows
            while left and (passed := replies.read(min(left, _CHUNK))):
                left -= len(passed)
            if not left:
                return data
        if header[-1:] != [b"missing"]:
            self._process = None  # git ends at a damaged object, and at one that it may not fetch
        return None


def _start(
    root: Path, arguments: tuple[str, ...], given: IO[bytes] | int, errors: IO[bytes] | int
) -> subprocess.Popen[bytes]:
    command = ["git", "--no-pager", "-C", str(root), f"--work-tree={root}"]
    command += [word for setting in _SAFE_SETTINGS for word in ("-c", setting)]
    kept = {key: value for key, value in os.environ.items() if key[:4] != "GIT_" or key in _USER_SETTINGS}
    # Or a damaged .git would send git on to a repository further up.
    kept["GIT_CEILING_DIRECTORIES"] = str(root.parent)
    try:
        return subprocess.Popen(
            [*command, *arguments], stdin=given, stdout=subprocess.PIPE, stderr=errors, env=kept | _OFFLINE
        )
    except FileNotFoundError:
        raise QAError("git is not installed, and is needed to read a checkout.") from None
