"""Tests of a whole reading, which no single rule can make."""

from collections.abc import Collection, Sequence
from itertools import permutations

from qa_engine.forms import (
    And,
    Best,
    Compare,
    Count,
    CountsByValue,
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
    Values,
    Whether,
    WhyReplaced,
    conjuncts,
    disjuncts,
    nodes_of,
    own_part,
    property_of,
    walk,
)
from qa_engine.forms.links import Links
from qa_engine.planner import costs
from qa_engine.planner.costs import Cost

# Each of these may be paid alone. A reading that pays all of a group is more often wrong than right.
_UNLIKELY_TOGETHER = (
    (costs.THIS_DESCRIPTION, costs.REMARK),  # "that decision" is one that the remark speaks of
    (costs.BARE_DEFINITE, costs.REMARK),
    (costs.HEADLESS_ADJECTIVE, costs.REMARK),  # its noun may be in the remark
    (costs.UNLIKELY_NAME, costs.SEQUEL),
    (costs.TWO_QUESTIONS, costs.TOPIC_FIRST, costs.SEQUEL),
    (costs.PARTICIPLE, costs.STOP_AS_COMMA, costs.GENERAL_NOUN),
    (costs.UNKNOWN_NAME, costs.PARTITIVE),
    (costs.UNKNOWN_NAME, costs.MISSING_PREPOSITION),
    (costs.WORD_IN_UNKNOWN_NAME, costs.INNER_REQUIREMENT),
    (costs.WORD_IN_UNKNOWN_NAME, costs.LOOSE_LINK),
    (costs.UNFITTING_WH, costs.ODD_FORM),
    (costs.UNFITTING_WH, costs.FAR_ATTACHMENT),
    (costs.UNFITTING_WH, costs.INVERTED, costs.NO_ARTICLE),  # "who works in person?"
    (costs.WHAT_BEFORE_NOUN, costs.SEQUEL),
    (costs.SEVERAL_TITLES, costs.SEQUEL),  # "stale docs" are not those with the word in their titles
    (costs.INCLUDED, costs.LATE_OPENER),  # "just those that she owns too" adds nothing
    (costs.THIS_DESCRIPTION, costs.TWO_QUESTIONS),
    (costs.TWO_QUESTIONS, costs.UNSAID_OWNER),  # "Has Bo written anything? Give me the title."
    (costs.TWO_QUESTIONS, costs.STATEMENT),  # what only follows a question is sooner a condition on it
    (costs.TWO_QUESTIONS, costs.FRAGMENT),
    (costs.TWO_QUESTIONS, costs.HEADLESS_ADJECTIVE),
    (costs.PARTICIPLE, costs.INNER_REQUIREMENT),
    (costs.GENERAL_NOUN, costs.RELATED_THING),  # "the old ones" are of a kind that the question speaks of
    (costs.PARTICIPLE, costs.IMPLIED_PLACE),
)
_UNLIKELY_REASONS = [frozenset(why for x in group for why in x.reasons) for group in _UNLIKELY_TOGETHER]


def is_credible(head: Head, cost: Cost, links: Links, allowance: int) -> bool:
    """A reading that the words allow only when forced is more likely chance than what was meant."""
    forms = walk(head)
    if _is_too_strained(forms, cost, links, allowance):
        return False
    if isinstance(head, Summary) and head.bare and cost.total >= costs.REMARK.total:
        return False
    if isinstance(head, Whether) and _says_nothing(head, links):
        return False
    if _is_undated(forms, links) or any(_is_contradictory(x) for x in forms if isinstance(x, And)):
        return False
    return _is_whole(forms) and _marks_have_meaning(head, links) and _words_have_meaning(head, cost, links)


def _is_too_strained(forms: Sequence[Form], cost: Cost, links: Links, allowance: int) -> bool:
    unknown = len({x.span for x in forms if isinstance(x, Unknown)})
    names = [x for x in forms if isinstance(x, Named)]
    of_memory = bool(names) and all(name.labels <= links.schema.builtin_labels for name in names)
    allowance = min(allowance, costs.of_joining(cost))
    allowance += costs.GIVING_WAY * of_memory + costs.UNKNOWN_NAME.strain * unknown
    is_joined = costs.SEQUEL in cost or costs.TOPIC_FIRST in cost
    is_too_free = is_joined and costs.of_liberties(cost) > costs.MOST_LIBERTIES_IN_A_MESSAGE
    return is_too_free or cost.strain > costs.MOST_STRAIN + allowance


def _says_nothing(head: Whether, links: Links) -> bool:
    """Whether a thing is itself. Only people are asked about under two names."""
    are_names = all(isinstance(x, Named) for x in (head.subject, *conjuncts(head.of)))
    return are_names and (head.of == head.subject or head.of.labels <= links.titled)


