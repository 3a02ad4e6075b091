"""The repositories of a tenant, as they were when imported."""

from collections.abc import Sequence

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.graph.tenant import Tenant
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.query.statements import Statements

_CHECKOUTS = (
    "MATCH (n:Project) WHERE n.head IS NOT NULL "
    f"RETURN n.repository, n.head, n.head_date, n.shallow, [{NODE_COLUMNS}] ORDER BY n._id"
)


class Checkout(msgspec.Struct, frozen=True):
    name: str
    head: str
    date: str | None  # of its newest commit
    shallow: bool  # its oldest commits are missing
    node: EvidenceNode


def checkouts_of(statements: Statements) -> Sequence[Checkout]:
    return statements.tenant.kept(_checkouts)


def _checkouts(tenant: Tenant) -> Sequence[Checkout]:
    rows = tenant.read(_CHECKOUTS)
    return [Checkout(name, head, day, bool(shallow), evidence_node(*node)) for name, head, day, shallow, node in rows]


def boundaries(tenant: Tenant) -> dict[str, str]:
    return dict(tenant.read("MATCH (c:Commit) WHERE c.boundary RETURN c.repository, max(c.sequence)"))
