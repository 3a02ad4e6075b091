"""The engine against the benchmark's gold answers, which are computed without it."""

import subprocess
import sys
from pathlib import Path

import pytest

from benchmark.accuracy import ask_all, misses
from benchmark.generated import generate_questions
from benchmark.question_sets import FROZEN, encode_questions, read_questions
from benchmark.truth import Truth
from qa_engine import Engine
from qa_engine.graph.files.loading import load_records
from qa_engine.synthetic_company import DEFAULT_SEED, generate

ROOT = Path(__file__).parents[2]


def missed(database, tenant, seed, scale, questions):
    load_records(database, generate(seed, scale), tenant=tenant, synthetic=True)
    results = ask_all(Engine(home=database.home), tenant, questions, Truth(generate(seed, scale)))
    return "\n".join(misses(results))


def benchmark(module, *arguments):
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)


def test_the_frozen_set_is_mostly_multi_hop_and_a_fifth_unanswerable():
    questions = read_questions(FROZEN)
    multi_hop = [one for one in questions if any(len(path) > 2 or path[1].endswith("+") for path in one.paths)]
    unanswerable = [one for one in questions if "no_evidence" in one.status]
    assert len({one.question for one in questions}) == len(questions) >= 60
    assert len(multi_hop) > len(questions) / 2
    assert len(unanswerable) >= len(questions) / 5


def test_the_frozen_set_is_all_right(database, tenant_name):
    assert missed(database, tenant_name, DEFAULT_SEED, 1, read_questions(FROZEN)) == ""


@pytest.mark.parametrize(("seed", "scale"), [(1, 1), (2, 1), (3, 1), (2026, 1), (4, 5)])
def test_generated_questions_are_all_right(database, tenant_name, seed, scale):
    questions = generate_questions(Truth(generate(seed, scale)), seed, rounds=2)
    assert len(questions) > 120
    assert missed(database, tenant_name, seed, scale, questions) == ""


def test_a_seed_gives_the_same_questions_in_another_process():
    expected = encode_questions(generate_questions(Truth(generate(9)), 9)).decode()
    assert benchmark("benchmark", "--seed", 9, "--print").stdout == expected


def test_any_graph_and_questions_can_be_scored_and_timed(tmp_path):
    graph, questions = tmp_path / "graph", tmp_path / "questions"
    graph.write_text(
        '{"type":"node","id":"a","labels":["Person"],"properties":{"name":"Ada Quill"}}\n'
        '{"type":"node","id":"b","labels":["Project"],"properties":{"name":"Bellows"}}\n'
        '{"type":"relationship","label":"OWNS","start":{"id":"a"},"end":{"id":"b"}}\n'
    )
    questions.write_text(
        '{"id":"1","question":"Who owns Bellows?","kind":"lookup","status":["answered"],"ids":["a"]}\n'
        '{"id":"2","question":"What does Ada own?","kind":"lookup","status":["no_evidence"]}\n'
    )
    scored = benchmark("benchmark", questions, "--graph", graph, "--show", "--max-wrong", 0)
    assert scored.returncode == 1, scored.stderr
    assert "2 questions: 50.0% right, 0.0% declined, 50.0% wrong" in scored.stdout
    assert "What does Ada own?" in scored.stdout
    timed = benchmark("benchmark.speed", questions, "--graph", graph)
    assert "2 questions, 2 answered" in timed.stdout, timed.stderr
