"""What a write tells its caller besides its result: that a secret was masked, or that it made the tenant."""

from collections.abc import Iterable
from typing import TypeVar, overload

from msgspec import Struct

from qa_engine.graph.database import Tenant
from qa_engine.masking import mask_secrets
from qa_engine.workspace.base import Workspace


class Noted(Struct, kw_only=True):
    """In the reply to a write, `masked` says that a secret was replaced, and `new_tenant` that it made the tenant."""

    masked: bool = False
    new_tenant: bool = False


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
        return reply
