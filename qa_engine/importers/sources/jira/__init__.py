"""Tickets from Jira's export to CSV, to a workbook or to a web page, or from its REST API."""

import re
from itertools import starmap
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import REFERRED_TO, Claim, Findings, Options, exact_name, reference
from qa_engine.importers.dates import DateReader, time_of_day
from qa_engine.importers.files import MEGABYTE, place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import add_person, add_written_person, is_address
from qa_engine.importers.sheets import is_workbook
from qa_engine.importers.sources.jira.rest import is_rest, rest_rows
from qa_engine.importers.sources.jira.words import ENDINGS, LAYOUT, PRIORITIES, UNRESOLVED, resolution_of, status_of
from qa_engine.importers.tables import (
    Header,
    Row,
    Table,
    audited,
    is_placeholder,
    peek_tables,
    read_tables,
    whole,
)
from qa_engine.naming import name_key

_KEY = re.compile(r"[^\W\d]\w*-\d+")
_DATES = ("created", "updated", "resolved", "due")
_PARENTS = ("parent key", "parent", "epic")
# A comment's cell is "date;author;text". The author may be an account's id, which holds no space.
_COMMENT = re.compile(r"[^;\n]{0,20}\d[^;\n]{4,30};([^;\n]{0,130});(.*)", re.DOTALL)


def is_export(path: Path, inputs: Inputs) -> bool:
    return _is_from_api(path, inputs) or any(starmap(_lists_tickets, peek_tables(path, inputs, LAYOUT)))


def _lists_tickets(table: Table, header: Header) -> bool:
    """A list of projects may have the columns Key, Type and Summary too."""
    if name_key(header.cells[header.columns["key"][0]]) != "key":
        return True
    return "summary" in header.columns and any(map(_KEY.fullmatch, table.first_values(header, "key")))


def _is_from_api(path: Path, inputs: Inputs) -> bool:
    return not is_workbook(path) and is_rest(inputs.peek(path, MEGABYTE))


def read_jira(path: Path, options: Options) -> Findings:
    findings = Findings(f"jira:{options.source or place_name(path)}")
    if _is_from_api(path, options.inputs):
        rows = audited(list(rest_rows(options.inputs.read(path, path.name), path.name)), findings)
    else:
        rows = _rows_of_tables(path, options.inputs, findings)
    sound = [row for row in rows if not row.fault]
    values = (value for row in sound for field in (*_DATES, "other date") for value in row.all(field))
    export = _Export(findings, sound, DateReader(values, options.date_order))
    for done, row in enumerate(rows):
        options.progress("Reading tickets", done, len(rows))
        with findings.record(row.source, row.cells):
            export.add(row)
    return findings


def _rows_of_tables(path: Path, inputs: Inputs, findings: Findings) -> list[Row]:
    tables = read_tables(path, inputs, LAYOUT)
    if not any("summary" in header.columns for _, header in tables):
        line = tables[0][1].line if tables else 1
        raise InputError(f"{path.name}, line {line}: expected Jira's header, with 'Issue key' and 'Summary'.")
    rows: list[Row] = []
    for table, header in tables:
        if "summary" in header.columns:
            rows += table.rows(LAYOUT, header, findings)
        else:
            findings.skip("sheets that give no summary of their tickets", table.shown)
    return rows


