"""The server at FALKORDB_URL: on its own, a replica, or any node of a Redis Cluster."""

import os
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import redis
from redis.backoff import NoBackoff
from redis.connection import parse_url
from redis.crc import key_slot
from redis.retry import Retry

from qa_engine.errors import DatabaseUnavailableError, InputError, QAError
from qa_engine.graph.connection import (
    COMMAND_TIMEOUT,
    POLL_SECONDS,
    REWRITE_SECONDS,
    Argument,
    Connection,
    ReadOnlyError,
    ServerError,
    TenantBusyError,
)

CONNECT_SECONDS = 2.0
# A lock outlives a holder that died by this long at most. A living holder renews it.
LEASE_SECONDS = 10.0
MOST_REDIRECTS = 5
# From this version on, a failed write leaves the log sound.
FAILED_WRITES_FIXED = (4, 22, 1)

_SCHEMES = {"falkor": "redis", "falkors": "rediss", "redis": "redis", "rediss": "rediss", "unix": "unix"}
_RENEW = "if redis.call('GET', KEYS[1]) == ARGV[1] then return redis.call('PEXPIRE', KEYS[1], ARGV[2]) end return 0"
_errors = redis.exceptions

Address = tuple[str, int] | None  # None is the server that the URL names


class RemoteConnection(Connection):
    """Sends over redis-py's connections, and follows a cluster's redirections itself.

    redis-py's cluster client sends a command again when a reply is lost, and has one timeout for all commands. Here a
    claim must not run twice, and a read must give up long before a load does.
    """

    def __init__(self, url: str) -> None:
        self._options, self.address = _parse(url)
        self._pools: dict[Address, redis.ConnectionPool] = {}
        self._owners: dict[int, Address] = {}  # by cluster slot, as redirections have taught
        self._known_nodes: list[Address] = [None]
        self._is_cluster: bool | None = None
        self._leases: dict[tuple[int, str], str] = {}

    def execute(self, *command: Argument, key: str | None = None, timeout: float = COMMAND_TIMEOUT) -> Any:
        with self._in_our_terms():
            if key is None or not self._cluster():
                return self._send_to_any(command, timeout)
            slot = key_slot(key.encode())
            try:
                return self._send_to_owner(slot, command, timeout)
            except _NotSentError:
                # A replica may have taken over.
                return self._send_to_owner(slot, command, timeout)

    def execute_everywhere(self, *command: Argument) -> list[Any]:
        with self._in_our_terms():
            if not self._cluster():
                return [self._send_to_any(command, COMMAND_TIMEOUT)]
            return [self._send(address, command, COMMAND_TIMEOUT) for address in self._learn_slots()]

    @contextmanager
    def lock(self, name: str, timeout: float) -> Iterator[None]:
        key, token = _lock_key(name), os.urandom(16).hex()
        deadline = time.monotonic() + timeout
        while not self.execute("SET", key, token, "NX", "PX", int(LEASE_SECONDS * 1000), key=key):
            if time.monotonic() >= deadline:
                raise TenantBusyError(name)
            time.sleep(2 * POLL_SECONDS)
        released = threading.Event()

        def keep_renewing() -> None:
            while not released.wait(LEASE_SECONDS / 5):
                with suppress(QAError):  # The holder finds out at its next write.
                    self._renew(name, token, LEASE_SECONDS)

        holder = (threading.get_ident(), name)
        self._leases[holder] = token
        threading.Thread(target=keep_renewing, daemon=True).start()
        try:
            yield
        finally:
            released.set()
            del self._leases[holder]
            with suppress(QAError):  # It expires by itself.
                self._renew(name, token, 0)

    def check_lock(self, name: str) -> None:
        token = self._leases.get((threading.get_ident(), name))
        if token is not None and not self._renew(name, token, LEASE_SECONDS):
            raise QAError(f"The lock on tenant {name!r} expired while this process was held up. Run the command again.")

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
            if self.execute("CONFIG", "GET", "save", key=key)[1]:
                self._save_snapshot(key)
        except (ServerError, ReadOnlyError) as error:
            raise QAError(f"It is gone from the graph, but the server's files may still hold it. {error}") from None

    def falkordb_version(self) -> str:
        try:
            return super().falkordb_version()
        except (ServerError, ReadOnlyError):  # MODULE is an administrator's command.
            return "unknown"

    def close(self) -> None:
        for pool in list(self._pools.values()):
            pool.disconnect(inuse_connections=False)

    def _renew(self, name: str, token: str, seconds: float) -> bool:
        key = _lock_key(name)
        return bool(self.execute("EVAL", _RENEW, 1, key, token, int(seconds * 1000), key=key))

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

    def _cluster(self) -> bool:
        if self._is_cluster is None:
            greeting = self._send(None, ("HELLO", 2), COMMAND_TIMEOUT)
            self._is_cluster = greeting[greeting.index("mode") + 1] == "cluster"
        return self._is_cluster

    def _learn_slots(self) -> list[Address]:
        """Ask the cluster who owns which slots. Returns its primaries."""
        ranges = self._send_to_any(("CLUSTER", "SLOTS"), COMMAND_TIMEOUT)
        # A node that does not know its own address gives none.
        nodes = [[(host or self._options["host"], port) for host, port, *_ in listed[2:]] for listed in ranges]
        self._owners = {
            slot: owners[0]
            for (first, last, *_), owners in zip(ranges, nodes, strict=True)
            for slot in range(first, last + 1)
        }
        self._known_nodes = list(dict.fromkeys([*(node for owners in nodes for node in owners), None]))
        return list(dict.fromkeys(owners[0] for owners in nodes))

    def _send_to_owner(self, slot: int, command: tuple[Argument, ...], timeout: float) -> Any:
        if slot not in self._owners:
            self._learn_slots()
        address, asking = self._owners.get(slot), False
        for _ in range(MOST_REDIRECTS):
            try:
                return self._send(address, command, timeout, asking)
            except _errors.MovedError as moved:
                address, asking = (moved.host or self._options["host"], moved.port), False
                self._owners[slot] = address
            except _errors.AskError as ask:  # The slot is on its way to another node.
                address, asking = (ask.host or self._options["host"], ask.port), True
            except (_errors.ConnectionError, _errors.TimeoutError):
                self._owners.pop(slot, None)
                raise
        raise _errors.ClusterDownError("the nodes disagree on who holds the tenant")

    def _send_to_any(self, command: tuple[Argument, ...], timeout: float) -> Any:
        *others, last = self._known_nodes
        for address in others:
            with suppress(_NotSentError):
                return self._send(address, command, timeout)
        return self._send(last, command, timeout)

    def _send(self, address: Address, command: tuple[Argument, ...], timeout: float, asking: bool = False) -> Any:
        if address not in self._pools:
            place: dict[str, Any] = {"host": address[0], "port": address[1]} if address else {}
            self._pools.setdefault(address, redis.ConnectionPool(**self._options | place))
        pool = self._pools[address]
        try:
            connection = pool.get_connection()  # Reconnects one that the server has closed.
        except _errors.AuthenticationError:
            raise
        except (_errors.ConnectionError, _errors.TimeoutError) as error:
            raise _NotSentError(str(error)) from None
        try:
            for words in (("ASKING",), command) if asking else (command,):
                connection.send_command(*words)  # type: ignore[no-untyped-call]
                reply = connection.read_response(timeout=timeout)
        finally:
            pool.release(connection)
        # A query that fails part-way ends its reply with the error.
        if type(reply) is list and reply and isinstance(reply[-1], _errors.ResponseError):
            raise reply[-1]
        return reply

    @contextmanager
    def _in_our_terms(self) -> Iterator[None]:
        """No redis-py error leaves this module, and no message holds the password."""
        try:
            yield
        except _errors.AuthenticationError:
            raise DatabaseUnavailableError(
                f"The database at {self.address} did not accept the user name and password in FALKORDB_URL."
            ) from None
        except (_errors.RedisError, OSError) as error:
            raise self._translated(error) from None

    def _translated(self, error: Exception) -> QAError:
        said = str(error)
        if password := self._options.get("password"):
            said = said.replace(password, "***")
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


