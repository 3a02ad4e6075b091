"""`python -m benchmark`: how many questions get the right answer, with evidence that holds."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmark import command
from benchmark.accuracy import Result, ask_all, misses, report, share
from benchmark.generated import generate_questions
from benchmark.question_sets import FROZEN, Question, encode_questions, read_questions
from benchmark.sandbox import load_company, load_graph, private_engine, records_of
from benchmark.truth import Truth
from qa_engine.cli.common import say
from qa_engine.synthetic_company import DEFAULT_SEED, MAX_SCALE, generate


@click.command()
@command.questions_argument
@command.graph_option
@command.schema_option
@click.option("--seed", "seeds", type=int, multiple=True, help="The synthetic company's seed. May be repeated.")
@click.option("--scale", type=click.IntRange(1, MAX_SCALE), default=1, help="The synthetic company's scale.")
@click.option("--show", is_flag=True, help="List each question that is not right, with the reason.")
@click.option("--print", "print_only", is_flag=True, help="Write the generated questions out instead of asking them.")
@click.option("--min-right", type=float, default=0, metavar="PERCENT", help="Exit with 1 if a set has fewer right.")
@click.option("--max-wrong", type=float, default=100, metavar="PERCENT", help="Exit with 1 if a set has more wrong.")
def main(
    question_files: Sequence[Path],
    graph: Path | None,
    schema: Path | None,
    seeds: Sequence[int],
    scale: int,
    show: bool,
    print_only: bool,
    min_right: float,
    max_wrong: float,
) -> None:
    """Score the engine on each file of QUESTIONS, or on questions generated for each --seed.

    With neither, it scores the frozen set and the default seed's generated questions.
    """
    if graph and (not question_files or seeds or scale > 1):
        raise click.UsageError("--graph needs a file of questions, and takes neither --seed nor --scale.")
    if print_only:
        if question_files or len(seeds) > 1:
            raise click.UsageError("--print takes one --seed and no files.")
        seed = seeds[0] if seeds else DEFAULT_SEED
        click.echo(encode_questions(generate_questions(Truth(generate(seed, scale)), seed)), nl=False)
        return
    files = question_files or ([] if seeds or scale > 1 else [FROZEN])
    sets = [(path.name if path == FROZEN else str(path), read_questions(path)) for path in files]
    if graph:
        runs = _on_file(graph, schema, sets)
    else:
        runs = _on_company(seeds or [DEFAULT_SEED], scale, schema, sets, generated=not question_files)
    failed = False
    for title, results in runs:
        say("\n".join([title, *(misses(results) if show else ()), *report(results), ""]))
        failed |= share(results, "right") < min_right or share(results, "wrong") > max_wrong
    sys.exit(int(failed))


Sets = list[tuple[str, list[Question]]]
Runs = Iterator[tuple[str, list[Result]]]


def _on_file(graph: Path, schema: Path | None, sets: Sets) -> Runs:
    with private_engine() as engine:
        tenant = load_graph(engine, graph, schema)
        truth = Truth(records_of(graph))
        for name, questions in sets:
            yield f"{name}, on {graph}", ask_all(engine, tenant, questions, truth)


def _on_company(seeds: Sequence[int], scale: int, schema: Path | None, sets: Sets, *, generated: bool) -> Runs:
    with private_engine() as engine:
        for seed in seeds:
            tenant = load_company(engine, seed, scale, schema)
            truth = Truth(generate(seed, scale))
            more = [("Generated questions", generate_questions(truth, seed))] if generated else []
            for name, questions in sets + more:
                title = f"{name}, on the synthetic company (seed {seed}, scale {scale})"
                yield title, ask_all(engine, tenant, questions, truth)


if __name__ == "__main__":
    command.run(main, "benchmark")
