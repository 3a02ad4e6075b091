"""What is asked about places as such: which of them to list, which holds a file, which change together."""

from collections.abc import Collection
from typing import Any

from qa_engine.answer import EvidenceEdge
from qa_engine.graph.storage.place_keys import segments_of, spellings
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import name_key
from qa_engine.places import terms
from qa_engine.query.lookup import NODE_COLUMNS, as_text, evidence_node
from qa_engine.query.sets import Matches, merged
from qa_engine.query.statements import Match, Statements
from qa_engine.repositories.history import Moment, meet, proof_of

LARGEST_SHARED_COMMIT = 30  # files; a larger commit is a sweep, and says nothing of what belongs together
_DEEPEST_AREA = 2  # folders
_NEAR = 1_000_000  # added to a distance, so that it comes after those that are worked out here


def holdings(statements: Statements, owners: Matches, kind: str) -> Matches:
    """Packages, and the paths at which an owner's part begins. Rules, only where they match no tracked path."""
    if not owners:
        return {}
    [[rows]] = statements.read(
        f"{statements.anchor(owners)} MATCH (n0)-[r:{kind}]->(n) WHERE r.inherited IS NULL "
        f"RETURN collect([n0._id, r.source, {NODE_COLUMNS}])"
    )
    order = {terms.PROJECT: 1, terms.FOLDER: 2, terms.FILE: 3, terms.RULE: 4}
    found = []
    for owner, source, *columns in sorted(rows, key=lambda row: (row[2], row[0])):
        node = evidence_node(*columns)
        proof = (*owners[owner].proof, EvidenceEdge(owner, kind, node.id, as_text(source)), node)
        found.append(Match(node, proof, None, order.get(node.label, 0)))
    return merged([x for x in found if x.node.label != terms.RULE] or found)


def areas(tenant: Tenant) -> list[str]:
    """The places that say what someone works on: packages, and the upper folders that lie apart from any."""
    returned = "RETURN collect([n._id, n.repository, n.path])"
    [[packages]] = tenant.read(f"MATCH (n:Project) WHERE n.ecosystem IS NOT NULL AND n.path <> '' {returned}")
    [[folders]] = tenant.read(f"MATCH (n:Folder) WHERE size(split(n.path, '/')) <= {_DEEPEST_AREA} {returned}")
    taken = {(repository, "/".join(path.split("/")[:depth])) for _, repository, path in packages for depth in (1, 2)}
    whole = {(repository, path) for _, repository, path in packages}
    free = [x for x in folders if (x[1], x[2]) not in taken and (x[1], x[2].partition("/")[0]) not in whole]
    return [key for key, _, _ in (*packages, *free)]


def nearest(holders: Matches) -> Matches:
    """Of the places that hold something, directly or not, the innermost for each thing."""
    least: dict[Any, int] = {}
    for match in holders.values():
        least[match.proof[0]] = min(match.distance, least.get(match.proof[0], _NEAR))
    return {key: match for key, match in holders.items() if match.distance == least[match.proof[0]]}


def companions(statements: Statements, files: Matches) -> tuple[Matches, dict[str, int]]:
    """Other files, ranked by the commits that they share with these; and how many that is."""
    if not files:
        return {}, {}
    [[rows]] = statements.read(
        f"{statements.anchor(files)} MATCH (c)-[:{terms.CHANGED}]->(n0) WHERE c.files <= {LARGEST_SHARED_COMMIT} "
        f"WITH c, min(n0._id) AS place MATCH (c)-[:{terms.CHANGED}]->(n) WHERE n:{terms.FILE} "
        "WITH n, count(c) AS shared, max(c.sequence + '\\n' + c._id + '\\n' + place) AS last "
        f"RETURN collect([shared, last, {NODE_COLUMNS}])"
    )
    rows = sorted((row for row in rows if row[2] not in files), key=lambda row: (-row[0], row[4], row[2]))
    moments = [Moment(row[1]) for row in rows]
    meet(statements, [key for moment in moments for key in moment.ids])
    found: Matches = {}
    for rank, (row, moment) in enumerate(zip(rows, moments, strict=True), 1):
        node = evidence_node(*row[2:])
        proof = (*files[moment.place].proof, *proof_of(statements, "", moment))
        found[node.id] = Match(node, (*proof, EvidenceEdge(moment.commit, terms.CHANGED, node.id), node), None, rank)
    return found, {row[2]: row[0] for row in rows}


def own_packages(statements: Statements, repositories: Collection[str], *, namesake: bool) -> dict[str, list[str]]:
    """For each repository, what stands for it in a dependency: its package of the same name, or itself and them all."""
    [[rows]] = statements.read(
        f"{statements.anchor(repositories)} MATCH (n:Project) WHERE n.repository = n0.repository "
        "AND n.ecosystem IS NOT NULL RETURN collect([n0._id, n0.name, n._id, n.name, n.aliases, coalesce(n.path, '')])"
    )
    found: dict[str, list[str]] = {key: [key] for key in repositories}
    namesakes: dict[str, tuple[str, str]] = {}
    for repository, called, key, name, aliases, path in sorted(rows, key=lambda row: row[2]):
        found[repository].append(key)
        ends = {name_key(end) for x in spellings(terms.PROJECT, name, aliases or [], "") for end in segments_of(x)[-1:]}
        if namesake and name_key(called) in ends:
            namesakes[repository] = min(namesakes.get(repository, (path, key)), (path, key))
    return found | {repository: [key] for repository, (_, key) in namesakes.items()}
