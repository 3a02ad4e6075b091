"""Tickets from Jira's export to CSV or to a workbook."""

import re
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import REFERRED_TO, Claim, Findings, Options, exact_name, reference
from qa_engine.importers.dates import DateReader, time_of_day
from qa_engine.importers.files import place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import add_person, add_written_person, is_address
from qa_engine.importers.sources.jira_words import HEADERS, PRIORITIES, UNRESOLVED, resolution_of, status_of
from qa_engine.importers.tables import (
    Header,
    Row,
    Table,
    is_placeholder,
    peek_tables,
    read_tables,
    report_columns,
    whole,
)
from qa_engine.naming import name_key

_KEY = re.compile(r"[^\W\d]\w*-\d+")
_DATES = ("created", "updated", "resolved")
_PARENTS = ("parent key", "parent", "epic")
# A comment's cell is "date;author;text". The author may be an account's id, which holds no space.
_COMMENT = re.compile(r"[^;\n]{0,20}\d[^;\n]{4,30};[^;\n]{0,130};(.*)", re.DOTALL)


def is_export(path: Path, inputs: Inputs) -> bool:
    return any(map(_header, peek_tables(path, inputs)))


def read_jira(path: Path, options: Options) -> Findings:
    findings = Findings(f"jira:{options.source or place_name(path)}")
    tables = [(table, _header(table)) for table in read_tables(path, options.inputs)]
    if not any(header and "summary" in header.columns for _, header in tables):
        line = next((header.line for _, header in tables if header), 1)
        raise InputError(f"{path.name}, line {line}: expected Jira's header, with 'Issue key' and 'Summary'.")
    rows: list[Row] = []
    for table, header in tables:
        if header is None or "summary" not in header.columns:
            findings.skip("sheets that list no tickets", table.shown)
            continue
        rows += (found := table.rows(header, findings))
        report_columns(findings, header, found, header.columns.keys() - {"other date"})
    values = (value for row in rows if not row.fault for field in (*_DATES, "other date") for value in row.all(field))
    export = _Export(findings, rows, DateReader(values, options.date_order))
    for done, row in enumerate(rows):
        options.progress("Reading tickets", done, len(rows))
        with findings.record(row.source, row.cells):
            export.add(row)
    return findings


def _header(table: Table) -> Header | None:
    return table.find_header(HEADERS, lambda columns: "key" in columns and ("summary" in columns or "type" in columns))


