"""People, teams, projects and decisions from a CSV file or from every sheet of a workbook. Headers say which."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import Claim, Findings, Options, exact_name
from qa_engine.importers.dates import DateReader
from qa_engine.importers.files import place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.sources.spreadsheet.kinds import labels_of, sheet_header
from qa_engine.importers.sources.spreadsheet.rows import Book, person_name
from qa_engine.importers.tables import Row, Table, is_placeholder, peek_tables, read_tables, report_columns

# For each label: the columns that can name a row, best first, and the others that it uses.
_SHEETS = {
    "Decision": (
        "decision,name,title",
        "rationale,description,status,date,makers,owner,project,projects,supersedes,superseded by,topics",
    ),
    "Person": (
        "person,name,first name,email",
        "last name,handle,title,location,joined,manager,manager email,skills,team,department,project,projects,owns,"
        "status",
    ),
    "Project": ("name,project", "owner,owning team,team,lead,members,depends on,description,status,launch,topics"),
    "Team": ("name,team,department", "lead,manager,members,description,owns,project,projects,parent"),
}


def is_sheet(path: Path, inputs: Inputs) -> bool:
    return any(map(sheet_header, peek_tables(path, inputs)))


def read_spreadsheet(path: Path, options: Options) -> Findings:
    findings = Findings(f"csv:{options.source or place_name(path)}")
    tables = read_tables(path, options.inputs)
    if not any(map(sheet_header, tables)):
        raise InputError(
            f"{path.name}, line 1: no header says what the rows are. Expected columns such as name and team or manager "
            "(people), team and lead (teams), name and owner or depends on (projects), or decision (decisions). "
            "For any other subject, use `qa import tables`."
        )
    labelled = [each for table in tables for each in _labelled_rows(table, findings)]
    rows = [row for row, _ in labelled if not row.fault]
    dates = DateReader((row[field] for row in rows for field in ("joined", "launch", "date")), options.date_order)
    book = Book(findings, dates, rows, _shared_marks([row for row, label in labelled if label == "Person"]))
    defined: list[tuple[Row, Claim]] = []
    for row, label in labelled:
        with findings.record(row.source, row.cells):
            row.check()
            if claim := _define(book, findings, filled := _without_placeholders(row, findings), label):
                defined.append((filled, claim))
    for row, claim in defined:
        book.relate(row, claim)
    return findings


def _labelled_rows(table: Table, findings: Findings) -> list[tuple[Row, str | None]]:
    if not (header := sheet_header(table)):
        findings.skip("sheets whose header does not say what the rows are", table.shown)
        return []
    rows = table.rows(header, findings)
    sound = [row for row in rows if not row.fault]
    labels = dict(zip((row.line for row in sound), labels_of(sound, header, table), strict=True))
    kinds = set(filter(None, labels.values()))
    fields = [field for kind in kinds or _SHEETS for field in ",".join(_SHEETS[kind]).split(",")]
    report_columns(findings, header, sound, [*fields, "aliases", "id", *(["type"] if len(kinds) > 1 else [])])
    return [(row, labels.get(row.line)) for row in rows]


def _without_placeholders(row: Row, findings: Findings) -> Row:
    cells = list(row.cells)
    for field, positions in row.columns.items():
        for at in positions:
            # As a place, "NA" is North America.
            if at < len(cells) and cells[at] and is_placeholder(cells[at]) and (field, cells[at]) != ("location", "NA"):
                findings.skip("placeholders and error cells", f"{cells[at]} ({row.source})")
                cells[at] = ""
    return replace(row, cells=cells)


def _define(book: Book, findings: Findings, row: Row, label: str | None) -> Claim | None:
    fields = _SHEETS[label or "Project"][0].split(",")
    name = next(filter(None, (row[field] for field in fields)), "")
    if not name or re.fullmatch(r"(?:grand |sub)?totals?:?", name, re.IGNORECASE):
        findings.skip("rows without a name", row.source)
    elif label is None:
        findings.skip("rows of no clear kind (a column 'type' says person, team, project or decision)", row.source)
    else:
        return book.define(label, name, row)
    return None


def _shared_marks(rows: list[Row]) -> set[str]:
    """Addresses and handles that stand beside different names, such as a team's mailbox. They identify nobody."""
    names: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for mark in (*row.listed("email"), *row.listed("handle")):
            names[mark.lower()].add(exact_name(person_name(row)))
    return {mark for mark, found in names.items() if len(found - {""}) > 1}
