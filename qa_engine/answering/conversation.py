"""A conversation's state, and who "I" is. The caller carries the context from one question to the next."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Any

import msgspec
from msgspec.structs import replace

from qa_engine.answer import Answer
from qa_engine.answering.choosing import MOST_CHOICES, Verdict
from qa_engine.answering.setting import Setting
from qa_engine.errors import InputError
from qa_engine.forms import Labels, Named, Nodes, Not, Span, Summary, span_of, walk
from qa_engine.forms.links import Links
from qa_engine.forms.names import ID_MARK, Candidate
from qa_engine.naming import name_key, words_of
from qa_engine.planner.planner import Plan
from qa_engine.planner.pronouns import Referents
from qa_engine.query.rows import MOST_MEMBERS

MOST_ITEMS = MOST_MEMBERS
LONGEST_QUESTION = 5000
LONGEST_FORM = 10_000
MOST_RECALLED = 6
MOST_TO_CHOOSE_FROM = 4
FIRST_PERSON = frozenset(["i", "me", "my", "myself", "im", "ive"])
THIRD_PERSON = frozenset(
    ["it", "its", "he", "she", "him", "her", "his", "they", "them", "their", "those", "these", "this", "that"]
)
Text = Annotated[str, msgspec.Meta(max_length=LONGEST_QUESTION)]
Texts = Annotated[list[Text], msgspec.Meta(max_length=MOST_ITEMS)]
Written = Annotated[str, msgspec.Meta(max_length=LONGEST_FORM)]


class Mention(msgspec.Struct):
    """Where a name stands in the question. One that no node has is without an id."""

    id: Text
    start: Annotated[int, msgspec.Meta(ge=0)]
    end: Annotated[int, msgspec.Meta(ge=0)]


class Context(msgspec.Struct, omit_defaults=True):
    """A whole question is kept as its words. Once follow-ups have changed it, it is kept as a logical form."""

    question: Text
    names: Annotated[list[Mention], msgspec.Meta(max_length=MOST_ITEMS)] = []
    items: Texts = []
    choices: Texts = []
    followed: bool = False  # the answer depended on an earlier context
    group: Texts = []  # what "they" stands for in `question`
    table: bool = False  # the grammar of tables read `question`
    forms: Annotated[list[Written], msgspec.Meta(max_length=MOST_CHOICES)] = []  # one for each of `choices`, if several
    added: Written = ""  # what the latest narrowing demanded
    asked_aside: bool = False  # that narrowing was only a question in passing: "anyone in Oslo?"
    rivals: Texts = []  # the namesakes or items from which one was picked
    compared: Texts = []  # the nodes that the question has been asked of
    subject: Written = ""  # what "location?" was asked of
    faded: bool = False  # the latest reply neither said the names nor pointed at them
    recalled: Texts = []  # earlier names, for a pronoun that nothing nearer fits


def carried(context: Context) -> dict[str, Any]:
    fields: dict[str, Any] = msgspec.to_builtins(context)
    return fields


def read_context(given: dict[str, Any] | None) -> Context | None:
    try:
        return msgspec.convert(given, Context) if given else None
    except msgspec.ValidationError as error:
        raise InputError(f"The context is not that of an earlier answer: {error}.") from None


def borrowed_names(plan: Plan) -> set[Span]:
    """The words of a question that some reading takes for nodes which the question does not name."""
    said = {plan.lattice.span(found.stretch) for found in plan.names}
    spans = {x.span for head in plan.costs for x in walk(head) if isinstance(x, Named)} - said
    return {span for span in spans if FIRST_PERSON.isdisjoint(words_of(plan.lattice.question[slice(*span)]))}


def choices_of(answer: Answer) -> list[str]:
    can_be_carried = all(len(x) <= LONGEST_QUESTION for x in answer.suggestions)
    return list(answer.suggestions) if answer.status in ("ambiguous", "no_evidence") and can_be_carried else []


def context_after(plan: Plan, verdict: Verdict, answer: Answer, is_table: bool) -> Context:
    context = Context(plan.lattice.question, choices=choices_of(answer), table=is_table)
    context.items = (answer.context or {}).get("items", [])  # the rows of a table
    if len(verdict.outcomes) != 1:
        return context
    [outcome] = verdict.outcomes
    left_out = {span_of(x.of) for x in walk(outcome.head) if isinstance(x, Not)}
    meant = sorted((span, x[0].id) for span, x in outcome.meant.items() if len(x) == 1 and span not in left_out)
    context.names = [Mention(key, *span) for span, key in meant]
    parts = outcome.result.parts or [outcome.result]
    results = parts if {type(x.head) for x in parts} in ({Summary}, {Nodes}) else parts[:1]
    items = dict.fromkeys(node.id for x in results for node in x.members or (row.node for row in x.rows) if node)
    # "They" must not stand for only some of them.
    context.items = list(items) if len(items) <= MOST_ITEMS else []
    return context


@contextmanager
def referring(setting: Setting, meant: Referents) -> Iterator[None]:
    """For a while, pronouns stand for these. "I" stays who it is."""
    known = setting.referents
    setting.referents = {**meant, "me": known["me"]} if "me" in known else meant
    try:
        yield
    finally:
        setting.referents = known


def referents(setting: Setting, question: str, asker: str | None, context: Context | None) -> Referents:
    found: dict[str, Sequence[Sequence[Candidate]]] = {}
    if asker and FIRST_PERSON.intersection(words_of(question)):
        found["me"] = [[_asker(setting, asker)]]
    if context:
        found |= _brought_up(setting, context, words_of(question))
    return found


def referents_again(setting: Setting, question: str, asker: str | None, context: Context) -> Referents:
    """For the context's own question."""
    found = dict(referents(setting, question, asker, replace(context, items=[], recalled=[])))
    return found | {"they": [setting.index.by_id(context.group)]} if context.group else found


