"""Tickets as Jira's REST API gives them, turned into the rows that its export to CSV would have."""

import re
from collections.abc import Iterator
from typing import Any

from qa_engine.importers.sources.jira.words import LAYOUT
from qa_engine.importers.structured import InvalidLine, json_items, list_in, rich_text, text_in, value_in
from qa_engine.importers.tables import Row

# A column, and where its value is among a ticket's fields.
_COLUMNS = {
    "Summary": ("summary",),
    "Issue type": ("issuetype", "name"),
    "Status": ("status", "name"),
    "Status category": ("status", "statusCategory", "name"),
    "Resolution": ("resolution", "name"),
    "Priority": ("priority", "name"),
    "Project name": ("project", "name"),
    "Assignee": ("assignee", "displayName"),
    "Assignee id": ("assignee", "accountId"),
    "Assignee email": ("assignee", "emailAddress"),
    "Reporter": ("reporter", "displayName"),
    "Created": ("created",),
    "Updated": ("updated",),
    "Resolved": ("resolutiondate",),
    "Due date": ("duedate",),
    "Parent key": ("parent", "key"),
    "Parent summary": ("parent", "fields", "summary"),
    "Parent status": ("parent", "fields", "status", "name"),
}
_READ = {path[0] for path in _COLUMNS.values()} | {"description", "labels", "components", "comment", "issuelinks"}
_CATEGORIES = {"new": "To Do", "indeterminate": "In Progress", "done": "Done"}  # their names are translated


def is_rest(text: str) -> bool:
    marks = (r"\A\s*[\[{]", r'"key"\s*:\s*"\w+-\d+"', r'"fields"\s*:\s*\{', r'"summary"\s*:')
    return all(re.search(mark, text) for mark in marks)


def rest_rows(text: str, shown: str) -> Iterator[Row]:
    for line, item in json_items(text, shown):
        is_page = isinstance(value_in(item, "issues"), list)
        for ticket in item["issues"] if is_page else [item]:
            cells = list(_cells(ticket))
            header = LAYOUT.header(line, ",", [column for column, _ in cells])
            fault = "" if text_in(ticket, "key") else f'{shown}, line {line}: a ticket needs a "key".'
            fault = ticket.message if isinstance(ticket, InvalidLine) else fault
            yield Row(line, f"{shown}:{line}", [value for _, value in cells], header, fault)


def _cells(ticket: Any) -> Iterator[tuple[str, str]]:
    fields = value_in(ticket, "fields")
    category = _CATEGORIES.get(text_in(fields, "status", "statusCategory", "key"))
    stated = {column: text_in(fields, *path) for column, path in _COLUMNS.items()}
    yield "Issue key", text_in(ticket, "key")
    yield from (stated | ({"Status category": category} if category else {})).items()
    yield "Description", rich_text(value_in(fields, "description"))
    yield from (("Labels", text_in(each)) for each in list_in(fields, "labels"))
    yield from (("Components", text_in(each, "name")) for each in list_in(fields, "components"))
    for comment in list_in(fields, "comment", "comments"):
        author, body = text_in(comment, "author", "displayName"), rich_text(value_in(comment, "body"))
        yield "Comment", f"{day};{author};{body}" if (day := text_in(comment, "created")) else body
    for link in list_in(fields, "issuelinks"):
        for way in ("inward", "outward"):
            yield f"{way.title()} issue link ({text_in(link, 'type', 'name')})", text_in(link, f"{way}Issue", "key")
    for name in sorted(fields.keys() - _READ) if isinstance(fields, dict) else ():
        yield f"fields.{name}", "…" if fields[name] else ""
