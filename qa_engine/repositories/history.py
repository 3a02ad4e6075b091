"""Who changed what and when: commits, counted in the database by person, place and month."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache

import msgspec

from qa_engine.answer import EvidenceEdge
from qa_engine.forms import Set
from qa_engine.graph.writing.expertise import COMMIT_POINTS
from qa_engine.places import terms
from qa_engine.query.statements import Proof, Stage, Statements

# A commit's weight falls by half each year towards the least that it keeps. A change to documents alone counts for
# less than that, so the latest edit of a README is worth less than the oldest change to the code.
HALF_LIFE_MONTHS = 12
LEAST_WEIGHT = 0.2
PROSE_WEIGHT = 0.1
_COMMITS = frozenset({terms.COMMIT})


class Scope(msgspec.Struct, frozen=True):
    """The commits that meet all of this. None leaves a part open."""

    places: Collection[str] | None = None
    people: Collection[str] | None = None
    commits: Collection[str] | None = None
    tests: tuple[Set, ...] = ()


class Moment(str):
    """A commit's sequence and id, and a place of the scope that it changed, on three lines. It sorts in time."""

    __slots__ = ()

    @property
    def sequence(self) -> str:
        return self.partition("\n")[0]

    @property
    def date(self) -> str:
        return self[:10]

    @property
    def ids(self) -> list[str]:
        return self.split("\n", 2)[1:]

    @property
    def commit(self) -> str:
        return self.ids[0]

    @property
    def place(self) -> str:
        return self.ids[1]


class Share(msgspec.Struct, order=True, gc=False):
    """The commits of one person in one month that are alike in weight."""

    place: str  # empty unless counted by place
    person: str  # empty for those of no person
    repository: str
    month: str
    prose: bool
    co_authored: bool
    added: bool
    count: int
    first: Moment
    last: Moment


def shares_of(statements: Statements, scope: Scope, *, by_place: bool = False, machines: bool = False) -> list[Share]:
    """With `machines`, commits count whoever wrote them. A commit in several places counts once unless `by_place`."""
    if any(part is not None and not part for part in (scope.places, scope.people, scope.commits)):
        return []
    one_place = next(iter(scope.places)) if scope.places is not None and len(scope.places) == 1 else None
    text = _commits(statements, scope, by_place or one_place is not None)
    if not machines and scope.people is None:
        text += f" MATCH (p)-[a:{terms.COMMITTED}]->(c)"
    # Each key and each string that is built costs every commit its time, so none is there needlessly.
    keys = {"repository": "c.repository", "month": "left(c.date, 7)", "prose": "prose", "added": "added"}
    keys |= {} if machines else {"p": "p", "role": "a.role"}
    keys |= {"place": "place"} if by_place else {}
    person, role = ("''", "null") if machines else ("p._id", "role")
    ending = "" if by_place or one_place is not None else " + '\\n' + place"
    [[rows]] = statements.read(
        f"{text} WITH *, c.sequence + '\\n' + c._id{ending} AS moment "
        f"WITH {', '.join(f'{value} AS {key}' for key, value in keys.items())}, "
        "count(c) AS n, min(moment) AS first, max(moment) AS last "
        f"RETURN collect([{'place' if by_place else repr('')}, {person}, repository, month, prose, {role}, added, n, "
        "first, CASE WHEN n > 1 THEN last END])"
    )
    shares = []
    for place, author, repository, month, prose, part, added, count, first, last in rows:
        end = "" if ending else f"\n{one_place or place}"
        moments = Moment(first + end), Moment((last or first) + end)
        shares.append(Share(place, author, repository, month, prose, part == "coauthor", added, count, *moments))
    return sorted(shares)


