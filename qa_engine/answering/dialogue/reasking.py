"""Asks something else of what the last question was about: "which ones?", "how many?", "why?", "by whom?" """

from collections.abc import Collection

from msgspec.structs import replace

from qa_engine.answering.dialogue import probing
from qa_engine.answering.dialogue.sites import claims_of, focus_of, names_of, unranked, unsorted
from qa_engine.answering.dialogue.state import State, group_of
from qa_engine.forms import (
    Best,
    Count,
    CountsByValue,
    Every,
    Grouped,
    Head,
    Hop,
    Link,
    Named,
    Nodes,
    Not,
    Set,
    Several,
    Share,
    Strength,
    Summary,
    Tally,
    Test,
    Total,
    Values,
    Whether,
    WhyReplaced,
    both,
    conjuncts,
    far_ends,
    intersection,
    property_of,
    walk,
    without,
)
from qa_engine.planner.meanings.hops import date_of
from qa_engine.planner.meanings.reasons import and_when
from qa_engine.planner.meanings.requirements import is_particular
from qa_engine.planner.meanings.sequels import asked_after, if_so_when
from qa_engine.planner.phrases import ranked_hop


def listed(state: State, head: Head) -> Head | None:
    """After "who has the most tickets?", they are the tickets."""
    match head:
        case Nodes(of=Best(measure=Tally(hop=hop), highest=True, count=count) as best) if count in (1, -2):
            return Nodes(far_ends(hop, best))
        case Values(measure=Tally(hop=hop)):
            return Nodes(far_ends(hop, head.of))
        case Values() | Total() | CountsByValue():
            return None if is_particular(head.of) else Nodes(head.of)
        case Share():
            return Nodes(head.part)
        case Several(heads=[first, *_]):
            return listed(state, first)
    return asked_after(state.domain, head)


def which(state: State, head: Head) -> Head | list[Head] | None:
    """After "do they have tickets?", "which ones?" may be of them or of the tickets."""
    found = listed(state, head)
    if found and isinstance(head, Whether) and head.every and isinstance(hop := claims_of(head), Hop):
        return found if is_particular(hop.target) else [Nodes(far_ends(hop, head.subject)), found]
    return found


def _are_called(state: State, nodes: Set, noun: str) -> bool:
    nouns = (x.value for x in probing.word_of(state, noun, ["NOUN"]) if not conjuncts(x.value.set))
    return any(nodes.labels <= x.labels for x in nouns)


def listed_by_noun(state: State, head: Head, noun: str) -> Head | None:
    """ "List the tickets", after they were counted."""
    found = listed(state, head)
    return found if isinstance(found, Nodes) and found != head and _are_called(state, found.of, noun) else None


def listed_people(state: State, head: Head) -> Head | None:
    found = listed(state, head)
    return found if isinstance(found, Nodes) and found.of.labels & state.links.animate else by_whom(state, head)


def counted(state: State, head: Head) -> Head | None:
    match head:
        case Nodes(of=Best(measure=Tally() as tally, count=count) as best) if count:
            return Values(best, tally)
        case Values(measure=Tally()):
            return head
        case Grouped(measure=Tally(hop=hop)):
            return Count(far_ends(hop, head.of))
    nodes = listed(state, head)
    return Count(unsorted(nodes.of)) if isinstance(nodes, Nodes) else None


def measured(state: State, head: Head) -> Head | None:
    """ "How many does she have?", of whoever has the most."""
    found = counted(state, head)
    return found if isinstance(found, Values) else None


def counted_by_noun(state: State, head: Head, noun: str) -> Head | None:
    """ "How many people is that?" """
    found = counted(state, head)
    return found if isinstance(found, Count) and _are_called(state, found.of, noun) else None


