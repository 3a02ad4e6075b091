"""A search of a tenant's text, a page at a time."""

import msgspec

from qa_engine.answer import Quote
from qa_engine.errors import InputError, QAError
from qa_engine.graph.storage.meta import FORMAT_VERSION
from qa_engine.graph.tenant import Tenant
from qa_engine.search.passages import PassageSearch

MOST_RESULTS, MOST_OFFSET = 100, 1000


class Passages(msgspec.Struct, kw_only=True):
    """`next_offset` asks for the next page, and is null on the last. `absent` holds the words that no text has."""

    words: str
    text: str
    quotes: list[Quote]
    offset: int = 0
    next_offset: int | None = None
    absent: list[str] = []
    synthetic: bool = False


def search_passages(tenant: Tenant, words: str, *, limit: int = 10, offset: int = 0) -> Passages:
    if not words.strip():
        raise InputError("There are no words to search for.")
    if not 1 <= limit <= MOST_RESULTS or not 0 <= offset <= MOST_OFFSET:
        raise InputError(f"A search takes a limit of 1 to {MOST_RESULTS}, and an offset of 0 to {MOST_OFFSET:,}.")
    info = tenant.info()
    if info.format < FORMAT_VERSION:
        raise QAError(f"Tenant {tenant.name!r} has no search index yet. It gets one when qa opens it on the primary.")
    search = PassageSearch(tenant, info.schema, words)
    found = search.best(limit + 1, offset)
    quotes = search.quotes(found[:limit])
    following = offset + limit if len(found) > limit and offset + limit <= MOST_OFFSET else None
    return Passages(
        words=words,
        text=_summary(search, len(quotes), offset),
        quotes=quotes,
        offset=offset,
        next_offset=following,
        absent=search.lookup.absent,
        synthetic=info.synthetic,
    )


def _summary(search: PassageSearch, count: int, offset: int) -> str:
    if not search.lookup.terms:
        return "Those words are too common to search by."
    if search.lookup.is_empty:
        return "This tenant has no text to search. `qa import PATH` brings a checkout or a folder of documents."
    absent = " or ".join(f"“{word}”" for word in search.lookup.absent)
    lacking = f" No text has {absent}." if absent else ""
    if not count:
        return "There are no more passages." if offset else f"No passage fits.{lacking}"
    which = f"Passage {offset + 1}" if count == 1 else f"Passages {offset + 1} to {offset + count}"
    return f"{which}, best first, word for word.{lacking}"
