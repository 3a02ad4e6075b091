"""The meanings of grammar/table.lark's rules for modifiers, tests and the words that link them."""

from msgspec.structs import replace

from qa_engine.forms.table import Period
from qa_engine.planner.costs import FREE
from qa_engine.planner.tables import costs
from qa_engine.planner.tables.comparing import bounds_in, is_time
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.noun_rules import Made, apposition
from qa_engine.planner.tables.nouns import has_top, stands_for_rows
from qa_engine.planner.tables.phrases import (
    Bound,
    Bounds,
    Calculation,
    Compared,
    Counted,
    Everything,
    Extreme,
    Filter,
    Item,
    Joined,
    Link,
    Linked,
    Missing,
    Number,
    Object,
    Operand,
    Property,
    Same,
    Scale,
    Setting,
    Text,
    Things,
    is_extreme,
)
from qa_engine.planner.tables.restricting import restricted
from qa_engine.planner.tables.routes import NO_LINK

_HAVING = Link(("have",))
_UNFINISHED = ("relative", "negation", "never", "exception", "comma", "both")  # no link ends with one of these
_LONGEST_LINK = 7


def longer_link(joins: Joins, first: Link, last: Link) -> Made[Link]:
    is_doubled = (first.senses and last.senses) or (first.negated and last.negated)
    # A relative pronoun begins a link, unless a preposition was brought before it.
    restarts = last.words == ("relative",) and not set(first.words) <= {
        "preposition",
        "relative",
        "be",
        "have",
        "comma",
    }
    if not (is_doubled or restarts) and len(first.words) < _LONGEST_LINK:
        link = Link(
            first.words + last.words,
            first.senses or last.senses,
            last.preposition or first.preposition,
            last.is_past if last.senses else first.is_past or (last.is_past and not first.senses),
        )
        yield link, FREE


def linked(joins: Joins, link: Link, what: Object) -> Made[Object]:
    is_bare = set(link.words) <= {"relative", "auxiliary", "pronoun", "comma"}
    if link.words[-1] == "both" or (link.words[-1] == "pronoun" and "be" not in link.words):
        return
    if link.preposition in ("under", "over") and isinstance(what, Compared):
        return  # "under age 30" compares
    if not ((is_bare or link.words[-1] == "relative") and isinstance(what, Things | Joined) and _has_noun(what)):
        yield Linked(link, what), FREE


def _has_noun(what: Object) -> bool:
    return any(map(_has_noun, what.parts)) if isinstance(what, Joined) else isinstance(what, Things)


def gapped(joins: Joins, before: Link | None, what: Object, after: Link) -> Made[Object]:
    before = before or NO_LINK
    if (
        ("verb" in before.words and "verb" in after.words)
        or {"relative", "comma"} & set(after.words)
        or "pronoun" in after.words[:-1] + before.words[-1:]
    ):
        return
    if set(after.words) <= {"preposition"} and not {"be", "auxiliary", "verb", "have"} & set(before.words):
        return
    if after.words == ("be",) and isinstance(what, Things) and (has_top(what.conditions) or not before.words):
        return  # "whose heaviest boat is" goes on
    for link, _ in longer_link(joins, before, after):
        is_stranded = "verb" in before.words or "have" in before.words
        yield (
            Linked(link, what, gapped=not is_stranded),
            costs.INVERSION if before.words[-1:] == ("auxiliary",) else costs.GAP,
        )


def lacking(joins: Joins, link: Link, item: Property) -> Made[Object]:
    rest = set(link.words) - {"relative", "auxiliary", "negation"}
    if "negation" in link.words and rest <= {"have"} and not (item.distinct or joins.is_worded):
        yield Linked(_HAVING, Compared(item, Bound("=", Missing(or_zero=True)))), costs.NO_VALUE


def unlinked(joins: Joins, what: Object) -> Made[Object]:
    match what:
        case Compared(item=Counted(things=Things())):
            return
        case Compared(item=None | Scale()) | Compared(is_verbal=True) | Extreme(is_verbal=True):
            yield what, FREE
        case _:
            yield what, costs.NO_LINK + costs.IDLE_WORDS.when(isinstance(what, Extreme) and what.item != Counted())


def objectless(joins: Joins, link: Link) -> Made[Object]:
    is_infinitive = link.words == ("preposition", "verb")
    is_question = link.words[-3:] == ("be", "pronoun", "verb")  # "when was it built"
    if not (is_infinitive or is_question or link.words[-1] in _UNFINISHED):
        yield Linked(link, None), FREE


