"""Tickets from Jira's CSV export."""

import re
from pathlib import Path

from qa_engine.errors import InputError
from qa_engine.importers.claims import LONGEST_TEXT, Claim, Findings, Options, exact_name, one_line, reference
from qa_engine.importers.dates import DateReader, time_of_day
from qa_engine.importers.files import place_name, read_text
from qa_engine.importers.people import add_person, add_written_person, is_address, is_blank
from qa_engine.importers.tables import Header, Row, find_header, header_words, read_rows, whole
from qa_engine.naming import name_key

# English, French, German, Spanish and Portuguese.
_HEADERS = header_words(
    {
        "key": "issue key|key|work item key|clé de ticket|clé de la demande|clé|vorgangsschlüssel|schlüssel"
        "|clave de incidencia|clave|chave da item|chave do item|chave",
        "summary": "summary|résumé|zusammenfassung|resumen|resumo",
        "id": "issue id|work item id|id de ticket|vorgangs-id|id de la incidencia",
        "type": "issue type|work type|type de ticket|type de demande|vorgangstyp|tipo de incidencia|tipo de item",
        "status": "status|état|statut|estado",
        "category": "status category|catégorie d'état|statuskategorie|categoría de estado|categoria do status",
        "resolution": "resolution|lösung|resolución|resolução",
        "priority": "priority|priorité|priorität|prioridad|prioridade",
        "project key": "project key|space key|clé de projet|projektschlüssel|clave del proyecto|chave do projeto",
        "project": "project name|project|space name|nom du projet|projektname|nombre del proyecto|nome do projeto",
        "assignee": "assignee|responsable|attribution|personne assignée|bearbeiter|zugewiesene person"
        "|persona asignada|responsável",
        "assignee id": "assignee id",
        "reporter": "reporter|rapporteur|autor|informador|relator",
        "created": "created|création|créé|erstellt|creada|creado|criado",
        "updated": "updated|mise à jour|aktualisiert|actualizada|atualizado",
        "resolved": "resolved|résolue|résolu|erledigt|resuelta|resuelto|resolvido",
        "other date": "due date|last viewed|status category changed",
        "description": "description|beschreibung|descripción|descrição",
        "label": "labels|label|étiquettes|stichwörter|etiquetas|rótulos",
        "component": "component/s|components|component|composants|komponente(n)|komponenten|componente(s)",
        "comment": "comment|commentaire|kommentar|comentario",
        "watcher": "watchers|observateurs|beobachter|observadores",
        "parent": "parent|parent id",
        "blocks": "outward issue link (blocks)|outward issue link (blocker)|outward work item link (blocks)",
        "blocked by": "inward issue link (blocks)|inward issue link (blocker)|inward work item link (blocks)",
    }
)
_STATUSES = header_words(
    {
        "resolved": "done|closed|resolved|complete|completed|fixed|cancelled|canceled|won't do|terminé|fermée"
        "|résolue|fertig|erledigt|geschlossen|listo|finalizada|cerrada|concluído|itens concluídos",
        "in_progress": "in progress|in review|code review|in development|in testing|en cours|in arbeit|en curso"
        "|em andamento",
        "open": "to do|new|open|reopened|backlog|à faire|zu erledigen|offen|por hacer|itens pendentes",
    }
)
_PRIORITIES = header_words(
    {
        "critical": "highest|blocker|critical|urgent|bloquant|critique|kritisch|höchste",
        "high": "high|major|majeur|haute|hoch|alta",
        "medium": "medium|normal|moyenne|mittel|media",
        "low": "low|lowest|minor|trivial|mineur|basse|niedrig|gering|baja|baixa",
    }
)
_KEY = re.compile(r"[^\W\d]\w*-\d+")


def jira_header(text: str) -> Header | None:
    return find_header(text, _HEADERS, lambda columns: "key" in columns and ("summary" in columns or "type" in columns))