def _commits(statements: Statements, scope: Scope, by_place: bool) -> str:
    """Binds `c`, `place`, `prose` and `added`; and for a scope with people, `p` and `a`."""
    stage = Stage(labels=_COMMITS, tests=scope.tests)
    changed, carried = f"MATCH (c)-[r:{terms.CHANGED}]->(x)", "c"
    if scope.people is not None:
        text, carried = f"{statements.anchor(scope.people, 'p')} MATCH (p)-[a:{terms.COMMITTED}]->(c)", "p, a, c"
    elif scope.commits is not None:
        text = f"{statements.anchor(scope.commits, 'c')} WITH c"
    elif scope.places is not None:
        text = f"{statements.anchor(scope.places, 'x')} {changed} WITH c, r, x"
    else:
        text = f"MATCH (c:{terms.COMMIT})"
    text += statements.where(["c"], stage, _COMMITS)
    from_places = scope.people is None and scope.commits is None and scope.places is not None
    if not from_places and (by_place or scope.places is not None):
        text += f" WITH {carried} {changed}"
        text += statements.where(["x"], Stage(among=tuple(scope.places or ())))
    elif not from_places:
        return f"{text} WITH {carried}, '' AS place, false AS prose, false AS added"
    prose, added = "coalesce(r.prose, false)", "coalesce(r.added, false)"
    if by_place:
        return f"{text} WITH {carried}, x._id AS place, {prose} AS prose, {added} AS added"
    return f"{text} WITH {carried}, min(x._id) AS place, min({prose}) AS prose, max({added}) AS added"


def grouped(shares: Iterable[Share], key: Callable[[Share], str]) -> dict[str, list[Share]]:
    groups: dict[str, list[Share]] = defaultdict(list)
    for share in shares:
        groups[key(share)].append(share)
    return groups


def count_of(shares: Iterable[Share]) -> int:
    return sum(share.count for share in shares)


def points_of(shares: Iterable[Share], newest: Mapping[str, str]) -> float:
    """What commits add to expertise. Age runs back from the `newest` day of each repository, not from today."""
    points = 0.0
    for share in shares:
        weight = _weight(share.month, newest.get(share.repository, share.month))
        points += COMMIT_POINTS * share.count * weight * (PROSE_WEIGHT if share.prose else 1)
    return round(points, 9)


@lru_cache(maxsize=4096)
def _weight(month: str, newest: str) -> float:
    age = max(0, _months(newest) - _months(month))
    return LEAST_WEIGHT + (1 - LEAST_WEIGHT) * math.pow(0.5, age / HALF_LIFE_MONTHS)


def authorship_of(shares: Iterable[Share]) -> float:
    """How much of the code someone wrote, however long ago."""
    return round(sum(share.count * (PROSE_WEIGHT if share.prose else 1) for share in shares), 9)


def main_authors(shares: Iterable[Share]) -> list[str]:
    """The fewest people who together wrote more than half of people's commits."""
    by_person = grouped((share for share in shares if not share.co_authored), lambda share: share.person)
    counts = sorted(((count_of(own), person) for person, own in by_person.items()), key=lambda x: (-x[0], x[1]))
    half, people = sum(count for count, _ in counts) / 2, []
    for count, person in counts:
        if half >= 0:
            people.append(person)
        half -= count
    return people


def _months(day: str) -> int:
    return int(day[:4]) * 12 + int(day[5:7])


def meet(statements: Statements, ids: Iterable[str]) -> None:
    """Makes sure that `statements.nodes` holds these."""
    if unknown := {key for key in ids if key and key not in statements.nodes}:
        statements.nodes |= statements.tenant.names.nodes(unknown)


def proof_of(statements: Statements, person: str, moment: Moment) -> Proof:
    """From the place through the commit to its author. All must have been met."""
    nodes, (commit, place) = statements.nodes, moment.ids
    proof: Proof = (nodes[commit],)
    if place:
        proof = (nodes[place], EvidenceEdge(commit, terms.CHANGED, place), *proof)
    return (*proof, EvidenceEdge(person, terms.COMMITTED, commit), nodes[person]) if person else proof