class _Export:
    def __init__(self, findings: Findings, rows: list[Row], dates: DateReader) -> None:
        self._findings, self._dates = findings, dates
        self._keys_by_id = {whole(row["id"]): row["key"].upper() for row in rows if row["id"] and not row.fault}
        self._listed = {row["key"].upper() for row in rows if not row.fault}
        self._seen: set[str] = set()

    def add(self, row: Row) -> None:
        row.check()
        key = row["key"].upper()
        if not _KEY.fullmatch(key):
            if sum(map(bool, row.cells)) > 2 and not re.match(r"(?:grand )?total|sum\b", row.cells[0], re.IGNORECASE):
                file = row.source.rpartition(":")[0]
                raise InputError(f"{file}, line {row.line}: {row['key'][:40]!r} is not a key such as PAY-12.")
            self._findings.skip("rows that are not tickets", row.source)
        elif key in self._seen:
            self._findings.skip("tickets listed twice (the first counts)", row.source)
        else:
            self._seen.add(key)
            ticket = self._add_ticket(row, key)
            self._add_links(row, key, ticket)
            self._add_family(row, ticket)

    def _add_ticket(self, row: Row, key: str) -> Claim:
        findings = self._findings
        created, updated, resolved = (self._dates.read_cell(row, field, findings) for field in _DATES)
        priority = PRIORITIES.get(name_key(re.sub(r"^p?\d\W+", "", row["priority"], flags=re.IGNORECASE)))
        if row["priority"] and not priority:
            findings.skip("priorities with no counterpart (kept as priority_text)", row["priority"])
        status = _status(row)
        if status is None:
            reason = "statuses of unknown meaning (kept as status_text; export the column Status Category too)"
            findings.skip(reason, f"{row['status'] or 'none'} ({key})")
        ticket = findings.add(
            "Ticket",
            row["summary"] or key,
            row.source,
            keys=[f"jira:{key}"],
            aliases=[key],
            status=status,
            status_text=row["status"],
            resolution=resolution_of(row["resolution"], row["status"]) if status == "resolved" else None,
            resolution_text=row["resolution"] if name_key(row["resolution"]) not in UNRESOLVED else None,
            priority=priority,
            priority_text=row["priority"],
            created=created,
            resolved=resolved if status == "resolved" else None,
            type=row["type"],
            reporter=row["reporter"],
            comments=len(row.all("comment")) or None,
            watchers=len(row.all("watcher")) or None,
        )
        comments = [found[1] if (found := _COMMENT.fullmatch(cell)) else cell for cell in row.all("comment")]
        ticket.say(row["description"], *comments, gist=row["description"])
        ticket.version = f"{updated}T{time_of_day(row['updated'])}" if updated else ""
        return ticket

    def _add_links(self, row: Row, key: str, ticket: Claim) -> None:
        findings, code = self._findings, key.rpartition("-")[0]
        name = row["project"] or code
        project = findings.add(
            "Project", name, row.source, keys=[f"jira:{code}"], names=[exact_name(name)], aliases=[code]
        )
        ticket.link("FOR_PROJECT", project, row.source)
        if assignee := _add_assignee(findings, row):
            ticket.link("ASSIGNED_TO", assignee, row.source)
        # A label cannot hold a space, so a cell with several was joined by some other tool.
        labels = [label for cell in row.all("label") for label in re.split(r"[,;\s]+", cell) if label]
        for topic in (*labels, *row.all("component")):
            ticket.link("ABOUT", findings.topic(topic, row.source), row.source)
        for field in ("blocks", "blocked by"):
            for other in _keys_in(row, field):
                ticket.link("BLOCKS", reference("Ticket", f"jira:{other}"), row.source, inward=field == "blocked by")

    def _add_family(self, row: Row, ticket: Claim) -> None:
        """A parent is given by its key or by its id. A sub-task's epic is its parent's, so the first one counts."""
        written = [whole(row[field]) for field in _PARENTS if row[field]]
        keys = (self._keys_by_id.get(each, each.upper()) for each in written)
        if parent := next(filter(_KEY.fullmatch, keys), None):
            ticket.properties["parent"] = parent
            if parent not in self._listed:
                title = row["parent summary"] or parent
                self._findings.add(
                    "Ticket", title, row.source, keys=[f"jira:{parent}"], aliases=[parent], rank=REFERRED_TO
                )
                self._findings.skip("parents that the export does not list (kept by name alone)", parent)
            ticket.link("HAS_PARENT", reference("Ticket", f"jira:{parent}"), row.source)
        elif written:
            self._findings.skip("parents that cannot be told (export the column Parent key too)", row.source)
        for child in _keys_in(row, "children"):
            ticket.link("HAS_PARENT", reference("Ticket", f"jira:{child}"), row.source, inward=True)


def _keys_in(row: Row, field: str) -> list[str]:
    return _KEY.findall(" ".join(row.all(field))[:10_000].upper())


def _status(row: Row) -> str | None:
    """Status names are each site's own, so the category and the resolution come first."""
    if category := status_of(row["category"]):
        return category
    if name_key(row["resolution"]) not in UNRESOLVED:
        return "resolved"
    if named := status_of(row["status"]):
        return named
    if row["resolved"]:
        return "resolved"
    return "open" if "resolution" in row.columns or "resolved" in row.columns else None


def _add_assignee(findings: Findings, row: Row) -> Claim | None:
    who, account = row["assignee"], row["assignee id"]
    if account:
        name, addresses = ("", [who]) if is_address(who) else (who, [])
        return add_person(
            findings, row.source, name=name, addresses=addresses, account=f"jira:{account.lower()}", circle="jira"
        )
    return None if is_placeholder(who) else add_written_person(findings, who, row.source, "jira")
