"""A part of one known page: a decision record's decision, reason, options or consequences, or a README's opening."""

import re
from collections.abc import Sequence

from qa_engine.answer import Quote
from qa_engine.graph.fulltext.indexing import HEADING_MARK
from qa_engine.graph.fulltext.sections import PASSAGE_WORDS, Passage, markup_of, paragraphs
from qa_engine.graph.fulltext.words import terms_of, tokens_of
from qa_engine.naming import node_key
from qa_engine.search.excerpts import Excerpt, excerpt, reason_weight
from qa_engine.search.intents import BACKGROUND, OPTION, REJECTED_OPTION, Part, section_of, standing_of
from qa_engine.search.lookup import Reader
from qa_engine.search.quotes import ORIGIN_COLUMNS, Origin, quote_of

# Where each part is looked for, in turn. A record without a section on options often weighs them in its context.
_SECTIONS: dict[Part, tuple[tuple[str, ...], ...]] = {
    "decision": (("decision",), ("reason",), (BACKGROUND,)),
    "options": ((OPTION, REJECTED_OPTION), (BACKGROUND,)),
    "consequences": (("consequences",),),
    "background": ((BACKGROUND,),),
}
# What a paragraph's reasons are worth in each section, when the question is why the choice was made.
_REASON_SHARES = {"reason": 2.0, "decision": 1.6, BACKGROUND: 1.0, None: 1.0, "consequences": 0.6, "status": 0.0}
_OTHER_REASONS = 0.4
_DRAWBACKS = re.compile(r"\b(?:negatives?|drawbacks?|downsides?|disadvantages?|risks?|cons|bad)\b", re.IGNORECASE)
_NO_PROSE = re.compile(r"(?:[-* ]*\w[\w *]{0,20}:.{0,60}(?:\n+|$)){1,10}|.{0,200}:")

_PAGE = (
    "MATCH (t:_Text {k: $key}) WITH t WHERE t.lines IS NOT NULL MATCH (n:Entity {_k: $key}) "
    f"RETURN {ORIGIN_COLUMNS}, t.path, coalesce(t.repository, ''), t.status, t.headings, t.lines, t.texts"
)
_HEADINGS = "MATCH (t:_Text {k: $key}) RETURN t.headings"
_READMES = (
    "MATCH (d:Document) WHERE d.kind = 'readme' AND d.repository = $repository AND toLower(d.path) STARTS WITH $start "
    "RETURN d.path, d._id"
)
_AT_PATH = " UNION ALL ".join(
    f"MATCH (d:{label}) WHERE d.path = $path AND d.repository = $repository RETURN '{label}' AS label, d._id AS id"
    for label in ("Decision", "Document")
)


def page_at(reader: Reader, repository: str, path: str) -> str | None:
    """The id of the page that a file is. A decision record's text is its decision's."""
    rows = reader.read(_AT_PATH, {"repository": repository, "path": path}) if markup_of(path) else []
    return min(rows)[1] if rows else None


def readme_of(reader: Reader, repository: str, folder: str) -> str | None:
    """The id of a folder's own README. The shortest name is the one that is no translation."""
    start = f"{folder}/readme".lstrip("/").lower()
    rows = reader.read(_READMES, {"repository": repository, "start": start})
    own = sorted((len(path), path, node_id) for path, node_id in rows if "/" not in path[len(start) :])
    return own[0][2] if own else None


def part_of(reader: Reader, node_id: str, part: Part, question: str) -> Quote | None:
    """None if the node is no page. A page that lacks the part gives the nearest that it has, as a loose match."""
    for row in reader.read(_PAGE, {"key": node_key(node_id)}):
        origin, status = Origin(*row[:8]), row[8] or ""
        if part == "opening" and origin.label == "Decision":
            part = "decision"
        passages = [Passage(tuple(each[0].split(HEADING_MARK)), *each[1:]) for each in zip(*row[9:], strict=True)]
        if part == "consequences" and _DRAWBACKS.search(question):
            passages.sort(key=lambda passage: not _DRAWBACKS.search(passage.headings[-1]))
        in_title = {term.token for term in terms_of(str(origin.name)) if not term.weak}
        subject = in_title.intersection(tokens_of(question)) or in_title
        passage, close = (_reason(passages, subject), True) if part == "reason" else _section(passages, part)
        heading = HEADING_MARK.join(passage.headings)
        lines = excerpt(passage.text, reasons_for=subject) if part == "reason" else _start_of(passage, part)
        standing = standing_of(status, origin.path, section_of(heading) if origin.label == "Decision" else None)
        return quote_of(origin, heading, passage.line, lines, close=close, standing=standing)
    return None


def headings_of(reader: Reader, node_id: str, part: Part) -> list[str]:
    """Where a page lists its options or consequences. Each often has a section of its own, and a quote is of one."""
    if part not in ("options", "consequences"):
        return []
    headings = [each for [stored] in reader.read(_HEADINGS, {"key": node_key(node_id)}) for each in stored or ()]
    return [heading for heading in dict.fromkeys(headings) if section_of(heading) in _SECTIONS[part][0]]


def _start_of(passage: Passage, part: Part) -> Excerpt:
    return excerpt(passage.text) if part == "opening" else excerpt(passage.text, words=PASSAGE_WORDS)


def _section(passages: Sequence[Passage], part: Part) -> tuple[Passage, bool]:
    sections = [section_of(HEADING_MARK.join(passage.headings)) for passage in passages]
    for tier, wanted in enumerate(_SECTIONS.get(part, ())):
        if found := [passage for passage, section in zip(passages, sections, strict=True) if section in wanted]:
            return _first_with_prose(found), tier == 0
    told = [passage for passage, section in zip(passages, sections, strict=True) if section != "status"]
    return _first_with_prose(told or passages), part in ("opening", "decision")


def _first_with_prose(passages: Sequence[Passage]) -> Passage:
    """Not fields such as a date alone, nor a line that only announces the subsections below it."""
    return next((passage for passage in passages if not _NO_PROSE.fullmatch(passage.text.strip())), passages[0])


def _reason(passages: Sequence[Passage], subject: set[str]) -> Passage:
    def worth(passage: Passage) -> float:
        lines = passage.text.split("\n")
        weights = sorted(reason_weight("\n".join(lines[first:last]), subject) for first, last in paragraphs(lines))
        section = section_of(HEADING_MARK.join(passage.headings))
        stated = 2.0 if section == "reason" else 0.1 * (len(passage.text) > 80)
        return _REASON_SHARES.get(section, _OTHER_REASONS) * (stated + sum(weights[-1:]) + sum(weights[-3:-1]) / 3)

    return max(passages, key=worth)
