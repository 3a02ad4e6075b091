"""`qa import`."""

from __future__ import annotations

import shlex
from dataclasses import asdict
from typing import TYPE_CHECKING

import click

from qa_engine.cli.common import json_option, print_json, say, tenant_option
from qa_engine.terminal import terminal_safe

if TYPE_CHECKING:
    from qa_engine.importers.report import Counts, ImportReport

_SHOWN_EXAMPLES = 3
_SHOWN_DUPLICATES = 3


@click.command("import")
@click.argument("arguments", nargs=-1, metavar="[KIND] PATH")
@tenant_option
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--aliases", metavar="FILE", help="Join people: one a line, as name, addresses and @handles.")
@click.option(
    "--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="How to read 01/02/24, if the file leaves it open."
)
@click.option("--encoding", metavar="NAME", help="The files' encoding, such as cp1252, where it is not found rightly.")
@click.option("--private", is_flag=True, help="Slack: import private channels and direct messages too.")
@click.option("--source", metavar="NAME", help="Sync under this name, for an export whose path changes.")
@click.option("--remove", metavar="SOURCE", help="Take back an earlier import, named as its summary names it.")
@json_option
def import_(
    arguments: tuple[str, ...],
    tenant: str | None,
    dry_run: bool,
    aliases: str | None,
    date_order: str | None,
    encoding: str | None,
    private: bool,
    source: str | None,
    remove: str | None,
    as_json: bool,
) -> None:
    """Import a checkout, an export or a spreadsheet.

    KIND is git, codeowners, adr, backstage, jira, github-issues, slack, csv (also a workbook), documents or tables.
    Without it, the kinds are found from PATH. Importing again is a sync: it adds, updates and removes what that source
    changed.
    """
    if len(arguments) not in ((1, 2) if remove is None else (0,)):
        raise click.UsageError("Give a PATH, or a KIND and a PATH, or --remove SOURCE alone.")
    from qa_engine.cli.data import staged_progress
    from qa_engine.importers.running import import_source, remove_source
    from qa_engine.operations import asking, local_call

    database = local_call().database
    with staged_progress() as report_progress:
        if remove is not None:
            report = remove_source(database, remove, tenant=tenant, dry_run=dry_run)
        else:
            report = import_source(
                database,
                arguments[-1],
                kind=arguments[0] if len(arguments) == 2 else None,
                tenant=tenant,
                dry_run=dry_run,
                aliases=aliases,
                source=source,
                date_order=date_order,
                private=private,
                encoding=encoding,
                answers=lambda question, name: (
                    asking.ask(local_call(name), question=question, limit=1).status == "answered"
                ),
                progress=report_progress,
            )
    if as_json:
        print_json({**asdict(report), "changed": report.changed})
    else:
        for line in summary_lines(report):
            say(terminal_safe(line))


def summary_lines(report: ImportReport) -> list[str]:
    lines = [f"{'Dry run, nothing written. ' if report.dry_run else ''}Tenant {report.tenant}, from:"]
    lines += [f"  {source}" for source in report.sources]
    verbs = ("Would add", "Would update", "Would remove") if report.dry_run else ("Added", "Updated", "Removed")
    for verb, counts in zip(verbs, (report.added, report.updated, report.removed), strict=True):
        lines += _changes(verb, counts, with_examples=report.dry_run)
    if not report.changed:
        lines.append("Nothing would change." if report.dry_run else "Nothing changed.")
    lines.append("Skipped:" if report.skipped else "Nothing was skipped.")
    for skipped in report.skipped:
        more = ", …" if skipped.count > _SHOWN_EXAMPLES else ""
        lines.append(f"  {skipped.reason} ({skipped.count:,}): {', '.join(skipped.examples[:_SHOWN_EXAMPLES])}{more}")
    if report.duplicates:
        lines.append("Likely duplicates, kept apart (--aliases FILE joins them):")
        lines += [f"  {' and '.join(people)}" for people in report.duplicates[:_SHOWN_DUPLICATES]]
        if len(report.duplicates) > _SHOWN_DUPLICATES:
            lines.append(f"  and {len(report.duplicates) - _SHOWN_DUPLICATES:,} more, which --json lists")
    if report.joined:
        lines.append("Joined (to undo, give each a line of its own in --aliases FILE):")
        lines += [f"  {line}" for line in report.joined[:_SHOWN_DUPLICATES]]
        if len(report.joined) > _SHOWN_DUPLICATES:
            lines.append(f"  and {len(report.joined) - _SHOWN_DUPLICATES:,} more, which --json lists")
    lines += report.notes
    if report.questions:
        lines.append("Once it is imported, try:" if report.dry_run else "Try:")
        option = "" if report.tenant == "default" else f" --tenant {report.tenant}"
        lines += [f"  qa ask{option} {shlex.quote(question)}" for question in report.questions]
    return lines


def _changes(verb: str, counts: Counts, *, with_examples: bool) -> list[str]:
    lines = [
        f"{verb} {total:,} {noun}{'' if total == 1 else 's'}: {', '.join(f'{n:,} {name}' for name, n in kinds.items())}"
        for noun, kinds in (("node", counts.nodes), ("edge", counts.edges))
        if (total := sum(kinds.values()))
    ]
    if with_examples:
        lines += [f"  {example}" for example in counts.examples]
        lines += ["  …"] if sum(counts.nodes.values()) + sum(counts.edges.values()) > len(counts.examples) else []
    return lines
