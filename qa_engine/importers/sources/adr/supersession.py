"""What a decision record says that it supersedes, or is superseded by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from qa_engine.importers.markdown import link_targets
from qa_engine.importers.sources.adr.status import in_force, is_partial, unwrapped

_VERB = re.compile(
    r"\b(?:(?P<passive>(?:super[sc]ee?ded|replaced)(?:(?: on| in)? \(?[\d/.-]{8,10}\)?| in part| partly| partially)?"
    r"[*_ :(,–—-]+(?:by|with)\b"
    r"|super[sc]ee?ded(?=[*_ :(,.→>–—-]*(?:see |in )?(?:\[|adr[-_ #]*\d|#?\d{1,5}\b(?![-/.]\d)))"
    r"(?:[*_ :(,.–—-]*see\b)?)"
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
        words = _LINK.sub(" ", clause).strip()
        numbers = re.findall(r"\badr[-_ #]*(\d{1,5})\b", words, re.IGNORECASE)
        if not numbers and re.fullmatch(r"(?:#?\d{1,5}\b|[\s,.&()]|and)+", words):
            numbers = re.findall(r"\d+", words)
        partial = is_partial(before + verb[0] + " " + _VERB.split(_SENTENCE_END.split(rest)[0])[0])
        yield Supersession(line, bool(verb["passive"]), partial, link_targets(clause), list(map(int, numbers)), words)
