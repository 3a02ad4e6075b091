"""The type and the words of each property, from its key and its values."""

from collections.abc import Mapping
from typing import Any

from qa_engine.drafting import words
from qa_engine.drafting.survey import PropertySurvey

_LARGEST_CATEGORY = 50
_LONGEST_CATEGORY_VALUE = 40
_MOST_SEXES = 6
_IDENTIFYING = ("id", "code", "number", "key", "name")
_NO_FLAGS = (*_IDENTIFYING, "count", "amount", "quantity", "level", "type", "status", "sex", "gender")
_YES, _NO = ("t", "true", "y", "yes", "1"), ("f", "false", "n", "no", "0")

Entries = dict[str, Any]


def is_time(key: str, found: PropertySurvey) -> bool:
    return found.kinds == {"date"} or (found.kinds == {"year"} and words.names_a_time(key))


def affirmatives(key: str, found: PropertySurvey) -> list[Any]:
    """The values that mean yes, if it holds nothing but yes and no."""
    spelt = {value: str(value).strip().lower() for value in found.values}
    named = words.spelt_out(key)
    is_bit = set(spelt.values()) == {"0", "1"} and not any(x in _NO_FLAGS or x != words.singular(x) for x in named)
    is_asked = found.kinds <= {"flag", "text"} or named[:1] in (["is"], ["if"], ["has"]) or is_bit
    is_flag = is_asked and set(spelt.values()) <= {*_YES, *_NO}
    return [True] if found.kinds == {"flag"} else [value for value in spelt if is_flag and spelt[value] in _YES]


def property_entries(
    noun: str, properties: Mapping[str, PropertySurvey], keys: Mapping[str, str]
) -> dict[str, Entries]:
    """`keys` are the properties that identify a row, of this table or another, each with the noun for that row."""
    entries = {
        key: _key_entries(key, noun, found, keys[key]) if key in keys else _entries(key, noun, found)
        for key, found in properties.items()
    }
    _leave_each_adjective_to_one(entries)
    return entries


def _type(found: PropertySurvey) -> str:
    if found.kinds and found.kinds <= {"number", "year"}:
        return "number"
    if found.kinds == {"date"}:
        return "date"
    if found.kinds - {"blank"} == {"text"} and len(found.values) <= min(_LARGEST_CATEGORY, found.count / 2):
        return "category" if max(map(len, found.values)) <= _LONGEST_CATEGORY_VALUE else "text"
    return "text"


def _key_entries(key: str, noun: str, found: PropertySurvey, identified: str) -> Entries:
    """The column Team holds a team's id: the bare noun is left to the team itself."""
    kind, nouns = _type(found), words.property_nouns(key, identified or noun)
    nouns = [x for x in nouns if x not in _IDENTIFYING or identified in ("", noun)]
    if nouns and nouns[0].split()[-1] not in _IDENTIFYING:
        nouns = [f"{nouns[0]} id"] if key.lower()[-2:] != "id" else []
    if identified and not any(x.endswith("name") for x in nouns):
        nouns.append(f"{identified} id")
    return {"type": "text" if kind == "category" else kind, "nouns": list(dict.fromkeys(nouns))}


def _entries(key: str, noun: str, found: PropertySurvey) -> Entries:
    kind, nouns = _type(found), words.property_nouns(key, noun)
    if is_time(key, found):
        return {"type": kind, **words.time_words(key, noun)}
    if kind == "number":
        scale = words.scale_of(key)
        return {"type": kind, "nouns": nouns, **(words.word_list().scales[scale] if scale else {})}
    sexes = words.word_list().sexes
    is_few = len(found.values) <= _MOST_SEXES and found.kinds == {"text"}
    if is_few and {"sex", "gender"} & set(words.spelt_out(key)) and any(x.lower() in sexes for x in found.values):
        values = {value: sexes.get(value.lower(), []) for value in found.values}
        return {"type": "category", "nouns": list(dict.fromkeys([*nouns, "sex", "gender"])), "values": values}
    return {"type": kind, "nouns": nouns, **words.text_words(key)}


def _leave_each_adjective_to_one(entries: dict[str, Entries]) -> None:
    """An age is what "oldest" means even where there are dates, and of several dates it is the first."""
    scales = list(words.word_list().scales)

    def precedence(key: str) -> tuple[int, int]:
        scale = words.scale_of(key)
        if "new" in entries[key].get("high", ()):
            return len(scales) + 1, list(entries).index(key)
        return (scales.index(scale), len(words.spelt_out(key))) if scale else (len(scales), 0)

    graded = {key: {*found.get("high", ()), *found.get("low", ())} for key, found in entries.items()}
    ranks = {key: precedence(key) for key in entries if graded[key]}
    for key, rank in ranks.items():
        taken = {word for other in ranks if other != key and ranks[other] < rank for word in graded[other]}
        for end in ("high", "low"):
            entries[key][end] = [word for word in entries[key].get(end, ()) if word not in taken]
