"""Rules by which a question meets a requirement that another clause puts on its answer."""

from itertools import product
from typing import TypeVar

from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Best,
    Connection,
    Count,
    Depth,
    Difference,
    Every,
    Form,
    Head,
    HeadOfSet,
    Hop,
    Mark,
    Named,
    Narrowed,
    Nodes,
    Not,
    OfValues,
    Set,
    Several,
    Share,
    Strength,
    Summary,
    Tally,
    Test,
    Unknown,
    Values,
    Whether,
    both,
    conjuncts,
    far_ends,
    intersection,
    nodes_of,
    rewrite,
    walk,
    with_part,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.clauses import is_reduced
from qa_engine.planner.meanings.demands import Counting, First, Reaching, Requirement, Some, Sorted, Stated, wanted
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.meanings.hops import date_of
from qa_engine.planner.meanings.namesakes import of_a_namesake
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Fit,
    Identity,
    Junction,
    Meanings,
    Name,
    Negation,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Role,
    core_of,
    fit_of,
    is_negated,
    joiner_of,
    plus,
    ranked_hop,
    rule,
    with_core,
)

F = TypeVar("F", bound=Form)


@rule
def required_first(domain: Domain, requirement: Requirement, head: Head) -> Meanings[Head]:
    """In "Forget Tongs. Who owns Bellows?", the question does without Tongs, and so may its answer."""
    said, asked = ({x.labels for x in walk(form) if isinstance(x, Named)} for form in (requirement, head))
    is_replaced = isinstance(requirement, Negation) and not said.isdisjoint(asked)
    for met, cost in required(domain, head, requirement):
        if not (is_replaced and costs.INNER_REQUIREMENT in cost):
            yield met, cost


@rule
def setting_aside(domain: Domain, name: Phrase, head: Head) -> Meanings[Head]:
    """ "Forget Tongs. Who owns Bellows?" """
    nodes = nodes_of(head)
    is_replaced = any(isinstance(x, Named) and x.labels & name.labels for x in walk(head))
    if name.is_name and is_replaced and not (nodes and nodes.labels & name.labels):
        yield head, costs.IDLE_CLAUSE


@rule
def required_noun(domain: Domain, head: Head, phrase: Phrase) -> Meanings[Head]:
    if (nodes := nodes_of(head)) and nodes.labels & phrase.labels:
        yield from required(domain, head, Identity(phrase))


@rule
def required_fragment(domain: Domain, head: Head, phrase: Phrase) -> Meanings[Head]:
    """A name by itself after a question is a guess at its answer, sooner than a demand."""
    nodes = nodes_of(head)
    points_back = isinstance(phrase, Name) and phrase.anaphoric
    if nodes and not points_back and not (phrase.is_name and not phrase.modified and phrase.labels & nodes.labels):
        for requirement, cost in wanted(domain, phrase):
            yield from plus(cost + costs.NO_LINKING_WORD, required(domain, head, requirement))


@rule
def required_ones(domain: Domain, head: Head, phrase: Phrase) -> Meanings[Head]:
    """After a mere comma: "tickets on Bellows, open ones"."""
    is_described = isinstance(phrase, Pronoun) and bool(conjuncts(phrase.set) or phrase.ranking)
    are_things = phrase.is_name and joiner_of(phrase) == "or" and not phrase.labels & domain.links.personal
    if is_described or are_things or (phrase.is_noun and joiner_of(phrase) == "but not"):
        yield from plus(costs.NO_LINKING_WORD, required_fragment(domain, head, phrase))


@rule
def of_whichever(domain: Domain, head: Head, noun: Phrase) -> Meanings[Head]:
    """ "Unassigned tickets, any project" says that there is no demand."""
    is_unnamed = not any(isinstance(x, Named | Unknown) and x.labels & noun.labels for x in walk(head))
    if isinstance(noun.set, Every) and is_unnamed and isinstance(head, Nodes | Count):
        yield head, costs.IDLE_WORD


