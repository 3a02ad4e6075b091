"""What the parts of a question mean while it is being parsed, before they become a logical form."""

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, ClassVar, Literal, TypeVar

from qa_engine.forms import (
    Best,
    Depth,
    Every,
    Form,
    Hop,
    Labels,
    Link,
    Measure,
    Narrowed,
    Order,
    Own,
    Set,
    Strength,
    both,
    conjuncts,
    narrow,
)
from qa_engine.planner.costs import FREE, Cost

T = TypeVar("T")
P = TypeVar("P", bound="Nominal")
# Each meaning comes with its cost: how far it strays from the plainest reading of the words.
Meanings = Iterator[tuple[T, Cost]]
VerbForm = Literal["base", "present", "past", "ing", "passive", "state"]

RULES: dict[str, Callable[..., Iterable[tuple[Any, Cost]]]] = {}
Rule = TypeVar("Rule", bound=Callable[..., Iterable[tuple[Any, Cost]]])


def rule(function: Rule) -> Rule:
    """Registers the meaning of the grammar rules whose alias is this function's name."""
    if RULES.setdefault(function.__name__, function) is not function:
        raise ValueError(f"Two meanings are named {function.__name__}.")
    return function


def plus(extra: Cost, meanings: Iterable[tuple[T, Cost]]) -> Meanings[T]:
    return ((meaning, cost + extra) for meaning, cost in meanings)


class Scale(Form, frozen=True):
    """A measure, the labels that have it, and for an adjective whether it speaks of a high value."""

    labels: Labels
    measure: Measure
    high: bool = True


Scales = tuple[Scale, ...]


class Ranking(Form, frozen=True):
    measure: Measure
    highest: bool
    count: int = 1
    follows_verb: bool = False  # "the last ticket resolved" is ranked by the date of its verb


class Amount(Form, frozen=True):
    operator: Order
    bound: "float | Phrase"
    most: float | None = None  # the other end of a range


class Fit(Enum):
    """How a name matched."""

    WHOLE = "whole"  # a whole name or alias, or a looser one that other words have confirmed
    PART = "part"  # a part of a name, or a whole one that is sooner another kind of node's
    LOOSE = "loose"  # some words of a title, a shortened part, or a part that is another node's whole name
    KEYWORD = "keyword"  # one bare word of a title, which only a verb that calls for a title may take
    ORDINARY = "ordinary"  # plain English that fits no node, and is a name only where nothing else could stand


Joiner = Literal["and", "both", "or", "neither", "but not"]


class Nominal(Form, frozen=True):
    """What all noun phrases have. A ranking waits until all of the modifiers are known."""

    set: Set
    plural: bool = False
    modified: Literal["", "before", "after", "by state"] = ""
    quantifier: Amount | Literal["no", "other", "only", "every", "each", "most", "fewest"] | None = None
    ranking: Ranking | None = None
    top: int | None = None  # "the expert", "top 3": how many of those who rank first; 0 for all
    depth: Depth | None = None
    whole: bool = False  # "everyone", "the tickets": what is said of it is said of all of it
    particular: bool = False  # "the engineer": there is one that is meant
    counted: bool = False  # "how many"
    expected: int = 1  # "which two"
    per: Hop | None = None  # "in each team": a ranking holds within each

    @property
    def labels(self) -> Labels:
        return self.set.labels

    @property
    def is_name(self) -> bool:
        """Whether it is a name, or several."""
        return False

    @property
    def is_noun(self) -> bool:
        """Whether it describes its nodes with a noun, or with several."""
        return False

    @property
    def is_postmodified(self) -> bool:
        return self.modified in ("after", "by state")

    def closed(self) -> Set:
        """The set that the phrase stands for, once nothing more will be said about it."""
        return self._ranked(self.set)

    def within(self, labels: Labels) -> Set | None:
        """The closed set, if it can have one of `labels`."""
        return narrow(self.closed(), labels) if self.labels & labels else None

    def recast(self, kind: type[P], **changes: Any) -> P:
        """The same nodes and modifiers, as another kind of phrase."""
        kept = {name: getattr(self, name) for name in kind.__struct_fields__ if name in self.__struct_fields__}
        return kind(**kept | changes)

    def _ranked(self, nodes: Set) -> Set:
        ranking = self.ranking
        if ranking is None and self.top and (hop := ranked_hop(nodes)):
            ranking = Ranking(Strength(hop), True, self.top)
        if ranking is None:
            return nodes
        count = self.expected if ranking.count == 1 else ranking.count
        return Best(nodes.labels, nodes, ranking.measure, ranking.highest, count, self.per)


