"""What the accuracy and speed commands share."""

import sys
from pathlib import Path

import click

from qa_engine.cli.common import say
from qa_engine.errors import InputError, QAError

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

questions_argument = click.argument("question_files", metavar="[QUESTIONS]...", nargs=-1, type=FILE)
graph_option = click.option("--graph", type=FILE, help="A graph file. Default: the synthetic company.")
keep_option = click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    help="Keep the database in this folder, for the next run.",
)
schema_option = click.option("--schema", type=FILE, help="The graph's schema. Default: the built-in one.")


def run(command: click.Command, name: str) -> None:
    """Runs a command with the same exit statuses as `qa`."""
    try:
        command.main(prog_name=f"python -m {name}")
    except (QAError, OSError) as error:
        say(f"Error: {error}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)
