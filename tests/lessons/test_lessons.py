import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from qa_engine.errors import InputError
from qa_engine.graph.records import Node
from qa_engine.lessons.check import Check
from qa_engine.lessons.service import Lessons
from qa_engine.lessons.tools import lesson_tools
from qa_engine.memory import MemoryStore

FAILS = "echo 'src/export.py:12: error: cannot allocate buffer for 9000 rows'; exit 3"
LESSON = "Stream the rows in batches"


@pytest.fixture
def solved(attempt):
    return attempt("Load every row", FAILS), attempt("Use a cursor", "grep -q one app.txt", lesson=LESSON)


def labels_in(database, name):
    return Counter(record.labels[0] for record in database.tenant(name).records() if isinstance(record, Node))


def found(answer):
    return [(item.label, item.name) for item in answer.answers]


def test_only_a_pass_makes_a_lesson(attempt, lessons, database, tenant_name):
    failed = attempt("Load every row", FAILS, lesson="Never stored")
    late = attempt("Wait", Check(command=("sleep", "30"), timeout=0.1), lesson="Never stored")
    assert (failed.passed, failed.exit_code, failed.lesson) == (False, 3, None)
    assert (late.passed, late.outcome.timed_out, late.error) == (False, True, "timed out after 0.1 s")
    assert labels_in(database, tenant_name)["Lesson"] == 0
    assert [item.label for item in lessons.find("invoice export").answers] == ["Failure", "Failure"]


def test_a_command_that_cannot_start_leaves_nothing(attempt, database, tenant_name):
    with pytest.raises(InputError, match="Could not start 'no-such-program'"):
        attempt("Try", ["no-such-program"])
    assert tenant_name not in database.tenant_names()


def test_one_traversal_goes_from_the_problem_to_the_failure_before_the_proof(solved, database, tenant_name):
    rows = database.tenant(tenant_name).read(
        "MATCH (p:Problem)-[:HAS_LESSON]->(l)-[:SUPPORTED_BY]->(o)<-[:RESULTED_IN]-(a)-[:FOLLOWS]->(b)"
        "-[:FAILED_WITH]->(f) RETURN l.name, o.exit_code, a.name, b.name, f.signature"
    )
    assert rows == [[LESSON, 0, "Use a cursor", "Load every row", "@: error: cannot allocate buffer for # rows"]]


def test_racing_attempts_share_one_problem_agent_and_lesson(attempt, database, tenant_name):
    spellings = ["Export is slow", "export  is SLOW.", "EXPORT IS SLOW", "Export is slow"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda problem: attempt("Use a cursor", "true", problem=problem), spellings))
    ones = dict.fromkeys(("Task", "Problem", "Agent", "Session", "Solution", "Lesson"), 1)
    assert labels_in(database, tenant_name) == {**ones, "Attempt": 4, "Outcome": 4}


def test_an_offset_reaches_later_items(solved, lessons):
    answer = lessons.find("exporting invoices is eating all of the memory", offset=1)
    assert ([item.label for item in answer.answers], answer.total) == (["Failure"], 2)


def test_another_agent_finds_both_sides_with_real_evidence(solved, database, tenant_name):
    answer = Lessons(database, tenant_name, agent="b").find("exporting invoices is eating all of the memory")
    assert [label for label, _ in found(answer)] == ["Lesson", "Failure"]
    edges = {(edge.start, edge.type, edge.end) for item in answer.answers for edge in item.evidence.edges}
    assert (solved[1].lesson, "SUPPORTED_BY", solved[1].outcome.id) in edges
    assert database.tenant(tenant_name).edges(edges).keys() == edges


@pytest.mark.parametrize(
    "words", ["rotate the TLS certificates", "fix the colour of the export button in dark mode", "?"]
)
def test_unrelated_words_find_nothing(solved, lessons, words):
    assert lessons.find(words).status == "no_evidence"


def test_the_same_error_is_found_with_other_paths_and_lines(solved, attempt, lessons):
    attempt("Other", "echo 'error: cannot allocate a port for rows'; false", problem="Ports", task="Ports")
    noise = "".join(f"step{number} finished\n" for number in range(99))
    answer = lessons.find(f"{noise}/srv/other/report.py:480: error: cannot allocate buffer for 12 rows\n")
    assert [(item.id, item.details.get("same_error")) for item in answer.answers] == [
        (solved[1].lesson, None),
        (solved[0].failure, True),
    ]