def read_jira(path: Path, options: Options) -> Findings:
    text = read_text(path, path.name)
    header = jira_header(text)
    if header is None or "summary" not in header.columns:
        line = header.line if header else 1
        raise InputError(f"{path.name}, line {line}: expected Jira's header, with 'Issue key' and 'Summary'.")
    rows = read_rows(text, path.name, header)
    findings = Findings(f"jira:{options.source or place_name(path)}")
    fields = ("created", "updated", "resolved", "other date")
    dates = DateReader((value for row in rows for field in fields for value in row.all(field)), options.date_order)
    keys_by_id = {whole(row["id"]): row["key"] for row in rows if row["id"]}
    seen: set[str] = set()
    for done, row in enumerate(rows):
        options.progress("Reading tickets", done, len(rows))
        key = row["key"].upper()
        if not _KEY.fullmatch(key):
            if sum(map(bool, row.cells)) > 2 and not re.match(r"(?:grand )?total|sum\b", row.cells[0], re.IGNORECASE):
                raise InputError(f"{path.name}, line {row.line}: {row['key'][:40]!r} is not a key such as PAY-12.")
            findings.skip("rows that are not tickets", row.source)
        elif key in seen:
            findings.skip("tickets listed twice (the first counts)", row.source)
        else:
            seen.add(key)
            ticket = _add_ticket(findings, row, key, dates, keys_by_id.get(whole(row["parent"])))
            _add_links(findings, row, key, ticket)
    return findings


def _add_ticket(findings: Findings, row: Row, key: str, dates: DateReader, parent: str | None) -> Claim:
    created, updated, resolved = (dates.read_cell(row, field, findings) for field in ("created", "updated", "resolved"))
    priority = _PRIORITIES.get(name_key(re.sub(r"^p?\d\W+", "", row["priority"], flags=re.IGNORECASE)))
    if row["priority"] and not priority:
        findings.skip("priorities with no counterpart (kept as priority_text)", row["priority"])
    status = _status(row)
    ticket = findings.add(
        "Ticket",
        row["summary"] or key,
        row.source,
        keys=[f"jira:{key}"],
        aliases=[key],
        status=status,
        status_text=row["status"],
        resolution=row["resolution"],
        priority=priority,
        priority_text=row["priority"],
        created=created,
        resolved=resolved if status == "resolved" else None,
        type=row["type"],
        reporter=row["reporter"],
        parent=parent,
        comments=len(row.all("comment")) or None,
        watchers=len(row.all("watcher")) or None,
    )
    ticket.text = one_line(row["description"], LONGEST_TEXT)
    ticket.version = f"{updated}T{time_of_day(row['updated'])}" if updated else ""
    return ticket


def _status(row: Row) -> str | None:
    """Status names are each site's own, so the category and the resolution come first."""
    if category := _STATUSES.get(name_key(row["category"])):
        return category
    if name_key(row["resolution"]) not in ("", "unresolved", "nonresolu", "nichterledigt", "sinresolver"):
        return "resolved"
    if named := _STATUSES.get(name_key(row["status"])):
        return named
    if row["resolved"]:
        return "resolved"
    return "open" if "resolution" in row.columns or "resolved" in row.columns else None


def _add_links(findings: Findings, row: Row, key: str, ticket: Claim) -> None:
    code = key.rpartition("-")[0]
    name = row["project"] or code
    project = findings.add("Project", name, row.source, keys=[f"jira:{code}"], names=[exact_name(name)], aliases=[code])
    ticket.link("FOR_PROJECT", project, row.source)
    if assignee := _add_assignee(findings, row):
        ticket.link("ASSIGNED_TO", assignee, row.source)
    # A label cannot hold a space, so a cell with several was joined by some other tool.
    labels = [label for cell in row.all("label") for label in re.split(r"[,;\s]+", cell) if label]
    for topic in (*labels, *row.all("component")):
        ticket.link("ABOUT", findings.topic(topic, row.source), row.source)
    for field in ("blocks", "blocked by"):
        for other in _KEY.findall(" ".join(row.all(field))[:10_000].upper()):
            ticket.link("BLOCKS", reference("Ticket", f"jira:{other}"), row.source, inward=field == "blocked by")


def _add_assignee(findings: Findings, row: Row) -> Claim | None:
    who, account = row["assignee"], row["assignee id"]
    if account:
        name, addresses = ("", [who]) if is_address(who) else (who, [])
        return add_person(
            findings, row.source, name=name, addresses=addresses, account=f"jira:{account.lower()}", circle="jira"
        )
    return None if is_blank(who) else add_written_person(findings, who, row.source, "jira")
