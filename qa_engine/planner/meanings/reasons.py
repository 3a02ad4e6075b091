"""Rules for "why" and "when", which ask about the event that a whole clause describes."""

from collections.abc import Iterator

from msgspec.structs import replace

from qa_engine.forms import (
    Every,
    Form,
    Head,
    Hop,
    Link,
    Named,
    Narrowed,
    Nodes,
    Set,
    Several,
    Stored,
    Test,
    Unknown,
    Values,
    WhyReplaced,
    both,
    conjuncts,
    narrow,
    walk,
)
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.clauses import agreement
from qa_engine.planner.meanings.domain import (
    Domain,
    add,
    anything,
    as_name,
    confirmed,
    fitting,
    is_against,
    is_plain,
    narrowed,
    refund,
    sealed,
    supersedes,
)
from qa_engine.planner.meanings.hops import date_of
from qa_engine.planner.meanings.restriction import events, restrict, without_preposition
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
    Fit,
    Frame,
    Have,
    Meanings,
    Negation,
    Noun,
    Phrase,
    Pronoun,
    Quality,
    Sense,
    Verb,
    We,
    core_of,
    fit_of,
    is_negated,
    plus,
    rule,
)


class Clause(Form, frozen=True):
    subject: Phrase
    predicate: Condition | None


@rule
def clause_of(domain: Domain, kind: str | None, subject: Phrase, predicate: Condition | None) -> Meanings[Clause]:
    for cost in [FREE] if predicate is None else agreement(kind, predicate):
        yield Clause(subject, predicate), cost


@rule
def negative_clause(domain: Domain, kind: str, _: bool, subject: Phrase, predicate: Condition) -> Meanings[Clause]:
    return clause_of(domain, kind, subject, Negation(predicate))


@rule
def inverted_event(domain: Domain, kind: str | None, predicate: Condition, subject: Phrase) -> Meanings[Clause]:
    """ "When was taken the decision"."""
    if not isinstance(predicate, Frame) or not (predicate.object or predicate.word):
        yield from plus(costs.INVERTED, clause_of(domain, kind, subject, predicate))


@rule
def bare_clause(domain: Domain, subject: Phrase) -> Meanings[Clause]:
    yield Clause(subject, None), FREE


@rule
def deed_of(domain: Domain, name: Phrase, rest: Frame | None = None) -> Meanings[Phrase]:
    if not name.labels & domain.links.reasoned:
        return
    deed, back = confirmed(name, domain.links.reasoned), refund(name, 2)
    if rest is None or (
        isinstance(name.set, Unknown) and fit_of(name) is Fit.WHOLE and rest.word == "for" and rest.object
    ):
        yield deed, back  # what has no such name has none for Bellows either
    elif rest.word in ("for", "in", "on", "to") and rest.object is not None and not isinstance(name.set, Unknown):
        rest = replace(HAVE, subject=rest.object) if rest.word == "to" else rest
        yield from (
            (replace(x, modified="after"), cost + costs.ADJUNCT + back) for x, cost in restrict(domain, deed, rest)
        )


@rule
def adoption_of(domain: Domain, name: Phrase, rest: Frame | None = None) -> Meanings[Phrase]:
    """A decision to drop a thing does not say why it was chosen."""
    if not is_against(name):
        yield from deed_of(domain, name, rest)


def _done_by(domain: Domain, doer: Phrase | None, deed: Phrase) -> Meanings[Phrase]:
    if doer is None or isinstance(doer, We):
        yield deed, FREE
    elif (doer.is_name or doer.modified) and not doer.labels <= domain.links.titled:
        yield from restrict(domain, sealed(deed), replace(HAVE, subject=doer))


@rule
def deed_clause(domain: Domain, kind: str | None, doer: Phrase, deed: Phrase) -> Meanings[Clause]:
    yield from ((Clause(as_name(x), None), cost + costs.DEED) for x, cost in _done_by(domain, doer, deed))


def _reasons(domain: Domain, phrase: Phrase, cost: Cost) -> Meanings[Head]:
    for scale in (
        domain.scales_named_by("why", phrase.labels) if is_plain(phrase) and not isinstance(phrase, Pronoun) else ()
    ):
        yield Values(narrow(phrase.closed(), scale.labels), scale.measure), cost


def _no_longer(domain: Domain, phrase: Phrase, cost: Cost) -> Meanings[Head]:
    """ "Why do we not use X" may be asked of what was once chosen."""
    if (link := domain.links.replacing(phrase.labels)) and (replaced := phrase.within(link.objects)):
        yield WhyReplaced(Hop(link.subjects, link, replaced)), cost


