"""Puts a condition into the last question: in place of one that it rivals, or else beside the others."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from msgspec.structs import replace

from qa_engine.answering.dialogue import probing, reasking, retelling
from qa_engine.answering.dialogue.replies import NEGATING, Link
from qa_engine.answering.dialogue.sites import Site, finished_like, focus_of, in_every_part, sites, unranked
from qa_engine.answering.dialogue.state import State, Turn
from qa_engine.forms import (
    Best,
    Compare,
    Count,
    Depth,
    Every,
    Head,
    Hop,
    Labels,
    Named,
    Nodes,
    Not,
    Or,
    Set,
    Tally,
    Test,
    both,
    conjuncts,
    either,
    intersection,
    is_test,
    narrow,
    properties_of,
    walk,
    with_part,
    without,
)
from qa_engine.forms.links import Links
from qa_engine.naming import words_of
from qa_engine.planner.meanings.demands import Reaching
from qa_engine.planner.meanings.requirements import required
from qa_engine.planner.phrases import Period

_Found = list[tuple[Head, Sequence[Set]]]  # forms, each with the conditions that it was given


def with_condition(state: State, fragment: str, link: Link, must_rival: bool = False) -> Turn | None:
    if words_of(fragment)[0] in NEGATING:
        fragment, link = re.sub(r",? either$", "", fragment, flags=re.I), "only"
    added: list[Sequence[Set]] = []

    def changed(head: Head) -> list[Head]:
        found = _deepened(state, head, fragment, link) or _redated(state, head, fragment, link)
        found = found or _conditioned(state, head, fragment, link, must_rival or link == "too")
        added.extend(parts for _, parts in found)
        return [finished_like(head, new, state.links) for new, _ in found]

    news = {head: in_every_part(head, changed) for head in state.heads}
    # It settles an ambiguity only where the readings that it does not fit are of another kind.
    kinds = [
        {x.labels for head in news if bool(news[head]) is fits and (x := focus_of(head))} for fits in (True, False)
    ]
    if not any(news.values()) or kinds[0] & kinds[1]:
        return None
    turn = state.going_on([x for found in news.values() for x in found])
    turn.added, turn.name = added[0] or state.added, probing.bare(fragment)
    return turn


def _deepened(state: State, head: Head, fragment: str, link: Link) -> _Found:
    """ "And indirectly?", "only direct reports"."""
    lattice = state.setting.lattice(probing.bare(fragment))
    links = {x.link for x in walk(head) if isinstance(x, Hop)}
    roles = (x for x in lattice.vocabulary if x.terminal == "ROLE" and x.value.link in links)
    ends = {len(lattice.tokens), *(x.start for x in roles if x.end == len(lattice.tokens))}
    depths = [x for x in lattice.vocabulary if x.terminal == "DEPTH" and x.start == 0 and x.end in ends]
    if not depths:
        return []
    depth: Depth = "chain" if link == "too" else min(depths, key=lambda x: x.cost).value
    return [(x, ()) for x, _ in required(state.domain, head, Reaching(depth))]


def _redated(state: State, head: Head, fragment: str, link: Link) -> _Found:
    """A date by itself is of whatever the question dated, or else of its verb."""
    periods = [x.value for x in probing.word_of(state, probing.bare(fragment), ["DATE"])]
    if not periods or not isinstance(period := periods[0], Period):
        return []
    dated = [x for x in dict.fromkeys(walk(head)) if isinstance(x, Test) and _is_a_period(state, x)]
    if not dated:
        news = _first_dated(state, head, fragment, period)
        return [(x, [y for y in walk(x) if isinstance(y, Test) and y not in walk(head)]) for x in news]
    found: _Found = []
    for old in dated:
        stored = state.domain.stored(old.labels, old.property)
        if isinstance(new := state.domain.date_test(old.labels, stored, _in_the_year_of(old, period)), Test):
            new = _bounded_like(state, old, new) if probing.bare(fragment) == fragment and link == "instead" else new
            added = [new] if state.was_added(old) else []
            found.append((with_part(head, old, either([old, new]) if link == "too" else new), added))
    return found


def _first_dated(state: State, head: Head, fragment: str, period: Period) -> list[Head]:
    """The question's own words come first, as a dialect may know better what they date."""
    turns = (
        retelling.continued_to_some_effect(state, x) for x in (fragment, f"Only {fragment}.") if head == state.head
    )
    if turn := next(filter(None, turns), None):
        return state.plan_again(turn.questions[0]).readings
    readings = list(required(state.domain, head, period))
    least = min((cost.rank for _, cost in readings), default=None)
    return [x for x, cost in readings if cost.rank == least]


