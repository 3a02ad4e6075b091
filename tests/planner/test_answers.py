"""What an answer says besides its items: text, reading, evidence and suggestions."""

import pytest

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node


def edges(item):
    return {(x.start, x.type, x.end) for x in item.evidence.edges}


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Who owns Tongs?", "Cy Renner owns Tongs."),
        ("What does Tongs depend on?", "Tongs depends on Bellows and Anvil Service, directly or indirectly."),
        ("How many open tickets does Tongs have?", "Tongs has 1 open ticket: “Handle is loose”."),
        ("Is Tongs active?", "The graph holds no evidence that Tongs is active. The status of Tongs is paused."),
        ("Does Bo own Tongs?", "The graph holds no evidence that Bo Marsh owns Tongs."),
    ],
)
def test_text(ask, question, text):
    assert ask(question).text == text


def test_a_superseded_decision_is_answered_and_its_successor_named(ask):
    answer = ask("Why did we use charcoal?")
    assert answer.answers[0].value == "It was cheap"
    assert "superseded by “Switch to propane burners”" in answer.text


def test_a_reason_comes_with_its_project_makers_and_document(ask):
    [item] = ask("Why did we adopt induction coils?").answers
    made = {("coil", "MADE_BY", "ada"), ("coil", "MADE_BY", "bo")}
    assert edges(item) == {("bellows", "HAS_DECISION", "coil"), ("coil", "DOCUMENTED_IN", "design"), *made}


def test_a_strength_comes_with_its_artifacts(ask):
    item = ask("Who knows about metallurgy?").answers[0]
    assert (item.strength, item.evidence_count) == (round(8 / 14, 4), 3)
    assert {start for start, kind, _ in edges(item) if kind == "ABOUT"} == {"gas", "coil", "design"}


def test_the_reading_shows_a_correction_and_an_unsaid_path(ask):
    assert ask("Who owns Belows?").reading == "the owners of the project Bellows (taking “Belows” as “bellows”)"
    assert "documents" in ask("Who wrote the decision to adopt induction coils?").reading


def test_a_summary_has_properties_and_neighbours(ask):
    answer = ask("Tell me about Tongs")
    assert answer.answers[0].details == {"launch": "2024-11-20", "status": "paused"}
    assert {("cy", "OWNS", "tongs"), ("forge", "DEPENDS_ON", "tongs")} <= edges(answer.answers[0])
    assert "Owner: Cy Renner." in answer.text


def test_a_connection_is_a_shortest_path(ask):
    [item] = ask("How is Eli Brook connected to Tongs?").answers
    assert len(item.evidence.edges) == 3
    assert {("eli-b", "MEMBER_OF", "loom"), ("cy", "OWNS", "tongs")} < edges(item)


def test_the_limit_cuts_items_and_not_the_total(ask):
    answer = ask("List all people", limit=2)
    assert (len(answer.answers), answer.total) == (2, 6)


def test_a_large_count_is_whole_and_its_evidence_is_cut(database, tenant_name):
    load_records(database, (Node(f"t{n}", ("Team",), {"name": f"T{n:03}"}) for n in range(130)), tenant=tenant_name)
    [item] = Engine(tenant_name, home=database.home).ask("How many teams are there?").answers
    assert (item.value, [node.id for node in item.evidence.nodes]) == (130, [f"t{n}" for n in range(50)])


def test_values_travel_as_parameters(ask):
    answer = ask("Which people in Lisbon own Bellows?")
    assert "bellows" in answer.parameters.values()
    assert "bellows" not in answer.cypher.lower()
    assert "Lisbon" not in answer.cypher


def test_each_choice_gets_its_own_reading(ask, found):
    answer = ask("Which team is Eli on?")
    assert [found(choice) for choice in answer.suggestions] == [["kiln"], ["loom"]]


