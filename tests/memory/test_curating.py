"""Pinning, retiring, restoring, reviewing and undoing; files of rules; and secrets on every way in."""

import io
import json

import pytest

from qa_engine import Engine
from qa_engine.errors import InputError
from qa_engine.memory import MemoryStore
from qa_engine.memory.rule_files import rules_in
from qa_engine.operations import Call
from qa_engine.operations.memory import remember

URL = "postgres://app:opensesame@db/shop"


def current(memory, **which):
    return sorted(view.text for view in memory.memories(**which).memories)


def test_a_rule_stays_pinned_through_its_versions(memory):
    memory.remember("Indent with tabs", key="indent", pin=True)
    spaces = memory.remember("Indent with spaces", key="indent")
    memory.remember("We use Hono")
    assert current(memory, pinned=True) == ["Indent with spaces"]
    memory.pin(spaces.id, False)
    assert current(memory, pinned=True) == []


def test_a_retired_memory_is_history_until_it_is_restored(memory, texts):
    hono = memory.remember("We use Hono")
    memory.retire(hono.id, "the relayer is gone")
    assert texts(memory.recall("Hono")) == []
    assert "retired by researcher" in memory.explain(hono.id).text
    with pytest.raises(InputError, match="restore it"):
        memory.pin(hono.id)
    memory.restore(hono.id)
    assert texts(memory.recall("Hono")) == ["We use Hono"]


def test_restoring_leaves_one_value_for_a_key(memory):
    express = memory.remember("We use Express", key="framework")
    memory.remember("We use Hono", key="framework")
    memory.restore(express.id)
    assert current(memory) == ["We use Express"]


def test_a_capture_is_reviewed_once_and_undoing_it_brings_back_what_it_replaced(memory):
    old = memory.remember("We use Python for the backend")
    wrong, right = memory.capture("Use Bash", "decision", supersedes=old.id), memory.capture("No floats", "rule")
    memory.keep(right.id)
    assert current(memory, to_review=True) == ["Use Bash"]
    assert [ref.id for ref in memory.undo(wrong.id).restored] == [old.id]
    assert current(memory, history=True) == current(memory) == ["No floats", "We use Python for the backend"]


def test_forgetting_a_middle_version_keeps_the_reason_for_the_newest(memory):
    memory.remember("We use Express", key="framework")
    middle = memory.remember("We use Koa", key="framework", reason="it is smaller")
    memory.remember("We use Hono", key="framework", reason="it runs on the edge")
    memory.forget(middle.id)
    (older,) = memory.memories().memories[0].supersedes
    assert (older.text, older.reason, older.gap) == ("We use Express", "it runs on the edge", True)


def test_a_handoff_shows_as_superseded_a_memory_whose_successor_is_forgotten(memory):
    old = memory.remember("We use Express", key="framework")
    handoff = memory.handoffs.create(to="coder", goal="Port it", references=[old.id])
    memory.forget(memory.remember("We use Hono", key="framework").id)
    assert [(ref.name, ref.status) for ref in memory.handoffs.get(handoff.id).references] == [(old.text, "superseded")]


def test_a_second_claim_leaves_the_first_in_the_timeline(memory, clock):
    memory.handoffs.create(to="researcher", goal="Port it")
    for _ in range(2):
        assert memory.handoffs.claim(lease=60).id
        clock.advance(hours=1)
    events = memory.timeline().events
    assert [event.kind for event in events] == ["opened", "claimed", "claimed"]
    assert events[1].at < events[2].at


