"""Rules for predicates and relative clauses: auxiliaries, negation, conjunction and gaps."""

from itertools import product
from typing import Literal

from msgspec.structs import replace

from qa_engine.forms import Depth, Named, Test, either, property_of
from qa_engine.forms.names import MOST_CANDIDATES
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE, Cost
from qa_engine.planner.meanings.domain import Domain, fitting, is_plain, refund
from qa_engine.planner.meanings.qualities import either_quality
from qa_engine.planner.meanings.restriction import restrict, without_preposition
from qa_engine.planner.meanings.verbs import deep_frame, marked_by
from qa_engine.planner.phrases import (
    HAVE,
    Condition,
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
    Quality,
    Role,
    Scales,
    Tensed,
    Verb,
    core_of,
    form_of,
    is_negated,
    rule,
    with_core,
)

# The forms that each auxiliary may be followed by, and how odd each is. The odder ones are learners' English.
_FOLLOWS = {
    "be": {"ing": 0, "passive": 0, "state": 0, "noun": 0, "tensed": 1, "base": 2, "present": 2},
    "get": {"passive": 0, "state": 0, "noun": 0},
    "doing": {"ing": 0},
    "do": {"base": 0, "tensed": 0, "present": 1, "past": 1, "ing": 2, "state": 3},
    "have": {"past": 0, "tensed": 0, "base": 3, "state": 4},
    "will": {"base": 0, "tensed": 0},
    "future": {"base": 0, "tensed": 0},
    None: {"base": 0, "present": 0, "past": 0, "tensed": 0, "ing": 1, "passive": 1, "state": 1},
}


def agreement(auxiliary: str | None, condition: Condition) -> list[Cost]:
    """The cost of this auxiliary before this condition, or nothing if it cannot stand there."""
    form, core = form_of(condition), core_of(condition)
    if isinstance(core, Frame) and core.senses:
        # The graph knows the future only by a date, or by what depends on what.
        foreseen = (x.scale or (x.link and x.link.table and (x.link.table.effects or x.link.rank)) for x in core.senses)
        if auxiliary == "future" and not any(foreseen):
            return []
        if auxiliary == "be" and form == "base" and core.adjuncts and any(x.scale for x in core.senses):
            return []  # "was open in 2025" is not "was opened"
    if (auxiliary, form) == ("have", "past"):
        return [costs.PERFECT]
    if auxiliary == "do" and isinstance(core, Quality):
        return [costs.ODD_FORM]  # a value may be worded as a verb: "did it go through"
    oddness = _FOLLOWS[auxiliary].get(form)
    return [] if oddness is None else [costs.ODD_FORM.times(oddness)]


def is_reduced(condition: Condition) -> bool:
    """Whether a condition can follow a noun without "that"."""
    return form_of(condition) in ("ing", "passive", "state")


def describes_state(domain: Domain, condition: Condition) -> bool:
    """Whether a date after this condition would ask about the past, of which the graph holds only the present."""
    core = core_of(condition)
    if isinstance(core, Junction):
        return describes_state(domain, core.parts[-1])
    if isinstance(core, Quality):
        return not any(domain.links.is_place(x) or x.labels <= domain.links.reasoned for x in core.options)
    if isinstance(core, Verb):
        # What a document is about was settled when it was written. Who holds or blocks a ticket was not.
        changing = domain.links.animate
        return not any(x.link and not x.link.objects & (changing | x.link.subjects) for x in core.senses)
    return False


def asks_when(condition: Condition) -> bool:
    core = core_of(condition)
    return isinstance(core, Precedes) or (isinstance(core, Period) and not core.origin)


@rule
def present(domain: Domain) -> Meanings[bool]:
    yield True, FREE


@rule
def auxiliary(domain: Domain, kind: str, condition: Condition) -> Meanings[Condition]:
    yield from ((Tensed(condition), cost) for cost in agreement(kind, condition))


def _is_headless(phrase: Phrase) -> bool:
    return isinstance(phrase, Noun) and phrase.headless


