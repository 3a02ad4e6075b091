"""Gives each column one type, so that numbers compare as numbers and dates as dates."""

import math
import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from qa_engine.errors import InputError
from qa_engine.importers.dates import DateReader
from qa_engine.importers.sources.tables.model import Value

_MISSING = frozenset(["null", "n/a", "na", "nan", "none", "-", "–", "—", "\\n", "#n/a"])
_MOST_DIGITS = 15  # more would not survive as a float, and are a card's number rather than an amount
_PLAIN = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?|-?\.\d+|-?\d\.\d+[eE][-+]?\d\d?", re.ASCII)
_POINTED = re.compile(r"-?(0|[1-9]\d*|[1-9]\d{0,2}([, ']\d{3})+)(\.\d+)?", re.ASCII)
_WITH_COMMA = re.compile(r"-?(0|[1-9]\d*|[1-9]\d{0,2}([. ']\d{3})+)(,\d+)?", re.ASCII)
_WIDE_DIGIT = re.compile("[\uff10-\uff19]")
_UNIT = re.compile(r"[$€£¥%]")
_DAY = re.compile(r"\d{1,2}([-/.])\d{1,2}\1(\d\d|\d{4})|\d{4}([/.])\d{1,2}\3\d{1,2}")
_NAMED_DAYS = ("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y")
_TRUTH = {"true": True, "false": False}


def stored_column(cells: Sequence[Any]) -> list[Value | None]:
    """A database's values stay as they are, but for numbers that it holds as text."""
    values = [_scalar(cell) for cell in cells]
    return _converted(values, _plain_number) or values


def is_decimal_comma(cell: Any) -> bool:
    """Whether it is a number that can only be read with a comma for its point: "1.234,5" or "12,5"."""
    return isinstance(cell, str) and "," in cell and bool(_WITH_COMMA.fullmatch(cell)) and not _POINTED.fullmatch(cell)


def typed_column(
    cells: Sequence[Any], place: str, date_order: str | None, has_decimal_commas: bool = False
) -> list[Value | None]:
    """A sheet's cells are also read as people type them: "1,200.50", "€ 12,5", "31/01/2024"."""
    values = [_scalar(cell.strip() if isinstance(cell, str) else cell) for cell in cells]
    texts = [value for value in values if isinstance(value, str) and value.lower() not in _MISSING]
    readers: list[Callable[[str], Value | None]] = [_plain_number, lambda text: _TRUTH.get(text.lower())]
    if len({unit for text in texts for unit in _UNIT.findall(text)}) <= 1:
        readers += [lambda text: _formatted(text, _POINTED, "."), lambda text: _formatted(text, _WITH_COMMA, ",")]
        # Beside "12,5" in another column, "12.000" is twelve thousand.
        readers = readers[-1:] + readers[:-1] if has_decimal_commas else readers
    readers.append(_named_day)
    if texts and all(_DAY.fullmatch(text) for text in texts):
        dates = DateReader(texts, date_order)
        readers.append(lambda text: dates.read(text, place))
    return next(filter(None, (_converted(values, reader) for reader in readers)), values)


def stray_words(values: Sequence[Value]) -> list[str]:
    """The few cells that keep a column of numbers from being one."""
    words = [x for x in values if isinstance(x, str) and x.lower() not in _MISSING and not any(map(str.isdigit, x))]
    numbers = (not isinstance(x, str) or _plain_number(x.strip()) is not None for x in values)
    return words if words and sum(numbers) > 2 * len(words) else []


def _scalar(cell: Any) -> Value | None:
    if isinstance(cell, datetime):
        return cell.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    if isinstance(cell, date):
        return cell.isoformat()
    if isinstance(cell, float):
        return None if not math.isfinite(cell) else int(cell) if cell.is_integer() and abs(cell) < 2**53 else cell
    if isinstance(cell, str):
        return cell if cell.strip() else None
    if cell is None or isinstance(cell, int):
        return cell
    raise InputError(f"A cell holds {type(cell).__name__}, which a graph cannot.")


def _converted(values: Sequence[Value | None], read: Callable[[str], Value | None]) -> list[Value | None] | None:
    """The column with all its text read, or None if any of it cannot be."""
    converted: list[Value | None] = []
    for value in values:
        if not isinstance(value, str):
            converted.append(value)
        elif value.strip().lower() in _MISSING:
            converted.append(None)
        elif (found := read(value.strip())) is None:
            return None
        else:
            converted.append(found)
    return converted if any(value is not None for value in converted) else None


def _plain_number(text: str) -> Value | None:
    """A leading zero marks a code, which stays text."""
    text = unicodedata.normalize("NFKC", text) if _WIDE_DIGIT.search(text) else text
    if not _PLAIN.fullmatch(text) or (text.lstrip("-").isdigit() and len(text) > _MOST_DIGITS):
        return None
    return _scalar(float(text))


def _named_day(text: str) -> Value | None:
    for style in _NAMED_DAYS:
        with suppress(ValueError):
            return datetime.strptime(text, style).date().isoformat()
    return None


def _formatted(text: str, style: re.Pattern[str], point: str) -> Value | None:
    bare = _UNIT.sub("", re.sub("[\xa0\u202f]", " ", text).replace("−", "-")).strip()
    if not style.fullmatch(bare):
        return None
    return _plain_number(re.sub(rf"[^-\d{point}]", "", bare).replace(",", "."))
