"""Which command brings each kind of fact, to tell someone whose tenant lacks it."""

from qa_engine.schema import Schema

_CHECKOUT = "`qa import PATH` brings them from a git checkout"
_SHEET = "`qa import csv FILE` brings them from a spreadsheet"
_CATALOG = "`qa import backstage PATH` or `qa import csv FILE` brings them"
_TICKETS = "`qa import jira FILE` or `qa import github-issues FILE` brings them"
_RECORDS = "`qa import adr PATH` brings them from decision records"
_GRAPH_FILE = "`qa load FILE` brings them from a graph file"
_MANIFESTS = "`qa import PATH` brings them from a checkout's manifests"
# What brings each label of the built-in schema.
_LABELS = {
    **dict.fromkeys(("Person", "Project", "Folder", "File", "Commit"), _CHECKOUT),
    "Release": "`qa import PATH` brings them from a checkout's tags",
    "Library": _MANIFESTS,
    "Rule": "`qa import codeowners PATH` brings them",
    "Team": _CATALOG,
    "Decision": _RECORDS,
    "Document": "`qa import documents PATH` brings them",
    "Ticket": _TICKETS,
    "PullRequest": "`qa import github-issues FILE` brings them",
    "ChatThread": "`qa import slack PATH` brings them",
    "Memory": "`qa remember TEXT` stores one",
    "Handoff": "`qa handoff create` opens one",
    **dict.fromkeys(("Lesson", "Failure"), "`qa attempt` records them"),
}
# What each of its relationships is called, and what brings it.
_RELATIONSHIPS = {
    "OWNS": ("owners", "`qa import codeowners PATH` or `qa import backstage PATH` brings them"),
    "REVIEWS": ("reviewers", "`qa import PATH` brings them from a checkout's OWNERS files"),
    "MEMBER_OF": ("team memberships", _CATALOG),
    "LEADS": ("team leads", _SHEET),
    "REPORTS_TO": ("reporting lines", _SHEET),
    "DEPENDS_ON": ("dependencies", f"{_MANIFESTS}, or `qa import backstage PATH` from a catalog"),
    "MADE_BY": ("makers of decisions", f"{_RECORDS} that name their deciders"),
    "ASSIGNED_TO": ("assignees", _TICKETS),
    "DECLARES_EXPERTISE": ("declared skills", _SHEET),
}


def for_label(schema: Schema, label: str) -> str | None:
    """None for the lesser labels of memory, such as Step, which are mostly met by misreading an ordinary word."""
    if label in schema.builtin_labels:
        return _LABELS.get(label)
    return _LABELS.get(label, _GRAPH_FILE) if _is_built_in(schema, label) else _GRAPH_FILE


def for_relationship(schema: Schema, kind: str) -> tuple[str, str]:
    """What its edges are called, and what brings them."""
    name, declared = f"“{kind.replace('_', ' ').lower()}” relationships", schema.relationships.get(kind)
    if declared is None or not _is_built_in(schema, declared.sources[0]):
        return name, _GRAPH_FILE
    ends = (_LABELS[label] for label in (*declared.sources, *declared.targets) if label in _LABELS)
    return _RELATIONSHIPS.get(kind, (name, next((end for end in ends if end != _CHECKOUT), _GRAPH_FILE)))


def for_properties(schema: Schema, label: str) -> str:
    return _SHEET if label in ("Person", "Project", "Team") and _is_built_in(schema, label) else _GRAPH_FILE


def _is_built_in(schema: Schema, label: str) -> bool:
    """Importers fill only a schema that is, or extends, the company's."""
    return label in schema.builtin_labels or {"Person", "Project", "Decision", "ChatThread"} <= schema.labels.keys()
