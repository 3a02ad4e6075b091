"""A page as passages: runs of its own lines, each under its path of headings.

One scanner reads Markdown, reStructuredText, AsciiDoc and plain text. It needs only their headings and literal blocks,
and a full parser costs twenty times as much on a repository's thousands of pages.
"""

import re
from collections.abc import Iterator
from itertools import dropwhile, zip_longest
from typing import Literal, NamedTuple

Markup = Literal["markdown", "rst", "asciidoc", "plain"]

# Sections of about 300 words hold the answer more often than those of 120.
PASSAGE_WORDS = 300
LONGEST_HEADING = 200

_MARKUPS: dict[str, Markup] = {
    **dict.fromkeys(("md", "markdown", "mdx", "mdown", "mkd"), "markdown"),
    **dict.fromkeys(("rst", "rest"), "rst"),
    **dict.fromkeys(("adoc", "asciidoc"), "asciidoc"),
    **dict.fromkeys(("txt", "text"), "plain"),
}
_FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(?=[\w#\"'])(.*?\n)(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_STATED_TITLE = re.compile(r"^title *[:=] *(.+)", re.MULTILINE | re.IGNORECASE)
_MARKED_HEADING = {
    "markdown": re.compile(r" {0,3}(#{1,6})[ \t]+(.*)"),
    "asciidoc": re.compile(r"(={1,6}|#{1,6})[ \t]+(.*)"),
    "plain": re.compile(r"(#{1,6})[ \t]+(.*)"),
}
_HTML_HEADING = re.compile(r"\s*<h([1-6])\b[^<>]*>(.*)</h\1>\s*", re.IGNORECASE)
_FENCE = {
    "markdown": re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})"),
    "asciidoc": re.compile(r"(-{4,}$|\.{4,}$|`{3}|/{4,}$)"),
}
_RULE = re.compile(r"([=\-~^\"'`#*+_:.])\1+\s*")
_HTML_TAGS = "[abipu]|br|hr|h[1-6]|t[dhr]|[ou]l|li|em|div|span|su[bp]|kbd|pre|code|table|tbody|strong|details|summary"
# What a reader does not see: comments, template tags, HTML tags, images, links' targets and addresses.
_UNSEEN = re.compile(
    r"<!--.*?(?:-->|\Z)|<%[^%]{0,500}%>|\{%[^%]{0,500}%\}"
    rf"|<[A-Za-z][\w:.-]*\s[^<>=]{{0,100}}=[^<>]{{0,1000}}>|</[A-Za-z][\w:.-]*>|<(?:{_HTML_TAGS}) ?/?>"
    r"|!\[[^\[\]]{0,300}\]|(?<=\])\([^()\s]{0,1000}\)|https?://[^\s<>\[\]()\"]+|^\[[^\[\]\n]{1,200}\]: \S+",
    re.DOTALL | re.MULTILINE,
)
# Lines that only instruct the tool: MDX's imports, reST's targets and options, AsciiDoc's comments and attributes.
_INSTRUCTION = re.compile(
    r"^(?:import .* from .*|\.\. (?:_|\||(?:image|figure|\w*module|highlight|include|contents)::).*"
    r"|\s*:[\w!-]+:(?: .*)?"
    r"|\[\[?[\w#,.= -]*\]\]?|// .*|(?:ifn?def|endif|image|include|toc)::?\S*\[.*)$",
    re.MULTILINE,
)
_VERSION = re.compile(r"\d\.\d")


class Heading(NamedTuple):
    level: int
    text: str
    line: int
    last_line: int  # its underline, where it has one


class Passage(NamedTuple):
    headings: tuple[str, ...]  # without the page's title
    line: int
    text: str


def markup_of(path: str) -> Markup | None:
    """By a file's name. `runbook.html.md.erb` is Markdown in a template."""
    stem, _, suffix = path.lower().removesuffix(".erb").rpartition("/")[2].rpartition(".")
    return _MARKUPS.get(suffix) if stem else None


def visible(text: str) -> str:
    return _UNSEEN.sub(" ", text) if "<" in text or "]" in text or "://" in text or "{%" in text else text


def front_matter(text: str) -> tuple[str, int]:
    """What it holds, and how many lines it takes."""
    found = _FRONT_MATTER.match(text)
    return (found[2], found[0].rstrip().count("\n") + 1) if found else ("", 0)


def outline(text: str, markup: Markup) -> tuple[str, list[Heading]]:
    """A page's title, or "", and its headings. That of the title has no text."""
    matter, start = front_matter(text)
    stated = _STATED_TITLE.search(matter)
    title = _plain(stated[1].strip().strip("\"'")) if stated else ""
    headings = list(_headings(text.split("\n"), start, markup))
    if headings and (headings[0].level == 1 or not title):
        first = headings[0]
        is_alone = all(heading.level > first.level for heading in headings[1:])
        if is_alone or not _VERSION.search(first.text):  # or it is a changelog's latest entry
            title = first.text or title
        if is_alone:
            headings[0] = first._replace(text="")
    return title, headings


