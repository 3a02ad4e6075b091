"""Tables as spreadsheets save them: any delimiter, a title above the header, empty rows, headers in any case."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from qa_engine.errors import InputError
from qa_engine.importers.files import LARGEST_EXPORT
from qa_engine.importers.people import is_blank
from qa_engine.naming import name_key

DELIMITERS = ",;\t|"
MOST_ROWS_ABOVE_HEADER = 30

Columns = dict[str, list[int]]  # a field may have several columns, as Jira repeats a header for each value


@dataclass(frozen=True)
class Row:
    line: int
    source: str
    cells: list[str]
    columns: Columns

    def all(self, field: str) -> list[str]:
        return [self.cells[at] for at in self.columns.get(field, ()) if at < len(self.cells) and self.cells[at]]

    def listed(self, field: str) -> list[str]:
        """The values of cells that hold several."""
        items = (item.strip() for cell in self.all(field) for item in re.split(r"[,;|\n]", cell))
        return [item for item in items if not is_blank(item)]

    def __getitem__(self, field: str) -> str:
        return next(iter(self.all(field)), "")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]
    columns: Columns


def header_words(spellings: Mapping[str, str]) -> dict[str, str]:
    """From {field: "one spelling|another"} to the look-up that `find_header` takes."""
    return {name_key(word): field for field, words in spellings.items() for word in words.split("|")}


def whole(cell: str) -> str:
    """An id as it was typed, as pandas writes 12 as "12.0" in a column that has gaps."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell)


def find_header(text: str, words: Mapping[str, str], suffices: Callable[[Columns], bool]) -> Header | None:
    """The row near the top, under any delimiter, that names the most known fields."""
    best: Header | None = None
    for delimiter in DELIMITERS:
        rows = _rows(text[:1_000_000], delimiter, "", strict=False)
        for line, cells in islice(rows, MOST_ROWS_ABOVE_HEADER):
            columns: Columns = {}
            for at, cell in enumerate(cells):
                # A spreadsheet or pandas numbers the repeats of a header: "Labels.1", "Labels_2".
                spelt = name_key(cell[:100])
                if field := words.get(spelt) or words.get(re.sub(r"\d+$", "", spelt)):
                    columns.setdefault(field, []).append(at)
            if suffices(columns) and (best is None or len(columns) > len(best.columns)):
                best = Header(line, delimiter, cells, columns)
    return best


def read_rows(text: str, shown: str, header: Header) -> list[Row]:
    rows: list[Row] = []
    for line, cells in _rows(text, header.delimiter, shown, strict=True, first_line=header.line):
        if cells == header.cells or (cells[0].startswith(("# ", "```")) and not any(cells[1:])):
            continue
        if any(cells[len(header.cells) :]):
            raise InputError(
                f"{shown}, line {line}: {len(cells)} cells, but the header on line {header.line} has "
                f"{len(header.cells)}. Put quotes around a cell that holds {header.delimiter!r}."
            )
        rows.append(Row(line, f"{shown}:{line}", cells, header.columns))
    widths = {len(row.cells) for row in rows[:-1]}
    if len(widths) == 1 and 1 < len(rows[-1].cells) < min(widths) and not text.endswith("\n") and len(rows) > 2:
        raise InputError(f"{shown}, line {rows[-1].line}: the file ends in the middle of a row. Is it cut off?")
    return rows


def plain_rows(text: str, shown: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of a table that has no header."""
    return _rows(text, max(DELIMITERS, key=text.count), shown, strict=True)


def _rows(
    text: str, delimiter: str, shown: str, *, strict: bool, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(LARGEST_EXPORT)
    ended = False

    def lines() -> Iterator[str]:
        nonlocal ended
        yield from islice(io.StringIO(text), first_line - 1, None)
        ended = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    for cells in reader:
        # The reader runs out of lines inside a row only when a quote was left open.
        if ended and strict:
            raise InputError(f"{shown}, line {line}: a quote is opened and never closed.")
        if any(stripped := [cell.strip(" \t\n\u200b\ufeff") for cell in cells]):
            yield line, stripped
        line = first_line + reader.line_num
