"""Finds the words that kept a question from being read. The chart stops where no rule goes on, which is often later."""

from collections.abc import Sequence
from itertools import groupby

from qa_engine.answering.setting import Setting
from qa_engine.english import english
from qa_engine.planner import costs
from qa_engine.planner.lattice import Lattice
from qa_engine.planner.lexicon import CLOSER, ONLY_IN_REMARKS, OPENER
from qa_engine.planner.names import Stretch
from qa_engine.planner.planner import Plan
from qa_engine.planner.segments import Remark

_MOST_TRIES = 4  # each is a parse
_LONGEST_TRIED = 20  # words


def is_only_courtesy(lattice: Lattice) -> bool:
    """ "Thanks!", "ok, great"."""
    polite = {i for x in lattice.vocabulary if x.terminal in (OPENER, CLOSER) for i in range(x.start, x.end)}
    chatty = {i for x in lattice.vocabulary if x.terminal == "occasions" for i in range(x.start, x.end)}
    has_courtesy = any(x.terminal in ("starts", "farewells", "leads") for x in lattice.vocabulary)
    return has_courtesy and all(i in polite | chatty for i, token in enumerate(lattice.tokens) if token.text)


def of_the_past(plan: Plan) -> Stretch | None:
    """ "Used to"."""
    suspects = _unnamed(plan)
    return next(
        ((x.start, x.end) for x in plan.lattice.vocabulary if x.terminal == "formerly" and x.start in suspects), None
    )


def meaningless(plan: Plan) -> Stretch | None:
    """A word that the vocabulary has only within some other phrase, or only for remarks."""
    usable = (x for x in plan.lattice.vocabulary if x.terminal not in ONLY_IN_REMARKS)
    known = {i for x in usable for i in range(x.start, x.end)}
    known |= {i for x in plan.names for i in range(*x.stretch)}
    return next(((i, i + 1) for i in _suspects(plan) if i not in known), None)


def in_the_way(setting: Setting, plan: Plan) -> Stretch | None:
    """A word without which the question reads plainly."""
    lattice = plan.lattice
    if len(lattice.tokens) > _LONGEST_TRIED:
        return None
    nouns = {x.start for x in lattice.vocabulary if x.terminal in ("NOUN", "ROLE", "VERB") and x.is_sure}
    particles = {
        x.start for x in lattice.vocabulary if x.terminal in ("_ONLY", "_TOO", "_EVER") and x.end == x.start + 1
    }
    for place in sorted({*_suspects(plan), *particles.intersection(_unnamed(plan))} - nouns)[:_MOST_TRIES]:
        start, end = lattice.span((place, place + 1))
        shorter = setting.plan(lattice.question[:start] + lattice.question[end:], plainly=True)
        if shorter.strain <= costs.NEARLY_PLAIN:
            return place, place + 1
    return None


def telling_words(plan: Plan) -> list[Stretch]:
    """The word at which the chart stopped, or else each run of words that are neither names nor mere grammar."""
    if plan.reached in _suspects(plan) and any(x.text for x in plan.lattice.tokens[plan.reached + 1 :]):
        return [(plan.reached, plan.reached + 1)]
    nouns = {x.start for x in plan.lattice.vocabulary if x.terminal == "NOUN" and x.is_sure}
    places = [i for i in _suspects(plan) if i not in nouns]
    runs = ([i for _, i in run] for _, run in groupby(enumerate(places), key=lambda x: x[1] - x[0]))
    return [(run[0], run[-1] + 1) for run in runs]


def _unnamed(plan: Plan) -> Sequence[int]:
    """The places of the words outside any plain name or remark."""
    lattice = plan.lattice
    spared = [x.stretch for x in plan.names if lattice.is_plainly_a_name(x)]
    spared += [x.stretch for x in plan.segments if isinstance(x, Remark)]
    return [i for i, x in enumerate(lattice.tokens) if x.text and not any(start <= i < end for start, end in spared)]


def _suspects(plan: Plan) -> list[int]:
    lattice = plan.lattice
    asking = {i for x in lattice.vocabulary if x.terminal == "_HOW_MANY" for i in range(x.start, x.end)}
    grammar = {*english().function_words, "'s"}
    return [i for i in _unnamed(plan) if lattice.tokens[i].word not in grammar and i not in asking]
