import os

import pytest

from benchmark.rewording import SETS, TAUGHT_SETS, read_set
from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node
from qa_engine.memory import MemoryStore
from qa_engine.memory.meaning import MOST_COMPARED
from qa_engine.memory.recalling import HUB_FROM


def edges(item):
    names = {node.id: node.name for node in item.evidence.nodes}
    return {(names[edge.start], edge.type, names[edge.end]) for edge in item.evidence.edges}


def test_words_are_found_however_they_are_written(memory, texts):
    found_by = {
        "Deployments are frozen on Fridays": ["when do we freeze deployment?", "FRIDAY"],
        "PAY-12 needs a rollback": ["PAY-12", "what about pay-12?"],
        "PAY-13 took 12 days": ["PAY-13"],
        "Le café de Zoë ferme tôt": ["cafe", "ZOE", "tôt"],
        "中继器使用东京的服务器": ["东京", "中继器用什么服务器?"],
        "The parser is C++": ["c++"],
        "The linter is C#": ["C#"],
        "Upgrade to v1.2.3 first": ["v1.2.3"],
        "Mail ops@example.org about src/billing_api.py": ["ops@example.org", "billing_api"],
    }
    for text in found_by:
        memory.remember(text)
    for text, searches in found_by.items():
        for words in searches:
            assert texts(memory.recall(words)) == [text], words
    for words in ("quantum bananas", "PAY-14", "v1.2.4", "北京", "what is it?", "???", "what do penguins need?"):
        assert texts(memory.recall(words)) == [], words


def test_recall_widens_through_about_and_related_to(memory, texts):
    memory.remember("We use Hono", about=["relayer", "Hono"])
    memory.remember("Hono is a small web framework")
    memory.remember("We use Postgres", about=["billing"])
    answer = memory.recall("what does the relayer use?")
    assert texts(answer) == ["We use Hono", "Hono is a small web framework"]
    hits = {item.details["via"]: item for item in answer.answers}
    assert ("We use Hono", "ABOUT", "relayer") in edges(hits["about"])
    assert {("Hono is a small web framework", "ABOUT", "Hono"), ("Hono", "RELATED_TO", "relayer")} < edges(
        hits["related"]
    )


def test_widening_stops_after_one_hop(memory, texts):
    for text, about in {"first": ["alpha", "beta"], "second": ["beta", "gamma"], "third": ["gamma"]}.items():
        memory.remember(text, about=about)
    assert texts(memory.recall("alpha")) == ["first", "second"]
    assert texts(memory.recall("alpha", limit=1, offset=1)) == ["second"]
    assert memory.recall("alpha", offset=2).text == "No more memories match."


def test_a_word_that_is_no_entity_leads_on_through_its_memory(memory, texts):
    memory.remember("The relayer is our edge proxy", about=["gateway"])
    memory.remember("We picked Quill", about=["gateway"])
    assert texts(memory.recall("which framework is the relayer on?"))[1:] == ["We picked Quill"]
    assert texts(memory.recall("edge proxy")) == ["The relayer is our edge proxy"]


def test_an_alias_or_a_new_name_finds_what_is_about_its_node(company, memory, texts):
    memory.remember("It slipped to June", about=["Beacon"])
    company.apply(nodes=[Node("p:beacon", ("Project",), {"name": "Signal"})])
    for words in ("lighthouse", "signal"):
        answer = memory.recall(words)
        assert texts(answer) == ["It slipped to June"]
        assert ("It slipped to June", "ABOUT", "Signal") in edges(answer.answers[0])


def test_more_and_rarer_words_rank_higher_and_then_the_newer(memory, texts):
    for text in ("cache misses", "cache eviction policy", "cache size", "retry policy"):
        memory.remember(text)
    assert texts(memory.recall("cache policy")) == [
        "cache eviction policy",
        "retry policy",
        "cache size",
        "cache misses",
    ]
    limited = memory.recall("cache policy", limit=1)
    assert (len(limited.answers), limited.total) == (1, 4)


