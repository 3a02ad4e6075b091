"""Current memories that a new one may contradict. They are pointed out, and never retired."""

from difflib import SequenceMatcher

from qa_engine.graph.database import Tenant
from qa_engine.memory.results import Conflict, Ref
from qa_engine.memory.search import View, rank
from qa_engine.memory.terms import terms_of
from qa_engine.memory.views import read_memories
from qa_engine.naming import search_words

MOST_CONFLICTS = 3
COMPARED = 10
WORDS_COMPARED = 200
ALIKE = 0.6
ALIKE_ON_ONE_SUBJECT = 0.4


def likely_conflicts(tenant: Tenant, text: str, about: list[Ref], leave_out: set[str]) -> list[Conflict]:
    """Two memories likely conflict when they say much the same of one subject, but not quite the same."""
    # "We use Express" and "We use Hono" share nothing but a weak word.
    terms = [term._replace(weak=False) for term in terms_of(text)]
    names = terms_of(" ".join(entity.name for entity in about))
    best = rank(tenant, list(dict.fromkeys(terms + names)), ["Memory"], COMPARED).candidates.values()
    current = sorted((each for each in best if View().shows(each)), key=lambda each: (-each.score, each.id))
    ids = [each.id for each in current if each.id not in leave_out][:COMPARED]
    predicate = {term.tokens for term in terms} - {term.tokens for term in names}
    words = search_words(text)[:WORDS_COMPARED]
    found = []
    for other in read_memories(tenant, ids).values():
        one_subject = not other.about.keys().isdisjoint(about)
        if (about and other.about and not one_subject) or predicate.isdisjoint(t.tokens for t in terms_of(other.text)):
            continue
        likeness = SequenceMatcher(None, words, search_words(other.text)[:WORDS_COMPARED], autojunk=False).ratio()
        if likeness >= (ALIKE_ON_ONE_SUBJECT if one_subject else ALIKE):
            found.append((-likeness, other.id, Conflict(other.id, other.text, other.author)))
    return [conflict for _, _, conflict in sorted(found)[:MOST_CONFLICTS]]
