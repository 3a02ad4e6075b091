"""Reads that are kept, as an answer shows the statements behind it."""

import re
from dataclasses import dataclass
from typing import Any

from qa_engine.graph.database import Tenant
from qa_engine.graph.server.cypher import Parameters
from qa_engine.graph.storage.names import Names


class Trace:
    def __init__(self) -> None:
        self._statements: list[str] = []
        self.parameters: dict[str, Any] = {}

    @property
    def cypher(self) -> str:
        return ";\n".join(self._statements)

    def of(self, tenant: Tenant) -> "Traced":
        return Traced(self, tenant)

    def read(self, tenant: Tenant, cypher: str, parameters: dict[str, Any]) -> list[list[Any]]:
        rows = tenant.read(cypher, parameters)
        for name, value in parameters.items():
            shown = name
            # An answer has one set of parameters, so a name that comes again with another value is numbered.
            if self.parameters.get(name, value) != value:
                shown = f"{name}_{len(self._statements) + 1}"
                cypher = re.sub(rf"\${name}\b", f"${shown}", cypher)
            self.parameters[shown] = value
        self._statements.append(cypher)
        return rows


@dataclass(frozen=True)
class Traced:
    """A tenant as the search reads it."""

    trace: Trace
    tenant: Tenant

    @property
    def names(self) -> Names:
        return self.tenant.names

    def read(self, cypher: str, params: Parameters | None = None, /) -> list[list[Any]]:
        return self.trace.read(self.tenant, cypher, dict(params or {}))
