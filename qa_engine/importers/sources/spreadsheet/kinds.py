"""A spreadsheet's headers, and whether its rows are people, teams, projects or decisions."""

from qa_engine.errors import InputError
from qa_engine.importers.sources.adr.status import status_of
from qa_engine.importers.tables import Columns, Header, Layout, Row, Table, header_words, is_placeholder
from qa_engine.naming import name_key, words_of

_HEADERS = header_words(
    {
        "name": "name|display name|nom|nombre|nome|naam",
        "person": "full name|employee|employee name|person|staff name|member|member name|team member|worker|worker name"
        "|legal name|last name, first name|mitarbeiter|nom complet",
        "first name": "first name|given name|forename|vorname|prénom",
        "last name": "last name|surname|family name|nachname|nom de famille",
        "email": "email|e-mail address|mail|work email|primary email|business email|company email|employee email"
        "|email (work)|user principal name|courriel|correo",
        "handle": "handle|username|login|github|github username|github handle|gitlab|slack|slack handle",
        "title": "title|job title|role|position|business title|employee title|position title|designation|poste",
        "location": "location|office|city|site|office location|work location|standort",
        "joined": "joined|start date|hire date|join date|date joined|started|hired|date of hire|date of joining"
        "|joining date|employment start date|eintrittsdatum",
        "manager": "manager|reports to|line manager|supervisor|manager name|boss|reporting to"
        "|reporting manager|direct manager|supervisor name|manager's name|manager display name|vorgesetzter",
        "manager email": "manager email|manager's email|supervisor email|reports to email",
        "manager id": "manager id|manager employee id|supervisor id|reports to id",
        "skills": "skills|expertise|knows about",
        "team": "team|teams|team name|squad|group|team(s)|squads|équipe|equipo",
        "department": "department|dept|department name|supervisory organization|abteilung|département|departamento",
        "lead": "lead|leads|team lead|leader|head|led by|tech lead",
        "members": "members|team members|people|contributors|engineers",
        "project": "project|project name|service|service name|system|component|application|product",
        "projects": "projects|works on|services",
        "owns": "owns",
        "parent": "parent|parent team|parent group|parent department|part of",
        "owner": "owner|owners|owned by|maintainer|maintainers|project owner|service owner|owner email",
        "owning team": "owning team|owner team|team owner",
        "depends on": "depends on|dependencies|dependency|requires",
        "description": "description|purpose|summary|mission",
        "status": "status|state|lifecycle|stage|employment status|employee status|worker status",
        "launch": "launch|launch date|launched|go live|release date",
        "decision": "decision|decision title|decision name",
        "rationale": "rationale|reason|why|justification|reasoning",
        "date": "date|decided|decided on|decision date",
        "makers": "made by|decided by|deciders|decider|decision maker|decision makers|approved by",
        "supersedes": "supersedes|replaces",
        "superseded by": "superseded by|replaced by",
        "topics": "topics|topic|tags|labels",
        "aliases": "aliases|alias|also known as|aka|nickname",
        "id": "id|key|ref|employee id|employee #|employee number|employee no|worker id|staff id",
        "type": "type|kind|entity|entity type|record type",
    }
)
_TYPES = header_words(
    {
        "Person": "person|people|employee|user",
        "Team": "team|group|squad",
        "Project": "project|service|component|system|application|library",
        "Decision": "decision|adr",
    }
)
_FILE_NAMES = header_words(
    {
        "Person": "people|persons|employees|staff|members|roster|users|engineers",
        "Team": "teams|squads|groups|departments",
        "Project": "projects|services|systems|components|applications",
        "Decision": "decisions|adrs",
    }
)
_PERSONAL = "email,handle,title,location,joined,manager,manager email,manager id,skills"
_OF_PROJECTS = "owner,owning team,depends on,launch"
# A sheet's or a file's name is believed only where none of these columns speaks against it.
_UNLIKE = {
    "Person": f"{_OF_PROJECTS},members,lead,rationale,makers",
    "Team": "team,department,title,joined,skills,depends on,owner,rationale,makers",
    "Project": "email,title,joined,skills,project,projects,rationale,makers",
    "Decision": "email,joined,skills,manager,depends on,members",
}


LAYOUT = Layout(_HEADERS, lambda columns: _by_headers(columns) is not None)


