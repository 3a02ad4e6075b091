"""Which readings a repository's questions cannot have, and which of several they most likely have.

A repository's graph links nearly everything to everything, so the grammar finds readings there that nobody means.
"""

import re
from collections.abc import Iterator, Sequence

from qa_engine.forms import (
    And,
    Best,
    Every,
    Form,
    Head,
    Hop,
    Named,
    Nodes,
    Own,
    Span,
    Stored,
    Summary,
    Test,
    Unknown,
    Values,
    Whether,
    conjuncts,
    property_of,
    walk,
)
from qa_engine.naming import name_key
from qa_engine.places import terms
from qa_engine.places.fitting import Closeness
from qa_engine.planner import costs
from qa_engine.planner.costs import Cost
from qa_engine.repositories.evaluation import DERIVED, kind_of
from qa_engine.repositories.reading.gists import GIST
from qa_engine.repositories.reading.names import Places

_HYPHENATED = re.compile(r"[a-z\d]+(?:[-_][a-z\d]+)+")
_USING = frozenset({terms.DEPENDS_ON, terms.TARGETS, *terms.DEPENDENCY_KINDS})


def allows(places: Places, head: Head, cost: Cost) -> bool:
    if GIST in cost:  # "a security incident" names no folder
        return costs.A_NAME not in cost and _allows_we(places, head)
    if costs.SCHEMA_KEY in cost and any(property_of(x) in DERIVED for x in walk(head)):
        return False  # "active" is the key of a date that nothing stores
    if isinstance(head, Nodes) and terms.PERSON not in head.of.labels and _asks_which_people(places):
        return False
    return _allows_we(places, head) and not any(_is_unsaid(places, form) for form in walk(head))


def _asks_which_people(places: Places) -> bool:
    after = {end for start, end in places.stretches("_WHICH") if not start}
    nouns = (x.value for x in places.lattice.vocabulary if x.terminal == "NOUN" and x.start in after)
    return any(noun.plural and noun.labels == {terms.PERSON} for noun in nouns)


def _is_unsaid(places: Places, form: Form) -> bool:
    """Whether a part of a reading rests on less than the words would have to say."""
    match form:
        case Summary(of=Named() as name):  # "What is a data service?", "Which providers are there?"
            return places.is_loose(name) or places.follows(name, "_WHICH")
        case Values(of=Named() as name, measure=Stored(property="path" | "description")):
            return _is_one_loose_word(places, name)  # "Where are secrets stored?"
        case Nodes(of=Named() as name) | Nodes(of=Hop(target=Named() as name, labels=terms.PLACES)):
            return _is_one_loose_word(places, name)  # "What is the upgrade path?"
        case Values(of=Named() as name, measure=Stored(property="version")):
            # The version of "mail" that we use is a library's, and not that of our own acme-mail.
            return bool(places.stretches("_WE")) and places.is_loose(name, Closeness.ENDING_IN_WORDS)
        case Whether() if any(isinstance(x, Unknown) for x in conjuncts(form.subject)):
            return not places.stretches("AUX")  # "reviewer recs for X" asks nothing about someone of that name
        case Own(link=link) if link.legs:  # any two files are "linked through commits"
            return not terms.PLACES.isdisjoint(form.labels)
        case Test(property="source", operator="present"):
            return bool(places.taken)  # "the commits in source"
        case Test(property="message", operator="present"):  # every commit has one
            return True
        case Named(labels=labels) if labels == {terms.DOCUMENT}:  # `acme-bill` is no word of "Acme billing"
            said = places.lattice.question[slice(*form.span)]
            return bool(_HYPHENATED.fullmatch(said)) and all(name_key(said) != name_key(x.name) for x in form.nodes)
        case And():  # "Did v1 come before v3?" does not ask whether it came just before
            return _splits_an_activity(form) or any(map(_is_next_release, form.parts))
        case Best(of=Hop() as hop) if _is_next_release(hop):  # nor does "the oldest release before v3"
            return form.count != 1 or form.highest != hop.link.forward
        case Hop():
            return _is_unsaid_hop(places, form)
    return False


def _is_next_release(nodes: Form) -> bool:
    return isinstance(nodes, Hop) and kind_of(nodes) == terms.PRECEDES_RELEASE


def _is_one_loose_word(places: Places, name: Named) -> bool:
    said = places.lattice.question[slice(*name.span)]
    return said.isalpha() and said.islower() and places.is_loose(name) and not places.precedes(name, "_PACKAGE")


