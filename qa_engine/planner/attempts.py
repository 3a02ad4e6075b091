"""From a question's words to its best readings.

Every word is accounted for, or the question is declined (Popescu, Etzioni and Kautz, "PRECISE", 2003). Names are
taken ever more freely, and each attempt is made only if those before it settled nothing.
"""

import itertools
from collections.abc import Iterator

from msgspec.structs import replace

from qa_engine.planner import costs
from qa_engine.planner.chart import BudgetExceeded
from qa_engine.planner.credibility import has_unknown_names
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.planner import MOST_TOKENS, Attempt, Dialect, Plan, Trial, Words
from qa_engine.planner.segments import Remark
from qa_engine.planner.spelling import corrections
from qa_engine.planner.tokens import Token

_MOST_SLIPS = 3
_MOST_RESPELLINGS = 4


def with_whole_names(trial: Trial) -> bool:
    if trial.unusual <= trial.named:
        trial.plan = trial.parse(trial.wholes, costs.PLAIN)
    return trial.plan.cost <= costs.PLAIN


def with_parts_of_names(trial: Trial) -> bool:
    """Only around words that are unusual, or in a whole name."""
    names = [*trial.wholes, *trial.partial.find(trial.unusual | trial.named)]
    strange = trial.strange
    trial.plan = trial.parse(names, costs.NEARLY_PLAIN + costs.MOST_REFUNDED)
    return trial.planner.plainly and bool(strange)


def with_ordinary_words_as_names(trial: Trial) -> bool:
    plan = trial.plan
    if plan.strain > costs.NEARLY_PLAIN and plan.reached > min(trial.strange, default=-1):
        trial.plan = trial.parse([*trial.wholes, *trial.partial.find()])
    return False


def with_corrected_spelling(trial: Trial) -> bool:
    if trial.strange and trial.plan.cost > costs.PLAIN and (plans := list(_respelt(trial))):
        best = min(plans, key=lambda x: x.cost)
        for rival in plans:
            # Two spellings that fit equally well are two readings.
            best.costs = {**rival.costs, **best.costs} if rival.cost == best.cost else best.costs
        trial.plan = min(trial.plan, best, key=lambda x: x.cost)
    return bool(trial.plan.costs) or trial.planner.plainly


def with_unknown_names(trial: Trial) -> bool:
    lattice, failed = trial.lattice, trial.plan
    known = {lattice.span(found.stretch) for found in failed.names if found.is_close}
    held = {(lattice.span(found.stretch), x.node.label) for found in failed.names for x in found.candidates}
    loose_ends = _loose_ends(lattice, failed)
    apart = any(second - first > 1 for first, second in itertools.pairwise(loose_ends))
    one = costs.UNKNOWN_NAME.strain
    for ceiling in (one + costs.PLAIN, one * (2 if apart else 1) + costs.MOST_STRAIN_TO_DENY):
        plan = trial.parse(failed.names, ceiling, unknown=True)
        plan.costs = {x: cost for x, cost in plan.costs.items() if has_unknown_names(x, cost, known, held)}
        if plan.costs:
            trial.plan = plan
            return True
    if loose_ends:
        failed.reached = next((i for i in loose_ends if i >= failed.reached), loose_ends[0])
        failed.stuck_on_unknown_word = True
    return False


def _attempts(dialect: Dialect) -> tuple[Attempt, ...]:
    return (
        *dialect.first_attempts,
        with_whole_names,
        with_parts_of_names,
        with_ordinary_words_as_names,
        *dialect.late_attempts,
        with_corrected_spelling,
        with_unknown_names,
    )


def best_plan(trial: Trial) -> Plan:
    if len(trial.words.tokens) > MOST_TOKENS:
        return Plan(trial.lattice, too_hard=True)
    try:
        for attempt in _attempts(trial.dialect):
            if attempt(trial):
                break
    except BudgetExceeded:
        return Plan(trial.lattice, too_hard=True)
    plan, least = trial.plan, trial.plan.least
    plan.readings = [head for head, cost in plan.costs.items() if cost <= least]
    if plan.readings[1:]:
        plan.readings = trial.dialect.preferred(plan.readings)
    return plan


def _respelt(trial: Trial) -> Iterator[Plan]:
    planner, words = trial.planner, trial.words
    options = {
        i: corrections(words.tokens[i], planner.lexicon.words, planner.index, planner.links)
        for i in trial.strange[: 2 * _MOST_SLIPS]
    }
    slips = {i: found for i, found in options.items() if found}
    if not slips or len(slips) > _MOST_SLIPS:
        return
    typed = [words.question[words.tokens[i].start : words.tokens[i].end] for i in slips]
    for choice in itertools.islice(itertools.product(*slips.values()), _MOST_RESPELLINGS):
        spellings = dict(zip(slips, choice, strict=True))
        respelt = Words(
            words.question, [x for i, old in enumerate(words.tokens) for x in _spelt_as(old, spellings.get(i))]
        )
        again = Trial(planner, respelt, planner.index.by_key(list(respelt.keys), list(respelt.chunks)))
        if again.lattice.uncovered(again.wholes) or (plan := again.parse(again.wholes, costs.PLAIN)).cost > costs.PLAIN:
            plan = again.parse([*again.wholes, *again.partial.find()])
        plan.corrected = tuple(zip(typed, (word.replace(" ", "") for word in choice), strict=True))
        yield plan


def _spelt_as(token: Token, spelling: str | None) -> list[Token]:
    if spelling is None:
        return [token]
    word, *possessive = spelling.split()
    return [replace(token, word=word, text=word), *(Token(x, "s", token.end, token.end) for x in possessive)]


def _loose_ends(lattice: Lattice, failed: Plan) -> list[int]:
    """The unknown words, outside any remark."""
    in_remarks = {i for x in failed.segments if isinstance(x, Remark) for i in range(*x.stretch)}
    return [i for i in lattice.uncovered(failed.names) if not lattice.is_word[i] and i not in in_remarks]
