"""Options and output that the commands share. Every command imports this, so it imports little."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from qa_engine.terminal import terminal_safe


def _connected_tenant() -> str | None:
    from qa_engine.connected import tenant_here

    return None if os.environ.get("QA_TENANT") else tenant_here()


tenant_option = click.option(
    "--tenant",
    metavar="NAME",
    default=_connected_tenant,
    help="The graph to use. Default: $QA_TENANT, else the one that `qa connect` gave this folder, else 'default', or "
    "the only one there is.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def say(text: str = "", *, err: bool = False) -> None:
    """Prints text for a person to read."""
    click.echo(terminal_safe(text, multiline=True), err=err)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def unexpected(error: Exception) -> str:
    """Words for a bug. With QA_DEBUG set, it is raised instead, for its traceback."""
    if os.environ.get("QA_DEBUG"):
        raise error
    return f"This is a bug in qa-engine ({type(error).__name__}: {str(error)[:200]}). QA_DEBUG=1 shows where."


@contextmanager
def announcing_new_tenants() -> Iterator[None]:
    """A mistyped --tenant, or none, would otherwise write where nobody reads."""
    from qa_engine.graph.writing.staging import on_new_tenant

    token = on_new_tenant.set(_announce)
    try:
        yield
    finally:
        on_new_tenant.reset(token)


def _announce(name: str) -> None:
    from qa_engine.operations import local_call
    from qa_engine.workspace.receipts import tenants_near

    hint = " or ".join(f"--tenant {near}" for near in tenants_near(local_call().database, name))
    say(f"This made the tenant {name}." + (f" If you meant one that exists, give {hint}." if hint else ""), err=True)


def print_json(value: Any) -> None:
    """Prints plain data, dataclasses or msgspec structs as one line of UTF-8, whatever the locale, and flushes it."""
    import msgspec

    click.echo(msgspec.json.encode(value))


@contextmanager
def progress(description: str, *, total: int | None = None, unit: str = "items") -> Iterator[Callable[[int], object]]:
    """Yields `advance(n)`, which moves a bar on standard error if that is a terminal and does nothing otherwise."""
    if not sys.stderr.isatty():
        yield lambda _count: None
        return
    from tqdm import tqdm

    with tqdm(desc=description, total=total, unit=f" {unit}", unit_scale=True, leave=False, delay=0.3) as bar:
        yield bar.update
