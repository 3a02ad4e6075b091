"""Each rule of the general grammar has an example beside it, whose best reading goes through that rule."""

import re
from functools import cache
from typing import NamedTuple

import pytest

from benchmark.question_sets import TODAY
from qa_engine.answering.setting import Setting
from qa_engine.planner import costs, planner
from qa_engine.planner.meanings import meanings
from qa_engine.planner.rules import build_tables, compile_rules, grammar_text

LINE = re.compile(r"(?:(?:%extend )?(\w+):| +\|) (.*?) *(?:-> (\w+))? *(?:// (\(atlas\) )?(.*))?")


class Written(NamedTuple):
    """One line of the grammar, from which Lark makes a rule for each choice of its optional symbols."""

    origin: str
    symbols: str
    alias: str | None
    tenant: str
    example: str | None

    def expands_to(self, origin, symbols, alias):
        if (origin, alias) != (self.origin, self.alias):
            return False
        pattern = "".join(f"({x.strip('[]?')} ){'?' * (x[-1] in '?]')}" for x in self.symbols.split())
        return re.fullmatch(pattern, "".join(f"{x} " for x in symbols))


@pytest.fixture(scope="module")
def written():
    found = []
    for line in filter(None, map(LINE.fullmatch, grammar_text().splitlines())):
        origin = line[1] or found[-1].origin
        found.append(Written(origin, line[2], line[3], "atlas" if line[4] else "workshop", line[5]))
    return found


@cache
def signed(rule):
    """A meaning that leaves its rule, at no cost, among the reasons of what it makes."""
    meaning = meanings()[rule.alias] if rule.alias else lambda _, value=None, *__: [(value, costs.FREE)]
    signature = costs.reason(0, rule, "")
    return lambda *parts: [(made, cost + signature) for made, cost in meaning(*parts)]


def test_every_rule_has_an_example(written):
    assert len(written) > 500
    assert [rule for rule in written if not rule.example] == []


def test_each_example_is_read_by_its_rule(written, database, workshop, atlas, monkeypatch):
    rules = [
        (origin, symbols, next(x for x in written if x.expands_to(origin, symbols, alias)), slots if alias else [])
        for origin, symbols, alias, slots in compile_rules(grammar_text())
    ]
    tables = build_tables(rules, signed)
    monkeypatch.setattr(planner, "question_tables", lambda: tables)

    @cache
    def used_by(tenant, question):
        plan = Setting(database.tenant(tenant), TODAY).plan(question)
        return {reason.what for head in plan.readings for reason in plan.costs[head].reasons}

    missed = [f"{x.origin}: {x.symbols} // {x.example}" for x in written if x not in used_by(x.tenant, x.example)]
    assert not missed, "\n".join(missed)
