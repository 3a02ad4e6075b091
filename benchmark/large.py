"""`python -m benchmark.large`: questions about a whole label, against hand-written Cypher and a one-hop question."""

import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

import click

from benchmark import command
from benchmark.processes import ProcessorClock
from benchmark.sandbox import load_company, private_engine
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.errors import QAError

ONE_HOP = "Who owns Atlas?"
LIST_TARGET, CYPHER_TARGET, MEGABYTES_TARGET = 25, 3, 200
_LEAST_SECONDS = 0.1
_SAMPLE = "RETURN n._id, n.name LIMIT 50"


class Case(NamedTuple):
    """`bare` gives the figure alone. `sample` adds what an answer also owes: 50 of what was counted."""

    question: str
    bare: str
    sample: tuple[str, ...] = ()


def _count(question: str, match: str) -> Case:
    return Case(question, f"{match} RETURN count(n)", (f"{match} {_SAMPLE}",))


def _most(question: str, match: str, value: str, top: str = "max") -> Case:
    ties = f"WITH collect([n._id, v]) AS rows, {top}(v) AS m UNWIND rows AS r WITH r, m WHERE r[1] = m RETURN r[0], m"
    return Case(question, f"{match} WITH n, {value} AS v {ties}")


CASES = (
    _count("How many tickets are there?", "MATCH (n:Ticket)"),
    _count("How many open tickets are there?", "MATCH (n:Ticket) WHERE n.status <> 'resolved'"),
    _count("How many tickets have no assignee?", "MATCH (n:Ticket) WHERE outdegree(n, 'ASSIGNED_TO') = 0"),
    _count("How many people resolved a ticket?", "MATCH (n:Person)<-[:RESOLVED_BY]-() WITH DISTINCT n"),
    Case(
        "How many tickets are there by priority?",
        "MATCH (n:Ticket) RETURN n.priority, count(n)",
        tuple(f"MATCH (n:Ticket {{priority: '{x}'}}) {_SAMPLE}" for x in ("low", "medium", "high", "critical")),
    ),
    Case(
        "How many tickets does each project have?",
        "MATCH (n:Project) WITH n, indegree(n, 'FOR_PROJECT') AS v RETURN n._id, v ORDER BY v DESC, n.name LIMIT 50",
        (
            "MATCH (n:Project) WITH n AS p ORDER BY indegree(p, 'FOR_PROJECT') DESC LIMIT 50 "
            "MATCH (p)<-[:FOR_PROJECT]-(t) RETURN p._id, t._id, t.name",
        ),
    ),
    _most("Who resolved the most tickets?", "MATCH (n:Person)", "indegree(n, 'RESOLVED_BY')"),
    _most(
        "Which project has the most open tickets?",
        "MATCH (n:Project) WITH n MATCH (n)<-[:FOR_PROJECT]-(t) WHERE t.status <> 'resolved'",
        "count(t)",
    ),
    Case(
        "What is the oldest ticket in each project?",
        "MATCH (p:Project) WITH p MATCH (p)<-[:FOR_PROJECT]-(t) WITH p, collect(t) AS all, min(t.created) AS first "
        "UNWIND all AS n WITH n, first WHERE n.created = first "
        "RETURN DISTINCT n._id, n.name ORDER BY toLower(n.name) LIMIT 50",
    ),
    _most("Which team has the most members?", "MATCH (n:Team)", "indegree(n, 'MEMBER_OF')"),
    _most("What is the oldest ticket?", "MATCH (n:Ticket)", "n.created", "min"),
    _most("Who has the most people under them?", "MATCH (n:Person)<-[:REPORTS_TO*]-(p)", "count(DISTINCT p)"),
)


class Clock:
    def __init__(self, engine: Engine) -> None:
        self.now = ProcessorClock(engine.database)

    def seconds(self, work: Callable[[], Any], rounds: int = 3, repeats: int = 1) -> float:
        work()
        taken: list[float] = []
        # What takes a millisecond needs more rounds for a steady median.
        while len(taken) < rounds or repeats * sum(taken) < _LEAST_SECONDS:
            started = self.now()
            for _ in range(repeats):
                work()
            taken.append((self.now() - started) / repeats)
        return median(taken)


def _ask(engine: Engine, tenant: str, question: str, limit: int = 50) -> None:
    answer = engine.ask(question, tenant=tenant, limit=limit)
    if answer.status != "answered":
        raise QAError(f"{question} {answer.text}")
    answer.to_json()


def _megabytes_of_a_worker(engine: Engine, tenant: str) -> float:
    """The peak of a new process that answers every case, as Linux reports it."""
    program = "import sys, qa_engine.http.app, qa_engine\nengine = qa_engine.Engine(sys.argv[2], home=sys.argv[1])\n"
    program += "for question in sys.argv[3:]: engine.ask(question).to_json()\n"
    program += "print(next(x.split()[1] for x in open('/proc/self/status') if x.startswith('VmHWM')))"
    arguments = [str(engine.database.home), tenant, *(case.question for case in CASES)]
    return int(subprocess.check_output([sys.executable, "-c", program, *arguments])) / 1024


@click.command(help=__doc__)
@click.option("--scale", type=click.IntRange(1, 1000), default=1000, show_default=True, help="For the counts.")
@click.option("--list-scale", type=click.IntRange(1, 1000), default=300, show_default=True, help="For the list.")
@command.keep_option
def main(scale: int, list_scale: int, keep: Path | None) -> None:
    with private_engine(keep) as engine:
        clock, tenant = Clock(engine), load_company(engine, 1, list_scale)
        one = clock.seconds(partial(_ask, engine, tenant, ONE_HOP), repeats=50)
        listed = clock.seconds(partial(_ask, engine, tenant, "List all tickets", 10), repeats=5)
        say(f"Processor time of the engine and the server. At scale {list_scale}, one hop takes {1000 * one:.2f} ms.")
        say(f"List all tickets, limit 10: {listed / one:.1f} times that (target: at most {LIST_TARGET})")
        tenant = load_company(engine, 1, scale)
        read = partial(engine.database.tenant(tenant).read, timeout=60)
        say(f"At scale {scale}: ms; times Cypher with a sample (target: at most {CYPHER_TARGET}); and without")
        for case in CASES:
            ours = clock.seconds(partial(_ask, engine, tenant, case.question))
            bare = clock.seconds(partial(read, case.bare))
            whole = bare + sum(clock.seconds(partial(read, statement)) for statement in case.sample)
            say(f"  {case.question:44}{1000 * ours:7.1f}{ours / whole:7.1f}{ours / bare:7.1f}")
        peak = _megabytes_of_a_worker(engine, tenant)
        say(f"A process that answers them all peaks at {peak:.0f} MB (target: at most {MEGABYTES_TARGET})")


if __name__ == "__main__":
    command.run(main, "benchmark.large")