def _declined(domain: Domain, phrase: Phrase) -> Iterator[Phrase]:
    """ "Why did we not ..." is answered only by a decision that was turned down."""
    for label in sorted(phrase.labels):
        for name, value in domain.links.schema.labels[label].declined.items():
            yield add(sealed(phrase), Test(frozenset([label]), name, "in", (value,)))


@rule
def reason_of_deed(
    domain: Domain, kind: str | None, negated: bool | None, doer: Phrase | None, deed: Phrase
) -> Meanings[Head]:
    for done, cost in _done_by(domain, doer, deed):
        if is_against(done) and negated:
            yield from _reasons(domain, done, cost)  # "why not B" is answered by "Use A instead of B"
            continue
        for phrase in _declined(domain, done) if negated else [done]:
            yield from _reasons(domain, phrase, cost)
        yield from _no_longer(domain, done, cost) if negated else ()


@rule
def reason_of_deed_unturned(domain: Domain, doer: Phrase, deed: Phrase) -> Meanings[Head]:
    """ "Why we are dropping the old API?" """
    return reason_of_deed(domain, None, None, doer, deed) if isinstance(doer, We) else iter(())


@rule
def reason_against_deed(domain: Domain, kind: str | None, doer: Phrase, negated: bool, deed: Phrase) -> Meanings[Head]:
    return reason_of_deed(domain, kind, negated, doer, deed)


def _is_hidden(domain: Domain, quality: Quality, labels: frozenset[str]) -> bool:
    hidden = [item for label in labels for item in domain.links.schema.labels[label].hidden.items()]
    return any(
        isinstance(x, Test) and x.operator == "in" and (x.property, x.value[0]) in hidden for x in quality.options
    )


@rule
def reason_of(domain: Domain, clause: Clause) -> Meanings[Head]:
    subject, predicate = clause.subject, clause.predicate
    if predicate is None:
        yield from _reasons(domain, subject, FREE)
        return
    core = core_of(predicate)
    if is_negated(predicate):
        yield from _why_not(domain, subject, core) if isinstance(core, Frame) else ()
    elif (
        isinstance(core, Quality)
        and domain.links.replacing(subject.labels)
        and _is_hidden(domain, core, subject.labels)
    ):
        yield from _no_longer(domain, subject, FREE) if is_plain(subject) else ()
    elif isinstance(core, Frame) and any(map(supersedes, core.senses)):
        yield from _why_replaced(domain, subject, core)
    elif isinstance(core, Frame) and core.object is not None and core.object.labels & domain.links.reasoned:
        if not (is_against(core.object) and isinstance(subject, We)):
            yield from _reasons_for(domain, events(domain, subject, core))
    elif is_plain(subject) and _is_about_deciding(domain, core):
        yield from _reasons_for(domain, restrict(domain, sealed(subject), predicate))
    elif isinstance(core, Verb) and subject.is_name and subject.labels <= domain.links.titled:
        yield from _causes(subject, core)


def _causes(subject: Phrase, verb: Verb) -> Meanings[Head]:
    """ "Why is KLN-2 blocked?" asks what blocks it."""
    for sense in verb.senses if verb.form == "passive" and not (verb.object or verb.adjuncts or verb.extreme) else ():
        if sense.link and sense.link.subjects == sense.link.objects == subject.labels and not sense.cost:
            yield Nodes(Hop(subject.labels, sense.link.inverse, subject.closed())), costs.IMPLIED_KIND


def _reasons_for(domain: Domain, phrases: Meanings[Phrase]) -> Meanings[Head]:
    for phrase, cost in phrases:
        yield from _reasons(domain, phrase, cost)


def _why_not(domain: Domain, subject: Phrase, frame: Frame) -> Meanings[Head]:
    by_people = any(x.link and x.link.objects <= domain.links.animate for x in frame.senses)
    if frame.object is not None and isinstance(subject, We) and not isinstance(frame, Have):
        for event, cost in events(domain, subject, frame):
            yield from _reasons_for(domain, ((phrase, cost) for phrase in _declined(domain, event)))
            yield from _no_longer(domain, frame.object, cost)
    elif frame.form == "passive" and frame.object is None and is_plain(subject) and by_people:
        yield from _reasons_for(domain, ((phrase, FREE) for phrase in _declined(domain, subject)))


@rule
def reason_of_gerund(domain: Domain, frame: Frame) -> Meanings[Head]:
    """ "The reason for replacing X"."""
    if frame.form in ("ing", "state") and frame.object is not None and isinstance(frame, Verb):
        everyone = We(Every(domain.links.labels))
        yield from plus(costs.MORE_SPECIFIC, reason_of(domain, Clause(everyone, frame)))


