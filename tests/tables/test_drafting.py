import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qa_engine import Engine
from qa_engine.drafting.draft import draft_schema
from qa_engine.drafting.words import label_nouns, relationship_words
from qa_engine.errors import InputError
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.graph.writing.validation import check_edge, check_ends, check_node
from qa_engine.schema import parse_schema
from qa_engine.synthetic_company import generate

# Invented films and people, in the shape of a Neo4j dump.
NODES = [
    (["Movie"], {"title": "The Glass Harbour", "released": 1999, "runtime": 136, "rated": "R", "is3D": False}),
    (["Movie"], {"title": "Paper Comets", "released": 2004, "runtime": 98, "rated": "PG", "tagline": "Look up."}),
    (["Movie"], {"title": "A Winter in Tarn", "released": 2012, "runtime": 172, "rated": "R", "is3D": True}),
    (["Movie"], {"title": "Salt Road", "released": 1987, "runtime": 104, "rated": "PG", "languages": ["en", "fr"]}),
    (["Actor", "Person"], {"name": "Odile Varga", "born": 1964}),
    (["Actor", "Director", "Person"], {"name": "Marlon Teague", "born": 1956}),
    (["Director", "Person"], {"name": "Sunniva Holt", "born": 1971}),
    (["Person", "Actor"], {"name": "Kit Abernathy", "born": 1980}),
    (["Person", "__Entity__"], {"name": "Petra Quill"}),
    (["Genre"], {"name": "Thriller"}),
    (["Genre"], {"name": "Comedy"}),
    (["Studio", "Entity"], {"studioID": 7, "studioName": "Northlight", "foundedOn": "1931-05-02"}),
]
EDGES = {
    "ACTED_IN": [(4, 0), (4, 1), (5, 0), (5, 3), (7, 2), (7, 1)],
    "DIRECTED": [(5, 1), (6, 0), (6, 2), (5, 3)],
    "WROTE": [(8, 2), (6, 0)],
    "FOLLOWS": [(8, 4), (7, 8)],
    "MARRIED_TO": [(4, 5)],
    "IN_GENRE": [(0, 9), (2, 9), (1, 10)],
    "DISTRIBUTED_BY": [(0, 11), (3, 11)],
}


def dump():
    pairs = [(kind, start, end) for kind, pairs in EDGES.items() for start, end in pairs]
    for number, (kind, start, end) in enumerate(pairs):
        ends = {side: {"id": str(at), "labels": NODES[at][0]} for side, at in (("start", start), ("end", end))}
        roles = {"properties": {"roles": ["Lead"]}} if kind == "ACTED_IN" else {}
        yield {"type": "relationship", "id": str(number), "label": kind, **roles, **ends}
    for number, (labels, properties) in enumerate(NODES):
        yield {"type": "node", "id": str(number), "labels": labels, "properties": properties}


def movies():
    yield from (Node(str(number), tuple(labels), dict(fields)) for number, (labels, fields) in enumerate(NODES))
    yield from (Edge(str(start), kind, str(end)) for kind, pairs in EDGES.items() for start, end in pairs)


def drafted(records):
    return parse_schema(draft_schema(records, "graph").text)


@pytest.fixture(scope="module")
def ask(database):
    load_records(database, movies(), tenant="drafted-movies", schema=drafted(movies()), replace=True)
    yield Engine("drafted-movies", home=database.home).ask
    database.delete_tenant("drafted-movies")


def test_a_dump_goes_from_draft_to_answer_on_the_command_line(qa, tenant_name, tmp_path):
    graph, schema = tmp_path / "movies.json", tmp_path / "movies.toml"
    graph.write_text("\n".join(map(json.dumps, dump())))
    result = qa("schema", "draft", str(graph), check=True)
    assert result.stderr == ""
    schema.write_text(result.stdout, "utf-8")
    qa("load", str(graph), "--schema", str(schema), "--tenant", tenant_name, check=True)
    answer = json.loads(qa("ask", "Who directed The Glass Harbour?", "--json", "--tenant", tenant_name).stdout)
    assert [item["name"] for item in answer["answers"]] == ["Sunniva Holt"]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Who acted in The Glass Harbour?", {"Odile Varga", "Marlon Teague"}),
        ("Which films did Odile Varga star in?", {"The Glass Harbour", "Paper Comets"}),
        ("Who is the director of Paper Comets?", {"Marlon Teague"}),
        ("Who is the writer of A Winter in Tarn?", {"Petra Quill"}),
        ("Which movies were directed by Sunniva Holt?", {"The Glass Harbour", "A Winter in Tarn"}),
        ("Who directed the movies that Kit Abernathy acted in?", {"Sunniva Holt", "Marlon Teague"}),
        ("Which directors acted in Salt Road?", {"Marlon Teague"}),
        ("How many actors are there?", {3}),
        ("Who are Odile Varga's followers?", {"Petra Quill"}),
        ("Who is Marlon Teague married to?", {"Odile Varga"}),
        ("What is the genre of Paper Comets?", {"Comedy"}),
        ("Which studio distributed Salt Road?", {"Northlight"}),
        ("When was Northlight founded?", {"1931-05-02"}),
        ("When was Salt Road released?", {1987}),
        ("When was Kit Abernathy born?", {1980}),
        ("Which movies were released after 2000?", {"Paper Comets", "A Winter in Tarn"}),
        ("What is the tagline of Paper Comets?", {"Look up."}),
        ("What is the longest movie?", {"A Winter in Tarn"}),
        ("Who is the youngest actor?", {"Kit Abernathy"}),
        ("Who wrote Salt Road?", set()),
        ("Who produced Salt Road?", set()),
    ],
)
def test_the_draft_answers_questions_unedited(ask, question, expected):
    answer = ask(question)
    assert {item.name or item.value for item in answer.answers} == expected, answer.text


