"""The meanings of grammar/table.lark's rules for columns and whole requests."""

from msgspec.structs import replace

from qa_engine.english import spaced
from qa_engine.forms.table import Arithmetic, Function, Table
from qa_engine.naming import words_of
from qa_engine.planner.costs import FREE
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.assembling import selections
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.measuring import as_property
from qa_engine.planner.tables.noun_rules import Made
from qa_engine.planner.tables.nouns import is_group, merged, stands_for_rows
from qa_engine.planner.tables.phrases import (
    Calculation,
    Column,
    Counted,
    Everything,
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
    Summing,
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
    item, other = last.item, column.owner
    if not (isinstance(item, Property) and (last.owner or item.has_noun) and other and column.item is None):
        return False
    own = [x for x, _ in item.options if (x.kind == last.owner.kind if last.owner else True) and x.kind != other.kind]
    theirs = {x.key for x, _ in item.options if x.kind == other.kind} or joins.columns.get(other.kind, {}).keys() & {
        x.key for x in own
    }
    is_bare = other == Things(other.kind) and not (last.owner and last.owner.modified) and not joins.is_worded
    return any(x.use != "id" and (is_bare or x.key != "name") for x in own) and bool(theirs)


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
    if link.words != ("preposition",) or request.per or (things.shown and not things.each):
        return
    if things.each:
        yield replace(request, per=things), FREE
        return
    # "For the boats in Skarvik, what is the average price?" says at the start what would else come last.
    last = request.columns[-1]
    counted = last.item.things if isinstance(last.item, Counted) else None
    is_for_each = counted and any(isinstance(x.item, Property) and x.owner is None for x in request.columns)
    if is_for_each or (counted and counted.per and counted.per.kind == things.kind):
        yield replace(request, per=replace(things, each="each")), FREE
    elif counted is None and (last.owner is None or (last.form == "possessive" and request.columns[1:])):
        first = tuple(x if x.owner or isinstance(x.item, Counted) else Shown(x.item, things) for x in request.columns)
        yield replace(request, columns=first), FREE
    elif noun := counted or last.owner:
        for found, cost in _within(joins, noun, Linked(link, things), things):
            column = Shown(Counted(found), last.owner) if counted else Shown(last.item, found)
            yield replace(request, columns=(*request.columns[:-1], column)), cost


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
    """Words after a column that only say that the rows have it: "the prices they have"."""
    is_whole = "pronoun" in link.words and not {"have", "verb"}.isdisjoint(link.words) and not link.preposition
    if (is_whole and not (link.negated or link.senses) and (isinstance(item, Property) or item == Counted())) or (
        link.words == ("preposition", "pronoun") and link.preposition == "among" and isinstance(item, Summed)
    ):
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


def summed(joins: Joins, functions: tuple[Summing, ...], item: Item) -> Made[Item]:
    if not isinstance(item, Summed | Everything) and item != Counted():
        yield Summed(functions, item), FREE


def counted(joins: Joins, word: str, things: Things) -> Made[Item]:
    """A number that already counts something is added up: "how many berths" are not how many different numbers."""
    if things.count:
        return
    column = things.shown or (joins.column(things.kind) if things.kind.key else None)
    is_distinct = things.distinct or word == "distinct"
    if column and column.period and not is_distinct:
        return  # "how many years" asks for a length of time
    if column and column.type == "number" and not is_distinct:
        if things.is_unit or column.use == "amount" or word == "how_much":
            yield from [(Counted(things), costs.AMOUNT_AS_COUNT.when(word == "number" and not things.is_unit))] * bool(
                things.shown
            )
            return
        if column.use == "plain":
            return  # "how many graduates" may be a sum, and "how many grades" not
    if not (things.shown or things.is_unit or word == "how_much"):
        yield Counted(things), FREE
        yield from ((Counted(replace(things, shown=x)), FREE) for x in joins.amounts_of(things.kind))


def counted_alone(joins: Joins, word: str) -> Made[Item]:
    yield Counted(), FREE


def counted_after(joins: Joins, things: Things, word: str) -> Made[Item]:
    if not (things.shown or things.modified or things.headless or things.kind.key):
        yield Counted(things), costs.COMPOUND


def everything(joins: Joins) -> Made[Item]:
    yield Everything(), costs.WORD_LEFT_OUT


def days_between(joins: Joins, first: Property, last: Property) -> Made[Item]:
    return _calculation("days", first, last, "date")


def calculated(joins: Joins, first: Property, operator: Arithmetic, last: Property) -> Made[Item]:
    return _calculation(operator, first, last, "number")


def result_of(joins: Joins, operator: Arithmetic, first: Property, last: Property) -> Made[Item]:
    yield from calculated(joins, first, operator, last)
    if operator == "difference":
        yield from days_between(joins, first, last)


def _calculation(operator: Arithmetic, first: Property, last: Property, of_type: str) -> Made[Item]:
    firsts, lasts = ({x: cost for x, cost in each.options if _is_operand(x, of_type)} for each in (first, last))
    pairs = {(a, b): firsts[a] + lasts[b] for a in firsts for b in lasts if a.kind == b.kind and a != b}
    if pairs:
        least = min(pairs.values())
        yield Calculation(tuple(pair for pair, cost in pairs.items() if cost <= least), operator), least


def _is_operand(column: Column, of_type: str) -> bool:
    return column.type == of_type and not (column.period or column.identifies)


def function_word(joins: Joins, function: Function) -> Made[tuple[Summing, ...]]:
    yield (Summing(function),), FREE


def extreme_function(joins: Joins, is_high: bool) -> Made[tuple[Summing, ...]]:
    return function_word(joins, "max" if is_high else "min")


def superlative_function(joins: Joins, scale: Scale) -> Made[tuple[Summing, ...]]:
    yield (Summing("max", scale),), FREE


def more_functions(joins: Joins, earlier: tuple[Summing, ...], last: tuple[Summing, ...]) -> Made[tuple[Summing, ...]]:
    yield earlier + last, FREE
