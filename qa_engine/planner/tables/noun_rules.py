"""The meanings of grammar/table.lark's rules for properties and noun phrases."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from qa_engine.forms.table import Condition, Holds, Period, Table, Top, Unless, reversed_path
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.comparing import Comparison, bounds_in
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.nouns import has_top, is_name_test, merged
from qa_engine.planner.tables.phrases import (
    Bounds,
    Column,
    Compared,
    Counted,
    Extreme,
    Filter,
    Joined,
    Link,
    Linked,
    Number,
    Object,
    Property,
    Same,
    Scale,
    Setting,
    Text,
    Things,
)
from qa_engine.planner.tables.restricting import restricted
from qa_engine.planner.tables.routes import NO_LINK

T = TypeVar("T")
Made = Iterator[tuple[T, Cost]]
_OF_A_CLAUSE = frozenset(["relative", "auxiliary", "be", "have", "preposition", "negation"])
_OF = Link(("preposition",), preposition="of")


def property_of_noun(joins: Joins, noun: Things, item: Property) -> Made[Property]:
    own = tuple(x for x in item.options if x[0].kind == noun.kind)
    if own and not noun.conditions:
        yield replace(item, options=own, bare="", has_noun=True), FREE


def property_of_owner(joins: Joins, noun: Things, item: Property) -> Made[Property]:
    return property_of_noun(joins, noun, item) if not joins.is_worded else iter(())


def property_of_role(joins: Joins, role: Things, item: Property) -> Made[Property]:
    path = reversed_path(role.role)
    if joins.leads_to_one(path) and not item.via:
        yield from ((replace(x, via=path), costs.WORD_LEFT_OUT) for x, _ in property_of_noun(joins, role, item))


def property_before_role(joins: Joins, item: Property, role: Things) -> Made[Property]:
    return ((x, cost + costs.WORD_LEFT_OUT) for x, cost in property_of_role(joins, role, item))


def restated(joins: Joins, first: Property, link: Link, last: Property) -> Made[Property]:
    """Each has some words of one column's name."""
    if link.words in (("have",), ("relative",)) and not first.distinct:
        weights = dict(first.options)
        if options := tuple((x, min(cost, weights[x])) for x, cost in last.options if x in weights):
            yield Property(options), FREE


def date_of_verb(joins: Joins, when: str, link: Link | None, verb: Property) -> Made[Property]:
    if link is None or not (link.negated or "verb" in link.words or link.words[-1] == "preposition"):
        times = [(x, cost) for x, cost in verb.options if x.use == "time"]
        is_year = when == "year"
        if options := tuple((replace(x, period="year") if is_year and x.type == "date" else x, c) for x, c in times):
            yield Property(options), costs.NO_LINK.when(link is None)


def date_of_noun(
    joins: Joins, when: str, before: Link | None, noun: Things, after: Link | None, verb: Property
) -> Made[Property]:
    if before is None or before.words[-1] == "relative":
        for item, _ in date_of_verb(joins, when, after, verb):
            yield from property_of_noun(joins, noun, item)


def property_before_noun(joins: Joins, item: Property, noun: Things) -> Made[Property]:
    return ((x, costs.WORD_LEFT_OUT) for x, _ in property_of_noun(joins, noun, item))


def name_of_value(joins: Joins, item: Property) -> Made[Property]:
    if options := tuple(x for x in item.options if x[0].type in ("text", "category") and x[0].use != "id"):
        yield replace(item, options=options), costs.WORD_LEFT_OUT


def labelled(joins: Joins, item: Property) -> Made[Property]:
    """A "harbour address" is not a harbour's name."""
    return name_of_value(joins, replace(item, options=tuple(x for x in item.options if x[0].key != "name")))


def time_of(joins: Joins, item: Property, when: str) -> Made[Property]:
    if when == "date" and (options := tuple(x for x in item.options if x[0].use == "time" and not x[0].period)):
        yield replace(item, options=options), costs.WORD_LEFT_OUT


