"""Widens, shifts, ranks or compares the last question: "any priority", "the month before", "which has more?" """

import re
from datetime import date, timedelta

from msgspec.structs import replace

from qa_engine.answering.dialogue import probing, reasking, swapping
from qa_engine.answering.dialogue.sites import claims_of, focus_of, in_every_part, sites, unranked, unsorted
from qa_engine.answering.dialogue.state import State, group_of
from qa_engine.english import english
from qa_engine.forms import (
    And,
    Best,
    Compare,
    Count,
    CountsByValue,
    Difference,
    Every,
    Grouped,
    Head,
    Hop,
    Measure,
    Named,
    Nodes,
    Not,
    Or,
    Set,
    Stored,
    Strength,
    Tally,
    Test,
    Values,
    Whether,
    WhyReplaced,
    both,
    conjuncts,
    far_ends,
    intersection,
    is_test,
    properties_of,
    property_of,
    rewrite,
    walk,
    with_part,
    without,
)
from qa_engine.planner.meanings.requirements import is_particular
from qa_engine.planner.phrases import ranked_hop

_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_DAYS = {"day": 1, "week": 7}
_LESS = ("fewer", "fewest", "less", "least", "lower", "lowest", "worse")
_PLACES = {"next": 2, "runner": 2, "second": 2, "third": 3, "fourth": 4, "fifth": 5}


def _dropping(head: Head, parts: list[Set]) -> Head | None:
    def dropped(one: Head) -> list[Head]:
        found = (x for x in sites(one) if set(conjuncts(x.nodes)) & set(parts))
        return [x.put(intersection(x.nodes.labels, (y for y in conjuncts(x.nodes) if y not in parts))) for x in found]

    return next(iter(in_every_part(head, dropped)), None)


def _conditions(head: Head) -> list[Set]:
    return [x for x in walk(head) if isinstance(x, Test | Hop | Not | Or) and not probing.is_hiding(x)]


def widened(state: State, head: Head, word: str) -> Head | None:
    """Without what it says of a property, of a value's property, or of a kind of node."""
    spellings = dict.fromkeys([word, re.sub(r"ies$", "y", word), re.sub(r"(?<=s)es$|s$", "", word)])
    lexemes = [y for x in spellings for y in probing.word_of(state, x, ["PROP", "QUALITY", "DATE", "NOUN"])]
    properties = {property_of(scale.measure) for x in lexemes if x.terminal == "PROP" for scale in x.value}
    properties |= {y for x in lexemes if x.terminal == "QUALITY" for z in x.value.options for y in properties_of(z)}
    labels = {label for x in lexemes if x.terminal == "NOUN" for label in x.value.labels}
    labels |= set() if lexemes else {label for x in probing.named(state, word) for label in x.labels}
    is_time = word.lower() in ("date", "time", "year", "month") or any(x.terminal == "DATE" for x in lexemes)

    def is_meant(part: Set) -> bool:
        if isinstance(part, Not):
            return is_meant(part.of)
        if isinstance(part, Or):
            return all(map(is_meant, part.parts))
        if isinstance(part, Test):
            return part.property in properties or (is_time and part.operator == "within")
        return isinstance(part, Hop) and isinstance(part.target, Named) and bool(part.target.labels & labels)

    return _dropping(head, list(filter(is_meant, _conditions(head))))


def of_any(state: State, head: Head, word: str) -> Head | None:
    """ "For all projects" widens, but "all runbooks" and "all critical" name what is wanted."""
    nouns = probing.word_of(state, word, ["NOUN"])
    is_a_value = probing.word_of(state, word, ["QUALITY"]) or any(conjuncts(x.value.set) for x in nouns)
    return (
        None
        if is_a_value or probing.word_of(state, word.removesuffix("s"), ["QUALITY"])
        else widened(state, head, word)
    )


def of_any_one(state: State, head: Head, word: str) -> Head | None:
    """ "Any team" widens, but "any teams?" asks whether there are some."""
    return None if any(x.value.plural for x in probing.word_of(state, word, ["NOUN"])) else of_any(state, head, word)


def _tests(part: Set) -> list[Test]:
    return [x for x in walk(part) if isinstance(x, Test)]


def anywhere(state: State, head: Head) -> Head | None:
    places = [x for x in _conditions(head) if is_test(x) and any(map(state.links.is_place, _tests(x)))]
    return _dropping(head, places)


