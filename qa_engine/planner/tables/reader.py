"""From a question's words to its cheapest tables. Every word is accounted for, or there is none."""

from collections.abc import Sequence
from datetime import date

import msgspec
from msgspec.structs import replace

from qa_engine.caching import built_once
from qa_engine.forms.table import Table, Top, parts
from qa_engine.grammar_files import grammar_file
from qa_engine.planner.chart import BudgetExceeded, Lexeme, parse
from qa_engine.planner.costs import Cost
from qa_engine.planner.planner import MOST_TOKENS
from qa_engine.planner.rules import Tables, build_tables, cached_rules
from qa_engine.planner.spelling import SHORTEST, is_real, one_edit_from
from qa_engine.planner.tables import costs, modifier_rules, noun_rules, request_rules
from qa_engine.planner.tables.doubts import is_unsafe, rivals, splits_two_ways
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.lattice import Lattice
from qa_engine.planner.tables.phrases import Both
from qa_engine.planner.tables.values import ValueIndex, stored_texts
from qa_engine.planner.tables.vocabulary import Vocabulary
from qa_engine.planner.tables.widening import united
from qa_engine.planner.tables.words import closed_classes, root
from qa_engine.planner.tokens import Token, tokenize
from qa_engine.schema import Schema

_MOST_SLIPS = 2
_POINTING = frozenset(["their", "its", "his", "her", "they", "them", "it", "he", "she", "these"])
_NEVER_EITHER = frozenset(["both", "shared", "share"])  # with these, "A and B" is not "A or B"


class Readings(msgspec.Struct):
    tables: list[Table]  # the cheapest, which tie
    cost: Cost
    corrected: list[tuple[str, str]]  # slips of the keyboard, each with what it was taken for
    rivals: list[Table]  # whose answers must agree with it
    is_safe: bool

    @property
    def may_deny(self) -> bool:
        """Whether it is sure enough for "no evidence". Whoever asks for a superlative takes its rows to exist."""
        is_ranked = any(isinstance(part, Top) for table in self.tables for part in parts(table))
        return self.cost.strain <= costs.MOST_STRAIN_TO_DENY and not is_ranked


@built_once()
def table_grammar() -> Tables:
    meanings = vars(noun_rules) | vars(modifier_rules) | vars(request_rules)
    return build_tables(cached_rules(grammar_file("table.lark").read_text("utf-8"), "table"), meanings.__getitem__)


@built_once(32)
def _vocabulary(schema: Schema) -> Vocabulary:
    return Vocabulary(Joins(schema))


def read_tables(question: str, schema: Schema, index: ValueIndex, today: date) -> Readings | None:
    tokens, vocabulary = tokenize(question), _vocabulary(schema)
    if not 0 < len(tokens) <= MOST_TOKENS:
        return None
    stored = stored_texts(question, tokens, vocabulary, index)
    lattice = Lattice(question, tokens, vocabulary, today)
    slips = _slips(tokens, lattice.unknown(stored), vocabulary)
    if slips:
        respelt = [replace(x, word=slips[at]) if at in slips else x for at, x in enumerate(tokens)]
        lattice = Lattice(question, respelt, vocabulary, today)
    lexemes = lattice.lexemes(stored)
    if _points_back(lattice.words, lexemes):
        return None
    try:
        # Words that agree give some strain back, so a part may be dearer than the whole.
        found = parse(table_grammar(), lexemes, len(tokens), vocabulary.joins, costs.MOST_STRAIN + 1, {}).readings
    except BudgetExceeded:
        return None
    if not _NEVER_EITHER.isdisjoint(lattice.words):
        found = {x: cost for x, cost in found.items() if not any(isinstance(part, Both) for part in parts(x))}
    least = min(found.values(), default=None)
    if least is None or least.strain > costs.MOST_STRAIN:
        return None
    tables = united(sorted((table for table, cost in found.items() if cost <= least), key=repr), schema)
    corrected = [(tokens[at].word, word) for at, word in slips.items()]
    cost = least + costs.SLIP.times(len(slips))
    is_safe = not (any(is_unsafe(x, cost) for x in tables) or splits_two_ways(tokens, stored, vocabulary))
    return Readings(tables, cost, corrected, [x for table in tables for x in rivals(table, schema)], is_safe)


def _points_back(words: Sequence[str], lexemes: Sequence[Lexeme]) -> bool:
    """A pronoun is passed over only after a noun that it can stand for."""
    pronoun = next((at for at, word in enumerate(words) if word in _POINTING), None)
    nouns = (x for x in lexemes if x.terminal in ("NOUN", "ROLE", "TEXT", "PROPERTY", "SOMEONE", "WHO"))
    return pronoun is not None and not any(x.start <= pronoun and words[x.start] not in _POINTING for x in nouns)


def _slips(tokens: Sequence[Token], unknown: Sequence[int], vocabulary: Vocabulary) -> dict[int, str]:
    """Words that are in no dictionary, and one letter from just one word of the schema or the grammar."""
    slips = {}
    for at in unknown[: _MOST_SLIPS + 1]:
        word = tokens[at].word
        if len(word) < SHORTEST or not word.isalpha() or tokens[at].capital or tokens[at].quote or is_real(word):
            continue
        edits = one_edit_from(word)
        near = {x for x in edits if (x,) in closed_classes() or x in vocabulary.spellings}
        near = near or {x for x in edits if is_real(x) and root(x) in vocabulary.terms}
        if len({root(x) for x in near}) == 1:
            slips[at] = min(near)
    return slips if len(slips) <= _MOST_SLIPS else {}
