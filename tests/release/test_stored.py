"""What a release stored opens whole: its database, its backup, its graph files and its schema files."""

import io
import json
import lzma
import tarfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from starlette.testclient import TestClient

from qa_engine import Engine
from qa_engine.cli.main import qa
from qa_engine.http.app import create_app

RELEASES = sorted(Path(__file__).parent.glob("format-*"))
TENANTS = ("books", "demo", "shop")


class Opened:
    def __init__(self, release, way, home):
        self.release, self.way, self.engine = release, way, Engine(home=home)
        self.given = json.loads((release / "given.json").read_text())

    def graph_file(self, tenant):
        return lzma.decompress((self.release / f"{tenant}.jsonl.xz").read_bytes())

    def names(self, question, tenant, **options):
        answer = self.engine.ask(question, tenant=tenant, **options)
        assert answer.status == "answered", answer.text
        return [item.name or item.value for item in answer.answers]


@pytest.fixture(
    scope="module",
    params=[(release, way) for release in RELEASES for way in ("database", "backup", "graph files")],
    ids=lambda pair: f"{pair[0].name} {pair[1]}",
)
def opened(request, tmp_path_factory):
    (release, way), home = request.param, tmp_path_factory.mktemp("released")
    opened = Opened(release, way, home)
    try:
        if way == "database":
            with tarfile.open(release / "database.tar.xz") as archive:
                archive.extractall(home, filter="data")
        elif way == "backup":
            result = CliRunner().invoke(qa, ["restore", str(release / "backup.zip")], env={"QA_HOME": str(home)})
            assert result.exit_code == 0, result.output
        else:
            for tenant in TENANTS:
                (home / "graph.jsonl").write_bytes(opened.graph_file(tenant))
                schema = release / "books.toml" if tenant == "books" else None
                opened.engine.load(home / "graph.jsonl", tenant=tenant, schema=schema)
        yield opened
    finally:
        opened.engine.database.stop()


def records(graph_file):
    found = {}
    for record in map(json.loads, graph_file.splitlines()):
        key = record.get("id") or (record["start"]["id"], record["label"], record["end"]["id"])
        found[key] = record.get("properties", {}) | {"labels": record.get("labels")}
    return found


@pytest.mark.parametrize("tenant", TENANTS)
def test_every_record_and_property_is_there(opened, tenant):
    stream = io.BytesIO()
    opened.engine.export(stream, tenant=tenant)
    now = records(stream.getvalue())
    for key, properties in records(opened.graph_file(tenant)).items():
        assert properties.items() <= now[key].items()


def test_the_demo_answers(opened):
    assert opened.names("Who leads the team that owns Beacon?", "demo") == ["Mei Thornton"]
    assert opened.names("Why did we adopt usage-based pricing for Atlas?", "demo")
    assert opened.engine.ask("Who knows about Kafka?", tenant="demo").answers[0].strength > 0.5
    assert "Insights" in opened.names("What about Beacon?", "demo", context=opened.given["context"])


def test_a_schema_of_ones_own_answers(opened):
    assert opened.names("Who wrote Salt Roads?", "books") == ["Mara Vell"]


def test_the_import_answers(opened):
    assert opened.names("Who owns src/billing/invoices.py?", "shop") == ["acme/payments"]
    assert opened.names("Who knows about billing?", "shop") == ["Ada Obi"]
    assert "transactions" in opened.names("Why did we choose PostgreSQL?", "shop")[0]


def test_memories_and_lessons_are_found(opened):
    memory = opened.engine.memory("shop")
    assert [item.id for item in memory.recall("how are invoices sent").answers] == [opened.given["memory"]]
    assert len(memory.recall("invoices", history=True).answers) == 2
    assert "Invoices are sent by post" in memory.explain(opened.given["memory"]).to_json()
    assert "Round totals last" in [item.name for item in opened.engine.lessons("shop").find("a cent off").answers]


def test_the_handoff_can_be_claimed(opened):
    arguments = ["handoff", "claim", "--agent", "reviewer", "--tenant", "shop", "--json"]
    claimed = json.loads(CliRunner().invoke(qa, arguments, env={"QA_HOME": str(opened.engine.database.home)}).stdout)
    assert claimed["goal"] == "Check the rounding"
    assert [reference["id"] for reference in claimed["references"]] == [opened.given["memory"]]


def test_the_token_opens_its_tenant_alone(opened):
    if opened.way == "graph files":
        pytest.skip("a graph file holds no tokens")
    headers = {"Authorization": f"Bearer {opened.given['token']}"}
    with TestClient(create_app(opened.engine), "http://localhost") as client:
        assert client.get("/api/status?tenant=shop", headers=headers).status_code == 200
        assert client.get("/api/status?tenant=demo", headers=headers).status_code == 403
        assert client.get("/api/status?tenant=shop").status_code == 401
