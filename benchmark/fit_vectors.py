"""`python -m benchmark.fit_vectors FOLDER...`: writes the word vectors with which memory is searched by default.

They are distilled from all-mpnet-base-v2 (Sentence Transformers; Apache 2.0). Each word starts as that model reads it
after "software". Ridge regression then moves the words so that their sum is near the model's reading of whole
sentences, ours and some of those in the folders; and so that a memory and a search for it come near each other. It
needs the `semantic` extra, and about 20 minutes of one core. Run `fit_recall` and `fit_hook` after it.

The folders for the file in grammar/ were those of Debian 12's wordnet-base, python3.11-doc, python-django-doc and
postgresql-doc-15. None of their text is kept.
"""

import html
import re
import shelve
import tomllib
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy
from numpy.typing import NDArray
from spellchecker import SpellChecker

from benchmark import command
from benchmark.capture import SENTENCES, training_rows
from benchmark.rewording import TAUGHT_SETS, read_set
from benchmark.sessions import TAUGHT_SESSIONS, read_sessions
from qa_engine.cli.common import say
from qa_engine.grammar_files import grammar_file
from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.memory.vectors import DIMENSIONS, FILE, TOKEN_BYTES, USUAL_WEIGHT
from qa_engine.search.encoder import FOR_MEMORIES, load

Array = NDArray[numpy.float32]

WORDS, _COMMONER_WORDS = 20_000, 12_000
_EXAMPLES = 7  # sentences for each of the commoner words
_RARITY_POWER = 0.18
_GLOSS_SHARE, _OWN_SHARE = 1.5, 0.2  # of a word's start beside its reading; of that start beside what is fitted
_MAP_RIDGE, _WORD_RIDGE, _ROUNDS = 3.0, 5.0, 10
_PAIR_WEIGHT = 12  # sentences
_WHITENING = 0.2  # 1 would give every direction the same spread
_STEPS = 3.0  # of the four bits, for each standard deviation
_BATCH = 100


def clauses_in(folder: Path) -> Iterator[str]:
    """Plain prose, of about the length of a memory. WordNet has its glosses after a bar."""
    for path in folder.rglob("*"):
        if path.is_file() and (path.suffix in (".txt", ".md", ".html") or path.stem == "data"):
            text = html.unescape(re.sub(r"<[^<>\n]*>|`", "", path.read_text(errors="replace")))
            for part in re.split(r'[.;:?!"]\s|\n\s*\n|\n\s*[-*|#\d]|[|"()]', text):
                clause = " ".join(part.split()).strip("-*# .")
                if re.fullmatch(r"[A-Za-z][A-Za-z ,'-]+", clause) and 4 <= len(clause.split()) <= 14:
                    yield clause


def glosses() -> Iterator[tuple[str, str]]:
    """For short forms and tools, which the model may not know."""
    for (line,) in training_rows("glossary"):
        yield line.partition(":")[0], line
    listed = tomllib.loads(grammar_file("memory.vocabulary.toml").read_text(encoding="utf-8"))
    for kind, things in (listed["one_of"] | listed["some_of"]).items():
        yield from ((thing, f"{thing}: {kind}") for thing in things.split())


def own_sentences() -> list[str]:
    return [
        text
        for name in ("rules", "decisions", "others", "matters")
        for row in training_rows(name)
        for text in row
        if text
    ]


def pairs() -> Iterator[tuple[str, str]]:
    """A memory, and a search or a prompt that it bears on. The sets that are not taught are left to fit the odds to."""
    yield from ((text, query) for text, query in training_rows("rewordings"))
    yield from ((row[0], row[3]) for row in training_rows("matters"))
    for path in TAUGHT_SETS:
        yield from ((each.text, each.query) for each in read_set(path).memories)
    for turns in (turns for path in TAUGHT_SESSIONS for turns in read_sessions(path)):
        yield from ((turns[at].text, turn.text) for turn in turns if turn.replaces is None for at in turn.relevant)


