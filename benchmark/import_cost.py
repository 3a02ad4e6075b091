"""Imports three rows into a small tenant and into a large one, and compares what that costs.

Each import is a whole process. The tenants hold synthetic people and tickets, and were made by imports themselves.
"""

import sys
import tempfile
from pathlib import Path

import click

from benchmark.command import run
from benchmark.processes import Cost, cost_of
from qa_engine.graph.database import Database

TARGET = 2  # times the cost in the small tenant
SMALL = 60  # nodes
_QA = (sys.executable, "-m", "qa_engine", "import")


def _fill(database: Database, folder: Path, nodes: int) -> str:
    """Returns the tenant's name."""
    people, tickets = range(nodes // 3), range(nodes - nodes // 3)
    staff = [f"Person{n} Family{n},p{n}@example.com,Team {n // 50},Person{n // 8} Family{n // 8}" for n in people]
    jobs = [f"OPS-{n},Job {n} on the tool{n % 500},Done,p{n % len(people)}@example.com" for n in tickets]
    folder.mkdir()
    (folder / "people.csv").write_text("\n".join(["Name,Email,Team,Manager", *staff, ""]))
    (folder / "jira.csv").write_text("\n".join(["Issue key,Summary,Status,Assignee", *jobs, ""]))
    cost_of(database, *_QA, str(folder), "--tenant", folder.name)
    return folder.name


def _three_rows(database: Database, folder: Path, tenant: str, turn: int) -> Cost:
    """New people, in a team that is there, with a manager who is there and a topic that all texts are searched for."""
    rows = [f"New{turn} Hire{n},new{turn}-{n}@example.com,Team 0,Person1 Family1,skill{turn}" for n in range(3)]
    path = folder / f"hires{turn}.csv"
    path.write_text("\n".join(["Name,Email,Team,Manager,Skills", *rows, ""]))
    return cost_of(database, *_QA, str(path), "--tenant", tenant)


@click.command(help=__doc__)
@click.option("--nodes", type=click.IntRange(SMALL + 1), default=60_000, show_default=True, help="The large tenant's.")
@click.option("--runs", type=click.IntRange(1), default=3, show_default=True, help="The cheapest of these counts.")
def main(nodes: int, runs: int) -> None:
    with tempfile.TemporaryDirectory(prefix="qa-benchmark-") as name:
        folder = Path(name)
        database = Database(home=folder / "home")
        try:
            tenants = [_fill(database, folder / f"nodes{size}", size) for size in (SMALL, nodes)]
            turns = [[_three_rows(database, folder, tenant, turn) for tenant in tenants] for turn in range(runs)]
            sizes = [database.tenant(tenant).size()[0] for tenant in tenants]
        finally:
            database.stop()
    small, large = (Cost(*map(min, zip(*costs, strict=True))) for costs in zip(*turns, strict=True))
    for size, cost in zip(sizes, (small, large), strict=True):
        click.echo(
            f"Into {size:,} nodes: {cost.cpu:.2f} s of CPU with the database's, {cost.memory:.0f} MB at the peak"
        )
    click.echo(
        f"{large.cpu / small.cpu:.2f} times the CPU and {large.memory / small.memory:.2f} times the memory "
        f"(target {TARGET})"
    )


if __name__ == "__main__":
    run(main, "benchmark.import_cost")