def test_a_failed_strategy_or_diff_is_warned_of_and_still_runs(attempt, project):
    (project / "app.txt").write_text("two\n")
    assert attempt("Load every row", FAILS).warnings == []
    heard = []
    assert attempt("Another name for it", "true", warn=heard.append).passed
    assert [warning.split(" already")[0] for warning in heard] == ["This diff"]
    (project / "app.txt").write_text("three\n")
    assert attempt("load every row", "true").warnings[0].startswith("This strategy already failed")
    assert attempt("Load every row", "true", problem="Another problem").warnings == []


def test_a_later_failure_contests_the_lesson_and_a_recheck_adds_evidence(solved, lessons, project):
    lesson = solved[1].lesson
    assert lessons.recheck(lesson).lesson == lesson
    assert (lessons.story(lesson).status, lessons.story(lesson).confidence) == ("verified", 0.67)
    (project / "app.txt").write_text("changed\n")
    assert lessons.recheck(lesson).contested == [lesson]
    story = lessons.stories().lessons[0]
    assert (story.status, story.confidence, story.supporting, story.contradicting) == ("contested", 0.5, 2, 1)
    assert [step.role for step in story.steps] == ["failure", "supports", "supports", "contradicts"]
    assert "+changed" in story.steps[-1].diff
    item = lessons.find("invoice export").answers[0]
    assert {"SUPPORTED_BY", "CONTRADICTED_BY"} <= {edge.type for edge in item.evidence.edges}


def test_a_lesson_without_words_takes_them_later_and_other_words_are_kept_too(attempt, lessons):
    first = attempt("Use a cursor", "true")
    assert lessons.story(first.lesson).text == "Use a cursor"
    assert attempt("Use a cursor", "true", lesson=LESSON).lesson == first.lesson
    attempt("Use a cursor", "true", lesson="Close the cursor")
    assert {story.text: story.supporting for story in lessons.stories().lessons} == {LESSON: 3, "Close the cursor": 1}


def test_recall_says_where_the_asker_differs(attempt, lessons):
    attempt("Use a cursor", Check(command=("git", "status"), tags=("postgres=15", "region=eu")))
    details = lessons.find("invoice", tags=["postgres=16", "region=eu"], here=True).answers[0].details
    assert details["differences"] == ["postgres: verified on 15, you have 16"]
    assert any(condition.startswith("git=2.") for condition in details["conditions"])


def test_no_secret_reaches_the_graph(attempt, lessons, project, database, tenant_name):
    (project / "settings.ini").write_text("password = diffsecret\n")
    command = ("sh", "-c", "echo $API_TOKEN", "--password", "argsecret")
    result = attempt("Set token=textsecret", Check(command=command, env=("API_TOKEN=envsecret",)))
    stored = repr(list(database.tenant(tenant_name).records()))
    assert [word for word in ("diffsecret", "argsecret", "textsecret", "envsecret") if word in stored] == []
    with pytest.raises(InputError, match="masked"):
        lessons.recheck(result.lesson)


@pytest.mark.parametrize(
    ("bad", "message"),
    [({"task": " "}, "task"), ({"problem": "a\0"}, "NUL"), ({"lesson": "x" * 2001}, "limit"),
     ({"check": "ls"}, "command"), ({"check": []}, "command"), ({"directory": "no/such/folder"}, "no folder")],
)  # fmt: skip
def test_bad_input_is_refused(attempt, bad, message):
    with pytest.raises(InputError, match=message):
        attempt("Try", "true", **bad)


def test_forgetting_the_proof_takes_the_lesson(solved, lessons, database, tenant_name):
    MemoryStore(database, tenant_name).forget(solved[1].outcome.id)
    assert [label for label, _ in found(lessons.find("invoice export"))] == ["Failure"]
    lessons.forget(solved[0].failure)
    assert labels_in(database, tenant_name) == {"Agent": 1, "Session": 1}


def test_forgetting_the_contradiction_clears_the_lesson(solved, attempt, lessons):
    lessons.forget(attempt("Use a cursor", "false").id)
    assert lessons.story(solved[1].lesson).status == "verified"


