"""The batches that were written without sight of the grammar, kept as regression sets."""

from pathlib import Path

import pytest

from benchmark.accuracy import ask_all, misses, share
from benchmark.question_sets import read_questions
from benchmark.sandbox import records_of
from benchmark.truth import Truth
from qa_engine import Engine

BLIND = Path(__file__).parents[2] / "benchmark/questions/blind"
DISPUTED = {line.split()[0] for line in (BLIND / "disputed.txt").read_text().splitlines() if line[:1].isalnum()}


@pytest.mark.parametrize("folder", sorted(x.parent for x in BLIND.glob("*/graph.jsonl")), ids=lambda x: x.name)
def test_none_is_wrong_and_few_are_declined(database, tenant_name, folder):
    engine = Engine(tenant_name, home=database.home)
    engine.load(folder / "graph.jsonl")
    questions = [
        x for path in sorted(folder.glob("batch-*.jsonl")) for x in read_questions(path) if x.id not in DISPUTED
    ]
    results = ask_all(engine, tenant_name, questions, Truth(records_of(folder / "graph.jsonl")))
    assert (share(results, "wrong"), share(results, "right") >= 92) == (0, True), "\n".join(misses(results))
