"""Rules for a later clause that only makes plain what was meant: "By launch date", "Any priority"."""

from msgspec.structs import replace

from qa_engine.forms import (
    Compare,
    Every,
    Head,
    Hop,
    Link,
    Named,
    Nodes,
    Tally,
    Test,
    both,
    conjuncts,
    nodes_of,
    property_of,
    walk,
    with_part,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain
from qa_engine.planner.meanings.history import including_too
from qa_engine.planner.phrases import (
    Frame,
    Meanings,
    Noun,
    Phrase,
    Quality,
    Role,
    Scales,
    Verb,
    rule,
)


@rule
def first_word(domain: Domain, first: object, second: object = None) -> Meanings[object]:
    yield first, FREE


@rule
def restating(domain: Domain, head: Head, mention: Scales | Phrase | Frame | Link) -> Meanings[Head]:
    """ "Who has it? The assignee, I mean." It names a link or a measure that the question has already."""
    forms = walk(head)
    links = {way for x in forms if isinstance(x, Hop) for way in (x.link, x.link.inverse)}
    match mention:
        case Role():
            is_said = mention.link in links and isinstance(head, Nodes) and bool(head.of.labels & mention.labels)
        case Verb():
            is_said = any(
                x.link in links or (x.scale and x.scale.measure in forms) for x in mention.senses if not x.cost
            )
        case tuple():
            is_said = any(scale.measure in forms for scale in mention)
        case _:
            is_said = mention in links
    if is_said:
        yield head, costs.IDLE_CLAUSE


@rule
def left_open(domain: Domain, head: Head) -> Meanings[Head]:
    """ "Any year" says that there is no demand."""
    if not any(isinstance(x, Test) and x.operator == "within" for x in walk(head)):
        yield head, costs.IDLE_CLAUSE


@rule
def of_whichever_value(domain: Domain, head: Head, scales: Scales) -> Meanings[Head]:
    """ "Any priority"."""
    named = {property_of(scale.measure) for scale in scales}
    hidden = {name for label in domain.links.schema.labels.values() for name in label.hidden}
    if named.isdisjoint(hidden) and named.isdisjoint(property_of(x) for x in walk(head) if isinstance(x, Test)):
        yield head, costs.IDLE_CLAUSE


@rule
def including_quality(domain: Domain, head: Head, quality: Quality) -> Meanings[Head]:
    """ "Include the unassigned"."""
    for option in quality.options:
        yield from including_too(domain, head, Noun(option, plural=True))


@rule
def done_by_one(domain: Domain, head: Head) -> Meanings[Head]:
    """ "What has Bo written? On his own." """
    nodes = nodes_of(head)
    match (
        [x for x in conjuncts(nodes) if isinstance(x, Hop) and x.target.labels <= domain.links.personal]
        if nodes
        else []
    ):
        case [Hop(target=Named()) as hop] if nodes:
            doers = Tally(replace(hop, target=Every(hop.link.objects)))
            yield replace(head, of=both(nodes, Compare(hop.labels, doers, "=", 1))), costs.SEQUEL


@rule
def in_half(domain: Domain, head: Head, half: str) -> Meanings[Head]:
    """ "Who joined in 2025? Second half of the year." """
    match [x for x in dict.fromkeys(walk(head)) if isinstance(x, Test) and x.operator == "within"]:
        case [Test(value=(str(first), str(end))) as test] if (first[4:], end[4:]) == ("-01-01", "-01-01"):
            july = f"{first[:4]}-07-01"
            yield (
                with_part(head, test, replace(test, value=(first, july) if half == "1" else (july, end))),
                costs.SEQUEL,
            )