def period_of(joins: Joins, period: Period, event: Property) -> Made[Property]:
    if options := tuple((replace(x, period=period), cost) for x, cost in event.options if x.type == "date"):
        yield Property(options), costs.WORD_LEFT_OUT


def period_after(joins: Joins, event: Property, period: Period) -> Made[Property]:
    return period_of(joins, period, event)


def event_of_it(joins: Joins, link: Link, event: Property) -> Made[Property]:
    if {"be", "pronoun"}.issuperset(link.words):
        yield event, costs.NO_LINK.when(link.words == ("pronoun",))


def pointed_noun(joins: Joins, pointed: Things, noun: Things) -> Made[Things]:
    if noun.kind == pointed.kind:
        yield replace(noun, conditions=(*pointed.conditions, *noun.conditions)), FREE


def distinct_property(joins: Joins, item: Property) -> Made[Property]:
    yield replace(item, distinct=True), FREE


def amount_of(joins: Joins, item: Property) -> Made[Property]:
    if not item.distinct and (options := tuple(x for x in item.options if x[0].type == "number")):
        yield replace(item, options=options), costs.WORD_LEFT_OUT


def in_units(joins: Joins, item: Property, unit: Property) -> Made[Property]:
    units = dict(unit.options)
    return amount_of(joins, replace(item, options=tuple(x for x in item.options if not units or x[0] in units)))


def property_as_noun(joins: Joins, item: Property) -> Made[Things]:
    """A column stands for its different values, or for the rows that hold them."""
    for column, cost in () if item.via else item.options:
        cost += costs.KEY_ELSEWHERE.when(joins.is_copy(column, item.options))
        is_amount = column.use == "amount" or item.is_unit
        twins = tuple(x for x, _ in item.options if x.kind != column.kind and _are_alike(column, x) and not item.bare)
        values = Things(column.values, distinct=item.distinct, is_unit=item.is_unit, twins=twins)
        if not item.is_unit:
            yield values, cost + costs.NAMES_AS_GROUPS.when(column.identifies and not item.distinct)
        yield (
            replace(values, kind=column.kind, shown=column),
            cost + (costs.AMOUNT_AS_NOUN if is_amount else costs.UNNAMED_ROWS),
        )


def _are_alike(*columns: Column) -> bool:
    return all(x.type in ("text", "category") and x.use != "id" and x.key != "name" for x in columns)


def _holding(joins: Joins, setting: Setting) -> dict[Column, None]:
    texts = [x.operand for x in bounds_in(setting)]
    return {column: None for x in texts if isinstance(x, Text) for column, _ in x.stored}


def value_as_noun(joins: Joins, setting: Setting) -> Made[Things]:
    holding = _holding(joins, setting)
    for column in (x for x in holding if x.use != "id" or all(other.key != "name" for other in holding)):
        for conditions, cost in Comparison(joins, column.kind, column.field, column).tests(setting):
            # A value that only points at a row is sooner that row's own name.
            unnamed = costs.UNNAMED_PROPERTY.when(column.key != "name") + costs.UNNAMED_PROPERTY.when(
                column.use == "id"
            )
            yield Things(column.kind, conditions, headless=True), cost + unnamed


def value_of_column(joins: Joins, setting: Setting, item: Property) -> Made[Things]:
    for column, weight in item.options:
        if column.key != "name" and column in _holding(joins, setting) and not joins.is_worded:
            for conditions, cost in Comparison(joins, column.kind, column.field, column).tests(setting):
                yield Things(column.kind, conditions, headless=True), weight + cost + costs.NO_LINK


