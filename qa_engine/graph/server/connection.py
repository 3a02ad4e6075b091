"""What the rest of the package needs from a server, embedded or not."""

import time
from abc import ABC, abstractmethod
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from qa_engine.errors import QAError

Argument = str | bytes | int

# Seconds to wait for the reply to a plain command. It is long because one big write holds up the whole server.
COMMAND_TIMEOUT = 30.0
POLL_SECONDS = 0.005
REWRITE_SECONDS = 600.0
_NO_REWRITE = "The database could not rewrite its log, most likely as its disk is full. Free some space and try again."


class ServerError(QAError):
    """The server answered with an error."""

    def __init__(self, reply: str) -> None:
        # A syntax error quotes the query, and with it the user's data.
        self.reply = reply.partition(" errCtx:")[0]
        if self.reply.startswith("MISCONF"):
            super().__init__("The database cannot write to its disk, which may be full. Free some space and try again.")
        else:
            super().__init__(f"The database refused a command: {self.reply}")


class TenantBusyError(QAError):
    """Another writer held a tenant's lock for longer than the caller would wait."""

    def __init__(self, name: str) -> None:
        super().__init__(f"Another process is writing to tenant {name!r}. Try again when it has finished.")


class ReadOnlyError(QAError):
    """The server is a replica, or the user may not write."""


class NotPermittedToEraseError(QAError):
    """The server keeps the commands that rewrite its files to its operator."""


class Connection(ABC):
    """Thread-safe. It connects on first use and again after a failure, and never sends a write twice."""

    address: str
    may_cap_rows = True

    @abstractmethod
    def execute(self, *command: Argument, key: str | None = None, timeout: float = COMMAND_TIMEOUT) -> Any:
        """Run a command, on the node that holds `key` where there are several."""

    def execute_everywhere(self, *command: Argument) -> list[Any]:
        """Run a command on every primary."""
        return [self.execute(*command)]

    @abstractmethod
    def lock(self, name: str, timeout: float) -> AbstractContextManager[None]:
        """A lock among all the server's clients, which a holder that dies gives up. Raises `TenantBusyError`."""

    @abstractmethod
    def lock_folder(self) -> Path:
        """Where this machine's clients of the server keep their lock files."""

    @abstractmethod
    def close(self) -> None: ...

    def info(self, section: str, key: str | None = None) -> dict[str, str]:
        lines = self.execute("INFO", section, key=key).splitlines()
        return {name: value for name, _, value in (line.partition(":") for line in lines)}

    def rewrite_log(self, key: str | None = None) -> None:
        """Replace the server's log of writes, if it keeps one, by a snapshot taken after this call began."""
        deadline = time.monotonic() + REWRITE_SECONDS
        state = self.info("persistence", key)
        if state["aof_enabled"] != "1":
            return
        earlier = int(state["aof_rewrites"])  # Counts starts, and one under way may predate what we wrote.
        while True:
            started = int(state["aof_rewrites"]) - earlier
            busy = "1" in (state["aof_rewrite_in_progress"], state["aof_rewrite_scheduled"])
            if started > busy:
                break
            if time.monotonic() > deadline:
                raise QAError("The database did not finish rewriting its log.")
            if not busy:
                try:
                    self.execute("BGREWRITEAOF", key=key)
                except ServerError as error:
                    if "background rewriting" in error.reply and "in progress" not in error.reply:
                        raise QAError(_NO_REWRITE) from None
                    if "in progress" not in error.reply:
                        raise
            time.sleep(POLL_SECONDS)
            state = self.info("persistence", key)
        if state["aof_last_bgrewrite_status"] != "ok":
            raise QAError(_NO_REWRITE)

    def tidy_log(self, key: str) -> None:
        """Rewrite the log where that only makes the next start quicker."""
        self.rewrite_log(key)

    def erase_history(self, key: str) -> None:
        try:
            self.rewrite_log(key)
        except QAError as error:
            raise QAError(f"It is gone from the graph, but not yet from the database's files. {error}") from None

    def after_failed_write(self, key: str) -> None:  # noqa: B027
        """Make the log safe to replay, where the server's options do not see to that."""

    def keep_replay_short(self) -> None:  # noqa: B027
        """Start a rewrite of a long log, where nobody else looks after the server."""

    def check_lock(self, name: str) -> None:  # noqa: B027
        """Raise if this thread took the lock and has lost it since, where that can happen."""

    def log_position(self) -> object:
        """Something that changes before any write is acknowledged, or None where only the server could tell."""
        return None

    def watched_primary(self) -> str | None:
        """Its host and port, if `address` is that of a Sentinel."""
        return None

    def falkordb_version(self) -> str:
        for module in self.execute("MODULE", "LIST"):
            fields = dict(zip(module[::2], module[1::2], strict=True))
            if fields["name"] == "graph":
                number = int(fields["ver"])
                return f"{number // 10000}.{number // 100 % 100}.{number % 100}"
        return "unknown"
