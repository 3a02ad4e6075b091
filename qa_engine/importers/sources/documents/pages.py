"""What a page is about, and whether a text file is a page at all."""

import re
from contextlib import suppress

from qa_engine.errors import InputError
from qa_engine.graph.fulltext.sections import Heading, front_matter, is_prose, paragraphs, visible
from qa_engine.graph.fulltext.texts import bare_path
from qa_engine.importers.claims import one_line
from qa_engine.importers.structured import list_in, text_in, yaml_documents

LONGEST_GIST = 1_000
_OPENING_LINES = 100
_SAMPLED_CHARACTERS = 4_000
_PLAIN_WORD = re.compile(r"[(\"'“]?[^\W\d_]+(?:[-'’][^\W\d_]+)*[.,;:!?)\"'”]*")


def gist(file: str, text: str, headings: list[Heading]) -> str:
    """Its file's name, its opening paragraph and its headings. A word in passing further down is not a subject."""
    lines = text.split("\n", _OPENING_LINES)[:_OPENING_LINES]
    for heading in headings:
        for line in range(heading.line - 1, min(heading.last_line, len(lines))):
            lines[line] = ""
    blocks = ("\n".join(lines[first:last]) for first, last in paragraphs(lines, front_matter(text)[1]))
    opening = next((block for block in blocks if is_prose(block) and not block.startswith(("```", "~~~", " "))), "")
    parts = [bare_path(file.rpartition("/")[2]), visible(opening), *(heading.text for heading in headings)]
    return one_line(" . ".join(filter(None, parts)), LONGEST_GIST)


def tags_of(text: str) -> list[str]:
    matter = front_matter(text)[0]
    if re.search(r"^tags *:", matter, re.MULTILINE):
        with suppress(InputError):  # Sites show a page whose front matter is broken all the same.
            stated = list_in(yaml_documents(matter, "")[0], "tags")
            return [tag.strip() for each in stated for tag in text_in(each).split(",") if tag.strip()]
    return []


def is_writing(text: str) -> bool:
    """Most of it is plain words, several to a line, unlike a word list, a log or a test's expected output."""
    sample = text[:_SAMPLED_CHARACTERS]
    chunks, lines = sample.split(), [line for line in sample.split("\n") if line.strip()]
    words = sum(1 for chunk in chunks if _PLAIN_WORD.fullmatch(chunk))
    return not sample.isascii() or (words >= 0.6 * len(chunks) and words >= 3 * len(lines))
