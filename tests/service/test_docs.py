"""The manual keeps up with the commands and routes, and its links lead somewhere."""

import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

from qa_engine.cli.ask import ask
from qa_engine.cli.main import qa
from qa_engine.http.app import ROUTES
from qa_engine.operations.refusals import REFUSALS

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COMMANDS, HTTP = PAGES[ROOT / "docs/commands.md"], PAGES[ROOT / "docs/http.md"]


def test_every_command_and_every_option_of_ask_is_listed():
    names = [f"`qa {name}`" for name in qa.list_commands(click.Context(qa))]
    names += [f"| `{option.opts[0]}" for option in ask.params if isinstance(option, click.Option)]
    assert [name for name in names if name not in COMMANDS] == []


def test_every_route_and_error_is_listed():
    manual = "".join(PAGES.values())
    assert [route.path for route in ROUTES if f"/{route.path.rpartition('/')[2]}" not in manual] == []
    assert [status for status, (code, _) in REFUSALS.items() if f"| {status} | `{code}`" not in HTTP] == []


def test_the_python_example_runs(qa, qa_env, tenant_name):
    qa("demo", "--tenant", tenant_name, check=True)
    [example] = re.findall(r"```python\n(.*?)```", COMMANDS, re.DOTALL)
    command = [sys.executable, "-c", example.replace('"demo"', repr(tenant_name))]
    printed = subprocess.check_output(command, env=qa_env, encoding="utf-8").splitlines()
    assert printed[0] == "Dana Whitlock ['OWNS']"
    assert "Insights" in printed[-1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    def leads_somewhere(link):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        headings = re.findall(r"^#+ (.*)", PAGES.get(target, ""), re.MULTILINE)
        anchors = {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}
        return target.exists() and (not anchor or anchor in anchors)

    links = re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", PAGES[page]))
    assert [link for link in links if not leads_somewhere(link)] == []
