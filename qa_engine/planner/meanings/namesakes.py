"""Rules that say which of several people or things of one name is meant: "Eli the engineer", "Not Brook"."""

from msgspec.structs import replace

from qa_engine.forms import Head, HeadOfSet, Named, Narrowed, Not, both, conjuncts, rewrite, walk, with_part
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, add
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import HAVE, Condition, Identity, Meanings, Name, Negation, Noun, Phrase, plus, rule


def of_a_namesake(domain: Domain, head: HeadOfSet, condition: Condition) -> Meanings[Head]:
    """ "What does Eli own? The one in Lisbon." """
    names = {x for x in walk(head) if isinstance(x, Named) and x.nodes[1:] and not x.together}
    match condition, list(names):
        case Negation(of=Identity(phrase=Name(set=Named() as other))), [name] if other.labels == name.labels:
            rest = Narrowed(name.labels, both(name, Not(name.labels, other)))  # "Not Brook."
            yield from [(with_part(head, name, rest), FREE)] if other.labels.isdisjoint(head.of.labels) else []
    if len(names) != 1 or not isinstance(condition, Identity) or condition.phrase.plural or condition.phrase.ranking:
        return
    [name], which = names, condition.phrase
    is_the_one = which.particular or which.is_name or not which.labels & head.of.labels
    if is_the_one and conjuncts(which.set) and (nodes := which.within(name.labels)):
        # A name that is said again stands for all of its nodes, and the words beside it choose among them.
        nodes = rewrite(
            nodes, lambda x: replace(x, together=True) if isinstance(x, Named) and x.labels & name.labels else x
        )
        meant = Narrowed(nodes.labels, both(name, nodes))
        yield (
            with_part(head, name, meant),
            costs.MORE_SPECIFIC + costs.CONFIRMED_NAME.times(3).when(which.is_name and which.modified),
        )


@rule
def picked_by_name(domain: Domain, head: Head, name: Phrase) -> Meanings[Head]:
    """ "What does Eli own? Brook." """
    if isinstance(head, HeadOfSet) and isinstance(name, Name) and not name.anaphoric:
        yield from plus(costs.SEQUEL, of_a_namesake(domain, head, Identity(name)))


@rule
def apposed(domain: Domain, name: Phrase, described: Phrase) -> Meanings[Phrase]:
    """ "Eli the engineer"."""
    is_one_kind = not (described.is_name or described.plural or described.ranking)
    if _has_namesakes(name) and is_one_kind and (nodes := described.within(name.labels)):
        yield replace(add(name, nodes), modified="before"), costs.NO_LINKING_WORD


@rule
def namesake_with(domain: Domain, name: Phrase, other: Phrase) -> Meanings[Phrase]:
    """ "Eli (Loom)"."""
    if (
        _has_namesakes(name)
        and other.is_name
        and name.labels <= domain.links.personal
        and not other.labels & name.labels
    ):
        for meant, cost in restrict(domain, name, replace(HAVE, subject=other)):
            yield replace(meant, modified="before"), cost + costs.TOPIC_FIRST


@rule
def other_namesake(domain: Domain, unmeant: Phrase, name: Phrase) -> Meanings[Phrase]:
    """ "The other Eli"."""
    if _has_namesakes(name) and unmeant.labels & name.labels and unmeant.set != name.set:
        yield replace(add(name, Not(name.labels, unmeant.set)), modified="before"), FREE


@rule
def namesakes(domain: Domain, count: float, name: Phrase) -> Meanings[Phrase]:
    """ "The two Elis"."""
    if _has_namesakes(name) and count > 1:
        yield Noun(replace(name.set, together=True), plural=True), FREE


def _has_namesakes(name: Phrase) -> bool:
    return isinstance(name, Name) and not name.anaphoric and isinstance(name.set, Named) and bool(name.set.nodes[1:])
