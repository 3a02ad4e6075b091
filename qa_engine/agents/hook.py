"""Handles one event from a coding agent: adds what is remembered to its context, and captures the user's rules.

Whatever goes wrong, this returns quietly: a failing hook would block the prompt. It runs on every prompt, so each
branch imports only what it needs.
"""

import contextlib
import json
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

if TYPE_CHECKING:
    from qa_engine.memory import MemoryStore

USAGE = """Handle one agent hook event from standard input. It always exits 0.

\b
`qa connect` sets this up. Options:
  --tenant NAME        The project's graph. Default: $QA_TENANT, else this folder's, else 'default'.
  --agent NAME         The author of what is captured. Default: $QA_AGENT, else 'user'.
  --home FOLDER        In place of $QA_HOME.
  --extractor COMMAND  Also finds things to remember in a prompt. Default: $QA_EXTRACTOR, else none.
"""

# Context can be had again at the next prompt. A briefing may have to start the database, and a decision is said only
# once, so those wait longer: but not as long as the timeout that `qa connect` gives the client.
CONTEXT_SECONDS, WRITING_SECONDS, BRIEFING_SECONDS = 3, 8, 25
LARGEST_EVENT = 8 * 2**20
# A longer prompt is mostly pasted material.
LONGEST_PROMPT = 20_000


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
    agent_id: str | None = None  # of a subagent, whose prompts a model wrote
    trigger: str | None = None
    transcript_path: str | None = None
    # The agent's reply, as each client calls it.
    last_assistant_message: str | None = None
    prompt_response: str | None = None
    text: str | None = None


class _OutOfTime(BaseException):
    """Not an Exception, so that no retry on the way up takes it for its own."""


def main(arguments: list[str]) -> None:
    signal.signal(signal.SIGALRM, _out_of_time)
    try:
        try:
            _allow(CONTEXT_SECONDS)
            _handle(_options(arguments))
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
    except _OutOfTime:
        _complain("gave up, as the event or the database took too long")
    except (Exception, KeyboardInterrupt) as error:
        _complain(str(error) or type(error).__name__)


def _handle(options: Options) -> None:
    event = _read_event()
    if handler := _HANDLERS.get(event.hook_event_name):
        handler(_Hook(options, event))


class _Hook:
    def __init__(self, options: Options, event: Event) -> None:
        from qa_engine.agents.running import RunningSessions
        from qa_engine.connected import tenant_here
        from qa_engine.graph.database import tenant_name
        from qa_engine.operations import local_call

        self._options, self._event = options, event
        self._database = local_call(home=options.home).database
        # Never "the only tenant there is": that may be another project's.
        self._tenant = tenant_name(options.tenant or os.environ.get("QA_TENANT") or tenant_here())
        self._agent = options.agent or os.environ.get("QA_AGENT") or None
        self._session = event.session_id or event.conversation_id or None
        self._running = RunningSessions(self._database.home, self._tenant, self._agent)

    def start(self) -> None:
        # If this is cut off, the session's first prompt makes up for it.
        self._note(owed_briefing=True)
        self._reply(self._briefing())
        self._note(owed_briefing=False)
        self._running.drop_old()

    def compress(self) -> None:
        """Gemini CLI starts no session after it. It also says "auto" on turns in which it compresses nothing."""
        if self._event.trigger != "auto":
            self._note(owed_briefing=True)

    def prompt(self) -> None:
        from qa_engine.agents import briefing, capture
        from qa_engine.agents.statements import statements_in

        prompt = _storable(self._event.prompt or "")
        prompt = prompt if len(prompt) <= LONGEST_PROMPT else prompt[:LONGEST_PROMPT].rpartition("\n")[0]
        is_the_users = self._event.agent_id is None
        is_owed = is_the_users and self._running.is_owed_briefing(self._session or "")
        if is_the_users:
            self._note(owed_briefing=is_owed)
        if statements := statements_in(prompt) if is_the_users else []:
            _allow(WRITING_SECONDS)
        # Capture comes first, so that the context does not offer what this very prompt replaced.
        captured = capture.store_statements(self._memory(), statements)
        if self._event.hook_event_name != "beforeSubmitPrompt":  # Cursor takes no context here.
            owed = self._briefing() if is_owed else ""
            self._reply(briefing.joined(owed, briefing.on_prompt(self._database, self._tenant, prompt, captured)))
            if is_owed:
                self._note(owed_briefing=False)
        if is_the_users and prompt and (extractor := self._options.extractor or os.environ.get("QA_EXTRACTOR")):
            _allow(capture.EXTRACTOR_SECONDS + CONTEXT_SECONDS)
            capture.run_extractor(self._memory(", extractor"), extractor, prompt)

    def stop(self) -> None:
        from qa_engine.agents.progress import last_reply_in, progress_in

        event = self._event
        reply = event.last_assistant_message or event.prompt_response or event.text
        if not reply and event.transcript_path:
            reply = last_reply_in(Path(event.transcript_path))
        if event.agent_id is None and (progress := progress_in(_storable(reply or ""))):
            _allow(WRITING_SECONDS)
            self._memory().record_progress(progress)

    def _briefing(self) -> str:
        from qa_engine.agents.briefing import at_start

        _allow(BRIEFING_SECONDS)
        return at_start(self._database, self._tenant, self._agent)

    def _memory(self, part: str = "") -> "MemoryStore":
        from qa_engine.memory import MemoryStore

        source = f"{self._event.hook_event_name} hook{part}"
        return MemoryStore(self._database, self._tenant, agent=self._agent, session=self._session, source=source)

    def _note(self, *, owed_briefing: bool) -> None:
        if self._session:
            self._running.note(self._session, owed_briefing=owed_briefing)

    def _reply(self, context: str) -> None:
        name = self._event.hook_event_name
        reply: dict[str, Any] = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": context}}
        if name == "sessionStart":
            reply = {"additional_context": context}
        if context:
            # Unbuffered, so that a closed pipe fails here and not at exit, where it would change the exit status.
            os.write(1, msgspec.json.encode(reply) + b"\n")


_HANDLERS = {
    **dict.fromkeys(("SessionStart", "sessionStart"), _Hook.start),
    **dict.fromkeys(("UserPromptSubmit", "BeforeAgent", "beforeSubmitPrompt"), _Hook.prompt),
    **dict.fromkeys(("Stop", "SessionEnd", "AfterAgent", "afterAgentResponse"), _Hook.stop),
    "PreCompress": _Hook.compress,
}


def _storable(text: str) -> str:
    return text.replace("\0", " ").encode(errors="replace").decode()


def _read_event() -> Event:
    # Not msgspec's parser, which refuses the half of an emoji that a JavaScript client leaves where it cuts a text.
    try:
        return msgspec.convert(json.loads(sys.stdin.buffer.read(LARGEST_EVENT)), Event)
    except (ValueError, msgspec.ValidationError) as error:
        raise ValueError(f"standard input is not a hook event of at most {LARGEST_EVENT >> 20} MiB: {error}") from error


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


def _allow(seconds: float) -> None:
    """Sets the deadline, counted from now."""
    signal.setitimer(signal.ITIMER_REAL, float(os.environ.get("QA_HOOK_SECONDS") or seconds))


def _out_of_time(_number: int, _frame: object) -> None:
    raise _OutOfTime


def _complain(problem: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, f"qa hook: {problem}\n".encode(errors="replace"))
