"""What one row of a spreadsheet states, and how its cells refer to other rows."""

import re
from itertools import combinations

from qa_engine.importers.claims import DEFINED, REFERRED_TO, SEEN, Claim, Findings, exact_name
from qa_engine.importers.dates import DateReader
from qa_engine.importers.people import add_person, add_written_person, is_role, name_within, split_people
from qa_engine.importers.sources.adr.status import STATUSES, status_of
from qa_engine.importers.tables import Row, header_words, is_open_post, is_placeholder, whole

# Sheets are typed by hand and refer to each other's rows by name.
CIRCLE = "sheets"
MOST_COMMAS = 12  # among which a name that holds one is sought

_UNKNOWN_STATUS = "statuses of unknown meaning (kept as written)"
_ONE_NAME = re.compile(r"(?:.+ )?(?:and|&|und|et|y) .+|(?:inc|ltd|llc|gmbh|emea|apac|latam)\.?", re.IGNORECASE)
_PROJECT_STATUSES = header_words(
    {
        "planned": "planned|planning|not started|upcoming",
        "active": "active|live|production|in production|in progress|ongoing",
        "paused": "paused|on hold|suspended",
        "retired": "retired|decommissioned|sunset|archived|discontinued",
    }
)
_DEPARTED = re.compile(r"terminated|inactive|former.*|left|departed|resigned|retired|offboarded|alumni", re.IGNORECASE)
_SURNAME_FIRST = re.compile(r"([^,;|@]+), ?(?!Jr|Sr|II|Ph)([^,;|@]+)")
_EMPLOYEE_NUMBER = re.compile(r"[A-Z]{0,4}-?\d+(?:\.0)?")
_PLURAL = re.compile(r"s\W*$", re.IGNORECASE)
_AND = re.compile(r" (?:and|&|/|\+) ")
_TEAM_WORD = re.compile(r"\b(?:team|squad|group|guild|engineering|platform|ops|operations|department)\b", re.I)


def person_name(row: Row) -> str:
    return row["person"] or row["name"] or f"{row['first name']} {row['last name']}".strip()


