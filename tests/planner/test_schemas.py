"""A schema file alone teaches the engine a domain."""

import re
from pathlib import Path

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.schema import parse_schema

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("what states border ost", ["Norland", "Sudmark"]),
        ("what are the major cities in ost", ["Pell"]),
        ("what is the largest state", ["Norland"]),
        ("what is the largest city", ["Pell"]),
        ("how big is ost", [400]),
        ("how big is the ost", [800]),
        ("how many people live in the capital of ost", [9000]),
        ("what is the total area of the states that the ost runs through", [1300]),
        ("which state has the most rivers running through it", ["Ost"]),
        ("which states have a highest point higher than that of ost", ["Norland"]),
        ("rivers under 100 km long", ["Rill"]),
        ("states with a population between 100,000 and 1 million", ["Norland", "Ost"]),
        ("where is pell", ["Ost"]),
    ],
)
def test_geography(atlas, question, expected):
    assert [item.name or item.value for item in atlas.ask(question).answers] == expected


def test_a_few_lines_extend_the_built_in_schema(database, tenant_name, workshop_records):
    schema = parse_schema("""
        extends = "company"
        labels.Decision.nouns = ["ruling"]
        relationships.LEADS.from_nouns = ["chair"]
        labels.Oven = {}
        relationships.HEATS = { from = ["Oven"], to = ["Project"], verbs = ["heat"] }
    """)
    more = [Node("o", ("Oven",), {"name": "Old Betsy"}), Edge("o", "HEATS", "tongs")]
    load_records(database, workshop_records + more, tenant=tenant_name, schema=schema)
    engine = Engine(tenant_name, home=database.home)
    for question, expected in [
        ("Who is the chair of Loom?", "cy"),
        ("Which rulings did Cy make?", "oak"),
        ("Which oven heats the project that Cy owns?", "o"),
    ]:
        assert [item.id for item in engine.ask(question).answers] == [expected]


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ('labels.A.nounz = ["a"]', "labels.A: unknown key `nounz`"),
        ('labels.A.properties.p.type = "colour"', "labels.A.properties.p.type"),
        ('labels.A.since = "start"', "labels.A.since"),
        ('labels.A.nouns = ["(a|b"]', "labels.A.nouns"),
        ('labels.A = {}\nrelationships.R = { from = ["A"], to = ["B"] }', "relationships.R.to"),
        (
            'labels.A = {}\nrelationships.R = { from = ["A"], to = ["A"], requires = { p = 1 } }',
            "relationships.R.requires",
        ),
        ('labels.A.filters.f = { property = "p", above = 1 }', "labels.A.filters.f.property"),
        ('extends = "geography"', "extends"),
        ('extends = "company"\nlabels.Decison.nouns = ["kep"]', "labels.Decison"),
    ],
)
def test_a_faulty_schema_is_refused_by_its_key(text, key):
    with pytest.raises(InputError, match=re.escape(key)):
        parse_schema(text)


def test_the_guide_takes_a_graph_to_its_first_answer(database, tenant_name, tmp_path):
    guide = (ROOT / "docs/schemas.md").read_text("utf-8")
    (tmp_path / "graph").write_text(re.search(r"```json\n(.*?)```", guide, re.S)[1])
    (tmp_path / "schema").write_text(re.search(r"```toml\n(.*?)```", guide, re.S)[1])
    engine = Engine(tenant_name, home=database.home)
    engine.load(tmp_path / "graph", schema=tmp_path / "schema")
    assert [item.name for item in engine.ask("Who wrote the longest novel?").answers] == ["Mara Vell"]
