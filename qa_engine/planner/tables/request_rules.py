"""The meanings of grammar/table.lark's rules for columns and whole requests."""

from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import Table
from qa_engine.naming import words_of
from qa_engine.planner.costs import FREE
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.assembling import selections
from qa_engine.planner.tables.item_rules import days_between
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.measuring import as_property
from qa_engine.planner.tables.noun_rules import Made
from qa_engine.planner.tables.nouns import is_group, merged, stands_for_rows
from qa_engine.planner.tables.phrases import (
    Calculation,
    Counted,
    Extreme,
    Item,
    Link,
    Linked,
    Object,
    Order,
    Property,
    Request,
    Same,
    Scale,
    Shown,
    Summed,
    Things,
    is_extreme,
)
from qa_engine.planner.tables.restricting import restricted
from qa_engine.planner.tables.routes import NO_LINK

_MOST_COLUMNS = 12
_EXTREMES = frozenset(["max", "maximum", "min", "minimum", "highest", "lowest"])


def finished(joins: Joins, request: Request) -> Made[Table]:
    return ((Table(selection), cost) for selection, cost in selections(joins, request))


def first_column(joins: Joins, column: Shown) -> Made[Request]:
    yield Request((column,)), FREE


def first_sorted(joins: Joins, column: Shown) -> Made[Request]:
    yield Request((column,), must_sort=True), FREE


def next_column(joins: Joins, request: Request, column: Shown) -> Made[Request]:
    if not _is_a_second_owner(joins, request.columns[-1], column):
        yield from _with_a_column(request, column)


def their_column(joins: Joins, request: Request, column: Shown) -> Made[Request]:
    if _is_a_second_owner(joins, request.columns[-1], column):
        yield from _with_a_column(request, column)


def _with_a_column(request: Request, column: Shown) -> Made[Request]:
    last, owner = request.columns[-1].owner, column.owner
    # "Boats with a sail and repairs" goes on with the modifier, sooner than with another column.
    is_late = (last and last.modified and owner and column.item is None) or (request.order and request.order.keys)
    # Neither a name nor "any boat" is a column.
    is_column = not (owner and column.item is None and (owner.headless or owner.quantifier))
    if is_column and len(request.columns) < _MOST_COLUMNS:
        yield replace(request, columns=(*request.columns, column)), costs.LIST_AFTER_MODIFIER.when(is_late)


def _is_a_second_owner(joins: Joins, last: Shown, column: Shown) -> bool:
    """In "the names of harbours and sailors", sailors are no column, as they are in "... and their sailors"."""
    item, first, second = last.item, last.owner, column.owner
    if not (isinstance(item, Property) and (first or item.has_noun) and second and column.item is None):
        return False
    is_bare = second == Things(second.kind) and not ((first and first.modified) or joins.is_worded)
    fitting = [x for x, _ in item.options if x.use != "id" and (is_bare or x.key != "name")]
    if first is None:
        return any(x.key in joins.columns.get(second.kind, ()) for x in fitting)
    return first.kind != second.kind and {first.kind, second.kind} <= {x.kind for x in fitting}


def with_column(joins: Joins, request: Request, column: Shown) -> Made[Request]:
    # "The boat with the maximum load" is one boat, even if a column is named so.
    keys = [x.key for x, _ in column.item.options] if isinstance(column.item, Property) else []
    is_ranked = is_extreme(column.item) or any(_EXTREMES.intersection(words_of(spaced(key))) for key in keys)
    if column.item is not None and not is_ranked and not (column.owner and column.owner.conditions):
        yield from ((x, cost + costs.WITH_AS_AND) for x, cost in _with_a_column(request, column))


def with_their_column(joins: Joins, request: Request, column: Shown) -> Made[Request]:
    if not (column.owner and column.owner.conditions):
        yield from ((x, costs.MORE_SPECIFIC) for x, _ in _with_a_column(request, column))


def ordered(joins: Joins, request: Request, link: Link | None, order: Order) -> Made[Request]:
    if link and (link.negated or link.senses or not order.is_said):
        return
    if request.order is None:
        yield replace(request, order=replace(order, is_said=order.is_said or request.must_sort)), FREE


def sorted_after(joins: Joins, request: Request, order: Order) -> Made[Request]:
    return ordered(joins, request, None, replace(order, is_said=True))