def unnarrowed(state: State, head: Head) -> Head | None:
    return _dropping(head, [x for x in walk(head) if isinstance(x, Set) and state.was_added(x)])


def the_others(state: State, head: Head) -> Head | None:
    """Those that the latest narrowing left out."""
    if isinstance(head, Whether):
        return Nodes(both(head.subject, Not(head.of.labels, claims_of(head)))) if head.every else None
    for site in sites(head):
        tests = [x for x in conjuncts(site.nodes) if isinstance(x, Test) and not probing.is_hiding(x)]
        narrowing = [x for x in conjuncts(site.nodes) if state.was_added(x)]
        if parts := narrowing or (tests if len(tests) == 1 and not state.added else []):
            labels, left = site.nodes.labels, intersection(site.nodes.labels, parts)
            rest = intersection(labels, (x for x in conjuncts(site.nodes) if x not in parts))
            return site.put(both(rest, left.of if isinstance(left, Not) else Not(labels, left)))
    return None


def of_the_other(state: State, head: Head, noun: str) -> Head | None:
    """ "What about the other projects?" """
    labels = frozenset(
        label for x in probing.word_of(state, noun, ["NOUN"]) if x.value.plural for label in x.value.labels
    )
    if isinstance(head, Nodes | Count) and head.of.labels & labels:
        return the_others(state, head)
    match [x for x in swapping.slots(head) if x.labels & labels] if isinstance(head, Nodes | Count) else []:
        case [name]:
            return with_part(head, name, Not(name.labels, name))
    return None


def with_hidden(state: State, head: Head, word: str = "") -> Head | None:
    """ "Including superseded", "ever"."""
    hiding = [x for x in walk(head) if isinstance(x, Test) and probing.is_hiding(x)]
    if not hiding or (word and not any(x.value[1] == word.lower() for x in hiding)):
        return None

    def unhidden(form: Set) -> Set:
        if isinstance(form, And):
            return intersection(form.labels, form.parts)
        return Every(form.labels) if form in hiding else form

    return rewrite(head, unhidden)


def with_other_bound(state: State, head: Head, number: str) -> Head | None:
    """ "Over 30", "what about 40?" """
    value = float(number.replace(",", "")) if "." in number else int(number.replace(",", ""))
    match [x for x in dict.fromkeys(walk(head)) if isinstance(x, Test | Compare) and _has_a_bound(x)]:
        case _ if _the_period(head) and probing.word_of(state, number, ["DATE"]):
            return None
        case [Test() as test]:
            return with_part(head, test, replace(test, value=value))
        case [Compare() as compare] if not probing.word_of(state, number, ["DATE"]):
            return with_part(head, compare, replace(compare, bound=value))
    return None


def _has_a_bound(part: Test | Compare) -> bool:
    return isinstance(part.value if isinstance(part, Test) else part.bound, int | float)


def _the_period(head: Head) -> Test | None:
    tests = {x for x in walk(head) if isinstance(x, Test) and x.operator == "within" and isinstance(x.value[0], str)}
    return tests.pop() if len(tests) == 1 else None


def shifted(state: State, head: Head, unit: str, way: str) -> Head | None:
    """ "The month before", where the question was about one month."""
    if not (test := _the_period(head)) or not test.value[1]:
        return None
    first, end = map(date.fromisoformat, test.value)
    if _moved(first, unit.lower(), 1) != end:
        return None
    step = -1 if way.lower() in ("before", "previous", "prior", "earlier") else 1
    days = [_moved(x, unit.lower(), step) for x in (first, end)]
    return None if None in days else with_part(head, test, replace(test, value=tuple(map(str, days))))


def _moved(day: date, unit: str, step: int) -> date | None:
    if not date.min.year + 1 < day.year < date.max.year - 1:
        return None
    if unit in _DAYS:
        return day + timedelta(_DAYS[unit] * step)
    year, month = divmod(day.year * 12 + day.month - 1 + _MONTHS[unit] * step, 12)
    return date(year, month + 1, 1) if day.day == 1 else None


