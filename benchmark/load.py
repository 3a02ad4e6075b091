"""`qa load` as a whole process, against bare batched UNWIND and MERGE of the same rows on the same server."""

import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import click
from falkordb import FalkorDB

from benchmark.command import run
from qa_engine.errors import QAError
from qa_engine.graph.database import Database
from qa_engine.graph.files.graph_file import encode_record
from qa_engine.graph.records import Node
from qa_engine.graph.server.graph import batches
from qa_engine.synthetic_company import generate

TARGET = 2.5
BARE_BATCH = 5000


def bare_load(database: Database, scale: int) -> float:
    """Seconds to send rows that are already in memory: no parsing, checks, name indexes, expertise or snapshot."""
    nodes: dict[str, list[Any]] = defaultdict(list)
    edges: dict[str, list[Any]] = defaultdict(list)
    for record in generate(1, scale):
        if isinstance(record, Node):
            nodes[record.labels[0]].append({"id": record.id, "p": record.properties})
        else:
            edges[record.type].append({"a": record.start, "b": record.end, "p": record.properties})
    client = FalkorDB(unix_socket_path=database.connection.address, socket_timeout=600)
    graph = client.select_graph("bare")
    graph.query("CREATE INDEX FOR (n:Entity) ON (n.id)")
    database.connection.rewrite_log()
    started = time.perf_counter()
    for label, rows in nodes.items():
        for batch in batches(rows, BARE_BATCH):
            graph.query(f"UNWIND $rows AS r MERGE (n:Entity:{label} {{id: r.id}}) SET n += r.p", {"rows": batch})
    for kind, rows in edges.items():
        for batch in batches(rows, BARE_BATCH):
            graph.query(
                "UNWIND $rows AS r MATCH (a:Entity {id: r.a}) WITH a, r MATCH (b:Entity {id: r.b}) "
                f"MERGE (a)-[e:{kind}]->(b) SET e += r.p",
                {"rows": batch},
            )
    seconds = time.perf_counter() - started
    graph.delete()
    database.connection.rewrite_log()
    return seconds


def timed_qa(database: Database, *arguments: str) -> tuple[float, float]:
    """The seconds that the command took, and its peak memory in MB."""
    environment = {**os.environ, "QA_HOME": str(database.home), "FALKORDB_URL": ""}
    # The peak is inherited across fork, so it is taken in a small parent rather than in this process.
    measuring = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", measuring, sys.executable, "-m", "qa_engine", *arguments]
    started = time.perf_counter()
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        raise QAError(f"qa {arguments[0]} failed: {result.stderr}")
    return time.perf_counter() - started, int(result.stdout) / (2**20 if sys.platform == "darwin" else 2**10)


@click.command(help=__doc__)
@click.option("--scale", "scales", type=click.IntRange(1, 1000), multiple=True, default=(100, 1000), show_default=True)
@click.option("--all", "everything", is_flag=True, help="Also time loading the file again, an export and a restart.")
def main(scales: tuple[int, ...], everything: bool) -> None:
    per_row = []
    for scale in scales:
        with tempfile.TemporaryDirectory(prefix="qa-benchmark-") as folder:
            database, file = Database(home=folder), Path(folder, "graph.jsonl")
            with file.open("wb") as stream:
                rows = sum(bool(stream.write(encode_record(record, synthetic=True))) for record in generate(1, scale))
            try:
                database.ping()
                bare = bare_load(database, scale)
                seconds, memory = timed_qa(database, "load", str(file), "--tenant", "load")
                per_row.append(seconds / rows)
                click.echo(
                    f"scale {scale} (synthetic, {rows:,} lines): qa load {seconds:.1f} s and {memory:.0f} MB, "
                    f"bare {bare:.1f} s: {seconds / bare:.2f} times (target {TARGET})"
                )
                if everything:
                    _time_the_rest(database, file)
            finally:
                database.stop()
    if len(scales) > 1:
        click.echo(f"time a line at scale {scales[-1]}: {per_row[-1] / per_row[0]:.2f} times that at scale {scales[0]}")


def _time_the_rest(database: Database, file: Path) -> None:
    for name, *arguments in (("loading it again", "load", str(file)), ("export", "export")):
        seconds, memory = timed_qa(database, *arguments, "--tenant", "load")
        click.echo(f"  {name}: {seconds:.1f} s and {memory:.0f} MB")
    database.stop()
    click.echo(f"  restart: {timed_qa(database, 'status')[0]:.1f} s")


if __name__ == "__main__":
    run(main, "benchmark.load")
