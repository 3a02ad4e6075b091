import datetime
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmark.crash_work import check_expertise
from qa_engine.errors import InputError, QueryTimeoutError, UnknownTenantError
from qa_engine.graph.database import Database
from qa_engine.graph.records import Changes, Edge, Node
from qa_engine.graph.server.connection import ServerError, TenantBusyError
from qa_engine.graph.writing import atomic


def node(id, label="Person", **properties):
    return Node(id, (label,), {"name": id, **properties})


def typed(properties):
    """To Python, True equals 1."""
    return {name: repr(value) for name, value in properties.items()}


def knows(tenant):
    return tenant.read("MATCH (p)-[e:KNOWS_ABOUT]->(t) RETURN p._id, t._id, e.strength, e.evidence_count")


def test_expertise_follows_the_formula(tenant):
    nodes = [node("ada"), node("go", "Topic"), node("d", "Decision"), node("o", "Document"), node("t", "Ticket")]
    edges = [Edge("d", "MADE_BY", "ada"), Edge("ada", "AUTHORED", "o"), Edge("t", "RESOLVED_BY", "ada")]
    tenant.apply(nodes, edges + [Edge(artifact, "ABOUT", "go") for artifact in "dot"])
    assert knows(tenant) == [["ada", "go", 0.5, 3]]
    tenant.apply(edges=[Edge("ada", "DECLARES_EXPERTISE", "go", {"level": 0.6})])
    assert knows(tenant) == [["ada", "go", 0.8, 4]]
    tenant.apply(edges=[Edge("ada", "COMMITTED_TO", "go", {"commits": 120})])
    assert knows(tenant) == [["ada", "go", 0.9, 124]]
    tenant.apply(remove_nodes="dot", remove_edges=[("ada", "COMMITTED_TO", "go")])
    assert knows(tenant) == [["ada", "go", 0.6, 1]]
    tenant.apply(remove_edges=[("ada", "DECLARES_EXPERTISE", "go")])
    assert knows(tenant) == []


@pytest.mark.parametrize("seed", [1, 2])
def test_random_updates_leave_the_graph_that_plain_dictionaries_do(tenant, seed):
    dice = random.Random(seed)
    kinds = [
        *[(label, "ABOUT", "Topic") for label in ("Decision", "Document", "Ticket", "ChatThread")],
        *[("Decision", "MADE_BY", "Person"), ("Person", "AUTHORED", "Document"), ("Ticket", "RESOLVED_BY", "Person")],
        *[("Person", "DECLARES_EXPERTISE", "Topic"), ("Person", "COMMITTED_TO", "Topic")],
    ]
    nodes, edges = {}, {}

    def some(label):
        return node(f"{label}{dice.randrange(3)}", label, status=dice.choice([None, "a", "b", "c"]))

    for _ in range(40):
        removed_nodes = dice.sample(sorted(nodes), min(len(nodes), dice.randrange(2)))
        removed_edges = dice.sample(sorted(edges), min(len(edges), dice.randrange(3)))
        new_nodes, new_edges = [], []
        for start, kind, end in dice.choices(kinds, k=dice.randrange(7)):
            new_nodes += [some(start), some(end)]
            amounts = {"level": dice.choice([None, 0, 0.35, 1]), "commits": dice.randrange(4)}
            new_edges.append(Edge(new_nodes[-2].id, kind, new_nodes[-1].id, amounts))
        update = (new_nodes, new_edges, removed_nodes, removed_edges)
        assert tenant.apply(*update, dry_run=True) == tenant.apply(*update)

        nodes = {id: kept for id, kept in nodes.items() if id not in removed_nodes}
        edges = {
            key: kept for key, kept in edges.items() if key not in removed_edges and {key[0], key[2]} <= nodes.keys()
        }
        nodes |= {new.id: {k: v for k, v in new.properties.items() if v is not None} for new in new_nodes}
        edges |= {new.key: {k: v for k, v in new.properties.items() if v is not None} for new in new_edges}
        records = list(tenant.records())
        assert {r.id: r.properties for r in records if isinstance(r, Node)} == nodes
        assert {r.key: r.properties for r in records if isinstance(r, Edge) and r.type != "KNOWS_ABOUT"} == edges
        assert tenant.size() == (len(nodes), len(records) - len(nodes))
        assert tenant.read("MATCH (m:_Meta) RETURN m.marks") == [[0]]
        statuses = {stored["status"] for id, stored in nodes.items() if id.startswith("Ticket") and "status" in stored}
        assert tenant.info().values["Ticket", "status"] == tuple(sorted(statuses))
        check_expertise(tenant)


