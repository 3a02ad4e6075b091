"""Works out the computed relationships and derived properties of one question."""

from collections.abc import Callable, Sequence
from datetime import date, timedelta
from functools import cached_property
from typing import Any

from qa_engine.answer import EvidenceNode
from qa_engine.forms import (
    Every,
    Far,
    Hop,
    Labels,
    Link,
    Measure,
    Named,
    Not,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    both,
    conjuncts,
)
from qa_engine.forms.links import Links
from qa_engine.naming import name_key
from qa_engine.places import subjects, terms
from qa_engine.query.large import ScalingFinder
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.query.rows import Unaskable
from qa_engine.query.sets import Given, Matches, Measured, merged
from qa_engine.query.statements import Match, Statements
from qa_engine.repositories import measures, paths
from qa_engine.repositories.activity import Standing, add_topic, ranked_matches, standings_of, witnessed
from qa_engine.repositories.checkouts import Checkout, boundaries, checkouts_of
from qa_engine.repositories.history import Scope, grouped, meet, shares_of

COMMITS, PEOPLE, PROJECTS = (frozenset({label}) for label in (terms.COMMIT, terms.PERSON, terms.PROJECT))
DERIVED = frozenset(
    {"changed", "added", "touched", "bus_factor", "active", "recently_active", "top_level", terms.FAMILY}
)


def kind_of(way: Hop | Link | None) -> str:
    """The relationship that it follows, or nothing if that is not one."""
    link = way.link if isinstance(way, Hop) else way
    return link.steps[0].type if link and len(link.steps) == 1 else ""


def is_unstored(labels: Labels, name: str) -> bool:
    """Whether a property is worked out from a repository's history or manifests."""
    return name in DERIVED or labels == {terms.LIBRARY}


def is_open(nodes: Set) -> bool:
    """Whether it says nothing of which places are meant, as in "who committed last week"."""
    return isinstance(nodes, Every) and nodes.labels >= terms.PLACES


def is_derived(measure: Measure, labels: Labels) -> bool:
    if isinstance(measure, Stored):
        return measure.property in DERIVED and labels <= terms.PLACES | PEOPLE
    if isinstance(measure, Far) and is_derived(measure.measure, measure.hop.target.labels):
        return True
    return kind_of(measure.hop) in (*terms.ACTIVITIES, terms.CHANGES_WITH) and not is_of_topics(measure.hop)


def is_of_topics(hop: Hop) -> bool:
    """Expertise in a topic is stored."""
    known = hop.target if hop.link.forward else hop
    is_subject = isinstance(hop.target, Named) and terms.is_subject(hop.target.nodes[0])
    return kind_of(hop) == terms.KNOWS_ABOUT and known.labels.isdisjoint(terms.PLACES) and not is_subject


def denies_commits(nodes: Not) -> bool:
    hops = (x for x in conjuncts(nodes.of) if isinstance(x, Hop) and x.link.forward and not is_of_topics(x))
    return any(kind_of(hop) in (terms.COMMITTED, *terms.ACTIVITIES) for hop in hops)


def given(matches: Matches, labels: Labels) -> Set:
    return Given.of(matches, labels)


def named(nodes: Sequence[EvidenceNode]) -> Matches:
    return {node.id: Match(node, (node,)) for node in nodes}


