"""Questions to offer in place of an answer. Each is tried before it is offered."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from msgspec.structs import replace

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import Outcome, decide
from qa_engine.answering.setting import Setting
from qa_engine.english import english
from qa_engine.forms import Head, Hop, Named, Span, Summary, Unknown, rewrite
from qa_engine.forms.names import MOST_CANDIDATES, Candidate
from qa_engine.naming import STEM_MARK, join_words, stem, words_of
from qa_engine.planner.planner import Plan
from qa_engine.planner.spelling import is_real, one_edit_from
from qa_engine.wording.reading import Reader
from qa_engine.wording.speech import Speaker
from qa_engine.wording.tidying import spelt_out

MOST_SUGGESTIONS = 3
_NEAR_ENOUGH = 65  # of 100
_LONGEST_RESPELT = 12  # letters
_POSSESSIVES = ("my", "its", "his", "her", "their")


def substituted(question: str, texts: Mapping[Span, str]) -> str:
    for (start, end), text in sorted(texts.items(), reverse=True):
        possessive = question[start:end].lower() in _POSSESSIVES and question[end:].strip(" ?.!")
        if question[start - 1 : start] in ('"', "“", "'", "`") and start:
            text = text.strip("“”")
        question = question[:start] + text + ("'s" if possessive else "") + question[end:]
    return question


def is_answered(setting: Setting, question: str) -> bool:
    plan = setting.plan(question, plainly=True)
    match plan.readings:
        case [Summary(of=Named(nodes=[_]))]:
            return True
    return decide(setting, plan).is_answered


def choices(setting: Setting, question: str, outcomes: list[Outcome]) -> list[str]:
    """One question for each reading, which gets that reading when it is asked."""
    whole_paths, found = dict(setting.index.whole_paths), list[str]()
    for outcome in outcomes:
        paths = {span: path for span, x in outcome.meant.items() if (path := whole_paths.get(x[0].id))}
        tries = [substituted(question, paths)] if paths else _wordings(setting, question, outcome, outcomes)
        fitting = (x for x in tries if x not in found and _gets(setting, x, outcome))
        found.append(next(fitting, tries[-1]))
    return list(dict.fromkeys(found))


def _wordings(setting: Setting, question: str, outcome: Outcome, outcomes: list[Outcome]) -> list[str]:
    """Ways to ask for one of several readings, the most natural first."""
    reader, names = Reader(setting.links), [x.meant for x in outcomes]
    disputed = {
        span: nodes[0]
        for span, nodes in outcome.meant.items()
        if len(nodes) == 1 and any(x.get(span) != nodes for x in names)
    }
    if not disputed:
        plain = rewrite(outcome.head, lambda x: spelt_out(x) if isinstance(x, Hop) and x.link.legs else x)
        spoken = [Speaker(setting.links).question(plain)] if plain != outcome.head else []
        return list(dict.fromkeys([*spoken, reader.question(plain), reader.question(outcome.head)]))
    styles = (
        reader.name,
        lambda node: f"the {reader.noun(frozenset([node.label]), False)} {reader.name(node)}",
        _by_id,
    )
    *by_name, by_id = (substituted(question, {span: say(node) for span, node in disputed.items()}) for say in styles)
    rivals = {x[span][0] for x in names for span in disputed if span in x} - {*disputed.values()}
    if any((x.label, x.name) == (node.label, node.name) for x in rivals for node in disputed.values()):
        return [by_id]  # only its id tells a node from its namesake
    return [*by_name, reader.question(outcome.head), by_id]


def _by_id(node: EvidenceNode) -> str:
    return f"“{node.id}”" if re.search(r"\s|^\w+$", node.id) else node.id


def _gets(setting: Setting, question: str, wanted: Outcome) -> bool:
    plan = setting.plan(question)
    if [_unplaced(head) for head in plan.readings] == [_unplaced(wanted.head)]:
        return True
    verdict = decide(setting, plan)
    if len(verdict.outcomes) != 1 or verdict.more_choices:
        return False
    [got] = verdict.outcomes
    return got.result.signature() == wanted.result.signature() and {*got.meant.values()} == {*wanted.meant.values()}


def _unplaced(head: Head) -> Head:
    return rewrite(head, lambda form: replace(form, span=(0, 0)) if isinstance(form, Named) else form)


def near_names(setting: Setting, name: Unknown) -> dict[EvidenceNode, str]:
    """The nodes whose names are most like one that the graph lacks, each with the name or alias that is."""
    from rapidfuzz import fuzz

    words = words_of(name.text)
    typed, scores, nearest = " ".join(words), {}, {}
    for candidate in {
        x.node.id: x for x in _alike(setting, name.text) if not name.labels.isdisjoint(x.labels)
    }.values():
        node = candidate.node
        parts = words_of(node.name) if len(words) == 1 else []
        fits = [(fuzz.ratio(typed, " ".join(words_of(text))), text) for text in (node.name, *candidate.aliases)]
        fits += [(fuzz.ratio(typed, part) - 5, node.name) for part in parts]
        scores[node], nearest[node] = max(fits, key=lambda fit: fit[0])
    best = sorted(scores, key=lambda node: (-scores[node], node.name, node.id))[:MOST_SUGGESTIONS]
    return {node: nearest[node] for node in best if scores[node] >= max(_NEAR_ENOUGH, scores[best[0]] - 10)}


def _alike(setting: Setting, text: str) -> Iterator[Candidate]:
    """The nodes that share a word with a name, are one slip from it, or have a number close to its own."""
    words = words_of(text)
    terms = [x for word in words if word not in english().function_words for x in (word, STEM_MARK + stem(word))]
    is_short_word = len(words) == 1 and words[0].isalpha() and len(words[0]) <= _LONGEST_RESPELT
    if is_short_word and not (text.islower() and is_real(words[0])):
        terms += one_edit_from(words[0])
    yield from chain(*setting.index.by_word(terms, MOST_CANDIDATES).values())
    if words[1:] and words[-1].isdecimal() and len(words[-1]) < 10:
        numbers = {str(int(words[-1]) + step) for step in (-2, -1, 1, 2)} | {words[-1][:-1], words[-1][1:]}
        keys = [join_words([*words[:-1], x]) for x in numbers if x.isdigit()]
        yield from chain(*setting.index.by_key(keys, []).values())


def with_near_name(setting: Setting, question: str, name: Unknown, near: Iterable[EvidenceNode]) -> list[str]:
    reader = Reader(setting.links)
    tries = (
        (substituted(question, {name.span: reader.name(node)}), f"Tell me about {reader.name(node)}") for node in near
    )
    found = (next((x for x in pair if is_answered(setting, x)), None) for pair in tries)
    return list(dict.fromkeys(filter(None, found)))


def near_questions(setting: Setting, plan: Plan) -> list[str]:
    """For a question that was not understood: the same with less in it, or one about what it names, if that is near."""
    question, reader = plan.lattice.question, Reader(setting.links)
    shorter = next((x for x in _shortened(plan) if keeps_most(question, x) and is_answered(setting, x)), None)
    plain = (x for x in plan.names if len(x.candidates) == 1 and plan.lattice.is_plainly_a_name(x))
    typed = ((x.candidates[0].node, plan.lattice.text(x.stretch)) for x in plain)
    named = (node for node, text in typed if _is_its_subject(question, text) and not _is_a_guess(setting, node, text))
    about = (f"Tell me about {reader.name(node)}" for node in islice(named, 1))
    return list(dict.fromkeys([*filter(None, [shorter]), *(x for x in about if is_answered(setting, x))]))


def _share_kept(question: str, part: str) -> float:
    """Of the question's telling words."""
    from qa_engine.graph.fulltext.words import terms_of, tokens_of

    asked, kept = {term.token for term in terms_of(question) if not term.weak}, set(tokens_of(part))
    return len(asked & kept) / len(asked) if asked else 0.0


def keeps_most(question: str, shorter: str) -> bool:
    return _share_kept(question, shorter) > 0.5


def _is_its_subject(question: str, name: str) -> bool:
    """How to do something is not told by an overview, and a name in passing is not what a question is about."""
    from qa_engine.search.intents import intent_of

    return not intent_of(question).how and _share_kept(question, name) >= 1 / 3


def _is_a_guess(setting: Setting, node: EvidenceNode, typed: str) -> bool:
    """Someone who writes "DNS" hardly means the file images/dns.png."""
    return setting.info.schema.labels[node.label].names == "none" and "/" not in typed and node.name != typed


def _shortened(plan: Plan) -> Iterator[str]:
    if plan.stuck_at is not None and plan.stuck_at[0]:
        question, (start, end) = plan.lattice.question, plan.stuck_at
        if plan.stuck_on_unknown_word and question[end:].strip(" ?.!"):
            yield " ".join(f"{question[:start]} {question[end:]}".split())
        words = question[:start].rstrip(" ,;:-(").split()
        while words and words[-1].lower() in english().function_words:
            words.pop()
        if len(words) > 1:
            yield " ".join(words) + "?"
