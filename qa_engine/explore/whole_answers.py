"""Gathers every page of an answer, to sort its table or to save it."""

from collections.abc import Callable
from typing import Any

from qa_engine.answer import Answer, Table
from qa_engine.engine import MAX_LIMIT
from qa_engine.errors import InputError
from qa_engine.naming import fold

MOST_ROWS = 50_000


def whole_answer(ask: Callable[[int, int], Answer]) -> Answer:
    """`ask` takes an offset and a limit."""
    answer = ask(0, MAX_LIMIT)
    if answer.total > MOST_ROWS:
        raise InputError(
            f"This answer has {answer.total:,} rows, and at most {MOST_ROWS:,} can be sorted or saved here. "
            "Narrow the question, or use `qa ask --csv` with `--offset`."
        )
    for offset in range(MAX_LIMIT, answer.total, MAX_LIMIT):
        page = ask(offset, MAX_LIMIT)
        answer.answers += page.answers
        if answer.table and page.table:
            answer.table.rows += page.table.rows
            answer.table.evidence += page.table.evidence
    return answer


def sorted_table(table: Table, column: int, *, descending: bool) -> Table:
    """Empty cells come last either way, and rows that tie keep the answer's order."""
    if column >= len(table.columns):
        raise InputError(f"sort: The table has {len(table.columns)} columns, counted from 0.")
    keys = [_key(row[column]) for row in table.rows]
    order = sorted((at for at, key in enumerate(keys) if key), key=keys.__getitem__, reverse=descending)
    order += [at for at, key in enumerate(keys) if not key]
    return Table(
        table.columns, [table.rows[at] for at in order], [table.evidence[at] for at in order if table.evidence]
    )


def _key(cell: Any) -> list[tuple[bool, float, str]]:
    """Numbers come before text, as a column may hold both."""
    parts = cell if isinstance(cell, list) else [] if cell is None else [cell]
    return [(False, part, "") if isinstance(part, int | float) else (True, 0, fold(str(part))) for part in parts]