def _with_value(joins: Joins, noun: Things, setting: Setting, link: Link = NO_LINK) -> Made[Things]:
    if _holding(joins, setting):
        for other, cost in value_as_noun(joins, setting):
            if other.kind == noun.kind:
                fills = noun.role and noun.role[-1].end == noun.kind and any(map(is_name_test, other.conditions))
                yield (
                    replace(noun, conditions=merged(noun.conditions, other.conditions)),
                    cost + costs.COMPOUND.when(fills),
                )
            else:
                yield from _attached(joins, noun, Linked(link, other), cost)
    else:
        yield from _attached(joins, noun, Linked(_OF, Compared(None, setting)), costs.NO_LINK)


def _attached(joins: Joins, noun: Things, what: Object, cost: Cost) -> Made[Things]:
    """What stands before a noun leaves it as ready for a modifier as it was."""
    for things, more in restricted(joins, noun, what):
        yield replace(things, modified=noun.modified, open=noun.open, linked=noun.linked), cost + more


def apposition(joins: Joins, noun: Things, setting: Setting) -> Made[Things]:
    if not isinstance(bounds_in(setting)[0].operand, Number):
        yield from ((x, cost) for x, cost in _with_value(joins, noun, setting) if _holding(joins, setting))
        return
    if joins.label(noun.kind):
        key = Property(tuple((x, FREE) for x in joins.own_ids(noun.kind)))
        yield from _attached(joins, noun, Compared(key, setting), costs.UNNAMED_NUMBER)


def named_with_of(joins: Joins, noun: Things, setting: Setting) -> Made[Things]:
    holding = () if joins.is_worded else _holding(joins, setting)
    if holding and all(x.kind == noun.kind and x.key == "name" for x in holding):
        yield from ((x, cost + costs.IDLE_WORDS) for x, cost in apposition(joins, noun, setting))


def role_apposition(joins: Joins, role: Things, setting: Setting) -> Made[Things]:
    if isinstance(bounds_in(setting)[0].operand, Number):
        yield from apposition(joins, role, setting)
    for other, cost in value_as_noun(joins, setting):
        if other.kind == role.kind:
            yield replace(role, conditions=other.conditions), cost


def compound(joins: Joins, first: Things, noun: Things) -> Made[Things]:
    if noun.kind == first.kind and not noun.role:
        yield from [(replace(noun, conditions=merged(noun.conditions, first.conditions)), costs.COMPOUND)] * bool(
            noun.headless is False and not noun.shown
        )
    elif not (noun.headless or noun.shown or noun.role or noun.kind.holder == first.kind):
        for things, cost in restricted(joins, noun, Linked(_OF, first)):
            is_far = len(things.linked) > 2
            yield (
                replace(noun, linked=things.linked) if not first.conditions else things,
                cost + costs.COMPOUND + costs.COMPOUND.when(is_far),
            )


def premodified(joins: Joins, setting: Setting, noun: Things) -> Made[Things]:
    if not (noun.headless or noun.each or noun.quantifier or noun.count):
        yield from _with_value(joins, noun, setting)


def premodified_not(joins: Joins, setting: Setting, noun: Things) -> Made[Things]:
    return premodified(joins, Bounds("not", (setting,)), noun)


def premodified_by_test(joins: Joins, item: Property, setting: Setting, noun: Things) -> Made[Things]:
    if not (noun.headless or noun.shown):
        yield from _attached(joins, noun, Compared(item, setting), costs.NO_LINK)


def premodified_by_value(joins: Joins, setting: Setting, item: Property, noun: Things) -> Made[Things]:
    return premodified_by_test(joins, item, setting, noun) if _holding(joins, setting) else iter(())


def participle(joins: Joins, setting: Setting, link: Link, noun: Things) -> Made[Things]:
    if link.words == ("verb",) and not link.preposition and not noun.headless:
        for other, cost in value_as_noun(joins, setting):
            yield from _attached(joins, noun, Linked(link, other, gapped=True), cost + costs.GAP)


