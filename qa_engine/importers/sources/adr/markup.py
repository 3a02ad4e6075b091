"""reStructuredText, AsciiDoc and Markdown's dialects as plain Markdown, line for line, as far as a record uses them."""

import re

RST_SUFFIXES = (".rst", ".rest")
ASCIIDOC_SUFFIXES = (".adoc", ".asciidoc", ".asc")

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}")
_RST_BORDER = re.compile(r"\s*(?:\+[-=+]+\+|=+(?: +=+)+)")
_RST_DIRECTIVE = re.compile(r"\s*\.\.(?:$| +(?:([\w:-]+)::(.*))?)")
_RST_TARGET = re.compile(r"^\.\. _`?([^:`\n]+)`?: +(\S+)$", re.MULTILINE)
_PROSE_DIRECTIVES = (
    "note",
    "warning",
    "important",
    "attention",
    "caution",
    "admonition",
    "meta",
    "list-table",
    "table",
)
_FIELD = re.compile(r"\s*:([^:`\n]{1,40}):(?: +(.*)|$)")
_ASCIIDOC_LINKS = (
    (re.compile(r"(?:link:|xref:|(?=https?://))([^\s\[\]]{1,500})\[([^\[\]]*)\]"), lambda x: _link(x[2], x[1])),
    (re.compile(r"<<([^<>,]+)(?:, *([^<>]*))?>>"), lambda x: _link(x[2], x[1])),
    (re.compile(r"\[\.?line-through\][#*]([^#*]*)[#*]"), lambda x: f"~~{x[1]}~~"),
)


_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]\n]+)\]: *<?([^\s<>]+)", re.MULTILINE)
_REFERENCE_LINK = re.compile(r"\[([^\[\]\n]+)\](?:\[([^\[\]\n]*)\])?(?![(:\]])")
# A wiki's, HTML's, and those that Hugo and Jekyll fill in.
_OTHER_LINKS = (
    (re.compile(r"\[\[([^\[\]|\n]+)(?:\|([^\[\]\n]*))?\]\]"), lambda x: _link(x[2], x[1])),
    (re.compile(r"""<a href=["']([^"'<>\n]+)["'][^<>\n]*>([^<>\n]*)</a>"""), lambda x: _link(x[2], x[1])),
    (re.compile(r'\]\(\{[{%][<% ]*(?:(?:rel)?ref|link) +"?([^\s"{}]+)"?[ >%]*\}\}?\)'), lambda x: f"]({x[1]})"),
)


def with_inline_links(markdown: str) -> str:
    targets = {name.lower(): target for name, target in _DEFINITION.findall(markdown)}

    def resolved(link: re.Match[str]) -> str:
        target = targets.get((link[2] or link[1]).lower())
        return _link(link[1], target) if target else link[0]

    for pattern, rewritten in _OTHER_LINKS:
        markdown = pattern.sub(rewritten, markdown)
    return _REFERENCE_LINK.sub(resolved, markdown) if targets else markdown


def as_markdown(text: str, file: str) -> str:
    if file.lower().endswith(RST_SUFFIXES):
        return "\n".join(_from_rst(text))
    return "\n".join(_from_asciidoc(text)) if file.lower().endswith(ASCIIDOC_SUFFIXES) else text


def _link(label: str | None, target: str) -> str:
    return f"[{label or target}]({target.replace(' ', '%20')})"


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _mark_rst_headings(lines: list[str]) -> None:
    styles: list[tuple[str, bool]] = []  # a heading's level is the order in which its style is first met
    for at, line in enumerate(lines):
        if _ADORNMENT.fullmatch(line) and at and lines[at - 1] and not _ADORNMENT.fullmatch(lines[at - 1]):
            has_overline = at > 1 and lines[at - 2] == line
            if (style := (line[0], has_overline)) not in styles:
                styles.append(style)
            lines[at - 1], lines[at] = f"{'#' * min(styles.index(style) + 1, 6)} {lines[at - 1].strip()}", ""


