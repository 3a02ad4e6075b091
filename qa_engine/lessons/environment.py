"""The conditions that a check ran under, and how an asker's differ. A condition is "name=value", or a bare tag."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

# Only these are ever asked for their version: a name read from the graph must not choose a program to run.
_VERSIONED_TOOLS = {
    **dict.fromkeys(("python", "python3", "pytest", "node", "npm", "pnpm", "yarn", "cargo", "rustc"), "--version"),
    **dict.fromkeys(("ruby", "php", "dotnet", "java", "mvn", "gcc", "clang", "make", "cmake"), "--version"),
    **dict.fromkeys(("psql", "mysql", "sqlite3", "terraform", "bash", "git"), "--version"),
    "go": "version",
}
_PROJECT_TOOLS = {
    "pyproject.toml": "python3",
    "requirements.txt": "python3",
    "package.json": "node",
    "go.mod": "go",
    "Cargo.toml": "rustc",
    "pom.xml": "java",
    "Gemfile": "ruby",
}
_VERSION_SECONDS = 5


def system_facts() -> dict[str, str]:
    system = os.uname()
    facts = {"system": system.sysname, "machine": system.machine}
    try:
        release = dict(re.findall(r'(?m)^(ID|VERSION_ID)="?([\w.-]+)', Path("/etc/os-release").read_text()))
    except OSError:
        return facts
    return {**facts, "distribution": f"{release.get('ID', '')} {release.get('VERSION_ID', '')}".strip()}


def tools_of(command: Sequence[str], root: Path) -> set[str]:
    """The known tools that the command calls by their bare names, and those that the project's files call for."""
    named = {word for argument in command for word in argument.split() if word in _VERSIONED_TOOLS}
    return named | {tool for marker, tool in _PROJECT_TOOLS.items() if (root / marker).exists()}


def tool_versions(tools: Iterable[str]) -> dict[str, str]:
    """The version on PATH of each known tool among these, or "absent"."""
    return {tool: _version(tool) for tool in sorted(set(tools) & _VERSIONED_TOOLS.keys())}


def as_conditions(facts: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" if value else name for name, value in facts.items()]


def as_facts(conditions: Iterable[str]) -> dict[str, str]:
    return {name.strip(): value.strip() for name, _, value in (entry.partition("=") for entry in conditions)}


def differences(verified: Mapping[str, str], asker: Mapping[str, str]) -> list[str]:
    """What is not known of the asker is not a difference."""
    return [
        f"{name}: verified on {value}, you have {asker[name]}"
        for name, value in verified.items()
        if asker.get(name, value) != value
    ]


def _version(tool: str) -> str:
    import subprocess

    try:
        finished = subprocess.run(
            [tool, _VERSIONED_TOOLS[tool]], stdin=subprocess.DEVNULL, capture_output=True, timeout=_VERSION_SECONDS
        )
    except OSError:
        return "absent"
    except subprocess.TimeoutExpired:
        return "unknown"
    version = re.search(rb"\d+(?:\.\d+)+", finished.stdout + finished.stderr)
    return version[0].decode() if version else "unknown"
