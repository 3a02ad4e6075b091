"""HTTP under load: 64 clients while another process writes, against the in-process rate, and the server's memory."""

import asyncio
import itertools
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import click
import uvloop

from benchmark.command import run
from benchmark.generated import generate_questions
from benchmark.question_sets import TODAY
from benchmark.sandbox import http_server, load_company, private_engine
from benchmark.truth import Truth
from qa_engine import Engine
from qa_engine.errors import QAError
from qa_engine.graph.state.tokens import Tokens
from qa_engine.synthetic_company import generate

CLIENTS = 64
WRITES_A_SECOND = 20
SEED = 1
LEAST_RATIO = 0.6
MOST_MEGABYTES = 200


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: int = 0


@click.command(help=__doc__)
@click.option("--scale", type=click.IntRange(1, 1000), default=1, show_default=True)
@click.option("--rounds", type=click.IntRange(1, 50), default=5, show_default=True, help="Each side runs in each.")
def main(scale: int, rounds: int) -> None:
    generated = generate_questions(Truth(generate(SEED, scale)), SEED, rounds=20)
    questions = [question.question for question in generated if question.anchors]
    with private_engine() as engine:
        tenant = load_company(engine, SEED, scale)
        token = Tokens(engine.database).create(tenant)
        requests = [_request(question, token) for question in questions]
        with http_server(engine.database.home) as (pid, port), _writer(engine.database.home, tenant) as writes:
            tally = Tally()
            direct, served = [], []
            for _ in range(rounds + 1):
                direct.append(_in_process_rate(engine, tenant, questions))
                served.append(uvloop.run(_http_rate(port, requests, tally)))
            _use_the_rest(port, token)
            megabytes = _peak_megabytes(pid)
    # The first round warms both sides up. Each ratio is of two neighbouring runs, so that drift cancels.
    ratio = statistics.median(http / own for http, own in zip(served[1:], direct[1:], strict=True))
    median, slowest = statistics.median(tally.seconds), statistics.quantiles(tally.seconds, n=20)[-1]
    click.echo(
        f"Synthetic company at scale {scale}; {len(questions)} distinct questions; {writes.value} writes meanwhile"
    )
    click.echo(f"in process   {statistics.median(direct[1:]):7.0f} questions/s")
    click.echo(f"{CLIENTS} clients   {statistics.median(served[1:]):7.0f} questions/s")
    click.echo(f"ratio        {ratio:7.0%}  (target: at least {LEAST_RATIO:.0%})")
    click.echo(f"latency      {median * 1000:7.0f} ms median, {slowest * 1000:.0f} ms at the 95th percentile")
    click.echo(f"errors       {tally.errors:7} of {len(tally.seconds):,}")
    click.echo(f"peak memory  {megabytes:7.0f} MB  (target: at most {MOST_MEGABYTES})")
    if tally.errors:
        raise QAError("Some requests failed.")


def _in_process_rate(engine: Engine, tenant: str, questions: list[str]) -> float:
    started = time.perf_counter()
    for question in questions:
        engine.ask(question, tenant=tenant, today=TODAY)
    return len(questions) / (time.perf_counter() - started)


def _request(question: str, token: str) -> bytes:
    body = json.dumps({"question": question, "today": TODAY.isoformat()})
    headers = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Type: application/json"
    return f"POST /api/ask HTTP/1.1\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


async def _http_rate(port: int, requests: list[bytes], tally: Tally) -> float:
    """The clients are bare sockets: they share the server's cores, and a full client costs more than an answer."""
    waiting = iter(requests)

    async def client() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in waiting:
            sent = time.perf_counter()
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            tally.seconds.append(time.perf_counter() - sent)
            tally.errors += not head.startswith(b"HTTP/1.1 200")
        writer.close()

    started = time.perf_counter()
    async with asyncio.timeout(600):
        await asyncio.gather(*(client() for _ in range(CLIENTS)))
    return len(requests) / (time.perf_counter() - started)


@contextmanager
def _writer(home: Path, tenant: str) -> Iterator["Synchronized[int]"]:
    context = multiprocessing.get_context("spawn")
    written: Synchronized[int] = context.Value("i", 0)
    process = context.Process(target=_write_steadily, args=(home, tenant, written), daemon=True)
    process.start()
    try:
        yield written
        if not process.is_alive():
            raise QAError("The writing process failed.")
    finally:
        process.terminate()
        process.join()


def _write_steadily(home: Path, tenant: str, written: "Synchronized[int]") -> None:
    memory = Engine(home=home).memory(tenant, agent="benchmark")
    parent = os.getppid()
    for number in itertools.count(1):
        if os.getppid() != parent:
            return
        due = time.monotonic() + 1 / WRITES_A_SECOND
        memory.remember(f"Atlas passed synthetic rehearsal {number}")
        written.get_obj().value = number
        time.sleep(max(0, due - time.monotonic()))


def _use_the_rest(port: int, token: str) -> None:
    """So that the peak includes what is loaded on first use."""
    headers = {
        "Authorization": f"Bearer {token}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }
    list_tools = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/list"}).encode()
    gets = ["/api/examples", "/api/complete?q=who+owns+A", "/api/recall?q=rehearsal", "/openapi.json"]
    for path, body in [("/mcp", list_tools), *((path, None) for path in gets)]:
        build_opener(ProxyHandler({})).open(
            Request(f"http://127.0.0.1:{port}{path}", body, headers), timeout=60
        ).close()


def _peak_megabytes(pid: int) -> float:
    if sys.platform == "linux":
        kibibytes = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    else:  # Elsewhere only the present size is known.
        kibibytes = subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)], text=True)
    return int(kibibytes) * 1024 / 1e6


if __name__ == "__main__":
    run(main, "benchmark.serving")
