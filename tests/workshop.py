"""A small synthetic organisation, written out so that each expected answer can be checked by eye."""

from datetime import date
from pathlib import Path

import pytest

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.schema import read_schema

TODAY = date(2026, 12, 1)

NODES = {
    "Person": {
        "ada": {"name": "Ada Quill", "title": "Staff Engineer", "location": "Lisbon", "joined": "2019-03-04"},
        "bo": {
            "name": "Bo Marsh",
            "title": "Engineer",
            "location": "Oslo",
            "joined": "2023-06-12",
            "aliases": ["bmarsh"],
        },
        "cy": {"name": "Cy Renner", "title": "Designer", "location": "Lisbon", "joined": "2026-02-02"},
        "dita": {"name": "Dita Vance", "title": "Director", "location": "Oslo", "joined": "2018-01-08"},
        "eli-a": {"name": "Eli Arden", "title": "Engineer", "joined": "2025-09-01"},
        "eli-b": {"name": "Eli Brook", "location": "Lisbon"},
    },
    "Team": {"kiln": {"name": "Kiln Works", "description": "Runs the furnaces"}, "loom": {"name": "Loom"}},
    "Project": {
        "bellows": {"name": "Bellows", "status": "active", "launch": "2021-05-01", "description": "Pumps the air"},
        "anvil": {"name": "Anvil Service", "status": "active", "launch": "2020-02-10"},
        "tongs": {"name": "Tongs", "status": "paused", "launch": "2024-11-20"},
        "forge": {"name": "Forge API v2", "status": "planned"},
    },
    "Decision": {
        "coal": {
            "name": "Use charcoal for heating",
            "status": "superseded",
            "date": "2020-01-15",
            "rationale": "It was cheap",
        },
        "gas": {
            "name": "Switch to propane burners",
            "status": "superseded",
            "date": "2023-04-02",
            "rationale": "It is clean",
        },
        "coil": {
            "name": "Adopt induction coils",
            "status": "accepted",
            "date": "2025-08-19",
            "rationale": "It is quick",
        },
        "lead": {"name": "Cast with pewter", "status": "rejected", "date": "2025-01-07", "rationale": "It is too soft"},
        "oak": {
            "name": "Use walnut instead of birch",
            "status": "accepted",
            "date": "2026-11-03",
            "rationale": "It lasts",
        },
    },
    "Document": {
        "run": {"name": "Cold start runbook", "kind": "runbook", "date": "2024-02-01"},
        "design": {"name": "Coil layout", "kind": "design", "date": "2025-08-01"},
    },
    "Ticket": {
        "k1": {
            "name": "Valve sticks",
            "aliases": ["KLN-1"],
            "status": "open",
            "priority": "critical",
            "created": "2026-01-10",
        },
        "k2": {
            "name": "Replace the gasket",
            "aliases": ["KLN-2"],
            "status": "in_progress",
            "priority": "high",
            "created": "2026-10-05",
        },
        "k3": {
            "name": "Soot in the database",
            "aliases": ["KLN-3"],
            "status": "resolved",
            "priority": "low",
            "created": "2025-03-03",
            "resolved": "2026-11-12",
        },
        "k12": {
            "name": "Handle is loose",
            "aliases": ["KLN-12"],
            "status": "open",
            "priority": "low",
            "created": "2026-11-20",
        },
        "bare": {"name": "Unsorted remark"},
    },
    "ChatThread": {"smoke": {"name": "Smoke on Tuesday", "channel": "#workshop", "date": "2026-03-03"}},
    "Topic": {"heat": {"name": "Metallurgy"}, "glaze": {"name": "Glazing"}},
}
EDGES = """
ada MEMBER_OF kiln, bo MEMBER_OF kiln, eli-a MEMBER_OF kiln, cy MEMBER_OF loom, eli-b MEMBER_OF loom
ada LEADS kiln, cy LEADS loom, bo REPORTS_TO ada, eli-a REPORTS_TO bo, ada REPORTS_TO dita, cy REPORTS_TO dita
kiln OWNS bellows, ada OWNS bellows, kiln OWNS anvil, cy OWNS tongs
ada WORKS_ON bellows, bo WORKS_ON bellows, bo WORKS_ON anvil, cy WORKS_ON anvil
bellows DEPENDS_ON anvil, tongs DEPENDS_ON bellows, forge DEPENDS_ON tongs
bellows HAS_DECISION coal, bellows HAS_DECISION gas, bellows HAS_DECISION coil
anvil HAS_DECISION lead, tongs HAS_DECISION oak
coal MADE_BY dita, gas MADE_BY ada, coil MADE_BY ada, coil MADE_BY bo, lead MADE_BY bo
oak MADE_BY cy
gas SUPERSEDES coal, coil SUPERSEDES gas, coil DOCUMENTED_IN design
bo AUTHORED run, ada AUTHORED design, bo AUTHORED design, run REFERENCES bellows
k1 FOR_PROJECT bellows, k2 FOR_PROJECT bellows, k3 FOR_PROJECT bellows, k12 FOR_PROJECT tongs
k1 ASSIGNED_TO bo, k2 ASSIGNED_TO bo, k3 ASSIGNED_TO ada, k3 RESOLVED_BY cy, k1 BLOCKS k2, k2 BLOCKS k12
smoke DISCUSSES bellows, ada PARTICIPATED_IN smoke, cy PARTICIPATED_IN smoke
coil ABOUT heat, gas ABOUT heat, design ABOUT heat, k3 ABOUT heat, cy DECLARES_EXPERTISE glaze
"""
EDGE_PROPERTIES = {("gas", "coal"): {"reason": "The smoke"}, ("cy", "glaze"): {"level": 0.7}}


