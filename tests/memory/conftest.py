from datetime import UTC, datetime, timedelta

import pytest

from qa_engine.graph.records import Edge, Node
from qa_engine.memory import MemoryStore


class Clock:
    """Moves one second at each look, and as far as a test tells it to."""

    def __init__(self):
        self.now = datetime(2026, 3, 2, 12, tzinfo=UTC)

    def __call__(self):
        self.advance(seconds=1)
        return self.now

    def advance(self, **span):
        self.now += timedelta(**span)


@pytest.fixture(autouse=True)
def _no_default_author(monkeypatch):
    monkeypatch.delenv("QA_AGENT", raising=False)
    monkeypatch.delenv("QA_SESSION", raising=False)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def agent(database, tenant, clock):
    """Gives the tenant's memory as the named agent."""
    return lambda name, **more: MemoryStore(database, tenant.name, agent=name, clock=clock, **more)


@pytest.fixture
def memory(agent):
    return agent("researcher", session="s1")


@pytest.fixture
def company(tenant):
    tenant.apply(
        nodes=[
            Node("p:beacon", ("Project",), {"name": "Beacon", "aliases": ["Lighthouse"]}),
            Node("p:atlas", ("Project",), {"name": "Atlas", "launch": "2025-05-01"}),
            Node("p:billing-v2", ("Project",), {"name": "Billing API v2"}),
            Node("t:12", ("Ticket",), {"name": "Refunds are slow", "aliases": ["PAY-12"]}),
            Node("u:ines", ("Person",), {"name": "Inês Prado"}),
            Node("u:sam-1", ("Person",), {"name": "Sam Roe"}),
            Node("u:sam-2", ("Person",), {"name": "Sam Roe"}),
            Node("topic:go", ("Topic",), {"name": "Go"}),
        ],
        edges=[Edge("u:ines", "OWNS", "p:beacon")],
    )
    return tenant


@pytest.fixture
def texts(tenant):
    """The texts of an answer, once its evidence is known to be stored edges that all hang together with the item."""

    def checked(answer):
        assert (answer.status == "answered") == bool(answer.answers)
        for item in answer.answers:
            keys = [(edge.start, edge.type, edge.end) for edge in item.evidence.edges]
            if not (item.details or {}).get("global"):
                assert set(tenant.edges(keys)) == set(keys)
            reached = {item.id}
            for _ in keys:
                reached |= {end for start, _, stop in keys if {start, stop} & reached for end in (start, stop)}
            assert reached == {node.id for node in item.evidence.nodes}
        return [item.name for item in answer.answers]

    return checked
