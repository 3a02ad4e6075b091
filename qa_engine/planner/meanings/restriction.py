"""Applies a condition to a noun phrase. This is where types are checked, and where unsaid links are found."""

from collections.abc import Iterable
from typing import assert_never

from msgspec.structs import replace

from qa_engine.forms import (
    Compare,
    Every,
    Labels,
    Mark,
    Not,
    Order,
    Set,
    Stored,
    Test,
    Unknown,
    Values,
    conjuncts,
    either,
    narrow,
    properties_of,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.domain import (
    Domain,
    add,
    anything,
    fitting,
    flat,
    is_plain,
    narrowed,
    sealed,
    supersedes,
)
from qa_engine.planner.meanings.hops import Reach, date_of, follow
from qa_engine.planner.meanings.reaching import reaches
from qa_engine.planner.meanings.timing import by_date, by_when
from qa_engine.planner.phrases import (
    HAVE,
    Comparison,
    Condition,
    Coordination,
    Fit,
    Frame,
    Have,
    Identity,
    Junction,
    Meanings,
    Name,
    Negation,
    Noun,
    Period,
    Phrase,
    Precedes,
    Preposition,
    Pronoun,
    Quality,
    Ranking,
    Role,
    Scale,
    Sense,
    Superlative,
    Tensed,
    Verb,
    We,
    fit_of,
    plus,
)

_FIRST_YEAR = 1000
_FLIPPED: dict[Order, Order] = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "=": "="}


def restrict(domain: Domain, head: Phrase, condition: Condition) -> Meanings[Phrase]:
    match condition:
        case Verb() | Preposition() | Have():
            marked = add(head, Mark(head.labels, "ever")) if condition.ever else head
            return cheapest(_by_frame(domain, marked, condition))
        case Tensed():
            return restrict(domain, head, condition.of)
        case Quality():
            return _by_quality(head, condition)
        case Period() | Precedes():
            return by_date(domain, head, condition)
        case Superlative():
            return _by_superlative(head, condition)
        case Comparison():
            return _by_comparison(domain, head, condition)
        case Identity():
            return _identified(head, condition.phrase)
        case Negation():
            return _by_negation(domain, head, condition.of)
        case Junction():
            return (restrict_all if condition.joiner == "and" else _by_any)(domain, head, condition.parts)
    assert_never(condition)


def _by_quality(head: Phrase, quality: Quality) -> Meanings[Phrase]:
    if options := [narrow(x, head.labels) for x in quality.options if x.labels & head.labels]:
        apart = len({label for x in options for label in x.labels}) == sum(len(x.labels) for x in options)
        yield from ((add(head, option), FREE) for option in ([either(options)] if apart else options))


def _by_superlative(head: Phrase, superlative: Superlative) -> Meanings[Phrase]:
    for scale in fitting(superlative.scales if head.ranking is None else (), head.labels):
        ranking = Ranking(scale.measure, scale.high, superlative.count, follows_verb=superlative.follows_verb)
        yield replace(narrowed(head, scale.labels), ranking=ranking), FREE


def _by_negation(domain: Domain, head: Phrase, denied: Condition) -> Meanings[Phrase]:
    if any(isinstance(x, Period) and x.until for x in walk(denied)):
        return  # "not resolved until May" may mean that it was resolved in May
    if isinstance(denied, Frame) and denied.object and denied.object.quantifier == "no":
        yield from plus(costs.DOUBLE_NEGATIVE, restrict(domain, head, denied))  # "has not written nothing"
        return
    for nodes, cost in _alone(domain, head.labels, denied):
        # "What did not work" has words of its own.
        is_a_date = isinstance(nodes, Test) and nodes.operator == "within" and not isinstance(denied, Identity)
        odd = is_a_date or not nodes.labels & domain.links.domain
        # "Who is not a member" asks among those who could be.
        keeps_all = isinstance(denied, Identity) and not (isinstance(head, Pronoun) and isinstance(denied.phrase, Noun))
        labels = head.labels if keeps_all else nodes.labels
        yield add(head, nodes.of if isinstance(nodes, Not) else Not(labels, nodes)), cost + costs.ODD_NEGATION.when(odd)


def _by_any(domain: Domain, head: Phrase, conditions: Iterable[Condition]) -> Meanings[Phrase]:
    choices = [min(_alone(domain, head.labels, part), key=_cost, default=None) for part in conditions]
    if len(found := [choice for choice in choices if choice]) == len(choices):
        yield add(head, either(nodes for nodes, _ in found)), sum((cost for _, cost in found), FREE)