def _brought_up(setting: Setting, context: Context, words: Sequence[str]) -> Referents:
    """What pronouns can stand for: the last question's names, its items, and an item that is the only of its kind."""
    links, ids = setting.links, [name.id for name in context.names if name.id]
    found = {x.node.id: x for x in setting.index.by_id(list(dict.fromkeys([*ids, *context.items, *context.recalled])))}
    items = [found[key] for key in context.items if key in found]
    kinds = Counter(x.node.label for x in items)
    alone = (x.node.id for x in items if kinds[x.node.label] == 1)
    singles = [found[key] for key in dict.fromkeys([*ids, *alone]) if key in found]
    # Failing those, it is one of a few items, and the answer asks which; or it was named earlier.
    ranks = [
        singles,
        items if len(items) <= MOST_TO_CHOOSE_FROM else [],
        [found[x] for x in context.recalled if x in found],
    ]
    return {
        "he": _nearest(ranks, links.personal),
        "it": _nearest(ranks, links.labels - links.personal),
        "they": [*_they(singles, items, links, words), *_named_together([found[x] for x in ids if x in found], items)],
    }


def _nearest(ranks: list[list[Candidate]], labels: Labels) -> list[list[Candidate]]:
    return next(filter(None, ([[x] for x in rank if x.node.label in labels] for rank in ranks)), [])


def _they(
    singles: list[Candidate], items: list[Candidate], links: Links, words: Sequence[str]
) -> list[list[Candidate]]:
    animate = [[x] for x in singles if x.node.label in links.animate]
    are_things = not any(x.node.label in links.animate for x in items)
    if len(items) > 1:
        # After "what does Bo work on?", "their manager" may be Bo's.
        return [items, *animate] if are_things and "their" in words else [items]
    return [*animate, items] if items and are_things else animate


def _named_together(named: list[Candidate], items: list[Candidate]) -> list[list[Candidate]]:
    """After "who owns Tongs and Bellows?", "them" may be those two."""
    labels = {x.node.label for x in named}
    is_a_group = len(set(named)) > 1 and len(labels) == 1 and labels.isdisjoint(x.node.label for x in items)
    return [list(dict.fromkeys(named))] if is_a_group else []


def _asker(setting: Setting, asker: str) -> Candidate:
    found = setting.index.by_key([name_key(asker)], [asker])
    candidates = found.get(ID_MARK + asker) or found.get(name_key(asker))
    if not candidates and (words := words_of(asker)):
        [candidates] = setting.index.by_all_words([words], MOST_ITEMS)
    links = setting.links
    animate = [x for x in candidates or () if x.node.label in (links.animate or links.labels)]
    people = [x for x in animate if x.node.label in links.personal] or animate
    if len(people) != 1:
        problem = (
            f"{len(people)} people have that name; give the whole name or the id" if people else "nobody has that name"
        )
        raise InputError(f"The asker is given as {asker!r}, but in tenant {setting.tenant.name!r} {problem}.")
    return people[0]
