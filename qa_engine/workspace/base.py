"""What every operation on memory or lessons starts from: a tenant, an author and a clock."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime

from qa_engine.errors import InputError, UnknownTenantError
from qa_engine.graph.database import GLOBAL_TENANT, Database, Tenant, tenant_name
from qa_engine.graph.records import Edge, Node
from qa_engine.naming import node_key
from qa_engine.workspace.authors import Author

REPEATS_KEPT = 20


def new_id(label: str) -> str:
    """Random, so that the id of something forgotten says nothing of its text."""
    return f"{label.lower()}:{os.urandom(6).hex()}"


def keys_of(ids: Iterable[str]) -> list[str]:
    return [node_key(node_id) for node_id in ids]


def require_node(tenant: Tenant, node_id: str, label: str) -> Node:
    node = tenant.nodes([node_id]).get(node_id)
    if node is None or label not in node.labels:
        raise InputError(f"tenant {tenant.name!r} has no {label.lower()} with the id {node_id!r}")
    return node


def as_repeat(tenant: Tenant, act: Edge) -> Edge:
    """A session has one edge of a kind to a node, so doing the same again is noted on that edge."""
    first = tenant.edges([act.key]).get(act.key)
    if first is not None:
        repeat = " ".join(filter(None, (act.properties["at"], act.properties.get("source"))))
        act.properties = {"repeats": [*first.properties.get("repeats", []), repeat][-REPEATS_KEPT:]}
    return act


@dataclass(frozen=True)
class Workspace:
    database: Database
    requested_tenant: str | None
    author: Author
    clock: Callable[[], datetime]
    sees_all_tenants: bool = True  # the holder of one tenant's token must not learn the others' names

    @property
    def tenant_name(self) -> str:
        return tenant_name(self.requested_tenant)

    def readable(self) -> Tenant | None:
        """None before the first write: an agent's first act in a project is to look."""
        try:
            return self.database.tenant(self.requested_tenant)
        except UnknownTenantError:
            return None

    @property
    def absence(self) -> str:
        """Why there is nothing to read, which may be that the caller forgot to name a tenant."""
        hint = "" if self.requested_tenant else " Name another with --tenant or QA_TENANT."
        return f"There is no tenant {self.tenant_name!r} yet.{hint}"

    def with_global(self, include_global: bool = True) -> list[Tenant]:
        own = self.readable()
        tenants = [own] if own else []
        shared = self.database.handle(GLOBAL_TENANT)
        if include_global and (own is None or own.name != GLOBAL_TENANT) and shared.graph.exists():
            tenants.append(self.database.tenant(GLOBAL_TENANT))
        return tenants

    def writable(self, *, create: bool = False) -> Tenant:
        """Pass `create` only for a write that needs nothing to be there, so that a refused one leaves no tenant."""
        tenant = self.database.tenant(self.requested_tenant, create=create)
        if not tenant.info().schema.has_memory:
            raise InputError(
                f"tenant {tenant.name!r} cannot hold memories, as its schema defines a label that memory uses "
                "(such as Memory, Agent, Session, Plan or Task); use another tenant"
            )
        return tenant

    def write(self, tenant: Tenant, now: datetime, nodes: Iterable[Node], edges: Iterable[Edge]) -> None:
        """One atomic statement, which also records the author's session."""
        author_nodes, author_edges = self.author.records(now)
        tenant.apply(nodes=[*nodes, *author_nodes], edges=[*edges, *author_edges])
