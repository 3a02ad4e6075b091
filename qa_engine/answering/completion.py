"""Ways to go on with a partly typed question."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import decide
from qa_engine.answering.examples import questions_about, sampled_questions
from qa_engine.answering.setting import Setting
from qa_engine.english import english
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.name_search import nodes_named
from qa_engine.naming import fold, words_of
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.wording.reading import Reader

_LONGEST_BEGUN_NAME = 4  # words
_MOST_NODES = 20
_PLAIN = 2
_TRIES_PER_COMPLETION = 5
_WHY = "why did we "


def complete(tenant: Tenant, prefix: str, limit: int) -> list[str]:
    """Each completion gets an answer."""
    setting = Setting(tenant, date.today())
    fresh = _distinct(_candidates(setting, prefix.lstrip()))
    # A completion that needs an unsaid link, such as "who owns" before a team, is no help.
    plans = ((x, setting.plan(x, plainly=True)) for x in islice(fresh, limit * _TRIES_PER_COMPLETION))
    found = (x for x, plan in plans if plan.cost <= _PLAIN and decide(setting, plan).is_answered)
    typed = prefix[: prefix.rfind(" ") + 1]  # finished words stay as they were typed
    return [typed + x[len(typed) :] if x.lower().startswith(typed.lower()) else x for x in islice(found, limit)]


def _distinct(questions: Iterator[str]) -> Iterator[str]:
    seen: set[str] = set()
    for question in questions:
        if fold(question) not in seen:
            seen.add(fold(question))
            yield question


def _candidates(setting: Setting, prefix: str) -> Iterator[str]:
    forms = list(sampled_questions(setting))
    yield from (x for x in forms if fold(x).startswith(fold(prefix)))
    yield from _with_last_words_finished(setting, prefix)
    yield from _reasons(setting, prefix)
    if prefix.endswith(" "):
        for label in sorted(setting.links.domain, key=list(setting.info.schema.labels).index):
            yield from (f"{prefix}{Reader(setting.links).name(node)}?" for node in _some(setting, label, 4))
    typed = words_of(prefix)
    yield from (x for x in forms if typed and all(any(y.startswith(word) for y in words_of(x)) for word in typed))


def _with_last_words_finished(setting: Setting, prefix: str) -> Iterator[str]:
    reader = Reader(setting.links)
    starts = [found.start() for found in re.finditer(r"\S+", prefix)][-_LONGEST_BEGUN_NAME:]
    for start in starts:
        before, words = prefix[:start], words_of(prefix[start:])
        if not words or words[0] in english().function_words:
            continue
        for node in _begun(setting, prefix[start:]):
            if not before:
                yield from islice(questions_about(setting.links, node), 4)
            elif fold(before) != _WHY:
                yield f"{before}{reader.name(node)}?"
            elif setting.info.schema.labels[node.label].why:
                yield f"Why did we decide on {reader.name(node)}?"
    if starts and not prefix.endswith(" "):
        nouns = (reader.noun(frozenset([label])) for label in sorted(setting.links.domain))
        yield from (f"{prefix[: starts[-1]]}{noun}?" for noun in nouns if noun.startswith(fold(prefix[starts[-1] :])))


def _reasons(setting: Setting, prefix: str) -> Iterator[str]:
    """A title is quoted whole: "Distributed tracing" is no verb phrase to put after "why did we"."""
    if _WHY.startswith(fold(prefix)) and len(prefix) > 2:
        for label in sorted(setting.links.reasoned & setting.links.domain):
            yield from (f"Why did we decide on {Reader(setting.links).name(x)}?" for x in _some(setting, label, 8))


def _some(setting: Setting, label: str, most: int) -> list[EvidenceNode]:
    rows = setting.tenant.read(f"MATCH (n:{identifier(label)}) RETURN {NODE_COLUMNS} LIMIT {most}")
    return [evidence_node(*row) for row in rows]


def _begun(setting: Setting, text: str) -> list[EvidenceNode]:
    """Names that start as typed come first, and titles last."""
    typed = " ".join(words_of(text))
    nodes = nodes_named(setting.tenant, text, _MOST_NODES * 2)
    nodes = [node for node in nodes if node.label in setting.info.schema.labels and node.label != "Commit"]
    nodes.sort(key=lambda x: (not " ".join(words_of(x.name)).startswith(typed), x.label in setting.links.titled))
    return nodes[:_MOST_NODES]
