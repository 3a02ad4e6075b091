"""Quotes, causes and suggestions in answers."""

import pytest
from starlette.testclient import TestClient

from qa_engine import Engine
from qa_engine.graph.records import Edge, Node
from qa_engine.http.app import create_app


def test_a_question_that_only_prose_answers_gets_that_prose(shop):
    answer = shop.ask("How do I rotate a signing key?")
    quote = answer.quotes[0]
    assert (answer.status != "answered", answer.answers) == (True, [])
    assert "not an answer" in answer.text
    assert (quote.match, quote.title, quote.heading) == ("close", "Keys", "Signing keys > Rotation")
    assert (quote.path, quote.lines, quote.source) == ("docs/keys.md", (9, 12), "shop/docs/keys.md:9")
    written = (shop.root / quote.path).read_text().split("\n")[8:12]
    assert quote.text == "\n".join(written).replace("sk-abcdefghijklmnopqrstuvwxyz", "[masked]")
    assert {quote.text[start:end] for start, end in quote.marks} >= {"rotate", "signing", "key"}


@pytest.mark.parametrize(
    ("question", "words"),
    [
        ("What does ADR 2 say?", "We will send order events through Kafka."),
        ("What alternatives did ADR 2 consider?", "We weighed RabbitMQ"),
        ("What are the consequences of ADR 2?", "three brokers"),
        ("What are the consequences of using Kafka?", "three brokers"),
        ("What are the downsides of ADR 2?", "may arrive twice"),
        ("Why did we choose Kafka?", "because consumers can replay"),
        ("Why didn't we go with RabbitMQ?", "cannot replay"),
        ("Where is the runbook for a flood of requests?", "Turn on the shield"),
        ("What is this repo for?", "people who sell pottery"),
        ("What does the mail package do?", "Sends receipts."),
        ("Why was the zeppelin exporter removed?", "Nobody has flown one"),
        ("Why was the telegram notifier removed?", "the post office closed"),
        ("What is in ADR 2?", "We will send order events through Kafka."),
        ("What is the context of ADR 2?", "nightly batch files"),
        ("What does the README say?", "people who sell pottery"),
        ("What does docs/keys.md say?", "What we sign with."),
        ("Tell me about kiln/", "fires what was ordered"),
        ("how do I restart the gatewya", "restart the gateway"),
    ],
)
def test_the_first_quote_is_the_part_that_was_asked_for(shop, question, words):
    assert words in shop.ask(question).quotes[0].text


@pytest.mark.parametrize("first", ["What does ADR 2 say?", "Why did we choose Kafka?"])
def test_a_follow_up_stays_with_the_record(shop, first):
    options = shop.ask("What did it consider?", context=shop.ask(first).context)
    assert [quote.heading for quote in options.quotes] == ["Considered options"]
    consequences = shop.ask("What are its consequences?", context=options.context)
    assert [quote.heading for quote in consequences.quotes] == ["Consequences"]
    assert [quote.heading for quote in shop.ask("Why?", context=consequences.context).quotes] == ["Rationale"]


def test_the_rest_of_a_part_is_named(shop):
    assert shop.ask("What are the consequences of ADR 2?").text.endswith("It goes on under “Risks”.")


def test_a_record_without_the_section_says_so(shop):
    answer = shop.ask("What are the consequences of ADR 3?")
    assert answer.quotes[0].match == "loose"
    assert "no section on its consequences" in answer.text


@pytest.mark.parametrize("question", ["How do I restart the llama?", "Who owns it?"])
def test_what_no_text_answers_gets_no_close_quote(shop, question):
    assert all(quote.match == "loose" for quote in shop.ask(question).quotes)


def test_a_record_that_does_not_exist_gets_no_quote(shop):
    answer = shop.ask("What does ADR 72 say?")
    assert (answer.status, answer.cause, answer.quotes) == ("no_evidence", "unknown_name", [])


def test_what_is_computed_is_never_said_to_lack_an_import(shop):
    answer = shop.ask("Who changed packages/cart in 1999?")
    assert (answer.status, answer.cause) == ("no_evidence", "none_fits")


def test_a_contraction_is_not_a_word_that_the_texts_lack(shop):
    assert shop.search("Who'd rotate the keys? We'll see").absent == []


def test_commits_do_not_crowd_out_a_page(database, tenant, page):
    commits = [Node(f"c{n}", ("Commit",), {"name": f"Fix a typo in the glaze chart {n}"}) for n in range(6)]
    tenant.apply([*commits, page("rules.md", "Any change to a glaze chart needs a new version.")])
    quotes = Engine(tenant.name, home=database.home).ask("Must I version a glaze chart to fix a typo?").quotes
    assert "rules.md" in [quote.path for quote in quotes]


def test_every_front_gives_an_answer_s_quotes(shop, qa):
    question = "How do I rotate a signing key?"
    printed = qa("ask", question, "--tenant", "search-shop", check=True).stdout
    assert "passage" in printed
    assert "│ To rotate a signing key" in printed
    call = {"name": "ask", "arguments": {"question": question}}
    with TestClient(create_app(shop), base_url="http://localhost") as client:
        served = client.post("/api/ask", json={"question": question, "tenant": "search-shop"}).json()
        called = client.post(
            "/mcp?tenant=search-shop",
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
            headers={"Accept": "application/json, text/event-stream"},
        ).json()["result"]["structuredContent"]
    for reply in (served, called):
        assert (reply["cause"], reply["quotes"][0]["source"]) == ("not_understood", "shop/docs/keys.md:9")


@pytest.mark.parametrize("question", ["How many decisions are there?", "What replaced ADR 1?"])
def test_a_plain_fact_has_neither_quotes_nor_a_cause(shop, question):
    answer = shop.ask(question)
    assert (answer.status, answer.quotes, answer.cause) == ("answered", [], None)


@pytest.fixture
def ask(database, tenant):
    people = [Node(name, ("Person",), {"name": name}) for name in ("Ada Obi", "Ada Lim")]
    projects = [Node(name, ("Project",), {"name": name}) for name in ("Ledger", "Atlas")]
    tenant.apply([*people, *projects], [Edge("Ada Obi", "OWNS", "Ledger")])
    return Engine(tenant.name, home=database.home).ask


@pytest.mark.parametrize(
    ("question", "cause", "words"),
    [
        ("Who owns Atlas?", "none_fits", "records no owners"),
        ("Who owns Zephyr?", "unknown_name", "Zephyr"),
        ("Which tickets are open?", "not_imported", "no tickets at all: `qa import jira FILE`"),
        ("Who resolved PAY-12?", "not_imported", "no tickets at all"),
        ("What depends on Ledger?", "not_imported", "no dependencies at all"),
        ("What is the title of Ada Obi?", "not_imported", "no people with a “title”"),
        ("Who grudgingly owns Ledger?", "not_understood", "grudgingly"),
        ("What does Ada own?", "ambiguous", "Ada Lim"),
    ],
)
def test_each_non_answer_has_its_cause(ask, question, cause, words):
    answer = ask(question)
    assert answer.cause == cause
    assert words in answer.text


@pytest.mark.parametrize(
    ("question", "suggestions"),
    [
        ("Who grudgingly owns Ledger?", ["Who owns Ledger?", "Tell me about Ledger"]),
        ("How do I claim my travel expenses?", []),
        ("How do I roll back a migration in Ledger?", []),
    ],
)
def test_a_suggestion_is_near_or_absent(ask, question, suggestions):
    assert ask(question).suggestions == suggestions
