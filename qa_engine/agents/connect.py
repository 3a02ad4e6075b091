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
from pathlib import Path
from typing import Any

import tomlkit

from qa_engine.agents.clients import CLIENTS, Client
from qa_engine.errors import InputError

SERVER_NAME = "qa"
_OUR_HOOK = r"(?:\bqa'?| -m qa_engine) hook --agent "

Settings = MutableMapping[str, Any]


@dataclass(frozen=True)
class Connection:
    """What the client is to run. `home` is a QA_HOME other than the default."""

    client: str
    tenant: str
    home: str | None = None
    extractor: str | None = None

    def server(self) -> dict[str, Any]:
        program, *arguments = self._command("mcp")
        return {"command": program, "args": arguments, **({"env": {"QA_HOME": self.home}} if self.home else {})}

    def hook(self) -> str:
        options = {"--home": self.home, "--extractor": self.extractor}
        given = [word for option, value in options.items() if value for word in (option, value)]
        return shlex.join([*self._command("hook"), *given])

    def _command(self, name: str) -> list[str]:
        # A full path, as an editor's PATH seldom has the environment that qa is installed in.
        script = Path(sys.executable).with_name("qa")
        program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "qa_engine"]
        return [*program, name, "--agent", self.client, "--tenant", self.tenant]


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
            if path.parent != self.project and not any(path.parent.iterdir()):
                path.parent.rmdir()
            return
        path.parent.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            draft = Path(scratch, path.name)
            draft.write_bytes(self.after.encode())
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)


def plan_edits(project: Path, connection: Connection, *, undo: bool = False) -> list[Edit]:
    """Reads every file before any is written, so a faulty one changes nothing."""
    client = CLIENTS[connection.client]
    changes: dict[str, list[Callable[[Settings], None]]] = {client.mcp_file: [], client.hooks_file: []}
    servers_key = "mcp_servers" if client.mcp_file.endswith(".toml") else "mcpServers"
    changes[client.mcp_file].append(partial(_set_server, servers_key, None if undo else connection.server()))
    changes[client.hooks_file].append(partial(_set_hooks, client, None if undo else connection.hook()))
    edits = [_edit(project, name, steps) for name, steps in changes.items()]
    return [edit for edit in edits if edit.before != edit.after]


def connected_tenant(project: Path) -> str | None:
    """The tenant that some client already uses here, as a second client should share it."""
    for client in CLIENTS.values():
        path = project / client.hooks_file
        if path.is_file() and (
            found := re.search(_OUR_HOOK + r"\S+ --tenant ([\w.-]+)", path.read_text(errors="replace"))
        ):
            return found[1]
    return None


def _edit(project: Path, name: str, steps: list[Callable[[Settings], None]]) -> Edit:
    path = project / name
    if not path.resolve().is_relative_to(project):
        raise InputError(f"{path} is a link that leads out of the project. Nothing was changed.")
    parse = tomlkit.parse if name.endswith(".toml") else _parse_json
    try:
        before = path.read_bytes().decode() if path.exists() else ""
        original, settings = (parse(before.removeprefix("\ufeff")) for _ in range(2))
        for step in steps:
            step(settings)
    except (ValueError, tomlkit.exceptions.TOMLKitError) as error:
        raise InputError(f"Cannot edit {path}: {error}. Nothing was changed.") from error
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
    # The user may have added variables, such as FALKORDB_URL, or timeouts of their own.
    variables = {**_table(present, "env"), **server.get("env", {})}
    wanted = {**present, **server, **({"env": variables} if variables else {})}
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
            handler = {"type": "command", "command": command, "timeout": client.timeout}
            ours = {"hooks": [handler]} if client.timeout else {"command": command}
            hooks[event] = entries if ours in entries else [*kept, ours]
        elif kept:
            hooks[event] = kept
        elif entries:
            _remove(hooks, event, settings, "hooks")
    if command is not None:
        if client.timeout is None:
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
    return None if re.search(_OUR_HOOK, str(entry.get("command"))) else entry


def _table(settings: Settings, key: str) -> Settings:
    table = settings.get(key, {})
    if not isinstance(table, MutableMapping):
        raise ValueError(f"expected {key!r} to hold names and their settings")
    return table


def _remove(table: Settings, name: str, settings: Settings, key: str) -> None:
    del table[name]
    if not table:
        del settings[key]