def _is_a_period(state: State, test: Test) -> bool:
    """ "Most recently" tests that a date is not in the future, which is no period that was asked for."""
    return test.operator == "within" and test.value != (None, str(state.setting.today + timedelta(1)))


def _bounded_like(state: State, old: Test, new: Test) -> Test:
    """ "Before 2024", "and 2022?" """
    said = words_of(state.context.question)
    if old.value[0] is None:
        return replace(new, value=(None, new.value["before" not in said]))
    return replace(new, value=(new.value["after" in said], None)) if old.value[1] is None else new


def _in_the_year_of(old: Test, period: Period) -> Period:
    """After "in 2024", March is that year's."""
    if period.year_given or not (period.first and period.after_last and isinstance(old.value[0], str)):
        return period
    years = int(old.value[0][:4]) - int(period.first[:4])
    days = [date.fromisoformat(x) for x in (period.first, period.after_last)]
    if any((x.month, x.day) == (2, 29) for x in days):
        return period
    first, after_last = (str(x.replace(year=x.year + years)) for x in days)
    return Period(first, after_last)


def _conditioned(state: State, head: Head, fragment: str, link: Link, must_rival: bool) -> _Found:
    """It goes where it has a rival, or else to the first of the places that it fits best."""
    counted = [x.hop.target for x in walk(head) if isinstance(x, Tally)]
    fitting = [x for x in _fitting(state, head, fragment) if not (isinstance(x[2], Best) and x[1].nodes in counted)]
    chosen = [(site, x) for _, site, x in fitting if displaced(site.nodes, x, link, state.links)]
    if not (chosen or must_rival):
        chosen = _best_open(fitting, state.links)
    if link == "instead" and probing.word_of(state, probing.bare(fragment), ["NOUN", "ROLE"]):
        chosen = [(site._replace(nodes=_of_any_calling(state, site.nodes)), x) for site, x in chosen]
    return [(_put(site, x, link, state.links), newly(state, site.nodes, x, link)) for site, x in chosen]


def _best_open(fitting: list[tuple[int, Site, Set]], links: Links) -> list[tuple[Site, Set]]:
    ranked = sorted((x for x in fitting if x[1].is_open), key=lambda x: x[0])
    if not ranked:
        return []
    best = ranked[0][1]
    # "The latest one" could be of the authors or of what they wrote.
    is_of_people = best.nodes.labels <= links.personal
    return [(site, x) for _, site, x in ranked if site is best or (is_of_people and isinstance(x, Best))]


def _of_any_calling(state: State, nodes: Set) -> Set:
    """ "Managers" takes the place of "engineers", though one is a link and the other a title."""

    def is_a_noun(part: Set) -> bool:
        if isinstance(part, Test) and part.operator == "in":
            return bool(probing.word_of(state, str(part.value[0]), ["NOUN"]))
        return isinstance(part, Hop) and isinstance(part.target, Every)

    is_personal = nodes.labels <= state.links.personal
    return intersection(nodes.labels, (x for x in conjuncts(nodes) if not is_a_noun(x))) if is_personal else nodes


def _fitting(state: State, head: Head, fragment: str) -> Iterator[tuple[int, Site, Set]]:
    meanings: dict[Labels, tuple[int, list[Set]]] = {}
    for site in (x for x in sites(head) if x.is_open or not isinstance(x.nodes, Named)):
        if done := _done_by(state, head, site.nodes, fragment) or _filling(state, head, site.nodes, fragment):
            yield from ((0, site, x) for x in done)
            continue
        labels = site.nodes.labels
        meanings[labels] = meanings.get(labels) or probing.priced_conditions(state, labels, fragment)
        yield from ((meanings[labels][0], site, x) for x in meanings[labels][1])


def _filling(state: State, head: Head, nodes: Set, fragment: str) -> list[Set]:
    """ "Who are the owners?", "of Tongs"."""
    targets = (x.target for x in walk(head) if isinstance(x, Hop) and not x.labels & x.target.labels)
    is_open = not conjuncts(nodes) and nodes in targets
    names = probing.named(state, probing.bare(fragment)) if is_open else []
    return [narrow(x, nodes.labels) for x in names if x.labels & nodes.labels]


