"""Guesses English words from the identifiers in a graph: ACTED_IN gives the verb "act in" and the noun "actor"."""

import re
from collections.abc import Collection
from functools import cache

from qa_engine.schema.loader import packaged_document

Entries = dict[str, list[str]]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _table(**entries: str) -> dict[str, list[str]]:
    return {key: value.split(", ") for key, value in entries.items()}


PEOPLE = _set(
    "person user actor actress director author writer artist employee customer client member student teacher player "
    "patient doctor officer manager developer researcher contact driver passenger character"
)
ORGANISATIONS = _set("company organisation organization team supplier vendor studio publisher department band")

_RARE = 100  # the dictionary gives words such as "knower" a token frequency below this
_PREPOSITIONS = _set("about after against as at before by for from in into near of on over through to under with")
# Participles that describe their subject: one "is located in" a place, where one "acted in" a film.
_STATES = _set(
    "affiliated assigned associated attached based born connected employed enrolled headquartered included "
    "interested involved known linked listed located married related situated"
)
_ADJECTIVES = _set("adjacent close compatible dependent equal next responsible similar")
_MUTUAL = _set("adjacent border colleague friend married neighbor neighbour next sibling similar spouse")
# Nouns that a dictionary also knows as verbs.
_ROLES = _set(
    "author child colleague father friend mother neighbor neighbour parent partner sibling spouse category type"
)
_NOUN_SYNONYMS = _table(
    movie="film",
    film="movie",
    company="firm",
    organisation="organization",
    organization="organisation",
    customer="client",
    song="track",
    track="song",
    car="vehicle",
    city="town",
    country="nation",
)
# More words for a relationship, by its first verb.
_MORE_WORDS = {
    "act in": {"verbs": ["(star|appear|play|feature) in"], "from_nouns": ["star", "cast [member]"]},
    "write": {"verbs": ["author"], "from_nouns": ["author"]},
    "work at": {"verbs": ["work for"], "from_nouns": ["employee"], "to_nouns": ["employer"]},
    "work for": {"verbs": ["work at"], "from_nouns": ["employee"], "to_nouns": ["employer"]},
    "report to": {"inverse_verbs": ["manage"], "to_nouns": ["manager", "boss"]},
    "live in": {"verbs": ["reside in"], "from_nouns": ["resident"], "prepositions": ["in"]},
    "be located in": {"verbs": ["be based in"], "to_nouns": ["location"]},
    "be married to": {"from_nouns": ["spouse"]},
    "depend on": {"verbs": ["rely on"], "to_nouns": ["dependency"]},
    "buy": {"verbs": ["purchase"]},
    "purchase": {"verbs": ["buy"]},
}
_EVENT_NOUNS = _table(create="creation", found="founding", publish="publication", die="death", join="joining")
# The adjectives for a high and a low value, by the last word of a number's name.
_SCALES = _table(
    price="expensive, cheap",
    cost="expensive, cheap",
    length="long, short",
    runtime="long, short",
    duration="long, short",
    height="tall, short",
    elevation="high, low",
    weight="heavy, light",
    age="old, young",
    size="large, small",
    area="large, small",
    depth="deep, shallow",
    width="wide, narrow",
    speed="fast, slow",
)


@cache
def _dictionary() -> dict[str, int]:
    from spellchecker import SpellChecker

    return dict(SpellChecker().word_frequency.dictionary)


@cache
def _irregular() -> tuple[dict[str, str], dict[str, str]]:
    """The grammar's own irregular forms, backwards: singulars by plural, and verbs by past tense or participle."""
    english = packaged_document("english.toml")
    singulars = {plural: singular for singular, plural in english["plurals"].items()}
    return singulars, {form: verb for verb, forms in english["verbs"].items() for form in forms}