def counted_for_each(state: State, head: Head) -> Head | None:
    """ "Which projects have open tickets?", "how many each?" """
    hops = [x for x in conjuncts(head.of) if isinstance(x, Hop)] if isinstance(head, Nodes) else []
    match [x for x in hops if not is_particular(x.target)]:
        case [hop] if isinstance(head, Nodes):
            return Grouped(head.of, Tally(hop))
    return None


def _decisions(state: State, head: Head) -> Set | None:
    """What has a reason, if the question asked for it or asked about it."""
    focus = focus_of(head)
    near = [focus, *(x.target for x in conjuncts(unranked(focus)) if isinstance(x, Hop))] if focus else []
    return next((x for x in near if x.labels <= state.links.reasoned and (x is focus or conjuncts(x))), None)


def _replacing(state: State, nodes: Set) -> Set | None:
    """The successors, where a question was about being replaced."""
    link = state.links.replacing(nodes.labels)
    hidden = {x for label in nodes.labels for x in state.links.schema.labels[label].hidden.items()}
    match [x for x in conjuncts(nodes) if isinstance(x, Hop | Test)] if link else []:
        case parts if any(isinstance(x, Hop) and x.link is link for x in parts):
            return nodes
        case parts if link and any(
            x.link is link.inverse if isinstance(x, Hop) else _is_one_of(x, hidden) for x in parts
        ):
            return Hop(link.subjects, link, nodes)
    return None


def _is_one_of(test: Test, values: Collection[tuple[str, object]]) -> bool:
    return test.operator == "in" and all((test.property, x) in values for x in test.value)


def why(state: State, head: Head) -> Head | None:
    if isinstance(head, WhyReplaced) or (isinstance(head, Values) and isinstance(head.measure, Strength)):
        return head
    if (nodes := _decisions(state, head)) is None:
        hop = ranked_hop(unranked(head.of)) if isinstance(head, Nodes) else None
        return Values(head.of, Strength(hop)) if hop and isinstance(head, Nodes) else None
    if successors := _replacing(state, head.of if isinstance(head, Whether) and state.items else nodes):
        return WhyReplaced(successors)
    return next((Values(nodes, x.measure) for x in state.domain.scales_named_by("why", nodes.labels)), None)


def when(state: State, head: Head) -> Head | None:
    if isinstance(head, Whether) and (found := next(if_so_when(state.domain, head), None)):
        return found[0]
    focus = _decisions(state, head) or focus_of(head)
    if focus is None:
        return None
    if focus.labels <= state.links.reasoned:
        focus = _replacing(state, focus) or focus
    elif dates := [x for x in _dates_spoken_of(state, focus) if x]:
        return Values(focus, state.domain.stored(focus.labels, dates[0]))
    elif (found := next(and_when(state.domain, Nodes(focus)), None)) and isinstance(found[0], Several):
        return found[0].heads[-1]
    scales = state.domain.scales_named_by("date", focus.labels) if focus.labels <= state.links.titled else ()
    return next((Values(focus, x.measure) for x in scales), None)


def _dates_spoken_of(state: State, form: Head | Set) -> list[str | None]:
    """A status such as "resolved" may have a date of the same name."""
    focus = form if isinstance(form, Set) else focus_of(form)
    if focus is None:
        return []
    parts = [*conjuncts(unranked(focus)), *(getattr(x, "measure", None) for x in (form, focus))]
    names = [str(x.value[0]) if isinstance(x, Test) and x.operator == "in" else x and property_of(x) for x in parts]
    return [x for x in names if x and state.domain.stored(focus.labels, x).type == "date"]


def doing(state: State, head: Head, nodes: Set) -> Link | None:
    """The link from whoever did what the question spoke of: the makers of decisions, the resolvers of tickets."""
    spoken_of = [*_dates_spoken_of(state, head), *_dates_spoken_of(state, nodes)]
    specs = (x for label in nodes.labels for x in state.links.schema.labels[label].properties.values())
    dates = [x for x in specs if x.type == "date"]
    for link in (way for x in state.links.all for way in (x, x.inverse)):
        dated = date_of(state.domain, link)
        is_deed = link.subjects <= state.links.animate and nodes.labels <= link.objects
        if dated and not dated[0] and is_deed and (dated[1].property in spoken_of or len(dates) == 1):
            return link
    return None