def test_the_words_of_a_replaced_memory_lead_to_its_successor(memory, texts):
    old = memory.remember("Our web framework is Express")
    memory.remember("We moved to Hono", supersedes=old.id, reason="speed")
    answer = memory.recall("web framework")
    assert texts(answer) == ["We moved to Hono"]
    assert ("We moved to Hono", "SUPERSEDES", "Our web framework is Express") in edges(answer.answers[0])


def test_as_of_gives_what_was_current_then(memory, clock, texts):
    for name in ("Express", "Hono", "Koa"):
        memory.remember(f"We use {name}", about=["relayer"], key="framework")
        clock.advance(days=10)
    expected = {"2026-02-20": [], "2026-03-05": ["We use Express"], "2026-03-15": ["We use Hono"]}
    expected |= {"2027-01-01": ["We use Koa"], "2026-03-12T12:00:01Z": ["We use Express"]}
    for day, current in expected.items():
        assert texts(memory.recall("relayer", as_of=day)) == current
        assert texts(memory.recall("Express", as_of=day)) == current
    assert texts(memory.recall("Koa", as_of="2026-03-15")) == []
    assert texts(memory.recall("relayer", as_of="2026-03-15", history=True)) == ["We use Express", "We use Hono"]
    with pytest.raises(InputError, match="as-of"):
        memory.recall("relayer", as_of="last week")


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("which database?", "Billing is on Postgres"),
        ("prices and currency", "Never use floats for money"),
        ("can I ship on a Friday?", "No deploys on Fridays"),
        ("does Kafka lose offsets during deploys?", None),
    ],
)
def test_other_words_find_a_memory_and_a_stray_word_does_not(memory, texts, words, found):
    for text in ("Billing is on Postgres", "Never use floats for money", "No deploys on Fridays"):
        memory.remember(text)
    assert texts(memory.recall(words))[:1] == ([found] if found else [])


def test_meaning_finds_what_no_word_leads_to(memory, texts):
    for text in ("The kitchen serves espresso", "Billing is on Postgres"):
        memory.remember(text)
    answer = memory.recall("where can I get coffee?")
    assert (texts(answer), answer.answers[0].details["via"]) == (["The kitchen serves espresso"], "meaning")
    assert texts(memory.recall("who won the marathon?")) == []


def test_only_the_newest_memories_are_compared_by_meaning(memory, tenant, texts):
    memory.remember("The kitchen serves espresso")
    tenant.apply(nodes=[Node(f"m{n}", ("Memory",), {"name": "filler"}) for n in range(MOST_COMPARED)])
    assert texts(memory.recall("where can I get coffee?")) == []
    assert texts(memory.recall("kitchen")) == ["The kitchen serves espresso"]


def test_the_encoder_finds_what_the_word_vectors_do_not(memory, texts, monkeypatch):
    if not os.environ.get("QA_REQUIRE_ENCODER"):
        pytest.importorskip("tokenizers", reason="needs the `semantic` extra")
    for text in ("The kitchen has a coffee machine", "Billing is on Postgres"):
        memory.remember(text)
    assert texts(memory.recall("nespresso")) == []
    monkeypatch.setenv("QA_SEMANTIC", "1")
    assert texts(memory.recall("nespresso")) == ["The kitchen has a coffee machine"]
    assert texts(memory.recall("who won the marathon?")) == []


def test_a_set_that_the_vectors_were_not_taught_keeps_its_score(database, tenant_name):
    labelled, memory = read_set(SETS[6]), MemoryStore(database, tenant_name)
    nodes = [Node(f"m{n}", ("Memory",), {"name": each.text}) for n, each in enumerate(labelled.memories)]
    database.tenant(tenant_name, create=True).apply(nodes=nodes)
    found = [x.text in [hit.name for hit in memory.recall(x.query, limit=5).answers] for x in labelled.memories]
    assert SETS[6] not in TAUGHT_SETS
    assert sum(found) >= 0.6 * len(found)
    assert sum(bool(memory.recall(query).answers) for query in labelled.unrelated) <= 0.2 * len(labelled.unrelated)


