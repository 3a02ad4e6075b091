"""The files in which a project tells its agents how to work, such as CLAUDE.md, as pinned memories."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Node
from qa_engine.memory.curating import retirement
from qa_engine.memory.remembering import Note, fingerprint, remember
from qa_engine.memory.results import ImportedRules, Ref
from qa_engine.text import decode
from qa_engine.workspace.authors import Author
from qa_engine.workspace.base import Workspace
from qa_engine.workspace.inputs import checked_text
from qa_engine.workspace.receipts import Receipt

USUAL_FILES = (
    *("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md", ".cursorrules"),
    *(".claude/rules/**/*.md", ".cursor/rules/**/*.mdc", ".cursor/rules/**/*.md"),
)
MOST_RULES = 500
LARGEST_FILE = 2**20

_FRONT_MATTER = re.compile(r"\A---\n(.*?\n)?---(?:\n|\Z)", re.DOTALL)
# Without such a heading, what is listed under it would say the opposite.
_FORBIDDING = re.compile(r"(?i)\b(?:never|don'?ts?|do not|not to|avoid|forbidden|prohibited|banned|anti-?patterns?)\b")
_FROM_FILE = "MATCH (m:Memory) WHERE m.rule_file IN $files RETURN m._id, m.name, m.status, m.retired_because"
_GONE = "it is no longer in its file"


class Rule(NamedTuple):
    text: str
    line: int


def import_rules(workspace: Workspace, paths: Sequence[Path], project: Path) -> ImportedRules:
    """Every file is read before anything is written. A rule that has left its file is retired."""
    receipt = Receipt(workspace)
    files = {_shown(file, project): file for path in paths or [project] for file in _files_at(path)}
    stated: dict[str, tuple[Note, str]] = {}
    for shown, file in files.items():
        for text, line in rules_in(_read(file, shown)):
            text = receipt.mask(checked_text(text, f"{shown}:{line}"))
            stated.setdefault(fingerprint(text), (Note(text, pinned=True, rule_file=shown), f"{shown}:{line}"))
    if len(stated) > MOST_RULES:
        raise InputError(f"These files hold {len(stated):,} rules, and the limit is {MOST_RULES}.")
    tenant = receipt.tenant(create=True)
    with tenant.locked():
        retired, dismissed = _retire_missing(workspace, tenant, list(files), set(stated))
        added = 0
        for note, source in (entry for key, entry in stated.items() if key not in dismissed):
            author = Author(workspace.author.agent, workspace.author.session, source)
            added += remember(replace(workspace, author=author), note).created
    return receipt.on(ImportedRules(tenant.name, list(files), len(stated), added, retired))


def _retire_missing(
    workspace: Workspace, tenant: Tenant, files: list[str], stated: set[str]
) -> tuple[list[Ref], set[str]]:
    """Also gives the rules that someone retired or replaced, which the file does not bring back."""
    rows = tenant.read(_FROM_FILE, {"files": files})
    current = [Ref(node_id, "Memory", text) for node_id, text, status, _ in rows if status != "superseded"]
    missing = [rule for rule in current if fingerprint(rule.name) not in stated]
    gone = retirement(workspace.author.agent, workspace.clock(), _GONE)
    tenant.apply(nodes=[Node(rule.id, ("Memory",), gone) for rule in missing])
    return missing, {fingerprint(text) for _, text, status, why in rows if status == "superseded" and why != _GONE}


def rules_in(text: str) -> list[Rule]:
    """Each paragraph, list item and table row, after the words that introduce it.

    >>> rules_in("# Style\\nNever:\\n- use floats\\n- log tokens")
    [Rule(text='Never: use floats', line=3), Rule(text='Never: log tokens', line=4)]
    """
    text, scope = re.sub(r"\r\n?", "\n", text), ""
    if front := _FRONT_MATTER.match(text):
        globs = re.search(r"(?m)^(?:globs|paths):(.*(?:\n[ \t]*- .*)*)", front[0])
        names = re.findall(r"(?:[^\s,\[\]\"'{]|\{[^}]*\})+", re.sub(r"\n[ \t]*- ", " ", globs[1])) if globs else []
        scope = f" (for {', '.join(names)})" if names and "alwaysApply: true" not in front[0] else ""
        text = "\n" * front[0].count("\n") + text[front.end() :]
    tree = SyntaxTreeNode(MarkdownIt().enable("table").parse(text))
    return [Rule(rule.text + scope, rule.line) for rule in _rules(tree.children, "") if re.search(r"\w", rule.text)]


def _rules(blocks: Sequence[SyntaxTreeNode], opening: str) -> Iterator[Rule]:
    heading = introduction = ""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        before, introduction = f"{opening}{heading}{introduction}", ""
        if block.type == "heading":
            heading = f"{_words(block).rstrip(':')}: " if _FORBIDDING.search(_words(block)) else ""
        elif block.type == "paragraph":
            if _words(block).rstrip("*_").endswith(":") and following and following.type != "heading":
                introduction = f"{_words(block)} "
            elif following and following.type.endswith("_list") and _is_a_label(_words(block)):
                introduction = f"{_words(block)}: "
            else:
                yield from _lines(block, before)
        elif block.type in ("fence", "code_block") and 0 < block.content.strip().count("\n") + 1 <= 10:
            commands = "; ".join(filter(None, map(str.strip, block.content.splitlines())))
            yield Rule(f"{before}`{commands}`", _line(block))
        elif block.type == "tr":
            yield Rule(before + " | ".join(map(_words, block.children)), _line(block))
        elif block.type != "thead":
            yield from _rules(block.children, before)


def _is_a_label(words: str) -> bool:
    """Such as "Code style" above a list, and not "Use tabs"."""
    return bool(re.fullmatch(r"(?i)(?!use |run |prefer |always |no )[\w*-]+(?: [\w*-]+)?", words))


def _lines(paragraph: SyntaxTreeNode, before: str) -> Iterator[Rule]:
    """Many such files give a rule a line, with no list. A line that is only `@file` includes another file."""
    line = _line(paragraph)
    for part in re.split(r"(?<=[.!])[ \t]*\n(?=[A-Z])", paragraph.children[0].content):
        if not re.fullmatch(r"(?:@\S+\s*)+", part):
            yield Rule(before + " ".join(part.split()), line)
        line += part.count("\n") + 1


def _words(block: SyntaxTreeNode) -> str:
    return " ".join(block.children[0].content.split()) if block.children else ""


def _line(block: SyntaxTreeNode) -> int:
    return block.map[0] + 1 if block.map else 1


def _files_at(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        raise InputError(f"There is no file or folder {path}.")
    patterns = ("**/*.mdc", "**/*.md") if path.name == "rules" else USUAL_FILES
    found = [file for pattern in patterns for file in sorted(path.glob(pattern)) if file.is_file()]
    if not found:
        raise InputError(f"{path} has no CLAUDE.md, AGENTS.md, GEMINI.md, .cursorrules or .cursor/rules. Name a file.")
    return found


def _shown(file: Path, project: Path) -> str:
    file = file.parent.resolve() / file.name
    return (file.relative_to(project) if file.is_relative_to(project) else file).as_posix()


def _read(file: Path, shown: str) -> str:
    try:
        if file.stat().st_size > LARGEST_FILE:
            raise InputError(
                f"{shown} is larger than {LARGEST_FILE >> 20} MiB, which is the limit for a file of rules."
            )
        return decode(file.read_bytes(), shown).text
    except OSError as error:
        raise InputError(f"Cannot read {shown}: {error.strerror}.") from error
