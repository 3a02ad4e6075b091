import json
import logging
from concurrent.futures import ThreadPoolExecutor

import pytest

from qa_engine.http.access import RateLimiter
from qa_engine.http.app import ROUTES
from qa_engine.http.logs import JsonFormatter
from qa_engine.operations.refusals import Refusal

EVERY_DATA_ROUTE = [*((route.method, route.path) for route in ROUTES), ("POST", "/mcp"), ("GET", "/mcp")]
MCP_HEADERS = {"Accept": "application/json, text/event-stream"}


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def call_tool(client, tool, arguments, headers, path="/mcp"):
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
    return client.post(path, json=message, headers=MCP_HEADERS | headers)


def test_once_a_token_exists_every_data_route_needs_one(client, tokens):
    assert client.get("/api/status?tenant=north").status_code == 200
    secret = tokens.create("north")
    for method, path in EVERY_DATA_ROUTE:
        for headers in ({}, bearer("qa_wrong"), bearer(""), bearer("required"), {"Authorization": f"Basic {secret}"}):
            reply = client.request(method, path, headers=headers)
            assert (path, reply.status_code, reply.json()["error"]) == (path, 401, "unauthorized")
            assert reply.headers["www-authenticate"].startswith("Bearer")
    assert client.get("/api/status", headers=bearer(secret)).json()["tenant"] == "north"


def test_beyond_loopback_a_token_is_needed_before_any_exists(client_with):
    client = client_with(beyond_loopback=True)
    assert {client.request(method, path).status_code for method, path in EVERY_DATA_ROUTE} == {401}


def test_what_holds_no_data_needs_no_token(client, tokens):
    tokens.create("north")
    for path in ("/", "/openapi.json", "/healthz", "/readyz", "/metrics"):
        assert client.get(path, headers={"Host": "qa.example.org"}).status_code == 200


def test_a_token_opens_one_tenant_and_hides_which_others_exist(client, tokens):
    headers = bearer(tokens.create("north"))
    replies = [
        reply
        for other in ("south", "nowhere")
        for reply in (
            client.get(f"/api/status?tenant={other}", headers=headers),
            client.post("/api/ask", json={"question": "who owns Ledger", "tenant": other}, headers=headers),
            client.post(f"/api/ask?tenant={other}", json={"question": "who owns Ledger"}, headers=headers),
            call_tool(client, "ask", {"question": "who owns Ledger"}, headers, f"/mcp?tenant={other}"),
        )
    ]
    assert {(reply.status_code, reply.text) for reply in replies} == {(403, replies[0].text)}
    assert client.get("/api/tenants", headers=headers).json() == {"tenants": ["north"], "default": "north"}


@pytest.mark.parametrize("name", ["default", "unfilled"])
def test_a_token_for_a_missing_tenant_learns_of_no_other(client, tokens, name):
    headers = bearer(tokens.create(name))
    status = client.get("/api/status", headers=headers)
    assert (status.status_code, status.json()["error"]) == (404, "unknown_tenant")
    assert client.get("/api/tenants", headers=headers).json() == {"tenants": [], "default": name}
    over_mcp = call_tool(client, "ask", {"question": "who owns Ledger"}, headers)
    assert "north" not in status.text + over_mcp.text


def test_a_read_only_token_cannot_write(client, tokens, service_engine):
    headers = bearer(tokens.create("north", read_only=True))
    before = service_engine.database.tenant("north").size()
    assert client.get("/api/status", headers=headers).json()["read_only"] is True
    for route in ROUTES:
        if route.writes:
            assert client.request(route.method, route.path, json={}, headers=headers).status_code == 403
    assert call_tool(client, "remember", {"text": "We use Hono"}, headers).json()["result"]["isError"]
    assert service_engine.database.tenant("north").size() == before


def test_mcp_answers_from_the_tokens_tenant(client, tokens, people):
    for name, (owner, *_) in people.items():
        reply = call_tool(client, "ask", {"question": "who owns Ledger"}, bearer(tokens.create(name)))
        assert owner in reply.text


def test_revoking_holds_at_once_and_does_not_open_the_server(client, tokens):
    secret = tokens.create("north")
    assert client.get("/api/status", headers=bearer(secret)).status_code == 200
    tokens.revoke(tokens.all()[0].id)
    assert client.get("/api/status", headers=bearer(secret)).status_code == 401
    assert client.get("/api/status?tenant=north").status_code == 401
    tokens.clear()
    assert client.get("/api/status?tenant=north").status_code == 200


def test_no_file_of_the_database_holds_the_secret(tokens, service_engine):
    secret = tokens.create("north")
    stored = b"".join(path.read_bytes() for path in service_engine.database.home.rglob("*.aof"))
    assert tokens.all()[0].id.encode() in stored
    assert secret[3:].encode() not in stored