def labels_of(rows: list[Row], header: Header, table: Table) -> list[str | None]:
    """Each row's label, or None for a row of a mixed sheet that does not show what it is."""
    if not LAYOUT.suffices(header.columns):
        return [None] * len(rows)
    if "name" in header.columns:
        typed = [_TYPES.get(name_key(row["type"])) for row in rows]
        # Among people, "Employee" and "Contractor" are types too, and among projects "Service" and "Website".
        if len(set(filter(None, typed))) > 1:
            return typed
        if mixed := _people_and_projects(rows):
            return mixed
    return [_label_of_all(rows, header, table)] * len(rows)


def _labels_in_title(table: Table) -> set[str]:
    """Those that the sheet's name speaks of, or else the file's."""
    titles = (words_of(title) for title in (table.name, table.shown.rpartition(".")[0]))
    return next(filter(None, ({_FILE_NAMES[x] for x in words if x in _FILE_NAMES} for words in titles)), set())


def _label_of_all(rows: list[Row], header: Header, table: Table) -> str | None:
    columns = header.columns
    label = _by_headers(columns)
    if "name" not in columns or _has(columns, "person,first name,decision"):
        return label
    named = _labels_in_title(table)
    if len(named) == 1 and not _has(columns, _UNLIKE[min(named)]):
        return min(named)
    statuses = {status_of(status) for status in {row["status"] for row in rows}} - {""}
    is_decided = "accepted" in statuses and statuses <= {"proposed", "accepted", "rejected", "superseded", "deprecated"}
    if is_decided and "date" in columns and not _has(columns, _UNLIKE["Decision"]):
        return "Decision"
    if label == "Project" and _has(columns, "team,department") and not _has(columns, f"{_OF_PROJECTS},description"):
        if statuses <= {"active", "inactive"} and not _has(columns, "lead,members"):
            raise InputError(
                f"{table.shown}, line {header.line}: the rows could be people or projects. Say which by renaming "
                f"the column {header.cells[columns['name'][0]]!r} to 'person' or 'project'."
            )
        return "Person" if statuses & {"terminated", "on leave", "contractor"} else label
    return label


def _people_and_projects(rows: list[Row]) -> list[str | None]:
    """One sheet can hold both, each row with only its own columns filled. Empty for any other sheet."""
    labels: list[str | None] = []
    for row in rows:
        is_person, is_project = (
            any(not is_placeholder(row[field]) for field in fields.split(",")) for fields in (_PERSONAL, _OF_PROJECTS)
        )
        if is_person and is_project:
            return []
        labels.append("Person" if is_person else "Project" if is_project else None)
    if not {"Person", "Project"} <= set(labels):
        return []
    roles = {"manager": "Person", "depends on": "Project"}
    named = {name_key(name): label for row in rows for field, label in roles.items() for name in row.listed(field)}
    return [label or named.get(name_key(row["name"])) for label, row in zip(labels, rows, strict=True)]


def _has(columns: Columns, fields: str) -> bool:
    return any(field in columns for field in fields.split(","))


# The first that fits says what the rows are: a label, the groups of fields of which each must have one among the
# columns, and fields of which none may be there.
_SIGNS = (
    ("Decision", ("decision",), ""),
    ("Decision", ("name,title", "rationale,makers,supersedes,superseded by"), ""),
    ("Decision", ("title", "status", "date"), "name,person,first name,email"),
    ("Person", ("person,first name",), ""),
    ("Project", ("name,project", _OF_PROJECTS), ""),
    ("Team", ("team", "members"), ""),
    ("Team", ("name,department", "members"), "project,status"),
    ("Team", ("email", _PERSONAL, "team", "lead"), "name"),
    ("Person", ("name,email", _PERSONAL), ""),
    ("Project", ("name", "team,department", "description,status"), ""),
    ("Person", ("name", "team,department"), ""),
    ("Project", ("project", "status,description,team,lead,members"), ""),
    ("Project", ("name", "status"), ""),
    ("Team", ("name", "lead"), ""),
    ("Team", ("team", "lead,manager,description,owns"), ""),
)


def _by_headers(columns: Columns) -> str | None:
    if columns.keys() == {"email"}:
        return None
    fits = (x for x in _SIGNS if all(_has(columns, fields) for fields in x[1]) and not _has(columns, x[2]))
    return next((label for label, _, _ in fits), None)
