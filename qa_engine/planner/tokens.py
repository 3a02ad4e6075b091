"""Splits a question into words."""

import re
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from qa_engine.english import english
from qa_engine.naming import words_of

PAUSE = ","
STOP = "."
_EMOJI = r"\u2600-\u27bf\U0001f300-\U0001faff"
_MARKS = r"\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2010-\u206f\u3000-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20"
_LETTER = rf"[^\s{_MARKS}{_EMOJI}\ufe0f]"
_PIECE = re.compile(
    rf"""(?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d))
      | (?P<word>{_LETTER}+(?:['’‘`´]{_LETTER}+)*(?:(?:\+\+?|\#)(?!{_LETTER}))?)
      | (?P<sign>[<>!]=|[<>≤≥≠%$€£&/]|\#(?=\s)|->|=>|→|=(?=\s*\?)|(?<=\s)\+(?=\s)|(?<!\S)[-!](?={_LETTER}))
      | (?P<possessive>(?<=["”`)])['’]s\b)
      | (?P<quote>["“”„«»`'‘’])
      | (?P<stop>[?？。]+|[.!]+(?!{_LETTER}|[./]))
      | (?P<pause>(?<!\d):|:(?!\d)|[,;()\[\]—–…，{_EMOJI}]|--+|(?<=\s)-(?=\s))""",
    re.VERBOSE,
)
_PLAIN_PHRASE = re.compile(r"[a-z0-9' ]*[a-z][a-z0-9' ]*")
_PLAIN_VALUE = re.compile(r"#?[A-Za-z0-9]+(?:[-_ ][A-Za-z0-9]+)*")
_GAP = re.compile(r"[\s=]")
_SIGNS = {
    ">": "over", "<": "under", ">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most",
    "!=": "not", "≠": "not", "-": "not", "!": "not", "/": "or", "&": "and",
    "#": "number", "+": "and", "=": "equals", "->": ",", "=>": ",", "→": ",",
}  # fmt: skip


class Token(msgspec.Struct, frozen=True):
    word: str  # as the vocabulary spells it
    text: str  # as it counts in a name; empty for punctuation and for the second half of a contraction
    start: int
    end: int
    glued: bool = False  # no space before it
    capital: bool = False  # a capital letter that the start of a sentence does not explain
    quote: int = 0  # which quotation it is in, if any
    colon: bool = False
    asking: bool = False  # a question mark
    tagged: bool = False  # after "#"


def tokenize(question: str) -> list[Token]:
    tokens: list[Token] = []
    quotes, closers = 0, ""
    for piece in _PIECE.finditer(question):
        kind, (start, end), raw = piece.lastgroup, piece.span(), piece[0]
        quote = quotes if closers else 0
        glued = (
            bool(tokens) and tokens[-1].word not in (PAUSE, STOP) and not _GAP.search(question, tokens[-1].end, start)
        )
        if kind == "quote":
            if raw in closers:
                closers = ""
            elif raw in "'‘’" and glued:
                tokens.append(Token("'s", "", start, end, quote=quote))
            elif not closers and (closers := _closers(raw, question[end:])):
                quotes += 1
        elif kind == "possessive":
            tokens.append(Token("'s", "", start, end))
        elif kind in ("stop", "pause"):
            word = STOP if kind == "stop" else PAUSE
            tokens.append(Token(word, "", start, end, quote=quote, colon=raw == ":", asking=raw[0] in "?？"))
        elif kind == "sign":
            text = "and" if raw == "&" else ""
            tokens += [Token(word, text, start, end, glued, quote=quote) for word in _SIGNS.get(raw, raw).split()]
        else:
            capital = _is_capitalised(raw, tokens) and not question.isupper()
            place = Token("", "", start, end, glued, capital, quote, tagged=question.endswith("#", 0, start))
            tokens += _words(raw, place, is_number=kind == "number")
    return tokens


def _closers(mark: str, rest: str) -> str:
    """The marks that can close a quotation, if one of them is still to come."""
    family = "'‘’" if mark in "'‘’" else "`" if mark == "`" else '"“”„«»'
    return family if any(closer in rest for closer in family) else ""


def _is_capitalised(raw: str, before: list[Token]) -> bool:
    if raw == raw.lower() or raw.split("'")[0] == "I":
        return False
    return before[-1].word != STOP if before else raw[1:].isupper()


def _words(raw: str, place: Token, is_number: bool) -> list[Token]:
    """The tokens of what was typed as one word, such as "don't" or "Ada's"."""
    tokens: list[Token] = []
    plain = is_number or (raw.isascii() and raw.isalnum())
    for index, text in enumerate([raw.replace(",", "").lower()] if plain else words_of(raw)):
        if index and text == "s":
            tokens[-1] = replace(tokens[-1], end=place.end - 2)
            tokens.append(Token("'s", text, place.end - 2, place.end, quote=place.quote))
            continue
        first, *rest = _spelt_out(text, raw)
        tokens.append(replace(place, word=first, text=text, glued=place.glued or index > 0))
        tokens += [Token(word, "", place.start, place.end, True, quote=place.quote) for word in rest]
    return tokens


def _spelt_out(word: str, raw: str) -> list[str]:
    contracted = not raw.isalnum()
    spelling = english().contractions.get(word) if contracted else None
    return (spelling or english().spellings.get(word, word)).split()


def vocabulary_words(phrase: str) -> tuple[str, ...]:
    """A phrase from a word list, as `tokenize` would give its words."""
    if phrase == PAUSE:
        return (PAUSE,)
    if _PLAIN_PHRASE.fullmatch(phrase):
        return tuple(phrase.split())
    if _PLAIN_VALUE.fullmatch(phrase):  # a tenant may have thousands, such as "#team-chat"
        spellings, words = english().spellings, re.findall("[a-z0-9]+", phrase.lower())
        return tuple(part for word in words for part in spellings.get(word, word).split())
    return tuple(token.word for token in tokenize(phrase) if token.word not in (PAUSE, STOP))


def asks_likewise(tokens: Sequence[Token], position: int) -> bool:
    """Whether a second, shortened question begins here: "How many are in Loom? AND IN KILN WORKS?" """
    rest = tokens[position:]
    is_asked = next((token.asking for token in rest if token.word == STOP), False)
    is_short = len(rest) > 1 and rest[0].word == "and" and rest[1].word not in english().clause_words
    return position > 0 and tokens[position - 1].asking and is_asked and is_short