def split_identifier(identifier: str) -> list[str]:
    """
    >>> split_identifier("imdbRating"), split_identifier("ACTED_IN"), split_identifier("HTTPServer")
    (['imdb', 'rating'], ['acted', 'in'], ['http', 'server'])
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})", " ", identifier)
    return re.findall(r"[^\W_]+", spaced.lower())


def _without_s(word: str) -> str:
    """The singular of a noun, or the base form of a verb."""
    if singular := _irregular()[0].get(word):
        return singular
    if not word.endswith("s") or word.endswith(("ss", "us", "is")) or word in ("news", "series", "species"):
        return word
    known = _dictionary()
    candidates = [word[:-1], word[:-2] if word.endswith("es") else "", re.sub("ies$", "y", word)]
    # The dictionary has scraps such as "ga", far rarer than the "gas" that is no plural of it.
    likely = (
        one
        for one in candidates
        if one != word and (one[2:] or one in ("go", "do")) and 30 * known.get(one, 0) > known.get(word, 0)
    )
    return next(likely, word if word in known else word[:-1])


def _from_past(word: str) -> str | None:
    """The base form of a past tense or participle."""
    if verb := _irregular()[1].get(word):
        return verb
    known, stem = _dictionary(), word[:-2]
    if not word.endswith("ed") or len(stem) < 2 or f"{word}ing" in known:
        return None
    # "Rated" is from "rate", as "rat" would have doubled its last letter.
    candidates = [f"{stem}e", stem] if re.search("(^|[^aeiou])[aeiou][^aeiouwxy]$", stem) else [stem, f"{stem}e"]
    if stem.endswith("i"):
        candidates = [f"{stem}e", f"{stem[:-1]}y"]
    elif stem[-1] == stem[-2]:
        candidates = [stem, stem[:-1]] if stem[-1] in "dlsfz" else [stem[:-1]]
    verbs = [one for one in candidates if one in known and (f"{one}s" in known or f"{one}es" in known)]
    return next((one for one in (*verbs, *candidates) if one in known), None if word in known else stem)


def _is_verb(word: str) -> bool:
    gerunds = (f"{word}ing", f"{word.removesuffix('e')}ing", f"{word}{word[-1]}ing")
    return word not in _ROLES and any(gerund in _dictionary() for gerund in gerunds)


def _doer(verb: str, endings: Collection[str] = ("or", "er")) -> list[str]:
    known = _dictionary()
    stems = (verb.removesuffix("e"), verb + verb[-1], re.sub("y$", "i", verb))
    found = [stem + ending for stem in stems for ending in endings if known.get(stem + ending, 0) > _RARE]
    return found[:1] if verb.endswith("e") else sorted(found, key=lambda noun: -known[noun])[:1]


def _noun(words: list[str]) -> str:
    return " ".join([*words[:-1], _without_s(words[-1])])


def label_nouns(label: str) -> list[str]:
    noun = _noun(split_identifier(label))
    return [noun, *_NOUN_SYNONYMS.get(noun, ())]


def is_mutual(relationship: str) -> bool:
    return any({word, _without_s(word)} & _MUTUAL for word in split_identifier(relationship))


def relationship_words(relationship: str, target_nouns: Collection[str], *, acts: bool) -> Entries:
    """`acts` says that the edges start at people or organisations, who do things rather than have them done."""
    words = split_identifier(relationship)
    copula = len(words) > 1 and words[0] in ("is", "are", "was", "were")
    entries = _words_for(words[copula:], target_nouns, acts and not copula)
    for key, more in _MORE_WORDS.get(entries.get("verbs", [""])[0], {}).items():
        entries[key] = [*entries.get(key, ()), *more]
    return {key: phrases for key, phrases in entries.items() if phrases}


def _words_for(words: list[str], target_nouns: Collection[str], acts: bool) -> Entries:
    if words[0] in ("has", "have"):
        return {"to_nouns": [_noun(words[1:])]} if words[1:] else {"verbs": ["have"]}
    if words in (["is"], ["are"]):
        return {"verbs": ["count as"]}
    if words[0] in ("a", "an"):
        return _words_for(words[1:] or ["kind", "of"], target_nouns, acts)
    # IN_GENRE and WROTE_REVIEW end with the kind of their object, which a question gives by itself.
    for size in range(1, len(words)):
        if _noun(words[size:]) in target_nouns and (words[size - 1] in _PREPOSITIONS or _is_inflected(words[0])):
            words = words[:size]
            break
    first, *rest = words
    phrase, preposition = " ".join(words), words[-1] if words[-1] in _PREPOSITIONS else ""
    if first in _PREPOSITIONS:
        more = ["belong to"] if phrase == "in" else []
        return {"verbs": [f"be {phrase}", *more], "prepositions": [phrase]}
    if first == "born":
        return {"verbs": [f"be {phrase}"], "to_nouns": ["birthplace", "place of birth"]}
    if past := _from_past(first):
        return _from_participle(past, words, preposition, acts)
    base = _without_s(first)
    if first in _ADJECTIVES:
        return {"verbs": [f"be {phrase}"], "prepositions": [phrase] if preposition else []}
    if preposition and (not _is_verb(base) or (preposition == "of" and base == first)):
        noun = _noun(words[:-1])
        verb = f"be [a|the] {phrase}" if phrase == f"{noun} {preposition}" else f"be {phrase}"
        return {"verbs": [verb], "from_nouns": [noun]}
    if _is_verb(base) and (base != first or preposition or not (rest or base in target_nouns)):
        return _from_verb(base, rest)
    return {"to_nouns": [_noun(words)]}


def _is_inflected(word: str) -> bool:
    return bool(_from_past(word)) or (_without_s(word) != word and _is_verb(_without_s(word)))


def _from_verb(base: str, rest: list[str]) -> Entries:
    # Whoever ACTED_IN is an actor, but whoever LIVES_IN is no liver.
    return {"verbs": [" ".join([base, *rest])], "from_nouns": _doer(base, ("or",) if rest else ("or", "er"))}


def _from_participle(base: str, words: list[str], preposition: str, acts: bool) -> Entries:
    passive = f"be {' '.join(words)}"
    if preposition == "by":
        return {"inverse_verbs": [" ".join([base, *words[1:-1]])], "to_nouns": _doer(base), "prepositions": ["by"]}
    if preposition and (words[0] in _STATES or not acts):
        place = ["in"] if preposition == "in" and words[0] in ("located", "based", "situated") else []
        return {"verbs": [passive, " ".join([base, *words[1:]])], "prepositions": place}
    return _from_verb(base, words[1:])


def names_a_time(key: str) -> bool:
    """Whether numbers such as 1999 under this key are years, and not prices that happen to look like them."""
    return any(word in ("year", "born", "birth", "since") or _from_past(word) for word in split_identifier(key))


def property_words(key: str, label_noun: str, *, timed: bool, numeric: bool) -> Entries:
    """`timed` is for dates and years."""
    words = split_identifier(key)
    nouns = [" ".join(words)]
    if nouns[0].startswith(f"{label_noun} "):
        nouns.append(nouns[0].removeprefix(f"{label_noun} "))
    if not timed:
        scale = _SCALES.get(words[-1], []) if numeric else []
        last = words[-1:] if scale and words[1:] else []
        return {"nouns": list(dict.fromkeys(nouns + last)), "high": scale[:1], "low": scale[1:]}
    event = [word for word in words if word not in ("date", "year", "time", "at", "on", "in", "of")]
    if event in (["born"], ["birth"], ["dob"], ["birthday"], ["birthdate"]):
        nouns = ["birth (date|year)", "(date|year) of birth", *(noun for noun in nouns if noun != "born")]
        return {"nouns": nouns, "verbs": ["be born"], "high": ["young"], "low": ["old"]}
    verbs = []
    if len(event) == 1:
        past = _from_past(event[0])
        verbs = [past] if past else [word for word in event if _is_verb(word)]
        if past and words == event:  # a participle alone is no noun, and would be mistaken for the verb
            nouns = []
        [happening] = _EVENT_NOUNS.get(past or "", verbs or event)
        nouns = [f"{happening} date", f"{happening} year", *nouns]
    more = ["come out"] if verbs in (["release"], ["publish"]) else []
    return {
        "nouns": list(dict.fromkeys(nouns)),
        "verbs": verbs + more,
        "high": ["new", "recent", "late"],
        "low": ["old", "early"],
    }
