"""Finds what kinds of source a path holds, runs their readers, and accounts for the files that none of them used."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.folders import is_repository
from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import BROKEN_FILES, Findings, NeedsOptionError, Options
from qa_engine.importers.files import stays_inside, walk
from qa_engine.importers.registry import KINDS, SOURCES, Source, source_of
from qa_engine.importers.sheets import WORKBOOK_SUFFIXES, is_workbook


def read_sources(path: Path, kind: str | None, options: Options) -> list[Findings]:
    """A source with no claims is listed too, as it may have had some before."""
    asked = source_of(kind) if kind is not None else None
    found = _read_folder(path, asked, options) if path.is_dir() else _read_file(path, asked, options)
    rest = Findings("")
    reason = "files that no source reads" if kind in (None, "git") else f"files that are not of the kind {kind}"
    for why, file in options.inputs.unused(path, reason) if path.is_dir() else ():
        rest.skip(why, file)
    for (_, sheet), is_taken in options.inputs.sheets.items():
        if not is_taken:
            rest.skip("sheets whose header does not say what the rows are", sheet)
    return [*found, rest] if rest.skipped else found


def nothing_found(path: Path, kind: str | None, found: list[Findings]) -> InputError:
    top = next(filter(is_repository, path.parents), None) if kind is None and path.is_dir() else None
    advice = f" To import the checkout that it lies in, give {top}." if top else ""
    skipped = {reason: places for findings in found for reason, places in findings.skipped.items()}
    reasons = "".join(
        f"\n  Skipped {why} ({len(places):,}): {', '.join(places[:3])}" for why, places in skipped.items()
    )
    return InputError(f"{path} holds {source_of(kind).sought if kind else 'nothing to import'}.{advice}{reasons}")


def _run(source: Source, path: Path, options: Options) -> list[Findings]:
    assert source.read, "A source that writes for itself is never found, and is run before any reading."
    found = source.read(path, options)
    every = found if isinstance(found, list) else [found]
    for findings in every:
        while findings.audits:
            findings.audits.pop(0)()
    return every


def _read_file(path: Path, asked: Source | None, options: Options) -> list[Findings]:
    if not path.is_file():
        raise InputError(f"{path} is not a file or a folder.")
    found: list[Findings] = []
    for source in [asked] if asked else (each for each in SOURCES if each.recognises(path, options.inputs)):
        found += _run(source, path, options)
        # A page that is no decision record is still a document.
        if not _may_leave_sheets(source, path) and (not source.in_folder or any(each.claims for each in found)):
            break
    if found:
        return found
    if not is_workbook(path) and not options.inputs.read(path, path.name).strip():
        raise InputError(f"{path.name} is empty.")
    raise InputError(
        f"The kind of {path.name} is not clear. Name it, as in `qa import csv {path.name}`: one of {KINDS}. "
        "For a graph file, use `qa load`."
    )


def _may_leave_sheets(source: Source, path: Path) -> bool:
    """One workbook may hold tickets and people."""
    return WORKBOOK_SUFFIXES[0] in source.suffixes and is_workbook(path)


def _read_folder(folder: Path, asked: Source | None, options: Options) -> list[Findings]:
    is_git = asked is not None and asked.kind == "git"
    if (is_git or not asked) and (folder / "HEAD").is_file() and (folder / "objects").is_dir():
        raise InputError(f"{folder} is a bare repository. Import a checkout of it, as `git clone` makes.")
    if is_git or (not asked and is_repository(folder)):
        git, *others = (source for source in SOURCES if source.in_checkout)
        found = _run(git, folder, options)
        options.inputs.use(f"{folder}/{file}" for file in Checkout(folder, options).tree)
        return found + [findings for source in others for findings in _run_tolerantly(source, folder, options)]
    if asked and (asked.folders or asked.in_folder or not asked.suffixes):
        return _run(asked, folder, options)
    return _read_collection(folder, asked, options)


def _read_collection(folder: Path, asked: Source | None, options: Options) -> list[Findings]:
    """A folder that is no checkout: its own files, and the exports and checkouts that lie in it."""
    files = [file for file in walk(folder) if stays_inside(folder, folder / file) and (folder / file).is_file()]
    found: list[Findings] = []

    def options_for(path: Path) -> Options:
        return replace(options, source=options.source and f"{options.source}/{path.relative_to(folder).as_posix()}")

    exports = _export_folders(folder, files, options)
    if not asked and "" in exports:
        return _run(exports[""], folder, options)
    if not asked:
        found += [each for source in SOURCES if source.in_folder for each in _run_tolerantly(source, folder, options)]
        checkouts = [each for each in sorted(folder.iterdir()) if not each.is_symlink() and is_repository(each)]
        for path in checkouts:
            found += _read_folder(path, None, options_for(path))
        for export, source in exports.items():
            found += _run(source, folder / export, options_for(folder / export))
    for file in files:
        path = folder / file
        # An office program keeps a small file called "~$NAME" beside each one that it has open.
        if file.startswith(tuple(filter(None, exports))) or path.name.startswith(("~$", "._")):
            continue
        for source in _sources_of(path, options):
            found += _run(source, path, options_for(path)) if asked in (None, source) else []
    return found


def _export_folders(folder: Path, files: list[str], options: Options) -> dict[str, Source]:
    """The outermost only, as an organisation's export holds one for each of its workspaces."""
    found = {
        each and each + "/": source
        for source in SOURCES
        for each in (source.folders(folder, files, options.inputs) if source.folders else ())
    }
    return {each: found[each] for each in sorted(found) if not each.startswith(tuple(found.keys() - {each}))}


def _run_tolerantly(source: Source, folder: Path, options: Options) -> list[Findings]:
    """Nobody asked for this kind by name, so its broken file does not keep the rest of the folder out."""
    try:
        return _run(source, folder, replace(options, tolerant=True))
    except NeedsOptionError:
        raise
    except InputError as error:
        findings = Findings(f"{source.kind}:{Checkout(folder, options, climb=False).scope}")
        findings.unread.add(findings.name)
        findings.skip(BROKEN_FILES, str(error))
        return [findings]


def _sources_of(path: Path, options: Options) -> Iterator[Source]:
    """The first that recognises a file in a folder, and the next too if that one may leave some of its sheets."""
    for source in SOURCES:
        if path.name.lower().endswith(source.suffixes) and source.recognises(path, options.inputs):
            yield source
            if not _may_leave_sheets(source, path):
                return
