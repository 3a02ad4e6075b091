"""Rules that join noun phrases with "and", "or" and "but not"."""

from msgspec.structs import replace

from qa_engine.forms import Every, Not, both, conjuncts, either
from qa_engine.planner.meanings.domain import Domain, is_plain
from qa_engine.planner.phrases import Frame, Meanings, Phrase, rule


def _joined(domain: Domain, first: Phrase, second: Phrase, joiner: str) -> Meanings[Phrase]:
    if first.joiner not in (None, joiner) or second.parts or "we" in (first.kind, second.kind):
        return
    named = "name" in (first.kind, second.kind)
    labels = first.labels | second.labels
    if "keyword" in (first.kind, second.kind) or (
        named and not first.labels & second.labels and not labels <= domain.links.animate
    ):
        return
    if any(
        isinstance(a.set, Every) and not (a.role or a.quantifier or a.ranking) and b.labels <= a.labels
        for a, b in ((first, second), (second, first))
    ):
        return
    # In "the owners and members of X", the first is not whole without the last words.
    if (
        first.kind == "noun"
        and not first.modified
        and not first.quantifier
        and second.modified in ("after", "by state")
    ):
        return
    parts = (*(first.parts or (first,)), second)
    kind = "name" if first.kind == second.kind == "name" else "noun"
    nodes = either([first.closed(), second.closed()])
    yield (
        replace(Phrase(nodes, parts=parts, plural=True), joiner=joiner, kind=kind),
        int(named and kind != "name") + 2 * (not named and first.plural != second.plural),
    )


@rule
def np_and(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "and")


@rule
def np_together(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    yield from ((replace(x, joiner="both"), cost) for x, cost in np_and(domain, first, second))


@rule
def but_by_no(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and not frame.word:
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
    if rest.joiner in ("and", "or") and not first.parts and first.labels & rest.labels and first.kind == rest.kind:
        yield replace(rest, set=either([first.closed(), rest.set]), parts=(first, *rest.parts)), 0


@rule
def np_both(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.joiner == "and":
        yield replace(phrase, joiner="both"), 0


@rule
def np_either(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    if phrase.parts and phrase.joiner in ("or", "and"):
        yield replace(phrase, joiner="or"), 0


@rule
def np_neither(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    return _joined(domain, first, second, "neither")


@rule
def np_but_not(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Phrase]:
    alike = first.labels & second.labels
    if is_plain(first) and is_plain(second) and first.kind == second.kind and (alike or not conjuncts(second.closed())):
        nodes = both(first.closed(), Not(first.labels, second.closed())) if alike else first.closed()
        yield Phrase(nodes, parts=(first, second), joiner="but not"), 0


@rule
def as_distinct_from(domain: Domain, phrase: Phrase, other: Phrase) -> Meanings[Phrase]:
    """ "Which people, as distinct from teams"."""
    if (
        phrase.kind == other.kind == "noun"
        and isinstance(other.set, Every)
        and not (phrase.labels & other.labels or other.role)
    ):
        yield phrase, 2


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
    if frame.object is not None and not frame.word:
        yield from _repeating(domain, frame, preposition, np_or(domain, frame.object, phrase))


@rule
def but_not_again(domain: Domain, frame: Frame, preposition: Frame, phrase: Phrase) -> Meanings[Frame]:
    if frame.object is not None and not frame.word:
        yield from _repeating(domain, frame, preposition, np_but_not(domain, frame.object, phrase))
