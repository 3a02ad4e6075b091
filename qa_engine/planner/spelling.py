"""Corrects slips of the keyboard, one word at a time. A different name or word is never taken for a slip."""

import string

import msgspec

from qa_engine.caching import built_once
from qa_engine.forms.links import Links
from qa_engine.forms.names import NameIndex
from qa_engine.naming import stem
from qa_engine.planner.tokens import Token
from qa_engine.precompiled import precompiled

SHORTEST, LONGEST = 4, 24
_SHORTEST_FREELY_CORRECTED = 5
_SHORTEST_PERSONAL = 7  # Marta and Maria are different people
_COMMON_ENOUGH = 200  # occurrences in the dictionary's corpus that make a word no slip
_FAR_COMMONER = 20


def corrections(token: Token, vocabulary: set[str], index: NameIndex, links: Links) -> list[str]:
    """The words that an unknown word may be a slip for. A possessive without its apostrophe is given as "ada 's"."""
    word = token.word
    if token.glued and word[:-1].isdigit() and word[-1] == "s":
        return [f"{word[:-1]} 's"]
    if not word.isalpha() or not word.isascii() or not SHORTEST <= len(word) <= LONGEST:
        return []
    edits = one_edit_from(word)
    found = {*_in_names(word, edits, index, links), *_in_vocabulary(token, edits & vocabulary)}
    return sorted(found, key=lambda near: (not _swapped(word, near), -len(near), near))


def _in_names(word: str, edits: set[str], index: NameIndex, links: Links) -> list[str]:
    found: list[str] = []
    if is_real(word):
        edits = {near for near in edits if near in (word[:-1], word + "s") or (len(near) > len(word) and is_real(near))}
    for near, candidates in index.by_word(list(edits), 3).items():
        personal = any(x.node.label in links.personal for x in candidates)
        if word == near + "s" and not is_real(word):
            found.append(f"{near} 's")
        if not personal and stem(word) == stem(near):
            found.append(near)
        elif _may_slip(word, near, _SHORTEST_PERSONAL if personal else _SHORTEST_FREELY_CORRECTED):
            # Daniel and Daniela, or Francesco and Francesca, differ only at the end.
            other_ending = personal and (word[:-1] in (near, near[:-1]) or word == near[:-1])
            found += [] if other_ending else [near]
    return found


def _in_vocabulary(token: Token, close: set[str]) -> list[str]:
    word = token.word
    slips = (near for near in close if len(near) >= SHORTEST - 1 and _may_slip(word, near, SHORTEST))
    return [near for near in slips if _swapped(word, near) or not token.capital]


def _may_slip(word: str, near: str, shortest: int) -> bool:
    if len(max(word, near, key=len)) < shortest and not _swapped(word, near):
        return False
    if not is_real(word):
        return True
    # "Manger" for "manager" is a slip, but "fired" for "hired" is another question.
    frequency = _frequencies()
    return len(near) > len(word) and near[1:] != word and frequency.get(near, 0) > _FAR_COMMONER * frequency[word]


def _swapped(word: str, near: str) -> bool:
    return sorted(word) == sorted(near)


def is_real(word: str) -> bool:
    return word in _frequencies()


@built_once()
def _frequencies() -> dict[str, int]:
    return precompiled("frequencies", _read_frequencies)


def _read_frequencies() -> dict[str, int]:
    """pyspellchecker's English word counts. Its own loader takes five times the time and memory."""
    import gzip
    from importlib import resources

    data = resources.files("spellchecker").joinpath("resources", "en.json.gz").read_bytes()
    counts = msgspec.json.decode(gzip.decompress(data), type=dict[str, int])
    return {word: count for word, count in counts.items() if count >= _COMMON_ENOUGH}


def one_edit_from(word: str) -> set[str]:
    splits = [(word[:i], word[i:]) for i in range(len(word) + 1)]
    edits = {a + b[1:] for a, b in splits} | {a + b[1:2] + b[:1] + b[2:] for a, b in splits}
    ends = [*splits, *((a, b[1:]) for a, b in splits[:-1])]  # around an inserted letter, and a replaced one
    edits |= {f"{a}{letter}{b}" for a, b in ends for letter in string.ascii_lowercase}
    return edits - {word}
