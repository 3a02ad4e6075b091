"""Times `qa import` on synthetic repositories, against `git log --name-only` and `qa load` of the same graph."""

import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click

from benchmark.command import run
from benchmark.load import timed_qa
from qa_engine.graph.database import Database
from qa_engine.graph.export import export_graph

TARGET = 3


def make_repository(path: Path, commits: int) -> None:
    """People, folders and files all grow with the number of commits, so the graph does too."""
    subprocess.run(["git", "init", "-q", "-b", "main", str(path)], check=True)
    with tempfile.TemporaryFile() as stream:
        stream.writelines(piece.encode() for piece in _history(commits))
        stream.seek(0)
        subprocess.run(["git", "-C", str(path), "fast-import", "--quiet"], stdin=stream, check=True)
    subprocess.run(["git", "-C", str(path), "reset", "-q", "--hard"], check=True)


def _history(commits: int) -> Iterator[str]:
    chance = random.Random(1)
    people, folders = max(commits // 100, 2), max(commits // 200, 2)

    def data(text: str) -> str:
        return f"data {len(text)}\n{text}\n"

    def signature(person: int) -> str:
        return f"Synthetic Person{person} <person{person}@example.com>"

    for number in range(commits):
        # A few people make most commits, mostly in a few folders of their own.
        person = int(people * chance.random() ** 2)
        folder = (person + int(chance.expovariate(0.5))) % folders
        message = f"Synthetic change {number}\n"
        if chance.random() < 0.1:
            message += f"\nCo-authored-by: {signature((person + 1) % people)}\n"
        yield f"commit refs/heads/main\ncommitter {signature(person)} {1_500_000_000 + number * 600} +0000\n"
        yield data(message)
        for _ in range(chance.randint(1, 5)):
            file = chance.randrange(60)
            name = f"part{file % 6}/file{file}.go" if file > 1 else f"notes{file}.md"
            yield f"M 644 inline area{folder // 25}/service{folder}/{name}\n"
            yield data(f"# Notes {file} on service{folder}\n\nVersion {number}\n")


def _time_git_log(repository: Path) -> float:
    started = time.perf_counter()
    subprocess.run(["git", "-C", str(repository), "log", "--name-only"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def _round(database: Database, repository: Path, file: Path) -> tuple[float, ...]:
    """The seconds for git log, a first import, an unchanged one and a load, and the first import's memory."""
    for tenant in ("imported", "loaded"):
        database.handle(tenant).graph.delete()
    log = _time_git_log(repository)
    seconds, memory = timed_qa(database, "import", str(repository), "--tenant", "imported")
    again, _ = timed_qa(database, "import", str(repository), "--tenant", "imported")
    with file.open("wb") as stream:
        export_graph(database.tenant("imported"), stream)
    load, _ = timed_qa(database, "load", str(file), "--tenant", "loaded")
    return log, seconds, again, load, memory


@click.command(help=__doc__)
@click.option(
    "--commits", "sizes", type=click.IntRange(100), multiple=True, default=(20_000, 200_000), show_default=True
)
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True, help="The fastest of these counts.")
def main(sizes: tuple[int, ...], runs: int) -> None:
    costs = []
    for commits in sizes:
        with tempfile.TemporaryDirectory(prefix="qa-benchmark-") as folder:
            database, repository, file = Database(home=folder), Path(folder, "synthetic"), Path(folder, "graph.jsonl")
            make_repository(repository, commits)
            try:
                database.ping()
                rounds = [_round(database, repository, file) for _ in range(runs)]
                log, seconds, again, load, memory = map(min, zip(*rounds, strict=True))
                nodes, edges = database.tenant("imported").size()
            finally:
                database.stop()
        costs.append((seconds, memory))
        click.echo(
            f"{commits:,} commits (synthetic; {nodes:,} nodes, {edges:,} edges): qa import {seconds:.1f} s and "
            f"{memory:.0f} MB, unchanged {again:.1f} s; git log {log:.1f} s, qa load {load:.1f} s. Less the load, "
            f"the import takes {(seconds - load) / log:.2f} times git log (target {TARGET})"
        )
    if len(sizes) > 1:
        times, memories = (last / first for first, last in zip(costs[0], costs[-1], strict=True))
        click.echo(
            f"{sizes[-1] / sizes[0]:.0f} times the commits: {times:.1f} times the time, {memories:.1f} the memory"
        )


if __name__ == "__main__":
    run(main, "benchmark.imports")
