"""Ranked word search over the full-text index, whose cost does not grow with the number of texts that hold one word.

Asking the index for "a OR b OR c" would score every text that holds any of them. Instead each term is counted, up to a
cap. Every text with a rare term is read. The common terms are asked for together, then fewer at a time, and only while
what they could find would still make the list (the MaxScore idea of Turtle and Flood, 1995).
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from qa_engine.graph.database import Tenant
from qa_engine.memory.terms import Term, terms_of
from qa_engine.workspace.trace import Trace

COMMON_FROM = 64  # texts that hold a term
MOST_TERMS = 32
MOST_COMMON_TERMS = 5
WEAK_WEIGHT = 0.2
# A hit that scores under this share of the best one is noise beside it.
CUTOFF = 0.34

CANDIDATE_COLUMNS = "m._id, m._label, m._text, m.created, m.status, m.superseded_at"
_FULL_TEXT = "CALL db.idx.fulltext.queryNodes('Searchable', ${}) YIELD node AS m"


class Match(NamedTuple):
    id: str
    label: str
    score: float
    matched: tuple[str, ...]
    coverage: float


@dataclass(slots=True)
class Candidate:
    id: str
    label: str
    text: str  # the search text, with a space at each end
    created: str
    superseded: bool
    superseded_at: str | None
    credit: dict[Term, float] = field(default_factory=dict)  # 1 for a term that it holds, less for one nearby
    score: float = 0.0


class Ranking:
    """The candidates found so far for one search of one tenant."""

    def __init__(self, tenant: Tenant, terms: Sequence[Term], labels: Sequence[str], trace: Trace) -> None:
        self.tenant = tenant
        self.trace = trace
        self.labels = list(labels)
        self.strong = [term for term in terms if not term.weak][:MOST_TERMS]
        self.counts = self._count(self.strong)
        self.weights = dict.fromkeys([term for term in terms if term.weak][:MOST_TERMS], WEAK_WEIGHT)
        # From 2 for a term that one text holds down to 1 for a common one: two terms always beat one.
        self.weights |= {term: 2 - math.log(max(count, 1), COMMON_FROM) for term, count in self.counts.items()}
        self._needles = [(term.needle, term) for term in self.weights]
        self.candidates: dict[str, Candidate] = {}

    def _count(self, terms: list[Term]) -> dict[Term, int]:
        if not terms:
            return {}
        cypher = " UNION ALL ".join(
            f"{_FULL_TEXT.format(f'term{index}')} WITH m LIMIT {COMMON_FROM} RETURN {index} AS term, count(m) AS texts"
            for index in range(len(terms))
        )
        parameters = {f"term{index}": term.query for index, term in enumerate(terms)}
        counts = {row[0]: row[1] for row in self.trace.read(self.tenant, cypher, parameters)}
        return {term: counts.get(index, 0) for index, term in enumerate(terms)}

    def add(self, row: Sequence[Any]) -> Candidate:
        """Takes CANDIDATE_COLUMNS. The index stems again and ignores order, so what it matched is checked here."""
        candidate = self.candidates.get(row[0])
        if candidate is None:
            text = f" {row[2] or ''} "
            candidate = Candidate(row[0], row[1], text, str(row[3] or ""), row[4] == "superseded", row[5])
            self.candidates[candidate.id] = candidate
            self.grant(candidate, [term for needle, term in self._needles if needle in text], 1.0)
        return candidate

    def grant(self, candidate: Candidate, terms: Iterable[Term], share: float) -> bool:
        """Says whether that raised its score."""
        before = candidate.score
        for term in terms:
            if share > candidate.credit.get(term, 0.0):
                candidate.credit[term] = share
        if not all(term.weak for term in candidate.credit):
            candidate.score = round(sum(self.weights[term] * part for term, part in candidate.credit.items()), 4)
        return candidate.score > before

    def find_rare(self) -> None:
        rare = [term.query for term, count in self.counts.items() if 0 < count < COMMON_FROM]
        if rare:
            cypher = f"{_FULL_TEXT.format('rare')} WITH m WHERE m._label IN $labels RETURN {CANDIDATE_COLUMNS}"
            for row in self.trace.read(self.tenant, cypher, {"rare": "|".join(rare), "labels": self.labels}):
                self.add(row)

    def find_common(self, limit: int, view: "View") -> None:
        common = [term.query for term, count in self.counts.items() if count >= COMMON_FROM][:MOST_COMMON_TERMS]
        cypher = (
            f"{_FULL_TEXT.format('common')} WITH m WHERE m._label IN $labels AND {view.condition} "
            f"WITH m ORDER BY m.created DESC LIMIT $most RETURN {CANDIDATE_COLUMNS}"
        )
        for together in range(len(common), 0, -1):
            if not self.could_place(together, limit, view):
                return
            query = "|".join(f"({' '.join(group)})" for group in combinations(common, together))
            parameters = {"common": query, "labels": self.labels, "most": 2 * limit + 10, **view.parameters}
            for row in self.trace.read(self.tenant, cypher, parameters):
                self.add(row)

    def could_place(self, score: float, limit: int, view: "View") -> bool:
        """Whether a new candidate with this score would be among the first `limit`."""
        scores = sorted((each.score for each in self.candidates.values() if view.shows(each)), reverse=True)
        return not scores or (score >= CUTOFF * scores[0] and (len(scores) < limit or score > scores[limit - 1]))

    def best(self, view: "View") -> list[Candidate]:
        """Best first, and newest first among equals."""
        shown = [each for each in self.candidates.values() if each.score and view.shows(each)]
        shown.sort(key=lambda each: (each.score, each.created, each.id), reverse=True)
        return [each for each in shown if each.score >= CUTOFF * shown[0].score]

    def matched(self, candidate: Candidate) -> tuple[str, ...]:
        return tuple(term.word for term in self.weights if term in candidate.credit)

    def coverage(self, candidate: Candidate) -> float:
        """The share of the search's telling words that the candidate accounts for."""
        return round(sum(candidate.credit.get(term, 0.0) for term in self.strong) / max(len(self.strong), 1), 3)


