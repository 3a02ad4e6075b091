"""The planner's dialects for tenants that hold code: the names, rules and attempts that a schema cannot give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from qa_engine.graph.storage.meta import TenantInfo, categories
from qa_engine.graph.tenant import Tenant
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.planner import Dialect
from qa_engine.query.lookup import GraphNames
from qa_engine.repositories.reading.path_rules import OwnershipRules
from qa_engine.schema import Schema
from qa_engine.schema.loader import without_repositories

_CATEGORIES = (("File", "language"), ("Project", "ecosystem"), ("Rule", "dialect"))


def as_asked(tenant: Tenant) -> TenantInfo:
    """The words for files, commits and packages count only in a tenant that holds some."""
    info = tenant.info()
    if any(info.values.get(category) for category in _CATEGORIES):
        return info
    schema = without_repositories(info.schema)
    return replace(info, schema=schema, values={key: info.values[key] for key in categories(schema)})


def dialect_of(tenant: Tenant, index: GraphNames, schema: Schema) -> Callable[[Lattice], Dialect]:
    if not schema.has_repositories:
        return lambda lattice: OwnershipRules(tenant, index)
    from qa_engine.repositories.reading.dialect import Repositories  # other tenants are spared its start-up

    return partial(Repositories, tenant, index)
