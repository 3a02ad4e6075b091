"""kill -9 of the database or of its writer at random points, and what must hold afterwards.

Each round starts a writer that repeats one kind of work and says what it has finished, and kills it or the database.
Then the database must start, hold every acknowledged write, and have the right expertise; and the work that was cut
off must be invisible, or complete when it is run again. The data is synthetic.
"""

import io
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import click

from benchmark.command import run
from benchmark.truth import Truth
from qa_engine.errors import DatabaseUnavailableError, QAError
from qa_engine.graph.database import Database, Tenant
from qa_engine.graph.files.export import export_graph
from qa_engine.graph.files.graph_file import encode_record, read_graph_file
from qa_engine.graph.files.loading import load_file
from qa_engine.graph.records import Edge, Node, Record
from qa_engine.graph.server.connection import ServerError
from qa_engine.importers.running import import_source
from qa_engine.memory import MemoryStore
from qa_engine.synthetic_company import generate

VICTIMS = ("database", "writer")
# A writer that nobody kills stops by itself.
WRITER_SECONDS = 20
LONGEST_DELAY = 2.5
FAILING_WRITE = "UNWIND [1, 2, 3] AS v CREATE (:_Failed {v: v}) WITH count(*) AS c RETURN 1 / (c - c)"


class LostDataError(QAError):
    pass


def require(condition: object, problem: str) -> None:
    if not condition:
        raise LostDataError(problem)


class Work:
    """Numbered steps on one tenant. A step that has returned is acknowledged."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self.name = database, name

    @property
    def tenant(self) -> Tenant:
        return self.database.tenant(self.name)

    def prepare(self) -> None:
        load_file(self.database, self.company_file(0), tenant=self.name, replace=True)

    def step(self, number: int) -> None:
        raise NotImplementedError

    def check(self, acknowledged: int) -> None:
        raise NotImplementedError

    def company_file(self, number: int) -> Path:
        """Big enough for several statements, and with ids of its own."""
        path = self.database.home / f"company-{number}.jsonl"
        if not path.exists():
            partial = path.with_suffix(".partial")
            partial.write_bytes(b"".join(map(encode_record, _renamed(generate(number + 1, 4), f"{number}/"))))
            partial.replace(path)
        return path

    def company(self, number: int) -> set[bytes]:
        return {encode_record(record) for _, record in read_graph_file(self.company_file(number))}

    def stored(self) -> set[bytes]:
        exported = io.BytesIO()
        export_graph(self.tenant, exported)
        return {line for line in exported.getvalue().splitlines(keepends=True) if b'"KNOWS_ABOUT"' not in line}


class Writes(Work):
    """Small writes that change expertise, and memories that supersede each other."""

    def prepare(self) -> None:
        nodes = [
            Node(f"{label}{n}", (label,), {"name": f"{label} {n}"}) for label in ("Person", "Topic") for n in (0, 1)
        ]
        self.database.tenant(self.name, create=True).apply(nodes)

    def records(self, number: int) -> tuple[list[Node], list[Edge]]:
        document = Node(f"doc{number}", ("Document",), {"name": f"Note {number}", "kind": f"kind{number % 7}"})
        edges = [
            Edge(f"Person{number % 2}", "AUTHORED", document.id),
            Edge(document.id, "ABOUT", f"Topic{number % 3 % 2}"),
        ]
        return [document], edges

    def step(self, number: int) -> None:
        self.tenant.apply(*self.records(number))
        MemoryStore(self.database, self.name).remember(f"The build number is {number}", key="build")

    def check(self, acknowledged: int) -> None:
        stored = self.stored()
        for number in range(1, acknowledged + 2):
            nodes, edges = self.records(number)
            records: list[Record] = [*nodes, *edges]
            found = [encode_record(record) in stored for record in records]
            require(all(found) or (number > acknowledged and not any(found)), f"write {number} is missing or in part")
        memories = dict(map(tuple, self.tenant.read("MATCH (m:Memory) RETURN m.name, m.status")))
        require(all(f"The build number is {n + 1}" in memories for n in range(acknowledged)), "a memory is missing")
        require(not memories or list(memories.values()).count("current") == 1, "not exactly one memory is current")


class Replaces(Work):
    def step(self, number: int) -> None:
        load_file(self.database, self.company_file(number), tenant=self.name, replace=True)

    def check(self, acknowledged: int) -> None:
        require(self.stored() in (self.company(acknowledged), self.company(acknowledged + 1)), "a replace is half done")


class Merges(Work):
    def step(self, number: int) -> None:
        load_file(self.database, self.company_file(number), tenant=self.name)

    def check(self, acknowledged: int) -> None:
        expected = set().union(*map(self.company, range(acknowledged + 1)))
        require(expected <= self.stored(), "an acknowledged load is missing")
        self.step(acknowledged + 1)
        require(self.stored() == expected | self.company(acknowledged + 1), "a load did not complete when run again")


class Imports(Work):
    """Each step is a sync that adds, changes and removes people."""

    def prepare(self) -> None:
        self.step(0)

    def teams(self, number: int) -> dict[str, str]:
        return {f"Person {n}": f"Team {(n + number) % 9}" for n in range(300 * number, 300 * number + 1200)}

    def step(self, number: int) -> None:
        path = self.database.home / "people.csv"
        path.write_text("name,team\n" + "".join(f"{name},{team}\n" for name, team in self.teams(number).items()))
        import_source(self.database, path, kind="csv", tenant=self.name)

    def check(self, acknowledged: int) -> None:
        kept = self.teams(acknowledged).keys() & self.teams(acknowledged + 1).keys()
        require(kept <= {name for [name] in self.tenant.read("MATCH (p:Person) RETURN p.name")}, "people are missing")
        self.step(acknowledged + 1)
        rows = self.tenant.read("MATCH (p:Person) OPTIONAL MATCH (p)-[:MEMBER_OF]->(t) RETURN p.name, t.name")
        expected = sorted(map(list, self.teams(acknowledged + 1).items()))
        require(sorted(rows, key=str) == sorted(expected, key=str), "an import did not complete when run again")


KINDS: dict[str, type[Work]] = {"writes": Writes, "replaces": Replaces, "merges": Merges, "imports": Imports}


def check_expertise(tenant: Tenant) -> None:
    tenant.info()  # As every question does.
    records = list(tenant.records())
    stored = {
        (edge.start, edge.end): (edge.properties["strength"], edge.properties["evidence_count"])
        for edge in records
        if isinstance(edge, Edge) and edge.type == "KNOWS_ABOUT"
    }
    expected = {pair: found for pair, found in Truth(records).expertise.items() if found[1]}
    require(stored.keys() == expected.keys(), "KNOWS_ABOUT joins the wrong people and topics")
    for pair, (strength, count) in stored.items():
        require(abs(strength - expected[pair][0]) < 1e-8 and count == expected[pair][1], f"KNOWS_ABOUT {pair} is wrong")


def crash_once(database: Database, kind: str, victim: str, delay: float) -> int:
    """One round, on a database of the caller's own. Returns the number of acknowledged steps."""
    work = KINDS[kind](database, kind)
    server = database.status()["pid"]
    work.prepare()
    command = [sys.executable, "-m", "benchmark.crashes", "--writer", kind, str(database.home)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=Path(__file__).parents[1]) as writer:
        try:
            require(writer.stdout and writer.stdout.readline(), "the writer did not start")
            time.sleep(delay)
            require(writer.poll() is None, "the writer failed before anything was killed")
            if victim == "database":
                os.kill(server, signal.SIGKILL)
                time.sleep(0.05)  # The writer meets the failure, or starts the database again.
        finally:
            writer.kill()
        acknowledged = len(writer.communicate()[0].split())
    check_expertise(work.tenant)
    work.check(acknowledged)
    check_expertise(work.tenant)
    before = work.stored()
    database.stop()
    require(work.stored() == before, "the log replays to another graph")
    database.delete_tenant(kind)
    return acknowledged