def beyond(state: State, head: Head, way: str) -> Head | None:
    """ "Before that", "since then": all the time on one side of the period, or one more step along a history."""
    is_before = way.lower() in ("before", "earlier")
    if test := _the_period(head):
        bounds = (None, test.value[0]) if is_before else (test.value[1], None)
        return with_part(head, test, replace(test, value=bounds)) if any(bounds) else None
    focus = focus_of(head)
    link = state.links.replacing(focus.labels) if focus else None
    if not (focus and link and len(state.items) == 1) or isinstance(head, WhyReplaced):
        return None
    return Nodes(Hop(focus.labels, link.inverse if is_before else link, group_of(state.items)))


def one_earlier(state: State, head: Head) -> Head | None:
    """ "The one before that", after the latest or in a history."""
    match [x for x in dict.fromkeys(walk(head)) if isinstance(x, Best)]:
        case [Best(measure=Stored(type="date"), highest=True) as best] if best.count == 1 or best.count < 0:
            return with_part(head, best, replace(best, count=min(best.count, -1) - 1))
    return None if _the_period(head) else beyond(state, head, "before")


def of_the_answer(state: State, head: Head) -> Head | None:
    """ "Who is Bo's manager?", "and hers?" """
    match head, state.items:
        case Nodes(of=Hop() as hop), [item] if item.label in hop.link.objects:
            return Nodes(replace(hop, target=hop))
    return None


def _ranked(head: Head) -> Best | None:
    """The question's own ranking, or the one that its answer came in."""
    match head:
        case Nodes(of=Best() as best) | Values(of=Best() as best):
            return best
        case Grouped() | Values(measure=Tally() | Stored(type="number")) if not is_particular(head.of):
            return Best(head.of.labels, head.of, head.measure, True)
        case Nodes() if hop := ranked_hop(head.of):
            return Best(head.of.labels, head.of, Strength(hop), True)
    return None


def top(state: State, head: Head, number: str = "1") -> Head | None:
    count = int(number) if number.isdecimal() else english().numbers.get(number.lower(), 0)
    best = _ranked(head)
    return Nodes(replace(best, count=count)) if best and count else None


def in_order(state: State, head: Head) -> Head | None:
    best = _ranked(head)
    return Nodes(replace(best, count=0)) if best and best not in walk(head) else None


def in_place(state: State, head: Head, place: str) -> Head | None:
    """ "Who is second?" """
    best = _ranked(head)
    if best is None or (place.lower() == "next" and best.count not in (1, -2, -3, -4)):
        return None
    if place.lower() == "next" and any(isinstance(x, Not) and isinstance(x.of, Named) for x in conjuncts(best.of)):
        return None  # it could be the first of those who are left, or the second
    is_step = place.lower() == "next" and best.count < 0
    return Nodes(replace(best, count=best.count - 1 if is_step else -_PLACES[place.lower()]))


def extreme(state: State, head: Head, word: str, noun: str = "") -> Head | None:
    """ "And the fewest?" after a ranking; "which has more?" after the same question about two."""
    best = _among_compared(state, head) or _ranked(head)
    inner = [x for x in dict.fromkeys(walk(head)) if isinstance(x, Best) and x.count]
    ranked = best or (inner[0] if len(inner) == 1 else None)
    if ranked is None or (isinstance(ranked.measure, Stored) and ranked.measure.type == "date"):
        return None
    if noun and not any(ranked.labels <= x.value.labels for x in probing.word_of(state, noun, ["NOUN"])):
        return None
    turned = replace(ranked, highest=word.lower() not in _LESS, count=1)
    return Nodes(turned) if best else with_part(head, ranked, turned)


def _among_compared(state: State, head: Head) -> Best | None:
    nodes = state.nodes(state.context.compared)
    slot = _slot_of_compared(state, head)
    if slot is None or len(nodes) < 2:
        return None
    if isinstance(head, Values) and isinstance(head.measure, Strength) and slot in conjuncts(head.of):
        return Best(slot.labels, both(group_of(nodes), head.measure.hop), head.measure, True)
    measure: Measure | None = head.measure if isinstance(head, Values) and head.of == slot else None
    for hop in conjuncts(head.of) if isinstance(head, Count | Nodes) else ():
        if isinstance(hop, Hop) and hop.target == slot and isinstance(head, Count | Nodes):
            measure = Tally(Hop(slot.labels, hop.link.inverse, without(head.of, hop), hop.depth))
    return Best(slot.labels, group_of(nodes), measure, True) if measure else None


def _slot_of_compared(state: State, head: Head) -> Named | None:
    joined = [y for x in walk(head) if isinstance(x, Or) for y in x.parts]
    names = (x for x in swapping.slots(head) if isinstance(x, Named) and x not in joined)
    return next((x for x in names if all(node.id in state.context.compared for node in x.nodes)), None)


