"""The coding agents that `qa connect` sets up, and the tenant that it gave a folder. Every command reads this."""

import re
from pathlib import Path
from typing import NamedTuple

from qa_engine.folders import folders_upward

# Our entries in a client's settings, as this release and the earlier ones write them.
OUR_HOOK = r"(?:\bqa'?| -m qa_engine) hook --agent "


class Client(NamedTuple):
    """Where a client keeps a project's settings, and what it calls its events. Hooks go in the first of their files."""

    mcp_file: str
    hooks_files: tuple[str, ...]
    events: tuple[str, ...]
    ticks: int | None  # of its hooks' timeout in a second; None where they are flat entries with only a command
    after_setup: str


CLIENTS = {
    "claude-code": Client(
        ".mcp.json",
        (".claude/settings.local.json", ".claude/settings.json"),
        ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"),
        1,
        "Claude Code asks you to approve the server 'qa' when it next starts here.",
    ),
    "cursor": Client(
        ".cursor/mcp.json",
        (".cursor/hooks.json",),
        ("sessionStart", "beforeSubmitPrompt", "afterAgentResponse"),
        None,
        "Cursor takes context at the start of a session only; on a prompt, the hook just captures.",
    ),
    "gemini": Client(
        ".gemini/settings.json",
        (".gemini/settings.json",),
        ("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress"),
        1_000,
        "Restart Gemini CLI in this folder.",
    ),
    "codex": Client(
        ".codex/config.toml",
        (".codex/hooks.json",),
        ("SessionStart", "UserPromptSubmit", "Stop"),
        1,
        "Start `codex` here, and trust the project and its hooks: until then `codex exec` skips them without a word.",
    ),
}


def connected_tenants(project: Path) -> dict[str, str]:
    """The tenant of each client that is connected in this very folder."""
    tenants: dict[str, str] = {}
    for name, client in CLIENTS.items():
        for file in client.hooks_files:
            try:
                settings = (project / file).read_bytes()
            except OSError:
                continue
            if found := re.search(rf"{OUR_HOOK}\S+ --tenant ([\w.-]+)".encode(), settings):
                tenants.setdefault(name, found[1].decode())
    return tenants


def tenant_here() -> str | None:
    """That of the nearest connected folder that holds the working directory, within its repository."""
    try:
        folders = folders_upward(Path.cwd())
    except OSError:  # It has been deleted.
        return None
    return next((tenant for folder in folders for tenant in connected_tenants(folder).values()), None)
