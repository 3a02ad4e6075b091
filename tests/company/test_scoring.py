"""The scorer must catch each way of being wrong, or a good score means nothing."""

import pytest

from benchmark.accuracy import Result, percentile, report
from benchmark.question_sets import Gold, Question, read_questions
from benchmark.scoring import Verdict, judge
from benchmark.truth import Truth
from qa_engine.answer import Answer, Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node

LEADS, OWNS, WORKS = ("ada", "LEADS", "team"), ("team", "OWNS", "app"), ("ada", "WORKS_ON", "app")
HAS, MADE, ABOUT = ("app", "HAS_DECISION", "pick"), ("pick", "MADE_BY", "ada"), ("pick", "ABOUT", "sql")
KNOWS = ("ada", "KNOWS_ABOUT", "sql")
TRUTH = Truth(
    [
        *(Node(name, ("Person",), {"name": name}) for name in ("ada", "bo")),
        *(Node(name, ("Thing",), {"name": name}) for name in ("team", "app", "sql")),
        Node("pick", ("Decision",), {"name": "pick", "rationale": "speed"}),
        *(Edge(*key) for key in (LEADS, OWNS, WORKS, HAS, MADE, ABOUT, ("bo", "WORKS_ON", "app"))),
        Edge("ada", "DECLARES_EXPERTISE", "sql", {"level": 0.4}),
        Edge("bo", "COMMITTED_TO", "sql", {"commits": 20}),
    ]
)


def item(*edges, **fields):
    ids = {end for edge in edges for end in edge[::2]} | ({fields["id"]} if "id" in fields else set())
    nodes = [EvidenceNode(one, "Thing", one) for one in ids]
    return Item(**fields, evidence=Evidence(nodes, [EvidenceEdge(*edge) for edge in edges]))


def verdict(question, *items, status="answered", **fields):
    asked = Question(**{"id": "q", "question": "Who leads app?", "kind": "lookup", "status": ["answered"], **question})
    return judge(asked, Answer(question="", status=status, text="", answers=list(items), **fields), TRUTH)[:2]


RIGHT, BAD_ITEMS, BAD_EVIDENCE = ("right", ""), ("wrong", "items"), ("wrong", "evidence")
LEADER = {"ids": ["ada"], "anchors": ["app"], "paths": [["app", "<OWNS", "<LEADS"]]}


def test_expertise_follows_the_stated_formula():
    assert TRUTH.expertise == {("ada", "sql"): (0.6, 2), ("bo", "sql"): (0.25, 20)}


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([item(LEADS, OWNS, id="ada")], RIGHT),
        ([item(LEADS, OWNS, id="team")], BAD_ITEMS),
        ([item(LEADS, OWNS, id="ada")] * 2, BAD_ITEMS),
        ([], BAD_ITEMS),
        ([item(LEADS, id="ada")], BAD_EVIDENCE),  # stops short
        ([item(WORKS, id="ada")], BAD_EVIDENCE),  # true, but not the path asked about
        ([item(LEADS, OWNS, ("ada", "OWNS", "app"), id="ada")], BAD_EVIDENCE),  # invented
        ([item(LEADS, OWNS[::-1], id="ada")], BAD_EVIDENCE),  # reversed
    ],
)
def test_items_and_their_path(items, expected):
    assert verdict(LEADER, *items) == expected


def test_order_counts_only_where_asked_and_another_reading_may_be_accepted():
    both = item(id="bo"), item(id="ada")
    assert verdict({"ids": ["ada", "bo"]}, *both) == RIGHT
    assert verdict({"ids": ["ada", "bo"], "ordered": True}, *both) == BAD_ITEMS
    assert verdict({**LEADER, "also": [Gold(ids=["ada", "bo"])]}, *both) == RIGHT


@pytest.mark.parametrize(("given", "expected"), [(1, RIGHT), (1.00001, RIGHT), (True, BAD_ITEMS), ("1", BAD_ITEMS)])
def test_a_value_keeps_its_type(given, expected):
    assert verdict({"values": [1]}, item(OWNS, value=given)) == expected


def test_a_count_shows_what_was_counted():
    count = {"kind": "count", "values": [2], "paths": [["app", "<WORKS_ON"]]}
    assert verdict(count, item(WORKS, ("bo", "WORKS_ON", "app"), value=2)) == RIGHT
    assert verdict(count, item(WORKS, value=2)) == BAD_EVIDENCE


def test_a_reason_comes_with_its_project_and_maker():
    why = {"kind": "why", "values": ["speed"]}
    assert verdict(why, item(HAS, MADE, value="speed")) == RIGHT
    assert verdict(why, item(HAS, value="speed")) == BAD_EVIDENCE


def test_a_strength_is_recomputed():
    expert = {"kind": "expertise", "ids": ["ada"], "ordered": True}
    assert verdict(expert, item(KNOWS, MADE, ABOUT, id="ada", strength=0.6, evidence_count=2)) == RIGHT
    assert verdict(expert, item(KNOWS, MADE, ABOUT, id="ada", strength=0.7, evidence_count=2)) == BAD_EVIDENCE
    assert verdict(expert, item(KNOWS, id="ada", strength=0.6, evidence_count=2)) == BAD_EVIDENCE
    assert verdict(expert, item(KNOWS, MADE, ABOUT, id="ada")) == BAD_EVIDENCE


def test_refusals():
    assert verdict(LEADER, status="not_understood")[0] == "declined"
    assert verdict(LEADER, status="no_evidence", unresolved=["app"])[0] == "declined"
    assert verdict(LEADER, status="no_evidence")[0] == "wrong"
    assert verdict({**LEADER, "also": [Gold(ids=[])]}, status="no_evidence") == RIGHT
    assert verdict({"status": ["no_evidence"]}, item(id="ada")) == BAD_ITEMS
    assert verdict({"status": ["ambiguous"]}, status="ambiguous", suggestions=["a", "b"]) == RIGHT
    assert verdict({"status": ["ambiguous"]}, status="ambiguous", suggestions=["a"])[0] == "declined"


def test_the_report_counts_by_kind():
    question = Question(id="q", question="?", kind="why", status=["no_evidence"])
    verdicts = [Verdict("right"), Verdict("right"), Verdict("declined"), Verdict("wrong", "evidence")]
    _, why, _, summary = report([Result(question, one, "", at / 1000) for at, one in enumerate(verdicts, 1)])
    assert why.split() == ["why", "2", "1", "1", "1", "2.0", "4.0"]
    assert summary == "4 questions: 50.0% right, 25.0% declined, 25.0% wrong"
    assert percentile(range(1, 101), 95) == 95


@pytest.mark.parametrize("fault", ["{", '{"id": "q", "question": "?", "kind": "k", "status": ["answered"]}'])
def test_a_faulty_question_is_named_by_its_line(tmp_path, fault):
    (tmp_path / "set").write_text(f"\n{fault}\n")
    with pytest.raises(InputError, match="line 2"):
        read_questions(tmp_path / "set")
