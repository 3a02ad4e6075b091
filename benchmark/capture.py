"""How well the prompt hook's rules tell a plainly stated decision from everything else.

The sentences in benchmark/sentences/ are model-written and model-labelled, by a model that had not seen the rules.
"""

from dataclasses import dataclass, field
from pathlib import Path

import click
import msgspec

from benchmark.command import FILE, run
from qa_engine.agents.statements import statements_in
from qa_engine.cli.common import say
from qa_engine.errors import InputError

SENTENCES = Path(__file__).with_name("sentences")
TRAINING = SENTENCES / "training"


def numbered(pattern: str) -> list[Path]:
    return sorted(SENTENCES.glob(pattern), key=lambda path: int(path.stem.rpartition("-")[2]))


def training_rows(name: str) -> list[list[str]]:
    lines = (TRAINING / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line.split("|") for line in lines if not line.startswith("# Model-written")]


SENTENCE_FILES = numbered("model-labelled-*.jsonl")


class Sentence(msgspec.Struct):
    text: str
    decision: bool
    replaces: str | None = None


@dataclass
class Score:
    sentences: int = 0
    captured: int = 0
    replacements: int = 0
    replacements_right: int = 0
    false: list[str] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    misread: list[str] = field(default_factory=list)

    @property
    def precision(self) -> float:
        return self.captured / max(self.captured + len(self.false), 1)

    @property
    def recall(self) -> float:
        return self.captured / max(self.captured + len(self.missed), 1)


def score_file(path: Path) -> Score:
    try:
        sentences = msgspec.json.Decoder(Sentence).decode_lines(path.read_bytes())
    except msgspec.DecodeError as error:
        raise InputError(f"{path}: {error}") from error
    score = Score(len(sentences))
    for sentence in sentences:
        found = statements_in(sentence.text)
        if bool(found) != sentence.decision:
            (score.false if found else score.missed).append(sentence.text)
        elif found:
            score.captured += 1
            read = next((decision.replaces for decision in found if decision.replaces), "")
            right = _bare(read) == _bare(sentence.replaces or "")
            score.replacements += bool(sentence.replaces)
            score.replacements_right += bool(sentence.replaces) and right
            if not right:
                score.misread.append(f"{sentence.text} (read {read!r}, labelled {sentence.replaces!r})")
    return score


def _bare(name: str) -> str:
    return name.casefold().removeprefix("the ").removeprefix("our ").strip("`")


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option("--misses", is_flag=True, help="List the sentences that were got wrong.")
def capture(files: tuple[Path, ...], misses: bool) -> None:
    """Score decision capture on FILES of {"text", "decision", "replaces"} lines, or on the model-labelled sets."""
    for path in files or SENTENCE_FILES:
        score = score_file(path)
        say(
            f"{path.name}: {score.sentences} sentences; "
            f"precision {score.precision:.1%} ({score.captured}/{score.captured + len(score.false)}), "
            f"recall {score.recall:.1%} ({score.captured}/{score.captured + len(score.missed)}), "
            f"what is replaced {score.replacements_right}/{score.replacements}"
        )
        if misses:
            for kind, texts in (("false", score.false), ("missed", score.missed), ("misread", score.misread)):
                for text in texts:
                    say(f"  {kind}: {text!r}")


if __name__ == "__main__":
    run(capture, "benchmark.capture")
