"""The ownership rules that speak of a path which no file or folder has."""

from typing import NamedTuple

from qa_engine.graph.paths import owning_rules
from qa_engine.graph.tenant import Tenant

# A tenant of format 1 keeps its rules as projects until its next import.
_PATTERNS = " UNION ALL ".join(
    f"MATCH (n:{label}) WHERE n.pattern IS NOT NULL RETURN collect([n._id, n.pattern, n.repository]) AS found"
    for label in ("Rule", "Project")
)
_CHECKOUTS = "MATCH (n:Project) WHERE n.top_level IS NOT NULL RETURN n.repository, n.top_level, n.head IS NOT NULL"


class Decided(NamedTuple):
    path: str  # whole, after its repository's name
    rules: list[str]  # ids


def rules_for(tenant: Tenant, typed: str) -> list[Decided]:
    """One for each path that could be meant. The end of a path is never taken for a new path at the root."""
    if not (rules := tenant.kept(_rules)):
        return []
    path, checkouts = typed.replace("\\", "/").removeprefix("./").strip("/"), tenant.kept(_checkouts)
    written = {pattern.removeprefix("**").strip("/") for pattern, _ in rules.values()}
    is_whole = path in written or any(path.partition("/")[0] in top_level for top_level, _ in checkouts.values())
    endings = [] if is_whole else sorted(x for x in written if x.endswith(f"/{path}") and "*" not in x)
    found = []
    for whole in endings or [typed]:
        by_repository: dict[str, list[str]] = {}
        for key in owning_rules(tenant, whole):
            by_repository.setdefault(rules[key][1], []).append(key)
        for repository, keys in by_repository.items():
            name = repository.partition("#")[0].rpartition("/")[2]
            is_named = bool(endings) or path in written or repository not in checkouts
            if is_named or _could_be_added(path, name, [rules[key][0] for key in keys], *checkouts[repository]):
                found.append(Decided(f"{name}/{whole.removeprefix('./').lstrip('/')}", keys))
    return found


def _rules(tenant: Tenant) -> dict[str, tuple[str, str]]:
    return {key: (pattern, repository) for [rows] in tenant.read(_PATTERNS) for key, pattern, repository in rows}


def _checkouts(tenant: Tenant) -> dict[str, tuple[list[str], bool]]:
    return {name: (top_level, lists_files) for name, top_level, lists_files in tenant.read(_CHECKOUTS)}


def _could_be_added(path: str, repository: str, patterns: list[str], top_level: list[str], lists_files: bool) -> bool:
    """Whether it is the whole path of a file in a folder that exists, or that a rule speaks of."""
    first, *rest = path.removeprefix(f"{repository}/").split("/")
    if not lists_files:
        return bool(rest) or first in top_level
    is_spoken_of = any(first in pattern.split("/") for pattern in patterns)
    return bool(rest) and "." in rest[-1] and (first in top_level or is_spoken_of)