def is_its(joins: Joins, before: Link, setting: Setting, link: Link, noun: Things) -> Made[Object]:
    if before.words[-1] == "relative" and set(link.words) <= {"be", "negation"} and not (noun.shown or noun.kind.key):
        for things, cost in apposition(joins, noun, setting):
            yield Linked(Link(("have", *link.words[1:])), things), cost + costs.MORE_SPECIFIC


def per(joins: Joins, noun: Things) -> Made[Object]:
    if not (noun.headless or noun.each or (noun.shown and not noun.shown.identifies)):
        yield Linked(NO_LINK, replace(noun, each="each")), FREE


def per_by_verb(joins: Joins, before: Link | None, verb: Property, link: Link, noun: Things) -> Made[Object]:
    is_plain = link.words == ("preposition",) and (before is None or {"relative", "be"}.issuperset(before.words))
    for column, cost in verb.options if is_plain and noun.each else ():
        if noun.kind == column.values:
            yield Linked(NO_LINK, noun), cost


def per_period(joins: Joins, link: Link | None, verb: Property, period: Period) -> Made[Object]:
    if link is None or {"relative", "be", "have"}.issuperset(link.words):
        for column, cost in (x for x in verb.options if x[0].type == "date"):
            yield Linked(NO_LINK, Things(replace(column, period=period).values, each="each")), cost


def either(joins: Joins, first: Object, second: Object) -> Made[Object]:
    if not (isinstance(first, Linked) and first.link.negated):
        yield Joined("or", (first, second)), costs.JOINED_MODIFIERS


def neither(joins: Joins, first: Object, second: Object) -> Made[Object]:
    yield Joined("nor", (first, second)), costs.JOINED_MODIFIERS


def whose(joins: Joins, noun: Things, modifier: Object) -> Made[Object]:
    # "Whose heaviest boat" is each one's own, and not the heaviest of all.
    if not (noun.shown or noun.kind.key or noun.headless or has_top(noun.conditions)):
        # What is said after "whose owner" is not what the owner owns.
        for things, cost in restricted(joins, replace(noun, role=()), modifier):
            yield Linked(_HAVING, replace(things, role=noun.role)), cost


def resumptive(joins: Joins, before: Link, role: Things, link: Link, noun: Things, modifier: Object) -> Made[Object]:
    if before.words == ("relative",) and link.words == ("preposition",):
        for having, cost in whose(joins, role, modifier):
            for things, more in restricted(joins, noun, having):
                yield Linked(_HAVING, things), cost + more + costs.MORE_SPECIFIC


def sharing(joins: Joins, link: Link | None, what: Things, others: Things) -> Made[Object]:
    if not what.conditions:
        yield Linked(link or NO_LINK, Same(what, others)), FREE


def together(joins: Joins, link: Link, noun: Things | None, others: Things) -> Made[Object]:
    if link.senses:
        yield Linked(link, Same(None, others)), FREE


def co_verb(joins: Joins, before: Link | None, link: Link, noun: Things | None, others: Things) -> Made[Object]:
    if not (before and (before.negated or "verb" in before.words)):
        yield from together(joins, link, noun, others)


def one_modifier(joins: Joins, modifier: Object) -> Made[tuple[Object, ...]]:
    yield (modifier,), FREE


def more_modifiers(joins: Joins, earlier: tuple[Object, ...], modifier: Object) -> Made[tuple[Object, ...]]:
    yield from [((*earlier, modifier), costs.FAR_ATTACHMENT)] * (len(earlier) < 3)


def dated(joins: Joins, setting: Setting) -> Made[Object]:
    if all(is_time(x.operand) for x in bounds_in(setting)):
        yield Compared(None, setting), FREE


def _is_joinable(what: Object) -> bool:
    if not isinstance(what, Things) or stands_for_rows(what):
        return True
    return not (what.shown or what.each or (what.kind.key and not what.modified))


def _joined(joint: str, first: Object, second: Object) -> Made[Object]:
    # Two values are sooner one phrase, so that what follows is said of both.
    are_values = all(isinstance(x, Things) and x.headless for x in (first, second))
    if _is_joinable(first) and _is_joinable(second) and not isinstance(first, Joined):
        yield Joined(joint, (first, second)), costs.JOINED_VALUES.when(are_values)  # type: ignore[arg-type]