def restrict_all(domain: Domain, head: Phrase, conditions: Iterable[Condition]) -> Meanings[Phrase]:
    results = [(head, FREE)]
    for condition in conditions:
        results = [(new, cost + extra) for old, cost in results for new, extra in restrict(domain, old, condition)]
    return iter(results)


def cheapest(meanings: Meanings[Phrase]) -> Meanings[Phrase]:
    found = list(meanings)
    least = min(map(_cost, found), default=FREE)
    return (meaning for meaning in found if meaning[1] <= least)


def _cost(meaning: tuple[object, Cost]) -> Cost:
    return meaning[1]


def _alone(domain: Domain, labels: Labels, condition: Condition) -> Meanings[Set]:
    """A condition as a set of its own, to be negated or joined by "or"."""
    for phrase, cost in restrict(domain, Noun(Every(labels)), condition):
        if phrase.ranking is None and conjuncts(phrase.set):
            yield phrase.set, cost


def _by_comparison(domain: Domain, head: Phrase, comparison: Comparison) -> Meanings[Phrase]:
    bounds = [(comparison.bound, FREE)]
    if isinstance(holder := comparison.bound, Frame) and holder.subject is not None:
        # "That of X" is X's own measure, or X's own one of what is being compared.
        bounds = (
            [(holder.subject, FREE)] if holder.subject.labels & head.labels else list(restrict(domain, head, holder))
        )
    for scale in fitting(comparison.scales, head.labels):
        own = head
        if head.ranking is not None and head.ranking.measure == scale.measure:
            # Whatever has a highest point above a mark has a point above it. Nothing follows of one below it.
            if head.ranking.highest != (scale.high == comparison.operator.startswith(">")):
                continue
            own = replace(head, ranking=None)
        for bound, cost in bounds:
            if compared := _compared(domain, scale, replace(comparison, bound=bound)):
                yield add(own, compared), cost


def _compared(domain: Domain, scale: Scale, comparison: Comparison) -> Set | None:
    labels, measure, bound = scale.labels, scale.measure, comparison.bound
    operator = comparison.operator if scale.high else _FLIPPED[comparison.operator]
    if isinstance(bound, Period):
        return domain.date_test(labels, measure, bound) if isinstance(measure, Stored) else None
    if isinstance(bound, Phrase):
        alike = frozenset().union(*(x.labels for x in comparison.scales if x.measure == measure))
        other = bound.within(alike) if is_plain(bound) else None
        return other and Compare(labels, measure, operator, other)
    if isinstance(bound, Values):
        return Compare(labels, measure, operator, bound) if bound.measure == measure else None
    if not isinstance(measure, Stored):
        return Compare(labels, measure, operator, bound)
    if isinstance(bound, str):  # a day: "older than 30 days"
        return Test(labels, measure.property, operator, bound) if measure.type == "date" else None
    is_comparable = measure.type == "number" and not _is_an_age_for_a_year(domain, labels, measure.property, bound)
    return Test(labels, measure.property, operator, bound) if is_comparable else None


def _is_an_age_for_a_year(domain: Domain, labels: Labels, name: str, bound: float) -> bool:
    """Where the old have the low figures, those are years, and "older than 50" is not "born before the year 50"."""
    specs = (domain.links.schema.labels[label].properties.get(name) for label in labels)
    return bound < _FIRST_YEAR and any(spec and "old" in spec.low for spec in specs)


def _identified(head: Phrase, other: Phrase) -> Meanings[Phrase]:
    if not is_plain(other) or not head.labels & other.labels or fit_of(other) is Fit.ORDINARY:
        return
    if head.ranking is None and (other.ranking or other.top):
        # "Which of them is the oldest member" ranks only them.
        unranked = replace(other, ranking=None, top=None).closed()
        yield replace(add(head, unranked), ranking=other.ranking, top=other.top), FREE
    else:
        yield add(head, other.closed()), FREE


def without_preposition(frame: Frame) -> tuple[Sense, ...]:
    """The senses that remain when an object follows its verb directly."""
    if frame.marked:
        return frame.senses
    return tuple(
        replace(sense, preposition=None, cost=sense.cost + costs.MISSING_PREPOSITION.when(sense.preposition))
        for sense in frame.senses
        if sense.preposition not in ("by", "if", "against") and " " not in (sense.preposition or "")
    )


def _by_frame(domain: Domain, head: Phrase, frame: Frame) -> Meanings[Phrase]:
    if frame.stranded is not None:
        return _by_stranded(domain, head, frame, frame.stranded)
    other = frame.subject or frame.object
    if (frame.subject and frame.object) or (other is None and _awaits_object(frame)):
        return iter(())
    if isinstance(other, Coordination) and any(_stands_alone(part, other) for part in other.parts):
        return _by_each(domain, head, frame, other)
    if frame.jointly and isinstance(frame, Have) and not (isinstance(other, Coordination) or frame.adjuncts):
        return iter(())  # "share an owner" is not "have an owner"
    if frame.jointly and isinstance(other, Name) and other.plural:
        other = replace(other, quantifier="every")  # "they both"
    if other is not None and _restricts_nothing(domain, head, frame, other):
        return restrict_all(domain, head, frame.adjuncts)
    return _by_senses(domain, head, frame, other)


