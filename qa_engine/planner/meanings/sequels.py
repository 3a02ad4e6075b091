"""Rules for what follows a question and changes what it asks: "and if so, who?", "going by launch date"."""

from msgspec.structs import replace

from qa_engine.forms import (
    Arithmetic,
    Best,
    Compare,
    Count,
    CountsByValue,
    Difference,
    Every,
    Head,
    Hop,
    Named,
    Narrowed,
    Nodes,
    Not,
    Or,
    Own,
    Referent,
    Set,
    Several,
    Share,
    Stored,
    Strength,
    Summary,
    Tally,
    Test,
    Total,
    Unknown,
    Values,
    Whether,
    conjuncts,
    far_ends,
    narrow,
    nodes_of,
    properties_of,
    property_of,
    rewrite,
    span_of,
    walk,
    with_part,
)
from qa_engine.forms.algebra import F
from qa_engine.planner import costs
from qa_engine.planner.costs import FREE
from qa_engine.planner.meanings.domain import Domain, fitting, is_plain, sealed
from qa_engine.planner.meanings.reasons import and_when, and_why
from qa_engine.planner.meanings.requirements import is_particular, required
from qa_engine.planner.meanings.restriction import restrict
from qa_engine.planner.phrases import (
    HAVE,
    Identity,
    Meanings,
    Noun,
    Phrase,
    Pronoun,
    Quality,
    Scales,
    plus,
    ranked_hop,
    rule,
)


def asked_after(domain: Domain, head: Head) -> Nodes | None:
    """The nodes that would make the answer to a yes/no question yes."""
    if isinstance(head, Count | Nodes):
        return Nodes(head.of)
    if not isinstance(head, Whether) or (head.every and isinstance(head.subject, Or)):
        return None
    if not isinstance(head.subject, Named | Narrowed | Unknown | Referent):
        return Nodes(head.of)
    own = span_of(head.subject)
    claims = [
        x for x in conjuncts(head.of) if not isinstance(x, Referent | Narrowed) and (own is None or span_of(x) != own)
    ]
    for part in claims if len(claims) == 1 else ():
        if isinstance(part, Hop) and not isinstance(part.target, Named | Unknown):
            return Nodes(far_ends(part, head.subject))
        hidden = (domain.links.schema.labels[label].hidden for label in part.labels)
        if (
            isinstance(part, Test)
            and part.operator == "in"
            and any((x.get(part.property),) == part.value for x in hidden)
            and (link := domain.links.replacing(part.labels))
        ):
            return Nodes(Hop(link.subjects, link, head.subject))
    return None


@rule
def if_so_which(domain: Domain, head: Head, word: str = "who") -> Meanings[Head]:
    # "Has anybody written a runbook, and which one?" does not ask who.
    if (
        word == "what"
        and isinstance(head, Whether)
        and head.subject == Every(domain.links.animate)
        and isinstance(hop := head.of, Hop)
        and not isinstance(hop.target, Named | Unknown)
    ):
        yield (
            Nodes(far_ends(hop, Every(hop.labels))),
            costs.MORE_SPECIFIC,
        )
        return
    if nodes := asked_after(domain, head):
        yield Several((head, nodes)) if isinstance(head, Count) else nodes, costs.MORE_SPECIFIC


@rule
def which_are_they(domain: Domain, head: Head, word: str) -> Meanings[Head]:
    yield from ((nodes, costs.BARE_WHICH) for nodes, _ in if_so_which(domain, head, word))


@rule
def listed_instead(domain: Domain, head: Head, word: str = "") -> Meanings[Head]:
    """ "How many tickets are open? Just list them." """
    if nodes := Nodes(head.of) if isinstance(head, Values | Total | CountsByValue) else asked_after(domain, head):
        yield nodes, costs.MORE_SPECIFIC


@rule
def counted_instead(domain: Domain, head: Head) -> Meanings[Head]:
    if nodes := asked_after(domain, head):
        yield Count(nodes.of), costs.MORE_SPECIFIC


@rule
def which_to_show(domain: Domain, head: Head) -> Meanings[Head]:
    """ "Are there any runbooks that I could read?" wants more than a yes."""
    if isinstance(head, Whether):
        yield from ((nodes, costs.MORE_SPECIFIC) for nodes, _ in if_so_which(domain, head))