def _done_by(state: State, head: Head, nodes: Set, fragment: str) -> list[Set]:
    """ "By Ada", of resolved tickets."""
    link = reasking.doing(state, head, nodes) if words_of(fragment)[0] == "by" and " " in fragment else None
    names = probing.named(state, fragment.split(maxsplit=1)[1]) if link else []
    return [Hop(nodes.labels, link.inverse, x) for x in names if link and x.labels <= link.subjects]


def newly(state: State, nodes: Set, new: Set, link: Link) -> Sequence[Set]:
    """What a condition adds to the first question. Where it replaces one of that question's own, it adds nothing."""
    is_narrowing = all(state.was_added(x) or probing.is_hiding(x) for x in displaced(nodes, new, link, state.links))
    return conjuncts(unranked(new)) if is_narrowing else ()


def _put(site: Site, new: Set, link: Link, links: Links) -> Head:
    nodes = merged(site.nodes, unranked(new), link, links)
    if not isinstance(new, Best):
        return site.put(nodes)
    head = site.put_ranked(best := replace(new, of=nodes))
    return Nodes(best) if head == Count(best) else head  # "the oldest one" is not to be counted


def merged(nodes: Set, new: Set, link: Link, links: Links) -> Set:
    if link == "instead" and (relinked := _relinked(nodes, new)):
        return relinked
    gone = displaced(nodes, new, link, links)
    kept = intersection(nodes.labels, (x for x in conjuncts(nodes) if x not in gone))
    if link != "too":
        return both(kept, new)
    # "Berlin too" takes back "not Berlin", and widens "in Oslo".
    wanted = [x for x in gone if not isinstance(x, Not) and not probing.is_hiding(x)]
    if wanted:
        return both(kept, either([intersection(nodes.labels, wanted), new]))
    return kept


def _relinked(nodes: Set, new: Set) -> Set | None:
    """ "Who resolved KLN-3?", "and assigned?" The verb changes, and the name stays."""
    if not isinstance(new, Hop) or conjuncts(new.target):
        return None
    hops = (x for x in conjuncts(nodes) if isinstance(x, Hop) and isinstance(x.target, Named))
    match [x for x in hops if x.link is not new.link and x.target.labels <= new.link.objects - new.link.subjects]:
        case [old]:
            return both(without(nodes, old), replace(new, target=old.target))
    return None


def displaced(nodes: Set, new: Set, link: Link, links: Links) -> list[Set]:
    """The conditions of a set that a new one takes the place of."""
    parts = conjuncts(unranked(new))
    return [old for old in conjuncts(nodes) if any(_gives_way(old, x, link, links) for x in parts)]


def _gives_way(old: Set, new: Set, link: Link, links: Links) -> bool:
    if _respect(old) is None or _respect(old) != _respect(new):
        return False
    if isinstance(old, Not) != isinstance(new, Not) and _is_about_the_same(_affirmed(old), _affirmed(new)):
        return True
    if isinstance(new, Not):
        return link == "instead" and not probing.is_hiding(old)
    if isinstance(new, Named):
        return False
    return link != "only" or _cannot_both_hold(old, new, links)


def _affirmed(part: Set) -> Set:
    return part.of if isinstance(part, Not) else part


def _respect(part: Set) -> object:
    """What a condition speaks of: a property, a link, a measure, or who the node is."""
    match part := _affirmed(part):
        case Hop():
            return part.link
        case Compare():
            return part.measure
        case Named():
            return Named
        case Or() if len({_respect(x) for x in part.parts}) == 1:
            return _respect(part.parts[0])
    return frozenset(properties_of(part)) if is_test(part) and not isinstance(part, Every) else None


def _is_about_the_same(old: Set, new: Set) -> bool:
    match old, new:
        case Hop(), Hop():
            is_any = isinstance(old.target, Every) or isinstance(new.target, Every)
            return is_any or _is_about_the_same(old.target, new.target)
        case Named(), Named():
            return old.nodes == new.nodes
        case Test(), Test():
            return (old.operator, old.value) == (new.operator, new.value)
    return False


def _cannot_both_hold(old: Set, new: Set, links: Links) -> bool:
    """A node has one value of a property, but may work on many projects."""
    match old, new:
        case Test(operator="within"), Test(operator="within"):
            return any(last is not None and first is not None and last <= first for first, last in _ends(old, new))
        case Hop(), Hop():
            return all(x.forward and links.schema.relationships[x.type].exclusive for x in new.link.steps)
    return is_test(old) and not isinstance(old, Not)


def _ends(one: Test, other: Test) -> Iterator[tuple[str | None, str | None]]:
    yield one.value[0], other.value[1]
    yield other.value[0], one.value[1]
