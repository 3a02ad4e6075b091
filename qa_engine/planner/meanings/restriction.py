"""Applies a condition to a noun phrase. This is where types are checked, and where unsaid links are found."""

from collections.abc import Iterable, Iterator
from datetime import timedelta

from msgspec.structs import replace

from qa_engine.forms import (
    Compare,
    Every,
    Labels,
    Mark,
    Not,
    Set,
    Stored,
    Test,
    Unknown,
    Values,
    conjuncts,
    either,
    narrow,
    walk,
)
from qa_engine.planner.meanings.domain import (
    ONE_KEYWORD,
    Domain,
    add,
    anything,
    fitting,
    is_loose_title,
    is_plain,
    narrowed,
    sealed,
)
from qa_engine.planner.meanings.hops import Reach, date_of, follow
from qa_engine.planner.phrases import (
    Comparison,
    Condition,
    Frame,
    Identity,
    Junction,
    Meanings,
    Negation,
    Period,
    Phrase,
    Precedes,
    Quality,
    Ranking,
    Scale,
    Sense,
    Superlative,
    Tensed,
)

# What it costs for a word to mean a link that the schema does not list it for.
_IMPLIED_BY = {"have": 0, "of": 0, "for": 0, "in": 2, "on": 2, "at": 2, "about": 2, "from": 2, "under": 2, "among": 2}
_FILLS_ROLE = ("of", "for", "to", "in", "on", "at", "about", "with", "from")
_TWO_STEPS = 3
_MISSING_PREPOSITION = 2
_FLIPPED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "=": "="}


def restrict(domain: Domain, head: Phrase, condition: Condition) -> Meanings[Phrase]:
    match condition:
        case Frame():
            marked = add(head, Mark(head.labels, "ever")) if condition.ever else head
            yield from cheapest(_by_frame(domain, marked, condition))
        case Tensed():
            yield from restrict(domain, head, condition.of)
        case Quality():
            if options := [narrow(x, head.labels) for x in condition.options if x.labels & head.labels]:
                apart = len({label for x in options for label in x.labels}) == sum(len(x.labels) for x in options)
                yield from ((add(head, option), 0) for option in ([either(options)] if apart else options))
        case Period() | Precedes():
            yield from _by_date(domain, head, condition)
        case Superlative():
            for scale in fitting(condition.scales if head.ranking is None else (), head.labels):
                ranking = Ranking(scale.measure, scale.high, condition.count, follows_verb=condition.follows_verb)
                yield replace(narrowed(head, scale.labels), ranking=ranking), 0
        case Comparison():
            yield from _by_comparison(domain, head, condition)
        case Identity():
            yield from _identified(head, condition.phrase)
        case Negation() if any(isinstance(x, Period) and x.until for x in walk(condition)):
            return  # "not resolved until May" may mean that it was resolved in May
        case Negation(of=Frame(object=Phrase(quantifier="no"))):
            yield from ((x, cost + 2) for x, cost in restrict(domain, head, condition.of))  # "has not written nothing"
        case Negation():
            for nodes, cost in _alone(domain, head.labels, condition.of):
                cost += (
                    not nodes.labels & domain.links.domain or getattr(nodes, "operator", "") == "within"
                )  # "what did not work" has words of its own
                excepted = isinstance(condition.of, Identity)
                yield (
                    add(
                        head,
                        nodes.of if isinstance(nodes, Not) else Not(head.labels if excepted else nodes.labels, nodes),
                    ),
                    cost,
                )
        case Junction(joiner="and"):
            yield from restrict_all(domain, head, condition.parts)
        case Junction():
            choices = [min(_alone(domain, head.labels, part), key=_cost, default=None) for part in condition.parts]
            if len(found := [choice for choice in choices if choice]) == len(choices):
                yield add(head, either(nodes for nodes, _ in found)), sum(cost for _, cost in found)


def restrict_all(domain: Domain, head: Phrase, conditions: Iterable[Condition]) -> Meanings[Phrase]:
    results = [(head, 0)]
    for condition in conditions:
        results = [(new, cost + extra) for old, cost in results for new, extra in restrict(domain, old, condition)]
    return iter(results)


def cheapest(meanings: Meanings[Phrase]) -> Meanings[Phrase]:
    found = list(meanings)
    least = min(map(_cost, found), default=0)
    return (meaning for meaning in found if meaning[1] == least)


def _cost(meaning: tuple[object, int]) -> int:
    return meaning[1]


def _alone(domain: Domain, labels: Labels, condition: Condition) -> Meanings[Set]:
    """A condition as a set of its own, to be negated or joined by "or"."""
    for phrase, cost in restrict(domain, Phrase(Every(labels)), condition):
        if phrase.ranking is None and conjuncts(phrase.set):
            yield phrase.set, cost


