"""Dates in the spellings that sites, people and spreadsheets give them. A file's own dates settle day against month."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from qa_engine.importers.claims import Findings, NeedsOptionError
from qa_engine.importers.tables import Row, is_placeholder
from qa_engine.naming import fold

DATE_ORDERS = ("dmy", "mdy", "ymd")

# English, French, German, Spanish, Portuguese, Italian and Dutch; any start of three letters or more will do.
_MONTHS = (
    "january janvier januar enero janeiro gennaio januari",
    "february fevrier februar febrero fevereiro febbraio februari",
    "march mars marz marzo marco maart mrz mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juin juni junio junho giugno",
    "july juillet juli julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october octobre oktober octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dezembro dicembre",
)
_TIME = re.compile(r"t?(?<!\d)(\d{1,2}):(\d\d)(?::\d\d(?:[.,]\d+)?)?\s*(?:([ap])\.?m\.?)?\s*(?:z|[+-]\d\d:?\d\d)?")
_NUMERIC = re.compile(r"(?<!\d)(\d{1,4}) ?([-/.年]) ?(\d{1,2}) ?[-/.月] ?(\d{1,4})(?!\d)")
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class AmbiguousDateError(NeedsOptionError):
    """Day and month could be either way round, and nothing in the file says which."""


class DateReader:
    def __init__(self, values: Iterable[str], order: str | None) -> None:
        """`values` are all the dates of one source. `order` is what the user said, if anything."""
        self._orders = {order} if order else {"dmy", "mdy"}
        if not order:
            readings = [found for value in set(values) if (found := _readings(value)) and "any" not in found]
            self._orders = self._orders.intersection(*readings) or {"ymd"}.intersection(*readings) or self._orders

    def read(self, value: str, place: str) -> str | None:
        """An ISO date, or None for what is no date."""
        readings = _readings(value)
        if "any" in readings:
            return readings["any"].isoformat()
        days = sorted({day for order, day in readings.items() if order in self._orders})
        if len(days) > 1 and re.search(r"\d\. ?\d+\.", value):
            return readings["dmy"].isoformat()  # no country writes the month first with dots
        if len(days) > 1:
            raise AmbiguousDateError(
                f"{place}: {value!r} could be {days[0]} or {days[1]}. Say which with --date-order dmy "
                "(day first) or --date-order mdy (month first)."
            )
        return days[0].isoformat() if days else None

    def read_cell(self, row: Row, field: str, findings: Findings) -> str | None:
        day = self.read(row[field], row.shown)
        if not day and not is_placeholder(row[field]):
            findings.skip("dates that could not be read", f"{row[field][:40]} ({row.source})")
        return day


def time_of_day(value: str) -> str:
    found = _TIME.search(value[:80].lower())
    if not found:
        return "00:00"
    hour = int(found[1]) % 12 + (12 if found[3] == "p" else 0) if found[3] else int(found[1])
    return f"{hour:02}:{found[2]}"


def _readings(value: str) -> dict[str, date]:
    """The date under each order that gives one, or under "any" when its spelling leaves no doubt."""
    text = _TIME.sub(" ", fold(value[:80])).strip(" '")
    if re.fullmatch(r"[2-6]\d{4}(?:[.,]\d+)?", text):
        return {"any": _SPREADSHEET_EPOCH + timedelta(days=int(text[:5]))}
    if compact := re.fullmatch(r"(\d{4})(\d\d)(\d\d)(?:t\d+z?)?", text):
        return _valid({"any": compact.groups()})
    if numeric := _NUMERIC.search(text):
        first, _, second, third = numeric.groups()
        if len(first) == 4:
            return _valid({"any": (first, second, third)})
        return _valid({"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)})
    months = [month for word in re.findall(r"[a-z]{3,}", text) if (month := _month(word))]
    numbers = re.findall(r"\d+", text)
    if not months or len(numbers) != 2:
        return {}
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    # The last, as "mar." may be a Tuesday.
    return _valid({"any": (year, str(months[-1]), day)})


def _month(word: str) -> int | None:
    fitting = [at for at, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return fitting[0] if len(fitting) == 1 else None


def _valid(candidates: dict[str, tuple[str, ...]]) -> dict[str, date]:
    found = {}
    for order, (year, month, day) in candidates.items():
        if len(year) not in (2, 4) or len(day) > 2:
            continue
        century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900
        try:
            found[order] = date(century + int(year), int(month), int(day))
        except ValueError:
            continue
    return found
