"""`qa serve` as a real process."""

import json
import re
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import falkordb_bin
import httpx2
import yaml

from qa_engine.graph.database import Database
from qa_engine.graph.files.loading import load_records

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "deploy" / "compose.yaml").read_text())
PASSWORD = "hunter2hunter2"
QUESTION = {"question": "who owns Ledger", "tenant": "north"}


def connect(address, **options):
    return httpx2.Client(base_url=address, timeout=60, trust_env=False, **options)


def log_of(tmp_path):
    return [json.loads(line) for line in (tmp_path / "serve.log").read_text().splitlines()]


def wait_until_ready(client):
    deadline = time.monotonic() + 60
    while client.get("/readyz").status_code != 200:
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def falkordb_as_composed(folder, port):
    """The real server, with the arguments that the compose file gives it."""
    environment = COMPOSE["services"]["falkordb"]["environment"]
    (folder / "no-snapshots.conf").write_text(COMPOSE["configs"]["no-snapshots"]["content"])
    arguments = re.sub(r"\$\{.*?\}", PASSWORD, environment["REDIS_ARGS"]).replace("/etc/qa-engine", ".").split()
    command = [falkordb_bin.get_redis_server(), "--bind", "127.0.0.1", "--port", str(port), *arguments]
    command += ["--loadmodule", falkordb_bin.get_falkordb_module(), *environment["FALKORDB_ARGS"].split()]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        try:
            yield
        finally:
            server.kill()


def test_503_while_the_database_is_away_then_it_reconnects(serving, service_engine, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url = f"redis://:{PASSWORD}@127.0.0.1:{port}"

    def assert_away(client):
        for reply in (client.post("/api/ask", json=QUESTION), client.get("/api/status"), client.get("/readyz")):
            assert (reply.status_code, reply.json()["error"]) == (503, "unavailable")
            assert "retry-after" in reply.headers
            assert str(port) not in reply.text
        assert {client.get(path).status_code for path in ("/healthz", "/", "/metrics")} == {200}

    with serving(FALKORDB_URL=url) as address, connect(address) as client:
        assert_away(client)
        with falkordb_as_composed(tmp_path, port):
            wait_until_ready(client)
            load_records(Database(url), list(service_engine.database.tenant("north").records()), tenant="north")
            before = client.post("/api/ask", json=QUESTION).json()
        assert_away(client)
        with falkordb_as_composed(tmp_path, port):
            wait_until_ready(client)
            assert client.post("/api/ask", json=QUESTION).json() == before
    assert before["status"] == "answered"
    assert any(str(port) in entry.get("cause", "") for entry in log_of(tmp_path))
    assert PASSWORD not in (tmp_path / "serve.log").read_text()


def test_the_embedded_database_is_started_again(client, service_engine):
    before = client.post("/api/ask", json=QUESTION).json()
    assert Database(home=service_engine.database.home).stop()
    wait_until_ready(client)
    assert client.post("/api/ask", json=QUESTION).json() == before


def test_workers_share_tokens_context_and_metrics(serving, tokens, tmp_path):
    secret = tokens.create("north")
    # Each request is a new connection, which either worker may take.
    headers = {"Authorization": f"Bearer {secret}", "Connection": "close"}
    with (
        serving("--workers", "2") as address,
        connect(address, headers=headers) as client,
        ThreadPoolExecutor(8) as pool,
    ):

        def ask_eight_times(body):
            return list(pool.map(lambda _: client.post("/api/ask", json=body), range(8)))

        context = client.post("/api/ask", json={"question": "which projects are paused"}).json()["context"]
        asked, deadline = 1, time.monotonic() + 60
        while len({entry["pid"] for entry in log_of(tmp_path)}) < 2:
            assert time.monotonic() < deadline
            replies = ask_eight_times({"question": "who owns it", "context": context})
            assert {reply.json()["answers"][0]["name"] for reply in replies} == {"Niels Brandt"}
            asked += 8
        tokens.revoke(secret)
        assert {reply.status_code for reply in ask_eight_times(QUESTION)} == {401}
        assert f'qa_answers_total{{status="answered"}} {asked}.0' in client.get("/metrics").text


def test_listening_on_every_address_needs_a_token(serving, tmp_path):
    with serving("--host", "0.0.0.0") as address, connect(address.replace("0.0.0.0", "127.0.0.1")) as client:
        assert client.get("/api/status?tenant=north").status_code == 401
    assert "no tokens" in log_of(tmp_path)[0]["event"]


def test_a_taken_port_is_a_plain_error(run_qa):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_qa("serve", "--port", str(taken.getsockname()[1]))
    assert result.exit_code == 1
    assert "Cannot listen on 127.0.0.1" in result.stderr
