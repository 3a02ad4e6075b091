"""`qa connect`."""

import os
import re
from pathlib import Path

import click

from qa_engine.agents.clients import CLIENTS
from qa_engine.cli.common import json_option, print_json, say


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
    from qa_engine.agents.connect import Connection, connected_tenant, plan_edits
    from qa_engine.graph.database import Database, tenant_name

    chosen = tenant or os.environ.get("QA_TENANT") or connected_tenant(project) or folder_tenant(project)
    home = str(Database().home) if os.environ.get("QA_HOME") else None
    connection = Connection(client, tenant_name(chosen), home, extractor)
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
        say(f"Give other commands --tenant {connection.tenant} to share it, such as `qa import .` and `qa recall`.")
        say(CLIENTS[client].after_setup)
        if os.environ.get("FALKORDB_URL"):
            say("FALKORDB_URL may hold a password, so it was not written: set it in the agent's own environment.")


def folder_tenant(project: Path) -> str:
    """One tenant a project, so that one project's decisions do not turn up in another."""
    from qa_engine.naming import fold

    name = re.sub(r"[^a-z0-9]+", "-", fold(project.name)).strip("-")[:64]
    return name if name not in ("", "global") else "default"
