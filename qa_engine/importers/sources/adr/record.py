"""Reads one architecture decision record: Nygard's form, MADR 2 to 4, and their usual variations."""

import re
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePosixPath
from typing import Any

from qa_engine.importers.markdown import Block, Page, fields_in, plain, read_page
from qa_engine.importers.sources.adr.markup import as_markdown, with_inline_links
from qa_engine.importers.sources.adr.rationale import rationale_of
from qa_engine.importers.sources.adr.status import status_of, unwrapped
from qa_engine.importers.sources.adr.supersession import Supersession, supersessions_in
from qa_engine.importers.structured import Mapping, list_in, text_in
from qa_engine.importers.tables import header_words
from qa_engine.naming import name_key

_FIELDS = header_words(
    {
        "status": "status|state|decision status|adr status|current status|statut|estado",
        "date": "date|decision date|decided|decided on|date decided|created|last updated|updated|revdate"
        "|creation date|datum|fecha",
        "makers": "deciders|decider|decider(s)|decision makers|decision maker|decided by|approved by|approvers"
        "|décideurs|entscheider|decisores",
        "authors": "author|authors|author(s)",
        "tags": "tags|tag|labels|topics",
        "supersedes": "supersedes|supercedes|replaces",
        "superseded by": "superseded by|superceded by|replaced by",
    }
)
# The sections in which a line such as "Supersedes ADR 4" is about the whole record.
_ABOUT_THE_RECORD = re.compile(
    r"meta(?:data)?|.*status.*|links?|relat.*|references?|notes?|moreinformation|seealso|.*history|changelog|updates?"
)
_NEXT_FIELD = re.compile(r" [·•|] (?=[*_]*[\w ]{1,30}[*_]*:)")  # on one line
# Only for a record do these mean that it is accepted.
_IN_FORCE = ("active", "final", "done", "current", "in force", "in effect")
_NUMBERED_TITLE = re.compile(
    r"\[?(?:adr[-_ #]*(\d{1,5})\]?[\s.:–—-]*|(\d{1,5})\]?(?:[.:)]| [-–—])\s+|(0\d{1,4}) )", re.I
)
_CHOSEN_OPTION = re.compile(
    r"chosen option:? *[\"“]?(?:option \w+[:.] *)?([^\"“”]{2,60}?)(?:[\"”]|,? because\b)", re.IGNORECASE
)
_ENTRY = re.compile(r"\W*adr[-_ #]*\d", re.IGNORECASE)  # the heading of one record among several
DATED_NAME = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?!\d)")


@dataclass
class Record:
    title: str
    number: int | None
    file: str
    line: int = 1
    text: str = ""  # the whole file, unless that holds other records too
    rationale: str = ""
    fields: dict[str, tuple[int, str]] = field(default_factory=dict)  # line and Markdown
    sections: dict[str, list[Block]] = field(default_factory=dict)
    supersessions: list[Supersession] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.file if self.text else f"{self.file}#{self.number}"

    def value(self, name: str) -> str:
        return plain(self.fields.get(name, (0, ""))[1].replace("\n\n", "\n").replace("\n", ", "))

    @property
    def status(self) -> str:
        status = status_of(self.fields.get("status", (0, ""))[1])
        return "accepted" if status in _IN_FORCE else status

    def section(self, *starts: str) -> list[Block]:
        found = (blocks for start in starts for key, blocks in self.sections.items() if re.fullmatch(start, key))
        return next(filter(None, found), [])

    @property
    def outcome(self) -> list[Block]:
        return self.section(
            "decisionoutcome", "(?:the)?decisions?", "outcome", "chosen(?:option|solution)", "entscheidung|decisao"
        )

    @property
    def chosen_option(self) -> str:
        found = _CHOSEN_OPTION.match(_prose(self.outcome))
        return found[1] if found and not re.fullmatch(r"option \w+", found[1], re.IGNORECASE) else ""


def read_record(text: str, file: str, shown: str) -> Record:
    page = read_page(with_inline_links(as_markdown(text, file)), shown)
    stem = PurePosixPath(file).name.partition(".")[0] if ".html." in file else PurePosixPath(file).stem
    if stem.lower() in ("readme", "index"):
        stem = PurePosixPath(file).parent.name
    return _filled(Record(*_title_and_number(page.title, stem), file, text=text), page, stem, shown)


def read_log(text: str, file: str, shown: str) -> list[Record]:
    """The records of a page that holds several, each under a heading such as "ADR 4: Use queues". Else none."""
    page = read_page(with_inline_links(as_markdown(text, file)), shown)
    entries: list[list[Block]] = []
    is_within = False
    for block in page.blocks:
        if block.level and (not is_within or block.level <= entries[-1][0].level or _ENTRY.match(block.text)):
            is_within = _ENTRY.match(block.text) is not None
            entries += [[]] if is_within else []
        if is_within:
            entries[-1].append(block)
    records = [
        _filled(Record(*_title_and_number(title, ""), file, blocks[0].line), Page(Mapping(), blocks, []), "", shown)
        for blocks in entries
        if _NUMBERED_TITLE.match(title := plain(blocks[0].text))
    ]
    records = [record for record in records if record.status or record.outcome]
    return records if len(records) > 1 else []


