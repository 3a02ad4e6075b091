"""Whole processes with the database up: `qa ask` and `qa hook`, against `python -c "import falkordb"`."""

import json
import os
import resource
import statistics
import subprocess
import sys
from dataclasses import dataclass

import click

from benchmark.command import run
from benchmark.sandbox import load_company, private_engine
from qa_engine.errors import QAError

QA = [sys.executable, "-m", "qa_engine"]


@dataclass(frozen=True)
class Case:
    """`expected` must be in the output, so that a quick failure cannot pass for a quick answer."""

    name: str
    command: list[str]
    expected: str = ""
    stdin: str = ""
    target: float | None = None


def _hook(name: str, folder: str, expected: str, **event: str) -> Case:
    stdin = json.dumps({"session_id": "benchmark", "cwd": folder, **event})
    return Case(f"qa hook, {name}", [*QA, "hook"], expected, stdin, 2)


def _cases(folder: str) -> list[Case]:
    prompt = "Add a health route to the relayer, in whichever framework it uses"
    return [
        Case("import falkordb", [sys.executable, "-c", "import falkordb"]),
        Case("qa ask", [*QA, "ask", "Why did we adopt usage-based pricing for Atlas?"], "Dana Whitlock", target=1.1),
        Case("qa ask, a misspelt name", [*QA, "ask", "Which team is Dana Whitlokc on?"], "MEMBER_OF", target=1.1),
        _hook("session start", folder, "Hono", hook_event_name="SessionStart", source="startup"),
        _hook("prompt", folder, "Hono", hook_event_name="UserPromptSubmit", prompt=prompt),
    ]


@click.command(help=__doc__)
@click.option("--scale", type=click.IntRange(1, 1000), default=1, show_default=True)
@click.option("--rounds", type=click.IntRange(1, 200), default=15, show_default=True)
def main(scale: int, rounds: int) -> None:
    with private_engine() as engine:
        tenant = load_company(engine, 1, scale)
        engine.memory(tenant, agent="benchmark").remember("The relayer uses the Hono framework")
        home = str(engine.database.home)
        environment = os.environ | {"QA_HOME": home, "QA_TENANT": tenant}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        cases = _cases(home)
        # Cases take turns, so that drift hits them alike. The first round fills the caches on disk.
        timed = [[_seconds(case, environment, number) for case in cases] for number in range(rounds + 1)][1:]
    click.echo(f"Synthetic company at scale {scale}; processor time, medians of {rounds} runs")
    for column, case in enumerate(cases):
        milliseconds = statistics.median(row[column] for row in timed) * 1000
        ratio = statistics.median(row[column] / row[0] for row in timed)
        target = f"  (target: at most {case.target})" if case.target else ""
        click.echo(f"{case.name:26}{milliseconds:6.0f} ms {ratio:6.2f} times{target}")


def _children_seconds() -> float:
    """Processor time, which other work on the machine does not inflate. The database adds about a millisecond."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _seconds(case: Case, environment: dict[str, str], number: int) -> float:
    # A hook may skip what it has told a session already, so each run is a new session.
    stdin = case.stdin.replace('"benchmark"', f'"{case.name} {number}"')
    started = _children_seconds()
    result = subprocess.run(case.command, input=stdin, env=environment, capture_output=True, text=True)
    elapsed = _children_seconds() - started
    if result.returncode or case.expected not in result.stdout:
        raise QAError(f"{case.name} did not print {case.expected!r}: {result.stdout}{result.stderr}")
    return elapsed


if __name__ == "__main__":
    run(main, "benchmark.startup")
