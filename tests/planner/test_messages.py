"""Chat messages of several sentences, and words that are easily read and then lost. They are model-written."""

import pytest

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node

OWNERS, REFUSED = ["ada", "kiln"], "not_understood"

MESSAGES = {
    "a remark is passed over": [
        ("My laptop died and took my notes with it. Who owns Bellows?", OWNERS),
        ("Who owns Bellows? It's for a slide. Kind regards, J. Smith", OWNERS),
        ("Settle a bet 😄 who leads Loom?", ["cy"]),
        ("I have a 1:1 with Bo later. Who does he report to?", ["ada"]),
        ("Need a reviewer: who works on Bellows?", ["ada", "bo"]),
    ],
    "a demand is met": [
        ("Who knows about metallurgy? The person has to be in Oslo.", ["bo"]),
        ("I need a reviewer from Loom. Who knows about metallurgy?", ["cy"]),
        ("Who works on Bellows? I've already asked Ada.", ["bo"]),
        ("Who owns Bellows? Not the team, the person.", ["ada"]),
        ("What depends on Anvil? First hop only.", ["bellows"]),
        ("Which projects don't depend on Bellows, not even indirectly?", ["anvil", "bellows"]),
        ("What did Ada decide? Superseded stuff too.", ["coil", "gas"]),
        ("Which Bellows tickets are critical? Low ones too.", ["k3", "k1"]),
        ("How many people are in Lisbon? Managers included.", [3]),
        ("How many people do we have (Lisbon + Oslo only)?", [5]),
        ("List the documents. Ada has to be one of the authors.", ["design"]),
        ("Who leads Loom? Sorry, I meant Kiln Works.", ["ada"]),
        ("Who does Eli report to? The one in Kiln Works.", ["bo"]),
    ],
    "a demand that cannot be checked is declined": [
        ("Who knows about metallurgy? Free this afternoon.", REFUSED),
        ("Who knows about metallurgy? They speak German.", REFUSED),
        ("Who knows about metallurgy? They must be free on Thursday.", REFUSED),
        ("Who is in Loom? Contractors don't count.", REFUSED),
        ("List the open Bellows tickets. Five story points or fewer.", REFUSED),
        ("Show the runbooks for Bellows. They must have been tested in a drill.", REFUSED),
        ("Who has ever owned Bellows?", REFUSED),
        ("What are Bo's open tickets? The quick wins.", REFUSED),
        ("Who knows about metallurgy? We're on a tight budget, so junior is better.", REFUSED),
        ("List the Bellows tickets. The customer-reported kind.", REFUSED),
        ("How many open tickets did Bellows have last month?", REFUSED),
        ("We use induction coils. A customer asked me the reason. What is it?", REFUSED),
        ("Tickets on Bellows minus tickets on Tongs = ?", REFUSED),
        ("Which projects have bitten the biscuit?", REFUSED),
        ("Who has a ticket in each of Bellows and Tongs?", REFUSED),
    ],
    "an earlier sentence sets the subject": [
        ("I just started on Tongs. Which tickets are open?", ["k12"]),
        ("Loom is hiring. How big is the team?", [2]),
        ("We're about to shut down Tongs. What would break?", ["forge"]),
        ("Flying to Oslo on Thursday! Who is based there?", ["bo", "dita"]),
        ("Dita asked me to meet her direct reports. Who are they?", ["ada", "cy"]),
        ("KLN-2 blocks a ticket. Who owns the project that ticket is for?", ["cy"]),
        ("Bellows has a bunch of tickets. How many are still open?", [2]),
        ("Two projects on my mind, Bellows and Anvil. Who works on both?", ["bo"]),
        ("I'm Bo. Who is my manager?", ["ada"]),
        ("I think I met someone called Ada Quinn at lunch. What does she own?", "no_evidence"),
    ],
    "yes and no": [
        ("Did we decide to cast with pewter?", "no_evidence"),
        ("Did we decide to adopt induction coils?", [True]),
        ("Did we decide against casting with pewter?", [True]),
        ("Are we still using propane burners?", "no_evidence"),
        ("Doesn't Cy lead Loom?", [True]),
        ("Hasn't the charcoal decision been superseded by now?", [True]),
        ("Is nobody assigned to KLN-12?", [True]),
        ("Is nobody assigned to KLN-1?", "no_evidence"),
        ("Wasn't it Cy who resolved KLN-3?", [True]),
        ("Is Cy the only owner of Tongs?", [True]),
        ("Is Ada the only owner of Bellows?", "no_evidence"),
    ],
    "small words count": [
        ("Which tickets block a ticket in a different project?", ["k2"]),
        ("Who joined before their manager?", "no_evidence"),
        ("Who is based in a different city from their manager?", ["ada", "bo", "cy"]),
        ("Who works on a project that their own team doesn't own?", ["cy"]),
        ("Who works only on Anvil?", ["cy"]),
        ("How many decisions have we ever had on Bellows?", [3]),
        ("Who in Kiln Works hasn't written a single document?", ["eli-a"]),
        ("Which documents did Bo write on his own?", ["run"]),
        ("Which documents did Bo write on his own, no co-authors?", ["run"]),
        ("Whose tickets are all open?", ["bo"]),
        ("Which topics has nobody written about?", ["glaze"]),
    ],
    "comparisons": [
        ("How many more tickets does Bellows have than Tongs?", [2]),
        ("What share of Kiln Works is in Oslo?", [0.333333]),
        ("Are most of the Bellows tickets open?", [True]),
        ("Who knows more about metallurgy than Bo?", ["ada"]),
        ("How many people are in Kiln Works? And in Loom?", [3, 2]),
        ("How many more tickets does Bellows have than Tongs? Open ones only.", [1]),
        ("Who is second best at metallurgy?", ["bo"]),
    ],
    "idioms": [
        ("Which projects did we put on the back burner?", ["tongs"]),
        ("What's on Bo's plate?", ["k2", "k1"]),
        ("Who put KLN-3 to bed?", ["cy"]),
        ("Who's the new kid on the block in Kiln Works?", ["eli-a"]),
        ("Who does Dr. Quill report to?", ["dita"]),
    ],
}


