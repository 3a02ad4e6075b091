"""Handles one event from a coding agent: adds what is remembered to its context, and captures the user's decisions.

Whatever goes wrong, this returns quietly: a failing hook would block the prompt. It runs on every prompt, so each
branch imports only what it needs.
"""

import contextlib
import json
import os
import signal
import sys
from typing import Any, NamedTuple

import msgspec

USAGE = """Handle one agent hook event from standard input. It always exits 0.

\b
`qa connect` sets this up. Options:
  --tenant NAME        The project's graph. Default: $QA_TENANT, else 'default'.
  --agent NAME         The author of captured decisions. Default: $QA_AGENT, else 'user'.
  --home FOLDER        In place of $QA_HOME.
  --extractor COMMAND  Also finds things to remember in a prompt. Default: $QA_EXTRACTOR, else none.
"""

# With start-up, this is within the 1.5 s that the strictest client allows.
DEADLINE_SECONDS = 1.2
# Context can be had at the next prompt, but a decision is said once: it may wait longer for a busy database.
WRITING_SECONDS = 2.5
LARGEST_EVENT = 8 * 2**20
# A longer prompt is mostly pasted material.
LONGEST_PROMPT = 20_000

_START_EVENTS = ("SessionStart", "sessionStart")
_PROMPT_EVENTS = ("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt")


class Options(NamedTuple):
    tenant: str | None = None
    agent: str | None = None
    home: str | None = None
    extractor: str | None = None


class Event(msgspec.Struct):
    hook_event_name: str
    prompt: str | None = None
    session_id: str | None = None
    conversation_id: str | None = None  # Cursor's name for it


class _OutOfTime(BaseException):
    """Not an Exception, so that no retry on the way up takes it for its own."""


def main(arguments: list[str]) -> None:
    signal.signal(signal.SIGALRM, _out_of_time)
    try:
        try:
            _allow(0)
            _handle(_options(arguments))
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _OutOfTime:
        _complain("gave up, as the event or the database took too long")
    except (Exception, KeyboardInterrupt) as error:
        _complain(str(error) or type(error).__name__)


def _handle(options: Options) -> None:
    event = _read_event()
    name = event.hook_event_name
    if name not in _START_EVENTS and not (name in _PROMPT_EVENTS and event.prompt):
        return
    from qa_engine.agents import briefing
    from qa_engine.graph.database import Database, tenant_name

    database = Database(os.environ.get("FALKORDB_URL") or None, options.home)
    # Never "the only tenant there is": that may be another project's.
    tenant = tenant_name(options.tenant)
    if name in _START_EVENTS:
        _reply(name, briefing.at_start(database, tenant))
        return
    from qa_engine.agents import capture
    from qa_engine.agents.decisions import decisions_in
    from qa_engine.memory import MemoryStore

    prompt = (event.prompt or "").replace("\0", " ").encode(errors="replace").decode()
    prompt = prompt if len(prompt) <= LONGEST_PROMPT else prompt[:LONGEST_PROMPT].rpartition("\n")[0]
    session = event.session_id or event.conversation_id or None
    memory = MemoryStore(database, tenant, agent=options.agent, session=session, source=f"{name} hook")
    if decisions := decisions_in(prompt):
        _allow(WRITING_SECONDS)
    # Capture comes first, so that the context does not offer what this very prompt replaced.
    captured = capture.store_decisions(memory, decisions)
    if name != "beforeSubmitPrompt":  # Cursor takes no context here.
        _reply(name, briefing.on_prompt(database, tenant, options.agent, prompt, captured))
    if extractor := options.extractor or os.environ.get("QA_EXTRACTOR"):
        _allow(capture.EXTRACTOR_SECONDS)
        plugged = MemoryStore(database, tenant, agent=options.agent, session=session, source=f"{name} hook, extractor")
        capture.run_extractor(plugged, extractor, prompt)


def _read_event() -> Event:
    # Not msgspec's parser, which refuses the half of an emoji that a JavaScript client leaves where it cuts a text.
    try:
        return msgspec.convert(json.loads(sys.stdin.buffer.read(LARGEST_EVENT)), Event)
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"standard input is not a hook event of at most {LARGEST_EVENT >> 20} MiB: {error}") from error


def _reply(event: str, context: str) -> None:
    if not context:
        return
    reply: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": event, "additionalContext": context}}
    if event == "sessionStart":
        reply = {"additional_context": context}
    # Unbuffered, so that a closed pipe fails here and not at exit, where it would change the exit status.
    os.write(1, msgspec.json.encode(reply) + b"\n")


def _options(arguments: list[str]) -> Options:
    values: dict[str, str] = {}
    words = iter(arguments)
    for word in words:
        name, joined, value = word.removeprefix("--").partition("=")
        if word == "--json":
            continue
        if (
            not word.startswith("--")
            or name not in Options._fields
            or not (value := value if joined else next(words, ""))
        ):
            raise ValueError(f"cannot use the argument {word!r}; see `qa hook --help`")
        values[name] = value
    return Options(**values)


def _allow(extra_seconds: float) -> None:
    """Sets the deadline, counted from now."""
    signal.setitimer(signal.ITIMER_REAL, float(os.environ.get("QA_HOOK_SECONDS") or DEADLINE_SECONDS) + extra_seconds)


def _out_of_time(_number: int, _frame: object) -> None:
    raise _OutOfTime


def _complain(problem: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, f"qa hook: {problem}\n".encode(errors="replace"))