class _Export:
    def __init__(self, findings: Findings, rows: list[Row], dates: DateReader) -> None:
        self._findings, self._dates = findings, dates
        self._keys_by_id = {whole(row["id"]): row["key"].upper() for row in rows if row["id"]}
        # A comment gives its author's account, and only the columns of people say whose that is.
        self._names = {
            account: name
            for row in rows
            for role in ("assignee", "reporter", "watcher")
            if len(accounts := row.all(f"{role} id")) == len(names := row.all(role))
            for account, name in zip(accounts, names, strict=True)
        }
        self._latest: dict[str, Row] = {}
        for row in rows:
            other = self._latest.setdefault(row["key"].upper(), row)
            if other is not row and self._version(row) > self._version(other):
                self._latest[row["key"].upper()] = row

    def add(self, row: Row) -> None:
        row.begin()
        key = row["key"].upper()
        if not _KEY.fullmatch(key):
            if sum(map(bool, row.cells)) > 2 and not re.match(r"(?:grand )?total|sum\b", row.cells[0], re.IGNORECASE):
                raise InputError(f"{row.shown}: {row['key'][:40]!r} is not a key such as PAY-12.")
            self._findings.skip("rows that are not tickets", row.source)
        elif self._latest[key] is not row:
            self._findings.skip("tickets listed twice (the one updated last counts, or else the first)", row.source)
        else:
            ticket = self._add_ticket(row, key)
            self._add_links(row, key, ticket)
            self._add_family(row, ticket)
            row.take("id", "project key", "reporter id", "watcher id")

    def _version(self, row: Row) -> str:
        day = self._dates.read(row["updated"], row.shown)
        return f"{day}T{time_of_day(row['updated'])}" if day else ""

    def _add_ticket(self, row: Row, key: str) -> Claim:
        findings = self._findings
        created, _, resolved, due = (self._dates.read_cell(row, field, findings) for field in _DATES)
        priority = PRIORITIES.get(name_key(re.sub(r"^p?\d\W+", "", row["priority"], flags=re.IGNORECASE)))
        if row["priority"] and not priority:
            findings.skip("priorities with no counterpart (kept as priority_text)", row["priority"])
        status = _status(row, key, findings)
        resolution = resolution_of(row["resolution"], row["status"]) if status == "resolved" else None
        if resolution and resolution not in ENDINGS:
            findings.skip("resolutions of unknown meaning (kept as written)", resolution)
        comments = [
            (found[1], found[2]) if (found := _COMMENT.fullmatch(cell)) else ("", cell) for cell in row.all("comment")
        ]
        ticket = findings.add(
            "Ticket",
            row["summary"] or key,
            row.source,
            keys=[f"jira:{key}"],
            aliases=[key],
            status=status,
            status_text=row["status"],
            resolution=resolution,
            resolution_text=row["resolution"] if name_key(row["resolution"]) not in UNRESOLVED else None,
            priority=priority,
            priority_text=row["priority"],
            created=created,
            resolved=resolved if status == "resolved" else None,
            due=due,
            type=row["type"],
            reporter=row["reporter"],
            comments=len(comments) or None,
            commenters=[self._names.get(author, author) for author, _ in comments],
            watchers=len(row.all("watcher")) or None,
        )
        ticket.say(row["description"], *(text for _, text in comments), gist=row["description"])
        ticket.version = self._version(row)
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
        # A list view writes the parent's title after its key.
        keys = (self._keys_by_id.get(each, re.split("[ :]", each)[0].upper()) for each in written)
        title, status = row["parent summary"], row["parent status"]
        if parent := next(filter(_KEY.fullmatch, keys), None):
            ticket.properties["parent"] = parent
            if parent not in self._latest:
                self._findings.add(
                    "Ticket",
                    title or parent,
                    row.source,
                    keys=[f"jira:{parent}"],
                    aliases=[parent],
                    rank=REFERRED_TO,
                    status=status_of(status),
                )
                self._findings.skip("parents that the export does not list (kept by name alone)", parent)
            ticket.link("HAS_PARENT", reference("Ticket", f"jira:{parent}"), row.source)
        elif written:
            self._findings.skip("parents that cannot be told (export the column Parent key too)", row.source)
        for child in _keys_in(row, "children"):
            ticket.link("HAS_PARENT", reference("Ticket", f"jira:{child}"), row.source, inward=True)


def _keys_in(row: Row, field: str) -> list[str]:
    return _KEY.findall(" ".join(row.all(field))[:10_000].upper())


def _status(row: Row, key: str, findings: Findings) -> str | None:
    """Status names are each site's own, so the category and the resolution come first."""
    if category := status_of(row["category"]):
        return category
    if name_key(row["resolution"]) not in UNRESOLVED:
        return "resolved"
    if named := status_of(row["status"]):
        return named
    if row["resolved"]:
        return "resolved"
    is_unresolved = not row.header.columns.keys().isdisjoint(("resolution", "resolved"))
    outcome = "taken as open, as the ticket has no resolution" if is_unresolved else "kept as status_text"
    findings.skip(
        f"statuses of unknown meaning ({outcome}; export the column Status Category too)",
        f"{row['status'] or 'none'} ({key})",
    )
    return "open" if is_unresolved else None


def _add_assignee(findings: Findings, row: Row) -> Claim | None:
    who, account, address = row["assignee"], row["assignee id"], row["assignee email"]
    if not (account or address):
        return None if is_placeholder(who) else add_written_person(findings, who, row.source, "jira")
    name, addresses = ("", [who]) if is_address(who) else (who, [address])
    account = account and f"jira:{account.lower()}"
    return add_person(findings, row.source, name=name, addresses=addresses, account=account, circle="jira")
