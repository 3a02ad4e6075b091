import json
from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest
from starlette.testclient import TestClient

from qa_engine import Engine
from qa_engine.graph.database import Database
from qa_engine.graph.state import tokens as tenant_state
from qa_engine.http import app, inputs, lanes
from qa_engine.http.settings import MAX_BODY_BYTES, MAX_NESTING


def ask(client, question, **fields):
    reply = client.post("/api/ask", json={"question": question, "tenant": "north", **fields})
    assert reply.status_code == 200, reply.text
    return reply.json()


def names(answer):
    return [item["name"] for item in answer["answers"]]


def test_http_gives_the_same_bytes_as_the_command_line(client, run_qa):
    reply = client.post("/api/ask", json={"question": "who owns Ledger", "tenant": "north"})
    assert names(reply.json()) == ["Nadia Okoro"]
    assert reply.text + "\n" == run_qa("ask", "who owns Ledger", "--tenant", "north", "--json").stdout
    assert reply.headers["server-timing"].startswith("total;dur=")
    assert reply.headers["cache-control"] == "no-store"


def test_a_declined_question_is_still_a_200(client):
    assert ask(client, "who owns Zeppelin")["status"] == "no_evidence"
    assert ask(client, "who frobnicates Ledger")["status"] == "not_understood"


def test_limit_today_asker_context_and_explain_reach_the_engine(client):
    limited = ask(client, "who is a member of Payments", limit=1)
    assert (len(limited["answers"]), limited["total"]) == (1, 2)
    assert names(ask(client, "which tickets were created last month", today="2024-03-05")) == ["Rounding fault"]
    mine = ask(client, "which projects do I own", **{"as": "Niels Brandt"})
    assert names(mine) == ["Narwhal"]
    assert names(ask(client, "who owns it", context=mine["context"])) == ["Niels Brandt"]
    assert ask(client, "who owns Ledger", explain=True)["explanation"].keys() >= {"words", "names", "readings"}


def test_examples_and_completions_are_questions_that_work(client):
    examples = client.get("/api/examples?tenant=north").json()["examples"]
    assert {ask(client, example)["status"] for example in examples} == {"answered"}
    completions = client.get("/api/complete?tenant=north&q=who owns Nar&limit=1").json()["completions"]
    assert [names(ask(client, text)) for text in completions] == [["Niels Brandt"]]


def test_status(client, client_with):
    status = client.get("/api/status?tenant=south").json()
    assert status.pop("version")[0].isdigit()
    expected = {"backend": "falkordb", "tenant": "south", "nodes": 6, "edges": 5, "synthetic": False}
    assert status == expected | {"read_only": False}
    assert client_with(tenant="north").get("/api/status").json()["tenant"] == "north"
    assert client.get("/api/status?tenant=nowhere").status_code == 404


@pytest.mark.parametrize(
    ("body", "in_reason"),
    [
        (b"", "not valid JSON"),
        (b'{"question": "a",}', "(byte 17)"),
        (b'{"question": "\xff"}', "not valid JSON"),
        (b'{"question": "\\ud800"}', "not valid JSON"),
        (b'{"question": "a", "limit": NaN}', "not valid JSON"),
        pytest.param(b"[" * 100_000, "not valid JSON", id="deep"),
        (b'["who owns Ledger"]', "JSON object"),
        ({}, "question: Field required"),
        ({"question": 5}, "question:"),
        ({"question": " "}, "blank"),
        ({"question": "a" * 1001}, "1000 characters"),
        ({"question": "a\0b"}, "NUL"),
        ({"question": "a", "limit": 0}, "limit:"),
        ({"question": "a", "limit": 10_001}, "limit:"),
        ({"question": "a", "limit": True}, "limit:"),
        ({"question": "a", "today": "2024-02-30"}, "today:"),
        ({"question": "a", "today": "0"}, "today:"),
        ({"question": "a", "tenat": "north"}, "tenat:"),
        ({"question": "a", "tenant": "no{rth"}, "tenant"),
        ({"question": "a", "context": {"n": 2**70}}, "too large"),
        ({"question": "a", "context": {"n": json.loads("[" * MAX_NESTING + "]" * MAX_NESTING)}}, "nested"),
    ],
)
def test_a_bad_body_gets_400_and_a_reason(client, body, in_reason):
    reply = client.post("/api/ask", content=body if isinstance(body, bytes) else json.dumps(body))
    assert (reply.status_code, reply.json()["error"]) == (400, "bad_request")
    assert in_reason in reply.json()["reason"]


@pytest.mark.parametrize("query", ["limit=x", "q=a&q=b", "q=%ff", "q=%00", "tenant=", "other=1", "a=1&" * 300])
def test_a_bad_query_string_gets_400(client, query):
    assert client.get(f"/api/complete?{query}").status_code == 400


def test_a_post_may_name_its_tenant_in_the_query_string_but_not_two(client):
    body = {"question": "who owns Ledger"}
    assert names(client.post("/api/ask?tenant=south", json=body).json()) == ["Sofia Marin"]
    assert client.post("/api/ask?tenant=south", json=body | {"tenant": "north"}).status_code == 400


