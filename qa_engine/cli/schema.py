"""`qa schema`: help with writing a schema for a graph of your own."""

import click

from qa_engine.cli.common import say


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
    from qa_engine.graph.graph_file import read_graph_file
    from qa_engine.schema.draft import draft_schema

    drafted = draft_schema((record for _, record in read_graph_file(file)), file)
    click.echo(drafted.text.encode(), nl=False)
    for warning in drafted.warnings:
        say(f"Warning: {warning}", err=True)
