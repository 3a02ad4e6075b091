"""Issues and pull requests from GitHub's REST or GraphQL API, or from the JSON that `gh` lists them in."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.checkout import add_repository
from qa_engine.importers.claims import REFERRED_TO, SEEN, Claim, Findings, Options, one_line, reference
from qa_engine.importers.dates import DateReader, time_of_day
from qa_engine.importers.files import MEGABYTE, place_name
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import add_person, is_bot
from qa_engine.importers.structured import InvalidLine, json_items, list_in, text_in, value_in

_PAGE = re.compile(r"https?://([^/@]+/[^/]+/[^/]+)/(issues|pull)/(\d+)")
_API_ADDRESS = re.compile(r"https?://(?:api\.)?([^/@]+)(?:/api/v3)?/repos/([^/]+/[^/]+)/(issues|pull)s?/(\d+)")
_BUG_LABEL = re.compile(r"\W*(?:(?:kind|type)\W+)?bug\W*", re.IGNORECASE)
# Issues closed before GitHub had reasons all say "completed", and only such a label tells otherwise.
_ENDING_LABELS = {
    "duplicate": re.compile(r"\W*(?:\w+[:/] ?)?duplicate\W*", re.IGNORECASE),
    "not planned": re.compile(r"\W*(?:\w+[:/] ?)?(?:won'?t[- ]?(?:fix|do)|not[- ]planned)\W*", re.IGNORECASE),
    "invalid": re.compile(r"\W*(?:\w+[:/] ?)?(?:invalid|not[- ]a[- ]bug)\W*", re.IGNORECASE),
}
_BLOCKING = re.compile(
    r"^[ \t>*-]*(?:\[[ x]\] \**)?(blocked by|depends on|blocks)[*: ]+(#\d+(?:(?:,|,? and|) +#\d+|,#\d+)*)",
    re.IGNORECASE | re.MULTILINE,
)
_CLOSING = re.compile(
    r"(?<!not )(?<!n't )\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +"
    r"(?:([\w.-]+/[\w.-]+)?#|https://[\w.-]+/([\w.-]+/[\w.-]+)/issues/)(\d+))\b",
    re.IGNORECASE,
)
# These have a number and a title too.
_OTHER_PAGE = re.compile(r"https?://(?:[^/]+/){2,6}(?:milestones?|discussions|projects)/\d+")
# In a list of reviews, gh drops the mark "[bot]" from an app's login.
_REVIEWING_APP = re.compile(
    r"coderabbitai|codecov|sourcery-ai|sonarqubecloud|sonarcloud|greptile-apps|cubic-dev-ai|graphite-app|claude|cursor"
    r"|chatgpt-codex-connector|github-advanced-security|devin-ai-integration|qodo-[\w-]+|ellipsis-dev"
)
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL)
_DATE_FIELDS = ("createdat", "updatedat", "closedat", "mergedat")
_OF_PULL_REQUESTS = ("mergedat", "mergedby", "headrefname", "baserefname", "reviews", "reviewrequests", "latestreviews")
_WRAPPERS = ("items", "data", "repository", "search", "issues", "pullRequests", "nodes", "edges", "node")

Issue = dict[str, Any]


@dataclass(frozen=True)
class _Item:
    """An issue or a pull request, and where it is."""

    fields: Issue
    place: str
    number: str
    remote: str  # "host/owner/name", or empty
    scope: str  # a number is unique only in its repository; where the file does not name that, the file stands for it

    def text(self, *keys: str) -> str:
        return text_in(self.fields, *keys)

    def listed(self, key: str) -> list[Any]:
        nodes = value_in(self.fields, key, "nodes")
        return nodes if isinstance(nodes, list) else list_in(self.fields, key)

    @property
    def labels(self) -> list[str]:
        return [name for label in self.listed("labels") if (name := text_in(label, "name") or text_in(label))]

    @property
    def prose(self) -> str:
        return _NOT_PROSE.sub(" ", self.text("body"))

    def ticket(self, number: str, address: str = "") -> str:
        remote = _page(address)[0] if self.remote else ""
        return reference("Ticket", f"github:{remote.lower() or self.scope}#{number}")


def is_export(path: Path, inputs: Inputs) -> bool:
    text = inputs.peek(path, MEGABYTE)
    return bool(re.search(r"^\s*[\[{]", text[:200], re.MULTILINE)) and all(
        re.search(rf'"{key}"\s*:', text) for key in ("number", "title")
    )


def read_github_issues(path: Path, options: Options) -> Findings:
    findings = Findings(f"github-issues:{options.source or place_name(path)}")
    issues = _issues_in(path, options, findings)
    dates = DateReader((text_in(issue, key) for _, issue in issues for key in _DATE_FIELDS), options.date_order)
    # Of an issue that is listed twice, the state that was updated last is met first.
    issues.sort(key=lambda each: _in_utc(text_in(each[1], "updatedat")), reverse=True)
    for done, (line, issue) in enumerate(issues):
        options.progress("Reading issues", done, len(issues))
        place, at = f"{path.name}:{line}", f"{path.name}, line {line}"
        with findings.record(place, [text_in(issue, "number"), text_in(issue, "title")]):
            if not text_in(issue, "number").isdecimal() or "title" not in issue:
                said = f" The file says: {one_line(message)}" if (message := text_in(issue, "message")) else ""
                raise InputError(f"{at}: expected an issue, with a number and a title.{said}")
            if _OTHER_PAGE.match(text_in(issue, "htmlurl") or text_in(issue, "url")):
                findings.skip("milestones, discussions and boards", place)
                continue
            if merged := value_in(issue, "pullrequest", "merged_at"):
                issue["mergedat"] = merged
            # gh writes a date that is not set as the year 1.
            days = (dates.read(_in_utc(text_in(issue, key)), at) for key in _DATE_FIELDS)
            _add(findings, issue, place, [day if day and day > "1970" else None for day in days])
    _note_untold_resolutions(path, findings)
    return findings


def _issues_in(path: Path, options: Options, findings: Findings) -> list[tuple[int, Issue]]:
    """Each with its line."""
    items = json_items(options.inputs.read(path, path.name), path.name)
    issues: list[tuple[int, Issue]] = []
    for line, item in items:
        if isinstance(item, InvalidLine):
            findings.broken(f"{path.name}:{line}", item.message)
        else:
            issues += [(line, issue) for issue in _unwrapped(item)]
    # gh lists one kind at a time, and without their addresses only some pull requests show what they are.
    if any(text_in(issue, "state") == "MERGED" or "isdraft" in issue for _, issue in issues):
        for _, issue in issues:
            issue.setdefault("ispullrequest", "url" not in issue)
    return issues


def _note_untold_resolutions(path: Path, findings: Findings) -> None:
    tickets = (claim.properties for claim in findings.claims.values() if claim.label == "Ticket")
    if untold := sum(each.get("status") == "resolved" and "resolution" not in each for each in tickets):
        findings.notes.append(
            f"{path.name} does not say why {untold:,} of its issues were closed, so duplicates among them count as "
            "fixed. Ask gh for the field stateReason."
        )


def _unwrapped(item: Any, depth: int = 0) -> Iterator[Issue]:
    """Keys lose their case and underscores, which makes REST's and gh's the same."""
    is_wrapper = isinstance(item, dict) and "number" not in item and "title" not in item
    inner = [item[key] for key in _WRAPPERS if isinstance(item.get(key), dict | list)] if is_wrapper else []
    if (inner or isinstance(item, list)) and depth < len(_WRAPPERS):
        for each in inner or item:
            yield from _unwrapped(each, depth + 1)
    else:
        yield {key.lower().replace("_", ""): item[key] for key in item} if isinstance(item, dict) else {}


def _in_utc(moment: str) -> str:
    """GitHub writes UTC, which a tool in between may have turned into local time."""
    with suppress(ValueError, OverflowError):
        if (parsed := datetime.fromisoformat(moment)).tzinfo:
            return parsed.astimezone(UTC).isoformat()
    return moment


def _page(address: str) -> tuple[str, str, str]:
    """The repository, "issues" or "pull", and the number. All are empty for any other address."""
    if api := _API_ADDRESS.match(address):
        return f"{api[1]}/{api[2]}", api[3], api[4]
    page = _PAGE.match(address)
    return (page[1], page[2], page[3]) if page else ("", "", "")


def _is_pull_request(issue: Issue, section: str) -> bool:
    if section == "pull" or issue.get("pullrequest") or issue.get("ispullrequest") or issue.get("pullrequest") == {}:
        return True
    is_merged = text_in(issue, "state").lower() == "merged"
    return not section and (is_merged or any(key in issue for key in (*_OF_PULL_REQUESTS, "requestedreviewers")))


def _address(issue: Issue) -> tuple[str, str]:
    """Its repository's, and the section there that it is in."""
    remote, section, _ = _page(text_in(issue, "htmlurl") or text_in(issue, "url"))
    if not remote and (full_name := text_in(issue, "repository", "nameWithOwner")):
        remote = f"github.com/{full_name}"
    return remote, section


