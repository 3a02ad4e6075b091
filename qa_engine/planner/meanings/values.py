"""Rules for questions that ask for a property, a sum or a count for each of a group."""

from msgspec.structs import replace

from qa_engine.forms import (
    Best,
    CountsByValue,
    Every,
    Far,
    Grouped,
    Head,
    Hop,
    Link,
    Nodes,
    Own,
    Several,
    Stored,
    Strength,
    Tally,
    Total,
    Values,
    both,
    conjuncts,
    narrow,
    property_of,
    type_of,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.clauses import is_reduced
from qa_engine.planner.meanings.domain import Domain, anything, fitting, is_plain, is_quantity, measures_among
from qa_engine.planner.meanings.reasons import Clause, ask_when
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.meanings.verbs import marked_by
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Frame,
    Meanings,
    Noun,
    Phrase,
    Pronoun,
    Role,
    Scale,
    Scales,
    Sense,
    Verb,
    core_of,
    is_negated,
    plus,
    rule,
    subject_of,
)


def _values(phrase: Phrase, scales: Scales, cost: Cost = FREE) -> Meanings[Head]:
    if is_plain(phrase) and (not isinstance(phrase, Pronoun) or conjuncts(phrase.set) or phrase.ranking):
        for scale in fitting(scales, phrase.labels):
            if nodes := phrase.within(scale.labels):
                yield Values(nodes, scale.measure), cost


@rule
def one_property(domain: Domain, scales: Scales) -> Meanings[tuple[Scales, ...]]:
    yield (scales,), FREE


@rule
def more_properties(domain: Domain, earlier: tuple[Scales, ...], scales: Scales) -> Meanings[tuple[Scales, ...]]:
    yield (*earlier, scales), FREE


@rule
def attribute_of(domain: Domain, properties: tuple[Scales, ...], phrase: Phrase) -> Meanings[Head]:
    if len(properties) == 1:
        yield from _values(phrase, properties[0])
    elif all(found := [list(_values(phrase, scales)) for scales in properties]):
        yield Several(tuple(heads[0][0] for heads in found)), FREE


@rule
def attribute_beside(domain: Domain, properties: tuple[Scales, ...], phrase: Phrase) -> Meanings[Head]:
    if phrase.is_name:
        yield from plus(costs.NO_LINKING_WORD, attribute_of(domain, properties, phrase))


@rule
def attribute_after(domain: Domain, phrase: Phrase, properties: tuple[Scales, ...]) -> Meanings[Head]:
    return plus(costs.SECOND_MODIFIER.when(phrase.is_postmodified), attribute_of(domain, properties, phrase))


def _is_number(measure: object) -> bool:
    return isinstance(measure, Tally) or (isinstance(measure, Stored) and measure.type == "number")


@rule
def attribute_total(domain: Domain, combine: str, attribute: Head) -> Meanings[Head]:
    if isinstance(attribute, Values) and _is_number(attribute.measure):
        # "Total" is also a word that may be passed over, which here would change the answer.
        yield Total(attribute.of, attribute.measure, "sum" if combine == "sum" else "average"), costs.MORE_SPECIFIC


@rule
def attribute_combined(domain: Domain, attribute: Head) -> Meanings[Head]:
    return attribute_total(domain, "sum", attribute)


@rule
def attribute_extreme(domain: Domain, direction: str, scales: Scales, phrase: Phrase) -> Meanings[Head]:
    """ "The highest priority of the open tickets"."""
    for head, cost in _values(phrase, scales) if phrase.is_noun else ():
        if isinstance(head, Values) and is_quantity(head.measure):
            yield replace(head, of=Best(head.of.labels, head.of, head.measure, direction == "most")), cost


@rule
def ask_date_attribute(domain: Domain, attribute: Head) -> Meanings[Head]:
    if isinstance(attribute, Values) and type_of(attribute.measure) == "date":
        yield attribute, FREE


@rule
def ask_place_attribute(domain: Domain, attribute: Head) -> Meanings[Head]:
    if isinstance(attribute, Values):
        places = [scale.measure for scale in domain.scales_named_by("where", attribute.of.labels)]
        yield from [(attribute, FREE)] if attribute.measure in places else []


@rule
def ask_which_value(
    domain: Domain, scales: Scales, kind: Phrase | None, auxiliary: str | None, phrase: Phrase, rest: Condition | None
) -> Meanings[Head]:
    """ "What kind of document is X", "which channel was X posted in"."""
    if kind is not None:
        if kind.modified or not kind.labels & phrase.labels:
            return
        phrase = replace(phrase, set=narrow(phrase.set, kind.labels))
    if rest is None:
        yield from _values(phrase, scales, costs.NO_LINKING_WORD.when(not auxiliary))
    else:
        yield from _value_by_verb(domain, scales, phrase, rest)


