"""The cells of a CSV file or of a workbook's sheets. What the rows mean is for others to say."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.files import LARGEST_EXPORT, check_packing, read_bytes
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.markup_sheets import is_markup, markup_sheets
from qa_engine.text import tidied

DELIMITERS = ",;\t|"
TEXT_SUFFIXES = (".csv", ".tsv")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
MOST_CELLS = 50_000_000
_ROWS_A_BYTE = 5  # OpenDocument can repeat one row a million times in a few bytes

_PADDING = " \t\n\u200b\ufeff"
# How a formula that failed is saved as text, in any language: "#REF!", "#¿NOMBRE?", "#ДЕЛ/0!", and "#N/A" with its kin.
_ERROR = re.compile(r"#[¡¿]?[A-ZÀ-ÞĀ-ſА-Я][A-ZÀ-ÞĀ-ſА-Я/0._]*[!?]|#(?:\w[/.]\w\.?|NV|GETTING_DATA)|Err:\d{3}|#{3,}")

Cell = str | int | float | bool | date | datetime


@dataclass(frozen=True)
class Sheet:
    name: str  # a CSV file's is its stem
    shown: str
    rows: list[tuple[int, list[Cell]]]  # those that are not empty, each with its line
    is_hidden: bool = False


def is_workbook(path: Path) -> bool:
    """By its first bytes, as "export.xls" is often text and "people.csv" sometimes a workbook."""
    try:
        with path.open("rb") as file:
            start = file.read(4)
    except OSError:
        return False
    return start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_sheets(path: Path, inputs: Inputs) -> list[Sheet]:
    """An empty cell is "", and so is one that holds a formula's error."""
    if is_workbook(path):
        inputs.use([path])
        return read_workbook(path)
    text = inputs.read(path, path.name)
    if is_markup(text):
        return sheets_of_markup(text, path)
    declared = re.match(r'"?sep=(.)"?\n', text)
    delimiter = declared[1] if declared else max(DELIMITERS, key=lambda each: _regularity(text, each))
    rows = split_rows(text, delimiter, path.name, strict=True, first_line=2 if declared else 1)
    return [Sheet(path.stem, path.name, [(line, list(map(_tidy, cells))) for line, cells in rows])]


def read_workbook(path: Path) -> list[Sheet]:
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    stream = io.BytesIO(read_bytes(path, path.name, LARGEST_EXPORT))
    sheets, most_rows = [], _ROWS_A_BYTE * stream.getbuffer().nbytes
    try:
        if zipfile.is_zipfile(stream):
            with zipfile.ZipFile(stream) as archive:
                check_packing(archive, path)
                if not any(name.startswith(("xl", "content.xml")) for name in archive.namelist()):
                    raise InputError(f"{path.name} is an archive and no workbook. Unpack it, and import the folder.")
        stream.seek(0)
        workbook = CalamineWorkbook.from_filelike(stream)
        for about in workbook.sheets_metadata:
            sheet = workbook.get_sheet_by_name(about.name)
            if sheet.height * sheet.width > MOST_CELLS:
                raise InputError(f"{path.name}: the sheet {about.name} spans more than {MOST_CELLS:,} cells.")
            _, left = sheet.start or (0, 0)
            # One stray cell far down makes a million empty rows.
            used = ((line, row) for line, row in enumerate(sheet.iter_rows(), 1) if row.count("") < len(row))
            rows = dict(islice(used, most_rows + 1))
            if len(rows) > most_rows:
                raise InputError(f"{path.name}: the sheet {about.name} has far more rows than a file of its size can.")
            grid = {line: list(map(_tidy, row)) for line, row in rows.items()}
            for (first, column), (last, _) in sheet.merged_cell_ranges or ():
                _fill_down(grid, first + 1, last + 1, column - left)
            shown = f"{path.name}[{about.name}]" if len(workbook.sheet_names) > 1 else path.name
            sheets.append(Sheet(about.name, shown, _filled(grid.items()), about.visible != SheetVisibleEnum.Visible))
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # A damaged file can make the reader panic, which is no Exception.
        raise InputError(f"{path.name} cannot be read as a workbook: {error}. Is it damaged, or locked?") from None
    return sheets


def sheets_of_markup(text: str, path: Path) -> list[Sheet]:
    found = markup_sheets(text)
    return [
        Sheet(
            name or path.stem,
            f"{path.name}[{name}]" if len(found) > 1 else path.name,
            _filled(enumerate((list(map(_tidy, row)) for row in rows), 1)),
        )
        for name, rows in found.items()
    ]


def _filled(rows: Iterable[tuple[int, list[Cell]]]) -> list[tuple[int, list[Cell]]]:
    return [(line, cells) for line, cells in rows if any(cell != "" for cell in cells)]


def _fill_down(grid: dict[int, list[Cell]], first: int, last: int, column: int) -> None:
    """A cell that is merged down several rows, as a team's often is, holds for each that has anything else in it."""
    if first in grid and 0 <= column < len(grid[first]):
        for _, row in _filled((line, grid[line]) for line in range(first + 1, last + 1) if line in grid):
            row[column] = grid[first][column]


def is_error(cell: str) -> bool:
    return _ERROR.fullmatch(cell) is not None


def split_rows(
    text: str, delimiter: str, shown: str, *, strict: bool, first_line: int = 1
) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(LARGEST_EXPORT)
    ended = False
    spanned: list[str] = []

    def lines() -> Iterator[str]:
        nonlocal ended
        for each in islice(io.StringIO(text), first_line - 1, None):
            spanned.append(each)
            yield each
        ended = True

    reader = csv.reader(lines(), delimiter=delimiter, skipinitialspace=True)
    line = first_line
    for cells in reader:
        # The reader runs out of lines inside a row only when a quote was left open.
        if strict and (ended or (len(spanned) > 1 and _swallows_rows(spanned, delimiter))):
            raise InputError(f"{shown}, line {line}: a quote is opened and never closed.")
        if any(stripped := list(map(_trimmed, cells))):
            yield line, stripped
        line = first_line + reader.line_num
        spanned.clear()


def _swallows_rows(lines: list[str], delimiter: str) -> bool:
    """A stray quote runs on to the next one, which opens a cell and so has no delimiter after it."""
    unpadded = (re.sub(r'" +', '"', line) for line in lines)
    try:
        next(csv.reader(unpadded, delimiter=delimiter, skipinitialspace=True, strict=True))
    except csv.Error:
        return True
    return False


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many of the first rows this delimiter splits alike, and into how many cells."""
    widths = Counter(len(cells) for _, cells in islice(split_rows(text[:1_000_000], delimiter, "", strict=False), 200))
    width, rows = next(iter(widths.most_common(1)), (0, 0))
    return (rows, width) if width > 1 else (0, 0)


def _trimmed(cell: str) -> str:
    """With its accents composed, so that a value which was typed on two systems is one value."""
    return unicodedata.normalize("NFC", cell.strip(_PADDING))


def _tidy(cell: Cell | time | timedelta) -> Cell:
    if isinstance(cell, str):
        text = _trimmed(tidied(cell))
        return "" if is_error(text) else text
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)  # a workbook keeps every number as a float
    return str(cell) if isinstance(cell, time | timedelta) else cell
