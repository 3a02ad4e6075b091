"""Chooses the way from one noun to another, given the words between them."""

from collections.abc import Iterator

from qa_engine.forms.table import Field, Holds, Kind, Path, reversed_path
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.lexicon import weighted
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.joins import Joins, Way, cost_of_joins, doubles_back, joins_in, revisits
from qa_engine.planner.tables.nouns import is_name_test, mentioned
from qa_engine.planner.tables.phrases import Column, Link, Property, Things

NO_LINK = Link()
_POSSESSIVE = ("", "of", "for", "with", "have", "has", "had", "having")


def to_column(joins: Joins, head: Things, holder: Kind, link: Link = NO_LINK, gapped: bool = False) -> list[Way]:
    """To the rows that have a column. Those that the phrase has already spoken of are nearest."""
    if link.senses:
        return [(path, cost + costs.FURTHER_JOIN) for path, cost in by_verb(joins, head.kind, holder, link, gapped)]
    if head.kind.holder != holder and (spoken := next(mentioned(head.conditions, holder), None)):
        return [(spoken, costs.SPOKEN_OF)]
    if head.kind.holder != holder and (passed := [at for at, leg in enumerate(head.role) if leg.end == holder]):
        return [(head.role[: passed[0] + 1], costs.FURTHER_JOIN)]
    ways = _implied(joins, head.kind, holder, link)
    return [(path, cost + costs.OTHER_TABLE.when(joins_in(path)) + _further(path)) for path, cost in ways]


def to_property(
    joins: Joins, head: Things, item: Property, link: Link = NO_LINK, gapped: bool = False
) -> Iterator[tuple[Column, Path, Cost]]:
    """To each of its columns. A bare "id" is the head's own, or there is none."""
    for column, weight in item.options:
        for before, cost in to_column(joins, head, item.via[0].start if item.via else column.kind, link, gapped):
            path, is_far = before + item.via, bool(item.bare and joins_in(before))
            if not (is_far and item.bare in ("id", "number") and column.use != "amount"):
                yield column, path, weight + cost + costs.ANY_TABLE.when(is_far and item.bare != "name")


def to_noun(joins: Joins, head: Things, other: Things, link: Link = NO_LINK, gapped: bool = False) -> list[Way]:
    """A role of either noun that the way follows is used up."""
    if twin_of(head, other) or twin_of(other, head):
        return []
    if link.senses:
        return list(by_verb(joins, head.kind, other.kind, link, gapped))
    is_copula = link.words[-1:] == ("be",) or link.preposition == "as"
    if other.role and not is_copula:
        return _to_role(joins, head, other)
    if other.role and head.kind != other.kind:
        return []
    if head.role and _fills_role(head, other, link, gapped) and (filled := _by_role(joins, head, other)):
        return filled
    if other.headless and _goes_the_other_way(joins, other, link):
        return []
    if head.kind == other.kind:
        return list(_itself(joins, head, other, link, is_copula))
    if other.headless and not any(map(is_name_test, other.conditions)):
        return to_column(joins, head, other.kind, link)
    return _between(joins, head, other, link)


def twin_of(values: Things, rows: Things) -> Column | None:
    """ "The cities with a harbour" are the harbours' own cities, and not those of anyone who lies there."""
    is_direct = not (
        rows.headless
        or rows.role
        or rows.shown
        or rows.kind.key
        or (values.shown and rows.conditions and values.modified)
    )
    return next((x for x in values.twins if x.kind == rows.kind), None) if is_direct else None


def _to_role(joins: Joins, head: Things, other: Things) -> list[Way]:
    back = reversed_path(other.role)
    if head.kind == other.kind and (back[0].start != head.kind or head.filled):
        return []  # a way back to the head's own kind would be a guess, and a role is not taken twice
    ways = _implied(joins, head.kind, back[0].start, NO_LINK)
    if head.kind.key and head.kind.holder == other.kind and joins_in(other.role):
        # A city's mentors sooner live there than have pupils there.
        ways = [(path, cost + costs.BEYOND_VERB) for path, cost in ways]
    return [(path + back, cost + _beyond(path)) for path, cost in ways if not doubles_back(path + back)]


def _by_role(joins: Joins, head: Things, other: Things) -> list[Way]:
    ways = _implied(joins, head.role[-1].end, other.kind, NO_LINK)
    return [(head.role + path, cost + _beyond(path)) for path, cost in ways if not doubles_back(head.role + path)]


def _between(joins: Joins, head: Things, other: Things, link: Link) -> list[Way]:
    ways = _implied(joins, head.kind, other.kind, link)
    if joins.is_worded and (head.kind.period or other.kind.period):
        ways = [x for x in ways if not joins_in(x[0])]  # "people per year" are not those of each year's tickets
    # "Books for the author of X" are those that this author wrote.
    ways = [x for x in ways if x[0] == reversed_path(other.filled) and link.preposition in _POSSESSIVE] or ways
    return [(x, cost + _further(x) + costs.FAR_COLUMN.when(_is_far_column(head, other, x))) for x, cost in ways]


