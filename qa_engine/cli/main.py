"""The `qa` command: finds a subcommand's module only when it is run, and turns errors into exit statuses."""

import gc
import importlib
import io
import keyword
import os
import sys
from typing import Any

import click

from qa_engine.cli.common import announcing_new_tenants, unexpected
from qa_engine.errors import InputError, QAError
from qa_engine.terminal import terminal_safe

# Help section -> command -> its module in qa_engine.cli.
_SECTIONS = {
    "Ask": {"ask": "ask", "search": "search", "complete": "ask"},
    "Fill the graph": {
        "demo": "demo",
        "import": "imports",
        "sync": "sync",
        "load": "data",
        "export": "data",
        "schema": "schema",
    },
    "Memory": {
        "remember": "memory",
        "recall": "memory",
        "explain": "memory",
        "forget": "memory",
        "memory": "memory",
        "episode": "memory",
        "handoff": "handoffs",
        "plan": "plans",
        "attempt": "lessons",
        "lessons": "lessons",
    },
    "Coding agents": {"connect": "connect", "mcp": "mcp", "hook": "hook"},
    "Operate": {
        "serve": "serve",
        "token": "serve",
        "unanswered": "serve",
        "status": "data",
        "tenants": "data",
        "backup": "data",
        "restore": "data",
        "stop": "data",
    },
}
_MODULES = {command: module for section in _SECTIONS.values() for command, module in section.items()}
_MAY_MAKE_A_TENANT = ("import", "load", *_SECTIONS["Memory"])


class _Failure(click.ClickException):
    def __init__(self, message: str, exit_code: int) -> None:
        super().__init__(terminal_safe(message, multiline=True))
        self.exit_code = exit_code  # type: ignore[misc]


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"qa_engine.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name + "_" if keyword.iskeyword(cmd_name) else cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(_no_such_command(args[0]))
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, names in _SECTIONS.items():
            commands = {name: self.get_command(ctx, name) for name in names}
            with formatter.section(title):
                formatter.write_dl(
                    [(name.ljust(width), found.get_short_help_str(120)) for name, found in commands.items() if found]
                )

    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # A full disk or a closed pipe must fail here, not silently at exit.
        except QAError as error:
            raise _Failure(str(error), 2 if isinstance(error, InputError) else 1) from error
        except BrokenPipeError:
            raise  # Click ends quietly, as `qa export | head` expects.
        except OSError as error:
            _drop_unwritable_output()
            place = f"{error.filename}: " if error.filename else ""
            raise _Failure(f"{place}{error.strerror or error}", 1) from error
        return result


def _no_such_command(name: str) -> str:
    from difflib import get_close_matches

    message = f"No such command {terminal_safe(name)!r}."
    if " " in name.strip():
        return f'{message} To ask a question: qa ask "QUESTION"'
    near = get_close_matches(name, _MODULES, n=1)
    return f"{message} Did you mean {near[0]!r}?" if near else message


def _drop_unwritable_output() -> None:
    """Python flushes standard output again at exit, and would report the same failure a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group("qa", cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="qa-engine", message="%(package)s %(version)s")
def qa() -> None:
    """Answer questions from a graph, with the path that proves each answer.

    New here? Run `qa demo`, then `qa ask`.
    """
    context = click.get_current_context()
    if context.invoked_subcommand in _MAY_MAKE_A_TENANT:
        context.with_resource(announcing_new_tenants())


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A narrow locale must not turn a name into a crash.
    try:
        qa(prog_name="qa")
    except Exception as error:
        sys.exit(f"Error: {terminal_safe(unexpected(error))}")
    finally:
        gc.freeze()  # Skips the collection at exit, which a short command would otherwise wait for.
