import json
import subprocess
import tomllib

import pytest

from qa_engine.agents.clients import CLIENTS
from qa_engine.agents.connect import Connection, plan_edits
from qa_engine.errors import InputError
from qa_engine.memory import MemoryStore


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "My Shop's"
    folder.mkdir()
    return folder


def files_in(folder):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def connect(project, client, tenant="shop", undo=False):
    edits = plan_edits(project, Connection(client, tenant, "/qa home"), undo=undo)
    for edit in edits:
        edit.save()
    return edits


def write(project, name, text):
    (project / name).parent.mkdir(exist_ok=True)
    (project / name).write_bytes(text.encode())


@pytest.mark.parametrize("client", CLIENTS)
def test_connecting_is_safe_to_repeat_and_can_be_undone(project, client):
    assert connect(project, client, undo=True) == []
    assert connect(project, client)
    assert connect(project, client) == []
    connect(project, client, tenant="other")
    assert b"shop" not in b"".join(filter(None, files_in(project).values()))
    connect(project, client, undo=True)
    assert files_in(project) == {}


@pytest.mark.parametrize("client", CLIENTS)
def test_the_users_own_settings_are_kept(project, client):
    spec = CLIENTS[client]
    theirs = {"hooks": [{"type": "command", "command": "echo é"}]} if spec.timeout else {"command": "echo é"}
    settings = {"version": 1, "mcpServers": {"other": {"command": "x"}}, "hooks": {spec.events[0]: [theirs]}}
    for name in (spec.mcp_file, spec.hooks_file):
        text = json.dumps(settings, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
        write(project, name, '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"\n' if ".toml" in name else text)
    before = files_in(project)
    connect(project, client)
    text = (project / spec.mcp_file).read_text()
    servers = tomllib.loads(text)["mcp_servers"] if client == "codex" else json.loads(text)["mcpServers"]
    assert servers["other"] == {"command": "x"}
    assert servers["qa"]["args"][-5:] == ["mcp", "--agent", client, "--tenant", "shop"]
    assert json.loads((project / spec.hooks_file).read_text())["hooks"][spec.events[0]][0] == theirs
    connect(project, client, undo=True)
    assert files_in(project) == before


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (".claude/settings.json", "{\n// mine\n}", "line 2"),
        (".claude/settings.json", "[]", "JSON object"),
        (".claude/settings.json", '{"hooks": {"SessionStart": 1}}', "hooks.SessionStart"),
        (".mcp.json", '{"mcpServers": {"qa": {"command": "another"}}}', "did not write"),
    ],
)
def test_a_file_that_cannot_be_edited_changes_nothing(project, name, text, message):
    write(project, name, text)
    before = files_in(project)
    with pytest.raises(InputError, match=message):
        connect(project, "claude-code")
    assert files_in(project) == before


def test_a_link_out_of_the_project_is_not_followed(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project / ".claude").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="leads out of the project"):
        connect(project, "claude-code")


def test_the_command_shows_its_change_and_the_hook_that_it_writes_works(qa, database, project, tmp_path, tenant_name):
    env = {"HOME": str(tmp_path)}
    shown = qa("connect", "claude-code", "--dry-run", cwd=project, env=env, check=True).stdout
    assert ("+++ .mcp.json" in shown, "--tenant my-shop-s" in shown, files_in(project)) == (True, True, {})
    qa("connect", "claude-code", "--tenant", tenant_name, cwd=project, env=env, check=True)
    assert json.loads(qa("connect", "gemini", "--json", cwd=project, env=env).stdout)["tenant"] == tenant_name
    MemoryStore(database, tenant_name).remember("We use Hono")
    (entry,) = json.loads((project / ".claude/settings.json").read_text())["hooks"]["SessionStart"]
    done = subprocess.run(
        ["/bin/sh", "-c", entry["hooks"][0]["command"]],
        input=b'{"hook_event_name": "SessionStart"}',
        env={**env, "QA_HOOK_SECONDS": "60"},
        capture_output=True,
    )
    assert b"We use Hono" in done.stdout
