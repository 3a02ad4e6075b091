"""`python -m benchmark.fairness`: how long a small tenant and /readyz wait while another keeps the server busy."""

import json
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from typing import NamedTuple

import click

from benchmark import command
from benchmark.sandbox import http_server, load_company, private_engine
from qa_engine.cli.common import say
from qa_engine.errors import QAError

TARGET = 100
SMALL = "Who owns Atlas?"
_PAUSE_SECONDS = 0.02


class Request(NamedTuple):
    path: str
    fields: dict[str, str] | None = None


def _asking(question: str) -> Request:
    return Request("/api/ask", {"question": question})


_HEAVY = _asking("Who has the most people under them?")
_NESTED = _asking("Who knows about the same topics as the people who resolved tickets?")
_TOO_WIDE = _asking("Who works on projects that depend on projects owned by teams with people who know about a topic?")
LOADS = {
    "eight that search a hierarchy": [_HEAVY] * 8,
    "eight nested questions": [_NESTED] * 8,
    "eight past the budget": [_TOO_WIDE] * 8,
    "eight that only strain the parser": [_asking("who" + " and" * 240)] * 8,
    "four slow reads and four writes": [_NESTED, Request("/api/remember", {"text": "Atlas passed a rehearsal"})] * 4,
}


def _send(connection: HTTPConnection, request: Request, tenant: str) -> tuple[int, float]:
    """The status, and the seconds that it took."""
    started = time.perf_counter()
    body = None if request.fields is None else json.dumps(request.fields | {"tenant": tenant})
    connection.request("POST" if body else "GET", request.path, body)
    with connection.getresponse() as response:
        response.read()
        return response.status, time.perf_counter() - started


def _wait(connection: HTTPConnection, request: Request, tenant: str) -> float:
    status, seconds = _send(connection, request, tenant)
    if status != 200:
        raise QAError(f"{request.path} answered {status}.")
    return seconds


def _alone(port: int, request: Request, tenant: str) -> tuple[int, float]:
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        return _send(connection, request, tenant)


def _beside(load: Sequence[Request], port: int, large: str, small: str) -> str:
    with closing(HTTPConnection("127.0.0.1", port, timeout=120)) as connection, ThreadPoolExecutor(len(load)) as pool:
        usual = median(_wait(connection, _asking(SMALL), small) for _ in range(100))
        heavy = [pool.submit(_alone, port, request, large) for request in load]
        waits: list[tuple[float, float]] = []
        while not waits or not all(future.done() for future in heavy):
            waits.append((_wait(connection, _asking(SMALL), small), _wait(connection, Request("/readyz"), small)))
            time.sleep(_PAUSE_SECONDS)
    worst, worst_probe = map(max, zip(*waits, strict=True))
    statuses, seconds = zip(*(future.result() for future in heavy), strict=True)
    ends = ", ".join(f"{count} × {status}" for status, count in sorted(Counter(statuses).items()))
    return (
        f"worst {1000 * worst:4.0f} ms of {len(waits)}, {worst / usual:3.0f} times the usual {1000 * usual:.1f} ms; "
        f"/readyz {1000 * worst_probe:.0f} ms; the load ended in {max(seconds):.1f} s ({ends})"
    )


@click.command(help=__doc__)
@click.option("--scale", type=click.IntRange(2, 1000), default=300, show_default=True, help="Of the busy tenant.")
@command.keep_option
def main(scale: int, keep: Path | None) -> None:
    with private_engine(keep) as engine:
        small, large = load_company(engine, 1), load_company(engine, 1, scale)
        with http_server(engine.database.home) as (_, port):
            _alone(port, _asking(SMALL), large)
            say(f"A small question, beside a tenant at scale {scale} (target: at most {TARGET} times)")
            for name, load in LOADS.items():
                say(f"  {name:34}{_beside(load, port, large, small)}")


if __name__ == "__main__":
    command.run(main, "benchmark.fairness")
