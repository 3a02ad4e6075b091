"""Expands a schema's phrase patterns."""

import re
from collections.abc import Iterable

MOST_EXPANSIONS = 2000
_MOST_CHARACTERS = 1_000_000  # of all the steps of one pattern
_GROUP = re.compile(r"\(([^()\[\]]*)\)|\[([^()\[\]]*)\]")


def expand(patterns: Iterable[str]) -> list[str]:
    """
    >>> expand(["(work|focus) on", "[team] lead"])
    ['work on', 'focus on', 'team lead', 'lead']
    """
    phrases: list[str] = []
    for pattern in patterns:
        if pattern.isalpha():
            phrases.append(pattern)
            continue
        pending, steps = [pattern], 0
        while pending:
            phrase = pending.pop()
            if (steps := steps + 1) > MOST_EXPANSIONS:
                raise ValueError(f"{pattern[:200]!r} stands for too many phrases")
            if group := _GROUP.search(phrase):
                choices = group[1].split("|") if group[1] is not None else [*group[2].split("|"), ""]
                if (steps + len(pending) + len(choices)) * len(pattern) > _MOST_CHARACTERS:
                    raise ValueError(f"{pattern[:200]!r} stands for too many phrases")
                pending += [phrase[: group.start()] + choice + phrase[group.end() :] for choice in reversed(choices)]
            elif re.search(r"[()\[\]|]", phrase):
                raise ValueError(f"{pattern[:200]!r} has an unmatched bracket or a stray '|'")
            elif phrase.strip():
                phrases.append(" ".join(phrase.split()))
    return phrases
