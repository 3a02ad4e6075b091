"""A check: the command that judges an attempt, and the limits it runs under. Projects name theirs in a file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from qa_engine.errors import InputError
from qa_engine.folders import folders_upward
from qa_engine.toml_text import parse_toml
from qa_engine.workspace.inputs import checked_text

CONFIG_FILE = Path(".qa/config.toml")
LONGEST_ARGUMENT = 100_000

Isolation = Literal["bubblewrap", "process"]


class Check(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """`env` holds NAME, to pass the caller's variable on, or NAME=VALUE. No `isolation` means the best there is."""

    command: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    timeout: Annotated[float, msgspec.Meta(gt=0, le=86_400)] = 600
    memory_mb: Annotated[int, msgspec.Meta(ge=16, le=2**24)] = 4096
    network: bool = False
    isolation: Isolation | None = None
    env: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()


def parse_check(fields: dict[str, Any], origin: str = "The check") -> Check:
    try:
        check = msgspec.convert(fields, Check)
    except msgspec.ValidationError as error:
        raise InputError(f"{origin} is not valid: {str(error).replace('`$.', '`')}.") from error
    if not check.command[0]:
        raise InputError(f"{origin} is not valid: its program is empty.")
    for text in (*check.command, *check.env, *check.skip, *check.tags):
        if text.strip():
            checked_text(text, origin, LONGEST_ARGUMENT)
    return check


def checked(check: Check | Sequence[str]) -> Check:
    """A Struct is not validated when Python code builds it."""
    return parse_check(msgspec.structs.asdict(check) if isinstance(check, Check) else {"command": check})


def named_checks(directory: Path) -> tuple[Path, dict[str, Check]]:
    """The project that holds the directory, and the checks that its configuration names."""
    for folder in folders_upward(directory):
        if (folder / CONFIG_FILE).is_file():
            return folder, _read_checks(folder / CONFIG_FILE)
    return directory, {}


def check_named(name: str, checks: dict[str, Check]) -> Check:
    if name not in checks:
        known = f"It names {', '.join(sorted(checks))}." if checks else "It names none: add a [checks.NAME] table."
        raise InputError(f"The project's {CONFIG_FILE} names no check {name!r}. {known}")
    return checks[name]


def _read_checks(path: Path) -> dict[str, Check]:
    try:
        tables = parse_toml(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"Could not read {path}: {error}") from error
    checks = tables.pop("checks", {})
    if tables or not isinstance(checks, dict):
        raise InputError(f"{path}: expected only [checks.NAME] tables, but found {next(iter(tables), 'checks')!r}.")
    return {name: parse_check(fields, f"{path}: [checks.{name}]") for name, fields in checks.items()}
