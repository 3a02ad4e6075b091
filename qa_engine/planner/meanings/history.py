"""Rules that ask for superseded nodes too."""

from msgspec.structs import replace

from qa_engine.forms import And, Every, Head, Hop, Mark, Or, Set, Test, both, either, nodes_of
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, add, is_plain, narrowed
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import HAVE, Meanings, Noun, Phrase, Quality, plus, rule


@rule
def with_hidden(domain: Domain, phrase: Phrase, included: Phrase | Quality) -> Meanings[Phrase]:
    """ "Decisions, including superseded ones"."""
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
    if nodes := nodes_of(head):
        yield replace(head, of=both(nodes, Mark(nodes.labels, "any status"))), costs.SEQUEL
