"""`python -m benchmark.recall`: how long recall takes among many memories, in units of one bare query.

The memories are synthetic. Their words and subjects follow Zipf's law, as real ones do, so the commonest word is in
more than half of them. Each search is run once, through `MemoryStore.recall`, from its text to the JSON of its answer.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import accumulate, combinations, product
from statistics import median

import click

from benchmark import command
from benchmark.accuracy import percentile
from benchmark.sandbox import load_company, private_engine
from benchmark.speed import Unit
from qa_engine.cli.common import say
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node, Record
from qa_engine.memory import MemoryStore
from qa_engine.memory.remembering import fingerprint
from qa_engine.workspace.authors import Author
from qa_engine.workspace.clock import timestamp

TARGET = 40
TENANT = "recall"
WORDS, WORDS_A_MEMORY, MEMORIES_A_SUBJECT, MEMORIES_A_SESSION = 20_000, 8, 50, 50
SUPERSEDED_SHARE = 0.1
_SYLLABLES = ["".join(pair) for pair in product("bdfgklmnprtvz", "aiou")]


@dataclass
class Fact:
    id: str
    words: list[str]
    subjects: list[str]
    ticket: str | None
    successor: str | None = None

    @property
    def text(self) -> str:
        return f"The {' '.join(self.words[:3])} should use {' '.join(self.words[3:])} {self.ticket or ''}".strip()


def make_facts(count: int, dice: random.Random) -> list[Fact]:
    subject_count = max(count // MEMORIES_A_SUBJECT, 3)
    names = dice.sample(["".join(parts) + "k" for parts in product(_SYLLABLES, repeat=3)], WORDS + subject_count)
    words, subjects = names[:WORDS], [name.capitalize() for name in names[WORDS:]]
    zipf = list(accumulate(1 / rank for rank in range(1, max(WORDS, subject_count) + 1)))
    facts = []
    for number in range(count):
        about = dice.choices(subjects, cum_weights=zipf[:subject_count], k=dice.choice([1, 1, 2, 3]))
        text = dice.choices(words, cum_weights=zipf[:WORDS], k=WORDS_A_MEMORY)
        ticket = f"PAY-{number}" if number % 20 == 0 else None
        facts.append(Fact(f"memory:{dice.getrandbits(48):012x}", text, sorted(set(about)), ticket))
        if number and dice.random() < SUPERSEDED_SHARE and not (old := facts[dice.randrange(number)]).successor:
            old.successor = facts[-1].id
    return facts


def records(facts: list[Fact]) -> Iterator[Record]:
    """What `remember` would have written, as a bulk load."""
    start = datetime(2025, 1, 1, tzinfo=UTC)
    times = {fact.id: start + timedelta(minutes=number) for number, fact in enumerate(facts)}
    yield from (Node(f"topic:{s}", ("Topic",), {"name": s}) for s in sorted({s for f in facts for s in f.subjects}))
    agents: dict[str, Node] = {}
    for first in range(0, len(facts), MEMORIES_A_SESSION):
        author = Author(f"agent {first % 7}", f"s{first}", "synthetic")
        (agent, session), ran = author.records(times[facts[first].id])
        agents[agent.id] = agent
        yield session
        yield from ran
        for fact in facts[first : first + MEMORIES_A_SESSION]:
            properties = {"name": fact.text, "status": "current", "about_names": fact.subjects}
            properties |= {"fingerprint": fingerprint(fact.text), **author.stamp(times[fact.id])}
            if fact.successor:
                properties |= {"status": "superseded", "superseded_at": timestamp(times[fact.successor])}
                yield Edge(fact.successor, "SUPERSEDES", fact.id, {"at": properties["superseded_at"]})
            yield Node(fact.id, ("Memory",), properties)
            yield author.did("CAPTURED", fact.id, times[fact.id])
            yield from (Edge(fact.id, "ABOUT", f"topic:{subject}") for subject in fact.subjects)
    yield from agents.values()
    together = Counter(pair for fact in facts for pair in combinations(fact.subjects, 2))
    yield from (Edge(f"topic:{a}", "RELATED_TO", f"topic:{b}", {"weight": n}) for (a, b), n in together.items())


def searches(facts: list[Fact], each: int, dice: random.Random) -> list[tuple[str, str, str | None]]:
    """The kind, the words, and the memory that they were taken from where they single it out."""
    current = [fact for fact in facts if not fact.successor]
    found: dict[str, tuple[str, str, str | None]] = {}
    for fact, keyed in zip(
        dice.choices(current, k=each), dice.choices([f for f in current if f.ticket], k=each), strict=True
    ):
        a, b, c = dice.sample(fact.words, 3)
        for kind, words, wanted in (
            ("a whole question", f"what {a} {b} does the {fact.subjects[0]} use for {c}?", fact.id),
            ("a subject and a word", f"what {a} does {fact.subjects[0]} use?", None),
            ("three words", f"{a} {b} {c}", None),
            ("one subject", f"what do we know about {fact.subjects[-1]}?", None),
            ("one word", b, None),
            ("a ticket's key", f"anything on {keyed.ticket}?", keyed.id),
            ("unrelated words", f"where is the {a}x {b}x?", None),
        ):
            found.setdefault(words, (kind, words, wanted))
    return list(found.values())


@click.command()
@click.option("--memories", type=click.IntRange(100), default=100_000, show_default=True)
@click.option("--searches", "each", type=click.IntRange(1), default=150, show_default=True, help="Of each kind.")
@click.option("--seed", default=1, show_default=True)
def main(memories: int, each: int, seed: int) -> None:
    """Measure recall among synthetic memories."""
    dice = random.Random(seed)
    facts = make_facts(memories, dice)
    with private_engine() as engine:
        load_records(engine.database, records(facts), tenant=TENANT, synthetic=True)
        # One hop among the memories can return hundreds of rows, which would flatter the ratio.
        unit = Unit(engine, load_company(engine, seed))
        for line in measure(MemoryStore(engine.database, TENANT), unit, searches(facts, each, dice)):
            say(line)


def measure(store: MemoryStore, unit: Unit, wanted_by: list[tuple[str, str, str | None]]) -> Iterator[str]:
    store.recall("warm up")
    seconds: dict[str, list[float]] = {}
    found: dict[str, list[bool]] = {}
    for kind, words, wanted in wanted_by:
        start = time.perf_counter()
        answer = store.recall(words)
        answer.to_json()
        seconds.setdefault(kind, []).append(time.perf_counter() - start)
        if wanted:
            found.setdefault(kind, []).append(any(item.id == wanted for item in answer.answers))
        unit.measure()
    unit.close()
    one = median(unit.seconds)
    total = store.memories(history=True, limit=1).total
    yield f"Recall among {total:,} synthetic memories. One unit: {1000 * one:.3f} ms."
    yield f"{'':22}{'searches':>9}{'median':>8}{'95th':>8}  source in the first 10"
    seconds["all"] = [taken for kind in seconds.values() for taken in kind]
    for kind, taken in seconds.items():
        share = f"  {sum(found[kind]) / len(found[kind]):.0%}" if kind in found else ""
        yield f"{kind:22}{len(taken):9}{median(taken) / one:8.1f}{percentile(taken, 95) / one:8.1f}{share}"
    met = median(seconds["all"]) / one <= TARGET
    yield f"Target: a median of {TARGET} units at most: {'met' if met else 'MISSED'}."


if __name__ == "__main__":
    command.run(main, "benchmark.recall")
