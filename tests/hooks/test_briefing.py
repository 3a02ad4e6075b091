"""What an agent is told at a start, and on a prompt."""

import json
import subprocess
import sys

import pytest

from qa_engine import Engine
from qa_engine.agents import briefing
from qa_engine.graph.records import Node
from qa_engine.lessons.service import Lessons
from qa_engine.memory import MemoryStore

REPLY = "I ported the invoice routes to Hono. The refund route is still to do."


def test_a_start_tells_rules_plan_handoff_results_and_then_decisions(hook, told, memory, database, tenant_name):
    assert hook("SessionStart") is None
    memory.remember("Never use floats for money", pin=True)
    for number in range(10):
        memory.remember(f"We use {number}x", key="framework")
    plan = memory.plans.create("Port the relayer", ["Port the routes", "Drop the shim"])
    finished = memory.plans.create("Tidy up", ["Sweep"])
    memory.plans.complete(finished.steps[0].id)
    memory.plans.complete(plan.steps[0].id, "all green")
    for to, goal in (("anyone", "Not for us any more"), ("coder", "Finish the port"), ("writer", "Write it up")):
        memory.handoffs.create(to=to, goal=goal)
    for agent in ("reviewer", "coder"):
        MemoryStore(database, tenant_name, agent=agent).handoffs.claim()
    context = told("SessionStart", source="compact")
    parts = ["Never use floats", "Ready: Drop the shim", "Finish the port", "claimed by coder", "all green", "use 9x"]
    assert [context.index(part) for part in parts] == sorted(context.index(part) for part in parts)
    assert not [part for part in ("use 8x", "Tidy up", "Not for us", "Write it up") if part in context]
    assert hook("sessionStart") == {"additional_context": context}


def test_many_rules_leave_room_for_the_rest(told, memory, tenant):
    rule = {"pinned": True, "rule_file": "AGENTS.md", "created": "2030"}
    tenant.apply(nodes=[Node(f"m{n}", ("Memory",), {"name": f"Rule {n} " + "x" * 200, **rule}) for n in range(90)])
    memory.remember("Never use floats for money", pin=True)
    memory.remember("We use Hono")
    context = told("SessionStart")
    assert len(context) < 10_000
    assert all(part in context for part in ("Never use floats", "more are in reach", "We use Hono"))


@pytest.mark.parametrize(
    ("event", "field"),
    [("Stop", "last_assistant_message"), ("AfterAgent", "prompt_response"), ("afterAgentResponse", "text")],
)
def test_the_next_session_is_told_where_the_last_one_stopped(hook, told, memory, event, field):
    hook(event, session_id="s0", **{field: "An older session stopped somewhere else, a long time ago."})
    for reply in ("I read the routes, and will now start on the port.", f"{REPLY} ghp_{'a' * 36}", "You're welcome!"):
        assert hook(event, **{field: reply}) is None
    hook(event, agent_id="child", **{field: "A subagent has looked at the files, and says nothing much."})
    assert [each.text for each in memory.timeline("s1").events] == [f"{REPLY} [masked]"]
    context = told("SessionStart", session_id="s2")
    assert (REPLY in context, "older session" in context) == (True, False)


def test_a_session_s_end_is_taken_from_its_transcript(hook, told, tmp_path):
    said = [("assistant", REPLY), ("user", "thanks, that is all that I wanted for today"), ("assistant", "Bye!")]
    lines = [json.dumps({"type": who, "message": {"content": [{"type": "text", "text": text}]}}) for who, text in said]
    (tmp_path / "t.jsonl").write_text("\n".join([*lines, "[]", '{"type": "assis']))
    hook("SessionEnd", transcript_path=str(tmp_path / "none"))
    hook("SessionEnd", transcript_path=str(tmp_path / "t.jsonl"))
    assert REPLY in told("SessionStart")


def test_a_briefing_that_was_lost_comes_with_the_next_prompt(hook, told, memory, monkeypatch):
    memory.remember("Never use floats for money", pin=True)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(briefing, "at_start", lambda *_: sys.exit())
        hook("SessionStart")
    assert ["floats" in told("UserPromptSubmit", "go on") for _ in range(2)] == [True, False]
    hook("PreCompress", trigger="auto")
    assert told("BeforeAgent", "go on") == ""
    hook("PreCompress", trigger="manual")
    assert ["floats" in told("BeforeAgent", "go on") for _ in range(2)] == [True, False]