def _awaits_object(frame: Frame) -> bool:
    has_value = any(isinstance(adjunct, Quality) for adjunct in frame.adjuncts)
    return not isinstance(frame, Verb) or (frame.marked and frame.form != "passive" and not has_value)


def _restricts_nothing(domain: Domain, head: Phrase, frame: Frame, other: Phrase) -> bool:
    """ "That we have", "in the country"."""
    is_we = isinstance(other, We)
    if not (is_we or other.labels <= domain.links.containers) or frame.extreme:
        return False
    fills_role = isinstance(head, Role) and not (head.plural or head.ranking or isinstance(frame, Have))
    everywhere = frame.word in ("have", "in", "of", "at") or (not is_we and frame.word in ("", "through"))
    return everywhere and not fills_role and (is_we or is_plain(other))


def _by_senses(domain: Domain, head: Phrase, frame: Frame, other: Phrase | None) -> Meanings[Phrase]:
    yield from _as_part(domain, head, frame)
    senses = without_preposition(frame) if frame.subject else frame.senses
    for sense in senses:
        if sense.scale is not None:
            yield from _by_property(domain, head, frame, sense, sense.scale)
    for reach, cost in reaches(domain, head, frame, senses, other):
        for result, extra in _with_adjuncts(domain, reach):
            yield result, cost + extra
            if other is not None and isinstance(other.set, Unknown) and not cost + extra:
                return


def _as_part(domain: Domain, head: Phrase, frame: Frame) -> Meanings[Phrase]:
    """Of a place or a group that is no node, so that no link leads there."""
    place = frame.subject if isinstance(frame, Have) and head.is_noun and not frame.adjuncts else None
    if isinstance(place, Noun) and place.headless and domain.links.is_place(place.set) and head.labels <= place.labels:
        yield add(head, place.set), FREE  # "the people that Oslo has"
    group = frame.object if frame.word in ("in", "on", "among") else None
    if isinstance(group, Noun) and group.collective and conjuncts(group.set) and not group.ranking:
        # "The tickets in the backlog", "the people in Ada's management chain".
        yield from plus(costs.IN_A_GROUP.when(head.is_noun or not _is_filtered(group)), _identified(head, group))


def _is_filtered(noun: Phrase) -> bool:
    return any(isinstance(part, Test) for part in conjuncts(noun.set))


def _stands_alone(part: Phrase, whole: Phrase) -> bool:
    """In "has a lake and a mountain" or "no owner and no tickets", each part says something of its own."""
    indefinite = part.is_noun and not part.plural and not part.ranking and part.labels != whole.labels
    return indefinite or isinstance(part, Role) or not is_plain(part)


def _with_adjuncts(domain: Domain, reach: Reach) -> Meanings[Phrase]:
    results = [(reach, FREE)]
    for adjunct in reach.frame.adjuncts:
        results = [(new, cost + extra) for old, cost in results for new, extra in _with_adjunct(domain, old, adjunct)]
    for result, cost in results:
        yield from plus(cost, follow(domain, result))


def _with_adjunct(domain: Domain, reach: Reach, adjunct: Condition) -> Meanings[Reach]:
    """A date belongs to the end that the link is dated by, and any other adjunct to the thing acted on."""
    frame, link, dated = reach.frame, reach.link, date_of(domain, reach.link)
    other = anything(link.objects) if reach.other is None or isinstance(reach.other, We) else reach.other
    is_date = isinstance(adjunct, Period | Precedes | Junction)
    if is_date and dated is not None:
        on_head, measure = dated
        if test := domain.date_test(link.subjects if on_head else link.objects, measure, adjunct):
            yield replace(reach, tests=(*reach.tests, (on_head, test))), FREE
    elif is_date and not isinstance(frame, Have):
        return
    elif frame.subject is not None and frame.form == "state" and link.subjects <= domain.links.animate:
        yield from ((replace(reach, other=x), cost) for x, cost in restrict(domain, other, adjunct))
    elif (frame.subject is not None) != (frame.form == "passive"):
        yield from ((replace(reach, head=x), cost) for x, cost in restrict(domain, reach.head, adjunct))
    elif dated is not None and not isinstance(other, Coordination):
        yield from ((replace(reach, other=x), cost + costs.ADJUNCT) for x, cost in restrict(domain, other, adjunct))