@rule
def copula(domain: Domain, kind: str, phrase: Phrase) -> Meanings[Condition]:
    # After "be", an adjective is a predicate. As a noun it would let "were open in 2025" pass for a creation date.
    if (
        kind == "be"
        and not _is_headless(phrase)
        and not (isinstance(phrase, Name) and phrase.anaphoric and phrase.modified)
    ):
        yield Tensed(Identity(phrase)), FREE


@rule
def negative_copula(domain: Domain, kind: str, phrase: Phrase) -> Meanings[Condition]:
    if kind == "be" and not _is_headless(phrase):
        yield Tensed(Negation(Identity(replace(phrase, top=None)))), FREE


@rule
def negated(domain: Domain, condition: Condition) -> Meanings[Condition]:
    if not is_negated(condition):
        yield Negation(condition), FREE


@rule
def deep_predicate(domain: Domain, depth: Depth, condition: Condition) -> Meanings[Condition]:
    core = core_of(condition)
    if isinstance(core, Frame):
        yield from ((with_core(condition, frame), cost) for frame, cost in deep_frame(domain, core, depth))


@rule
def ever_predicate(domain: Domain, condition: Condition) -> Meanings[Condition]:
    core = core_of(condition)
    if isinstance(core, Frame):
        yield with_core(condition, replace(core, ever=True)), FREE


@rule
def joint_predicate(domain: Domain, condition: Condition) -> Meanings[Condition]:
    core = core_of(condition)
    if isinstance(core, Frame):
        yield with_core(condition, replace(core, jointly=True)), FREE


@rule
def having(domain: Domain, form: str, determiner: str | None, trait: Condition) -> Meanings[Condition]:
    if (
        determiner in ("the", "each")
        and isinstance(trait, Quality)
        and any(type(x) is Test and x.operator == "present" for x in trait.options)
    ):
        return  # "in the office" and "in each office" say more than that one has an office
    if determiner == "no":
        trait = Negation(trait)
    yield Tensed(trait) if form == "tensed" else trait, FREE


@rule
def lacking(domain: Domain, phrase: Phrase) -> Meanings[Condition]:
    if not (isinstance(phrase, Role) and phrase.definite):  # "without the manager" leaves one out
        yield Negation(replace(HAVE, object=phrase)), FREE


@rule
def has_property(domain: Domain, scales: Scales) -> Meanings[Condition]:
    names = [(x.labels, property_of(x.measure)) for x in fitting(scales, domain.links.labels)]
    yield Quality(tuple(Test(labels, name, "present") for labels, name in names if name)), costs.HAS_PROPERTY


@rule
def lacking_property(domain: Domain, scales: Scales) -> Meanings[Condition]:
    yield from ((Negation(present), cost) for present, cost in has_property(domain, scales))


@rule
def excepting(domain: Domain, phrase: Phrase) -> Meanings[Condition]:
    yield Negation(Identity(phrase)), FREE


@rule
def excepting_both(domain: Domain, first: Phrase, second: Phrase) -> Meanings[Condition]:
    if is_plain(first) and is_plain(second):
        yield Negation(Identity(Noun(either([first.closed(), second.closed()])))), costs.MORE_SPECIFIC


def _sharing(first: Condition, second: Condition) -> Condition:
    """In "owns or works on Atlas", the first verb has the second's object."""
    one, two = core_of(first), core_of(second)
    if not (isinstance(one, Frame) and isinstance(two, Frame)) or one.object or one.subject or one.adjuncts:
        return first
    if two.object is None or (one.form in ("passive", "state") and not one.marked and one.form != two.form):
        return first
    senses = one.senses if one.marked else marked_by(one, two.preposition) + without_preposition(one)
    return with_core(first, replace(one, senses=senses, object=two.object, marked=True)) if senses else first


def _joined(
    firsts: Meanings[Condition], seconds: Meanings[Condition], joiner: Literal["and", "or"]
) -> Meanings[Condition]:
    for (one, cost), (two, extra) in product(firsts, seconds):
        yield Junction((one, two), joiner), cost + extra


