"""Rules that ask for more than the usual nodes: the superseded ones too, or those of another status."""

from msgspec.structs import replace

from qa_engine.forms import (
    And,
    Arithmetic,
    Best,
    Count,
    Difference,
    Every,
    Head,
    Hop,
    Mark,
    Not,
    Or,
    Set,
    Tally,
    Test,
    both,
    conjuncts,
    either,
    is_test,
    narrow,
    nodes_of,
    properties_of,
    property_of,
    walk,
    without,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, add, anything, is_plain, narrowed
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import HAVE, Meanings, Noun, Phrase, Quality, plus, rule


@rule
def with_hidden(domain: Domain, phrase: Phrase, included: Phrase | Quality) -> Meanings[Phrase]:
    """ "Decisions, including superseded ones"."""
    if isinstance(included, Noun) and not (included.plural or included.particular):
        return iter(())  # "with a superseded decision"
    for test in included.options if isinstance(included, Quality) else _choices(included.set):
        hidden = [domain.links.schema.labels[label].hidden for label in test.labels]
        if isinstance(test, Test) and test.operator == "in" and any(x.get(test.property) in test.value for x in hidden):
            return of_any_status(domain, phrase)
    return iter(())


def _choices(nodes: Set) -> tuple[Set, ...]:
    return nodes.parts if isinstance(nodes, And | Or) else (nodes,)


@rule
def history_of_kind(domain: Domain, kind: Phrase, phrase: Phrase) -> Meanings[Phrase]:
    if kind.is_noun and domain.links.replacing(kind.labels):
        for result, cost in restrict(domain, kind, replace(HAVE, subject=phrase)):
            yield add(replace(result, plural=True), Mark(result.labels, "any status")), cost
    if phrase.labels & kind.labels:
        yield from history_of(domain, phrase)


@rule
def history_of(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    """A node with all that it replaced and all that replaced it; or for another kind of node, all of its decisions."""
    if not is_plain(phrase):
        return
    if link := domain.links.replacing(phrase.labels):
        labels = phrase.labels & link.objects
        nodes = narrowed(phrase, labels).closed()
        line = either([nodes, Hop(labels, link, nodes, "chain"), Hop(labels, link.inverse, nodes, "chain")])
        yield Noun(both(line, Mark(labels, "any status")), plural=True), FREE
    elif reasoned := domain.links.reasoned & domain.links.domain:
        yield from plus(costs.IMPLIED_KIND, history_of_kind(domain, Noun(Every(reasoned)), phrase))


@rule
def history_after(domain: Domain, phrase: Phrase, kind: Phrase | None) -> Meanings[Phrase]:
    return history_of(domain, phrase) if kind is None else history_of_kind(domain, kind, phrase)


@rule
def of_any_status(domain: Domain, phrase: Phrase) -> Meanings[Phrase]:
    yield add(phrase, Mark(phrase.labels, "any status")), FREE


@rule
def whatever_status(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(head, Arithmetic) and not any(
        domain.links.replacing(x.labels) for x in walk(head) if isinstance(x, Set)
    ):
        yield head, costs.SEQUEL
    elif nodes := nodes_of(head):
        yield replace(head, of=both(nodes, Mark(nodes.labels, "any status"))), costs.SEQUEL


@rule
def including_hidden(domain: Domain, head: Head, included: Phrase | Quality) -> Meanings[Head]:
    """ ", including superseded ones"."""
    if any(with_hidden(domain, anything(domain.links.labels), included)):
        yield from ((x, FREE) for x, _ in whatever_status(domain, head))


@rule
def including_too(domain: Domain, head: Head, included: Phrase) -> Meanings[Head]:
    """ "Managers included" changes nothing where nothing left them out. "Resolved ones too" widens a test."""
    nodes, added = nodes_of(head), included.closed()
    if hidden := list(including_hidden(domain, head, included)):
        yield from ((x, costs.MORE_SPECIFIC) for x, _ in hidden)
    elif included.is_name or not is_plain(included) or any(isinstance(x, Mark) for x in walk(added)):
        return
    elif is_test(added) and _are_counted_anyway(head, added):
        yield head, costs.INCLUDED
    elif nodes and nodes.labels & included.labels:
        yield from ((replace(head, of=x), costs.INCLUDED) for x in _widened(nodes, added))


def _widened(nodes: Set, added: Set) -> list[Set]:
    rivals = [x for x in conjuncts(nodes) if is_test(x) and properties_of(x) & properties_of(added)]
    denied = (x.of for x in walk(nodes) if isinstance(x, Not))
    if not rivals and not isinstance(nodes, Best) and not any(is_test(x) or added in walk(x) for x in denied):
        return [nodes]
    if len(rivals) == 1 and is_test(added):
        return [both(without(nodes, rivals[0]), either([rivals[0], narrow(added, rivals[0].labels)]))]
    return []


def _are_counted_anyway(head: Head, added: Set) -> bool:
    """ "Which project has the most tickets? Resolved ones count too." """
    forms = walk(head)
    counted = [x.hop.target for x in forms if isinstance(x, Tally)]
    counted += [x.of for x in forms if isinstance(x, Count) and isinstance(head, Difference)]
    is_untested = properties_of(added).isdisjoint(property_of(x) for x in forms if isinstance(x, Test))
    return is_untested and any(x.labels & added.labels for x in counted)
