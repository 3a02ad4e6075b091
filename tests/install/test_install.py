"""A built wheel and a git URL each give a working `qa`, away from the checkout and without the network."""

import ast
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
FOLDERS = {"qa_engine": "qa_engine", "grammar": "qa_engine/grammar", "synthetic_company": "qa_engine/synthetic_company"}
OFFLINE = ("--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir")


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project, since a build writes into its source."""
    copy = tmp_path_factory.mktemp("source")
    for folder in (*FOLDERS, "benchmark"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, copy)
    return copy


@pytest.fixture(scope="module")
def wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, source)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="module")
def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    git = ("git", "-C", source, "-c", "user.name=Test", "-c", "user.email=test@example.com")
    isolated = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Copy"]):
        run(*git, *arguments, env=isolated)
    return f"git+{source.as_uri()}"


def install(requirement, folder):
    """Returns the `qa` of a new environment, which borrows this one's dependencies but not its editable install."""
    venv.create(folder, symlinks=True)
    [packages] = folder.glob("lib/python*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    run(folder / "bin/python", "-m", "pip", "install", *OFFLINE, "--no-compile", "--ignore-installed", requirement)
    return folder / "bin/qa"


@pytest.mark.parametrize("origin", ["wheel", "git_url"])
def test_an_installed_qa_answers(origin, request, tmp_path, qa_env, tenant_name):
    qa = install(request.getfixturevalue(origin), tmp_path / "env")
    away = {"cwd": tmp_path, "env": {name: value for name, value in qa_env.items() if name != "PYTHONPATH"}}
    imported = run(qa.with_name("python"), "-c", "import qa_engine.grammar as g; print(g.__file__)", **away)
    assert Path(imported.strip()).is_relative_to(tmp_path)

    run(qa, "demo", "--tenant", tenant_name, **away)
    question = "Why did we adopt usage-based pricing for Atlas?"
    answer = json.loads(run(qa, "ask", question, "--tenant", tenant_name, "--json", **away))
    [item] = answer["answers"]
    assert {edge["type"] for edge in item["evidence"]["edges"]} >= {"HAS_DECISION", "MADE_BY", "DOCUMENTED_IN"}


def test_the_wheel_holds_every_file_under_one_name(source, wheel):
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert packed == {
        f"{place}/{path.relative_to(source / folder).as_posix()}"
        for folder, place in FOLDERS.items()
        for path in (source / folder).rglob("*")
        if path.is_file()
    }


def test_everything_imported_is_a_declared_dependency(source):
    imported = set()
    for path in (path for folder in FOLDERS for path in (source / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])

    project = tomllib.loads((source / "pyproject.toml").read_text())["project"]
    lines = [*project["dependencies"], *project["optional-dependencies"]["semantic"]]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    providers = metadata.packages_distributions()
    assert not {
        module
        for module in imported - sys.stdlib_module_names - {"qa_engine"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
