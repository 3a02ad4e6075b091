"""What a write tells its caller besides its result: that a secret was masked, or that it made the tenant."""

from collections.abc import Iterable
from typing import TypeVar, overload

from msgspec import Struct, field

from qa_engine.graph.database import DEFAULT_TENANT, GLOBAL_TENANT, Database, Tenant
from qa_engine.masking import mask_secrets
from qa_engine.workspace.base import Workspace

MOST_NEAR = 3


class Noted(Struct, kw_only=True):
    """In the reply to a write, `masked` says that a secret was replaced, and `new_tenant` that it made the tenant.

    `near_tenants` then lists those that may have been meant.
    """

    masked: bool = False
    new_tenant: bool = False
    near_tenants: list[str] = field(default_factory=list)


Reply = TypeVar("Reply", bound=Noted)


class Receipt:
    """One write. Every text that it stores goes through `mask` first."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._masked = workspace.author.masked
        self._new_tenant = False

    @overload
    def mask(self, text: str, known: Iterable[str] = ()) -> str: ...
    @overload
    def mask(self, text: None, known: Iterable[str] = ()) -> None: ...
    def mask(self, text: str | None, known: Iterable[str] = ()) -> str | None:
        safe = text and mask_secrets(text, known)
        self._masked |= safe != text
        return safe

    def tenant(self, *, create: bool = False) -> Tenant:
        workspace = self._workspace
        self._new_tenant = create and not workspace.database.handle(workspace.tenant_name).graph.exists()
        return workspace.writable(create=create)

    def on(self, reply: Reply) -> Reply:
        reply.masked, reply.new_tenant = self._masked, self._new_tenant
        if self._new_tenant and self._workspace.sees_all_tenants:
            reply.near_tenants = tenants_near(self._workspace.database, self._workspace.tenant_name)
        return reply


def tenants_near(database: Database, name: str) -> list[str]:
    """A mistyped tenant, or none, would otherwise be written where nobody reads."""
    from difflib import get_close_matches

    others = {each.lower(): each for each in database.tenant_names() if each != name}
    near = get_close_matches(name.lower(), others, n=1) or [x for x in others if name.lower() in x or x in name.lower()]
    if name == DEFAULT_TENANT:  # Reads fell back to the only tenant until now.
        near = [each for each in others if each != GLOBAL_TENANT]
    return [others[each] for each in near[:MOST_NEAR]]
