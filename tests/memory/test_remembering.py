import json
import subprocess
import sys

import pytest

from qa_engine.errors import InputError
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Node
from qa_engine.memory import MemoryStore
from qa_engine.schema import parse_schema


def related(tenant):
    return {(a, b): w for a, b, w in tenant.read("MATCH (a)-[r:RELATED_TO]->(b) RETURN a.name, b.name, r.weight")}


def test_a_write_records_who_where_when_and_from_what(agent, texts):
    done = agent("Researcher", session="s7", source="notes.md:3").remember("Beacon launches in May")
    answer = agent("other").explain(done.id)
    assert texts(answer) == ["Beacon launches in May"]
    assert answer.answers[0].details["provenance"] == [
        {
            "action": "recorded",
            "agent": "Researcher",
            "session": "s7",
            "at": "2026-03-02T12:00:01.000000Z",
            "source": "notes.md:3",
        }
    ]
    assert {edge.type for edge in answer.answers[0].evidence.edges} == {"RAN", "CAPTURED"}
    assert agent("other").explain("memory:nothing").status == "no_evidence"


def test_entities_are_linked_by_whole_name_or_alias_only(company, memory):
    cases = {
        "ines prado says LIGHTHOUSE waits for PAY-12": ["u:ines", "p:beacon", "t:12"],
        "Beacons, Becon, PAY-13, Inês and Billing API v3": [],
        "Billing API v2.5 is out": [],
        "Sam Roe is away": [],
        "Let's go home": [],
        "The worker is written in Go": ["topic:go"],
        "Beacon将在三月发布": ["p:beacon"],
    }
    assert {text: [ref.id for ref in memory.remember(text).about] for text in cases} == cases


def test_about_finds_a_node_or_makes_a_topic(company, memory):
    done = memory.remember("It is slow", about=["lighthouse", "Becon", "u:sam-2", "becon"])
    assert [(ref.label, ref.name) for ref in done.about] == [
        ("Project", "Beacon"),
        ("Topic", "Becon"),
        ("Person", "Sam Roe"),
    ]
    assert memory.remember("Still slow", about="BECON").about == [done.about[1]]


def test_entities_that_occur_together_grow_related(company, memory):
    memory.remember("Atlas calls Beacon")
    memory.remember("Atlas calls Beacon")
    assert related(company) == {("Atlas", "Beacon"): 1}
    memory.remember("They share a queue", about=["Beacon", "Atlas"])
    assert related(company) == {("Atlas", "Beacon"): 2}


def test_a_key_or_an_id_supersedes(memory, texts):
    express = memory.remember("We use Express", about=["relayer"], key="Framework")
    hono = memory.remember("We use Hono", key="framework", reason="it is faster")
    assert [old.id for old in hono.superseded] == [express.id]
    assert hono.about == express.about
    assert texts(memory.recall("relayer")) == ["We use Hono"]
    assert memory.explain(hono.id).answers[0].details["replaced"][0]["reason"] == "it is faster"

    memory.remember("We use Koa", supersedes=hono.id)
    again = memory.remember("We use Express", key="framework")
    assert again.id != express.id
    assert texts(memory.recall("relayer")) == ["We use Express"]
    history = ["We use Express", "We use Hono", "We use Koa", "We use Express"]
    assert texts(memory.recall("Koa", history=True)) == history
    assert "The latest version is “We use Express”" in memory.explain(hono.id).text


def test_superseding_an_old_version_does_not_fork_the_chain(memory):
    first = memory.remember("The limit is 1")
    second = memory.remember("The limit is 2", supersedes=first.id)
    third = memory.remember("The limit is 3", supersedes=first.id)
    assert [old.id for old in third.superseded] == [second.id]
    assert memory.remember("The limit is 3", supersedes=third.id).superseded == []
    assert [view.text for view in memory.memories().memories] == ["The limit is 3"]


def test_history_keeps_its_order_when_a_clock_runs_behind(memory, clock, texts):
    memory.remember("The port is 80", key="port")
    clock.advance(hours=-1)
    memory.remember("The port is 81", key="port")
    assert texts(memory.recall("port", history=True)) == ["The port is 80", "The port is 81"]


