"""What a decision record says that it supersedes, or is superseded by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from qa_engine.importers.markdown import link_targets
from qa_engine.importers.sources.adr.status import in_force, is_partial, names_a_piece, unwrapped

_VERB = re.compile(
    r"\b(?:(?P<passive>(?:super[sc]ee?ded|replaced)(?:(?: on| in)? \(?[\d/.-]{8,10}\)?| in part| partly| partially)?"
    r"[*_\s:(,.–—-]+(?:by|with)\b"
    r"|super[sc]ee?ded(?=[*_\s:(,.→>–—-]*(?:see |in )?(?:\[|adr[-_ #]*\d|#?\d{1,5}\b(?![-/.]\d)))"
    r"(?:[*_\s:(,.–—-]*see\b)?)"
    r"|super[sc]ee?des|replaces)",
    re.IGNORECASE,
)
_LEAD = r"(?:[\W\d_]|status|note|update|accepted|approved|proposed|deprecated|and)*"
_ADVERBS = r"(?:(?:is|was|has been|now|fully|partly|partially|in part) )*[\W_]*"
# What may stand before the verb for the sentence to be about this record: in a field, and in running text.
_IN_FIELD = re.compile(rf"{_LEAD}(?:(?:this|it)(?: (?:adr|decision|record|document|proposal))? )?{_ADVERBS}", re.I)
_IN_PROSE = re.compile(rf"{_LEAD}this (?:adr|decision|record|document|proposal) {_ADVERBS}", re.IGNORECASE)
_OTHER_RELATION = re.compile(
    r"\b(?:amend|relate|see\b|builds? on|refine|extend|clarif|depend|but\b|because|which)|[.;]\s|\n", re.IGNORECASE
)
_SENTENCE_END = re.compile(r"[.;]\s|\n")
_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_NUMBER = r"\b(?:m?adr|dr|decision|record)[-_ #]*(\d{1,5})\b(?![-/]\d)"
_FILE = r"(?<![\w./-])[\w./-]+\.(?:md|rst|adoc)\b"
_REFERENCE = re.compile(rf"\[_+|{_FILE}|{_NUMBER}", re.IGNORECASE)
_NOTHING = re.compile(r"\W*(?:n/a|none|nothing)\b|\s*[–—-]+\s*[(;]", re.IGNORECASE)
# All that may stand before a reference to a whole record: not "the retry rule in".
_WHOLE = re.compile(
    r"(?:\W|\b(?:the|our|all|of|both|in|from|made|recorded|previous|earlier|prior|old|original|initial|former|fully"
    r"|entirely|decisions?|records?|adrs?|proposal)\b)*",
    re.IGNORECASE,
)
_SUBJECT_AFTER = re.compile(r"[*_` ]*(?:\(decision \d|(?:on|about) (?!\d|[A-Z][a-z]+ \d))", re.IGNORECASE)


@dataclass(frozen=True)
class Supersession:
    line: int
    is_passive: bool  # this record is the one superseded
    is_partial: bool
    files: list[str]
    numbers: list[int]
    words: str


def supersessions_in(markdown: str, line: int, *, is_field: bool) -> Iterator[Supersession]:
    text = in_force(unwrapped(markdown[:2_000]))
    # A link's text is another record's title, whose words say nothing of this one.
    masked = _LINK.sub(lambda link: "[" + "_" * (len(link[0]) - 1), text)
    for verb in _VERB.finditer(masked):
        before = _SENTENCE_END.split(masked[: verb.start()])[-1]
        if len(before) > 60 or not (_IN_FIELD if is_field else _IN_PROSE).fullmatch(before):
            continue
        start = len(text) - len(text[verb.end() :].lstrip(":*_ .\n"))
        rest = masked[start:]
        ends = [found.start() for stop in (_OTHER_RELATION, _VERB) if (found := stop.search(rest))]
        clause = text[start : start + min(ends, default=len(rest))]
        if _NOTHING.match(rest):
            continue
        words = _LINK.sub(" ", clause).strip()
        sentence = _VERB.split(_SENTENCE_END.split(rest)[0])[0]
        partial = is_partial(f"{before}{verb[0]} {sentence}") or (not verb["passive"] and _takes_a_piece(sentence))
        # Of a link within the page, as "[ADR 2](#adr-2)", the text counts.
        files = [each for each in link_targets(clause) if each[:1] not in "#"] + re.findall(_FILE, words)
        numbers = _numbers(words if files else clause)
        yield Supersession(line, bool(verb["passive"]), partial, files, numbers, words)


def _takes_a_piece(sentence: str) -> bool:
    """Whether what is superseded is something in the other record, as in "ADR 4 §2" and "the retry rule in ADR 4"."""
    if not (reference := _REFERENCE.search(sentence)):
        return False
    after = sentence[reference.end() :]
    is_piece = names_a_piece(after[:20]) or _SUBJECT_AFTER.match(after) is not None
    return is_piece or not _WHOLE.fullmatch(sentence[: reference.start()][:200])


def _numbers(words: str) -> list[int]:
    # In brackets or after a dash, a number is no longer part of the list: "ADR 4 (which ADR 2 began)".
    listed = re.sub(r"(?<=\d) *(?:\([^()]*\)| [–—-] .*)", "", re.sub(_FILE, " ", words))
    if numbers := re.findall(_NUMBER, listed, re.IGNORECASE):
        return list(map(int, numbers))
    if re.fullmatch(r"(?:#?\d{1,5}\b|[\s,.&()]|and)+", listed):
        return list(map(int, re.findall(r"\d+", listed)))
    padded = re.match(r"0\d{1,4}\b(?![-/.]\d)", listed)
    return [int(padded[0])] if padded else []
