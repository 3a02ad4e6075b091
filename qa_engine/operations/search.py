"""Searching the organisation's own text."""

from typing import Annotated

from msgspec import Meta

from qa_engine.engine import MAX_QUESTION_LENGTH
from qa_engine.operations.base import Call, Request, operation
from qa_engine.search.paging import MOST_OFFSET, MOST_RESULTS, Passages, search_passages


class SearchRequest(Request, kw_only=True):
    q: Annotated[str, Meta(min_length=1, max_length=MAX_QUESTION_LENGTH, description="Words, or a whole question.")]
    limit: Annotated[int, Meta(ge=1, le=MOST_RESULTS, description="The most passages to return.")] = 10
    offset: Annotated[int, Meta(ge=0, le=MOST_OFFSET, description="The last page's `next_offset`.")] = 0


@operation("GET /api/search", tool="search")
def search(call: Call, request: SearchRequest) -> Passages:
    """Find passages in the organisation's documents, decision records, changelogs, commits, tickets and threads.

    Each is quoted word for word with its file and lines, best first, one a document. A passage is something to read,
    not a checked fact: `match` says whether it covers the words (close) or is only the nearest (loose), and `status`
    marks text that no longer holds. For facts such as owners and dependencies, use `ask`.
    """
    return search_passages(call.tenant(), request.q, limit=request.limit, offset=request.offset)