class Naming(Nominal, frozen=True):
    """Words that were found in the names of nodes."""

    fit: Fit = Fit.WHOLE
    looseness: Cost = FREE  # what the fit cost
    against: bool = False  # names a decision by what it turned away from


class Name(Naming, frozen=True):
    """It stands for particular nodes: "Atlas", "the ticket titled X", "it"."""

    anaphoric: bool = False  # a pronoun for a name said earlier

    @property
    def is_name(self) -> bool:
        return True

    def closed(self) -> Set:
        return self._ranked(Narrowed(self.labels, self.set) if self.modified else self.set)


class Keyword(Naming, frozen=True):
    """One word of a title, which is a name only with other words to say so."""


class Noun(Nominal, frozen=True):
    collective: bool = False  # one word for many nodes: "backlog"
    headless: bool = False  # an adjective that stands for its noun

    @property
    def is_noun(self) -> bool:
        return True


class Role(Noun, frozen=True, kw_only=True):
    """A noun such as "owner", until the question says of what."""

    link: Link
    definite: bool = False  # "the owner"
    jointly: bool = False  # "shared owners"

    def closed(self) -> Set:
        if self.definite:
            return Own(self.labels, self.link.inverse)
        return self._ranked(both(self.set, Hop(self.link.subjects, self.link, Every(self.link.objects))))


class Pronoun(Nominal, frozen=True):
    """ "Anyone", "what", "things"."""


class We(Nominal, frozen=True):
    """The organisation itself, which is no node."""


class Coordination(Nominal, frozen=True, kw_only=True):
    parts: tuple["Phrase", ...]
    joiner: Joiner

    @property
    def is_name(self) -> bool:
        return self.joiner != "but not" and all(part.is_name for part in self.parts)

    @property
    def is_noun(self) -> bool:
        return not self.is_name

    def within(self, labels: Labels) -> Set | None:
        return super().within(labels) if all(part.labels & labels for part in self.parts) else None


Phrase = Name | Keyword | Noun | Role | Pronoun | We | Coordination


def parts_of(phrase: Phrase) -> tuple[Phrase, ...]:
    return phrase.parts if isinstance(phrase, Coordination) else ()


def joiner_of(phrase: Phrase) -> Joiner | None:
    return phrase.joiner if isinstance(phrase, Coordination) else None


def fit_of(phrase: Phrase | None) -> Fit | None:
    return phrase.fit if isinstance(phrase, Naming) else None


def ranked_hop(nodes: Set) -> Hop | None:
    return next((part for part in conjuncts(nodes) if isinstance(part, Hop) and part.link.rank), None)


class Sense(Form, frozen=True):
    """One meaning of a verb or preposition: a link, or a property of its subject."""

    link: Link | None = None
    scale: Scale | None = None
    preposition: str | None = None
    depth: Depth | None = None
    cost: Cost = FREE


class Predicate(Form, frozen=True):
    """A verb or preposition with what has been said around it. Either its subject or its object is still open."""

    senses: tuple[Sense, ...]
    form: VerbForm
    subject: Phrase | None = None
    object: Phrase | None = None
    marked: bool = False  # its own preposition, or a passive's "by", has been read
    stranded: "Frame | None" = None  # another preposition, whose object is the open place
    depth: Depth | None = None
    adjuncts: tuple["Condition", ...] = ()
    jointly: bool = False
    ever: bool = False
    inverted: bool = False  # a verb stood before its subject, as it does only in a question


