"""Tables with known headers, as people save them: any delimiter, a title above the header, headers in any case."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import Findings
from qa_engine.importers.files import MEGABYTE
from qa_engine.importers.inputs import Inputs
from qa_engine.importers.markup_sheets import is_markup
from qa_engine.importers.people import is_blank
from qa_engine.importers.sheets import (
    DELIMITERS,
    Sheet,
    is_error,
    is_workbook,
    read_workbook,
    sheets_of_markup,
    split_rows,
)
from qa_engine.naming import name_key

MOST_ROWS_ABOVE_HEADER = 30

# What stands in a cell for "nothing here", beyond what `is_blank` knows. A pivot table writes "(blank)".
_PLACEHOLDER = re.compile(
    r"[(\[<{*_ -]*(?:blank|empty|leer|vide|vacant|vacancy|unfilled|open (?:role|position|req|headcount)|new hire"
    r"|to be (?:hired|confirmed|determined|decided|announced|assigned|filled)|tb[acdh]|t\.b\.[acdh]\.?|unknown|nobody"
    r"|not (?:applicable|assigned|available|set|known|yet assigned)|no[- ]?(?:one|team|manager|owner|lead|data)"
    r"|none|null|nil|nan|nat|n/a|n\.a\.?|undefined|unassigned|unowned|placeholder|x{3,}|\\n|unspecified"
    r"|not (?:specified|provided|found)|loading\.\.\.|k\.a\.|keine angabe|unbesetzt|vakant|vacante|à pourvoir)"
    r"(?: (?:role|position|post))?(?: ?#?\d+| ?\([^()]*\)| [-–—] .*)?[)\]>}*_ .?!-]*",
    re.IGNORECASE,
)

# "Vacant Engineer II" and "Designer (vacant)" are posts too.
_OPEN_POST = re.compile(
    r"(?:vacant|vacancy|tb[hd]|to be hired)\b[ :_-]+\S.*|.*[(\[-] ?(?:vacant|vacancy|tbh)[)\]]?", re.I
)
# A line of its own that is about the table.
_NOTE = re.compile(
    r"# |```|\*|\(?\d+ (?:rows?|records?|items?|results?|people|employees)\b|page \d|confidential\b|end of "
    r"|(?:generated|exported|printed|created|(?:last )?updated|(?:data )?as of) (?:on|at|by|from|\d)"
    r"|(?:source|notes?|count|filters?|generated|exported|last updated|total)\b[\w ]{0,12}:",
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


def is_open_post(cell: str) -> bool:
    return _OPEN_POST.fullmatch(cell[:200]) is not None


@dataclass(frozen=True, eq=False)
class Header:
    line: int
    delimiter: str
    cells: list[str]
    columns: Columns


@dataclass(frozen=True)
class Row:
    """It notes which of its cells a reader takes, so that the report can name the others."""

    line: int
    source: str
    cells: list[str]
    header: Header
    fault: str = ""  # why its cells cannot be matched to the columns
    taken: set[int] = field(default_factory=set)

    def begin(self) -> None:
        """Starts reading it. What was only looked at before, to tell the table's kind, does not count as taken."""
        if self.fault:
            raise InputError(self.fault)
        self.taken.clear()

    @property
    def shown(self) -> str:
        return f"{self.source.rpartition(':')[0]}, line {self.line}"

    def take(self, *names: str) -> None:
        """For cells that only repeat or identify what another says."""
        for name in names:
            self.taken.update(self._filled(name))

    def all(self, name: str) -> list[str]:
        filled = self._filled(name)
        self.taken.update(filled)
        return [self.cells[at] for at in filled]

    def listed(self, name: str) -> list[str]:
        """The values of cells that hold several. "Cloud (AWS, GCP)" is one."""
        items = (item.strip() for cell in self.all(name) for item in re.findall(r"(?:\([^()]*\)|[^,;|\n])+", cell))
        return [item for item in items if not is_placeholder(item)]

    def __getitem__(self, name: str) -> str:
        """The first that is filled, where several columns mean the same."""
        filled = self._filled(name)
        self.taken.update(at for at in filled if self.cells[at] == self.cells[filled[0]])
        return self.cells[filled[0]] if filled else ""

    def _filled(self, name: str) -> list[int]:
        return [at for at in self.header.columns.get(name, ()) if at < len(self.cells) and self.cells[at]]


