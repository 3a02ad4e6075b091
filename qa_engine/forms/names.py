"""What the planner asks of the graph's names, and what it gets back."""

from collections.abc import Sequence
from typing import Protocol

import msgspec

from qa_engine.answer import EvidenceNode

# A part of a name that fits more nodes than this is ambiguous without a look at each.
MOST_CANDIDATES = 40
ID_MARK = "="


class Candidate(msgspec.Struct, frozen=True):
    node: EvidenceNode
    labels: tuple[str, ...]
    aliases: tuple[str, ...] = ()


class NameIndex(Protocol):
    """All that the planner knows of the graph."""

    def by_key(self, keys: Sequence[str], ids: Sequence[str]) -> dict[str, list[Candidate]]:
        """The nodes with each name key, and under ID_MARK and the id, the node with each id."""

    def by_word(self, words: Sequence[str], most: int) -> dict[str, list[Candidate]]:
        """For each word, up to `most` of the nodes that have it in a name."""

    def by_all_words(self, groups: Sequence[Sequence[str]], most: int) -> list[list[Candidate]]:
        """For each group of words, up to `most` of the nodes that have them all."""