def test_namesakes_are_told_apart_by_id(database, tenant_name):
    nodes = [Node(f"p:{x}", ("Person",), {"name": "Ann Lee", "title": x}) for x in ("Cook", "Pilot")]
    load_records(database, nodes, tenant=tenant_name)
    engine = Engine(tenant_name, home=database.home)
    choices = engine.ask("What is Ann Lee's title?").suggestions
    assert [engine.ask(choice).answers[0].value for choice in choices] == ["Cook", "Pilot"]


@pytest.mark.parametrize(
    ("question", "name", "near"),
    [
        ("What is the status of Forge API v3?", "Forge API v3", "Forge API v2"),
        ("Who is KLN-13 assigned to?", "KLN-13", "Handle is loose"),
        ("Who does Ada Quinn report to?", "Ada Quinn", "Ada Quill"),
    ],
)
def test_an_unknown_name_is_listed_as_typed_with_the_near_one(ask, question, name, near):
    answer = ask(question)
    assert (answer.status, answer.unresolved) == ("no_evidence", [name])
    assert any(near in suggestion for suggestion in answer.suggestions)
    assert all(ask(suggestion).status == "answered" for suggestion in answer.suggestions)


@pytest.mark.parametrize(
    ("question", "word"),
    [("Who grudgingly owns Bellows?", "grudgingly"), ("What is the salary of Ada?", "salary"), ("zork?", "zork")],
)
def test_a_refusal_names_the_word_and_offers_questions_that_work(ask, question, word):
    answer = ask(question)
    assert answer.status == "not_understood"
    assert word in answer.text
    assert bool(answer.suggestions) == (word != "zork")  # nothing is near that
    assert all(ask(suggestion).status == "answered" for suggestion in answer.suggestions)


def test_examples_and_completions_all_get_answers(workshop, ask):
    offered = ask("What can I ask?").suggestions
    assert offered == workshop.examples()
    assert len(offered) >= 6
    assert workshop.complete("who owns Bel") == ["who owns Bellows?"]
    for question in (*offered, *workshop.complete("Ton"), *workshop.complete("who works on ")):
        assert ask(question).status == "answered", question


def test_explain_shows_words_names_and_readings(ask):
    explanation = ask("Who owns Tongs?", explain=True).explanation
    assert "owns: verb" in explanation["words"]
    assert explanation["names"] == ["Tongs: Project “Tongs”"]
    assert explanation["readings"][0].startswith("the owners of the project Tongs")


def test_the_bytes_do_not_depend_on_the_order_of_loading(database, tenant_name, workshop_records, ask):
    load_records(database, reversed(workshop_records), tenant=tenant_name, synthetic=True)
    other = Engine(tenant_name, home=database.home)
    for question in ("Who knows about metallurgy?", "What breaks if Anvil goes down?", "Tell me about Ada"):
        assert other.ask(question).to_json() == ask(question).to_json()


def test_tenants_share_no_names_values_or_suggestions(database, tenant_name, ask):
    records = [
        Node("z", ("Person",), {"name": "Zed Crane", "location": "Quito"}),
        Node("bellows", ("Project",), {"name": "Bellows"}),
        Edge("z", "OWNS", "bellows"),
    ]
    load_records(database, records, tenant=tenant_name)
    other = Engine(tenant_name, home=database.home)
    for _ in range(2):
        assert [x.id for x in other.ask("Who owns Bellows?").answers] == ["z"]
        assert [x.id for x in ask("Who owns Bellows?").answers] == ["ada", "kiln"]
        assert other.ask("Who is based in Quito?").status == "answered"
        assert ask("Who is based in Quito?").unresolved == ["Quito"]
        assert "Quill" not in other.ask("Who is Ada Quinn?").to_json() + str(other.complete("Ad") + other.examples())


def test_a_write_by_another_process_is_seen_at_once(database, tenant):
    engine = Engine(tenant.name, home=database.home)
    assert engine.ask("Who is based in Quito?").status == "no_evidence"
    tenant.apply([Node("z", ("Person",), {"name": "Zed Crane", "location": "Quito"})])
    assert [x.id for x in engine.ask("Who is based in Quito?").answers] == ["z"]