@pytest.mark.parametrize("path", ["/api/ask", "/mcp"])
def test_a_large_body_is_refused_whether_or_not_it_declares_its_length(client, path):
    body = b" " * (MAX_BODY_BYTES + 1)
    assert client.post(path, content=body).status_code == 413
    assert client.post(path, content=iter([body])).status_code == 413


def test_a_body_that_never_ends_is_refused(monkeypatch):
    import asyncio

    from starlette.requests import Request

    monkeypatch.setattr(inputs, "BODY_SECONDS", 0.01)
    with pytest.raises(inputs.Refusal) as refused:
        asyncio.run(inputs.read_body(Request({"type": "http", "headers": []}, asyncio.Event().wait)))
    assert refused.value.status == 408


def test_an_overloaded_server_refuses_at_once_and_stays_healthy(client, monkeypatch):
    monkeypatch.setattr(lanes, "MAX_WAITING_REQUESTS", 0)
    assert client.get("/api/tenants").status_code == 503
    assert client.get("/healthz").status_code == 200


def test_writes_that_wait_for_a_load_do_not_hold_up_questions(client, service_engine, monkeypatch):
    tenant = service_engine.database.tenant("loading", create=True)
    monkeypatch.setattr(lanes, "MAX_WAITING_REQUESTS", 12)
    with ThreadPoolExecutor(13) as pool:
        with tenant.locked():
            bodies = [{"tenant": "loading", "text": f"Note {number}"} for number in range(13)]
            writes = [pool.submit(client.post, "/api/remember", json=body) for body in bodies]
            # Only the write that finds the queue full can finish.
            assert next(as_completed(writes, 60)).result().status_code == 503
            reply = client.post("/api/ask", json={"tenant": "north", "question": "who owns Ledger"})
            assert reply.json()["status"] == "answered"
        assert sorted(write.result().status_code for write in writes) == [200] * 12 + [503]
    service_engine.database.delete_tenant("loading")


def test_a_write_that_cannot_have_the_lock_is_told_to_try_again(service_engine):
    impatient = Engine()
    impatient.database = Database(home=service_engine.database.home, wait=0.05)
    with (
        TestClient(app.create_app(impatient), "http://localhost") as client,
        impatient.database.tenant("north").locked(),
    ):
        reply = client.post("/api/remember", json={"tenant": "north", "text": "Ledger runs on Hono"})
    assert (reply.status_code, reply.headers["retry-after"]) == (503, "2")
    assert "Another process is writing" in reply.json()["reason"]


def test_a_browser_must_send_json(client):
    headers = {"Origin": "http://localhost:8000", "Content-Type": "text/plain"}
    assert client.post("/api/ask", content='{"question": "a"}', headers=headers).status_code == 415


def test_other_paths_and_methods_get_json_too(client):
    for path in (
        "/api/nothing",
        "/api/status/",
        "/static/",
        "/static/%2e%2e/app.py",
        "/static/%00",
        "/static/" + "a" * 999,
    ):
        assert (path, client.get(path).json()["error"]) == (path, "not_found")
    wrong_method = client.get("/api/ask")
    assert (wrong_method.json()["error"], wrong_method.headers["allow"]) == ("method_not_allowed", "POST")


def test_the_page_is_served_under_a_strict_policy_and_revalidated(client):
    page = client.get("/?tenant=north&q=who")
    assert page.headers["content-type"].startswith("text/html")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert client.get("/", headers={"If-None-Match": page.headers["etag"]}).status_code == 304


def test_metrics_count_answers_by_status_and_name_no_tenant(client):
    for question in ("who owns Ledger", "who owns Narwhal", "who owns Zeppelin"):
        ask(client, question)
    client.get("/north")
    metrics = client.get("/metrics").text
    assert 'qa_answers_total{status="answered"} 2.0' in metrics
    assert 'qa_answers_total{status="no_evidence"} 1.0' in metrics
    assert 'qa_http_request_seconds_count{route="/api/ask"} 3.0' in metrics
    assert 'qa_http_requests_total{route="other",status="404"} 1.0' in metrics
    assert "north" not in metrics


def test_unanswered_questions_are_kept_only_on_request_for_one_tenant_and_up_to_a_limit(
    client_with, run_qa, monkeypatch
):
    def report(tenant, *options):
        entries = json.loads(run_qa("unanswered", "--tenant", tenant, "--json", *options).stdout)["questions"]
        return [(entry["question"], entry["count"]) for entry in entries]

    monkeypatch.setattr(tenant_state, "MAX_UNANSWERED", 2)
    ask(client_with(), "who frobnicates Ledger")
    assert report("north") == []
    recording = client_with(record_unanswered=True)
    for verb in ("owns", "blorps", "frobnicates", "zibbles", "frobnicates"):
        ask(recording, f"who {verb} Ledger")
    assert report("north") == [("who frobnicates Ledger", 2), ("who blorps Ledger", 1)]
    assert report("south") == []
    assert report("north", "--clear") == []