def records():
    for label, nodes in NODES.items():
        yield from (Node(key, (label,), dict(properties)) for key, properties in nodes.items())
    for start, kind, end in map(str.split, EDGES.strip().replace("\n", ",").split(",")):
        yield Edge(start, kind, end, dict(EDGE_PROPERTIES.get((start, end), {})))


@pytest.fixture(scope="session")
def workshop(database):
    load_records(database, records(), tenant="workshop", replace=True, synthetic=True)
    yield Engine("workshop", home=database.home)
    database.delete_tenant("workshop")


@pytest.fixture(scope="session")
def ask(workshop):
    return lambda question, **options: workshop.ask(question, today=TODAY, **options)


@pytest.fixture(scope="session")
def found(ask):
    """The ids or values of an answer in its order, or else its status."""

    def items(question, **options):
        answer = ask(question, **options)
        return [x.id or x.value for x in answer.answers] if answer.status == "answered" else answer.status

    return items


@pytest.fixture
def workshop_records():
    return list(records())


# An invented country.
PLACES = [
    ("State", "Norland", {"area": 900, "population": 200_000}),
    ("State", "Ost", {"area": 400, "population": 900_000}),
    ("State", "Sudmark", {"area": 100, "population": 50_000}),
    ("City", "Pell", {"population": 400_000}),
    ("City", "Quay", {"population": 9_000}),
    ("River", "Ost", {"length": 800}),
    ("River", "Rill", {"length": 60}),
    ("Place", "High Tor", {"elevation": 900}),
    ("Place", "Low Knoll", {"elevation": 300}),
]
ROADS = """State:Norland BORDERS State:Ost, State:Ost BORDERS State:Sudmark, City:Pell IN State:Ost,
City:Quay IN State:Ost, City:Quay CAPITAL_OF State:Ost, River:Ost FLOWS_THROUGH State:Norland,
River:Ost FLOWS_THROUGH State:Ost, River:Rill FLOWS_THROUGH State:Ost,
Place:High_Tor IN State:Norland, Place:Low_Knoll IN State:Ost"""


@pytest.fixture(scope="session")
def atlas(database):
    nodes = [
        Node(f"{label}:{name.replace(' ', '_')}", (label,), {"name": name, **more}) for label, name, more in PLACES
    ]
    schema = read_schema(Path(__file__).parents[1] / "benchmark/schemas/geography.toml")
    load_records(database, [*nodes, *(Edge(*x.split()) for x in ROADS.split(","))], tenant="atlas", schema=schema)
    yield Engine("atlas", home=database.home)
    database.delete_tenant("atlas")