def test_every_write_masks_secrets_and_says_so(database, tenant, agent, memory):
    old, plan = memory.remember("Nothing secret"), memory.plans.create("Ship", ["Build"])
    handoff = memory.handoffs.create(to="coder", goal="Ship")
    replies = [
        memory.remember(f"Staging is at {URL}"),
        memory.remember("Staging moved", supersedes=old.id, reason=URL),
        memory.remember("It has a name", about=[URL], key=URL),
        agent("coder", source=URL).remember("It has a source"),
        memory.record_episode(URL),
        memory.record_progress(URL),
        memory.plans.create(URL, [URL]),
        memory.plans.complete(plan.steps[0].id, URL),
        memory.handoffs.create(to="coder", goal=URL),
        memory.handoffs.close(handoff.id, URL),
    ]
    replies.append(memory.retire(replies[0].id, URL))
    assert [reply.masked for reply in (old, *replies)] == [False] + [True] * len(replies)
    Engine(tenant.name, home=database.home).export(stored := io.BytesIO())
    assert b"[masked]" in stored.getvalue()
    assert b"opensesame" not in stored.getvalue()


def test_only_the_write_that_makes_a_tenant_says_so(database, tenant_name):
    memory = MemoryStore(database, tenant_name)
    assert [memory.remember(text).new_tenant for text in ("We use Hono", "We use Bun")] == [True, False]


def test_a_new_tenant_names_a_near_one_but_not_to_the_holder_of_a_token(database, tenant):
    engine = Engine(home=database.home)
    for has_token, near in ((False, [tenant.name]), (True, [])):
        call = Call(engine, f"{tenant.name}x", has_token=has_token)
        assert remember(call, text="We use Hono").near_tenants == near
        database.delete_tenant(call.tenant_name)


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("# Style\n\n- Use tabs\n- Wrap at\n  120\n", [("Use tabs", 3), ("Wrap at 120", 4)]),
        ("- Style\n  - Wrap at 120\n", [("Style: Wrap at 120", 2)]),
        ("- Use tabs\n  - Not in YAML\n", [("Use tabs", 1), ("Not in YAML", 2)]),
        ("## Never\n\n1. Log tokens\n", [("Never: Log tokens", 3)]),
        ("Use tabs.\r\nShip on Mondays.\r\n\r\n@other.md\r\n", [("Use tabs.", 1), ("Ship on Mondays.", 2)]),
        ("---\nglobs: *.ts, *.tsx\n---\n- No any\n", [("No any (for *.ts, *.tsx)", 4)]),
    ],
)
def test_the_rules_of_a_file_and_their_lines(text, rules):
    assert rules_in(text) == rules


def test_importing_rules_follows_their_files(memory, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=r"has no CLAUDE\.md"):
        memory.import_rules()
    (tmp_path / ".cursor/rules").mkdir(parents=True)
    (tmp_path / ".cursor/rules/ui.mdc").write_text("- No inline styles\n")
    (tmp_path / "CLAUDE.md").write_text("- Use tabs\n- Prefer café names\n- Ship daily\n", encoding="utf-16")
    assert memory.import_rules().added == 4
    views = {view.text: view for view in memory.memories(pinned=True).memories}
    assert (views["Prefer café names"].source, views["No inline styles"].source) == (
        "CLAUDE.md:2",
        ".cursor/rules/ui.mdc:1",
    )
    memory.retire(views["Ship daily"].id)
    (tmp_path / "CLAUDE.md").write_text("- Ship daily\n- Use spaces\n")
    again = memory.import_rules()
    assert (again.added, sorted(ref.name for ref in again.retired)) == (1, ["Prefer café names", "Use tabs"])
    assert current(memory, pinned=True) == ["No inline styles", "Use spaces"]


def test_the_commands(qa, memory, tenant):
    def run(*words):
        return qa(*words, "--tenant", tenant.name, check=True).stdout

    old = memory.remember("We use Python for the backend")
    wrong = memory.capture("Use Bash", "decision", supersedes=old.id)
    assert f"replaced {old.id}" in run("memory", "review")
    assert f"current again: {old.id}" in run("memory", "undo", wrong.id)
    assert "A secret was masked" in run("remember", "--pin", f"Never connect to {URL}")
    assert json.loads(run("memory", "list", "--pinned", "--json"))["total"] == 1
