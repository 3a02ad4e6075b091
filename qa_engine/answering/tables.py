"""The answer to a question about rows and columns."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from qa_engine.answer import Answer, Column, Evidence, EvidenceEdge, EvidenceNode, Item
from qa_engine.answer import Table as ShownTable
from qa_engine.answering.conversation import MOST_ITEMS
from qa_engine.answering.setting import Setting
from qa_engine.answering.table_runs import MOST_READINGS, Run, compared, is_stored
from qa_engine.forms.table import (
    Field,
    Measure,
    Selection,
    Table,
    end_of,
    type_of,
)
from qa_engine.planner.planner import Plan
from qa_engine.planner.tables import doubts
from qa_engine.planner.tables.choice import MEANING, is_misread, is_overruled, is_preferred, is_sound
from qa_engine.planner.tables.reader import Readings, read_tables
from qa_engine.planner.tables.words import is_worded
from qa_engine.query.table import Line, Sheet
from qa_engine.query.table_rows import Doubt
from qa_engine.query.table_statements import Proof
from qa_engine.query.table_values import GraphValues
from qa_engine.schema import Schema
from qa_engine.wording.english import listed
from qa_engine.wording.table import TableReader

_MOST_OFFERED = 4
_UNSURE = "I could not read all of that with certainty. Try naming the table and the columns."
_NOT_MEANT = "That is not one of the question's meanings. Ask it without one to see them."


def table_answer(setting: Setting, plan: Plan, page: slice) -> Answer | None:
    """None leaves the question to the general grammar."""
    schema, question = setting.info.schema, plan.lattice.question
    if meaning := MEANING.search(question):
        picked = _as_meant(setting, question[: meaning.start()], int(meaning[1]), meaning[2], page)
        return picked or Answer(question=question, status="not_understood", text=_NOT_MEANT)
    readings = _read(setting, question)
    fallback = Answer(question=question, status="not_understood", text=_UNSURE) if is_misread(plan, schema) else None
    if readings is None:
        return fallback
    overrules = is_overruled(plan, readings.is_unclear)
    strain = readings.cost.strain
    if overrules and readings.doubt > doubts.MOST_DOUBT:
        return _unsure(setting, question, readings)
    if not all(is_stored(x, schema) and is_preferred(x, strain, overrules, plan, schema) for x in readings.tables):
        return fallback
    answer = _answered(setting, question, readings, page) if readings.doubt <= doubts.MOST_DOUBT else None
    gives_way = is_sound(plan) and fallback is None and (is_worded(schema) or not overrules)
    if answer is None:
        # The general grammar says better why it cannot answer in the built-in schema.
        return fallback if gives_way or is_worded(schema) else _unsure(setting, question, readings)
    return None if answer.status == "ambiguous" and gives_way else answer


def _as_meant(setting: Setting, question: str, number: int, words: str, page: slice) -> Answer | None:
    """By the reading that the asker picked, which leaves no doubt."""
    readings = _read(setting, question)
    if readings is None or not 0 < number <= len(readings.choices):
        return None
    table = readings.choices[number - 1]
    if TableReader(setting.links).reading(table.of) != words or not is_stored(table, setting.info.schema):
        return None
    return _answered(setting, question, replace(readings, tables=[table], rivals=[], near=[]), page, is_picked=True)


def _suggested(question: str, readings: Readings, tables: Iterable[Table], reader: TableReader) -> list[str]:
    return [f"{question} Meaning {readings.choices.index(x) + 1}: {reader.reading(x.of)}." for x in tables]


def _unsure(setting: Setting, question: str, readings: Readings) -> Answer:
    offered = _suggested(question, readings, readings.tables[:_MOST_OFFERED], TableReader(setting.links))
    return Answer(question=question, status="not_understood", text=_UNSURE, suggestions=offered)


def table_explanation(setting: Setting, question: str) -> dict[str, list[str]]:
    """For `--explain`: the table grammar's cheapest readings, and the liberties that they take."""
    readings = _read(setting, question)
    if readings is None:
        return {}
    reader, reasons = TableReader(setting.links), dict.fromkeys(x.what for x in readings.cost.reasons)
    why = f"cost {readings.cost.strain}: {'; '.join(reasons)}" if reasons else "cost 0"
    return {"readings": [f"as a table: {reader.reading(x.of)} ({why})" for x in readings.tables[:MOST_READINGS]]}


def _read(setting: Setting, question: str) -> Readings | None:
    index = GraphValues(setting.tenant, setting.index, setting.info.values)
    return read_tables(question, setting.info.schema, index, setting.today, setting.referents)


