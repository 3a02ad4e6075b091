"""Locks among the processes of one machine, which the kernel frees when their holder dies."""

import fcntl
import hashlib
import os
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from qa_engine.budget import checkpoint
from qa_engine.graph.server.connection import POLL_SECONDS, Connection

# Longer than a question may take. Past it the holder is taken to be suspended, and is no longer waited for.
LONGEST_WAIT = 15.0
# Not TMPDIR: every process must arrive at the same path.
TEMPORARY_FOLDER = Path(f"/tmp/qa-engine-{os.getuid()}")


def private_temporary_folder() -> Path:
    folder = TEMPORARY_FOLDER
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise PermissionError(13, "it is not a private folder of yours, so remove it", str(folder))
    return folder


def file_name(text: str) -> str:
    """A digest, which keeps names apart on a file system that ignores case."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:24]


@contextmanager
def lock_file(path: Path) -> Iterator[int]:
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def try_lock(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


@contextmanager
def taking_turns(connection: Connection, tenant: str, *, writes: bool) -> Iterator[None]:
    """Keeps a tenant's long reads and its writes apart.

    A write that waits for a read inside FalkorDB holds the whole server's lock meanwhile, so it waits here instead. It
    holds the door while it does, so that new reads cannot keep it waiting.
    """
    with ExitStack() as stack:
        with suppress(OSError):  # With nowhere to keep the files, other tenants only wait longer.
            stem = connection.lock_folder() / file_name(f"{connection.address} {tenant}")
            door, room = (stack.enter_context(lock_file(stem.with_suffix(end))) for end in (".door", ".room"))
            deadline = time.monotonic() + LONGEST_WAIT
            for descriptor in (door, room):
                while not try_lock(descriptor, fcntl.LOCK_EX if writes else fcntl.LOCK_SH):
                    if time.monotonic() > deadline:
                        break
                    checkpoint()
                    time.sleep(POLL_SECONDS)
            fcntl.flock(door, fcntl.LOCK_UN)
        yield
