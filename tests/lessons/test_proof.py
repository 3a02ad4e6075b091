"""A lesson rests on a check that exercised the copy, in an environment that could judge it."""

import json
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from qa_engine.errors import InputError
from qa_engine.folders import root_of
from qa_engine.lessons.check import Check
from qa_engine.lessons.faults import environment_fault
from qa_engine.lessons.sandbox import best_isolation, run_check
from qa_engine.memory import MemoryStore

each_isolation = pytest.mark.parametrize("isolation", sorted({"process", best_isolation()}))

FINDER = """import importlib.util, sys
class Finder:
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {file!r})
sys.meta_path.append(Finder)
"""


@pytest.fixture(params=["a path", "a finder"])
def python(request, project):
    """An interpreter in the project's own folder, where the project is installed as editable."""
    (project / "pyproject.toml").write_text('[project]\nname = "My.Shop"\n')
    (project / "src/shop").mkdir(parents=True)
    (project / "src/shop/__init__.py").write_text("PRICE = 1\n")
    subprocess.run([sys.executable, "-S", "-m", "venv", "--without-pip", project / ".venv"], check=True)
    (packages,) = project.glob(".venv/lib/*/site-packages")
    (packages / "shop_finder.py").write_text(FINDER.format(file=str(project / "src/shop/__init__.py")))
    (packages / "shop.pth").write_text(f"{project}/src\n" if request.param == "a path" else "import shop_finder\n")
    (packages / "my_shop-1.dist-info").mkdir()
    origin = {"url": project.as_uri(), "dir_info": {"editable": True}}
    (packages / "my_shop-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    return project / ".venv/bin/python"


@each_isolation
def test_an_editable_install_leads_to_the_copy(project, python, isolation):
    def passes(step, directory=project):
        script = f"{step}; {python} -c 'import shop; assert shop.PRICE == 1'"
        return run_check(Check(command=("sh", "-c", script), isolation=isolation), directory).passed

    assert passes("true")
    assert not passes("echo 'PRICE = 22' > src/shop/__init__.py")
    assert not passes("rm -r src/shop")
    other_checkout = shutil.copytree(project, project.with_name("other"), ignore=shutil.ignore_patterns(".venv"))
    assert passes("true", other_checkout)
    (other_checkout / "src/shop/__init__.py").write_text("PRICE = 22\n")
    assert not passes("true", other_checkout)


@each_isolation
@pytest.mark.parametrize("python", ["a path"], indirect=True)
def test_so_does_a_bare_path_file_that_names_another_checkout(project, python, isolation):
    shutil.rmtree(next(project.glob(".venv/lib/*/site-packages/*.dist-info")))
    other = shutil.copytree(project, project.with_name("other"), ignore=shutil.ignore_patterns(".venv"))
    check = Check(command=(str(python), "-c", "import shop; assert shop.PRICE == 1"), isolation=isolation)
    assert run_check(check, other).passed
    (other / "src/shop/__init__.py").write_text("PRICE = 22\n")
    assert not run_check(check, other).passed


@each_isolation
def test_a_check_that_replaces_the_search_path_is_refused_if_it_leaves_the_copy(project, python, isolation):
    def run(search_path, directory):
        (directory / "test.sh").write_text(f"PYTHONPATH={search_path} {python} -c 'import shop'")
        return run_check(Check(command=("sh", "test.sh", str(python)), isolation=isolation), directory)

    other_checkout = shutil.copytree(project, project.with_name("other"), ignore=shutil.ignore_patterns(".venv"))
    assert run("src", other_checkout).passed
    for directory in [other_checkout] if isolation == "bubblewrap" else [other_checkout, project]:
        with pytest.raises(InputError, match=f"imported from {project}/src/shop"):
            run("tests", directory)


def test_a_python_that_cannot_be_led_to_the_copy_is_refused(project):
    (project / "pyproject.toml").touch()
    with pytest.raises(InputError, match="editable install"):
        run_check(Check(command=(sys.executable, "-I", "-c", ""), isolation="process"), project)


@each_isolation
def test_a_full_path_into_the_tree_leads_to_the_copy(project, isolation):
    command = ("sh", "-c", f'echo two > app.txt; cat {project}/app.txt "$HERE/app.txt"')
    assert (
        run_check(Check(command=command, env=(f"HERE={project}",), isolation=isolation), project).output == "two\n" * 2
    )


@each_isolation
def test_the_versions_are_those_of_the_tools_that_ran(project, isolation):
    (project / "package.json").touch()
    (project / "tools").mkdir()
    (project / "tools/go").write_text("#!/bin/sh\necho go1.2.3\n")
    (project / "tools/go").chmod(0o755)
    (project / "check").write_text(f"#!{Path(sys.executable).resolve()}\n")
    (project / "check").chmod(0o755)

    def versions(*command, **more):
        return run_check(Check(command=command, isolation=isolation, **more), project).versions

    assert versions("tools/go", "test") == {"go": "1.2.3"}
    assert versions("sh", "-c", "echo git; go test", env=(f"PATH={project}/tools:/bin",)) == {"go": "1.2.3"}
    assert versions("./check") == {"python3": platform.python_version()}


def test_a_check_that_fails_for_its_environment_contests_nothing(attempt, lessons):
    lesson = attempt("Stream the rows", "true").lesson
    result = attempt("Stream the rows", [sys.executable, "-S", "-m", "pytest"])
    assert (result.passed, result.inconclusive, result.failure, result.contested) == (False, True, None, [])
    story = lessons.story(lesson)
    assert (story.status, [step.inconclusive for step in story.steps]) == ("verified", [False, True])
    assert story.steps[1].error.endswith("No module named pytest")
    assert attempt("Stream the rows", "echo AssertionError; exit 1").contested == [lesson]


@pytest.mark.parametrize(
    ("output", "is_fault"),
    [
        ("E   ModuleNotFoundError: No module named 'requests'\n=== 1 error ===", True),
        ("Error: Cannot find module 'jest'\n  at load", True),
        ("building\nsh: 1: cargo: not found", True),
        ("make: pytest: No such file or directory\nmake: *** [Makefile:2: test] Error 127", True),
        ("ERROR: usage: pytest [options]\npytest: error: unrecognized arguments: --cov=shop\n  rootdir: /shop", True),
        ("shop: error: unrecognized arguments: --fast", False),
        ("OSError: [Errno 28] No space left on device", True),
        ("ModuleNotFoundError: No module named 'shop.prices'", False),
        ("Error: Cannot find module './prices'", False),
        ("ModuleNotFoundError: No module named 'yaml'", False),
        ("AssertionError: order 7: not found", False),
        ("warning: No module named 'ujson'\nAssertionError: 1 != 2", False),
    ],
)
def test_what_is_a_fault_of_the_environment(tmp_path, output, is_fault):
    (tmp_path / "src/shop").mkdir(parents=True)
    assert bool(environment_fault(output, [tmp_path], "The export cannot import YAML")) == is_fault


def test_a_stray_git_folder_makes_no_project(tmp_path, project):
    (tmp_path / ".git").mkdir()
    (tmp_path / "plain").mkdir()
    (project / "inner/.git").mkdir(parents=True)
    assert (root_of(tmp_path / "plain"), root_of(project / "inner")) == (tmp_path / "plain", project)


def test_an_attempt_says_that_it_masked_a_secret(attempt):
    assert not attempt("Stream the rows", "true").masked
    assert attempt("Connect to postgres://app:opensesame@db/shop", "true").masked


def test_a_story_keeps_its_one_pass_after_many_attempts(attempt, lessons, monkeypatch):
    monkeypatch.setattr("qa_engine.lessons.stories.MOST_STEPS", 2)
    lesson = attempt("Stream the rows", "true").lesson
    for strategy in ("Add memory", "Add swap"):
        attempt(strategy, "false")
    story = lessons.story(lesson)
    assert (story.attempts, [step.strategy for step in story.steps]) == (3, ["Stream the rows", "Add swap"])


def test_an_agent_that_only_ran_checks_has_a_session(attempt, database, tenant_name):
    attempt("Stream the rows", "true")
    memory = MemoryStore(database, tenant_name)
    assert [(each.agent, each.events) for each in memory.sessions().sessions] == [("agent-a", 1)]
    assert [event.kind for event in memory.timeline().events] == ["attempted"]