def test_types_and_names_come_from_the_values():
    labels = drafted(movies()).labels
    types = {key: spec.type for key, spec in labels["Movie"].properties.items()}
    assert types == {"released": "number", "runtime": "number", "rated": "category"} | dict.fromkeys(
        ("is3D", "tagline", "languages"), "text"
    )
    assert labels["Movie"].filters["is3D"].equals == (True,)
    assert (labels["Movie"].name_property, labels["Studio"].name_property) == ("title", "studioName")
    assert labels["Studio"].properties["foundedOn"].type == "date"
    assert (labels["Director"].names, labels["Genre"].animate) == ("personal", False)


@pytest.mark.parametrize(
    ("name", "acts", "key", "first"),
    [
        ("ACTED_IN", True, "from_nouns", "actor"),
        ("PRODUCED", True, "verbs", "produce"),
        ("RATED", True, "verbs", "rate"),
        ("STARRED_IN", True, "verbs", "star in"),
        ("STUDIED_AT", True, "verbs", "study at"),
        ("SUPPLIES", True, "from_nouns", "supplier"),
        ("TEACHES", True, "verbs", "teach"),
        ("LIVES_IN", True, "from_nouns", "resident"),
        ("worksFor", True, "verbs", "work for"),
        ("WROTE_REVIEW", True, "verbs", "write"),
        ("BORN_IN", True, "verbs", "be born in"),
        ("IS_FRIEND_OF", True, "from_nouns", "friend"),
        ("FRIENDS_WITH", True, "verbs", "be friends with"),
        ("WRITTEN_BY", False, "inverse_verbs", "write"),
        ("USED_IN", False, "verbs", "be used in"),
        ("EMBED", False, "verbs", "embed"),
        ("HAS_CHILDREN", False, "to_nouns", "child"),
        ("CAPITAL_OF", False, "from_nouns", "capital"),
        ("AUTHOR", False, "to_nouns", "author"),
        ("SIMILAR_TO", False, "verbs", "be similar to"),
    ],
)
def test_words_for_a_relationship(name, acts, key, first):
    assert relationship_words(name, {"review"}, acts=acts)[key][0] == first


def test_a_label_gives_its_singular():
    labels = ["Movies", "Categories", "Status", "People", "HTTPServer", "order_lines", "Addresses", "Gas"]
    nouns = ["movie", "category", "status", "person", "http server", "order line", "address", "gas"]
    assert [label_nouns(label)[0] for label in labels] == nouns


def test_a_company_graph_extends_the_built_in_schema_with_only_what_is_new():
    vendor = [Node("v", ("Vendor",), {"name": "Acme"}), Edge("v", "SUPPLIES", "project:atlas")]
    draft = draft_schema([*generate(), *vendor, Edge("v", "OWNS", "project:sundial")], "graph")
    tables = [line for line in draft.text.splitlines() if line.startswith("[")]
    assert tables == ["[labels.Vendor]", "[relationships.OWNS]", "[relationships.SUPPLIES]"]
    schema = parse_schema(draft.text)
    assert schema.allows("Vendor", "OWNS", "Project") and schema.allows("Team", "OWNS", "Project")


def test_what_load_will_refuse_is_announced():
    faults = [Node("x", (), {}), Node("y", ("Genre",), {}), Edge("0", "a`b", "1"), Edge("0", "WROTE", "gone")]
    warnings = "\n".join(draft_schema([*movies(), *faults], "graph").warnings)
    for expected in ("1 node with no label", "'a`b'", "1 edge with an end"):
        assert expected in warnings


def test_an_empty_graph_is_refused():
    with pytest.raises(InputError, match="no labelled node"):
        draft_schema([], "graph")


def test_a_broken_file_is_named_by_its_line(qa, tmp_path):
    (tmp_path / "graph").write_text(json.dumps(next(dump())) + "\n{oops\n")
    result = qa("schema", "draft", str(tmp_path / "graph"))
    assert (result.returncode, result.stdout) == (2, "")
    assert "line 2" in result.stderr


IDENTIFIERS = st.from_regex(r"[A-Za-zé東][A-Za-z0-9_ -]{0,8}", fullmatch=True) | st.sampled_from(
    ["Person", "Team", "Task", "Memory", "OWNS", "ABOUT", "RAN", "HAS", "IS", "OF", "A", "BY", "date", "title"]
)
VALUES = st.text(max_size=12) | st.integers() | st.booleans() | st.sampled_from(["2024-02-30", "2024-02-03", 1999, [1]])


@settings(max_examples=80, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(
            st.lists(IDENTIFIERS, min_size=1, max_size=3), st.dictionaries(IDENTIFIERS | st.text(), VALUES, max_size=4)
        ),
        min_size=1,
        max_size=5,
    ),
    st.lists(st.tuples(st.integers(0, 4), IDENTIFIERS, st.integers(0, 4)), max_size=6),
)
def test_any_graph_is_valid_under_its_draft(described, joined):
    nodes = [Node(str(at), tuple(labels), {**fields, "name": "x"}) for at, (labels, fields) in enumerate(described)]
    edges = [Edge(str(start % len(nodes)), kind, str(end % len(nodes))) for start, kind, end in joined]
    schema = drafted([*edges, *nodes])
    labels = {node.id: check_node(node, schema) for node in nodes}
    assert all(labels.values())
    for edge in edges:
        check_edge(edge, schema)
        check_ends(edge, labels[edge.start], labels[edge.end], schema)
