"""The rules that gather a gist's words in any order."""

from collections.abc import Callable, Collection, Sequence

from msgspec.structs import replace

from qa_engine.forms import (
    Depth,
    Form,
    Head,
    Labels,
    Set,
)
from qa_engine.places import terms
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, is_plain
from qa_engine.planner.phrases import Condition, Meanings, Period, Phrase, rule
from qa_engine.repositories.reading.gist_forms import FORMS, Asked
from qa_engine.repositories.reading.gists import (
    DECLARING,
    GIST,
    PERIOD,
    POINTING,
    SURE_GIST,
    Gist,
    Sets,
    Slot,
    gists,
    may_qualify,
)
from qa_engine.repositories.reading.meanings import recent

_LABELS: dict[Slot, Labels] = {
    "place": terms.PLACES,
    "file": frozenset({terms.FILE}),
    "code": frozenset({terms.PROJECT, terms.LIBRARY}),
    "package": frozenset({terms.PROJECT}),
    "library": frozenset({terms.LIBRARY}),
    "person": frozenset({terms.PERSON}),
    "team": frozenset({terms.TEAM}),
    "release": frozenset({terms.RELEASE}),
    "later_release": frozenset({terms.RELEASE}),
    "words": frozenset({terms.TOPIC}),
}


class Gathered(Form, frozen=True):
    """What the words so far say."""

    possible: tuple[str, ...]  # gists
    said: Sets = frozenset()
    names: tuple[Phrase, ...] = ()
    period: Period | None = None
    depth: Depth | None = None
    latest: Sets | None = frozenset()  # the sets of the last phrase; None after a name
    before_name: Sets = frozenset()
    after_name: Sets = frozenset()


def _left(gathered: Gathered, fits: Callable[[Gist], object]) -> Meanings[Gathered]:
    if possible := tuple(name for name in gathered.possible if fits(gists()[name])):
        yield replace(gathered, possible=possible), FREE


@rule
def gist_word(domain: Domain, gathered: Gathered | None, sets: Sets) -> Meanings[Gathered]:
    gathered = gathered or Gathered(tuple(gists()))
    after_name = sets if gathered.latest is None else gathered.after_name
    more = replace(gathered, said=gathered.said | sets, latest=sets, after_name=after_name)
    return _left(more, lambda gist: gist.takes(sets))


@rule
def gist_name(domain: Domain, gathered: Gathered | None, name: Phrase) -> Meanings[Gathered]:
    gathered = gathered or Gathered(tuple(gists()))
    if name.is_name and is_plain(name):
        before = gathered.latest or frozenset()
        named = replace(gathered, names=(*gathered.names, name), latest=None, before_name=before)
        yield from _left(named, lambda gist: _filled(gist, named.names) and not may_qualify(before, gist))


def _filled(gist: Gist, names: Sequence[Phrase]) -> dict[Slot, Set] | None:
    """Each name takes the first free slot that it fits."""
    filled: dict[Slot, Set] = {}
    for name in names:
        fits = ((slot, name.within(_LABELS[slot])) for slot in gist.slots if slot not in filled)
        if not (found := next(((slot, nodes) for slot, nodes in fits if nodes), None)):
            return None
        filled[found[0]] = found[1]
    return filled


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
    for name in gathered.possible:
        gist = gists()[name]
        filled = _filled(gist, gathered.names) or {}
        if _is_complete(gist, gathered, filled):
            depth = gathered.depth or ("direct" if DECLARING in gathered.said else "chain")
            asked = Asked(domain.links, filled, gathered.period, depth, recent(domain))
            yield FORMS[name](asked), GIST + SURE_GIST.when(gist.sure)
            return


def _is_complete(gist: Gist, gathered: Gathered, filled: Collection[Slot]) -> bool:
    in_order = not gist.after or gist.after & gathered.before_name or gist.before & gathered.after_name
    # "Who last touched it?" does not ask about the whole repository.
    is_settled = POINTING not in gathered.said or any(slot != "person" for slot in filled)
    return gist.is_said_by(gathered.said) and set(filled).issuperset(gist.names) and bool(in_order) and is_settled
