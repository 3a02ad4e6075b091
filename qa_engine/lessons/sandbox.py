"""Runs a check in a throw-away copy of the work tree. docs/lessons.md says what each isolation does not stop."""

import contextlib
import os
import re
import resource
import selectors
import shutil
import signal
import subprocess
import tempfile
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

import msgspec

from qa_engine.errors import InputError, QAError
from qa_engine.folders import root_of
from qa_engine.lessons import pythons
from qa_engine.lessons.check import Check, Isolation
from qa_engine.lessons.environment import programs_of, version_command, version_in
from qa_engine.lessons.worktree import copy_tree
from qa_engine.masking import mask_secrets, secret_values

MAX_OUTPUT_BYTES = 256 * 2**20
# Far more than is stored, so that a secret is masked whole before the stored end is cut from it.
_TAIL_BYTES = 64 * 2**10
_POLL_SECONDS = 0.02
_VERSION_SECONDS = 10

_INHERITED = ("PATH", "LANG", "LC_ALL", "TZ", "USER", "LOGNAME", "VIRTUAL_ENV", "JAVA_HOME", "GOROOT", "PYENV_VERSION")
# Root would keep the capability to mount the file system writable again, hence --cap-drop.
_BUBBLEWRAP_BASE = (
    *("--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"),
)
_TMP = Path("/tmp")


@dataclass(frozen=True)
class Run:
    """`stopped` says which limit ended the check, if one did. `output` is the end of both streams, masked."""

    exit_code: int
    stopped: str
    duration_ms: int
    output: str
    isolation: Isolation
    network: bool
    versions: dict[str, str] = field(default_factory=dict)  # of the tools that ran

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


def run_check(check: Check, directory: Path, *, hidden: Collection[Path] = ()) -> Run:
    """Raises QAError, and so gives no evidence, if the command could not start. It never sees `hidden` folders."""
    with tempfile.TemporaryDirectory(prefix="qa-check-", ignore_cleanup_errors=True) as scratch:
        sandbox = _Sandbox(check, directory, Path(scratch).resolve(), hidden)
        run = sandbox.run(check)
        return replace(run, versions=sandbox.versions())


class _Sandbox:
    """One copy of the work tree, and the commands that run in it."""

    def __init__(self, check: Check, directory: Path, scratch: Path, hidden: Collection[Path]) -> None:
        self._check, self._directory, self._scratch = check, directory, scratch
        self._isolation, self._root = _isolation_for(check), root_of(directory)
        hidden = [folder for folder in hidden if folder.is_dir() and not self._root.is_relative_to(folder)]
        self._copy = scratch / "tree"
        is_mounted = self._isolation == "bubblewrap"
        if not is_mounted:
            pythons.refuse_if_out_of_reach(check.command, self._root)
        temporary = _TMP if is_mounted else scratch / "tmp"
        variables = _variables(check, temporary)
        (scratch / "tmp" / "home").mkdir(parents=True)
        copy_tree(self._root, self._copy, skip=check.skip, hidden=[scratch, *hidden])
        self._pythons, self._copy_as_seen = scratch / "tmp" / pythons.FOLDER, self._root if is_mounted else self._copy
        pythons.prepare(self._pythons, self._root, self._copy_as_seen)
        self._variables = {name: self._in_copy(value) for name, value in variables.items()}
        self._variables |= pythons.variables(temporary / pythons.FOLDER, self._variables.get("PYTHONPATH"))
        self._mounts = _mounts(check, variables, self._root, scratch, hidden) if is_mounted else []

    def run(self, check: Check) -> Run:
        inside = self._copy / self._directory.relative_to(self._root)
        with (self._scratch / "status").open("w+") as status:
            command, descriptors = [self._in_copy(word) for word in check.command], []
            if self._mounts:
                report = ["--json-status-fd", str(status.fileno()), "--chdir", str(self._directory)]
                command = [_bubblewrap() or "bwrap", *_BUBBLEWRAP_BASE, *self._mounts, *report, "--", *command]
                descriptors = [status.fileno()]
            started = time.monotonic()
            process = _start(command, check, inside, self._variables, descriptors)
            tail, stopped = _watch(process, check)
            duration_ms = round((time.monotonic() - started) * 1000)
            status.seek(0)
            # bubblewrap reports an exit code only for a command that it did start.
            never_ran = bool(self._mounts) and process.returncode > 0 and "exit-code" not in status.read()
        output = mask_secrets(_readable(tail), secrets_of(check)).replace(str(self._copy), str(self._root))
        # A shell that says only "not found" started, but the check that it was given did not.
        if never_ran or (process.returncode == 127 and re.fullmatch(r".*(?:not found|No such file.*)\n?", output)):
            raise _not_started(check, output.strip().removeprefix(f"bwrap: execvp {check.command[0]}: "))
        pythons.refuse_if_strayed(self._pythons, self._root, self._copy_as_seen)
        exit_code = 128 + signal.SIGKILL if stopped else _as_a_shell_reports(process.returncode)
        return Run(exit_code, stopped, duration_ms, output, self._isolation, check.network or not self._mounts)

    def versions(self) -> dict[str, str]:
        """Each tool is asked where the check ran, so it is the same program, and no freer than the check was."""
        versions = pythons.versions_noted(self._pythons)
        programs = programs_of(self._check.command)
        if "python" in programs and "python3" in versions:
            versions["python"] = versions.pop("python3")
        for tool in programs.keys() - versions.keys():
            command = tuple(version_command(tool, programs[tool]))
            with contextlib.suppress(InputError):
                asked = self.run(msgspec.structs.replace(self._check, command=command, timeout=_VERSION_SECONDS))
                versions[tool] = version_in(asked.output) if asked.passed else "unknown"
        return dict(sorted(versions.items()))

    def _in_copy(self, text: str) -> str:
        """With no mount to stand the copy at the original's path, each path into the original is rewritten."""

        def moved(found: re.Match[str]) -> str:
            was_skipped = os.path.lexists(found[0]) and not os.path.lexists(f"{self._copy}{found[1]}")
            return found[0] if was_skipped else f"{self._copy}{found[1]}"

        into_original = rf"(?<![\w./-]){re.escape(str(self._root))}((?:/[^\s:;'\"]*)?)(?![\w.-])"
        return text if self._isolation == "bubblewrap" else re.sub(into_original, moved, text)


