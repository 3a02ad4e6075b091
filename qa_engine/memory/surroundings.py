"""What tells for a memory besides its words: when it was noted, and what was noted next to it."""

from collections import defaultdict
from contextlib import suppress
from datetime import date, datetime, timedelta

from qa_engine.graph.fulltext.words import tokens_of
from qa_engine.memory.scoring import CANDIDATE_COLUMNS, Ranking
from qa_engine.memory.views import View
from qa_engine.memory.vocabulary import MONTHS
from qa_engine.search.lookup import Reader
from qa_engine.workspace.base import keys_of

# What a word is worth to a memory that lacks it, where the one so many places after it in its session has it.
_LENT = {-2: 0.3, -1: 0.6, 1: 0.4, 2: 0.25}
_LENDERS = 10
_ONE_SITTING = timedelta(minutes=30)
_DATE_SHARE = 0.9

_SITTING = """UNWIND $hits AS hit MATCH (m:Entity {_k: hit[0]}) WITH m, hit MATCH (m)<-[:CAPTURED]-(s)
WITH s, min(hit[1]) AS since, max(hit[2]) AS until
MATCH (s)-[:CAPTURED]->(n) WITH s, n, since, until WHERE n.created >= since AND n.created <= until
RETURN s._id, collect([n.created, n._id])"""
_BY_KEY = f"MATCH (n:Entity) WHERE n._k IN $keys RETURN collect([{CANDIDATE_COLUMNS}])"


def fetch(reader: Reader, ranking: Ranking, ids: list[str]) -> None:
    missing = sorted(set(ids) - ranking.candidates.keys())
    for row in reader.read(_BY_KEY, {"keys": keys_of(missing)})[0][0] if missing else ():
        ranking.add(row)


def add_dates(ranking: Ranking, today: date) -> None:
    """The day on which a memory was noted counts as words of it, for a search that names a month or a near day."""
    near = {"today": today, "yesterday": today - timedelta(days=1)}
    if ranking.terms.keys().isdisjoint([*near, *tokens_of(" ".join(MONTHS))]):
        return
    for candidate in ranking.candidates.values():
        if candidate.score and (moment := _moment(candidate.created)):
            day = moment.astimezone().date()
            said = tokens_of(MONTHS[day.month - 1]) + [word for word in near if near[word] == day]
            if not ranking.terms.keys().isdisjoint(said):
                said += [str(day.year), *(f"{day.day}{ending}" for ending in ("", "st", "nd", "rd", "th"))]
                ranking.grant(candidate, ranking.terms.keys() & said, _DATE_SHARE)


def add_neighbours(reader: Reader, ranking: Ranking, view: View) -> None:
    """One note often leans on the one before it. Words are lent only to a memory that has one of its own."""
    lenders = {each.id: each for each in ranking.best(view)[:_LENDERS]}
    hits = [
        [*keys_of([each.id]), (moment - _ONE_SITTING).isoformat(), (moment + _ONE_SITTING).isoformat()]
        for each in lenders.values()
        if (moment := _moment(each.created))
    ]
    lent: dict[str, dict[str, float]] = defaultdict(dict)
    for _, noted in reader.read(_SITTING, {"hits": hits}) if hits else ():
        order = [node_id for _, node_id in sorted(noted)]
        for place, lender in ((place, lenders[x]) for place, x in enumerate(order) if x in lenders):
            for distance, share in _LENT.items():
                if 0 <= place - distance < len(order):
                    loans = lent[order[place - distance]]
                    loans |= {x: max(share, loans.get(x, 0.0)) for x in ranking.verbatim(lender)}
    fetch(reader, ranking, list(lent))
    for node_id, loans in lent.items():
        if (candidate := ranking.candidates.get(node_id)) and candidate.score:
            gains = (ranking.weights[x] * max(share - candidate.credit.get(x, 0.0), 0) for x, share in loans.items())
            ranking.reward(candidate, sum(gains) / ranking.total)


def _moment(created: str) -> datetime | None:
    with suppress(ValueError):  # A graph file may hold anything there.
        moment = datetime.fromisoformat(created)
        return moment if 1000 < moment.year < 9000 else None
    return None
