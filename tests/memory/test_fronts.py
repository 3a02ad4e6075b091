"""The command line and HTTP over one memory."""

import json

import pytest
from starlette.testclient import TestClient

from qa_engine import Engine
from qa_engine.http.app import create_app


@pytest.fixture
def engine(database):
    return Engine(home=database.home)


@pytest.fixture
def run(qa, tenant_name):
    return lambda *words: json.loads(qa(*words, "--tenant", tenant_name, "--json", check=True).stdout)


def test_the_commands_of_the_interface(run, qa, tenant_name):
    old = run("remember", "We use Express", "--about", "relayer", "--key", "fw", "--agent", "a", "--session", "s")
    handoff = run("handoff", "create", "--to", "b", "--goal", "Port it", "--ref", old["id"])
    new = run("remember", "We use Hono \x1b[2J", "--supersedes", old["id"], "--reason", "speed")
    assert old["tenant"] == handoff["tenant"] == tenant_name
    assert [item["id"] for item in run("recall", "relayer", "--history")["answers"]] == [old["id"], new["id"]]
    origin = run("explain", old["id"])["answers"][0]["details"]["provenance"][0]
    assert (origin["agent"], origin["session"], origin["source"]) == ("a", "s", "cli")
    shown = qa("recall", "what framework does the relayer use?", "--tenant", tenant_name, check=True).stdout
    assert new["id"] in shown and "Express" not in shown and "\x1b" not in shown

    claimed = run("handoff", "claim", "--agent", "b")
    assert (claimed["goal"], claimed["references"][0]["id"]) == ("Port it", new["id"])
    assert run("handoff", "claim", "--agent", "b")["id"] is None
    assert run("handoff", "close", handoff["id"], "--result", "ported")["status"] == "closed"
    assert run("forget", new["id"])["id"] == new["id"]
    refused = qa("forget", new["id"], "--tenant", tenant_name)
    assert (refused.returncode, "Traceback" in refused.stderr) == (2, False)


def test_a_write_says_when_it_hides_the_only_tenant(qa, tmp_path):
    home = {"QA_HOME": tmp_path}
    try:
        qa("remember", "We use Hono", "--tenant", "shop", env=home, check=True)
        assert "give --tenant shop" in qa("remember", "We use Bun", env=home, check=True).stderr
    finally:
        qa("stop", env=home)


def test_the_commands_for_plans_and_episodes(run, qa, tenant_name):
    plan = run("plan", "create", "Ship", "--step", "build", "--step", "docs", "--step", "tag", "--after", "2:")
    assert [step["status"] for step in plan["steps"]] == ["ready", "ready", "blocked"]
    shown = qa("plan", "complete", plan["steps"][1]["id"], "--tenant", tenant_name, check=True).stdout
    assert "3. [ready] tag" in shown
    run("episode", "record", "wrote the docs", "--ref", plan["id"])
    assert [event["kind"] for event in run("episode", "list")["events"]] == ["planned", "completed", "episode"]
    assert qa("plan", "create", "x", "--step", "a", "--after", "one", "--tenant", tenant_name).returncode == 2


def test_the_routes(engine, tenant_name):
    with TestClient(create_app(engine), base_url="http://localhost") as client:

        def post(path, status=200, **body):
            reply = client.post(f"/api/{path}", json={"tenant": tenant_name, "agent": "a", "session": "s", **body})
            assert reply.status_code == status, reply.text
            return reply.json()

        def get(path, **query):
            return client.get(f"/api/{path}", params={"tenant": tenant_name, **query}).raise_for_status().json()

        assert get("memories") == {"memories": [], "total": 0}
        old = post("remember", text="We use Express", key="fw")
        post("remember", text="We use Hono", key="fw", reason="speed")
        plan = post("plans/create", goal="Port", steps=["a", {"text": "b", "after": []}])
        handoff = post("handoffs/create", to="a", goal="Port it", references=[old["id"], plan["steps"][1]["id"]])
        assert post("handoffs/claim")["id"] == post("handoffs/claim", renew=handoff["id"])["id"] == handoff["id"]
        post("plans/complete", id=plan["steps"][1]["id"])
        post("handoffs/close", id=handoff["id"], result="half")
        episode = post("episodes", text="ported half")
        post("remember", 400, text=" ")
        post("handoffs/close", 400, id="handoff:none", result="x")

        assert get("recall", q="hono")["total"] == 1
        assert get("explain", id=episode["id"])["status"] == "answered"
        hono, express = get("memories", history="true")["memories"]
        assert (hono["supersedes"][0]["reason"], express["superseded_by"]["id"]) == ("speed", hono["id"])
        (listed,) = get("handoffs", status="closed")["handoffs"]
        assert (listed["references"][0]["name"], listed["plans"][0]["done"]) == ("We use Hono", 1)
        assert get("plans", id=plan["id"])["plans"] == listed["plans"]
        (session,) = get("sessions")["sessions"]
        assert len(get("timeline", session=session["id"])["events"]) == session["events"] == 8
        assert get("lessons/stories")["total"] == get("lessons", q="anything")["total"] == 0
        assert post("forget", id=episode["id"])["removed"] == 1
