"""Rules for a name with a noun that says what it names: "the ticket titled X", "the X decision"."""

from msgspec.structs import replace

from qa_engine.forms import Hop, Named, Unknown, both, conjuncts
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, add, as_name, as_noun, confirmed, refund
from qa_engine.planner.phrases import (
    Fit,
    Frame,
    Keyword,
    Meanings,
    Name,
    Noun,
    Phrase,
    Pronoun,
    Quality,
    Role,
    fit_of,
    parts_of,
    plus,
    rule,
)


@rule
def the_keyword(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    if isinstance(name, Keyword):
        yield name.recast(Name), costs.THE_KEYWORD


@rule
def infinitive(domain: Domain, name: Phrase) -> Meanings[Phrase]:
    if name.labels & domain.links.reasoned:
        yield confirmed(name, domain.links.reasoned), refund(name, 2)


def named_as(noun: Phrase, name: Phrase, together: bool = False) -> Meanings[Phrase]:
    """A name with a noun that says what it is the name of."""
    if (
        not noun.labels & name.labels
        or noun.ranking
        or noun.top
        or parts_of(name)
        or (isinstance(noun, Noun) and noun.headless)
        or not isinstance(noun, Noun | Pronoun)
    ):
        return
    nodes = name.set
    if together and isinstance(nodes, Named):
        if len(nodes.nodes) > MOST_CANDIDATES:
            return
        nodes = replace(nodes, together=True)
    modified = "before" if conjuncts(noun.set) else ""
    named = replace(noun, set=both(nodes, noun.set), modified=modified, plural=noun.plural or name.plural)
    yield as_noun(named) if together and not isinstance(nodes, Unknown) else as_name(named), FREE


@rule
def apposition(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    if noun.plural or not noun.is_noun:
        return
    if isinstance(noun, Role):
        for phrase, _ in named_as(noun, name, together=fit_of(name) is Fit.WHOLE):
            yield replace(phrase, modified="before"), costs.ROLE_AND_NAME + refund(name, 1)
    else:
        yield from plus(refund(name, 1), named_as(noun, name))


@rule
def the_titled(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    if not noun.plural and not isinstance(noun, Role) and name.labels <= domain.links.titled:
        yield from plus(refund(name, costs.MOST_STRAIN), named_as(noun, name))


@rule
def name_and_title_noun(domain: Domain, name: Phrase, noun: Phrase) -> Meanings[Phrase]:
    yield from plus(refund(name, 2), named_as(noun, name))


@rule
def titled(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    yield from plus(refund(name, 2), named_as(noun, name, together=True))


@rule
def titled_to(domain: Domain, noun: Phrase, name: Phrase) -> Meanings[Phrase]:
    if name.labels & domain.links.titled and not isinstance(noun, Role):
        yield from plus(refund(name, 2), named_as(noun, name, noun.plural))


@rule
def titled_about(domain: Domain, noun: Phrase, preposition: Frame, name: Phrase) -> Meanings[Phrase]:
    if isinstance(noun, Role) or isinstance(name.set, Unknown):
        return
    if name.labels <= domain.links.titled and preposition.word in ("about", "on", "for", "of", "with"):
        yield from plus(costs.SEVERAL_TITLES.when(noun.plural), named_as(noun, name, together=True))
    elif preposition.word == "of" and not noun.plural and noun.is_noun:
        yield from plus(
            costs.CONFIRMED_NAME.times(2).when(fit_of(name) is Fit.PART), named_as(noun, name, together=True)
        )


@rule
def qualified_name(domain: Domain, name: Phrase, place: Phrase) -> Meanings[Phrase]:
    if isinstance(name.set, Named) and isinstance(place.set, Named):
        for spelt in {domain.links.schema.labels[label].qualified_by for label in name.labels}:
            link = domain.links.step(spelt) if spelt else None
            if link and (target := place.within(link.objects)):
                placed = add(
                    name if isinstance(name, Keyword) else confirmed(name, name.labels), Hop(name.labels, link, target)
                )
                yield replace(placed, modified="before"), FREE


@rule
def placed_name(domain: Domain, place: Quality, name: Phrase) -> Meanings[Phrase]:
    """ "The Lisbon Eli"."""
    if isinstance(name, Name) and isinstance(name.set, Named) and name.set.nodes[1:]:
        for test in (x for x in place.options if domain.links.is_place(x) and x.labels & name.labels):
            yield replace(add(name, test), modified="before"), costs.NOUN_COMPOUND