@rule
def required_modifier(domain: Domain, head: Head, condition: Condition) -> Meanings[Head]:
    if is_reduced(condition):
        yield from plus(costs.NO_LINKING_WORD, required(domain, head, condition))


@rule
def required(domain: Domain, head: Head, requirement: Requirement) -> Meanings[Head]:
    if any(isinstance(x, Named) and x in walk(head) for x in walk(requirement)):
        return  # in "Bo is asking about KLN-1. Who has it?", the first sentence only says what "it" is
    head = _as_count(head)
    if isinstance(head, Several):
        yield from _of_each(domain, head, requirement)
    elif isinstance(head, OfValues):
        yield from ((replace(head, counts=x), cost) for x, cost in required(domain, head.counts, requirement))
    elif isinstance(head, Share | Difference):
        yield from _of_both_numbers(domain, head, requirement)
    elif isinstance(requirement, Stated):
        if _is_the_only_thing(domain, head):
            yield from required(domain, head, requirement.condition)
    elif isinstance(requirement, Some):
        yield from _with_some(head)
    elif isinstance(requirement, Sorted):
        yield from required(domain, head, requirement.by) if isinstance(head, Nodes) else ()
    elif isinstance(requirement, Reaching):
        yield from plus(costs.SEQUEL, _with_depth(head, requirement.depth))
    elif isinstance(head, HeadOfSet) and not isinstance(head, Summary | Connection):
        for nodes, cost in _meeting(domain, head, requirement):
            yield nodes, cost + costs.SEQUEL


def _of_each(domain: Domain, head: Several, requirement: Requirement) -> Meanings[Head]:
    parts = [min(required(domain, part, requirement), key=lambda x: x[1], default=None) for part in head.heads]
    if all(parts):
        yield Several(tuple(x[0] for x in parts if x)), costs.SEQUEL


def _as_count(head: Head) -> Head:
    """ "The size of Loom" is the number of its members, of whom more may be demanded."""
    match head:
        case Values(of=Named() as group, measure=Tally(hop=hop)):
            return Count(far_ends(hop, group))
    return head


def _with_some(head: Head) -> Meanings[Head]:
    match [x.of for x in conjuncts(head.of) if isinstance(x, Not)] if isinstance(head, Nodes | Count) else []:
        case [Hop() as hop] if isinstance(head, Nodes | Count):
            yield replace(head, of=both(head.of, replace(hop, target=Every(hop.target.labels)))), FREE


def _is_the_only_thing(domain: Domain, head: Head) -> bool:
    """Whether "it" can stand for the answer, and for nothing else in the question."""
    rivals = (x for x in walk(head) if isinstance(x, Named | Unknown) and not x.labels <= domain.links.personal)
    if any(type(x) is Mark and x.word == "fitting" for x in walk(head)):
        return True
    return isinstance(head, Nodes) and not head.of.labels <= domain.links.personal and not any(rivals)


def _of_both_numbers(domain: Domain, head: Share | Difference, requirement: Requirement) -> Meanings[Head]:
    sides = (Count(head.part), Count(head.whole)) if isinstance(head, Share) else (head.greater, head.lesser)
    for (first, cost), (second, _) in product(*(required(domain, side, requirement) for side in sides)):
        if isinstance(first, Count) and isinstance(second, Count):
            if isinstance(head, Share):
                yield replace(head, part=both(first.of, second.of), whole=second.of), cost
            else:
                yield replace(head, greater=first, lesser=second), cost


def _with_depth(head: F, depth: Depth) -> Meanings[F]:
    chains = {x for x in walk(head) if isinstance(x, Hop) and x.link.table and x.link.table.chain != "never"}
    if len({x.link for x in chains}) == 1 and not any(y in chains for x in chains for y in walk(x.target)):
        yield rewrite(head, lambda form: replace(form, depth=depth) if form in chains else form), FREE
    elif not chains and depth == "direct":
        yield head, costs.IDLE_PHRASE