def order_first(joins: Joins, order: Order, request: Request) -> Made[Request]:
    if order.is_said:
        yield from ordered(joins, request, None, order)


def order_before(joins: Joins, order: Order, column: Shown) -> Made[Request]:
    if order.directions and not order.keys:
        yield from order_first(joins, order, Request((column,)))


def only_the_first(joins: Joins, request: Request, top: str, number: float) -> Made[Request]:
    if request.order and top != "bottom" and isinstance(number, int) and number > 0:
        yield replace(request, limit=number), FREE


def instead(joins: Joins, request: Request, item: Property) -> Made[Request]:
    yield request, FREE


def introduced(joins: Joins, link: Link, things: Things, request: Request) -> Made[Request]:
    """ "For the boats in Skarvik, what is the average price?" says at the start what would else come last."""
    if link.words != ("preposition",) or request.per or (things.shown and not things.each):
        return
    last = request.columns[-1]
    counted = last.item.things if isinstance(last.item, Counted) else None
    if things.each or (counted and _is_for_each(request, counted, things)):
        yield replace(request, per=replace(things, each=things.each or "each")), FREE
    elif counted is None and (last.owner is None or (last.form == "possessive" and request.columns[1:])):
        yield replace(request, columns=tuple(_owned_by(things, x) for x in request.columns)), FREE
    elif noun := counted or last.owner:
        for found, cost in _within(joins, noun, Linked(link, things), things):
            column = Shown(Counted(found), last.owner) if counted else Shown(last.item, found)
            yield replace(request, columns=(*request.columns[:-1], column)), cost


def _is_for_each(request: Request, counted: Things, things: Things) -> bool:
    """ "For harbours in Norway, show the name and the number of boats"."""
    has_own = any(isinstance(x.item, Property) and x.owner is None for x in request.columns)
    return has_own or bool(counted.per and counted.per.kind == things.kind)


def _owned_by(things: Things, column: Shown) -> Shown:
    return column if column.owner or isinstance(column.item, Counted) else Shown(column.item, things)


def owned_late(joins: Joins, request: Request, link: Link, things: Things) -> Made[Request]:
    if request.order and link.preposition == "for" and not any(x.owner for x in request.columns):
        yield from ((x, cost + costs.FAR_ATTACHMENT) for x, cost in introduced(joins, link, things, request))


def _within(joins: Joins, noun: Things, modifier: Linked, things: Things) -> Made[Things]:
    if noun.kind == things.kind and not things.role:
        yield replace(noun, conditions=merged(things.conditions, noun.conditions)), FREE
    else:
        yield from restricted(joins, noun, modifier)


def asked_in_place(joins: Joins, subject: Things, link: Link, asked: Things) -> Made[Request]:
    if link.words[-1] == "relative":
        return
    for things, cost in restricted(joins, asked, Linked(link, subject, gapped=True)):
        yield from ((Request((column,)), cost + more + costs.GAP) for column, more in rows_shown(joins, things))


def role_in_place(
    joins: Joins, subject: Things, before: Link, role: Things, after: Link, asked: Things
) -> Made[Request]:
    if set(before.words) <= {"be", "also"} and after.words == ("preposition",):
        yield from asked_in_place(joins, subject, Link((*before.words, "verb"), ((role.role, FREE),)), asked)


def asked_by_also(joins: Joins, subject: Things, link: Link, asked: Things) -> Made[Request]:
    if "also" in link.words and link.senses:
        yield from ((x, cost + costs.MORE_SPECIFIC.times(2)) for x, cost in asked_in_place(joins, subject, link, asked))


def together_in_place(joins: Joins, subject: Things, link: Link, noun: Things | None, who: Things) -> Made[Request]:
    if link.senses and not link.negated:
        found = restricted(joins, who, Linked(link, Same(None, subject)))
        yield from ((Request((Shown(None, things),)), cost) for things, cost in found)


def verb_as_command(joins: Joins, verb: Link, things: Things) -> Made[Request]:
    """Where tags describe a boat, "describe Petrel" asks for them."""
    for path, cost in verb.senses if not (verb.is_past or verb.preposition) else ():
        if path[-1].end == things.kind and things.conditions:
            found = restricted(joins, Things(path[0].start), Linked(verb, things))
            yield from ((Request((Shown(None, x),)), cost + more + costs.GAP) for x, more in found)


