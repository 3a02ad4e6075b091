"""Which ownership rules decide a path, tracked or not. Its owners OWN a rule.

A rule is a Rule node, or a Project with a `pattern` in a tenant that was imported before there were Rule nodes.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from qa_engine.graph.tenant import Tenant

# Stands for "any file directly in this folder": only a bare wildcard matches it.
_ANY_FILE = "\0"
_ANY_FOLDERS = "**"

# One row however many rules there are, as a server may cap rows.
_RULE_COLUMNS = """coalesce(n.scope, n.repository), n.dialect, n.governs, n._id, n.pattern, n.line,
coalesce(n.section, ''), n.dialect = 'gitlab'"""
_RULES = " UNION ALL ".join(
    f"MATCH (n:{label}) WHERE n.pattern IS NOT NULL AND n.repository IS NOT NULL "
    f"RETURN collect([{_RULE_COLUMNS}]) AS rules"
    for label in ("Rule", "Project")
)
_REPOSITORIES = """MATCH (n:Project) WHERE n.top_level IS NOT NULL AND coalesce(n.scope, n.repository) IN $repositories
RETURN coalesce(n.scope, n.repository), n.top_level"""


class Rule(NamedTuple):
    id: str
    pattern: str
    line: int
    section: str
    gitlab: bool


def owning_rules(tenant: Tenant, path: str) -> list[str]:
    """The ids of the rules that decide a file or folder.

    That is the last CODEOWNERS rule that matches, for GitLab one a section, or else the nearest OWNERS file.
    """
    codeowners: dict[str, list[Rule]] = defaultdict(list)
    owners_files: dict[str, dict[str, str]] = defaultdict(dict)
    for repository, dialect, governs, *rule in tenant.kept(_rules):
        if dialect != "owners":
            codeowners[repository].append(Rule(*rule))
        elif governs is not None:
            owners_files[repository][governs] = rule[0]
    parts = [part for part in path.replace("\\", "/").split("/") if part not in ("", ".")]
    repositories = sorted({*codeowners, *owners_files})
    if not repositories or not parts or ".." in parts:
        return []
    found: list[str] = []
    for repository, inner in _repositories_meant(tenant, repositories, parts).items():
        rules = sorted(codeowners[repository], key=lambda rule: rule.line)
        is_folder = path.endswith("/") or any(_names_as_folder(rule.pattern, inner) for rule in rules)
        above = [folder for folder in owners_files[repository] if ("/".join(inner) + "/").startswith(folder)]
        nearest = [owners_files[repository][max(above, key=len)]] if above else []
        found += [rule.id for rule in deciding_rules(rules, inner, is_folder=is_folder)] or nearest
    return found


def _rules(tenant: Tenant) -> list[list[Any]]:
    return [row for [rows] in tenant.read(_RULES) for row in rows]


def deciding_rules(rules: Iterable[Rule], parts: Sequence[str], *, is_folder: bool = False) -> list[Rule]:
    """`rules` are those of one file, in its order."""
    wanted = [*parts, _ANY_FILE] if is_folder else parts
    last: dict[str, Rule] = {}
    for rule in rules:
        section = rule.section.casefold()
        excluded = section in last and is_exclusion(last[section])
        if not excluded and _matches(_segments(rule.pattern, rule.gitlab), wanted):
            last[section] = rule
    return list(last.values())


def is_exclusion(rule: Rule) -> bool:
    """GitLab's `!path` leaves a path unowned in its section, whatever follows."""
    return rule.gitlab and rule.pattern.startswith("!")


def _repositories_meant(tenant: Tenant, repositories: list[str], parts: list[str]) -> dict[str, list[str]]:
    """Every repository's `*` matches any path, so the path's first part has to choose among them."""
    # A repository is stored as "host/owner/name", or as "name#digest" if it has no remote.
    named = [each for each in repositories if each.partition("#")[0].rpartition("/")[2] == parts[0].lower()]
    if len(repositories) == 1 and not named:
        return {repositories[0]: parts}
    top_level = dict(map(tuple, tenant.read(_REPOSITORIES, {"repositories": repositories})))
    holding = [each for each in repositories if parts[0] in top_level.get(each, ())]
    # Imported without its history, a repository lists no folders, and may have one of its own name.
    prefixed = [each for each in named if each not in holding and (each in top_level or len(repositories) > 1)]
    if prefixed and len(parts) > 1:
        return dict.fromkeys(prefixed, parts[1:])
    unlisted = [each for each in repositories if each not in top_level]
    return dict.fromkeys(holding or unlisted or repositories, parts)


def _names_as_folder(pattern: str, parts: list[str]) -> bool:
    """People leave out the last slash when they ask about a folder. A rule that spells it out shows that it is one."""
    written = pattern.lstrip("!")
    return written.lstrip("/").startswith("/".join(parts) + "/") or written.removeprefix("**/") == parts[-1] + "/"


@lru_cache(maxsize=20_000)
def _segments(pattern: str, gitlab: bool) -> tuple[str, ...]:
    """The pattern as one glob for each part of a whole path."""
    if gitlab:
        pattern = pattern.removeprefix("!")
    segments = [_glob(part, gitlab) for part in pattern.split("/") if part]
    if not segments:
        return ("*", _ANY_FOLDERS) if gitlab else ()
    if not pattern.startswith("/") and (gitlab or len(segments) == 1):
        segments.insert(0, _ANY_FOLDERS)
    if segments[-1] == _ANY_FOLDERS:
        segments.append("*")
    elif pattern.endswith("/"):
        segments += [_ANY_FOLDERS, "*"]
    elif not gitlab and segments[-1] != "*":
        # On GitHub a name takes in all that is below it, but `docs/*` stops at the files of docs.
        segments.append(_ANY_FOLDERS)
    return tuple(segments)


def _glob(segment: str, gitlab: bool) -> str:
    """In fnmatch's syntax, which has no backslash. Brackets are literal on GitHub."""

    def literal(found: re.Match[str]) -> str:
        character = found[0][-1]
        return f"[{character}]" if character in "*?[" else character

    return re.sub(r"\\." if gitlab else r"\\.|\[", literal, segment)


def _matches(segments: tuple[str, ...], parts: Sequence[str]) -> bool:
    """Tracks every place in the path at once, so that no pattern can make it backtrack."""
    places = {0}
    for segment in segments:
        if segment == _ANY_FOLDERS:
            places = set(range(min(places), len(parts) + 1))
        else:
            places = {at + 1 for at in places if at < len(parts) and _part_matches(parts[at], segment)}
        if not places:
            return False
    return len(parts) in places


def _part_matches(part: str, segment: str) -> bool:
    if part == _ANY_FILE:
        return not segment.strip("*")
    if "*" in segment or "?" in segment or "[" in segment:
        return fnmatchcase(part, segment)
    return part == segment
