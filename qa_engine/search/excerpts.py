"""The lines of a passage that are worth quoting. They are always one unbroken run of its own text."""

import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from qa_engine.graph.fulltext.sections import paragraphs, visible
from qa_engine.graph.fulltext.words import spans_of, tokens_of

QUOTED_WORDS = 160
LONGEST_QUOTE = 2400  # characters

_ITEM = re.compile(r"\s{0,3}(?:[-*+|]|\d+[.)])\s")
_UNSEEN_LINE = re.compile(r"\s*(?:<!--.*-->|<%.*%>|</?\w+>|[-=*_]{3,})?\s*")
_STATES_A_REASON = re.compile(
    r"\b(?:because|so that|in order to|due to|owing to|since (?:it|we|they|this|the|there)|as (?:it|they|this)"
    r"|reasons?|rationale|in favou?r of)\b",
    re.IGNORECASE,
)
_HINTS_AT_A_REASON = re.compile(
    r"\b(?:benefits?|advantages?|(?:to|will|would) (?:avoid|reduce|prevent|allow|enable|ensure|let|save|improve)"
    r"|(?:this|which|it) (?:will |would )?(?:means?|allows?|lets?|gives?|avoids?|reduces?|enables?|makes?|offers?"
    r"|provides?)|therefore|no longer|by (?:comparison|contrast)|unlike|whereas|we (?:need|require|want|prefer)"
    r"|cheaper|simpler|easier|faster|safer|better)\b",
    re.IGNORECASE,
)

Sought = Sequence[tuple[AbstractSet[str], float]]  # the forms of each word, and its weight


class Excerpt(NamedTuple):
    text: str
    first: int  # lines, counted from 0 within the passage
    last: int


def reason_weight(text: str, subject: AbstractSet[str] = frozenset()) -> float:
    """How likely a paragraph is to say why, for a choice that is named by the tokens `subject`."""
    seen = visible(text)
    cues = 2 * bool(_STATES_A_REASON.search(seen)) + min(len(_HINTS_AT_A_REASON.findall(seen)), 2) / 2
    return cues + (0.5 + cues) * (not subject.isdisjoint(tokens_of(seen)))


def excerpt(
    text: str, sought: Sought = (), *, reasons_for: AbstractSet[str] | None = None, words: int = QUOTED_WORDS
) -> Excerpt:
    """The earliest run of paragraphs or list items that holds the most of what is sought, and of any reasons."""
    lines = text.split("\n")
    start, end = 0, len(lines)
    if len(text.split()) > words:
        start, end = _best_run(lines, sought, reasons_for, words)
    while start < end - 1 and _UNSEEN_LINE.fullmatch(lines[start]):
        start += 1
    while start < end - 1 and _UNSEEN_LINE.fullmatch(lines[end - 1]):
        end -= 1
    return _shortened("\n".join(lines[start:end]), start, sought)


def _best_run(lines: list[str], sought: Sought, reasons_for: AbstractSet[str] | None, words: int) -> tuple[int, int]:
    blocks = list(_blocks(lines))
    texts = ["\n".join(lines[first:last]) for first, last in blocks]
    sizes = [len(each.split()) for each in texts]
    held = [_held(each, sought) for each in texts]
    reasons = [0.0 if reasons_for is None else reason_weight(each, reasons_for) for each in texts]
    unit = sum(weight for _, weight in sought) / 4 or 1.0
    best, run = -1.0, (0, 1)
    for first in range(len(blocks)):
        if first and not held[first] and not reasons[first]:
            continue
        last, size = first + 1, sizes[first]
        while last < len(blocks) and (size := size + sizes[last]) <= words:
            last += 1
        score = sum(sought[at][1] for at in set().union(*held[first:last])) + unit * sum(reasons[first:last])
        if score > best:
            best, run = score, (blocks[first][0], blocks[last - 1][1])
    return run


def _held(text: str, sought: Sought) -> set[int]:
    tokens = set(tokens_of(visible(text))) if sought else set()
    return {at for at, (forms, _) in enumerate(sought) if not tokens.isdisjoint(forms)}


def _blocks(lines: list[str]) -> Iterator[tuple[int, int]]:
    for first, last in paragraphs(lines):
        starts = [first, *(at for at in range(first + 1, last) if _ITEM.match(lines[at]))]
        yield from zip(starts, [*starts[1:], last], strict=True)


def _shortened(text: str, line: int, sought: Sought) -> Excerpt:
    """A paragraph that is too long by itself is cut between words, from a little before its first match."""
    start, end = 0, len(text)
    if end > LONGEST_QUOTE:
        matches = spans_of(text, {token for forms, _ in sought for token in forms})
        if matches and (match := matches[0][0]) > LONGEST_QUOTE // 2:
            start = text.find(" ", match - 300, match) + 1 or match
        end = start + LONGEST_QUOTE
        if end < len(text) and (space := text.rfind(" ", start + LONGEST_QUOTE // 2, end)) > 0:
            end = space
    first = line + text.count("\n", 0, start)
    return Excerpt(text[start:end], first, first + text.count("\n", start, end))
