"""A command that destroys data asks first on a terminal, never in a script, and always says what it removed."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from qa_engine.cli.common import counted, say

if TYPE_CHECKING:
    from pathlib import Path

    from qa_engine.graph.files.replacing import Confirm, Removed

_MOST_KINDS = 8

yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")


def asking_first(yes: bool, to_keep_memories: str = "") -> Confirm | None:
    if not _may_ask(yes):
        return None

    def confirm(tenant: str, removed: Removed) -> None:
        hint = to_keep_memories if removed.of_memory else ""
        say(f"This removes from tenant {tenant!r}: {_in_words(removed)}{hint}", err=True)
        click.confirm("Go on?", abort=True, err=True)

    return confirm


def ask_before_overwriting(path: Path, yes: bool) -> None:
    if _may_ask(yes):
        click.confirm(f"{path} exists, and is no backup. Overwrite it?", abort=True, err=True)


def _may_ask(yes: bool) -> bool:
    return not yes and sys.stdin.isatty() and sys.stderr.isatty()


def say_removed(tenant: str, removed: Removed) -> None:
    if removed:
        say(f"Removed from tenant {tenant!r}: {_in_words(removed)}")


def _in_words(removed: Removed) -> str:
    parts = [_by_kind(counts, noun) for counts, noun in ((removed.nodes, "node"), (removed.edges, "edge")) if counts]
    if removed.overwritten:
        parts.append(f"the earlier properties of {_by_kind(removed.overwritten, 'record')}")
    memories = f" Agents' memories and lessons are {removed.of_memory:,} of the nodes." if removed.of_memory else ""
    return f"{' and '.join(parts)}.{memories}"


def _by_kind(counts: dict[str, int], noun: str) -> str:
    kinds = [f"{count:,} {kind}" for kind, count in counts.items()]
    shown = [*kinds[:_MOST_KINDS], "..."] if len(kinds) > _MOST_KINDS else kinds
    return f"{counted(sum(counts.values()), noun)} ({', '.join(shown)})"