def _renamed(records: Iterator[Record], prefix: str) -> Iterator[Record]:
    for record in records:
        if isinstance(record, Node):
            yield replace(record, id=prefix + record.id)
        else:
            yield replace(record, start=prefix + record.start, end=prefix + record.end)


def _write_until_killed(work: Work) -> None:
    deadline = time.monotonic() + WRITER_SECONDS
    print("ready", flush=True)
    number = 0
    with suppress(DatabaseUnavailableError):
        while time.monotonic() < deadline:
            with suppress(ServerError):
                work.tenant.write(FAILING_WRITE)
            number += 1
            work.step(number)
            print(number, flush=True)


@click.command(help=__doc__)
@click.option("--rounds", type=click.IntRange(1, 10_000), default=100, show_default=True)
@click.option("--seed", type=int, default=1, show_default=True)
@click.option("--kind", "kinds", type=click.Choice(list(KINDS)), multiple=True, help="Default: all of them in turn.")
@click.option("--writer", nargs=2, hidden=True)
def main(rounds: int, seed: int, kinds: tuple[str, ...], writer: tuple[str, str] | None) -> None:
    if writer:
        _write_until_killed(KINDS[writer[0]](Database(home=writer[1]), writer[0]))
        return
    cases = [(kind, victim) for victim in VICTIMS for kind in kinds or KINDS]
    dice, kills, steps = random.Random(seed), Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    with tempfile.TemporaryDirectory(prefix="qa-benchmark-") as home:
        database = Database(home=home)
        try:
            for number in range(rounds):
                kind, victim = case = cases[number % len(cases)]
                try:
                    steps[case] += crash_once(database, kind, victim, dice.uniform(0, LONGEST_DELAY))
                except QAError as error:
                    raise QAError(f"round {number + 1}, killing the {victim} during {kind}: {error}") from error
                kills[case] += 1
        finally:
            database.stop()
    for (kind, victim), count in sorted(kills.items()):
        click.echo(f"{kind:<9} {count:>3} kills of the {victim:<8}  {steps[kind, victim]:>5} acknowledged steps")
    click.echo(f"{rounds} kills: nothing acknowledged was lost, the database always started, expertise was right")


if __name__ == "__main__":
    run(main, "benchmark.crashes")