def test_likeness_is_pointed_out_and_retires_nothing(company, memory):
    express = memory.remember("We use Express")
    memory.remember("Atlas launches in May")
    beacon = memory.remember("Beacon launches in May")
    memory.remember("Beacon has 250 beta customers")
    assert beacon.conflicts == []
    assert [other.id for other in memory.remember("We use Hono").conflicts] == [express.id]
    assert [other.id for other in memory.remember("Beacon launches on 3 June").conflicts] == [beacon.id]
    assert memory.memories().total == 6

    settled = memory.remember("We use Hono", supersedes=express.id)
    assert not settled.created
    assert memory.memories().total == 5


def test_the_same_text_is_one_memory_with_two_sources(agent):
    first = agent("a", session="same").remember("We use Hono")
    second = agent("b", session="same", source="chat").remember(" We  use Hono ", key="framework")
    third = agent("b", session="same", source="mail").remember("We use Hono")
    assert (second.id, second.created, second.sources, third.sources) == (first.id, False, 2, 2)
    provenance = agent("c").explain(first.id).answers[0].details["provenance"]
    assert [(each["agent"], each.get("source")) for each in provenance] == [("a", "python"), ("b", "chat")]
    assert provenance[1]["repeats"][0].endswith(" mail")
    assert agent("c").remember("We use Koa", key="framework").superseded[0].id == first.id


def test_one_text_under_two_keys_is_two_facts(memory):
    memory.remember("It is green", key="build")
    memory.remember("It is green", key="deploy")
    memory.remember("It is red", key="build")
    assert {(v.key, v.text) for v in memory.memories().memories} == {("build", "It is red"), ("deploy", "It is green")}


RACER = """
import sys
from qa_engine.graph.database import Database
from qa_engine.memory import MemoryStore
memory = MemoryStore(Database(), sys.argv[1], agent=sys.argv[2])
print(flush=True), sys.stdin.readline()
for turn in range(5):
    memory.remember(f"{sys.argv[2]} says {turn}", **({"key": "k"} if turn % 2 else {"supersedes": sys.argv[3]}))
"""


def test_racing_processes_leave_one_current_memory_and_one_chain(memory, tenant, qa_env):
    first = memory.remember("first", key="k")
    racers = [
        subprocess.Popen(
            [sys.executable, "-c", RACER, tenant.name, f"racer{n}", first.id],
            env=qa_env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        for n in range(3)
    ]
    for racer in racers:
        racer.stdout.readline()
    for racer in racers:
        racer.stdin.close()
    for racer in racers:
        with racer:
            assert racer.wait() == 0
    everything = memory.memories(history=True).memories
    assert [view.status for view in everything] == ["current"] + ["superseded"] * 15
    assert [view.superseded_by.id for view in everything[1:]] == [view.id for view in everything[:-1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"text": "  "}, "text: it is empty"),
        ({"text": "a\0b"}, "text: character 2"),
        ({"text": "\ud800"}, "text: character 1"),
        ({"text": "x" * 10_001}, "limit is 10,000"),
        ({"text": "x", "key": "a\x01"}, "key: .* control"),
        ({"text": "x", "reason": "why"}, "reason: "),
        ({"text": "x", "supersedes": "p:beacon"}, "no memory with the id"),
        ({"text": "x", "about": ["new", "Sam Roe"]}, "u:sam-1, u:sam-2"),
        ({"text": "x", "about": ["project:typo"]}, "no node with the id"),
        ({"text": "x", "about": ["???"]}, "no letter or digit"),
    ],
)
def test_bad_input_writes_nothing(company, memory, arguments, message):
    before = company.size()
    with pytest.raises(InputError, match=message):
        memory.remember(**arguments)
    assert company.size() == before


def test_any_text_stays_text(memory, texts):
    text = "a '\"`}) DETACH DELETE n // $keys \\ <b>\n🙂 @x:(y|z) -w* %q% " + "long" * 2_000
    memory.remember(text, about=["it's (odd)"], key="a|b {c}, d")
    assert texts(memory.recall(text)) == [text]
    assert memory.remember("next", key="a|b {c}, d").superseded[0].name == text


