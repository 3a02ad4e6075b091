"""`python -m benchmark.locomo FILE`: recall@10 on LoCoMo's turns, beside BM25's in the same run.

FILE is data/locomo10.json of snap-research/LoCoMo (Maharana and others, 2024; CC BY-NC 4.0), which is not part of this
project. Each turn is one memory, noted in its own session on its own day. A question scores the share of its evidence
turns that are among the first ten hits. Those of category 5 have no answer, and are left out.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import click

from benchmark import command
from benchmark.sandbox import private_engine
from qa_engine.cli.common import say
from qa_engine.graph.database import Database
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.graph.records import Node
from qa_engine.memory import MemoryStore
from qa_engine.workspace.authors import Author

HITS = 10
TUNING = 5  # conversations
_UNANSWERABLE = 5


class Turn(NamedTuple):
    id: str
    session: str
    at: datetime
    text: str


class BM25:
    """Okapi BM25 over the engine's own tokens."""

    def __init__(self, texts: dict[str, str], saturation: float = 1.2, length_effect: float = 0.75) -> None:
        self._counts = {key: Counter(tokens_of(text)) for key, text in texts.items()}
        holders = Counter(token for counts in self._counts.values() for token in counts)
        self._rarity = {token: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for token, n in holders.items()}
        usual = mean(counts.total() for counts in self._counts.values())
        self._damping = {
            key: saturation * (1 - length_effect + length_effect * counts.total() / usual)
            for key, counts in self._counts.items()
        }

    def best(self, words: str, most: int) -> list[str]:
        tokens = set(tokens_of(words))
        scores = {
            key: sum(self._rarity[x] * counts[x] / (counts[x] + self._damping[key]) for x in tokens if x in counts)
            for key, counts in self._counts.items()
        }
        return sorted(filter(scores.get, scores), key=lambda key: -scores[key])[:most]


def turns_of(conversation: dict[str, Any]) -> Iterator[Turn]:
    for session in (name for name in conversation if re.fullmatch(r"session_\d+", name)):
        start = datetime.strptime(conversation[f"{session}_date_time"], "%I:%M %p on %d %B, %Y").astimezone()
        for place, turn in enumerate(conversation[session]):
            text = f"{turn['speaker']}: {turn['text']} {turn.get('blip_caption', '')}".strip()
            yield Turn(turn["dia_id"], session, start + timedelta(seconds=place), text)


def store(database: Database, name: str, turns: list[Turn]) -> MemoryStore:
    """What `remember` would have written, in one write."""
    nodes, edges = [], []
    for turn in turns:
        author = Author("listener", turn.session)
        own_nodes, own_edges = author.records(turn.at)
        nodes += [*own_nodes, Node(turn.id, ("Memory",), {"name": turn.text, **author.stamp(turn.at)})]
        edges += [*own_edges, author.did("CAPTURED", turn.id, turn.at)]
    database.tenant(name, create=True).apply(nodes=nodes, edges=edges)
    return MemoryStore(database, name)


def scores_of(database: Database, name: str, sample: dict[str, Any]) -> Iterator[tuple[float, float]]:
    """Ours and BM25's, for each question."""
    turns = list(turns_of(sample["conversation"]))
    texts = {turn.id: turn.text for turn in turns}
    memory, baseline = store(database, name, turns), BM25(texts)
    for question in sample["qa"]:
        wanted = set(re.findall(r"D\d+:\d+", " ".join(question["evidence"]))) & texts.keys()
        if wanted and question["category"] != _UNANSWERABLE:
            ours = {item.id for item in memory.recall(question["question"], limit=HITS).answers}
            theirs = set(baseline.best(question["question"], HITS))
            yield len(wanted & ours) / len(wanted), len(wanted & theirs) / len(wanted)


@click.command()
@click.argument("file", type=command.FILE)
@click.option("--held-out", is_flag=True, help="The last five conversations, in place of the first five.")
def main(file: Path, held_out: bool) -> None:
    """Measure recall on LoCoMo. QA_SEMANTIC=1 adds the encoder."""
    samples = json.loads(file.read_bytes())[slice(TUNING, None) if held_out else slice(TUNING)]
    with private_engine() as engine:
        scores = [x for at, sample in enumerate(samples) for x in scores_of(engine.database, f"locomo-{at}", sample)]
    ours, theirs = (mean(column) for column in zip(*scores, strict=True))
    say(f"{len(scores)} questions on {len(samples)} conversations: recall@{HITS} {ours:.3f}; BM25's {theirs:.3f}.")


if __name__ == "__main__":
    command.run(main, "benchmark.locomo")
