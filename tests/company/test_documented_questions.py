"""The questions that the docs give as examples."""

import re
from pathlib import Path

from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.synthetic_company import DEFAULT_SEED, generate


def test_each_form_in_the_guide_is_answered(database, tenant_name):
    guide = (Path(__file__).parents[2] / "docs/questions.md").read_text("utf-8")
    rows = [line for line in guide.partition("## Statuses")[0].splitlines() if line.startswith("|")]
    questions = re.findall(r"`([^`]+)`", "\n".join(rows))
    load_records(database, generate(DEFAULT_SEED), tenant=tenant_name, synthetic=True)
    engine = Engine(tenant_name, home=database.home)
    assert len(questions) > 20
    assert [question for question in questions if engine.ask(question).status != "answered"] == []
