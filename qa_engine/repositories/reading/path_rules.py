"""Reads a question about who owns a path that no file or folder has, which the ownership rules decide."""

import re
from collections.abc import Iterable, Iterator

from qa_engine.forms import Head, Hop, Named, Span, walk
from qa_engine.forms.names import Candidate
from qa_engine.graph.tenant import Tenant
from qa_engine.places import terms
from qa_engine.planner.names import Found, Stretch
from qa_engine.planner.planner import Dialect, Trial
from qa_engine.query.lookup import GraphNames

_MOST_PATHS = 3
_PATH = re.compile(r"[^/]*/.*|.*\w\.[A-Za-z]\w{0,9}|\.\w.*")


class OwnershipRules(Dialect):
    def __init__(self, tenant: Tenant, index: GraphNames, tracked: Iterable[Stretch] = ()) -> None:
        """`tracked` holds the words that name a path which the graph has."""
        super().__init__()
        self._tenant, self._index, self._tracked = tenant, index, frozenset(tracked)
        self.first_attempts = (self._by_rules,)

    def _by_rules(self, trial: Trial) -> bool:
        """Who owns a path is decided by the ownership rules, whatever else has its name. They decide nothing else."""
        rules, animate = list(self._paths(trial)), trial.planner.links.animate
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

    def _paths(self, trial: Trial) -> Iterator[Found]:
        words, planner = trial.words, trial.planner
        chunks = {text: stretches for text, stretches in words.chunks.items() if _PATH.fullmatch(text)}
        for position, token in enumerate(words.tokens):
            # A file such as Makefile looks like any word, but so does a service that nobody has heard of.
            if token.word.endswith("file") and token.capital and not token.glued:
                chunks.setdefault(words.question[token.start : token.end], [(position, position + 1)])
        for text, stretches in [x for x in chunks.items() if self._tracked.isdisjoint(x[1])][:_MOST_PATHS]:
            for rules in self._rules_for(text) if terms.OWNS in planner.links.of_type else ():
                for start, end in stretches:
                    after_noun = start > 0 and words.tokens[start - 1].word in ("file", "path")
                    yield Found((start - after_noun, end), tuple(rules), together=True)

    def _rules_for(self, path: str) -> list[list[Candidate]]:
        """For each repository that could hold a file, the rules that decide its path."""
        from qa_engine.places.rules import rules_for

        found = rules_for(self._tenant, path)
        self._index.whole_paths |= {key: decided.path for decided in found for key in decided.rules}
        return [self._index.by_id(decided.rules) for decided in found]


def _asks_for_owners(head: Head, paths: set[Span]) -> bool:
    hops = (x for x in walk(head) if isinstance(x, Hop) and x.link.steps[-1].type == terms.OWNS)
    return {x.span for hop in hops for x in walk(hop.target) if isinstance(x, Named)} >= paths