def _tested_columns(joins: Joins, things: Things) -> list[Column]:
    keys = [x.measure.key for x in things.conditions if isinstance(x, Holds) and isinstance(x.measure, Field)]
    return [column for key, column in joins.columns.get(things.kind, {}).items() if key in keys]


def _goes_the_other_way(joins: Joins, value: Things, link: Link) -> bool:
    """A trip "from" Cork does not have Cork as its destination."""
    opposite = {"from": "to", "to": "from"}.get(link.preposition)
    declared = filter(None, map(joins.declared, _tested_columns(joins, value)))
    return any(opposite in x.prepositions and link.preposition not in x.prepositions for x in declared)


def by_verb(joins: Joins, start: Kind, end: Kind, link: Link, gapped: bool) -> Iterator[Way]:
    for path, cost in verb_ways(link, gapped):
        for before, first in joins.ways(start, path[0].start):
            stops = [path[: at + 1] for at, leg in enumerate(path[:-1]) if leg.end == end.holder]
            for middle in stops or [path]:
                for after, last in joins.ways(middle[-1].end, end):
                    whole = before + middle + after
                    is_roundabout = doubles_back(whole) or revisits(whole) > revisits(middle)
                    if not (is_roundabout or (joins.is_worded and joins_in(before + after))):
                        yield whole, cost + first + last + _beyond(before) + _beyond(after)
        # From a row of the link itself, the verb says nothing more.
        if start.holder in [leg.end for leg in path[:-1]]:
            yield from ((way, cost + more + _further(way)) for way, more in joins.ways(start, end))


def verb_ways(link: Link, gapped: bool) -> Iterator[Way]:
    """From the head. Between two kinds the way is plain whoever is the subject; within one, the voice decides."""
    for path, cost in link.senses:
        if path[0].start != path[-1].end:
            yield from ((path, cost), (reversed_path(path), cost))
        else:
            yield reversed_path(path) if link.is_passive != gapped else path, cost


def _fills_role(head: Things, other: Things, link: Link, gapped: bool) -> bool:
    if head.kind != other.kind:
        # The mentors "in" each city live there, whoever they are the mentors of.
        return not (other.kind.holder == head.kind and link.preposition in ("in", "from"))
    is_bare = link.words in ((), ("preposition",), ("have",))
    return gapped or (is_bare and link.preposition in ("", "of", "for", "to", "with") and _is_someone(other, link))


def _is_someone(other: Things, link: Link) -> bool:
    return not other.headless or link.preposition == "of" or any(map(is_name_test, other.conditions))


def _itself(joins: Joins, head: Things, other: Things, link: Link, is_copula: bool) -> Iterator[Way]:
    """Two phrases for one row: "sailors who are cooks". "Sailors who sail with Jon" are not Jon."""
    is_named = any(map(is_name_test, other.conditions))
    if "verb" in link.words and not is_copula and any(x.use == "name" for x in _tested_columns(joins, other)):
        return
    if is_copula or (other.headless and not is_named) or (head.shown and not head.modified):
        yield (), FREE
    elif (
        link.words == ("preposition",)
        and link.preposition in ("of", "among", "amongst", "across", "in")
        and not is_named
    ):
        yield (), costs.IDLE_WORDS


def _implied(joins: Joins, start: Kind, end: Kind, link: Link) -> list[Way]:
    found = []
    for path, cost in joins.ways(start, end):
        listed = [_prepositions(joins, leg.step.type, leg.step.forward) for leg in path if leg.step]
        fits = not listed or link.preposition in _POSSESSIVE or any(link.preposition in each for each in listed)
        if fits or not joins.is_worded:
            found.append((path, cost, fits))
    is_told = any(fits for _, _, fits in found)
    return [(path, cost + costs.OTHER_PREPOSITION.when(is_told and not fits)) for path, cost, fits in found]


def _prepositions(joins: Joins, name: str, forward: bool) -> list[str]:
    table = joins.schema.relationships[name]
    return [word for word, _ in weighted(table.prepositions if forward else table.inverse_prepositions)]


def _is_far_column(head: Things, other: Things, path: Path) -> bool:
    """Where two tables have a country, "the sailors of each country" goes by their own."""
    return bool(head.shown or head.kind.key or other.kind.key) and joins_in(path) > 0


def _further(path: Path) -> Cost:
    return cost_of_joins(path, free=1)


def _beyond(path: Path) -> Cost:
    return costs.BEYOND_VERB.times(joins_in(path))