def unowned(joins: Joins, item: Item) -> Made[Shown]:
    yield Shown(item), FREE


def rows_shown(joins: Joins, things: Things) -> Made[Shown]:
    is_described = things.modified or things.conditions or things.each or things.count or things.commonest is not None
    if things.shown and is_described and not things.is_unit:
        item = Property(((things.shown, FREE),), things.distinct)
        yield Shown(item, replace(things, shown=None, twins=()), "noun"), FREE
    elif not things.shown and (is_described or not things.kind.key) and not things.is_unit:
        yield Shown(None, things), FREE


def asked_after(joins: Joins, link: Link, things: Things) -> Made[Shown]:
    if link.words == ("preposition",):
        yield from rows_shown(joins, things)


def extreme_values(joins: Joins, top: str | None, number: float, is_high: bool, item: Property) -> Made[Shown]:
    for column, weight in item.options if isinstance(number, int) and number > 0 else ():
        own = Property(((column, FREE),))
        for rows, cost in restricted(joins, Things(column.kind), Extreme(own, is_high, int(number))):
            yield Shown(own, rows), weight + cost


def rate(joins: Joins, things: Things, period: Things) -> Made[Shown]:
    if period.kind.period and not (things.shown or things.kind.key):
        for grouped, cost in restricted(joins, things, Linked(NO_LINK, replace(period, each="each"))):
            yield Shown(Counted(grouped)), cost + costs.MORE_SPECIFIC


def owned(joins: Joins, item: Item, link: Link | None, things: Things, after: Link | None) -> Made[Shown]:
    link = link or NO_LINK
    if _can_own(things, item) and _says_of(item, link, after):
        cost = costs.COLUMN_AS_NOUN.when(things.shown and not things.each) + costs.GAP.when(after)
        cost += costs.FURTHER_JOIN.when(link.words == ("have",))
        yield Shown(item, things), cost + costs.IDLE_WORDS.when(link.words == ("relative",) and not after)


def owned_per(joins: Joins, item: Item, things: Things) -> Made[Shown]:
    if isinstance(item, Summed) and not (things.headless or things.each or things.shown):
        yield Shown(item, replace(things, each="each")), FREE


def _can_own(things: Things, item: Item) -> bool:
    if things.each:
        return True
    if things.distinct and isinstance(item, Summed):
        return False  # "the average price for different harbours" is one for each
    if (things.shown and not stands_for_rows(things)) or (things.kind.key and not is_group(things)):
        return False
    return not (isinstance(item, Counted) and item.things)


def _says_of(item: Item, link: Link, after: Link | None) -> bool:
    """Whether the words around a noun say no more than "of"."""
    words = link.words + (after.words if after else ())
    if any(x.negated or x.senses for x in (link, after) if x) or link.words[-1:] in (
        ("pronoun",),
        ("comma",),
        ("both",),
    ):
        return False
    if after and {"relative", "pronoun"}.issuperset(after.words):
        return False
    if isinstance(item, Property) and item.has_noun and link.words[:1] == ("relative",) and "verb" in link.words:
        return False  # "the age of sailors who train with Jon" is not Jon's
    if isinstance(item, Counted):
        return link.words in (("preposition",), ("be", "preposition")) and after is None
    # "The time to resolve" takes its rows as a verb does, with no word between.
    measured = item.of if isinstance(item, Summed) else item
    return bool(words) or (isinstance(measured, Calculation) and measured.operator == "days")


def with_a_tail(joins: Joins, item: Item, link: Link) -> Made[Shown]:
    """Words after a column that only say that the rows have it: "the prices they have", "the highest among them"."""
    if isinstance(item, Summed):
        fits = link.words == ("preposition", "pronoun") and link.preposition == "among"
    else:
        is_clause = "pronoun" in link.words and not ({"have", "verb"}.isdisjoint(link.words) or link.preposition)
        fits = is_clause and (isinstance(item, Property) or item == Counted())
    if fits and not (link.negated or link.senses):
        yield Shown(item), costs.GAP


def owned_after(joins: Joins, things: Things, item: Item) -> Made[Shown]:
    if not (things.shown or things.kind.key):
        yield Shown(item, things, "possessive"), FREE


