"""Rewrites a set so that it has only stored relationships and properties, and nodes that were found beforehand."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Best,
    Compare,
    Count,
    Every,
    Far,
    Hop,
    Labels,
    Measure,
    Named,
    Narrowed,
    Not,
    Or,
    Set,
    Stored,
    Tally,
    Test,
    Values,
    both,
    conjuncts,
    either,
    intersection,
    narrow,
)
from qa_engine.forms.links import Links
from qa_engine.places import terms
from qa_engine.places.families import members_of
from qa_engine.query.rows import Unaskable
from qa_engine.query.sets import ORDERS, Matches, with_proof
from qa_engine.query.statements import Statements
from qa_engine.repositories.evaluation import (
    COMMITS,
    DERIVED,
    PEOPLE,
    Evaluation,
    as_commit_test,
    denies_commits,
    given,
    is_derived,
    is_of_topics,
    is_open,
    kind_of,
    named,
    split_period,
)
from qa_engine.repositories.relationships import lowered_hop

IN_TIME = Stored("sequence")  # orders commits and releases, of which a day has many
_DATED = frozenset({terms.COMMIT, terms.RELEASE})


class Lowering:
    def __init__(self, statements: Statements, links: Links, today: date) -> None:
        self.found = Evaluation(statements, links, today, self.lower)

    def lower(self, nodes: Set) -> Set:
        match nodes:
            case Best():
                return self._best(nodes)
            case Or():
                return either(map(self.lower, nodes.parts))
            case Not() if terms.PERSON in nodes.labels and denies_commits(nodes):
                unlinked = given(self.found.unlinked_handles(), PEOPLE)
                return both(replace(nodes, of=self.lower(nodes.of)), Not(nodes.labels, unlinked))
            case Not() | Narrowed():
                return replace(nodes, of=self.lower(nodes.of))
            case And() | Hop() | Test() | Compare():
                return self._conjunction(nodes.labels, conjuncts(nodes))
        return nodes

    def measure(self, measure: Measure) -> Measure:
        """One that is not derived."""
        if isinstance(measure, Stored):
            return measure
        hop = measure.hop
        if self.found.links.schema.relationships[hop.link.steps[0].type].computed and not is_of_topics(hop):
            raise Unaskable
        if kind_of(hop) == terms.HAS_RELEASE:
            raise Unaskable  # a package's releases are told by their names, and have no edge to count
        target = hop.target
        if isinstance(measure, Tally | Far) and len(target.labels) > 1 and terms.RULE in target.labels:
            target = narrow(target, target.labels & {terms.PROJECT} or target.labels)  # "who owns the most"
        return replace(measure, hop=replace(hop, target=self.lower(target)))

    def _conjunction(self, labels: Labels, parts: Sequence[Set]) -> Set:
        activities = [x for x in parts if isinstance(x, Hop) and kind_of(x) in terms.ACTIVITIES and not is_of_topics(x)]
        period = tuple(filter(None, map(as_commit_test, parts))) if activities else ()
        measured = [x for x in parts if _is_measured(x)]
        rest = [x for x in parts if x not in activities and x not in measured and not (period and as_commit_test(x))]
        lowered = [self._part(part) for part in rest]
        nodes = intersection(labels, [*(self._activity(hop, period) for hop in activities), *lowered])
        for test in measured:
            nodes = given(self._passing(self.found.find(nodes), test), labels)
        return nodes

    def _part(self, part: Set) -> Set:
        match part:
            case Hop():
                return lowered_hop(self.found, part, self.lower)
            case Test() if part.property in DERIVED and part.labels <= terms.PLACES | PEOPLE:
                return self._derived_test(part)
            case Compare(bound=Count() | Values() as bound):
                return replace(part, measure=self.measure(part.measure), bound=replace(bound, of=self.lower(bound.of)))
            case Compare():
                other = self.lower(part.bound) if isinstance(part.bound, Set) else part.bound
                is_time = part.labels <= _DATED and part.measure == Stored("date", "date") and part.operator != "="
                return replace(part, measure=IN_TIME if is_time else self.measure(part.measure), bound=other)
            case Test():
                return part
        return self.lower(part)

    def _activity(self, hop: Hop, period: tuple[Set, ...]) -> Set:
        found, kind = self.found, kind_of(hop)
        target, own_period = split_period(hop.target)
        tests = (*period, *own_period) or ((found.recently,) if kind == terms.ACTIVE_IN else ())
        if hop.link.forward:
            places = target if target.labels.isdisjoint(terms.PLACES) else narrow(target, terms.PLACES)
            ranked = given(found.people_in(kind, places, tests), hop.labels)
        else:
            ranked = given(found.places_of(kind, target, hop.labels, tests), hop.labels)
        if tests or kind not in (terms.WORKS_ON, terms.CONTRIBUTES_TO, terms.KNOWS_ABOUT):
            return ranked
        return either([ranked, *self._declared(hop, target, kind)])

    def _declared(self, hop: Hop, target: Set, kind: str) -> list[Set]:
        """What catalogs, sheets and topics say of the same, which comes after what the commits show."""
        found, forward = self.found, hop.link.forward
        if kind == terms.KNOWS_ABOUT:
            topics = frozenset({terms.TOPIC})
            if forward or terms.TOPIC not in hop.labels:
                return []
            stored: Set = found.hop(kind, False, self.lower(target), topics)
        else:
            projects = Not(frozenset({terms.PROJECT}), Test(frozenset({terms.PROJECT}), "repository", "present"))
            if terms.PROJECT not in (target if forward else hop).labels:
                return []
            far = both(self.lower(target), projects) if forward else self.lower(target)
            stored = found.hop(terms.WORKS_ON, forward, far)
            stored = stored if forward else both(stored, projects)
        last = len(found.standings) + 1
        return [given({key: replace(x, distance=last) for key, x in found.find_stored(stored).items()}, hop.labels)]

    def _derived_test(self, test: Test) -> Set:
        found = self.found
        if test.property == terms.FAMILY:
            return found.by_id(members_of(found.statements.tenant, test.value[0])[1], test.labels)
        if test.property == "top_level":
            return found.hop(
                terms.CONTAINS, False, given(named([x.node for x in found.checkouts]), terms.PLACES), test.labels
            )
        if test.property == "recently_active":
            active = found.hop(terms.COMMITTED, True, found.recently)
            ever = found.hop(terms.COMMITTED, True, Every(COMMITS))
            return active if test.value == (True,) else both(ever, Not(PEOPLE, active))
        if test.operator == "within" and test.value[0] is None and test.value[1] > found.today.isoformat():
            commits: Set = Every(COMMITS)
        elif test.operator in ("within", *ORDERS):
            commits = Test(COMMITS, "date", test.operator, test.value)
        else:
            raise Unaskable
        if test.property == "active":
            return found.hop(terms.COMMITTED, True, commits)
        return found.hop(terms.CHANGED, False, commits, test.labels)

    def _passing(self, matches: Matches, test: Set) -> Matches:
        assert isinstance(test, Test | Compare)
        measure = Stored(test.property) if isinstance(test, Test) else test.measure
        bound = test.value if isinstance(test, Test) else test.bound
        values = self.found.measure(matches, measure)
        if isinstance(bound, Set):
            rivals = self.found.measure(self.found.find(bound), measure)
            if len(rivals) != 1:
                return {}
            [(bound, _)] = rivals.values()
        kept = {
            key: proof
            for key, (value, proof) in values.items()
            if key in matches and _holds(value, test.operator, bound)
        }
        return {key: with_proof(matches[key], proof) for key, proof in kept.items()}

    def _best(self, best: Best) -> Set:
        if best.labels <= _DATED and best.measure == Stored("date", "date"):
            return self._in_time(best)
        if _is_latest_author(best):
            assert isinstance(best.measure, Far)
            hop = best.measure.hop
            return self.lower(replace(hop, target=Best(COMMITS, hop.target, best.measure.measure, best.highest)))
        if is_open(best.of):
            best = replace(best, of=self.found.areas())
        if not is_derived(best.measure, best.labels):
            return replace(best, of=self.lower(best.of), measure=self.measure(best.measure))
        if best.per is not None:
            raise Unaskable
        return self._by_history(best)

    def _in_time(self, best: Best) -> Set:
        """Of a commit's many tags, the plainest stands for the release."""
        is_any = best.labels == {terms.RELEASE} and not any(isinstance(x, Named) for x in conjuncts(best.of))
        nodes = self.lower(best.of)
        if is_any and not any(isinstance(x, Named | Or) for x in conjuncts(nodes)):
            nodes = both(nodes, Test(best.labels, "principal", "in", (True,)))
        return replace(best, of=nodes, measure=IN_TIME)

    def _by_history(self, best: Best) -> Set:
        matches = self.found.find(best.of)
        values = self.found.measure(matches, best.measure, best.highest)
        ranking = sorted((value for value, _ in values.values()), reverse=best.highest)
        places = {value: place for place, value in reversed(list(enumerate(ranking)))}
        if best.count < 0:
            wanted = sorted(places.values())[-best.count - 1 : -best.count]
        else:
            wanted = [place for place in places.values() if not best.count or place < best.count]
        is_time = any(isinstance(value, str) for value in ranking)
        kept = {
            key: replace(
                matches[key], proof=proof if is_time else matches[key].proof + proof, distance=places[value] + 1
            )
            for key, (value, proof) in values.items()
            if places[value] in wanted and (value or not best.highest)
        }
        return given(kept, best.labels)


def _is_latest_author(best: Best) -> bool:
    """ "Who committed there last" is the author of the last commit, of which a day has many."""
    by_date = isinstance(best.measure, Far) and best.measure.measure == Stored("date", "date")
    return (
        by_date
        and best.count == 1
        and isinstance(best.of, Hop)
        and kind_of(best.of) == terms.COMMITTED
        and best.of.link.forward
    )


def _is_measured(part: Set) -> bool:
    if isinstance(part, Compare):
        return is_derived(part.measure, part.labels)
    return isinstance(part, Test) and part.property in ("added", "bus_factor") and part.labels <= terms.PLACES


def _holds(value: Any, how: str, bound: Any) -> bool:
    value = value[:10] if isinstance(value, str) and not (isinstance(bound, str) and bound[10:]) else value
    if how == "present":
        return True
    if how == "within":
        first, after_last = bound
        return (first is None or value >= first) and (after_last is None or value < after_last)
    if how not in ORDERS or isinstance(value, str) != isinstance(bound, str) or isinstance(bound, Count | Values):
        raise Unaskable
    return bool(ORDERS[how](value, bound))
