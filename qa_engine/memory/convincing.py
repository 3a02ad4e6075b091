"""Whether a search has found anything. Among many memories, some will share a word with any search."""

import math
from typing import NamedTuple

from qa_engine.memory.scoring import Candidate, Ranking
from qa_engine.memory.views import View
from qa_engine.memory.vocabulary import RELATED, is_chore, is_common, is_tool, others_for
from qa_engine.search.lookup import Reader

_MOST_ECHOES = 4
_MOST_OF_IT = 0.7
_FITTED_AMONG = 60  # memories


class Counts(NamedTuple):
    held: float  # words of the search that the memory has, in any form
    close: float  # telling ones that it has as they are, or by a word like them
    unmet: float  # telling ones that it lacks
    echoes: float  # the memory's own words that belong with the search's
    lacks_a_name: float
    cosine: float


class Signs(NamedTuple):
    counts: Counts
    is_sure: bool  # it has so much of the search that nothing need be weighed
    is_encoded: bool


# The weights of the counts, and what their sum must reach, as `python -m benchmark.fit_recall` prints them.
_BY_WORDS = Counts(held=1.23, close=1.56, unmet=-0.4, echoes=0.41, lacks_a_name=-1.02, cosine=0.0), 3.52
_WITH_ENCODER = Counts(held=1.16, close=1.39, unmet=-0.3, echoes=0.15, lacks_a_name=-1.06, cosine=13.28), 5.92


def signs_of(ranking: Ranking, candidate: Candidate, words: str, cosine: float | None) -> Signs:
    strong = [each.term for each in ranking.lookup.strong]
    telling = [term for term in strong if not is_common(term.token)] or strong
    credits = [candidate.credit.get(term.token, 0.0) for term in telling if not is_chore(term.token)]
    names = [x.token for x in telling if is_tool(x.token) or not (x.word.islower() or words.startswith(x.word))]
    own = ranking.verbatim(candidate)
    kin = {other for term in telling for other in others_for(term.token)}.intersection(candidate.tokens.split())
    counts = Counts(
        held=sum(term.token in candidate.credit for term in strong),
        close=sum(credit > RELATED for credit in credits),
        unmet=credits.count(0.0),
        echoes=min(len({token for token in kin if not is_common(token)}.union(own)), _MOST_ECHOES),
        lacks_a_name=any(candidate.credit.get(name, 0.0) <= RELATED for name in names),
        cosine=cosine or 0.0,
    )
    has_its_names = bool(names) and set(names) <= set(own)
    is_sure = has_its_names or len(own) > 1 or ranking.coverage(candidate) >= _MOST_OF_IT
    return Signs(counts, is_sure, cosine is not None)


def weigh(weights: Counts, counts: Counts) -> float:
    return sum(weight * count for weight, count in zip(weights, counts, strict=True))


def convince(reader: Reader, view: View, hits: list[Signs]) -> bool:
    if not hits or any(each.is_sure for each in hits):
        return bool(hits)
    weights, enough = _WITH_ENCODER if hits[0].is_encoded else _BY_WORDS
    best = max((each.counts for each in hits), key=lambda counts: weigh(weights, counts))
    lacking = enough - weigh(weights, best)
    if best.lacks_a_name or not 0 <= lacking < math.log(_FITTED_AMONG):
        return lacking < 0
    # The weights are log odds, and among half as many memories a shared word is half as often chance.
    counting = f"MATCH (n:Memory) WHERE {view.condition} WITH n LIMIT {_FITTED_AMONG} RETURN count(n)"
    memories: int = reader.read(counting, view.parameters)[0][0]
    return memories * math.exp(lacking) < _FITTED_AMONG
