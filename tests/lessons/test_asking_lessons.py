"""`ask` answers what failed, what worked and why a lesson is believed."""

import pytest

from qa_engine import Engine

TENANT = "asking-lessons"
BLOCKED, CONCURRENTLY = "Plain ALTER TABLE: Error: writers blocked", "Build unique indexes concurrently"
LOADED, STREAM = "Load it all: exit code 1, with no output", "Stream large exports"


@pytest.fixture(scope="module")
def ask(database, tmp_path_factory):
    engine, folder = Engine(TENANT, home=database.home), tmp_path_factory.mktemp("project")
    unique = ("Add a unique constraint on customer_email", "Writers are blocked during the migration")
    export, upload = ("Speed up the export", "The export runs out of memory"), ("Fix the upload test", "Flaky upload")
    for (task, problem), strategy, lesson, script in [
        (unique, "Plain ALTER TABLE", None, "echo Error: writers blocked; exit 1"),
        (unique, "CREATE INDEX CONCURRENTLY", CONCURRENTLY, "exit 0"),
        (export, "Load it all", "Bake bread", "exit 1"),
        (export, "Use a cursor", STREAM, "exit 0"),
        (upload, "Retry twice", None, "exit 0"),
        (upload, "Retry twice", None, "exit 1"),
    ]:
        engine.lessons(agent="builder").attempt(
            task=task, problem=problem, strategy=strategy, lesson=lesson, check=["sh", "-c", script], directory=folder
        )
    yield engine.ask
    database.handle(TENANT).graph.delete()


ANSWERS = {
    "what failed for The export runs out of memory?": [LOADED],
    "what failed for the export?": [LOADED],
    "what went wrong with the export": [LOADED],
    "what didn't work for the export?": [LOADED],
    "what failed for unique constraint?": [BLOCKED],
    "what has failed for customer_email?": [BLOCKED],
    "what worked for the export?": [STREAM],
    "what worked for the migration?": [CONCURRENTLY],
    "what worked for adding a unique constraint on customer_email?": [CONCURRENTLY],
    "what fixed the flaky uploads?": ["Retry twice"],
    "How did we fix the export?": [STREAM],
    "how was the flaky upload solved last time?": ["Retry twice"],
    "what's the workaround for blocked writers?": [CONCURRENTLY],
    "what has been tried for the export?": ["Load it all", "Use a cursor"],
    "what lessons did we learn about the export?": [STREAM],
    "which lessons are contested?": ["Retry twice"],
    "what worked for baking bread?": [],
    "what worked for the nightly export?": [],
    "why do we believe lesson Bake bread?": [],
}


@pytest.mark.parametrize("question", ANSWERS)
def test_what_failed_and_what_worked(ask, question):
    answer = ask(question)
    assert sorted(item.name for item in answer.answers) == ANSWERS[question]
    assert answer.status == ("answered" if ANSWERS[question] else "no_evidence")


@pytest.mark.parametrize("question", ["How did we fix the nightly export?", "How did we not fix the export?"])
def test_no_fix_is_given_for_another_problem(ask, question):
    assert ask(question).answers == []


def test_a_contested_lesson_is_not_said_to_work(ask):
    assert ask("what worked for the export?").text == f"Worked: “{STREAM}”, by the strategy “Use a cursor”."
    assert ask("what worked for flaky upload?").text == "Contested, as it worked and later failed: “Retry twice”."


@pytest.mark.parametrize(
    ("lesson", "edges"),
    [
        (f"lesson {STREAM}", {"SUPPORTED_BY"}),
        ("the lesson about unique indexes", {"SUPPORTED_BY"}),
        ('the lesson "Retry twice"', {"SUPPORTED_BY", "CONTRADICTED_BY"}),
    ],
)
def test_a_lesson_is_believed_for_its_outcomes(ask, lesson, edges):
    (item,) = ask(f"why do we believe {lesson}?").answers
    assert item.value.startswith("Its check passed once")
    assert ("contested" in item.value) == ("CONTRADICTED_BY" in edges)
    assert {edge.type for edge in item.evidence.edges} & {"SUPPORTED_BY", "CONTRADICTED_BY"} == edges


def test_a_lesson_can_be_named_by_its_id(ask):
    (lesson,) = ask("what worked for the export?").answers
    assert ask(f"why do we believe lesson {lesson.id}?").answers[0].of.id == lesson.id
