"""A replacement says what it removed, asks first on a terminal, and can keep memories."""

import os
import pty
import subprocess
import sys

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.graph.files.replacing import Removed
from qa_engine.graph.records import Edge, Node


@pytest.fixture
def engine(database, tenant_name, small, graph_file):
    engine = Engine(tenant_name, home=database.home)
    engine.load(graph_file(small))
    memory = engine.memory(agent="tester", session="one")
    memory.remember("Ledger rounds to even cents", about=["Ledger", "Rounding"], key="rounding")
    memory.remember("Kafka keeps seven days", about=["Kafka"])
    return engine


@pytest.fixture
def without_kafka(small, graph_file):
    return graph_file([line for line in small if "kafka" not in str(line)], "less.jsonl")


def test_what_went_is_counted_by_kind(engine, without_kafka):
    report = engine.load(without_kafka, replace=True)
    assert report.removed.nodes == {"Memory": 2, "Topic": 2, "Agent": 1, "Session": 1}
    assert (report.removed.of_memory, report.changes.nodes_removed) == (4, 6)
    assert "KNOWS_ABOUT" not in report.removed.edges
    assert engine.load(without_kafka, replace=True).removed == Removed()


def test_overwritten_properties_are_counted(engine, database, tenant_name, small, graph_file):
    database.tenant(tenant_name).apply(
        [Node("ada", ("Person",), {"title": "Fellow"})], [Edge("ada", "OWNS", "ledger", {"source": "me"})]
    )
    report = engine.load(graph_file(small), replace=True, keep_memories=True)
    assert report.removed == Removed(overwritten={"Person": 1, "OWNS": 1})


def test_memories_stay_with_their_edges_to_what_stays(engine, without_kafka):
    report = engine.load(without_kafka, replace=True, keep_memories=True)
    assert report.removed == Removed({"Topic": 1}, {"ABOUT": 2})
    assert "even cents" in engine.ask("What do we remember about Ledger?").text
    assert "even cents" in engine.ask("What do we remember about Rounding?").text
    assert engine.memory().recall("seven days").total == 1


def test_a_kept_memory_wins_over_its_older_copy_in_the_file(engine, database, tenant_name, exported, tmp_path):
    (tmp_path / "old.jsonl").write_bytes(exported(database.tenant(tenant_name)))
    engine.memory().remember("Ledger rounds up", key="rounding")
    before = exported(database.tenant(tenant_name)).splitlines()
    assert not engine.load(tmp_path / "old.jsonl", replace=True, keep_memories=True).removed
    assert exported(database.tenant(tenant_name)).splitlines() == before


def test_memories_are_not_dropped_for_a_schema_that_cannot_hold_them(engine, graph_file, line, tmp_path):
    (tmp_path / "own.toml").write_text('[labels.Memory]\nnouns = ["chip"]\n')
    with pytest.raises(InputError, match="cannot be kept"):
        engine.load(
            graph_file([line.node("ram", "Memory")]), schema=tmp_path / "own.toml", replace=True, keep_memories=True
        )
    assert engine.memory().recall("seven days").total == 1


def test_a_terminal_is_asked_first_and_a_script_is_told_afterwards(engine, without_kafka, tenant_name, qa, qa_env):
    arguments = ["load", str(without_kafka), "--replace", "--tenant", tenant_name]
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    declined = subprocess.run(
        [sys.executable, "-m", "qa_engine", *arguments], stdin=terminal, stderr=terminal, env=qa_env, timeout=120
    )
    shown = os.read(keyboard, 10_000).decode()
    os.close(keyboard)
    os.close(terminal)
    assert (declined.returncode, "2 Memory" in shown, "--keep-memories" in shown) == (1, True, True)
    assert engine.memory().recall("seven days").total == 1
    assert "Removed from tenant" in qa(*arguments, check=True).stdout
    assert engine.memory().recall("seven days").total == 0


def test_the_demo_keeps_ones_own_edges_and_edits(qa, database, tenant_name):
    qa("demo", "--tenant", tenant_name, check=True)
    link = Edge("person:dana-whitlock", "OWNS", "project:beacon")
    edited = Node("project:atlas", ("Project",), {"description": "My own words"})
    assert database.tenant(tenant_name).apply([edited], [link]).edges_added == 1
    assert "all that it held stays" in qa("demo", "--tenant", tenant_name, check=True).stdout
    assert database.tenant(tenant_name).nodes([edited.id])[edited.id].properties["description"] == "My own words"
    assert qa("demo", "--tenant", tenant_name, "--seed", "2").returncode == 2
    assert database.tenant(tenant_name).edges([link.key])
