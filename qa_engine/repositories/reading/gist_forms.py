"""The logical form of each gist."""

from collections.abc import Callable, Mapping

from msgspec.structs import replace

from qa_engine.forms import (
    Best,
    Count,
    Depth,
    Every,
    Far,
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
from qa_engine.planner.phrases import Period
from qa_engine.repositories.reading.gists import Slot
from qa_engine.repositories.reading.meanings import SEVERAL
from qa_engine.repositories.relationships import IS_PACKAGE, IS_REPOSITORY

_PEOPLE, _COMMITS, _PROJECTS = (frozenset({x}) for x in (terms.PERSON, terms.COMMIT, terms.PROJECT))
_DATE = Stored("date", "date")


def _extreme(events: Set, last: bool = True) -> Set:
    return Best(events.labels, events, _DATE, last)


class Asked:
    """What a gist names. With no place, it asks about all of the repositories."""

    def __init__(
        self, links: Links, named: Mapping[Slot, Set], period: Period | None, depth: Depth, lately: Period
    ) -> None:
        self.links, self.named, self.period, self.depth, self.lately = links, named, period, depth, lately
        things = [nodes for slot, nodes in named.items() if slot in ("place", "file", "code", "package")]
        self.is_placed = bool(things)
        self.thing = things[0] if things else Every(terms.PLACES)
        self.person = named.get("person", Every(_PEOPLE))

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
        return Values(_extreme(events, last), _DATE)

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

    def dependencies(self) -> Head:
        return Nodes(replace(self.hop(f"<{terms.DEPENDS_ON}"), depth=self.depth))

    def is_used(self) -> Head:
        users = Hop(_PROJECTS, self.links.of_type[terms.DEPENDS_ON], self.named["library"])
        return Whether(users, Every(_PROJECTS))

    def required_version(self) -> Head:
        return Values(both(self.named["library"], self.hop(f"<{terms.DEPENDS_ON}")), Stored("version"))

    def owned_packages(self) -> Head:
        return Nodes(both(IS_PACKAGE, self.hop(f"<{terms.OWNS}", self.named["team"])))

    def between_releases(self) -> Head:
        after = self.hop(terms.AFTER_RELEASE, self.named["release"])
        return Nodes(both(after, self.hop(terms.UP_TO_RELEASE, self.named["later_release"])))

    def mentioning(self) -> Head:
        return Nodes(both(self.hop(terms.MENTIONS_SUBJECT, self.named["words"]), self.commits()))

    def bus_factor(self) -> Head:
        place = self.thing if self.is_placed else IS_REPOSITORY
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
    "latest_release": lambda asked: Nodes(_extreme(asked.releases())),
    "last_commit": lambda asked: Nodes(_extreme(asked.commits())),
    "release_date": lambda asked: Values(asked.named["release"], _DATE),
    "between_releases": Asked.between_releases,
    "in_release": lambda asked: Nodes(asked.hop(terms.RELEASED_IN, asked.named["release"])),
    "mentions": Asked.mentioning,
    "owned": Asked.owned_packages,
    "dependents": lambda asked: Nodes(asked.dependents()),
    "dependents_owners": lambda asked: Nodes(asked.hop(terms.OWNS, asked.dependents())),
    "dependencies": Asked.dependencies,
    "is_used": Asked.is_used,
    "required_version": Asked.required_version,
    "version": lambda asked: Values(asked.thing, Stored("version")),
    "location": lambda asked: Values(asked.thing, Stored("path")),
    "purpose": lambda asked: Values(asked.thing, Stored("description")),
}