def test_a_graph_file_carries_lessons_as_imported(solved, qa, database, tenant_name, project):
    exported = qa("export", "--tenant", tenant_name, check=True).stdout
    claiming = exported.replace('"imported":true', '"imported":false')
    assert claiming != exported
    qa("load", "-", "--tenant", tenant_name, "--replace", input=claiming, check=True)
    assert qa("export", "--tenant", tenant_name).stdout == exported
    lessons, lesson = Lessons(database, tenant_name), solved[1].lesson
    assert (lessons.story(lesson).status, lessons.story(lesson).confidence) == ("imported", 0.33)
    with pytest.raises(InputError, match="--trust-imported"):
        lessons.recheck(lesson)
    assert lessons.recheck(lesson, directory=project, trust_imported=True).passed
    assert lessons.story(lesson).status == "verified"
    assert [step.outcome.imported for step in lessons.story(lesson).steps] == [True, True, False]


def graph_file(*records):
    return "".join(
        json.dumps(
            {"type": "node", "id": a, "labels": [b], "properties": c}
            if isinstance(c, dict)
            else {"type": "relationship", "label": b, "start": {"id": a}, "end": {"id": c}}
        )
        + "\n"
        for a, b, c in records
    )


def test_a_graph_file_cannot_bring_a_lesson_without_a_pass(qa, tenant_name, lessons):
    lesson, support = ("l", "Lesson", {"name": "Trust the file"}), ("l", "SUPPORTED_BY", "o")
    for records in ([lesson], [lesson, ("o", "Outcome", {"name": "o", "exit_code": 1}), support]):
        refused = qa("load", "-", "--tenant", tenant_name, input=graph_file(*records))
        assert (refused.returncode, "exit_code 0" in refused.stderr) == (2, True)
    bare = graph_file(lesson, ("o", "Outcome", {"name": "o", "exit_code": 0, "output": [1], "at": 5}), support)
    qa("load", "-", "--tenant", tenant_name, input=bare, check=True)
    assert [(story.status, story.confidence) for story in lessons.stories().lessons] == [("imported", 0)]


def test_an_agent_may_run_only_the_checks_that_the_project_names(lessons, project):
    assert [tool.__name__ for tool, _ in lesson_tools(lambda: lessons, project=None)] == ["lessons"]
    (project / ".qa").mkdir()
    (project / ".qa/config.toml").write_text('[checks.unit]\ncommand = ["test", "-f", "app.txt"]\n')
    (find, _), (run, _) = lesson_tools(lambda: lessons, project=project)
    (project / ".qa/config.toml").write_text('[checks.added]\ncommand = ["true"]\n')
    for name in ("true", "added"):
        with pytest.raises(InputError, match="It names unit"):
            run("Ship", "Flaky upload", "Retry", name)
    assert run("Ship", "Flaky upload", "Retry", "unit").passed
    assert find("flaky upload").answers[0].name == "Retry"


def test_the_command_line(qa, tenant_name, project):
    def run(*arguments, **more):
        return qa(*arguments, env={"QA_TENANT": tenant_name}, cwd=project, **more)

    words = ("--task", "Ship", "--problem", "Flaky upload", "--strategy", "Retry")
    failed = run("attempt", *words, "--json", "--", "sh", "-c", FAILS)
    assert (failed.returncode, json.loads(failed.stdout)["exit_code"]) == (1, 3)
    passed = run("attempt", *words, "--json", "--", "ls", "-l")
    assert (passed.returncode, "Warning: This strategy already failed" in passed.stderr) == (0, True)
    lesson = json.loads(passed.stdout)["lesson"]
    assert json.loads(run("lessons", "--json", "flaky", "uploads").stdout)["answers"][0]["id"] == lesson
    assert "Failed: Retry" in run("lessons", "-", input="a.py:1: error: cannot allocate buffer for 1 rows").stdout
    assert run("lessons", "recheck", lesson).returncode == 0
    assert "2 for, 0 against" in run("lessons", "show", lesson).stdout
    assert lesson in run("lessons").stdout
    (project / ".qa").mkdir()
    (project / ".qa/config.toml").write_text('[checks.unit]\ncommand = ["true"]\ntimeuot = 3\n')
    for arguments, message in [
        ((), "Give one check"),
        (("--check", "unit"), "timeuot"),
        (("--timeout=0", "ls"), "timeout"),
    ]:
        refused = run("attempt", *words, *arguments)
        assert (refused.returncode, message in refused.stderr) == (2, True)
