"""Rules that join noun phrases with "and", "or" and "but not"."""

from msgspec.structs import replace

from qa_engine.forms import Every, Not, both, conjuncts, either
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, is_plain
from qa_engine.planner.phrases import (
    Coordination,
    Frame,
    Joiner,
    Keyword,
    Meanings,
    Noun,
    Phrase,
    Role,
    Verb,
    We,
    joiner_of,
    parts_of,
    rule,
)


def _joined(domain: Domain, first: Phrase, second: Phrase, joiner: Joiner) -> Meanings[Phrase]:
    if (
        joiner_of(first) not in (None, joiner)
        or isinstance(second, Coordination)
        or not _go_together(domain, first, second)
    ):
        return
    nodes, names = either([first.closed(), second.closed()]), [x for x in (first, second) if x.is_name]
    cost = costs.UNLIKE_PARTS.when(len(names) == 1) + costs.UNLIKE_NUMBERS.when(
        not names and first.plural != second.plural
    )
    yield Coordination(nodes, plural=True, parts=(*(parts_of(first) or (first,)), second), joiner=joiner), cost


def _go_together(domain: Domain, first: Phrase, second: Phrase) -> bool:
    if isinstance(first, We | Keyword) or isinstance(second, We | Keyword):
        return False
    alike = first.labels & second.labels or first.labels | second.labels <= domain.links.animate
    if ((first.is_name or second.is_name) and not alike) or _covers(first, second) or _covers(second, first):
        return False
    if first.is_postmodified and type(second) is Noun and second.plural and not second.modified and alike:
        return False  # "guides for Bellows or runbooks" may be two kinds for Bellows
    # In "the owners and members of X", the first is not whole without the last words.
    return not (first.is_noun and not first.modified and not first.quantifier and second.is_postmodified)


def _covers(whole: Phrase, part: Phrase) -> bool:
    bare = isinstance(whole.set, Every) and not (isinstance(whole, Role) or whole.quantifier or whole.ranking)
    return bare and part.labels <= whole.labels


@rule
def np_and(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "and")


@rule
def np_together(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    yield from ((replace(x, joiner="both"), cost) for x, cost in np_and(domain, first, second))


@rule
def but_by_no(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and isinstance(frame, Verb):
        yield from _repeating(domain, frame, preposition, np_but_no(domain, frame.object, phrase))


@rule
def np_but_no(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    if second.quantifier == "no":
        yield from _joined(domain, first, second, "and")


@rule
def np_or(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "or")


@rule
def np_listed(domain: Domain, first: Phrase, rest: Phrase) -> Meanings[Phrase]:
    if (
        joiner_of(rest) in ("and", "or")
        and not parts_of(first)
        and first.labels & rest.labels
        and _same_kind(first, rest)
    ):
        yield replace(rest, set=either([first.closed(), rest.set]), parts=(first, *parts_of(rest))), FREE


def _same_kind(first: Phrase, second: Phrase) -> bool:
    return (first.is_name, first.is_noun) == (second.is_name, second.is_noun)


@rule
def np_both(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if joiner_of(phrase) == "and":
        yield replace(phrase, joiner="both"), FREE


@rule
def np_either(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if joiner_of(phrase) in ("or", "and"):
        yield replace(phrase, joiner="or"), FREE


@rule
def np_neither(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "neither")


@rule
def np_but_not(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    alike = first.labels & second.labels
    if is_plain(first) and is_plain(second) and _same_kind(first, second) and (alike or not conjuncts(second.closed())):
        nodes = both(first.closed(), Not(first.labels, second.closed())) if alike else first.closed()
        yield Coordination(nodes, parts=(first, second), joiner="but not"), FREE


@rule
def as_distinct_from(domain: Domain, phrase: Phrase, other: Phrase) -> Meanings[Phrase]:
    """ "Which people, as distinct from teams"."""
    if (
        phrase.is_noun
        and other.is_noun
        and isinstance(other.set, Every)
        and not (phrase.labels & other.labels or isinstance(other, Role))
    ):
        yield phrase, costs.IDLE_PHRASE


def _repeating(domain: Domain, frame: Frame, preposition: Frame, objects: Meanings[Phrase]) -> Meanings[Frame]:
    if preposition.word == (frame.word or frame.preposition) and not frame.adjuncts:
        yield from ((replace(frame, object=phrase), cost) for phrase, cost in objects)


@rule
def and_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    """ "Depends on A and on B"."""
    if frame.object is not None and frame.word in ("", "of"):
        objects = (
            (x if frame.word else replace(x, joiner="both"), cost) for x, cost in np_and(domain, frame.object, phrase)
        )
        yield from _repeating(domain, frame, preposition, objects)


@rule
def or_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and isinstance(frame, Verb):
        yield from _repeating(domain, frame, preposition, np_or(domain, frame.object, phrase))


@rule
def but_not_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and isinstance(frame, Verb):
        yield from _repeating(domain, frame, preposition, np_but_not(domain, frame.object, phrase))