def _from_rst(text: str) -> list[str]:
    targets = {name.lower(): target for name, target in _RST_TARGET.findall(text)}
    # A link that is wrapped is put on its first line.
    text = re.sub(r"(?<!\S)(`[^`\s][^`\n]*)\n *([^`\n]*>`__?)(.*)", r"\1 \2\3\n", text)
    lines = _without_rst_code([line.rstrip() for line in text.expandtabs().split("\n")])
    _mark_rst_headings(lines)
    in_table = False
    for at, line in enumerate(lines):
        is_border = _RST_BORDER.fullmatch(line) is not None
        in_table = is_border or (in_table and bool(line))
        if is_border or _ADORNMENT.fullmatch(line):
            lines[at] = ""
        elif in_table:
            lines[at] = _row(re.split(r"\||\s{2,}", line))
        elif (cell := re.fullmatch(r"\s*\* +- +(.*)", line)) and re.match(r"\s+- ", "".join(lines[at + 1 : at + 2])):
            lines[at], lines[at + 1] = _row([cell[1], lines[at + 1].strip()[2:]]), ""
        elif field := _FIELD.fullmatch(line):
            lines[at] = f"- {field[1]}: {field[2] or ''}"
    return [_rst_inline(line.strip(), targets) for line in lines]


def _without_rst_code(lines: list[str]) -> list[str]:
    """Comments, literal blocks and most directives hold whatever is indented below them."""
    kept: list[str] = []
    depth: int | None = None
    for line in lines:
        if depth is not None and (not line or _indent(line) > depth):
            kept.append("")
        elif directive := _RST_DIRECTIVE.match(line):
            is_prose = directive[1] in _PROSE_DIRECTIVES
            depth = None if is_prose else _indent(line)
            kept.append(directive[2].strip() if is_prose else "")
        else:
            depth = _indent(line) if line.endswith("::") and not _ADORNMENT.fullmatch(line) else None
            kept.append(line if depth is None else line[:-1])
    return kept


def _rst_inline(line: str, targets: dict[str, str]) -> str:
    def link(found: re.Match[str]) -> str:
        written = found[1] or found[2] or found[3]
        if spelt := re.fullmatch(r"([^<]*)<([^<>]+)>", written):
            return _link(spelt[1].strip(), spelt[2])
        target = written if found[1] else targets.get(written.lower())
        return _link(written, target) if target else found[0] if found[3] else written

    return re.sub(r":(?:doc|ref|any):`([^`]+)`|(?<!`)`([^`]+)`__?|(?<![\w.-])([^\W_][\w.-]{0,80})_\b", link, line)


def _from_asciidoc(text: str) -> list[str]:
    lines: list[str] = []
    closing, in_table = "", False
    for line in (each.strip() for each in text.split("\n")):
        if closing or re.fullmatch(r"([-./+])\1{3,}|```.*", line):
            # Code and comments become a fenced block, which may hold the record's metadata.
            is_fence = not closing or line == closing
            closing = "" if line == closing else closing or (line[:3] if line[0] == "`" else line)
            lines.append("~" * 9 if is_fence else line)
            continue
        if re.fullmatch(r"\|={3,}", line):
            in_table, line = not in_table, ""
        elif re.fullmatch(r"//.*|\[[^\[\]]*\]|\[\[.*\]\]|([=*_])\1{3,}|\+|(?:include|image|ifn?def|endif)::.*", line):
            line = ""
        elif in_table and "|" in line:
            line = _row(line.split("|")[1:])
            # One cell a line: the first is a key, and this is its value.
            if lines and re.fullmatch(r"- [^:]*:", lines[-1]) and re.fullmatch(r"- .*:", line):
                lines[-1], line = f"{lines[-1]} {line[2:-1]}", ""
        else:
            line = _asciidoc_prose(line)
        for pattern, rewritten in _ASCIIDOC_LINKS:
            line = pattern.sub(rewritten, line)
        lines.append(line)
    return lines


def _asciidoc_prose(line: str) -> str:
    if heading := re.fullmatch(r"(={1,6}) +(.*?)(?: =+)?", line):
        return f"{'#' * len(heading[1])} {heading[2]}"
    if field := _FIELD.fullmatch(line) or re.fullmatch(r"([^:]{1,40})::(?: +(.*))?", line):
        return f"- {field[1]}: {field[2] or ''}"
    return re.sub(r"^(?:\*+|\.+) +", "- ", line.removesuffix(" +"))


def _row(cells: list[str]) -> str:
    """Only a table of keys and values says anything about the record."""
    key, *values = [cell.strip() for cell in cells if cell.strip()] or [""]
    return f"- {key.rstrip(':')}: {', '.join(values)}".rstrip() if key else ""
