"""What the phrases of a table question mean, before they are put together.

A word such as "name" fits many columns. It keeps them all as `Options` until the noun that it is said of is known.
"""

from __future__ import annotations

from typing import Literal

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.forms.table import Arithmetic, Condition, Either, Field, Function, Kind, Path, Period, Scalar
from qa_engine.planner.costs import FREE, Cost

# A "name" or an "id" tells rows apart; an "amount" already counts something; a "time" is a date or a year.
Use = Literal["name", "id", "amount", "time", "plain"]


class Phrase(msgspec.Struct, frozen=True, cache_hash=True):
    pass


class Column(Phrase, frozen=True):
    kind: Kind
    key: str
    type: str
    use: Use = "plain"
    period: Period | None = None  # the part of a date that counts
    has_unit: bool = False  # in its name

    @property
    def field(self) -> Field:
        return Field((), self.key, self.type, self.period)

    @property
    def values(self) -> Kind:
        return Kind(self.kind.labels, self.kind.edge, self.key, self.period)

    @property
    def is_quantity(self) -> bool:
        return self.use == "amount" or self.has_unit

    @property
    def is_summable(self) -> bool:
        return self.type == "number" and self.use in ("plain", "amount")

    @property
    def identifies(self) -> bool:
        return self.use in ("name", "id")


Options = tuple[tuple[Column, Cost], ...]


class Property(Phrase, frozen=True):
    options: Options
    distinct: bool = False
    is_unit: bool = False  # "people" for a population
    has_noun: bool = False  # it was said with that of its table: "the price of boats"
    via: Path = ()  # to the rows that have it in a role: "the mentor's age"
    bare: str = ""  # the one word that it is, if any row could have that: "name", "id", "type"


class Scale(Phrase, frozen=True):
    """An adjective: the columns that it speaks of, each with whether it means a high value."""

    ends: tuple[tuple[Column, bool, Cost], ...]


class Things(Phrase, frozen=True):
    """A noun phrase."""

    kind: Kind
    conditions: tuple[Condition, ...] = ()
    shown: Column | None = None  # the column by which the rows were named: "the names with ..."
    role: Path = ()  # from an "owner" to what is owned, until the question says what that is
    filled: Path = ()  # that role, once it has
    linked: Path = ()  # to the first other noun that it was linked with
    owned_along: Path = ()  # to the noun that it was said to be "of"
    twins: tuple[Column, ...] = ()  # of other tables, which the word for those values fits as well
    paired: Property | None = None  # the second column of a group: "each city and year"
    per: Things | None = None
    each: str | None = None  # the word that makes it a group
    quantifier: str | None = None
    count: int | None = None  # "the 3 boats", until a superlative or an order takes it
    commonest: bool | None = None  # or the rarest, once it is known of what
    distinct: bool = False
    headless: bool = False  # a value with no noun: "Petrel"
    modified: bool = False
    open: bool = False  # it ends with another noun, which the next modifier sooner belongs to
    ends_in_verb: bool = False  # a preposition after it sooner belongs to that verb
    is_unit: bool = False
    is_pointed: bool = False  # at an earlier answer, or at what belongs to one
    top: str | None = None  # the word before that number; after "top", an order with no direction descends
    other: bool = False  # it leaves out the rows that the way to it starts from


class Both(Either, frozen=True):
    """ "A and B" of a column that holds one value. It is "each of them" once many such rows belong to one other."""


class Summing(Phrase, frozen=True):
    function: Function
    scale: Scale | None = None  # "oldest" is the highest age, but the lowest date


class Summed(Phrase, frozen=True):
    functions: tuple[Summing, ...]
    of: Item


class Counted(Phrase, frozen=True):
    things: Things | None = None  # None is whatever the question is about: "the count"


class Calculation(Phrase, frozen=True):
    pairs: tuple[tuple[Column, Column], ...]  # each of one table
    operator: Arithmetic = "days"


class Everything(Phrase, frozen=True):
    pass


Item = Property | Summed | Counted | Calculation | Everything


def is_extreme(item: Item | None) -> bool:
    return isinstance(item, Summed) and item.functions[0].function in ("max", "min")


