"""Each meaning of grammar/questions.lark has a model-written example whose best reading goes through it."""

from functools import cache
from pathlib import Path

import pytest

from benchmark.question_sets import TODAY
from qa_engine.answering.setting import Setting
from qa_engine.planner import costs, planner
from qa_engine.planner.meanings import meanings
from qa_engine.planner.rules import build_tables, compile_rules, grammar_text


def examples():
    """A line in brackets names the tenant of those after it."""
    tenant = None
    for line in Path(__file__).with_name("rule_examples.txt").read_text("utf-8").splitlines():
        if line.startswith("["):
            tenant = line.strip("[]")
        elif line:
            yield tenant, *line.split(maxsplit=1)


@cache
def signed(alias):
    """A meaning that leaves its name, at no cost, among the reasons of what it makes."""
    meaning, signature = meanings()[alias], costs.reason(0, alias, "")
    return lambda *parts: [(made, cost + signature) for made, cost in meaning(*parts)]


@pytest.fixture(scope="module")
def rules():
    return compile_rules(grammar_text())


def test_every_meaning_has_an_example(rules):
    assert sorted(alias for _, alias, _ in examples()) == sorted({alias for _, _, alias, _ in rules if alias})


def test_each_example_is_read_by_its_rule(rules, database, workshop, atlas, monkeypatch):
    tables = build_tables(rules, signed)
    monkeypatch.setattr(planner, "question_tables", lambda: tables)
    missed = []
    for tenant, alias, question in examples():
        plan = Setting(database.tenant(tenant), TODAY).plan(question)
        if not any(reason.what == alias for head in plan.readings for reason in plan.costs[head].reasons):
            missed.append(f"{alias}: {question}")
    assert not missed, "\n".join(missed)
