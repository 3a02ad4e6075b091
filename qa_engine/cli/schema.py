"""`qa schema`: draft, print and replace the schema for a graph of your own."""

import click

from qa_engine.cli.common import say, tenant_option


@click.group()
def schema() -> None:
    """Write a schema, so that questions work on a graph of your own."""


@schema.command()
@click.argument("file")
def draft(file: str) -> None:
    """Print a starter schema for a graph file ("-" is standard input).

    \b
        qa schema draft movies.json > movies.toml
        qa load movies.json --schema movies.toml
    """
    from qa_engine.drafting.draft import draft_schema
    from qa_engine.graph.files.graph_file import read_graph_file

    drafted = draft_schema((record for _, record in read_graph_file(file)), file)
    click.echo(drafted.text.encode(), nl=False)
    for warning in drafted.warnings:
        say(f"Warning: {warning}", err=True)


@schema.command()
@tenant_option
def show(tenant: str | None) -> None:
    """Print a tenant's schema, to edit it and then `qa schema set` it."""
    from qa_engine.operations import local_call
    from qa_engine.schema.loader import BUILT_IN

    source = local_call(tenant).database.tenant(tenant).info().schema.source
    click.echo((source or f'extends = "{BUILT_IN}"\n').encode(), nl=False)


@schema.command("set")
@click.argument("file")
@tenant_option
def set_(file: str, tenant: str | None) -> None:
    """Give a tenant another schema, and keep all that it holds. Later imports keep the schema."""
    from qa_engine.graph.files.loading import load_records
    from qa_engine.operations import local_call
    from qa_engine.schema import read_schema

    parsed, database = read_schema(file), local_call(tenant).database
    name = database.tenant(tenant).name
    load_records(database, (), tenant=name, schema=parsed)
    say(f"Tenant {name} now has the schema in {file}.")
