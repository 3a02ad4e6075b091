"""Tells which columns may hold some values, so that most questions about a table scan none."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from zlib import crc32

from qa_engine.graph.tenant import Tenant

_LONGEST = 120  # characters; a longer value may be in any column
_PLACE_BITS = 32


def likely_places(tenant: Tenant, columns: tuple[tuple[str, str], ...], spellings: Sequence[str]) -> set[int]:
    """The places in `columns` of all that hold one of the spellings, trimmed and in lower case, and rarely of another.

    A column is a pattern that binds `n`, and an expression about that.
    """
    if not tenant.is_held or any(len(spelling) > _LONGEST for spelling in spellings):
        return set(range(len(columns)))
    marks, places = tenant.kept(_marks, columns), set()
    for spelling in spellings:
        first = _mark(spelling, 0)
        at = bisect_left(marks, first)
        while at < len(marks) and (place := marks[at] - first) < 1 << _PLACE_BITS:
            places.add(place)
            at += 1
    return places


def _marks(tenant: Tenant, columns: tuple[tuple[str, str], ...]) -> Sequence[int]:
    """Eight bytes for each value: its checksum, and its column's place."""
    marks: list[int] = []
    for place, (pattern, expression) in enumerate(columns):
        [[values]] = tenant.read(
            f"MATCH {pattern} WITH DISTINCT toStringOrNull({expression}) AS value "
            f"WHERE size(trim(value)) <= {_LONGEST} RETURN collect(toLower(trim(value)))"
        )
        marks += (_mark(value, place) for value in values)
    return array("Q", sorted(marks))


def _mark(value: str, place: int) -> int:
    return crc32(value.encode(errors="replace")) << _PLACE_BITS | place
