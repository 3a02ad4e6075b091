"""Finds the words with which someone takes back what they typed: "oops, no, wrong team, I meant"."""

from collections.abc import Sequence

from qa_engine.planner.chart import Lexeme
from qa_engine.planner.lexicon import OPENER
from qa_engine.planner.tokens import PAUSE, STOP, Token


def repairs(tokens: Sequence[Token], vocabulary: Sequence[Lexeme]) -> list[Lexeme]:
    """Each run of such words that opens a clause. One with a plain "no" in it may take back a whole question."""
    steps = [
        (x.start, x.end, x.terminal == "retracting") for x in vocabulary if x.terminal in ("editing", "retracting")
    ]
    wrong = [i for i, token in enumerate(tokens[:-1]) if token.word == "wrong" and tokens[i + 1].word != "with"]
    steps += [(start, i + 2, True) for i in wrong for start in range(max(i - 3, 0), i + 1)]  # "that's the wrong team"
    pauses = {i for i, token in enumerate(tokens) if token.word in (PAUSE, STOP)}
    found = []
    for start in sorted({start for start, _, _ in steps if start - 1 in pauses}):
        runs = {start: False}  # where a run may go on, and whether it retracts
        for first, end, retracts in sorted(steps):
            if first in runs:
                runs |= dict.fromkeys(range(end, end + 1 + (end in pauses)), retracts or runs[first])
        for end, retracts in runs.items():
            # "No managers" and "no, managers" are opposites.
            if start < end < len(tokens) and tokens[end - 1].word != "no":
                terminals = ("_CORRECTING", OPENER, *["_RETRACTING"] * retracts)
                found += [Lexeme(start, end, terminal) for terminal in terminals]
    return found
