"""From a question's words to its cheapest tables. Every word is accounted for, or there is none."""

from collections.abc import Mapping, Sequence
from datetime import date

import msgspec
from msgspec.structs import replace

from qa_engine.caching import built_once
from qa_engine.forms.table import Table
from qa_engine.grammar_files import grammar_file
from qa_engine.planner.chart import BudgetExceeded, Lexeme, Made, parse
from qa_engine.planner.costs import Cost
from qa_engine.planner.planner import MOST_TOKENS
from qa_engine.planner.pronouns import Referents
from qa_engine.planner.rules import Tables, build_tables, compile_rules
from qa_engine.planner.spelling import SHORTEST, is_real, one_edit_from
from qa_engine.planner.tables import (
    costs,
    item_rules,
    modifier_rules,
    noun_rules,
    order_rules,
    request_rules,
    setting_rules,
)
from qa_engine.planner.tables.doubts import (
    DECISIVE,
    MOST_DOUBT,
    by_frequency,
    doubt_of,
    doubt_of_unused,
    is_coherent,
    is_near,
    rivals,
    splits_two_ways,
)
from qa_engine.planner.tables.joins import Joins
from qa_engine.planner.tables.lattice import Lattice
from qa_engine.planner.tables.sentence import Sentence
from qa_engine.planner.tables.totals import has_its_totals
from qa_engine.planner.tables.values import ValueIndex, stored_texts
from qa_engine.planner.tables.vocabulary import Vocabulary
from qa_engine.planner.tables.widening import united
from qa_engine.planner.tables.words import closed_classes, root
from qa_engine.planner.tokens import Token, tokenize
from qa_engine.precompiled import precompiled
from qa_engine.schema import Schema

_MOST_SLIPS = 2


class Readings(msgspec.Struct):
    tables: list[Table]  # the cheapest, which tie
    cost: Cost
    rivals: list[Table]  # whose answers must agree with it
    near: list[Table]  # a little dearer
    doubt: int
    is_unclear: bool  # on a schema of tables, whose pitfalls this grammar knows better than the general one
    corrected: list[tuple[str, str]] = []  # slips of the keyboard, each with what it was taken for
    points_back: bool = False  # at an earlier answer

    @property
    def choices(self) -> list[Table]:
        return [*self.tables, *self.rivals, *self.near]


@built_once()
def table_grammar() -> Tables:
    modules = (noun_rules, modifier_rules, setting_rules, item_rules, request_rules, order_rules)
    meanings = {name: meaning for module in modules for name, meaning in vars(module).items()}
    rules = precompiled("table-rules", lambda: compile_rules(grammar_file("table.lark").read_text("utf-8")))
    return build_tables(rules, meanings.__getitem__)


@built_once(32)
def _vocabulary(schema: Schema) -> Vocabulary:
    return Vocabulary(Joins(schema))


def with_its_key(table: Table, schema: Schema) -> Table:
    """With one more column, which tells apart rows of one name."""
    selection, joins = table.of, _vocabulary(schema).joins
    keys = [x.field for x in joins.own_ids(selection.rows.kind)] if selection.rows.kind in joins.columns else []
    return Table(replace(selection, columns=tuple(dict.fromkeys((*selection.columns, *keys)))))


def read_tables(question: str, schema: Schema, index: ValueIndex, today: date, referents: Referents) -> Readings | None:
    tokens, vocabulary = tokenize(question), _vocabulary(schema)
    if not 0 < len(tokens) <= MOST_TOKENS:
        return None
    stored = stored_texts(question, tokens, vocabulary, index)
    lattice = Lattice(Sentence(question, tokens, vocabulary), today)
    slips = _slips(tokens, lattice.unknown(stored), vocabulary)
    if slips:
        respelt = [replace(x, word=slips[at]) if at in slips else x for at, x in enumerate(tokens)]
        lattice = Lattice(Sentence(question, respelt, vocabulary), today)
    lexemes = lattice.lexemes(stored, referents)
    found = _parsed(lattice.sentence, lexemes)
    if not found:
        return None
    doubt = DECISIVE * splits_two_ways(tokens, stored, vocabulary)
    readings = _weighed(found, lattice.known, vocabulary.joins, doubt)
    readings.corrected = [(tokens[at].word, word) for at, word in slips.items()]
    readings.cost += costs.SLIP.times(len(slips))
    readings.points_back = any(x.terminal in ("POINTED", "THEIRS") for x in lexemes)
    return readings


def _weighed(found: Mapping[Table, Cost], lexemes: Sequence[Lexeme], joins: Joins, doubt: int) -> Readings:
    """`doubt` is what the words raise, however they are put together."""
    least = min(found.values())
    tables = united(sorted((table for table, cost in found.items() if cost <= least), key=repr), joins.schema)
    near = united(sorted((table for table, cost in found.items() if is_near(cost, least)), key=repr), joins.schema)
    others = [x for table in tables for x in rivals(table, joins)]
    if any(x.terminal == "COMMON" and x.end - x.start > 1 for x in lexemes):
        others += [x for table in tables for x in by_frequency(table)]
    doubt += min(doubt_of(x, found.get(x, least), joins) + doubt_of_unused(x, lexemes) for x in tables)
    is_unclear = bool(tables[1:] or others or near) or doubt > MOST_DOUBT
    return Readings(tables, least, others, near, doubt, is_unclear and joins.has_keys)


def _parsed(sentence: Sentence, lexemes: Sequence[Lexeme]) -> dict[Table, Cost]:
    made: Made = {}
    for most in (costs.USUAL_STRAIN, costs.MOST_STRAIN)[: 1 if sentence.joins.is_worded else 2]:
        try:
            # Words that agree give some strain back, so a part may be dearer than the whole.
            found = parse(table_grammar(), lexemes, len(sentence.tokens), sentence.joins, most + 1, made).readings
        except BudgetExceeded:
            break
        found = {
            table: cost
            for table, cost in found.items()
            if is_coherent(table, sentence.words) and has_its_totals(table, lexemes)
        }
        if any(cost.strain <= most for cost in found.values()):
            return found
    return {}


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
