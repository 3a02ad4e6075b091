"""The general English of grammar/table.toml."""

import re
import tomllib
from functools import cache, lru_cache

import msgspec

from qa_engine.english import english
from qa_engine.naming import stem
from qa_engine.planner import costs
from qa_engine.planner.lexicon import Entry, weighted
from qa_engine.schema import Schema
from qa_engine.schema.loader import packaged_document
from qa_engine.schema.phrases import expand

FILLER = "filler"
_OF_A_VERB = re.compile("(er|or|ment|ance|(?<=ain)t)s?$")


class TableWords(msgspec.Struct, forbid_unknown_fields=True):
    """The file's tables; its comments say what each is for."""

    fillers: list[str]
    mutual: str
    linking_verbs: str
    row_nouns: str
    durations: list[tuple[str, str]]
    synonyms: list[str]
    units: str
    base_forms: dict[str, str]
    times: dict[str, list[str]]
    classes: dict[str, list[str]]
    valued: dict[str, dict[str, list[str]]]
    people: dict[str, list[str]]
    pointing: dict[str, dict[str, list[str]]]
    places: dict[str, list[str]]


@cache
def table_words() -> TableWords:
    return msgspec.convert(packaged_document("table.toml"), TableWords)


@lru_cache(maxsize=64)
def is_worded(schema: Schema) -> bool:
    """The built-in schema has several relationships between most labels, and words for each: no guess is called for."""
    return not schema.source or "extends" in tomllib.loads(schema.source)


@cache
def closed_classes() -> dict[tuple[str, ...], list[Entry]]:
    entries: dict[tuple[str, ...], list[Entry]] = {}
    words = table_words()
    lists = {(terminal, None): patterns for terminal, patterns in (words.classes | {FILLER: words.fillers}).items()}
    valued = {(terminal, key): x for terminal, by_key in words.valued.items() for key, x in by_key.items()}
    people = {("WHO", None): words.people["asking"], ("SOMEONE", None): words.people["nouns"]}
    for (terminal, value), patterns in (lists | valued | people).items():
        for phrase, cost in weighted(patterns, costs.RARE_SENSE):
            entries.setdefault(tuple(phrase.split()), []).append((terminal, value, cost))
    return entries


@cache
def _base_forms() -> dict[str, str]:
    """ "Found" and "left" are more often words of their own than forms of "find" and "leave"."""
    verbs = {form: verb for verb, forms in english().verbs.items() for form in forms if form not in ("found", "left")}
    return verbs | {plural: noun for noun, plural in english().plurals.items()} | table_words().base_forms


def root(word: str) -> str:
    """What the forms of a word have in common.

    >>> root("cities") == root("city"), root("wrote") == root("writing")
    (True, True)
    """
    return stem(_base_forms().get(word, word))


@cache
def _irregular_pasts() -> frozenset[str]:
    return frozenset(form for forms in english().verbs.values() for form in forms)


def is_past(word: str) -> bool:
    return word.endswith("ed") or word in _irregular_pasts()


def roots(text: str) -> frozenset[str]:
    return frozenset(map(root, text.split()))


@cache
def synonyms() -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for group in map(roots, table_words().synonyms):
        found |= {word: found.get(word, frozenset()) | group for word in group}
    return found


@cache
def linking_verbs() -> frozenset[str]:
    return roots(table_words().linking_verbs)


@cache
def abbreviations() -> dict[str, str]:
    return msgspec.convert(packaged_document("drafting.toml")["abbreviations"], dict[str, str])


@cache
def units() -> frozenset[str]:
    return roots(table_words().units)


def deed(noun: str) -> str | None:
    """The root of the verb that a noun is made from: a climber climbs, and a shipment is shipped."""
    verb = _OF_A_VERB.sub("", noun)
    return root(f"{verb}ing") if verb != noun and verb[2:] else None


@cache
def other_names() -> dict[str, list[str]]:
    """For each name of a place or its people, in lower case, all of them."""
    groups = [expand([f"({names.lower()})"]) for names in table_words().places["names"]]
    return {name: group for group in groups for name in group}