def _filled(record: Record, page: Page, stem: str, shown: str) -> Record:
    _note_all(record, page.front_matter)
    preamble = _split_sections(record, page.blocks)
    _read_fields(record, [*preamble, *record.section("meta(?:data)?", "status")])
    for key, blocks in record.sections.items():
        if blocks and not blocks[0].cells:
            _note(record, key, blocks[0].line, "\n\n".join(unwrapped(block.text) for block in blocks))
        elif blocks and _FIELDS.get(key) == "makers":
            _note(record, key, blocks[0].line, _names_in_table(blocks))
    for block in filter(lambda block: _is_metadata(block, page.blocks), page.verbatim):
        _note_all(record, fields_in(block, shown))
    if when := re.fullmatch(r"\W*(?:accepted|approved)\W+(?:on )?([\d-]{10})\W*", record.value("status"), re.I):
        _note(record, "date", record.fields["status"][0], when[1])
    if dated := DATED_NAME.match(stem):
        _note(record, "date", 1, "-".join(dated.groups()))
    _read_supersessions(record, preamble)
    record.rationale = rationale_of(page.blocks, record.title)
    return record


def _title_and_number(title: str, stem: str) -> tuple[str, int | None]:
    if _is_section_name(name_key(title)):
        title = ""
    numbered = _NUMBERED_TITLE.match(title)
    # A heading is often copied from another record, so the file's name has the last word on the number.
    in_name = None if DATED_NAME.match(stem) else re.match(r"(?:adr[-_ ]?)?(\d{1,5})(?!\d)", stem, re.IGNORECASE)
    number = in_name[1] if in_name else numbered and next(filter(None, numbered.groups()))
    return title[numbered.end() if numbered else 0 :] or stem or title, int(number) if number else None


def _is_metadata(verbatim: Block, blocks: list[Block]) -> bool:
    """Above the first section, or in one for metadata. Anywhere else it is an example."""
    above = [name_key(plain(block.text)) for block in blocks if block.level and block.line < verbatim.line]
    if above and re.fullmatch(r"meta(?:data)?|status|frontmatter", above[-1]):
        return True
    return len(above) < 2 and not any(map(_is_section_name, above))


def _note_all(record: Record, stated: Mapping) -> None:
    for key, line in stated.lines.items():
        if key in ("adr", "metadata", "params") and isinstance(inner := stated.get(key), Mapping):
            _note_all(record, inner)
        elif key == "links":
            _note_links(record, list_in(stated, key), line)
        values = [
            text_in(each) or f"{text_in(each, 'name')} {text_in(each, 'email')}".strip()
            for each in list_in(stated, key)
        ]
        _note(record, key, line, ", ".join(filter(None, values)))


def _note_links(record: Record, links: list[Any], line: int) -> None:
    """Some tools list them as `{kind: supersedes, target: 4}`."""
    for name in ("supersedes", "superseded by"):
        targets = [text_in(each, "target") for each in links if _FIELDS.get(name_key(text_in(each, "kind"))) == name]
        _note(record, name, line, ", ".join(targets))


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
            written = block.text.split("\n")
            for text in unwrapped(block.text).split("\n"):
                line = block.line + next((at for at, each in enumerate(written) if each and text.startswith(each)), 0)
                for key, colon, rest in (each.partition(":") for each in _NEXT_FIELD.split(text)):
                    value = rest.lstrip("*_ ")
                    _note(record, key, line, ", ".join(_listed_below(following)) if colon and not value else value)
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


def _read_supersessions(record: Record, preamble: list[Block]) -> None:
    statements = [(block.line, " ".join(block.cells) or block.text, True) for block in preamble]
    for key, blocks in record.sections.items():
        is_field = _ABOUT_THE_RECORD.fullmatch(key) is not None
        statements += [(block.line, " ".join(block.cells) or block.text, is_field) for block in blocks]
    for name, (line, value) in record.fields.items():
        if name == "status":
            statements.append((line, value, True))
        elif name.startswith("supersede"):
            statements.append((line, f"{name} {value}".replace("\n", ", "), True))
    for line, text, is_field in statements:
        record.supersessions += supersessions_in(text, line, is_field=is_field)


def _prose(blocks: list[Block]) -> str:
    texts = [(plain(block.text), block.is_item) for block in blocks[:30] if not block.cells]
    joined = " ".join(f"{text};" if is_item and text[-1] not in ".;:,!?" else text for text, is_item in texts if text)
    return joined.rstrip(";")
