"""The passages that a question gets in place of an answer."""

import re

import msgspec

from qa_engine.answer import Answer, EvidenceNode
from qa_engine.answering.conversation import Context
from qa_engine.answering.quoting.saying import say_found, say_no_record, say_part
from qa_engine.answering.setting import Setting
from qa_engine.naming import words_of
from qa_engine.planner.spelling import is_real, one_edit_from
from qa_engine.search.intents import Part, part_asked, subject_of
from qa_engine.search.lookup import commonest
from qa_engine.search.offering import absent_record, at_part, within_page, worth_reading
from qa_engine.search.pages import headings_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.relevance import Candidate
from qa_engine.search.subjects import is_one_record, parts_of, subjects_of
from qa_engine.search.synonyms import Named, named_by_id

_RESPELT_LENGTHS = range(5, 16)
_PRONOUNS = frozenset(["it", "its", "he", "she", "him", "her", "his", "they", "them", "their"])
_AFTER_A_FACT = re.compile(r"\W*(?:who|whom|whose|how many|when (?:did|was|were))\b", re.IGNORECASE)
_AFTER_A_LIST = re.compile(r"\W*(?:which|list|show|how many)\b", re.IGNORECASE)


def quote_in_place_of_facts(setting: Setting, question: str, answer: Answer, undescribed: list[str]) -> None:
    """`undescribed` has the ids of the nodes whose description was asked for in vain."""
    referents = [each.node for group in setting.referents.get("it", ()) for each in group]
    if not referents and _is_about_something_unsaid(question):
        return
    search, corrections = _search(setting, " ".join([question, *(node.name for node in referents[:1])]))
    if part := "opening" if undescribed else part_asked(question):
        subjects = named_by_id(setting.tenant, undescribed)
        # The page that is named after a thing does not say why it is gone.
        if not (subjects or search.intent.why_not):
            subjects = subjects_of(setting.tenant, question, search.named, [node.id for node in referents])
        if _quoted_part(setting, question, answer, subjects, part):
            return
        if record := absent_record(question, search):
            say_no_record(answer, record)
            return
    found = _passages(question, answer, search, referents)
    answer.quotes = [at_part(setting.tenant, question, quote, found, part) for quote in search.quotes(found)]
    say_found(answer, question, search.lookup.absent, corrections)


def _quoted_part(setting: Setting, question: str, answer: Answer, subjects: list[Named], part: Part) -> bool:
    if answer.status == "ambiguous" and not is_one_record(subjects):
        return False
    if quotes := list(parts_of(setting.tenant, question, subjects, part)):
        answer.quotes = quotes
        say_part(answer, part, headings_of(setting.tenant, str(quotes[0].id), part))
        answer.context = msgspec.to_builtins(Context(question, items=[node.id for node in subjects]))
    return bool(quotes)


def _passages(question: str, answer: Answer, search: PassageSearch, referents: list[EvidenceNode]) -> list[Candidate]:
    is_understood = answer.status == "no_evidence" and not answer.unresolved
    is_after_a_fact = (is_understood and not search.intent.why) or _AFTER_A_FACT.match(question) is not None
    found = worth_reading(search, is_after_a_fact=is_after_a_fact)
    if is_understood and answer.cause == "not_imported" and _AFTER_A_LIST.match(question):
        found = [each for each in found if each.close]  # What is needed is the import, not a page that says "ticket".
    return within_page(found, referents[0]) if referents else found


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