def test_deleting_a_tenant_revokes_its_tokens(tokens, service_engine, run_qa):
    service_engine.database.tenant("doomed", create=True)
    doomed, kept = tokens.create("doomed"), tokens.create("north")
    assert run_qa("tenants", "delete", "doomed", "--yes").exit_code == 0
    assert tokens.find(doomed) is None
    assert tokens.find(kept).tenant == "north"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example:8000"},
        {"Host": "127.0.0.1.other.example:8000"},
        {"Host": "localhost:8000@other.example"},
        {"Host": "other.example", "X-Forwarded-Host": "localhost:8000"},
        {"Host": ""},
        {"Origin": "http://other.example:8000"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "http://localhost:8000.other.example"},
        {"Origin": "null"},
    ],
)
def test_an_open_server_refuses_other_sites(client, headers):
    for method, path in [*EVERY_DATA_ROUTE, ("GET", "/"), ("GET", "/metrics"), ("GET", "/openapi.json")]:
        reply = client.request(method, path, headers=headers)
        assert (path, reply.status_code) == (path, 403)
        assert "access-control-allow-origin" not in reply.headers


@pytest.mark.parametrize("host", ["localhost:8000", "LOCALHOST:9", "127.0.0.1:8000", "[::1]:8000", "localhost"])
def test_an_open_server_takes_its_own_page(client, host):
    assert client.get("/api/tenants", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_interleaved_tenants_never_mix(client, tokens, people):
    secrets = {name: tokens.create(name) for name in people}

    def everything_seen_by(name):
        headers = bearer(secrets[name])
        questions = ["who owns Ledger", "who owns Narwhall", "who owns Sandpipper", "who frobnicates Ledger"]
        answers = [client.post("/api/ask", json={"question": text}, headers=headers).json() for text in questions]
        seen = [[answer["answers"], answer["suggestions"], answer["reading"]] for answer in answers[::3]]
        seen += [[answer["answers"], answer["suggestions"]] for answer in answers]
        paths = ["/api/examples", "/api/complete?q=who owns N", "/api/complete?q=who owns S"]
        return json.dumps(seen + [client.get(path, headers=headers).json() for path in paths])

    order = ["north", "south"] * 6
    with ThreadPoolExecutor(6) as pool:
        for name, seen in zip(order, pool.map(everything_seen_by, order), strict=True):
            assert people[name][0] in seen
            assert not any(word in seen for other in people.keys() - {name} for word in people[other])


def test_each_token_has_its_own_rate_limit(client_with, tokens):
    client = client_with(rate_limit=2)
    first, second = bearer(tokens.create("north")), bearer(tokens.create("north"))
    replies = [client.get("/api/tenants", headers=first) for _ in range(3)]
    assert [reply.status_code for reply in replies] == [200, 200, 429]
    assert 1 <= int(replies[-1].headers["retry-after"]) <= 30
    assert call_tool(client, "ask", {"question": "who owns Ledger"}, first).status_code == 429
    assert client.get("/api/tenants", headers=second).status_code == 200


def test_the_rate_limit_refills_evenly_and_saves_up_a_minute_at_most():
    moments = iter([0, 0, 0, 30, 30, 9000, 9000, 9000])
    limiter = RateLimiter(2, lambda: next(moments))

    def allowed():
        try:
            limiter.spend("key")
        except Refusal:
            return False
        return True

    assert [allowed() for _ in range(8)] == [True, True, False, True, False, True, True, False]


def test_logs_and_errors_hold_no_token_and_no_question(client, tokens, caplog):
    secret = tokens.create("north")
    with caplog.at_level(logging.INFO, "qa_engine.http"):
        replies = [
            client.post("/api/ask", json={"question": "who owns Ledger"}, headers=bearer(secret)),
            client.get(f"/{secret}?token={secret}"),
            client.get(f"/api/status?tenant={secret}", headers=bearer(secret)),
            client.get("/api/status", headers=bearer(secret + "x")),
        ]
    lines = [JsonFormatter().format(record) for record in caplog.records if record.name == "qa_engine.http"]
    assert [json.loads(line)["status"] for line in lines] == [200, 404, 403, 401]
    expected = {"route": "/api/ask", "tenant": "north", "answer": "answered", "token_id": tokens.all()[0].id}
    assert json.loads(lines[0]).items() >= expected.items()
    assert secret not in "".join(lines + [reply.text for reply in replies])
    assert "Ledger" not in "".join(lines)


@pytest.mark.parametrize(
    "message", ["redis://me:hunter2@db:6379", "redis://db?password=hunter2", "Bearer hunter2", "qa_hunter2" + "x" * 36]
)
def test_a_secret_in_a_librarys_message_is_masked(message):
    record = logging.LogRecord("library", logging.ERROR, "", 0, "failed: %s", (message,), None)
    event = json.loads(JsonFormatter().format(record))["event"]
    assert "***" in event
    assert "hunter2" not in event


def test_token_commands(run_qa, tokens):
    created = run_qa("token", "create", "--tenant", "north", "--read-only", "--name", "wiki")
    (secret,) = created.stdout.splitlines()
    (record,) = json.loads(run_qa("token", "list", "--json").stdout)["tokens"]
    assert (record["tenant"], record["read_only"], record["name"]) == ("north", True, "wiki")
    assert record["id"] in run_qa("token", "list").stdout
    assert run_qa("token", "revoke", secret).exit_code == 0
    again = run_qa("token", "revoke", secret)
    assert again.exit_code == 2
    assert secret not in again.output
    assert run_qa("token", "clear", input="n\n").exit_code == 1
    assert tokens.required()
    assert run_qa("token", "clear", "--yes").exit_code == 0
    assert run_qa("token", "create", "--tenant", "bad name{}").exit_code == 2
    assert not tokens.required()
