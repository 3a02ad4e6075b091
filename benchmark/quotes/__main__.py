"""`python -m benchmark.quotes`: how often a quote is from the right file, and how often it is wrongly called close."""

import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import click
import msgspec

from benchmark import command
from benchmark.sandbox import private_engine
from qa_engine import Engine
from qa_engine.cli.common import say
from qa_engine.errors import InputError
from qa_engine.importers.running import import_source

_HERE = Path(__file__).parent


class Question(msgspec.Struct):
    tenant: str
    question: str
    files: list[str]  # any of these answers it; with none, the text does not


def checked_out(clones: Path, name: str, commit: str, work: Path) -> Path:
    clone, folder = clones / name.replace("/", "+"), work / name
    steps: list[list[str | Path]] = [
        ["clone", "-q", "--shared", "--no-checkout", clone, folder],
        ["-C", folder, "update-ref", "--no-deref", "HEAD", commit],
    ]
    for arguments in steps:
        if subprocess.run(["git", *arguments], check=False, capture_output=True).returncode:
            raise InputError(f"{clone} must be a clone of github.com/{name} that has the commit {commit}.")
    return folder


def outcomes(engine: Engine, question: Question) -> list[str]:
    quotes = engine.ask(question.question, tenant=question.tenant).quotes
    if not question.files:
        return ["unanswerable", *["wrongly close"] * any(quote.match == "close" for quote in quotes)]
    right = [quote.path in question.files for quote in quotes]
    return ["answerable", *["among three"] * any(right), *["first"] * any(right[:1])]


@click.command()
@click.argument("clones", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--show", is_flag=True, help="List each question that is not right.")
def main(clones: Path, show: bool) -> None:
    """CLONES holds a clone called owner+name of each repository in benchmark/quotes/repositories.json."""
    tenants = msgspec.json.decode((_HERE / "repositories.json").read_bytes(), type=dict[str, dict[str, str]])
    questions = msgspec.json.Decoder(Question).decode_lines((_HERE / "model-written.jsonl").read_bytes())
    counts: Counter[str] = Counter()
    with private_engine() as engine, tempfile.TemporaryDirectory(prefix="qa-benchmark-") as work:
        for tenant, repositories in tenants.items():
            for name, commit in repositories.items():
                import_source(engine.database, checked_out(clones, name, commit, Path(work)), tenant=tenant)
        for question in questions:
            counts.update(found := outcomes(engine, question))
            if show and (found == ["answerable"] or "wrongly close" in found):
                say(f"  {question.tenant}: {question.question}")
    say(
        f"Of {counts['answerable']} questions that the text answers, the right file was quoted for "
        f"{counts['among three']}, and first for {counts['first']}.\n"
        f"Of {counts['unanswerable']} that it does not, {counts['wrongly close']} got a close quote."
    )


if __name__ == "__main__":
    command.run(main, "benchmark.quotes")