@rule
def if_so_when(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(head, Whether):
        for part in conjuncts(head.of):
            # A status such as "resolved" may have a date of the same name.
            if isinstance(part, Test) and part.operator == "in":
                measure = domain.stored(part.labels, str(part.value[0]))
                yield from [(Values(head.of, measure), FREE)] if measure.type == "date" else []
        yield from (
            (both_asked.heads[-1], costs.IMPLIED_DATE)
            for both_asked, _ in and_when(domain, Nodes(head.of))
            if isinstance(both_asked, Several)
        )


@rule
def if_so_why(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(head, Whether):
        nodes = asked_after(domain, head) or Nodes(head.of)
        yield from ((x.heads[-1], FREE) for x, _ in and_why(domain, nodes) if isinstance(x, Several))


def referring_to(nodes: Set, form: F) -> F | None:
    """A question or a description with `nodes` in place of its pronoun, if it has one that they fit."""
    pronouns = [x for x in walk(form) if isinstance(x, Referent)]
    if not pronouns or not all(pronoun.labels & nodes.labels for pronoun in pronouns):
        return None
    # After "KLN-2 has a blocker", "its blocker" is that one, and not that one's.
    links = {x.link for x in conjuncts(nodes) if isinstance(x, Hop)}
    if any(
        isinstance(x, Hop) and x.link in links and type(x.target) is Referent and not x.target.pointed
        for x in walk(form)
    ):
        return None
    return rewrite(form, lambda x: narrow(nodes, x.labels) if isinstance(x, Referent) else x)


@rule
def topic_first(domain: Domain, topic: Phrase, head: Head) -> Meanings[Head]:
    """ "The replica lag ticket, who is on it?" """
    if topic.plural and any(isinstance(x, Referent) and x.singular for x in walk(head)):
        return
    is_vague = isinstance(topic, Pronoun) and not (topic.modified and (topic.plural or topic.whole))
    if (
        is_plain(topic)
        and not is_vague
        and not _is_sooner_its_subject(domain, topic, head)
        and (whole := referring_to(topic.closed(), head))
    ):
        yield whole, costs.TOPIC_FIRST


def _is_sooner_its_subject(domain: Domain, topic: Phrase, head: Head) -> bool:
    """After "Ada has a manager", "she" is Ada."""
    people = domain.links.personal
    is_of_a_person = any(
        isinstance(x, Hop) and type(x.target) is Named and x.target.labels <= people for x in conjuncts(topic.set)
    )
    is_he = any(isinstance(x, Referent) and x.singular and x.labels <= people and not x.pointed for x in walk(head))
    return is_he and is_of_a_person and not topic.modified


def _answers_both(first: Head, second: Head) -> bool:
    """ "Was it rejected? What is its status?" """
    if not (isinstance(first, Whether) and isinstance(second, Values) and second.of == first.subject):
        return False
    return property_of(second.measure) in {property_of(claim) for claim in conjuncts(first.of)} - {None}


@rule
def two_questions(domain: Domain, first: Head, second: Head) -> Meanings[Head]:
    heads = first.heads if isinstance(first, Several) else (first,)
    if (isinstance(second, Summary) and second.bare) or (isinstance(first, Nodes) and isinstance(first.of, Named)):
        return
    if _answers_both(first, second):
        yield second, FREE
    asked = asked_after(domain, first)
    if asked and (whole := referring_to(asked.of, second)) and isinstance(first, Whether | Nodes):
        yield (
            (whole, costs.SECOND_ASKING)
            if isinstance(first, Whether)
            else (Several((first, whole)), costs.TWO_QUESTIONS + costs.SECOND_ASKING)
        )
    # In "the owners and the status of Atlas", the first is no question of its own.
    named = [any(isinstance(form, Named | Unknown) for form in walk(head)) for head in (first, second)]
    only_names = isinstance(second, Nodes) and not any(isinstance(form, Hop | Test | Every) for form in walk(second))
    worked_out = isinstance(first, Arithmetic) or isinstance(second, Arithmetic)
    if not (isinstance(second, Several) or only_names or worked_out) and named[0] == named[1]:
        yield Several((*heads, second)), costs.TWO_QUESTIONS


@rule
def either_claim(domain: Domain, first: Head, second: Head) -> Meanings[Head]:
    """ "Is it still current, or was it replaced?" asks which."""
    if isinstance(first, Whether) and isinstance(second, Whether) and first.subject == second.subject:
        claims = (x for head in (first, second) for x in conjuncts(head.of) if x not in conjuncts(head.subject))
        names = {name for claim in claims for name in properties_of(claim)}
        if len(names) == 1 and (name := names.pop()):
            yield Values(first.subject, domain.stored(first.subject.labels, name)), FREE


@rule
def restated(domain: Domain, first: Head, second: Head) -> Meanings[Head]:
    """ "How big is it, as in how many people are on it?" The second asking is the more exact."""
    named = [{form.span for form in walk(head) if isinstance(form, Named | Unknown)} for head in (first, second)]
    if (asked := asked_after(domain, first)) and (whole := referring_to(asked.of, second)):
        if not isinstance(first, Nodes) or not isinstance(whole, Nodes) or whole.of.labels & first.of.labels:
            yield whole, costs.SECOND_ASKING + costs.TOPIC_FIRST
    elif isinstance(second, Whether) and not isinstance(first, Whether):
        return
    elif (named[1] or not named[0]) and not (isinstance(second, Summary) and second.bare):
        yield second, costs.SECOND_ASKING


@rule
def if_so_question(domain: Domain, first: Head, second: Head) -> Meanings[Head]:
    if isinstance(first, Whether):
        yield from plus(costs.MORE_SPECIFIC, restated(domain, first, second))


@rule
def only_the_top(domain: Domain, head: Head) -> Meanings[Head]:
    if isinstance(head, Nodes) and isinstance(head.of, Best) and isinstance(head.of.measure, Strength):
        yield head, FREE
    elif isinstance(head, Nodes) and (hop := ranked_hop(head.of)):
        yield Nodes(Best(head.of.labels, head.of, Strength(hop), True)), costs.MORE_SPECIFIC


@rule
def asked_again(domain: Domain, first: Head, second: Head) -> Meanings[Head]:
    """The same thing asked twice, once perhaps as yes or no."""
    asked = [asked_after(domain, head) or head for head in (first, second)]
    if asked[0] == asked[1]:
        yield first if isinstance(first, Count) else second if isinstance(second, Count) else asked[0], FREE


@rule
def measured_by(domain: Domain, head: Head, respect: Phrase | Scales) -> Meanings[Head]:
    """ "..., going by launch date" names the measure that a question has already, or one of the same type."""
    ranked = {x.measure for x in walk(head) if isinstance(x, Best | Compare | Values)}
    if not isinstance(respect, tuple):
        counted = [x.hop.target for x in ranked if isinstance(x, Tally)] + [
            x.of for x in walk(head) if type(x) is Count
        ]
        said = set(conjuncts(respect.set))
        if respect.is_noun and any(x.labels & respect.labels and said <= set(conjuncts(x)) for x in counted):
            yield head, costs.IDLE_WORD
    elif any(x.measure in ranked or (isinstance(head, Difference) and type(x.measure) is Tally) for x in respect):
        yield head, costs.IDLE_WORD
    else:
        yield from _with_measure(head, respect)


def _with_measure(head: Head, scales: Scales) -> Meanings[Head]:
    match [x for x in walk(head) if isinstance(x, Best | Compare)]:
        case [Best(measure=Stored() as old) | Compare(measure=Stored() as old, bound=Named()) as ranked]:
            for scale in (x for x in fitting(scales, ranked.labels) if ranked.labels <= x.labels):
                if isinstance(scale.measure, Stored) and scale.measure.type == old.type:
                    yield with_part(head, ranked, replace(ranked, measure=scale.measure)), costs.SEQUEL


@rule
def within_topic(domain: Domain, topic: Phrase, head: Head) -> Meanings[Head]:
    """ "With respect to Atlas, list the open tickets", where the question names nothing itself."""
    forms, asked = walk(head), nodes_of(head)
    if isinstance(head, Share | Difference) and topic.is_name and not any(isinstance(x, Named) for x in forms):
        yield from required(domain, head, Identity(topic))
    if asked is None or any(isinstance(x, Referent) for x in forms):
        return
    if topic.is_name:
        if isinstance(head, Nodes | Count | Values) and not any(isinstance(x, Named | Unknown) for x in forms):
            yield from plus(costs.TOPIC_FIRST, _within_name(domain, topic, head))
    elif is_plain(topic) and asked.labels & topic.labels and conjuncts(topic.closed()) and not is_particular(asked):
        # "Take the open tickets on Bellows. Which is the oldest?"
        yield from required(domain, head, Identity(sealed(topic)))


def _within_name(domain: Domain, topic: Phrase, head: Nodes | Count | Values) -> Meanings[Head]:
    forms = walk(head)
    open_ends = {x.target for x in forms if isinstance(x, Hop) and not conjuncts(x.target)}
    whole = head.of.of if isinstance(head.of, Best) else head.of
    if isinstance(whole, Own):
        if owner := topic.within(whole.link.subjects):
            yield replace(head, of=Hop(whole.labels, whole.link.inverse, owner)), FREE
    elif len(open_ends) <= 1 and not any(isinstance(x, Not | Tally) for x in forms):
        part = open_ends.pop() if open_ends else whole
        if part is not whole and (named := topic.within(part.labels)):
            yield with_part(head, part, named), FREE
            return
        for phrase, cost in restrict(domain, Noun(part), replace(HAVE, subject=topic)):
            yield with_part(head, part, phrase.closed()), cost


@rule
def within_quality(domain: Domain, quality: Quality, head: Head) -> Meanings[Head]:
    """ "This is about the Oslo office. Who is the newest person?" """
    if all(map(domain.links.is_place, quality.options)):
        yield from required(domain, head, quality)


@rule
def within_place(domain: Domain, topic: Phrase, head: Head) -> Meanings[Head]:
    """ "On Bellows, are there more open tickets than resolved ones?" """
    if topic.is_name:
        yield from plus(costs.FRONTED, within_topic(domain, topic, head))
