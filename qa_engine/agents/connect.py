"""Works out the edits that connect a coding agent to a project, or undo that, leaving all other settings alone."""

import difflib
import json
import os
import re
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

import tomlkit

from qa_engine.connected import CLIENTS, OUR_HOOK, Client, connected_tenants
from qa_engine.errors import InputError
from qa_engine.folders import is_repository

SERVER_NAME = "qa"
# Room for a database that must start first, on a busy machine.
TIMEOUT_SECONDS = 30
# A team shares the clients' settings, so all that is one person's own stands in a script that git ignores.
PERSONAL_FOLDER = ".qa/local"
LAUNCHER = f"{PERSONAL_FOLDER}/qa"
# Codex gives a server no variable that it is not told to, though it gives its hooks all.
_PASSED_ON = ("FALKORDB_URL", "QA_HOME", "XDG_DATA_HOME", "QA_SEMANTIC")
_URL_REFERENCES = {"gemini": "$FALKORDB_URL", "cursor": "${env:FALKORDB_URL}"}

Settings = MutableMapping[str, Any]


@dataclass(frozen=True)
class Connection:
    """What the client is to run. `home` is a QA_HOME other than the default, and `remote` says that a URL is set."""

    client: str
    tenant: str
    home: str | None = None
    extractor: str | None = None
    remote: bool = False

    def server(self, project: Path) -> dict[str, Any]:
        folders = ["${workspaceFolder}"] if self.client == "cursor" else _project_folders(project)
        script = f'{_search_path(folders)} exec qa "$@"'
        server: dict[str, Any] = {"command": "sh", "args": ["-c", script, "qa", *self._arguments("mcp")]}
        if self.client == "codex":
            server |= {"env_vars": list(_PASSED_ON), "startup_timeout_sec": TIMEOUT_SECONDS}
        elif self.remote and self.client in _URL_REFERENCES:
            server["env"] = {"FALKORDB_URL": _URL_REFERENCES[self.client]}
        return server

    def hook(self, project: Path) -> str:
        folders = ["${CLAUDE_PROJECT_DIR:-.}"] if self.client == "claude-code" else _project_folders(project)
        return f"{_search_path(folders)} qa {shlex.join(self._arguments('hook'))}"

    def launcher(self, before: str) -> str:
        """An editor's PATH seldom has the environment that qa is installed in. What was set `before` stays."""
        words = shlex.split(before, comments=True)
        variables = dict(word.split("=", 1) for word in words if word.startswith(("QA_HOME=", "QA_EXTRACTOR=")))
        given = {"QA_HOME": self.home, "QA_EXTRACTOR": self.extractor}
        variables |= {name: value for name, value in given.items() if value is not None}
        script = Path(sys.executable).with_name("qa")
        program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "qa_engine"]
        lines = ["#!/bin/sh", "# Written by `qa connect` for this machine alone."]
        lines += [f"export {name}={shlex.quote(value)}" for name, value in sorted(variables.items()) if value]
        return "\n".join([*lines, f'exec {shlex.join(program)} "$@"', ""])

    def _arguments(self, name: str) -> list[str]:
        return [name, "--agent", self.client, "--tenant", self.tenant]


def _project_folders(project: Path) -> list[str]:
    """As a shell finds it, where a client may have been started further down; and then a work tree's main one."""
    if is_repository(project):
        return ["$(git rev-parse --show-toplevel)", "$(git rev-parse --git-common-dir)/.."]
    return ["."]


def _search_path(folders: list[str]) -> str:
    """A colleague who has not run `qa connect` gets the qa on their own PATH."""
    personal = ":".join(f"{folder}/{PERSONAL_FOLDER}" for folder in folders)
    return f'PATH="{personal}:$PATH"'


@dataclass(frozen=True)
class Edit:
    """An empty text stands for no file."""

    project: Path
    name: str
    before: str
    after: str

    def diff(self) -> str:
        old, new = (self.name if text else "/dev/null" for text in (self.before, self.after))
        return "\n".join(difflib.unified_diff(self.before.splitlines(), self.after.splitlines(), old, new, lineterm=""))

    def save(self) -> None:
        path = (self.project / self.name).resolve()
        if not self.after:
            path.unlink()
            for folder in takewhile(lambda folder: folder != self.project and not any(folder.iterdir()), path.parents):
                folder.rmdir()
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_bytes(self.after.encode())
            if path.exists():
                shutil.copymode(path, draft)
            elif self.name == LAUNCHER:
                draft.chmod(0o700)
            draft.replace(path)


def plan_edits(project: Path, connection: Connection, *, undo: bool = False) -> list[Edit]:
    """Reads every file before any is written, so a faulty one changes nothing."""
    client = CLIENTS[connection.client]
    changes: dict[str, list[Callable[[Settings], None]]] = {name: [] for name in (client.mcp_file, *client.hooks_files)}
    servers_key = "mcp_servers" if client.mcp_file.endswith(".toml") else "mcpServers"
    changes[client.mcp_file].append(partial(_set_server, servers_key, None if undo else connection.server(project)))
    for name in client.hooks_files:
        is_wanted = not undo and name == client.hooks_files[0]
        changes[name].append(partial(_set_hooks, client, connection.hook(project) if is_wanted else None))
    edits = [_edit(project, name, steps) for name, steps in changes.items()]
    if not undo or connected_tenants(project).keys() <= {connection.client}:
        edits += _personal_edits(project, None if undo else connection)
    return [edit for edit in edits if edit.before != edit.after]


