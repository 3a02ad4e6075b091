"""Finds nodes by a name that may be only partly typed, for Explore's search box and for completions."""

from collections.abc import Iterator
from itertools import islice

from qa_engine.answer import EvidenceNode
from qa_engine.forms.names import ID_MARK
from qa_engine.graph.storage.place_keys import ENDING, WHOLE, WORD
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import name_key, words_of
from qa_engine.places.matching import match_places
from qa_engine.query.lookup import NODE_COLUMNS, GraphNames, evidence_node

_MOST_FETCHED = 200  # at each stage, of which the shortest names are kept


def nodes_named(tenant: Tenant, text: str, limit: int) -> list[EvidenceNode]:
    """An id or a whole name first, then what a question would take the text for, then names that it begins."""
    return list(islice(_distinct(_stages(tenant, text)), limit))


def _distinct(stages: Iterator[list[EvidenceNode]]) -> Iterator[EvidenceNode]:
    seen: set[str] = set()
    for nodes in stages:
        for node in sorted(nodes, key=lambda node: (len(node.name), node.name, node.id)):
            if node.id not in seen:
                seen.add(node.id)
                yield node


def _stages(tenant: Tenant, text: str) -> Iterator[list[EvidenceNode]]:
    index, words = GraphNames(tenant), words_of(text)
    wholes = index.by_key([name_key(text)], [text])
    yield [found.node for found in wholes.get(ID_MARK + text, ())]
    if not words:
        return
    yield [found.node for found in wholes.get(name_key(text), ())]
    for match in match_places(tenant, text).found:
        if match.run.text == text.strip():
            yield [place.node for place in match.places]
    yield [found.node for found in index.by_all_words([words], _MOST_FETCHED)[0]]
    yield from _begun(tenant, text, words)


def _begun(tenant: Tenant, text: str, words: list[str]) -> Iterator[list[EvidenceNode]]:
    """No index serves the start of a word, so these come last."""
    *finished, last = words
    parameters: dict[str, object] = {f"word{number}": word for number, word in enumerate(finished)}
    parameters |= {"last": last, "part": WORD + last, "whole": WHOLE + name_key(text), "end": ENDING + name_key(text)}
    in_names = [f"${name} IN n._words" for name in parameters if name.startswith("word")]
    in_names.append("any(word IN n._words WHERE word STARTS WITH $last)")
    conditions = [" AND ".join(in_names)]
    if tenant.info().schema.has_repositories:
        conditions.append("NOT n:Commit AND any(key IN n._keys WHERE key STARTS WITH $whole OR key STARTS WITH $end)")
        conditions += [] if finished else ["any(word IN n._words WHERE word STARTS WITH $part)"]
    for condition in conditions:
        cypher = f"MATCH (n:Entity) WHERE {condition} WITH n LIMIT {_MOST_FETCHED} RETURN {NODE_COLUMNS}"
        yield [evidence_node(*row) for row in tenant.read(cypher, parameters)]