@pytest.mark.parametrize(
    ("message", "expected"),
    [pytest.param(*case, id=f"{kind}: {case[0]}") for kind, cases in MESSAGES.items() for case in cases],
)
def test_message(found, message, expected):
    assert found(message) == expected


def test_what_was_passed_over_is_explained(ask):
    clauses = ask("My laptop died. Who owns Bellows?", explain=True).explanation["clauses"]
    assert clauses == ["My laptop died: a remark, passed over", "Who owns Bellows: question"]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("Who leads the team that owns Bellows?", "Ada Quill leads Kiln Works, which owns Bellows."),
        ("Who joined in September 2025?", "The person who joined in September 2025 is Eli Arden."),
        ("Which projects have no tickets?", "The projects with no tickets are Anvil Service and Forge API v2."),
        (
            "Which decisions were made in 2025?",
            "2025 are “Adopt induction coils” and “Cast with pewter” (rejected).",
        ),
        ("What is assigned to Eli?", "could be Eli Arden (nothing found) or Eli Brook (nothing found)."),
        ("Who KLN-1 KLN-2 KLN-3?", "“KLN-"),
    ],
)
def test_wording(ask, question, text):
    assert text in ask(question).text


def test_that_a_decision_fell_is_said_first(ask):
    assert ask("Why did we cast with pewter?").text.startswith("“Cast with pewter” was rejected.")


def test_namesakes_are_told_apart_and_long_values_are_cut(database, tenant_name, workshop_records):
    twin = Node("bo-2", ("Person",), {"name": "Bo Marsh"})
    wordy = Node("mill", ("Project",), {"name": "Mill", "description": "It grinds and grinds. " * 2000})
    load_records(database, [*workshop_records, twin, wordy, Edge("bo-2", "MEMBER_OF", "loom")], tenant=tenant_name)
    engine = Engine(tenant_name, home=database.home)
    choice = engine.ask("Who does Bo Marsh report to?")
    assert "Bo Marsh in Kiln Works or Bo Marsh in Loom (nothing found)" in choice.text
    assert [engine.ask(x).status for x in choice.suggestions] == ["answered", "no_evidence"]
    assert engine.ask("the one in Kiln Works", context=choice.context).answers[0].id == "ada"
    assert len(engine.ask("What is Mill?").text) < 1500
