"""What the page asks about an answer: what it counts, all of it in order or as CSV, and its strengths."""

import csv
import io

import pytest

from qa_engine.answer import Column, Evidence, EvidenceNode, Table
from qa_engine.errors import InputError
from qa_engine.explore import whole_answers
from qa_engine.graph.records import Node
from qa_engine.operations import asking, local_call
from qa_engine.operations.explore_answers import explain_strengths, list_counted, save_answer, sort_table

from .samples import expert_in_kafka


@pytest.fixture(scope="module")
def call(database):
    nodes, edges = expert_in_kafka(70)
    others = [Node(f"r{n}", ("Decision",), {"name": f"=Notion {n}", "status": "rejected"}) for n in range(3)]
    database.tenant("web-answers", create=True).apply(nodes + others, edges)
    yield local_call("web-answers")
    database.delete_tenant("web-answers")


@pytest.mark.parametrize(
    "question",
    ["How many decisions are there?", "How many decisions per status?", "How many decisions did each person make?"],
)
def test_as_many_are_listed_as_were_counted(call, question):
    items = asking.ask(call, question=question).answers
    listed = [list_counted(call, question=question, item=at, limit=100).answers for at in range(len(items))]
    assert [len({node.id for node in nodes}) for nodes in listed] == [item.value for item in items] != []


def test_the_count_of_a_follow_up_is_listed(call):
    context = asking.ask(call, question="Who knows about Kafka?").context
    assert list_counted(call, question="How many decisions did she make?", context=context).total == 70
    context = asking.ask(call, question="How many decisions did she make?", context=context).context
    [count] = asking.ask(call, question="only accepted ones", context=context).answers
    assert list_counted(call, question="only accepted ones", context=context).total == count.value


def test_what_is_no_count_or_no_table_is_refused(call):
    with pytest.raises(InputError, match="cannot be listed"):
        list_counted(call, question="Who knows about Kafka?")
    with pytest.raises(InputError, match="not a table"):
        sort_table(call, question="Who knows about Kafka?", sort=0)


def test_a_csv_holds_every_page_and_no_formula(call, monkeypatch):
    monkeypatch.setattr(whole_answers, "MAX_LIMIT", 30)
    saved = save_answer(call, question="List the decisions", limit=5)
    names = [row[0] for row in csv.reader(io.StringIO(saved.csv))][1:]
    assert len(set(names)) == saved.rows == 73
    assert "'=Notion 0" in names
    monkeypatch.setattr(whole_answers, "MOST_ROWS", 72)
    with pytest.raises(InputError, match="73 rows"):
        save_answer(call, question="List the decisions")


@pytest.mark.parametrize(("descending", "order"), [(False, [2, 10, "a", "B", None]), (True, ["B", "a", 10, 2, None])])
def test_rows_sort_with_their_evidence_and_empty_cells_last(descending, order):
    cells = ["B", None, 10, "a", 2]
    evidence = [Evidence([EvidenceNode(str(cell), "Thing", "")], []) for cell in cells]
    table = Table([Column("size", "text")], [[cell] for cell in cells], evidence)
    found = whole_answers.sorted_table(table, 0, descending=descending)
    assert found.rows == [[cell] for cell in order]
    assert [proof.nodes[0].id for proof in found.evidence] == list(map(str, order))


def test_the_parts_of_a_strength_add_up_to_it(call):
    [item] = asking.ask(call, question="Who knows about Kafka?").answers
    [parts] = explain_strengths(call, experts=[{"person": "ada", "topic": "kafka"}]).strengths
    assert {part.kind: part.amount for part in parts} == {"declared": 0.4, "Decision": 70, "Document": 1, "Commit": 30}
    assert sum(part.share for part in parts) == pytest.approx(item.strength, abs=1e-4)


def test_a_strength_in_a_path_is_all_commits(kiln):
    item = asking.ask(local_call(kiln), question="Who knows about packages/glaze?").answers[0]
    expert = {"person": item.id, "commits": 11, "commit_points": item.details["commit_points"]}
    [[part]] = explain_strengths(local_call(kiln), experts=[expert]).strengths
    assert (part.kind, part.amount, part.share) == ("Commit", 11, pytest.approx(item.strength, abs=1e-4))


@pytest.mark.parametrize("question", ["who owns that project?", "what about Kafka?", "Who leads Insights?"])
def test_an_answer_that_used_no_context_is_the_same_without_it(meridian, question):
    call = local_call(meridian)
    followed = asking.ask(call, question=question, context=asking.ask(call, question="Who owns Atlas?").context)
    assert followed.used_context == (followed.text != asking.ask(call, question=question).text)


def test_a_completion_never_makes_a_verb_of_a_title(tenant):
    tenant.apply([Node("d", ("Decision",), {"name": "Distributed Tracing", "rationale": "To find slow calls."})])
    for typed in ("Why did", "Why did we dist"):
        found = asking.complete(local_call(tenant.name), q=typed).completions
        assert found == ["Why did we decide on “Distributed Tracing”?"]
