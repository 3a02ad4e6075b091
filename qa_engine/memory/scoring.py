"""How well memories fit a search: by the words that they hold, and by those that they are lent."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from qa_engine.graph.fulltext.indexing import slot_name
from qa_engine.graph.fulltext.postings import SHARD_SIZE, body_weight, impact
from qa_engine.graph.fulltext.words import Term, tokens_of
from qa_engine.memory.views import View
from qa_engine.memory.vocabulary import ALIKE, RELATED, is_common
from qa_engine.search.lookup import Lookup, Reader, Weighted
from qa_engine.search.ranking import MOST_CANDIDATES, side_by_side

# A hit that scores under this share of the best one is noise beside it.
CUTOFF = 0.34
_SIDE_BY_SIDE = 0.15
_COMMON_WORD = 0.5
_ANOTHER_RELATED = 0.15
_SAME_WORD = 0.9  # in another number, or as a short form

CANDIDATE_COLUMNS = "n._id, n.name, n.key, n.about_names, n.created, n.status, n.superseded_at"
_AT_SLOTS = (
    "UNWIND $slots AS slot MATCH (t:_Text {slot: slot}) WITH t MATCH (n:Entity {_k: t.k}) "
    f"RETURN collect([{CANDIDATE_COLUMNS}])"
)


@dataclass(slots=True)
class Candidate:
    id: str
    text: str
    searched: str  # with its key and subjects
    created: str
    superseded: bool
    superseded_at: str | None
    credit: dict[str, float] = field(default_factory=dict)  # by a term's token: 1 for the word itself, else less
    share: float = 0.0  # of the search's words, by weight
    fit: float = 1.0  # less for a long text, more for one that has the words side by side
    bonus: float = 0.0  # from its neighbours or its meaning
    score: float = 0.0

    @property
    def has_a_word(self) -> bool:
        """More than one that only belongs to the same subject."""
        return self.share > 0 and max(self.credit.values()) > RELATED


def _share(term: Weighted, tokens: str) -> float:
    """Several words of a term's subject say more than one: "keyboard" and "contrast" for "accessibility"."""
    share = term.share_in(tokens)
    if share != RELATED:
        return share
    return min(RELATED + _ANOTHER_RELATED * (sum(needle in tokens for needle, _ in term.needles) - 1), ALIKE)


class Ranking:
    """The candidates found so far for one search of one tenant. A score is about 1 for all of the words."""

    def __init__(self, reader: Reader, terms: Sequence[Term]) -> None:
        self._reader = reader
        self.lookup = Lookup(reader, terms, {"Memory": 1.0})
        self.terms = {each.term.token: each for each in self.lookup.terms}
        self.weights = {x: term.weight * (_COMMON_WORD if is_common(x) else 1) for x, term in self.terms.items()}
        self.total = sum(self.weights.values()) or 1.0
        self.candidates: dict[str, Candidate] = {}

    def find(self, wanted: int, view: View) -> None:
        """Reads the best by the index, until so many of them are in view."""
        read: set[str] = set()
        most = wanted
        while most <= MOST_CANDIDATES:
            places = self.lookup.best(most)
            slots = sorted({place.slot for _, place in places} - read)
            self._add_at(slots)
            read.update(slots)
            if len(places) < most or 2 * len(self.in_view(view)) >= wanted:
                return
            most *= 4

    def add_newest(self, most: int) -> None:
        """By their slots in the index, as to order all memories by time would read them all."""
        for (given,) in self._reader.read("MATCH (s:_Shelf {name: 'Memory'}) RETURN s.slots"):
            places = (divmod(slot, SHARD_SIZE) for slot in range(max(given - most, 0), given))
            self._add_at([slot_name(f"Memory {shard}", place) for shard, place in places])

    def _add_at(self, slots: list[str]) -> None:
        for row in self._reader.read(_AT_SLOTS, {"slots": slots})[0][0] if slots else ():
            self.add(row)

    def add(self, row: Sequence[Any]) -> Candidate:
        """Takes CANDIDATE_COLUMNS."""
        node_id, text, key, subjects, created, status, superseded_at = row
        if node_id not in self.candidates:
            searched = f"{text} {key or ''} {subjects or ''}"
            tokens = tokens_of(searched)
            spaced = f" {' '.join(tokens)} "
            candidate = Candidate(
                node_id, str(text), searched, str(created or ""), status == "superseded", superseded_at
            )
            candidate.fit = impact(body_weight(len(tokens))) / impact(body_weight(0))
            candidate.fit *= 1 + _SIDE_BY_SIDE * side_by_side(self.lookup.strong, spaced)
            candidate.credit = {token: share for token, term in self.terms.items() if (share := _share(term, spaced))}
            self.candidates[node_id] = candidate
            self._score(candidate)
        return self.candidates[node_id]

    def grant(self, candidate: Candidate, tokens: Iterable[str], share: float) -> bool:
        """Says whether that raised its score."""
        before = candidate.score
        for token in tokens:
            candidate.credit[token] = max(share, candidate.credit.get(token, 0.0))
        self._score(candidate)
        return candidate.score > before

    def reward(self, candidate: Candidate, bonus: float) -> None:
        candidate.bonus += bonus
        self._score(candidate)

    def _score(self, candidate: Candidate) -> None:
        credit = candidate.credit.items()
        is_telling = sum(share for token, share in credit if not self.terms[token].term.weak) > RELATED
        candidate.share = sum(self.weights[token] * share for token, share in credit) / self.total if is_telling else 0
        candidate.score = round(candidate.fit * candidate.share + candidate.bonus, 4)

    def in_view(self, view: View) -> list[Candidate]:
        return [x for x in self.candidates.values() if view.shows(x.created, x.superseded, x.superseded_at)]

    def could_place(self, score: float, limit: int, view: View) -> bool:
        """Whether a new candidate with this score would be among the first `limit`."""
        scores = [each.score for each in self.best(view)]
        return not scores or (score >= CUTOFF * scores[0] and (len(scores) < limit or score > scores[limit - 1]))

    def best(self, view: View, cutoff: float = CUTOFF, spared: Container[str] = ()) -> list[Candidate]:
        """Best first, and newest first among equals. The cutoff passes over the ids in `spared`."""
        shown = [each for each in self.in_view(view) if each.score > 0]
        shown.sort(key=lambda each: (each.score, each.created, each.id), reverse=True)
        return [each for each in shown if each.score >= cutoff * shown[0].score or each.id in spared]

    def held(self, candidate: Candidate) -> list[Weighted]:
        return [term for token, term in self.terms.items() if token in candidate.credit]

    def verbatim(self, candidate: Candidate) -> list[str]:
        """The tokens of the search's telling and uncommon words that it has as they are."""
        tokens = (each.term.token for each in self.lookup.strong)
        return [token for token in tokens if candidate.credit.get(token, 0.0) >= _SAME_WORD and not is_common(token)]

    def coverage(self, candidate: Candidate) -> float:
        """The share of the search's telling words that the candidate accounts for."""
        strong = self.lookup.strong
        return round(sum(candidate.credit.get(each.term.token, 0.0) for each in strong) / max(len(strong), 1), 3)
