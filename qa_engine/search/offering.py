"""Which of a search's passages are worth offering with an answer."""

import re
from collections import Counter

from qa_engine.answer import EvidenceNode, Quote
from qa_engine.naming import node_key
from qa_engine.search.intents import Part
from qa_engine.search.lookup import HISTORY, Reader
from qa_engine.search.pages import part_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.relevance import Candidate
from qa_engine.search.shelves import MOST_QUOTES, PAGES

_CONSIDERED = 10
# A loose quote holds at least this share of the question, by rarity. It must hold more if it is not a
# page's, or if the question is after a fact.
_LOOSE_PAGE, _LOOSE_OTHER = 0.3, 0.7
# A quote that scores under this share of the best one is noise beside it.
_CUTOFF = 0.4
_NUMBERED_RECORD = re.compile(r"\badr\W?\d+\b", re.IGNORECASE)


def close_pages(search: PassageSearch) -> list[Quote]:
    return search.quotes([each for each in search.best(MOST_QUOTES) if each.close and each.shelf in PAGES])


def worth_reading(search: PassageSearch, *, is_after_a_fact: bool) -> list[Candidate]:
    """Nothing, unless some passage has enough of the question. Pages that score about as well then join it."""
    candidates = [each for each in search.best(_CONSIDERED) if each.shelf != "Commit" or not search.intent.page]
    least_in_page = _LOOSE_OTHER if is_after_a_fact else _LOOSE_PAGE
    enough = [each for each in candidates if each.coverage >= (least_in_page if each.path else _LOOSE_OTHER)]
    if not enough:
        return []
    kept = []
    for each in candidates:
        joins = bool(each.path) and not is_after_a_fact and each.coverage >= _LOOSE_PAGE / 2
        if each.close or ((joins or each in enough) and each.score >= _CUTOFF * enough[0].score):
            kept.append(each)
    return _varied(kept, 2 if search.intent.change else 1)


def _varied(candidates: list[Candidate], most_alike: int) -> list[Candidate]:
    """Commits and changelogs repeat one another, so past `most_alike` they give way to any other text."""
    seen: Counter[str] = Counter()
    first, last = [], []
    for each in candidates:
        seen[each.shelf] += 1
        if each.shelf in HISTORY and seen[each.shelf] > most_alike:
            last.append(each)
        else:
            first.append(each)
    return (first + last)[:MOST_QUOTES]


def within_page(found: list[Candidate], node: EvidenceNode) -> list[Candidate]:
    """Only a page's own passages, if the node is a page and has some."""
    return [each for each in found if node.label in PAGES and each.key == node_key(node.id)] or found


def absent_record(question: str, search: PassageSearch) -> str | None:
    """A page that has "ADR" and "99" somewhere says nothing of ADR 99."""
    records = _NUMBERED_RECORD.findall(question)
    is_known = any(_NUMBERED_RECORD.fullmatch(" ".join(node.words)) for node in search.named)
    return records[0] if records and not is_known and not search.lookup.is_empty else None


def at_part(reader: Reader, question: str, quote: Quote, found: list[Candidate], part: Part | None) -> Quote:
    """Of a record whose title is the question's subject, the part that was asked for, wherever the words were."""
    key = node_key(str(quote.id))
    if not any(each.key == key and each.shelf == "Decision" and each.titled for each in found):
        return quote
    return part_of(reader, str(quote.id), part or "opening", question) or quote
