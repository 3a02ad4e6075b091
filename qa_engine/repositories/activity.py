"""People ranked by their commits in some places, and places ranked by the commits of some people."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import msgspec

from qa_engine.answer import EvidenceEdge
from qa_engine.forms import Step
from qa_engine.graph.writing.expertise import HALF_WAY_POINTS, strength
from qa_engine.places import terms
from qa_engine.query.sets import Matches
from qa_engine.query.statements import Match, Proof, RankedEdge, Stage, Statements
from qa_engine.repositories.history import (
    Moment,
    Share,
    authorship_of,
    count_of,
    meet,
    points_of,
    proof_of,
)

_MOST_WITNESSES = 3  # commits shown behind one of the first ranks
_FIRST_RANKS = 50
_BY_EXPERTISE = (terms.KNOWS_ABOUT, terms.WORKS_ON)


class Standing(msgspec.Struct):
    """What one person did in a question's places, or its people in one place."""

    shares: list[Share]
    score: float  # what ranks it
    commit_points: float = 0
    artifacts: int = 0  # decisions, documents, tickets and declarations, which count towards expertise too
    more_proof: Proof = ()

    @property
    def commits(self) -> int:
        return count_of(self.shares)

    def moment(self, last: bool, *, authored: bool = False) -> Moment | None:
        shares = [share for share in self.shares if not (authored and share.co_authored)]
        return max((x.last for x in shares), default=None) if last else min((x.first for x in shares), default=None)

    def details(self) -> dict[str, Any] | None:
        if (latest := self.moment(last=True)) is None:
            return None
        points = {"commit_points": round(self.commit_points, 4)} if self.commit_points else {}
        return {"commits": self.commits, "latest": latest.date, **points}


def standings_of(groups: Mapping[str, list[Share]], kind: str, newest: Mapping[str, str]) -> dict[str, Standing]:
    if kind in _BY_EXPERTISE:
        points = {key: points_of(shares, newest) for key, shares in groups.items()}
        return {key: Standing(shares, strength(points[key], 0), points[key]) for key, shares in groups.items()}
    score = authorship_of if kind == terms.WROTE else count_of
    return {key: Standing(shares, score(shares)) for key, shares in groups.items()}


def add_topic(statements: Statements, standings: dict[str, Standing], topic: str) -> None:
    """Expertise is one measure: what people earned in a topic adds to their commits in the folder of its name."""
    declared = Stage((Step("DECLARES_EXPERTISE", False),))
    floors = {x.node.id: _rank_in(x.proof) for _, x in statements.paths([topic], [Stage(), declared])}
    for _, known in statements.paths([topic], [Stage(), Stage((Step(terms.KNOWS_ABOUT, False),))]):
        rank, level = _rank_in(known.proof), floors.get(known.node.id)
        if rank is None or rank.strength >= 1:
            continue
        floor = level.strength if level else 0
        earned = (rank.strength - floor) / (1 - floor)
        standing = standings.setdefault(known.node.id, Standing([], 0))
        standing.score = strength(standing.commit_points + HALF_WAY_POINTS * earned / (1 - earned), floor)
        standing.artifacts, standing.more_proof = rank.evidence_count or 0, known.proof


def _rank_in(proof: Proof) -> RankedEdge | None:
    return next((part for part in proof if isinstance(part, RankedEdge)), None)


def ranked_matches(statements: Statements, standings: Mapping[str, Standing], behind: Mapping[str, Match]) -> Matches:
    """Best first, each with its latest commits. `behind` holds the proofs of the places or people at the other end."""
    by_score = sorted(standings, key=lambda key: -standings[key].score)
    witnesses = {
        key: sorted(((x.last, x.person) for x in standings[key].shares), reverse=True)[
            : _MOST_WITNESSES if rank < _FIRST_RANKS else 1
        ]
        for rank, key in enumerate(by_score)
    }
    meet(statements, [*standings, *_ids(x for own in witnesses.values() for x in own)])
    order = sorted(standings, key=lambda key: (-standings[key].score, statements.nodes[key].name.casefold(), key))
    matches: Matches = {}
    for rank, key in enumerate(order):
        proof = _proof(statements, witnesses[key], behind) + standings[key].more_proof
        matches[key] = Match(statements.nodes[key], tuple(dict.fromkeys(proof)), None, rank + 1)
    return matches


def witnessed(statements: Statements, witnesses: Sequence[tuple[Moment, str]], behind: Mapping[str, Match]) -> Proof:
    meet(statements, _ids(witnesses))
    return _proof(statements, witnesses, behind)


def _proof(statements: Statements, witnesses: Sequence[tuple[Moment, str]], behind: Mapping[str, Match]) -> Proof:
    proof: Proof = ()
    for moment, person in witnesses:
        commit, place = moment.ids
        for key in (place, commit, person):
            proof += behind[key].proof if key in behind else ()
        proof += proof_of(statements, person, moment)
    return proof


def _ids(witnesses: Iterable[tuple[Moment, str]]) -> list[str]:
    return [key for moment, person in witnesses for key in (*moment.ids, person)]


def as_rank(standing: Standing, proof: Proof) -> tuple[RankedEdge, ...]:
    """An expert's strength, on an edge of their proof."""
    edges = [x.edge if isinstance(x, RankedEdge) else x for x in proof if isinstance(x, EvidenceEdge | RankedEdge)]
    own = [x for x in edges if x.type == terms.KNOWS_ABOUT] or [x for x in edges if x.type == terms.COMMITTED]
    return (RankedEdge(own[0], standing.score, standing.commits + standing.artifacts),) if own else ()
