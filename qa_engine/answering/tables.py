"""The answer to a question about rows and columns."""

from collections.abc import Iterator

from qa_engine.answer import Answer, Column, Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.answer import Table as ShownTable
from qa_engine.answering.setting import Setting
from qa_engine.forms.table import Field, Kind, Leg, Selection, Table, end_of, parts, type_of
from qa_engine.planner.planner import Plan
from qa_engine.planner.tables.choice import is_misread, is_preferred, is_sound
from qa_engine.planner.tables.reader import Readings, read_tables
from qa_engine.planner.tables.words import is_worded
from qa_engine.query.statements import Statements
from qa_engine.query.table import Line, Sheet, run_table
from qa_engine.query.table_rows import Doubt
from qa_engine.query.table_statements import Proof
from qa_engine.query.table_values import GraphValues
from qa_engine.schema import Schema
from qa_engine.wording.english import listed
from qa_engine.wording.table import TableReader

_MOST_READINGS = 8
_UNSURE = "I could not read all of that with certainty. Try naming the table and the columns."
_OF_REPOSITORIES = ("File", "Folder", "Commit", "Release", "Rule", "Library")


def table_answer(setting: Setting, plan: Plan, page: slice) -> Answer | None:
    """None leaves the question to the general grammar, as is one that points back at an earlier answer."""
    schema, question = setting.info.schema, plan.lattice.question
    if any(setting.referents.get(kind) for kind in ("he", "it", "they")):
        return None
    readings, unsure = _read(setting, question), Answer(question=question, status="not_understood", text=_UNSURE)
    if is_worded(schema) and is_misread(plan, schema):
        return unsure
    if readings is None:
        return unsure if is_misread(plan, schema) else None
    if not all(_is_stored(x, schema) and is_preferred(x, readings.cost.strain, plan, schema) for x in readings.tables):
        return None
    answer = _answered(setting, question, readings, page) if readings.is_safe else unsure
    if answer.status == "no_evidence" and not readings.may_deny:
        answer = unsure
    gives_way = is_sound(plan) and (answer is unsure or answer.status == "ambiguous")
    # The general grammar says better why it cannot answer in the built-in schema.
    gives_way = gives_way or (answer is unsure and is_worded(schema))
    return None if gives_way and not is_misread(plan, schema) else answer


def table_explanation(setting: Setting, question: str) -> dict[str, list[str]]:
    """For `--explain`: the table grammar's cheapest readings, and the liberties that they take."""
    readings = _read(setting, question)
    if readings is None:
        return {}
    reader, reasons = TableReader(setting.links), dict.fromkeys(x.what for x in readings.cost.reasons)
    why = f"cost {readings.cost.strain}: {'; '.join(reasons)}" if reasons else "cost 0"
    return {"readings": [f"as a table: {reader.reading(x.of)} ({why})" for x in readings.tables[:_MOST_READINGS]]}


def _read(setting: Setting, question: str) -> Readings | None:
    index = GraphValues(setting.tenant, setting.index, setting.info.values)
    return read_tables(question, setting.info.schema, index, setting.today)


def _is_stored(table: Table, schema: Schema) -> bool:
    """A table's form reads what is stored, and not what is worked out from commits, or hidden beyond a relationship."""
    legs = [x for x in parts(table) if isinstance(x, Leg) and x.step]
    if any(schema.labels[label].hidden for leg in legs for label in leg.end.labels):
        return False
    if not schema.has_repositories:
        return True
    from qa_engine.repositories.evaluation import DERIVED

    labels = {label for leg in legs for label in leg.start.labels | leg.end.labels}
    keys = {x.key for x in parts(table) if isinstance(x, Field | Kind)}
    return keys.isdisjoint(DERIVED) and labels.isdisjoint(_OF_REPOSITORIES)


def _answered(setting: Setting, question: str, readings: Readings, page: slice) -> Answer:
    """Readings that tie are all run. Where the words can be put together in two ways and one finds nothing, the
    other is meant."""
    reader = TableReader(setting.links)
    tables = readings.tables[:_MOST_READINGS]
    runs = [(x, Statements(setting.tenant, setting.info.schema)) for x in (*tables, *readings.rivals)]
    try:
        sheets = [(table, statements, run_table(table, statements, page.stop)) for table, statements in runs]
    except Doubt as doubt:
        return Answer(
            question=question, status="not_understood", text=str(doubt), reading=reader.reading(runs[0][0].of)
        )
    found = ([x for x in sheets[: len(tables)] if x[2].lines] or sheets[:1]) + sheets[len(tables) :]
    if (
        len({sheet.signature(bool(table.of.order)) for table, _, sheet in found}) > 1
        or len(readings.tables) > _MOST_READINGS
    ):
        return Answer(
            question=question,
            status="ambiguous",
            text="That can be read in several ways, which have different answers. The reading lists them.",
            reading="; or ".join(dict.fromkeys(reader.reading(table.of) for table, _, _ in found)),
        )
    table, statements, sheet = found[0]
    answer = _found(question, table.of, sheet, page.start, reader)
    answer.cypher, answer.parameters = ";\n".join(statements.texts), statements.parameters
    if readings.corrected:
        slips = listed([f"“{typed}” as “{meant}”" for typed, meant in readings.corrected])
        answer.reading += f" (taking {slips})"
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
        columns = [Column(title, _type(selection, at, reader.schema)) for at, title in enumerate(titles)]
        answer.table = ShownTable(columns, rows, evidence)
        if _lacks_its_subject(selection):
            columns.insert(0, Column(reader.noun(kind, many=False), "node"))
            for row, line in zip(rows, lines, strict=True):
                row.insert(0, line.subject.name if line.subject else None)
    return answer


def _type(selection: Selection, at: int, schema: Schema) -> str:
    column, kind = selection.columns[at], selection.rows.kind
    if isinstance(column, Field) and column.key is None and end_of(column.path, selection.rows.kind).edge:
        return "text"
    if column == Field() and kind.key:
        spec = schema.relationships[kind.edge].properties if kind.edge else schema.labels[min(kind.labels)].properties
        declared: str = spec[kind.key].type if kind.key in spec else "text"
    else:
        declared = type_of(column)
    return "text" if declared == "category" else declared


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