class Book:
    """All the sheets of one file. Every row is defined before any is related."""

    def __init__(self, findings: Findings, dates: DateReader, rows: list[Row], shared_marks: set[str]) -> None:
        self._shared_marks = shared_marks
        self._findings = findings
        self._dates = dates
        self._rows: dict[str, dict[str, Claim]] = {}  # by name or id, then by ref
        cells = {cell for row in rows for field in ("team", "department", "owning team") for cell in row.all(field)}
        self._teams_alone = {exact_name(cell) for cell in cells if "," not in cell}

    def names_a_team(self, text: str) -> bool:
        return exact_name(text) in self._teams_alone

    def define(self, label: str, name: str, row: Row) -> Claim:
        row_id = whole(row["id"])
        if label == "Person":
            claim = self._define_person(name := person_name(row), row, row_id)
        elif label == "Decision":
            claim = self._define_decision(name, row, row_id)
        else:
            claim = self._findings.add(
                label,
                name,
                row.source,
                names=[exact_name(name)],
                rank=DEFINED,
                aliases=row.listed("aliases"),
                description=row["description"],
                type=row["type"],
                status=self._project_status(row) if label == "Project" else None,
                launch=self._dates.read_cell(row, "launch", self._findings) if label == "Project" else None,
            )
        if claim.properties["source"] != row.source:
            self._findings.skip("rows that repeat an earlier one (their links count, and its values)", row.source)
        inverted = _given_name_first(name) if label == "Person" else ""
        for known_as in filter(None, (name, inverted, row_id)):
            self._rows.setdefault(f"{label} {exact_name(known_as)}", {})[claim.ref] = claim
        return claim

    def relate(self, row: Row, claim: Claim) -> None:
        relate = {"Person": self._relate_person, "Team": self._relate_team, "Project": self._relate_project}
        relate.get(claim.label, self._relate_decision)(row, claim)

    def _project_status(self, row: Row) -> str:
        status = _PROJECT_STATUSES.get(exact_name(row["status"]))
        if row["status"] and not status:
            self._findings.skip(_UNKNOWN_STATUS, row["status"])
        return status or row["status"].lower()

    def _define_person(self, name: str, row: Row, row_id: str) -> Claim:
        findings, aliases = self._findings, row.listed("aliases")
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
            department=row["department"],
            type=row["type"],
            employment=row["status"],
            joined=self._dates.read_cell(row, "joined", findings),
        )
        if inverted := _given_name_first(name):
            aliases.append(inverted)
            claim.names.append(name_within(CIRCLE, aliases[-1]))
        claim.properties["aliases"] = [*claim.properties.get("aliases", ()), *aliases]
        return claim

    def _define_decision(self, name: str, row: Row, row_id: str) -> Claim:
        date = self._dates.read_cell(row, "date", self._findings)
        if (status := status_of(row["status"])) not in STATUSES and row["status"]:
            self._findings.skip(_UNKNOWN_STATUS, row["status"])
        claim = self._findings.add(
            "Decision",
            name,
            row.source,
            keys=[f"row:{self._findings.name} {row_id or exact_name(name) + ' ' + (date or '')}"],
            aliases=[*row.listed("aliases"), "" if row_id.isdigit() else row_id],
            rationale=row["rationale"],
            description=row["description"],
            status=status,
            type=row["type"],
            date=date,
        )
        claim.say(row["description"], row["rationale"], gist=row["rationale"])
        return claim

    def _relate_person(self, row: Row, person: Claim) -> None:
        if _DEPARTED.fullmatch(row["status"]):
            self._findings.skip("teams, managers and projects of people who have left", row.source)
            return
        teams = self._names("Team", row, "team") or self._names("Team", row, "department")
        _link(person, row, "MEMBER_OF", self._named("Team", teams, row))
        _link(person, row, "REPORTS_TO", self._managers(row))
        _link(person, row, "WORKS_ON", self._projects(row, "project", "projects"))
        _link(person, row, "OWNS", self._projects(row, "owns"))
        for skill in row.listed("skills"):
            topic = self._findings.topic(skill, row.source)
            person.link("DECLARES_EXPERTISE", topic, row.source, level=0.5, inferred="a listed skill has level 0.5")

    def _managers(self, row: Row) -> list[Claim]:
        """An id or an address tells namesakes apart, and a name beside it says the same."""
        if by_id := self._row("Person", row["manager id"]):
            row.take("manager email", "manager")
            return by_id
        address, name = row["manager email"], row["manager"]
        if "@" in address and name and "@" not in name and not self._row("Person", name):
            return [
                add_written_person(self._findings, f"{_given_name_first(name) or name} <{address}>", row.source, CIRCLE)
            ]
        return self._people(row, "manager email") or self._people(row, "manager") or self._people(row, "manager id")

    def _relate_team(self, row: Row, team: Claim) -> None:
        _link(team, row, "<LEADS", leads := self._people(row, "lead"))
        _link(team, row, "<LEADS", [] if leads else self._people(row, "manager"), "they are the team's manager")
        _link(team, row, "<MEMBER_OF", self._people(row, "members"))
        _link(team, row, "OWNS", self._projects(row, "owns", "project", "projects"))
        _link(team, row, "SUBTEAM_OF", self._named("Team", self._names("Team", row, "parent"), row))

    def _relate_project(self, row: Row, project: Claim) -> None:
        teams = self._named("Team", self._names("Team", row, "owning team", "team"), row)
        _link(project, row, "<OWNS", [*teams, *(self._owner(owner, row) for owner in self._owners(row))])
        _link(project, row, "<WORKS_ON", self._people(row, "members"))
        _link(project, row, "<WORKS_ON", self._people(row, "lead"), "they are the project's lead")
        _link(project, row, "DEPENDS_ON", self._named("Project", self._dependencies(row), row))
        for topic in row.listed("topics"):
            self._findings.topic(topic, row.source)

    def _relate_decision(self, row: Row, decision: Claim) -> None:
        _link(decision, row, "MADE_BY", makers := self._people(row, "makers"))
        _link(decision, row, "MADE_BY", [] if makers else self._people(row, "owner"), "they are the decision's owner")
        _link(decision, row, "<HAS_DECISION", self._projects(row, "project", "projects"))
        _link(decision, row, "ABOUT", [self._findings.topic(name, row.source) for name in row.listed("topics")])
        older, newer = self._decisions(row, "supersedes"), self._decisions(row, "superseded by")
        if decision.properties.get("status") in ("proposed", "rejected") and older:
            self._findings.skip("supersessions by a decision that is not accepted", row.source)
            older = []
        _link(decision, row, "SUPERSEDES", older)
        _link(decision, row, "<SUPERSEDES", newer)
        for old in [*older, *([decision] if newer else [])]:
            old.properties["status"] = "superseded"

    def _projects(self, row: Row, *fields: str) -> list[Claim]:
        return self._named("Project", self._names("Project", row, *fields), row)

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
        for text in self._names("Project", row, "depends on"):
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
            for text in self._written_people(cell, is_one=field in ("manager", "lead")):
                if is_placeholder(text) or is_open_post(text):
                    self._findings.skip("placeholders and error cells", f"{text} ({row.source})")
                    continue
                if is_role(text) and not self._row("Person", text):
                    self._findings.skip("roles that stand in place of a name", f"{text} ({row.source})")
                    continue
                if _EMPLOYEE_NUMBER.fullmatch(text) and not self._row("Person", text):
                    self._findings.skip("ids that no row has", f"{text} ({row.source})")
                    continue
                fitting = self._row("Person", text) or [add_written_person(self._findings, text, row.source, CIRCLE)]
                if len(fitting) == 1:
                    people += fitting
                else:
                    self._findings.skip("names that fit several rows (use an address)", f"{text} ({row.source})")
        return people

    def _written_people(self, cell: str, *, is_one: bool) -> list[str]:
        """ "Obi, Ada" is one person if a row has that name either way round, or if the column holds one as a rule."""
        if self._row("Person", cell):
            return [cell]
        people, inverted = split_people(cell), _given_name_first(cell)
        are_halves = is_one and any(" " not in each for each in people) and all(each[0].isupper() for each in people)
        if inverted and (
            self._row("Person", inverted)
            or (are_halves and not any(self._row("Person", each) or is_role(each) for each in people))
        ):
            return [inverted]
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

    def _names(self, label: str, row: Row, *fields: str) -> list[str]:
        """The teams or projects in these columns. A comma parts two names, unless it is within one."""
        names: list[str] = []
        for field in fields:
            is_list = any(_PLURAL.search(row.header.cells[at]) for at in row.header.columns.get(field, ()))
            for cell in row.all(field):
                for text in [cell] if self._row(label, cell) else map(str.strip, re.split(r"[;|\n]", cell)):
                    names += self._split_at_commas(label, text, is_list=is_list)
        return [name for name in names if not is_placeholder(name)]

    def _split_at_commas(self, label: str, text: str, *, is_list: bool = True) -> list[str]:
        parts = [part.strip() for part in re.findall(r"(?:\([^()]*\)|[^,])+", text)]
        if self._row(label, text) or len(parts) < 2:
            return [text]
        for start, end in combinations(range(min(len(parts), MOST_COMMAS) + 1), 2):
            if end > start + 1 and self._row(label, ", ".join(parts[start:end])):
                before, after = (", ".join(each) for each in (parts[:start], parts[end:]))
                name = ", ".join(parts[start:end])
                return [*self._split_at_commas(label, before), name, *self._split_at_commas(label, after)]
        known = [self.names_a_team(part) or bool(self._row(label, part)) for part in parts]
        if label != "Team" or all(known):
            return parts
        # "Research, Design and Ops" and "Acme, Inc." are how one name is written. Else the header and the rows decide.
        if _ONE_NAME.fullmatch(parts[-1]) or not (is_list or any(known)):
            self._findings.skip("commas that were taken as part of a team's name (part teams with ';')", text)
            return [text]
        return parts

    def _owners(self, row: Row) -> list[str]:
        """Splits "Ada Obi and Bo Lind", but not "Sales and Marketing"."""
        owners: list[str] = []
        for cell in row.all("owner"):
            if self._row("Team", cell) or self._row("Person", cell):
                owners.append(cell)
                continue
            if self._row("Person", inverted := _given_name_first(cell)):
                owners.append(inverted)
                continue
            for piece in map(str.strip, re.split(r"[;|\n]", cell)):
                parts = [part.strip() for part in re.split(f",|{_AND.pattern}", piece) if part.strip()]
                are_people = all(" " in part or "@" in part for part in parts) and not _TEAM_WORD.search(piece)
                owners += parts if are_people else self._split_at_commas("Team", piece)
        return [owner for owner in owners if not is_placeholder(owner) and not is_open_post(owner)]


def _given_name_first(name: str) -> str:
    """Empty for a name that is not written as "Obi, Ada"."""
    found = _SURNAME_FIRST.fullmatch(name[:200])
    return f"{found[2].strip()} {found[1].strip()}" if found else ""


def _link(claim: Claim, row: Row, relationship: str, others: list[Claim], inferred: str = "") -> None:
    """A relationship that starts with "<" points at the row's own claim."""
    for other in others:
        claim.link(relationship.lstrip("<"), other, row.source, inward=relationship[0] == "<", inferred=inferred)
