"""Finds dates and lengths of time among a question's words."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache

from qa_engine.english import english
from qa_engine.planner.phrases import Period
from qa_engine.planner.tokens import Token

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 9)} | {"sept": 9}
_MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12}
_DAYS_IN = {"day": 1, "d": 1, "week": 7, "w": 7, "fortnight": 14}
_NTH = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_SHIFTS = {"this": 0, "current": 0, "last": -1, "previous": -1, "prior": -1, "next": 1}
_SHIFTS |= {"yesterday": -1, "today": 0, "tomorrow": 1}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)})"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>1[6-9]\d\d|2[01]\d\d)"
_OF_YEAR = rf"(?: ,| of| in)?[ -](?:{_YEAR}|(?P<year_shift>this|last|next) year)"
_UNIT = r"(?P<unit>day|week|fortnight|month|quarter|year)s?"
_AMOUNT = rf"(?P<amount>\d{{1,4}}|an?|{'|'.join(english().numbers)})"
_PATTERNS = [
    rf"{_YEAR}-(?P<month>\d\d?)(?:-{_DAY})?",
    rf"(?P<month>\d\d?)-{_YEAR}",
    rf"(?P<either>\d\d?)-(?P<other>\d\d?)-{_YEAR}",
    rf"{_DAY}(?: of)?[ -]{_MONTH}(?:{_OF_YEAR})?",
    rf"{_MONTH}(?: (?:the )?{_DAY})?(?:{_OF_YEAR})?",
    rf"(?P<month_shift>this|last) {_MONTH}",
    rf"(?P<part>q[1-4]|h[12]|(?:{'|'.join(_NTH)}) (?:quarter|half))(?:{_OF_YEAR})?",
    rf"{_YEAR}[ -](?P<part>q[1-4]|h[12])",
    rf"{_YEAR} {_MONTH}",
    rf"(?:(?:(?:calendar|past|last|this|current) )?year )?{_YEAR}",
    rf"(?P<shift>this|current|last|previous|prior|next) (?:calendar )?{_UNIT}",
    r"(?P<shift>yesterday|today|tomorrow)",
    rf"(?P<window>last|past|previous|preceding|next|coming) {_AMOUNT} ?(?:{_UNIT}|(?P<short>[dw]))",
    rf"(?P<window>past) {_UNIT}",
    rf"{_AMOUNT} {_UNIT}(?P<ago> ago)?",
]
_STARTS = {*MONTHS, *_NTH, *_SHIFTS, *english().numbers, "a", "an", "calendar", "year", "past", "preceding", "coming"}
_LONGEST = 7
WORDS = frozenset({*_STARTS, "ago", *(unit + s for unit in (*_MONTHS_IN, "day", "week") for s in ("", "s"))})


@cache
def _compiled() -> list[re.Pattern[str]]:
    """On first use, as compiling takes a twentieth of a whole `qa ask`."""
    return [re.compile(pattern) for pattern in _PATTERNS]


def find_dates(tokens: Sequence[Token], today: date) -> Iterator[tuple[int, int, str, Period]]:
    """Each is a DATE, or a DURATION, given as the period that began so long ago."""
    for start, first in enumerate(tokens):
        if first.word not in _STARTS and not any(map(str.isdigit, first.word[:2])):
            continue
        if first.glued and first.word[0].isdigit() and tokens[start - 1].word not in ("pre", "post"):
            continue
        text = ""
        for end in range(start + 1, min(start + _LONGEST, len(tokens)) + 1):
            token = tokens[end - 1]
            if token.glued and not token.text:
                continue
            text += (("-" if token.glued else " ") if text else "") + token.word
            if end < len(tokens) and tokens[end].glued:
                continue
            for found in filter(None, (pattern.fullmatch(text) for pattern in _compiled())):
                try:
                    yield start, end, *_read({key: value for key, value in found.groupdict().items() if value}, today)
                except (ValueError, OverflowError):
                    continue


def _read(parts: dict[str, str], today: date) -> tuple[str, Period]:
    unit = parts.get("unit") or parts.get("short") or "day"
    spelt = parts.get("amount", "a")
    amount = int(spelt) if spelt.isdigit() else english().numbers.get(spelt, 1)
    if "shift" in parts:
        return "DATE", _calendar(_moved(today, unit, _SHIFTS[parts["shift"]]), unit)
    if parts.get("window") in ("next", "coming"):
        return "DATE", _period(today, _moved(today, unit, amount) + timedelta(1))
    if "window" in parts:
        return "DATE", _period(_moved(today, unit, -amount), today + timedelta(1))
    if "amount" in parts:
        then = _moved(today, unit, -amount)
        return ("DATE", _calendar(then, unit)) if "ago" in parts else ("DURATION", Period(then.isoformat()))
    return "DATE", _named_date(parts, today)


def _named_date(parts: dict[str, str], today: date) -> Period:
    month, day, unit = 1, int(parts.get("day", 1)), "day" if "day" in parts else "year"
    if "either" in parts:
        month, day = sorted((int(parts["either"]), int(parts["other"])))
        unit = "day"
        if day <= 12 and day != month:
            raise ValueError("the day cannot be told from the month")
    elif "part" in parts:
        nth, _, spelt = parts["part"].partition(" ")
        unit = spelt or {"q": "quarter", "h": "half"}[nth[0]]
        month = ((_NTH.get(nth) or int(nth[1])) - 1) * _MONTHS_IN[unit] + 1
    elif "month" in parts:
        month, unit = MONTHS.get(parts["month"]) or int(parts["month"]), "day" if "day" in parts else "month"
    given = "year" in parts or "year_shift" in parts or "month_shift" in parts
    year = int(parts.get("year", today.year + _SHIFTS[parts.get("year_shift", "this")]))
    # Without a year, a month is the latest one of that name that has begun.
    if (not given and month > today.month) or (parts.get("month_shift") == "last" and month >= today.month):
        year -= 1
    period = _calendar(date(year, month, day), unit)
    return Period(period.first, period.after_last, year_given=given)


def _moved(day: date, unit: str, amount: int) -> date:
    if unit in _DAYS_IN:
        return day + timedelta(_DAYS_IN[unit] * amount)
    year, month = divmod(day.year * 12 + day.month - 1 + _MONTHS_IN[unit] * amount, 12)
    last = date(year + month // 11, (month + 1) % 12 + 1, 1) - timedelta(1)
    return last.replace(day=min(day.day, last.day))


def _calendar(day: date, unit: str) -> Period:
    """The calendar day, week, month, quarter, half or year that holds `day`."""
    if unit in _MONTHS_IN:
        first = date(day.year, day.month - (day.month - 1) % _MONTHS_IN[unit], 1)
    else:
        first = day - timedelta(0 if unit == "day" else day.weekday())
    return _period(first, _moved(first, unit, 1))


def _period(first: date, after_last: date) -> Period:
    return Period(first.isoformat(), after_last.isoformat())
