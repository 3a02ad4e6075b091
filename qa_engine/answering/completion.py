"""Ways to go on with a partly typed question."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import islice

from qa_engine.answer import EvidenceNode
from qa_engine.answering.choosing import decide
from qa_engine.answering.examples import questions_about, sampled_questions
from qa_engine.answering.setting import Setting
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import fold, words_of
from qa_engine.planner.english import english
from qa_engine.query.lookup import NODE_COLUMNS, evidence_node
from qa_engine.wording.reading import Reader

_LONGEST_BEGUN_NAME = 4  # words
_MOST_NODES = 20
_PLAIN = 2
_TRIES_PER_COMPLETION = 5
_NODE = f"RETURN {NODE_COLUMNS}"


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
    reader, forms = Reader(setting.links), list(sampled_questions(setting))
    yield from (x for x in forms if fold(x).startswith(fold(prefix)))
    starts = [found.start() for found in re.finditer(r"\S+", prefix)][-_LONGEST_BEGUN_NAME:]
    for start in starts:
        words = words_of(prefix[start:])
        if words and words[0] not in english().function_words:
            before = prefix[:start]
            for node in _begun(setting, words):
                yield from (
                    [f"{before}{reader.name(node)}?"] if before else islice(questions_about(setting.links, node), 4)
                )
    if starts and not prefix.endswith(" "):
        nouns = (reader.noun(frozenset([label])) for label in sorted(setting.links.domain))
        yield from (f"{prefix[: starts[-1]]}{noun}?" for noun in nouns if noun.startswith(fold(prefix[starts[-1] :])))
    if "why did we ".startswith(fold(prefix)) and len(prefix) > 2:
        for label in sorted(setting.links.reasoned & setting.links.domain):
            names = (str(row[2]) for row in setting.tenant.read(f"MATCH (n:{identifier(label)}) {_NODE} LIMIT 8"))
            yield from (f"Why did we {name[:1].lower()}{name[1:]}?" for name in names)
    if prefix.endswith(" "):
        for label in sorted(setting.links.domain, key=list(setting.info.schema.labels).index):
            rows = setting.tenant.read(f"MATCH (n:{identifier(label)}) {_NODE} LIMIT 4")
            yield from (f"{prefix}{reader.name(evidence_node(*row))}?" for row in rows)
    typed = words_of(prefix)
    yield from (x for x in forms if typed and all(any(y.startswith(word) for y in words_of(x)) for word in typed))


def _begun(setting: Setting, words: list[str]) -> list[EvidenceNode]:
    """The nodes whose names have these words, of which the last may be only begun."""
    parameters: dict[str, object] = {f"w{number}": word for number, word in enumerate(words)}
    whole = [f"$w{number} IN n._words" for number in range(len(words) - 1)]
    begun = f"any(word IN n._words WHERE word STARTS WITH $w{len(words) - 1})"
    cypher = f"MATCH (n:Entity) WHERE {' AND '.join([*whole, begun])} WITH n LIMIT {_MOST_NODES * 5} {_NODE}"
    nodes = [evidence_node(*row) for row in setting.tenant.read(cypher, parameters)]
    typed = " ".join(words)
    nodes.sort(
        key=lambda x: (not " ".join(words_of(x.name)).startswith(typed), x.label in setting.links.titled, x.name, x.id)
    )
    return nodes[:_MOST_NODES]
