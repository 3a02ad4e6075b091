"""Notes on the client sessions that run on this machine, which its hooks and MCP servers share.

A client tells its hooks which session they serve, and tells an MCP server nothing. Both are its child processes, so the
server takes the session whose hook it is most closely related to. The notes hold no memory, and losing them loses none.
"""

import os
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from qa_engine.naming import node_key

KEPT_SECONDS = 7 * 24 * 60 * 60
# A client may run its first hook a little before it starts the server.
_HEAD_START_SECONDS = 60


class Note(msgspec.Struct):
    session: str
    ancestors: list[int]
    owed_briefing: bool = False


class RunningSessions:
    """Those of one agent in one tenant."""

    def __init__(self, home: Path, tenant: str, agent: str | None) -> None:
        self._folder = home / "sessions" / node_key(f"{tenant}/{agent or ''}")
        self._since = time.time() - _HEAD_START_SECONDS

    def note(self, session: str, *, owed_briefing: bool = False) -> None:
        with suppress(OSError):
            self._folder.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._folder.mkdir(parents=True, exist_ok=True)
            draft = self._folder / f"{os.getpid()}.draft"
            draft.write_bytes(msgspec.json.encode(Note(session, _ancestors(), owed_briefing)))
            draft.replace(self._path(session))

    def is_owed_briefing(self, session: str) -> bool:
        note = _read(self._path(session))
        return note is not None and note.owed_briefing

    def nearest(self) -> str | None:
        """Of the sessions that were active in this process's time, the closest relative, and then the latest."""
        own = _ancestors()

        def distance(note: Note) -> int:
            return next((place for place, pid in enumerate(own) if pid in note.ancestors), len(own))

        notes = [_read(path) for changed, path in sorted(self._files(), reverse=True) if changed >= self._since]
        return next((note.session for note in sorted(filter(None, notes), key=distance)), None)

    def drop_old(self) -> None:
        for changed, path in self._files():
            if changed < time.time() - KEPT_SECONDS:
                path.unlink(missing_ok=True)

    def _files(self) -> list[tuple[float, Path]]:
        found = []
        for path in self._folder.glob("*.json"):
            with suppress(OSError):
                found.append((path.stat().st_mtime, path))
        return found

    def _path(self, session: str) -> Path:
        return self._folder / f"{node_key(session)}.json"


def _read(path: Path) -> Note | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=Note)
    except (OSError, msgspec.DecodeError):
        return None


def _ancestors() -> list[int]:
    """Nearest first. Without /proc, only the parent is known."""
    found = [os.getppid()]
    with suppress(OSError, ValueError, IndexError):
        while found[-1] > 1:
            found.append(int(Path(f"/proc/{found[-1]}/stat").read_bytes().rpartition(b")")[2].split()[1]))
    return found
