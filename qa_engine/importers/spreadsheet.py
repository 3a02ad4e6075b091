"""People, teams, projects or decisions from a spreadsheet. Its headers say which."""

import re
from collections import defaultdict
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.adr_status import status_of
from qa_engine.importers.claims import DEFINED, REFERRED_TO, SEEN, Claim, Findings, Options, exact_name
from qa_engine.importers.dates import DateReader
from qa_engine.importers.files import place_name, read_text
from qa_engine.importers.people import add_person, add_written_person, is_blank, is_role, name_within, split_people
from qa_engine.importers.sheet_kinds import labels_of, sheet_header
from qa_engine.importers.tables import Row, header_words, read_rows, whole

# Sheets are typed by hand and refer to each other's rows by name.
CIRCLE = "sheets"

# For each label: the columns that can name a row, best first, and the others that it uses.
_SHEETS = {
    "Decision": (
        "decision,name,title",
        "rationale,description,status,date,makers,owner,project,projects,supersedes,superseded by,topics",
    ),
    "Person": (
        "person,name,first name,email",
        "last name,handle,title,location,joined,manager,manager email,skills,team,department,project,projects,owns,"
        "status",
    ),
    "Project": ("name,project", "owner,owning team,team,lead,members,depends on,description,status,launch,topics"),
    "Team": ("name,team,department", "lead,manager,members,description,owns,project,projects"),
}
_PROJECT_STATUSES = header_words(
    {
        "planned": "planned|planning|not started|upcoming",
        "active": "active|live|production|in production|in progress|ongoing",
        "paused": "paused|on hold|suspended",
        "retired": "retired|decommissioned|sunset|archived|discontinued",
    }
)
_DEPARTED = re.compile(r"terminated|inactive|former.*|left|departed|resigned|retired|offboarded|alumni", re.IGNORECASE)
_AND = re.compile(r" (?:and|&|/|\+) ")
_TEAM_WORD = re.compile(r"\b(?:team|squad|group|guild|engineering|platform|ops|operations|department)\b", re.I)


def read_spreadsheet(path: Path, options: Options) -> Findings:
    text = read_text(path, path.name)
    header = sheet_header(text)
    if not header:
        raise InputError(
            f"{path.name}, line 1: no header says what the rows are. Expected columns such as name and team or manager "
            "(people), team and lead (teams), name and owner or depends on (projects), or decision (decisions)."
        )
    findings = Findings(f"csv:{options.source or place_name(path)}")
    rows = read_rows(text, path.name, header)
    labels = labels_of(rows, header, path.name)
    kinds = set(filter(None, labels))
    fields = [field for kind in kinds or _SHEETS for field in ",".join(_SHEETS[kind]).split(",")]
    fields += ["aliases", "id", "type"] if len(kinds) > 1 else ["aliases", "id"]
    used = {at for field in fields for at in header.columns.get(field, ())}
    for at, cell in enumerate(header.cells):
        if cell and at not in used:
            findings.skip("columns that were not understood", cell)
    values = (row[field] for row in rows for field in ("joined", "launch", "date"))
    sheet = _Sheet(findings, DateReader(values, options.date_order), _shared_marks(rows))
    defined = []
    for row, label in zip(rows, labels, strict=True):
        name = next(filter(None, (row[field] for field in _SHEETS[label or "Project"][0].split(","))), "")
        if is_blank(name) or re.fullmatch(r"(?:grand |sub)?totals?:?", name, re.IGNORECASE):
            findings.skip("rows without a name", row.source)
        elif label is None:
            findings.skip("rows of no clear kind (a column 'type' says person, team, project or decision)", row.source)
        else:
            defined.append((row, sheet.define(label, name, row)))
    for row, claim in defined:
        sheet.relate(row, claim)
    return findings


def _person_name(row: Row) -> str:
    return row["person"] or row["name"] or f"{row['first name']} {row['last name']}".strip()


def _shared_marks(rows: list[Row]) -> set[str]:
    """Addresses and handles that stand beside different names, such as a team's mailbox. They identify nobody."""
    names: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for mark in (*row.listed("email"), *row.listed("handle")):
            names[mark.lower()].add(exact_name(_person_name(row)))
    return {mark for mark, found in names.items() if len(found - {""}) > 1}


