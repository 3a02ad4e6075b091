import subprocess

import pytest

from qa_engine.lessons.service import Lessons


@pytest.fixture
def project(tmp_path):
    """A git repository with one commit."""
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "app.txt").write_text("one\n")
    (folder / ".gitignore").write_text("ignored.txt\n")
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-q"], ["add", "."], [*identity, "commit", "-qm", "Start"]):
        subprocess.run(["git", *arguments], cwd=folder, check=True)
    return folder


@pytest.fixture
def lessons(database, tenant_name):
    return Lessons(database, tenant_name, agent="agent-a")


@pytest.fixture
def attempt(lessons, project):
    """Tries a strategy on one problem, with a shell script for its check."""

    def run(strategy, script, **more):
        words = {"task": "Speed up the invoice export", "problem": "The invoice export runs out of memory"}
        check = ["sh", "-c", script] if isinstance(script, str) else script
        return lessons.attempt(**{**words, "strategy": strategy, "check": check, "directory": project, **more})

    return run
