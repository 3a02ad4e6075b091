"""The planner's dialects for tenants that hold code: the names, rules and attempts that a schema cannot give."""

from collections.abc import Callable
from functools import partial

from qa_engine.graph.tenant import Tenant
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.planner import Dialect
from qa_engine.query.lookup import GraphNames
from qa_engine.repositories.reading.path_rules import OwnershipRules
from qa_engine.schema import Schema


def dialect_of(tenant: Tenant, index: GraphNames, schema: Schema) -> Callable[[Lattice], Dialect]:
    if not schema.has_repositories:
        return lambda lattice: OwnershipRules(tenant, index)
    from qa_engine.repositories.reading.dialect import Repositories  # other tenants are spared its start-up

    return partial(Repositories, tenant, index)
