"""Finds each link that a verb or preposition could mean between two phrases."""

from collections.abc import Iterable

from msgspec.structs import replace

from qa_engine.forms import Every, Own, Unknown, conjuncts, without
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, is_loose_title
from qa_engine.planner.meanings.hops import Reach
from qa_engine.planner.phrases import (
    Fit,
    Frame,
    Meanings,
    Noun,
    Phrase,
    Preposition,
    Pronoun,
    Role,
    Sense,
    Verb,
    We,
    fit_of,
    plus,
)

_POSSESSING = ("have", "of", "for")  # words that mean whichever link joins their two ends
_IMPLYING = ("in", "on", "at", "about", "from", "under")  # and those that can
_FILLS_ROLE = ("of", "for", "to", "in", "on", "at", "about", "with", "from", "behind", "above")


def reaches(
    domain: Domain, head: Phrase, frame: Frame, senses: Iterable[Sense], other: Phrase | None
) -> Meanings[Reach]:
    if isinstance(frame, Verb):
        yield from _listed(domain, head, frame, senses, other)
        return
    is_role = isinstance(head, Role)
    if Fit.KEYWORD in (fit_of(head), fit_of(other)) and not is_role:
        return
    if fit_of(other) is Fit.ORDINARY and frame.word == "have" and frame.subject is None:
        return  # "have bitten the dust"
    if fit_of(other) is Fit.ORDINARY and frame.word in ("on", "in", "under") and type(head) is Pronoun:
        return  # "What's on fire?"
    if frame.word in ("before", "after") and head.plural:
        return  # "The decision before X" is its predecessor, but "the decisions before X" are all that are older.
    if not (is_role and frame.word == "of"):
        yield from plus(costs.UNFILLED_ROLE.when(is_role), _listed(domain, head, frame, senses, other))
    if other is not None and not isinstance(other, We):
        yield from _unlisted(domain, head, frame, other)


def _listed(
    domain: Domain, head: Phrase, frame: Frame, senses: Iterable[Sense], other: Phrase | None
) -> Meanings[Reach]:
    """The links that the schema lists the word for."""
    depth, is_verb = frame.depth or (None if isinstance(head, Role) else head.depth), isinstance(frame, Verb)
    groups = domain.links.animate - domain.links.personal
    for sense in senses:
        if sense.link is None or not _can_take(domain, frame, sense, other):
            continue
        link = sense.link.inverse if frame.subject else sense.link
        if isinstance(frame, Preposition) and isinstance(other, Pronoun) and link.objects <= groups:
            continue  # "among those who know it" are people, and no teams
        if _asks_what_of_a_stranger(domain, head, other) and link.subjects <= domain.links.personal:
            continue  # "What worked for baking bread?" does not ask for people
        if is_verb or (link.subjects & head.labels and (other is None or link.objects & other.labels)):
            yield Reach(head, link, other, frame, depth or sense.depth, bridged=is_verb), sense.cost


def _asks_what_of_a_stranger(domain: Domain, head: Phrase, other: Phrase | None) -> bool:
    is_what = isinstance(head, Pronoun) and head.labels == domain.links.labels
    return is_what and other is not None and isinstance(other.set, Unknown)


def _can_take(domain: Domain, frame: Frame, sense: Sense, other: Phrase | None) -> bool:
    if other is None:
        return sense.preposition != "if" and _needs_no_object(frame, sense)
    # A few words are taken for a title only by a word in its plainest sense.
    return sense.cost <= costs.BUILT_IN.when(not other.labels & domain.links.domain) or not is_loose_title(
        domain, other
    )


def _needs_no_object(frame: Frame, sense: Sense) -> bool:
    """ "Is assigned" and "was replaced" say something by themselves. "Works" and "is in charge" do not."""
    if sense.preposition == "by":
        return frame.form == "passive"
    if frame.form == "passive":
        return False
    if frame.form == "state":
        consulted = sense.link and sense.link.table and sense.link.table.consulted
        return sense.preposition in (None, "to", "in") or (sense.preposition == "on" and not consulted)
    return sense.preposition is None or bool(frame.adjuncts or frame.extreme)


def _unlisted(domain: Domain, head: Phrase, frame: Frame, other: Phrase) -> Meanings[Reach]:
    """The links that a role at either end gives, or else the labels of the two ends."""
    gapped, word = frame.subject is not None, frame.word
    if isinstance(head, Role) and (word == "have" if gapped else word in _FILLS_ROLE):
        # The dependencies "of" a project are not the dependencies "on" it.
        cost = costs.ROLE_ON.when(word == "on" and head.link.subjects & head.link.objects)
        filled, depth = head.recast(Noun, depth=None), frame.depth or head.depth
        yield Reach(filled, head.link, other, frame, depth, bridged=True, by_role=True, jointly=head.jointly), cost
    if word == "have" and not gapped and (own := _own_doing(other)):  # "has the most projects that they work on"
        yield Reach(head, own.link, replace(other, set=without(other.set, own)), frame, frame.depth), FREE
    elif isinstance(other, Role) and (word in _FILLS_ROLE if gapped else word == "have"):
        filled, depth = other.recast(Noun, depth=None), frame.depth or other.depth
        yield Reach(head, other.link.inverse, filled, frame, depth, bridged=True), FREE
    elif not (isinstance(head, Role) and word == ("have" if gapped else "of") and isinstance(head.set, Every)):
        # "The owner of X" is nobody who merely belongs to X and owns something else.
        yield from plus(costs.UNFILLED_ROLE.when(isinstance(head, Role)), _implied(domain, head, frame, other))


def _own_doing(phrase: Phrase) -> Own | None:
    return next((x for x in conjuncts(phrase.set) if isinstance(x, Own) and not (x.presupposed or x.through)), None)


def _implied(domain: Domain, head: Phrase, frame: Frame, other: Phrase) -> Meanings[Reach]:
    links, word = domain.links, frame.word
    objects = head.labels if frame.subject else other.labels
    if word not in _POSSESSING and (word not in _IMPLYING or objects <= links.personal):
        return
    if word == "about" and not (head.labels | other.labels) & (links.titled | links.animate):
        return
    # In "made by someone in Oslo for Atlas", it is not the person who is for Atlas.
    odd = costs.PERSON_FOR.when(
        word == "for" and frame.object and head.labels <= links.animate and not isinstance(head, Role)
    )
    loose = is_loose_title(domain, other) or is_loose_title(domain, head)
    for link in links.implied(head.labels, other.labels):
        if link.table is not None:
            cost = costs.LOOSE_LINK.when(link.table.loose or not link.subjects & links.domain)
        elif loose:
            continue
        else:
            cost = costs.TWO_STEPS
        yield Reach(head, link, other, frame, frame.depth), cost + costs.IMPLIED_LINK.when(word in _IMPLYING) + odd
