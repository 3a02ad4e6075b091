"""The lines on which a repository says who is behind a handle, as in "- Ada Obi (@ada) <ada@example.com>"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from qa_engine.importers.checkout import Checkout
from qa_engine.importers.claims import exact_name
from qa_engine.importers.files import is_foreign

_ROSTER = re.compile(
    r"(?:.*/)?(?:owners|owners_aliases|codeowners|maintainers)(?:\.md|\.txt)?"
    r"|(?:\.github/|docs?/)?(?:authors|committers|contributing|contributors|governance|readme|team)(?:\.md|\.txt)?",
    re.IGNORECASE,
)
_LONGEST_LINE = 500
_MOST_WORDS = 4  # in a name
_ADDRESS = re.compile(r"(?:mailto:)?([\w.+-]+@[\w-]+(?:\.[\w-]+)+)")
_HANDLE = re.compile(r"https?://(?:www\.)?git(?:hub|lab)\.com/([\w.-]+)/?(?![\w./-])|(?<![\w/])@([\w-]+)(?![\w/-])")
_COMMENTED_LOGIN = re.compile(r"\s*-\s*([\w-]+)\s+#(.*)")
_SEPARATOR = re.compile(r"https?://[^\s)]+|[][()<>|,/*`]|(?:^|\s)[-–—#]+(?=\s|$)")


class Entry(NamedTuple):
    handle: str  # in lower case
    name: str
    addresses: list[str]


def read_rosters(checkout: Checkout) -> Iterator[Entry]:
    files = [file for file in checkout.blobs if _ROSTER.fullmatch(file) and not is_foreign(file)]
    for file, text in checkout.texts(files):
        kind = file.rpartition("/")[2]
        for line in text.split("\n"):
            if kind.startswith("OWNERS") and (found := _COMMENTED_LOGIN.fullmatch(line)):
                line = f"@{found[1]}, {found[2]}"
            # A rule's handle and address are two owners.
            is_rule = kind == "CODEOWNERS" and not line.lstrip().startswith("#")
            if not is_rule and len(line) <= _LONGEST_LINE and (entry := entry_on(line)):
                yield entry


def entry_on(line: str) -> Entry | None:
    """None unless the line has one handle, and its words start with a name or are none.

    >>> entry_on("- [Ada Obi](https://github.com/Ada), Acme")
    Entry(handle='ada', name='Ada Obi', addresses=[])
    >>> entry_on("Ask @ada, or write to bo@example.com")
    """
    handles = {(linked or mentioned).lower() for linked, mentioned in _HANDLE.findall(line)}
    if len(handles) != 1:
        return None
    [handle] = handles
    parts = (part.strip() for part in _SEPARATOR.split(_ADDRESS.sub(",", _HANDLE.sub(",", line))))
    texts = [part for part in parts if part and exact_name(part) != exact_name(handle)]
    is_prose = any(word in ("and", "or", "to", "for", "by", "&") for text in texts for word in text.split())
    name = next(iter(texts), "")
    return None if is_prose or len(name.split()) > _MOST_WORDS else Entry(handle, name, _ADDRESS.findall(line))