class Evaluation:
    """`find` gives the nodes of a set that may still hold computed parts."""

    def __init__(self, statements: Statements, links: Links, today: date, lower: Callable[[Set], Set]) -> None:
        self.statements, self.links, self.today, self._lower = statements, links, today, lower
        self.standings: dict[str, Standing] = {}  # of the nodes that were ranked last, which are the outermost
        self.ranked_by = ""
        self.details: dict[str, dict[str, Any]] = {}

    @cached_property
    def checkouts(self) -> Sequence[Checkout]:
        return checkouts_of(self.statements)

    @cached_property
    def cut_off(self) -> dict[str, str]:
        """For each shallow clone, the last commit whose changes it hides."""
        return self.statements.tenant.kept(boundaries) if any(x.shallow for x in self.checkouts) else {}

    @property
    def recently(self) -> Test:
        return Test(COMMITS, "date", "within", ((self.today - timedelta(terms.RECENT_DAYS)).isoformat(), None))

    def find(self, nodes: Set) -> Matches:
        return self.find_stored(self._lower(nodes))

    def find_stored(self, nodes: Set) -> Matches:
        return ScalingFinder(self.statements).find(nodes)

    def hop(self, kind: str, forward: bool, target: Set, labels: Labels | None = None) -> Hop:
        link = self.links.of_type[kind] if forward else self.links.of_type[kind].inverse
        return Hop(link.subjects & labels if labels else link.subjects, link, target)

    def people_in(self, kind: str, places: Set, tests: tuple[Set, ...]) -> Matches:
        """Those with commits in some places, best first."""
        scope, behind = self._scope_of(places, tests)
        return self.people_of(kind, scope, behind, self._topic_of(places) if kind == terms.KNOWS_ABOUT else None)

    def people_of(self, kind: str, scope: Scope, behind: Matches, topic: str | None = None) -> Matches:
        groups = grouped(shares_of(self.statements, scope), lambda share: share.person)
        self.standings, self.ranked_by = standings_of(groups, kind, self._newest()), kind
        if topic is not None:
            add_topic(self.statements, self.standings, topic)
        return ranked_matches(self.statements, self.standings, behind)

    def places_of(self, kind: str, people: Set, labels: Labels, tests: tuple[Set, ...]) -> Matches:
        """Where some people committed, most first. With nothing said of the kind of place, their areas."""
        found = None if isinstance(people, Every) else self.find(people)
        among = self.statements.tenant.kept(paths.areas) if labels >= terms.PLACES else self._ids_of(labels)
        groups = measures.by_place(self.statements, Scope(among, found, tests=tests))
        self.standings, self.ranked_by = standings_of(groups, kind, self._newest()), kind
        return ranked_matches(self.statements, self.standings, found or {})

    def areas(self) -> Set:
        return self.by_id(self.statements.tenant.kept(paths.areas), terms.PLACES)

    def by_id(self, ids: Sequence[str], labels: Labels) -> Set:
        meet(self.statements, ids)
        nodes = (self.statements.nodes[key] for key in ids)
        return given(named([node for node in nodes if node.label in labels]), labels)

    def creators(self, places: Set) -> Matches:
        found = self.find(places)
        firsts = measures.firsts(measures.by_place(self.statements, Scope(found)), self.cut_off)
        proofs = {place: witnessed(self.statements, [first], found) for place, first in firsts.items()}
        self.details |= {person: {"date": moment.date} for moment, person in firsts.values()}
        return merged(Match(self.statements.nodes[firsts[x][1]], proof) for x, proof in sorted(proofs.items()))

    def creations(self, people: Set, labels: Labels) -> Matches:
        found = self.find(people)
        among = self.statements.tenant.kept(paths.areas) if labels >= terms.PLACES else self._ids_of(labels)
        touched = measures.by_place(self.statements, Scope(among, found))
        firsts = measures.firsts(measures.by_place(self.statements, Scope(touched)), self.cut_off)
        times = measures.as_times(self.statements, {place: x for place, x in firsts.items() if x[1] in found})
        return {place: Match(self.statements.nodes[place], proof) for place, (_, proof) in times.items()}

    def first_commits(self, places: Set) -> Matches:
        found = self.find(places)
        firsts = measures.firsts(measures.by_place(self.statements, Scope(found), machines=True), self.cut_off)
        proofs = {first[0].commit: witnessed(self.statements, [first], found) for first in firsts.values()}
        return {commit: Match(self.statements.nodes[commit], proof) for commit, proof in proofs.items()}

    def unlinked_handles(self) -> Matches:
        """Owners known only by a handle that no commit is linked to. They may have committed under another name."""
        [[rows]] = self.statements.read(
            "MATCH (n:Person) WHERE outdegree(n, 'COMMITTED') = 0 AND outdegree(n, 'OWNS', 'REVIEWS') > 0 "
            f"AND NOT n.name CONTAINS ' ' RETURN collect([{NODE_COLUMNS}])"
        )
        return named([evidence_node(*row) for row in sorted(rows)])

    def mentioning(self, topics: Set) -> Matches:
        names = [match.node.name for match in self.find(topics).values()]
        return named([x for name in names for x in subjects.commits_mentioning(self.statements.tenant, name)])

    def measure(self, matches: Matches, measure: Measure, highest: bool = True) -> Measured:
        """Times come as text that sorts, and starts with the day. `matches` must be the last that were found."""
        if not matches:
            return {}
        match measure:
            case Stored(property="bus_factor"):
                return measures.bus_factors(self.statements, matches)
            case Stored(property="touched") | Far(measure=Stored(property="touched")) if self.standings:
                return self._moments_of_standings(matches, highest)
            case Stored(property="active"):
                shares = shares_of(self.statements, Scope(people=matches))
                self.standings = standings_of(grouped(shares, lambda share: share.person), terms.TOUCHED, {})
                return self._moments_of_standings(matches, highest or len(matches) > 1, authored=False)
            case Stored(property="added" | "changed" | "touched"):
                groups = measures.by_place(self.statements, Scope(matches), machines=True)
                # Among several, the earliest is the one that has gone longest unchanged.
                first = measure.property == "added" or (not highest and len(matches) == 1)
                moments = measures.firsts(groups, self.cut_off) if first else measures.lasts(groups, self.cut_off)
                return measures.as_times(self.statements, moments)
            case Strength():
                return {key: (self.standings[key].score, ()) for key in matches if key in self.standings}
            case Tally() if kind_of(measure.hop) in terms.ACTIVITIES:
                return self._tally(matches, measure.hop)
        raise Unaskable

    def _moments_of_standings(self, matches: Matches, last: bool, *, authored: bool = True) -> Measured:
        groups = {key: self.standings[key].shares for key in matches if key in self.standings}
        if not authored:
            ends = {key: self.standings[key].moment(last) for key in groups}
            return measures.as_times(self.statements, {key: (x, key) for key, x in ends.items() if x})
        moments = measures.lasts(groups, self.cut_off) if last else measures.firsts(groups, self.cut_off)
        self.details |= {key: {"date": moment.date} for key, (moment, _) in moments.items()}
        return measures.as_times(self.statements, moments)

    def _tally(self, matches: Matches, hop: Hop) -> Measured:
        target, tests = split_period(hop.target)
        if not hop.link.forward:
            people = None if isinstance(target, Every) else self.find(target)
            return measures.people_counts(self.statements, Scope(matches, people, tests=tests))
        places = self._ids_of(target.labels) if isinstance(target, Every) else self.find(target)
        shares = shares_of(self.statements, Scope(places, matches, tests=tests), by_place=True)
        own = {
            person: grouped(x, lambda share: share.place) for person, x in grouped(shares, lambda x: x.person).items()
        }
        shown = measures.as_times(
            self.statements, {key: (max(x.values(), key=len)[-1].last, key) for key, x in own.items()}
        )
        return {key: (len(own.get(key, ())), shown.get(key, (0, ()))[1]) for key in matches}

    def _scope_of(self, places: Set, tests: tuple[Set, ...]) -> tuple[Scope, Matches]:
        if is_open(places):
            return Scope(tests=tests), {}
        if isinstance(places, Named) and terms.is_subject(places.nodes[0]):
            tenant, words = self.statements.tenant, places.nodes[0].name
            commits = named(subjects.commits_mentioning(tenant, words, subjects_only=True))
            found = given(named(subjects.paths_mentioning(tenant, words)), terms.PLACES)
            commits |= self.find(self.hop(terms.CHANGED, True, found))
            return Scope(commits=commits, tests=tests), commits
        matches = self.find(places)
        return Scope(matches, tests=tests), matches

    def _topic_of(self, places: Set) -> str | None:
        if not (isinstance(places, Named) and len(places.nodes) == 1) or terms.is_subject(places.nodes[0]):
            return None
        key = name_key(places.nodes[0].name.rpartition("/")[2])
        namesakes = self.statements.tenant.names.holders("_keys", [key]).get(key, ())
        return next((entry.node.id for entry in namesakes if terms.TOPIC in entry.labels), None)

    def _ids_of(self, labels: Labels) -> list[str] | None:
        if labels >= terms.PLACES:
            return None
        found = (
            self.statements.read(f"MATCH (n:{label}) RETURN collect(n._id)") for label in sorted(labels & terms.PLACES)
        )
        return [key for [[keys]] in found for key in keys]

    def _newest(self) -> dict[str, str]:
        return {checkout.name: checkout.date for checkout in self.checkouts if checkout.date}


def as_commit_test(test: Set) -> Set | None:
    """A period that was said of a person's or a place's commits, as a test of the commits."""
    if isinstance(test, Test) and test.property in ("touched", "active") and test.labels <= terms.PLACES | PEOPLE:
        return Test(COMMITS, "date", test.operator, test.value)
    return None


def split_period(nodes: Set) -> tuple[Set, tuple[Set, ...]]:
    rest: Set = Every(nodes.labels)
    for part in conjuncts(nodes):
        rest = rest if as_commit_test(part) else both(rest, part)
    return rest, tuple(filter(None, map(as_commit_test, conjuncts(nodes))))
