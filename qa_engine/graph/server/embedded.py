"""The embedded server: FalkorDB on a private unix socket, shared by all of the user's processes."""

import fcntl
import os
import signal
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import hiredis

from qa_engine.budget import unbudgeted
from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.graph.server.connection import (
    COMMAND_TIMEOUT,
    POLL_SECONDS,
    Argument,
    Connection,
    ServerError,
    TenantBusyError,
)
from qa_engine.graph.server.file_locks import TEMPORARY_FOLDER, file_name, lock_file, private_temporary_folder, try_lock

# The kernel allows 107 bytes on Linux and 103 on macOS.
LONGEST_SOCKET_PATH = 100
STOP_SECONDS = 60.0
NEARLY_FULL_BYTES = 16 * 2**20
# A start runs the log's writes again, and small ones cost up to 10 s a megabyte. Redis would let 64 MB build up.
LONGEST_REPLAY_BYTES = 2**20

SERVER_OPTIONS = {
    "port": "0",
    "unixsocketperm": "700",
    "daemonize": "yes",
    "pidfile": "server.pid",
    "logfile": "server.log",
    "loglevel": "warning",
    # A write is on the disk before it is acknowledged. The log is the only copy, so rewriting it erases for good.
    "appendonly": "yes",
    "appendfsync": "always",
    "save": "",
    # The slow log would keep the text of forgotten memories.
    "slowlog-log-slower-than": "-1",
    # The end of a log rewrite is noticed on the next tick, and creating a tenant waits for one.
    "hz": "50",
}
MODULE_OPTIONS = {
    # Log query text, never binary effects: after a failed write, an effect crashes every later start.
    "EFFECTS_THRESHOLD": "1000000000",
    # Otherwise a telemetry stream keeps recent query text.
    "CMD_INFO": "no",
    # The default of 25 plans is fewer than the shapes that questions take.
    "CACHE_SIZE": "500",
    # By default there is one for each core, and that many slow queries would leave none for a quick one.
    "THREAD_COUNT": str(max(24, os.cpu_count() or 1)),
}
_READS = frozenset(["GRAPH.RO_QUERY", "GRAPH.LIST", "EXISTS", "INFO", "PING"])


class _ServerStoppedError(DatabaseUnavailableError):
    """The connection was lost after a command was sent."""


def default_home() -> Path:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(os.environ.get("QA_HOME") or Path(data, "qa-engine"))