def test_a_cold_database_does_not_lose_the_briefing(qa, tmp_path):
    engine = Engine("shop", home=tmp_path)
    try:
        engine.memory().remember("We use Hono")
        engine.database.stop()
        done = qa("hook", "--tenant", "shop", "--home", tmp_path, input='{"hook_event_name": "SessionStart"}')
        assert "We use Hono" in done.stdout
    finally:
        engine.database.stop()


@pytest.mark.parametrize("event", ["UserPromptSubmit", "BeforeAgent"])
def test_a_prompt_gets_only_what_bears_on_it(hook, told, memory, database, tenant_name, tmp_path, event):
    memory.remember("The relayer listens on port 8123")
    memory.remember("Invoices are kept for ten years")
    memory.remember("We add a changelog entry to every commit that fixes a test")
    memory.handoffs.create(to="reviewer", goal="Review the relayer")
    memory.handoffs.create(to="coder", goal="Archive Invoices")
    words = {"task": "Fix the failing test", "problem": "Relayer port is in use", "directory": tmp_path}
    Lessons(database, tenant_name).attempt(**words, strategy="Sleep first", check=["false"])
    Lessons(database, tenant_name).attempt(**words, strategy="Set SO_REUSEADDR", check=["true"])
    assert hook(event, "the relayer cannot bind its port")["hookSpecificOutput"]["hookEventName"] == event
    context = told(event, "the relayer cannot bind its port")
    wanted = ("8123", "Review the relayer", "by researcher", "Failed: Sleep first", "Set SO_REUSEADDR")
    assert all(text in context for text in wanted)
    assert "Invoices" not in context
    for routine in (
        "make the button blue",
        "add a docstring",
        "fix the failing test",
        "show me the diff",
        "ok, go on now",
    ):
        assert told(event, routine) == "", routine


def test_among_many_memories_one_shared_word_is_not_enough(told, memory, tenant):
    memory.remember("Images are resized on upload")
    assert "resized" in told("UserPromptSubmit", "add a cover image to the profile form")
    tenant.apply(nodes=[Node(f"m{n}", ("Memory",), {"name": "filler"}) for n in range(150)])
    assert told("UserPromptSubmit", "add a cover image to the profile form") == ""
    assert "resized" in told("UserPromptSubmit", "let people upload an image")


def test_conflicts_are_marked_and_old_secrets_are_masked(told, memory, tenant):
    for port in (8000, 9000):
        memory.remember(f"The relayer listens on port {port}")
    tenant.apply(
        nodes=[Node("old", ("Memory",), {"name": "The relayer's port is in postgres://app:opensesame@db/shop"})]
    )
    for context in (told("SessionStart"), told("UserPromptSubmit", "which port is the relayer on?")):
        assert "It may conflict with “The relayer listens on port 8000”" in context
        assert "It may conflict with “The relayer listens on port 9000”" in context
        assert "app:[masked]@db" in context


def test_a_path_or_a_package_brings_its_owners_decisions_and_lessons(told, memory, database, tenant_name, tmp_path):
    files = {
        "CODEOWNERS": "* @acme/platform\n/libs/ledger/ @acme/payments\n",
        "libs/ledger/package.json": '{"name": "ledger"}',
        "libs/ledger/round.js": "",
        "docs/adr/0001-a.md": "# 1. Count in cents\n\n## Status\n\nAccepted\n\n## Decision\n\nIn libs/ledger, cents.\n",
        "web/app.js": "",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *arguments], cwd=tmp_path, check=True)
    Engine(tenant_name, home=database.home).import_source(tmp_path)
    memory.remember("Nothing under libs/ledger may read the clock")
    (tmp_path / "libs/ledger/round.js").write_text("half even\n")
    words = {"task": "Close the books", "problem": "Totals drift", "strategy": "Go to the even digit"}
    Lessons(database, tenant_name).attempt(**words, check=["true"], directory=tmp_path)
    for prompt in ("tidy libs/ledger/round.js", "what is left to do in the ledger package?"):
        context = told("UserPromptSubmit", prompt)
        assert all(part in context for part in ("payments", "Count in cents", "read the clock", "even digit")), context
    assert "payments" in told("UserPromptSubmit", "create libs/ledger/tax.js")
    elsewhere = told("UserPromptSubmit", "tidy `web/app.js`")
    assert ("platform" in elsewhere, len(elsewhere.splitlines())) == (True, 4)
    assert told("UserPromptSubmit", "tidy the app and/or the docs") == ""
