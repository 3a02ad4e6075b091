"""What a colleague would add: that a decision no longer stands, or what is recorded in place of what was asked."""

from collections.abc import Iterator, Mapping

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import Outcome, result_of
from qa_engine.answering.setting import Setting
from qa_engine.forms import Count, Head, Hop, Nodes, Not, Or, Set, Stored, Test, Values, Whether, both, conjuncts
from qa_engine.forms.links import Links
from qa_engine.graph.server.cypher import identifier
from qa_engine.planner.planner import Plan
from qa_engine.query.results import columns_for
from qa_engine.query.statements import Statements
from qa_engine.schema import Label
from qa_engine.wording.english import listed
from qa_engine.wording.reading import is_one
from qa_engine.wording.text import Writer

_MOST_NOTES = 3


def standing(outcome: Outcome, links: Links, statuses: Mapping[str, object]) -> Iterator[str]:
    """Names the successor of each superseded node that was asked about, and says which were turned down."""
    valued = (row.node for row in outcome.result.rows[:_MOST_NOTES] if row.node and row.value is not None)
    asked = dict.fromkeys([*named_nodes(outcome), *valued])
    nodes = [x for x in asked if links.schema.labels[x.label].hidden or links.schema.labels[x.label].declined]
    shown = {row.node.id for row in outcome.result.rows if row.node}
    for node in nodes[:_MOST_NOTES]:
        if not _is_known_to_stand(links.schema.labels[node.label], statuses.get(node.id)):
            yield from _standing_of(node, shown, outcome.statements, links)


def _is_known_to_stand(label: Label, status: object) -> bool:
    """The status that came with its name spares a statement."""
    fallen = [*label.hidden.items(), *label.declined.items()]
    return status is not None and all(name == "status" and value != status for name, value in fallen)


def _standing_of(node: EvidenceNode, shown: set[str], statements: Statements, links: Links) -> Iterator[str]:
    label, link = links.schema.labels[node.label], links.replacing(frozenset([node.label]))
    names = sorted({*label.hidden, *label.declined})
    successors = f" OPTIONAL MATCH (n0)<-[:{identifier(link.steps[0].type)}]-(n1)" if link else ""
    columns = ", ".join(f"n0.{identifier(name)}" for name in names)
    rows = statements.read(
        f"{statements.anchor([node.id])}{successors} RETURN [{columns}]{', n1._id, n1.name' * bool(link)}"
    )
    stored = dict(zip(names, rows[0][0], strict=True)) if rows else {}
    newer = sorted((row[2], row[1]) for row in rows if row[1:] and row[1] is not None)
    states = [value for name, value in (*label.hidden.items(), *label.declined.items()) if stored.get(name) == value]
    if newer and not shown.issuperset(key for _, key in newer):
        yield f"“{node.name}” was superseded by {listed([f'“{name}”' for name, _ in newer])}."
    elif states and not newer:
        yield f"“{node.name}” was {states[0]}."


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


def recorded_instead(setting: Setting, outcome: Outcome) -> Iterator[str]:
    links = setting.links
    for head in list(dict.fromkeys(_nearby(outcome.head)))[:_MOST_NOTES]:
        statements = outcome.statements
        statements.columns = tuple(columns_for(head, links.schema))
        if (result := result_of(setting, head, statements)).rows:
            yield Writer(links).text(result)


def _nearby(head: Head) -> Iterator[Head]:
    if isinstance(head, Whether) and is_one(head.subject):
        for claim in (x for part in _claimed(head) for x in _claims(part)):
            if isinstance(claim, Test):
                yield Values(head.subject, Stored(claim.property))
            elif isinstance(claim, Hop):
                yield Nodes(Hop(claim.link.objects, claim.link.inverse, head.subject))
    elif isinstance(head, Whether) and head.every:
        if claims := _claimed(head):
            yield Nodes(both(head.subject, Not(head.of.labels, claims[0])))
    elif isinstance(head, Count | Whether):
        hops = [x for x in conjuncts(head.of) if isinstance(x, Hop) and is_one(x.target)]
        if hops and any(isinstance(x, Test) and x.operator != "current" for x in conjuncts(head.of)):
            yield Count(hops[0])


def _claimed(head: Whether) -> list[Set]:
    return [part for part in conjuncts(head.of) if part not in conjuncts(head.subject)]


def _claims(nodes: Set) -> Iterator[Set]:
    if isinstance(nodes, Not | Or):
        yield from (x for part in (nodes.parts if isinstance(nodes, Or) else (nodes.of,)) for x in _claims(part))
    else:
        yield nodes


def named_nodes(outcome: Outcome) -> list[EvidenceNode]:
    return [node for nodes in outcome.meant.values() for node in nodes]
