"""The cells of a web page's tables, or of Excel's XML of 2003. Many an "Export to Excel" saves one of them as .xls."""

import re
from html.parser import HTMLParser

_MOST_COLUMNS = 16_384  # as in Excel
_START = re.compile(r"\s*<(?:\?xml|!doctype|!--|html|head|meta|body|table|workbook)\b", re.IGNORECASE)
_ROWS, _CELLS = ("tr", "row"), ("td", "th", "cell")
_LINE_BREAKS = ("br", "p", "div", "li", "tr")
_UNSEEN = ("script", "style", "comment")


def is_markup(text: str) -> bool:
    return _START.match(text) is not None


def markup_sheets(text: str) -> dict[str, list[list[str]]]:
    """The rows of each sheet by its name. All the tables of a page are one sheet, whose name is empty."""
    reader = _Reader()
    reader.feed(text)
    reader.close()
    return reader.sheets


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: dict[str, list[list[str]]] = {}
        self._name = ""
        self._row: list[str] = []
        self._depth = 0  # of tables: one within a cell is that cell's text
        self._cell: int | None = None
        self._is_unseen = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if tag == "worksheet":
            self._name = given.get("ss:name") or ""
        elif tag == "table":
            self._depth += 1
        elif tag in _UNSEEN:
            self._is_unseen = True
        elif tag in _ROWS and self._depth == 1:
            self._row, self._cell = [], None
            self.sheets.setdefault(self._name, []).append(self._row)
        elif tag in _CELLS and self._depth == 1:
            self._cell = max(len(self._row), _number(given.get("ss:index")) - 1)
            width = max(_number(given.get("colspan")), _number(given.get("ss:mergeacross")) + 1)
            self._row += [""] * (self._cell + width - len(self._row))
        elif self._cell is not None and tag in _LINE_BREAKS + _CELLS:
            self._row[self._cell] += "\n" if tag in _LINE_BREAKS else " "

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._is_unseen = False
        elif self._depth == 1 and tag in ("table", *_CELLS):
            self._cell = None
        if tag == "table":
            self._depth = max(self._depth - 1, 0)

    def handle_data(self, data: str) -> None:
        if self._cell is not None and not self._is_unseen:
            # In a page, a run of white space is one space. A worksheet's text is as it was typed.
            self._row[self._cell] += data if self._name else re.sub(r"\s+", " ", data)


def _number(attribute: str | None) -> int:
    return min(int(attribute), _MOST_COLUMNS) if attribute and re.fullmatch(r"[0-9]{1,9}", attribute) else 0
