"""The main paths on a server like FalkorDB Cloud's: no string, hash or script commands, and 10,000 rows a reply."""

import json
import subprocess

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from qa_engine import Engine
from qa_engine.cli.main import qa
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.http.app import create_app
from qa_engine.http.settings import Settings

# Fewer than Cloud grants: these are the commands that docs/deployment.md says a user needs.
RIGHTS = "GRAPH.QUERY GRAPH.RO_QUERY GRAPH.LIST GRAPH.DELETE GRAPH.SLOWLOG "
RIGHTS += "EXISTS RENAME DEL PING INFO BGREWRITEAOF SLOWLOG"
ROW_CAP = 10_000


@pytest.fixture
def url(start_server):
    server = start_server("--appendonly", "yes", "--save", "", "--hz", "100", module=("RESULTSET_SIZE", ROW_CAP))
    server.client.execute_command("ACL SETUSER", "cloud", "on", ">secret", "~*", *(f"+{x}" for x in RIGHTS.split()))
    return server.url.replace("//", "//cloud:secret@")


@pytest.fixture
def run(url, monkeypatch, tmp_path):
    monkeypatch.setenv("FALKORDB_URL", url)
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = CliRunner().invoke(qa, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_memory_tokens_http_and_backups(run, url):
    run("demo")
    assert "Dana Whitlock" in run("ask", "Who owns Atlas?")
    memory = json.loads(run("remember", "Atlas rounds to even cents", "--tenant", "demo", "--json"))
    assert "even cents" in run("recall", "cents")
    secret = run("token", "create", "--tenant", "demo").strip()
    app = create_app(Engine(url=url), Settings(record_unanswered=True))
    with TestClient(app, "http://localhost", headers={"Authorization": f"Bearer {secret}"}) as client:
        assert client.post("/api/ask", json={"question": "Who owns Atlas?"}).json()["status"] == "answered"
        assert client.post("/api/ask", json={"question": "Who frobs Atlas?"}).json()["status"] == "not_understood"
        assert client.post("/api/remember", json={"text": "Beacon runs on Hono"}).status_code == 200
        assert {client.get(path).status_code for path in ("/readyz", "/api/status", "/api/explore/labels")} == {200}
    assert "frobs" in run("unanswered")
    run("forget", memory["id"], "--tenant", "demo")
    before = run("export")
    assert ("Hono" in before, "even cents" in before) == (True, False)
    run("backup", "all.zip")
    assert "1 token" in run("tenants", "delete", "demo", "--yes")
    run("restore", "all.zip")
    assert run("export") == before
    assert "demo" in run("status")


def test_imports_syncs_and_search(run, tmp_path):
    def commit(name, text):
        (tmp_path / "shop" / name).write_text(text)
        for arguments in (["add", "."], ["commit", "-m", f"Add {name}"]):
            author = ["-c", "user.name=Ada Obi", "-c", "user.email=ada@example.com"]
            subprocess.run(["git", "-C", "shop", *author, *arguments], check=True, capture_output=True)

    subprocess.run(["git", "init", "shop"], check=True, capture_output=True)
    commit("README.md", "# Shop\n\nInvoices are numbered without gaps.\n")
    run("import", "shop", "--tenant", "shop")
    commit("refunds.md", "# Refunds\n\nA refund reaches the card within five days.\n")
    run("sync", "--tenant", "shop")
    assert "within five days" in run("search", "refund card")
    assert "Ada Obi" in run("ask", "Who changed refunds.md?")


def test_the_row_cap_cuts_no_answer_short(url):
    count = ROW_CAP + 50
    people = [Node(f"p{n}", ("Person",), {"name": f"Person {n:05}"}) for n in range(count)]
    records = [Node("t", ("Team",), {"name": "Payments"}), *people, *(Edge(x.id, "MEMBER_OF", "t") for x in people)]
    engine = Engine("big", url=url)
    load_records(engine.database, records, tenant="big")
    last = engine.ask("Who is on the Payments team?", offset=count - 1)
    assert (last.total, [item.id for item in last.answers]) == (count, [people[-1].id])
    assert engine.ask("How many people are there?").answers[0].value == count
    assert len(engine.database.tenant("big").read("MATCH (p:Person) RETURN p._id")) == count
