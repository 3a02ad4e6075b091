"""Fixtures for every test: a private embedded FalkorDB, fresh tenants in it, and the real command line."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from qa_engine.graph.database import Database

pytest_plugins = ["tests.workshop"]

_tenant_numbers = itertools.count(1)


@pytest.fixture(scope="session", autouse=True)
def _private_environment(tmp_path_factory):
    """Keeps tests away from the developer's own database, even one that forgets to name its folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("FALKORDB_URL", raising=False)
        patch.delenv("QA_TENANT", raising=False)
        patch.setenv("QA_DEBUG", "1")  # A bug must show as a traceback, not pass for a clear error.
        patch.setenv("QA_QUESTION_SECONDS", "120")  # The machine may be busy.
        patch.setenv("QA_HOME", str(tmp_path_factory.mktemp("home")))
        database = Database()
        yield database
        database.stop()


@pytest.fixture(scope="session")
def database(_private_environment):
    return _private_environment


@pytest.fixture
def tenant_name(database):
    """A name that no other test uses. The tenant does not exist yet, and is deleted afterwards."""
    name = f"test-{next(_tenant_numbers)}"
    yield name
    database.handle(name).graph.delete()


@pytest.fixture
def tenant(database, tenant_name):
    """An empty tenant with the built-in schema."""
    return database.tenant(tenant_name, create=True)


@pytest.fixture(scope="session")
def qa_env(database):
    """The environment in which a process uses the tests' database and finds this `qa`."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return {**os.environ, "QA_HOME": str(database.home), "PATH": path}


@pytest.fixture(scope="session")
def qa(qa_env):
    """Runs the real command line; `env` adds to its environment."""

    def run(*arguments, input=None, env=None, cwd=None, check=False):
        result = subprocess.run(
            [sys.executable, "-c", "from qa_engine.cli.main import main; main()", *map(str, arguments)],
            input=input or "",
            env=qa_env | {name: str(value) for name, value in (env or {}).items()},
            cwd=cwd,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    return run
