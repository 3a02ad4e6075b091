"""Tables with known headers, as people save them: any delimiter, a title above the header, headers in any case."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import Findings
from qa_engine.importers.files import MEGABYTE
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.people import is_blank
from qa_engine.importers.sheets import DELIMITERS, Sheet, is_error, is_workbook, read_workbook, split_rows
from qa_engine.naming import name_key

MOST_ROWS_ABOVE_HEADER = 30

# What stands in a cell for "nothing here", beyond what `is_blank` knows. A pivot table writes "(blank)".
_PLACEHOLDER = re.compile(
    r"[(\[<{*_ -]*(?:blank|empty|leer|vide|vacant|vacancy|unfilled|open (?:role|position|req|headcount)|new hire"
    r"|to be (?:hired|confirmed|determined|decided|announced|assigned|filled)|tb[acdh]|t\.b\.[acdh]\.?|unknown|nobody"
    r"|not (?:applicable|assigned|available|set|known|yet assigned)|no[- ]?(?:one|team|manager|owner|lead|data)"
    r"|none|null|nil|nan|nat|n/a|n\.a\.?|undefined|unassigned|unowned|placeholder|x{3,}|\\n)"
    r"(?: (?:role|position|post))?(?: ?#?\d+| ?\([^()]*\)| [-–—] .*)?[)\]>}*_ .?!-]*",
    re.IGNORECASE,
)

Columns = dict[str, list[int]]  # a field may have several columns, as Jira repeats a header for each value


def is_placeholder(cell: str) -> bool:
    """
    >>> [is_placeholder(each) for each in ("Vacant (2)", "#REF!", "(blank)", "NA", "Na", "Nan", "Nil Gomez")]
    [True, True, True, True, False, False, False]
    """
    if len(cell) > 80 or cell in ("Nan", "Nat", "Nil"):
        return False
    return cell == "NA" or is_blank(cell) or is_error(cell) or _PLACEHOLDER.fullmatch(cell) is not None


@dataclass(frozen=True)
class Row:
    line: int
    source: str
    cells: list[str]
    columns: Columns
    fault: str = ""  # why its cells cannot be matched to the columns

    def check(self) -> None:
        if self.fault:
            raise InputError(self.fault)

    def all(self, field: str) -> list[str]:
        return [self.cells[at] for at in self.columns.get(field, ()) if at < len(self.cells) and self.cells[at]]

    def listed(self, field: str) -> list[str]:
        """The values of cells that hold several."""
        items = (item.strip() for cell in self.all(field) for item in re.split(r"[,;|\n]", cell))
        return [item for item in items if not is_placeholder(item)]

    def __getitem__(self, field: str) -> str:
        return next(iter(self.all(field)), "")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]
    columns: Columns


@dataclass(frozen=True)
class Table:
    """A workbook's sheet, or a text whose delimiter is the one under which its header is understood."""

    name: str
    shown: str
    content: str | Sheet

    def find_header(self, words: Mapping[str, str], suffices: Callable[[Columns], bool]) -> Header | None:
        """The row near the top that names the most known fields."""
        best: Header | None = None
        for delimiter in DELIMITERS if isinstance(self.content, str) else ",":
            for line, cells in islice(self._split(delimiter), MOST_ROWS_ABOVE_HEADER):
                columns: Columns = {}
                for at, cell in enumerate(cells):
                    # A spreadsheet or pandas numbers the repeats of a header: "Labels.1", "Labels_2".
                    spelt = name_key(cell[:100])
                    if field := words.get(spelt) or words.get(re.sub(r"\d+$", "", spelt)):
                        columns.setdefault(field, []).append(at)
                if suffices(columns) and (best is None or len(columns) > len(best.columns)):
                    best = Header(line, delimiter, cells, columns)
        return best

    def rows(self, header: Header, findings: Findings) -> list[Row]:
        """Those below the header. Any other is reported."""
        rows: list[Row] = []
        for line, cells in self._split(header.delimiter):
            if line >= header.line:
                break
            if not cells[0].startswith("sep="):
                findings.skip("rows above the header", f"{self.shown}:{line}")
        for line, cells in islice(self._split(header.delimiter, header), 1, None):
            if cells == header.cells or (cells[0].startswith(("# ", "```")) and not any(cells[1:])):
                findings.skip("comments and repeated headers", f"{self.shown}:{line}")
                continue
            fault = ""
            if any(cells[len(header.cells) :]):
                fault = (
                    f"{self.shown}, line {line}: {len(cells)} cells, but the header on line {header.line} has "
                    f"{len(header.cells)}. Put quotes around a cell that holds {header.delimiter!r}."
                )
            rows.append(Row(line, f"{self.shown}:{line}", cells, header.columns, fault))
        widths = {len(row.cells) for row in rows[:-1]}
        is_open = isinstance(self.content, str) and not self.content.endswith("\n")
        if is_open and len(widths) == 1 and 1 < len(rows[-1].cells) < min(widths) and len(rows) > 2:
            raise InputError(
                f"{self.shown}, line {rows[-1].line}: the file ends in the middle of a row. Is it cut off?"
            )
        return rows

    def _split(self, delimiter: str, header: Header | None = None) -> Iterator[tuple[int, list[str]]]:
        """From the header on, or without one a glance at the top."""
        first = header.line if header else 1
        if isinstance(self.content, Sheet):
            return ((line, list(map(str, cells))) for line, cells in self.content.rows if line >= first)
        text = self.content if header else self.content[:MEGABYTE]
        return split_rows(text, delimiter, self.shown, strict=header is not None, first_line=first)


def read_tables(path: Path, inputs: Inputs) -> list[Table]:
    if not is_workbook(path):
        return [Table(path.stem, path.name, inputs.read(path, path.name))]
    inputs.use([path])
    return [Table(sheet.name, sheet.shown, sheet) for sheet in read_workbook(path) if sheet.rows]


def peek_tables(path: Path, inputs: Inputs) -> list[Table]:
    """Enough of a file to tell its kind."""
    if is_workbook(path):
        return read_tables(path, Inputs())
    text = inputs.peek(path, MEGABYTE)
    is_json = path.suffix.lower() in (".json", ".jsonl") or re.match(r"\s*(?:\{|\[\s*[{\[\]])", text)
    return [] if is_json else [Table(path.stem, path.name, text)]


def report_columns(findings: Findings, header: Header, rows: list[Row], fields: Iterable[str]) -> None:
    """Counts each column that holds something and is none of `fields`."""
    used = {at for field in fields for at in header.columns.get(field, ())}
    for at, cell in enumerate(header.cells):
        if at not in used and any(at < len(row.cells) and row.cells[at] for row in rows):
            findings.skip("columns that were not understood", cell or f"column {at + 1}")


def header_words(spellings: Mapping[str, str]) -> dict[str, str]:
    """From {field: "one spelling|another"} to the look-up that `find_header` takes."""
    return {name_key(word): field for field, words in spellings.items() for word in words.split("|")}


def whole(cell: str) -> str:
    """An id as it was typed, as pandas writes 12 as "12.0" in a column that has gaps."""
    return re.sub(r"^(\d+)\.0+$", r"\1", cell)


def plain_rows(text: str, shown: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of a table that has no header."""
    return split_rows(text, max(DELIMITERS, key=text.count), shown, strict=True)