def _by_date(domain: Domain, head: Phrase, when: Condition) -> Meanings[Phrase]:
    # "Resolved tickets last month" were resolved then, whenever they were created.
    for state in (x for x in conjuncts(head.set) if isinstance(x, Test) and x.operator == "in" and len(x.value) == 1):
        measure = domain.stored(state.labels, str(state.value[0]))
        if measure.type == "date" and (test := domain.date_test(state.labels, measure, when)):
            yield add(head, test), 1
            if not getattr(when, "origin", False):
                return
    for scale in domain.scales_named_by("date", head.labels):
        if isinstance(scale.measure, Stored) and (test := domain.date_test(scale.labels, scale.measure, when)):
            yield add(head, test), 1


def _by_comparison(domain: Domain, head: Phrase, comparison: Comparison) -> Meanings[Phrase]:
    bounds = [(comparison.bound, 0)]
    if isinstance(holder := comparison.bound, Frame) and holder.subject is not None:
        # "That of X" is X's own measure, or X's own one of what is being compared.
        bounds = [(holder.subject, 0)] if holder.subject.labels & head.labels else list(restrict(domain, head, holder))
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
        return other and Compare(labels, measure, operator, other)  # type: ignore[arg-type]
    if isinstance(bound, Values):
        return Compare(labels, measure, operator, bound) if bound.measure == measure else None  # type: ignore[arg-type]
    if not isinstance(measure, Stored):
        return Compare(labels, measure, operator, bound)  # type: ignore[arg-type]
    if isinstance(bound, str):  # a day: "older than 30 days"
        return Test(labels, measure.property, operator, bound) if measure.type == "date" else None  # type: ignore[arg-type]
    return Test(labels, measure.property, operator, bound) if measure.type == "number" else None  # type: ignore[arg-type]


def _identified(head: Phrase, other: Phrase) -> Meanings[Phrase]:
    if not is_plain(other) or not head.labels & other.labels:
        return
    if head.ranking is None and (other.ranking or other.top):
        # "Which of them is the oldest member" ranks only them.
        unranked = replace(other, ranking=None, top=None).closed()
        yield replace(add(head, unranked), ranking=other.ranking, top=other.top), 0
    else:
        yield add(head, other.closed()), 0


def without_preposition(frame: Frame) -> tuple[Sense, ...]:
    """The senses that remain when an object follows its verb directly."""
    if frame.marked:
        return frame.senses
    return tuple(
        replace(sense, preposition=None, cost=sense.cost + (_MISSING_PREPOSITION if sense.preposition else 0))
        for sense in frame.senses
        if sense.preposition not in ("by", "if")
    )


def _by_frame(domain: Domain, head: Phrase, frame: Frame) -> Meanings[Phrase]:
    if frame.stranded is not None:
        yield from _by_stranded(domain, head, frame, frame.stranded)
        return
    gapped = frame.subject is not None
    other = frame.subject if gapped else frame.object
    if gapped and frame.object is not None:
        return
    has_value = any(isinstance(adjunct, Quality) for adjunct in frame.adjuncts)
    if other is None and (frame.word or (frame.marked and frame.form != "passive" and not has_value)):
        return
    if (
        other is not None
        and other.parts
        and any(part.role or not is_plain(part) or _is_indefinite(part, other) for part in other.parts)
    ):
        yield from _by_each(domain, head, frame, other)
        return
    if other is not None and (other.kind == "we" or other.labels <= domain.links.containers):
        fills_role = head.role is not None and not (head.plural or head.ranking) and frame.word != "have"
        everywhere = frame.word in ("have", "in", "of", "at") or (other.kind != "we" and frame.word in ("", "through"))
        if everywhere and not fills_role and is_plain(replace(other, kind="noun")) and not frame.extreme:
            yield from restrict_all(domain, head, frame.adjuncts)
            return
    if not gapped and frame.word in ("in", "on", "among") and other and other.kind == "noun" and conjuncts(other.set):
        # "The tickets in the backlog", "the people in Ada's management chain".
        yield from ((x, cost + 2) for x, cost in _identified(head, other) if other.collective and not other.ranking)
    senses = without_preposition(frame) if gapped else frame.senses
    for sense in senses:
        if sense.scale is not None:
            yield from _by_property(domain, head, frame, sense, sense.scale)
    for reach, cost in _reaches(domain, head, frame, senses, other):
        for result, extra in _with_adjuncts(domain, reach):
            yield result, cost + extra
            if other is not None and isinstance(other.set, Unknown) and not cost + extra:
                return


