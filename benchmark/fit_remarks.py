"""`python -m benchmark.fit_remarks`: fits the weights that tell a remark from a clause that bears on the answer.

benchmark/remarks/README.md describes the messages. Organisations are left out in turn for the cross-validation.
"""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click

from benchmark import command
from benchmark.fitting import FOLDS, fit, write
from benchmark.question_sets import TODAY
from benchmark.sandbox import load_graph, private_engine
from qa_engine.answering.setting import Setting
from qa_engine.cli.common import say
from qa_engine.graph.tenant import Tenant
from qa_engine.odds import Signs, weigh
from qa_engine.planner.clauses import Clause
from qa_engine.planner.remarks import Follows, Place, least_odds, signs_of
from qa_engine.planner.segments import segments

MESSAGES = Path(__file__).with_name("remarks")
GRAPHS = Path(__file__).with_name("questions") / "blind"
_PENALTY = 3.0


class Example(NamedTuple):
    signs: Signs
    least_odds: float
    is_remark: bool


def examples_in(tenant: Tenant, labelled: str) -> list[Example]:
    """Each clause that the planner would have to weigh."""
    pieces, found = re.split("[{}]", labelled), []
    is_braced = [number % 2 == 1 for number, piece in enumerate(pieces) for _ in piece]

    def judge(clause: Clause, place: Place, follows: Follows) -> bool:
        tokens = clause.tokens[clause.first : clause.end] or clause.tokens[clause.start : clause.end]
        is_remark = all(is_braced[token.start] for token in tokens)
        # In "I am new, so somebody patient", the second clause holds the demand, whatever the label of the first.
        if is_remark or not clause.gives_a_reason:
            found.append(Example(signs_of(clause, place, follows), least_odds(clause, place), is_remark))
        return is_remark

    trial = Setting(tenant, TODAY).trial("".join(pieces))
    names = [*trial.wholes, *trial.partial.find(trial.unusual | trial.named)]
    segments(trial.lattice.tokens, trial.lattice.unsegmented(names, {}, unknown=False), judge)
    return found


def _by_organisation() -> Iterator[list[Example]]:
    with private_engine() as engine:
        for path in sorted(MESSAGES.glob("*.txt")):
            tenant = engine.database.tenant(load_graph(engine, GRAPHS / path.stem / "graph.jsonl"))
            yield [x for line in path.read_text("utf-8").splitlines() for x in examples_in(tenant, line)]


def _fitted(organisations: list[list[Example]]) -> dict[str, float]:
    return fit([(x.signs, x.is_remark) for examples in organisations for x in examples], lambda _: _PENALTY)


@click.command()
def main() -> None:
    """Fit the remark model, print its cross-validated scores, and write its weights into grammar/."""
    organisations, counts = list(_by_organisation()), Counter[tuple[bool, bool]]()
    for fold in range(FOLDS):
        weights = _fitted([x for number, x in enumerate(organisations) if number % FOLDS != fold])
        left_out = (x for examples in organisations[fold::FOLDS] for x in examples)
        counts.update((x.is_remark, weigh(weights, x.signs) > x.least_odds) for x in left_out)
    for is_remark, kind in ((True, "remarks"), (False, "other clauses")):
        taken, kept = counts[is_remark, True], counts[is_remark, False]
        say(f"Of {taken + kept} {kind}, {taken / (taken + kept):.1%} are taken for a remark")
    write("remark", _fitted(organisations), 0.0, "fit_remarks")


if __name__ == "__main__":
    command.run(main, "benchmark.fit_remarks")