def vocabulary(clauses: Sequence[str]) -> dict[str, tuple[str, float]]:
    """The commonest tokens, each with its commonest word and its uses in a million words."""
    english = Counter(dict(SpellChecker().word_frequency.items()))
    listed = [grammar_file("memory.vocabulary.toml"), *SENTENCES.glob("training/*.txt")]
    ours, scored, read = (
        Counter(re.findall(r"[a-z][a-z\d]+", text.lower()))
        for text in (
            " ".join(path.read_text(encoding="utf-8") for path in listed),
            " ".join(path.read_text(encoding="utf-8") for path in SENTENCES.glob("*.json*")),
            " ".join(clauses),
        )
    )
    rates: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for counts, share in ((english, 0.5), (ours, 0.15), (scored, 0.15), (read, 0.1)):
        total = counts.total()
        for word in sorted(word for word in counts if word in english or word in ours):
            if len(tokens := tokens_of(word)) == 1 and len(tokens[0].encode()) <= TOKEN_BYTES:
                rates[tokens[0]][word] += 1e6 * share * counts[word] / total
    found = {token: (max(words, key=words.__getitem__), sum(words.values())) for token, words in rates.items()}
    return dict(sorted(found.items(), key=lambda entry: -entry[1][1])[:WORDS])


def examples(clauses: Sequence[str], tokens: Sequence[str]) -> Iterator[str]:
    """Enough of them to show each of the commoner words a few times."""
    known, wanted = set(tokens), Counter(dict.fromkeys(tokens[:_COMMONER_WORDS], _EXAMPLES))
    for clause in clauses:
        own = tokens_of(clause)
        if len(own) >= 3 and known.issuperset(own) and sum(wanted[token] > 0 for token in own) > (len(own) > 5):
            wanted.subtract(own)
            yield clause


def readings(texts: Sequence[str], cache: Path) -> Array:
    with shelve.open(cache) as kept:
        new = [text for text in dict.fromkeys(texts) if text not in kept]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            kept.update(zip(batch, load(FOR_MEMORIES).vectors(batch), strict=True))
        return numpy.array([kept[text] for text in texts], dtype=numpy.float32)


def _units(rows: Array) -> Array:
    units: Array = rows / numpy.linalg.norm(rows, axis=1, keepdims=True)
    return units


def _sums(vectors: Array, groups: Sequence[Sequence[int]]) -> Array:
    return numpy.array([vectors[list(group)].sum(axis=0) for group in groups])


def fit(start: Array, sentences: Sequence[Sequence[int]], wanted: Array, weights: Sequence[float]) -> Array:
    """First one linear map for all the words, and then a change to each, by conjugate gradients."""
    basis = numpy.linalg.eigh(wanted.T @ wanted)[1][:, -DIMENSIONS:]
    roots = numpy.array(weights, dtype=numpy.float32)[:, None] ** 0.5
    scale = roots * numpy.array([[max(len(each), 1) ** -0.5] for each in sentences], dtype=numpy.float32)
    uses: list[list[int]] = [[] for _ in start]
    for number, sentence in enumerate(sentences):
        for word in sentence:
            uses[word].append(number)
    sums, wanted = scale * _sums(start, sentences), roots * wanted @ basis
    ridge = _MAP_RIDGE * numpy.eye(start.shape[1], dtype=numpy.float32)
    fitted = start @ numpy.linalg.solve(sums.T @ sums + ridge, sums.T @ wanted)
    left = _sums(scale * (wanted - scale * _sums(fitted, sentences)), uses)
    diagonal = _sums(scale**2, uses) + _WORD_RIDGE
    step, size = left / diagonal, (left * left / diagonal).sum(axis=0)
    for _ in range(_ROUNDS):
        effect = _sums(scale**2 * _sums(step, sentences), uses) + _WORD_RIDGE * step
        length = size / (step * effect).sum(axis=0)
        fitted, left = fitted + length * step, left - length * effect
        before, size = size, (left * left / diagonal).sum(axis=0)
        step = left / diagonal + size / before * step
    mixed: Array = fitted / numpy.linalg.norm(fitted, axis=1).mean() + _OWN_SHARE * start @ basis
    return mixed