@dataclass(frozen=True)
class Layout:
    """The headers that a source knows, and which of them make a table its own."""

    words: Mapping[str, str]
    suffices: Callable[[Columns], bool]

    def field_of(self, cell: str) -> str | None:
        return next((self.words[each] for each in _spellings(cell[:100]) if each in self.words), None)

    def header(self, line: int, delimiter: str, cells: list[str]) -> Header:
        columns: Columns = {}
        for at, cell in enumerate(cells):
            if name := self.field_of(cell):
                columns.setdefault(name, []).append(at)
        return Header(line, delimiter, cells, columns)

    def is_unmistakable(self, header: Header, *, is_set_apart: bool = False) -> bool:
        """A row of data may hold a header's word or two, such as "Product" and "Lead", or many such as "Team 1"."""
        known = [name for cell in header.cells if (name := self.words.get(_spellings(cell[:100])[-1]))]
        filled = sum(map(bool, header.cells))
        is_telling = len(known) == filled or len(set(known)) > 3 or (is_set_apart and 2 * len(known) > filled)
        return is_telling and self.suffices(header.columns)


@dataclass(frozen=True)
class Table:
    """A workbook's sheet, or a text whose delimiter is the one under which its header is understood."""

    name: str
    shown: str
    content: str | Sheet

    def find_header(self, layout: Layout) -> Header | None:
        """The row near the top that names the most known fields."""
        fitting: list[Header] = []
        for delimiter in DELIMITERS if isinstance(self.content, str) else ",":
            for line, cells in islice(self._split(delimiter), MOST_ROWS_ABOVE_HEADER):
                if layout.suffices((header := layout.header(line, delimiter, cells)).columns):
                    fitting.append(header)
                    if layout.is_unmistakable(header, is_set_apart=True):
                        break
        return max(fitting, key=lambda header: len(header.columns), default=None)

    def first_values(self, header: Header, name: str) -> list[str]:
        """A glance at the top of a column."""
        at = header.columns[name][0]
        rows = islice(self._split(header.delimiter), 2 * MOST_ROWS_ABOVE_HEADER)
        return [cells[at] for line, cells in rows if line > header.line and at < len(cells)]

    def rows(self, layout: Layout, header: Header, findings: Findings) -> list[Row]:
        """Those below the header; any other is reported. A later header starts a new table."""
        rows: list[Row] = []
        for line, cells in self._split(header.delimiter):
            if line >= header.line:
                break
            if not cells[0].startswith("sep="):
                findings.skip("rows above the header", f"{self.shown}:{line}")
        following = header.line + 1
        for line, cells in islice(self._split(header.delimiter, header), 1, None):
            place, is_set_apart = f"{self.shown}:{line}", line > following
            following = line + 1 + (sum(cell.count("\n") for cell in cells) if isinstance(self.content, str) else 0)
            if cells == header.cells or (_is_alone(cells) and _NOTE.match(max(cells))):
                findings.skip("notes and repeated headers", place)
            elif later := _later_header(layout, header, line, cells, is_set_apart):
                header = later
                if rows and _is_alone(rows[-1].cells) and rows[-1].line == line - 1:
                    findings.skip("rows above the header", rows.pop().source)
            else:
                rows.append(Row(line, place, cells, header, self._fault(line, cells, header)))
        self._check_ending(rows)
        return audited(rows, findings)

    def _fault(self, line: int, cells: list[str], header: Header) -> str:
        if not any(cells[len(header.cells) :]):
            return ""
        return (
            f"{self.shown}, line {line}: {len(cells)} cells, but the header on line {header.line} has "
            f"{len(header.cells)}. Put quotes around a cell that holds {header.delimiter!r}."
        )

    def _check_ending(self, rows: list[Row]) -> None:
        if len(rows) > 2 and isinstance(self.content, str) and not self.content.endswith("\n"):
            widths = {len(row.cells) for row in rows[:-1]}
            if len(widths) == 1 and 1 < len(rows[-1].cells) < min(*widths, len(rows[-1].header.cells)):
                raise InputError(
                    f"{self.shown}, line {rows[-1].line}: the file ends in the middle of a row. Is it cut off?"
                )

    def _split(self, delimiter: str, header: Header | None = None) -> Iterator[tuple[int, list[str]]]:
        """From the header on, or without one a glance at the top."""
        first = header.line if header else 1
        if isinstance(self.content, Sheet):
            return ((line, list(map(str, cells))) for line, cells in self.content.rows if line >= first)
        text = self.content if header else self.content[:MEGABYTE]
        return split_rows(text, delimiter, self.shown, strict=header is not None, first_line=first)


def _later_header(layout: Layout, current: Header, line: int, cells: list[str], is_set_apart: bool) -> Header | None:
    first = next(filter(None, cells))
    if _is_alone(cells) or not (layout.field_of(first) or first in current.cells):
        return None
    header = layout.header(line, current.delimiter, cells)
    # The second is a table of another sort, such as the headcount of each team below a list of people.
    is_header = layout.is_unmistakable(header, is_set_apart=is_set_apart) or (is_set_apart and first in current.cells)
    return header if is_header else None


