"""Markdown as a flat list of headings, paragraphs and table rows, and apart from them its code and comments."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from qa_engine.errors import InputError
from qa_engine.importers.structured import LimitError, Mapping, yaml_documents

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
LONGEST_INLINE = 10_000

_FRONT_MATTER = re.compile(r"\s*(?:---|\+\+\+)[ \t]*\n(.*?\n)??(?:---|\.\.\.|\+\+\+)[ \t]*(?:\n|\Z)", re.DOTALL)
_TOML_KEY = re.compile(r"^([\w-]+) *= *", re.MULTILINE)
_UNMARKED = re.compile(r"[^\n\0\\`*_\[<&]*")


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
    verbatim: list[Block]  # code and comments, in which some keep a page's metadata

    @property
    def title(self) -> str:
        stated = self.front_matter.get("title")
        first = next((block for block in self.blocks if block.level), None)
        if isinstance(stated, str) and not (first and first.level == 1):
            return stated
        return plain(first.text) if first else ""


def read_page(text: str, shown: str) -> Page:
    front_matter = Mapping()
    if found := _FRONT_MATTER.match(text):
        front_matter = _front_matter(_as_yaml(found), shown, text.count("\n", 0, max(found.start(1), 0)) + 1)
        text = "\n" * found[0].count("\n") + text[found.end() :]
    blocks: list[Block] = []
    verbatim: list[Block] = []
    row: list[str] | None = None
    tokens = _block_parser().parse(text)
    for at, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        if token.type == "tr_open":
            row, row_line = [], line
        elif token.type == "tr_close" and row is not None:
            blocks.append(Block(row_line, " | ".join(row), cells=tuple(row)))
            row = None
        elif token.type in ("fence", "code_block") or (token.type == "html_block" and token.content.startswith("<!--")):
            verbatim.append(Block(line + (token.type == "fence"), re.sub(r"^<!--|-->\s*$", "", token.content)))
        elif token.type == "inline" and row is not None:
            row.append(token.content)
        elif token.type == "inline":
            opener = tokens[at - 1]
            level = int(opener.tag[1]) if opener.type == "heading_open" else 0
            blocks.append(Block(line, token.content, level, is_item=tokens[at - 2].type == "list_item_open"))
    return Page(front_matter, blocks, verbatim)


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


def fields_in(block: Block, shown: str) -> Mapping:
    """The keys and values of a verbatim block."""
    return _front_matter(_TOML_KEY.sub(r"\1: ", block.text), shown, block.line)


def _as_yaml(front_matter: re.Match[str]) -> str:
    """TOML's plain values and lists are YAML's too."""
    text = front_matter[1] or ""
    return _TOML_KEY.sub(r"\1: ", text) if front_matter[0].lstrip().startswith("+") else text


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