def test_a_schema_without_topics_still_remembers(database, tenant_name):
    schema = parse_schema('[labels.City]\nnouns = ["city"]')
    load_records(database, [Node("c", ("City",), {"name": "Oslo"})], tenant=tenant_name, schema=schema)
    done = MemoryStore(database, tenant_name).remember("Oslo is wet", about=["weather"])
    assert [ref.label for ref in done.about] == ["MemoryTopic", "City"]


def test_a_schema_that_uses_memorys_labels_is_told_so(database, tenant_name):
    schema = parse_schema('[labels.Memory]\nnouns = ["chip"]')
    load_records(database, [Node("c", ("Memory",), {"name": "DDR5"})], tenant=tenant_name, schema=schema)
    memory = MemoryStore(database, tenant_name)
    with pytest.raises(InputError, match="cannot hold memories"):
        memory.remember("x")
    assert memory.recall("DDR5").status == "no_evidence"


def test_forget_erases_from_the_graph_and_from_every_file(company, memory, database):
    secret = "zq9hunter2xk"
    kept = memory.remember("Atlas calls Beacon")
    done = memory.remember(f"Atlas signs in to Beacon with {secret}", about=[f"vault {secret}"], key=f"key {secret}")
    handoff = memory.handoffs.create(to="b", goal="Rotate it", references=[done.id, kept.id])
    memory.remember("That one is sensitive", about=[done.id])
    memory.recall(secret)

    def files_with_it():
        files = [path for path in database.home.rglob("*") if path.is_file()]
        return [path for path in files if secret.encode() in path.read_bytes()]

    assert files_with_it()
    assert memory.forget(done.id).removed == 2
    assert not files_with_it()
    assert secret not in json.dumps(company.read("MATCH (n) RETURN properties(n)"))
    assert memory.recall(secret, history=True).status == "no_evidence"
    assert related(company) == {("Atlas", "Beacon"): 1}
    assert [ref.id for ref in memory.handoffs.get(handoff.id).references] == [kept.id]
    for node_id, message in ((done.id, "has nothing with the id"), ("p:beacon", "is a Project")):
        with pytest.raises(InputError, match=message):
            memory.forget(node_id)


def test_forgetting_mends_the_chain_and_revives_nothing(memory, texts):
    one, two, three = (memory.remember(f"The limit is {n}", about=["quota"], key="limit") for n in (1, 2, 3))
    memory.forget(two.id)
    assert texts(memory.recall("3", history=True)) == ["The limit is 1", "The limit is 3"]
    assert memory.forget(three.id).still_superseded == [one.id]
    assert texts(memory.recall("quota")) == []
    assert texts(memory.recall("quota", history=True)) == ["The limit is 1"]
    assert "since been forgotten" in memory.explain(one.id).text


@pytest.mark.parametrize(
    ("first", "second", "conflict"),
    [
        ("The dev server is on port 8000", "Use port 9000 for the dev server", True),
        ("Never squash merges", "Always squash merges", True),
        ("Never use floats for money", "Actually floats are fine for money", True),
        ("We use Postgres for analytics", "We use ClickHouse for analytics", True),
        ("We use Postgres for billing", "We use MySQL for billing", True),
        ("Monthly invoices are sent by post", "Monthly invoices are sent by email", True),
        ("We use Postgres for billing", "We use MySQL for search", False),
        ("We use Postgres for billing", "We use Redis for caching", False),
        ("We use Redis for caching", "We use Redis for queues", False),
        ("We use Jest for unit tests", "We'll use SQLite for the tests", False),
        ("The API is on port 8000", "The admin page is on port 9000", False),
    ],
)
def test_memories_that_may_conflict_are_marked_wherever_they_are_read(memory, first, second, conflict):
    old, new = memory.remember(first), memory.remember(second)
    assert bool(new.conflicts) == conflict
    assert [bool(view.conflicts) for view in memory.memories().memories] == [conflict] * 2
    for answer in (memory.recall(first), memory.explain(old.id)):
        assert ("conflicts" in answer.answers[0].details) == ("may conflict with" in answer.text) == conflict
    handoff = memory.handoffs.create(to="coder", goal="Go on", references=[old.id])
    assert bool(handoff.references[0].conflicts) == conflict
    memory.retire(new.id)
    assert memory.memories().memories[0].conflicts == []