def _is_alone(cells: list[str]) -> bool:
    return len(cells) - cells.count("") == 1


@lru_cache(maxsize=1000)
def _spellings(cell: str) -> tuple[str, ...]:
    """Also without a repeat's number, as in "Labels.1", and without a hint, as in "Email [Required]"."""
    spelt = name_key(cell)
    bare = re.sub(r"[(\[](?:required|optional|read only|[ymd./ -]+|comma.separated)[)\]]$", "", cell, flags=re.I)
    return spelt, re.sub(r"\d+$", "", spelt), name_key(bare)


def read_tables(path: Path, inputs: Inputs, layout: Layout) -> list[tuple[Table, Header]]:
    """Those that have this layout. A workbook's other sheets are left to other sources, or else to the report."""
    inputs.use([path])
    is_book = is_workbook(path)
    tables = _free_sheets(path, inputs) if is_book else _of_text(inputs.read(path, path.name), path)
    headers = [(table, table.find_header(layout)) for table in tables]
    if is_book or len(tables) > 1:
        inputs.sheets |= {(path, table.shown): header is not None for table, header in headers}
    return [(table, header) for table, header in headers if header]


def peek_tables(path: Path, inputs: Inputs, layout: Layout) -> list[tuple[Table, Header]]:
    """The same from enough of a file to tell its kind."""
    if is_workbook(path):
        tables = _free_sheets(path, inputs)
    else:
        text = inputs.peek(path, MEGABYTE)
        is_json = path.suffix.lower() in (".json", ".jsonl") or re.match(r"\s*(?:\{|\[\s*[{\[\]])", text)
        tables = [] if is_json else _of_text(text, path)
    return [(table, header) for table in tables if (header := table.find_header(layout))]


def _free_sheets(path: Path, inputs: Inputs) -> list[Table]:
    if path not in inputs.last_workbook:
        inputs.last_workbook = {path: read_workbook(path)}
    return _of_sheets(sheet for sheet in inputs.last_workbook[path] if not inputs.sheets.get((path, sheet.shown)))


def _of_text(text: str, path: Path) -> list[Table]:
    return _of_sheets(sheets_of_markup(text, path)) if is_markup(text) else [Table(path.stem, path.name, text)]


def _of_sheets(sheets: Iterable[Sheet]) -> list[Table]:
    return [Table(sheet.name, sheet.shown, sheet) for sheet in sheets if sheet.rows]


def audited(rows: list[Row], findings: Findings) -> list[Row]:
    """Once the reader is done, the report names each row and column of which it took nothing."""
    findings.audits.append(partial(_report_unused, rows, findings))
    return rows


def _report_unused(rows: list[Row], findings: Findings) -> None:
    reported = {place for places in findings.skipped.values() for place in places} | {odd.place for odd in findings.odd}
    sharing = Counter(row.source for row in rows)  # in JSON, all may be on one line
    left: dict[Header, set[int]] = {}
    for row in rows:
        if row.fault or (row.source in reported and sharing[row.source] == 1):
            continue
        if row.taken:
            left.setdefault(row.header, set()).update({at for at, cell in enumerate(row.cells) if cell} - row.taken)
        else:
            findings.skip("rows that were not read", row.source)
    for header, positions in left.items():
        known = {at for each in header.columns.values() for at in each}
        for at in sorted(positions):
            reason = "columns with cells that were not used" if at in known else "columns that were not understood"
            findings.skip(reason, header.cells[at] or f"column {at + 1}")


def header_words(spellings: Mapping[str, str]) -> dict[str, str]:
    """From {field: "one spelling|another"} to the look-up that `find_header` takes."""
    return {name_key(word): field for field, words in spellings.items() for word in words.split("|")}


def whole(cell: str) -> str:
    """An id as it was before a spreadsheet or pandas took it for a quantity.

    >>> [whole(each) for each in ("12.0", "10,001", "1.0001E+04", "1.5", "A-1")]
    ['12', '10001', '10001', '1.5', 'A-1']
    """
    text = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"[1-9]\d{1,2}(?:[,. ]\d{3})+", text):
        return re.sub(r"\D", "", text)
    if re.fullmatch(r"\d+(?:\.0+)?", text):
        return text.partition(".")[0]
    is_exponent = re.fullmatch(r"\d(?:\.\d{1,15})?E\+[01]\d", text) and Decimal(text) % 1 == 0
    return str(int(Decimal(text))) if is_exponent else cell


def plain_rows(text: str, shown: str) -> Iterator[tuple[int, list[str]]]:
    """The rows of a table that has no header."""
    return split_rows(text, max(DELIMITERS, key=text.count), shown, strict=True)
