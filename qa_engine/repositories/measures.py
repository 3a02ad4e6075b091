"""The measures of a place that are worked out from its commits."""

from collections.abc import Collection, Mapping

from qa_engine.query.sets import Matches, Measured
from qa_engine.query.statements import Statements
from qa_engine.repositories.activity import witnessed
from qa_engine.repositories.history import Moment, Scope, Share, grouped, main_authors, meet, shares_of

_MOST_PEOPLE_SHOWN = 20


def by_place(statements: Statements, scope: Scope, *, machines: bool = False) -> dict[str, list[Share]]:
    return grouped(shares_of(statements, scope, by_place=True, machines=machines), lambda share: share.place)


def firsts(groups: Mapping[str, list[Share]], shallow: Collection[str]) -> dict[str, tuple[Moment, str]]:
    """The oldest commit of each place, with its author. A shallow clone shows that only where it shows a file added."""
    found = {}
    for place, shares in groups.items():
        if authored := [share for share in shares if not share.co_authored]:
            first = min(authored, key=lambda share: share.first)
            if first.added or first.repository not in shallow:
                found[place] = first.first, first.person
    return found


def lasts(groups: Mapping[str, list[Share]], cut_off: Mapping[str, str]) -> dict[str, tuple[Moment, str]]:
    """The newest commit of each, unless one whose changes a shallow clone hides may be newer."""
    found = {}
    for key, shares in groups.items():
        if authored := [share for share in shares if not share.co_authored]:
            last = max(authored, key=lambda share: share.last)
            if last.last.sequence > cut_off.get(last.repository, ""):
                found[key] = last.last, last.person
    return found


def as_times(statements: Statements, moments: Mapping[str, tuple[Moment, str]]) -> Measured:
    meet(statements, [key for moment, person in moments.values() for key in (*moment.ids, person)])
    return {key: (found[0].sequence, witnessed(statements, [found], {})) for key, found in moments.items()}


def bus_factors(statements: Statements, places: Matches) -> Measured:
    groups = by_place(statements, Scope(places))
    return _with_people(statements, groups, {place: main_authors(shares) for place, shares in groups.items()})


def people_counts(statements: Statements, scope: Scope) -> Measured:
    groups = by_place(statements, scope)
    people = {place: list(grouped(shares, lambda share: share.person)) for place, shares in groups.items()}
    return dict.fromkeys(scope.places or (), (0, ())) | _with_people(statements, groups, people)


def _with_people(
    statements: Statements, groups: Mapping[str, list[Share]], people: Mapping[str, list[str]]
) -> Measured:
    """How many people each place has, with a commit of each."""
    shown = {}
    for place, own in people.items():
        latest = {share.person: share.last for share in sorted(groups[place], key=lambda share: share.last)}
        shown[place] = [(latest[person], person) for person in own[:_MOST_PEOPLE_SHOWN]]
    meet(statements, [key for own in shown.values() for moment, person in own for key in (*moment.ids, person)])
    return {place: (len(own), witnessed(statements, shown[place], {})) for place, own in people.items() if own}