class _NotSentError(redis.ConnectionError):
    """No connection could be made, so the command is safe to send elsewhere."""


def _lock_key(name: str) -> str:
    return f"qa:{{{name}}}:lock"


def _parse(url: str) -> tuple[dict[str, Any], str]:
    """redis-py's options for the URL, and its address without the credentials. No error quotes the URL."""
    scheme, separator, rest = url.partition("://")
    try:
        if not separator or scheme.lower() not in _SCHEMES:
            raise ValueError
        url = f"{_SCHEMES[scheme.lower()]}://{rest}"
        parts = urlsplit(url)
        # An unescaped "/", "?" or "#" in a password would make the rest of it look like the address.
        if "@" in parts.path + parts.fragment + parts.query.partition("=")[0] and parts.scheme != "unix":
            raise ValueError
        options: dict[str, Any] = dict(parse_url(url))  # type: ignore[no-untyped-call]
        if parts.scheme == "unix":
            address = f"unix://{unquote(parts.path)}"
        else:
            options.setdefault("host", "localhost")
            address = f"{parts.scheme}://{options['host']}:{options.setdefault('port', 6379)}"
            address += f"/{options['db']}" if options.get("db") else ""
        options = {"socket_connect_timeout": CONNECT_SECONDS, "socket_timeout": COMMAND_TIMEOUT} | options
        options |= {"protocol": 2, "decode_responses": True, "retry": Retry(NoBackoff(), 0), "max_connections": 2**20}
        redis.ConnectionPool(**options).make_connection()  # Refuses an unknown option; connects to nothing.
    except (ValueError, TypeError, _errors.RedisError):
        raise InputError(
            "FALKORDB_URL is not valid. It looks like redis://[user:password@]host:6379, rediss://... for TLS, or "
            "unix:///path/to.sock, with redis-py's options after '?'. Percent-encode any / ? # or @ in a password."
        ) from None
    return options, address
