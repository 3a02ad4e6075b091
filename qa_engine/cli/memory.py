"""qa remember, recall, explain, forget, memory and episode."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from qa_engine.cli.common import json_option, print_json, say, tenant_option
from qa_engine.cli.rendering import print_answer
from qa_engine.terminal import terminal_safe

if TYPE_CHECKING:
    from qa_engine.answer import Answer
    from qa_engine.memory import MemoryStore
    from qa_engine.memory.results import MemoryView, Timeline

_Command = TypeVar("_Command", bound=Callable[..., Any])

ref_option = click.option("--ref", "references", multiple=True, metavar="ID", help="A node to point at. Repeatable.")


def page_options(command: _Command) -> _Command:
    command = click.option("--offset", type=int, default=0, help="How many to pass over first.")(command)
    return click.option("--limit", type=int, default=50, show_default=True, help="The most to show.")(command)


def reader_options(command: _Command) -> _Command:
    return tenant_option(json_option(command))


def writer_options(command: _Command) -> _Command:
    """The command gets `as_json`, and the keywords of `open_store`."""
    for option in (
        click.option("--source", metavar="TEXT", help="Where this came from: a file, a link or a conversation."),
        click.option("--session", metavar="ID", help="The session. Default: $QA_SESSION, else today's date."),
        click.option("--agent", metavar="NAME", help="Who is writing. Default: $QA_AGENT, else 'user'."),
    ):
        command = option(command)
    return reader_options(command)


def open_store(
    tenant: str | None, agent: str | None = None, session: str | None = None, source: str | None = None
) -> MemoryStore:
    from qa_engine.operations import local_call

    return local_call(tenant).engine.memory(agent=agent, session=session, source="cli" if source is None else source)


def report(result: Any, as_json: bool, lines: list[str]) -> None:
    if as_json:
        print_json(result)
    else:
        say("\n".join(map(terminal_safe, [*lines, *masking_note(result)])))


def masking_note(result: Any) -> list[str]:
    return ["A secret was masked, and is not stored."] if getattr(result, "masked", False) else []


@click.command()
@click.argument("text")
@click.option(
    "--about", multiple=True, metavar="NAME", help="A node's whole name, alias or id; a new name makes a topic."
)
@click.option("--key", help="What this is the value of. It supersedes the current memory with the same key.")
@click.option("--supersedes", metavar="ID", help="The memory that this one replaces.")
@click.option("--reason", help="Why it replaces that one.")
@click.option("--pin", is_flag=True, help="It is a standing rule, told at the start of every session.")
@writer_options
def remember(
    text: str,
    about: tuple[str, ...],
    key: str | None,
    supersedes: str | None,
    reason: str | None,
    pin: bool,
    as_json: bool,
    **who: Any,
) -> None:
    """Store a memory for any agent to recall."""
    done = open_store(**who).remember(text, about=about, key=key, supersedes=supersedes, reason=reason, pin=pin)
    lines = [f"{'Remembered' if done.created else 'Already known'} as {done.id} in tenant {done.tenant}."]
    lines += ["  pinned"] if done.pinned else []
    lines += [f"  about: {', '.join(f'{ref.name} ({ref.label})' for ref in done.about)}"] if done.about else []
    lines += [f"  supersedes {old.id}: {old.name}" for old in done.superseded]
    lines += [f"  may conflict with {other.id}: {other.text}" for other in done.conflicts]
    lines += ["To replace one of those, run this again with --supersedes ID."] if done.conflicts else []
    report(done, as_json, lines)


@click.command()
@click.argument("words", nargs=-1, required=True)
@click.option("--history", is_flag=True, help="Show superseded memories too, each chain oldest first.")
@click.option("--as-of", metavar="DATE", help="Show what was current at the end of that day, or at that time.")
@click.option("--limit", type=int, help="The most to show. Default: 10, or 50 with --history.")
@click.option("--offset", type=int, default=0, help="How many to pass over first.")
@click.option("--no-global", is_flag=True, help="Leave out the tenant 'global'.")
@reader_options
def recall(
    words: tuple[str, ...],
    history: bool,
    as_of: str | None,
    limit: int | None,
    offset: int,
    no_global: bool,
    tenant: str | None,
    as_json: bool,
) -> None:
    """Find memories by some words, or by a whole question."""
    store = open_store(tenant)
    answer = store.recall(
        " ".join(words), history=history, as_of=as_of, limit=limit, offset=offset, include_global=not no_global
    )
    _print_memories(
        answer, as_json, ("author", "date", "key", "sources", "superseded_at", "global", "pinned", "source", "matched")
    )


@click.command()
@click.argument("node_id", metavar="ID")
@reader_options
def explain(node_id: str, tenant: str | None, as_json: bool) -> None:
    """Show who wrote a memory, when, and what it replaced."""
    _print_memories(open_store(tenant).explain(node_id), as_json, ("status", "key", "result", "tenant"))


def _print_memories(answer: Answer, as_json: bool, worth_reading: tuple[str, ...]) -> None:
    """A person needs the id, to supersede or forget it, and not the scores."""
    for item in [] if as_json else answer.answers:
        details = item.details or {}
        item.details = {"id": item.id} | {name: details[name] for name in worth_reading if name in details}
        if others := details.get("conflicts"):
            item.details["may conflict with"] = "; ".join(f"{other['id']} “{other['text']}”" for other in others)
    print_answer(answer, as_json)


@click.command()
@click.argument("node_id", metavar="ID")
@writer_options
def forget(node_id: str, as_json: bool, **who: Any) -> None:
    """Erase a memory for good, from the database's log too.

    An episode, a handoff, a plan or a lesson can be erased in the same way. Backups and exports keep their copies.
    """
    done = open_store(**who).forget(node_id)
    lines = [f"Erased {done.id} from tenant {done.tenant}."]
    lines += [f"  {old} stays superseded; `qa memory restore {old}` brings it back." for old in done.still_superseded]
    report(done, as_json, lines)


@click.group()
def memory() -> None:
    """List, review, pin, retire and restore memories, and import rules."""


@memory.command("list")
@click.option("--pinned", is_flag=True, help="Only the standing rules.")
@click.option("--history", is_flag=True, help="Superseded and retired ones too.")
@page_options
@reader_options
def list_memories(pinned: bool, history: bool, tenant: str | None, as_json: bool, **paging: int) -> None:
    """List memories, newest first."""
    page = open_store(tenant).memories(history=history, pinned=pinned or None, to_review=False, **paging)
    lines = [line for view in page.memories for line in _lines(view)]
    report(page, as_json, [*lines, shown(len(page.memories), page.total, "memories")])


@memory.command()
@page_options
@reader_options
def review(tenant: str | None, as_json: bool, **paging: int) -> None:
    """List what the hook captured and nobody has kept yet."""
    page = open_store(tenant).memories(history=False, pinned=None, to_review=True, **paging)
    lines = [line for view in page.memories for line in _lines(view)]
    lines.append(shown(len(page.memories), page.total, "captures to review"))
    if page.total:
        lines.append("`qa memory keep ID` accepts one. `qa memory undo ID` erases it, and restores what it replaced.")
    report(page, as_json, lines)


@memory.command()
@click.argument("memory_id", metavar="ID")
@writer_options
def keep(memory_id: str, as_json: bool, **who: Any) -> None:
    """Accept a capture, which takes it off the list to review."""
    view = open_store(**who).keep(memory_id)
    report(view, as_json, _lines(view))


@memory.command()
@click.argument("memory_id", metavar="ID")
@writer_options
def undo(memory_id: str, as_json: bool, **who: Any) -> None:
    """Erase a mistaken memory, and bring back what it replaced."""
    done = open_store(**who).undo(memory_id)
    restored = (f"  current again: {old.id}: {old.name}" for old in done.restored)
    report(done, as_json, [f"Erased {done.id} from tenant {done.tenant}.", *restored])


@memory.command()
@click.argument("memory_id", metavar="ID")
@writer_options
def pin(memory_id: str, as_json: bool, **who: Any) -> None:
    """Make a memory a standing rule, told at the start of every session."""
    view = open_store(**who).pin(memory_id)
    report(view, as_json, _lines(view))


@memory.command()
@click.argument("memory_id", metavar="ID")
@writer_options
def unpin(memory_id: str, as_json: bool, **who: Any) -> None:
    """Make a standing rule an ordinary memory."""
    view = open_store(**who).pin(memory_id, pinned=False)
    report(view, as_json, _lines(view))


@memory.command()
@click.argument("memory_id", metavar="ID")
@click.option("--reason", help="Why it no longer holds.")
@writer_options
def retire(memory_id: str, reason: str | None, as_json: bool, **who: Any) -> None:
    """Mark a memory as no longer true. It stays in the history."""
    view = open_store(**who).retire(memory_id, reason)
    report(view, as_json, _lines(view))


@memory.command()
@click.argument("memory_id", metavar="ID")
@writer_options
def restore(memory_id: str, as_json: bool, **who: Any) -> None:
    """Make a retired or superseded memory current again."""
    view = open_store(**who).restore(memory_id)
    report(view, as_json, _lines(view))


@memory.command("import")
@click.argument("paths", nargs=-1, type=click.Path(path_type=Path))
@writer_options
def import_rules(paths: tuple[Path, ...], as_json: bool, **who: Any) -> None:
    """Pin the rules in CLAUDE.md, AGENTS.md, GEMINI.md and Cursor's rules.

    PATHS are files or folders; the default is this project. Run it again when the files change.
    """
    done = open_store(**who).import_rules(paths)
    lines = [f"{done.rules} rules in {', '.join(done.files)}; {done.added} are new to tenant {done.tenant}."]
    report(done, as_json, lines + [f"  retired, as it left its file: {old.id}: {old.name}" for old in done.retired])


def _lines(view: MemoryView) -> list[str]:
    state = "pinned" if view.pinned else "current"
    if view.status == "superseded":
        state = "retired" if view.retired_by else "superseded"
    origin = ", ".join(filter(None, (view.author, (view.created or "")[:10], view.source)))
    return [
        f"{view.id}  [{state}]  {view.text}  ({origin})",
        *(f"  replaced {old.id}: {old.text}" for old in view.supersedes),
        *(f"  may conflict with {other.id}: {other.text}" for other in view.conflicts),
    ]


@click.group()
def episode() -> None:
    """Record what happened in a session, and read it back in order."""


@episode.command("record")
@click.argument("text")
@ref_option
@writer_options
def record_episode(text: str, references: tuple[str, ...], as_json: bool, **who: Any) -> None:
    """Add what just happened to the session's timeline."""
    done = open_store(**who).record_episode(text, references=references)
    report(done, as_json, [f"Recorded {done.id} in tenant {done.tenant}."])