def _meeting(domain: Domain, head: HeadOfSet, requirement: Condition | Counting | First) -> Meanings[Head]:
    if isinstance(requirement, First):
        yield from _first(head, requirement.count)
        return
    condition = requirement.condition if isinstance(requirement, Counting) else requirement
    if isinstance(condition, Period) and any(
        isinstance(x, Test) and x.operator == "within" and all(x.value) for x in walk(head)
    ):
        return  # "In June. Of last year." is one date
    if isinstance(condition, Identity) and _ranks_alike(head.of, condition.phrase):
        yield head, costs.IDLE_WORD
        return
    ways = [of_the_set, of_a_part, _by_relation]
    if isinstance(requirement, Counting) and any(isinstance(x, Tally) for x in walk(head)):
        ways[:2] = ways[1::-1]
    for way in (of_a_namesake, _by_its_verb, *ways):
        if found := list(way(domain, head, condition)):
            yield from found
            return


def _ranks_alike(asked: Set, phrase: Phrase) -> bool:
    """ "Who is the old hand, the one who has been here longest?" """
    again = phrase.closed()
    if not (isinstance(asked, Best) and isinstance(again, Best)):
        return False
    return (asked.measure, asked.highest) == (again.measure, again.highest) and not conjuncts(again.of)


def _first(head: HeadOfSet, count: int) -> Meanings[Head]:
    if isinstance(head, Nodes) and isinstance(head.of, Best) and head.of.count >= 0:
        yield Nodes(replace(head.of, count=count)), FREE
    elif isinstance(head, Nodes) and (hop := ranked_hop(head.of)):
        yield Nodes(Best(head.of.labels, head.of, Strength(hop), True, count)), FREE


def described(head: HeadOfSet) -> Set:
    """What a question asks for, before any ranking."""
    return head.of.of if isinstance(head.of, Best) else head.of


def is_particular(nodes: Set) -> bool:
    return any(isinstance(x, Narrowed | Unknown) or (isinstance(x, Named) and not x.together) for x in conjuncts(nodes))


def _with_described(head: HeadOfSet, nodes: Set) -> Meanings[Head]:
    if not isinstance(head.of, Best):
        changed = replace(head, of=nodes)
        yield (
            replace(changed, subject=both(head.subject, nodes))
            if isinstance(head, Whether) and conjuncts(head.subject) and not head.every
            else changed,
            FREE,
        )
    elif not isinstance(nodes, Best):
        yield replace(head, of=replace(head.of, of=nodes, labels=nodes.labels)), FREE


def of_the_set(domain: Domain, head: HeadOfSet, condition: Condition) -> Meanings[Head]:
    nodes = described(head)
    if is_particular(nodes) or (isinstance(head, Whether) and head.every):
        return
    for narrower, cost in _narrowed(domain, nodes, condition):
        yield from plus(cost, _with_described(head, narrower))


def _narrowed(domain: Domain, nodes: Set, condition: Condition) -> Meanings[Set]:
    match condition:
        case Identity(phrase=Role() as role):
            yield from _as_role(nodes, role)
        case Negation(of=Identity(phrase=Role() as role)):
            yield from ((both(nodes, Not(nodes.labels, x)), cost) for x, cost in _filled(nodes, role))
        case Junction(parts=(Identity(phrase=Role() as role), rest)):
            for narrower, cost in _as_role(nodes, role):
                yield from plus(cost, _narrowed(domain, narrower, rest))
        case _:
            yield from ((x.closed(), cost) for x, cost in restrict(domain, Noun(nodes), condition))


