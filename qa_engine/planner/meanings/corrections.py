"""Rules for a later clause that takes back a word of the question, or all of it."""

from msgspec.structs import replace

from qa_engine.forms import (
    Head,
    HeadOfSet,
    Hop,
    Named,
    Not,
    Set,
    Several,
    Test,
    Unknown,
    narrow,
    properties_of,
    walk,
    with_part,
)
from qa_engine.planner import costs
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.phrases import Frame, Meanings, Name, Noun, Period, Phrase, Pronoun, Quality, rule


@rule
def corrected(domain: Domain, head: Head, *said: object) -> Meanings[Head]:
    """ "Who reports to Ada? Sorry, to Bo." The one name, value or date of its kind gives way."""
    if any(isinstance(x, Frame) and x.word == "with" for x in said):
        return  # "with Bo, that is" adds him
    for old, new in amendments(head, said[-1]):
        yield with_part(head, old, new), costs.CORRECTION


@rule
def corrected_first(domain: Domain, head: Head, meant: Phrase, other: Phrase) -> Meanings[Head]:
    """ "When did Eli join? Arden, not Brook." """
    if meant.is_name and other.is_name and meant.labels & other.labels:
        yield from corrected(domain, head, meant)


@rule
def retracted(domain: Domain, first: Head, second: Head) -> Meanings[Head]:
    """ "Who leads Loom? No, wait. Who leads Kiln Works?" """
    forms = walk(second)
    is_whole = any(isinstance(x, Hop) and isinstance(x.target, Named | Unknown) for x in forms)
    if type(first) is type(second) and is_whole and not any(isinstance(x, Not) for x in forms):
        yield second, costs.CORRECTION


@rule
def asked_likewise(domain: Domain, head: Head, *said: object) -> Meanings[Head]:
    """ "Who leads Loom? And Kiln Works?" """
    for again, cost in corrected(domain, head, *said) if isinstance(head, HeadOfSet) else ():
        yield Several((head, again)), cost


def amendments(head: Head, said: object) -> list[tuple[Set, Set]]:
    """The part of a question that `said` can stand in for, if it has only one, with what takes its place."""
    pairs = [(old, new) for old in dict.fromkeys(walk(head)) if isinstance(old, Set) for new in _in_place_of(old, said)]
    return [(old, narrow(new, old.labels)) for old, new in pairs] if len(pairs) == 1 else []


def _in_place_of(old: Set, said: object) -> list[Set]:
    match old, said:
        case Test(operator="within", value=(str(), str())), Period():
            return [replace(old, value=(said.first, said.after_last))]
        case Test(), Quality():
            return [x for x in said.options if x.labels & old.labels and properties_of(x) == properties_of(old)]
        case Test(), Noun(ranking=None, quantifier=None) | Pronoun(ranking=None, quantifier=None):
            return _in_place_of(old, Quality((said.closed(),)))
        case Named() | Unknown(), Name(plural=False) if old.labels & said.labels:
            return [said.closed()]
    return []
