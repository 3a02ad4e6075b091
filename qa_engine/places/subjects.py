"""Finds the commits and paths that speak of some words."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_engine.answer import EvidenceNode
from qa_engine.english import english
from qa_engine.graph.storage.names import NODE_COLUMNS, evidence_node
from qa_engine.graph.storage.place_keys import stems_of
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import join_words, stem, words_of
from qa_engine.places import terms
from qa_engine.places.lookup import segments_in, stems_in

NAME, PATH, MESSAGE = "n.name", "n.path", "n.name + ' ' + coalesce(n.message, '')"
_MAJOR = re.compile(r"(?<=\w)/v\d+$")
_OF_ANY_PURPOSE = frozenset(
    stems_of("talk work deal handle use access connect monitor manage support logic code stuff integration run deploy")
)
# Verbs that stand for each other in a commit's subject.
_SAME_DEED = [
    frozenset(map(stem, verbs.split()))
    for verbs in (
        "add introduce implement create feat support",
        "remove delete drop",
        "upgrade bump update",
        "fix resolve correct",
        "migrate move switch",
    )
]
_CLAUSE_BREAK = re.compile(r"[:;,\])]|\s-\s|\band\b|^\W*[A-Z]+-\d+")
_PHRASAL_VERBS = {"turned off": "disable", "switched off": "disable", "turned on": "enable", "got rid of": "remove"}


class Package(NamedTuple):
    node: EvidenceNode
    path: str
    description: str


def containing(tenant: Tenant, label: str, text: str, piece: str) -> list[tuple[str, str]]:
    """The id and text of each node whose `text` has a piece in any case, by id. The caller tests whole words.

    FalkorDB takes four times as long to put texts in lower case as to send them.
    """
    if tenant.is_held:
        return sorted(row for row in tenant.kept(_texts, label, text) if piece in row[1].lower())
    return sorted(_texts(tenant, label, text, piece))


def _texts(tenant: Tenant, label: str, text: str, piece: str | None = None) -> list[tuple[str, str]]:
    test = "typeOf(text) = 'String'" if piece is None else "toLower(text) CONTAINS $piece"
    [[ids, texts]] = tenant.read(
        f"MATCH (n:{label}) WITH n, {text} AS text WHERE {test} RETURN collect(n._id), collect(text)",
        {"piece": piece},
    )
    return list(zip(ids, texts, strict=True))


def _nodes(tenant: Tenant, ids: Sequence[str]) -> list[EvidenceNode]:
    found = tenant.names.nodes(ids)
    return [found[key] for key in ids if key in found]


def commits_mentioning(tenant: Tenant, words: str, *, subjects_only: bool = False) -> list[EvidenceNode]:
    """Those whose message has the words together."""
    rows = containing(tenant, terms.COMMIT, NAME if subjects_only else MESSAGE, piece_of(words))
    return _nodes(tenant, [key for key, text in rows if _says(text, words)])


def paths_mentioning(tenant: Tenant, words: str) -> list[EvidenceNode]:
    return _nodes(tenant, sorted(_paths_mentioning(tenant, words)))


def _paths_mentioning(tenant: Tenant, words: str) -> Iterator[str]:
    for label in (terms.FOLDER, terms.FILE):
        for key, path in containing(tenant, label, PATH, piece_of(words)):
            if _says(path.rpartition("/")[2], words):
                yield key


def is_mentioned(tenant: Tenant, words: str) -> bool:
    """Paths come first, as there are far fewer of them than commits."""
    if any(_paths_mentioning(tenant, words)):
        return True
    return any(_says(text, words) for _, text in containing(tenant, terms.COMMIT, NAME, piece_of(words)))


def commits_that_did(tenant: Tenant, deed: str) -> list[EvidenceNode]:
    """Those whose subject has every word of a verb phrase, such as "removed the old exporter"."""
    verb, *rest = [word for word in words_of(deed) if word not in english().function_words] or [""]
    if rest and rest[-1].endswith("ed") and not verb.endswith("ed") and not _is_deed(verb):
        verb, rest = rest[-1], [verb, *rest[:-1]]  # "the old exporter removed"
    ways = [(stem(verb), rest)]
    ways += [
        (stem(same), rest[len(said.split()) - 1 :]) for said, same in _PHRASAL_VERBS.items() if deed.startswith(said)
    ]
    wanted = ways[-1][1]
    if not wanted:
        return []
    rows = containing(tenant, terms.COMMIT, NAME, piece_of(" ".join(wanted)))
    return _nodes(tenant, [key for key, text in rows if any(_tells(text, *way) for way in ways)])


def packages(tenant: Tenant) -> list[Package]:
    [[rows]] = tenant.read(
        "MATCH (n:Project) WHERE n.ecosystem IS NOT NULL "
        f"RETURN collect([{NODE_COLUMNS}, coalesce(n.path, ''), coalesce(n.description, '')])"
    )
    return [Package(evidence_node(*row[:5]), *row[5:]) for row in sorted(rows, key=lambda row: row[0])]


def packages_for(tenant: Tenant, purpose: str) -> list[EvidenceNode]:
    """Those whose name has every word of a purpose, or failing those whose name and description have."""
    wanted = {stem(word) for word in words_of(purpose) if word not in english().function_words} - _OF_ANY_PURPOSE
    for described in (False, True) if wanted else ():
        if found := [node for node, words in tenant.kept(_words_of_packages, described) if wanted <= words]:
            return found
    return []


def _words_of_packages(tenant: Tenant, described: bool) -> list[tuple[EvidenceNode, set[str]]]:
    texts = ((x.node, f"{x.node.name} {x.path} {x.description if described else ''}") for x in tenant.kept(packages))
    return [(node, {*stems_of(text), *map(stem, words_of(text))}) for node, text in texts]


def libraries_called(tenant: Tenant, words: str) -> list[EvidenceNode]:
    """Those with all of the words in their name, one of them in its last part. Its type declarations are not it."""
    wanted = stems_in(words)
    found = (
        key
        for key, name in containing(tenant, terms.LIBRARY, NAME, piece_of(words))
        if wanted <= stems_in(name)
        and not wanted.isdisjoint(stems_in(segments_in(_MAJOR.sub("", name))[-1]))
        and not name.startswith(("@types/", "types-"))
    )
    return _nodes(tenant, list(found))


def with_decisions(tenant: Tenant) -> frozenset[str]:
    [[ids]] = tenant.read("MATCH (d:Decision) WITH d MATCH (n)-[:HAS_DECISION]->(d) RETURN collect(n._id)")
    return frozenset(ids)


def decisions_about(tenant: Tenant, matter: str) -> list[EvidenceNode]:
    """Those whose title has the words together. A superseded one counts only where no other does."""
    matter = matter.removeprefix("the ")
    titles = containing(tenant, "Decision", NAME, piece_of(matter))
    found = sorted(tenant.names.entries([key for key, title in titles if _says(title, matter)]).items())
    return [x.node for _, x in found if x.status != "superseded"] or [x.node for _, x in found]


def _tells(subject: str, verb: str, rest: Sequence[str]) -> bool:
    verbs = next((group for group in _SAME_DEED if verb in group), {verb})
    # "Log when the exporter deletes a file" removes no exporter.
    opening = (words_of(clause)[:1] for clause in _CLAUSE_BREAK.split(subject))
    if not any(stem(word) in verbs for first in opening for word in first):
        return False
    words, numbers = words_of(subject), re.findall(r"\d+(?: \d+)+", " ".join(rest))
    in_order = all(f" {number} " in f" {' '.join(words)} " for number in numbers)
    return in_order and {*map(stem, words), *stems_of(subject)}.issuperset(map(stem, rest))


def _is_deed(word: str) -> bool:
    return any(stem(word) in group for group in _SAME_DEED)


def piece_of(words: str) -> str:
    """Text that every inflection and spacing of the words holds."""
    parts = re.findall(r"[a-z]+|\d+|[^\W_]+", words.lower())
    roots = (stem(part) if part.startswith(stem(part)) else stem(part)[:-1] for part in parts)  # "retri" is "retry"
    return max((root.removesuffix("i") for root in roots), key=len, default=words.lower())


def _says(text: str, words: str) -> bool:
    """Spacing and inflection do not matter: "Route 53" says "route53", and "retries" says "retry"."""
    if words.startswith("#"):
        return bool(re.search(rf"{re.escape(words)}(?!\d)", text))
    stems, stemmed = stems_of(words), stems_of(text)
    if f" {' '.join(stems)} " in f" {' '.join(stemmed)} " or (stemmed and not stems):
        return True
    wanted, plain = join_words(words_of(words)), words_of(text)
    starts = (i for i, word in enumerate(plain) if wanted.startswith(word))
    return any(join_words(plain[i : i + length]) == wanted for i in starts for length in range(1, len(stems) + 2))