def _comments(item: _Item, *, is_listed: bool) -> tuple[list[Any], int | None]:
    """Those that the export has, and how many there are."""
    comments = item.listed("commentdata") or item.listed("comments")
    count = item.text("comments") or item.text("comments", "totalCount")
    return comments, int(count) if re.fullmatch(r"\d{1,9}", count) else len(comments) if is_listed else None


def _add(findings: Findings, issue: Issue, place: str, days: list[str | None]) -> None:
    remote, section = _address(issue)
    item = _Item(issue, place, text_in(issue, "number"), remote, remote.lower() or findings.name)
    label, key = "PullRequest" if _is_pull_request(issue, section) else "Ticket", f"github:{item.scope}#{item.number}"
    if (findings.origin, reference(label, key)) in findings.claims:
        findings.skip("tickets listed twice (the one updated last counts, or else the first)", place)
        return
    created, updated, closed, merged = days
    state = _state(item, closed, findings)
    full_name = remote.partition("/")[2]
    words = ("PR ", "pull request ") if label == "PullRequest" else ("issue ",)
    comments, count = _comments(item, is_listed=isinstance(issue.get("comments"), list | dict))
    claim = findings.add(
        label,
        item.text("title") or f"#{item.number}",
        place,
        keys=[key],
        # A list of issues gives a pull request without its reviews, so a list of pull requests is the better word.
        rank=REFERRED_TO if "pullrequest" in issue and label == "PullRequest" else SEEN,
        milestone=item.text("milestone", "title"),
        aliases=[f"{prefix}#{item.number}" for prefix in ("", *words, full_name.rpartition("/")[2], full_name)],
        created=created,
        comments=count,
        url=remote and f"https://{remote}/{'pull' if label == 'PullRequest' else 'issues'}/{item.number}",
        **(_ending_of_pull(item, state, closed, merged) if label == "PullRequest" else _ending(item, state, closed)),
    )
    said = [text_in(each, "body") for each in (*comments, *item.listed("reviews"))]
    claim.say(item.text("body"), *said, gist=item.text("body"))
    claim.version = f"{updated}T{time_of_day(_in_utc(item.text('updatedat')))}" if updated else ""
    project = remote and add_repository(findings, item.scope, remote.rpartition("/")[2], remote, place)
    if label == "PullRequest":
        _link_pull_request(findings, item, claim, project or None)
    else:
        _link_ticket(findings, item, claim, project or None)


