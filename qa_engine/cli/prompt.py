"""The prompt of `qa ask`: each question follows up on the last, a number picks a suggestion, and Tab completes."""

import io
import sys
from collections.abc import Callable
from typing import Any

from qa_engine.answer import Answer
from qa_engine.cli.common import say, unexpected
from qa_engine.cli.rendering import print_answer
from qa_engine.engine import Engine
from qa_engine.errors import QAError
from qa_engine.terminal import terminal_safe

_EXIT_WORDS = frozenset({"exit", "quit"})
_HELP_WORDS = frozenset({"help", "?"})


def run_prompt(
    engine: Engine, tenant: str | None, answer_to: Callable[..., Answer], context: dict[str, Any] | None, as_json: bool
) -> None:
    name = engine.database.tenant(tenant).name  # A missing tenant is an error now, not at every question.
    on_terminal = sys.stdin.isatty()
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    if on_terminal:
        _complete_with_tab(engine)
        say(f"Asking {name!r}. Tab completes, 'help' gives examples, Ctrl-D leaves.", err=True)
    choices: list[str] = []
    while True:
        try:
            line = _read_line(on_terminal).strip()
            if line.lower() in _EXIT_WORDS:
                return
            if not line:
                continue
            if line.lower() in _HELP_WORDS:
                line = "What can I ask?"
            numbered = {str(number): choice for number, choice in enumerate(choices, 1)}
            answer = answer_to(numbered.get(line, line), context=context)
            print_answer(answer, as_json)
            # A question that was not understood leaves the conversation where it was.
            if answer.status != "not_understood":
                context = answer.context or context
            choices = answer.suggestions
        except EOFError:
            if on_terminal:
                say(err=True)
            return
        except KeyboardInterrupt:
            if not on_terminal:
                raise
            say(err=True)
        except Exception as error:
            if not on_terminal:
                raise
            say(f"Error: {error if isinstance(error, QAError) else unexpected(error)}", err=True)
        if not as_json:
            say()


def _read_line(on_terminal: bool) -> str:
    if on_terminal and not sys.stdout.isatty():
        print("qa> ", end="", file=sys.stderr, flush=True)  # input() would write the prompt among the answers.
        return input()
    return input("qa> " if on_terminal else "")


def _complete_with_tab(engine: Engine) -> None:
    try:
        import readline
    except ImportError:  # Some builds of Python have none; the prompt works without.
        return
    matches: list[str] = []

    def complete(typed: str, position: int) -> str | None:
        if position == 0:
            matches[:] = _completions(engine, typed)
        return matches[position] if position < len(matches) else None

    readline.set_completer(complete)
    readline.set_completer_delims("")  # A completion is the whole line.
    if "libedit" in (readline.__doc__ or ""):
        readline.parse_and_bind("bind ^I rl_complete")
    else:
        readline.parse_and_bind("tab: complete")
        readline.parse_and_bind("set show-all-if-ambiguous on")
        readline.parse_and_bind("set completion-display-width 0")


def _completions(engine: Engine, typed: str) -> list[str]:
    """Readline replaces the line with the matches' common start, so each must begin with exactly what was typed."""
    try:
        found = [terminal_safe(text) for text in engine.complete(typed)]
    except QAError:
        return []
    if len(found) == 1:
        return found
    return [typed + text[len(typed) :] for text in found if text.lower().startswith(typed.lower())]
