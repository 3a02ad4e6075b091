"""The passages that stand beside a reason or an overview."""

import re

from qa_engine.answer import Answer, Quote
from qa_engine.answering.quoting import MOST_QUOTES, PAGES, Occasion
from qa_engine.answering.quoting.subjects import parts_of
from qa_engine.answering.setting import Setting
from qa_engine.search.intents import intent_of, part_asked
from qa_engine.search.pages import part_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.synonyms import Named, named_by_id

# Where one of these has no page of its own, another page may explain it.
_EXPLAINED = ("Project", "Folder", "Topic", "Library")
_AS_IN_CODE = re.compile(r"\w[./_]\w|[a-z][A-Z]")


def beside_facts(setting: Setting, question: str, answer: Answer, occasion: Occasion, named: list[str]) -> list[Quote]:
    """`named` has the ids of the nodes that the question names."""
    owners = [item.of.id if item.of else item.id for item in answer.answers[:MOST_QUOTES]]
    ids = list(dict.fromkeys(filter(None, owners)))
    if occasion == "reason":
        return _reasons(setting, question, ids or named)
    wants_pages = intent_of(question).page
    if occasion == "pages":
        return _close_pages(setting, question) if wants_pages and named else []
    subjects = named_by_id(setting.tenant, ids if occasion == "place" else named or ids)
    if occasion == "place" and _AS_IN_CODE.search(question):
        subjects = [node for node in subjects if node.label in PAGES]
    own = list(parts_of(setting.tenant, question, subjects, part_asked(question) or "opening"))
    is_unexplained = not own and any(_may_be_explained(node, question) for node in subjects)
    if is_unexplained or (occasion == "place" and wants_pages):
        paths = {quote.path for quote in own}
        own += [quote for quote in _close_pages(setting, question) if quote.path not in paths]
    return own[:MOST_QUOTES]


def _may_be_explained(node: Named, question: str) -> bool:
    """A file that is named in plain words, as in "Where are secrets stored?", is only one thing that they may mean."""
    if node.label == "File":
        return _AS_IN_CODE.search(question) is None
    return node.label in _EXPLAINED


def _close_pages(setting: Setting, question: str) -> list[Quote]:
    search = PassageSearch(setting.tenant, setting.info.schema, question)
    return search.quotes([each for each in search.best(MOST_QUOTES) if each.close and each.shelf in PAGES])


def _reasons(setting: Setting, question: str, ids: list[str]) -> list[Quote]:
    """Why not something else is told where the record speaks of that, and why this where it gives its reasons."""
    quotes = [quote for node_id in ids if (quote := part_of(setting.tenant, node_id, "reason", question))]
    if quotes and intent_of(question).why_not:
        search = PassageSearch(setting.tenant, setting.info.schema, question)
        found = {quote.id: quote for quote in search.quotes([x for x in search.best(MOST_QUOTES) if not x.titled])}
        return [found.get(quote.id, quote) for quote in quotes]
    return quotes
