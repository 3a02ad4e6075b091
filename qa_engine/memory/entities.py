"""Finding the nodes that a memory or a search names: by id, whole name or alias, and never by a near miss."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from qa_engine.errors import InputError
from qa_engine.forms.names import Candidate
from qa_engine.graph.database import Tenant
from qa_engine.graph.fulltext.words import IDEOGRAPHS, STOP_WORDS, WEAK_TOKENS
from qa_engine.graph.records import MADE_BY_MEMORY, Node
from qa_engine.memory.results import Ref
from qa_engine.naming import LONGEST_KEY, join_words, name_key, stem, words_of
from qa_engine.query.lookup import GraphNames
from qa_engine.schema import Schema
from qa_engine.workspace.authors import slug
from qa_engine.workspace.inputs import checked_name

LONGEST_NAME_IN_WORDS = 8
_PIECES = re.compile(rf"{IDEOGRAPHS.pattern[:-1]}|[^{IDEOGRAPHS.pattern[1:-2]}]+")


class Mention(NamedTuple):
    entity: Ref
    words: tuple[str, ...]


def mentions(tenant: Tenant, text: str, *, loose: bool = False) -> list[Mention]:
    """The entities whose whole name or alias stands in the text; of names that overlap, the longest.

    A search is `loose`: it also tries each word without a final "s", and takes every node that shares a name.
    """
    words = [piece for word in words_of(text) for piece in _PIECES.findall(word)]
    spans = _possible_names(words, text, loose)
    named = _named(tenant, list(spans))
    places = sorted(((span, key) for key in named for span in spans[key]), key=lambda p: (-len(p[0]), p[0].start))
    taken: set[int] = set()
    found: list[tuple[int, Mention]] = []
    for span, key in places:
        # "PAY-12" and "Billing API v2" name nothing inside "PAY-12.1" or "Billing API v2.5".
        continues = span.stop < len(words) and key[-1].isdigit() and _number_goes_on(words[span.stop - 1 :], text)
        if taken.isdisjoint(span) and not continues:
            taken.update(span)
            if loose or not _clash(named[key]):
                found += [(span.start, Mention(ref, tuple(words[span.start : span.stop]))) for ref in named[key]]
    return list({mention.entity: mention for _, mention in sorted(found, key=lambda pair: pair[0])}.values())


def _possible_names(words: list[str], text: str, loose: bool) -> dict[str, list[range]]:
    """The key of each run of words, and where it stands."""
    spans: dict[str, list[range]] = defaultdict(list)
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_NAME_IN_WORDS, len(words)) + 1):
            phrase = words[start:end]
            key = join_words(phrase)
            if len(key) > LONGEST_KEY or all(word in STOP_WORDS for word in phrase):
                continue
            # "Let's go" is not about the topic Go.
            if not loose and len(phrase) == 1 and stem(key) in WEAK_TOKENS and not _capitalised_inside(key, text):
                continue
            spans[key].append(range(start, end))
            if loose and key.endswith("s"):
                spans[key[:-1]].append(range(start, end))
    return spans


def _capitalised_inside(word: str, text: str) -> bool:
    return re.search(rf"[\w,] +{re.escape(word.capitalize())}\b", text) is not None


def _number_goes_on(words: list[str], text: str) -> bool:
    return words[1].isdigit() and f"{words[0]}.{words[1]}" in text.lower()


def subjects(tenant: Tenant, names: list[str]) -> tuple[list[Ref], list[Node]]:
    """What `--about` means, and the topics to make for the names that are new."""
    schema = tenant.info().schema
    refs: list[Ref] = []
    topics: dict[str, Node] = {}
    for name in names:
        found = _by_id_or_name(tenant, name)
        if _clash(found):
            raise _ambiguous("about", name, found)
        if not found:
            if name_key(name) not in topics:
                topics[name_key(name)] = _new_topic(tenant, schema, name)
            topic = topics[name_key(name)]
            found = [Ref(topic.id, topic.labels[0], topic.properties["name"])]
        refs += found
    return list(dict.fromkeys(refs)), list(topics.values())


def referenced(tenant: Tenant, names: list[str]) -> list[Ref]:
    """What `--ref` means: each is one node that exists."""
    refs: list[Ref] = []
    for name in names:
        found = _by_id_or_name(tenant, name)
        if not found:
            raise InputError(f"ref: tenant {tenant.name!r} has no node with the id or name {name!r}")
        if len(found) > 1:
            raise _ambiguous("ref", name, found)
        refs += found
    return list(dict.fromkeys(refs))


def _by_id_or_name(tenant: Tenant, name: str) -> list[Ref]:
    key = name_key(name)
    return _refs(GraphNames(tenant).by_id([name])) or _named(tenant, [key] if key else []).get(key, [])


def _named(tenant: Tenant, keys: list[str]) -> dict[str, list[Ref]]:
    """Agents, plans and the like are not what a word in a memory means; they are named by id."""
    found = GraphNames(tenant).by_key(keys, ()) if keys else {}
    own_labels = tenant.info().schema.builtin_labels - {"MemoryTopic"} if found else frozenset()
    named = {key: [ref for ref in _refs(nodes) if ref.label not in own_labels] for key, nodes in found.items()}
    return {key: refs for key, refs in named.items() if refs}


def _refs(candidates: Sequence[Candidate]) -> list[Ref]:
    return sorted((Ref(x.node.id, x.node.label, x.node.name) for x in candidates), key=lambda ref: ref.id)


def _clash(refs: list[Ref]) -> bool:
    """A project and a topic with one name are one subject. Two people with one name are not."""
    return len({ref.label for ref in refs}) < len(refs)


def _ambiguous(what: str, name: str, refs: list[Ref]) -> InputError:
    return InputError(f"{what}: several nodes are called {name!r}; give an id: {', '.join(r.id for r in refs[:10])}")


def _new_topic(tenant: Tenant, schema: Schema, name: str) -> Node:
    prefix, colon, rest = name.partition(":")
    if colon and not rest.startswith((" ", ":")) and prefix in {label.lower() for label in schema.labels}:
        raise InputError(f"about: tenant {tenant.name!r} has no node with the id {name!r}")
    name = checked_name(name, "about")
    node_id = f"topic:{slug(name, 'about')}"
    while tenant.nodes([node_id]):
        node_id += "+"
    label = "Topic" if "Topic" in schema.labels else "MemoryTopic"
    return Node(node_id, (label,), {"name": name, "source": MADE_BY_MEMORY})
