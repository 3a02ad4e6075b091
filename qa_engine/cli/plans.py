"""qa plan."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click

from qa_engine.cli.memory import open_store, page_options, reader_options, report, shown, writer_options
from qa_engine.errors import InputError

if TYPE_CHECKING:
    from qa_engine.memory.results import Plan


@click.group()
def plan() -> None:
    """Write a plan of steps, and work through it."""


@plan.command()
@click.argument("goal")
@click.option("--step", "steps", multiple=True, required=True, metavar="TEXT", help="A step. Repeat it, in order.")
@click.option(
    "--after",
    multiple=True,
    metavar="N:M,…",
    help="Step N follows steps M,… instead of the one before it; '2:' lets step 2 start at once. Repeatable.",
)
@writer_options
def create(goal: str, steps: tuple[str, ...], after: tuple[str, ...], as_json: bool, **who: Any) -> None:
    """Write a plan. Each step follows the one before it, unless --after says otherwise."""
    order: dict[int, list[int]] = {}
    for rule in after:
        if not re.fullmatch(r"[0-9]{1,9}:([0-9]{1,9}(,[0-9]{1,9})*)?", rule.replace(" ", "")):
            raise InputError(f"--after: expected step numbers such as 3:1,2, not {rule!r}")
        step, *earlier = map(int, re.findall("[0-9]+", rule.replace(" ", "")))
        order.setdefault(step, []).extend(earlier)
    made = open_store(**who).plans.create(goal, steps, after=order)
    report(made, as_json, plan_lines(made))


@plan.command()
@click.argument("plan_id", metavar="ID")
@reader_options
def show(plan_id: str, tenant: str | None, as_json: bool) -> None:
    """Show a plan, with the steps that are done, ready and blocked."""
    found = open_store(tenant).plans.get(plan_id)
    report(found, as_json, plan_lines(found))


@plan.command("list")
@page_options
@reader_options
def list_plans(limit: int, offset: int, tenant: str | None, as_json: bool) -> None:
    """List plans, newest first."""
    page = open_store(tenant).plans.list(limit=limit, offset=offset)
    lines = [plan_lines(each)[0] for each in page.plans]
    report(page, as_json, [*lines, shown(len(lines), page.total, "plans")])


@plan.command()
@click.argument("step_id", metavar="STEP_ID")
@click.option("--result", help="What came of it.")
@writer_options
def complete(step_id: str, result: str | None, as_json: bool, **who: Any) -> None:
    """Mark a ready step as done, and show what is ready next."""
    updated = open_store(**who).plans.complete(step_id, result)
    report(updated, as_json, plan_lines(updated))


def plan_lines(shown_plan: Plan) -> list[str]:
    lines = [f"{shown_plan.id}  {shown_plan.goal}  ({shown_plan.done} of {shown_plan.total} done)"]
    for step in shown_plan.steps:
        notes = [step.id]
        notes += [f"after {', '.join(map(str, step.after))}"] if step.status == "blocked" else []
        notes += [f"by {step.done_by}" + (f": {step.result}" if step.result else "")] if step.done_by else []
        lines.append(f"  {step.position}. [{step.status}] {step.text}  ({'; '.join(notes)})")
    return lines
