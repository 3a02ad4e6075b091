"""How far to trust a lesson, from its outcomes and their age. docs/lessons.md gives the formula."""

from collections.abc import Iterable
from datetime import UTC, datetime

from qa_engine.lessons.results import Outcome

HALF_LIFE_DAYS = 180
IMPORTED_WEIGHT = 0.5


def confidence(supporting: Iterable[Outcome], contradicting: Iterable[Outcome], now: datetime) -> float:
    support = sum(_weight(outcome, now) for outcome in supporting)
    against = sum(_weight(outcome, now) for outcome in contradicting)
    return round(support / (support + against + 1), 2)


def _weight(outcome: Outcome, now: datetime) -> float:
    try:
        ran = datetime.fromisoformat(outcome.at)
    except ValueError:
        return 0.0  # An imported outcome may have no date, and so no claim to be recent.
    days = max((now - ran.replace(tzinfo=ran.tzinfo or UTC)).total_seconds() / 86_400, 0)
    return float(0.5 ** (days / HALF_LIFE_DAYS)) * (IMPORTED_WEIGHT if outcome.imported else 1)
