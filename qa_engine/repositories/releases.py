"""Which commits a release brought, and which releases are a package's."""

import re

from qa_engine.answer import EvidenceEdge
from qa_engine.graph.storage.place_keys import segments_of, spellings
from qa_engine.naming import name_key
from qa_engine.places import terms
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.query.sets import Matches, with_proof
from qa_engine.query.statements import Match, Statements

_VERSION = re.compile(r"(?:^|[-_@/])v?\d+(?:\.\d|$)")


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


def releases_of_packages(statements: Statements, packages: Matches) -> Matches:
    """The tags that start with a package's name or folder; for one at the root, also with nothing."""
    if not packages:
        return {}
    [[rows]] = statements.read(
        f"{statements.anchor(packages)} MATCH (r:Project)-[:{terms.HAS_RELEASE}]->(n) "
        "WHERE r.repository = n0.repository RETURN collect([n0._id, n0.name, n0.aliases, coalesce(n0.path, ''), "
        f"[r._id, r._label, r.name, r.source, r.url], [{NODE_COLUMNS}]])"
    )
    found: Matches = {}
    for key, name, aliases, path, repository, columns in sorted(rows, key=lambda row: row[5][0]):
        release = evidence_node(*columns)
        names = spellings(terms.PROJECT, name, aliases or [], path)
        prefixes = {name_key(x) for each in names for x in (each, *segments_of(each)[-1:])} | (
            {""} if not path else set()
        )
        prefix = _prefix_of(release.name)
        # A tag may also start with the package's top folder: python-acme-mail-v1.0 for python/acme-mail.
        if {name_key(prefix), name_key(prefix.removeprefix(f"{path.partition('/')[0]}-"))} & prefixes:
            edge = EvidenceEdge(repository[0], terms.HAS_RELEASE, release.id)
            found[release.id] = with_proof(
                Match(release, packages[key].proof), (evidence_node(*repository), edge, release)
            )
    return found


def _prefix_of(tag: str) -> str:
    """
    >>> _prefix_of("sdk/log/v0.3.0"), _prefix_of("@acme/s3-client@1.2.0-rc.1"), _prefix_of("v2")
    ('sdk/log', '@acme/s3-client', '')
    """
    version = _VERSION.search(tag)
    return tag[: version.start()] if version else tag