class Verb(Predicate, frozen=True):
    word: ClassVar[str] = ""
    preposition: str = ""  # the one that stood before its object
    companion: Phrase | None = None  # "wrote it WITH ADA"
    extreme: Literal["most", "fewest", "latest", "earliest", "next"] | None = None
    rival: Phrase | None = None  # "knows it better THAN ADA"
    or_equal: bool = False  # "as strong as Ada"
    alone: bool = False  # nobody else did it too
    place: int = 1  # "SECOND best at"
    verb_first: bool = False  # not only its auxiliary: "what wrote Ada"


class Linking(Predicate, frozen=True):
    """A word that may also mean whichever link joins its two ends."""

    preposition: ClassVar[str] = ""
    companion: ClassVar[None] = None
    extreme: ClassVar[None] = None


class Preposition(Linking, frozen=True, kw_only=True):
    word: str


class Have(Linking, frozen=True):
    """Also a possessive, and "with"."""

    word: ClassVar[str] = "have"


Frame = Verb | Preposition | Have
HAVE = Have((), "state", marked=True)


class Quality(Form, frozen=True):
    """An adjective's meaning for each label that it fits."""

    options: tuple[Set, ...]


class Period(Form, frozen=True):
    first: str | None = None
    after_last: str | None = None
    origin: bool = False  # "from" or "since": it dates the thing, whatever else was said of it
    until: bool = False
    of_a_thing: bool = False  # "from": after an object, it is that object's date and not the verb's
    year_given: bool = True


class Precedes(Form, frozen=True):
    """Before or after the date of other nodes."""

    operator: Order
    other: Phrase
    measure: Measure | None = None  # the other's date, where it is not the same property


class Superlative(Form, frozen=True):
    scales: Scales
    count: int = 1
    follows_verb: bool = False
    analytic: bool = False  # made with "most" or "least"


class Comparison(Form, frozen=True):
    scales: Scales
    operator: Order
    bound: Any  # a number, a Phrase, a Values head or a Period


class Identity(Form, frozen=True):
    phrase: Phrase


class Negation(Form, frozen=True):
    of: "Condition"


class Junction(Form, frozen=True):
    parts: tuple["Condition", ...]
    joiner: Literal["and", "or"]


class Tensed(Form, frozen=True):
    """A condition that has had its auxiliary, and so can no longer modify a noun by itself."""

    of: "Condition"


Condition = Frame | Quality | Period | Precedes | Superlative | Comparison | Identity | Negation | Junction | Tensed


def form_of(condition: Condition) -> VerbForm | Literal["tensed", "noun"]:
    match condition:
        case Verb() | Preposition() | Have():
            return condition.form
        case Negation():
            return "state" if isinstance(condition.of, Identity) else form_of(condition.of)  # "except Ada"
        case Junction():
            return form_of(condition.parts[0])
        case Tensed():
            return "tensed"
        case Identity():
            return "noun"
    return "state"


def core_of(condition: Condition) -> Condition:
    """A condition without its auxiliaries and negations."""
    while isinstance(condition, Tensed | Negation):
        condition = condition.of
    return condition


def is_negated(condition: Condition) -> bool:
    while isinstance(condition, Tensed):
        condition = condition.of
    return isinstance(condition, Negation)


def with_core(condition: Condition, core: Condition) -> Condition:
    if isinstance(condition, Tensed | Negation):
        return type(condition)(with_core(condition.of, core))
    return core


def subject_of(condition: Condition) -> Phrase | None:
    """The subject of a clause whose object is what is asked about."""
    core = core_of(condition)
    return core.subject if isinstance(core, Frame) else None
