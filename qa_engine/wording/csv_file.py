"""Writes any answer as CSV."""

import csv
import io
import unicodedata
from typing import Any

from qa_engine.answer import Answer, Column, Table
from qa_engine.terminal import terminal_safe

# A spreadsheet takes text that starts with one of these for a formula, also in their full-width forms.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def as_csv(answer: Answer) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel garbles accents. An answer with no items gives no bytes."""
    table = answer.table or _as_table(answer)
    if not table.rows:
        return b""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(_as_text(column.name) for column in table.columns)
    writer.writerows([_for_a_spreadsheet(cell) for cell in row] for row in table.rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _as_table(answer: Answer) -> Table:
    cells = {
        "name": [item.name or (item.of.name if item.of else None) for item in answer.answers],
        "value": [item.value for item in answer.answers],
        "strength": [item.strength for item in answer.answers],
    }
    kept = {name: column for name, column in cells.items() if any(cell is not None for cell in column)}
    for key in dict.fromkeys(key for item in answer.answers for key in item.details or ()):
        kept.setdefault(key, [(item.details or {}).get(key) for item in answer.answers])
    return Table([Column(name, "text") for name in kept], [list(row) for row in zip(*kept.values(), strict=True)])


def cell_text(cell: Any, separator: str) -> str:
    if isinstance(cell, list):
        return separator.join(cell_text(part, separator) for part in cell)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


def _for_a_spreadsheet(cell: Any) -> Any:
    return cell if type(cell) in (int, float) else _as_text(cell_text(cell, "; "))


def _as_text(text: str) -> str:
    # Line breaks are quoted; other control characters would reach a terminal that shows the file.
    text = terminal_safe(text, multiline=True)
    is_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_SIGNS) or text.startswith("\t")
    return f"'{text}" if is_formula else text
