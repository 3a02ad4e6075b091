"""`python -m benchmark.search`: how long a search of synthetic pages takes, in bare queries on the same server."""

import random
import time
from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median

import click

from benchmark import command
from benchmark.accuracy import percentile
from benchmark.sandbox import private_engine
from benchmark.speed import Unit
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.graph.files.loading import load_records
from qa_engine.graph.records import Edge, Node, Record
from qa_engine.search.paging import search_passages

TARGETS = {20_000: 25, 200_000: 80}
_VOCABULARY, _SECTIONS, _SENTENCES, _SENTENCE_WORDS, _TOPIC_WORDS = 60_000, 8, 6, 10, 25
# Zipf-Mandelbrot: the commonest word is then in about a third of the passages, as in real documentation.
_SHIFT = 20
_SEARCHES = 200


class Corpus:
    """Pages of made-up words. A third of each page's words are from a small topic of its own."""

    def __init__(self, passages: int) -> None:
        self._random = random.Random(passages)
        self._pages = passages // _SECTIONS
        syllables = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
        self._words = ["".join(self._random.choices(syllables, k=3)) + "k" for _ in range(_VOCABULARY)]
        self._weights = list(accumulate(1 / (rank + _SHIFT) for rank in range(_VOCABULARY)))
        self.questions: list[tuple[str, str]] = []  # each with the id of the page that its words are from

    def records(self) -> Iterator[Record]:
        yield Node("project", ("Project",), {"name": "pages"})
        for number in range(self._pages):
            topic, node_id = self._common(_TOPIC_WORDS), f"page:{number}"
            sections = [[self._sentence(topic) for _ in range(_SENTENCES)] for _ in range(_SECTIONS)]
            title = " ".join(topic[:3])
            text = "".join(f"\n## {' '.join(each[0].split()[:2])}\n\n{'. '.join(each)}.\n" for each in sections)
            properties = {
                "name": title,
                "path": f"docs/{number}.md",
                "repository": "pages",
                "text": f"# {title}\n{text}",
            }
            yield Node(node_id, ("Document",), properties)
            yield Edge(node_id, "REFERENCES", "project")
            if number % max(self._pages // _SEARCHES, 1) == 0:
                words = self._random.sample(" ".join(self._random.choice(sections)).split(), self._random.randint(2, 5))
                self.questions.append((f"How do I {' '.join(words)}?", node_id))

    def _common(self, count: int) -> list[str]:
        return self._random.choices(self._words, cum_weights=self._weights, k=count)

    def _sentence(self, topic: list[str]) -> str:
        own = _SENTENCE_WORDS // 3
        words = self._random.choices(topic, k=own) + self._common(_SENTENCE_WORDS - own)
        self._random.shuffle(words)
        return " ".join(words)


def measured(engine: Engine, passages: int) -> str:
    corpus, name = Corpus(passages), f"passages{passages}"
    load_records(engine.database, corpus.records(), tenant=name, replace=True, synthetic=True)
    tenant, unit = engine.database.tenant(name), Unit(engine, name)
    search_passages(tenant, "warm up")
    seconds, found = [], 0
    for question, page in corpus.questions:
        start = time.perf_counter()
        quotes = search_passages(tenant, question, limit=3).quotes
        seconds.append(time.perf_counter() - start)
        found += any(quote.id == page for quote in quotes)
        unit.measure()
    unit.close()
    one = median(unit.seconds)
    target = f" (target: at most {TARGETS[passages]})" if passages in TARGETS else ""
    return (
        f"{passages:,} passages: median {median(seconds) / one:.1f} units{target}, "
        f"p95 {percentile(seconds, 95) / one:.1f}; one unit is {1000 * one:.3f} ms. "
        f"The words' own page was among three for {found} of {len(seconds)} searches."
    )


@click.command()
@click.argument("sizes", nargs=-1, type=click.IntRange(_SECTIONS, 2_000_000))
def main(sizes: Sequence[int]) -> None:
    """Time a search for three quotes among each of SIZES synthetic passages. Default: 20000 and 200000."""
    with private_engine() as engine:
        for size in sizes or TARGETS:
            say(measured(engine, size))


if __name__ == "__main__":
    command.run(main, "benchmark.search")
