"""Turns the rows that will be shown into items, adding what stands behind a strength or a reason."""

from collections import defaultdict
from collections.abc import Sequence

from qa_engine.answer import Evidence, EvidenceEdge, EvidenceNode, Item, Omitted
from qa_engine.forms import Nodes, Step, Stored, Values, WhyReplaced
from qa_engine.graph.writing.grounds import grounds_of
from qa_engine.query.lookup import as_text
from qa_engine.query.rows import ITEM_FIELDS, Result, Row
from qa_engine.query.statements import Proof, RankedEdge, Stage, Statements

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
    if isinstance(result.head, Nodes) and not set(ITEM_FIELDS).isdisjoint(statements.columns):
        _fetch_columns(rows, statements)
    items = [_item(row, more.get(row.node.id, ()) if row.node else ()) for row in rows]
    for item in items:
        item.evidence.omitted = _neighbours_left_out(result, item.id or "")
    return items


def _neighbours_left_out(result: Result, node_id: str) -> list[Omitted]:
    omitted = []
    for group in result.neighbours.get(node_id, ()):
        if left := group.count - len(group.first):
            start, end = (node_id, None) if group.outgoing else (None, node_id)
            omitted.append(Omitted(left, group.first[0].label, start, group.type, end))
    return omitted


def _fetch_columns(rows: Sequence[Row], statements: Statements) -> None:
    lacking = {row.node.id: row for row in rows if row.node and row.columns is None}
    for key, match in statements.paths(lacking, [Stage()]):
        lacking[key].columns = match.columns


def _item(row: Row, more: Proof) -> Item:
    parts = dict.fromkeys(part.edge if isinstance(part, RankedEdge) else part for part in row.proof + more)
    evidence = Evidence(
        [x for x in parts if isinstance(x, EvidenceNode)], [x for x in parts if isinstance(x, EvidenceEdge)]
    )
    if row.value is not None or row.node is None:
        return Item(value=row.value, of=row.node, details=row.details, evidence=evidence)
    item = Item(id=row.node.id, label=row.node.label, name=row.node.name, details=row.details, evidence=evidence)
    if row.columns:
        item.path, item.commit = (as_text(row.columns.get(name)) for name in ITEM_FIELDS)
    if row.ranks:
        item.strength, item.evidence_count = round(row.ranks[0].strength, 4), row.ranks[0].evidence_count
    return item


def _context_of_reasons(result: Result, rows: Sequence[Row], statements: Statements) -> dict[str, Proof]:
    """A decision's project, makers and documents."""
    head, schema = result.head, statements.schema
    match head:
        case WhyReplaced():
            labels = [schema.labels[name] for name in sorted(head.of.labels)]
        case Values(measure=Stored(property=asked)):
            labels = [label for name in sorted(head.of.labels) if (label := schema.labels[name]).why == asked]
        case _:
            return {}
    types = [kind for label in labels for kind in label.why_evidence]
    found: dict[str, Proof] = defaultdict(tuple)
    if types:
        stages = [Stage(), Stage(tuple(Step(kind, True, True) for kind in types))]
        for key, match in statements.paths([row.node.id for row in rows if row.node], stages):
            found[key] += match.proof
    return found


def _grounds(rows: Sequence[Row], statements: Statements) -> dict[str, Proof]:
    """The paths from which each computed rank was worked out."""
    ranked = {rank.edge: row.node.id for row in rows for rank in row.ranks if row.node}
    paths: dict[tuple[str, str, str], list[Proof]] = defaultdict(list)
    for kind in sorted({edge.type for edge in ranked}):
        starts, ends = zip(*((edge.start, edge.end) for edge in ranked if edge.type == kind), strict=True)
        for way in grounds_of(kind, statements.schema):
            stages = [Stage(), *(Stage(tuple(Step(*step) for step in steps)) for steps in way)]
            stages[-1] = Stage(stages[-1].steps, among=tuple(set(ends)))
            for start, match in statements.paths(set(starts), stages):
                paths[start, kind, match.node.id].append(match.proof)
    found: dict[str, Proof] = defaultdict(tuple)
    for edge, key in ranked.items():
        behind = paths[edge.start, edge.type, edge.end][:MOST_ARTIFACTS]
        found[key] += tuple(part for proof in behind for part in proof)
    return found
