"""Tells a check that failed for its environment, which says nothing of the strategy, from one that failed on it."""

import re
from pathlib import Path

from qa_engine.lessons.signature import error_in

# `name` is what was missing. Where the work tree has that, it is the change that broke it.
_MISSING = (
    r"No module named '?(?P<name>\w+)",
    r"Cannot find (?:module|package) '(?P<name>@?\w[^'/]*)",
    r"cannot load such file -- (?P<name>\w+)",
    r"^\S+: (?:(?:line )?\d+: )?(?P<name>[\w.+-]+): (?:command )?not found$",
    r"command not found: (?P<name>[\w.+-]+)$",
    r"^(?:env|/usr/bin/env|make(?:\[\d+\])?): ['‘]?(?P<name>[\w.+-]+)['’]?: No such file or directory$",
    r"error while loading shared libraries: (?P<name>[\w.+-]+)",
)
_MACHINE = re.compile(
    r"No space left on device|Read-only file system|Network is unreachable|Could not resolve host|bad interpreter"
    r"|Temporary failure in name resolution|EAI_AGAIN|Cannot connect to the Docker daemon"
)
# No test has run: the option is that of a plugin which is not installed.
_UNKNOWN_OPTION = re.compile(r"(?m)^(?:python -m pytest|pytest|__main__\.py): error: unrecognized arguments: .*")
_SOURCE_FOLDERS = (".", "src", "lib", "tests", "test")


def environment_fault(output: str, folders: list[Path], problem: str) -> str | None:
    """The line that shows it. If the problem itself names what is missing, to find it missing is a true failure."""
    if unknown := _UNKNOWN_OPTION.search(output):
        return unknown[0]
    for line in (error_in(output), *output.strip().splitlines()[-1:]):
        if _MACHINE.search(line):
            return line
        for found in filter(None, (re.search(pattern, line) for pattern in _MISSING)):
            name = found["name"]
            is_the_problem = re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", problem)
            return None if is_the_problem or _is_in_tree(name, folders) else line
    return None


def _is_in_tree(name: str, folders: list[Path]) -> bool:
    places = (folder / inner for folder in folders for inner in _SOURCE_FOLDERS)
    return any((place / f"{name}{ending}").exists() for place in places for ending in ("", ".py", ".js", ".rb"))
