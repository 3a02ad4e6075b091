"""`qa search`."""

import click

from qa_engine.cli.common import json_option, print_json, say, tenant_option


@click.command()
@click.argument("words", nargs=-1, required=True)
@tenant_option
@json_option
@click.option("--limit", type=int, metavar="N", help="The most passages to show. Default: 10.")
@click.option("--offset", type=int, metavar="N", help="Pass over this many first, for the next page.")
def search(words: tuple[str, ...], tenant: str | None, as_json: bool, limit: int | None, offset: int | None) -> None:
    """Find passages in documents, decisions, commits, tickets and threads."""
    from qa_engine.cli.rendering import quote_lines
    from qa_engine.operations import local_call
    from qa_engine.operations import search as operations

    found = operations.search(local_call(tenant), q=" ".join(words), limit=limit, offset=offset)
    if as_json:
        print_json(found)
        return
    say(found.text + (" The data is synthetic." if found.synthetic else ""))
    for quote in found.quotes:
        click.echo("\n" + "\n".join(quote_lines(quote)))
    if found.next_offset is not None:
        say(f"\nFor more, add --offset {found.next_offset}.")
