"""Dependencies by their kind, and the versions that manifests require."""

from collections import Counter
from collections.abc import Collection

from qa_engine.answer import EvidenceEdge
from qa_engine.places import terms
from qa_engine.query.lookup import NODE_COLUMNS, as_text, evidence_node
from qa_engine.query.rows import MOST_COUNTED_IN_EVIDENCE, Row
from qa_engine.query.sets import Matches, merged
from qa_engine.query.statements import Match, Statements

_NEEDS = f"{terms.DEPENDS_ON}|{terms.TARGETS}|{terms.NEEDS_INDIRECTLY}"


def of_kinds(statements: Statements, ends: Matches, kinds: Collection[str], *, dependents: bool) -> Matches:
    """What these packages require directly in one of these ways; or with `dependents`, what requires them so."""
    if not ends:
        return {}
    arrow = f"<-[r:{terms.DEPENDS_ON}]-" if dependents else f"-[r:{terms.DEPENDS_ON}]->"
    [[rows]] = statements.read(
        f"{statements.anchor(ends)} MATCH (n0){arrow}(n) "
        f"RETURN collect([n0._id, coalesce(r.kinds, [r.kind]), r.source, r.version, {NODE_COLUMNS}])"
    )
    found = []
    for key, ways, source, version, *columns in sorted(rows, key=lambda row: (row[4], row[0])):
        if kind := next((way for way in ways if way in kinds), None):
            node = evidence_node(*columns)
            start, end = (node.id, key) if dependents else (key, node.id)
            edge = EvidenceEdge(start, terms.DEPENDS_ON, end, as_text(source), kind=kind, version=as_text(version))
            found.append(Match(node, (*ends[key].proof, edge, node)))
    return merged(found)


def required_versions(statements: Statements, used: Matches, users: Collection[str] | None) -> list[Row]:
    """Each version once: that of a repository's root first, and then the most common."""
    if not used:
        return []
    [[rows]] = statements.read(
        f"{statements.anchor(used)} MATCH (n0)<-[r:{_NEEDS}]-(n) WHERE r.version IS NOT NULL "
        "RETURN collect([n0._id, toString(r.version), type(r), r.source, r.kind, coalesce(n.path, ''), "
        f"{NODE_COLUMNS}])"
    )
    rows = sorted((row for row in rows if users is None or row[6] in users), key=lambda row: (row[5], row[6]))
    rows = [row for row in rows if row[2] != terms.NEEDS_INDIRECTLY] or rows
    counts = Counter((key, version) for key, version, *_ in rows)
    at_root = {(row[0], row[1]) for row in rows if not row[5]}
    found = {
        (key, version): Row(used[key].node, used[key].proof, version, details={"required_by": count})
        for (key, version), count in sorted(counts.items(), key=lambda x: (x[0] not in at_root, -x[1], x[0]))
    }
    for key, version, edge_type, source, kind, _, *columns in rows:
        row, user = found[key, version], evidence_node(*columns)
        if len(row.proof) < 2 * MOST_COUNTED_IN_EVIDENCE:
            row.proof += (EvidenceEdge(user.id, edge_type, key, as_text(source), kind=kind, version=version), user)
    return list(found.values())
