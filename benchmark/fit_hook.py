"""`python -m benchmark.fit_hook`: fits the weights by which the prompt hook keeps, replaces and tells, and writes them.

Each is logistic regression on the model-written, model-labelled prompts in benchmark/sentences/. A fold leaves out some
sets of sessions and a share of the other prompts. Thresholds are chosen on the scores of those left out. The forms were
written, and the word vectors fitted, with the taught sessions in view, so the other sessions are the better guide.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol, TypeVar

import click
import msgspec

from benchmark import command, fitting
from benchmark.capture import SENTENCE_FILES, Sentence, training_rows
from benchmark.fitting import FOLDS
from benchmark.sessions import SESSION_FILES, TAUGHT_SESSIONS, Turn, read_sessions
from qa_engine.agents import relevance, replacing
from qa_engine.agents.choices import is_partial
from qa_engine.agents.features import features_of
from qa_engine.agents.statements import Statement, given_up_in, passages_in
from qa_engine.cli.common import say
from qa_engine.odds import Signs, weigh

# These are stricter than the targets, as sets differ.
KEPT_PRECISION, REPLACED_PRECISION, ROUTINE_SHARE = 0.975, 0.965, 0.03
ASTRAY_SHARE = 0.12  # of the prompts that a memory bears on, those that may be told another
_MATTERS_A_SESSION = 5

Weights = Mapping[str, float]


class Prompt(NamedTuple):
    fold: int
    source: str
    text: str
    keep: str | None
    passages: list[Signs]
    parts: list[tuple[Signs, float]]


class Choosing(NamedTuple):
    """A prompt, the signs for each memory that was current, and those that it replaces or that bear on it."""

    fold: int
    source: str
    text: str
    signs: dict[str, Signs]
    wanted: set[str]


class InAFold(Protocol):
    @property
    def fold(self) -> int: ...


Case = TypeVar("Case", bound=InAFold)


def _matters() -> Iterator[list[Turn]]:
    """As sessions. Each line has a decision, what replaces it, what leaves it standing, and what it bears on."""
    rows = training_rows("matters")
    count = len(rows) // _MATTERS_A_SESSION
    for group in (rows[start::count] for start in range(count)):
        turns = [Turn(row[0], "decision", None, []) for row in group]
        turns += [Turn(row[3], None, None, [number]) for number, row in enumerate(group)]
        turns += [Turn(row[2], "decision", None, [number]) for number, row in enumerate(group)]
        yield [*turns, *(Turn(row[1], "decision", number, [number]) for number, row in enumerate(group))]


def sessions() -> Iterator[tuple[int, str, list[Turn]]]:
    for number, path in enumerate(SESSION_FILES):
        source = "taught sessions" if path in TAUGHT_SESSIONS else "sessions"
        yield from ((number % FOLDS, source, turns) for turns in read_sessions(path))
    yield from ((number % FOLDS, "training", turns) for number, turns in enumerate(_matters()))
    for number, (label, old, new) in enumerate(training_rows("replacements")):
        turns = [Turn(old, "decision", None, []), Turn(new, "decision", 0 if label == "yes" else None, [0])]
        yield number % FOLDS, "training", turns


def prompts() -> Iterator[Prompt]:
    labelled = [(fold, source, turn.text, turn.keep) for fold, source, turns in sessions() for turn in turns]
    for fold, path in enumerate(SENTENCE_FILES):
        sentences = msgspec.json.Decoder(Sentence).decode_lines(path.read_bytes())
        labelled += [(fold, "sentences", each.text, "decision" if each.decision else None) for each in sentences]
    for name, keep in (("rules", "rule"), ("decisions", "decision"), ("others", None)):
        labelled += [
            (number % FOLDS, "training", "|".join(row), keep) for number, row in enumerate(training_rows(name))
        ]
    for fold, source, text, keep in labelled:
        passages = list(passages_in(text))
        parts = [(features, more) for passage in passages for _, features, more in passage.parts()]
        yield Prompt(fold, source, text, keep, [features_of(each.sentences) for each in passages], parts)


def turns() -> Iterator[tuple[int, str, Turn, list[Turn], list[str]]]:
    """Each with its session, and the memories that were current before it."""
    for fold, source, session in sessions():
        current: list[str] = []
        for turn in session:
            yield fold, source, turn, session, current
            gone = None if turn.replaces is None else session[turn.replaces].text
            current = [text for text in current if text != gone] + ([turn.text] if turn.keep else [])


def _left_out(cases: Sequence[Case], fit: Callable[[Sequence[Case]], Weights]) -> list[tuple[Case, Weights]]:
    """Each case, with weights that were fitted without it."""
    folds = [fit([case for case in cases if case.fold != fold]) for fold in range(FOLDS)]
    return [(case, folds[case.fold]) for case in cases]


def _by_form(sign: str) -> float:
    """A form stands for many words, so its weight is held back less."""
    return 0.4 if sign.startswith("[") else 1.3


def _fit_lasting(cases: Sequence[Prompt]) -> Weights:
    """A label does not say which of several passages lasts, so such prompts are only scored."""
    clear = (each for each in cases if not each.keep or len(each.passages) == 1)
    examples = [(features, bool(each.keep)) for each in clear for features in each.passages]
    return fitting.fit(examples, _by_form)


def fit_keeping(misses: bool) -> None:
    cases = list(prompts())
    scored = [
        (max((weigh(weights, features) - more for features, more in case.parts), default=-math.inf), case)
        for case, weights in _left_out(cases, _fit_lasting)
    ]
    threshold = fitting.threshold_for([(x, bool(y.keep)) for x, y in scored if y.source == "sessions"], KEPT_PRECISION)
    for source in dict.fromkeys(case.source for case in cases):
        counts = Counter((score >= threshold, bool(case.keep)) for score, case in scored if case.source == source)
        kept, false, missed = counts[True, True], counts[True, False], counts[False, True]
        say(f"Kept, of {source}: precision {kept}/{kept + false}, recall {kept}/{kept + missed}")
    for score, case in scored if misses else ():
        if (score >= threshold) != bool(case.keep):
            say(f"  {'missed' if case.keep else 'false'} in {case.source}, {score - threshold:.1f}: {case.text!r}")
    fitting.write("lasting", _fit_lasting(cases), threshold, "fit_hook")
    kinds = [(case.passages[0], case.keep == "rule") for case in cases if case.keep and len(case.passages) == 1]
    fitting.write("rule", fitting.fit(kinds, _by_form), 0.0, "fit_hook")


def _fit_choosing(cases: Sequence[Choosing]) -> Weights:
    examples = [(signs, text in case.wanted) for case in cases for text, signs in case.signs.items()]
    return fitting.fit(examples, _by_form)


def _weighed(cases: Sequence[Choosing]) -> list[tuple[Choosing, dict[str, float]]]:
    pairs = _left_out(cases, _fit_choosing)
    return [(case, {text: weigh(weights, signs) for text, signs in case.signs.items()}) for case, weights in pairs]


def _replacings() -> Iterator[Choosing]:
    for fold, source, turn, session, current in turns():
        if turn.keep:
            signs = replacing.signs_for(
                Statement(turn.text, "rule" if turn.keep == "rule" else "decision", given_up_in(turn.text)),
                {x: x for x in current},
            )
            wanted = set() if turn.replaces is None else {session[turn.replaces].text}
            yield Choosing(fold, source, turn.text, signs, wanted)


def fit_replacing(misses: bool) -> None:
    cases = list(_replacings())
    weighed = _weighed(cases)
    firsts = [max((score, text in case.wanted) for text, score in scores.items()) for case, scores in weighed if scores]
    threshold, counts = fitting.threshold_for(firsts, REPLACED_PRECISION), Counter[tuple[str, str]]()
    for case, scores in weighed:
        odds = {text: score - threshold + replacing.allowance(case.signs[text]) for text, score in scores.items()}
        retired = replacing.likeliest(odds)
        retired = retired if retired and not is_partial(retired, case.text) else None
        outcome = "made" if retired in case.wanted else "wrong" if retired else "missed" if case.wanted else "none"
        counts[case.source, outcome] += 1
        if misses and outcome in ("wrong", "missed"):
            say(f"  {outcome} in {case.source}: {retired or case.wanted!r} by {case.text!r}")
    for source in dict.fromkeys(case.source for case in cases):
        made, missed, wrong = (counts[source, outcome] for outcome in ("made", "missed", "wrong"))
        say(f"Replaced, of {source}: {made}/{made + missed}, and {wrong} wrongly")
    fitting.write("replacing", _fit_choosing(cases), threshold, "fit_hook")


class Request(NamedTuple):
    fold: int
    words: Signs
    has_a_memory: bool


def _fit_substance(cases: Sequence[Request]) -> Weights:
    return fitting.fit([(case.words, case.has_a_memory) for case in cases], _by_form)


def fit_substance() -> dict[int, Weights]:
    """Returns the weights without each fold."""
    cases = [
        Request(fold, relevance.words_of_prompt(relevance.searched_words(turn.text)), bool(turn.relevant))
        for fold, _, turn, _, _ in turns()
        if not turn.keep
    ]
    fitting.write("substance", _fit_substance(cases), 0.0, "fit_hook")
    return {case.fold: weights for case, weights in _left_out(cases, _fit_substance)}


def _tellings() -> Iterator[Choosing]:
    substance = fit_substance()
    for fold, source, turn, session, current in turns():
        if current and turn.replaces is None and source == "sessions":
            words, wanted = relevance.searched_words(turn.text), {session[number].text for number in turn.relevant}
            weight = weigh(substance[fold], relevance.words_of_prompt(words))
            signs = relevance.signs_for(words, current, weight, bool(turn.keep))
            yield Choosing(fold, source, turn.text, dict(zip(current, signs, strict=True)), wanted)


def fit_telling(misses: bool) -> None:
    cases = list(_tellings())
    right = []
    routine: list[tuple[float, str, str]] = []
    wrong: list[tuple[float, str, str]] = []
    for case, scores in _weighed(cases):
        others = max(
            ((score, text) for text, score in scores.items() if text not in case.wanted), default=(-math.inf, "")
        )
        (wrong if case.wanted else routine).append((*others, case.text))
        if case.wanted:
            right.append(max(scores.get(text, -math.inf) for text in case.wanted))
    shares = ((routine, ROUTINE_SHARE), (wrong, ASTRAY_SHARE))
    threshold = max(fitting.threshold_passing([each[0] for each in scored], share) for scored, share in shares)
    disturbed, astray = ([each for each in scored if each[0] > threshold] for scored in (routine, wrong))
    told = sum(score > threshold for score in right)
    say(f"Told, of sessions: {told}/{len(right)}, {len(astray)} another, and {len(disturbed)}/{len(routine)} routine")
    for _, memory, prompt in disturbed if misses else ():
        say(f"  disturbed: {prompt!r} by {memory!r}")
    fitting.write("telling", _fit_choosing(cases), threshold, "fit_hook")


_FITS = {"keeping": fit_keeping, "replacing": fit_replacing, "telling": fit_telling}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(_FITS)))
@click.option("--misses", is_flag=True, help="List the prompts that were got wrong when left out.")
def main(parts: tuple[str, ...], misses: bool) -> None:
    """Fit the hook's models, or some PARTS, print their cross-validated scores, and write them into grammar/."""
    for part in parts or _FITS:
        _FITS[part](misses)


if __name__ == "__main__":
    command.run(main, "benchmark.fit_hook")
