"""Draws an answer's table in a terminal."""

import unicodedata

import click

from qa_engine.answer import Evidence, Table
from qa_engine.terminal import terminal_safe
from qa_engine.wording.csv_file import cell_text

_WIDEST_CELL = 60
_MOST_SOURCES = 2


def table_lines(table: Table) -> list[str]:
    """Numbers stand to the right, and each row ends with where it comes from."""
    header = [_fitted(column.name) for column in table.columns]
    body = [[_fitted(cell_text(cell, ", ")) for cell in row] for row in table.rows]
    widths = [max(map(_width, cells)) for cells in zip(header, *body, strict=True)]

    def line(cells: list[str]) -> str:
        pads = [" " * (width - _width(cell)) for cell, width in zip(cells, widths, strict=True)]
        sides = zip(table.columns, cells, pads, strict=True)
        return "  ".join(pad + cell if column.type == "number" else cell + pad for column, cell, pad in sides)

    rows = [f"{line(cells)}{_cited(x)}".rstrip() for cells, x in zip(body, table.evidence, strict=True)]
    return [click.style(line(header).rstrip(), bold=True), "  ".join("─" * width for width in widths), *rows]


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
