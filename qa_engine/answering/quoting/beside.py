"""The passages that stand beside a reason or an overview."""

from qa_engine.answer import Answer, Quote
from qa_engine.answering.quoting import Occasion
from qa_engine.answering.setting import Setting
from qa_engine.search.intents import intent_of, part_asked
from qa_engine.search.offering import close_pages
from qa_engine.search.pages import part_of
from qa_engine.search.passages import PassageSearch
from qa_engine.search.shelves import MOST_QUOTES, PAGES
from qa_engine.search.subjects import AS_IN_CODE, may_be_explained, parts_of
from qa_engine.search.synonyms import named_by_id


def beside_facts(setting: Setting, question: str, answer: Answer, occasion: Occasion, named: list[str]) -> list[Quote]:
    """`named` has the ids of the nodes that the question names."""
    owners = [item.of.id if item.of else item.id for item in answer.answers[:MOST_QUOTES]]
    ids = list(dict.fromkeys(filter(None, owners)))
    if occasion == "reason":
        return _reasons(setting, question, ids or named)
    if occasion == "pages":
        return _close_pages(setting, question) if intent_of(question).page and named else []
    if occasion == "place":
        return _about(setting, question, ids, asks_where=True)
    return _about(setting, question, named or ids, asks_where=False)


def _about(setting: Setting, question: str, ids: list[str], *, asks_where: bool) -> list[Quote]:
    """The nodes' own pages, and where those may not be enough, others."""
    subjects = named_by_id(setting.tenant, ids)
    if asks_where and AS_IN_CODE.search(question):
        subjects = [node for node in subjects if node.label in PAGES]
    own = list(parts_of(setting.tenant, question, subjects, part_asked(question) or "opening"))
    is_unexplained = not own and any(may_be_explained(node, question) for node in subjects)
    if is_unexplained or (asks_where and intent_of(question).page):
        paths = {quote.path for quote in own}
        own += [quote for quote in _close_pages(setting, question) if quote.path not in paths]
    return own[:MOST_QUOTES]


def _close_pages(setting: Setting, question: str) -> list[Quote]:
    return close_pages(PassageSearch(setting.tenant, setting.info.schema, question))


def _reasons(setting: Setting, question: str, ids: list[str]) -> list[Quote]:
    """Why not something else is told where the record speaks of that, and why this where it gives its reasons."""
    quotes = [quote for node_id in ids if (quote := part_of(setting.tenant, node_id, "reason", question))]
    if quotes and intent_of(question).why_not:
        search = PassageSearch(setting.tenant, setting.info.schema, question)
        found = {quote.id: quote for quote in search.quotes([x for x in search.best(MOST_QUOTES) if not x.titled])}
        return [found.get(quote.id, quote) for quote in quotes]
    return quotes
