"""The lines of a passage that are worth quoting. They are always one unbroken run of its own text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from qa_engine.search.intents import REASON
from qa_engine.search.lookup import Weighted
from qa_engine.search.sections import is_prose, paragraphs, visible
from qa_engine.search.words import spans_of, tokens_of

QUOTED_WORDS = 160
LONGEST_QUOTE = 2400  # characters
_ITEM = re.compile(r"\s{0,3}(?:[-*+|]|\d+[.)])\s")


class Excerpt(NamedTuple):
    text: str
    first: int  # lines, counted from 0 within the passage
    last: int


def excerpt(text: str, terms: Sequence[Weighted], *, reasons: bool = False, words: int = QUOTED_WORDS) -> Excerpt:
    """The earliest run of paragraphs or list items that holds the most of `terms`, and with `reasons` of those."""
    lines = text.split("\n")
    if len(text) <= LONGEST_QUOTE and len(text.split()) <= words:
        return Excerpt(text, 0, len(lines) - 1)
    blocks = list(_blocks(lines))
    texts = ["\n".join(lines[first:last]) for first, last in blocks]
    sizes = [len(each.split()) for each in texts]
    held = [_held(each, terms) for each in texts]
    cues = [len(REASON.findall(each)) if reasons else 0 for each in texts]
    cue_weight = sum(term.weight for term in terms) / 4 or 1.0
    best, start, end = -1.0, 0, 1
    for first in range(len(blocks)):
        if first and not held[first] and not cues[first]:
            continue
        last = first + 1
        while last < len(blocks) and sum(sizes[first : last + 1]) <= words:
            last += 1
        score = sum(terms[at].weight for at in set().union(*held[first:last]))
        score += cue_weight * min(sum(cues[first:last]), 3) + 0.01 * len(held[first]) * (words < QUOTED_WORDS)
        if score > best:
            best, start, end = score, first, last
    while end > start + 1 and not is_prose(texts[end - 1]) and "```" not in texts[end - 1]:
        end -= 1
    return _shortened("\n".join(lines[blocks[start][0] : blocks[end - 1][1]]), blocks[start][0], terms)


def marks_in(text: str, terms: Sequence[Weighted]) -> list[tuple[int, int]]:
    return spans_of(text, {token for term in terms if not term.term.weak for token in term.forms})


def _held(text: str, terms: Sequence[Weighted]) -> set[int]:
    tokens = set(tokens_of(visible(text))) if terms else set()
    return {at for at, term in enumerate(terms) if not tokens.isdisjoint(term.forms)}


def _blocks(lines: list[str]) -> Iterator[tuple[int, int]]:
    for first, last in paragraphs(lines):
        starts = [first, *(at for at in range(first + 1, last) if _ITEM.match(lines[at]))]
        yield from zip(starts, [*starts[1:], last], strict=True)


def _shortened(text: str, line: int, terms: Sequence[Weighted]) -> Excerpt:
    """A paragraph that is too long by itself is cut between words, from a little before its first match."""
    start, end = 0, len(text)
    if end > LONGEST_QUOTE:
        match = next((first for first, _ in marks_in(text, terms)), 0)
        start = text.find(" ", match - 300, match) + 1 if match > LONGEST_QUOTE // 2 else 0
        start = max(start, match - LONGEST_QUOTE // 2)
        end = start + LONGEST_QUOTE
        if end < len(text) and (space := text.rfind(" ", start + LONGEST_QUOTE // 2, end)) > 0:
            end = space
    first = line + text.count("\n", 0, start)
    return Excerpt(text[start:end], first, first + text.count("\n", start, end))
