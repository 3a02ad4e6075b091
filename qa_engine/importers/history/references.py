"""The tickets and pull requests that a commit's message names."""

import re

MOST_REFERENCES = 50
CITED_LABELS = ("Ticket", "PullRequest")

# Updates of libraries quote other projects' notes, whose numbers stand in links: [#12](…) and <a …>#12</a>.
_NUMBER = re.compile(r"(?<![\w&/\[>#.-])((?:[\w.-]{1,100}/[\w.-]{1,100})?#|GH-)([1-9]\d{0,6})(?![\w-])")
_LINK = re.compile(r"://[\w.-]{1,100}/([\w.-]{1,100}/[\w.-]{1,100})/(?:issues|pull)/(\d{1,7})\b")
_KEY = re.compile(r"(?<![A-Za-z0-9-])([A-Z][A-Z0-9]{1,9})-([1-9]\d{0,6})(?![A-Za-z0-9]|\.\d)")
_NOT_PROJECTS = frozenset(["AES", "CVE", "CWE", "GH", "GHSA", "GPT", "HTTP", "ISO", "PEP", "RFC", "SHA", "TLS", "UTF"])


def references_in(message: str, own_name: str) -> list[str]:
    """`own_name` is the repository's "owner/name", in lower case.

    >>> references_in("PAY-12: Read UTF-8 (#7), see acme/shop#8 and acme/docs#9", "acme/shop")
    ['#7', '#8', 'acme/docs#9', 'PAY-12']
    """
    found = []
    if "#" in message or "GH-" in message:
        for prefix, number in _NUMBER.findall(message):
            found.append(f"#{number}" if prefix.lower() in ("gh-", f"{own_name}#") else prefix + number)
    if "/issues/" in message or "/pull/" in message:
        found += [f"#{number}" for name, number in _LINK.findall(message) if name.lower() == own_name]
    found += [f"{project}-{number}" for project, number in _KEY.findall(message) if project not in _NOT_PROJECTS]
    return list(dict.fromkeys(found))[:MOST_REFERENCES]


def ticket_references(named: str, commit_url: str) -> list[str]:
    """The references by which an import may know the ticket or pull request that a commit names.

    >>> ticket_references("#7", "https://github.com/Acme/shop/commit/1f")[0]
    'Ticket/github:github.com/acme/shop#7'
    """
    other, is_number, number = named.partition("#")
    if not is_number:
        return [f"Ticket/jira:{named}"]
    host, _, own = commit_url.removeprefix("https://").rpartition("/commit/")[0].partition("/")
    return [f"{label}/github:{host.lower()}/{(other or own).lower()}#{number}" for label in CITED_LABELS]
