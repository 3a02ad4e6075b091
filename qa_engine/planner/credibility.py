"""Tests of a whole reading, which no single rule can make."""

from collections.abc import Collection, Sequence

from qa_engine.forms import (
    And,
    Form,
    Head,
    Hop,
    Mark,
    Named,
    Not,
    Own,
    Referent,
    Span,
    Test,
    Unknown,
    Whether,
    conjuncts,
    own_part,
    walk,
)
from qa_engine.forms.links import Links
from qa_engine.planner.costs import ASIDE, GIVING_WAY, MOST_STRAIN, UNKNOWN_NAME, drops_subject_matter, strain


def is_credible(head: Head, cost: float, links: Links) -> bool:
    """A reading that the words allow only when forced is more likely chance than what was meant."""
    forms = walk(head)
    unknown = len({x.span for x in forms if isinstance(x, Unknown)})
    names = [x for x in forms if isinstance(x, Named)]
    of_memory = bool(names) and all(name.labels <= links.schema.builtin_labels for name in names)
    if strain(cost) > MOST_STRAIN + GIVING_WAY * of_memory + UNKNOWN_NAME * unknown or (
        cost >= ASIDE and getattr(head, "bare", False)
    ):
        return False
    # "Someone else" must have somebody to be other than.
    for mark in (
        x for x in forms if isinstance(x, Mark) and x.word == "else" and x not in conjuncts(getattr(head, "of", x))
    ):
        if not any(name.labels & mark.labels for name in names):
            return False
    # What a lead-in names could be meant to narrow a question that names nothing itself.
    naming = (isinstance(x, Named | Unknown) or (isinstance(x, Test) and links.is_place(x)) for x in forms)
    return (not drops_subject_matter(cost) or any(naming)) and _is_whole(forms)


def _is_whole(forms: Sequence[Form]) -> bool:
    """Whether each "their own" has a subject that it can be said of, and each pronoun stands for something."""
    unplaced = sum(isinstance(x, Own | Referent) for x in forms)
    for hop in (x for x in forms if isinstance(x, Hop) and unplaced):
        part = own_part(hop)
        own = part.of if isinstance(part, Not) else part
        unplaced -= isinstance(own, Own) and hop.labels <= own.link.subjects
    return not unplaced


def has_unknown_names(head: Head, cost: float, known: Collection[Span], held: Collection[tuple[Span, str]]) -> bool:
    """Whether a reading's unknown words stand where names would, and not, like "salary", where a noun would."""
    forms = walk(head)
    names = [x for x in forms if isinstance(x, Unknown)]
    # A known name of the wrong kind is believed only in a question that is otherwise plain.
    if not names or (cost > UNKNOWN_NAME and any(name.span in known for name in names)):
        return False
    # Words that do fit a node of the kind wanted are not denied because the rest of the question failed.
    if any((name.span, label) in held for name in names for label in name.labels):
        return False
    described = (x for x in forms if isinstance(x, And) and any(isinstance(part, Hop) for part in x.parts))
    nouns = (part.text for x in described for part in x.parts if isinstance(part, Unknown))
    return isinstance(head, Whether) or not any(x.islower() and x.replace(" ", "").isalpha() for x in nouns)


def asks_for_owners(head: Head, relationship: str, paths: Collection[Span]) -> bool:
    hops = (x for x in walk(head) if isinstance(x, Hop) and x.link.steps[-1].type == relationship)
    return {x.span for hop in hops for x in walk(hop.target) if isinstance(x, Named)}.issuperset(paths)
