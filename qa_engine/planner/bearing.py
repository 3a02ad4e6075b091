"""Whether a remark bears on a reading. A reading that passes over such a remark is none."""

from collections.abc import Sequence

from qa_engine.forms import (
    Connection,
    Count,
    Every,
    Form,
    Head,
    HeadOfSet,
    Hop,
    Named,
    Narrowed,
    Nodes,
    Not,
    Set,
    Several,
    Summary,
    Test,
    Unknown,
    conjuncts,
    nodes_of,
    properties_of,
    walk,
)
from qa_engine.forms.links import Links
from qa_engine.planner import costs
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import Cost
from qa_engine.planner.phrases import Phrase
from qa_engine.planner.segments import Remark


def is_unaffected(head: Head, cost: Cost, remark: Remark, links: Links) -> bool:
    """Either the reading takes up what the remark mentions, or that cannot change its answer."""
    asked = nodes_of(head.heads[0] if isinstance(head, Several) else head)
    is_a_name = isinstance(head, Nodes | Summary) and isinstance(head.of, Named)
    if remark.wonders and (is_a_name or (costs.NAME_ALONE in cost and costs.PRONOUN in cost)):
        return False
    if _describes_what_is_meant(remark, head, cost):
        return False
    if asked is None or isinstance(head, Summary | Connection):
        return True
    return not (
        _names_the_kind(remark, cost, asked)
        or _describes_the_answer(remark, head, asked, links)
        or _rules_someone_out(remark, head, asked, links)
        or _qualifies(remark, head, asked)
        or _is_the_subject(remark, head, links)
        or _fills_a_gap(remark, head, cost)
    )


def _describes_what_is_meant(remark: Remark, head: Head, cost: Cost) -> bool:
    """After "Ada has a manager", "that person" is not Ada. After "Ada wrote a runbook", "which one?" is not who."""
    names = [x for x in walk(head) if isinstance(x, Named)]
    if costs.FITTING in cost and remark.described:
        return True
    if not remark.described or (remark.stretch[0] > 0 and not remark.subjects):
        return False
    if isinstance(head, Nodes | Summary) and isinstance(head.of, Named):
        return True
    return costs.POINTING in cost and any(x.labels & remark.described for x in names)


def _names_the_kind(remark: Remark, cost: Cost, asked: Set) -> bool:
    """After "Ada wrote many documents", "the latest one" is no person."""
    nounless = any(x in cost for x in (costs.GENERAL_NOUN, costs.HEADLESS_SUPERLATIVE, costs.WHICH_OF_THEM))
    kinds = remark.kinds | remark.described
    return nounless and bool(kinds) and kinds.isdisjoint(asked.labels)


def _describes_the_answer(remark: Remark, head: Head, asked: Set, links: Links) -> bool:
    """In "I remember a thread. Ada was in it", "it" can be nothing else."""
    things = (x for x in walk(head) if isinstance(x, Named | Unknown) and not x.labels <= links.personal)
    return remark.refers and remark.stretch[0] > 0 and not asked.labels <= links.personal and not any(things)


def _rules_someone_out(remark: Remark, head: Head, asked: Set, links: Links) -> bool:
    """ "Ada is away", and "I am Ada" beside "who else"."""
    forms = walk(head)
    unwanted = list(remark.absentees if isinstance(head, Nodes | Count) else ())
    if remark.introduces and any(isinstance(x, Not) for x in forms):
        unwanted += [x for x in remark.subjects if x.value.labels & links.personal]
    said = {node.id for x in forms if isinstance(x, Named) for node in x.nodes}
    return any(_is_dropped(x, said) and x.value.labels & asked.labels for x in unwanted)


def _qualifies(remark: Remark, head: Head, asked: Set) -> bool:
    """It has an adjective that the answer could be tested for, and is not."""
    forms = walk(head)
    if any(isinstance(x, Named | Narrowed | Unknown) for x in conjuncts(asked)):
        return False
    if any(isinstance(x, Hop) and x.link.table and x.link.table.supersedes for x in forms):
        return False
    tested = {x.property for x in forms if isinstance(x, Test) and x.operator != "current"}
    on_the_way = (
        x.target for x in forms if isinstance(x, Hop) and not isinstance(x.target, Named | Narrowed | Unknown)
    )
    labels = asked.labels.union(*(x.labels for x in on_the_way))
    return any(x.labels & labels and tested.isdisjoint(properties_of(x)) for x in remark.qualities)


def _is_the_subject(remark: Remark, head: Head, links: Links) -> bool:
    """Where the question names nothing, whatever the remark names could be what it is about."""
    forms = walk(head)
    if _names_its_subject(forms):
        return False
    if isinstance(head, Nodes | Count) and not conjuncts(head.of) and remark.has_capitals:
        return True  # "Trying to reach Fay Stone. Which team?"
    is_placed = any(isinstance(x, Test) and links.is_place(x) for x in forms)
    said = {node.id for x in forms if isinstance(x, Named) for node in x.nodes}
    unread = (x.value for x in remark.subjects if not said or _is_dropped(x, said))
    subjects = (x for x in unread if not (is_placed and x.labels & links.animate))
    return any(_may_bear_on(x, forms, links) for x in subjects)


def _names_its_subject(forms: Sequence[Form]) -> bool:
    """A name that is only left out is none."""
    excluded = [y for x in forms if isinstance(x, Not) for y in walk(x)]
    return any(isinstance(x, Named | Unknown) and x not in excluded for x in forms)


def _fills_a_gap(remark: Remark, head: Head, cost: Cost) -> bool:
    """ "Anvil is moving. Which dependent projects does Loom own?" """
    open_ends = [x.target for x in walk(head) if isinstance(x, Hop) and isinstance(x.target, Every)]
    is_unsaid = any(x in cost for x in (costs.OPEN_ROLE, costs.UNFILLED_ROLE, costs.PARTICIPLE))
    return (
        is_unsaid
        and costs.SUBJECT not in cost
        and costs.PRONOUN not in cost
        and any(x.labels & y.value.labels for x in open_ends for y in remark.subjects)
    )


def _may_bear_on(name: Phrase, forms: Sequence[Form], links: Links) -> bool:
    if isinstance(name.set, Unknown):
        return True
    open_ends = (x.target for x in forms if isinstance(x, Hop))
    described = (x.of for x in forms if isinstance(x, HeadOfSet))
    return any(x.labels & name.labels for x in open_ends) or any(
        links.implied(x.labels, name.labels) for x in described
    )


def _is_dropped(name: Lexeme, said: set[str]) -> bool:
    return isinstance(name.value.set, Named) and said.isdisjoint(node.id for node in name.value.set.nodes)
