"""`python -m benchmark.fit_capture`: fits the weights with which the prompt hook tells what lasts, and writes them.

It is logistic regression on the model-written, model-labelled prompts in benchmark/sentences/. Each fold leaves out one
set of sessions and a share of the single prompts. The threshold is the lowest at which those left out are precise
enough.
"""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import click
import msgspec

from benchmark import command
from benchmark.capture import SENTENCE_FILES, Sentence
from benchmark.sessions import SESSION_FILES, Session
from qa_engine.agents.features import features_of
from qa_engine.agents.statements import WEIGHTS_FILE, passages_in, weigh
from qa_engine.cli.common import say
from qa_engine.grammar_files import grammar_file

TRAINING = Path(__file__).with_name("sentences") / "training"
FOLDS = len(SESSION_FILES)
PRECISION = 0.965  # above the target of 95%, as the forms among the features were written with the sessions in view
_FEWEST_USES, _ROUNDS, _RATE, _DECAY, _LEAST_WEIGHT = 3, 15, 0.1, 0.015, 0.04
_FORM_RATE = 3  # A form stands for many words, so its weight may move that much faster.
_ALWAYS = "^"  # Every text has this feature, so its weight is the intercept.
_HEADER = "# Written by `python -m benchmark.fit_capture`. A feature, its weight for lasting, and for being a rule.\n"


class Prompt(NamedTuple):
    source: str
    fold: int
    text: str
    keep: str | None
    passages: list[set[str]]
    parts: list[tuple[set[str], float]]


def _labelled() -> Iterator[tuple[str, int, str, str | None]]:
    for fold, path in enumerate(SESSION_FILES):
        for session in msgspec.json.Decoder(Session).decode_lines(path.read_bytes()):
            yield from (("sessions", fold, turn.text, turn.keep) for turn in session.turns)
    for fold, path in enumerate(SENTENCE_FILES):
        for each in msgspec.json.Decoder(Sentence).decode_lines(path.read_bytes()):
            yield "sentences", fold, each.text, "decision" if each.decision else None
    for name, keep in (("rules", "rule"), ("decisions", "decision"), ("others", None)):
        lines = (TRAINING / f"{name}.txt").read_text(encoding="utf-8").splitlines()
        yield from (("training", number % FOLDS, line, keep) for number, line in enumerate(lines))


def read_prompts() -> Iterator[Prompt]:
    for source, fold, text, keep in _labelled():
        passages = list(passages_in(text))
        parts = [(features, more) for passage in passages for _, features, more in passage.parts()]
        yield Prompt(source, fold, text, keep, [features_of(each.sentences) for each in passages], parts)


def fit(examples: list[tuple[set[str], bool]]) -> dict[str, float]:
    """By AdaGrad (Duchi, Hazan and Singer, 2011), in a fixed order."""
    uses = Counter(feature for features, _ in examples for feature in features)
    rows = [(sorted(x for x in features if uses[x] >= _FEWEST_USES), label) for features, label in examples]
    weights: dict[str, float] = defaultdict(float)
    squares: dict[str, float] = defaultdict(lambda: 0.25)
    shuffler = random.Random(0)
    for _ in range(_ROUNDS):
        shuffler.shuffle(rows)
        for features, label in rows:
            error = 1 / (1 + math.exp(-sum(weights[x] for x in features))) - label
            for feature in features:
                slope = error + _DECAY * weights[feature]
                squares[feature] += slope * slope
                rate = _RATE * _FORM_RATE if feature[0] == "[" else _RATE
                weights[feature] -= rate * slope / math.sqrt(squares[feature])
    return {feature: round(weight, 2) for feature, weight in weights.items() if abs(weight) >= _LEAST_WEIGHT}


def _fit_lasting(prompts: list[Prompt]) -> dict[str, float]:
    """A label does not say which of several passages lasts, so such prompts are only scored."""
    clear = (each for each in prompts if not each.keep or len(each.passages) == 1)
    return fit([(features, bool(each.keep)) for each in clear for features in each.passages])


def _score(weights: Mapping[str, float], prompt: Prompt) -> float:
    return max((weigh(weights, features) - more for features, more in prompt.parts), default=-math.inf)


def threshold_for(scored: list[tuple[float, bool]], precision: float) -> float:
    """The lowest that is so precise, but not under even odds."""
    right, lowest = 0, math.inf
    for count, (score, lasts) in enumerate(sorted(scored, reverse=True), 1):
        right += lasts
        if lasts and right >= precision * count:
            lowest = score
    return max(lowest, 0.0)


@click.command()
@click.option("--misses", is_flag=True, help="List the prompts that were got wrong when left out.")
def main(misses: bool) -> None:
    """Fit the capture model, print its cross-validated scores, and write its weights into grammar/."""
    prompts = list(read_prompts())
    folds = [_fit_lasting([each for each in prompts if each.fold != fold]) for fold in range(FOLDS)]
    scored = [(_score(folds[each.fold], each), each) for each in prompts]
    threshold = threshold_for([(score, bool(x.keep)) for score, x in scored], PRECISION)
    for source in dict.fromkeys(each.source for each in prompts):
        counts = Counter((score >= threshold, bool(x.keep)) for score, x in scored if x.source == source)
        kept, false, missed = counts[True, True], counts[True, False], counts[False, True]
        say(f"{source}, left out: precision {kept}/{kept + false}, recall {kept}/{kept + missed}")
    for score, each in scored if misses else ():
        if (score >= threshold) != bool(each.keep):
            say(f"  {'missed' if each.keep else 'false'} in {each.source}, {score:.1f}: {each.text!r}")
    lasts = _fit_lasting(prompts)
    lasts[_ALWAYS] = round(lasts.get(_ALWAYS, 0.0) - threshold, 2)
    is_rule = fit([(x.passages[0], x.keep == "rule") for x in prompts if x.keep and len(x.passages) == 1])
    rows = [f"{name}\t{lasts.get(name, 0)}\t{is_rule.get(name, 0)}\n" for name in sorted(lasts | is_rule)]
    grammar_file(WEIGHTS_FILE).write_text(_HEADER + "".join(rows), encoding="utf-8")
    say(f"Wrote {len(rows)} weights, from {len(prompts)} prompts, with a threshold of {threshold:.2f}")


if __name__ == "__main__":
    command.run(main, "benchmark.fit_capture")