def owned_compound(joins: Joins, things: Things, item: Item) -> Made[Shown]:
    if isinstance(item, Property) and not (things.shown or things.kind.key or things.modified or item.is_unit):
        yield Shown(item, things), costs.OWNER_IN_FRONT


def who_does(joins: Joins, who: Things, modifiers: tuple[Object, ...]) -> Made[Shown]:
    found = [(who, FREE)]
    for modifier in modifiers:
        found = [(x, cost + more) for things, cost in found for x, more in restricted(joins, things, modifier)]
    return ((Shown(None, things), cost) for things, cost in found if things.conditions)


def how_graded(joins: Joins, scale: Scale, before: Link | None, things: Things, after: Link | None) -> Made[Shown]:
    is_being = all(x is None or x.words == ("be",) for x in (before, after))
    is_doing = before and before.words == ("auxiliary",) and after and after.words == ("verb",) and not after.senses
    if (is_being or is_doing) and not (things.shown or things.kind.key):
        yield Shown(_measured(scale), things), FREE


def how_graded_alone(joins: Joins, scale: Scale, link: Link) -> Made[Shown]:
    if set(link.words) == {"be", "pronoun"}:
        yield Shown(_measured(scale)), FREE


def _measured(scale: Scale) -> Property:
    """ "How old" asks for an age, and not for a date."""
    return Property(tuple(x for x in as_property(scale).options if x[0].use != "time"))


def asked_by_verb(
    joins: Joins,
    asking: str,
    before: Link | None,
    things: Things | None,
    middle: Link | None,
    verb: Property,
    after: Link | None,
) -> Made[Shown]:
    links = [x for x in (before, middle, after) if x]
    if any(x.negated or "verb" in x.words for x in links) or (things and (things.shown or things.kind.key)):
        return
    sort = {"date": ("time",), "number": ("plain", "amount"), "text": ("plain",)}[asking]
    options = tuple(
        x
        for x in verb.options
        if x[0].use in sort and (asking == "date" or (x[0].type == "number") == (asking == "number"))
    )
    if options and (things or any("pronoun" in x.words for x in links)):
        yield Shown(Property(options), things), FREE


def asked_in_total(
    joins: Joins, asking: str, before: Link | None, things: Things, middle: Link | None, total: Item, after: Link | None
) -> Made[Shown]:
    is_plain = not any(x.negated or "verb" in x.words for x in (before, middle, after) if x)
    if asking == "number" and is_plain and _can_own(things, total):
        yield Shown(total, things), FREE


def asked_with_object(joins: Joins, asking: str, verb: Property, things: Things) -> Made[Shown]:
    if asking == "text":
        yield from asked_by_verb(joins, asking, None, things, None, verb, None)


def asked_of_them(joins: Joins, asking: str, link: Link, verb: Property, after: Link | None) -> Made[Shown]:
    return asked_by_verb(joins, asking, link, None, None, verb, after)


def asked_when(
    joins: Joins, asking: str, before: Link, things: Things, verb: Link, modifier: Object | None
) -> Made[Shown]:
    """Where a year is a node of its own, the verb leads to it."""
    if asking != "date" or before.negated or before.senses or verb.negated:
        return
    for path, cost in verb.senses:
        step = path[-1].step
        if step and step.forward and (joins.schema.relationships[step.type].dated or "").startswith("to."):
            for subject, first in restricted(joins, things, modifier) if modifier else [(things, FREE)]:
                for times, second in restricted(joins, Things(path[-1].end), Linked(verb, subject, gapped=True)):
                    if label := joins.label(times.kind):
                        yield from [(Shown(None, times), cost + first + second + costs.GAP)] * (
                            len(label.properties) == 1
                        )


def how_long(joins: Joins, link: Link, things: Things, elapsed: Calculation, ending: Calculation | None) -> Made[Shown]:
    if set(link.words) <= {"auxiliary", "have"} and not things.shown:
        yield Shown(ending or elapsed, things), FREE


def how_long_until(joins: Joins, link: Link, things: Things, first: Property, last: Property) -> Made[Shown]:
    if {"be", "auxiliary"}.issuperset(link.words):
        yield from days_of(joins, things, first, last)


def days_of(joins: Joins, things: Things, first: Property, last: Property) -> Made[Shown]:
    if not (things.shown or things.kind.key):
        yield from ((Shown(days, things), cost) for days, cost in days_between(joins, first, last))
