"""A program written against a release keeps working: the interface may only grow."""

from pathlib import Path

import pytest

from qa_engine import Engine
from tests.release import surface

RELEASES = sorted(Path(__file__).parent.glob("format-*"))


def assert_only_grew(name, facts):
    facts = set(facts)
    assert RELEASES
    for release in RELEASES:
        assert surface.breaks((release / f"{name}.txt").read_text().splitlines(), facts) == []


def test_commands_and_flags():
    assert_only_grew("commands", surface.commands())


def test_routes(database):
    assert_only_grew("routes", surface.routes(Engine(home=database.home)))


def test_mcp_tools(qa_env, tenant):
    assert_only_grew("tools", surface.tools(qa_env, tenant.name))


def test_python_signatures():
    assert_only_grew("python", surface.python())


@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (["ask", "ask > limit", "requires ask > limit", "ask > offset"], []),
        (["ask", "ask > limit"], []),
        (["ask", "ask > limit", "search", "search > words", "requires search > words"], []),
        (["ask"], ["lost: ask > limit"]),
        (["ask", "ask > limit", "ask > offset", "requires ask > offset"], ["now required: ask > offset"]),
    ],
)
def test_what_counts_as_a_break(now, expected):
    assert surface.breaks(["ask", "ask > limit", "requires ask > limit"], now) == expected
