"""A period, given as its first day and the day after its last, in words."""

from datetime import date, timedelta

Edge = str | int | None  # a day, a year or an open end
_MONTHS = (
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
)  # fmt: skip


def exactly(first: Edge, after_last: Edge) -> str:
    """
    >>> exactly("2025-01-01", "2026-01-01"), exactly("2025-03-01", "2025-06-01"), exactly("2025-03-01", None)
    ('in 2025', 'between 2025-03-01 and 2025-05-31', 'since 2025-03-01')
    """
    if after_last is None or first is None:
        edge = str(first if after_last is None else after_last).removesuffix("-01-01")
        return f"{'since' if after_last is None else 'before'} {edge}"
    start, end = _rounded(first, after_last)
    return _during(start) if start == end else f"between {first} and {_last(after_last)}"


def roundly(first: Edge, after_last: Edge) -> str:
    """
    >>> roundly("2025-03-01", "2025-06-01"), roundly("2025-03-01", None), roundly(None, "2024-01-01")
    ('between March 2025 and May 2025', 'in March 2025 or later', 'before 2024')
    """
    if first is None or after_last is None:
        edge = first or after_last or ""
        said, _ = _rounded(edge, edge)
        return f"before {said}" if first is None else f"{_during(said)} or later"
    start, end = _rounded(first, after_last)
    return _during(start) if start == end else f"between {start} and {end}"


def _last(after_last: str | int) -> str:
    return str(after_last - 1 if isinstance(after_last, int) else date.fromisoformat(after_last) - timedelta(1))


def _rounded(first: str | int, after_last: str | int) -> tuple[str, str]:
    """The first and the last year, month or day."""
    days = str(first), _last(after_last)
    if all(str(x).endswith("-01-01") for x in (first, after_last)):
        return days[0][:4], days[1][:4]
    if all(str(x).endswith("-01") for x in (first, after_last)):
        start, end = (f"{_MONTHS[int(day[5:7]) - 1]} {day[:4]}" for day in days)
        return start, end
    return days


def _during(period: str) -> str:
    return f"{'on' if '-' in period else 'in'} {period}"
