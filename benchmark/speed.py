"""`python -m benchmark.speed`: how long a question takes, in units of one bare query on the same server."""

import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from statistics import median

import click
import msgspec
from falkordb import FalkorDB

from benchmark import command
from benchmark.accuracy import percentile, warm_up
from benchmark.generated import generate_questions
from benchmark.processes import ProcessorClock
from benchmark.question_sets import TODAY, Question
from benchmark.sandbox import load_company, load_graph, private_engine
from benchmark.truth import Truth
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, Node, Record
from qa_engine.graph.server.cypher import identifier
from qa_engine.synthetic_company import DEFAULT_SEED, MAX_SCALE, generate

MEDIAN_TARGET, P95_TARGET, SCALE_TARGET = 10, 30, 1.5
_ROUNDS = 8
# The first query after other work runs on cold caches. In a burst most do not, so the unit is not inflated.
_UNITS_A_QUESTION = 5
_SLOWEST_SHOWN = 10

Clock = Callable[[], float]


class Asked(msgspec.Struct):
    """A line of a question file. Timing needs no gold answer."""

    question: str
    asker: str | None = msgspec.field(default=None, name="as")
    tenant: str | None = None


def _asked_in(path: Path) -> list[Asked]:
    try:
        return msgspec.json.Decoder(Asked).decode_lines(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


class Unit:
    """Times an indexed one-hop `ro_query` through FalkorDB's own client, from a different node each time."""

    def __init__(self, engine: Engine, tenant: str, clock: Clock = time.perf_counter) -> None:
        graph = engine.database.tenant(tenant)
        sample = graph.read("MATCH (a:Entity)-[r]->() RETURN type(r), a._k LIMIT 1000")
        if not sample:
            raise InputError("The graph has no edge, so there is no one-hop query to measure against.")
        kind = sample[0][0]
        self._keys = cycle(sorted({key for found, key in sample if found == kind}))
        self._query = f"MATCH (a:Entity {{_k: $key}})-[:{identifier(kind)}]->(b) RETURN b._id"
        self._client = FalkorDB(unix_socket_path=engine.database.connection.address)
        self._graph = self._client.select_graph(graph.graph.key)
        self._clock = clock
        self.seconds: list[float] = []

    def measure(self) -> None:
        for _ in range(_UNITS_A_QUESTION):
            parameters = {"key": next(self._keys)}
            start = self._clock()
            self._graph.ro_query(self._query, parameters)
            self.seconds.append(self._clock() - start)

    def close(self) -> None:
        self._client.connection.close()


class Stopwatch:
    """Times each question once, from its text to the JSON of its answer."""

    def __init__(self, engine: Engine, tenant: str, clock: Clock) -> None:
        self._engine, self._tenant, self._clock = engine, tenant, clock
        self.seconds: dict[str, float] = {}
        self.answered = 0
        warm_up(engine, tenant)

    def ask(self, question: Question | Asked) -> None:
        if question.question not in self.seconds:
            start = self._clock()
            answer = self._engine.ask(question.question, tenant=self._tenant, today=TODAY, asker=question.asker)
            answer.to_json()
            self.seconds[question.question] = self._clock() - start
            self.answered += answer.status == "answered"

    def percentile(self, percent: int) -> float:
        return percentile(self.seconds.values(), percent)

    def counts(self) -> str:
        """A refusal is quick, so a time means little without the number that were answered."""
        return f"{len(self.seconds)} questions, {self.answered} answered"

    def slowest(self) -> Iterator[str]:
        for question in sorted(self.seconds, key=lambda text: -self.seconds[text])[:_SLOWEST_SHOWN]:
            yield f"    {1000 * self.seconds[question]:8.1f} ms  {question}"


def in_units(
    engine: Engine, tenant: str, questions: Sequence[Question | Asked], clock: Clock, show: bool
) -> Iterator[str]:
    unit, watch = Unit(engine, tenant, clock), Stopwatch(engine, tenant, clock)
    for question in questions:
        watch.ask(question)
        unit.measure()
    unit.close()
    one = median(unit.seconds)
    yield f"  {watch.counts()}; one unit is {1000 * one:.3f} ms"
    for name, percent, target in (("median", 50, MEDIAN_TARGET), ("p95", 95, P95_TARGET)):
        seconds = watch.percentile(percent)
        yield f"  {name:8}{1000 * seconds:8.2f} ms{seconds / one:8.1f} units  (target: at most {target})"
    yield from watch.slowest() if show else ()


def against_scale_one(engine: Engine, seed: int, scale: int, clock: Clock, show: bool) -> Iterator[str]:
    tenants = [load_company(engine, seed), load_company(engine, seed, scale)]
    small, large, outskirts = (Stopwatch(engine, tenant, clock) for tenant in (*tenants, tenants[1]))
    core = _naming_an_entity(Truth(generate(seed)), seed)
    others = _naming_an_entity(Truth(_last_division(seed, scale)), seed)
    for number, question in enumerate(core):
        # Whichever goes second may gain from the first, so they take turns.
        for watch in (small, large) if number % 2 else (large, small):
            watch.ask(question)
        outskirts.ask(others[number % len(others)])
    rows = (("the core, scale 1", small), (f"the core, scale {scale}", large), ("the last division", outskirts))
    for name, watch in rows:
        middle, slow = watch.percentile(50), watch.percentile(95)
        ratios = f"{middle / small.percentile(50):.2f} and {slow / small.percentile(95):.2f} times"
        yield f"  {name:22} median {1000 * middle:6.2f} ms, p95 {1000 * slow:6.2f} ms: {ratios} ({watch.counts()})"
        yield from watch.slowest() if show else ()
    yield f"  target: a median of at most {SCALE_TARGET} times"


def _naming_an_entity(truth: Truth, seed: int) -> list[Question]:
    return [question for question in generate_questions(truth, seed, _ROUNDS) if question.anchors]


def _last_division(seed: int, scale: int) -> list[Record]:
    """Its names are made of words that hundreds of other nodes share, as the core's are not."""
    nodes: dict[str, Node] = {}
    edges: list[Edge] = []
    for record in generate(seed, scale):
        if isinstance(record, Edge):
            edges.append(record)
            continue
        if edges:  # a division's nodes come before its edges
            nodes, edges = {}, []
        nodes[record.id] = record
    return [*nodes.values(), *(edge for edge in edges if edge.start in nodes and edge.end in nodes)]


@click.command()
@command.questions_argument
@command.graph_option
@command.schema_option
@click.option("--checkout", "checkouts", type=click.Path(exists=True), multiple=True, help="A repository to import.")
@click.option("--seed", type=int, default=DEFAULT_SEED, help="The synthetic company's seed.")
@click.option("--scale", type=click.IntRange(2, MAX_SCALE), help="Compare this scale of the company with scale 1.")
@click.option("--only", metavar="NAME", help='Ask only the questions whose "tenant" is this.')
@click.option(
    "--wall", is_flag=True, help="Time by the wall clock, not by the engine's and the server's processor time."
)
@click.option("--show", is_flag=True, help="List the slowest questions.")
def main(
    question_files: Sequence[Path],
    graph: Path | None,
    schema: Path | None,
    checkouts: Sequence[str],
    seed: int,
    scale: int | None,
    only: str | None,
    wall: bool,
    show: bool,
) -> None:
    """Time the QUESTIONS, or questions generated for the synthetic company, each once."""
    if (graph or checkouts) and not question_files:
        raise click.UsageError("--graph and --checkout need a file of questions.")
    if scale and (question_files or schema):
        raise click.UsageError("--scale generates its own graph and questions.")
    questions = [question for path in question_files for question in _asked_in(path) if only in (None, question.tenant)]
    if question_files and not questions:
        raise click.UsageError("There are no such questions.")
    with private_engine() as engine:
        clock = time.perf_counter if wall else ProcessorClock(engine.database)
        if scale:
            say(f"Questions that name an entity, on the synthetic company (seed {seed})")
            lines = against_scale_one(engine, seed, scale, clock, show)
        elif checkouts:
            say(f"Questions on {', '.join(checkouts)}")
            for checkout in checkouts:
                engine.import_source(checkout, tenant="checkouts")
            lines = in_units(engine, "checkouts", questions, clock, show)
        else:
            say(f"Questions on {graph or f'the synthetic company (seed {seed})'}")
            tenant = load_graph(engine, graph, schema) if graph else load_company(engine, seed, schema=schema)
            asked = questions or generate_questions(Truth(generate(seed)), seed, _ROUNDS)
            lines = in_units(engine, tenant, asked, clock, show)
        for line in lines:
            say(line)


if __name__ == "__main__":
    command.run(main, "benchmark.speed")
