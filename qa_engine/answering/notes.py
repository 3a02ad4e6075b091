"""What a colleague would add: what was left out, or what is recorded in place of what was asked."""

from collections.abc import Iterator

from qa_engine import forms
from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import Outcome, result_of
from qa_engine.answering.setting import Setting
from qa_engine.forms import (
    Compare,
    Count,
    Head,
    Hop,
    Nodes,
    Not,
    Or,
    Set,
    Stored,
    Test,
    Values,
    Whether,
    both,
    conjuncts,
)
from qa_engine.planner.planner import Plan
from qa_engine.query.results import columns_for
from qa_engine.wording.english import listed, sentence, value_words
from qa_engine.wording.reading import is_one
from qa_engine.wording.speech import Speaker
from qa_engine.wording.text import Writer
from qa_engine.wording.tidying import sole_link, tidied

_MOST_NOTES = 3


def left_out(head: Head, speaker: Speaker) -> Iterator[str]:
    parts = () if isinstance(head, Values) else forms.walk(head)
    hidden = dict.fromkeys(x.value for x in parts if isinstance(x, Test) and x.operator == "current")
    for label, value in (x for x in hidden if x[0] in speaker.links.domain):
        yield sentence(f"any {value_words(value)} {speaker.noun(frozenset([label]))} are left out")


def by_rule(text: str, plan: Plan, outcome: Outcome) -> str:
    """Speaks of the path that was asked about, and then of the rule that decides it."""
    said = []
    for span, rules in outcome.meant.items():
        if span in plan.paths:
            path, patterns = plan.lattice.question[slice(*span)], listed(list(dict.fromkeys(x.name for x in rules)))
            before, found, after = text.rpartition(patterns)
            text = f"{before}{path}{after}" if found else text
            said += [f"{rule.name} ({rule.source})" if rule.source else rule.name for rule in rules]
    return f"{text} That follows from the {'rules' if said[1:] else 'rule'} {listed(said)}."


def recorded_instead(setting: Setting, outcome: Outcome, writer: Writer) -> Iterator[str]:
    links = setting.links
    for head in list(dict.fromkeys(_nearby(outcome.head, writer.speaker)))[:_MOST_NOTES]:
        statements = outcome.statements
        statements.columns = tuple(columns_for(head, links.schema))
        if (result := result_of(setting, head, statements)).rows:
            yield writer.text(result)


def _nearby(head: Head, speaker: Speaker) -> Iterator[Head]:
    if isinstance(head, Whether) and (sole := sole_link(_claimed(head))):
        yield Nodes(Hop(sole.link.subjects, sole.link, sole.target))
    elif isinstance(head, Whether) and is_one(head.subject):
        claimed = conjuncts(tidied(forms.And(head.of.labels, tuple(_claimed(head)))))
        yield from (x for part in claimed for claim in _claims(part) for x in _behind(claim, head.subject))
    elif isinstance(head, Whether) and head.every:
        claims = _claimed(head)
        if claims and isinstance(claims[0], Test) and isinstance(head.subject, Or):
            yield from (x for part in head.subject.parts for x in _behind(claims[0], part))
        elif claims:
            yield Nodes(both(head.subject, Not(head.of.labels, claims[0])))
    elif isinstance(head, Count | Whether):
        yield from _untested(head.of, speaker)


def _untested(nodes: Set, speaker: Speaker) -> Iterator[Head]:
    """With no open tickets on a project, the tickets that it does have."""
    hops = [x for x in conjuncts(nodes) if isinstance(x, Hop) and is_one(x.target)]
    tested = [x.property for x in conjuncts(nodes) if isinstance(x, Test) and x.operator != "current"]
    if hops and tested:
        spec = speaker.spec(hops[0].labels, tested[0])
        is_category = len(tested) == 1 and spec is not None and spec.type == "category"
        yield forms.CountsByValue(hops[0], Stored(tested[0], "category")) if is_category else Count(hops[0])


def _behind(claim: Set, subject: Set) -> Iterator[Head]:
    """The facts against which a claim was checked."""
    if isinstance(claim, Test):
        yield Values(subject, Stored(claim.property))
    elif isinstance(claim, Hop):
        yield Nodes(Hop(claim.link.objects, claim.link.inverse, subject))
    elif isinstance(claim, Compare):
        yield Values(subject, claim.measure)
        if isinstance(claim.bound, Set) and is_one(claim.bound):
            yield Values(claim.bound, claim.measure)


def _claimed(head: Whether) -> list[Set]:
    return [part for part in conjuncts(head.of) if part not in conjuncts(head.subject)]


def _claims(nodes: Set) -> Iterator[Set]:
    if isinstance(nodes, Not | Or):
        yield from (x for part in (nodes.parts if isinstance(nodes, Or) else (nodes.of,)) for x in _claims(part))
    else:
        yield nodes


def named_nodes(outcome: Outcome) -> list[EvidenceNode]:
    return [node for nodes in outcome.meant.values() for node in nodes]