def _state(item: _Item, closed: str | None, findings: Findings) -> str:
    is_closed = item.fields.get("closed")
    state = item.text("state").lower() or ("closed" if closed or is_closed else "open" if is_closed is False else "")
    if not state:
        findings.skip("statuses that the file does not give (ask gh for the field state)", f"#{item.number}")
    elif state not in ("open", "closed", "merged"):
        findings.skip("statuses of unknown meaning", f"{state} (#{item.number})")
    return state


def _ending(item: _Item, state: str, closed: str | None) -> dict[str, Any]:
    """A ticket's properties that tell how it stands, and of what type it is."""
    reason = item.text("statereason").lower().replace("_", " ")
    if reason in ("", "completed"):
        labelled = (ending for ending, label in _ENDING_LABELS.items() if any(map(label.fullmatch, item.labels)))
        reason = next(labelled, reason)
    # Most repositories set no issue type, and mark their bugs with a label.
    is_bug = any(map(_BUG_LABEL.fullmatch, item.labels))
    return {
        "status": {"open": "open", "closed": "resolved"}.get(state),
        "type": item.text("type", "name") or item.text("issuetype", "name") or ("Bug" if is_bug else None),
        "resolution": reason if state == "closed" else None,
        "resolved": closed if state == "closed" else None,
        "reporter": item.text("user", "login") or item.text("author", "login"),
    }


def _ending_of_pull(item: _Item, state: str, closed: str | None, merged: str | None) -> dict[str, Any]:
    is_merged = state == "merged" or bool(merged) or item.fields.get("merged") is True
    pull = item.fields.get("pullrequest")
    # Older lists of issues say only that a pull request is closed, and not whether it was merged.
    is_told = not isinstance(pull, dict) or "merged_at" in pull
    status = "merged" if is_merged else {"open": "open", "closed": "unmerged" if is_told else "closed"}.get(state)
    return {
        "status": status,
        "merged": merged,
        "closed": closed or merged,
        "draft": bool(item.fields.get("isdraft") or item.fields.get("draft")) or None,
        "labels": item.labels,
        "assignees": [text_in(each, "login") for each in item.listed("assignees")],
    }