def _is_about_deciding(domain: Domain, condition: Condition) -> bool:
    """A rationale says why a thing was made or has its status, but not why it is undocumented."""
    if isinstance(condition, Quality):
        return all(isinstance(option, Test) for option in condition.options)
    return isinstance(condition, Frame) and any(x.link and date_of(domain, x.link) for x in condition.senses)


def _why_replaced(domain: Domain, subject: Phrase, frame: Frame) -> Meanings[Head]:
    for sense in frame.senses:
        link = sense.link
        if link is None or link.table is None or not link.table.supersedes or frame.adjuncts or frame.extreme:
            continue
        new, old = (subject, frame.object) if link.forward else (frame.object, subject)
        replacing = link if link.forward else link.inverse
        if old is not None and is_plain(old) and (replaced := old.within(replacing.objects)):
            successors: Set = Hop(replacing.subjects, replacing, replaced)
            if new is None or isinstance(new, We):
                yield WhyReplaced(successors), sense.cost
            elif is_plain(new) and (named := new.within(replacing.subjects)):
                yield WhyReplaced(both(successors, named)), sense.cost


def _dates(domain: Domain, phrase: Phrase, cost: Cost) -> Meanings[Head]:
    if is_plain(phrase) and not isinstance(phrase, Pronoun):
        for scale in domain.scales_named_by("date", phrase.labels):
            yield Values(narrow(phrase.closed(), scale.labels), scale.measure), cost


@rule
def ask_when(domain: Domain, clause: Clause) -> Meanings[Head]:
    subject, predicate = clause.subject, clause.predicate
    if predicate is None:
        yield from _dates(domain, subject, FREE)
        return
    core = core_of(predicate)
    if is_negated(predicate):
        return
    if isinstance(core, Quality) and subject.labels <= domain.links.reasoned and is_plain(subject):
        if not _is_hidden(domain, core, subject.labels):
            yield from (
                x
                for phrase, cost in restrict(domain, sealed(subject), core)
                for x in _dates(domain, phrase, cost + costs.IMPLIED_DATE)
            )
    elif isinstance(core, Verb) and not core.stranded:
        for sense in core.senses:
            yield from _when_sense(domain, subject, replace(core, senses=(sense,)), sense)


def _when_sense(domain: Domain, subject: Phrase, frame: Frame, sense: Sense) -> Meanings[Head]:
    if sense.scale is not None:
        holder = frame.object if isinstance(subject, We) else None if frame.object else subject
        timed = isinstance(sense.scale.measure, Stored) and sense.scale.measure.type in ("date", "number")
        if holder and timed and is_plain(holder) and not frame.adjuncts and frame.extreme in (None, "earliest"):
            for scale in fitting([sense.scale], holder.labels):
                yield Values(narrow(holder.closed(), scale.labels), scale.measure), sense.cost
    elif sense.link is not None and (dated := date_of(domain, sense.link)):
        on_subject, measure = dated
        labels = sense.link.subjects if on_subject else sense.link.objects
        for phrase, cost in (_dated_subjects if on_subject else _dated_objects)(domain, subject, frame, sense.link):
            if is_plain(phrase) and phrase.labels <= labels:
                yield Values(phrase.closed(), measure), cost


def _dated_subjects(domain: Domain, subject: Phrase, frame: Frame, link: Link) -> Meanings[Phrase]:
    if not is_plain(subject):
        return
    if frame.object is None and subject.labels & link.subjects and not (frame.adjuncts or frame.extreme):
        yield narrowed(subject, link.subjects), frame.senses[0].cost
    else:
        yield from restrict(domain, sealed(subject), frame)


def _dated_objects(domain: Domain, subject: Phrase, frame: Frame, link: Link) -> Meanings[Phrase]:
    senses = frame.senses if frame.marked or frame.form == "passive" else without_preposition(frame)
    gapped = replace(frame, senses=senses, subject=subject, object=None, marked=True)
    return restrict(domain, frame.object or anything(link.objects), gapped)


@rule
def ask_when_in_place(domain: Domain, subject: Phrase, predicate: Condition) -> Meanings[Head]:
    return ask_when(domain, Clause(subject, predicate))


def _topics(head: Head) -> list[Set]:
    """What "and why?" can be about: the node that the question names, or else the nodes that it asks for."""
    first = head.heads[0] if isinstance(head, Several) else head
    narrowed_names: list[Set] = [form for form in walk(first) if isinstance(form, Narrowed)]
    named = narrowed_names[:1] or [form for form in walk(first) if isinstance(form, Named | Unknown)]
    return [first.of, *named] if isinstance(first, Nodes) else named


