"""Splits a question into words."""

import re

import msgspec

from qa_engine.english import english
from qa_engine.naming import words_of

PAUSE = ","
STOP = "."
_LETTER = r"[^\s\x00-\x2f\x3a-\x40\x5b-\x60\x7b-\xbf\u2010-\u206f\u3000-\u3004\u3008-\u3020\uff01-\uff0f\uff1a-\uff20]"
_PIECE = re.compile(
    rf"""(?P<number>\d{{1,3}}(?:,\d{{3}})+(?!\d))
      | (?P<word>{_LETTER}+(?:['’‘`´]{_LETTER}+)*(?:(?:\+\+?|\#)(?!{_LETTER}))?)
      | (?P<sign>[<>!]=|[<>≤≥≠%$€£&/]|\#(?=\s)|->|=>|→|(?<!\S)[-!](?={_LETTER}))
      | (?P<possessive>(?<=["”`)])['’]s\b)
      | (?P<quote>["“”„«»`'‘’])
      | (?P<stop>[?？。]+|[.!]+(?!{_LETTER}|[./]))
      | (?P<pause>[,;:()\[\]—–…，]|--+|(?<=\s)-(?=\s))""",
    re.VERBOSE,
)
_PLAIN_PHRASE = re.compile(r"[a-z0-9' ]*[a-z][a-z0-9' ]*")
_PLAIN_VALUE = re.compile(r"#?[A-Za-z0-9]+(?:[-_ ][A-Za-z0-9]+)*")
_GAP = re.compile(r"[\s=]")
_SIGNS = {
    ">": "over", "<": "under", ">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most",
    "!=": "not", "≠": "not", "-": "not", "!": "not", "/": "or", "&": "and",
    "#": "number", "->": ",", "=>": ",", "→": ",",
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


def tokenize(question: str) -> list[Token]:
    tokens: list[Token] = []
    quotes, closers = 0, ""
    shouting = question.isupper()
    for piece in _PIECE.finditer(question):
        kind, (start, end), raw = piece.lastgroup, piece.span(), piece[0]
        quote = quotes if closers else 0
        previous = tokens[-1] if tokens else None
        after_word = previous is not None and previous.word not in (PAUSE, STOP)
        glued = after_word and previous is not None and not _GAP.search(question, previous.end, start)
        if kind == "quote":
            single = raw in "'‘’"
            if raw in closers:
                closers = ""
            elif single and glued:
                tokens.append(Token("'s", "", start, end, quote=quote))
            elif not closers:
                family = "'‘’" if single else "`" if raw == "`" else '"“”„«»'
                if any(mark in question[end:] for mark in family):
                    quotes, closers = quotes + 1, family
        elif kind == "possessive":
            tokens.append(Token("'s", "", start, end))
        elif kind in ("stop", "pause"):
            tokens.append(Token(STOP if kind == "stop" else PAUSE, "", start, end, quote=quote, colon=raw == ":"))
        elif kind == "sign":
            text = "and" if raw == "&" else ""
            tokens += [Token(word, text, start, end, glued, quote=quote) for word in _SIGNS.get(raw, raw).split()]
        else:
            capital = raw != raw.lower() and not shouting and (after_word or previous is not None or raw[1:].isupper())
            capital = capital and not (previous is not None and previous.word == STOP) and raw.split("'")[0] != "I"
            plain = kind == "number" or (raw.isascii() and raw.isalnum())
            parts = [raw.replace(",", "").lower()] if plain else words_of(raw)
            for index, text in enumerate(parts):
                if index and text == "s":
                    tokens[-1] = msgspec.structs.replace(tokens[-1], end=end - 2)
                    tokens.append(Token("'s", text, end - 2, end, quote=quote))
                    continue
                first, *rest = _spelt_out(text, raw)
                tokens.append(Token(first, text, start, end, glued or index > 0, capital, quote))
                tokens += [Token(word, "", start, end, True, quote=quote) for word in rest]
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
