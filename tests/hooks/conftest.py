import io
import json
import sys

import pytest

from qa_engine.agents import hook as handler
from qa_engine.memory import MemoryStore


@pytest.fixture
def memory(database, tenant_name):
    return MemoryStore(database, tenant_name, agent="researcher")


@pytest.fixture
def hook(tenant_name, monkeypatch, capfd):
    """Handles an event in this process, and gives the reply."""
    monkeypatch.setenv("QA_HOOK_SECONDS", "60")  # A busy test machine must not meet the real deadline.

    def run(event, prompt=None, *options, **fields):
        payload = json.dumps({"hook_event_name": event, "session_id": "s1", "prompt": prompt, **fields})
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(payload.encode())))
        handler.main(["--tenant", tenant_name, "--agent", "coder", *options])
        printed = capfd.readouterr()
        assert printed.err == ""
        return json.loads(printed.out) if printed.out else None

    return run


@pytest.fixture
def told(hook):
    """The context that an event adds."""

    def run(*arguments, **fields):
        reply = hook(*arguments, **fields)
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    return run