def by_whom(state: State, head: Head) -> Head | None:
    if (focus := focus_of(head)) and (link := doing(state, head, focus)):
        return Nodes(Hop(link.subjects, link, focus))
    found = by_what(state, head)
    return found if isinstance(found, Nodes) and found.of.labels & state.links.animate else None


def by_what(state: State, head: Head) -> Head | None:
    """ "Which tickets are blocked?", "by what?" """
    if not isinstance(head, Nodes | Count | Whether):
        return None
    if isinstance(head, Whether):
        return asked_after(state.domain, head) if is_particular(head.subject) else None
    match [x for x in conjuncts(head.of) if isinstance(x, Hop) and not conjuncts(x.target)]:
        case [hop]:
            return Nodes(far_ends(hop, without(head.of, hop)))
    successors = _replacing(state, head.of)
    return Nodes(successors) if successors and successors != head.of else None


def anyone_else(state: State, head: Head) -> Head | None:
    return _others(state, head, wants_people=True)


def anything_else(state: State, head: Head) -> Head | None:
    return _others(state, head, wants_people=False)


def any_others(state: State, head: Head) -> Head | None:
    focus = focus_of(head)
    return _others(state, head, focus.labels <= state.links.animate) if focus else None


def _others(state: State, head: Head, wants_people: bool) -> Head | None:
    """Those of whom the same holds, but for the ones that were named or shown."""
    if isinstance(head, Values) and isinstance(head.measure, Strength):
        head = Nodes(head.of)
    if not isinstance(head, Nodes | Whether):
        return None
    is_the_kind = bool(head.of.labels & state.links.animate) == wants_people
    if isinstance(head, Whether) and (claims := claims_of(head)) != head.of:
        if is_the_kind:
            return Nodes(both(claims, Not(claims.labels, head.subject)))
        return _at_the_other_end(state, claims, head.subject, wants_people)
    if not is_the_kind:
        return _at_the_other_end(state, head.of, head.of, wants_people)
    nodes = unranked(head.of)
    return Nodes(both(nodes, Not(nodes.labels, group_of(state.items)))) if state.items else None


def _at_the_other_end(state: State, nodes: Set, subject: Set, wants_people: bool) -> Head | None:
    """ "What does Bo work on?", "who else?" """
    match [x for x in conjuncts(nodes) if isinstance(x, Hop) and isinstance(x.target, Named)]:
        case [hop] if bool(hop.target.labels & state.links.animate) == wants_people:
            labels = hop.target.labels
            return Nodes(both(Hop(labels, hop.link.inverse, subject, hop.depth), Not(labels, hop.target)))
    return None


def turned_round(state: State, head: Head) -> Head | None:
    """ "What depends on Tongs?", "and the other way round?" """
    hops = [x for x in walk(head) if isinstance(x, Hop)]
    if len(hops) != 1 or not names_of(head) or not _is_among_equals(hops[0].link):
        return None
    turned = [replace(x, link=x.link.inverse) if x == hops[0] else x for x in conjuncts(getattr(head, "of", hops[0]))]
    is_plain = isinstance(head, Nodes | Count | Whether) and hops[0] in conjuncts(head.of)
    return replace(head, of=intersection(hops[0].labels, turned)) if is_plain else None


def _is_among_equals(link: Link) -> bool:
    return link.subjects == link.objects and link.inverse is not link


def described(state: State, head: Head) -> Head | None:
    """ "Tell me more"."""
    focus = focus_of(head)
    if focus is None or isinstance(focus, Every) or not (state.items or is_particular(focus)):
        return None
    return Summary(focus if is_particular(focus) else group_of(state.items))
