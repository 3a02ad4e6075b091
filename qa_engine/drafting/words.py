"""Guesses English words from the identifiers in a graph: ACTED_IN gives the verb "act in" and the noun "actor"."""

import re
from collections.abc import Collection
from functools import cache

import msgspec

from qa_engine.schema.loader import packaged_document

Entries = dict[str, list[str]]


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class WordList(msgspec.Struct, forbid_unknown_fields=True):
    """The tables of grammar/drafting.toml; its comments say what each is for."""

    people: str
    organisations: str
    own_roles: str
    alternatives: list[str]
    abbreviations: dict[str, str]
    synonyms: dict[str, list[str]]
    events: dict[str, str]
    sexes: dict[str, list[str]]
    scales: dict[str, Entries]
    descriptions: dict[str, Entries]
    keys: dict[str, Entries]
    relationships: dict[str, Entries]


@cache
def word_list() -> WordList:
    return msgspec.convert(packaged_document("drafting.toml"), WordList)


_COMMON = 2000  # the frequency of a word that a run-together name may be made of
_RARE = 100  # the dictionary gives words such as "knower" a token frequency below this
_PREPOSITIONS = _set("about after against as at before by for from in into near of on over through to under with")
# Participles that describe their subject: one "is located in" a place, where one "acted in" a film.
_STATES = _set(
    "affiliated assigned associated attached based born connected employed enrolled headquartered included "
    "interested involved known linked listed located married related situated"
)
_ADJECTIVES = _set("adjacent close compatible dependent equal next responsible similar")
_MUTUAL = _set(packaged_document("table.toml")["mutual"])
# Nouns that a dictionary also knows as verbs.
_ROLES = _set(
    "author child colleague father friend mother neighbor neighbour parent partner sibling spouse category type"
)
_TABLE_PREFIXES = _set("ref tbl tb dim fact lookup lkp")
_LONGEST_IDENTIFIER = 100  # what follows gives no words
_TIME_WORDS = ("date", "year", "time", "at", "on", "in", "of")
_ENDINGS = ("id", "name", "code", "no", "num", "date", "type")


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
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z0-9])|(?<=[A-Z0-9])(?=[A-Z][a-z]{2})", " ", identifier[:_LONGEST_IDENTIFIER])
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
    spelt = spelt_out(label)
    noun = _noun(spelt[1:] if spelt[1:] and spelt[0] in _TABLE_PREFIXES else spelt)
    return list(dict.fromkeys([noun, _noun(split_identifier(label)), *word_list().synonyms.get(noun, ())]))


def singular(identifier: str) -> str:
    return _noun(split_identifier(identifier) or [""])


def spelt_out(identifier: str, owner: str = "") -> list[str]:
    """An identifier's words in full. A column may shorten the noun of its `owner`.

    >>> spelt_out("Num_of_Ticket"), spelt_out("LName"), spelt_out("unitprice"), spelt_out("RevID", "reviewer")
    (['number', 'of', 'ticket'], ['last', 'name'], ['unit', 'price'], ['reviewer', 'id'])
    """
    short = word_list().abbreviations
    words = split_identifier(identifier.replace("%", " percent ").replace("#", " number "))
    if "".join(words) in short:
        return short["".join(words)].split()
    words = [part for word in words for part in _apart(word, owner)]
    if words[1:] and words[-1] in _ENDINGS and owner.startswith(words[0]) and not _is_common(words[0]):
        words[0] = owner.partition(" ")[0]
    return [part for word in words for part in short.get(word, word).split()]


def _is_common(word: str) -> bool:
    return len(word) > 2 and _dictionary().get(word, 0) > _COMMON


def _apart(word: str, owner: str) -> list[str]:
    """The two words that were run together in one that no dictionary has."""
    short = word_list().abbreviations
    if word in _dictionary() or word in short or word in word_list().scales or not word.isalpha():
        return [word]
    for cut in range(len(word) - 2, 0, -1):
        first, second = word[:cut], word[cut:]
        if second in _ENDINGS and (first in short or owner.startswith(first)):
            return [first, second]
        if (_is_common(first) or first in short) and (_is_common(second) or second in _ENDINGS):
            return [first, second]
    return [word]


def is_mutual(relationship: str) -> bool:
    return any({word, _without_s(word)} & _MUTUAL for word in split_identifier(relationship))


def relationship_words(relationship: str, target_nouns: Collection[str], *, acts: bool) -> Entries:
    """`acts` says that the edges start at people or organisations, who do things rather than have them done."""
    words = split_identifier(relationship)
    copula = len(words) > 1 and words[0] in ("is", "are", "was", "were")
    entries = _words_for(words[copula:], target_nouns, acts and not copula)
    for key, more in word_list().relationships.get(entries.get("verbs", [""])[0], {}).items():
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
    return _words_by_first(words, target_nouns, acts)


def _words_by_first(words: list[str], target_nouns: Collection[str], acts: bool) -> Entries:
    """The first word says whether the name is a preposition, a participle, an adjective, a noun or a verb."""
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
        return _from_noun(words)
    if _is_verb(base) and (base != first or preposition or not (rest or base in target_nouns)):
        return _from_verb(base, rest)
    return {"to_nouns": [_noun(words)]}


