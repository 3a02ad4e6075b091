"""The chart against Lark's own Earley parser, on the real grammar with the meanings left out."""

import random

import lark
import pytest
from lark.lexer import Lexer

from qa_engine.forms.links import Links
from qa_engine.planner.chart import BudgetExceeded, Lexeme, parse
from qa_engine.planner.costs import FREE
from qa_engine.planner.lexicon import closed_class_lexicon, schema_lexicon
from qa_engine.planner.meanings import meanings
from qa_engine.planner.rules import START, build_tables, compile_rules, grammar_text
from qa_engine.schema import parse_schema

GRAMMAR = grammar_text()


class Terminals(Lexer):
    def __init__(self, _):
        pass

    def lex(self, text):
        return (lark.Token(name, name) for name in text.split())


@pytest.fixture(scope="module")
def rules():
    return compile_rules(GRAMMAR)


def sentence(choices, generator, symbol=START, depth=0):
    if symbol not in choices:
        return [symbol]
    chosen = choices[symbol][0] if depth > 3 else generator.choice(choices[symbol])
    if depth > 12:
        raise RecursionError
    return [word for part in chosen for word in sentence(choices, generator, part, depth + 1)]


def test_the_chart_accepts_what_earley_accepts(rules):
    oracle = lark.Lark(GRAMMAR, parser="earley", lexer=Terminals, ambiguity="forest")
    tables = build_tables(rules, lambda alias: lambda *_: [(None, FREE)])
    generator, verdicts, choices = random.Random(7), [], {}
    for origin, symbols, _, _ in rules:
        choices.setdefault(origin, []).append(symbols)
    while verdicts.count(True) < 15 or verdicts.count(False) < 6:
        try:
            words = sentence(choices, generator)
        except RecursionError:
            continue
        if verdicts.count(True) >= 15:
            generator.shuffle(words)
        if not 2 <= len(words) <= 4:  # one word has no other order, and the oracle is slow on more
            continue
        try:
            expected = bool(oracle.parse(" ".join(words)))
        except lark.UnexpectedInput:
            expected = False
        lexemes = [Lexeme(at, at + 1, word) for at, word in enumerate(words)]
        assert bool(parse(tables, lexemes, len(words), None, 0, {}).readings) == expected, words
        verdicts.append(expected)


def test_a_parse_that_outgrows_its_budget_is_given_up(rules):
    tables = build_tables(rules, lambda alias: lambda _, *parts: [((alias, parts), FREE)])
    with pytest.raises(BudgetExceeded):
        parse(
            tables,
            [Lexeme(at, at + 1, "NAME", at) for at in range(30)] + [Lexeme(n, n + 1, "NOUN", n) for n in range(30)],
            30,
            None,
            0,
            {},
        )


def test_every_alias_has_a_meaning_and_every_meaning_a_rule(rules):
    own = {name for name, meaning in meanings().items() if meaning.__module__.startswith("qa_engine.planner.")}
    assert {alias for _, _, alias, _ in rules if alias} == own


def test_every_terminal_has_words():
    rules = compile_rules(grammar_text())
    terminals = {symbol for _, symbols, _, _ in rules for symbol in symbols if symbol.isupper()}
    lexicons = (closed_class_lexicon(), schema_lexicon(parse_schema())[1])
    listed = {terminal for x in lexicons for entries in x.entries.values() for terminal, _, _ in entries}
    found_in_questions = {
        "NAME",
        "POSSESSIVE",
        "OTHER_THAN",
        "NUMBER_OR_MORE",
        "DATE",
        "DURATION",
        "UNIT",
        "SUBJECT",
        "_BREAK",
        "_FULL_STOP",
        "_NEXT_QUESTION",
        "_WANTER",
        "_SCENE",
        "_SCENE_END",
        "_FOCUS",
        "THERE",
        "WH_BACK",
        "WHY_OF",
        "WHY_NO_LONGER",
        "_CORRECTING",
        "_RETRACTING",
    }
    assert terminals - listed == found_in_questions


def test_the_lexicon_that_is_read_back_is_the_one_that_was_built(tmp_path, monkeypatch):
    monkeypatch.setattr("qa_engine.precompiled.FOLDER", tmp_path)
    links = Links(parse_schema())
    monkeypatch.setattr("qa_engine.planner.lexicon.Links", lambda _: links)
    built, read = (schema_lexicon.__wrapped__(links.schema)[1] for _ in range(2))
    assert read is not built
    assert vars(read) == vars(built)
    assert all(cost is FREE for entries in read.entries.values() for _, _, cost in entries if not cost.reasons)
