"""A conversation's state, and who "I" is. The caller carries the context from one question to the next."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import msgspec

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import Verdict
from qa_engine.answering.setting import Setting
from qa_engine.errors import InputError
from qa_engine.forms import Named, Span, walk
from qa_engine.forms.links import Links
from qa_engine.forms.names import ID_MARK, Candidate
from qa_engine.naming import name_key, words_of
from qa_engine.planner.planner import Plan
from qa_engine.planner.pronouns import Referents
from qa_engine.query.rows import MOST_MEMBERS

MOST_ITEMS = MOST_MEMBERS
LONGEST_QUESTION = 5000
FIRST_PERSON = frozenset(["i", "me", "my", "myself", "im", "ive"])
THIRD_PERSON = frozenset(
    ["it", "its", "he", "she", "him", "her", "his", "they", "them", "their", "those", "these", "this", "that"]
)
_POSSESSIVES = ("its", "his", "her", "their")
Text = Annotated[str, msgspec.Meta(max_length=LONGEST_QUESTION)]
Texts = Annotated[list[Text], msgspec.Meta(max_length=MOST_ITEMS)]


class Mention(msgspec.Struct):
    """Where a name stands in the question. One that no node has is without an id."""

    id: Text
    start: Annotated[int, msgspec.Meta(ge=0)]
    end: Annotated[int, msgspec.Meta(ge=0)]


class Context(msgspec.Struct, omit_defaults=True):
    question: Text  # the last one in full, with all that follow-ups have changed in it
    names: Annotated[list[Mention], msgspec.Meta(max_length=MOST_ITEMS)] = []
    items: Texts = []
    choices: Texts = []
    followed: bool = False  # the answer depended on an earlier context
    group: Texts = []  # what "they" stands for in `question`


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


def context_after(plan: Plan, verdict: Verdict, choices: Sequence[str], followed: bool) -> Context:
    context = Context(plan.lattice.question, choices=list(choices), followed=followed)
    context.names = [Mention("", *name.span) for name in verdict.unknown]
    if len(verdict.outcomes) != 1:
        return context
    [outcome], borrowed = verdict.outcomes, borrowed_names(plan)
    singles = {span: nodes[0] for span, nodes in outcome.meant.items() if len(nodes) == 1}
    context.question, context.names = _spelt_out(context.question, singles, borrowed)
    context.group = [x.id for span, nodes in outcome.meant.items() if span in borrowed and nodes[1:] for x in nodes]
    result = outcome.result.parts[0] if outcome.result.parts else outcome.result
    items = dict.fromkeys(node.id for node in result.members or (row.node for row in result.rows) if node)
    # "They" must not stand for only some of them.
    context.items = list(items) if len(items) <= MOST_ITEMS else []
    del context.group[MOST_ITEMS:]
    return context


def _spelt_out(question: str, names: Mapping[Span, EvidenceNode], pronouns: set[Span]) -> tuple[str, list[Mention]]:
    """With an id for each pronoun, so that the question means the same whatever is said later."""
    text, mentions, done = "", [], 0
    for (start, end), node in sorted(names.items()):
        word, ending = question[start:end], ""
        if (start, end) in pronouns and word.split()[0].lower() in THIRD_PERSON:
            is_possessive = word.lower() in _POSSESSIVES and question[end:].strip(" ?.!")
            word, ending = as_typed(node.id), "'s" if is_possessive else ""
        text += question[done:start]
        mentions.append(Mention(node.id, len(text), len(text) + len(word)))
        text, done = text + word + ending, end
    return text + question[done:], mentions


def as_typed(node_id: str) -> str:
    """A bare word is taken for an id only in quotes."""
    return f"“{node_id}”" if re.search(r"\s|^\w+$", node_id) else node_id


def referents(
    setting: Setting, question: str, asker: str | None, context: Context | None, again: bool = False
) -> Referents:
    """With `again`, the question is the context's own, as a follow-up has changed it."""
    found: dict[str, Sequence[Sequence[Candidate]]] = {}
    if asker and FIRST_PERSON.intersection(words_of(question)):
        found["me"] = [[_asker(setting, asker)]]
    if context:
        found |= _brought_up(setting, context)
    if context and again and context.group:
        found["they"] = [setting.index.by_id(context.group)]
    return found


def _brought_up(setting: Setting, context: Context) -> Referents:
    """What pronouns can stand for: the last question's names, its items, and an item that is the only of its kind."""
    links, ids = setting.links, [name.id for name in context.names if name.id]
    found = {x.node.id: x for x in setting.index.by_id(list(dict.fromkeys([*ids, *context.items])))}
    items = [found[key] for key in context.items if key in found]
    kinds = Counter(x.node.label for x in items)
    alone = (x.node.id for x in items if kinds[x.node.label] == 1)
    singles = [found[key] for key in dict.fromkeys([*ids, *alone]) if key in found]
    return _by_pronoun(singles, items, links)


def _by_pronoun(singles: list[Candidate], items: list[Candidate], links: Links) -> Referents:
    animate = [[x] for x in singles if x.node.label in links.animate]
    return {
        "he": [[x] for x in singles if x.node.label in links.personal],
        "it": [[x] for x in singles if x.node.label not in links.personal],
        "they": [items] if len(items) > 1 else animate or [[x] for x in items],
    }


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
