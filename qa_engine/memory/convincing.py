"""Whether a search has found anything. Among many memories, some will share a word with any search.

The figures are fitted to the first two sets in benchmark/sentences/, where a fifth of unrelated searches then find one.
"""

from qa_engine.memory.scoring import Candidate, Ranking
from qa_engine.memory.vocabulary import RELATED, is_chore, is_common, is_tool

# What a word of the search counts for, where the memory has it as it is, or only in other words.
_OWN, _OWN_CHORE, _LENT = 1.0, 0.4, 0.47
# The sum must reach this, and more for each word of the search, or if the memory lacks the names that it gives.
_ENOUGH, _GROWTH, _WITHOUT_ITS_NAMES = 0.41, 0.3, 2
# With the encoder, it is the cosine that must be enough, with so much added for all of the words.
_ENOUGH_LIKENESS, _FOR_THE_WORDS = 0.34, 0.4


def convinces(ranking: Ranking, candidate: Candidate, words: str, cosine: float | None) -> bool:
    own = ranking.verbatim(candidate)
    if cosine is not None:
        return cosine + _FOR_THE_WORDS * candidate.share >= _ENOUGH_LIKENESS or len(own) > 1
    strong = [each.term for each in ranking.lookup.strong]
    telling = [term for term in strong if not is_common(term.token)] or strong
    held = [term.token for term in telling if term.token in candidate.credit]
    found = sum(_LENT if token not in own else _OWN_CHORE if is_chore(token) else _OWN for token in held)
    names = [x.token for x in telling if is_tool(x.token) or not (x.word.islower() or words.startswith(x.word))]
    lacks_names = bool(names) and all(candidate.credit.get(name, 0.0) <= RELATED for name in names)
    needed = _ENOUGH * len(telling) ** _GROWTH * (_WITHOUT_ITS_NAMES if lacks_names else 1)
    return found >= needed or ranking.coverage(candidate) >= 0.5
