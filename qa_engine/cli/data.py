"""The commands that move whole graphs and look after the database."""

import gc
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from qa_engine.cli.common import counted, json_option, print_json, progress, say, tenant_option
from qa_engine.cli.removing import ask_before_overwriting, asking_first, say_removed, yes_option
from qa_engine.errors import DatabaseUnavailableError, InputError, QAError, UnknownTenantError
from qa_engine.graph.database import Database
from qa_engine.graph.records import Changes, Progress
from qa_engine.operations import local_call


@contextmanager
def staged_progress() -> Iterator[Progress]:
    """For a command that moves many records: one bar at a time, for each stage that the work reports."""
    gc.set_threshold(5_000_000)  # Records hold no cycles, and searching them for some is a fifth of the work.
    with ExitStack() as bars:
        stage, shown, advance = "", 0, None

        def report(name: str, done: int, total: int | None) -> None:
            nonlocal stage, shown, advance
            if advance is None or name != stage or done < shown:
                bars.close()
                unit = "bytes" if name == "Checking" and total else "items"
                stage, shown, advance = name, 0, bars.enter_context(progress(name, total=total, unit=unit))
            advance(done - shown)
            shown = done

        yield report


@click.command()
@click.argument("file")
@tenant_option
@click.option("--schema", "schema_file", metavar="FILE", help="The schema to store with the tenant.")
@click.option(
    "--replace", is_flag=True, help="Replace the tenant, its memories and its schema too, instead of merging."
)
@click.option("--keep-memories", is_flag=True, help="With --replace, keep memories, handoffs, plans and lessons.")
@yes_option
@json_option
def load(
    file: str, tenant: str | None, schema_file: str | None, replace: bool, keep_memories: bool, yes: bool, as_json: bool
) -> None:
    """Load a graph file into a tenant.

    FILE is JSON Lines, as Neo4j's apoc.export.json writes it; "-" is standard input. All of it is checked before
    anything is written.
    """
    from qa_engine.graph.files.loading import load_file
    from qa_engine.schema import read_schema

    schema = read_schema(Path(schema_file)) if schema_file is not None else None
    with staged_progress() as report_progress:
        report = load_file(
            local_call().database,
            file,
            tenant=tenant,
            schema=schema,
            replace=replace,
            keep_memories=keep_memories,
            confirm=asking_first(yes, " --keep-memories keeps them."),
            progress=report_progress,
        )
    if as_json:
        print_json(asdict(report))
        return
    say(f"{_in_words(report.changes)} Tenant {report.tenant!r} has {_size(report.nodes, report.edges)}.")
    say_removed(report.tenant, report.removed)
    for note in report.notes:
        say(note, err=True)


@click.command()
@tenant_option
def export(tenant: str | None) -> None:
    """Write a tenant's whole graph to standard output, as a graph file."""
    from qa_engine.graph.files.export import export_graph

    with staged_progress() as report_progress:
        export_graph(
            local_call().database.tenant(tenant), sys.stdout.buffer, None if sys.stdout.isatty() else report_progress
        )


@click.command()
@json_option
def status(as_json: bool) -> None:
    """Show the database and its tenants."""
    database = local_call().database
    server, listed = database.status(), _tenant_rows(database)
    if as_json:
        print_json(server | {"tenants": listed})
    elif database.embedded:
        say(f"FalkorDB {server['version']}, embedded in {server['home']}, pid {server['pid']}")
        _print_tenants(listed)
    else:
        primary = f", whose primary is {server['primary']}" if "primary" in server else ""
        say(f"FalkorDB {server['version']} at {server['address']} ({server['mode']}{primary})")
        _print_tenants(listed)


