"""The rules that gather a gist's words in any order, and the logical form of each gist."""

from collections.abc import Callable

from msgspec.structs import replace

from qa_engine.forms import (
    Best,
    Count,
    Depth,
    Every,
    Far,
    Form,
    Head,
    Hop,
    Labels,
    Nodes,
    Not,
    Set,
    Stored,
    Tally,
    Test,
    Values,
    Whether,
    both,
    intersection,
)
from qa_engine.forms.links import Links
from qa_engine.places import terms
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, is_plain
from qa_engine.planner.phrases import Condition, Meanings, Period, Phrase, rule
from qa_engine.repositories.reading.gists import GIST, PERIOD, POINTING, Gist, Sets, Slot, gists, may_qualify
from qa_engine.repositories.reading.meanings import SEVERAL, recent

_PEOPLE, _COMMITS, _PROJECTS = (frozenset({x}) for x in (terms.PERSON, terms.COMMIT, terms.PROJECT))
_LABELS: dict[Slot, Labels] = {
    "place": terms.PLACES,
    "file": frozenset({terms.FILE}),
    "code": frozenset({terms.PROJECT, terms.LIBRARY}),
    "person": _PEOPLE,
}
_DATE = Stored("date", "date")


class Gathered(Form, frozen=True):
    """What the words so far say."""

    possible: tuple[str, ...]  # gists
    said: Sets = frozenset()
    thing: Phrase | None = None
    person: Phrase | None = None
    period: Period | None = None
    depth: Depth | None = None
    latest: Sets | None = frozenset()  # the sets of the last phrase; None after the thing
    before_thing: Sets = frozenset()
    after_thing: Sets = frozenset()


def _left(gathered: Gathered, fits: Callable[[Gist], object]) -> Meanings[Gathered]:
    if possible := tuple(name for name in gathered.possible if fits(gists()[name])):
        yield replace(gathered, possible=possible), FREE


@rule
def gist_word(domain: Domain, gathered: Gathered | None, sets: Sets) -> Meanings[Gathered]:
    gathered = gathered or Gathered(tuple(gists()))
    after_thing = sets if gathered.latest is None else gathered.after_thing
    more = replace(gathered, said=gathered.said | sets, latest=sets, after_thing=after_thing)
    return _left(more, lambda gist: gist.takes(sets))


@rule
def gist_name(domain: Domain, gathered: Gathered | None, name: Phrase) -> Meanings[Gathered]:
    gathered = gathered or Gathered(tuple(gists()))
    if not (name.is_name and is_plain(name)):
        return
    if name.labels <= _PEOPLE:
        named = replace(gathered, person=name, latest=frozenset())
        yield from _left(named, lambda gist: "person" in gist.slots and gathered.person is None)
    elif gathered.thing is None:
        named = replace(gathered, thing=name, latest=None, before_thing=gathered.latest or frozenset())
        yield from _left(named, lambda gist: _takes(gist, name, named.before_thing))


def _takes(gist: Gist, name: Phrase, before: Sets) -> bool:
    return any(name.labels & _LABELS[slot] for slot in gist.slots) and not may_qualify(before, gist)


@rule
def gist_after_name(domain: Domain, name: Phrase, sets: Sets) -> Meanings[Gathered]:
    for gathered, _ in gist_name(domain, None, name):
        yield from gist_word(domain, gathered, sets)


@rule
def gist_period(domain: Domain, gathered: Gathered, period: Condition) -> Meanings[Gathered]:
    if isinstance(period, Period) and gathered.period is None:
        dated = replace(gathered, period=period, said=gathered.said | {PERIOD}, latest=frozenset())
        yield from _left(dated, lambda gist: gist.dated)


@rule
def gist_after_period(domain: Domain, period: Condition, sets: Sets) -> Meanings[Gathered]:
    for gathered, _ in gist_word(domain, None, sets):
        yield from gist_period(domain, gathered, period)


@rule
def gist_depth(domain: Domain, gathered: Gathered, depth: Depth) -> Meanings[Gathered]:
    if gathered.depth is None:
        yield from _left(replace(gathered, depth=depth), lambda gist: gist.deep)


@rule
def ask_gist(domain: Domain, gathered: Gathered) -> Meanings[Head]:
    if name := next((x for x in gathered.possible if _is_complete(gists()[x], gathered)), None):
        labels = next((_LABELS[x] for x in gists()[name].slots if x != "person"), terms.PLACES)
        thing = gathered.thing.within(labels) if gathered.thing else None
        person = gathered.person.closed() if gathered.person else None
        asked = Asked(domain.links, thing, person, gathered.period, gathered.depth or "chain", recent(domain))
        yield FORMS[name](asked), GIST


def _is_complete(gist: Gist, gathered: Gathered) -> bool:
    filled = (gathered.person if slot == "person" else gathered.thing for slot in gist.names)
    in_order = not gist.after or gist.after & gathered.before_thing or gist.before & gathered.after_thing
    # "Who last touched it?" does not ask about the whole repository.
    is_settled = gathered.thing is not None or POINTING not in gathered.said
    return gist.is_said_by(gathered.said) and all(filled) and bool(in_order) and is_settled


