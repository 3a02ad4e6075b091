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
    Summary,
    Test,
    Unknown,
    Whether,
    conjuncts,
    nodes_of,
    own_part,
    walk,
)
from qa_engine.forms.links import Links
from qa_engine.planner import costs
from qa_engine.planner.costs import Cost


def is_credible(head: Head, cost: Cost, links: Links) -> bool:
    """A reading that the words allow only when forced is more likely chance than what was meant."""
    forms = walk(head)
    unknown = len({x.span for x in forms if isinstance(x, Unknown)})
    names = [x for x in forms if isinstance(x, Named)]
    of_memory = bool(names) and all(name.labels <= links.schema.builtin_labels for name in names)
    if cost.strain > costs.MOST_STRAIN + costs.GIVING_WAY * of_memory + costs.UNKNOWN_NAME.strain * unknown:
        return False
    if isinstance(head, Summary) and head.bare and cost.total >= costs.ASIDE.total:
        return False
    # "Someone else" must have somebody to be other than.
    for mark in (
        x for x in forms if isinstance(x, Mark) and x.word == "else" and x not in conjuncts(nodes_of(head) or x)
    ):
        if not any(name.labels & mark.labels for name in names):
            return False
    # What a lead-in names could be meant to narrow a question that names nothing itself.
    naming = (isinstance(x, Named | Unknown) or (isinstance(x, Test) and links.is_place(x)) for x in forms)
    return (costs.NAMING_ASIDE not in cost or any(naming)) and _is_whole(forms)


def _is_whole(forms: Sequence[Form]) -> bool:
    """Whether each "their own" has a subject that it can be said of, and each pronoun stands for something."""
    unplaced = sum(isinstance(x, Own | Referent) for x in forms)
    for hop in (x for x in forms if isinstance(x, Hop) and unplaced):
        part = own_part(hop)
        own = part.of if isinstance(part, Not) else part
        unplaced -= isinstance(own, Own) and hop.labels <= own.link.subjects
    return not unplaced


def has_unknown_names(head: Head, cost: Cost, known: Collection[Span], held: Collection[tuple[Span, str]]) -> bool:
    """Whether a reading's unknown words stand where names would, and not, like "salary", where a noun would."""
    forms = walk(head)
    names = [x for x in forms if isinstance(x, Unknown)]
    # A known name of the wrong kind is believed only in a question that is otherwise plain.
    if not names or (cost > costs.UNKNOWN_NAME and any(name.span in known for name in names)):
        return False
    # Words that do fit a node of the kind wanted are not denied because the rest of the question failed.
    if any((name.span, label) in held for name in names for label in name.labels):
        return False
    described = (x for x in forms if isinstance(x, And) and any(isinstance(part, Hop) for part in x.parts))
    nouns = (part.text for x in described for part in x.parts if isinstance(part, Unknown))
    return isinstance(head, Whether) or not any(x.islower() and x.replace(" ", "").isalpha() for x in nouns)
