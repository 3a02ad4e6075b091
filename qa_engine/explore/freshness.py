"""When each source of a tenant was last imported. The server's own paths stay out of the reply."""

import msgspec

from qa_engine.answer import Revision
from qa_engine.graph.tenant import Tenant
from qa_engine.importers.remembered import imports_of


class Imported(msgspec.Struct):
    """`name` is a kind and an origin, such as "git:example.org/acme/shop"; `at` is in UTC."""

    name: str
    at: str


class Freshness(msgspec.Struct):
    """The stalest source comes first."""

    sources: list[Imported]
    repositories: list[Revision]


def freshness(tenant: Tenant) -> Freshness:
    latest = {source: each.at for each in imports_of(tenant) for source in each.sources}
    sources = [Imported(name, at) for name, at in sorted(latest.items(), key=lambda pair: pair[::-1])]
    cypher = "MATCH (n:Project) WHERE n.head IS NOT NULL RETURN toString(n.name), toString(n.head), n.head_date"
    rows = tenant.read(cypher) if tenant.info().schema.has_repositories else []
    return Freshness(sources, [Revision(*row) for row in sorted(rows, key=lambda row: row[:2])])
