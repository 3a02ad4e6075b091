"""People, teams, projects or decisions from a spreadsheet. Its headers say which."""

import re
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.adr_record import status_of
from qa_engine.importers.claims import DEFINED, REFERRED_TO, SEEN, Claim, Findings, Options, exact_name
from qa_engine.importers.dates import DateReader
from qa_engine.importers.files import place_name, read_text
from qa_engine.importers.people import add_person, add_written_person, is_blank, name_within, split_people
from qa_engine.importers.tables import Columns, Header, Row, find_header, header_words, read_rows

# Sheets are typed by hand and refer to each other's rows by name.
CIRCLE = "sheets"

_HEADERS = header_words(
    {
        "name": "name|display name",
        "person": "full name|employee|employee name|person|staff name|member",
        "first name": "first name|given name|forename",
        "last name": "last name|surname|family name",
        "email": "email|e-mail address|mail|work email",
        "handle": "handle|username|login|github|github username|github handle|gitlab|slack|slack handle",
        "title": "title|job title|role|position",
        "location": "location|office|city|site",
        "joined": "joined|start date|hire date|join date|date joined|started|hired",
        "manager": "manager|reports to|line manager|supervisor|manager name|boss",
        "manager email": "manager email|manager's email|supervisor email",
        "skills": "skills|expertise|knows about",
        "team": "team|teams|team name|squad|group",
        "department": "department|dept",
        "lead": "lead|leads|team lead|leader|head|led by|tech lead",
        "members": "members|team members|people|contributors|engineers",
        "project": "project|project name|service|service name|system|component|application|product",
        "projects": "projects|works on|services",
        "owns": "owns",
        "owner": "owner|owners|owned by|maintainer|maintainers|project owner|service owner|owner email",
        "owning team": "owning team|owner team|team owner",
        "depends on": "depends on|dependencies|dependency|requires",
        "description": "description|purpose|summary|mission",
        "status": "status|state|lifecycle|stage",
        "launch": "launch|launch date|launched|go live|release date",
        "decision": "decision|decision title|decision name",
        "rationale": "rationale|reason|why|justification|reasoning",
        "date": "date|decided|decided on|decision date",
        "makers": "made by|decided by|deciders|decider|decision maker|decision makers|approved by",
        "supersedes": "supersedes|replaces",
        "superseded by": "superseded by|replaced by",
        "topics": "topics|topic|tags|labels",
        "aliases": "aliases|alias|also known as|aka|nickname",
        "id": "id|key|ref|employee id",
    }
)
# For each label: the columns that can name a row, best first, and the others that it uses.
_SHEETS = {
    "Decision": (
        "decision,name,title",
        "rationale,description,status,date,makers,owner,project,projects,supersedes,superseded by,topics",
    ),
    "Person": (
        "person,name,first name,email",
        "last name,handle,title,location,joined,manager,manager email,skills,team,department,project,projects,owns",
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
_TEAM_WORD = re.compile(r"\b(?:team|squad|group|guild|engineering|platform|ops|operations|department)\b", re.I)


def sheet_header(text: str) -> Header | None:
    return find_header(text, _HEADERS, lambda columns: _label_of(columns) is not None)


def _label_of(columns: Columns) -> str | None:
    def has(fields: str) -> bool:
        return any(field in columns for field in fields.split(","))

    if has("decision") or (has("name,title") and has("rationale,makers,supersedes,superseded by")):
        return "Decision"
    if has("person,first name"):
        return "Person"
    if has("name,project") and has("owner,owning team,depends on,launch"):
        return "Project"
    if has("name,team,department") and has("members") and (has("team") or not has("project,status")):
        return "Team"
    if has("name,email") and has("email,handle,title,location,joined,manager,skills") and len(columns) > 1:
        return "Team" if has("team") and has("lead") and not has("name") else "Person"
    if has("name") and has("team,department"):
        return "Project" if has("description,status") else "Person"
    if has("project") and has("status,description,team,lead,members"):
        return "Project"
    if has("name") and has("status"):
        return "Project"
    return "Team" if (has("name") and has("lead")) or (has("team") and has("lead,manager,description,owns")) else None


def read_spreadsheet(path: Path, options: Options) -> Findings:
    text = read_text(path, path.name)
    header = sheet_header(text)
    label = header and _label_of(header.columns)
    if not header or not label:
        raise InputError(
            f"{path.name}, line 1: no header says what the rows are. Expected columns such as name and team or manager "
            "(people), team and lead (teams), name and owner or depends on (projects), or decision (decisions)."
        )
    findings = Findings(f"csv:{options.source or place_name(path)}")
    naming, others = (fields.split(",") for fields in _SHEETS[label])
    used = {at for field in (*naming, *others, "aliases", "id") for at in header.columns.get(field, ())}
    for at, cell in enumerate(header.cells):
        if cell and at not in used:
            findings.skip("columns that were not understood", cell)
    rows = read_rows(text, path.name, header)
    values = (row[field] for row in rows for field in ("joined", "launch", "date"))
    sheet = _Sheet(findings, DateReader(values, options.date_order))
    defined = []
    for row in rows:
        name = next(filter(None, (row[field] for field in naming if field in header.columns)), "")
        if is_blank(name) or re.fullmatch(r"(?:grand |sub)?totals?:?", name, re.IGNORECASE):
            findings.skip("rows without a name", row.source)
        else:
            defined.append((row, sheet.define(label, name, row)))
    for row, claim in defined:
        sheet.relate(row, claim)
    return findings


class _Sheet:
    def __init__(self, findings: Findings, dates: DateReader) -> None:
        self._findings = findings
        self._dates = dates
        self._rows: dict[str, dict[str, Claim]] = {}  # by name or id, then by ref

    def define(self, label: str, name: str, row: Row) -> Claim:
        findings, aliases = self._findings, _listed(row, "aliases")
        if label == "Person":
            name = row["person"] or row["name"] or f"{row['first name']} {row['last name']}".strip()
            claim = add_person(
                findings,
                row.source,
                name=name,
                addresses=_listed(row, "email"),
                handles=_listed(row, "handle"),
                account=row["id"] and f"row:{findings.name} {row['id']}",
                circle=CIRCLE,
                rank=DEFINED,
                title=row["title"],
                location=row["location"],
                joined=self._dates.read_cell(row, "joined", findings),
            )
            claim.properties["aliases"] = [*claim.properties.get("aliases", ()), *aliases]
        elif label == "Decision":
            date = self._dates.read_cell(row, "date", findings)
            claim = findings.add(
                label,
                name,
                row.source,
                keys=[f"row:{findings.name} {row['id'] or exact_name(name) + ' ' + (date or '')}"],
                aliases=[*aliases, "" if row["id"].isdigit() else row["id"]],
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
        for known_as in filter(None, (name, row["id"])):
            self._rows.setdefault(f"{label} {exact_name(known_as)}", {})[claim.ref] = claim
        return claim

    def relate(self, row: Row, claim: Claim) -> None:
        def link(relationship: str, others: list[Claim], inward: bool = False) -> None:
            for other in others:
                claim.link(relationship, other, row.source, inward=inward)

        projects = [*_listed(row, "project"), *_listed(row, "projects")]
        if claim.label == "Person":
            link("MEMBER_OF", self._named("Team", _listed(row, "team") or _listed(row, "department"), row))
            link("REPORTS_TO", self._people(row, "manager email") or self._people(row, "manager"))
            link("WORKS_ON", self._named("Project", projects, row))
            link("OWNS", self._named("Project", _listed(row, "owns"), row))
            for skill in _listed(row, "skills"):
                topic = self._findings.topic(skill, row.source)
                claim.link("DECLARES_EXPERTISE", topic, row.source, level=0.5, inferred="a listed skill has level 0.5")
        elif claim.label == "Team":
            link("LEADS", self._people(row, "lead") or self._people(row, "manager"), True)
            link("MEMBER_OF", self._people(row, "members"), True)
            link("OWNS", self._named("Project", [*_listed(row, "owns"), *projects], row))
        elif claim.label == "Project":
            teams = self._named("Team", [*_listed(row, "owning team"), *_listed(row, "team")], row)
            link("OWNS", [*teams, *(self._owner(owner, row) for owner in _listed(row, "owner"))], True)
            link("WORKS_ON", [*self._people(row, "members"), *self._people(row, "lead")], True)
            link("DEPENDS_ON", self._named("Project", _listed(row, "depends on"), row))
            for topic_name in _listed(row, "topics"):
                self._findings.topic(topic_name, row.source)
        else:
            link("MADE_BY", self._people(row, "makers") or self._people(row, "owner"))
            link("HAS_DECISION", self._named("Project", projects, row), True)
            link("ABOUT", [self._findings.topic(name, row.source) for name in _listed(row, "topics")])
            older, newer = self._decisions(row, "supersedes"), self._decisions(row, "superseded by")
            if claim.properties.get("status") in ("proposed", "rejected") and older:
                self._findings.skip("supersessions by a decision that is not accepted", row.source)
                older = []
            link("SUPERSEDES", older)
            link("SUPERSEDES", newer, True)
            for old in [*older, *([claim] if newer else [])]:
                old.properties["status"] = "superseded"

    def _row(self, label: str, name: str) -> list[Claim]:
        return list(self._rows.get(f"{label} {exact_name(name)}", {}).values())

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
        for name in [row[field]] if self._row("Decision", row[field]) else _listed(row, field):
            if len(fitting := self._row("Decision", name)) == 1:
                found += fitting
            else:
                self._findings.skip("supersessions whose other record was not found", row.source)
        return found


def _listed(row: Row, field: str) -> list[str]:
    return [
        item.strip() for cell in row.all(field) for item in re.split(r"[,;|\n]", cell) if not is_blank(item.strip())
    ]