def _by_each(domain: Domain, head: Phrase, frame: Frame, other: Coordination) -> Meanings[Phrase]:
    """For "no owner and no tickets", where each part finds its own link."""
    place = "subject" if frame.subject is not None else "object"
    parts = tuple(replace(frame, **{place: part}) for part in other.parts)
    if other.joiner == "but not":
        return restrict(domain, head, Junction((parts[0], Negation(parts[1])), "and"))
    if other.joiner == "or" and other.parts[0].quantifier == "no" and not all(x.quantifier for x in other.parts):
        rest = (part if of.quantifier else Negation(part) for part, of in zip(parts, other.parts, strict=True))
        return restrict(domain, head, Junction(tuple(rest), "and"))
    joined = Junction(parts, "and" if other.joiner in ("and", "both") else "or")
    return restrict(domain, head, Negation(joined) if other.joiner == "neither" else joined)


def _by_property(domain: Domain, head: Phrase, frame: Frame, sense: Sense, scale: Scale) -> Meanings[Phrase]:
    """A verb such as "launch" or "be based", which speaks of a property of its subject."""
    labels, measure = scale.labels & head.labels, scale.measure
    if not labels or not isinstance(measure, Stored) or frame.depth or not isinstance(frame.subject, We | None):
        return
    if frame.object is not None:
        if isinstance(frame.object.set, Unknown) and measure.type == "category":
            yield add(head, narrow(frame.object.set, labels)), sense.cost
        return
    result, others = narrowed(head, labels), []
    for adjunct in frame.adjuncts:
        if test := _as_value(domain, labels, measure, adjunct):
            result = add(result, test)
        elif isinstance(adjunct, Frame) and measure.type == "date" and frame.form == "passive" and adjunct.word != "by":
            others.append(adjunct)
        else:
            return
    for phrase, cost in by_when(domain, result, frame, measure, has_value=len(others) < len(frame.adjuncts)):
        yield from plus(sense.cost + cost, restrict_all(domain, phrase, others))


def _as_value(domain: Domain, labels: Labels, measure: Stored, adjunct: Condition) -> Set | None:
    if isinstance(adjunct, Quality):
        return next((x for x in adjunct.options if properties_of(x) == {measure.property} and x.labels & labels), None)
    return domain.date_test(labels, measure, adjunct)


def _by_stranded(domain: Domain, head: Phrase, frame: Frame, preposition: Frame) -> Meanings[Phrase]:
    """In "which topics has Ada written documents about", the head is what the documents are about."""
    if (
        frame.object is not None
        and frame.subject
        and isinstance(frame.subject, We)
        and preposition.word in ("with", "by")
    ):
        # In "what did we replace it with", what is asked for is the one that replaces.
        senses = tuple(filter(supersedes, frame.senses))
        yield from _by_frame(domain, head, replace(frame, senses=senses, subject=None, stranded=None))
        return
    if frame.object is not None:
        frame = replace(frame, senses=tuple(x for x in frame.senses if x.link and date_of(domain, x.link)))
    if frame.subject is not None and frame.subject.quantifier == "no":
        someone = replace(frame, subject=replace(frame.subject, quantifier=None))
        yield from restrict(domain, head, Negation(someone))
        return
    if frame.subject is None or not (is_plain(frame.subject) or isinstance(frame.subject, We)):
        return
    for event, cost in events(domain, frame.subject, replace(frame, subject=None, stranded=None)):
        for result, extra in restrict(domain, head, replace(preposition, subject=event)):
            yield result, cost + extra + costs.ADJUNCT


def events(domain: Domain, subject: Phrase, frame: Frame) -> Meanings[Phrase]:
    """The things acted on in a whole clause."""
    if frame.form == "passive" or (frame.form == "state" and frame.object is None):
        yield from restrict(domain, sealed(subject), frame) if is_plain(subject) else ()
    elif frame.object is not None or any(sense.link and date_of(domain, sense.link) for sense in frame.senses):
        acted_on = frame.object or anything(domain.links.labels)
        flipped = replace(frame, subject=subject, object=None)
        yield from restrict(domain, flat(acted_on), flipped)


def people_of(domain: Domain, group: Phrase) -> Meanings[Phrase]:
    """In "how many of Loom are in Oslo", a group or the whole organisation stands for its people."""
    links = domain.links
    if isinstance(group, We) or (isinstance(group, Name) and group.labels <= links.animate - links.personal):
        people = Noun(Every(links.personal), plural=True)
        yield from plus(costs.IMPLIED_KIND, restrict(domain, people, replace(HAVE, subject=group)))