@click.command()
def stop() -> None:
    """Save and stop the embedded database. The next command starts it again."""
    say("Stopped the database." if local_call().database.stop() else "The database is not running.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def tenants(context: click.Context, as_json: bool) -> None:
    """List the tenants, or delete one."""
    if context.invoked_subcommand is None:
        context.invoke(list_tenants, as_json=as_json)


@tenants.command("list")
@json_option
def list_tenants(as_json: bool) -> None:
    """List the tenants and their sizes."""
    listed = _tenant_rows(local_call().database)
    if as_json:
        print_json(listed)
    else:
        _print_tenants(listed)


@tenants.command("delete")
@click.argument("name")
@yes_option
def delete_tenant(name: str, yes: bool) -> None:
    """Delete a tenant for good, with its memories and its tokens."""
    database = local_call().database
    if not yes and name in database.tenant_names():
        size = _size(*database.tenant(name).size())
        if not sys.stdin.isatty():
            raise InputError(f"Tenant {name!r} has {size}. To delete it for good, add --yes.")
        click.confirm(f"Delete tenant {name!r}, with its {size}, for good?", abort=True)
    deleted = database.delete_tenant(name)
    size, tokens = _size(deleted.nodes, deleted.edges), counted(deleted.tokens, "token")
    say(f"Deleted tenant {name!r}. It had {size}, and {tokens}.")
    if deleted.not_erased:
        say(deleted.not_erased, err=True)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@yes_option
def backup(file: Path, yes: bool) -> None:
    """Save every tenant, with its schema and tokens, to one file."""
    from qa_engine.graph.files.backup import back_up, holds_something_else

    if overwrites := holds_something_else(file):
        ask_before_overwriting(file, yes)
    with staged_progress() as report_progress:
        names = back_up(local_call().database, file, report_progress)
    say(f"Saved {_named(names)} to {file}.")
    if overwrites:
        say(f"That overwrote what {file} held, which was no backup.", err=True)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--tenant", metavar="NAME", help="Restore only this tenant, and no tokens.")
@click.option("--replace", is_flag=True, help="Overwrite tenants that exist already.")
@yes_option
def restore(file: Path, tenant: str | None, replace: bool, yes: bool) -> None:
    """Bring back the tenants in a backup. Other tenants are left alone.

    Tokens come back only to a database that never had any, so that a revoked one stays revoked.
    """
    from qa_engine.graph.files import backup as backups

    with staged_progress() as report_progress:
        report = backups.restore(
            local_call().database,
            file,
            only=tenant,
            replace=replace,
            confirm=asking_first(yes),
            progress=report_progress,
        )
    say(f"Restored {_named(list(report.tenants))} from {file}.")
    for name, removed in report.tenants.items():
        say_removed(name, removed)
    if report.tokens_restored:
        listed = ", ".join(f"{token.id} for {token.tenant}" for token in report.tokens_restored)
        say(
            f"Restored {counted(len(report.tokens_restored), 'token')}: {listed}. "
            "If one was revoked after the backup was made, revoke it again with `qa token revoke ID`."
        )
    if report.tokens_left_out:
        left_out = counted(len(report.tokens_left_out), "token")
        say(f"Left out {left_out} of the backup, as this database's own list is newer.")


def _tenant_rows(database: Database) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for name in database.tenant_names():
        try:
            tenant = database.tenant(name)
            synthetic, (nodes, edges) = tenant.info().synthetic, tenant.size()
            rows.append({"name": name, "nodes": nodes, "edges": edges, "synthetic": synthetic})
        except UnknownTenantError:
            continue  # It was deleted in the meantime.
        except DatabaseUnavailableError:
            raise
        except QAError as error:  # One tenant that cannot be read must not hide the others.
            rows.append({"name": name, "error": str(error)})
    return rows


def _print_tenants(rows: list[dict[str, Any]]) -> None:
    if not rows:
        say("There are no tenants yet: run `qa demo`, `qa import PATH` or `qa load FILE`.")
    width = max((len(row["name"]) for row in rows), default=0)
    for row in rows:
        about = row.get("error") or _size(row["nodes"], row["edges"]) + (" (synthetic)" if row["synthetic"] else "")
        say(f"{row['name']:<{width}}  {about}")


def _size(nodes: int, edges: int) -> str:
    return f"{counted(nodes, 'node')} and {counted(edges, 'edge')}"


def _named(names: list[str]) -> str:
    return counted(len(names), "tenant") + (f" ({', '.join(names)})" if names else "")


def _in_words(changes: Changes) -> str:
    counts = {
        "Added": (changes.nodes_added, changes.edges_added),
        "Updated": (changes.nodes_updated, changes.edges_updated),
    }
    return " ".join(f"{verb} {_size(*size)}." for verb, size in counts.items() if any(size)) or "Nothing changed."