def _as_role(nodes: Set, role: Role) -> Meanings[Set]:
    """ "Direct reports only" says again what was asked for. "Only the owners" are those of what the question names."""
    if not any(isinstance(x, Hop) and x.link is role.link for x in conjuncts(nodes)):
        if not any(isinstance(x, Hop) and x.link is role.link for x in walk(nodes)):
            yield from ((both(nodes, x), cost) for x, cost in _filled(nodes, role))
    elif role.labels & nodes.labels:
        same = role.recast(Noun, set=both(nodes, role.set), top=role.top if role.definite else None).closed()
        yield from _with_depth(same, role.depth) if role.depth else [(same, FREE)]


def _filled(nodes: Set, role: Role) -> Meanings[Set]:
    if not role.labels & nodes.labels or role.depth or role.ranking:
        return
    link = role.link
    targets = [x.target for x in conjuncts(nodes) if isinstance(x, Hop) and x.target.labels <= link.objects]
    if targets and not link.subjects & link.objects:
        yield from ((both(role.set, Hop(link.subjects, link, target)), FREE) for target in targets)
    else:
        yield both(role.set, Hop(link.subjects, link, Every(link.objects))), FREE


def open_hops(head: Head) -> list[Hop]:
    return [x for x in dict.fromkeys(walk(head)) if isinstance(x, Hop) and not is_particular(x.target)]


def with_target(head: F, hop: Hop, target: Set) -> F:
    return with_part(head, hop, replace(hop, target=target))


def of_a_part(domain: Domain, head: HeadOfSet, condition: Condition) -> Meanings[Head]:
    """ "Which project has the most tickets? Only open ones." """
    core = core_of(condition)
    if is_negated(condition) and isinstance(core, Identity) and isinstance(core.phrase, Role):
        return  # "no co-authors" is not said of the authors
    for hop in open_hops(head):
        best = hop.target if isinstance(hop.target, Best) else None
        for target, cost in _narrowed(domain, best.of if best else hop.target, condition):
            whole = replace(best, of=target, labels=target.labels) if best else target
            yield with_target(head, hop, whole), cost + costs.INNER_REQUIREMENT


def _by_relation(domain: Domain, head: HeadOfSet, condition: Condition) -> Meanings[Head]:
    """ "Which tickets are open? Only Atlas." """
    core = core_of(condition)
    if isinstance(core, Identity) and fit_of(core.phrase) is Fit.ORDINARY:
        return
    if isinstance(core, Identity) and (core.phrase.is_name or conjuncts(core.phrase.set)):
        owner = replace(core.phrase, joiner="or") if joiner_of(core.phrase) == "and" else core.phrase
        related = with_core(condition, replace(HAVE, subject=owner))
        found = list(of_the_set(domain, head, related)) or of_a_part(domain, head, related)
        yield from plus(costs.INNER_REQUIREMENT + costs.RELATED_THING, found)


def _by_its_verb(domain: Domain, head: HeadOfSet, condition: Condition) -> Meanings[Head]:
    """In "Which tickets did Ada resolve? Only this year", the date is that of resolving."""
    when = _bare_date(condition)
    for hop in (x for x in dict.fromkeys(walk(head)) if isinstance(x, Hop) and when):
        if not (dated := date_of(domain, hop.link)):
            continue
        on_subject, measure = dated
        test = domain.date_test(hop.labels if on_subject else hop.target.labels, measure, core_of(when or condition))
        if test and is_negated(when or condition):
            test = Not(test.labels, test)
        if test and on_subject and not any(isinstance(x, Tally) and x.hop == hop for x in walk(head)):
            yield _with_test(head, hop, test), FREE
        elif test and not on_subject:
            yield with_target(head, hop, both(hop.target, test)), FREE


def _with_test(head: Head, hop: Hop, test: Set) -> Head:
    def tested(form: Form) -> Form:
        if isinstance(form, And):
            return intersection(form.labels, form.parts)
        return both(hop, test) if form == hop else form

    return rewrite(head, tested)


def _bare_date(condition: Condition) -> Condition | None:
    """A period by itself, which does not say of what it is the date."""
    return condition if isinstance(core_of(condition), Period) else None
