"""Finds what kinds of source a path holds, and runs their readers."""

import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers import adr, backstage
from qa_engine.importers.checkout import Checkout, is_repository
from qa_engine.importers.claims import BROKEN_FILES, Findings, Options
from qa_engine.importers.codeowners import LOCATIONS, read_codeowners
from qa_engine.importers.files import MEGABYTE, peek, read_text, stays_inside, walk
from qa_engine.importers.git import read_git
from qa_engine.importers.github_issues import looks_like_issues, read_github_issues
from qa_engine.importers.jira import jira_header, read_jira
from qa_engine.importers.markdown import MARKDOWN_SUFFIXES
from qa_engine.importers.sheet_kinds import sheet_header
from qa_engine.importers.slack import read_slack
from qa_engine.importers.slack_export import CHANNEL_LIST
from qa_engine.importers.spreadsheet import read_spreadsheet

READERS: dict[str, Callable[[Path, Options], Findings]] = {
    "git": read_git,
    "codeowners": read_codeowners,
    "adr": adr.read_adrs,
    "backstage": backstage.read_backstage,
    "jira": read_jira,
    "github-issues": read_github_issues,
    "slack": read_slack,
    "csv": read_spreadsheet,
}
_EXPORT_SUFFIXES = {"jira": (".csv", ".tsv"), "csv": (".csv", ".tsv"), "github-issues": (".json", ".jsonl")}
_SOUGHT = {
    "codeowners": f"no CODEOWNERS file (looked for {', '.join(LOCATIONS)})",
    "adr": "no decision records: Markdown pages with a status or a decision",
    "backstage": "no Backstage entities",
}


def read_sources(path: Path, kind: str | None, options: Options) -> list[Findings]:
    """A source with no claims is listed too, as it may have had some before."""
    if kind is not None and kind not in READERS:
        raise InputError(f"{kind!r} is not a kind of source. The kinds are {', '.join(READERS)}.")
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f"{path} is not a file or a folder.")
        if not (kind := kind or _kind_of_file(path)):
            if not read_text(path, path.name).strip():
                raise InputError(f"{path.name} is empty.")
            raise InputError(
                f"The kind of {path.name} is not clear. Name it, as in `qa import csv {path.name}`: one of "
                f"{', '.join(READERS)}. For a graph file, use `qa load`."
            )
        return [READERS[kind](path, options)]
    if kind in (None, "git") and (path / "HEAD").is_file() and (path / "objects").is_dir():
        raise InputError(f"{path} is a bare repository. Import a checkout of it, as `git clone` makes.")
    if kind == "git" or (kind is None and is_repository(path)):
        return [read_git(path, options), *_checkout_files(path, options)]
    if kind is None and (path / CHANNEL_LIST).is_file():
        return [read_slack(path, options)]
    if kind is None or kind in _EXPORT_SUFFIXES:
        return _read_folder(path, kind, options)
    return [READERS[kind](path, options)]


def nothing_found(path: Path, kind: str | None) -> InputError:
    top = next(filter(is_repository, path.parents), None) if kind is None and path.is_dir() else None
    advice = f" To import the checkout that it lies in, give {top}." if top else ""
    return InputError(f"{path} holds {_SOUGHT.get(kind or '', 'nothing to import')}.{advice}")


def _checkout_files(path: Path, options: Options) -> list[Findings]:
    tolerant = replace(options, tolerant=True)
    try:
        owners = read_codeowners(path, tolerant)
    except InputError as error:
        owners = Findings(f"codeowners:{Checkout(path, options, climb=False).scope}")
        owners.unread.add(owners.name)
        owners.skip(BROKEN_FILES, str(error))
    return [owners, adr.read_adrs(path, tolerant), backstage.read_backstage(path, tolerant)]


def _read_folder(folder: Path, kind: str | None, options: Options) -> list[Findings]:
    """A folder that is no checkout: its own files, and the exports and checkouts that lie in it."""
    files = [file for file in walk(folder) if stays_inside(folder, folder / file) and (folder / file).is_file()]
    found = [] if kind else _checkout_files(folder, options)
    passed_over = Findings("")
    exports = tuple(file.removesuffix(CHANNEL_LIST) for file in files if file.endswith("/" + CHANNEL_LIST))
    inner = [] if kind else [each for each in sorted(folder.iterdir()) if not each.is_symlink() and is_repository(each)]

    def options_for(path: Path) -> Options:
        return replace(options, source=options.source and f"{options.source}/{path.relative_to(folder).as_posix()}")

    for path in [*inner, *(folder / export for export in exports if not kind)]:
        found += read_sources(path, None, options_for(path))
    suffixes = _EXPORT_SUFFIXES[kind] if kind else (".csv", ".tsv", ".json", ".jsonl", ".zip")
    for file in files:
        if file.lower().endswith(suffixes) and not file.startswith(exports):
            path = folder / file
            if (own_kind := _kind_of_file(path)) and kind in (None, own_kind):
                found.append(READERS[own_kind](path, options_for(path)))
            else:
                passed_over.skip(f"files that are not of the kind {kind}" if kind else "files of no known kind", file)
    return [*found, passed_over] if passed_over.skipped else found


def _kind_of_file(path: Path) -> str | None:
    name = path.name.lower()
    if name.removesuffix(".txt") == "codeowners":
        return "codeowners"
    if name.endswith(MARKDOWN_SUFFIXES):
        return "adr"
    if name.endswith((".yaml", ".yml")):
        return "backstage"
    if name.endswith(".zip"):
        return "slack" if _lists_channels(path) else None
    text = peek(path, MEGABYTE)
    if looks_like_issues(text):
        return "github-issues"
    if name.endswith((".json", ".jsonl")) or re.match(r"\s*(?:\{|\[\s*[{\[\]])", text):
        return None
    return "jira" if jira_header(text) else "csv" if sheet_header(text) else None


def _lists_channels(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(name.endswith(CHANNEL_LIST) for name in archive.namelist())
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return True  # its reader says what is wrong with it
