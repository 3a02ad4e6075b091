"""How a question is read in a tenant that holds repositories."""

from collections.abc import Sequence
from functools import partial

from qa_engine.caching import built_once
from qa_engine.forms import Head
from qa_engine.graph.tenant import Tenant
from qa_engine.planner.costs import Cost
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.names import Found
from qa_engine.planner.rules import Tables, extended_tables
from qa_engine.query.lookup import GraphNames
from qa_engine.repositories.reading import attempts, gist_meanings, meanings, plausibility
from qa_engine.repositories.reading.names import Places
from qa_engine.repositories.reading.path_rules import OwnershipRules

MEANINGS = (meanings, gist_meanings)  # of grammar/repository.lark; importing them registers them


@built_once()
def repository_tables() -> Tables:
    return extended_tables("repository")


class Repositories(OwnershipRules):
    def __init__(self, tenant: Tenant, index: GraphNames, lattice: Lattice) -> None:
        self.places = places = Places(tenant, lattice)
        super().__init__(tenant, index, tracked=places.taken)
        self.grammar = repository_tables
        self.first_attempts = (*self.first_attempts, *(partial(attempt, places) for attempt in attempts.FIRST))
        self.late_attempts = tuple(partial(attempt, places) for attempt in attempts.LATE)

    def names(self, wholes: Sequence[Found]) -> list[Found]:
        return self.places.beside(wholes)

    def allows(self, head: Head, cost: Cost) -> bool:
        return plausibility.allows(self.places, head, cost)

    def preferred(self, readings: Sequence[Head]) -> list[Head]:
        return plausibility.preferred(self.places, readings)
