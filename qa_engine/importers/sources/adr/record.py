"""Reads one architecture decision record: Nygard's form, MADR 2 to 4, and their usual variations."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePosixPath

from qa_engine.importers.claims import one_line
from qa_engine.importers.markdown import Block, Page, link_targets, plain
from qa_engine.importers.sources.adr.status import PARTLY_SUPERSEDED, in_force, status_of
from qa_engine.importers.structured import list_in, text_in
from qa_engine.importers.tables import header_words
from qa_engine.naming import name_key

LONGEST_RATIONALE = 1_200

_FIELDS = header_words(
    {
        "status": "status|state|decision status|adr status",
        "date": "date|decision date|decided|decided on|date decided|created|last updated|updated",
        "makers": "deciders|decider|decider(s)|decision makers|decision maker|decided by|approved by|approvers",
        "authors": "author|authors|author(s)",
        "tags": "tags|tag|labels|topics",
        "supersedes": "supersedes|supercedes|replaces",
        "superseded by": "superseded by|superceded by|replaced by",
    }
)
_SUPERSESSION = re.compile(
    r"\b(?:(?P<passive>(?:super[sc]ee?ded|replaced)(?: on [\d/.-]+)?[*_ ]+by)|super[sc]ee?des|replaces)\b",
    re.IGNORECASE,
)
# What may stand before the verb for the sentence to be about this record, and about all of it.
_OWN_SUBJECT = re.compile(
    r"(?:[\W\d_]|status|note|update|accepted|approved|proposed|deprecated|and)*"
    r"(?:(?:this|it)(?: (?:adr|decision|record|document|proposal))? (?:(?:is|was|has been|now|fully) )*)?[\W_]*",
    re.IGNORECASE,
)
_OTHER_RELATION = re.compile(
    r"\b(?:amend|relate|see\b|builds? on|refine|extend|clarif|depend|but\b|because|which)|[.;]\s|\n", re.IGNORECASE
)
_PARTLY = re.compile(r"\b(?:in part|partly|partially|parts? of|sections? )", re.IGNORECASE)
_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_NUMBERED_TITLE = re.compile(
    r"\[?(?:adr[-_ #]*(\d{1,5})\]?[\s.:–—-]*|(\d{1,5})\]?(?:[.:)]| [-–—])\s+|(0\d{1,4}) )", re.I
)
_CHOSEN_OPTION = re.compile(
    r"chosen option:? *[\"“]?(?:option \w+[:.] *)?([^\"“”]{2,60}?)(?:[\"”]|,? because\b)", re.IGNORECASE
)
_DATED_NAME = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?!\d)")


@dataclass(frozen=True)
class Supersession:
    line: int
    is_passive: bool  # this record is the one superseded
    files: list[str]
    numbers: list[int]
    words: str


@dataclass
class Record:
    title: str
    number: int | None
    text: str = ""
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)  # line and Markdown
    sections: dict[str, list[Block]] = field(default_factory=dict)
    supersessions: list[Supersession] = field(default_factory=list)

    def value(self, name: str) -> str:
        return plain(self.fields.get(name, (0, ""))[1].replace("\n", ", "))

    @property
    def status(self) -> str:
        return status_of(self.fields.get("status", (0, ""))[1])

    def section(self, *starts: str) -> list[Block]:
        found = (blocks for start in starts for key, blocks in self.sections.items() if re.fullmatch(start, key))
        return next(filter(None, found), [])

    @property
    def outcome(self) -> list[Block]:
        return self.section("decisionoutcome", "(?:the)?decisions?", "outcome", "chosen(?:option|solution)")

    @property
    def rationale(self) -> str:
        """The reason as stated; failing that, the problem and what was decided about it."""
        outcome = _prose(self.outcome)
        reason = _prose(self.section("rationale", "justification", "reasoning", "reasons?", "why"))
        if reason or re.search(r"\bbecause\b", outcome[:400]):
            return one_line(reason or outcome, LONGEST_RATIONALE)
        context = _prose(self.section("context.*", "background", "problem(?:statement)?", "motivation"))
        decided = one_line(outcome, LONGEST_RATIONALE // 2)
        return f"{one_line(context, LONGEST_RATIONALE - len(decided))} {decided}".strip()

    @property
    def chosen_option(self) -> str:
        found = _CHOSEN_OPTION.match(_prose(self.outcome))
        return found[1] if found and not re.fullmatch(r"option \w+", found[1], re.IGNORECASE) else ""


def read_record(page: Page, file: str) -> Record:
    stem = PurePosixPath(file).stem
    if stem.lower() in ("readme", "index"):
        stem = PurePosixPath(file).parent.name
    title = page.title
    if _is_section_name(name_key(title)):
        title = ""
    numbered = _NUMBERED_TITLE.match(title)
    # A heading is often copied from another record, so the file's name has the last word on the number.
    in_name = None if _DATED_NAME.match(stem) else re.match(r"(?:adr[-_ ]?)?(\d{1,5})(?!\d)", stem, re.IGNORECASE)
    number = in_name[1] if in_name else numbered and next(filter(None, numbered.groups()))
    record = Record(title[numbered.end() if numbered else 0 :] or stem, int(number) if number else None)
    for key, line in page.front_matter.lines.items():
        values = [
            text_in(each) or f"{text_in(each, 'name')} {text_in(each, 'email')}".strip()
            for each in list_in(page.front_matter, key)
        ]
        _note(record, key, line, ", ".join(filter(None, values)))
    preamble = _split_sections(record, page.blocks)
    _read_fields(record, [*preamble, *record.section("meta(?:data)?", "status")])
    for key, blocks in record.sections.items():
        if blocks and not blocks[0].cells:
            _note(record, key, blocks[0].line, "\n".join(block.text for block in blocks))
        elif blocks and _FIELDS.get(key) == "makers":
            _note(record, key, blocks[0].line, _names_in_table(blocks))
    if when := re.fullmatch(r"\W*(?:accepted|approved)\W+(?:on )?([\d-]{10})\W*", record.value("status"), re.I):
        _note(record, "date", record.fields["status"][0], when[1])
    if dated := _DATED_NAME.match(stem):
        _note(record, "date", 1, "-".join(dated.groups()))
    _read_supersessions(record, page.blocks)
    return record


def _is_section_name(key: str) -> bool:
    return key in _FIELDS or key in ("context", "contextandproblemstatement", "decision")


def _note(record: Record, key: str, line: int, value: str) -> None:
    if (name := _FIELDS.get(name_key(key[:40]))) and value.strip():
        record.fields.setdefault(name, (line, value.strip()))


def _split_sections(record: Record, blocks: list[Block]) -> list[Block]:
    """Returns what stands above the first section."""
    preamble: list[Block] = []
    current, level = preamble, 0
    for at, block in enumerate(blocks):
        key = name_key(plain(block.text)).lstrip("0123456789_") if block.level else ""
        if not block.level:
            current.append(block)
        elif ":" in block.text and _FIELDS.get(name_key(block.text.partition(":")[0])) and block.text[-1] != ":":
            preamble.append(block)
        elif (at or _is_section_name(key)) and (current is preamble or current or block.level <= level):
            # A section that opens with a subheading goes on under it.
            current, level = record.sections.setdefault(key, []), block.level
    return preamble


def _read_fields(record: Record, blocks: list[Block]) -> None:
    for at, block in enumerate(blocks):
        following = blocks[at + 1 : at + 40]
        if not block.cells:
            for line, text in enumerate(block.text.split("\n"), block.line):
                key, colon, value = text.partition(":")
                value = value.lstrip("*_ ")
                if colon and not value:
                    value = ", ".join(_listed_below(following))
                _note(record, key, line, value)
        elif sum(name_key(cell) in _FIELDS for cell in block.cells) > 1 and following:
            row = _current_row(block, following)
            for key, value in zip(block.cells, row.cells, strict=False):
                _note(record, key, row.line, value)
        elif len(block.cells) > 1:
            _note(record, block.cells[0], block.line, block.cells[1])


def _current_row(header: Block, following: list[Block]) -> Block:
    """A table with a status in each row is a history."""
    column = next((at for at, cell in enumerate(header.cells) if _FIELDS.get(name_key(cell)) == "status"), None)
    rows = list(takewhile(lambda block: len(block.cells) == len(header.cells), following))
    if column is None or not rows:
        return following[0]
    current = status_of("\n".join(row.cells[column] for row in rows))
    return next((row for row in rows if status_of(row.cells[column]) == current), rows[0])


def _names_in_table(rows: list[Block]) -> str:
    column = next((at for at, cell in enumerate(rows[0].cells) if name_key(cell) in ("name", "person", "who")), None)
    return "" if column is None else "\n".join(row.cells[column] for row in rows[1:] if column < len(row.cells))


def _listed_below(blocks: list[Block]) -> list[str]:
    items = []
    for block in blocks:
        if not block.is_item or ":" in block.text:
            break
        items.append(block.text)
    return items


def _read_supersessions(record: Record, blocks: list[Block]) -> None:
    statements = [(block.line, " ".join(block.cells) or block.text) for block in blocks]
    for name, (line, value) in record.fields.items():
        if name == "status":
            statements.append((line, value))
        elif name.startswith("supersede"):
            statements.append((line, f"{name} {value}".replace("\n", ", ")))
    is_partial = record.status == PARTLY_SUPERSEDED
    for line, text in statements:
        for verb in _SUPERSESSION.finditer(text := in_force(text[:2_000])):
            before = re.split(r"[.;]\s|\n", text[: verb.start()])[-1]
            if len(before) > 60 or not _OWN_SUBJECT.fullmatch(before) or (is_partial and verb["passive"]):
                continue
            rest = text[verb.end() :].lstrip(":*_ \n")
            masked = _LINK.sub(lambda link: "_" * len(link[0]), rest)
            ends = [found.start() for stop in (_OTHER_RELATION, _SUPERSESSION) if (found := stop.search(masked))]
            clause = rest[: min(ends, default=len(rest))]
            if _PARTLY.search(masked[: len(clause)]):
                continue
            words = _LINK.sub(" ", clause).strip()
            numbers = re.findall(r"\badr[-_ #]*(\d{1,5})\b", words, re.IGNORECASE)
            if not numbers and re.fullmatch(r"(?:#?\d{1,5}\b|[\s,.&]|and)+", words):
                numbers = re.findall(r"\d+", words)
            stated = Supersession(line, bool(verb["passive"]), link_targets(clause), list(map(int, numbers)), words)
            record.supersessions.append(stated)


def _prose(blocks: list[Block]) -> str:
    texts = [(plain(block.text), block.is_item) for block in blocks[:30] if not block.cells]
    joined = " ".join(f"{text};" if is_item and text[-1] not in ".;:,!?" else text for text, is_item in texts if text)
    return joined.rstrip(";")