@rule
def gapped_either(
    domain: Domain, kind: str | None, subject: Phrase, first: Condition, second: Condition
) -> Meanings[Condition]:
    return _joined(gapped_clause(domain, kind, subject, first), gapped_clause(domain, kind, subject, second), "or")


@rule
def gapped_both(
    domain: Domain, kind: str | None, subject: Phrase, first: Condition, second: Condition
) -> Meanings[Condition]:
    return _joined(gapped_clause(domain, kind, subject, first), gapped_clause(domain, kind, subject, second), "and")


@rule
def gapped_but(
    domain: Domain, kind: str | None, subject: Phrase, first: Condition, second: Condition
) -> Meanings[Condition]:
    """The second half has an auxiliary of its own: "does Ada work on but does not own"."""
    return _joined(gapped_clause(domain, kind, subject, first), gapped_clause(domain, None, subject, second), "and")


@rule
def all_of(domain: Domain, first: Condition, second: Condition) -> Meanings[Condition]:
    first = _sharing(first, second)
    if not (isinstance(first, Junction) and first.joiner == "or") and form_of(second) != "noun":
        yield Junction((*(first.parts if isinstance(first, Junction) else (first,)), second), "and"), FREE


@rule
def any_of(domain: Domain, first: Condition, second: Condition) -> Meanings[Condition]:
    if isinstance(first, Junction) and first.joiner == "and":
        return
    first = _sharing(first, second)
    if isinstance(first, Quality) and isinstance(second, Quality) and any(either_quality(domain, first, second)):
        return
    if is_negated(first) and not is_negated(second) and form_of(second) != "tensed":
        # "Is not blocked or assigned" denies both.
        yield Junction((first, Negation(second)), "and"), costs.ODD_NEGATION
    else:
        yield Junction((*(first.parts if isinstance(first, Junction) else (first,)), second), "or"), FREE


@rule
def none_of(domain: Domain, first: Condition, second: Condition) -> Meanings[Condition]:
    yield Negation(Junction((_sharing(first, second), second), "or")), FREE


@rule
def none_of_these(domain: Domain, kind: str, first: Condition, second: Condition) -> Meanings[Condition]:
    """ "Has neither written a page nor made a decision"."""
    for denied, _ in none_of(domain, first, second):
        yield from auxiliary(domain, kind, denied)


@rule
def afterthought(domain: Domain, first: Condition, second: Condition) -> Meanings[Condition]:
    """A modifier of the subject that comes after the predicate: "who knows Kafka in Berlin"."""
    if not is_reduced(second) or (asks_when(second) and describes_state(domain, first)):
        return
    core = core_of(first)
    if (
        isinstance(core, Frame)
        and core.object is None
        and not core.adjuncts
        and isinstance(second, Frame)
        and second.word == "by"
    ):
        return
    yield Junction((first, second), "and"), costs.FAR_ATTACHMENT


@rule
def extraposed(domain: Domain, first: Condition, relative: Condition) -> Meanings[Condition]:
    yield Junction((first, relative), "and"), costs.FAR_ATTACHMENT


@rule
def gapped_afterthought(domain: Domain, gapped: Condition, second: Condition) -> Meanings[Condition]:
    return afterthought(domain, gapped, second)


@rule
def gapped_clause(domain: Domain, kind: str | None, subject: Phrase, predicate: Condition) -> Meanings[Condition]:
    core = core_of(predicate)
    if isinstance(core, Frame) and core.subject is None and (core.object is None or core.stranded is not None):
        for cost in agreement(kind, predicate):
            yield with_core(predicate, replace(core, subject=subject, inverted=kind is not None)), cost


@rule
def inverted_clause(domain: Domain, kind: str | None, verb: Frame, subject: Phrase) -> Meanings[Condition]:
    """ "Which documents has written Ada". Where both ends can be of one kind, the order would be a guess."""
    senses = tuple(x for x in verb.senses if x.link and (verb.marked or not x.link.subjects & x.link.objects))
    if senses and verb.object is None and isinstance(verb, Verb) and (subject.is_name or subject.is_noun):
        gapped = gapped_clause(domain, kind, subject, replace(verb, senses=senses))
        yield from (
            (replace(x, inverted=True, verb_first=True), cost + costs.INVERTED)
            for x, cost in gapped
            if isinstance(x, Verb)
        )


