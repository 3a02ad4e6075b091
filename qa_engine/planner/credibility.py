"""Tests of a whole reading, which no single rule can make."""

from collections.abc import Collection, Sequence
from itertools import combinations

from qa_engine.forms import (
    And,
    Best,
    Compare,
    Count,
    Every,
    Form,
    Grouped,
    Head,
    Hop,
    Link,
    Mark,
    Named,
    Not,
    Or,
    Own,
    Referent,
    Set,
    Several,
    Span,
    Summary,
    Test,
    Total,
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


def is_credible(head: Head, cost: Cost, links: Links, allowance: int) -> bool:
    """A reading that the words allow only when forced is more likely chance than what was meant."""
    forms = walk(head)
    unknown = len({x.span for x in forms if isinstance(x, Unknown)})
    names = [x for x in forms if isinstance(x, Named)]
    of_memory = bool(names) and all(name.labels <= links.schema.builtin_labels for name in names)
    allowance = min(allowance, costs.of_joining(cost))
    allowance += costs.GIVING_WAY * of_memory + costs.UNKNOWN_NAME.strain * unknown
    if cost.strain > costs.MOST_STRAIN + allowance:
        return False
    if isinstance(head, Summary) and head.bare and cost.total >= costs.REMARK.total:
        return False
    if any(_is_contradictory(x) for x in forms if isinstance(x, And)):
        return False
    return _is_whole(forms) and _marks_have_meaning(head, links) and _words_have_meaning(head, cost, links)


def _is_contradictory(nodes: And) -> bool:
    """Nobody asks for those who are both in Oslo and in Lisbon."""
    tests = [x for x in nodes.parts if isinstance(x, Test) and x.operator == "in"]
    if any(isinstance(x, Not) and x.of in nodes.parts for x in nodes.parts):
        return True
    return any(x.property == y.property and set(x.value).isdisjoint(y.value) for x, y in combinations(tests, 2))


def _marks_have_meaning(head: Head, links: Links) -> bool:
    """No word such as "ever" or "else" may be read and then change nothing that it should."""
    forms, asked = walk(head), conjuncts(nodes_of(head) or Every(links.labels))
    if not all(_has_meaning(x, x in asked, forms) for x in forms if isinstance(x, Mark)):
        return False
    ever = (x.parts for x in forms if isinstance(x, And) and Mark(x.labels, "ever") in x.parts)
    return all(_has_history(parts, links) for parts in ever)


def _has_meaning(mark: Mark, is_asked: bool, forms: Sequence[Form]) -> bool:
    has_rival = any(isinstance(x, Named) and x.labels & mark.labels for x in forms)
    match mark.word:
        case "sole" | "alike":
            return False  # the rule that gives them their meaning removes them
        case "else":
            return has_rival or is_asked
        case "different":
            return has_rival or _follows_its_own_kind(mark, forms)
        case "other":
            return has_rival or is_asked or not _is_nested(mark, forms)
        case "fitting":
            return any(isinstance(x, Hop | Test) for x in forms)
        case "ever" | "any status" | "same":
            return True


def _follows_its_own_kind(mark: Mark, forms: Sequence[Form]) -> bool:
    """In "projects that depend on a different project", it only says what a link says anyway."""
    return any(isinstance(x, Hop) and mark in conjuncts(x.target) and x.labels & mark.labels for x in forms)


def _is_nested(mark: Mark, forms: Sequence[Form]) -> bool:
    """In "blocks a ticket in another project", it is another than the subject's own."""
    inner = (x for hop in forms if isinstance(hop, Hop) for x in conjuncts(hop.target) if isinstance(x, Hop))
    return any(mark in conjuncts(x.target) and not x.labels & mark.labels for x in inner)


def _has_history(parts: Sequence[Set], links: Links) -> bool:
    """Edges and values hold only what is so now, unless they are of events or old nodes are kept."""
    if any(links.schema.labels[label].hidden for label in parts[0].labels):
        return True
    forms = [x for part in parts for x in (walk(part) if isinstance(part, Not | Or | Compare) else (part,))]
    return not any(isinstance(x, Hop) and _can_change(x.link, links) for x in forms)


def _can_change(link: Link, links: Links) -> bool:
    if link.table is None or link.table.dated or (link.subjects | link.objects) <= links.schema.builtin_labels:
        return any(_can_change(leg, links) for leg in link.legs)
    if len(link.steps) > 1:
        return any(_can_change(links.of_type[step.type], links) for step in link.steps)
    ends = link.subjects | link.objects
    return bool(link.subjects & link.objects or ends & links.animate) and not link.table.amount


def _words_have_meaning(head: Head, cost: Cost, links: Links) -> bool:
    forms = walk(head)
    if costs.EACH in cost and not isinstance(head, Grouped):
        ungrouped = any(isinstance(x, Best) and x.per is None and x.count for x in forms)
        spread = costs.EACH_OF in cost and (costs.FAR_ATTACHMENT in cost or _has_inner_choice(head))
        if isinstance(head, Count | Total) or ungrouped or spread:
            return False
    if costs.THIS_DESCRIPTION in cost and costs.REMARK in cost:
        return False  # "that decision" is one that the remark speaks of
    if costs.ALSO in cost and not _adds_to_something(head, cost):
        return False
    return costs.ANY_MORE not in cost or not any(isinstance(x, Not) and not _has_history([x], links) for x in forms)


def _adds_to_something(head: Head, cost: Cost) -> bool:
    if costs.SEQUEL in cost and costs.NO_LINKING_WORD in cost:
        return False  # "Superseded ones too" adds to an answer, and does not narrow it
    claims = (x for x in walk(head) if isinstance(x, And | Or))
    return isinstance(head, Whether | Several) or any(isinstance(x, Or) or _is_asked_of(x, head) for x in claims)


def _is_asked_of(claims: And, head: Head) -> bool:
    """Whether they are said of what is asked for, and not of something further along a chain."""
    asked = nodes_of(head)
    return asked is None or bool(claims.labels & asked.labels)


def _has_inner_choice(head: Head) -> bool:
    """ "Has a ticket in each of A and B" asks for more than a ticket in either."""
    targets = (x for hop in walk(head) if isinstance(hop, Hop) for x in conjuncts(hop.target))
    return any(isinstance(x, Hop) and isinstance(x.target, Or) for x in targets)


def _is_whole(forms: Sequence[Form]) -> bool:
    """Whether each "their own" has a subject that it can be said of, and each pronoun stands for something."""
    unplaced = sum(isinstance(x, Own | Referent) for x in forms)
    for hop in (x for x in forms if isinstance(x, Hop) and unplaced):
        part = own_part(hop)
        own = part.of if isinstance(part, Not) else part
        unplaced -= isinstance(own, Own) and hop.labels <= own.link.subjects
    compared = (x for x in forms if isinstance(x, Compare) and isinstance(x.bound, Own))
    return unplaced == sum(isinstance(x.bound, Own) and x.labels <= x.bound.link.subjects for x in compared)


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
    return isinstance(head, Whether) or not _stands_for_a_noun(forms)


def _stands_for_a_noun(forms: Sequence[Form]) -> bool:
    described = (x for x in forms if isinstance(x, And) and any(isinstance(part, Hop) for part in x.parts))
    nouns = (part.text for x in described for part in x.parts if isinstance(part, Unknown))
    return any(x.islower() and x.replace(" ", "").isalpha() for x in nouns)
