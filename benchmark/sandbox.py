"""A database of the benchmark's own, so that a run neither sees nor touches the user's tenants."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from qa_engine import Engine
from qa_engine.errors import QAError
from qa_engine.graph.files.graph_file import read_graph_file
from qa_engine.graph.files.loading import load_file, load_records
from qa_engine.graph.records import Record
from qa_engine.schema import Schema, read_schema
from qa_engine.synthetic_company import generate


@contextmanager
def private_engine(kept: Path | None = None) -> Iterator[Engine]:
    """A `kept` folder outlives the run, so that the next need not load its graphs again."""
    with tempfile.TemporaryDirectory(prefix="qa-benchmark-") as home:
        engine = Engine(home=kept or Path(home))
        try:
            yield engine
        finally:
            engine.database.stop()


@contextmanager
def http_server(home: Path) -> Iterator[tuple[int, int]]:
    """Yields the process id and port of `qa serve`. It runs as in production, but for a higher rate limit."""
    command = [sys.executable, "-m", "qa_engine", "serve", "--port", "0", "--rate-limit", "1000000"]
    environment = os.environ | {"QA_HOME": str(home)}
    with (
        (home / "serve.log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log) as server,
    ):
        try:
            announcement = server.stdout.readline() if server.stdout else b""
            if not announcement:
                raise QAError(f"The server did not start: {(home / 'serve.log').read_text()}")
            yield server.pid, int(announcement.rpartition(b":")[2])
        finally:
            server.terminate()


def load_company(engine: Engine, seed: int, scale: int = 1, schema: Path | None = None) -> str:
    """Returns the tenant's name."""
    tenant, parsed = f"seed{seed}-scale{scale}", _schema(schema)
    if schema is None and tenant in engine.database.tenant_names():
        return tenant
    load_records(engine.database, generate(seed, scale), tenant=tenant, schema=parsed, replace=True, synthetic=True)
    return tenant


def load_graph(engine: Engine, graph: Path, schema: Path | None = None) -> str:
    """Returns the tenant's name."""
    return load_file(engine.database, graph, tenant="file", schema=_schema(schema), replace=True).tenant


def records_of(graph: Path) -> Iterable[Record]:
    return (record for _, record in read_graph_file(graph))


def _schema(path: Path | None) -> Schema | None:
    return read_schema(path) if path else None