def passages_of(text: str, markup: Markup | None) -> list[Passage]:
    """Without `markup` the text is no page, such as a commit's message, and has no headings."""
    lines = text.split("\n")
    if markup is None and len(lines) == 1:
        return [Passage((), 1, text)] if text.strip() else []
    if markup is None:
        return list(_cut((), lines, list(paragraphs(lines))))
    passages: list[Passage] = []
    above: list[Heading] = []
    start = front_matter(text)[1]
    for heading in (*outline(text, markup)[1], Heading(0, "", len(lines) + 1, 0)):
        path = tuple(each.text for each in above if each.text)
        blocks = paragraphs(lines, start, heading.line - 1)
        passages += _cut(path, lines, list(dropwhile(lambda at: not is_prose("\n".join(lines[slice(*at)])), blocks)))
        above = [*(each for each in above if each.level < heading.level), heading]
        start = heading.last_line
    return passages


def paragraphs(lines: list[str], start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """The ranges of the runs of lines that are not blank."""
    first, end = None, len(lines) if end is None else end
    for at in range(start, end):
        if lines[at].strip():
            first = at if first is None else first
        elif first is not None:
            yield first, at
            first = None
    if first is not None:
        yield first, end


def is_prose(paragraph: str) -> bool:
    """Not a row of badges, a comment, a directive or a rule."""
    if paragraph[:1].isupper():
        return True
    return re.search(r"[^\W_]", _INSTRUCTION.sub("", visible(paragraph))) is not None


def _headings(lines: list[str], start: int, markup: Markup) -> Iterator[Heading]:
    marked = _MARKED_HEADING.get(markup)
    styles: list[tuple[str, bool]] = []  # reStructuredText ranks underlines by their first use
    for at, line in _outside_literals(lines, start, markup):
        if marked and (found := marked.match(line)):
            yield Heading(len(found[1]), _plain(found[2].rstrip().rstrip("#=")), at + 1, at + 1)
        elif markup == "markdown" and (found := _HTML_HEADING.fullmatch(line)):
            yield Heading(int(found[1]), _plain(found[2]), at + 1, at + 1)
        elif markup != "asciidoc" and at > start and _underlines(lines, at, start, markup):
            overlined = at > start + 1 and lines[at - 2].strip() == line.strip()
            if (style := (line[0], overlined)) not in styles:
                styles.append(style)
            level = "=-".index(line[0]) if markup == "markdown" else styles.index(style)
            yield Heading(level + 1, _plain(lines[at - 1]), at - overlined, at + 1)


def _outside_literals(lines: list[str], start: int, markup: Markup) -> Iterator[tuple[int, str]]:
    fence, closing = _FENCE.get(markup), ""
    for at in range(start, len(lines)):
        line = lines[at]
        if not line or (line[0].isalnum() and closing != "-->"):
            continue
        if closing:
            is_closed = closing in line if closing == "-->" else line.strip().startswith(closing)
            closing = "" if is_closed else closing
        elif fence and (found := fence.match(line)):
            closing = found[1]
        elif line.startswith("<!--") and "-->" not in line:
            closing = "-->"
        else:
            yield at, line


def _underlines(lines: list[str], at: int, start: int, markup: Markup) -> bool:
    line, above = lines[at], lines[at - 1]
    if not _RULE.fullmatch(line) or not above.strip() or _RULE.fullmatch(above):
        return False
    before = lines[at - 2].strip() if at > start + 1 else ""
    if markup == "markdown":
        return line[0] in "=-" and not before and above[0] not in "#-*|<> "
    return before in ("", line.strip()) and len(line.rstrip()) >= min(len(above.strip()), 4)


def _plain(heading: str) -> str:
    text = re.sub(r"\{#[^{}]*\}|\]\[[^\[\]]*\]|[*`\[\]]|\\(?=\W)", "", visible(heading[: 10 * LONGEST_HEADING]))
    return " ".join(text.split())[:LONGEST_HEADING]


def _words_in(text: str) -> int:
    """Some scripts have no spaces."""
    return max(len(text.split()), len(text) // 20)


def _cut(headings: tuple[str, ...], lines: list[str], ranges: list[tuple[int, int]]) -> Iterator[Passage]:
    """A long section is cut into about equal parts between paragraphs, and a long list or table between lines."""
    blocks: list[tuple[int, int, int]] = []
    for first, last in ranges:
        if (words := _words_in("\n".join(lines[first:last]))) > PASSAGE_WORDS:
            blocks += [(at, at + 1, _words_in(lines[at])) for at in range(first, last)]
        else:
            blocks.append((first, last, words))
    total = sum(words for _, _, words in blocks)
    size = total / (total // PASSAGE_WORDS + 1)
    opening, held = None, 0
    for (first, last, words), following in zip_longest(blocks, blocks[1:]):
        opening, held = first if opening is None else opening, held + words
        # An indented block goes on from the one before it.
        if following is None or held >= (1.5 * size if lines[following[0]][0].isspace() else size):
            yield Passage(headings, opening + 1, "\n".join(lines[opening:last]))
            opening, held = None, 0