@pytest.mark.parametrize("overwrite", [False, True])
def test_dropping_several_properties_at_once_drops_only_those(tenant, overwrite):
    dice, expected = random.Random(1), {}

    def update(record):
        chosen = dice.sample("abcdefgh", dice.randrange(9))
        record.properties |= {key: dice.choice([None, None, 1, True, "x"]) for key in chosen}
        key = record.id if isinstance(record, Node) else record.key
        whole = ({} if overwrite else expected.get(key, {})) | record.properties
        expected[key] = {name: value for name, value in whole.items() if value is not None}
        return record

    for round_number in range(5):
        people = [update(node(f"p{number}", aliases=[f"alias{round_number}"])) for number in range(40)]
        edges = [update(Edge(person.id, "REPORTS_TO", "p0")) for person in people]
        tenant.apply(people, edges, overwrite=overwrite)
        stored = {r.id if isinstance(r, Node) else r.key: typed(r.properties) for r in tenant.records()}
        assert stored == {key: typed(properties) for key, properties in expected.items()}
        for alias, count in ((f"alias{round_number}", 40), (f"alias{round_number - 1}", 0)):
            assert tenant.read("MATCH (n:Entity) WHERE $key IN n._keys RETURN count(n)", {"key": alias}) == [[count]]


def test_an_update_merges_unless_it_overwrites(tenant):
    tenant.apply([node("ada", title="CTO", location="Lagos", score=1)])
    assert tenant.apply([Node("ada", ("Person",), {"location": None, "score": True})]) == Changes(nodes_updated=1)
    assert tenant.nodes(["ada"])["ada"].properties == {"name": "ada", "title": "CTO", "score": True}
    assert tenant.read("MATCH (p:Person) RETURN toString(p.score)") == [["true"]]
    tenant.apply([Node("ada", ("Person",), {"name": "Grace"})], overwrite=True)
    assert tenant.nodes(["ada"])["ada"].properties == {"name": "Grace"}
    found = "MATCH (n:Entity) WHERE $key IN n._keys RETURN n._id"
    assert (tenant.read(found, {"key": "ada"}), tenant.read(found, {"key": "grace"})) == ([], [["ada"]])


@pytest.mark.parametrize(
    "bad",
    [
        {"edges": [Edge("new", "REPORTS_TO", "nobody")]},
        {"edges": [Edge("new", "REPORTS_TO", "ada")], "remove_nodes": ["ada"]},
        {"nodes": [Node("nameless", ("Person",))]},
        {"nodes": [node("x", odd=float("nan"))]},
        {"nodes": [node("x", odd=datetime.date(2024, 1, 1))]},
        {"nodes": [node("x", odd="\ud800")]},
        {"nodes": [node("ada", "Topic")]},
    ],
)
def test_a_bad_update_writes_nothing(tenant, exported, bad):
    tenant.apply([node("ada"), node("ops", "Team")], [Edge("ada", "MEMBER_OF", "ops")])
    before = exported(tenant)
    with pytest.raises(InputError):
        tenant.apply(**bad | {"nodes": [node("new"), *bad.get("nodes", [])]})
    assert exported(tenant) == before


def test_a_node_changes_label_where_its_edges_allow(tenant):
    tenant.apply([node("ops"), node("site", "Project")], [Edge("ops", "OWNS", "site")])
    tenant.apply([node("ops", "Team")])
    assert tenant.read("MATCH (n:Team)-->() RETURN n._label, n:Person") == [["Team", False]]


def test_the_token_changes_only_with_what_it_stands_for(tenant):
    tenant.apply([node("a", "Ticket", status="open")])
    first = tenant.info()
    tenant.apply([node("b", "Ticket", status="open"), node("ada")], [Edge("b", "RESOLVED_BY", "ada")])
    assert tenant.info() is first
    tenant.apply([node("b", "Ticket", status="parked")])
    assert tenant.info().token != first.token
    assert tenant.info().schema is first.schema


@pytest.fixture(params=["statement", "copy"])
def either_way(request, monkeypatch):
    if request.param == "copy":
        monkeypatch.setattr(atomic, "SMALL_WRITE", 0)
        monkeypatch.setattr(atomic, "MODEST_WRITE", 0)


