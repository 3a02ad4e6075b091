"""The passages that a question gets in place of an answer."""

import re
from collections import Counter

import msgspec

from qa_engine.answer import Answer, Quote
from qa_engine.answering.conversation import Context
from qa_engine.answering.quoting import MOST_QUOTES, PAGES
from qa_engine.answering.quoting.saying import say_found, say_no_record, say_part
from qa_engine.answering.quoting.subjects import parts_of, subjects_of
from qa_engine.answering.setting import Setting
from qa_engine.naming import node_key, words_of
from qa_engine.planner.spelling import is_real, one_edit_from
from qa_engine.search.intents import Part, part_asked, subject_of
from qa_engine.search.lookup import HISTORY, commonest
from qa_engine.search.pages import headings_of, part_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.relevance import Candidate
from qa_engine.search.synonyms import Named, named_by_id

_CONSIDERED = 10
# A loose quote holds at least this share of the question, by rarity. It must hold more if it is not a
# page's, or if the question is after a fact.
_LOOSE_PAGE, _LOOSE_OTHER = 0.3, 0.7
# A quote that scores under this share of the best one is noise beside it.
_CUTOFF = 0.4
_RESPELT_LENGTHS = range(5, 16)
_PRONOUNS = frozenset(["it", "its", "he", "she", "him", "her", "his", "they", "them", "their"])
_AFTER_A_FACT = re.compile(r"\W*(?:who|whom|whose|how many|when (?:did|was|were))\b", re.IGNORECASE)
_AFTER_A_LIST = re.compile(r"\W*(?:which|list|show|how many)\b", re.IGNORECASE)
_NUMBERED_RECORD = re.compile(r"\badr\W?\d+\b", re.IGNORECASE)


def quote_in_place_of_facts(setting: Setting, question: str, answer: Answer, undescribed: list[str]) -> None:
    """`undescribed` has the ids of the nodes whose description was asked for in vain."""
    referents = [each.node for group in setting.referents.get("it", ()) for each in group]
    if not referents and _is_about_something_unsaid(question):
        return
    search, corrections = _search(setting, " ".join([question, *(node.name for node in referents[:1])]))
    part = "opening" if undescribed else part_asked(question)
    subjects = named_by_id(setting.tenant, undescribed)
    if (
        part and not subjects and not search.intent.why_not
    ):  # The page that is named after a thing does not say why it is gone.
        subjects = subjects_of(setting.tenant, question, search.named, [node.id for node in referents])
    if part and _may_settle(answer, subjects) and (quotes := list(parts_of(setting.tenant, question, subjects, part))):
        answer.quotes = quotes
        say_part(answer, part, headings_of(setting.tenant, str(quotes[0].id), part))
        answer.context = msgspec.to_builtins(Context(question, items=[node.id for node in subjects]))
        return
    if part and (record := _absent_record(question, search)):
        say_no_record(answer, record)
        return
    is_understood = answer.status == "no_evidence" and not answer.unresolved
    found = worth_reading(question, search, is_after_a_fact=is_understood and not search.intent.why)
    if is_understood and answer.cause == "not_imported" and _AFTER_A_LIST.match(question):
        found = [each for each in found if each.close]  # What is needed is the import, not a page that says "ticket".
    if referents and referents[0].label in PAGES:
        found = [each for each in found if each.key == node_key(referents[0].id)] or found
    answer.quotes = [_at_part(setting, question, quote, found, part) for quote in search.quotes(found)]
    say_found(answer, question, search.lookup.absent, corrections)


def worth_reading(question: str, search: PassageSearch, *, is_after_a_fact: bool = False) -> list[Candidate]:
    """Nothing, unless some passage has enough of the question. Pages that score about as well then join it."""
    candidates = [each for each in search.best(_CONSIDERED) if each.shelf != "Commit" or not search.intent.page]
    is_after_a_fact = is_after_a_fact or _AFTER_A_FACT.match(question) is not None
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


def _may_settle(answer: Answer, subjects: list[Named]) -> bool:
    """To the grammar, "What is in ADR 18?" may mean its topics or its projects. It means its text."""
    return answer.status != "ambiguous" or [node.label for node in subjects] == ["Decision"]


def _absent_record(question: str, search: PassageSearch) -> str | None:
    """A page that has "ADR" and "99" somewhere says nothing of ADR 99."""
    records = _NUMBERED_RECORD.findall(question)
    is_known = any(_NUMBERED_RECORD.fullmatch(" ".join(node.words)) for node in search.named)
    return records[0] if records and not is_known and not search.lookup.is_empty else None


def _at_part(setting: Setting, question: str, quote: Quote, found: list[Candidate], part: Part | None) -> Quote:
    """Of a record whose title is the question's subject, the part that was asked for, wherever the words were."""
    key = node_key(str(quote.id))
    if not any(each.key == key and each.shelf == "Decision" and each.titled for each in found):
        return quote
    return part_of(setting.tenant, str(quote.id), part or "opening", question) or quote


def _is_about_something_unsaid(question: str) -> bool:
    """As in "Who owns it?". In "How do I install it?", that is what all of the tenant's pages are about."""
    if _PRONOUNS.isdisjoint(words_of(question)):
        return False
    return len(subject_of(question)) < (2 if _AFTER_A_FACT.match(question) else 1)


def _search(setting: Setting, words: str) -> tuple[PassageSearch, dict[str, str]]:
    """A word that neither English nor any text has is taken for a slip, if one edit gives a word of the texts."""
    search = PassageSearch(setting.tenant, setting.info.schema, words)
    corrections = {}
    for word in search.lookup.absent[:2] if not search.lookup.is_empty else ():
        is_slip = word.isalpha() and word.islower() and len(word) in _RESPELT_LENGTHS and not is_real(word)
        if is_slip and (meant := commonest(setting.tenant, one_edit_from(word))):
            corrections[word], words = meant, words.replace(word, meant)
    return (PassageSearch(setting.tenant, setting.info.schema, words) if corrections else search), corrections