def _is_unsaid_hop(places: Places, hop: Hop) -> bool:
    if hop.link.legs and terms.RULE in hop.labels:
        return True  # a path's rules are not those of its owners
    match kind_of(hop), hop.target:
        case terms.MENTIONS_SUBJECT, _:
            return not places.stretches("_COMMITS")
        case terms.CHANGED, _ if terms.COMMIT in hop.labels:
            return not places.speaks_of_commits  # "What is it for?" asks for no commits for it
        case terms.HAS_DECISION, Named() as name:  # "the decision about X" is sought among the titles instead
            return places.lacks_decisions(name)
        case terms.CONTAINS, Named() as name if hop.link.forward:
            return places.precedes(name, "NOUN")  # "the mail package" is not whichever holds something named mail
        case terms.DEPENDS_ON, Hop() as inner if kind_of(inner) == terms.DEPENDS_ON and not inner.link.forward:
            return hop.link.forward and bool(places.stretches("_DEPENDENCY_ON"))  # "needs a dependency on X"
        case terms.CONTAINS, Hop() as inner if kind_of(inner) == terms.DEPENDS_ON and hop.labels >= terms.PLACES:
            return True  # "what is in its dependency chain" asks for no files
        case terms.PRECEDES_RELEASE, _:  # "the releases that came before it" are all that are older
            return any(noun.plural and noun.labels == {terms.RELEASE} for noun in places.nouns)
        case terms.DOCUMENTED_IN, Every():  # "What is supported?" asks nothing about decisions and their documents
            return all(noun.labels.isdisjoint(hop.link.subjects | hop.link.objects) for noun in places.nouns)
        case _, Every(labels=labels) if labels == {terms.PULL_REQUEST}:
            return bool(places.taken)  # "the reviewers of a PR to X"
    return False


def _splits_an_activity(nodes: And) -> bool:
    """ "Still working on X" is not "on X, and still working"."""
    hops = (x for x in nodes.parts if isinstance(x, Hop) and x.link.forward and kind_of(x) in terms.ACTIVITIES)
    return {any(not isinstance(part, Test) for part in conjuncts(hop.target)) for hop in hops} == {True, False}


def _allows_we(places: Places, head: Head) -> bool:
    """ "We" are the repositories only as what uses a library, and "what do we use for X" asks for no library."""
    hops = [x for x in walk(head) if isinstance(x, Hop) and kind_of(x) in _USING]
    users = {x.span for hop in hops if not hop.link.forward for x in conjuncts(hop.target) if isinstance(x, Named)}
    subjects = (x for form in walk(head) if isinstance(form, And) for x in _subjects(form, hops))
    we = {x.span for x in walk(head) if isinstance(x, Named)} & set(map(places.lattice.span, places.stretches("_WE")))
    vague = isinstance(head, Nodes) and len(head.of.labels) > 1 and len(conjuncts(head.of)) > 1
    return not we or (we <= {*users, *subjects} and not vague)


def _subjects(nodes: And, hops: Sequence[Hop]) -> Iterator[Span]:
    if any(hop in nodes.parts and hop.link.forward for hop in hops):
        yield from (part.span for part in nodes.parts if isinstance(part, Named))


def preferred(places: Places, readings: Sequence[Head]) -> list[Head]:
    """Whom to ask about code is who knows it, and whom to page its owners. A topic gives way to its folder."""
    # A pronoun may stand for a package or, less likely, for its folder.
    readings = [x for x in readings if not _names_the_outranked(places, x)] or readings
    owners, experts, companions = (
        [x for x in readings if _asks(places, x, kind)] for kind in (terms.OWNS, terms.KNOWS_ABOUT, terms.CHANGES_WITH)
    )
    wants_owners = bool(places.stretches("_PAGE")) if experts else places.lattice.tokens[0].word == "whose"
    if owners and wants_owners:
        return owners
    # "What changed" asks for commits sooner than for files.
    return experts or companions or _for_commits(readings) or list(readings)


def _for_commits(readings: Sequence[Head]) -> list[Head]:
    commits: list[Head] = [x for x in readings if isinstance(x, Nodes) and x.of.labels == {terms.COMMIT}]
    return [x for x in commits if not any(map(_is_in_any_release, walk(x)))] or commits


def _is_in_any_release(form: Form) -> bool:
    """Commits "change in" a release, so a bare "changed" can be read so too."""
    return isinstance(form, Hop) and kind_of(form) == terms.RELEASED_IN and isinstance(form.target, Every)


def _names_the_outranked(places: Places, head: Head) -> bool:
    return any(isinstance(form, Named) and places.is_outranked(form) for form in walk(head))


def _asks(places: Places, head: Head, kind: str) -> bool:
    hops = (x for x in walk(head) if isinstance(x, Hop) and x.link.forward and kind_of(x) == kind)
    names = (x for hop in hops for x in walk(hop.target) if isinstance(x, Named))
    return any(node.id in places.with_history for name in names for node in name.nodes)
