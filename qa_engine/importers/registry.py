"""Every kind of source. A new one is a module under `sources/` and an entry here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.graph.database import Database
from qa_engine.graph.tenant import Tenant
from qa_engine.importers.claims import Findings, Options
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.report import ImportReport
from qa_engine.importers.sheets import TEXT_SUFFIXES, WORKBOOK_SUFFIXES
from qa_engine.importers.sources import adr, backstage, documents, git, github_issues, jira, owners, slack, spreadsheet
from qa_engine.importers.sources.slack import export as slack_export
from qa_engine.importers.sources.tables.sqlite import is_sqlite
from qa_engine.importers.sources.tables.syncing import import_tables, remove_tables


@dataclass(frozen=True)
class Source:
    kind: str
    read: Callable[[Path, Options], Findings | list[Findings]] | None = None
    # In place of `read`, for a source that brings its own schema: given the tenant's name and `dry_run`, it writes.
    run: Callable[[Database, Path, str, bool, Options], ImportReport] | None = None
    remove: Callable[[Database, Tenant, str, bool], ImportReport | None] | None = None  # None for a name not its own
    recognises: Callable[[Path, Inputs], bool] = lambda _path, _inputs: False  # asked of files, in the order below
    in_checkout: bool = False  # whether it is given each checkout, and finds its own files there
    in_folder: bool = False  # the same for a folder that is no checkout
    suffixes: tuple[str, ...] = ()  # of an export that may lie in such a folder
    # For a kind whose export is a whole folder: given a folder and its files, those below it that are such exports.
    folders: Callable[[Path, list[str], Inputs], set[str]] | None = None
    sought: str = "nothing to import"  # ends "PATH holds ..."


def _named(*endings: str) -> Callable[[Path, Inputs], bool]:
    return lambda path, _: path.name.lower().endswith(endings)


_JSON = (".json", ".jsonl", ".ndjson")
_SHEETS = TEXT_SUFFIXES + WORKBOOK_SUFFIXES

SOURCES = (
    Source("git", git.read_checkout, in_checkout=True),
    Source(
        "codeowners",
        git.read_owners,
        recognises=_named("codeowners", "codeowners.txt"),
        in_folder=True,  # in a checkout, the git source reads them
        sought=f"no CODEOWNERS file (looked for {', '.join(owners.LOCATIONS)})",
    ),
    Source(
        "adr",
        adr.read_adrs,
        recognises=_named(*adr.SUFFIXES),
        in_checkout=True,
        in_folder=True,
        sought="no decision records: pages with a status or a decision",
    ),
    Source(
        "backstage",
        backstage.read_backstage,
        recognises=backstage.is_catalog,
        suffixes=(".json",),
        in_checkout=True,
        in_folder=True,
        sought="no Backstage entities",
    ),
    Source(
        "slack",
        slack.read_slack,
        recognises=slack_export.is_export,
        suffixes=(".zip",),
        folders=slack_export.export_folders,
    ),
    Source(
        "github-issues",
        github_issues.read_github_issues,
        recognises=github_issues.is_export,
        suffixes=_JSON,
    ),
    Source("jira", jira.read_jira, recognises=jira.is_export, suffixes=(*_SHEETS, *_JSON)),
    Source("csv", spreadsheet.read_spreadsheet, recognises=spreadsheet.is_sheet, suffixes=_SHEETS),
    Source(
        "documents",
        documents.read,
        recognises=lambda path, _: documents.is_document(path.name),
        in_checkout=True,
        in_folder=True,
        sought="no documents: Markdown, reStructuredText, AsciiDoc or text files",
    ),
    Source("tables", run=import_tables, remove=remove_tables, recognises=lambda path, _: is_sqlite(path)),
)
KINDS = ", ".join(source.kind for source in SOURCES)


def source_with_own_schema(path: Path, kind: str | None, inputs: Inputs) -> Source | None:
    fitting = (
        [source_of(kind)]
        if kind is not None
        else [each for each in SOURCES if each.run and path.is_file() and each.recognises(path, inputs)]
    )
    return next((source for source in fitting if source.run), None)


def source_of(kind: str) -> Source:
    for source in SOURCES:
        if source.kind == kind:
            return source
    raise InputError(f"{kind!r} is not a kind of source. The kinds are {KINDS}.")
