"""A quote, with all that says where it is from."""

from collections.abc import Set as AbstractSet
from typing import Any, NamedTuple

from qa_engine.answer import Quote
from qa_engine.graph.fulltext.words import spans_of
from qa_engine.masking import mask_secrets
from qa_engine.search.excerpts import Excerpt

ORIGIN_COLUMNS = "n._id, n._label, n.name, n.source, n.url, coalesce(n.date, n.created)"


class Origin(NamedTuple):
    """The node that a text is from. Its first fields are ORIGIN_COLUMNS, which a graph file may fill with anything."""

    id: str
    label: str
    name: Any
    source: Any
    url: Any
    date: Any
    path: str
    repository: str


def quote_of(
    origin: Origin,
    heading: str,
    line: int | None,
    excerpt: Excerpt,
    *,
    close: bool,
    standing: str | None,
    marked: AbstractSet[str] = frozenset(),
) -> Quote:
    """`line` is where the excerpt's passage starts in its file, if it is a file's."""
    source, url, date = (value if isinstance(value, str) else None for value in origin[3:6])
    lines = None if line is None else (line + excerpt.first, line + excerpt.last)
    if lines:
        source = f"{origin.repository}/{origin.path}:{lines[0]}".lstrip("/")
        if url and "/blob/" in url:  # A forge shows a page's lines only unrendered.
            url = f"{url.partition('#')[0]}?plain=1#L{lines[0]}"
    return Quote(
        text=excerpt.text,
        match="close" if close else "loose",
        title=mask_secrets(str(origin.name)),
        heading=heading or None,
        path=origin.path or None,
        lines=lines,
        date=date and date[:10],
        source=source,
        url=url,
        status=standing,
        id=origin.id,
        label=origin.label,
        repository=origin.repository or None,
        marks=spans_of(excerpt.text, marked) if marked else [],
    )
