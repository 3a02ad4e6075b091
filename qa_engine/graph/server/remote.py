"""The server at FALKORDB_URL: on its own, a replica, any node of a Redis Cluster, or a Sentinel."""

import re
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any

import redis
from falkordb.sentinel import Is_Write

from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.graph.server.clients import Client, Target, parse_url
from qa_engine.graph.server.connection import (
    COMMAND_TIMEOUT,
    POLL_SECONDS,
    REWRITE_SECONDS,
    Argument,
    Connection,
    NotPermittedToEraseError,
    ReadOnlyError,
    ServerError,
)
from qa_engine.graph.server.file_locks import private_temporary_folder
from qa_engine.graph.server.leases import Leases

# From this version on, a failed write leaves the log sound.
FAILED_WRITES_FIXED = (4, 22, 1)
# redis-py has one timeout for all of a client's commands, and a read must give up long before a load does.
_TIMEOUTS = (40.0, 600.0)
_errors = redis.exceptions
_LOST = (_errors.ConnectionError, _errors.ClusterDownError, _errors.SlotNotCoveredError)


class RemoteConnection(Connection):
    """The clients' own retries are off. A read is sent again once, after a lost connection; a write never is."""

    def __init__(self, url: str) -> None:
        self._target: Target = parse_url(url)
        self.address = self._target.address
        self._clients: dict[float, Client] = {}
        self._connecting = threading.Lock()
        self._leases = Leases(self)

    def execute(self, *command: Argument, key: str | None = None, timeout: float = COMMAND_TIMEOUT) -> Any:
        with self._in_our_terms():
            client = self._client(timeout)
            try:
                return _sent(client, command, key)
            except _LOST:
                if isinstance(client, redis.RedisCluster):
                    client.nodes_manager.initialize()  # A replica may have taken over.
                if Is_Write(command):
                    raise
                return _sent(client, command, key)

    def execute_everywhere(self, *command: Argument) -> list[Any]:
        with self._in_our_terms():
            client = self._client(COMMAND_TIMEOUT)
            if not isinstance(client, redis.RedisCluster):
                return [self.execute(*command)]
            client.nodes_manager.initialize()
            return [client.get_redis_connection(node).execute_command(*command) for node in client.get_primaries()]  # type: ignore[no-untyped-call]

    def info(self, section: str, key: str | None = None) -> dict[str, str]:
        return {name: str(value) for name, value in self.execute("INFO", section, key=key).items()}

    def lock(self, name: str, timeout: float) -> AbstractContextManager[None]:
        return self._leases.held(name, timeout)

    def check_lock(self, name: str) -> None:
        self._leases.check(name)

    def lock_folder(self) -> Path:
        return private_temporary_folder()

    def tidy_log(self, key: str) -> None:
        with suppress(ServerError, ReadOnlyError):  # A managed server may keep BGREWRITEAOF to itself.
            self.rewrite_log(key)

    def after_failed_write(self, key: str) -> None:
        with suppress(QAError, ValueError):
            if tuple(map(int, self.falkordb_version().split("."))) < FAILED_WRITES_FIXED:
                self.rewrite_log(key)

    def erase_history(self, key: str) -> None:
        try:
            telemetry = f"telemetry{{{key}}}"
            self.execute("DEL", telemetry, key=telemetry)
            self.execute("SLOWLOG", "RESET", key=key)
            self.rewrite_log(key)
            if self._takes_snapshots(key):
                self._save_snapshot(key)
        except (ServerError, ReadOnlyError) as error:
            said = f"It is gone from the graph, but the server's files may still hold it. {error}"
            raise NotPermittedToEraseError(said) from None

    def watched_primary(self) -> str | None:
        with self._in_our_terms():
            pool = getattr(self._client(COMMAND_TIMEOUT), "connection_pool", None)
            if not isinstance(pool, redis.SentinelConnectionPool):
                return None
            host, port = pool.get_master_address()  # type: ignore[no-untyped-call]
            return f"{host}:{port}"

    def falkordb_version(self) -> str:
        try:
            return super().falkordb_version()
        except (ServerError, ReadOnlyError):  # MODULE is an administrator's command.
            return "unknown"

    def close(self) -> None:
        for client in list(self._clients.values()):
            if isinstance(client, redis.RedisCluster):
                nodes = [node.redis_connection for node in client.get_nodes() if node.redis_connection]  # type: ignore[no-untyped-call]
            else:
                nodes = [client]
            for node in nodes:
                node.connection_pool.disconnect(inuse_connections=False)

    def _client(self, timeout: float) -> Client:
        timeout = next((longer for longer in _TIMEOUTS if timeout <= longer), _TIMEOUTS[-1])
        if timeout not in self._clients:
            client = self._target.connect(timeout)
            with self._connecting:
                self._clients.setdefault(timeout, client)
        return self._clients[timeout]

    def _takes_snapshots(self, key: str) -> bool:
        """Where this user may not ask, as on FalkorDB Cloud, snapshots are the operator's, like any other backup."""
        try:
            return bool(self.execute("CONFIG", "GET", "save", key=key)[1])
        except ReadOnlyError:
            return False

    def _save_snapshot(self, key: str) -> None:
        deadline = time.monotonic() + REWRITE_SECONDS
        for then_save in (True, False):
            while (state := self.info("persistence", key))["rdb_bgsave_in_progress"] == "1":
                if time.monotonic() > deadline:
                    raise ServerError("its snapshot did not finish")
                time.sleep(POLL_SECONDS)
            if then_save:
                self.execute("BGSAVE", key=key)
        if state["rdb_last_bgsave_status"] != "ok":
            raise ServerError("its snapshot failed")

    @contextmanager
    def _in_our_terms(self) -> Iterator[None]:
        """No redis-py error leaves this module, and no message holds the password."""
        try:
            yield
        except _errors.AuthenticationError:
            raise DatabaseUnavailableError(
                f"The database at {self.address} did not accept the user name and password in FALKORDB_URL."
            ) from None
        except (_errors.RedisError, _errors.RedisClusterException, OSError) as error:
            raise self._translated(error) from None

    def _translated(self, error: Exception) -> QAError:
        said = self._target.without_passwords(str(error))
        if isinstance(error, _errors.ReadOnlyError):
            return ReadOnlyError(f"The database at {self.address} is a read-only replica. Write to its primary.")
        if isinstance(error, _errors.NoPermissionError):
            return ReadOnlyError(f"The database at {self.address} does not permit this: {said}")
        away = (_errors.ClusterDownError, _errors.TryAgainError, _errors.MasterDownError)
        if isinstance(error, away) or not isinstance(error, _errors.ResponseError):
            return DatabaseUnavailableError(f"The database at {self.address} is not available: {said}")
        if re.match(r"unknown command .?GRAPH", said):
            return DatabaseUnavailableError(f"The server at {self.address} is Redis without the FalkorDB module.")
        # The failure's own text is matched, and a short password may be a part of any word.
        return ServerError(str(error) if "unknown command" not in said else said.partition(", with args")[0])


def _sent(client: Client, command: tuple[Argument, ...], key: str | None) -> Any:
    options = {}
    if isinstance(client, redis.RedisCluster):
        # Given its node, the client follows redirections but sends nothing twice.
        options["target_nodes"] = client.get_node_from_key(key or "")  # type: ignore[no-untyped-call]
    reply = client.execute_command(*command, **options)  # type: ignore[no-untyped-call]
    # A query that fails part-way ends its reply with the error.
    if type(reply) is list and reply and isinstance(reply[-1], _errors.ResponseError):
        raise reply[-1]
    return reply
