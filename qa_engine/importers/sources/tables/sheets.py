"""Reads tables from the sheets of a workbook, or from CSV files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.claims import Findings, Options
from qa_engine.importers.files import stays_inside
from qa_engine.importers.sheets import TEXT_SUFFIXES, WORKBOOK_SUFFIXES, Sheet, read_sheets
from qa_engine.importers.sources.tables.cells import is_decimal_comma, typed_column
from qa_engine.importers.sources.tables.model import SourceTable
from qa_engine.importers.sources.tables.sqlite import MOST_ROWS, check_width, too_many_rows

SUFFIXES = TEXT_SUFFIXES + WORKBOOK_SUFFIXES
_MOST_ROWS_ABOVE_HEADER = 30
_DEFAULT_NAME = re.compile(r"(Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Planilha) ?\d*", re.IGNORECASE)
_TOTALS = ("total", "totals", "grand total", "subtotal", "sum")
_UNIT = re.compile(r"[$€£¥%]|\(\D{1,12}\)|\[\D{1,12}\]|USD|EUR|GBP|kg|km|cm|mm|pcs")

Lines = Sequence[tuple[int, Sequence[Any]]]


def read_tables(path: Path, options: Options, findings: Findings) -> list[SourceTable]:
    tables: list[SourceTable] = []
    for file in _files(path, findings):
        for sheet in _named(read_sheets(file, options.inputs), file):
            if sheet.is_hidden:
                findings.skip("hidden sheets", sheet.shown)
            elif sheet.rows:
                tables.append(_table(sheet, options, findings))
            else:
                findings.skip("empty tables", sheet.shown)
            if sum(len(table.rows) for table in tables) > MOST_ROWS:
                raise too_many_rows(path.name)
    return tables


def _named(sheets: list[Sheet], file: Path) -> list[Sheet]:
    """A workbook's only table goes by the file's name, if nobody has given the sheet one."""
    filled = [x for x in sheets if x.rows and not x.is_hidden]
    is_unnamed = len(filled) == 1 and _DEFAULT_NAME.fullmatch(filled[0].name)
    return [replace(x, name=file.stem) if is_unnamed and x is filled[0] else x for x in sheets]


def _files(path: Path, findings: Findings) -> list[Path]:
    if not path.is_dir():
        if path.suffix.lower() not in SUFFIXES:
            raise InputError(f"{path} is not a SQLite database, a workbook or a CSV file.")
        return [path]
    files = []
    # Office keeps a lock file, "~$name.xlsx", beside a workbook that is open.
    for file in sorted(x for x in path.iterdir() if not x.name.startswith((".", "~$"))):
        if not stays_inside(path, file):
            findings.skip("links that lead out of the folder", file.name)
        elif file.is_file() and file.suffix.lower() in SUFFIXES:
            files.append(file)
        else:
            findings.skip("what is not a CSV file or a workbook", file.name)
    return files


def _filled(cells: Sequence[Any]) -> list[int]:
    return [at for at, cell in enumerate(cells) if str(cell).strip()]


def _header_place(lines: Lines) -> int:
    """A title or a note above the header fills fewer cells than the rows do."""
    widths = [len(_filled(cells)) for _, cells in lines[:_MOST_ROWS_ABOVE_HEADER]]
    return next(at for at, width in enumerate(widths) if 2 * width > max(widths) or not max(widths))


def _header_and_body(sheet: Sheet, findings: Findings) -> tuple[Sequence[Any], list[tuple[int, Sequence[Any]]]]:
    start = _header_place(sheet.rows)
    for line, _ in sheet.rows[:start]:
        findings.skip("lines above a header", f"{sheet.shown}:{line}")
    header_line, header = sheet.rows[start]
    check_width(sheet.shown, len(header))
    body: list[tuple[int, Sequence[Any]]] = []
    for line, cells in sheet.rows[start + 1 :]:
        if any(at >= len(header) for at in _filled(cells)):
            raise InputError(
                f"{sheet.shown}, line {line}: {len(cells)} cells, but the header on line {header_line} has "
                f"{len(header)}. Put quotes around a cell that holds the delimiter."
            )
        if cells == header:
            findings.skip("repeats of a header", f"{sheet.shown}:{line}")
        elif _is_total(cells) and line == sheet.rows[-1][0]:
            findings.skip("rows of totals", f"{sheet.shown}:{line}")
        elif not body and _is_units(cells):
            findings.skip("rows of units below a header", f"{sheet.shown}:{line}")
        elif _filled(cells) == [0] and str(cells[0]).strip() == "```":
            findings.skip("code fences", f"{sheet.shown}:{line}")
        else:
            body.append((line, cells))
    return header, body


def _table(sheet: Sheet, options: Options, findings: Findings) -> SourceTable:
    header, body = _header_and_body(sheet, findings)
    table = SourceTable(sheet.name, sheet.shown, [], [{} for _ in body], [line for line, _ in body])
    has_decimal_commas = any(is_decimal_comma(cell) for _, cells in body for cell in cells)
    for at, title in enumerate(header):
        cells = [cells[at] if at < len(cells) else "" for _, cells in body]
        name = " ".join(str(title).split()) or f"column {at + 1}"
        values = typed_column(cells, f"{sheet.shown}, column {name}", options.date_order, has_decimal_commas)
        if str(title).strip() or any(value is not None for value in values):
            table.columns.append(name if name not in table.columns else f"{name} {at + 1}")
            for row, value in zip(table.rows, values, strict=True):
                if value is not None:
                    row[table.columns[-1]] = value
    return table


def _is_units(cells: Sequence[Any]) -> bool:
    return bool(_filled(cells)) and all(_UNIT.fullmatch(str(cells[at]).strip()) for at in _filled(cells))


def _is_total(cells: Sequence[Any]) -> bool:
    texts = [str(cells[at]).strip(" :").lower() for at in _filled(cells)]
    return len(texts) > 1 and texts[0] in _TOTALS and not any(c.isalpha() for text in texts[1:] for c in text)
