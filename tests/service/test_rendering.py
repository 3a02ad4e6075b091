from itertools import pairwise

import click

from qa_engine.answer import Answer, Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.cli.rendering import render_answer
from qa_engine.terminal import terminal_safe

ADA = EvidenceNode("a", "Person", "Ada", source="people.csv:2")
TEAM = EvidenceNode("t", "Team", "Payments")
LEDGER = EvidenceNode("l", "Project", "Ledger", url="https://example.org/ledger")


def drawn(*items, **fields):
    fields = {"question": "", "status": "answered", "text": "Text.", "total": len(items)} | fields
    return render_answer(Answer(answers=list(items), **fields))


def lines(*items, **fields):
    return click.unstyle(drawn(*items, **fields)).splitlines()


def node_item(node, nodes, edges, **fields):
    return Item(id=node.id, label=node.label, name=node.name, evidence=Evidence(nodes, edges), **fields)


def test_evidence_hangs_from_the_item_with_directions_and_sources():
    edges = [
        EvidenceEdge("t", "OWNS", "l", source="CODEOWNERS:4"),
        EvidenceEdge("a", "LEADS", "t", inferred="from a title"),
    ]
    assert lines(node_item(LEDGER, [ADA, TEAM, LEDGER], edges), reading="a reading", synthetic=True, total=3) == [
        "Text.",
        "Read as: a reading",
        "From synthetic data.",
        "",
        "Ledger (Project)  [https://example.org/ledger]",
        "└─ ← OWNS Payments (Team)  [stated in CODEOWNERS:4]",
        "   └─ ← LEADS Ada (Person)  [people.csv:2]  [inferred: from a title]",
        "",
        "Showing 1 of 3; --limit shows more, and --offset 1 the next.",
    ]


def test_a_loop_shows_each_edge_once():
    edges = [EvidenceEdge(start, "R", end) for start, end in ["at", "tl", "la", "aa"]]
    assert sum(" R " in line for line in lines(node_item(ADA, [ADA, TEAM, LEDGER], edges))) == 4


def test_a_loop_closes_under_the_artifact_not_under_the_topic():
    topic, runbook = EvidenceNode("k", "Topic", "Kafka"), EvidenceNode("d", "Document", "Runbook")
    edges = [EvidenceEdge("a", "KNOWS_ABOUT", "k"), EvidenceEdge("a", "AUTHORED", "d"), EvidenceEdge("d", "ABOUT", "k")]
    assert lines(node_item(ADA, [ADA, topic, runbook], edges))[3:] == [
        "├─ KNOWS_ABOUT → Kafka (Topic)",
        "└─ AUTHORED → Runbook (Document)",
        "   └─ ABOUT → Kafka",
    ]


def test_a_count_hangs_from_the_busiest_node_and_says_what_it_cuts():
    tickets = [EvidenceNode(str(number), "Ticket", f"T{number}") for number in range(30)]
    edges = [EvidenceEdge(ticket.id, "FOR", "t") for ticket in tickets]
    shown = lines(Item(value=30, evidence=Evidence([*tickets, TEAM], edges)))
    assert shown[2:5] == ["30", "└─ Payments (Team)", "   ├─ ← FOR T0 (Ticket)"]
    assert shown[-1] == "   └─ … and 18 more (--json has them all)"


def test_a_very_long_chain_is_cut_not_a_crash():
    chain = [EvidenceNode(str(number), "Project", f"P{number}") for number in range(3000)]
    edges = [EvidenceEdge(start.id, "DEPENDS_ON", end.id) for start, end in pairwise(chain)]
    assert "more (--json" in lines(node_item(chain[0], chain, edges))[-1]


def test_strength_details_and_suggestions():
    item = node_item(ADA, [ADA], [], strength=0.456, evidence_count=1, details={"written_by": "ann", "key": None})
    assert lines(item, status="ambiguous", suggestions=["One?", "Two?"])[2:] == [
        "Ada (Person)  [people.csv:2]  strength 0.46, from 1 piece of evidence",
        "   written by: ann",
        "",
        "Which do you mean?",
        "  1. One?",
        "  2. Two?",
    ]


def test_stored_text_cannot_drive_the_terminal():
    text = "a\x1b]0;title\x07\rb\u202e\x9b"
    node = EvidenceNode("x", text, text, text, text)
    item = node_item(node, [node], [EvidenceEdge("x", text, "x", text, text, text)], details={text: text}, value=text)
    output = drawn(item, text=text, reading=text, suggestions=[text], cypher=text, explanation={"words": [text]})
    assert not any(part in output for part in ("\x1b]", "\x07", "\r", "\u202e", "\x9b"))
    assert terminal_safe("Zoë 東京\n\x1b") == "Zoë 東京 \\x1b"
