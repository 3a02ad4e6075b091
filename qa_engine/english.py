"""English's closed word classes, from grammar/english.toml and each grammar/*.words.toml, and its inflections."""

import re
from functools import cache
from typing import Any

import msgspec

from qa_engine.grammar_files import grammar_file, grammar_files
from qa_engine.precompiled import precompiled
from qa_engine.toml_text import parse_toml


class English(msgspec.Struct, forbid_unknown_fields=True):
    """The file's tables; its comments say what each is for."""

    fillers: list[str]
    openers: list[str]
    closers: list[str]
    additives: list[str]
    discontinuatives: list[str]
    retrospectives: list[str]
    abbreviations: frozenset[str]
    weekdays: frozenset[str]
    function_words: frozenset[str]
    negations: frozenset[str]
    rejections: frozenset[str]
    directions: frozenset[str]
    title_synonyms: list[list[str]]
    title_asides: frozenset[str]
    short_forms: list[list[str]]
    pronouns: frozenset[str]
    clause_words: frozenset[str]
    general_nouns: list[str]
    animate_nouns: list[str]
    consulting: list[str]
    prepositions: dict[str, list[str]]
    remarks: dict[str, list[str]]
    classes: dict[str, list[str]]
    valued: dict[str, dict[str, list[str]]]
    numbers: dict[str, int]
    spellings: dict[str, str]
    contractions: dict[str, str]
    plurals: dict[str, str]
    verbs: dict[str, list[str]]
    adjectives: dict[str, list[str]]


@cache
def english() -> English:
    return precompiled("english", _read)


def _read() -> English:
    tables: dict[str, Any] = {}
    for path in [grammar_file("english.toml"), *grammar_files("*.words.toml")]:
        _extend(tables, parse_toml(path.read_text("utf-8")))
    return msgspec.convert(tables, English)


def _extend(tables: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, dict):
            _extend(tables.setdefault(key, {}), value)
        else:
            tables[key] = tables.get(key, []) + value if isinstance(value, list) else value


def plural(noun: str) -> str:
    """
    >>> plural("area of expertise"), plural("dependency"), plural("person")
    ('areas of expertise', 'dependencies', 'people')
    """
    head, of, rest = noun.partition(" of ")
    before, space, word = head.rpartition(" ")
    return before + space + (english().plurals.get(word) or _with_s(word)) + of + rest


def verb_forms(verb: str) -> dict[str, list[str]]:
    """Both spellings are given where a final consonant may double: a form that nobody types does no harm."""
    if " " in verb:
        prefix, _, last = verb.rpartition(" ")
        return {form: [f"{prefix} {word}" for word in words] for form, words in verb_forms(last).items()}
    bare = verb[:-1] if verb.endswith("e") and not verb.endswith("ee") else verb
    stems = [bare, verb + verb[-1]] if re.search(r"(^|[^aeiou])[aeiou][^aeiouwxy]$", verb) else [bare]
    stems = stems[::-1] if len(re.findall("[aeiou]+", verb)) == 1 else stems  # the first is the one to write
    past = [verb[:-1] + "ied"] if re.search(r"[^aeiou]y$", verb) else [s.removesuffix("e") + "ed" for s in stems]
    return {
        "base": [verb],
        "present": [{"have": "has", "do": "does", "go": "goes"}.get(verb) or _with_s(verb)],
        "past": [*english().verbs.get(verb, []), *past],
        "ing": [verb[:-2] + "ying"] if verb.endswith("ie") else [s + "ing" for s in stems],
    }


def from_participle(phrase: str) -> list[str]:
    """The verb phrases of which this could be the past participle. A form that nobody types does no harm.

    >>> from_participle("paused"), from_participle("written down")
    (['pause', 'paus', 'paused'], ['write down', 'wrote down', 'written down'])
    """
    first, space, rest = phrase.partition(" ")
    verbs = next(([base, *forms] for base, forms in english().verbs.items() if first == forms[-1]), [])
    if not verbs and first.endswith("ed"):
        verbs = [first[:-1], first[:-2], *([first[:-3]] if first[-3:-2] == first[-4:-3] else []), first]
    return [verb + space + rest for verb in verbs]


def degrees(adjective: str) -> tuple[list[str], list[str]]:
    """The one-word comparatives and superlatives of an adjective. In a phrase, "long" takes the ending."""
    words = adjective.split()
    index = words.index("long") if "long" in words else len(words) - 1
    word = words[index]
    if word in english().adjectives:
        endings = [[form] for form in english().adjectives[word]]
    else:
        stems = [word[:-1] + "i"] if word.endswith("y") else [word.removesuffix("e"), word + word[-1]]
        endings = [[s + ending for s in stems] for ending in ("er", "est")]
    comparatives, superlatives = (
        [" ".join([*words[:index], f, *words[index + 1 :]]) for f in forms] for forms in endings
    )
    return comparatives, superlatives


def spaced(name: str) -> str:
    """A schema key as words: "launchDate" and "launch_date" are both "launch date"."""
    letters = (f" {c}" if c.isupper() and name[i - 1 : i].islower() else c for i, c in enumerate(name))
    return "".join(letters).replace("_", " ").lower()


def _with_s(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s")
