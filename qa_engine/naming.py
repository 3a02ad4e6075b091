"""How names are normalised. The write path stores these forms and the planner looks them up.

Stored tenants depend on every function here: a change needs a new format version and a migration.
"""

import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import Stemmer

from qa_engine.schema import Schema

# Longer index entries are refused by some FalkorDB versions, and nobody types them.
LONGEST_KEY = 200
STEM_MARK = "~"

# "+" and "#" after a letter tell C++ from C#.
_WORD = re.compile(r"[^\W_]+(?:(?:\+\+?|#)(?![^\W_]))?")
_APOSTROPHES = re.compile(r"['’‘`´ʼ]s\b|['’‘`´ʼ]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "æ": "ae", "œ": "oe", "þ": "th", "ı": "i"})
_stemmers = threading.local()  # a Stemmer is not thread-safe


def node_key(node_id: str) -> str:
    """What is indexed in place of an id, as FalkorDB's index misses ids that are long or have odd characters."""
    return hashlib.blake2b(node_id.encode("utf-8", "surrogatepass"), digest_size=12).hexdigest()


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold()
    plain = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Mc", "Cf") or c in "\u3099\u309a")
    return unicodedata.normalize("NFC", plain).translate(_UNDECOMPOSED)


def words_of(text: str) -> list[str]:
    """
    >>> words_of("Seán O'Neill's C++ guide")
    ['sean', 'oneill', 's', 'c++', 'guide']
    """
    if text.isascii() and text.isalnum():
        return [text.lower()]  # Most texts are one plain word.
    if text.isascii() and "'" not in text and "`" not in text and "&" not in text:
        return _WORD.findall(text.lower())
    joined = _APOSTROPHES.sub(lambda found: " s" if len(found[0]) > 1 else "", fold(text.replace("´", "'")))
    return _WORD.findall(joined.replace("&", " and "))


def join_words(words: Sequence[str]) -> str:
    """Spacing does not matter in a name, but for that between digits: 1.2 is not 12."""
    if (key := "".join(words)).isalpha():
        return key
    key = ""
    for word in words:
        key += f"_{word}" if key[-1:].isdigit() and word[:1].isdigit() else word
    return key


def name_key(text: str) -> str:
    return join_words(words_of(text))


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english", 0)
    # British spellings share a stem with American ones.
    spelt = re.sub(r"(?<=\w{4})is(e[sd]?|ing|ations?)$", r"iz\1", word) if "is" in word else word
    return str(_stemmers.english.stemWord(spelt))


def index_fields(node_id: str, label: str, name: str, aliases: Iterable[str], schema: Schema) -> dict[str, Any]:
    """The derived properties by which a node is found: whole names in `_keys`, their parts in `_words`."""
    naming = schema.labels[label].names if label in schema.labels else "plain"
    names = [] if naming == "none" else [words_of(text) for text in (name, *aliases)]
    keys = {join_words(words) for words in names}
    # A key such as PAY-12 names its node whole or not at all.
    parts = {word for index, words in enumerate(names) if not (index and _is_code(words)) for word in words}
    if naming == "title":
        parts |= {STEM_MARK + stem(word) for word in parts}
    return {
        "_k": node_key(node_id),
        "_id": node_id,
        "_label": label,
        "_keys": sorted(key for key in keys if 0 < len(key) <= LONGEST_KEY),
        "_words": sorted(part for part in parts if len(part) <= LONGEST_KEY),
    }


def _is_code(words: list[str]) -> bool:
    return bool(words) and words[-1].isdigit()
