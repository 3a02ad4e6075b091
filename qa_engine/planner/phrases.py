"""What the parts of a question mean while it is being parsed, before they become a logical form."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, TypeVar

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

T = TypeVar("T")
# Each meaning comes with its cost: how far it strays from the plainest reading of the words.
Meanings = Iterator[tuple[T, int]]
VerbForm = Literal["base", "present", "past", "ing", "passive", "state"]

RULES: dict[str, Callable[..., Iterable[tuple[Any, int]]]] = {}
Rule = TypeVar("Rule", bound=Callable[..., Iterable[tuple[Any, int]]])


def rule(function: Rule) -> Rule:
    """Registers the meaning of the grammar rules whose alias is this function's name."""
    if RULES.setdefault(function.__name__, function) is not function:
        raise ValueError(f"Two meanings are named {function.__name__}.")
    return function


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
    per: Hop | None = None
    follows_verb: bool = False  # "the last ticket resolved" is ranked by the date of its verb


class Amount(Form, frozen=True):
    operator: Order
    bound: "float | Phrase"
    most: float | None = None  # the other end of a range


class Phrase(Form, frozen=True):
    """A noun phrase. Its ranking waits until all of its modifiers are known."""

    set: Set
    role: Link | None = None  # of a noun such as "owner", until the question says of what
    depth: Depth | None = None
    ranking: Ranking | None = None
    quantifier: Amount | Literal["no", "every", "each", "most", "fewest"] | None = None
    parts: tuple["Phrase", ...] = ()
    joiner: Literal["and", "both", "or", "neither", "but not"] | None = None
    kind: Literal["noun", "name", "keyword", "pronoun", "we"] = "noun"  # a keyword is one word of a title
    looseness: int = 0  # what was charged for a partial name
    plural: bool = False
    modified: Literal["", "before", "after", "by state"] = ""
    top: int | None = None  # "the expert", "top 3": how many of those who rank first; 0 for all
    jointly: bool = False
    definite: bool = False  # "the owner", with nothing to say of what
    whole: bool = False  # "everyone", "the tickets": what is said of it is said of all of it
    pointing: bool = False  # a pronoun for a name said earlier
    against: bool = False  # names a decision by what it turned away from
    collective: bool = False  # one word for many nodes: "backlog"
    counted: bool = False  # "how many"
    headless: bool = False  # an adjective that stands for its noun

    @property
    def labels(self) -> Labels:
        return self.set.labels

    def closed(self) -> Set:
        """The set that the phrase stands for, once nothing more will be said about it."""
        nodes = self.set
        if self.role is not None and self.definite:
            return Own(nodes.labels, self.role.inverse)
        if self.role is not None:
            nodes = both(nodes, Hop(self.role.subjects, self.role, Every(self.role.objects)))
        if self.kind == "name" and self.modified:
            nodes = Narrowed(nodes.labels, nodes)
        ranking = self.ranking
        if ranking is None and self.top and (hop := ranked_hop(nodes)):
            ranking = Ranking(Strength(hop), True, self.top)
        if ranking is None:
            return nodes
        return Best(nodes.labels, nodes, ranking.measure, ranking.highest, ranking.count, ranking.per)

    def within(self, labels: Labels) -> Set | None:
        """The closed set, if each of its conjoined parts can have one of `labels`."""
        if not self.labels & labels or any(not part.labels & labels for part in self.parts):
            return None
        return narrow(self.closed(), labels)


def ranked_hop(nodes: Set) -> Hop | None:
    return next((part for part in conjuncts(nodes) if isinstance(part, Hop) and part.link.rank), None)


class Sense(Form, frozen=True):
    """One meaning of a verb or preposition: a link, or a property of its subject."""

    link: Link | None = None
    scale: Scale | None = None
    preposition: str | None = None
    depth: Depth | None = None
    cost: int = 0


class Frame(Form, frozen=True):
    """A verb or preposition with what has been said around it. Either its subject or its object is still open."""

    senses: tuple[Sense, ...]
    form: VerbForm
    word: str = ""  # set for a preposition and for "have", which may also mean an implied link
    subject: Phrase | None = None
    object: Phrase | None = None
    marked: bool = False  # its own preposition, or a passive's "by", has been read
    preposition: str = ""  # the one that stood before its object
    companion: Phrase | None = None  # "wrote it WITH ADA"
    stranded: "Frame | None" = None  # another preposition, whose object is the open place
    depth: Depth | None = None
    adjuncts: tuple["Condition", ...] = ()
    extreme: Literal["most", "fewest", "latest", "earliest", "next"] | None = None
    jointly: bool = False
    ever: bool = False
    verb_first: bool = False  # not only its auxiliary: "what wrote Ada"
    inverted: bool = False  # a verb stood before its subject, as it does only in a question


class Quality(Form, frozen=True):
    """An adjective's meaning for each label that it fits."""

    options: tuple[Set, ...]


class Period(Form, frozen=True):
    first: str | None = None
    after_last: str | None = None
    origin: bool = False  # "from" or "since": it dates the thing, whatever else was said of it
    until: bool = False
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
        case Frame():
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
