import json
import os
import subprocess
import sys
import tomllib

import pytest

from qa_engine.agents.connect import Connection, plan_edits
from qa_engine.agents.hook import BRIEFING_SECONDS
from qa_engine.connected import CLIENTS
from qa_engine.errors import InputError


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
    theirs = {"hooks": [{"type": "command", "command": "echo é"}]} if spec.ticks else {"command": "echo é"}
    settings = {"version": 1, "mcpServers": {"other": {"command": "x"}}, "hooks": {spec.events[0]: [theirs]}}
    for name in (spec.mcp_file, spec.hooks_files[0]):
        text = json.dumps(settings, indent=4, ensure_ascii=False).replace("\n", "\r\n") + "\r\n"
        write(project, name, '# mine\nmodel = "m"\n\n[mcp_servers.other]\ncommand = "x"\n' if ".toml" in name else text)
    before = files_in(project)
    connect(project, client)
    text = (project / spec.mcp_file).read_text()
    servers = tomllib.loads(text)["mcp_servers"] if client == "codex" else json.loads(text)["mcpServers"]
    assert servers["other"] == {"command": "x"}
    assert servers["qa"]["args"][-5:] == ["mcp", "--agent", client, "--tenant", "shop"]
    assert json.loads((project / spec.hooks_files[0]).read_text())["hooks"][spec.events[0]][0] == theirs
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


@pytest.mark.parametrize("client", CLIENTS)
def test_nothing_personal_is_in_what_git_would_share(project, client):
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    for edit in plan_edits(project, Connection(client, "shop", "/qa home", "/my/extractor", remote=True)):
        edit.save()
    shared = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=project, text=True).split()
    text = "".join((project / name).read_text() for name in shared)
    assert "--tenant shop" in text
    assert not [own for own in ("/qa home", "/my/extractor", sys.prefix, str(project)) if own in text]
    assert ("FALKORDB_URL" in text) == (client != "claude-code")  # which passes every variable on


def test_an_earlier_connection_is_brought_up_to_date(project):
    hook = {"type": "command", "command": "/home/ada/bin/qa hook --agent claude-code --tenant shop"}
    write(project, ".claude/settings.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    server = {"command": "/home/ada/bin/qa", "args": ["mcp", "--agent", "claude-code"], "env": {"QA_HOME": "/home/ada"}}
    write(project, ".mcp.json", json.dumps({"mcpServers": {"qa": server}}))
    connect(project, "claude-code")
    assert b"/home/ada" not in b"".join(filter(None, files_in(project).values()))


def test_the_launcher_stays_while_any_client_needs_it(project):
    for client in ("codex", "gemini"):
        connect(project, client)
    connect(project, "codex", undo=True)
    assert "'/qa home'" in (project / ".qa/local/qa").read_text()


def test_the_folder_s_commands_and_all_that_connect_writes_use_one_tenant(qa, project, tmp_path, tenant_name):
    env, inner = {"HOME": str(tmp_path)}, project / "src"
    shown = qa("connect", "claude-code", "--dry-run", cwd=project, env=env, check=True).stdout
    assert ("+++ .mcp.json" in shown, "--tenant my-shop-s" in shown, files_in(project)) == (True, True, {})
    subprocess.run(["git", "init", "-q"], cwd=project, check=True)
    inner.mkdir()
    qa("connect", "claude-code", "--tenant", tenant_name, cwd=project, env=env, check=True)
    assert json.loads(qa("connect", "codex", "--json", cwd=project, env=env).stdout)["tenant"] == tenant_name
    assert f"in tenant {tenant_name}" in qa("remember", "We use Hono", cwd=inner, check=True).stdout

    def run(command, given=b"", folder=inner):
        """As a client would, which has neither qa on its PATH nor QA_HOME."""
        bare = {**env, "PATH": os.defpath, "CLAUDE_PROJECT_DIR": str(project)}
        return subprocess.run(command, input=given, env=bare, cwd=folder, capture_output=True).stdout

    for file in (".claude/settings.local.json", ".codex/hooks.json"):
        (entry,) = json.loads((project / file).read_text())["hooks"]["SessionStart"]
        assert entry["hooks"][0]["timeout"] > BRIEFING_SECONDS
        assert b"We use Hono" in run(["sh", "-c", entry["hooks"][0]["command"]], b'{"hook_event_name": "SessionStart"}')
    server = json.loads((project / ".mcp.json").read_text())["mcpServers"]["qa"]
    assert b"Serve MCP" in run([server["command"], *server["args"], "--help"])

    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "Start"], cwd=project, check=True)
    subprocess.run([*git, "worktree", "add", "-q", tmp_path / "branch"], cwd=project, check=True)
    assert b"Serve MCP" in run([server["command"], *server["args"], "--help"], folder=tmp_path / "branch")
