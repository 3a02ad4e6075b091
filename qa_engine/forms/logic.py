"""The sets, measures and heads of the logical form. A set stands for nodes, and a head says what is asked about one."""

from __future__ import annotations

from typing import Any, Literal

from qa_engine.answer import EvidenceNode
from qa_engine.forms.base import Depth, Form, Labelled, Labels, Link, Order, Span


class Every(Labelled, frozen=True):
    pass


class Named(Labelled, frozen=True):
    """The nodes that a name fits. It means one of them, or with `together` all of them."""

    nodes: tuple[EvidenceNode, ...]
    span: Span = (0, 0)
    together: bool = False


class Unknown(Labelled, frozen=True):
    """A name that no node has."""

    text: str
    span: Span


class Narrowed(Labelled, frozen=True):
    """A name with words that say which of its nodes is meant: "the Kim in Berlin"."""

    of: Set


class Hop(Labelled, frozen=True):
    """The nodes from which `link` leads to a node of `target`."""

    link: Link
    target: Set
    depth: Depth = "direct"


class Test(Labelled, frozen=True):
    """A test of a property, which a node that lacks it fails, but for "current" and "differs" from a hidden value.

    "within" takes (first day, day after the last). "current" takes (label, value), and leaves out the hidden nodes.
    """

    property: str
    operator: Order | Literal["in", "differs", "within", "present", "current"]
    value: Any = None


class And(Labelled, frozen=True):
    parts: tuple[Set, ...]


class Or(Labelled, frozen=True):
    parts: tuple[Set, ...]


class Not(Labelled, frozen=True):
    of: Set


class Referent(Labelled, frozen=True):
    """A pronoun for what an earlier part of the question describes, until that is put in its place."""

    singular: bool = False
    pointed: bool = False  # with a noun, as in "that ticket"


class Own(Labelled, frozen=True):
    """In a hop's target, the nodes to which `link` leads from the hop's own subject: "resolved by its assignee"."""

    link: Link
    presupposed: bool = True  # "other than its assignee" is said only of what has one
    through: Labels = frozenset()  # for a link of two legs, what lies between them: "owned by the same TEAM"


class Mark(Labelled, frozen=True):
    """A word such as "ever" or "else", whose meaning depends on the whole question. `finish` removes it."""

    word: Literal[
        "ever", "any status", "other", "else", "different", "same", "alike", "sole", "fitting", "between them"
    ]


class Stored(Form, frozen=True):
    property: str
    type: str = "text"
    order: tuple[str, ...] = ()  # a category's values, from low to high


class Tally(Form, frozen=True):
    """How many nodes of its target a hop leads to."""

    hop: Hop


class Strength(Form, frozen=True):
    """The rank on the edge of a hop."""

    hop: Hop


class Far(Form, frozen=True):
    """A measure of the nodes that a hop leads to: their extreme, sum or average."""

    hop: Hop
    measure: Measure
    combine: Literal["max", "min", "sum", "average"]


Measure = Stored | Tally | Strength | Far


class Compare(Labelled, frozen=True):
    """The nodes whose measure stands in `operator` to a number, to the same measure of other nodes, or to a count.

    With `Own` as the bound, each node is compared with its own: "joined before their manager". With a `Tally`, it is
    compared with another count of its own."""

    measure: Measure
    operator: Order
    bound: float | Set | Values | Count | Tally


class Best(Labelled, frozen=True):
    """The first `count` by a measure, with all who tie; a count of 0 only sorts, and -2 is the second alone.

    With `per`, the best of each group."""

    of: Set
    measure: Measure
    highest: bool
    count: int = 1
    per: Hop | None = None


class Nodes(Form, frozen=True):
    of: Set


class Count(Form, frozen=True):
    of: Set


class Values(Form, frozen=True):
    of: Set
    measure: Measure


class Total(Form, frozen=True):
    of: Set
    measure: Measure
    combine: Literal["sum", "average"]


class Grouped(Form, frozen=True):
    """A measure for each node of a set, largest first."""

    of: Set
    measure: Measure


class CountsByValue(Form, frozen=True):
    of: Set
    measure: Stored


class Whether(Form, frozen=True):
    """Whether any node of `subject` is in `of`, or with `every` all of them."""

    of: Set
    subject: Set
    every: bool = False


class WhyReplaced(Form, frozen=True):
    of: Set  # the successors


class Summary(Form, frozen=True):
    of: Set
    bare: bool = False  # a name by itself, which is a question only if there are no other words


class Connection(Form, frozen=True):
    of: Set
    other: Set


class Share(Form, frozen=True):
    """How much of `whole` is in `part`, as a fraction or in percent."""

    part: Set
    whole: Set
    percent: bool = False


class Difference(Form, frozen=True):
    """By how much one number is greater than another. With `whether`, if it stands so to `times` the other."""

    greater: Count | Values
    lesser: Count | Values
    whether: Literal[">", ">=", "="] | None = None
    either_way: bool = False  # "the difference between"
    times: int = 1


class OfValues(Form, frozen=True):
    """How many different values some nodes have, or which is the commonest."""

    counts: CountsByValue
    asks: Literal["number", "commonest", "rarest"]


class Several(Form, frozen=True):
    heads: tuple[Head, ...]


class Help(Form, frozen=True):
    pass


# Both unions are closed, so the type checker finds each `match` that forgets a new member.
Set = Every | Named | Unknown | Narrowed | Hop | Test | And | Or | Not | Referent | Own | Mark | Compare | Best
HeadOfSet = Nodes | Count | Values | Total | Grouped | CountsByValue | Whether | WhyReplaced | Summary | Connection
Arithmetic = Share | Difference | OfValues  # worked out from the answers to plainer heads
Head = HeadOfSet | Arithmetic | Several | Help
