"""What developers say for what, and which well-known things are of one kind: grammar/memory.vocabulary.toml."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from qa_engine.grammar_files import grammar_file
from qa_engine.graph.fulltext.words import Term, tokens_of

# What a memory's word counts for, where it is not the search's own.
OF_THE_KIND, ALIKE, RELATED = 0.75, 0.7, 0.45
_SHORTEST_ROOT = 5  # "port" is not in "report"

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
# Tokens that give a time, a number or a reason, and those that only say that something was chosen.
TIMES = frozenset(
    tokens_of(
        f"""{" ".join(MONTHS)} monday tuesday wednesday thursday friday saturday sunday tomorrow tonight noon midnight
        morning evening night nightly hourly daily weekly monthly quarterly yearly spring summer autumn winter"""
    )
)
NUMBERS = frozenset(tokens_of("none one two three four five six seven eight nine ten twelve dozen hundred thousand"))
REASONS = frozenset(["because", "since", "so", "due", "owing", "reason", "thanks"])
CHOOSING = frozenset(
    tokens_of(
        """decided decision agreed chose chosen choose picked selected adopted settled standardized stick going went
        gone we'll always run switched switch moved move migrated actually final default prefer instead rather"""
    )
)


class Vocabulary(NamedTuple):
    groups: dict[str, list[tuple[float, list[str]]]]  # by token: what other tokens count for, the least first
    kinds: dict[str, str]  # of each thing of which a project has as a rule only one
    tools: frozenset[str]
    common: frozenset[str]
    chores: frozenset[str]
    stores: frozenset[str]


@cache
def _vocabulary() -> Vocabulary:
    listed = tomllib.loads(grammar_file("memory.vocabulary.toml").read_text(encoding="utf-8"))
    groups: dict[str, list[tuple[float, list[str]]]] = defaultdict(list)
    for table, share in (("related", RELATED), ("alike", ALIKE)):
        for entry in map(tokens_of, listed[table]):
            for token in entry:
                groups[token].append((share, entry))
    for kind, things in (listed["one_of"] | listed["some_of"]).items():
        for token in tokens_of(kind):
            groups[token].append((OF_THE_KIND, tokens_of(things)))
    kinds = {token: kind for kind, things in listed["one_of"].items() for token in tokens_of(things)}
    tools = frozenset([*kinds, *tokens_of(" ".join(listed["some_of"].values()))]) - TIMES
    common, chores, stores = (frozenset(tokens_of(listed[name])) for name in ("common", "chores", "stores"))
    return Vocabulary(dict(groups), kinds, tools, common, chores, stores)


def widen(terms: Iterable[Term]) -> None:
    """Gives each telling term the other words that a memory may have for it, but for those of the search itself."""
    every = [each for term in terms for each in (term, *term.parts)]
    asked = {term.token for term in every}
    for term in every:
        others = {} if term.weak else others_for(term.token) | _derived(term.token)
        for token, share in others.items():
            if token not in asked:
                term.forms[token] = max(share, term.forms.get(token, 0.0))


def others_for(token: str) -> dict[str, float]:
    return {other: share for share, group in _vocabulary().groups.get(token, ()) for other in group}


def _derived(token: str) -> dict[str, float]:
    """The stemmer keeps "redeploy" from "deploy", and "formatter" from "format"."""
    if not token.isalpha() or len(token) < _SHORTEST_ROOT:
        return {}
    longer = [f"re{token}", f"un{token}", f"auto{token}", f"{token}er", f"{token}{token[-1]}"]
    return dict.fromkeys(longer, ALIKE)


def is_common(token: str) -> bool:
    return token in _vocabulary().common


def is_chore(token: str) -> bool:
    return token in _vocabulary().chores


def is_tool(token: str) -> bool:
    return token in _vocabulary().tools


def is_a_store(token: str) -> bool:
    return token in _vocabulary().stores


def rivals_of(token: str) -> list[str]:
    kinds = _vocabulary().kinds
    return [other for other, kind in kinds.items() if kind == kinds[token] and other != token] if token in kinds else []


def kind_of(token: str) -> str | None:
    """
    >>> kind_of("mysql") == kind_of("oracl") != kind_of("kafka")
    True
    """
    return _vocabulary().kinds.get(token)