def secrets_of(check: Check) -> list[str]:
    given = [(name, value) for name, _, value in (entry.partition("=") for entry in check.env)]
    return secret_values([*os.environ.items(), *given])


def best_isolation() -> Isolation:
    return "bubblewrap" if _bubblewrap() else "process"


@cache
def _bubblewrap() -> str | None:
    """The program's path where it works: it may be installed but barred from making namespaces."""
    program = shutil.which("bwrap")
    if program is None:
        return None
    trial = subprocess.run([program, *_BUBBLEWRAP_BASE, "/bin/sh", "-c", ":"], capture_output=True)
    return program if trial.returncode == 0 else None


def _isolation_for(check: Check) -> Isolation:
    if check.isolation == "bubblewrap" and not _bubblewrap():
        raise QAError("The check asks for bubblewrap, but bwrap is not installed or may not make namespaces here.")
    return check.isolation or best_isolation()


def _variables(check: Check, temporary: Path) -> dict[str, str]:
    variables = {"PATH": os.defpath, "HOME": str(temporary / "home"), "TMPDIR": str(temporary), "TERM": "dumb"}
    variables |= {name: os.environ[name] for name in _INHERITED if name in os.environ}
    for entry in check.env:
        name, given, value = entry.partition("=")
        if not name or not (given or name in os.environ):
            raise InputError(f"The check needs the variable {name!r}, which is not set. Give it as --env NAME=VALUE.")
        variables[name] = value if given else os.environ[name]
    return variables


def _mounts(check: Check, variables: dict[str, str], root: Path, scratch: Path, hidden: Collection[Path]) -> list[str]:
    # A read-only mount does not stop a connection to a socket, so the folders where services keep theirs are replaced.
    mounts = ["--bind", str(scratch / "tmp"), str(_TMP)]
    mounts += ["--share-net"] if check.network else ["--tmpfs", "/run"]
    for name in sorted(set(re.findall(r"/tmp/([^/\s:;'\"]+)", " ".join([*check.command, *variables.values()])))):
        if name not in (".", "..", "home"):
            mounts += ["--ro-bind-try", str(_TMP / name), str(_TMP / name)]
    # The copy stands at the original's path, so that absolute paths (editable installs, shebangs) lead into it.
    mounts += ["--bind", str(scratch / "tree"), str(root)]
    for folder in hidden:
        mounts += ["--tmpfs", str(folder)]
    return mounts


def _start(
    command: Sequence[str], check: Check, directory: Path, variables: dict[str, str], descriptors: Sequence[int]
) -> "subprocess.Popen[bytes]":
    try:
        return subprocess.Popen(
            command,
            cwd=directory,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=descriptors,
            start_new_session=True,
            preexec_fn=partial(_limit_resources, check.memory_mb * 2**20),
        )
    except OSError as error:
        raise _not_started(check, error.strerror or str(error)) from error


def _limit_resources(memory_bytes: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # Not RLIMIT_AS: Go, Java and Node reserve far more address space than they use. A lower hard limit stands.
    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, memory_bytes))


def _watch(process: "subprocess.Popen[bytes]", check: Check) -> tuple[bytes, str]:
    """Reads output until the command exits or passes a limit, then ends its whole process group."""
    assert process.stdout is not None
    deadline = time.monotonic() + check.timeout
    tail, size, stopped = b"", 0, ""
    with process, selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        try:
            while not stopped:
                # Not the pipe's end: a child left in the background would hold it open.
                exited = process.poll() is not None
                if exited:
                    _end_group(process.pid)
                ready = selector.select(0 if exited else _POLL_SECONDS)
                chunk = os.read(process.stdout.fileno(), _TAIL_BYTES) if ready else b""
                tail, size = (tail + chunk)[-_TAIL_BYTES:], size + len(chunk)
                if exited and not chunk:
                    break
                if ready and not chunk:
                    selector.unregister(process.stdout)
                if size > MAX_OUTPUT_BYTES:
                    stopped = f"stopped after more than {MAX_OUTPUT_BYTES >> 20} MiB of output"
                elif time.monotonic() > deadline:
                    stopped = f"timed out after {check.timeout:g} s"
        finally:
            _end_group(process.pid)
    # The first line of a cut tail may be the end of a secret, which no pattern would know.
    return (tail.partition(b"\n")[2] or tail) if size > _TAIL_BYTES else tail, stopped


def _end_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def _as_a_shell_reports(returncode: int) -> int:
    return 128 - returncode if returncode < 0 else returncode


def _readable(output: bytes) -> str:
    text = re.sub(r"\r\n?", "\n", output.decode(errors="replace"))
    return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", text)


def _not_started(check: Check, reason: str) -> InputError:
    return InputError(f"Could not start {check.command[0]!r}: {reason}. Nothing was recorded.")
