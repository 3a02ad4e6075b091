"""qa handoff."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from qa_engine.cli.common import json_option, print_json, say
from qa_engine.cli.memory import (
    minute,
    open_store,
    page_options,
    reader_options,
    ref_option,
    report,
    shown,
    writer_options,
)
from qa_engine.cli.plans import plan_lines

if TYPE_CHECKING:
    from qa_engine.memory.results import Handoff, HandoffStatus

lease_option = click.option(
    "--lease", type=int, metavar="SECONDS", help="How long until others may claim it again. Default: 30 minutes."
)


@click.group()
def handoff() -> None:
    """Pass work from one agent to another."""


@handoff.command()
@click.option("--to", required=True, metavar="AGENT", help="Who may claim it: an agent's name, or 'anyone'.")
@click.option("--goal", required=True, help="What is to be done.")
@ref_option
@writer_options
def create(to: str, goal: str, references: tuple[str, ...], as_json: bool, **who: Any) -> None:
    """Open a handoff that points at memories, a plan or any other nodes."""
    _show(open_store(**who).handoffs.create(to=to, goal=goal, references=references), as_json)


@handoff.command()
@lease_option
@writer_options
def claim(lease: int | None, as_json: bool, **who: Any) -> None:
    """Take the oldest open handoff for this agent."""
    _show(open_store(**who).handoffs.claim(lease=lease), as_json)


@handoff.command()
@click.argument("handoff_id", metavar="ID")
@lease_option
@writer_options
def renew(handoff_id: str, lease: int | None, as_json: bool, **who: Any) -> None:
    """Keep a claim from running out."""
    _show(open_store(**who).handoffs.renew(handoff_id, lease=lease), as_json)


@handoff.command()
@click.argument("handoff_id", metavar="ID")
@click.option("--result", required=True, help="What came of it.")
@writer_options
def close(handoff_id: str, result: str, as_json: bool, **who: Any) -> None:
    """Close a handoff and record the result."""
    _show(open_store(**who).handoffs.close(handoff_id, result), as_json)


@handoff.command()
@click.argument("handoff_id", metavar="ID")
@reader_options
def show(handoff_id: str, tenant: str | None, as_json: bool) -> None:
    """Show a handoff, with what it points at as that is now."""
    _show(open_store(tenant).handoffs.get(handoff_id), as_json)


@handoff.command("list")
@click.option("--status", type=click.Choice(["open", "claimed", "closed"]))
@click.option("--to", metavar="AGENT", help="Only those to this agent, or to anyone.")
@page_options
@reader_options
def list_handoffs(
    status: HandoffStatus | None, to: str | None, limit: int, offset: int, tenant: str | None, as_json: bool
) -> None:
    """List handoffs, newest first."""
    page = open_store(tenant).handoffs.list(status=status, to=to, limit=limit, offset=offset)
    lines = [_heading(each) for each in page.handoffs]
    report(page, as_json, [*lines, shown(len(lines), page.total, f"{status or ''} handoffs".strip())])


@handoff.command()
@click.option("--tenant", metavar="NAME", help="Keep the result in this tenant. Default: a temporary one.")
@json_option
def demo(tenant: str | None, as_json: bool) -> None:
    """Watch three agents, in three processes, work through one memory."""
    from qa_engine.memory.demo import run_demo

    if not as_json:
        say("Three stateless agents that share only the graph. What they are told is synthetic.")
    for turn in run_demo(tenant):
        if as_json:
            print_json(turn)
        else:
            report(turn, False, ["", f"{turn.agent} (process {turn.pid})", *(f"  {line}" for line in turn.said)])


def _heading(found: Handoff) -> str:
    return f"{found.id}  [{found.status}]  {found.author} → {found.to}: {found.goal}"


def _show(found: Handoff, as_json: bool) -> None:
    if found.id is None:
        report(found, as_json, [f"No handoff is open for this agent in tenant {found.tenant}."])
        return
    lines = [_heading(found)]
    lines += [f"  claimed by {found.claimed_by} until {minute(found.expires)}"] if found.status == "claimed" else []
    lines += [f"  closed by {found.closed_by}: {found.result}"] if found.status == "closed" else []
    for ref in found.references:
        notes = [ref.id, *([f"noted by {ref.author}"] if ref.author else [])]
        notes += [f"replaces “{ref.replaces.name}”"] if ref.replaces else []
        notes += ["superseded"] if ref.status == "superseded" else []
        notes += [f"may conflict with “{other.text}”" for other in ref.conflicts]
        if ref.label != "Plan":
            lines.append(f"  {ref.label}: {ref.name}  ({'; '.join(notes)})")
    lines += [f"  {line}" for each in found.plans for line in plan_lines(each)]
    report(found, as_json, lines)
