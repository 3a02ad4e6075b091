"""The database: the embedded server or the one at FALKORDB_URL, and the tenants in it."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qa_engine.errors import InputError, UnknownTenantError
from qa_engine.graph.server.connection import Connection
from qa_engine.graph.server.embedded import EmbeddedConnection, EmbeddedServer, default_home
from qa_engine.graph.state.store import Store, store_names
from qa_engine.graph.storage.meta import FORMAT_VERSION, TenantInfo, read_format
from qa_engine.graph.tenant import Tenant
from qa_engine.schema import parse_schema

if TYPE_CHECKING:
    from qa_engine.graph.state.deletion import Deletion

__all__ = ["Database", "Tenant", "TenantInfo", "tenant_name"]

DEFAULT_TENANT = "default"
# Holds the memories that every project shares, so it is not what a read with no --tenant means.
GLOBAL_TENANT = "global"
_TENANT_NAME = r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}"


def tenant_name(name: str | None = None) -> str:
    """The tenant that a write goes to: `name`, else QA_TENANT, else "default"."""
    name = name if name is not None else os.environ.get("QA_TENANT") or DEFAULT_TENANT
    if not re.fullmatch(_TENANT_NAME, name):
        raise InputError(
            f"{name[:80]!r} cannot name a tenant. Use up to 64 letters, digits, '.', '_' and '-', "
            "starting with a letter or a digit."
        )
    return name


class Database:
    """Thread-safe, and connects on first use.

    `wait` is how many seconds to wait for the embedded server to start, or for another writer to finish.
    """

    def __init__(self, url: str | None = None, home: str | Path | None = None, *, wait: float = 120.0) -> None:
        # A folder given in code is not overridden by the environment.
        url = url or (os.environ.get("FALKORDB_URL", "").strip() if home is None else None)
        self.home = Path(os.path.realpath(Path(home or default_home()).expanduser()))
        self.embedded = not url
        self._wait = wait
        self._server = EmbeddedServer(self.home)
        self._handles: dict[str, Tenant] = {}
        self.connection: Connection
        if url:
            from qa_engine.graph.server.remote import RemoteConnection

            self.connection = RemoteConnection(url)
        else:
            self.connection = EmbeddedConnection(self._server, wait)

    def tenant(self, name: str | None = None, *, create: bool = False) -> Tenant:
        """With no name and no QA_TENANT this is "default"; a read falls back to the only tenant there is."""
        if name is None and not create and not os.environ.get("QA_TENANT"):
            name = self._tenant_for_reading()
        elif name in self._handles and not create:
            return self._handles[name]
        tenant = self.handle(name)
        if create and not tenant.graph.exists():
            from qa_engine.graph.writing.staging import staged

            with tenant.locked():
                if not tenant.graph.exists():
                    with staged(tenant.graph, parse_schema("", "the built-in schema")):
                        pass
        if tenant.name not in self._handles:
            try:
                if read_format(tenant.graph) < FORMAT_VERSION:
                    tenant.info()  # Migrates it.
            except UnknownTenantError as error:
                raise UnknownTenantError(f"{error} {_tenants_hint(self.tenant_names())}") from None
        return self._handles.setdefault(tenant.name, tenant)

    def handle(self, name: str | None = None) -> Tenant:
        """A tenant that need not exist, for code that creates, replaces or deletes it."""
        name = tenant_name(name)
        return self._handles.get(name) or Tenant(self.connection, name, self._wait)

    def tenant_names(self) -> list[str]:
        keys = (key for listed in self.connection.execute_everywhere("GRAPH.LIST") for key in listed)
        return sorted({found[1] for key in keys if (found := re.fullmatch(rf"qa:\{{({_TENANT_NAME})\}}", key))})

    def delete_tenant(self, name: str) -> "Deletion":
        """Delete its graph, tokens and report for good, from the server's log too.

        The log is rewritten even if there is no such tenant, which completes a deletion that was cut off.
        """
        from qa_engine.graph.state.deletion import delete_tenant

        tenant = self.handle(name)
        self._handles.pop(tenant.name, None)
        if (deletion := delete_tenant(tenant)) is None:
            raise UnknownTenantError(
                f"{tenant.graph.missing()} Anything that an earlier deletion left of it is now erased. "
                f"{_tenants_hint(self.tenant_names())}"
            )
        return deletion

    def store(self, name: str) -> Store:
        return Store(self.connection, name)

    def store_names(self) -> list[str]:
        return store_names(self.connection)

    def ping(self) -> None:
        self.connection.execute_everywhere("PING")

    def status(self) -> dict[str, Any]:
        server = self.connection.info("server")
        replica = self.connection.info("replication").get("role") == "slave"
        cluster = "cluster" in (server.get("redis_mode"), server.get("server_mode"))
        primary = self.connection.watched_primary()
        described: dict[str, Any] = {
            "backend": "falkordb",
            "version": self.connection.falkordb_version(),
            "embedded": self.embedded,
            "address": self.connection.address,
            "mode": "cluster" if cluster else "replica" if replica else "standalone",
        }
        if self.embedded:
            return described | {"pid": int(server["process_id"]), "home": str(self.home)}
        return described | {"mode": "sentinel", "primary": primary} if primary else described

    def stop(self) -> bool:
        """Stop the embedded server, whose writes are all on the disk already. False if it was not running."""
        if not self.embedded:
            raise InputError("FALKORDB_URL is set, and qa stops only the embedded database. Unset it to stop that.")
        self.close()
        return self._server.stop()

    def close(self) -> None:
        """Close this process's connections. The server goes on running."""
        self.connection.close()

    def passed_over(self, name: str | None) -> list[str]:
        """The other tenants, where a read that names none falls back on "default"."""
        names = [] if name is not None or os.environ.get("QA_TENANT") else self.tenant_names()
        return [x for x in names if x not in (DEFAULT_TENANT, GLOBAL_TENANT)] if DEFAULT_TENANT in names else []

    def _tenant_for_reading(self) -> str:
        names = self.tenant_names()
        if DEFAULT_TENANT in names:
            return DEFAULT_TENANT
        candidates = [name for name in names if name != GLOBAL_TENANT] or names
        if len(candidates) == 1:
            return candidates[0]
        hint = _tenants_hint(names)
        raise UnknownTenantError(f"Choose a tenant with --tenant or QA_TENANT. {hint}" if names else hint)


def _tenants_hint(names: list[str]) -> str:
    if not names:
        return "The database is empty: run `qa demo`, `qa import PATH` or `qa load FILE`."
    return f"The tenants are {', '.join(names[:20])}{', ...' if len(names) > 20 else ''}."
