"""`qa connect`."""

import os
import re
from pathlib import Path

import click

from qa_engine.cli.common import json_option, print_json, say
from qa_engine.connected import CLIENTS, connected_tenants


@click.command()
@click.argument("client", type=click.Choice(list(CLIENTS)))
@click.option("--tenant", metavar="NAME", help="The project's graph. Default: $QA_TENANT, else the folder's name.")
@click.option(
    "--project",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    help="The project's folder. Default: this one.",
)
@click.option("--extractor", metavar="COMMAND", help="A command of yours that finds more to remember in a prompt.")
@click.option("--dry-run", is_flag=True, help="Show the change without making it.")
@click.option("--undo", is_flag=True, help="Remove what this command added.")
@json_option
def connect(
    client: str, tenant: str | None, project: Path, extractor: str | None, dry_run: bool, undo: bool, as_json: bool
) -> None:
    """Set up a coding agent's MCP server and hooks for this project."""
    from qa_engine.agents.connect import Connection, plan_edits
    from qa_engine.graph.database import tenant_name
    from qa_engine.operations import local_call

    connected = connected_tenants(project)
    chosen = tenant or os.environ.get("QA_TENANT") or next(iter(connected.values()), None) or folder_tenant(project)
    home = str(local_call().database.home) if os.environ.get("QA_HOME") else None
    connection = Connection(client, tenant_name(chosen), home, extractor, bool(os.environ.get("FALKORDB_URL")))
    edits = plan_edits(project, connection, undo=undo)
    if not dry_run:
        for edit in edits:
            edit.save()
    if as_json:
        changes = [{"file": edit.name, "diff": edit.diff()} for edit in edits]
        print_json({"client": client, "tenant": connection.tenant, "written": not dry_run, "changes": changes})
        return
    for edit in edits:
        say(edit.diff() + "\n")
    if not edits:
        say(f"Nothing to change: {client} is {'not' if undo else 'already'} connected in {project}.")
    elif dry_run:
        say("Nothing was written.")
    elif undo:
        say(f"Disconnected {client}. What it remembered is still in the graph.")
    else:
        say(f"Connected {client} to tenant {connection.tenant}; `qa connect {client} --undo` takes this back.")
        say("Commands run in this folder now use that tenant: try `qa import .` and `qa memory import`.")
        for other in (name for name, used in connected.items() if name != client and used != connection.tenant):
            say(f"{other} still uses {connected[other]}: run `qa connect {other} --tenant {connection.tenant}`.")
        say(CLIENTS[client].after_setup)
        if os.environ.get("FALKORDB_URL"):
            say("FALKORDB_URL may hold a password, so it was not written: set it in the agent's own environment.")


def folder_tenant(project: Path) -> str:
    """One tenant a project, so that one project's decisions do not turn up in another."""
    from qa_engine.naming import fold

    name = re.sub(r"[^a-z0-9]+", "-", fold(project.name)).strip("-")[:64]
    return name if name not in ("", "global") else "default"
