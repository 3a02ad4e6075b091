"""Reads a question about who owns a path that no file or folder has, which the ownership rules decide."""

import re
from collections.abc import Iterator

from qa_engine.forms import Head, Hop, Named, Span, walk
from qa_engine.planner.names import Found
from qa_engine.planner.planner import Trial

_OWNING = "OWNS"
_MOST_PATHS = 3
_PATH = re.compile(r"[^/]*/.*|.*\w\.[A-Za-z]\w{0,9}|\.\w.*")


def by_ownership_rules(trial: Trial) -> bool:
    """Who owns a path is decided by the ownership rules, whatever else has its name. They decide nothing else."""
    rules, animate = list(_paths(trial)), trial.planner.links.animate
    stretches = {found.stretch for found in rules}
    if not rules or any(x.stretch in stretches and x.candidates[0].node.label in animate for x in trial.wholes):
        return False  # a team such as @acme/core is no path
    taken = {i for stretch in stretches for i in range(*stretch)}
    plan = trial.parse([*(x for x in trial.wholes if taken.isdisjoint(range(*x.stretch))), *rules])
    plan.paths = set(map(trial.lattice.span, stretches))
    plan.costs = {head: cost for head, cost in plan.costs.items() if _asks_for_owners(head, plan.paths)}
    if plan.costs:
        trial.plan = plan
    return bool(plan.costs)


def _paths(trial: Trial) -> Iterator[Found]:
    words, planner = trial.words, trial.planner
    chunks = {text: stretches for text, stretches in words.chunks.items() if _PATH.fullmatch(text)}
    for position, token in enumerate(words.tokens):
        # A file such as Makefile looks like any word, but so does a service that nobody has heard of.
        if token.word.endswith("file") and token.capital and not token.glued:
            chunks.setdefault(words.question[token.start : token.end], [(position, position + 1)])
    tracked = trial.places.taken if trial.places else set()
    for text, stretches in [x for x in chunks.items() if tracked.isdisjoint(x[1])][:_MOST_PATHS]:
        for rules in planner.index.by_path(text) if _OWNING in planner.links.of_type else ():
            for start, end in stretches:
                after_noun = start > 0 and words.tokens[start - 1].word in ("file", "path")
                yield Found((start - after_noun, end), tuple(rules), together=True)


def _asks_for_owners(head: Head, paths: set[Span]) -> bool:
    hops = (x for x in walk(head) if isinstance(x, Hop) and x.link.steps[-1].type == _OWNING)
    return {x.span for hop in hops for x in walk(hop.target) if isinstance(x, Named)} >= paths