def _value_by_verb(domain: Domain, scales: Scales, phrase: Phrase, rest: Condition) -> Meanings[Head]:
    frame = core_of(rest)
    if not isinstance(frame, Frame) or frame.object or frame.adjuncts or frame.extreme or is_negated(rest):
        return
    own = measures_among(scales, tuple(sense.scale for sense in frame.senses if sense.scale))
    if frame.word or own:
        yield from _values(phrase, own or scales)
    elif all(type_of(scale.measure) == "date" for scale in scales):
        yield from ask_when(domain, Clause(phrase, rest))
    else:
        # "In which channel was it discussed" asks about the thread.
        labels = frozenset().union(*(scale.labels for scale in scales))
        gapped = replace(frame, senses=marked_by(frame, "in"), subject=phrase, marked=True)
        for far, cost in (
            restrict(domain, Noun(Every(labels)), gapped) if is_plain(phrase) and not labels & phrase.labels else ()
        ):
            yield from _values(far, scales, cost + costs.IMPLIED_KIND)


@rule
def ask_which_value_inverted(
    domain: Domain, scales: Scales, kind: str | None, verb: Frame, phrase: Phrase
) -> Meanings[Head]:
    if isinstance(verb, Verb):
        yield from plus(costs.INVERTED, ask_which_value(domain, scales, None, kind, phrase, verb))


@rule
def ask_value_in_place(domain: Domain, phrase: Phrase, rest: Condition, scales: Scales) -> Meanings[Head]:
    return ask_which_value(domain, scales, None, "be", phrase, rest)


@rule
def ask_degree(domain: Domain, scales: Scales, phrase: Phrase) -> Meanings[Head]:
    return _values(phrase, scales)


@rule
def ask_degree_in_units(domain: Domain, units: Scales, scales: Scales, phrase: Phrase) -> Meanings[Head]:
    return _values(phrase, measures_among(scales, units))


