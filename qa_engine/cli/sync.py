"""`qa sync`."""

from __future__ import annotations

from dataclasses import asdict

import click

from qa_engine.cli.common import json_option, print_json, say, tenant_option
from qa_engine.cli.imports import summary_lines
from qa_engine.errors import QAError


@click.command()
@tenant_option
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@json_option
def sync(tenant: str | None, dry_run: bool, as_json: bool) -> None:
    """Bring every imported source up to date.

    Each import is repeated from the path and with the options that it had. Of a checkout, only new commits and changed
    pages are read. Nothing is fetched, so pull first. A source that cannot be read keeps what it gave, and the exit
    status is 1.
    """
    from qa_engine.cli.data import staged_progress
    from qa_engine.importers.refreshing import sync_sources
    from qa_engine.operations import local_call

    with staged_progress() as progress:
        report = sync_sources(local_call(tenant).database, tenant=tenant, dry_run=dry_run, progress=progress)
    if as_json:
        imports = [{**asdict(each), "changed": each.changed} for each in report.imports]
        print_json({**asdict(report), "imports": imports, "changed": report.changed})
    else:
        for line in (*(line for each in report.imports for line in summary_lines(each)), *report.notes):
            say(line.replace("\n", " "))
    if report.failures:
        raise QAError(
            " ".join(f"{each.error} What {', '.join(each.sources)} gave before is kept." for each in report.failures)
        )
