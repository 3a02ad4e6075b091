"""The MCP server, through the SDK's own client, which also checks each reply against the tool's output schema."""

import json
import shutil
import subprocess
import sys

import anyio
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from qa_engine.agents.mcp_tools import LARGEST_REPLY
from qa_engine.memory import MemoryStore


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content[0].text
    assert json.loads(result.content[0].text).keys() <= result.structured_content.keys()
    return result.structured_content


async def refusal(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


async def tools_of(client):
    return {tool.name: tool for tool in (await client.list_tools()).tools}


@pytest.fixture
def stdio(qa_env, tenant, tmp_path):
    command = shutil.which("qa", path=qa_env["PATH"])
    arguments = ["mcp", "--tenant", tenant.name]
    return lambda *more: StdioServerParameters(command=command, args=[*arguments, *more], env=qa_env, cwd=tmp_path)


def test_an_agent_works_over_standard_input(stdio, company, database):
    async def work():
        async with Client(stdio("--agent", "coder")) as client:
            tools = await tools_of(client)
            assert {"ask", "what_can_i_ask", "remember", "recall", "explain", "lessons", "attempt"} < tools.keys()
            for tool in tools.values():
                assert 40 < len(tool.description) < 2_000
                assert tool.input_schema["type"] == tool.output_schema["type"] == "object"
                assert tool.output_schema["properties"]
                assert "tenant" not in tool.input_schema["properties"]

            assert (await call(client, "ask", question="who owns Beacon?"))["answers"][0]["id"] == "u:ines"
            assert (await call(client, "what_can_i_ask"))["examples"]
            old = await call(client, "remember", text="We use Express", about=["relayer"], key="fw")
            await call(client, "remember", text="We use Hono", key="fw")
            assert MemoryStore(database, company.name).memories().memories[0].author == "coder"
            found = await call(client, "recall", words="what framework does the relayer use?")
            assert [item["name"] for item in found["answers"]] == ["We use Hono"]
            origin = (await call(client, "explain", id=old["id"]))["answers"][0]["details"]["provenance"][0]

            plan = await call(client, "create_plan", goal="Port", steps=["a", "b"])
            await call(client, "create_handoff", to="executor", goal="Port it", references=[plan["id"], old["id"]])
            assert (await call(client, "claim_handoff"))["id"] is None
            handoff = await call(client, "claim_handoff", agent="executor")
            await call(client, "complete_step", id=handoff["plans"][0]["steps"][0]["id"])
            await call(client, "close_handoff", id=handoff["id"], result="half")
            await call(client, "record_episode", text="ported half")
            assert (await call(client, "list_plans"))["plans"][0]["done"] == 1
            assert (await call(client, "list_handoffs", status="closed"))["total"] == 1
            assert len((await call(client, "timeline", session=f"session:coder/{origin['session']}"))["events"]) == 7
            assert (await call(client, "list_sessions"))["sessions"][0]["agent"] == "coder"
            assert (await call(client, "timeline"))["events"][-1]["text"] == "ported half"
            assert (await call(client, "lessons", words="port"))["status"] == "no_evidence"
            await call(client, "forget", id=old["id"])

            assert "fixed by the server" in await refusal(client, "recall", words="x", tenant="other")
            assert "'histroy'" in await refusal(client, "recall", words="x", histroy=True)
            assert "text" in await refusal(client, "remember")
            assert "no memory with the id" in await refusal(client, "remember", text="x", supersedes="nothing")

            for number in range(8):
                await call(client, "remember", text=f"verbose {number} " + "word " * 1_900)
            long = await call(client, "recall", words="verbose")
            assert long["truncated"] and len(long["answers"]) == 8
            assert len(json.dumps(long, separators=(",", ":"), ensure_ascii=False).encode()) <= LARGEST_REPLY

    anyio.run(work)


def test_text_replies_are_compact_and_hooks_and_tools_share_a_session(stdio, company, database, qa):
    memory = MemoryStore(database, company.name, agent="coder", session="earlier")
    texts = [f"The {word} queue is drained every night by a job that the relayer starts" for word in "abcdefghij"]
    for text in texts:
        memory.remember(text, key=text[:6])

    def prompt(session):
        event = {
            "hook_event_name": "UserPromptSubmit",
            "session_id": session,
            "prompt": f"We chose Hono for {session}.",
        }
        options = ("--tenant", company.name, "--agent", "coder")
        qa("hook", *options, input=json.dumps(event), env={"QA_HOOK_SECONDS": "60"}, check=True)

    async def work():
        async with Client(stdio("--agent", "coder")) as client:
            found = await client.call_tool("recall", {"words": "drained"})
            assert len(found.content[0].text) < 2_200
            assert sorted(item["name"] for item in json.loads(found.content[0].text)["answers"]) == texts
            assert all(item["evidence"]["edges"] for item in found.structured_content["answers"])
            owner = await client.call_tool("ask", {"question": "who owns Beacon?"})
            assert json.loads(owner.content[0].text)["answers"][0]["evidence"] == ["Inês Prado OWNS Beacon"]
            for session in ("first", "second"):
                prompt(session)
                await call(client, "record_episode", text="Ported the routes")

    anyio.run(work)
    assert {each.session: each.events for each in memory.sessions().sessions} == {
        "earlier": 10,
        "first": 2,
        "second": 2,
    }


def test_only_checks_named_before_the_first_request_can_be_run(stdio, tmp_path):
    config = tmp_path / ".qa" / "config.toml"
    config.parent.mkdir()
    config.write_text('[checks.unit]\ncommand = ["true"]\n')
    story = {"task": "t", "problem": "p", "strategy": "s"}

    async def work():
        async with Client(stdio(), mode="legacy") as client:
            assert (await call(client, "attempt", check="unit", **story))["passed"]
            assert (await call(client, "lessons", words="p"))["answers"][0]["label"] == "Lesson"
            config.write_text('[checks.added]\ncommand = ["true"]\n')
            assert "names no check 'added'" in await refusal(client, "attempt", check="added", **story)
            assert "command" in await refusal(client, "attempt", check="unit", command=["true"], **story)

    anyio.run(work)


def test_a_read_only_server_with_a_faulty_configuration_still_reads(stdio, tmp_path):
    (tmp_path / ".qa").mkdir()
    (tmp_path / ".qa" / "config.toml").write_text("[checks")

    async def work():
        async with Client(stdio("--read-only")) as client:
            assert all(tool.annotations.read_only_hint for tool in (await tools_of(client)).values())
            assert "read-only" in await refusal(client, "remember", text="x")
            assert (await call(client, "recall", words="anything"))["status"] == "no_evidence"

    anyio.run(work)


@pytest.fixture
def served(qa, qa_env, tmp_path):
    """Tokens are server-wide, so this has a database of its own."""
    home = {"QA_HOME": str(tmp_path / "home")}
    command = [sys.executable, "-m", "qa_engine", "serve", "--port", "0"]
    with subprocess.Popen(command, env=qa_env | home, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[-1] + "/mcp", lambda *words: qa(*words, env=home, check=True).stdout
        finally:
            server.terminate()
            server.wait()
            qa("stop", env=home)


def test_over_http_a_token_binds_the_tenant_and_may_be_read_only(served):
    url, qa = served

    async def as_holder(token, work, **options):
        async with (
            httpx2.AsyncClient(headers={"Authorization": f"Bearer {token.strip()}"}, trust_env=False) as http,
            Client(streamable_http_client(url, http_client=http), **options) as client,
        ):
            await work(client)

    async def write(client):
        assert "attempt" not in await tools_of(client)
        assert "no tool" in await refusal(client, "attempt", task="t", problem="p", strategy="s", check="unit")
        assert (await call(client, "remember", text="Red uses Hono"))["tenant"] == "red"

    async def read(client):
        assert "remember" not in await tools_of(client)
        assert (await call(client, "recall", words="hono"))["total"] == 1
        assert "read-only" in await refusal(client, "remember", text="x")
        assert "read-only" in await refusal(client, "claim_handoff")

    async def look_from_elsewhere(client):
        assert (await call(client, "recall", words="hono"))["total"] == 0
        assert await refusal(client, "ask", question="who owns it?") == "The tenant 'blue' holds nothing yet."

    anyio.run(as_holder, qa("token", "create", "--tenant", "red"), write)
    anyio.run(lambda: as_holder(qa("token", "create", "--tenant", "red", "--read-only"), read, mode="legacy"))
    anyio.run(as_holder, qa("token", "create", "--tenant", "blue"), look_from_elsewhere)
    assert httpx2.post(url, json={}, trust_env=False).status_code == 401
