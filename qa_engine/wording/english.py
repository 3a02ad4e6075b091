"""Small pieces of written English: lists, numbers, and the schema's first word for each thing."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from qa_engine.english import degrees, english, plural, verb_forms
from qa_engine.schema.phrases import expand

MOST_LISTED = 12
_FEWEST_LEFT_OUT = 3  # "and 1 more" takes the room of a name
LONGEST_ALONE, LONGEST_LISTED = 1200, 240  # characters of a value; the item holds all of it
_LONGEST_INFLECTED = 5  # letters of an adjective that takes "-est"


def listed(parts: Sequence[str], joiner: str = "and", total: int | None = None) -> str:
    """
    >>> listed(["a", "b", "c"]), listed(["a"], total=3)
    ('a, b and c', 'a and 2 more')
    """
    total = len(parts) if total is None else total
    shown = list(parts[: MOST_LISTED if total <= MOST_LISTED else MOST_LISTED + 1 - _FEWEST_LEFT_OUT])
    if total > len(shown):
        shown.append(f"{total - len(shown):,} more")
    return f" {joiner} ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def an(noun: str) -> str:
    return f"{'an' if re.match('[aeioAEIO]|u[^s]', noun) else 'a'} {noun}"


def superlative(adjective: str) -> str:
    """
    >>> superlative("big"), superlative("new"), superlative("urgent")
    ('biggest', 'newest', 'most urgent')
    """
    if len(adjective) > _LONGEST_INFLECTED:
        return f"most {adjective}"
    return degrees(adjective)[1][-1 if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", adjective) else 0]


def passive(verb: str) -> str | None:
    """
    >>> passive("write"), passive("work on"), passive("be about")
    ('be written by', 'be worked on by', None)
    """
    first, *rest = verb.split()
    if first in ("be", "have") or rest[1:] or (rest and rest[0] not in english().prepositions):
        return None
    return " ".join(["be", english().verbs.get(first, [finite(first, True, True)])[-1], *rest, "by"])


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


def value_words(value: Any) -> str:
    """
    >>> value_words("in_progress"), value_words("src/my_app"), value_words("my_app.py")
    ('in progress', 'src/my_app', 'my_app.py')
    """
    text = plain_value(value)
    return text.replace("_", " ") if re.fullmatch(r"[a-z]+(_[a-z]+)+", text) else text


def cut(value: Any, longest: int) -> str:
    text = value_words(value)
    return text if len(text) <= longest else f"{text[:longest].rpartition(' ')[0] or text[:longest]} …"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?", "!", "。")) else ".")
