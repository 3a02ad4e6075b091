"""Small pieces of written English: lists, numbers, and the schema's first word for each thing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from qa_engine.english import english, plural, verb_forms
from qa_engine.schema.phrases import expand

MOST_LISTED = 8


def listed(parts: Sequence[str], joiner: str = "and", total: int | None = None) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a"], total=3)
    ('a, b and c', 'a and 2 more')
    """
    shown = list(parts[:MOST_LISTED])
    if (more := (len(parts) if total is None else total) - len(shown)) > 0:
        shown.append(f"{more:,} more")
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def first_phrase(patterns: Iterable[str]) -> str | None:
    """The plainest way to say the first of a schema's patterns that has no rival."""
    pattern = next((x for x in patterns if not x.startswith("~")), None)
    return pattern and _shortest(pattern)


@lru_cache(maxsize=4096)
def _shortest(pattern: str) -> str:
    return min(expand([pattern]), key=lambda phrase: phrase.count(" "))


@lru_cache(maxsize=4096)
def finite(verb: str, many: bool, past: bool = False, negated: bool = False) -> str:
    """
    >>> finite("depend on", many=False), finite("be about", many=True, negated=True)
    ('depends on', 'are not about')
    """
    first, _, rest = verb.partition(" ")
    if first == "be":
        if many and (named := re.fullmatch(r"(?:an?|the) (.+) of", rest)):
            rest = f"{plural(named[1])} of"
        word = (("was", "were") if past else ("is", "are"))[many] + (" not" if negated else "")
    elif negated:
        word = f"{'did' if past else 'do' if many else 'does'} not {first}"
    elif past:
        word = english().verbs.get(first, verb_forms(first)["past"])[0]
    else:
        word = first if many else verb_forms(first)["present"][0]
    return f"{word} {rest}".strip()


def plain_value(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) > 9999 else str(value)
    if isinstance(value, float):
        return f"{value:,.2f}".rstrip("0").rstrip(".") if abs(value) >= 1 else f"{value:.3g}"
    return listed([plain_value(part) for part in value]) if isinstance(value, list) else str(value)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!", "。")) else ".")