def _and(head: Head, seconds: Meanings[Head]) -> Meanings[Head]:
    for second, cost in seconds:
        yield Several((*(head.heads if isinstance(head, Several) else (head,)), second)), cost
        return


@rule
def and_why(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(head, Nodes):
        for part in conjuncts(head.of):
            if isinstance(part, Hop) and part.link.table and part.link.table.supersedes and part.link.forward:
                return _and(head, iter([(WhyReplaced(head.of), FREE)]))
    return _and(head, (x for nodes in _topics(head) for x in _reasons(domain, Noun(nodes), FREE)))


@rule
def and_when(domain: Domain, head: Head) -> Meanings[Head]:
    for form in walk(head):
        if isinstance(form, Hop) and (dated := date_of(domain, form.link)):
            asked = head.of if isinstance(head, Nodes) else form
            return _and(head, iter([(Values(asked if dated[0] else form.target, dated[1]), FREE)]))
    if isinstance(head, Values) and isinstance(head.measure, Stored) and head.of.labels <= domain.links.reasoned:
        return _and(head, _dates(domain, Noun(head.of), FREE))
    return iter(())


@rule
def and_who(domain: Domain, head: Head, word: str) -> Meanings[Head]:
    """ "When was it decided, and by whom?" """
    if word == "who" and isinstance(head, Values) and isinstance(head.measure, Stored):
        for link in (way for x in domain.links.all for way in (x, x.inverse)):
            dated = date_of(domain, link)
            if (
                dated
                and not dated[0]
                and link.subjects <= domain.links.animate
                and head.of.labels <= link.objects
                and (dated[1] == head.measure or head.of.labels <= domain.links.reasoned)
            ):
                return _and(head, iter([(Nodes(Hop(link.subjects, link, head.of)), FREE)]))
    return iter(())


@rule
def reason_for_stopping(domain: Domain, doer: Phrase | None, deed: Phrase) -> Meanings[Head]:
    for done, cost in _done_by(domain, doer, deed) if not is_against(deed) else ():
        yield from plus(cost + costs.DEED, reason_against(domain, done))


@rule
def reason_of_kind(domain: Domain, verb: Frame, phrase: Phrase) -> Meanings[Head]:
    """ "The superseding reason for X"."""
    return reason_of_gerund(domain, replace(verb, form="ing", object=phrase, marked=True))


@rule
def clause_extraposed(
    domain: Domain, kind: str | None, subject: Phrase, predicate: Condition, relative: Condition
) -> Meanings[Clause]:
    """ "When did the projects launch that Ada owns?" """
    for described, cost in restrict(domain, subject, relative) if subject.is_noun else ():
        yield from plus(cost + costs.SECOND_MODIFIER, clause_of(domain, kind, described, predicate))


@rule
def reason_of_plan(domain: Domain, doer: Phrase | None, deed: Phrase) -> Meanings[Head]:
    """ "Why does Bo want to cast with pewter?" """
    anyone = isinstance(doer, Pronoun) and not (doer.quantifier or doer.modified)
    return reason_of_deed(domain, None, None, None if anyone else doer, deed)


@rule
def reason_given_by(domain: Domain, doer: Phrase, cause: Head) -> Meanings[Head]:
    """ "What reason did Bo give for it?" """
    if isinstance(doer, We):
        yield cause, FREE
    elif isinstance(cause, Values):
        for done, cost in _done_by(domain, doer, Noun(cause.of)):
            yield replace(cause, of=done.closed()), cost


@rule
def reason_back_then(domain: Domain, when: Condition, cause: Head) -> Meanings[Head]:
    """ "Back in 2020, why did we use charcoal?" """
    for dated, cost in restrict(domain, Noun(cause.of), when) if isinstance(cause, Values) else ():
        yield replace(cause, of=dated.closed()), cost


@rule
def reason_of_name(domain: Domain, name: Phrase) -> Meanings[Head]:
    return _reasons(domain, name, FREE)


@rule
def reason_against(domain: Domain, phrase: Phrase) -> Meanings[Head]:
    """ "What was wrong with it?" is answered by what replaced it, or by its own rejection."""
    if is_plain(phrase) and not is_against(phrase):
        yield from _no_longer(domain, phrase, FREE)
        yield from _reasons_for(domain, ((x, FREE) for x in _declined(domain, phrase)))


@rule
def reason_of_statement(domain: Domain, cause: Head) -> Meanings[Head]:
    """ "It was replaced. Why?" """
    yield cause, costs.SEQUEL


@rule
def reason_against_deed_unturned(domain: Domain, doer: Phrase, negated: bool, deed: Phrase) -> Meanings[Head]:
    """ "How come we don't cast with pewter?" """
    return reason_of_deed(domain, None, negated, doer, deed)
