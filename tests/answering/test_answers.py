"""What an answer says besides its items: text, reading, evidence and suggestions."""

import re
import string

import pytest

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.wording.english import listed


def edges(item):
    return {(x.start, x.type, x.end) for x in item.evidence.edges}


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Who owns Tongs?", "Cy Renner owns Tongs."),
        ("What does Tongs depend on?", "Tongs depends on Bellows and Anvil Service, directly or indirectly."),
        ("How many open tickets does Tongs have?", "Tongs has 1 open ticket: “Handle is loose”."),
        ("Are Ada and Cy both in Lisbon?", "Yes, both Ada Quill and Cy Renner are in Lisbon."),
        ("Is Cy the only owner of Tongs?", "Yes, only Cy Renner owns Tongs."),
        ("Is Tongs active?", "The graph holds no evidence that Tongs is active. The status of Tongs is paused."),
        ("Does Bo own Tongs?", "The graph holds no evidence that Bo Marsh owns Tongs."),
        # A yes to a negative question could mean either.
        ("Is Bellows not active?", "Bellows is active."),
        ("Does anyone in Oslo work on Bellows?", "Yes, Bo Marsh works on Bellows."),
        ("Is Cy the only person who owns Tongs?", "Yes, only Cy Renner owns Tongs."),
        ("Did we decide to cast with pewter?", "“Cast with pewter” was rejected."),
        ("Was the decision to cast with pewter rejected?", "Yes, “Cast with pewter” was rejected."),
        ("Who leads Bellows?", "Ada Quill leads Kiln Works, which owns Bellows."),
        (
            "Who resolved the tickets on Bellows?",
            "Cy Renner resolved “Soot in the database”, which belongs to Bellows.",
        ),
        ("How many tickets are about metallurgy?", "1 ticket is about Metallurgy: “Soot in the database”."),
        ("How many tickets has Cy resolved?", "Cy Renner resolved 1 ticket: “Soot in the database”."),
        ("How many people are in Loom?", "Loom has 2 members: Cy Renner and Eli Brook."),
        ("Which project has the most open tickets?", "Bellows has the most open tickets (2)."),
        ("Who wrote the most documents?", "Bo Marsh wrote the most documents (2)."),
        ("Which team has the most people in Lisbon?", "Loom has the most members in Lisbon (2)."),
        ("What is the oldest open ticket?", "The oldest open ticket is “Valve sticks” (creation date 2026-01-10)."),
        ("Which projects have no owner?", "The project with no owner is Forge API v2."),
        ("Who works on both Bellows and Anvil?", "The contributor of both Bellows and Anvil Service is Bo Marsh."),
        ("Who works only on Bellows?", "The person who works on nothing but Bellows is Ada Quill."),
        ("Who didn't join since 2023?", "The people who joined before 2023 are Ada Quill and Dita Vance."),
        ("Which runbooks reference Bellows?", "The runbook about Bellows is “Cold start runbook”."),
        ("Who is Dita's manager?", "The graph records no manager for Dita Vance."),
        ("Who owns Zephyr?", "The graph holds no project named “Zephyr”."),
        ("thanks!", "You're welcome. Ask a question whenever you like."),
    ],
)
def test_text(ask, question, text):
    assert ask(question).text == text


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("Did we decide to use charcoal?", "by “Switch to propane burners”, and later by “Adopt induction coils”."),
        ("Which decisions were made in 2025?", "(rejected). Any superseded decisions are left out."),
        (
            "Which launched first, Tongs or Bellows?",
            "Of Tongs and Bellows, Bellows has the earliest launch date (2021-",
        ),
        ("Who knows more about metallurgy, Ada or Bo?", "Ada Quill knows the most about Metallurgy (0.57)."),
        ("Who is the newest person in each team?", "Cy Renner (Loom) and Eli Arden (Kiln Works)."),
        ("Is Loom bigger than Kiln Works?", "Loom has 2 members. Kiln Works has 3 members."),
        ("Did Bo join before Ada?", "Bo Marsh is 2023-06-12. The start date of Ada Quill is 2019-03-04."),
        ("How many resolved tickets does Tongs have?", "The tickets on Tongs, by status: open (1)."),
        ("How many more tickets does Bellows have than Tongs?", "Bellows has 3 tickets, and Tongs has 1 ticket."),
        ("How many tickets does Kiln Works have?", "3 tickets on projects that Kiln Works owns"),
        ("Which tickets did Cy resolve in 2026?", "that Cy Renner resolved in 2026 is"),
        ("How long did KLN-3 take to resolve?", "“Soot in the database” took 619 days"),
        ("Who joined most recently?", "The newest person is Cy Renner"),
        ("How many people know about metallurgy?", "3 people know about Metallurgy"),
        ("Which documents have only one author?", "has exactly 1 author"),
        ("Which threads involved someone from Loom?", "involved Cy Renner, who is a member of Loom."),
        ("Which has the most tickets?", "Do you mean the project with the most tickets, or the topic with"),
        ("Compare Bellows and Tongs", "Status: active versus paused."),
        ("Tell me about Bellows", "Owners: Ada Quill and Kiln Works."),
        ("Tell me about KLN-2", "Status: in progress."),
        ("Who is KLN-13 assigned to?", "KLN-12 (“Handle is loose”)"),
        ("Who knows about metallurgy in Quito?", "nothing named “Quito”. It records no person with that location."),
        ("How old is Ada Quill?", "“Ada Quill”, which names a person."),
    ],
)
def test_text_has(ask, question, words):
    assert words in ask(question).text


