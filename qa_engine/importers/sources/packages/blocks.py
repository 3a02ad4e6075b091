"""The outline of a file in a language of braces: its statements and blocks, without comments.

Manifests need no more than this of HCL, Groovy or Kotlin. A full parser of HCL is too slow for thousands of files.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from qa_engine.errors import InputError

DEEPEST = 100

_COMMON = r"""(?P<open>[(\[])|(?P<close>[)\]])|(?P<enter>\{)|(?P<leave>\})|(?P<end>[\n;])"""
_SLASH_COMMENTS = r"//[^\n]*|/\*.*?(?:\*/|\Z)"
_HEREDOC = r"<<-?(?P<tag>[\w-]++)\n(?:[^\n]*+\n)*?(?:[ \t]*+(?P=tag)[ \t]*+$|[^\n]*+\Z)"
# The look-ahead lets a search pass over plain text without trying each alternative.
HCL = re.compile(
    rf"""(?=[#/<"()\[\]{{}}\n;])(?:(?P<comment>#[^\n]*|{_SLASH_COMMENTS}|{_HEREDOC})|(?P<quote>")|{_COMMON})""",
    re.DOTALL | re.MULTILINE,
)
GRADLE = re.compile(
    rf"""(?P<comment>{_SLASH_COMMENTS}|"{{3}}.*?(?:"{{3,}}|\Z)|'{{3}}.*?(?:'{{3}}|\Z))"""
    r"""|(?P<literal>'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`|(?<=[~(=,])[ ]?/(?![/*])(?:[^/\\\n]|\\.){1,500}+/)"""
    rf"""|(?P<quote>")|{_COMMON}""",
    re.DOTALL,
)
_IN_STRING = re.compile(r'\\.|\$\$\{|%%\{|\$\{|["\n]')
_IN_TEMPLATE = re.compile(r"""'[^'\n]{0,200}'|[{}"]""")


@dataclass
class Statement:
    text: str  # of a block, what stands before its brace
    line: int
    body: list["Statement"] = field(default_factory=list)

    def walk(self) -> Iterator["Statement"]:
        for statement in self.body:
            yield statement
            yield from statement.walk()

    def line_at(self, offset: int) -> int:
        return self.line + bisect_left(self._line_ends, offset)

    @cached_property
    def _line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]


class _Outliner:
    def __init__(self) -> None:
        self.blocks = [Statement("", 1)]
        self.brackets = [0]  # how many are open in each open block
        self.pieces: list[str] = []
        self.line = 1

    def finish_statement(self) -> Statement:
        written = "".join(self.pieces)
        self.pieces.clear()
        text = written.lstrip()
        statement = Statement(text.rstrip(), self.line + written.count("\n", 0, len(written) - len(text)))
        self.line += written.count("\n")
        if text:
            self.blocks[-1].body.append(statement)
        return statement

    def take(self, kind: str | None, token: str) -> None:
        if kind == "enter":
            self.pieces.append("" if "".join(self.pieces).strip() else "_")  # a block with no head
            self.blocks.append(self.finish_statement())
            self.brackets.append(0)
        elif kind == "leave":
            self.finish_statement()
            self.blocks.pop()
            self.brackets.pop()
        elif kind == "comment":
            self.pieces.append("\n" * token.count("\n"))
        elif kind == "end" and self.brackets[-1] <= 0:
            self.finish_statement()
            self.line += token == "\n"
        else:
            self.brackets[-1] += {"open": 1, "close": -1}.get(kind or "", 0)
            self.pieces.append(token)


def outline(file: str, text: str, syntax: re.Pattern[str]) -> Statement:
    outliner = _Outliner()
    at, continued = 0, False
    while token := syntax.search(text, at):
        kind, before = token.lastgroup, text[at : token.start()]
        outliner.pieces.append(before)
        at = _end_of_string(file, text, token.end()) if kind == "quote" else token.end()
        # Groovy goes on after a comma at the end of a line.
        continued = syntax is GRADLE and (before.rstrip().endswith(",") or (continued and not before.strip()))
        outliner.take(None if continued and kind == "end" else kind, text[token.start() : at])
        continued = continued and kind in ("end", "comment")
        if not outliner.blocks:
            raise InputError(f"{file}, line {outliner.line}: a closing brace has no opening one.")
        if len(outliner.blocks) > DEEPEST:
            raise InputError(f"{file}, line {outliner.line}: blocks are nested past the limit of {DEEPEST} levels.")
    outliner.pieces.append(text[at:])
    outliner.finish_statement()
    if len(outliner.blocks) > 1:
        raise InputError(f"{file}, line {outliner.blocks[-1].line}: this block is never closed.")
    return outliner.blocks[0]


def _end_of_string(file: str, text: str, start: int) -> int:
    """A string can hold `${…}`, and that can hold strings."""
    closers, at = ['"'], start
    while closers:
        token = (_IN_STRING if closers[-1] == '"' else _IN_TEMPLATE).search(text, at)
        if not token or token[0] == "\n":
            line = text.count("\n", 0, start) + 1
            raise InputError(f"{file}, line {line}: this string is never closed.")
        at = token.end()
        if token[0] == closers[-1]:
            closers.pop()
        elif token[0] in ("${", "{", '"'):
            closers.append('"' if token[0] == '"' else "}")
    return at
