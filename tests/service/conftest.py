"""Tokens are global to a database, so these tests have one of their own and clear them after each test."""

import os
import subprocess
import sys
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from qa_engine.engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node
from qa_engine.graph.state.tokens import Tokens
from qa_engine.http.app import create_app
from qa_engine.http.settings import Settings

# Both tenants have a Ledger with the same id, so a mix-up would give an answer, only the other's.
PEOPLE = {"north": ("Nadia Okoro", "Niels Brandt", "Narwhal"), "south": ("Sofia Marin", "Sanjay Rao", "Sandpiper")}


def company(owner, other, project):
    return [
        Node("person:1", ("Person",), {"name": owner, "source": "people.csv:2"}),
        Node("person:2", ("Person",), {"name": other}),
        Node("team:1", ("Team",), {"name": "Payments"}),
        Node("project:1", ("Project",), {"name": "Ledger", "status": "active"}),
        Node("project:2", ("Project",), {"name": project, "status": "paused"}),
        Node("ticket:1", ("Ticket",), {"name": "Rounding fault", "status": "open", "created": "2024-02-10"}),
        Edge("person:1", "OWNS", "project:1"),
        Edge("person:2", "OWNS", "project:2"),
        Edge("person:1", "MEMBER_OF", "team:1"),
        Edge("person:2", "MEMBER_OF", "team:1"),
        Edge("ticket:1", "FOR_PROJECT", "project:1"),
    ]


@pytest.fixture(scope="session")
def people():
    return PEOPLE


@pytest.fixture(scope="session")
def service_engine(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FALKORDB_URL", raising=False)
        engine = Engine(home=tmp_path_factory.mktemp("service"))
    try:
        for name, names in PEOPLE.items():
            load_records(engine.database, company(*names), tenant=name)
        yield engine
    finally:
        engine.database.stop()


@pytest.fixture
def tokens(service_engine):
    tokens = Tokens(service_engine.database)
    yield tokens
    tokens.clear()


@pytest.fixture
def client_with(service_engine):
    return lambda **settings: TestClient(create_app(service_engine, Settings(**settings)), "http://localhost:8000")


@pytest.fixture
def client(client_with):
    with client_with() as client:
        yield client


@pytest.fixture
def service_env(service_engine):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith(("QA_", "FALKORDB_"))}
    return inherited | {"QA_HOME": str(service_engine.database.home)}


@pytest.fixture
def run_qa(service_env, monkeypatch):
    """Runs a command in this process, which is much quicker than starting one."""
    from click.testing import CliRunner

    from qa_engine.cli.main import qa

    for name in ("FALKORDB_URL", "QA_TENANT", "QA_AS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("QA_HOME", service_env["QA_HOME"])
    return lambda *arguments, **options: CliRunner().invoke(qa, arguments, catch_exceptions=False, **options)


@pytest.fixture
def serving(service_env, tmp_path):
    """Runs `qa serve` on a free port, and yields its address. Its log is tmp_path / "serve.log"."""

    @contextmanager
    def serving(*options, **variables):
        command = [sys.executable, "-m", "qa_engine", "serve", "--port", "0", *options]
        with (
            (tmp_path / "serve.log").open("w") as log,
            subprocess.Popen(command, env=service_env | variables, stdout=subprocess.PIPE, stderr=log) as server,
        ):
            try:
                line = server.stdout.readline().decode()
                assert line.startswith("Serving on "), (tmp_path / "serve.log").read_text()
                yield line.split()[-1]
            finally:
                server.terminate()

    return serving
