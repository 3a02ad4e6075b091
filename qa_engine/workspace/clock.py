"""Times as they are stored: UTC text of one width, so that text order is time order."""

import re
from datetime import UTC, date, datetime, time

from qa_engine.errors import InputError


def utc_now() -> datetime:
    return datetime.now(UTC)


def timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def local_date(moment: datetime) -> str:
    """Days are local, as "yesterday" in a question is."""
    return moment.astimezone().date().isoformat()


def as_of_timestamp(value: str | date) -> str:
    """A day stands for its last moment. A time with no zone is local."""
    try:
        moment: date
        if isinstance(value, str):
            text = value.strip()
            is_day = re.fullmatch(r"\d{4}-?\d\d-?\d\d", text)
            moment = date.fromisoformat(text) if is_day else datetime.fromisoformat(text)
        else:
            moment = value
        return timestamp(moment if isinstance(moment, datetime) else datetime.combine(moment, time.max))
    except (ValueError, OverflowError, OSError, TypeError) as error:
        raise InputError(f"as-of: expected a date such as 2026-03-01 or 2026-03-01T14:30, not {value!r}") from error


def minute(at: object) -> str:
    """A stored time, as people read it."""
    return f"{at[:10]} {at[11:16]} UTC" if isinstance(at, str) else "an unknown time"