def participle_alone(joins: Joins, link: Link, noun: Things) -> Made[Things]:
    if link.words == ("verb",) and link.is_past and not (noun.headless or noun.each):
        if link.senses:
            paths = [x for path, _ in link.senses for x in (path, reversed_path(path)) if x[0].start == noun.kind]
            yield from ((replace(noun, role=path), costs.GAP) for path in paths if path[-1].end != noun.kind)
        else:
            yield from _attached(joins, noun, Linked(link, None), costs.GAP)


def filtered(joins: Joins, test: Filter, noun: Things) -> Made[Things]:
    if not noun.headless:
        yield from _attached(joins, noun, test, FREE)


def kinds_of(joins: Joins, noun: Things) -> Made[Things]:
    """ "Kinds of boat" are boats, where boats have no column for a kind."""
    if not noun.headless:
        yield noun, costs.IDLE_WORDS + costs.IDLE_WORDS.when(not noun.kind.key)


def distinct(joins: Joins, noun: Things) -> Made[Things]:
    if noun.kind.key and noun.conditions and not noun.distinct:
        yield replace(noun, distinct=True), costs.DIFFERENT_NAMES.when(joins.column(noun.kind).identifies)
    elif not (noun.shown or noun.kind.key) or noun.conditions or noun.commonest is not None:
        yield replace(noun, distinct=True), costs.DISTINCT_ROWS


def other(joins: Joins, noun: Things) -> Made[Things]:
    yield replace(noun, other=True), costs.IDLE_WORDS


def each(joins: Joins, word: str, noun: Things) -> Made[Things]:
    if not (noun.headless or noun.each or (noun.shown and not noun.shown.identifies)):
        yield replace(noun, each=word), FREE


def each_pair(joins: Joins, word: str, first: Property, second: Property) -> Made[Things]:
    for values, cost in property_as_noun(joins, first):
        if values.kind.key and word == "each":
            yield replace(values, each=word, paired=second), cost


def quantified(joins: Joins, word: str, noun: Things) -> Made[Things]:
    """ "Some" is a filler too. It matters in a comparison, so this use of it is preferred."""
    if not noun.quantifier:
        yield replace(noun, quantifier=word), costs.MORE_SPECIFIC.when(word == "some")


def superlative_noun(joins: Joins, scale: Scale, noun: Things) -> Made[Things]:
    if not (noun.shown or noun.kind.key):
        yield from _attached(joins, noun, Extreme(None, scale), FREE)


def extreme_noun(joins: Joins, is_high: bool, noun: Things) -> Made[Things]:
    numbers = [x for x in joins.columns.get(noun.kind, {}).values() if x.is_summable]
    if len(numbers) == 1 and not (noun.shown or noun.headless or joins.is_worded):
        yield from _attached(
            joins, noun, Extreme(Property(((numbers[0], FREE),)), is_high), costs.UNNAMED_SCALE + costs.UNNAMED_SCALE
        )


def extreme_participle(joins: Joins, end: bool | Scale, verb: Property, noun: Things) -> Made[Things]:
    if not (noun.shown or noun.headless):
        yield from _attached(joins, noun, Extreme(verb, end), FREE)


def extreme_by(joins: Joins, is_high: bool, noun: Things, item: Property) -> Made[Things]:
    return ((x, cost + costs.MORE_SPECIFIC) for x, cost in extreme_participle(joins, is_high, item, noun))


def top_graded(joins: Joins, top: str, number: float, scale: Scale, noun: Things) -> Made[Things]:
    for things, cost in superlative_noun(joins, scale, noun) if top == "top" else ():
        yield from ((x, cost + more) for x, more in numbered(joins, top, number, things))


def commonest(joins: Joins, is_high: bool, noun: Things) -> Made[Things]:
    is_amount = noun.kind.key and joins.column(noun.kind).use == "amount"  # the most berths are not the commonest
    if not (noun.shown or noun.headless or noun.each or is_amount) and noun.commonest is None:
        yield replace(noun, commonest=is_high), costs.FURTHER_JOIN.when(not noun.kind.key)