def _is_undated(forms: Sequence[Form], links: Links) -> bool:
    """ "New hires" only says that they have a start date. It takes "since May" or "the latest" to pick any."""
    bare = [x for x in forms if isinstance(x, Test) and (x.operator, x.value) == ("differs", ("",))]
    used: set[str | None] = {x.property for x in forms if isinstance(x, Test) and x not in bare}
    used |= {property_of(x.measure) for x in forms if isinstance(x, Best | Compare | Values)}
    unused = (x for x in bare if x.property not in used)
    specs = (links.schema.labels[label].properties.get(x.property) for x in unused for label in x.labels)
    return any(spec and spec.type == "date" for spec in specs)


def _is_contradictory(nodes: And) -> bool:
    denied = [y for x in nodes.parts if isinstance(x, Not) for y in disjuncts(x.of)]
    if any(x in nodes.parts or (isinstance(x, Every | Mark) and nodes.labels <= x.labels) for x in denied):
        return True
    # Of "Ada or Bo, but not Cy", the last words would say nothing.
    if any(map(_is_one_node, denied)) and any(all(map(_is_one_node, disjuncts(x))) for x in nodes.parts):
        return True
    return any(_exclude_each_other(*pair) for pair in permutations([x for x in nodes.parts if isinstance(x, Test)], 2))


def _exclude_each_other(first: Test, second: Test) -> bool:
    """Nobody asks for those who are both in Oslo and in Lisbon."""
    if (first.property, first.operator) != (second.property, second.operator):
        return False
    if first.operator == "within":
        return bool(first.value[1] and second.value[0] and first.value[1] <= second.value[0])
    return first.operator == "in" and set(first.value).isdisjoint(second.value)


def _is_one_node(nodes: Set) -> bool:
    return isinstance(nodes, Named) and len(nodes.nodes) == 1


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
        case "sole" | "alike" | "between them":
            return False  # the rule that gives them their meaning removes them
        case "else":
            return has_rival or is_asked or _follows_its_own_kind(mark, forms)
        case "different":
            return has_rival or _follows_its_own_kind(mark, forms)
        case "other":
            return has_rival or is_asked or not _is_nested(mark, forms)
        case "fitting":
            return len(mark.labels) == 1 and any(isinstance(x, Hop | Test) for x in forms)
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
    if (costs.EACH in cost and _needs_groups(head, cost)) or _groups_the_best(head):
        return False
    if cost.reasons[1:] and any(map(set(cost.reasons).issuperset, _UNLIKELY_REASONS)):
        return False
    if costs.BARE_DEFINITE in cost and costs.SECOND_MODIFIER in cost and any(map(_leads_anywhere, forms)):
        return False  # the modifier was sooner meant for the noun that is left bare
    if costs.BACK_THEN in cost and not _is_of_an_event(head, links):
        return False
    if costs.ALSO in cost and not _adds_to_something(head, cost):
        return False
    return costs.ANY_MORE not in cost or not any(isinstance(x, Not) and not _has_history([x], links) for x in forms)


def _groups_the_best(head: Head) -> bool:
    """ "The best in each office" are not the best of all, counted by office."""
    return isinstance(head, CountsByValue) and isinstance(head.of, Best) and head.of.count == 1


def _leads_anywhere(form: Form) -> bool:
    return isinstance(form, Hop) and isinstance(form.target, Every)


def _needs_groups(head: Head, cost: Cost) -> bool:
    """Whether "each" would change a reading that has no groups."""
    ungrouped = any(isinstance(x, Best) and x.per is None and x.count for x in walk(head))
    spread = costs.EACH_OF in cost and (costs.FAR_ATTACHMENT in cost or _has_inner_choice(head))
    return not isinstance(head, Grouped) and (isinstance(head, Count | Total) or ungrouped or spread)


def _is_of_an_event(head: Head, links: Links) -> bool:
    """A reason was given once, so "originally" changes nothing of it. Who owned a thing originally is not recorded."""
    if isinstance(head, Values):
        return any(links.schema.labels[label].why == property_of(head.measure) for label in head.of.labels)
    return isinstance(head, WhyReplaced)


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
    is_plain = cost <= costs.UNKNOWN_NAME and not (costs.of_joining(cost) or costs.CORRECTION in cost)
    if not names or costs.BRIDGE in cost or (not is_plain and any(name.span in known for name in names)):
        return False
    # In "I want an easy task, so which tickets are open?", nothing is called "easy".
    # Nor is anything called "thin ice", where "on" is no word for the link either.
    is_forced = costs.IMPLIED_LINK in cost or (costs.SEQUEL in cost and costs.WORD_IN_UNKNOWN_NAME in cost)
    if is_forced and any(name.text.islower() for name in names):
        return False
    # Words that do fit a node of the kind wanted are not denied because the rest of the question failed.
    if any((name.span, label) in held for name in names for label in name.labels):
        return False
    return isinstance(head, Whether) or not _stands_for_a_noun(forms)


def _stands_for_a_noun(forms: Sequence[Form]) -> bool:
    described = (x for x in forms if isinstance(x, And) and any(isinstance(part, Hop) for part in x.parts))
    nouns = (part.text for x in described for part in x.parts if isinstance(part, Unknown))
    return any(x.islower() and x.replace(" ", "").isalpha() for x in nouns)
