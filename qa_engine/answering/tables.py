"""The answer to a question about rows and columns."""

from collections.abc import Iterator, Sequence

from qa_engine.answer import Answer, Column, Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.answer import Table as ShownTable
from qa_engine.answering.setting import Setting
from qa_engine.forms.table import Field, Selection, Table, end_of, type_of
from qa_engine.query.statements import Statements
from qa_engine.query.table import Line, Sheet, run_table
from qa_engine.query.table_rows import Doubt
from qa_engine.query.table_statements import Proof
from qa_engine.wording.table import TableReader

_MOST_READINGS = 8


def answer_table(setting: Setting, question: str, readings: Sequence[Table], limit: int, offset: int = 0) -> Answer:
    """Readings that tie are all run. Where the words can be put together in two ways and one finds nothing, the
    other is meant."""
    reader = TableReader(setting.links)
    runs = [(x, Statements(setting.tenant, setting.info.schema)) for x in readings[:_MOST_READINGS]]
    try:
        sheets = [(table, statements, run_table(table, statements, offset + limit)) for table, statements in runs]
    except Doubt as doubt:
        return Answer(
            question=question, status="not_understood", text=str(doubt), reading=reader.reading(runs[0][0].of)
        )
    found = [x for x in sheets if x[2].lines] or sheets[:1]
    if len({sheet.signature() for _, _, sheet in found}) > 1 or len(readings) > _MOST_READINGS:
        return Answer(
            question=question,
            status="ambiguous",
            text="That can be read in several ways, which have different answers. Say whose each column is.",
            reading="; or ".join(dict.fromkeys(reader.reading(table.of) for table, _, _ in found)),
        )
    table, statements, sheet = found[0]
    answer = _found(question, table.of, sheet, offset, reader)
    answer.cypher, answer.parameters = ";\n".join(statements.texts), statements.parameters
    return answer


def _found(question: str, selection: Selection, sheet: Sheet, offset: int, reader: TableReader) -> Answer:
    lines, kind = sheet.lines[offset:], selection.rows.kind
    titles = [reader.measure(column, kind) for column in selection.columns]
    evidence = [_evidence(line.proof) for line in lines]
    items = [x for line, proof in zip(lines, evidence, strict=True) for x in _items(selection, line, proof)]
    firsts = {item.id: item for item in reversed(items)}
    items = [item for item in items if item.id is None or firsts[item.id] is item]
    rows = [[cell.value for cell in line.cells] for line in lines]
    answer = Answer(
        question=question,
        status="answered" if items else "no_evidence",
        text=reader.text(selection, rows if items else [], sheet.total, sheet.left_out),
        reading=reader.reading(selection),
        answers=items,
        total=sheet.total if items else 0,
        offset=offset,
    )
    if items and (len(titles) > 1 or any(None in row for row in rows)):
        columns = [Column(title, _type(selection, at)) for at, title in enumerate(titles)]
        answer.table = ShownTable(columns, rows, evidence)
        if _lacks_its_subject(selection):
            columns.insert(0, Column(reader.noun(kind, many=False), "node"))
            for row, line in zip(rows, lines, strict=True):
                row.insert(0, line.subject.name if line.subject else None)
    return answer


def _type(selection: Selection, at: int) -> str:
    column = selection.columns[at]
    if isinstance(column, Field) and column.key is None and end_of(column.path, selection.rows.kind).edge:
        return "text"
    return "text" if type_of(column) == "category" else type_of(column)


def _lacks_its_subject(selection: Selection) -> bool:
    """ "The owner and status of every project" says little without the project."""
    kind = selection.rows.kind
    is_named = any(isinstance(x, Field) and not x.path and x.key in (None, "name") for x in selection.columns)
    return bool(kind.labels) and not (kind.key or is_named or selection.whole or selection.distinct)


def _evidence(proof: Proof) -> Evidence:
    parts = dict.fromkeys(proof)
    return Evidence(
        [x for x in parts if isinstance(x, EvidenceNode)], [x for x in parts if isinstance(x, EvidenceEdge)]
    )


def _items(selection: Selection, line: Line, evidence: Evidence) -> Iterator[Item]:
    """A line's nodes and values. What it is about is the `of`, or the `details`, of its other cells."""
    kind = selection.rows.kind
    is_subject = [isinstance(x, Field) and not x.path and x.key is None for x in selection.columns]
    beside = [cell for cell, own in zip(line.cells, is_subject, strict=True) if not own and cell.value is not None]
    cells = beside if beside and not any(cell.nodes for cell in beside) else line.cells
    details = {kind.key: line.cells[is_subject.index(True)].value} if kind.key and any(is_subject) else None
    for cell in cells:
        if cell.nodes:
            yield from (Item(id=x.id, label=x.label, name=x.name, evidence=evidence) for x in cell.nodes)
        elif cell.value is not None:
            yield Item(value=cell.value, of=cell.of, details=details if cells is beside else None, evidence=evidence)
