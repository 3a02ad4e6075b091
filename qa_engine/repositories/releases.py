"""Which commits a release brought, and which releases are a package's."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from qa_engine.answer import EvidenceEdge
from qa_engine.graph.storage.place_keys import segments_of, spellings
from qa_engine.naming import name_key
from qa_engine.places import terms
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.query.sets import Matches
from qa_engine.query.statements import Match, Statements

_VERSION = re.compile(r"(?:^|[-_@/])v?\d+(?:\.\d|$)")
_NUMBERS = re.compile(r"\d{1,18}(?:\.\d{1,18})*")


def principal_tags(statements: Statements, releases: Matches) -> Matches:
    """A commit may have many tags, and only the plainest has the commits that they released."""
    if not releases:
        return {}
    rows = statements.read(
        f"{statements.anchor(releases)} MATCH (n:Release) WHERE n.commit = n0.commit AND n.principal "
        f"AND n.repository = n0.repository RETURN n0._id, {NODE_COLUMNS} ORDER BY n._id"
    )
    found = ((releases[key], evidence_node(*columns)) for key, *columns in rows)
    return {node.id: Match(node, (*asked.proof, node)) for asked, node in found}


def commits_beside(statements: Statements, releases: Matches, *, after: bool) -> Matches:
    """The commits that a release or an earlier one holds; or with `after`, the repository's others."""
    if len(releases) != 1:
        return {}
    side = "r IS NULL OR r.position > n0.position" if after else "r.position <= n0.position"
    [[rows]] = statements.read(
        f"{statements.anchor(releases)} MATCH (n:Commit) WHERE n.repository = n0.repository "
        f"OPTIONAL MATCH (n)-[:{terms.RELEASED_IN}]->(r) WITH n0, n, r WHERE {side} "
        f"RETURN collect([{NODE_COLUMNS}])"
    )
    [release] = releases.values()
    return {x.id: Match(x, (*release.proof, x)) for x in (evidence_node(*row) for row in sorted(rows))}


class _Tag(NamedTuple):
    """It sorts by version, and then in time."""

    numbers: tuple[int, ...]
    is_final: bool
    sequence: str
    id: str
    prefix: str
    commit: str


def neighbours(statements: Statements, releases: Matches, *, earlier: bool) -> Matches:
    """The release just before each, or just after, among the tags of its series."""
    if not releases:
        return {}
    rows = statements.read(
        f"{statements.anchor(releases)} MATCH (r:Project)-[:{terms.HAS_RELEASE}]->(n0) WITH n0, r "
        f"MATCH (r)-[:{terms.HAS_RELEASE}]->(n) "
        "RETURN n0._id, r._id, collect([n._id, n.name, coalesce(n.prerelease, false), n.sequence, n.commit])"
    )
    found: Matches = {}
    for key, repository, columns in sorted(rows, key=lambda row: row[:2]):
        tags = {row[0]: _tag(*row) for row in columns}
        if other := _neighbour(tags[key], tags.values(), earlier=earlier):
            nodes = statements.tenant.names.nodes([repository, other.id])
            edges = (EvidenceEdge(repository, terms.HAS_RELEASE, end) for end in (key, other.id))
            found[other.id] = Match(nodes[other.id], (*releases[key].proof, nodes[repository], *edges, nodes[other.id]))
    return found


def _tag(node_id: str, name: str, is_prerelease: bool, sequence: str | None, commit: str) -> _Tag:
    prefix = _prefix_of(name)
    version = _NUMBERS.search(name, len(prefix))
    numbers = tuple(map(int, version[0].split("."))) if version else ()
    return _Tag(numbers, not is_prerelease, sequence or "", node_id, prefix, commit)


def _neighbour(own: _Tag, tags: Iterable[_Tag], *, earlier: bool) -> _Tag | None:
    """It is on that side both by version and in time, which a patch to an older line is not.

    Only a prerelease has another as its neighbour.
    """
    series = [x for x in tags if x.prefix == own.prefix and x.commit != own.commit and (x.is_final or not own.is_final)]
    if earlier:
        return max((x for x in series if x < own and x.sequence < own.sequence), default=None)
    return min((x for x in series if x > own and x.sequence > own.sequence), default=None)


def releases_of_packages(statements: Statements, packages: Matches) -> Matches:
    """The tags that start with a package's name or folder; for one at the root, also with nothing."""
    if not packages:
        return {}
    rows = statements.read(
        f"{statements.anchor(packages)} MATCH (r:Project)-[:{terms.HAS_RELEASE}]->(n) "
        "WHERE r.repository = n0.repository WITH n0, r, collect(n._id) AS ids, collect(n.name) AS tags "
        "RETURN n0._id, r._id, n0.name, n0.aliases, coalesce(n0.path, ''), ids, tags"
    )
    own = []
    for key, repository, name, aliases, path, ids, tags in rows:
        prefixes = list(map(_prefix_of, tags))
        fitting = _prefixes_of_a_package(set(prefixes), spellings(terms.PROJECT, name, aliases or [], path), path)
        own += [(release, key, repository) for release, x in zip(ids, prefixes, strict=True) if x in fitting]
    nodes = statements.tenant.names.nodes({key for row in own for key in row})
    found: Matches = {}
    for release, key, repository in sorted(own):
        edge = EvidenceEdge(repository, terms.HAS_RELEASE, release)
        found[release] = Match(nodes[release], (*packages[key].proof, nodes[repository], edge, nodes[release]))
    return found


def _prefixes_of_a_package(prefixes: set[str], names: list[str], path: str) -> set[str]:
    keys = {name_key(x) for name in names for x in (name, *segments_of(name)[-1:])} | (set() if path else {""})
    # A tag may also start with the package's top folder: python-acme-mail-v1.0 for python/acme-mail.
    top = f"{path.partition('/')[0]}-"
    return {x for x in prefixes if name_key(x) in keys or name_key(x.removeprefix(top)) in keys}


def _prefix_of(tag: str) -> str:
    """
    >>> _prefix_of("sdk/log/v0.3.0"), _prefix_of("@acme/s3-client@1.2.0-rc.1"), _prefix_of("v2")
    ('sdk/log', '@acme/s3-client', '')
    """
    version = _VERSION.search(tag)
    return tag[: version.start()] if version else tag
