"""The sets of words in grammar/repository.gists.toml, and which gists some words leave possible."""

import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import Literal

import msgspec

from qa_engine.grammar_files import grammar_file
from qa_engine.planner.chart import Lexeme
from qa_engine.planner.costs import reason
from qa_engine.planner.lexicon import Lexicon
from qa_engine.planner.tokens import Token
from qa_engine.precompiled import precompiled
from qa_engine.schema.phrases import expand

Slot = Literal["place", "file", "code", "package", "library", "person", "team", "release", "later_release", "words"]
Sets = frozenset[str]
GIST = reason(2, "a common question, in any word order", "billing is on fire, who do I wake up?")
SURE_GIST = reason(0, "words that leave no doubt of a common question", "What would a change to billing affect?")
PERIOD, POINTING, DECLARING = "period", "pointing", "declaring"
_IN_EVERY_GIST = frozenset({"small", "indefinite", POINTING})


class Gist(msgspec.Struct, frozen=True, dict=True, forbid_unknown_fields=True):
    """The file's comments say what each field is for."""

    example: str
    needs: tuple[str, ...]
    allows: Sets
    names: tuple[Slot, ...] = ()
    may_name: tuple[Slot, ...] = ()
    after: Sets = frozenset()
    before: Sets = frozenset()
    dated: bool = False
    deep: bool = False
    sure: bool = False

    @property
    def slots(self) -> tuple[Slot, ...]:
        return self.names + self.may_name

    @cached_property
    def sets(self) -> Sets:
        return self.allows.union(_IN_EVERY_GIST, *self.choices)

    @cached_property
    def choices(self) -> list[Sets]:
        return [frozenset(need.split("|")) for need in self.needs]

    def takes(self, sets: Sets) -> bool:
        return not sets.isdisjoint(self.sets)

    def is_said_by(self, sets: Sets) -> bool:
        return not any(map(sets.isdisjoint, self.choices))


class _File(msgspec.Struct, forbid_unknown_fields=True):
    nouns: Sets
    gists: dict[str, Gist]
    sets: dict[str, list[str]]


@cache
def _file() -> _File:
    return msgspec.convert(tomllib.loads(grammar_file("repository.gists.toml").read_text("utf-8")), _File)


def gists() -> dict[str, Gist]:
    return _file().gists


def words_of_possible_gists(words: Sequence[Lexeme], *, sure: bool = False) -> list[Lexeme]:
    """Those of `words` that belong to a gist which needs no others. With `sure`, to a sure one."""
    said = frozenset([PERIOD]).union(*(word.value for word in words))
    possible = (gist.sets for gist in gists().values() if (gist.sure or not sure) and gist.is_said_by(said))
    sets = frozenset[str]().union(*possible)
    return [word for word in words if not sets.isdisjoint(word.value)]


def may_qualify(sets: Sets, gist: Gist) -> bool:
    """Whether a word of these sets, before a name, could be a part of it."""
    return bool(sets) and sets & gist.sets <= _file().nouns


@cache
def _lexicon() -> Lexicon:
    return precompiled("gist-words", _built_lexicon)


def _built_lexicon() -> Lexicon:
    members: dict[str, set[str]] = defaultdict(set)
    for name, patterns in _file().sets.items():
        for phrase in expand(patterns):
            members[phrase].add(name)
    lexicon = Lexicon()
    for phrase, sets in members.items():
        lexicon.add(phrase, "GIST", frozenset(sets))
    return lexicon


def gist_words(tokens: Sequence[Token]) -> Iterator[Lexeme]:
    """A piece of a path or of a quotation is no word of the question."""
    words = tuple(token.word for token in tokens)
    for start, token in enumerate(tokens):
        for end, entry in _lexicon().matches(words, start) if not token.quote else ():
            if not any(x.glued and x.text and x.word != "'s" for x in (token, *tokens[end : end + 1])):
                yield Lexeme(start, end, *entry)