def _from_noun(words: list[str]) -> Entries:
    noun, phrase = _noun(words[:-1]), " ".join(words)
    return {
        "verbs": [f"be [a|the] {phrase}" if phrase == f"{noun} {words[-1]}" else f"be {phrase}"],
        "from_nouns": [noun],
    }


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
    marks = ("year", "born", "birth", "since", "season", *word_list().events.values())
    return any(word in marks or _from_past(word) for word in spelt_out(key))


def property_nouns(key: str, label_noun: str) -> list[str]:
    noun = " ".join(spelt_out(key, label_noun))
    nouns = [noun, noun.removeprefix(f"{label_noun} "), " ".join(split_identifier(key))]
    nouns += _alternatives(noun.split())
    if noun.endswith(" count"):
        nouns.append(f"number of {noun.removesuffix(' count')}")
    if noun == "last name":
        nouns.append("surname")
    if noun.endswith(("birth date", "date of birth")):
        nouns.append("birthday")
    # "The number of boats" is no boat's number.
    return [x for x in dict.fromkeys(nouns) if x and (x != "number" or noun == x)]


def _alternatives(words: list[str]) -> list[str]:
    for group in map(str.split, word_list().alternatives):
        if len(places := [at for at, word in enumerate(words) if word in group]) > 1:
            return [" ".join([*words[: places[0]], x, *words[places[-1] + 1 :]]) for x in group]
    return []


def noun_in(column: str, label_noun: str) -> str | None:
    """What a table's own key or name calls its rows: "route" in "route_id"."""
    *words, last = spelt_out(column, label_noun) or [""]
    own = label_noun.split()
    is_short = any(_without_s(word) not in own and any(x.startswith(word) for x in own) for word in words)
    is_plain = all(word in own or (len(word) > 2 and _dictionary().get(word, 0) > _RARE) for word in words)
    return _noun(words) if words and is_plain and not is_short and last in ("id", "name") else None


def key_words(column: str, role: str, noun: str) -> Entries:
    """For a foreign key, to whose row the one that it points at, a `noun`, is the `role`."""
    if role.endswith(" by") and _from_past(role.split()[0]):
        return relationship_words(role, [], acts=True)
    first = set(spelt_out(column)[:1])
    listed: Entries = next((entries for words, entries in word_list().keys.items() if first & _set(words)), {})
    roles = [role] * (role.split()[0] not in _PREPOSITIONS or "to_nouns" not in listed)
    return listed | {"to_nouns": [*roles, *(x.format(noun) for x in listed.get("to_nouns", ()))]}


def scale_of(key: str) -> str | None:
    """The word of a number's name that says what it measures: "height" in "Height_feet"."""
    words = spelt_out(key)
    if {"id", "code", "rank", "per"} & set(words):
        return None
    return next((word for word in reversed(words) if word in word_list().scales), None)


def text_words(key: str) -> Entries:
    words = spelt_out(key)
    named = [word for word in words if word not in ("name", "code")]
    return dict(word_list().descriptions.get(named[0], {})) if len(named) == 1 else {}


def time_words(key: str, label_noun: str) -> Entries:
    """The words for a date or a year."""
    words, nouns = spelt_out(key, label_noun), property_nouns(key, label_noun)
    event = [word for word in words if word not in _TIME_WORDS]
    event = event[1:] if event[1:] and event[0] == label_noun else event
    if event in (["born"], ["birth"], ["birthday"], ["birthdate"]):
        nouns = [*(noun for noun in nouns if noun != "born"), "birth (date|year)", "(date|year) of birth"]
        return {"nouns": nouns, "verbs": ["be born"], "high": ["young"], "low": ["old"]}
    verbs = _verbs_of(event[0], label_noun) if len(event) == 1 else []
    if len(event) == 1:
        if _from_past(event[0]) and words == event:  # a participle alone is no noun, and would be mistaken for the verb
            nouns = []
        happening = word_list().events.get((verbs or event)[0], (verbs or event)[0])
        nouns = [*nouns, f"{happening} date", f"{happening} year"]
    more = ["come out"] if verbs in (["release"], ["publish"]) else []
    return {
        "nouns": list(dict.fromkeys(nouns)),
        "verbs": verbs + more,
        "high": ["new", "recent", "late"],
        "low": ["old", "early"],
    }


def _verbs_of(event: str, label_noun: str) -> list[str]:
    if past := _from_past(event):
        return [past]
    listed = [verb for verb, noun in word_list().events.items() if noun == event]
    return listed or [event] * (_is_verb(event) and event != label_noun)


def is_a_clause(identifier: str) -> bool:
    """Whether a table's name is no noun at all: "Has_Sail", "Lives_in"."""
    first, *rest = split_identifier(identifier) or [""]
    return bool(rest) and (first == "has" or (rest[-1] in _PREPOSITIONS and any(map(_is_inflected, [first, *rest]))))


def names_an_action(identifier: str) -> bool:
    """Whether a link table is named as a relationship is ("Works_in", "Likes"), and not as a thing ("Booking")."""
    first, *rest = split_identifier(identifier)
    if rest:
        return rest[-1] in _PREPOSITIONS
    return is_mutual(first) or _is_inflected(first)
