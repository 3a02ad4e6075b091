"""Finds the commits and paths that speak of some words."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from qa_engine.answer import EvidenceNode
from qa_engine.english import english
from qa_engine.graph.storage.place_keys import segments_of, stems_of
from qa_engine.naming import join_words, stem, words_of

Read = Callable[[str, dict[str, Any]], list[list[Any]]]

# The database narrows by one piece of text, and Python then tests whole words.
_COMMITS = (
    "MATCH (n:Commit) WITH n, {text} AS text WHERE toLower(text) CONTAINS $v0 "
    "WITH n, text ORDER BY n.sequence DESC RETURN collect([n._id, n._label, n.name, n.source, n.url, text])"
)
_SUBJECTS = _COMMITS.format(text="n.name")
_MESSAGES = _COMMITS.format(text="n.name + ' ' + coalesce(n.message, '')")
_PATHS = " UNION ALL ".join(
    f"MATCH (n:{label}) WHERE toLower(n.path) CONTAINS $v0 "
    "RETURN collect([n._id, n._label, n.name, n.source, n.url]) AS found"
    for label in ("Folder", "File")
)
_PACKAGES = (
    "MATCH (n:Project) WHERE n.ecosystem IS NOT NULL RETURN collect([n._id, n._label, n.name, n.source, n.url, "
    "[n.name + ' ' + coalesce(n.path, ''), coalesce(n.description, '')]])"
)
_LIBRARIES = "MATCH (n:Library) RETURN collect([n._id, n._label, n.name, n.source, n.url])"
_MAJOR = re.compile(r"(?<=\w)/v\d+$")
_DECISIONS = (
    "MATCH (n:Decision) WHERE toLower(n.name) CONTAINS $v0 "
    "RETURN collect([n._id, n._label, n.name, n.source, n.url, coalesce(n.status, '')])"
)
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


def commits_mentioning(read: Read, words: str, *, subjects_only: bool = False) -> list[EvidenceNode]:
    """Those whose message has the words together, newest first."""
    rows = read(_SUBJECTS if subjects_only else _MESSAGES, {"v0": piece_of(words)})[0][0]
    return [EvidenceNode(*columns) for *columns, text in rows if _says(text, words)]


def paths_mentioning(read: Read, words: str) -> list[EvidenceNode]:
    rows = (row for [found] in read(_PATHS, {"v0": piece_of(words)}) for row in found)
    return [EvidenceNode(*row) for row in sorted(rows) if _says(row[2].rpartition("/")[2], words)]


def is_mentioned(read: Read, words: str) -> bool:
    """Paths come first, as there are far fewer of them than commits."""
    if paths_mentioning(read, words):
        return True
    return any(_says(text, words) for *_, text in read(_SUBJECTS, {"v0": piece_of(words)})[0][0])


def commits_that_did(read: Read, deed: str) -> list[EvidenceNode]:
    """Those whose subject has every word of a verb phrase, such as "removed the old exporter". Newest first."""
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
    rows = read(_SUBJECTS, {"v0": piece_of(" ".join(wanted))})[0][0]
    return [EvidenceNode(*columns) for *columns, text in rows if any(_tells(text, *way) for way in ways)]


def packages_for(read: Read, purpose: str) -> list[EvidenceNode]:
    """Those whose name has every word of a purpose, or failing those whose name and description have."""
    wanted = {stem(word) for word in words_of(purpose) if word not in english().function_words} - _OF_ANY_PURPOSE
    rows = read(_PACKAGES, {})[0][0] if wanted else []
    for fields in (1, 2):
        texts = ((columns, " ".join(texts[:fields])) for *columns, texts in sorted(rows))
        if found := [EvidenceNode(*x) for x, text in texts if wanted <= {*stems_of(text), *map(stem, words_of(text))}]:
            return found
    return []


def libraries(read: Read) -> list[EvidenceNode]:
    return [EvidenceNode(*row) for row in sorted(read(_LIBRARIES, {})[0][0])]


def called(libraries: Sequence[EvidenceNode], words: str) -> list[EvidenceNode]:
    """Those with all of the words in their name, one of them in its last part. Its type declarations are not it."""
    wanted = set(stems_of(words))
    return [
        x
        for x in libraries
        if wanted.issubset(stems_of(x.name))
        and not wanted.isdisjoint(stems_of(segments_of(_MAJOR.sub("", x.name))[-1]))
        and not x.name.startswith(("@types/", "types-"))
    ]


def decisions_about(read: Read, matter: str) -> list[EvidenceNode]:
    """Those whose title has the words together. A superseded one counts only where no other does."""
    rows = [row for row in sorted(read(_DECISIONS, {"v0": piece_of(matter)})[0][0]) if _says(row[2], matter)]
    return [EvidenceNode(*row[:-1]) for row in [row for row in rows if row[-1] != "superseded"] or rows]


def _tells(subject: str, verb: str, rest: Sequence[str]) -> bool:
    said = {*map(stem, words_of(subject)), *stems_of(subject)}
    verbs = next((group for group in _SAME_DEED if verb in group), {verb})
    numbers = re.findall(r"\d+(?: \d+)+", " ".join(rest))
    in_order = all(f" {number} " in f" {' '.join(words_of(subject))} " for number in numbers)
    # "Log when the exporter deletes a file" removes no exporter.
    opening = (words_of(clause)[:1] for clause in _CLAUSE_BREAK.split(subject))
    is_done = any(stem(word) in verbs for first in opening for word in first)
    return is_done and said.issuperset(map(stem, rest)) and in_order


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
    if any(stemmed[i : i + len(stems)] == stems for i in range(len(stemmed))):
        return True
    plain = words_of(text)
    spelt = (join_words(plain[i : i + length]) for i in range(len(plain)) for length in range(1, len(stems) + 2))
    return join_words(words_of(words)) in spelt