class Asked:
    """What a gist names. With no place, it asks about all of the repositories."""

    def __init__(
        self, links: Links, thing: Set | None, person: Set | None, period: Period | None, depth: Depth, lately: Period
    ) -> None:
        self.links, self.period, self.depth, self.lately = links, period, depth, lately
        self.is_placed = thing is not None
        self.thing = thing or Every(terms.PLACES)
        self.person = person or Every(_PEOPLE)

    def hop(self, kind: str, target: Set | None = None) -> Hop:
        link = self.links.step(kind)
        return Hop(link.subjects, link, target or self.thing)

    def during(self, labels: Labels, name: str, period: Period | None) -> Set:
        return Test(labels, name, "within", (period.first, period.after_last)) if period else Every(labels)

    def commits(self) -> Set:
        parts = [self.during(_COMMITS, "date", self.period), *[self.hop(terms.CHANGED)] * self.is_placed]
        by_person = [] if isinstance(self.person, Every) else [self.hop(f"<{terms.COMMITTED}", self.person)]
        return intersection(_COMMITS, [*parts, *by_person])

    def dependents(self) -> Set:
        return Hop(_PROJECTS, self.links.of_type[terms.DEPENDS_ON], self.thing, self.depth)

    def owning_teams(self, owned: Set) -> Head:
        return Nodes(replace(self.hop(terms.OWNS, owned), labels=frozenset({terms.TEAM})))

    def date_of(self, events: Set, last: bool) -> Head:
        return Values(Best(events.labels, events, _DATE, last), _DATE)

    def last_author(self) -> Head:
        touched = self.hop(terms.TOUCHED)
        return Nodes(Best(_PEOPLE, touched, Far(touched, Stored("touched", "date"), "max"), True))

    def contributors(self) -> Head:
        return Nodes(both(self.hop(terms.CONTRIBUTES_TO), self.during(_PEOPLE, "active", self.period)))

    def hot_spots(self) -> Head:
        changes = Tally(self.hop(f"<{terms.CHANGED}", self.commits()))
        return Nodes(Best(terms.PLACES, self.thing, changes, True, SEVERAL))

    def newcomers(self) -> Head:
        earlier = self.during(_COMMITS, "date", Period(None, self.period.first if self.period else None))
        then = self.hop(terms.COMMITTED, self.commits())
        return Nodes(both(then, Not(_PEOPLE, self.hop(terms.COMMITTED, earlier))))

    def still_active(self) -> Head:
        commits = both(self.during(_COMMITS, "date", self.lately), self.hop(terms.CHANGED))
        return Whether(both(self.person, self.hop(terms.COMMITTED, commits)), self.person)

    def releases(self) -> Set:
        return self.hop(f"<{terms.HAS_RELEASE}") if self.is_placed else Every(frozenset({terms.RELEASE}))

    def bus_factor(self) -> Head:
        place = self.thing if self.is_placed else Test(_PROJECTS, "head", "differs", ("",))
        return Values(place, Stored("bus_factor", "number"))


FORMS: dict[str, Callable[[Asked], Head]] = {
    "bus_factor": Asked.bus_factor,
    "affected_teams": lambda asked: asked.owning_teams(asked.dependents()),
    "affected": lambda asked: Nodes(asked.dependents()),
    "blast_radius": lambda asked: Nodes(asked.dependents()),
    "users": lambda asked: Nodes(asked.dependents()),
    "users_of_it": lambda asked: Nodes(asked.dependents()),
    "companions": lambda asked: Nodes(asked.hop(terms.CHANGES_WITH)),
    "owning_teams": lambda asked: asked.owning_teams(asked.thing),
    "owners": lambda asked: Nodes(asked.hop(terms.OWNS)),
    "listed_owners": lambda asked: Nodes(asked.hop(terms.OWNS)),
    "experts": lambda asked: Nodes(asked.hop(terms.KNOWS_ABOUT)),
    "advisers": lambda asked: Nodes(asked.hop(terms.KNOWS_ABOUT)),
    "reviewers": lambda asked: Nodes(asked.hop(terms.REVIEWS)),
    "strengths": lambda asked: Nodes(asked.hop(f"<{terms.WORKS_ON}", asked.person)),
    "hot_spots": Asked.hot_spots,
    "last_author": Asked.last_author,
    "last_change": lambda asked: asked.date_of(asked.commits(), last=True),
    "creator": lambda asked: Nodes(asked.hop(terms.ADDED)),
    "creation": lambda asked: Values(asked.thing, Stored("added", "date")),
    "last_seen": lambda asked: asked.date_of(asked.commits(), last=True),
    "first_seen": lambda asked: asked.date_of(asked.commits(), last=False),
    "still_active": Asked.still_active,
    "newcomers": Asked.newcomers,
    "contributors": Asked.contributors,
    "leaderboard": Asked.contributors,
    "commit_count": lambda asked: Count(asked.commits()),
    "doings": lambda asked: Nodes(asked.commits()),
    "commits": lambda asked: Nodes(asked.commits()),
    "news": lambda asked: Nodes(asked.commits()),
    "last_release": lambda asked: asked.date_of(asked.releases(), last=True),
    "version": lambda asked: Values(asked.thing, Stored("version")),
    "location": lambda asked: Values(asked.thing, Stored("path")),
    "purpose": lambda asked: Values(asked.thing, Stored("description")),
}
