"""The conditions that a check ran under, and how an asker's differ. A condition is "name=value", or a bare tag."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import dropwhile
from pathlib import Path

# Only these are ever asked for their version: a name read from the graph must not choose a program to run.
_VERSIONED_TOOLS = {
    **dict.fromkeys(("python", "python3", "pytest", "node", "npm", "pnpm", "yarn", "cargo", "rustc"), "--version"),
    **dict.fromkeys(("ruby", "php", "dotnet", "java", "mvn", "gcc", "clang", "make", "cmake"), "--version"),
    **dict.fromkeys(("psql", "mysql", "sqlite3", "terraform", "bash", "git"), "--version"),
    "go": "version",
}
_VERSION_SECONDS = 5
_SHELLS = ("sh", "bash", "dash", "zsh")
# These run the word after them.
_PREFIXES = ("env", "exec", "time", "nice", "command", "then", "else", "do", "if", "!")


def system_facts() -> dict[str, str]:
    system = os.uname()
    facts = {"system": system.sysname, "machine": system.machine}
    try:
        release = dict(re.findall(r'(?m)^(ID|VERSION_ID)="?([\w.-]+)', Path("/etc/os-release").read_text()))
    except OSError:
        return facts
    return {**facts, "distribution": f"{release.get('ID', '')} {release.get('VERSION_ID', '')}".strip()}


def programs_of(command: Sequence[str]) -> dict[str, str]:
    """The known tools that a command or its shell script starts, each as it is written there.

    >>> programs_of(["sh", "-c", "echo git && CI=1 .tools/node test.js"])
    {'node': '.tools/node'}
    """
    words = list(dropwhile(lambda word: word in _PREFIXES or re.match(r"\w+=", word), command))
    name = Path(words[0]).name if words else ""
    name = "python3" if name.startswith("python3.") else name
    programs = {name: words[0]} if name in _VERSIONED_TOOLS else {}
    if name in _SHELLS and len(words) > 2 and re.fullmatch(r"-\w*c", words[1]):
        for part in re.split(r"[;&|\n()]+", words[2]):
            programs = programs_of([word.strip("'\"") for word in part.split()]) | programs
    return programs


def version_command(tool: str, program: str) -> list[str]:
    return [program, _VERSIONED_TOOLS[tool]]


def version_in(output: str) -> str:
    version = re.search(r"\d+(?:\.\d+)+", output)
    return version[0] if version else "unknown"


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
            version_command(tool, tool), stdin=subprocess.DEVNULL, capture_output=True, timeout=_VERSION_SECONDS
        )
    except OSError:
        return "absent"
    except subprocess.TimeoutExpired:
        return "unknown"
    return version_in((finished.stdout + finished.stderr).decode(errors="replace"))
