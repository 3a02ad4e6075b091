"""People, teams, projects and decisions from a CSV file or from every sheet of a workbook. Headers say which."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import Claim, Findings, Options, exact_name
from qa_engine.importers.dates import DateReader
from qa_engine.importers.files import place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.sheets import is_error
from qa_engine.importers.sources.spreadsheet.kinds import LAYOUT, labels_of
from qa_engine.importers.sources.spreadsheet.rows import Book, person_name
from qa_engine.importers.tables import (
    Header,
    Row,
    Table,
    is_open_post,
    is_placeholder,
    peek_tables,
    read_tables,
)

# The columns that can name a row, best first.
_NAMING = {
    "Decision": ("decision", "name", "title"),
    "Person": ("person", "name", "first name", "email"),
    "Project": ("name", "project"),
    "Team": ("name", "team", "department"),
}
_PROSE = ("rationale", "description", "decision")
# What a formula shows for a cell that is empty, or for a look-up that found nothing.
_EMPTY_RESULTS = ("0", "0.0", "false")


def is_sheet(path: Path, inputs: Inputs) -> bool:
    return bool(peek_tables(path, inputs, LAYOUT))


def read_spreadsheet(path: Path, options: Options) -> Findings:
    findings = Findings(f"csv:{options.source or place_name(path)}")
    if not (tables := read_tables(path, options.inputs, LAYOUT)):
        raise InputError(
            f"{path.name}, line 1: no header says what the rows are. Expected columns such as name and team or manager "
            "(people), team and lead (teams), name and owner or depends on (projects), or decision (decisions). "
            "For any other subject, use `qa import tables`."
        )
    labelled = [each for table, header in tables for each in _labelled_rows(table, header, findings)]
    rows = [row for row, _ in labelled if not row.fault]
    dates = DateReader((row[field] for row in rows for field in ("joined", "launch", "date")), options.date_order)
    book = Book(findings, dates, rows, _shared_marks([row for row, label in labelled if label == "Person"]))
    defined: list[tuple[Row, Claim]] = []
    for row, label in labelled:
        with findings.record(row.source, row.cells):
            row.begin()
            if label == "Person" and _is_vacant(row):
                findings.skip("rows without a name", row.source)
            elif claim := _define(book, findings, filled := _without_placeholders(row, findings), label):
                defined.append((filled, claim))
    for row, claim in defined:
        book.relate(row, claim)
    return findings


def _labelled_rows(table: Table, first: Header, findings: Findings) -> list[tuple[Row, str | None]]:
    if not isinstance(table.content, str) and table.content.is_hidden:
        findings.notes.append(f"The sheet {table.shown} is hidden, and was read like the others.")
    labelled: list[tuple[Row, str | None]] = []
    for header, below in groupby(table.rows(LAYOUT, first, findings), lambda row: row.header):
        rows = list(below)
        sound = [row for row in rows if not row.fault]
        labels = dict(zip((row.line for row in sound), labels_of(sound, header, table), strict=True))
        labelled += [(row, labels.get(row.line)) for row in rows]
    return labelled


def _without_placeholders(row: Row, findings: Findings) -> Row:
    cells = list(row.cells)
    for field, positions in row.header.columns.items():
        for at in positions:
            if at < len(cells) and cells[at] and _stands_for_nothing(cells[at], field):
                findings.skip("placeholders and error cells", f"{cells[at]} ({row.source})")
                cells[at] = ""
    return replace(row, cells=cells)


def _stands_for_nothing(cell: str, field: str) -> bool:
    if field in _PROSE:
        return len(cell.split()) < 4 and is_placeholder(cell)
    if field == "id" or (field, cell) == ("location", "NA"):  # North America
        return cell not in ("NA", *_EMPTY_RESULTS) and is_placeholder(cell)
    return is_placeholder(cell) or cell.lower() in _EMPTY_RESULTS


def _define(book: Book, findings: Findings, row: Row, label: str | None) -> Claim | None:
    name = next(filter(None, (row[field] for field in _NAMING[label or "Project"])), "")
    if label is None:
        findings.skip("rows of no clear kind (a column 'type' says person, team, project or decision)", row.source)
    elif not name or re.fullmatch(r"(?:grand |sub)?totals?:?", name, re.IGNORECASE):
        findings.skip("rows without a name", row.source)
    elif label == "Person" and sum(map(bool, row.cells)) == 1 and book.names_a_team(name):
        findings.skip("rows that head a team's people", row.source)
    else:
        return book.define(label, name, row)
    return None


def _is_vacant(row: Row) -> bool:
    """Such a post may have an address already, which names nobody. An error in place of a name is still someone."""
    name = person_name(row)
    return is_open_post(name) or (any(map(str.isalpha, name)) and is_placeholder(name) and not is_error(name))


def _shared_marks(rows: list[Row]) -> set[str]:
    """Addresses and handles that stand beside different names, such as a team's mailbox. They identify nobody."""
    names: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for mark in (*row.listed("email"), *row.listed("handle")):
            names[mark.lower()].add(exact_name(person_name(row)))
    return {mark for mark, found in names.items() if len(found - {""}) > 1}
