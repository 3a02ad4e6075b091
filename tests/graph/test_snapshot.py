"""What a process holds of a tenant is never older than the last write, and never changes an answer."""

import pytest

from qa_engine import Engine
from qa_engine.graph import snapshot
from qa_engine.graph.database import Database
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Node
from qa_engine.graph.snapshot import Snapshot
from qa_engine.graph.storage.meta import read_revision
from qa_engine.synthetic_company import generate


def person(name):
    return Node(name.lower(), ("Person",), {"name": name})


def held(tenant):
    Snapshot(tenant)
    view = Snapshot(tenant)
    assert view.is_held
    return view


def everyone(tenant):
    return sorted(tenant.read("MATCH (n:Person) RETURN collect(n.name)")[0][0])


def made_again(other, name):
    other.handle(name).graph.delete()
    other.tenant(name, create=True).apply([person("Bo")])


WRITES = {
    "apply": lambda other, name: other.tenant(name).apply([person("Bo")], remove_nodes=["ada"]),
    "statement": lambda other, name: other.tenant(name).write("MATCH (n:Person) SET n.name = 'Bo', n._keys = ['bo']"),
    "replace": lambda other, name: load_records(other, [person("Bo")], tenant=name, replace=True),
    "delete and create": made_again,
}


@pytest.mark.parametrize("write", WRITES)
def test_every_write_of_another_client_is_seen_at_once(database, tenant, write):
    tenant.apply([person("Ada")])
    assert held(tenant).kept(everyone) == ["Ada"]
    WRITES[write](Database(home=database.home), tenant.name)
    for _ in range(3):
        view = Snapshot(tenant)
        assert list(view.names.holders("_keys", ["ada", "bo"])) == ["bo"]
        assert view.kept(everyone) == ["Bo"]
    assert view.is_held


def test_held_names_and_facts_cost_no_statement(tenant, monkeypatch):
    tenant.apply([person("Ada")])
    held(tenant).kept(everyone)
    view = Snapshot(tenant)
    monkeypatch.setattr(tenant.graph, "command", None)
    monkeypatch.setattr(tenant.graph, "_run", None)
    assert view.names.holders("_words", ["ada"])["ada"][0].node.name == "Ada"
    assert (view.kept(everyone), view.info().synthetic) == (["Ada"], False)


def test_the_revision_is_read_only_once_the_log_has_grown(own_database, monkeypatch):
    tenant, reads = own_database.tenant("acme", create=True), []
    held(tenant)
    monkeypatch.setattr(snapshot, "read_revision", lambda graph: reads.append(1) or read_revision(graph))
    assert (Snapshot(tenant).kept(everyone), reads) == ([], [])
    for count in range(1, 21):
        if count % 10 == 0:
            own_database.connection.rewrite_log()
        tenant.write("CREATE (:Person {name: 'Ada'})")
        assert len(Snapshot(tenant).kept(everyone)) == count


def test_a_large_tenant_keeps_its_facts_until_a_write(tenant, monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_NODES", 0)
    tenant.apply([person("Ada")])
    assert Snapshot(tenant).kept(everyone) is Snapshot(tenant).kept(everyone)
    tenant.apply([person("Bo")])
    assert Snapshot(tenant).kept(everyone) == ["Ada", "Bo"]


def test_a_single_request_holds_no_names_and_nor_does_a_large_tenant(tenant, monkeypatch):
    tenant.apply([person("Ada"), person("Bo")])
    assert not Snapshot(tenant).is_held
    monkeypatch.setattr(snapshot, "MOST_NODES", 1)
    assert not any(Snapshot(tenant).is_held for _ in range(3))


def test_names_that_writes_keep_outdating_are_read_ever_less_often(tenant, monkeypatch):
    monkeypatch.setattr(snapshot, "_BYTES_A_REQUEST", 1)
    waits = []
    for name in ("Ada", "Bo", "Cy"):
        tenant.apply([person(name)])
        waits.append(next(count for count in range(1, 99) if Snapshot(tenant).is_held))
    assert waits == [2, 8, 32]


def test_the_longest_unused_tenant_makes_room(database, tenant, monkeypatch):
    tenant.apply([person("Ada")])
    second = Database(home=database.home).tenant(tenant.name)
    monkeypatch.setattr(snapshot, "MOST_BYTES", held(tenant).names.size + 1)
    held(second)
    assert Snapshot(second).is_held
    assert not Snapshot(tenant).is_held


def test_held_names_are_those_of_the_graphs_own_index(database, tenant):
    load_records(database, generate(1), tenant=tenant.name, replace=True)
    names = held(tenant).names
    [[ids, keys, words]] = tenant.read("MATCH (n:Entity) RETURN collect(n._id), collect(n._keys), collect(n._words)")
    for field, entries in (("_keys", keys), ("_words", words)):
        every = {"absent", *(entry for own in entries for entry in own)}
        assert names.holders(field, every, 3) == tenant.names.holders(field, every, 3)
    groups = [own[:3] for own in words if own] + [["absent", "the"]]
    assert names.holders_of_all(groups, 2) == tenant.names.holders_of_all(groups, 2)
    assert names.entries([*ids, "absent"]) == tenant.names.entries([*ids, "absent"])
    assert names.nodes(ids) == tenant.names.nodes(ids)

    engine = Engine(tenant.name, home=database.home)
    for question in ("Who owns Atlas?", "Who owns Atlsa?", "Who owns Zeppelin?", "List the name and lead of each team"):
        first = Engine(tenant.name, home=database.home).ask(question).to_json()
        assert [engine.ask(question).to_json() for _ in range(2)] == [first, first]