def _answered(
    setting: Setting, question: str, readings: Readings, page: slice, is_picked: bool = False
) -> Answer | None:
    """None, if what was found leaves too much doubt."""
    reader = TableReader(setting.links)
    try:
        best, others = compared(setting, readings, page.stop)
    except Doubt as doubt:
        reading = reader.reading(readings.tables[0].of)
        return Answer(question=question, status="not_understood", text=str(doubt), reading=reading)
    if len(readings.tables) > MOST_READINGS:
        return None
    if others:
        tables = [x.table for x in (best, *others)]
        return Answer(
            question=question,
            status="ambiguous",
            text="That can be read in several ways, which have different answers.",
            reading="; or ".join(dict.fromkeys(reader.reading(x.of) for x in tables)),
            suggestions=_suggested(question, readings, dict.fromkeys(tables), reader),
            used_context=readings.points_back,
        )
    answer = _found(question, best.table.of, best.sheet, page.start, reader)
    may_deny = is_picked or readings.doubt + doubts.doubt_of_nothing(best.table) <= doubts.MOST_DOUBT
    if answer.status == "no_evidence" and not may_deny:
        return None
    answer.cypher, answer.parameters = ";\n".join(best.statements.texts), best.statements.parameters
    pointed = [x.node.id for group in setting.referents.get("they", ()) for x in group if readings.points_back]
    answer.context = {"items": _subjects(best) or pointed}
    answer.used_context = readings.points_back
    if readings.corrected:
        slips = listed([f"“{typed}” as “{meant}”" for typed, meant in readings.corrected])
        answer.reading += f" (taking {slips})"
    return answer


def _subjects(run: Run) -> list[str]:
    """What "they" stands for in the next question, which must not be only some of them."""
    lines = run.sheet.lines
    is_whole = len(lines) == run.sheet.total and not run.table.of.distinct
    ids = dict.fromkeys(line.subject.id for line in lines if line.subject)
    return list(ids) if is_whole and len(ids) <= MOST_ITEMS else []


def _found(question: str, selection: Selection, sheet: Sheet, offset: int, reader: TableReader) -> Answer:
    lines = sheet.lines[offset:]
    evidence = [_evidence(line.proof) for line in lines]
    items = [x for line, proof in zip(lines, evidence, strict=True) for x in _items(selection, line, proof, reader)]
    firsts = {item.id: item for item in reversed(items)}
    items = [item for item in items if item.id is None or firsts[item.id] is item]
    rows = [[cell.value for cell in line.cells] for line in lines] if items else []
    answer = Answer(
        question=question,
        status="answered" if items else "no_evidence",
        text=reader.text(selection, rows, sheet.total, sheet.left_out),
        reading=reader.reading(selection),
        answers=items,
        total=sheet.total if items else 0,
        offset=offset,
    )
    if any(len(row) > 1 or None in row for row in rows):
        answer.table = _table(selection, lines, evidence, reader)
    return answer


def _table(selection: Selection, lines: Sequence[Line], evidence: list[Evidence], reader: TableReader) -> ShownTable:
    kind = selection.rows.kind
    columns = [Column(reader.measure(x, kind), _type(selection, x, reader.schema)) for x in selection.columns]
    rows = [[cell.value for cell in line.cells] for line in lines]
    if _lacks_its_subject(selection):
        columns.insert(0, Column(reader.noun(kind, many=False), "node"))
        rows = [[line.subject.name if line.subject else None, *row] for row, line in zip(rows, lines, strict=True)]
    return ShownTable(columns, rows, evidence)


def _type(selection: Selection, column: Measure, schema: Schema) -> str:
    kind = selection.rows.kind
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


def _items(selection: Selection, line: Line, evidence: Evidence, reader: TableReader) -> Iterator[Item]:
    """A line's nodes and values. What it is about is the `of`, or the `details`, of its other cells."""
    kind = selection.rows.kind
    is_subject = [isinstance(x, Field) and not x.path and x.key is None for x in selection.columns]
    beside = [cell for cell, own in zip(line.cells, is_subject, strict=True) if not own and cell.value is not None]
    cells = beside if beside and not any(cell.nodes for cell in beside) else line.cells
    details = {reader.measure(x, kind): value for x, value in line.grounds.items()}
    if kind.key and any(is_subject) and cells is beside:
        details[kind.key] = line.cells[is_subject.index(True)].value
    for cell in cells:
        if cell.nodes:
            yield from (
                Item(id=x.id, label=x.label, name=x.name, details=details or None, evidence=evidence)
                for x in cell.nodes
            )
        elif cell.value is not None:
            yield Item(value=cell.value, of=cell.of, details=details or None, evidence=evidence)
