"""`qa hook`."""

import click

from qa_engine.agents.hook import USAGE, main


# The hook reads its own arguments: click would answer a bad one with exit status 2, which erases the user's prompt.
@click.command(context_settings={"ignore_unknown_options": True}, help=USAGE)
@click.argument("options", nargs=-1, type=click.UNPROCESSED)
def hook(options: tuple[str, ...]) -> None:
    main(list(options))
