"""Picks the properties that name a label's nodes."""

from collections.abc import Collection, Mapping

from qa_engine.drafting import words
from qa_engine.drafting.survey import PropertySurvey

_USUAL = ("name", "title", "full name", "display name", "label", "subject", "headline", "username", "login")
_PARTS = (["first", "name"], ["last", "name"])
_LONGEST_NAME = 8  # words, on average


def name_keys(
    label: str, properties: Mapping[str, PropertySurvey], count: int, foreign: Collection[str] = ()
) -> tuple[str, ...]:
    """One property, or a first and a last name, or none where all that there is are ids and facts."""
    noun = words.label_nouns(label)[0]
    if "name" in properties.keys() - foreign and properties["name"].count == count and properties["name"].values:
        return ("name",)
    texts = {
        key: words.spelt_out(key, noun)
        for key, found in properties.items()
        if key not in foreign and found.values and "flag" not in found.kinds and 2 * found.count > count
    }
    ranks = {key: rank for key, spelt in texts.items() if (rank := _rank(spelt, noun, properties[key])) is not None}
    best = min(ranks, key=lambda key: (ranks[key], -properties[key].count), default=None)
    parts = [next((key for key, spelt in texts.items() if spelt[-2:] == part), "") for part in _PARTS]
    if all(parts) and (best is None or texts[best][-2:] not in (["name"], ["full", "name"])):
        return tuple(parts)
    return () if best is None else (best,)


def _rank(spelt: list[str], noun: str, found: PropertySurvey) -> int | None:
    """How surely a property is the name, the surest first."""
    own = noun.split()
    rest = " ".join(word for word in spelt if words.singular(word) not in own)
    if rest in _USUAL[:4]:
        return _USUAL.index(rest)
    if "text" in found.kinds and spelt and not rest and words.singular(spelt[-1]) == own[-1]:
        return len(_USUAL)  # the column City of the table City
    if "text" not in found.kinds or found.variety <= 0.5:
        return None
    if rest in _USUAL:
        return _USUAL.index(rest)
    # A manager's name is not the shop's, but an official name is, and so is a customer's name that of a client.
    people = words.word_list().people.split()
    others = {*people, *words.word_list().organisations.split()} - set(words.word_list().synonyms.get(noun, ()))
    if spelt[-1:] in (["name"], ["title"]) and found.variety > 0.9 and not any(word in others for word in spelt):
        return len(_USUAL) + 1
    if rest in ("details", "description") and found.variety > 0.9 and found.words < _LONGEST_NAME * found.count:
        return len(_USUAL) + 2
    return None
