"""Draws an answer's table in a terminal, and writes any answer as CSV."""

import csv
import io
import unicodedata
from typing import Any

import click

from qa_engine.answer import Answer, Column, Evidence, Table
from qa_engine.cli.common import terminal_safe

_WIDEST_CELL = 60
_MOST_SOURCES = 2
# A spreadsheet takes text that starts with one of these for a formula, also in their full-width forms.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def table_lines(table: Table) -> list[str]:
    """Numbers stand to the right, and each row ends with where it comes from."""
    header = [_fitted(column.name) for column in table.columns]
    body = [[_fitted(_text(cell, ", ")) for cell in row] for row in table.rows]
    widths = [max(map(_width, cells)) for cells in zip(header, *body, strict=True)]

    def line(cells: list[str]) -> str:
        pads = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        sides = zip(table.columns, cells, pads, strict=True)
        return "  ".join(pad + cell if column.type == "number" else cell + pad for column, cell, pad in sides)

    rows = [f"{line(cells)}{_cited(x)}".rstrip() for cells, x in zip(body, table.evidence, strict=True)]
    return [click.style(line(header).rstrip(), bold=True), "  ".join("─" * width for width in widths), *rows]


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


def _text(cell: Any, separator: str) -> str:
    if isinstance(cell, list):
        return separator.join(_text(part, separator) for part in cell)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return "" if cell is None else str(cell)


def _for_a_spreadsheet(cell: Any) -> Any:
    return cell if type(cell) in (int, float) else _as_text(_text(cell, "; "))


def _as_text(text: str) -> str:
    # Line breaks are quoted; other control characters would reach a terminal that shows the file.
    text = terminal_safe(text, multiline=True)
    is_formula = unicodedata.normalize("NFKC", text).lstrip().startswith(_FORMULA_SIGNS) or text.startswith("\t")
    return f"'{text}" if is_formula else text


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(x) else 2 if unicodedata.east_asian_width(x) in "WF" else 1 for x in text)


def _fitted(text: str) -> str:
    text = terminal_safe(text)
    return text if len(text) <= _WIDEST_CELL else text[: _WIDEST_CELL - 1] + "…"


def _cited(evidence: Evidence) -> str:
    places = [node.source for node in evidence.nodes] + [edge.source for edge in evidence.edges]
    sources = list(dict.fromkeys(filter(None, places)))
    more = f", and {len(sources) - _MOST_SOURCES} more" if len(sources) > _MOST_SOURCES else ""
    return (
        "  " + click.style(terminal_safe(f"[{', '.join(sources[:_MOST_SOURCES])}{more}]"), dim=True) if sources else ""
    )