@rule
def plain_relative(domain: Domain, gapped: Condition) -> Meanings[Condition]:
    core = core_of(gapped)
    if not is_inverted(gapped) or (isinstance(core, Verb) and core.verb_first):
        yield gapped, FREE


@rule
def called(domain: Domain, name: Phrase) -> Meanings[Condition]:
    if isinstance(name.set, Named) and len(name.set.nodes) <= MOST_CANDIDATES:
        yield Quality((replace(name.set, together=True),)), costs.NO_LINKING_WORD + refund(name, 1)


def is_inverted(condition: Condition) -> bool:
    core = core_of(condition)
    return is_inverted(core.parts[0]) if isinstance(core, Junction) else isinstance(core, Frame) and core.inverted


@rule
def negative_gapped_clause(
    domain: Domain, kind: str, _: bool, subject: Phrase, predicate: Condition
) -> Meanings[Condition]:
    return gapped_clause(domain, kind, subject, Negation(predicate))


@rule
def subject_relative(domain: Domain, predicate: Condition) -> Meanings[Condition]:
    yield from ((predicate, cost) for cost in agreement(None, predicate))


@rule
def without_doing(domain: Domain, frame: Frame) -> Meanings[Condition]:
    if frame.form in ("ing", "past") and frame.object is not None:
        yield Negation(replace(frame, form="ing")), FREE


@rule
def gapped_without(domain: Domain, gapped: Condition, frame: Frame) -> Meanings[Condition]:
    """ "Does Ada work on without owning them"."""
    if isinstance(core := core_of(gapped), Frame) and frame.form == "ing" and frame.object is None:
        yield Junction((gapped, Negation(replace(frame, subject=core.subject))), "and"), FREE


@rule
def not_having(domain: Domain, form: str, trait: Condition) -> Meanings[Condition]:
    return having(domain, form, "no", trait)


@rule
def has_not(domain: Domain, have: Frame, phrase: Phrase) -> Meanings[Condition]:
    """ "Has not an owner"."""
    if isinstance(have, Have):
        yield Negation(replace(have, object=phrase)), costs.ODD_NEGATION


@rule
def caused_by_us(domain: Domain, negated: bool | None, state: Quality) -> Meanings[Condition]:
    """ "Which projects did we shelve?" asks which are shelved."""
    if not any(map(domain.links.is_place, state.options)):
        yield Tensed(Negation(state) if negated else state), costs.CAUSED


@rule
def without_being(domain: Domain, kind: str, condition: Condition) -> Meanings[Condition]:
    if kind == "be" and is_reduced(condition):
        yield from negated(domain, condition)


@rule
def gapped_alike(domain: Domain, gapped: Condition, subject: Phrase) -> Meanings[Condition]:
    """ "Does Ada work on that Bo does too"."""
    if isinstance(core := core_of(gapped), Frame) and core.subject and subject.is_name and not is_negated(gapped):
        yield Junction((gapped, replace(core, subject=subject)), "and"), FREE


@rule
def gapped_unlike(domain: Domain, gapped: Condition, subject: Phrase) -> Meanings[Condition]:
    """ "Does Ada work on that Bo doesn't"."""
    for alike, cost in gapped_alike(domain, gapped, subject):
        yield from [(Junction((gapped, Negation(alike.parts[1])), "and"), cost)] if isinstance(alike, Junction) else []


@rule
def rather_than(domain: Domain, condition: Condition, other: Quality) -> Meanings[Condition]:
    """ "Were adopted rather than rejected"."""
    yield Junction((condition, Negation(other)), "and"), FREE


@rule
def had_one_so(domain: Domain, have: Frame, thing: Phrase, state: Quality) -> Meanings[Condition]:
    """ "Has had a decision of theirs rejected"."""
    for described, cost in restrict(domain, thing, state) if isinstance(have, Have) and thing.is_noun else ():
        yield replace(have, object=described), cost
