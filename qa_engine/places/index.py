"""All that the planner asks about a tenant's repositories."""

from collections.abc import Callable
from dataclasses import dataclass

from qa_engine.answer import EvidenceNode
from qa_engine.graph.tenant import Tenant
from qa_engine.places import subjects
from qa_engine.places.families import members_of
from qa_engine.places.fitting import Run
from qa_engine.places.matching import Matches, match_places


@dataclass(frozen=True, slots=True)
class PlaceIndex:
    tenant: Tenant

    def matches(self, question: str, is_ordinary: Callable[[Run], bool]) -> Matches:
        return match_places(self.tenant, question, is_ordinary)

    def is_mentioned(self, words: str) -> bool:
        return subjects.is_mentioned(self.tenant.read, words)

    def decisions_about(self, matter: str) -> list[EvidenceNode]:
        return subjects.decisions_about(self.tenant.read, matter.removeprefix("the "))

    def libraries(self) -> list[EvidenceNode]:
        return subjects.libraries(self.tenant.read)

    def family_label(self, noun: str) -> str | None:
        label, members = members_of(self.tenant.read, noun)
        return label if members else None

    def packages_for(self, purpose: str) -> list[EvidenceNode]:
        return subjects.packages_for(self.tenant.read, purpose)

    def commits_that_did(self, deed: str) -> list[EvidenceNode]:
        return subjects.commits_that_did(self.tenant.read, deed)