class EmbeddedServer:
    """Starts and stops the server of one folder.

    The server inherits a file lock and holds it for life. So two servers never share a folder, however many
    processes start at once, and a free lock proves that the server is gone.
    """

    def __init__(self, home: Path) -> None:
        self.folder = home / "database"
        self.socket_path = self.folder / "server.sock"
        if len(os.fsencode(self.socket_path)) > LONGEST_SOCKET_PATH:
            self.socket_path = TEMPORARY_FOLDER / f"{file_name(str(self.folder))}.sock"

    def connect(self, wait: float) -> "Channel":
        """A channel to the server once it has loaded its data, starting it if need be."""
        deadline = time.monotonic() + wait
        started = False
        try:
            self._make_folders()
            while (channel := self._channel_if_ready()) is None:
                with lock_file(self.folder / "server.lock") as lock:
                    if try_lock(lock):
                        if started:
                            raise DatabaseUnavailableError(f"The database did not start.{self.diagnosis()}")
                        self._start(lock)
                        started = True
                if time.monotonic() > deadline:
                    raise DatabaseUnavailableError(
                        f"The database in {self.folder} is still starting, or does not answer. "
                        "Try again; if that does not help, run `qa stop`."
                    )
                time.sleep(POLL_SECONDS)
        except OSError as error:
            raise self.unusable(error) from None
        return channel

    def is_running(self) -> bool:
        if not self.folder.is_dir():
            return False
        with lock_file(self.folder / "server.lock") as descriptor:
            return not try_lock(descriptor, fcntl.LOCK_SH)  # Shared, so that two who ask do not see each other.

    def stop(self) -> bool:
        """Stop the server and wait until it is gone. False if it was not running."""
        if not self.is_running():
            return False
        deadline = time.monotonic() + STOP_SECONDS
        stopping = None
        while self.is_running():
            pid = self._pid()
            if stopping is None and pid is not None:
                stopping = pid
                self._shut_down(pid)
            elif pid not in (None, stopping):
                break  # It stopped, and another process has already started it again.
            if time.monotonic() > deadline:
                raise DatabaseUnavailableError(f"The database (pid {stopping}) did not stop.{self.diagnosis()}")
            time.sleep(POLL_SECONDS)
        return True

    def _shut_down(self, pid: int) -> None:
        channel = Channel()
        with channel.socket, suppress(OSError):
            try:
                channel.socket.connect(str(self.socket_path))
            except FileNotFoundError:  # It has no socket yet, or a cleaner of /tmp took it.
                os.kill(pid, signal.SIGTERM)
            # Every acknowledged write is on the disk already, so a full disk is no reason to go on running.
            channel.send(("SHUTDOWN", "NOSAVE", "FORCE"), STOP_SECONDS)
            channel.receive()

    def diagnosis(self) -> str:
        """What the disk and the server's log say about a failure, to end a message with."""
        log, text = self.folder / "server.log", ""
        with suppress(OSError):
            disk = os.statvfs(self.folder)
            if disk.f_bavail * disk.f_frsize < NEARLY_FULL_BYTES:
                return f" The disk that holds {self.folder} is full: free some space and try again."
            logged = log.read_text(errors="replace")
            if "failed to load" in logged:
                text += (
                    " FalkorDB needs glibc 2.35 or later, libssl 3, libgomp and libstdc++."
                    " Install them, or set FALKORDB_URL to use a server."
                )
            if "Bad file format" in logged:
                text += " Its log of writes is damaged: see 'A damaged log' in docs/storage.md."
            # A crash report quotes queries, so it stays in the file.
            logged = logged.partition("=== REDIS BUG REPORT")[0]
            lines = [line.partition(" # ")[2] for line in logged.splitlines() if " # " in line]
            lines = [line for line in lines if not line.startswith("WARNING")][-3:]
            text += f" From {log}: " + " | ".join(lines) if lines else f" Its log is {log}."
        return text

    def unusable(self, error: OSError) -> DatabaseUnavailableError:
        return DatabaseUnavailableError(
            f"Cannot use {error.filename or self.folder} for the database: {error.strerror}. QA_HOME names its folder."
        )

    def _make_folders(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.socket_path.parent != self.folder:
            private_temporary_folder()

    def _channel_if_ready(self) -> "Channel | None":
        channel = Channel()
        with suppress(OSError):
            channel.socket.connect(str(self.socket_path))
            channel.send(("PING",), COMMAND_TIMEOUT)
            if channel.receive() == "PONG":  # While it replays its log, the server answers LOADING.
                return channel
        channel.socket.close()
        return None

    def _pid(self) -> int | None:
        """On a full disk the server cannot write it down, and is asked."""
        with suppress(OSError, ValueError):
            return int((self.folder / "server.pid").read_text())
        channel = Channel()
        with channel.socket, suppress(OSError, ValueError):
            channel.socket.connect(str(self.socket_path))
            channel.send(("INFO", "server"), COMMAND_TIMEOUT)
            return int(str(channel.receive()).partition("process_id:")[2].partition("\r")[0])
        return None

    def _start(self, lock: int) -> None:
        (self.folder / "server.pid").unlink(missing_ok=True)
        import subprocess

        try:
            import falkordb_bin
        except ImportError:
            raise DatabaseUnavailableError(
                "There is no embedded FalkorDB for this system (the falkordb-bin package). "
                "Set FALKORDB_URL to a server, such as redis://localhost:6379."
            ) from None
        with suppress(FileNotFoundError):
            (self.folder / "server.log").replace(self.folder / "server.previous.log")
        # A rewrite that was killed leaves its half-written copy of the data.
        for leftover in self.folder.glob("temp-*"):
            leftover.unlink()
        options = {"dir": str(self.folder), "unixsocket": str(self.socket_path), **SERVER_OPTIONS}
        command = [falkordb_bin.get_redis_server()]
        command += [word for name, value in options.items() for word in (f"--{name}", value)]
        command += ["--loadmodule", falkordb_bin.get_falkordb_module()]
        command += [word for option in MODULE_OPTIONS.items() for word in option]
        launch = subprocess.run(
            command,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            pass_fds=[lock],
            start_new_session=True,
            umask=0o077,
            # Redis refuses to start under a locale that is not installed.
            env={**os.environ, "LC_ALL": "C"},
        )
        if launch.returncode:
            said = (launch.stderr + launch.stdout).decode(errors="replace").strip()
            raise DatabaseUnavailableError(f"The database did not start: {said[-500:]}{self.diagnosis()}")


class Channel:
    """One socket to the embedded server.

    It uses hiredis without redis-py, whose import takes longer than a whole `qa hook` and whose bookkeeping takes
    longer than a query.
    """

    def __init__(self) -> None:
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.setblocking(True)  # Whatever default the program has set.
        self._reader = hiredis.Reader(encoding="utf-8", errors="replace", notEnoughData=...)
        self._timeout = 0.0

    def send(self, command: tuple[Argument, ...], timeout: float) -> None:
        if timeout != self._timeout:
            # The kernel keeps the time. `settimeout` would add a call to poll before every send and receive.
            interval = struct.pack("ll", int(timeout), int(timeout % 1 * 1e6))
            for option in (socket.SO_SNDTIMEO, socket.SO_RCVTIMEO):
                self.socket.setsockopt(socket.SOL_SOCKET, option, interval)
            self._timeout = timeout
        self.socket.sendall(hiredis.pack_command(command))  # type: ignore[arg-type]

    def receive(self) -> Any:
        while (reply := self._reader.gets()) is ...:
            data = self.socket.recv(65536)
            if not data:
                raise ConnectionResetError
            self._reader.feed(data)
        return reply


class EmbeddedConnection(Connection):
    may_cap_rows = False

    def __init__(self, server: EmbeddedServer, wait: float) -> None:
        self.server = server
        self.address = str(server.socket_path)
        self._log_folder = str(server.folder / "appendonlydir")
        self._wait = wait
        self._idle: list[Channel] = []
        self._owner = os.getpid()

    def execute(self, *command: Argument, key: str | None = None, timeout: float = COMMAND_TIMEOUT) -> Any:
        """A read is sent again once. A killed server's child can keep its sockets open, so a send proves nothing."""
        try:
            return self._execute(command, timeout)
        except _ServerStoppedError:
            if command[0] not in _READS:
                raise
            self.close()
            return self._execute(command, timeout)

    def _execute(self, command: tuple[Argument, ...], timeout: float) -> Any:
        channel = self._take()
        try:
            try:
                channel.send(command, timeout)
            except BrokenPipeError:
                # The server went away while this channel was idle, so it cannot have run the command.
                channel.socket.close()
                self.close()
                channel = self._take()
                channel.send(command, timeout)
            reply = channel.receive()
        except BaseException as error:
            channel.socket.close()
            if isinstance(error, BlockingIOError):
                raise DatabaseUnavailableError(f"The database did not answer within {timeout:g} s.") from None
            if isinstance(error, OSError):
                raise _ServerStoppedError(f"The database stopped while in use.{self.server.diagnosis()}") from None
            raise
        self._idle.append(channel)
        # A query that fails part-way ends its reply with the error.
        last = reply[-1] if type(reply) is list and reply else reply
        if isinstance(last, hiredis.ReplyError):
            raise ServerError(str(last))
        return reply

    @contextmanager
    def lock(self, name: str, timeout: float) -> Iterator[None]:
        deadline = time.monotonic() + timeout
        with ExitStack() as stack:
            try:
                self.server.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                descriptor = stack.enter_context(lock_file(self.server.folder / f"tenant-{file_name(name)}.lock"))
            except OSError as error:
                raise self.server.unusable(error) from None
            while not try_lock(descriptor):
                if time.monotonic() >= deadline:
                    raise TenantBusyError(name)
                time.sleep(POLL_SECONDS)
            yield
            self.keep_replay_short()

    def lock_folder(self) -> Path:
        return self.server.folder

    def log_position(self) -> object:
        """A write is appended to the newest of the log's "incr" files, and a rewrite begins another."""
        try:
            with os.scandir(self._log_folder) as entries:
                files = [(entry.name, entry.stat()) for entry in entries if ".incr." in entry.name]
        except OSError:
            return None
        return [(name, status.st_size, status.st_mtime_ns) for name, status in files] or None

    def keep_replay_short(self) -> None:
        with suppress(QAError):  # The write itself is done and durable.
            state = self.info("persistence")
            unsaved = int(state["aof_current_size"]) - int(state["aof_base_size"])
            if unsaved > LONGEST_REPLAY_BYTES and state["aof_rewrite_in_progress"] == "0":
                self.execute("BGREWRITEAOF")

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self._idle.pop().socket.close()

    def _take(self) -> Channel:
        if self._owner != os.getpid():  # A forked child must not read its parent's replies.
            self.close()
            self._owner = os.getpid()
        try:
            return self._idle.pop()
        except IndexError:
            with unbudgeted():  # The server may have to start, and read a large graph from the disk.
                return self.server.connect(self._wait)
