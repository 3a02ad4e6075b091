"""Rules for a name with a noun that says what it names: "the ticket titled X", "the X decision"."""

from msgspec.structs import replace

from qa_engine.forms import Hop, Named, Unknown, both, conjuncts
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner.meanings.domain import Domain, add, narrowed
from qa_engine.planner.phrases import Frame, Meanings, Phrase, rule


@rule
def the_keyword(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    if name.kind == "keyword":
        yield replace(name, kind="name"), 1


@rule
def infinitive(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    if name.labels & domain.links.reasoned:
        yield replace(narrowed(name, domain.links.reasoned), kind="name", looseness=0), -min(name.looseness, 2)


def named_as(noun: Phrase, name: Phrase, together: bool = False) -> Meanings[Phrase]:
    """A name with a noun that says what it is the name of."""
    if not noun.labels & name.labels or noun.ranking or noun.top or name.parts or noun.kind not in ("noun", "pronoun"):
        return
    nodes = name.set
    if together and isinstance(nodes, Named):
        if len(nodes.nodes) > MOST_CANDIDATES:
            return
        nodes = replace(nodes, together=True)
    kind = "noun" if together and not isinstance(nodes, Unknown) else "name"
    modified = "before" if conjuncts(noun.set) else ""
    yield replace(noun, set=both(nodes, noun.set), kind=kind, modified=modified, plural=noun.plural or name.plural), 0


@rule
def apposition(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    if not noun.plural and noun.kind == "noun":
        refund = min(name.looseness, 1)
        for phrase, _ in named_as(noun, name, together=noun.role is not None and not name.looseness):
            yield replace(phrase, modified="before") if noun.role else phrase, (noun.role is not None) - refund


@rule
def the_titled(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    if not noun.plural and noun.role is None and name.labels <= domain.links.titled:
        yield from ((phrase, -name.looseness) for phrase, _ in named_as(noun, name))


@rule
def name_and_title_noun(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    yield from ((phrase, -min(name.looseness, 2)) for phrase, _ in named_as(noun, name))


@rule
def titled(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    yield from ((phrase, -min(name.looseness, 2)) for phrase, _ in named_as(noun, name, together=True))


@rule
def titled_to(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    if name.labels & domain.links.titled and noun.role is None:
        yield from ((phrase, -min(name.looseness, 2)) for phrase, _ in named_as(noun, name, noun.plural))


@rule
def titled_about(domain: Domain, noun: Phrase, preposition: Frame, name: Phrase) -> Meanings[Phrase]:
    if noun.role is not None or isinstance(name.set, Unknown):
        return
    if name.labels <= domain.links.titled and preposition.word in ("about", "on", "for", "of", "with"):
        yield from ((phrase, int(noun.plural)) for phrase, _ in named_as(noun, name, together=True))
    elif preposition.word == "of" and not noun.plural and noun.kind == "noun":
        yield from ((phrase, -2 * (name.looseness == 1)) for phrase, _ in named_as(noun, name, together=True))


@rule
def qualified_name(domain: Domain, name: Phrase, place: Phrase) -> Meanings[Phrase]:
    if isinstance(name.set, Named) and isinstance(place.set, Named):
        for spelt in {domain.links.schema.labels[label].qualified_by for label in name.labels}:
            link = domain.links.step(spelt) if spelt else None
            if link and (target := place.within(link.objects)):
                yield replace(add(name, Hop(name.labels, link, target)), modified="before", looseness=0), 0
