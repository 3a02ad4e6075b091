"""A domain's labels, relationships and properties, and the words that people use for them.

Each class is one kind of table in a schema file; docs/schemas.md describes the keys. A phrase may hold choices,
"(work|focus) on", and optional parts, "[team] lead". One that starts with "~" gives way to the
same phrase elsewhere. Nouns are singular and verbs are in the base form.
"""

from typing import Literal

import msgspec

Scalar = str | int | float | bool
Words = tuple[str, ...]


class Table(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Property(Table, frozen=True, kw_only=True):
    """A "category" has few distinct values, which questions may use as words ("critical", "in Berlin")."""

    type: Literal["text", "category", "number", "date"] = "text"
    nouns: Words = ()
    verbs: Words = ()  # "when did it LAUNCH", "who LIVES in Berlin"
    high: Words = ()  # adjectives for a high value: "long"
    low: Words = ()
    units: Words = ()  # "how many PEOPLE", "over 100 PEOPLE"
    values: dict[str, Words] = {}  # a category's stored values, each with its other words
    ordered: bool = False  # `values` go from low to high
    prepositions: Words = ()  # "people IN Berlin"
    names_nodes: bool = False  # a value is a noun for its nodes: "runbooks"


class Filter(Table, frozen=True, kw_only=True):
    """Words for a test of a property, or for having or lacking a relationship ("<TYPE" points at the node)."""

    words: Words = ()
    nouns: Words = ()
    property: str | None = None
    equals: tuple[Scalar, ...] = ()
    differs: tuple[Scalar, ...] = ()
    above: float | None = None
    below: float | None = None
    has: str | None = None
    lacks: str | None = None


class Narrower(Table, frozen=True, kw_only=True):
    """Words that also need `property`, where a node has it, to be one of `equals`: a duplicate is not "fixed"."""

    words: Words
    narrows: Words  # the properties whose tests and values they restrict
    property: str
    equals: Words  # in lower case


class Size(Table, frozen=True, kw_only=True):
    """A measure that is a count of neighbours, such as a team's headcount."""

    counts: str
    nouns: Words = ()
    high: Words = ()
    low: Words = ()


class Label(Table, frozen=True, kw_only=True):
    nouns: Words = ()  # the first is used in answers
    title_nouns: Words = ()  # nouns for it only beside a title: "the login BUG"
    animate: bool = False  # "who" asks for it
    # A "title" is named by its key words; a "personal" name is corrected less freely; "none" is never looked up.
    names: Literal["plain", "personal", "title", "none"] = "plain"
    name_property: str = "name"
    name_parts: Words = ()  # properties that make its name together: a first and a last name
    properties: dict[str, Property] = {}
    filters: dict[str, Filter] = {}
    sizes: dict[str, Size] = {}
    narrower: dict[str, Narrower] = {}
    date: str | None = None  # the property behind a bare "in 2025"
    since: str | None = None  # the property that answers "how long has it been here"
    why: str | None = None  # the property that answers "why"
    why_evidence: Words = ()  # relationships shown with it
    where: str | None = None  # the property or relationship that answers "where"
    description: str | None = None  # the property that answers "what does it do"
    hidden: dict[str, Scalar] = {}  # nodes with this value stay out of lists unless asked for
    declined: dict[str, Scalar] = {}  # "why did we not ..." needs this value
    qualified_by: str | None = None  # a name may be followed by the name at the end of this relationship
    holds_everything: bool = False  # being "in" its one node restricts nothing
    search: Words = ()  # properties that word search covers


class Relationship(Table, frozen=True, kw_only=True):
    """Words read from `from` to `to`: a Person OWNS a Project, and is its owner (a `from_noun`)."""

    sources: Words = msgspec.field(name="from")
    targets: Words = msgspec.field(name="to")
    via: Words = ()  # only in [paths]: the relationships to follow, with "<" before one that is followed backwards
    nouns: Words = ()  # for an edge itself: "booking"
    properties: dict[str, Property] = {}  # those of its edges
    verbs: Words = ()
    inverse_verbs: Words = ()
    from_nouns: Words = ()
    to_nouns: Words = ()
    abilities: Words = ()  # "has EXPERTISE in"
    prepositions: Words = ()
    inverse_prepositions: Words = ()
    implied: bool = True  # meant by "of", "for", "has", a possessive or a noun compound
    loose: bool = False  # where two are implied, this one gives way
    consulted: bool = False  # its `from` is who to ask about its `to`
    stands_in: tuple[Literal["from", "to"], ...] = ("from", "to")  # the ends that may be named in place of the other
    symmetric: bool = False
    incidental: bool = False  # its edges state no fact about their ends, so overviews and connections leave them out
    chain: Literal["never", "always", "on_request"] = "never"
    from_chain_nouns: Words = ()  # nouns that ask for the whole chain
    to_chain_nouns: Words = ()
    chain_verbs: Words = ()
    chain_prepositions: Words = ()
    inverse_chain_prepositions: Words = ()
    adverbs: Words = ()  # words that only repeat its direction: "needs UPSTREAM"
    effects: Words = ()  # what a `from` does "if" its `to` fails
    exclusive: bool = False  # one end has about one partner, so "A and B" means each of them
    dated: str | None = None  # "from.PROPERTY" or "to.PROPERTY": when it happened
    rank: str | None = None  # the edge property that orders its answers
    amount: str | None = None  # an edge property that can be asked for: "at what LEVEL"
    requires: dict[str, Scalar] = {}  # property values that its `from` must have for these words to fit
    supersedes: bool = False  # `from` replaces `to`
    computed: bool = False  # derived at ingest; such lines in a graph file are ignored


class Schema(msgspec.Struct, frozen=True, kw_only=True, eq=False):
    source: str
    labels: dict[str, Label]
    relationships: dict[str, Relationship]
    paths: dict[str, Relationship]
    ignore: Words  # phrases that change no answer in this domain
    prefer: Words  # the label meant by a shared name
    prefer_after_the: Words
    has_memory: bool
    builtin_labels: frozenset[str]  # those of memory and lessons, whose words give way to the domain's
    has_repositories: bool = False  # it has the labels and words of grammar/repository.toml

    def allows(self, start_label: str, relationship: str, end_label: str) -> bool:
        found = self.relationships.get(relationship)
        return found is not None and start_label in found.sources and end_label in found.targets

    def noun(self, label: str) -> str:
        nouns = self.labels[label].nouns if label in self.labels else ()
        return nouns[0] if nouns else label.lower()
