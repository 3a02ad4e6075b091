"""`qa attempt` and `qa lessons`."""

from __future__ import annotations

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from qa_engine.cli.common import json_option, print_json, say, tenant_option
from qa_engine.cli.rendering import print_answer
from qa_engine.errors import InputError

if TYPE_CHECKING:
    from qa_engine.lessons.results import AttemptResult, Story
    from qa_engine.lessons.service import Lessons

_OUTPUT_LINES = 20

_agent_option = click.option("--agent", metavar="NAME", help="Who is trying. Default: $QA_AGENT, else 'user'.")
_session_option = click.option("--session", metavar="ID", help="Default: $QA_SESSION, else today's date.")
_tag_option = click.option("--tag", "tags", multiple=True, metavar="NAME=VALUE", help="A condition: postgres=15.")
_env_option = click.option("--env", multiple=True, metavar="NAME[=VALUE]", help="Give the check this variable.")
_network_option = click.option("--network", is_flag=True, help="Let the check use the network.")
_directory_option = click.option("--directory", type=click.Path(path_type=Path), help="The folder to run it in.")


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--task", required=True, metavar="TEXT", help="What you were asked to do.")
@click.option("--problem", required=True, metavar="TEXT", help="What stands in the way.")
@click.option("--strategy", required=True, metavar="TEXT", help="What you tried.")
@click.option("--lesson", metavar="TEXT", help="What to remember if the check passes. Default: the strategy.")
@click.option("--check", "check_name", metavar="NAME", help="A check in .qa/config.toml, in place of COMMAND.")
@_tag_option
@_env_option
@_network_option
@click.option("--timeout", type=float, metavar="SECONDS", help="Default: 600.")
@click.option("--memory", "memory_mb", type=int, metavar="MB", help="For each process. Default: 4096.")
@click.option("--isolation", type=click.Choice(["bubblewrap", "process"]), help="Default: bubblewrap where it works.")
@click.option("--skip", multiple=True, metavar="PATTERN", help="Leave these files or folders out of the copy.")
@_directory_option
@_agent_option
@_session_option
@tenant_option
@json_option
@click.argument("command", nargs=-1)
def attempt(
    task: str,
    problem: str,
    strategy: str,
    lesson: str | None,
    check_name: str | None,
    directory: Path | None,
    agent: str | None,
    session: str | None,
    tenant: str | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run a check on a copy of the work tree, and record what happened.

    Exits with 0 only if the check passed, which alone makes a lesson. Put COMMAND after --.
    """
    import msgspec

    from qa_engine.lessons.check import check_named, named_checks, parse_check

    if bool(check_name) == bool(settings["command"]):
        raise InputError("Give one check to run: either `-- COMMAND ...` or --check NAME.")
    fields: dict[str, Any] = {}
    if check_name:
        directory, checks = named_checks((directory or Path()).resolve())
        fields = msgspec.structs.asdict(check_named(check_name, checks))
    for name, value in settings.items():
        if value is not None and value is not False:
            fields[name] = (*fields.get(name, ()), *value) if isinstance(value, tuple) else value
    _clean_up_on_termination()
    result = _lessons(tenant, agent, session).attempt(
        task=task,
        problem=problem,
        strategy=strategy,
        check=parse_check(fields),
        lesson=lesson,
        directory=directory or Path(),
        warn=lambda warning: say(f"Warning: {warning}", err=True),
    )
    _report(result, as_json)


class _FindByDefault(click.Group):
    """`qa lessons WORDS` is `qa lessons find WORDS`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["--tenant"] and args[2:] and args[2] in self.commands:
            args = [args[2], *args[:2], *args[3:]]
        named = args and (args[0] in self.commands or args[0] in ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["find", *args])


@click.group(cls=_FindByDefault, subcommand_metavar='"WORDS" | COMMAND ...')
def lessons() -> None:
    """Find what worked and what failed for a task or an error message."""


@lessons.command()
@click.argument("words", nargs=-1)
@_tag_option
@click.option("--limit", type=int, default=10, show_default=True, help="The most items to show.")
@click.option("--offset", type=int, default=0, help="How many to pass over first.")
@tenant_option
@json_option
def find(
    words: tuple[str, ...], tags: tuple[str, ...], tenant: str | None, as_json: bool, limit: int, offset: int
) -> None:
    """The default: search for WORDS (- reads standard input), or list the newest lessons."""
    if words:
        from qa_engine.lessons.service import LONGEST_WORDS

        text = " ".join(words)
        if text == "-":  # A log ends with its error.
            text = sys.stdin.buffer.read().decode(errors="replace")[-LONGEST_WORDS:].replace("\0", "")
        print_answer(_lessons(tenant).find(text, limit=limit, offset=offset, tags=tags, here=True), as_json)
        return
    stories = _lessons(tenant).stories(limit=limit, offset=offset)
    if as_json:
        print_json(stories)
        return
    for story in stories.lessons:
        say(f"{story.id}  {story.status:9}  {story.confidence:.2f}  {story.text}")
    say(
        f"{len(stories.lessons)} of {stories.total:,}." if stories.total else "No lessons yet: `qa attempt` makes them."
    )


@lessons.command()
@click.argument("lesson_id", metavar="ID")
@tenant_option
@json_option
def show(lesson_id: str, tenant: str | None, as_json: bool) -> None:
    """Tell a lesson's story: every attempt on its problem, and the diff that passed."""
    story = _lessons(tenant).story(lesson_id)
    if as_json:
        print_json(story)
    else:
        say("\n".join(_story_lines(story)))


@lessons.command()
@click.argument("lesson_id", metavar="ID")
@_directory_option
@_tag_option
@_env_option
@_network_option
@click.option("--trust-imported", is_flag=True, help="Run a command that came from a graph file.")
@_agent_option
@_session_option
@tenant_option
@json_option
def recheck(
    lesson_id: str, agent: str | None, session: str | None, tenant: str | None, as_json: bool, **changes: Any
) -> None:
    """Run a lesson's check again, where it last passed. A failure contests the lesson."""
    _clean_up_on_termination()
    _report(_lessons(tenant, agent, session).recheck(lesson_id, **changes), as_json)


def _lessons(tenant: str | None, agent: str | None = None, session: str | None = None) -> Lessons:
    from qa_engine.operations import local_call

    return local_call(tenant).engine.lessons(agent=agent, session=session)


def _clean_up_on_termination() -> None:
    """The check has a session of its own, so it would outlive a signal that ended us at once."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _frame: sys.exit(128 + received))


def _report(result: AttemptResult, as_json: bool) -> None:
    outcome = result.outcome
    if as_json:
        print_json(result)
    else:
        for line in outcome.output.splitlines()[-_OUTPUT_LINES:]:
            say(f"│ {line}")
        how = f"in {outcome.duration_ms / 1000:.1f} s, isolation: {outcome.isolation}"
        if result.passed:
            say(f"Passed {how}.\nRecorded {result.id} in tenant {result.tenant}; it supports {result.lesson}.")
        elif result.inconclusive:
            say(f"The check failed for its environment {how}: {result.error}")
            say(f"Recorded {result.id} in tenant {result.tenant}. It counts neither for nor against the strategy.")
        else:
            say(f"Failed with exit code {result.exit_code} {how}: {result.error}")
            say(f"Recorded {result.id} and {result.failure} in tenant {result.tenant}.")
        if result.masked:
            say("A secret was masked, and is not stored.")
        if result.contested:
            say(f"This strategy passed before, so this is now contested: {', '.join(result.contested)}")
    if not result.passed:
        sys.exit(1)


def _story_lines(story: Story) -> list[str]:
    lines = [
        story.text,
        f"{story.status}, confidence {story.confidence:.2f}: {story.supporting} for, {story.contradicting} against",
        *(f"Task: {task}" for task in story.tasks),
        f"Problem: {story.problem}",
        f"Conditions: {', '.join(story.conditions)}",
    ]
    for number, step in enumerate(story.steps, 1):
        verdict = "passed" if step.passed else f"failed: {step.error}"
        notes = [
            "inconclusive" if step.inconclusive else step.role,
            *(["imported"] if step.outcome.imported else []),
            step.attempt,
        ]
        lines += ["", f"{number}. {step.at[:10]} {step.agent}: {step.strategy}  [{', '.join(notes)}]"]
        lines += [f"   $ {step.outcome.command}", f"   {verdict}"]
    proof = next((step for step in reversed(story.steps) if step.role == "supports" and step.diff), None)
    if proof:
        lines += ["", f"The change that passed, on commit {proof.commit or '(none yet)'}:", proof.diff.rstrip()]
    return lines
