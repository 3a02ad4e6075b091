"""The batches that were written without sight of the grammar, kept as regression sets."""

import random
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from benchmark.accuracy import ask_all, misses
from benchmark.question_sets import TODAY, read_questions
from benchmark.sandbox import records_of
from benchmark.truth import Truth
from qa_engine import Engine
from qa_engine.answering.setting import Setting
from qa_engine.forms import Named, Unknown, rewrite

BLIND = Path(__file__).parents[2] / "benchmark/questions/blind"
DISPUTED = {line.split()[0] for line in (BLIND / "disputed.txt").read_text().splitlines() if line[:1].isalnum()}
MOST_DECLINED = {
    "bank": 2, "charging": 1, "education": 7, "foundation": 2, "games": 0, "grocery": 4, "health": 1,
    "hosting": 0, "insurance": 11, "shipping": 9, "streaming": 4, "telecoms": 12, "travel": 4, "warehouse": 2,
}  # fmt: skip
# Each changes what a question asks: a pattern, and what its first match becomes.
MUTATIONS = [
    (r"^((?:Who|Which \w+s) (?:is|are|was|were)) (?=\w+ed (?!.*\bno))", r"\1 not "),
    (r"\b(is|are|do|does|did|has|have) not\b(?!.*\bno)", r"\1"),
    (r"\b(has|have|with) no (?=\w)", r"\1 a "),
    (r"^Who (owns|leads)\b", lambda found: "Who has ever " + {"owns": "owned", "leads": "led"}[found[1]]),
    (r"\b(by|to|on|in) an? (?=project|team|person|ticket)", r"\1 a different "),
    (r"^(Who (?:owns|leads|wrote) [\w ]+\?)$", lambda found: found[1].replace("Who", "Who also")),
    (r"^(How many \w+s) (?=are|were|have)", r"\1 in each project "),
    (r"\btop \d+\b", "top 0"),
    (r"^(Who \w+s on) (?=[A-Z])", r"\1 only "),
    (r"^((?:Who|Which) .*\?)$", r"\1 Only the ones from before 2001."),
    (r"^((?:Who|Which) .*\?)$", r"\1 They have to be cheap."),
    (r"^((?:Who|Which) .*\?)$", r"I need someone who speaks Danish. \1"),
]
MUTATED_OF_EACH = 2


@pytest.fixture(scope="module", params=sorted(MOST_DECLINED))
def batch(request, database):
    folder, tenant = BLIND / request.param, f"blind-{request.param}"
    Engine(tenant, home=database.home).load(folder / "graph.jsonl")
    questions = [x for path in sorted(folder.glob("batch-*.jsonl")) for x in read_questions(path)]
    yield folder, tenant, [x for x in questions if x.id not in DISPUTED]
    database.delete_tenant(tenant)


def test_none_is_wrong_and_no_more_are_declined(database, batch):
    folder, tenant, questions = batch
    results = ask_all(Engine(home=database.home), tenant, questions, Truth(records_of(folder / "graph.jsonl")))
    outcomes = [result.verdict.outcome for result in results]
    is_kept = "wrong" not in outcomes and outcomes.count("declined") <= MOST_DECLINED[folder.name]
    assert is_kept, "\n".join(misses(results))


def forms_of(tenant, question):
    def unplaced(form):
        return replace(form, span=(0, 0)) if isinstance(form, Named | Unknown) else form

    return {rewrite(head, unplaced) for head in Setting(tenant, TODAY).plan(question, plainly=True).readings}


def test_a_word_or_sentence_more_or_less_changes_the_form_or_is_refused(database, batch):
    _, name, questions = batch
    tenant, generator, unchanged = database.tenant(name), random.Random(name), []
    for pattern, replacement in MUTATIONS:
        fitting = [x.question for x in questions if x.status == ["answered"] and re.search(pattern, x.question)]
        for question in generator.sample(fitting, min(len(fitting), MUTATED_OF_EACH)):
            mutant = re.sub(pattern, replacement, question, count=1)
            if forms_of(tenant, question) & forms_of(tenant, mutant):
                unchanged.append(mutant)
    assert unchanged == []