class Shown(Phrase, frozen=True):
    """A column of the answer: an item of some rows, or with no item those rows."""

    item: Item | None
    owner: Things | None = None
    # Whether it is "the type of boats", "the boats' type", or "the types that are heavy".
    form: Literal["of", "possessive", "noun"] = "of"


class Link(Phrase, frozen=True):
    """The words between two phrases."""

    words: tuple[str, ...] = ()  # their classes in grammar/table.toml, and "verb"
    senses: tuple[tuple[Path, Cost], ...] = ()  # of a schema's verb, from its subject to its object
    preposition: str = ""  # the last
    is_past: bool = False

    @property
    def negated(self) -> bool:
        return any(word in self.words for word in ("negation", "never", "exception"))

    @property
    def is_passive(self) -> bool:
        return self.is_past and (self.preposition == "by" or "be" in self.words)


class Number(Phrase, frozen=True):
    value: int | float
    unit: Property | None = None
    is_year: bool = False


class Text(Phrase, frozen=True):
    """Words of the question, with the columns that hold them and their spellings there."""

    text: str
    stored: tuple[tuple[Column, tuple[Scalar, ...]], ...] = ()
    nodes: tuple[EvidenceNode, ...] = ()  # those that it names
    is_quoted: bool = False
    is_part: bool = False  # "the word Heron" is looked for inside a value


class Dates(Phrase, frozen=True):
    first: str
    after_last: str


class Mean(Phrase, frozen=True):
    """ "The average", of whatever is being compared."""

    of: Things | None = None  # "the average sloop"


class Missing(Phrase, frozen=True):
    """ "Null"."""

    or_zero: bool = False  # "no points"


Operand = Number | Text | Dates | Mean | Missing | Shown


class Bound(Phrase, frozen=True):
    operator: str  # of the logical form, or one that only fits a time: "after", "before", "since", "until"
    operand: Operand


class Bounds(Phrase, frozen=True):
    joint: Literal["and", "both", "or", "list", "range", "not"]
    parts: tuple[Setting, ...]


Setting = Bound | Bounds


class Compared(Phrase, frozen=True):
    """With no `item`, the setting itself shows what it is about: "after 2000"."""

    item: Item | Scale | None
    setting: Setting
    is_verbal: bool = False  # it needs no word before it: "built in 2011"


class Extreme(Phrase, frozen=True):
    item: Item | None
    end: bool | Scale  # True for the highest
    count: int | None = None
    is_verbal: bool = False  # "costs the most"


class Filter(Phrase, frozen=True):
    choices: tuple[tuple[Kind, tuple[Condition, ...]], ...]


class Joined(Phrase, frozen=True):
    joint: Literal["and", "both", "or", "nor"]
    parts: tuple[Object, ...]


class Same(Phrase, frozen=True):
    """It has the `what` that the `others` have. Without `what`, the link's verb says what they do together."""

    what: Things | None
    others: Things


class Linked(Phrase, frozen=True):
    link: Link
    object: Object | None
    gapped: bool = False  # the object comes first, as the verb's subject


Object = Things | Compared | Extreme | Filter | Joined | Same | Linked


class Change(Phrase, frozen=True):
    """What a modifier does to its noun."""

    conditions: tuple[Condition, ...]
    cost: Cost = FREE
    linked: Path = ()  # to the other noun
    per: Things | None = None
    role: Path | None = None  # the noun's role from now on, if that changes
    is_test: bool = False  # of a column, with no noun of its own
    takes_count: bool = False


class Order(Phrase, frozen=True):
    keys: tuple[Shown, ...] = ()
    directions: tuple[str, ...] = ()
    end: bool | Scale | None = None  # the one that comes first
    is_said: bool = False  # some word says that it is an order
    is_dependent: bool = False  # "of age" only follows other words of an order
    then: Order | None = None  # for the rows that tie


class Request(Phrase, frozen=True):
    columns: tuple[Shown, ...]
    per: Things | None = None
    order: Order | None = None
    must_sort: bool = False
    limit: int | None = None
