"""What Jira's sites call their columns, statuses, resolutions and priorities."""

import re

from qa_engine.importers.tables import Layout, header_words
from qa_engine.naming import name_key, words_of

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
        "assignee email": "assignee email",
        "reporter id": "reporter id",
        "watcher id": "watchers id",
        "reporter": "reporter|rapporteur|autor|informador|relator",
        "created": "created|created date|création|créé|erstellt|creada|creado|criado",
        "updated": "updated|updated date|mise à jour|aktualisiert|actualizada|atualizado",
        "resolved": "resolved|resolution date|resolved date|résolue|résolu|erledigt|resuelta|resuelto|resolvido",
        "due": "due date|due|échéance|fälligkeitsdatum|fecha de vencimiento",
        "other date": "last viewed|status category changed",
        "description": "description|beschreibung|descripción|descrição",
        "label": "labels|label|étiquettes|stichwörter|etiquetas|rótulos",
        "component": "component/s|components|component|composants|komponente(n)|komponenten|componente(s)",
        "comment": "comment|comments|comment body|commentaire|kommentar|comentario",
        "watcher": "watchers|observateurs|beobachter|observadores",
        "parent": "parent|parent id|parent issue|parent link|custom field (parent link)|übergeordnet|principal",
        "parent key": "parent key|parent issue key|übergeordneter schlüssel|clé parent|clave principal",
        "parent summary": "parent summary|epic link summary",
        "parent status": "parent status",
        "epic": "epic link|custom field (epic link)|epic|epic key",
        "children": "sub-tasks|subtasks|sub-task|unteraufgaben|sous-tâches|subtareas",
        "blocks": "outward issue link (blocks)|outward issue link (blocker)|outward work item link (blocks)|blocks",
        "blocked by": "inward issue link (blocks)|inward issue link (blocker)|inward work item link (blocks)"
        "|is blocked by|blocked by",
    }
)
LAYOUT = Layout(_HEADERS, lambda columns: "key" in columns and ("summary" in columns or "type" in columns))
PRIORITIES = header_words(
    {
        "critical": "highest|blocker|critical|urgent|bloquant|critique|kritisch|höchste",
        "high": "high|major|majeur|haute|hoch|alta",
        "medium": "medium|normal|moyenne|mittel|media",
        "low": "low|lowest|minor|trivial|mineur|basse|niedrig|gering|baja|baixa",
    }
)
UNRESOLVED = ("", "unresolved", "none", "nonresolu", "nichterledigt", "sinresolver", "naoresolvido")

_RESOLUTIONS = header_words(
    {
        "completed": "done|fixed|complete|completed|resolved|implemented|delivered|released|deployed|shipped|solved"
        "|terminé|corrigé|fertig|erledigt|behoben|listo|hecho|concluído",
        "duplicate": "duplicate|duplicated|doublon|duplikat|duplicado|duplicada",
        "not planned": "won't do|won't fix|will not do|will not fix|not doing|not planned|declined|rejected|cancelled"
        "|canceled|abandoned|discarded|dropped|withdrawn|obsolete|out of scope|annulé|abgebrochen|abgelehnt|cancelado",
        "invalid": "invalid|not a bug|not a problem|not an issue|works as designed|working as intended|works for me"
        "|cannot reproduce|can't reproduce|not reproducible",
    }
)
ENDINGS = frozenset(_RESOLUTIONS.values())
# The three categories, and the statuses of Jira's own workflow templates.
_STATUSES = dict.fromkeys(_RESOLUTIONS, "resolved") | header_words(
    {
        "resolved": "closed|finished|published|launched|in production|fermée|résolue|geschlossen|finalizada|cerrada"
        "|itens concluídos",
        "in_progress": "in progress|work in progress|wip|doing|started|building|build broken|implementing|reviewing"
        "|review|code review|peer review|testing|test|qa|uat|development|escalated|investigating|en cours|in arbeit"
        "|en curso|em andamento",
        "open": "to do|new|open|reopened|backlog|selected for development|blocked|impeded|on hold|paused|pending|draft"
        "|triage|planned|planning|ready|not started|refinement|refined|funnel|idea|submitted|à faire|zu erledigen"
        "|offen|por hacer|itens pendentes",
    }
)
# A site's own name often holds one of these: "Closed - Won't Fix", "Cancelled by customer".
_ENDING_WORDS = {
    "duplicate": r"duplicated?",
    "not planned": r"won ?t (?:do|fix|implement)|not planned|cancell?ed|rejected|declined|abandoned|withdrawn|obsolete",
    "invalid": r"invalid|not a bug|cannot reproduce|(?:by|as) design(?:ed)?",
}
_FAMILIES = {
    "resolved": r"closed (?!beta|loop).+|(?:released|deployed|shipped) (?:to|in|on) prod(?:uction)?",
    "in_progress": r"(?:in|under|ready for|ready to|awaiting|waiting for) (?:code |peer )?"
    r"(?:review|qa|uat|test|testing|development(?<!for development)|dev(?<!for dev)|analysis|design|investigation"
    r"|deploy|deployment|release|merge|verification)",
    "open": r"(?:ready (?:for|to)|selected for|waiting|awaiting|pending|needs?|blocked|to be) .+",
}


def status_of(written: str) -> str | None:
    """None where the name alone does not say, as "Approved" ends one site's workflow and starts another's.

    >>> [status_of(each) for each in ("Ready for Refinement", "Ready for QA", "3 - Done", "Approved")]
    ['open', 'in_progress', 'resolved', None]
    """
    words = " ".join(words_of(written[:100])).lstrip("0123456789 ")
    families = (status for status, pattern in _FAMILIES.items() if re.fullmatch(pattern, words))
    return _STATUSES.get(name_key(words)) or next(families, None)


def resolution_of(resolution: str, status: str) -> str | None:
    """How a closed ticket ended. Many workflows set "Done" at every end, so the status "Won't Do" comes first."""
    by_status, stated = _ending(status), name_key(resolution)
    if by_status not in (None, "completed") or stated in UNRESOLVED:
        return by_status
    return "invalid" if stated == "incomplete" else _ending(resolution) or resolution.lower()


def _ending(written: str) -> str | None:
    words = " ".join(words_of(written[:100]))
    held = (ending for ending, pattern in _ENDING_WORDS.items() if re.search(rf"\b(?:{pattern})\b", words))
    return _RESOLUTIONS.get(name_key(written)) or next(held, None)
