import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples/postgres_unique/run.py"


def test_agent_b_is_told_what_agent_a_learned_on_a_real_postgresql():
    done = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True, timeout=600)
    if done.returncode == 77:
        pytest.skip(done.stderr.strip())
    assert done.returncode == 0, done.stdout + done.stderr
    told = done.stdout.partition("== Agent B")[2]
    assert "Failed: ALTER TABLE ... ADD CONSTRAINT ... UNIQUE: ERROR: writers were blocked" in told
    assert "Worked (confidence 0.50): On a busy table, build the unique index concurrently" in told
    assert "rows=1000000, live writes" in told
    assert "you have 17" in told
