"""Markdown as a flat list of headings, paragraphs and table rows, without its code and comments."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from qa_engine.errors import InputError
from qa_engine.importers.structured import LimitError, Mapping, list_in, text_in, yaml_documents

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
LONGEST_INLINE = 10_000

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_NOT_PROSE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.MULTILINE)
_UNMARKED = re.compile(r"[^\n\0\\`*_\[<&]*")
_UNDERLINED = re.compile(r"^(\w.*)\n([=-])\2+[ \t]*$", re.MULTILINE)
_HEADING = re.compile(r"^ {0,3}(#{1,6})[ \t]+(.*)", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    line: int
    text: str  # still Markdown
    level: int = 0  # of a heading
    cells: tuple[str, ...] = ()  # of a table's row
    is_item: bool = False


@dataclass(frozen=True)
class Page:
    front_matter: Mapping
    blocks: list[Block]

    @property
    def title(self) -> str:
        stated = self.front_matter.get("title")
        first = next((block for block in self.blocks if block.level), None)
        if isinstance(stated, str) and not (first and first.level == 1):
            return stated
        return plain(first.text) if first else ""


@dataclass(frozen=True)
class Outline:
    title: str
    tags: list[str]
    gist: str  # the opening paragraph and the headings: a word in passing further down is not a subject


def read_page(text: str, shown: str) -> Page:
    front_matter = Mapping()
    if found := _FRONT_MATTER.match(text):
        front_matter = _front_matter(found[1] or "", shown, text.count("\n", 0, max(found.start(1), 0)) + 1)
        text = "\n" * found[0].count("\n") + text[found.end() :]
    blocks: list[Block] = []
    row: list[str] | None = None
    tokens = _block_parser().parse(text)
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "tr_open":
            row, row_line = [], line
        elif token.type == "tr_close" and row is not None:
            blocks.append(Block(row_line, " | ".join(row), cells=tuple(row)))
            row = None
        elif token.type == "inline" and row is not None:
            row.append(token.content)
        elif token.type == "inline":
            opener = tokens[at - 1]
            level = int(opener.tag[1]) if opener.type == "heading_open" else 0
            blocks.append(Block(line, token.content, level, is_item=tokens[at - 2].type == "list_item_open"))
    return Page(front_matter, blocks)


def read_outline(text: str) -> Outline:
    """What a page is about. Never fails, and parses only the title, as a repository may have thousands of pages."""
    front_matter = Mapping()
    if found := _FRONT_MATTER.match(text):
        with suppress(LimitError):
            front_matter = _front_matter(found[1] or "", "", 1)
        text = text[found.end() :]
    prose = _UNDERLINED.sub(lambda line: f"{'#' if line[2] == '=' else '##'} {line[1]}", _NOT_PROSE.sub("", text))
    headings = _HEADING.findall(prose)
    first = [Block(1, re.sub(r" #+$", "", title.rstrip()), len(marks)) for marks, title in headings[:1]]
    paragraphs = (each.strip() for each in _HEADING.sub("\n", prose).split("\n\n"))
    opening = next((each for each in paragraphs if each[:1].isalnum() or each.startswith(("**", "`"))), "")
    gist = " . ".join([opening, *(title for _, title in headings[1:])])
    tags = [tag.strip() for each in list_in(front_matter, "tags") for tag in text_in(each).split(",")]
    return Outline(Page(front_matter, first).title, list(filter(None, tags)), re.sub(r"\]\([^()]*\)", " ", gist))


def plain(markdown: str) -> str:
    if _UNMARKED.fullmatch(markdown):
        return markdown[:LONGEST_INLINE].strip()
    pieces = []
    for token in _inline_tokens(markdown):
        if token.type in ("text", "code_inline"):
            pieces.append(token.content)
        elif token.type in ("softbreak", "hardbreak"):
            pieces.append(" ")
        elif token.type == "html_inline" and token.content.lower().startswith("<br"):
            pieces.append("\n")
    return "".join(pieces).strip()


def link_targets(markdown: str) -> list[str]:
    return [str(token.attrs["href"]) for token in _inline_tokens(markdown) if token.type == "link_open"]


def _inline_tokens(markdown: str) -> list[Any]:
    return _inline_parser().parseInline(markdown[:LONGEST_INLINE])[0].children or []


def _front_matter(text: str, shown: str, first_line: int) -> Mapping:
    try:
        found = next(iter(yaml_documents(text, shown, first_line)), None)
    except LimitError:
        raise
    except InputError:
        # Sites show such pages all the same, so `deciders: @ada` and `title: A: B` are common.
        found = Mapping(first_line)
        for line, row in enumerate(text.split("\n"), first_line):
            if pair := re.match(r"([\w -]+):(.*)", row):
                found[pair[1]], found.lines[pair[1]] = pair[2].strip(" \t'\""), line
    return found if isinstance(found, Mapping) else Mapping()


@cache
def _block_parser() -> "MarkdownIt":
    return _parser().enable("table").disable("inline")


@cache
def _inline_parser() -> "MarkdownIt":
    return _parser()


def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt  # slow to import, and most imports need none

    return MarkdownIt("commonmark")
