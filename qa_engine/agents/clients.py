"""The coding agents that `qa connect` sets up: where each keeps a project's settings, and what it calls its events."""

from typing import NamedTuple


class Client(NamedTuple):
    mcp_file: str
    hooks_file: str
    events: tuple[str, ...]
    timeout: int | None  # in the client's own unit; None where its hooks are flat entries with only a command
    after_setup: str


CLIENTS = {
    "claude-code": Client(
        ".mcp.json",
        ".claude/settings.json",
        ("SessionStart", "UserPromptSubmit"),
        10,
        "Claude Code asks you to approve the server 'qa' when it next starts here.",
    ),
    "cursor": Client(
        ".cursor/mcp.json",
        ".cursor/hooks.json",
        ("sessionStart", "beforeSubmitPrompt"),
        None,
        "Cursor takes context at the start of a session only; on a prompt, the hook just captures decisions.",
    ),
    "gemini": Client(
        ".gemini/settings.json",
        ".gemini/settings.json",
        ("SessionStart", "BeforeAgent"),
        10_000,
        "Restart Gemini CLI in this folder.",
    ),
    "codex": Client(
        ".codex/config.toml",
        ".codex/hooks.json",
        ("SessionStart", "UserPromptSubmit"),
        10,
        "Codex reads these files only in a trusted project, and may ask you to enable or trust the hooks.",
    ),
}