@dataclass(frozen=True)
class View:
    """Which versions a search sees: the current ones, those current at a time, or all that there were by then."""

    history: bool = False
    as_of: str | None = None

    @property
    def condition(self) -> str:
        """`shows` in Cypher, for the node `m`."""
        current = "coalesce(m.status, '') <> 'superseded'"
        if self.as_of is None:
            return "true" if self.history else current
        existed = "coalesce(m.created, '') <= $as_of"
        return existed if self.history else f"{existed} AND ({current} OR m.superseded_at > $as_of)"

    @property
    def parameters(self) -> dict[str, str]:
        return {} if self.as_of is None else {"as_of": self.as_of}

    def shows(self, candidate: Candidate) -> bool:
        if self.as_of is not None and candidate.created > self.as_of:
            return False
        if self.history or not candidate.superseded:
            return True
        return self.as_of is not None and str(candidate.superseded_at or "") > self.as_of


def search(tenant: Tenant, text: str, labels: Sequence[str], *, limit: int = 20) -> list[Match]:
    """The nodes with one of these labels whose search text best fits the words, best first."""
    ranking = rank(tenant, terms_of(text), labels, limit)
    return [
        Match(each.id, each.label, each.score, ranking.matched(each), ranking.coverage(each))
        for each in ranking.best(View())[:limit]
    ]


def rank(tenant: Tenant, terms: Sequence[Term], labels: Sequence[str], limit: int) -> Ranking:
    ranking = Ranking(tenant, terms, labels, Trace())
    ranking.find_rare()
    ranking.find_common(limit, View())
    return ranking


def holding_all(tenant: Tenant, tokens: Sequence[str], limit: int, trace: Trace | None = None) -> list[str]:
    """The ids of the newest current memories that the index has under every one of these tokens."""
    cypher = (
        f"{_FULL_TEXT.format('all')} WITH m WHERE m._label = 'Memory' AND {View().condition} "
        "RETURN m._id ORDER BY m.created DESC LIMIT $limit"
    )
    rows = (trace or Trace()).read(tenant, cypher, {"all": " ".join(tokens), "limit": limit}) if tokens else []
    return [row[0] for row in rows]