@episode.command("list")
@click.option("--session", metavar="ID", help="The session's name or id. Default: your own, else the latest.")
@click.option("--agent", metavar="NAME", help="Whose session, where several have that name.")
@click.option("--limit", type=int, default=200, show_default=True, help="How many of the last events to show.")
@click.option("--offset", type=int, default=0, help="How many of the last events to pass over.")
@reader_options
def list_episodes(session: str | None, agent: str | None, tenant: str | None, as_json: bool, **paging: int) -> None:
    """Show a session's episodes, and all else that it did, in order."""
    timeline = open_store(tenant, agent).timeline(session, **paging)
    report(timeline, as_json, timeline_lines(timeline))


@episode.command("sessions")
@page_options
@reader_options
def list_sessions(limit: int, offset: int, tenant: str | None, as_json: bool) -> None:
    """List sessions, the most recently active first."""
    page = open_store(tenant).sessions(limit=limit, offset=offset)
    lines = [f"{minute(each.last_active)}  {each.id}  events: {each.events}" for each in page.sessions]
    report(page, as_json, [*lines, shown(len(lines), page.total, "sessions")])


def timeline_lines(timeline: Timeline) -> list[str]:
    session = timeline.session
    return [
        f"{session.agent}, session {session.session}:",
        *(f"  {minute(event.at)}  {event.kind:<10}  {event.text}  ({event.id})" for event in timeline.events),
        *([shown(len(timeline.events), session.events, "events")] if len(timeline.events) < session.events else []),
    ]


def minute(at: str | None) -> str:
    return f"{at[:10]} {at[11:16]} UTC" if at else "at an unknown time"


def shown(count: int, total: int, things: str) -> str:
    if not total:
        return f"There are no {things}."
    return f"{total} in all." if count == total else f"{count} of {total} {things}; --limit or --offset shows more."