def both_objects(joins: Joins, first: Object, second: Object) -> Made[Object]:
    return _joined("and", first, second)


def said_both(joins: Joins, first: Object, second: Object) -> Made[Object]:
    return _joined("both", first, second)


def and_those(joins: Joins, first: Object, modifier: Object) -> Made[Object]:
    if isinstance(first, Things) and first.modified:
        for second, cost in restricted(joins, Things(first.kind, shown=first.shown), modifier):
            yield from ((x, cost + more) for x, more in _joined("both", first, second))


def either_object(joins: Joins, first: Object, second: Object) -> Made[Object]:
    return _joined("or", first, second)


def neither_object(joins: Joins, first: Object, second: Object) -> Made[Object]:
    return _joined("nor", first, second)


def _linked_setting(link: Link | None, setting: Setting) -> Made[Setting]:
    if link is None or not (
        link.senses or {"pronoun", "shared"} & set(link.words) or link.preposition in ("over", "under")
    ):
        yield Bounds("not", (setting,)) if link and link.negated else setting, FREE


def compared(joins: Joins, item: Item, link: Link | None, setting: Setting) -> Made[Object]:
    if not isinstance(item, Everything):
        yield from ((Compared(item, x), cost) for x, cost in _linked_setting(link, setting))


def compared_by_verb(joins: Joins, verb: Property, link: Link | None, setting: Setting) -> Made[Object]:
    yield from ((Compared(verb, x, is_verbal=True), cost) for x, cost in _linked_setting(link, setting))


def _of_verb(verb: Property, item: Property) -> Property:
    weights = dict(verb.options)
    return Property(tuple((x, cost + weights[x]) for x, cost in item.options if x in weights))


def compared_by_both(
    joins: Joins, verb: Property, before: Link, item: Property, link: Link | None, setting: Setting
) -> Made[Object]:
    if before.words == ("preposition",):
        yield from compared_by_verb(joins, _of_verb(verb, item), link, setting)


def compared_before(joins: Joins, setting: Setting, link: Link | None, item: Property) -> Made[Object]:
    bounds = bounds_in(setting)
    if not all(isinstance(x.operand, Text | Number | Missing) and (link or x.operator != "contains") for x in bounds):
        return
    if link is None or link.preposition in ("", "as", "for", "in", "of"):
        is_inside = link is not None and link.preposition == "in" and all(x.operator == "=" for x in bounds)
        for turned, cost in _linked_setting(link, setting):
            yield (
                Compared(item, turned),
                cost + costs.NO_LINK.when(link and link.words == ("preposition",) and link.preposition == "of"),
            )
            if (
                is_inside
                and isinstance(setting, Bound)
                and isinstance(setting.operand, Text)
                and item.options[0][0].use == "name"
            ):
                yield Compared(item, Bound("contains", setting.operand)), costs.MORE_SPECIFIC


def compared_total(joins: Joins, setting: Setting, total: Item) -> Made[Object]:
    if all(isinstance(x.operand, Number) for x in bounds_in(setting)):
        yield Compared(total, setting), FREE


def how_many(joins: Joins, setting: Setting, things: Things) -> Made[Object]:
    numbers = [x.operand for x in bounds_in(setting)]
    is_count = all(isinstance(x, Number) and not (x.unit or x.is_year or is_time(x)) for x in numbers)
    is_measure = things.kind.key and joins.column(things.kind).type == "number" and not things.distinct
    if is_count and not (things.shown or things.each or things.count or is_measure):
        yield Compared(Counted(things), setting), FREE


def how_often(joins: Joins, setting: Setting) -> Made[Object]:
    yield Compared(Counted(), setting, is_verbal=True), FREE


def implied_property(joins: Joins, bound: Setting) -> Made[Object]:
    yield Compared(None, bound), FREE


def compared_around(joins: Joins, sign: str, item: Item, operand: Operand) -> Made[Object]:
    yield Compared(item, Bound(sign, operand)), FREE


def more_than(joins: Joins, sign: str, things: Things, operand: Operand) -> Made[Object]:
    if not (things.shown or things.kind.key or things.headless):
        yield Compared(Counted(things), Bound(sign, operand)), FREE