def whitened(vectors: Array, sentences: Sequence[Sequence[int]]) -> Array:
    """The directions in which sentences differ most say what field they are of, and so count for less."""
    _, spreads, directions = numpy.linalg.svd(
        _units(_sums(vectors, list(filter(None, sentences)))), full_matrices=False
    )
    turned: Array = vectors @ directions.T * spreads**-_WHITENING
    return turned


def records(tokens: Sequence[str], vectors: Array) -> Iterator[bytes]:
    """A random rotation gives every dimension the same spread, so that four bits do for each."""
    rotation = numpy.linalg.qr(numpy.random.default_rng(0).normal(size=(DIMENSIONS, DIMENSIONS)))[0]
    steps = (numpy.floor(_units(vectors) @ rotation * DIMENSIONS**0.5 * _STEPS).clip(-8, 7) + 8).astype(numpy.uint8)
    lengths = numpy.linalg.norm(vectors, axis=1)
    weights = (lengths / numpy.median(lengths) * USUAL_WEIGHT).round().clip(1, 255)
    for token, weight, (high, low) in zip(tokens, weights, steps.reshape(-1, 2, DIMENSIONS // 2), strict=True):
        yield token.encode().ljust(TOKEN_BYTES, b"\0") + bytes([int(weight)]) + (high * 16 + low).tobytes()


@click.command()
@click.argument("folders", nargs=-1, required=True, type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache", type=Path, required=True, help="A file that keeps the model's readings for the next run.")
def main(folders: tuple[Path, ...], cache: Path) -> None:
    """Fit the word vectors to the prose in FOLDERS, the likeliest to be useful first, and write them into grammar/."""
    clauses = [
        x for folder in folders for x in sorted(set(clauses_in(folder)), key=lambda x: (zlib.crc32(x.encode()), x))
    ]
    words = vocabulary(clauses)
    numbers = {token: number for number, token in enumerate(words)}
    glossed = {numbers[token]: gloss for word, gloss in glosses() if (token := " ".join(tokens_of(word))) in numbers}
    texts, paired = (
        list(dict.fromkeys([*examples(clauses, list(words)), *own_sentences(), *glossed.values()])),
        list(pairs()),
    )
    say(f"Reading {len(words):,} words, {len(texts):,} sentences and {len(paired):,} pairs")
    alone, read = readings([f"software {word}" for word, _ in words.values()], cache), readings(texts, cache)
    start, usual = _units(alone - alone.mean(axis=0)), read.mean(axis=0)
    start[list(glossed)] += _GLOSS_SHARE * _units(readings(list(glossed.values()), cache) - usual)
    rarity = numpy.array([[(rate + 5) ** -_RARITY_POWER] for _, rate in words.values()], dtype=numpy.float32)
    memories, searches = zip(*paired, strict=True)
    between = readings(memories, cache) + readings(searches, cache)
    between -= between.mean(axis=0)
    sentences = [
        sorted({numbers[x] for x in tokens_of(text) if x in numbers}) for text in (*texts, *memories, *searches)
    ]
    wanted = _units(numpy.concatenate([read - usual, between, between]))
    weights = [1] * len(texts) + [_PAIR_WEIGHT] * 2 * len(paired)
    vectors = fit(_units(start) * rarity / rarity.mean(), sentences, wanted, weights)
    vectors = whitened(vectors, sentences[len(texts) :])
    grammar_file(FILE).write_bytes(b"".join(sorted(records(list(words), vectors))))


if __name__ == "__main__":
    command.run(main, "benchmark.fit_vectors")