def test_a_fact_is_said_once(ask):
    assert ask("What replaced the charcoal decision, and why?").text.count("replaced “Use charcoal") == 1


def test_what_holds_of_one_of_a_group_is_not_said_of_all(ask):
    tickets, people = (ask(x).context for x in ("Which tickets does Bellows have?", "Who works on Bellows?"))
    assert ask("Who resolved them?", context=tickets).text.startswith("Cy Renner resolved “Soot in the database”")
    assert "those" not in ask("Which of them joined in 2026?", context=people).text


def test_a_proposal_is_not_told_as_decided(database, tenant_name):
    slate = {"name": "Roof the yard with slate", "status": "proposed", "date": "2026-11-20", "rationale": "It is dry"}
    nodes = [Node("slate", ("Decision",), slate), Node("dita", ("Person",), {"name": "Dita Vance"})]
    load_records(database, [*nodes, Edge("slate", "MADE_BY", "dita")], tenant=tenant_name)
    ask = Engine(tenant_name, home=database.home).ask
    for asking in ("When did we decide", "Why did we decide", "Who decided", "Did we decide"):
        text = ask(f"{asking} to roof the yard with slate?").text
        assert text.startswith("“Roof the yard with slate” is only proposed.")
        assert "decided" not in text
    assert ask("What did Dita decide?").text.startswith("“Roof the yard with slate” (proposed) is by Dita Vance.")
    assert ask("How many decisions are proposed?").text.startswith("There is 1 proposed decision:")


@pytest.mark.parametrize(("count", "ending"), [(12, ", k and l"), (13, ", j and 3 more")])
def test_a_list_never_leaves_out_just_one_or_two(count, ending):
    assert listed(string.ascii_lowercase[:count]).endswith(ending)


@pytest.mark.parametrize(
    ("question", "blamed"),
    [
        ("What is the budget of Tongs?", "budget"),
        ("Who used to work on Bellows?", "used to"),
        ("Which important tickets are open?", "important"),
        ("Who are the old hands in Loom?", "old hands"),
    ],
)
def test_no_innocent_word_is_blamed(ask, question, blamed):
    answer = ask(question)
    assert (answer.status, re.findall("“(.+?)”", answer.text)) == ("not_understood", [blamed])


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


def test_the_text_of_a_later_page_speaks_of_its_own_items(ask):
    people, groups = ask("List all people", offset=1, limit=2), ask("How many tickets per priority?", offset=1, limit=1)
    assert people.text == f"2 to 3 of {people.total}: {people.answers[0].name} and {people.answers[1].name}."
    assert groups.text == f"2 of {groups.total}: {groups.answers[0].details['priority']} ({groups.answers[0].value})."