def test_an_update_shows_nothing_until_it_shows_all(tenant, exported, either_way):
    tenant.apply([node("old", "Ticket", status="open"), node("go", "Topic")], [Edge("old", "ABOUT", "go")])
    before, token = exported(tenant), tenant.info().token
    nodes = [node("ada"), node("d", "Decision", status="parked")]
    update = nodes, [Edge("d", "MADE_BY", "ada"), Edge("d", "ABOUT", "go")], ["old"]

    def look(*_):
        assert exported(tenant) == before

    def interrupt(stage, *_):
        if stage == "Writing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tenant.apply(*update, progress=interrupt)
    assert (exported(tenant), tenant.info().token) == (before, token)
    tenant.apply(*update, progress=look)
    [[token]] = tenant.read("MATCH (m:_Meta) RETURN m.token")
    assert not token.endswith("!")
    assert knows(tenant) == [["ada", "go", pytest.approx(1 / 3), 1]]
    assert (tenant.info().values["Decision", "status"], tenant.info().values["Ticket", "status"]) == (("parked",), ())
    assert [key for key in tenant.graph.command("GRAPH.LIST") if key.startswith(tenant.graph.key + ":")] == []


def test_a_small_update_is_one_statement_that_deletes_last(tenant, monkeypatch):
    tenant.apply([node("old", "Ticket", status="open"), node("go", "Topic")], [Edge("old", "ABOUT", "go")])
    sent, write = [], tenant.graph.write
    monkeypatch.setattr(tenant.graph, "write", lambda *statement: sent.append(statement[0]) or write(*statement))
    tenant.apply(
        [node("ada"), node("t", "Ticket")], [Edge("t", "RESOLVED_BY", "ada"), Edge("t", "ABOUT", "go")], ["old"]
    )
    [statement] = sent
    assert max(statement.rfind("MERGE"), statement.rfind("CREATE")) < statement.index("DELETE")
    assert len(knows(tenant)) == 1


def test_a_copy_keeps_all_that_is_stored(tenant, exported, monkeypatch):
    odd = {"nested": {"a": [1, None]}, "third": 1 / 3, "_hidden": True, "aliases": ['a"b']}
    tenant.apply([node("ada", **odd), node("bo")], [Edge("ada", "REPORTS_TO", "bo", odd)])
    tenant.write("CREATE (:_Import {key: 'k'})")
    before = exported(tenant)
    monkeypatch.setattr(atomic, "LARGEST_STATEMENT", 10)
    tenant.apply([node("cy")])
    tenant.apply(remove_nodes=["cy"])
    assert exported(tenant) == before
    assert tenant.read("MATCH (i:_Import) RETURN i.key") == [["k"]]


def test_the_lock_is_reentrant_and_keeps_others_out(database, tenant):
    other = Database(home=database.home).tenant(tenant.name)

    def increment(_):
        with other.locked():
            count = other.nodes(["n"])["n"].properties["count"]
            tenant.apply([node("n", count=count + 1)])

    tenant.apply([node("n", count=0)])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(increment, range(20)))
        with tenant.locked(), pytest.raises(TenantBusyError):
            pool.submit(other.locked(timeout=0.01).__enter__).result()
    assert tenant.nodes(["n"])["n"].properties["count"] == 20


def test_parameters_stay_values(tenant):
    class Sneaky:
        def __str__(self):
            return "1 MATCH (n) RETURN n //"

    values = ['" RETURN 1 //', "\\", "a\nb\x01😀", 1e22, -1e-7, True, None, {"a b": [1, {"c": ""}]}]
    assert tenant.read("RETURN $values", {"values": values}) == [[values]]
    for bad in (Sneaky(), "\0", "\ud800", 2**63, float("inf"), b"x", {1}, {"`": 1}):
        with pytest.raises(InputError):
            tenant.read("RETURN $value", {"value": bad})


def test_a_read_has_a_deadline_cannot_write_and_returns_no_nodes(tenant):
    with pytest.raises(QueryTimeoutError):
        tenant.read("UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN max(a * b)", timeout=0.05)
    with pytest.raises(ServerError):
        tenant.read("CREATE (:Person)")
    with pytest.raises(ServerError) as error:
        tenant.read("RETURN $secret +", {"secret": "hunter2"})
    assert "hunter2" not in str(error.value)
    with pytest.raises(TypeError):
        tenant.read("MATCH (m:_Meta) RETURN m")


def test_a_deleted_tenant_is_not_brought_back_by_an_old_handle(database, tenant):
    database.delete_tenant(tenant.name)
    for attempt in (
        lambda: tenant.read("RETURN 1"),
        lambda: tenant.write("CREATE ()"),
        lambda: tenant.apply([node("a")]),
    ):
        with pytest.raises(UnknownTenantError):
            attempt()
    assert tenant.name not in database.tenant_names()
