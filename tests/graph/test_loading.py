import io
import json
import random
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError, QAError
from qa_engine.graph.database import Database
from qa_engine.graph.files.loading import load_file, load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.schema import parse_schema
from qa_engine.synthetic_company import generate

FILMS = """
[labels.Movie]
nouns = ["movie"]
name_property = "title"
[labels.Person]
nouns = ["person"]
[labels.Actor]
nouns = ["actor"]
[relationships.ACTED_IN]
from = ["Actor"]
to = ["Movie"]
verbs = ["act in"]
"""


@pytest.fixture
def load(database, tenant_name, graph_file):
    return lambda lines, **options: load_file(database, graph_file(lines), tenant=tenant_name, **options)


@pytest.fixture
def loaded(database, tenant_name):
    return lambda: database.tenant(tenant_name)


@pytest.fixture(scope="module")
def empty(database):
    yield database.tenant("stays-empty", create=True)
    database.delete_tenant("stays-empty")


def test_a_load_counts_what_it_adds_and_a_second_changes_nothing(load, loaded, small, exported):
    report = load(small)
    assert (report.changes.nodes_added, report.changes.edges_added, report.nodes, report.edges) == (4, 3, 4, 4)
    before, token = exported(loaded()), loaded().info().token
    assert not load(small).changes
    assert (exported(loaded()), loaded().info().token) == (before, token)