def _personal_edits(project: Path, connection: Connection | None) -> list[Edit]:
    ignore_file = f"{PERSONAL_FOLDER}/.gitignore"
    try:
        before = _text_of(project, LAUNCHER)
        return [
            Edit(project, ignore_file, _text_of(project, ignore_file), "*\n" if connection else ""),
            Edit(project, LAUNCHER, before, connection.launcher(before) if connection else ""),
        ]
    except ValueError as error:
        raise InputError(f"Cannot edit {project / LAUNCHER}: {error}. Nothing was changed.") from error


def _text_of(project: Path, name: str) -> str:
    path = project / name
    if not path.resolve().is_relative_to(project):
        raise InputError(f"{path} is a link that leads out of the project. Nothing was changed.")
    return path.read_bytes().decode() if path.exists() else ""


def _edit(project: Path, name: str, steps: list[Callable[[Settings], None]]) -> Edit:
    parse = tomlkit.parse if name.endswith(".toml") else _parse_json
    try:
        before = _text_of(project, name)
        original, settings = (parse(before.removeprefix("\ufeff")) for _ in range(2))
        for step in steps:
            step(settings)
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise InputError(f"Cannot edit {project / name}: {error}. Nothing was changed.") from error
    if settings == original:
        return Edit(project, name, before, before)
    if name.endswith(".toml"):
        text = tomlkit.dumps(settings).rstrip()
    else:
        indent = re.search(r"(?m)^[ \t]+", before)
        text = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) if settings else ""
    newline = "\r\n" if "\r\n" in before else os.linesep
    return Edit(project, name, before, re.sub(r"\r?\n", newline, text + "\n") if text else "")


def _parse_json(text: str) -> Settings:
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        problem = f"line {error.lineno} is not plain JSON ({error.msg}); remove any comments and trailing commas"
        raise ValueError(problem) from error
    if not isinstance(settings, dict):
        raise ValueError("expected a JSON object")
    return settings


def _set_server(key: str, server: dict[str, Any] | None, settings: Settings) -> None:
    servers = _table(settings, key)
    present = _table(servers, SERVER_NAME)
    arguments = present.get("args")
    ours = isinstance(arguments, list) and "mcp" in arguments and "--agent" in arguments
    if server is None:
        if ours:
            _remove(servers, SERVER_NAME, settings, key)
        return
    if present and not ours:
        raise ValueError(f"it has an MCP server named {SERVER_NAME!r} that `qa connect` did not write; rename that one")
    # The user may have added variables, such as FALKORDB_URL, or timeouts of their own. QA_HOME is the launcher's.
    wanted = {**server, **present, "command": server["command"], "args": server["args"]}
    wanted["env"] = {name: value for name, value in _table(present, "env").items() if name != "QA_HOME"}
    wanted["env"] = {**server.get("env", {}), **wanted["env"]}
    if "env_vars" in server:
        wanted["env_vars"] = list(dict.fromkeys([*wanted["env_vars"], *server["env_vars"]]))
    if not wanted["env"]:
        del wanted["env"]
    if wanted != present:
        servers[SERVER_NAME] = wanted
        if key not in settings:
            settings[key] = servers


def _set_hooks(client: Client, command: str | None, settings: Settings) -> None:
    hooks = _table(settings, "hooks")
    for event in client.events:
        entries = hooks.get(event, [])
        if not isinstance(entries, list):
            raise ValueError(f"expected hooks.{event} to be a list")
        kept = [rest for entry in entries if (rest := _without_our_hook(entry)) is not None]
        if command is not None:
            handler = {"type": "command", "command": command, "timeout": TIMEOUT_SECONDS * (client.ticks or 1)}
            ours = {"hooks": [handler]} if client.ticks else {"command": command}
            hooks[event] = entries if ours in entries else [*kept, ours]
        elif kept:
            hooks[event] = kept
        elif entries:
            _remove(hooks, event, settings, "hooks")
    if command is not None:
        if client.ticks is None:
            settings.setdefault("version", 1)
        settings["hooks"] = hooks
    elif settings == {"version": 1}:
        settings.clear()


def _without_our_hook(entry: Any) -> Any:
    """The entry without our handler, or None if nothing else is in it."""
    if not isinstance(entry, dict):
        return entry
    if isinstance(entry.get("hooks"), list) and entry["hooks"]:
        others = [handler for handler in entry["hooks"] if _without_our_hook(handler) is not None]
        return {**entry, "hooks": others} if others else None
    return None if re.search(OUR_HOOK, str(entry.get("command"))) else entry


def _table(settings: Settings, key: str) -> Settings:
    table = settings.get(key, {})
    if not isinstance(table, MutableMapping):
        raise ValueError(f"expected {key!r} to hold names and their settings")
    return table


def _remove(table: Settings, name: str, settings: Settings, key: str) -> None:
    del table[name]
    if not table:
        del settings[key]
