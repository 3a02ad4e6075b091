"""Text into tokens: all the forms of each word for the index, and the telling ones for a search.

Stored indexes depend on `tokens_of`: a change to it needs a new format version, whose migration builds them again.
"""

import re
from collections.abc import Set as AbstractSet
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, pairwise

from qa_engine.naming import fold, stem

STOP_WORDS = frozenset(
    """a about again all also am an and any anybody anyone anything are arent as at be because been being both but by
    can cant could couldnt did didnt do does doesnt doing dont each either else ever every everything for from had has
    have having he hello her here hers hey hi him his how i if im in into is isnt it its ive just kindly let lets me
    might mine must my nor of ok okay on onto or our ours please s shall she should so some someone something such than
    thank thanks that the their theirs them then there these they this those to us very was wasnt we were weve what
    whats when where whether which while who whom whose why will with wont would you your yours""".split()  # noqa: SIM905
)
# These say too little to find a text by, but they order those that other words found.
WEAK_TOKENS = frozenset(
    stem(word)
    for word in """use make made get got go need want know known learn learnt decide remember recall tell told say said
    show give find think thing like take put work help try look see now today yesterday tomorrow current currently still
    yet already new not no never only more most many much one other same up down out over off after before between
    through during without good best right way may""".split()  # noqa: SIM905
)
LONGEST_TOKEN = 64
MOST_TERMS = 32

_IDEOGRAPH = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
IDEOGRAPHS = re.compile(f"[{_IDEOGRAPH}]+")
_CHINESE_STOP_WORDS = re.compile("为什么|什么时候|什么|怎么样|怎么|哪个|哪些|哪里|我们|你们|请问|[的了吗呢是]")
# Accents and the vowel signs of Indian scripts are marks, which \w does not match.
_LETTERS = rf"(?:[^\W_{_IDEOGRAPH}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+"
# Hyphens and underscores join; so do dots before a digit. "+" and "#" after a letter tell C++ from C#.
_WORD = re.compile(rf"[{_IDEOGRAPH}]+|{_LETTERS}(?:(?:[-_]|(?<=\d)[.:](?=\d)){_LETTERS})*(?:(?:\+\+|#)(?!\w))?")
_APOSTROPHE = re.compile(r"(?<=\w)['’ʼ](?:(?:s|d|m|ll|re|ve)\b)?")
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z\d]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
# PAY-12, v1.2.3 and 2026-03-01 mean something only whole.
_CODE = re.compile(r"[^\W_]+(?:[-_.:]\d+)+")
_PLURAL_ACRONYM = re.compile(r"[A-Z]{2,}s")


@dataclass(slots=True)
class Term:
    """One word of a search. A text holds it if it has any of `forms`, each of which counts for its share."""

    word: str
    forms: dict[str, float]
    weak: bool = False
    parts: list["Term"] = field(default_factory=list)  # of a compound: "get", "user" and "profile"

    @property
    def token(self) -> str:
        return next(iter(self.forms))


def tokens_of(text: str) -> list[str]:
    """
    >>> tokens_of("The getUserProfile call in sdk/metric fails on iOS: PAY-12")
    ['get', 'user', 'profil', 'getuserprofil', 'call', 'sdk', 'metric', 'fail', 'ios', 'pay', '12', 'pay-12']
    """
    return list(chain.from_iterable(map(_chunk_tokens, text.split())))


def terms_of(text: str) -> list[Term]:
    """The distinct words of a search, in its order.

    >>> [term.word for term in terms_of("Which tickets block PAY-12?")]
    ['tickets', 'block', 'PAY-12']
    """
    distinct: dict[str, Term] = {}
    for word in _words(text.lower() if text.isupper() and " " in text.strip() else text):
        for term in _terms(word):
            distinct.setdefault(term.token, term)
    terms = list(distinct.values())
    if all(term.weak for term in terms):
        for term in terms:
            term.weak = False
    return terms[:MOST_TERMS]


