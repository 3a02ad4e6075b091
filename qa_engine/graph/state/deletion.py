"""Deleting a tenant for good. Each step may be run again, so a deletion that was cut off is completed by the next."""

from contextlib import suppress
from dataclasses import dataclass

from qa_engine.errors import UnknownTenantError
from qa_engine.graph.server.connection import NotPermittedToEraseError
from qa_engine.graph.state.tokens import Tokens, UnansweredReport
from qa_engine.graph.tenant import Tenant
from qa_engine.graph.writing.staging import delete_stages


@dataclass
class Deletion:
    nodes: int
    edges: int
    tokens: int
    not_erased: str = ""  # why the server's files may still hold its text


def delete_tenant(tenant: Tenant) -> Deletion | None:
    """None if there is no such tenant."""
    deletion = None
    with tenant.locked():
        delete_stages(tenant.graph)
        with suppress(UnknownTenantError):
            size, tokens = tenant.size(), Tokens(tenant.graph)
            # Tokens go first, so that none outlives the tenant to open a later one of that name.
            revoked = [tokens.revoke(token.id) for token in tokens.all() if token.tenant == tenant.name]
            UnansweredReport(tenant.graph, tenant.name).clear()
            tenant.graph.delete()
            deletion = Deletion(*size, len(revoked))
    try:
        tenant.graph.connection.erase_history(tenant.graph.key)
    except NotPermittedToEraseError as error:
        if deletion is None:
            raise
        deletion.not_erased = str(error)
    return deletion
