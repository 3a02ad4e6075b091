"""Which part of a prompt is the user's own words, as against what was pasted, attached or put there by a program."""

import re
from collections.abc import Iterator

# What the hook adds to a session stands between these, so that it is known if it comes back in a prompt.
CONTEXT_OPEN = "<qa-memory>"
CONTEXT_CLOSE = "</qa-memory>"
# Each of its headings ends so, and each of its lines has an id, so that it is known without them too.
HEADING_END = "(qa):"
_OUR_LINE = re.compile(r"[\[(](?:memory|handoff|plan|step|episode|lesson|failure):[0-9a-f]{12}")
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")

_ATTACHED = re.compile(r"(?s)--- Content from referenced files ---.*")  # Gemini CLI puts each @file there
_TAGGED = re.compile(r"(?s)<([a-z]+(?:[-_][a-z]+)+|files?|documents?|attachment|context)\b[^<>]{0,200}>.*?(?:</\1>|\Z)")
_FENCED = re.compile(r"(?s)(```|~~~|\"\"\").*?(?:\1|\Z)")
# A long quotation is someone else's words, as is one of several sentences. A short one is a name.
_QUOTATION = re.compile(r"""“[^”]{0,2000}”|"[^"]{0,2000}"|(?<!\w)'[A-Za-z](?:[^']|(?<=\w)'(?=\w)){30,2000}'(?!\w)""")
_LONGEST_NAME = 4  # words
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\.\.\.)\s+")

# From a line like these on, the prompt is a document, a log or a prompt for another model.
_PASTED = re.compile(
    r"""(?ix)\#{1,6}\ |-{3,}|={3,}|/\*|<!--|\*\*\ \(|traceback\ \(|(?:from|to|subject):\ |\[?\d{2,4}[-:]\d\d[-:]\d\d
    |(?-i:\[?(?:INFO|DEBUG|WARN|ERROR|FAIL|FATAL|TRACE)\b|npm\ (?:WARN|ERR))
    |(?:(?:\w+\ )?[\w.]*(?:error|exception|warning|deprecated|notice)|caused\ by|fatal|panic|hint)
        (?:\[\w+\]|\ [a-z]+\d+)?[:!]
    |(?-i:(?:[a-z_]+\.)+[A-Z]\w+|(?:[A-Z][a-z]+){3,}):\s
    |[\w.-]+:\ \[\w+\]\s
    |\S+\.\w{1,4}:(?:\d|$)
    |(?:system:\ )?you(?:\ are|'re)\ (?:an?|the)\ |your\ (?:task|job|role)\ is\ |@?\w+(?:\ \w+)?\ +[\[(]?\d{1,2}:\d\d"""
)
# A last paragraph like this is about what stands above it.
_ABOUT_THE_ABOVE = re.compile(r"(?i)\^|.{0,80}\b(?:(?:the|text|from) above|(?:this|that)\b[^.]*\?)")
# And a line like this is about what stands below it.
_ABOUT_THE_BELOW = re.compile(r"(?i)\b(?:this|these|the following)\b.{0,200}\?\s*$")


def without_context(prompt: str) -> str:
    """The prompt without attached files, and without what we or the client added."""
    kept, is_ours = [], False
    for line in _TAGGED.sub("\n", _ATTACHED.sub("", prompt)).split("\n"):
        is_ours = line.rstrip().endswith(HEADING_END) or (is_ours and bool(_BULLET.match(line)))
        kept.append("" if is_ours or _OUR_LINE.search(line) else line)
    return "\n".join(kept)


def own_words(prompt: str) -> str:
    """The same, without code blocks either."""
    return _FENCED.sub("\n", without_context(prompt))


def own_lines(prompt: str) -> Iterator[list[str]]:
    """The sentences of each line that the user wrote, up to where pasted text starts."""
    text = _QUOTATION.sub(_name_or_nothing, own_words(prompt).replace("’", "'")).strip("\n")
    paragraphs = re.split(r"\n\s*\n", text)
    if paragraphs[1:] and _ABOUT_THE_ABOVE.match(paragraphs[-1].strip()):
        text = paragraphs[-1]
    for line in text.splitlines():
        if _PASTED.match(line.strip()):
            return
        if line.strip() and not line.startswith(("    ", "\t")) and not line.lstrip().startswith((">", "#", "//")):
            bullet = _BULLET.match(line)
            yield sentences_in(line[bullet.end() if bullet else 0 :])
            if _ABOUT_THE_BELOW.search(line):
                return


def sentences_in(line: str) -> list[str]:
    return _SENTENCE_END.split(line.strip())


def _name_or_nothing(quotation: re.Match[str]) -> str:
    is_name = len(quotation[0].split()) <= _LONGEST_NAME and not re.search(
        r"(?i)^.(?:always|never)\b|[.!].$", quotation[0]
    )
    return quotation[0] if is_name else "{quotation}"