@rule
def on_average(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(head, Values | Total | Grouped) and _is_number(head.measure):
        yield Total(head.of, head.measure, "average"), FREE


@rule
def ask_strength(domain: Domain, subject: Phrase, frame: Frame) -> Meanings[Head]:
    """ "How well does Ada know Kafka?" """
    if is_plain(subject) and frame.object is not None and frame.object.is_name:
        for phrase, cost in restrict(domain, anything(subject.labels), frame):
            if isinstance(hop := phrase.set, Hop) and hop.link.amount and not phrase.ranking:
                yield Values(both(subject.closed(), hop), Strength(hop)), cost


@rule
def ask_strength_in(domain: Domain, subject: Phrase, link: Link | None, _: Frame, topic: Phrase) -> Meanings[Head]:
    senses = (Sense(link),) if link else tuple(Sense(x) for x in domain.links.all if x.rank)
    return ask_strength(domain, subject, Verb(senses, "state", object=topic, marked=True))


@rule
def ask_amount(domain: Domain, link: Link, subject: Phrase, preposition: Frame, other: Phrase) -> Meanings[Head]:
    """ "How many commits has Ada made to Atlas?" """
    return ask_strength_in(domain, subject, link, preposition, other)


@rule
def ask_strength_compound(domain: Domain, subject: Phrase, topic: Phrase, link: Link | None) -> Meanings[Head]:
    return ask_strength_in(domain, subject, link, HAVE, topic)


@rule
def ask_groups_first(domain: Domain, group: Phrase, counted: Phrase) -> Meanings[Head]:
    return ask_groups(domain, counted, group)


@rule
def ask_units(domain: Domain, scales: Scales, predicate: Condition) -> Meanings[Head]:
    """ "How many people live in X", where people are what a property counts."""
    frame = core_of(predicate)
    if not isinstance(frame, Frame) or is_negated(predicate) or frame.adjuncts or frame.extreme or frame.stranded:
        return
    own = measures_among(scales, tuple(sense.scale for sense in frame.senses if sense.scale))
    holder = frame.subject or frame.object
    if holder is not None and (own or frame.word in (("have",) if frame.subject else ("in", "of", "have"))):
        for head, cost in _values(holder, own or scales):
            if isinstance(head, Values) and _is_number(head.measure):
                yield Total(head.of, head.measure, "sum") if holder.plural else head, cost


@rule
def ask_units_in_place(domain: Domain, gapped: Condition, scales: Scales) -> Meanings[Head]:
    return ask_units(domain, scales, gapped)


@rule
def ask_since(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    return _values(phrase, tuple(domain.scales_named_by("since", phrase.labels)))


@rule
def ask_description(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    return _values(phrase, tuple(domain.scales_named_by("description", phrase.labels)))


def _tallies(domain: Domain, counted: Phrase, group: Phrase) -> Meanings[tuple[Phrase, Tally]]:
    if counted.is_noun and group.is_noun and is_plain(counted) and not group.ranking and not counted.ranking:
        most = replace(counted, quantifier="most", top=None)
        for phrase, cost in restrict(domain, group, replace(HAVE, object=most)):
            if phrase.ranking is not None and isinstance(phrase.ranking.measure, Tally):
                yield (replace(phrase, ranking=None), phrase.ranking.measure), cost


@rule
def ask_groups(domain: Domain, counted: Phrase, group: Phrase) -> Meanings[Head]:
    # "Documents by people in Oslo" asks for no count.
    yield from plus(costs.PLURAL_GROUP.when(group.plural), _groups(domain, counted, group))


def _groups(domain: Domain, counted: Phrase, group: Phrase) -> Meanings[Head]:
    if counted.top or isinstance(counted.closed(), Own):
        return  # "the expert for each topic" asks for no count
    if isinstance(group, Role) and group.link.objects & counted.labels and is_plain(counted) and counted.is_noun:
        hop = Hop(group.labels, group.link, narrow(counted.closed(), group.link.objects))
        yield Grouped(replace(group, top=None).closed(), Tally(hop)), FREE
    elif not isinstance(group, Role):
        yield from ((Grouped(x.closed(), tally), cost) for (x, tally), cost in _tallies(domain, counted, group))


@rule
def ask_each_has(domain: Domain, wh: Phrase, gapped: Condition) -> Meanings[Head]:
    """ "How many tickets does each project have"."""
    frame = core_of(gapped)
    if isinstance(frame, Frame) and frame.subject and frame.subject.quantifier == "each" and not is_negated(gapped):
        flipped = replace(
            frame, senses=without_preposition(frame), subject=None, object=replace(wh, quantifier="most"), marked=True
        )
        for phrase, cost in restrict(domain, replace(frame.subject, quantifier=None), flipped):
            if phrase.ranking is not None and wh.counted:
                yield (
                    Grouped(replace(phrase, ranking=None).closed(), phrase.ranking.measure),
                    cost + costs.MORE_SPECIFIC,
                )


@rule
def ask_counts_by_value(domain: Domain, counted: Phrase, scales: Scales) -> Meanings[Head]:
    for head, cost in _values(counted, scales) if counted.is_noun and not counted.ranking else ():
        if isinstance(head, Values) and isinstance(head.measure, Stored) and head.measure.type == "category":
            yield CountsByValue(head.of, head.measure), cost


@rule
def ask_average_count(domain: Domain, combine: str, counted: Phrase, group: Phrase) -> Meanings[Head]:
    for head, cost in ask_groups(domain, counted, group) if combine == "average" else ():
        yield from [(Total(head.of, head.measure, "average"), cost)] if isinstance(head, Grouped) else []


@rule
def ask_grouped_total(domain: Domain, attribute: Head, group: Phrase) -> Meanings[Head]:
    """ "The total length of rivers per state"."""
    if not isinstance(attribute, Total):
        return
    if attribute.of.labels <= domain.links.containers:
        for head, cost in _values(group, (Scale(group.labels, attribute.measure),)):
            yield from [(replace(attribute, of=head.of), cost)] if isinstance(head, Values) else []
        return
    for (phrase, tally), cost in _tallies(domain, Noun(attribute.of), group):
        yield Grouped(phrase.closed(), Far(tally.hop, attribute.measure, attribute.combine)), cost


@rule
def ask_where(domain: Domain, clause: Clause) -> Meanings[Head]:
    subject, predicate = clause.subject, clause.predicate
    if not is_plain(subject):
        return
    if predicate is None:
        yield from _whereabouts(domain, subject)
    elif isinstance(frame := core_of(predicate), Frame) and not is_negated(predicate):
        yield from () if frame.object or frame.adjuncts or frame.extreme else _where_done(domain, subject, frame)


def _where_done(domain: Domain, subject: Phrase, frame: Frame) -> Meanings[Head]:
    places = tuple(domain.scales_named_by("where", subject.labels))
    if own := measures_among(places, tuple(sense.scale for sense in frame.senses if sense.scale)):
        yield from _values(subject, own)
    elif frame.word in ("in", "at", "from"):
        yield from _whereabouts(domain, subject)
    elif senses := tuple(replace(x, preposition=None) for x in frame.senses if x.link and x.preposition == "in"):
        gapped = replace(frame, senses=senses, subject=subject, marked=True)
        yield from ((Nodes(x.closed()), cost) for x, cost in restrict(domain, anything(domain.links.labels), gapped))


def _whereabouts(domain: Domain, subject: Phrase) -> Meanings[Head]:
    places = tuple(domain.scales_named_by("where", subject.labels))
    for scale in places:
        link = domain.links.of_type.get(property_of(scale.measure) or "")
        if link is None:
            yield from _values(subject, (scale,))
        elif subject.ranking is not None and subject.modified == "after" and not scale.labels & domain.links.titled:
            yield Nodes(subject.closed()), FREE  # "where is the highest point in X" asks which it is
        elif nodes := subject.within(scale.labels):
            yield Nodes(Hop(link.objects, link.inverse, nodes)), FREE
    if not places and subject.labels <= domain.links.titled:
        yield from _values(subject, (Scale(subject.labels, Stored("url")),), costs.IMPLIED_PROPERTY)


@rule
def ask_where_in_place(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    return ask_where(domain, Clause(subject, predicate))


@rule
def ask_degree_in_place(domain: Domain, phrase: Phrase, scales: Scales) -> Meanings[Head]:
    return _values(phrase, scales)


@rule
def ask_where_it_is(domain: Domain, subject: Phrase) -> Meanings[Head]:
    return ask_where(domain, Clause(subject, None))


@rule
def ask_when_it_is(domain: Domain, subject: Phrase) -> Meanings[Head]:
    return ask_when(domain, Clause(subject, None))


@rule
def ask_for_each(domain: Domain, group: Phrase, phrase: Phrase) -> Meanings[Head]:
    """ "For each project, give the oldest ticket"."""
    definite = isinstance(phrase, Role) and phrase.definite
    if group.is_noun and phrase.is_noun and is_plain(phrase) and (phrase.ranking or definite):
        each = replace(HAVE, subject=replace(group, quantifier="each"))
        yield from (
            (Nodes(x.closed()), cost)
            for x, cost in restrict(domain, replace(phrase, definite=False) if definite else phrase, each)
        )


@rule
def ask_where_in(domain: Domain, preposition: Frame, place: Phrase, subject: Phrase) -> Meanings[Head]:
    for phrase, cost in restrict(domain, subject, replace(preposition, object=place)) if subject.ranking else ():
        yield Nodes(phrase.closed()), cost


@rule
def ask_location(domain: Domain, subject: Phrase) -> Meanings[Head]:
    yield from plus(costs.IMPLIED_PROPERTY, ask_where_it_is(domain, subject))


@rule
def ask_degree_of_average(domain: Domain, scales: Scales, combine: str, phrase: Phrase) -> Meanings[Head]:
    for head, _ in _values(phrase, scales):
        yield from attribute_total(domain, combine, head)


@rule
def ask_how_it_stands(domain: Domain, subject: Phrase, verb: Frame) -> Meanings[Head]:
    """ "How is the ticket coming along?", where the verb is that of a category."""
    senses = (x for x in verb.senses if verb.marked or not x.preposition)
    scales = tuple(x.scale for x in senses if x.scale and type_of(x.scale.measure) == "category")
    places = tuple(domain.scales_named_by("where", subject.labels))
    if not (verb.object or verb.adjuncts or verb.extreme or measures_among(scales, places)):
        yield from _values(subject, scales)


@rule
def ask_count_in_each(domain: Domain, counted: Phrase, group: Phrase, condition: Condition) -> Meanings[Head]:
    """ "How many people in each team know Kafka?" """
    for phrase, cost in restrict(domain, counted, condition):
        yield from plus(cost, ask_groups(domain, phrase, group))


@rule
def ask_count_by_value(domain: Domain, counted: Phrase, scales: Scales, condition: Condition) -> Meanings[Head]:
    for phrase, cost in restrict(domain, counted, condition):
        yield from plus(cost, ask_counts_by_value(domain, phrase, scales))


@rule
def counted_with(domain: Domain, counted: Phrase, condition: Condition) -> Meanings[Phrase]:
    """ "How many tickets are open | in each project?" """
    if not is_reduced(condition) or subject_of(condition):
        yield from plus(costs.ADJUNCT, restrict(domain, counted, condition))


@rule
def ask_which_value_extraposed(
    domain: Domain, scales: Scales, kind: str, phrase: Phrase, rest: Condition, relative: Condition
) -> Meanings[Head]:
    """ "Which offices are the people in who own Bellows?" """
    for described, cost in restrict(domain, phrase, relative) if phrase.is_noun else ():
        yield from plus(cost + costs.SECOND_MODIFIER, ask_which_value(domain, scales, None, kind, described, rest))
