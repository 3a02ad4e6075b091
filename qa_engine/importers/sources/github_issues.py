"""Tickets from GitHub's REST API or from `gh issue list --json`."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.checkout import add_repository
from qa_engine.importers.claims import Claim, Findings, Options, one_line, reference
from qa_engine.importers.dates import DateReader, time_of_day
from qa_engine.importers.files import MEGABYTE, place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import add_person, is_bot
from qa_engine.importers.structured import json_items, list_in, text_in, value_in

_PAGE = re.compile(r"https?://([^/@]+/[^/]+/[^/]+)/(issues|pull)/(\d+)")
_BUG_LABEL = re.compile(r"\W*(?:(?:kind|type)\W+)?bug\W*", re.IGNORECASE)
_BLOCKING = re.compile(
    r"^[ \t>*-]*(?:\[[ x]\] \**)?(blocked by|depends on|blocks)[*: ]+(#\d+(?:(?:,|,? and|) +#\d+|,#\d+)*)",
    re.IGNORECASE | re.MULTILINE,
)
_DATE_FIELDS = ("createdat", "updatedat", "closedat")

Issue = dict[str, Any]


def is_export(path: Path, inputs: Inputs) -> bool:
    text = inputs.peek(path, MEGABYTE)
    return bool(re.search(r"^\s*[\[{]", text[:200], re.MULTILINE)) and all(
        re.search(rf'"{key}"\s*:', text) for key in ("number", "title")
    )


def read_github_issues(path: Path, options: Options) -> Findings:
    findings = Findings(f"github-issues:{options.source or place_name(path)}")
    issues = list(_issues(options.inputs.read(path, path.name), path.name))
    dates = DateReader((text_in(issue, key) for _, issue in issues for key in _DATE_FIELDS), options.date_order)
    for done, (line, issue) in enumerate(issues):
        options.progress("Reading issues", done, len(issues))
        place = f"{path.name}:{line}"
        page = _PAGE.match(text_in(issue, "htmlurl") or text_in(issue, "url"))
        if "pullrequest" in issue or issue.get("ispullrequest") or (page and page[2] == "pull"):
            findings.skip("pull requests", f"#{text_in(issue, 'number')} ({place})")
            continue
        # A number is unique only in its repository. Where the file does not name that, the file stands for it.
        remote = page[1] if page else ""
        scope = remote.lower() or findings.name
        if (findings.origin, _ticket(scope, text_in(issue, "number"))) in findings.claims:
            findings.skip("tickets listed twice (the first counts)", place)
            continue
        days = [dates.read(_in_utc(text_in(issue, key)), f"{path.name}, line {line}") for key in _DATE_FIELDS]
        ticket = _add_ticket(findings, issue, scope, page, place, days)
        if remote:
            project = add_repository(findings, scope, remote.rpartition("/")[2], remote, place)
            ticket.link("FOR_PROJECT", project, place)
        _add_links(findings, issue, scope, ticket, place)
    return findings


def _issues(text: str, shown: str) -> Iterator[tuple[int, Issue]]:
    """Keys lose their case and underscores, which makes REST's and gh's the same."""
    for line, item in json_items(text, shown):
        for each in item if isinstance(item, list) else item["items"] if _is_search(item) else [item]:
            issue = {key.lower().replace("_", ""): each[key] for key in each} if isinstance(each, dict) else {}
            if not text_in(issue, "number").isdecimal() or "title" not in issue:
                said = f" The file says: {one_line(message)}" if (message := text_in(issue, "message")) else ""
                raise InputError(f"{shown}, line {line}: expected an issue, with a number and a title.{said}")
            yield line, issue


def _in_utc(moment: str) -> str:
    """GitHub writes UTC, which a tool in between may have turned into local time."""
    with suppress(ValueError, OverflowError):
        if (parsed := datetime.fromisoformat(moment)).tzinfo:
            return parsed.astimezone(UTC).isoformat()
    return moment


def _is_search(item: Any) -> bool:
    return isinstance(value_in(item, "items"), list)


def _ticket(scope: str, number: str) -> str:
    return reference("Ticket", f"github:{scope}#{number}")


def _add_ticket(
    findings: Findings, issue: Issue, scope: str, page: re.Match[str] | None, place: str, days: list[str | None]
) -> Claim:
    # gh writes a date that is not set as the year 1.
    created, updated, closed = (day if day and day > "1970" else None for day in days)
    number = text_in(issue, "number")
    is_closed = issue.get("closed")
    state = text_in(issue, "state").lower() or (
        "closed" if closed or is_closed else "open" if is_closed is False else ""
    )
    if not state:
        findings.skip("statuses that the file does not give (ask gh for the field state)", f"#{number}")
    full_name = page[1].partition("/")[2] if page else ""
    comments = issue.get("comments")
    ticket = findings.add(
        "Ticket",
        text_in(issue, "title") or f"#{number}",
        place,
        keys=[f"github:{scope}#{number}"],
        aliases=[f"{prefix}#{number}" for prefix in ("", "issue ", full_name.rpartition("/")[2], full_name)],
        status={"open": "open", "closed": "resolved"}.get(state),
        type=_type_of(issue),
        resolution=text_in(issue, "statereason").lower().replace("_", " ") if state == "closed" else None,
        created=created,
        resolved=closed if state == "closed" else None,
        reporter=text_in(issue, "user", "login") or text_in(issue, "author", "login"),
        comments=len(comments) if isinstance(comments, list) else None,
        url=page and page[0],
    )
    if re.fullmatch(r"\d{1,9}", count := text_in(comments)):
        ticket.properties["comments"] = int(count)
    ticket.say(text_in(issue, "body"))
    ticket.version = f"{updated}T{time_of_day(_in_utc(text_in(issue, 'updatedat')))}" if updated else ""
    return ticket


def _labels(issue: Issue) -> list[str]:
    return [name for label in list_in(issue, "labels") if (name := text_in(label, "name") or text_in(label))]


def _type_of(issue: Issue) -> str | None:
    """Most repositories set no issue type, and mark their bugs with a label."""
    is_bug = any(_BUG_LABEL.fullmatch(name) for name in _labels(issue))
    return text_in(issue, "type", "name") or text_in(issue, "issuetype", "name") or ("Bug" if is_bug else None)


def _add_links(findings: Findings, issue: Issue, scope: str, ticket: Claim, place: str) -> None:
    people = [("ASSIGNED_TO", each) for each in list_in(issue, "assignees") or list_in(issue, "assignee")]
    # To close an issue as a duplicate, or as not planned, is not to resolve it.
    if ticket.properties.get("status") == "resolved" and ticket.properties.get("resolution") in (None, "completed"):
        people += [("RESOLVED_BY", each) for each in list_in(issue, "closedby")]
    for relationship, user in people:
        login = text_in(user, "login") or text_in(user)
        if is_bot(login) or text_in(user, "type") == "Bot" or value_in(user, "is_bot"):
            findings.skip("bots", login)
        elif login.strip("@"):
            ticket.link(relationship, add_person(findings, place, name=text_in(user, "name"), handles=[login]), place)
    for name in _labels(issue):
        ticket.link("ABOUT", findings.topic(name, place), place)
    for field in ("blocking", "blockedby"):
        for other in list_in(issue, field, "nodes") or list_in(issue, field):
            page = _PAGE.match(text_in(other, "url"))
            if number := text_in(other, "number"):
                target = _ticket(page[1].lower() if page and scope != findings.name else scope, number)
                ticket.link("BLOCKS", target, place, inward=field == "blockedby")
    prose = "".join(text_in(issue, "body").split("```")[::2])
    for verb, numbers in _BLOCKING.findall(prose):
        for number in re.findall(r"\d+", numbers):
            how = f'the text of #{text_in(issue, "number")} says "{verb} #{number}"'
            ticket.link("BLOCKS", _ticket(scope, number), place, inward=verb.lower() != "blocks", inferred=how)
