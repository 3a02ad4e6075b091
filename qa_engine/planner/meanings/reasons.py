"""Rules for "why" and "when", which ask about the event that a whole clause describes."""

from collections.abc import Iterator

from msgspec.structs import replace

from qa_engine.forms import (
    Form,
    Head,
    Hop,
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
from qa_engine.planner.meanings.clauses import HAVE, INVERTED, agreement
from qa_engine.planner.meanings.domain import Domain, add, anything, fitting, is_plain, narrowed, sealed
from qa_engine.planner.meanings.hops import date_of
from qa_engine.planner.meanings.restriction import events, restrict, without_preposition
from qa_engine.planner.phrases import (
    Condition,
    Frame,
    Meanings,
    Negation,
    Phrase,
    Quality,
    Sense,
    core_of,
    is_negated,
    rule,
)


class Clause(Form, frozen=True):
    subject: Phrase
    predicate: Condition | None


@rule
def clause_of(domain: Domain, kind: str | None, subject: Phrase, predicate: Condition | None) -> Meanings[Clause]:
    for cost in [0] if predicate is None else agreement(kind, predicate):
        yield Clause(subject, predicate), cost


@rule
def negative_clause(domain: Domain, kind: str, _: bool, subject: Phrase, predicate: Condition) -> Meanings[Clause]:
    return clause_of(domain, kind, subject, Negation(predicate))


@rule
def inverted_event(domain: Domain, kind: str | None, predicate: Condition, subject: Phrase) -> Meanings[Clause]:
    """ "When was taken the decision"."""
    if not isinstance(predicate, Frame) or not (predicate.object or predicate.word):
        yield from ((clause, cost + INVERTED) for clause, cost in clause_of(domain, kind, subject, predicate))


@rule
def bare_clause(domain: Domain, subject: Phrase) -> Meanings[Clause]:
    yield Clause(subject, None), 0


@rule
def deed_of(domain: Domain, name: Phrase, rest: Frame | None = None) -> Meanings[Phrase]:
    if not name.labels & domain.links.reasoned:
        return
    deed = replace(narrowed(name, domain.links.reasoned), kind="name", looseness=0)
    refund = min(name.looseness, 2)
    if rest is None:
        yield deed, -refund
    elif rest.word in ("for", "in", "on") and rest.object is not None and not isinstance(name.set, Unknown):
        yield from ((replace(x, modified="after"), cost + 1 - refund) for x, cost in restrict(domain, deed, rest))


@rule
def adoption_of(domain: Domain, name: Phrase, rest: Frame | None = None) -> Meanings[Phrase]:
    """A decision to drop a thing does not say why it was chosen."""
    if not name.against:
        yield from deed_of(domain, name, rest)


def _done_by(domain: Domain, doer: Phrase | None, deed: Phrase) -> Meanings[Phrase]:
    if doer is None or doer.kind == "we":
        yield deed, 0
    elif doer.kind == "name" or doer.modified:
        yield from restrict(domain, sealed(deed), replace(HAVE, subject=doer))


@rule
def deed_clause(domain: Domain, kind: str | None, doer: Phrase, deed: Phrase) -> Meanings[Clause]:
    yield from ((Clause(replace(x, kind="name"), None), cost + 1) for x, cost in _done_by(domain, doer, deed))


def _reasons(domain: Domain, phrase: Phrase, cost: int) -> Meanings[Head]:
    for scale in domain.scales_named_by("why", phrase.labels) if is_plain(phrase) and phrase.kind != "pronoun" else ():
        yield Values(narrow(phrase.closed(), scale.labels), scale.measure), cost


def _no_longer(domain: Domain, phrase: Phrase, cost: int) -> Meanings[Head]:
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
        if done.against and negated:
            yield from _reasons(domain, done, cost)  # "why not B" is answered by "Use A instead of B"
            continue
        for phrase in _declined(domain, done) if negated else [done]:
            yield from _reasons(domain, phrase, cost)
        yield from _no_longer(domain, done, cost) if negated else ()


@rule
def reason_of_deed_unturned(domain: Domain, doer: Phrase, deed: Phrase) -> Meanings[Head]:
    """ "Why we are dropping the old API?" """
    return reason_of_deed(domain, None, None, doer, deed) if doer.kind == "we" else iter(())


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
        yield from _reasons(domain, subject, 0)
        return
    core = core_of(predicate)
    replacing = domain.links.replacing(subject.labels)
    if is_negated(predicate):
        if isinstance(core, Frame) and core.object is not None and subject.kind == "we" and core.word != "have":
            for event, cost in events(domain, subject, core):
                yield from (x for phrase in _declined(domain, event) for x in _reasons(domain, phrase, cost))
                yield from _no_longer(domain, core.object, cost)
        elif (
            isinstance(core, Frame)
            and core.form == "passive"
            and core.object is None
            and is_plain(subject)
            and any(x.link and x.link.objects <= domain.links.animate for x in core.senses)
        ):
            yield from (x for phrase in _declined(domain, subject) for x in _reasons(domain, phrase, 0))
    elif isinstance(core, Quality) and replacing and _is_hidden(domain, core, subject.labels):
        if is_plain(subject) and (replaced := subject.within(replacing.objects)):
            yield WhyReplaced(Hop(replacing.subjects, replacing, replaced)), 0
    elif isinstance(core, Frame) and any(x.link and x.link.table and x.link.table.supersedes for x in core.senses):
        yield from _why_replaced(domain, subject, core)
    elif isinstance(core, Frame) and core.object is not None and core.object.against and subject.kind == "we":
        return
    elif isinstance(core, Frame) and core.object is not None and core.object.labels & domain.links.reasoned:
        yield from (x for event, cost in events(domain, subject, core) for x in _reasons(domain, event, cost))
    elif is_plain(subject) and _is_about_deciding(domain, core):
        yield from (
            x for event, cost in restrict(domain, sealed(subject), predicate) for x in _reasons(domain, event, cost)
        )


@rule
def reason_of_gerund(domain: Domain, frame: Frame) -> Meanings[Head]:
    """ "The reason for replacing X"."""
    if frame.form in ("ing", "state") and frame.object is not None and not frame.word:
        everyone = replace(anything(domain.links.labels), kind="we")
        yield from ((head, cost - 1) for head, cost in reason_of(domain, Clause(everyone, frame)))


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
            if new is None or new.kind == "we":
                yield WhyReplaced(successors), sense.cost
            elif is_plain(new) and (named := new.within(replacing.subjects)):
                yield WhyReplaced(both(successors, named)), sense.cost


def _dates(domain: Domain, phrase: Phrase, cost: int) -> Meanings[Head]:
    if is_plain(phrase) and phrase.kind != "pronoun":
        for scale in domain.scales_named_by("date", phrase.labels):
            yield Values(narrow(phrase.closed(), scale.labels), scale.measure), cost


@rule
def ask_when(domain: Domain, clause: Clause) -> Meanings[Head]:
    subject, predicate = clause.subject, clause.predicate
    if predicate is None:
        yield from _dates(domain, subject, 0)
        return
    core = core_of(predicate)
    if is_negated(predicate):
        return
    if isinstance(core, Quality) and subject.labels <= domain.links.reasoned and is_plain(subject):
        if not _is_hidden(domain, core, subject.labels):
            yield from (
                x for phrase, cost in restrict(domain, sealed(subject), core) for x in _dates(domain, phrase, cost + 1)
            )
    elif isinstance(core, Frame) and not (core.word or core.stranded):
        for sense in core.senses:
            yield from _when_sense(domain, subject, replace(core, senses=(sense,)), sense)


def _when_sense(domain: Domain, subject: Phrase, frame: Frame, sense: Sense) -> Meanings[Head]:
    if sense.scale is not None:
        holder = frame.object if subject.kind == "we" else None if frame.object else subject
        timed = getattr(sense.scale.measure, "type", None) in ("date", "number")
        if (
            holder is not None
            and timed
            and is_plain(holder)
            and not frame.adjuncts
            and frame.extreme in (None, "earliest")
        ):
            for scale in fitting([sense.scale], holder.labels):
                yield Values(narrow(holder.closed(), scale.labels), scale.measure), sense.cost
    elif sense.link is not None and (dated := date_of(domain, sense.link)):
        on_subject, measure = dated
        if on_subject:
            found = restrict(domain, sealed(subject), frame) if is_plain(subject) else iter(())
            if frame.object is None and subject.labels & sense.link.subjects and not (frame.adjuncts or frame.extreme):
                found = iter([(narrowed(subject, sense.link.subjects), sense.cost)] if is_plain(subject) else [])
        else:
            far = frame.object or anything(sense.link.objects)
            senses = frame.senses if frame.marked or frame.form == "passive" else without_preposition(frame)
            found = restrict(domain, far, replace(frame, senses=senses, subject=subject, object=None, marked=True))
        labels = sense.link.subjects if on_subject else sense.link.objects
        for phrase, cost in found:
            if is_plain(phrase) and phrase.labels <= labels:
                yield Values(phrase.closed(), measure), cost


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
                return _and(head, iter([(WhyReplaced(head.of), 0)]))
    return _and(head, (x for nodes in _topics(head) for x in _reasons(domain, Phrase(nodes), 0)))


@rule
def and_when(domain: Domain, head: Head) -> Meanings[Head]:
    for form in walk(head):
        if isinstance(form, Hop) and (dated := date_of(domain, form.link)):
            asked = head.of if isinstance(head, Nodes) else form
            return _and(head, iter([(Values(asked if dated[0] else form.target, dated[1]), 0)]))
    if isinstance(head, Values) and isinstance(head.measure, Stored) and head.of.labels <= domain.links.reasoned:
        return _and(head, _dates(domain, Phrase(head.of), 0))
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
                return _and(head, iter([(Nodes(Hop(link.subjects, link, head.of)), 0)]))
    return iter(())


@rule
def reason_for_stopping(domain: Domain, doer: Phrase | None, deed: Phrase) -> Meanings[Head]:
    for done, cost in _done_by(domain, doer, deed) if not deed.against else ():
        yield from _no_longer(domain, done, cost + 1)


@rule
def reason_of_kind(domain: Domain, verb: Frame, phrase: Phrase) -> Meanings[Head]:
    """ "The superseding reason for X"."""
    return reason_of_gerund(domain, replace(verb, form="ing", object=phrase, marked=True))