class _Sheet:
    def __init__(self, findings: Findings, dates: DateReader, shared_marks: set[str]) -> None:
        self._shared_marks = shared_marks
        self._findings = findings
        self._dates = dates
        self._rows: dict[str, dict[str, Claim]] = {}  # by name or id, then by ref

    def define(self, label: str, name: str, row: Row) -> Claim:
        findings, aliases = self._findings, row.listed("aliases")
        row_id = whole(row["id"])
        if label == "Person":
            name = _person_name(row)
            claim = add_person(
                findings,
                row.source,
                name=name,
                addresses=self._marks(row, "email"),
                # A profile's link ends in the handle, and "#payments" is a channel.
                handles=[each.rstrip("/").rpartition("/")[2] for each in self._marks(row, "handle") if each[0] != "#"],
                account=row_id and f"row:{findings.name} {row_id}",
                circle=CIRCLE,
                rank=DEFINED,
                title=row["title"],
                location=row["location"],
                joined=self._dates.read_cell(row, "joined", findings),
            )
            if inverted := re.fullmatch(r"([^,]+), (?!Jr|Sr|II|Ph)([^,]+)", name):
                aliases.append(f"{inverted[2]} {inverted[1]}")
                claim.names.append(name_within(CIRCLE, aliases[-1]))
            claim.properties["aliases"] = [*claim.properties.get("aliases", ()), *aliases]
        elif label == "Decision":
            date = self._dates.read_cell(row, "date", findings)
            claim = findings.add(
                label,
                name,
                row.source,
                keys=[f"row:{findings.name} {row_id or exact_name(name) + ' ' + (date or '')}"],
                aliases=[*aliases, "" if row_id.isdigit() else row_id],
                rationale=row["rationale"],
                description=row["description"],
                status=status_of(row["status"]),
                date=date,
            )
            claim.text = claim.properties.get("rationale", "")
        else:
            status = _PROJECT_STATUSES.get(exact_name(row["status"]), row["status"].lower())
            claim = findings.add(
                label,
                name,
                row.source,
                names=[exact_name(name)],
                rank=DEFINED,
                aliases=aliases,
                description=row["description"],
                status=status if label == "Project" and not is_blank(status) else None,
                launch=self._dates.read_cell(row, "launch", findings) if label == "Project" else None,
            )
        for known_as in filter(None, (name, row_id)):
            self._rows.setdefault(f"{label} {exact_name(known_as)}", {})[claim.ref] = claim
        return claim

    def relate(self, row: Row, claim: Claim) -> None:
        def link(relationship: str, others: list[Claim], inward: bool = False, inferred: str = "") -> None:
            for other in others:
                claim.link(relationship, other, row.source, inward=inward, inferred=inferred)

        projects = [*row.listed("project"), *row.listed("projects")]
        if claim.label == "Person" and _DEPARTED.fullmatch(row["status"]):
            self._findings.skip("teams, managers and projects of people who have left", row.source)
        elif claim.label == "Person":
            link("MEMBER_OF", self._named("Team", row.listed("team") or row.listed("department"), row))
            link("REPORTS_TO", self._people(row, "manager email") or self._people(row, "manager"))
            link("WORKS_ON", self._named("Project", projects, row))
            link("OWNS", self._named("Project", row.listed("owns"), row))
            for skill in row.listed("skills"):
                topic = self._findings.topic(skill, row.source)
                claim.link("DECLARES_EXPERTISE", topic, row.source, level=0.5, inferred="a listed skill has level 0.5")
        elif claim.label == "Team":
            link("LEADS", leads := self._people(row, "lead"), True)
            link("LEADS", [] if leads else self._people(row, "manager"), True, "they are the team's manager")
            link("MEMBER_OF", self._people(row, "members"), True)
            link("OWNS", self._named("Project", [*row.listed("owns"), *projects], row))
        elif claim.label == "Project":
            teams = self._named("Team", [*row.listed("owning team"), *row.listed("team")], row)
            link("OWNS", [*teams, *(self._owner(owner, row) for owner in _owners(row))], True)
            link("WORKS_ON", self._people(row, "members"), True)
            link("WORKS_ON", self._people(row, "lead"), True, "they are the project's lead")
            link("DEPENDS_ON", self._named("Project", self._dependencies(row), row))
            for topic_name in row.listed("topics"):
                self._findings.topic(topic_name, row.source)
        else:
            link("MADE_BY", makers := self._people(row, "makers"))
            link("MADE_BY", [] if makers else self._people(row, "owner"), inferred="they are the decision's owner")
            link("HAS_DECISION", self._named("Project", projects, row), True)
            link("ABOUT", [self._findings.topic(name, row.source) for name in row.listed("topics")])
            older, newer = self._decisions(row, "supersedes"), self._decisions(row, "superseded by")
            if claim.properties.get("status") in ("proposed", "rejected") and older:
                self._findings.skip("supersessions by a decision that is not accepted", row.source)
                older = []
            link("SUPERSEDES", older)
            link("SUPERSEDES", newer, True)
            for old in [*older, *([claim] if newer else [])]:
                old.properties["status"] = "superseded"

    def _row(self, label: str, name: str) -> list[Claim]:
        return list(self._rows.get(f"{label} {exact_name(whole(name))}", {}).values())

    def _marks(self, row: Row, field: str) -> list[str]:
        for mark in row.listed(field):
            if mark.lower() in self._shared_marks:
                self._findings.skip("addresses and handles that several people share", mark)
        return [mark for mark in row.listed(field) if mark.lower() not in self._shared_marks]

    def _dependencies(self, row: Row) -> list[str]:
        """Only where the sheet has rows of those names is "Auth and Queue (soft)" two projects."""
        names: list[str] = []
        for text in row.listed("depends on"):
            parts = [part.partition(" (")[0] for part in _AND.split(text)]
            is_list = not self._row("Project", text) and all(self._row("Project", part) for part in parts)
            names += parts if is_list else [text]
        return names

    def _named(self, label: str, names: list[str], row: Row) -> list[Claim]:
        # A sheet of people is often the only place that spells a team's name out.
        rank = SEEN if label == "Team" else REFERRED_TO
        return [
            next(iter(self._row(label, name)), None)
            or self._findings.add(label, name, row.source, names=[exact_name(name)], rank=rank)
            for name in names
        ]

    def _people(self, row: Row, field: str) -> list[Claim]:
        people = []
        for cell in row.all(field):
            # "Obi, Ada" is one person if a row has that name.
            for text in [cell] if self._row("Person", cell) else split_people(cell):
                if is_role(text) and not self._row("Person", text):
                    self._findings.skip("roles that stand in place of a name", f"{text} ({row.source})")
                    continue
                fitting = self._row("Person", text) or [add_written_person(self._findings, text, row.source, CIRCLE)]
                if len(fitting) == 1:
                    people += fitting
                else:
                    self._findings.skip("names that fit several rows (use an address)", f"{text} ({row.source})")
        return people

    def _owner(self, text: str, row: Row) -> Claim:
        """An owner may be a team or a person. The name is only a hint: what any source calls by it decides."""
        if "@" in text and "/" not in text:
            return add_written_person(self._findings, text, row.source, CIRCLE)
        if " " in text and not _TEAM_WORD.search(text):
            owner = add_written_person(self._findings, text, row.source, CIRCLE)
            owner.instead = "Team", exact_name(text)
        else:
            owner = self._named("Team", [text.rpartition("/")[2] if text[0] == "@" else text], row)[0]
            owner.instead = "Person", name_within(CIRCLE, text)
        return owner

    def _decisions(self, row: Row, field: str) -> list[Claim]:
        found = []
        for name in [row[field]] if self._row("Decision", row[field]) else row.listed(field):
            if len(fitting := self._row("Decision", name)) == 1:
                found += fitting
            else:
                self._findings.skip("supersessions whose other record was not found", row.source)
        return found


def _owners(row: Row) -> list[str]:
    """Splits "Ada Obi and Bo Lind", but not "Sales and Marketing"."""
    owners: list[str] = []
    for text in row.listed("owner"):
        parts = _AND.split(text)
        are_people = all(" " in part or "@" in part for part in parts) and not _TEAM_WORD.search(text)
        owners += parts if are_people else [text]
    return owners
