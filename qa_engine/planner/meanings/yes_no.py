"""Rules for questions that are answered with yes."""

from functools import reduce

from msgspec.structs import replace

from qa_engine.forms import (
    Every,
    Head,
    Hop,
    Mark,
    Named,
    Narrowed,
    Nodes,
    Not,
    Or,
    Referent,
    Stored,
    Unknown,
    Values,
    Whether,
    both,
    conjuncts,
    intersection,
    properties_of,
    without,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.clauses import agreement
from qa_engine.planner.meanings.domain import Domain, flat, is_against, is_bare, is_plain
from qa_engine.planner.meanings.hops import required_of
from qa_engine.planner.meanings.nouns import ever
from qa_engine.planner.meanings.questions import asking_for
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import (
    Comparison,
    Condition,
    Coordination,
    Frame,
    Identity,
    Meanings,
    Name,
    Negation,
    Noun,
    Period,
    Phrase,
    Pronoun,
    Quality,
    Role,
    Scales,
    Tensed,
    Verb,
    We,
    core_of,
    is_negated,
    joiner_of,
    parts_of,
    plus,
    rule,
    with_core,
)


def _whether(domain: Domain, subject: Phrase, predicate: Condition, cost: Cost) -> Meanings[Head]:
    core = core_of(predicate)
    if subject.particular and is_bare(domain, subject):
        return iter(())  # "Is the decision accepted?" is not asked of any decision
    if (
        isinstance(core, Verb)
        and core.form == "passive"
        and not core.object
        and subject.labels <= domain.links.reasoned
    ):
        core = _deciding(core, subject)
        predicate = with_core(predicate, core)
    if subject.quantifier == "no" and not is_negated(predicate):
        return plus(cost, _none_of(domain, replace(subject, quantifier=None), predicate))
    if isinstance(core, Verb) and core.object and core.object.is_name and core.object.labels <= domain.links.reasoned:
        if is_against(core.object):
            return iter(())
        core = _deciding(core, subject)
        predicate = with_core(predicate, core)
    return _whether_so(domain, subject, predicate, cost)


def _whether_so(domain: Domain, subject: Phrase, predicate: Condition, cost: Cost) -> Meanings[Head]:
    core = core_of(predicate)
    if isinstance(core, Identity) and is_plain(subject) and (alone := _alone(subject, core.phrase)):
        return iter(() if is_negated(predicate) else [(alone, cost)])
    if isinstance(core, Frame) and core.subject is None and core.object is not None and not is_negated(predicate):
        if (_is_choice(core.object) or isinstance(subject, We)) and is_plain(core.object):
            return plus(cost, _about_the_object(domain, subject, core, core.object))
        if joiner_of(core.object) == "and":
            predicate = with_core(predicate, replace(core, object=replace(core.object, joiner="both")))
    return plus(cost, _about_the_subject(domain, subject, predicate) if is_plain(subject) else ())


def _none_of(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Is nobody assigned to it?", "Are none of them critical?" """
    for phrase, cost in restrict(domain, subject, predicate):
        if lacking := _lacking(phrase):
            yield lacking, cost
        elif not phrase.ranking:
            nodes = subject.closed()
            yield Whether(both(nodes, Not(nodes.labels, phrase.set)), nodes, every=True), cost


def _lacking(phrase: Phrase) -> Whether | None:
    """That there is none of a thing is said of the node that would have it, which is the evidence."""
    nodes = phrase.closed()
    for hop in conjuncts(nodes):
        if isinstance(hop, Hop) and isinstance(holder := hop.target, Named | Narrowed | Unknown):
            had = Hop(holder.labels, hop.link.inverse, without(nodes, hop), hop.depth)
            return Whether(both(holder, Not(holder.labels, had)), holder)
    return None


def _deciding(verb: Verb, subject: Phrase) -> Verb:
    """That a decision is recorded does not say that it was taken, so a verb that can say so has to."""
    telling = tuple(x for x in verb.senses if x.link and x.link.table and x.link.table.requires)
    return replace(verb, senses=telling) if telling or isinstance(subject, We) else verb


def _alone(subject: Phrase, phrase: Phrase) -> Whether | None:
    """ "Is Ada the only person in Oslo?" asks whether all who are there are Ada."""
    marks = [x for x in conjuncts(phrase.set) if isinstance(x, Mark) and x.word == "sole"]
    if not marks or isinstance(phrase, Role) or not subject.labels & phrase.labels:
        return None
    nodes = without(phrase.set, marks[0])
    return Whether(both(nodes, subject.closed()), nodes, every=True)


@rule
def ask_whether_after_all(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Ada doesn't own it, does she?" asks whether she does."""
    while isinstance(predicate, Tensed):
        predicate = predicate.of
    if isinstance(predicate, Negation) and (subject.is_name or isinstance(subject, We)):
        yield from _whether(domain, subject, predicate.of, costs.MORE_SPECIFIC)


@rule
def ask_whether_done(domain: Domain, doer: Phrase, deed: Phrase) -> Meanings[Head]:
    """ "Did we switch to Bazel?" """
    return _whether_taken(domain, deed, with_former=True) if isinstance(doer, We) else iter(())


@rule
def ask_statement_done(domain: Domain, doer: Phrase, deed: Phrase) -> Meanings[Head]:
    """ "We switched to Bazel, right?" """
    return plus(costs.NO_LINKING_WORD, ask_whether_done(domain, doer, deed))


@rule
def ask_whether_still(domain: Domain, deed: Phrase) -> Meanings[Head]:
    return _whether_taken(domain, deed, with_former=False)


def _whether_taken(domain: Domain, deed: Phrase, with_former: bool) -> Meanings[Head]:
    declined = {item for label in deed.labels for item in domain.links.schema.labels[label].declined.items()}
    for link in () if is_against(deed) else domain.links.all:
        if (
            link.table
            and link.table.requires
            and link.subjects & deed.labels
            and declined.isdisjoint(link.table.requires.items())
        ):
            taken = intersection(deed.labels, [deed.closed(), *required_of(domain, link, with_former)])
            yield Whether(taken, deed.closed()), costs.DEED.times(2)


def _is_choice(phrase: Phrase) -> bool:
    return joiner_of(phrase) == "or" and phrase.is_name


def _about_the_object(domain: Domain, subject: Phrase, frame: Frame, named: Phrase) -> Meanings[Head]:
    """ "Is Ada in Payments or Platform?" asks which, and "do we have any?" has no subject to test."""

    for phrase, cost in restrict(domain, flat(named), replace(frame, subject=subject, object=None)):
        yield Nodes(phrase.closed()) if _is_choice(named) else Whether(phrase.closed(), named.closed()), cost


def _about_the_subject(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    nodes, core = subject.closed(), core_of(predicate)
    for option in core.options if isinstance(core, Quality) and isinstance(subject, Name) else ():
        # "Is it open or resolved?" asks which.
        if isinstance(option, Or) and option.labels & nodes.labels and len(names := properties_of(option)) == 1:
            yield Values(nodes, domain.stored(option.labels, names.pop() or "")), FREE
            return
    every = bool(subject.whole or subject.quantifier or parts_of(subject) or (subject.plural and subject.is_name))
    for holds, cost in restrict(domain, Noun(Every(nodes.labels)), predicate):
        if joiner_of(subject) == "or":
            yield Nodes(replace(holds, set=both(nodes, holds.set)).closed()), cost
        elif conjuncts(holds.closed()):
            yield Whether(both(nodes, holds.closed()), nodes, every), cost


@rule
def ask_whether(domain: Domain, kind: str, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    for cost in agreement(kind, predicate) if kind not in ("get", "doing") else ():
        yield from _whether(domain, subject, predicate, cost)


@rule
def ask_whether_both(domain: Domain, kind: str, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    """Of a verb, "both" may also mean "together", and has a rule of its own."""
    if isinstance(subject, Coordination) and subject.joiner == "and" and isinstance(predicate, Quality):
        yield from ask_whether(domain, kind, subject, predicate)


@rule
def ask_whether_same(domain: Domain, kind: str, both_of: Phrase, frame: Frame, shared: Phrase) -> Meanings[Head]:
    """ "Are Ada and Bo on the same team?" """
    if (
        isinstance(both_of, Coordination)
        and both_of.joiner in ("and", "both")
        and frame.object is None
        and shared.is_noun
    ):
        sides = [list(restrict(domain, shared, replace(frame, subject=part))) for part in both_of.parts]
        if all(len(side) == 1 for side in sides):
            nodes = reduce(both, (side[0][0].closed() for side in sides))
            yield Whether(nodes, Every(nodes.labels)), sides[0][0][1]


@rule
def ask_whether_same_value(domain: Domain, kind: str, both_of: Phrase, frame: Frame, scales: Scales) -> Meanings[Head]:
    if (
        isinstance(both_of, Coordination)
        and both_of.joiner in ("and", "both")
        and len(both_of.parts) == 2
        and frame.object is None
        and (frame.word or any(sense.scale for sense in frame.senses))
    ):
        yield from _whether(domain, both_of.parts[0], Comparison(scales, "=", both_of.parts[1]), FREE)


@rule
def ask_whether_identity(domain: Domain, subject: Phrase, phrase: Phrase) -> Meanings[Head]:
    return _whether(domain, subject, Identity(phrase), costs.NO_LINKING_WORD.when(not subject.is_name))


@rule
def ask_whether_embedded(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    for cost in agreement(None, predicate):
        yield from _whether(domain, subject, predicate, cost)


@rule
def ask_statement(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    for cost in () if isinstance(subject.set, Referent) else agreement(None, predicate):
        core = core_of(predicate)
        if isinstance(subject, We) and isinstance(core, Verb) and core.object and core.object.is_name:
            yield from _whether(domain, subject, predicate, cost + costs.STATEMENT)
        elif subject.quantifier in ("no", "every") or (isinstance(subject, Pronoun) and subject.whole):
            yield from _whether(domain, subject, predicate, cost + costs.STATEMENT_AS_SEARCH)
        elif subject.is_name or (subject.is_noun and not subject.plural and subject.modified):
            yield from _whether(
                domain, subject, predicate, cost + (costs.STATEMENT if subject.is_name else costs.DESCRIBING_STATEMENT)
            )
        elif not isinstance(subject, We) and is_plain(subject):
            # "Anyone know Kafka?" and "tickets block PAY-8" are searches.
            yield from asking_for(domain, subject, predicate, cost=cost + costs.STATEMENT_AS_SEARCH)


@rule
def ask_existence(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    if is_plain(phrase):
        yield Whether(replace(phrase, top=None).closed(), Every(phrase.labels)), FREE
    elif phrase.quantifier == "no" and (lacking := _lacking(replace(phrase, quantifier=None))):
        yield lacking, FREE


@rule
def ask_existence_ever(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    for described, cost in ever(domain, phrase):
        yield from plus(cost, ask_existence(domain, described))


@rule
def ask_whether_only(domain: Domain, those: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Is it only engineers who work on it?" """
    rivals = domain.links.animate if those.labels <= domain.links.animate else those.labels  # a team is one too
    for all_who, cost in restrict(domain, Noun(Every(rivals)), predicate) if is_plain(those) else ():
        nodes = all_who.closed()
        yield Whether(both(nodes, those.closed()), nodes, every=True), cost


@rule
def ask_whether_value(domain: Domain, attribute: Head, setting: object) -> Meanings[Head]:
    if isinstance(attribute, Values) and isinstance(attribute.measure, Stored):
        name, nodes = attribute.measure.property, attribute.of
        if isinstance(setting, Quality):
            tests = [x for x in setting.options if x.labels & nodes.labels and properties_of(x) == {name}]
            yield from ((attribute if isinstance(x, Or) else Whether(both(nodes, x), nodes), FREE) for x in tests)
        elif isinstance(setting, Period) and (test := domain.date_test(nodes.labels, attribute.measure, setting)):
            yield Whether(both(nodes, test), nodes), FREE


@rule
def ask_whether_caused(domain: Domain, state: Quality, subject: Phrase) -> Meanings[Head]:
    """ "Did we shelve Tongs?" """
    if not subject.labels & domain.links.reasoned and not any(map(domain.links.is_place, state.options)):
        yield from _whether(domain, subject, state, costs.CAUSED)


@rule
def ask_whether_put(domain: Domain, subject: Phrase, state: Quality) -> Meanings[Head]:
    return ask_whether_caused(domain, state, subject)


@rule
def ask_whether_no_longer(domain: Domain, subject: Phrase, state: Quality) -> Meanings[Head]:
    """That it once was so is the asker's own claim."""
    if subject.is_name:
        yield from _whether(domain, subject, Negation(state), costs.IDLE_PHRASE)


@rule
def ask_whether_not(domain: Domain, kind: str, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Does Bo not report to Ada?" is "Doesn't Bo report to Ada?", and a yes says that he does."""
    return plus(costs.MORE_SPECIFIC, ask_whether(domain, kind, subject, predicate) if subject.is_name else ())


@rule
def ask_whether_not_identity(domain: Domain, subject: Phrase, phrase: Phrase) -> Meanings[Head]:
    return ask_whether_identity(domain, subject, phrase) if subject.is_name else iter(())


@rule
def ask_whether_decided(domain: Domain, deed: Phrase) -> Meanings[Head]:
    return plus(costs.MORE_SPECIFIC.times(2), _whether_taken(domain, deed, with_former=True))


@rule
def ask_whether_not_yet(domain: Domain, kind: str, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    """ "Is KLN-1 still not resolved?" does ask whether it is not."""
    return plus(costs.MORE_SPECIFIC.times(2), ask_whether(domain, kind, subject, Negation(predicate)))