def _people(findings: Findings, users: list[Any], place: str) -> Iterator[Claim]:
    for user in users:
        login = text_in(user, "login") or text_in(user)
        is_marked = "Bot" in (text_in(user, "type"), text_in(user, "__typename")) or value_in(user, "is_bot")
        if is_marked or is_bot(login) or _REVIEWING_APP.fullmatch(login):
            findings.skip("bots", login)
        elif login == "ghost":
            findings.skip("accounts that were deleted", place)
        elif login.strip("@"):
            yield add_person(findings, place, name=text_in(user, "name"), handles=[login])
        elif team := text_in(user, "slug"):
            findings.skip("teams that were asked to review", team)


def _link_ticket(findings: Findings, item: _Item, ticket: Claim, project: Claim | None) -> None:
    place = item.place
    if project:
        ticket.link("FOR_PROJECT", project, place)
    for person in _people(findings, item.listed("assignees") or item.listed("assignee"), place):
        ticket.link("ASSIGNED_TO", person, place)
    # To close an issue as a duplicate, or as not planned, is not to resolve it.
    if ticket.properties.get("status") == "resolved" and ticket.properties.get("resolution") in (None, "completed"):
        for person in _people(findings, item.listed("closedby"), place):
            ticket.link("RESOLVED_BY", person, place)
    for name in item.labels:
        ticket.link("ABOUT", findings.topic(name, place), place)
    related = {"blocking": "BLOCKS", "blockedby": "<BLOCKS", "parent": "HAS_PARENT", "subissues": "<HAS_PARENT"}
    for field, step in related.items():
        for other in item.listed(field):
            if number := text_in(other, "number"):
                ticket.link(step.lstrip("<"), item.ticket(number, text_in(other, "url")), place, inward=step[0] == "<")
    if number := _page(item.text("parentissueurl"))[2]:
        ticket.link("HAS_PARENT", item.ticket(number, item.text("parentissueurl")), place)
    for verb, numbers in _BLOCKING.findall(item.prose):
        for number in re.findall(r"\d+", numbers):
            how = f'the text of #{item.number} says "{verb} #{number}"'
            ticket.link("BLOCKS", item.ticket(number), place, inward=verb.lower() != "blocks", inferred=how)


def _link_pull_request(findings: Findings, item: _Item, pull: Claim, project: Claim | None) -> None:
    place = item.place
    if project:
        pull.link("PROPOSED_FOR", project, place)
    authors = item.listed("author") or item.listed("user")
    reviews = _reviews(item, authors)
    verdicts = {text_in(user, "login"): (user, state) for user, state in reviews if state != "COMMENTED"}
    requests = [*item.listed("requestedreviewers"), *item.listed("requestedteams"), *item.listed("reviewrequests")]
    reviewers = [user for user, _ in reviews]
    roles = {
        "OPENED": authors,
        "REVIEWER_OF": [*reviewers, *(value_in(each, "requestedReviewer") or each for each in requests)],
        "REVIEWED": reviewers,
        "APPROVED": [user for user, state in verdicts.values() if state == "APPROVED"],
        "MERGED": item.listed("mergedby"),
    }
    for relationship, users in roles.items():
        for ref in dict.fromkeys(person.ref for person in _people(findings, users, place)):
            pull.link(relationship, ref, place, inward=True)
    if pull.properties.get("status") == "merged":
        _link_fixes(item, pull)


def _reviews(item: _Item, authors: list[Any]) -> list[tuple[Any, str]]:
    """Each one's user and state."""
    own = {text_in(each, "login") for each in authors}
    # An author's reply to a review is listed as a review, and a pending one has not been sent.
    return [
        (user, state)
        for review in item.listed("reviews") or item.listed("reviewdata") or item.listed("latestreviews")
        if (user := value_in(review, "author") or value_in(review, "user")) and text_in(user, "login") not in own
        if (state := text_in(review, "state").upper()) != "PENDING"
    ]


def _link_fixes(item: _Item, pull: Claim) -> None:
    place = item.place
    for other in item.listed("closingissuesreferences"):
        pull.link("FIXES", item.ticket(text_in(other, "number"), text_in(other, "url")), place)
    for words, short, linked, number in _CLOSING.findall(item.prose):
        if not (other := short or linked) or item.remote:
            address = other and f"https://{item.remote.partition('/')[0]}/{other}/issues/{number}"
            pull.link("FIXES", item.ticket(number, address), place, inferred=f'its text says "{words}"')