def numbered(joins: Joins, top: str | None, number: float, noun: Things) -> Made[Things]:
    if not isinstance(number, int) or number < 1 or noun.count or noun.headless or noun.each or top == "bottom":
        return
    tops = [x for x in noun.conditions if isinstance(x, Top)]
    if tops and tops[0].count == 1:
        yield (
            replace(noun, conditions=tuple(replace(x, count=number) if x in tops else x for x in noun.conditions)),
            FREE,
        )
    elif not tops:
        yield replace(noun, count=number, top=top), FREE


def co_role(joins: Joins, noun: Things | None, role: Things, others: Things) -> Made[Things]:
    if noun is None or noun.kind == role.role[-1].end:
        yield from restricted(joins, role, Same(None, others))


def modified(joins: Joins, noun: Things, modifier: Object) -> Made[Things]:
    link = modifier.link if isinstance(modifier, Linked) else NO_LINK
    is_named = any(map(is_name_test, noun.conditions))  # a name needs no more to pick its row out
    far = costs.FAR_ATTACHMENT.when(noun.open) + costs.IDLE_WORDS.when(is_named and link.preposition != "as")
    far += costs.PAST_A_CLAUSE.when(noun.open and any(map(_is_a_clause, noun.conditions[-1:])))
    if noun.open and link.words == ("preposition",) and link.preposition == "as":
        return  # in "sailors who have a sloop as their boat", it is said of the sloop
    if link.words[:1] == ("be",) and not noun.modified and has_top(noun.conditions):
        return  # "the heaviest boat is old" does not speak of the heaviest old boat
    for things, cost in restricted(joins, noun, modifier):
        # Those who "do not live" "in Cork" are not in Cork.
        is_the_verbs = link.words[:1] in ((), ("preposition",), ("have",), ("pronoun",))
        if not (noun.ends_in_verb and is_the_verbs and things.per == noun.per):
            yield things, cost + far


def verbal_clause(
    joins: Joins,
    noun: Things,
    before: Link | None,
    subject: Object,
    middle: Link | None,
    verb: Property,
    after: Link | None,
) -> Made[Things]:
    column = noun.shown or (joins.column(noun.kind) if noun.kind.key else None)
    words = {word for link in (before, middle, after) if link for word in link.words}
    if column in dict(verb.options) and not noun.modified and words <= _OF_A_CLAUSE and _is_a_subject(subject):
        denial = ("negation",) * ("negation" in words)
        if not denial or (before and before.words[-1] == "negation" and noun.kind.key):  # "where no sailor lives"
            yield from restricted(joins, noun, Linked(Link(("have", *denial)), subject))


def _is_a_subject(what: Object) -> bool:
    """Rows, or so many of them."""
    if isinstance(what, Joined):
        return all(map(_is_a_subject, what.parts))
    return isinstance(what, Things) or (isinstance(what, Compared | Extreme) and isinstance(what.item, Counted))


def _is_a_clause(condition: Condition) -> bool:
    return isinstance(condition, Unless) or (isinstance(condition, Holds) and isinstance(condition.bound, Table))


def also_modified(joins: Joins, noun: Things, modifier: Object) -> Made[Things]:
    link = modifier.link if isinstance(modifier, Linked) and modifier.object is None else None
    is_idle = bool(link and (not link.senses or link.words[-1] == "pronoun"))  # "and who built them"
    if isinstance(modifier, Linked) and modifier.gapped and isinstance(modifier.object, Things):
        is_idle = not modifier.object.conditions  # "and where are the sailors from" is another question
    if (noun.modified or noun.conditions) and not is_idle:
        yield from restricted(joins, noun, modifier, apart=True)


def possessed(joins: Joins, owner: Things, noun: Things) -> Made[Things]:
    if not (noun.shown or noun.headless):
        yield from _attached(joins, replace(noun, is_pointed=owner.is_pointed), Linked(_OF, owner), FREE)
