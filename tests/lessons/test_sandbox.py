import fcntl
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

from qa_engine.errors import InputError
from qa_engine.lessons import sandbox, worktree
from qa_engine.lessons.check import Check
from qa_engine.lessons.sandbox import best_isolation, run_check

needs_bubblewrap = pytest.mark.skipif(best_isolation() != "bubblewrap", reason="bubblewrap is missing or barred here")
each_isolation = pytest.mark.parametrize("isolation", ["process", pytest.param("bubblewrap", marks=needs_bubblewrap)])


def shell(script, directory, **settings):
    return run_check(Check(command=("sh", "-c", script), **settings), directory)


@each_isolation
def test_the_check_sees_the_whole_tree_and_changes_only_a_copy(project, isolation):
    (project / "ignored.txt").write_text("two\n")
    (project / "sub").mkdir()
    (project / "sub/link").symlink_to(project / "app.txt")
    run = shell(
        "cat link ../ignored.txt; echo x > link; rm ../ignored.txt; touch new", project / "sub", isolation=isolation
    )
    assert (run.exit_code, run.output, run.isolation) == (0, "one\ntwo\n", isolation)
    assert run.network == (isolation == "process")
    assert (project / "app.txt").read_text() == "one\n"
    assert (project / "ignored.txt").exists()
    assert not (project / "sub/new").exists()


@each_isolation
def test_the_environment_is_cleaned_and_secrets_are_masked(project, isolation, monkeypatch):
    monkeypatch.setenv("LEFT_OUT", "visible")
    monkeypatch.setenv("MY_TOKEN", "plainwords")
    run = shell(
        'echo "[$LEFT_OUT] $GIVEN $MY_TOKEN"; ls -A ~', project, isolation=isolation, env=("GIVEN=a", "MY_TOKEN")
    )
    assert run.output == "[] a [masked]\n"


@each_isolation
@pytest.mark.parametrize("ending", ["exit 0", "sleep 60"])
def test_every_process_ends_with_the_check(project, tmp_path, isolation, ending):
    lock = tmp_path / "lock"
    lock.touch()
    holder = f"import fcntl, time; f = open('{lock}'); fcntl.flock(f, fcntl.LOCK_SH); open('held', 'w'); time.sleep(60)"
    script = f'{sys.executable} -S -c "{holder}" & until [ -e held ]; do sleep 0.02; done; {ending}'
    run = shell(script, project, isolation=isolation, timeout=1 if "sleep" in ending else 30)
    assert (run.passed, run.stopped) == ((False, "timed out after 1 s") if "sleep" in ending else (True, ""))
    with lock.open() as file:
        for _ in range(500):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return
            except BlockingIOError:
                time.sleep(0.02)
    pytest.fail("a process of the check still holds the lock")


@each_isolation
def test_endless_output_is_stopped(project, isolation, monkeypatch):
    monkeypatch.setattr(sandbox, "MAX_OUTPUT_BYTES", 2**20)
    run = shell("yes", project, isolation=isolation)
    assert not run.passed
    assert run.stopped == "stopped after more than 1 MiB of output"
    assert len(run.output) <= 2**16


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
@each_isolation
def test_memory_is_limited(project, isolation):
    command = (sys.executable, "-S", "-c", "bytearray(300 * 2**20)")
    run = run_check(Check(command=command, memory_mb=100, isolation=isolation), project)
    assert not run.passed
    assert "MemoryError" in run.output


@each_isolation
@pytest.mark.parametrize("command", [("no-such-program",), ("./app.txt",), ("sh", "-c", "no-such-program")])
def test_a_command_that_cannot_start_is_an_error(project, isolation, command):
    with pytest.raises(InputError, match="Could not start"):
        run_check(Check(command=command, isolation=isolation), project)


@each_isolation
def test_a_check_that_started_keeps_its_own_exit_code(project, isolation):
    assert shell("exit 127", project, isolation=isolation).exit_code == 127
    assert shell("kill -TERM $$", project, isolation=isolation).exit_code == 143


@needs_bubblewrap
def test_bubblewrap_stops_writes_outside_the_copy(project, tmp_path):
    with tempfile.TemporaryDirectory(dir="/var/tmp") as elsewhere:
        for target in (tmp_path / "escaped", Path(elsewhere, "escaped")):
            assert "Read-only" in shell(f"touch {target}", project).output
            assert not target.exists()
    assert shell(f"touch {project}/by-full-path && test -e by-full-path", project).passed
    assert not (project / "by-full-path").exists()
    assert "CapEff:\t0000000000000000" in shell("cat /proc/self/status", project).output


@needs_bubblewrap
def test_bubblewrap_has_no_network_unless_asked(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        command = (sys.executable, "-S", "-c", f"import socket; socket.create_connection({server.getsockname()})")
        closed, opened = (run_check(Check(command=command, network=asked), project) for asked in (False, True))
    assert (closed.passed, closed.network, opened.passed, opened.network) == (False, False, True, True)


@needs_bubblewrap
def test_the_database_folder_is_out_of_sight(attempt, database):
    assert any(database.home.iterdir()) or attempt("start the database", "true").passed
    assert attempt("look", f"ls -A {database.home}").outcome.output == ""


def test_without_bubblewrap_the_outcome_says_so(qa, tenant_name, project, tmp_path):
    (tmp_path / "bin").mkdir()
    words = ("--tenant", tenant_name, "--task", "t", "--problem", "p", "--strategy", "s")
    env = {"PATH": tmp_path / "bin"}
    assert "isolation: process" in qa("attempt", *words, "--", "/bin/sh", "-c", ":", env=env, cwd=project).stdout
    refused = qa("attempt", *words, "--isolation", "bubblewrap", "--", "/bin/sh", "-c", ":", env=env, cwd=project)
    assert (refused.returncode, "bwrap is not installed" in refused.stderr) == (1, True)


def test_ending_qa_ends_the_check_and_records_nothing(qa_env, database, tenant_name, project, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    words = ["--tenant", tenant_name, "--task", "t", "--problem", "p", "--strategy", "s", "--isolation", "process"]
    command = [sys.executable, "-m", "qa_engine", "attempt", *words, "sh", "-c", f"(sleep 30; echo survived) > {pipe}"]
    with subprocess.Popen(command, cwd=project, env=qa_env) as process, pipe.open() as from_check:
        time.sleep(0.2)
        process.terminate()
        assert from_check.read() == ""
    assert process.returncode == 143
    assert tenant_name not in database.tenant_names()


def test_a_tree_past_the_limit_is_refused_until_part_is_skipped(project, monkeypatch):
    monkeypatch.setattr(worktree, "MAX_COPY_FILES", 5)
    os.mkfifo(project / "pipe")
    with pytest.raises(InputError, match="too large to copy"):
        shell("true", project)
    assert shell("ls -A", project, skip=(".git",)).output.split() == [".gitignore", "app.txt"]


def test_the_diff_holds_new_files_and_leaves_the_repository_alone(project):
    (project / "app.txt").write_text("two\n")
    (project / "new.txt").write_text("fresh\n")
    (project / "ignored.txt").write_text("hidden\n")
    change = worktree.change_in(project)
    assert len(change.commit) >= 40
    assert ("+two" in change.diff, "+fresh" in change.diff, "+hidden" in change.diff) == (True, True, False)
    assert subprocess.check_output(["git", "status", "-s"], cwd=project, text=True) == " M app.txt\n?? new.txt\n"