def difference(state: State, head: Head) -> Head | None:
    """ "By how many?" """
    best = head.of if isinstance(head, Nodes) and isinstance(head.of, Best) else _among_compared(state, head)
    if not best or not isinstance(best.of, Named) or len(best.of.nodes) != 2:
        return None
    if isinstance(best.measure, Stored) and best.measure.type != "number":
        return None
    first, second = (_number(group_of([x]), best.measure) for x in best.of.nodes)
    return Difference(first, second, either_way=True)


def _number(node: Set, measure: Measure) -> Count | Values:
    if not isinstance(measure, Tally):
        return Values(node, measure)
    hop = measure.hop
    return Count(far_ends(hop, node))


def together(state: State, head: Head) -> Head | None:
    """ "Both together"."""
    if isinstance(head, Difference) and isinstance(head.greater, Count):
        head = head.greater
    slot, nodes = _slot_of_compared(state, head), state.nodes(state.context.compared)
    if isinstance(head, Nodes) and isinstance(head.of, Best) and head.of.of == slot and slot:
        return _number(slot, head.of.measure)
    return with_part(head, slot, group_of(nodes)) if slot and isinstance(head, Count | Nodes | Values) else None


def of_both(state: State, head: Head) -> Head | list[Head] | None:
    """Of a list, "both?" may ask for all of the two answers, or for what they have in common."""
    slot, nodes = _slot_of_compared(state, head), state.nodes(state.context.compared)
    whole = together(state, head)
    if not (isinstance(head, Nodes) and isinstance(whole, Nodes) and slot) or not isinstance(head.of, Hop | And):
        return whole
    each = [with_part(head.of, slot, group_of([x])) for x in nodes]
    return [whole, Nodes(intersection(head.of.labels, each))]


def in_total(state: State, head: Head) -> Head | list[Head] | None:
    """After a count it is a wider one: of both that were asked about, or without one sort of its conditions."""
    if not isinstance(head, Count):
        return reasking.counted(state, head)
    if wider := together(state, head) or unnarrowed(state, head):
        return wider
    parts = [x for x in conjuncts(head.of) if not probing.is_hiding(x)]
    sorts = ([x for x in parts if is_test(x) is wanted] for wanted in (True, False))
    return [wider for x in sorts if (wider := _dropping(head, x))]


def ordered(state: State, head: Head, word: str, way: str = "") -> Head | None:
    """ "By priority" sorts a list, and parts a count."""
    if not isinstance(head, Nodes):
        return grouped(state, head, word)
    if isinstance(head.of, Best) and head.of.count:
        return None
    nodes = unranked(head.of)
    if word.lower() == "date":
        scales = state.domain.scales_named_by("date", nodes.labels)
        found = [Best(nodes.labels, nodes, x.measure, False, 0) for x in scales]
    else:
        heads = probing.about(state, f"them sorted by {word}", nodes)[1]
        found = [x.of for x in heads if isinstance(x, Nodes) and isinstance(x.of, Best)]
    if len(found) != 1:
        return None
    return Nodes(replace(found[0], highest=way.lower().startswith("desc")) if way else found[0])


def grouped(state: State, head: Head, word: str) -> Head | None:
    match head:
        case Nodes(of=nodes) | Count(of=nodes) | CountsByValue(of=nodes):
            nodes = unsorted(nodes)
        case Grouped(of=Every(), measure=Tally(hop=hop)):
            nodes = hop.target
        case _:
            return None
    plan = state.setting.plan(f"how many {probing.noun_for(state, nodes.labels)} per {word}")
    match plan.readings if probing.is_sound(plan) else []:
        case [CountsByValue() as counts] if counts.of.labels == nodes.labels:
            return replace(counts, of=nodes)
        case [Grouped(measure=Tally(hop=hop)) as groups] if hop.target.labels == nodes.labels:
            return replace(groups, measure=Tally(replace(hop, target=nodes)))
    return None


def ordered_from(state: State, head: Head, superlative: str) -> Head | None:
    """ "Newest first"."""
    if not isinstance(head, Nodes) or (isinstance(head.of, Best) and head.of.count):
        return None
    best = probing.ranked(state, head.of, superlative)
    return Nodes(replace(best, count=0)) if best else None
