"""Turns the rows that will be shown into items, adding what stands behind a strength or a reason."""

from collections import defaultdict
from collections.abc import Sequence

from qa_engine.answer import Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.forms import Step, Stored, Values
from qa_engine.graph.expertise import ARTIFACTS, has_expertise
from qa_engine.query.results import Result, Row
from qa_engine.query.statements import Proof, RankedEdge, Stage, Statements

_EXPERTISE = "KNOWS_ABOUT"
_DIRECT_GROUNDS = ("DECLARES_EXPERTISE", "COMMITTED_TO")
MOST_ARTIFACTS = 50  # behind one strength


def items_of(result: Result, limit: int, statements: Statements, offset: int = 0) -> list[Item]:
    if result.parts:
        items = [item for part in result.parts for item in items_of(part, offset + limit, statements)]
        firsts = {item.id: item for item in reversed(items)}
        return [item for item in items if item.id is None or firsts[item.id] is item][offset : offset + limit]
    rows = result.page(offset, limit)
    more = (
        _grounds(rows, statements) if any(row.ranks for row in rows) else _context_of_reasons(result, rows, statements)
    )
    return [_item(row, more.get(row.node.id, ()) if row.node else ()) for row in rows]


def _item(row: Row, more: Proof) -> Item:
    parts = dict.fromkeys(part.edge if isinstance(part, RankedEdge) else part for part in row.proof + more)
    evidence = Evidence(
        [x for x in parts if isinstance(x, EvidenceNode)], [x for x in parts if isinstance(x, EvidenceEdge)]
    )
    if row.value is not None or row.node is None:
        return Item(value=row.value, of=row.node, details=row.details, evidence=evidence)
    item = Item(id=row.node.id, label=row.node.label, name=row.node.name, details=row.details, evidence=evidence)
    if row.ranks:
        item.strength, item.evidence_count = round(row.ranks[0].strength, 4), row.ranks[0].evidence_count
    return item


def _context_of_reasons(result: Result, rows: Sequence[Row], statements: Statements) -> dict[str, Proof]:
    """A decision's project, makers and documents."""
    head, schema = result.head, statements.schema
    if not (isinstance(head, Values) and isinstance(head.measure, Stored)):
        return {}
    labels = (schema.labels[name] for name in sorted(head.of.labels))
    types = [kind for label in labels if label.why == head.measure.property for kind in label.why_evidence]
    found: dict[str, Proof] = defaultdict(tuple)
    if types:
        stages = [Stage(), Stage(tuple(Step(kind, True, True) for kind in types))]
        for key, match in statements.paths([row.node.id for row in rows if row.node], stages):
            found[key] += match.proof
    return found


def _grounds(rows: Sequence[Row], statements: Statements) -> dict[str, Proof]:
    """The artifacts, declarations and commits from which each strength was computed."""
    schema = statements.schema
    pairs = {
        (x.edge.start, x.edge.end): row.node.id
        for row in rows
        for x in row.ranks
        if row.node and x.edge.type == _EXPERTISE
    }
    if not pairs or not has_expertise(schema):
        return {}
    people, topics = {person for person, _ in pairs}, {topic for _, topic in pairs}
    made = tuple(Step(x.relationship, True, True) for x in ARTIFACTS if x.relationship in schema.relationships)
    direct = tuple(Step(kind, True) for kind in _DIRECT_GROUNDS if kind in schema.relationships)
    chains = [[Stage(), Stage(direct, among=tuple(topics))]] if direct else []
    if made and "ABOUT" in schema.relationships:
        chains.append([Stage(), Stage(made), Stage((Step("ABOUT", True),), among=tuple(topics))])
    paths: dict[tuple[str, str], list[Proof]] = defaultdict(list)
    for stages in chains:
        for person, match in statements.paths(people, stages):
            paths[person, match.node.id].append(match.proof)
    found: dict[str, Proof] = defaultdict(tuple)
    for pair, key in pairs.items():
        found[key] += tuple(part for proof in paths[pair][:MOST_ARTIFACTS] for part in proof)
    return found