def _reaches(
    domain: Domain, head: Phrase, frame: Frame, senses: Iterable[Sense], other: Phrase | None
) -> Iterator[tuple[Reach, int]]:
    """Each link that could join the head to the other phrase."""
    gapped, word = frame.subject is not None, frame.word
    unfilled = int(head.role is not None and bool(word))
    if word and ONE_KEYWORD in (head.looseness, other and other.looseness) and head.role is None:
        return
    if word in ("before", "after") and head.plural:
        return  # "The decision before X" is its predecessor, but "the decisions before X" are all that are older.
    asked = frame.depth or (head.depth if head.role is None else None)
    for sense in () if head.role is not None and word == "of" else senses:
        if sense.link is None or (other is None and sense.preposition == "if"):
            continue
        if (
            other is not None
            and sense.cost > (not other.labels & domain.links.domain)
            and is_loose_title(domain, other)
        ):
            continue
        if other is None and not _needs_no_object(frame, sense):
            continue
        link = sense.link.inverse if gapped else sense.link
        if word and (link.subjects.isdisjoint(head.labels) or (other and link.objects.isdisjoint(other.labels))):
            continue
        yield Reach(head, link, other, frame, asked or sense.depth, bridged=not word), sense.cost + unfilled
    if other is None or not word or other.kind == "we":
        return
    if head.role is not None and (word == "have" if gapped else word in _FILLS_ROLE):
        filled = replace(head, role=None, depth=None)
        # The dependencies "of" a project are not the dependencies "on" it.
        doubtful = word == "on" and bool(head.role.subjects & head.role.objects)
        yield (
            Reach(filled, head.role, other, frame, frame.depth or head.depth, bridged=True, by_role=True),
            3 * doubtful,
        )
    if other.role is not None and (word in _FILLS_ROLE if gapped else word == "have"):
        depth = frame.depth or other.depth
        yield (
            Reach(
                head,
                other.role.inverse,
                replace(other, role=None, depth=None, definite=False),
                frame,
                depth,
                bridged=True,
            ),
            0,
        )
        return
    if head.role is not None and word == ("have" if gapped else "of") and isinstance(head.set, Every):
        return  # "The owner of X" is nobody who merely belongs to X and owns something else.
    object_labels = head.labels if gapped else other.labels
    if word == "about" and not (head.labels | other.labels) & (domain.links.titled | domain.links.animate):
        return
    if word in _IMPLIED_BY and not (_IMPLIED_BY[word] and object_labels <= domain.links.personal):
        loose = is_loose_title(domain, other) or is_loose_title(domain, head)
        for link in (x for x in domain.links.implied(head.labels, other.labels) if x.table or not loose):
            cost = (
                _TWO_STEPS if link.table is None else int(link.table.loose or not link.subjects & domain.links.domain)
            )
            yield Reach(head, link, other, frame, frame.depth), _IMPLIED_BY[word] + cost + unfilled


def _is_indefinite(part: Phrase, whole: Phrase) -> bool:
    """In "has a lake and a mountain" each part says something of its own."""
    return part.kind == "noun" and not part.plural and not part.ranking and part.labels != whole.labels


def _needs_no_object(frame: Frame, sense: Sense) -> bool:
    """ "Is assigned" and "was replaced" say something by themselves. "Works" and "is in charge" do not."""
    if sense.preposition == "by":
        return frame.form == "passive"
    if frame.form == "passive":
        return False
    if frame.form == "state":
        return sense.preposition in (None, "to", "in", "on")
    return sense.preposition is None or bool(frame.adjuncts or frame.extreme)


def _with_adjuncts(domain: Domain, reach: Reach) -> Meanings[Phrase]:
    """A date belongs to the end that the link is dated by, and any other adjunct to the thing acted on."""
    frame = reach.frame
    if not frame.adjuncts:
        yield from follow(domain, reach)
        return
    dated = date_of(domain, reach.link)
    results = [(reach, 0)]
    for adjunct in frame.adjuncts:
        earlier, results = results, []
        for old, cost in earlier:
            other = old.other if old.other is not None and old.other.kind != "we" else anything(old.link.objects)
            is_date = isinstance(adjunct, Period | Precedes | Junction)
            if is_date and dated is not None:
                on_head, measure = dated
                labels = old.link.subjects if on_head else old.link.objects
                if test := domain.date_test(labels, measure, adjunct):
                    results.append((replace(old, tests=(*old.tests, (on_head, test))), cost))
            elif is_date and frame.word != "have":
                continue
            elif frame.subject is not None and frame.form == "state" and old.link.subjects <= domain.links.animate:
                results += [(replace(old, other=x), cost + extra) for x, extra in restrict(domain, other, adjunct)]
            elif (frame.subject is not None) != (frame.form == "passive"):
                results += [(replace(old, head=x), cost + extra) for x, extra in restrict(domain, old.head, adjunct)]
            elif dated is not None and not other.parts and not is_date:
                extended = restrict(domain, other, adjunct)
                results += [(replace(old, other=x), cost + extra + 1) for x, extra in extended]
    for result, cost in results:
        yield from ((phrase, cost + extra) for phrase, extra in follow(domain, result))


