"""Recall by meaning, where no memory plainly has a search's words; and whether the search has found anything at all."""

import math

from qa_engine.memory.likeness import USUAL_STORE, Likeness, names_in
from qa_engine.memory.scoring import Candidate, Ranking
from qa_engine.memory.views import View
from qa_engine.odds import Model, Signs, odds
from qa_engine.search.encoder import Encoder

# No vector is stored, so a search is compared with the memories that its words found, and so many of the newest.
MOST_COMPARED = 300
MOST_ENCODED = 48  # the best of those; each takes the encoder some tens of milliseconds
# What a cosine adds to a score, which is 1 for all of the words.
_BY_VECTORS, _BY_ENCODER = 6.0, 9.0
_BESIDE_WORDS = 0.085  # the share of that where the words have surely found something; more lowers LoCoMo's recall
# Among twice as many memories a likeness is more often chance, though not twice as often, as memories share subjects.
_CROWDING = 0.6
_FEW = 20  # memories, under which their mean says more of the one that is found than of their field
_BESIDE_A_HIT = -3.0  # the odds that are enough, once one hit convinces
_FIRST_HITS, _WEIGHED = 5, 12  # of which one must convince; and the most that are shown for their meaning alone


class Meaning:
    """Making one adds to the ranking: the newest memories, and to each score what the meaning is worth."""

    def __init__(self, ranking: Ranking, view: View, words: str, encoder: Encoder | None) -> None:
        self._ranking, self._names = ranking, names_in(words)
        has_words = any(map(self.is_sure, ranking.best(view)[:_FIRST_HITS]))
        if encoder or not has_words:
            ranking.add_newest(MOST_COMPARED)
        candidates = ranking.in_view(view)
        self._likeness = Likeness(words, [each.searched for each in candidates])
        self._crowding = _CROWDING * math.log(max(len(candidates), 1) / USUAL_STORE)
        self._encoded: dict[str, float] = {}
        cosines = [self._likeness.cosine(each.searched) for each in candidates]
        self._field = sum(cosines) / max(len(cosines), _FEW)
        share = _BESIDE_WORDS if has_words else 1.0
        self._reward(candidates, cosines, share * _BY_VECTORS)
        if encoder and (best := sorted(candidates, key=lambda each: -each.score)[:MOST_ENCODED]):
            from qa_engine.memory.projection import similarities  # It needs NumPy.

            cosines = similarities(encoder, words, [each.text for each in best])
            self._reward(best, cosines, share * _BY_ENCODER)
            self._encoded = {each.id: cosine for each, cosine in zip(best, cosines, strict=True)}

    def _reward(self, candidates: list[Candidate], cosines: list[float], weight: float) -> None:
        for each, cosine in zip(candidates, cosines, strict=True):
            self._ranking.reward(each, weight * max(cosine, 0.0))

    def signs(self, candidate: Candidate) -> Signs:
        signs = self._likeness.signs(candidate.searched) | {"mean cosine": 30 * self._field}
        return signs | ({"encoder's cosine": 10 * self._encoded[candidate.id]} if candidate.id in self._encoded else {})

    def _odds_of(self, candidate: Candidate) -> float:
        model: Model = "encoded" if candidate.id in self._encoded else "recall"
        return odds(model, self.signs(candidate))

    def is_sure(self, candidate: Candidate) -> bool:
        """It has two of the search's uncommon words, or all of its names, so nothing need be weighed."""
        own = self._ranking.verbatim(candidate)
        return len(own) > 1 or (bool(self._names) and self._names <= set(own))

    def convinces(self, best: list[Candidate]) -> bool:
        first = best[:_FIRST_HITS]
        return any(map(self.is_sure, first)) or any(self._odds_of(each) >= self._crowding for each in first)

    def likely(self, best: list[Candidate]) -> set[str]:
        """The ids of those that are worth showing for their meaning, once something has been found."""
        return {each.id for each in best[:_WEIGHED] if self._odds_of(each) > _BESIDE_A_HIT + max(self._crowding, 0)}
