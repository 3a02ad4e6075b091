"""Times `qa import` against `git log --name-only`, and `qa sync` of one new commit against the import.

Each is a whole process. Without CHECKOUT, synthetic repositories of two sizes show how the cost grows.
"""

import random
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click

from benchmark.command import run
from benchmark.processes import Cost, cost_of
from qa_engine.graph.database import Database

IMPORT_TARGET = 15  # times git log
SYNC_TARGET = 0.2  # of the import
TENANT = "imported"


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


def _round(database: Database, repository: Path) -> tuple[Cost, Cost, Cost]:
    """git log, a first import, and a sync after a commit that edits a tracked page."""
    git, qa = ("git", "-C", str(repository)), (sys.executable, "-m", "qa_engine")
    database.handle(TENANT).graph.delete()
    log = cost_of(database, *git, "log", "--name-only")
    first = cost_of(database, *qa, "import", str(repository), "--tenant", TENANT)
    with (repository / "README.md").open("a") as page:
        page.write("One more line.\n")
    subprocess.run([*git, "add", "README.md"], check=True)
    signed = ("-c", "user.name=Synthetic Person", "-c", "user.email=person@example.com", "-c", "commit.gpgSign=false")
    subprocess.run([*git, *signed, "commit", "-q", "--no-verify", "-m", "Synthetic change"], check=True)
    return log, first, cost_of(database, *qa, "sync", "--tenant", TENANT)


def _measure(name: str, repository: Path, runs: int) -> Cost:
    database = Database(home=repository.parent)
    try:
        database.ping()
        rounds = [_round(database, repository) for _ in range(runs)]
        nodes, edges = database.tenant(TENANT).size()
    finally:
        database.stop()
    log, first, sync = (Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True))
    click.echo(f"{name}: {nodes:,} nodes, {edges:,} edges; the import's peak memory is {first.memory:.0f} MB")
    for clock, (logged, imported, synced) in zip(("wall", "CPU"), zip(log, first, sync, strict=True), strict=False):
        click.echo(
            f"  {clock}: git log {logged:.2f} s; import {imported:.1f} s, {imported / logged:.1f} times that "
            f"(target {IMPORT_TARGET}); sync {synced:.1f} s, {synced / imported:.2f} of that (target {SYNC_TARGET})"
        )
    return first


def _copy(checkout: Path, copy: Path) -> None:
    """The new commits are made in a clone, so the checkout stays as it is."""
    subprocess.run(["git", "clone", "-q", "--shared", str(checkout), str(copy)], check=True)
    found = subprocess.run(
        ["git", "-C", str(checkout), "remote", "get-url", "origin"], capture_output=True, check=False
    )
    if remote := found.stdout.decode().strip():
        subprocess.run(["git", "-C", str(copy), "remote", "set-url", "origin", remote], check=True)


@click.command(help=__doc__)
@click.argument(
    "checkout", required=False, type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
)
@click.option(
    "--commits", "sizes", type=click.IntRange(100), multiple=True, default=(20_000, 200_000), show_default=True
)
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True, help="The fastest of these counts.")
def main(checkout: Path | None, sizes: tuple[int, ...], runs: int) -> None:
    costs = []
    for commits in (0,) if checkout else sizes:
        with tempfile.TemporaryDirectory(prefix="qa-benchmark-") as folder:
            repository = Path(folder, "repository")
            if checkout:
                _copy(checkout, repository)
            else:
                make_repository(repository, commits)
            costs.append(_measure(checkout.name if checkout else f"{commits:,} synthetic commits", repository, runs))
    if len(costs) > 1:
        seconds, cpu, memory = (last / first for first, last in zip(costs[0], costs[-1], strict=True))
        click.echo(
            f"{sizes[-1] / sizes[0]:.0f} times the commits: {seconds:.1f} times the time, {cpu:.1f} the CPU and "
            f"{memory:.1f} the memory"
        )


if __name__ == "__main__":
    run(main, "benchmark.imports")