def joined_pairs(text: str) -> dict[str, tuple[str, str]]:
    """Each two neighbours written as one, as a text may have them.

    >>> joined_pairs("How do I set it up?")
    {'setup': ('set', 'up')}
    """
    words = [word for word in _words(text)[: 2 * MOST_TERMS] if word.isalpha() and word not in ("it", "them")]
    return {_token(first + second): (first, second) for first, second in pairwise(words) if not _is_stop_word(first)}


def spans_of(text: str, tokens: AbstractSet[str]) -> list[tuple[int, int]]:
    """Where the words that have one of these tokens start and end."""
    spans = []
    for chunk in {chunk for chunk in text.split() if not tokens.isdisjoint(_chunk_tokens(chunk))}:
        inner = [found.span() for found in _WORD.finditer(chunk) if not tokens.isdisjoint(_chunk_tokens(found[0]))]
        at = text.find(chunk)
        while at >= 0:
            end = at + len(chunk)
            if not text[at - 1 : at].strip() and not text[end : end + 1].strip():
                spans += [(at + first, at + last) for first, last in inner]
            at = text.find(chunk, end)
    return sorted(spans)


def _words(text: str) -> list[str]:
    return [text] if text.isalnum() and text.isascii() else _WORD.findall(_APOSTROPHE.sub("", text))


@lru_cache(maxsize=200_000)
def _chunk_tokens(chunk: str) -> tuple[str, ...]:
    tokens: list[str] = []
    for word in _words(chunk):
        if IDEOGRAPHS.match(word):
            # Nothing segments Chinese or Japanese, so characters and pairs stand in for words.
            tokens += [*word, *map("".join, pairwise(word))]
            continue
        parts = _parts(word)
        tokens += [_token(part) for part in parts if not _is_stop_word(part)]
        if len(parts) > 1:
            tokens.append(_whole(word, parts))
    return tuple(token for token in tokens if 0 < len(token) <= LONGEST_TOKEN)


def _terms(word: str) -> list[Term]:
    if IDEOGRAPHS.match(word):
        return _ideograph_terms(word)
    parts = _parts(word)
    pieces = [_term(part, _token(part)) for part in parts if not _is_stop_word(part)]
    pieces = [piece for piece in pieces if 0 < len(piece.token) <= LONGEST_TOKEN]
    if len(parts) == 1 or len(whole := _whole(word, parts)) > LONGEST_TOKEN:
        return pieces
    return [Term(word, {whole: 1.0}, parts=[] if _CODE.fullmatch(word) else pieces)]


def _term(word: str, token: str) -> Term:
    # "Go" within a sentence is the language.
    return Term(word, {token: 1.0}, token in WEAK_TOKENS and word != "Go")


def _ideograph_terms(run: str) -> list[Term]:
    """One character, left over from a longer run, is too common to trust."""
    terms = []
    for part in filter(None, _CHINESE_STOP_WORDS.split(run)):
        pairs = list(map("".join, pairwise(part)))
        terms += [Term(pair, {pair: 1.0}) for pair in pairs] or [Term(part, {part: 1.0}, weak=part != run)]
    return terms


def _parts(word: str) -> list[str]:
    if word.isalnum() and (word[1:].islower() or word.isdigit()):
        return [word]
    return [part for piece in word.replace("_", "-").split("-") for part in _HUMP.split(piece)]


def _whole(word: str, parts: list[str]) -> str:
    if _CODE.fullmatch(word):
        return "-".join(map(_token, parts))
    return _token("".join(parts).lower())


def _is_stop_word(word: str) -> bool:
    """IT and WHO are names."""
    return word.lower() in STOP_WORDS and not (word.isupper() and 1 < len(word) < 4)


@lru_cache(maxsize=50_000)
def _token(word: str) -> str:
    folded = fold(word[:-1] if _PLURAL_ACRONYM.fullmatch(word) else word).replace("+", "plus").replace("#", "sharp")
    folded = "".join(folded.split())  # a few letters decompose into several words
    if folded.isdecimal():
        return folded.lstrip("0") or "0"  # ADR-0022 is ADR-22
    if "." in folded:
        return folded.removeprefix("v")
    # The stem of "iOS" would be the "io" of "example.io".
    return folded if len(folded) < 4 and folded.endswith("s") else stem(folded)