def comparative_than(joins: Joins, scale: Scale, item: Property | None, operand: Operand) -> Made[Object]:
    columns = dict(item.options) if item else None
    if ends := tuple(x for x in scale.ends if columns is None or x[0] in columns):
        yield Compared(Scale(ends), Bound(">", operand)), FREE
    elif item and len(directions := {high for _, high, _ in scale.ends}) == 1:
        yield Compared(item, Bound(">" if directions.pop() else "<", operand)), costs.SYNONYM


def or_comparative(joins: Joins, item: Property | None, operand: Operand, scale: Scale) -> Made[Object]:
    if ends := tuple(x for x in scale.ends if item is None or x[0] in dict(item.options)):
        yield Compared(Scale(ends), Bound(">=", operand)), FREE


def compared_by_adjective(
    joins: Joins, item: Property, link: Link | None, scale: Scale, operand: Operand
) -> Made[Object]:
    if not (link and (link.negated or link.senses)):
        yield from comparative_than(joins, scale, item, operand)


def measured_in(joins: Joins, setting: Setting, scale: Scale) -> Made[Object]:
    if all(isinstance(x.operand, Number) for x in bounds_in(setting)):
        yield (
            Compared(
                Property(tuple((x, cost) for x, _, cost in scale.ends if x.use != "time")), setting, is_verbal=True
            ),
            FREE,
        )


def word_test_in(joins: Joins, test: str, operand: Operand, link: Link | None, item: Property) -> Made[Object]:
    if link and link.words == ("preposition",) and link.preposition in ("in", "within", "inside"):
        yield Compared(item, Bound(test, operand), is_verbal=True), costs.MORE_SPECIFIC


def took(joins: Joins, elapsed: Calculation, setting: Setting, ending: Calculation | None) -> Made[Object]:
    yield Compared(ending or elapsed, setting, is_verbal=True), FREE


def took_longest(joins: Joins, elapsed: Calculation, is_high: bool, ending: Calculation | None) -> Made[Object]:
    yield Linked(_HAVING, Extreme(ending or elapsed, is_high)), costs.MORE_SPECIFIC


def filter_holds(joins: Joins, test: Filter) -> Made[Object]:
    yield test, FREE


def extreme_few(joins: Joins, top: str | None, number: float | None, extreme: Extreme) -> Made[Object]:
    if number is None and top is None:
        yield extreme, FREE
    elif isinstance(number, int) and number > 0:
        yield replace(extreme, count=number), FREE


def top_few(joins: Joins, top: str, number: float, item: Item) -> Made[Object]:
    if top != "first" and isinstance(number, int) and number > 0 and not is_extreme(item):
        yield Extreme(item, top == "top", number), FREE


def most_often(joins: Joins, is_high: bool) -> Made[Object]:
    yield Extreme(Counted(), is_high), FREE


def the_most(joins: Joins, is_high: bool) -> Made[Object]:
    yield Extreme(Counted(), is_high), costs.WORD_LEFT_OUT


def extreme_of(joins: Joins, is_high: bool, item: Item) -> Made[Extreme]:
    if not is_extreme(item):
        yield Extreme(item, is_high), FREE


def most_of_a_measure(joins: Joins, is_high: bool, item: Item) -> Made[Extreme]:
    """ "The most awards" are not the latest year of an award."""
    if isinstance(item, Property):
        item = replace(item, options=tuple(x for x in item.options if x[0].use != "time"))
    return extreme_of(joins, is_high, item)


def superlative_of(joins: Joins, scale: Scale, item: Item | None = None) -> Made[Extreme]:
    yield Extreme(item, scale), FREE


def extreme_verb(joins: Joins, verb: Property, end: bool | Scale) -> Made[Extreme]:
    yield Extreme(verb, end, is_verbal=True), costs.MORE_SPECIFIC


def extreme_of_verb(joins: Joins, verb: Property, link: Link, scale: Scale, item: Property) -> Made[Extreme]:
    if link.words == ("preposition",):
        yield from extreme_verb(joins, _of_verb(verb, item), scale)


def extreme_after(joins: Joins, item: Item, link: Link, is_high: bool) -> Made[Extreme]:
    if link.words == ("be",):
        yield Extreme(item, is_high), FREE


def most_of(joins: Joins, is_high: bool, things: Things) -> Made[Extreme]:
    is_measure = things.kind.key and joins.column(things.kind).type == "number" and not things.distinct
    if not (things.shown or things.each or things.count or is_measure):
        yield Extreme(Counted(things), is_high), FREE