def test_an_export_is_the_same_bytes_in_whatever_order_and_way_it_was_loaded(
    database, tenant_name, load, loaded, exported
):
    load_records(database, generate(3, 3), tenant=tenant_name, synthetic=True)
    first = exported(loaded())
    lines = first.decode().splitlines()
    random.Random(1).shuffle(lines)
    load(lines, replace=True)
    assert loaded().info().synthetic
    assert exported(loaded()) == first
    load([next(text for text in lines if '"type":"node"' in text)], replace=True)
    load(lines)
    assert exported(loaded()) == first


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ('{"type": "node", "id": "x"', "cut short"),
        ("name,team", "one JSON object a line"),
        ("[1, 2]", "JSON array"),
        ('{"type": "vertex"}', '"node" or "relationship"'),
        ('{"type": "node", "labels": ["Person"]}', "`id`"),
        ('{"type": "node", "id": "", "labels": ["Person"]}', "not empty"),
        ('{"type": "node", "id": "x", "labels": []}', "no label"),
        ('{"type": "node", "id": "x", "labels": ["Persn"]}', "unknown label 'Persn'. Did you mean 'Person'"),
        ('{"type": "node", "id": "x", "labels": ["Person"]}', "needs a 'name'"),
        ('{"type": "node", "id": "x", "labels": ["Person"], "properties": {"name": "X", "age": NaN}}', "malformed"),
        ('{"type": "node", "id": "x", "labels": ["Person"], "properties": {"name": "\\ud800"}}', "surrogate"),
        ('{"type":"node","id":"x","labels":["Person"],"properties":{"name":"X","joined":"01/02/2024"}}', "ISO date"),
        ('{"type":"node","id":"x","labels":["Person"],"properties":{"name":"X","joined":"2023-02-29"}}', "ISO date"),
        ('{"type":"node","id":"x","labels":["Person"],"properties":{"name":"X","aliases":[{}]}}', "list of names"),
        ('{"type":"node","id":"ada","labels":["Person"],"properties":{"name":"Other"}}', "has that id on line 1"),
        (
            '{"type":"node","id":"x","labels":["Team"],"properties":{"name":"X","a":' + "[" * 60 + "]" * 60 + "}}",
            "nested",
        ),
        ('{"type":"node","id":"x","labels":["Team"],"properties":{"a":' + "[" * 99999, "nested"),
        (
            '{"type":"relationship","label":"OWNS","start":{"id":"ada"},"end":{"id":"gone"}}',
            "no node with the id 'gone'",
        ),
        ('{"type":"relationship","label":"LIKES","start":{"id":"ada"},"end":{"id":"ada"}}', "unknown relationship"),
        ('{"type":"relationship","label":"OWNS","start":{"id":"ada"},"end":{"id":"kafka"}}', "not Topic"),
        (
            '{"type":"relationship","label":"DECLARES_EXPERTISE","start":{"id":"ada"},"end":{"id":"kafka"},'
            '"properties":{"level":7}}',
            "from 0 to 1",
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_line_is_named_and_changes_nothing(database, tenant_name, graph_file, small, empty, bad, message):
    for name in (tenant_name, empty.name):
        with pytest.raises(InputError, match=f"graph.jsonl, line 9: .*({message})"):
            load_file(database, graph_file([*small, "", bad]), tenant=name)
    assert empty.size() == (0, 0)
    assert tenant_name not in database.tenant_names()


def test_a_merge_keeps_what_the_file_does_not_mention(load, loaded, small, line):
    load(small)
    changes = load([line.edge("bo", "REPORTS_TO", "ada"), line.node("bo"), line.node("ada", title="CTO")]).changes
    assert (changes.nodes_added, changes.nodes_updated, changes.edges_added) == (1, 1, 1)
    properties = {"name": "Ada", "aliases": ["aobi"], "location": "Lagos", "title": "CTO"}
    assert loaded().nodes(["ada"])["ada"].properties == properties
    assert loaded().read("MATCH (n:Entity) WHERE 'aobi' IN n._keys RETURN n._id") == [["ada"]]


def test_replace_drops_the_rest_but_not_for_an_empty_file(load, loaded, small, line):
    load(small)
    with pytest.raises(InputError, match="holds no nodes"):
        load([], replace=True)
    with pytest.raises(InputError, match="no node with the id 'ada'"):
        load([line.node("bo"), line.edge("bo", "REPORTS_TO", "ada")], replace=True)
    assert loaded().size() == (4, 4)
    load([line.node("bug", "Ticket", priority="low")], replace=True)
    assert list(loaded().records()) == [Node("bug", ("Ticket",), {"name": "Bug", "priority": "low"})]


def test_a_load_that_fails_while_writing_is_invisible(database, load, loaded, small, line):
    load(small)

    def interrupt(stage, done, total):
        if stage == "Writing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load([line.node("bo")], replace=True, progress=interrupt)
    assert loaded().size() == (4, 4)
    assert not [key for key in database.connection.execute("GRAPH.LIST") if ":stage:" in key]


def test_a_merge_that_is_cut_off_leaves_its_text_to_be_found(database, tenant_name, load, small, line, monkeypatch):
    load([*small, line.node("guide", "Document", text="Feed the quokka daily.")])
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("qa_engine.graph.writing.writer.Writer.finish", Mock(side_effect=KeyboardInterrupt))
        load([line.node("guide", "Document", text="Feed the wombat daily.")])
    engine = Engine(tenant_name, home=database.home)
    assert [len(engine.search(word).quotes) for word in ("quokka", "wombat")] == [0, 1]


def test_expertise_in_a_file_is_ignored(load, loaded, small, line):
    load([*small, line.edge("ada", "KNOWS_ABOUT", "kafka", strength=1), line.edge("x", "KNOWS_ABOUT", "y")])
    [[strength, count]] = loaded().read("MATCH ()-[e:KNOWS_ABOUT]->() RETURN e.strength, e.evidence_count")
    assert (strength, count) == (pytest.approx(3 / 9), 1)


def test_repeats_are_stored_once_and_reported(load, loaded, small, line):
    lines = [*small, small[0], line.edge("ada", "OWNS", "ledger", a=1, b=1), line.edge("ada", "OWNS", "ledger", b=2)]
    assert "more than once: 1" in load(lines).notes[0]
    assert loaded().read("MATCH ()-[e:OWNS]->() RETURN properties(e)") == [[{"a": 1, "b": 2}]]
    assert not load(lines).changes


def test_an_apoc_dump_keeps_its_labels_titles_and_odd_values(load, loaded, exported):
    movie = {"title": 1776, "place": {"crs": "wgs-84", "height": None}, "_rev": 2, "a`b": [1, None], "big": 2**70}
    dump = [
        {"type": "node", "id": "0", "labels": ["Movie"], "properties": movie},
        {"type": "node", "id": 1, "labels": ["__Entity__", "Person", "Actor"], "properties": {"name": "Bo"}},
        {
            "id": "0",
            "type": "relationship",
            "label": "ACTED_IN",
            "properties": {"roles": ["Adams"], "share": 0.1 + 0.2},
            "start": {"id": "1", "labels": ["Person", "Actor"], "properties": {"name": "Bo"}},
            "end": {"id": "0", "labels": ["Movie"]},
        },
    ]
    assert "__Entity__" in load(dump, schema=parse_schema(FILMS, "films")).notes[0]
    assert loaded().read("MATCH (a:Actor:Person)-->(m:Movie) RETURN a._label, m.name, m._keys") == [
        ["Person", "1776", ["1776"]]
    ]
    lines = [json.loads(text) for text in exported(loaded()).splitlines()]
    assert [(item.get("labels"), item["properties"]) for item in lines] == [
        (item.get("labels"), item["properties"]) for item in dump
    ]
    assert not load(dump).changes  # The schema was stored.


def test_a_new_schema_applies_to_what_is_stored_or_changes_nothing(load, loaded, line):
    load([line.node("up", "Movie", title="Up Above")], schema=parse_schema(FILMS, "films"))
    with pytest.raises(InputError, match=r"does not fit the new schema.*unknown label 'Movie'"):
        load([], schema=parse_schema("", "built in"))
    assert loaded().read("MATCH (m:Movie) RETURN m._keys") == [[["upabove"]]]
    report = load([line.node("bo")], schema=parse_schema(FILMS.replace('name_property = "title"', ""), "films"))
    assert (report.changes.nodes_added, report.nodes) == (1, 2)
    assert loaded().read("MATCH (m:Movie) RETURN m._keys") == [[["up"]]]
    assert "built-in schema" in load([line.node("bo")], replace=True).notes[0]


def test_outcomes_from_a_file_are_marked_but_a_tenants_own_stay_proof(tenant, load, exported):
    nodes = [
        Node("run", ("Outcome",), {"name": "make test", "exit_code": 0}),
        Node("tip", ("Lesson",), {"name": "Tip"}),
    ]
    tenant.apply(nodes, [Edge("tip", "SUPPORTED_BY", "run")])
    first = exported(tenant)
    assert not load(first.decode().splitlines()).changes
    assert "imported" not in tenant.nodes(["run"])["run"].properties
    load(first.decode().replace('"imported":true', '"imported":false').splitlines(), replace=True)
    assert tenant.nodes(["run"])["run"].properties["imported"] is True
    assert exported(tenant) == first
    with pytest.raises(InputError, match="exit_code 0"):
        load(first.decode().replace('"exit_code":0', '"exit_code":1').splitlines(), replace=True)


def test_memories_are_recalled_after_export_and_load(database, tenant, load, exported):
    from qa_engine.memory import MemoryStore

    memory = MemoryStore(database, tenant.name, agent="researcher")
    memory.remember("The relayer uses Express", key="framework", about=["relayer"])
    memory.remember("The relayer uses Hono", key="framework", reason="It is lighter")
    first = exported(tenant)
    load(first.decode().splitlines(), replace=True)
    assert exported(tenant) == first
    assert [item.name for item in memory.recall("relayers").answers] == ["The relayer uses Hono"]


def test_a_newer_format_is_refused(database, tenant, load, small, qa):
    engine = Engine(tenant.name, home=database.home)
    assert engine.ask("Who owns Ledger?").status == "no_evidence"  # As a server that was running before the upgrade.
    tenant.write("MATCH (m:_Meta) SET m.format = 99, m.token = 'newer'")
    for attempt in (
        tenant.info,
        lambda: load(small),
        lambda: load(small, replace=True),
        lambda: tenant.write("RETURN 1"),
        lambda: engine.ask("Who owns Ledger?"),
        lambda: engine.export(io.BytesIO()),
        lambda: engine.memory().remember("Ledger runs on Hono"),
    ):
        with pytest.raises(QAError, match=r"format 99.*Upgrade"):
            attempt()
    assert "format 99" in qa("status", check=True).stdout


def test_tenants_and_threads_share_one_copy_of_a_schema(own_database):
    for name in "ab":
        load_records(own_database, [], tenant=name, schema=parse_schema(f"{FILMS}# Parsed nowhere else.", name))
    with ThreadPoolExecutor(8) as pool:
        schemas = list(pool.map(lambda name: Database(home=own_database.home).tenant(name).info().schema, "ab" * 4))
    assert len(set(map(id, schemas))) == 1