def test_a_memory_leans_on_the_one_before_it_in_its_session(agent, texts):
    agent("a", session="one").remember("The importer stalls on large invoices")
    agent("a", session="one").remember("The cause was a missing index")
    agent("a", session="two").remember("The cause was a typo")
    found = agent("a").recall("cause of the importer stalling", limit=2)
    assert texts(found) == ["The importer stalls on large invoices", "The cause was a missing index"]


def test_the_day_of_a_memory_counts_as_its_words(memory, clock, texts):
    for text in ("The gateway ran out of sockets", "The gateway lost its certificate", "The gateway was renamed"):
        memory.remember(text)
        clock.advance(days=31)
    assert texts(memory.recall("the gateway in March"))[0] == "The gateway ran out of sockets"
    assert texts(memory.recall("the gateway on 2 April 2026"))[0] == "The gateway lost its certificate"


def test_many_old_versions_do_not_crowd_out_a_current_memory(memory, tenant, texts):
    memory.remember("The relayer is slow")
    old = {"name": "relayer port", "status": "superseded"}
    tenant.apply(nodes=[Node(f"m{n}", ("Memory",), old) for n in range(200)])
    assert texts(memory.recall("relayer port")) == ["The relayer is slow"]


def test_only_global_crosses_between_tenants(database, memory, tenant, texts):
    other = f"{tenant.name}-other"
    memory.remember("Indent with spaces here")
    MemoryStore(database, other).remember("Indent with nothing")
    shared = MemoryStore(database, "global").remember("Indent with tabs everywhere")
    try:
        answer = memory.recall("indent")
        assert texts(answer) == ["Indent with spaces here", "Indent with tabs everywhere"]
        assert [item.details.get("global") for item in answer.answers] == [None, True]
        assert "(global): “Indent with tabs" in answer.text
        assert memory.explain(shared.id).answers[0].details["tenant"] == "global"
        assert texts(memory.recall("indent", include_global=False)) == ["Indent with spaces here"]
        assert MemoryStore(database, "global").recall("indent").total == 1
        assert MemoryStore(database, "not-yet").recall("indent").total == 1
        for change in (lambda: memory.forget(shared.id), lambda: memory.remember("x", supersedes=shared.id)):
            with pytest.raises(InputError):
                change()
    finally:
        database.delete_tenant("global")
        database.delete_tenant(other)
    assert texts(memory.recall("indent")) == ["Indent with spaces here"]


def test_reading_a_tenant_that_is_not_there_yet_makes_nothing(database, tenant_name):
    memory = MemoryStore(database, tenant_name)
    assert memory.recall("anything").status == "no_evidence"
    assert memory.handoffs.claim().id is None
    assert (memory.memories().total, memory.sessions().total, memory.plans.list().total) == (0, 0, 0)
    assert tenant_name not in database.tenant_names()


def test_mentioning_needs_the_whole_phrase(memory):
    for text in ("We use Express", "Expressions are cached", "We use Node and express delivery"):
        memory.remember(text)
    assert [view.text for view in memory.mentioning("use express")] == ["We use Express"]


def test_an_entity_that_everything_is_about_widens_to_nothing(memory, tenant, texts):
    memory.remember("first", about=["alpha", "hub", "beta"])
    memory.remember("second", about=["beta"])
    filler = [Node(f"m{n}", ("Memory",), {"name": "filler"}) for n in range(HUB_FROM)]
    tenant.apply(nodes=filler, edges=[Edge(node.id, "ABOUT", "topic:hub") for node in filler])
    assert texts(memory.recall("alpha")) == ["first", "second"]


def test_a_key_is_found_among_many_texts_that_hold_its_parts(memory, tenant, texts):
    memory.remember("PAY-12 needs a rollback")
    parts = {"name": "pay the 12 invoices", "created": "2030-01-01T00:00:00.000000Z"}
    tenant.apply(nodes=[Node(f"m{n}", ("Memory",), parts) for n in range(128)])
    assert texts(memory.recall("PAY-12")) == ["PAY-12 needs a rollback"]