def _by_each(domain: Domain, head: Phrase, frame: Frame, other: Phrase) -> Meanings[Phrase]:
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
    if not labels or not isinstance(measure, Stored) or frame.depth or (frame.subject and frame.subject.kind != "we"):
        return
    if frame.object is not None:
        if isinstance(frame.object.set, Unknown) and measure.type == "category":
            yield add(head, narrow(frame.object.set, labels)), sense.cost
        return
    result, others, cost = narrowed(head, labels), [], sense.cost
    for adjunct in frame.adjuncts:
        if isinstance(adjunct, Quality):
            values = [x for x in adjunct.options if properties_of(x) == {measure.property} and x.labels & labels]
            if not values:
                return
            result = add(result, values[0])
        elif test := domain.date_test(labels, measure, adjunct):
            result = add(result, test)
        elif isinstance(adjunct, Frame) and measure.type == "date" and frame.form == "passive" and adjunct.word != "by":
            others.append(adjunct)
        else:
            return
    happened = Test(labels, measure.property, "within", (None, (domain.today + timedelta(1)).isoformat()))
    if frame.extreme in ("latest", "earliest") and measure.type in ("date", "number") and result.ranking is None:
        if frame.extreme == "latest" and frame.form in ("past", "passive") and measure.type == "date":
            result = add(result, happened)
        result = replace(result, ranking=Ranking(measure, frame.extreme == "latest"))
    elif frame.extreme == "next" and measure.type == "date" and result.ranking is None:
        to_come = Test(labels, measure.property, "within", (domain.today.isoformat(), None))
        result = replace(add(result, to_come), ranking=Ranking(measure, False))
    elif frame.extreme:
        return
    elif result.ranking is not None and result.ranking.follows_verb and measure.type == "date":
        result = replace(result, ranking=replace(result.ranking, measure=measure))
    elif len(others) == len(frame.adjuncts):
        if measure.type != "date" or frame.marked:
            return
        ranked = result.ranking is not None and result.ranking.measure == measure
        created = others and all(domain.links.schema.labels[label].date == measure.property for label in labels)
        result, cost = (result, cost + 1) if ranked or created else (add(result, happened), cost + 2)
    yield from ((phrase, cost + extra) for phrase, extra in restrict_all(domain, result, others))


def properties_of(test: Set) -> set[str | None]:
    """The properties that a test, or a combination of tests, looks at."""
    if isinstance(test, Not):
        return properties_of(test.of)
    parts: tuple[Set, ...] = getattr(test, "parts", ())
    return {name for part in parts for name in properties_of(part)} or {getattr(test, "property", None)}


def _by_stranded(domain: Domain, head: Phrase, frame: Frame, preposition: Frame) -> Meanings[Phrase]:
    """In "which topics has Ada written documents about", the head is what the documents are about."""
    if frame.object is not None and frame.subject and frame.subject.kind == "we" and preposition.word in ("with", "by"):
        # In "what did we replace it with", what is asked for is the one that replaces.
        senses = tuple(x for x in frame.senses if x.link and x.link.table and x.link.table.supersedes)
        yield from _by_frame(domain, head, replace(frame, senses=senses, subject=None, stranded=None))
        return
    if frame.object is not None:
        frame = replace(frame, senses=tuple(x for x in frame.senses if x.link and date_of(domain, x.link)))
    if frame.subject is None:
        return
    for event, cost in events(domain, frame.subject, replace(frame, subject=None, stranded=None)):
        for result, extra in restrict(domain, head, replace(preposition, subject=event)):
            yield result, cost + extra + 1


def events(domain: Domain, subject: Phrase, frame: Frame) -> Meanings[Phrase]:
    """The things acted on in a whole clause."""
    if frame.form == "passive" or (frame.form == "state" and frame.object is None):
        yield from restrict(domain, sealed(subject), frame) if is_plain(subject) else ()
    elif frame.object is not None or any(sense.link and date_of(domain, sense.link) for sense in frame.senses):
        acted_on = frame.object or anything(domain.links.labels)
        flipped = replace(frame, subject=subject, object=None)
        yield from restrict(domain, replace(acted_on, parts=(), joiner=None), flipped)
