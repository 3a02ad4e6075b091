"""`python -m benchmark.rewording`: how often a memory is found in other words, and how often by unrelated ones.

The sets in benchmark/sentences/ are model-written, by a model that had not seen the engine.
"""

from dataclasses import dataclass, field
from pathlib import Path

import click
import msgspec

from benchmark import command
from benchmark.capture import numbered
from benchmark.sandbox import private_engine
from qa_engine import Engine
from qa_engine.cli.common import say

SETS = numbered("recall-*.json")
# The word vectors and the projection are fitted to these, so recall does better on them than on others.
TAUGHT_SETS = [path for number, path in enumerate(SETS[:25]) if number not in (4, 6, 10, 14, 15, 16, 19, 22, 23)]
# In these the unrelated searches are about the same project as the memories, and so the hardest to turn away.
SAME_PROJECT_SETS = [*SETS[:5], *SETS[15::2]]
HITS = 5


class Sought(msgspec.Struct):
    text: str
    query: str


class Set(msgspec.Struct):
    memories: list[Sought]
    unrelated: list[str]


@dataclass
class Score:
    sought: int
    unrelated: int
    missed: list[str] = field(default_factory=list)
    missed_by_ask: list[str] = field(default_factory=list)
    false: list[str] = field(default_factory=list)


def read_set(path: Path) -> Set:
    return msgspec.json.decode(path.read_bytes(), type=Set)


def score_file(engine: Engine, tenant: str, path: Path) -> Score:
    labelled = read_set(path)
    memory, score = engine.memory(tenant), Score(len(labelled.memories), len(labelled.unrelated))
    ids = [memory.remember(each.text).id for each in labelled.memories]
    for wanted, each in zip(ids, labelled.memories, strict=True):
        if wanted not in [item.id for item in memory.recall(each.query, limit=HITS).answers]:
            score.missed.append(f"{each.query} -> {each.text}")
        answer = engine.ask(each.query, tenant=tenant)
        if wanted not in [item.id for item in answer.memories or answer.answers]:
            score.missed_by_ask.append(each.query)
    for query in labelled.unrelated:
        score.false += [f"{query} -> {item.name}" for item in memory.recall(query, limit=HITS).answers[:1]]
    return score


@click.command()
@click.argument("files", nargs=-1, type=command.FILE)
@click.option("--misses", is_flag=True, help="List what was got wrong.")
def main(files: tuple[Path, ...], misses: bool) -> None:
    """Score recall on FILES, or on the model-written sets. QA_SEMANTIC=1 adds the encoder."""
    with private_engine() as engine:
        for number, path in enumerate(files or SETS):
            score = score_file(engine, f"rewording-{number}", path)
            say(
                f"{path.name}: among {HITS} for {score.sought - len(score.missed)}/{score.sought}, "
                f"by ask for {score.sought - len(score.missed_by_ask)}; false hits {len(score.false)}/{score.unrelated}"
            )
            for kind, texts in (("missed", score.missed), ("false", score.false)) if misses else ():
                for text in texts:
                    say(f"  {kind}: {text}")


if __name__ == "__main__":
    command.run(main, "benchmark.rewording")
