"""kill -9 of the database or of its writer at random points, and what must hold afterwards.

Each round starts a writer that repeats one kind of work and says what it has finished, and kills it or the database.
Then the database must start and hold every acknowledged write; expertise and the search index must agree with the
graph; and the work that was cut off must be invisible, or complete when it is run again.
"""

import multiprocessing
import os
import random
import signal
import time
from collections import Counter
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

import click

from benchmark import crash_work
from benchmark.command import run
from benchmark.crash_work import KINDS, MOST_STEPS, check_expertise, check_search, make_checkout, require
from benchmark.sandbox import private_engine
from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.graph.database import Database
from qa_engine.graph.server.connection import ServerError

VICTIMS = ("database", "writer")
FAILING_WRITE = "UNWIND [1, 2, 3] AS v CREATE (:_Failed {v: v}) WITH count(*) AS c RETURN 1 / (c - c)"
# The kill comes within this many times the length of the first step, so that a busy machine meets the same moments.
LATEST_MOMENT = 1.3
_PATIENCE_SECONDS = 600


def crash_once(database: Database, kind: str, victim: str, moment: float) -> int:
    """One round, on a database of the caller's own. Returns the number of acknowledged steps."""
    server = database.status()["pid"]
    if kind == "syncs" and not (database.home / "checkout").exists():
        make_checkout(database.home / "checkout")
    acknowledged = _kill_during(database.home, kind, moment, server if victim == "database" else None)
    work = KINDS[kind](database, kind)
    check_expertise(work.tenant)
    stored = work.stored()
    check_search(work.tenant, stored, acknowledged)
    database.stop()
    require(work.stored() == stored, "the log replays to another graph")
    work.check(stored, acknowledged)
    database.delete_tenant(kind)
    return acknowledged


def _kill_during(home: Path, kind: str, moment: float, server: int | None) -> int:
    context = multiprocessing.get_context("forkserver")  # Its children start with everything imported.
    context.set_forkserver_preload([crash_work.__name__, __name__])
    heard, told = context.Pipe(duplex=False)
    writer = context.Process(target=_write_until_killed, args=(home, kind, told), daemon=True)
    with heard:
        with told:
            writer.start()
        try:
            require(heard.poll(_PATIENCE_SECONDS), "the writer did not finish its first step")
            time.sleep(moment * heard.recv())
            require(writer.exitcode in (None, 0), "the writer failed before anything was killed")
            if server is not None:
                os.kill(server, signal.SIGKILL)
                time.sleep(0.05)  # The writer meets the failure, or starts the database again.
        finally:
            writer.kill()
            writer.join()
        acknowledged = 1
        with suppress(EOFError):
            while heard.recv():
                acknowledged += 1
    return acknowledged


def _write_until_killed(home: Path, kind: str, told: Connection) -> None:
    """Tells how long each step took. A write that fails comes between steps, as that is what endangers the log."""
    work = KINDS[kind](Database(home=home), kind)
    with suppress(DatabaseUnavailableError):
        for number in range(1, MOST_STEPS):
            started = time.monotonic()
            work.step(number)
            told.send(time.monotonic() - started)
            with suppress(ServerError):
                work.tenant.write(FAILING_WRITE)


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1, 10_000), default=100, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--kind", "kinds", type=click.Choice(list(KINDS)), multiple=True, help="Default: all of them in turn.")
def main(rounds: int, seed: int, kinds: tuple[str, ...]) -> None:
    cases = [(kind, victim) for victim in VICTIMS for kind in kinds or KINDS]
    dice, kills, steps = random.Random(seed), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    with private_engine() as engine:
        for number in range(1, rounds + 1):
            kind, victim = case = cases[number % len(cases)]
            try:
                steps[case] += crash_once(engine.database, kind, victim, dice.uniform(0, LATEST_MOMENT))
            except QAError as error:
                raise QAError(f"round {number}, killing the {victim} during {kind}: {error}") from error
            kills[case] += 1
            if number % 50 == 0:
                click.echo(f"{number} kills", err=True)
    for (kind, victim), count in sorted(kills.items()):
        click.echo(f"{kind:<10} {count:>3} kills of the {victim:<8}  {steps[kind, victim]:>5} acknowledged steps")
    click.echo(f"{rounds} kills: nothing acknowledged was lost, the database always started, derived data was right")


if __name__ == "__main__":
    run(main, "benchmark.crashes")
