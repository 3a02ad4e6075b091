"""Why a question has no answer, as a field and in words."""

from collections.abc import Iterator
from typing import NamedTuple

from qa_engine.answer import Answer, Cause
from qa_engine.answering.choosing import Verdict
from qa_engine.answering.setting import Setting
from qa_engine.forms import Form, Hop, Labels, Named, Not, Or, Stored, Test, Values, Whether, walk
from qa_engine.forms.base import Labelled
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader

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


class Need(NamedTuple):
    """Something of which a question needs at least one, and the statement that finds one."""

    name: str
    remedy: str
    patterns: tuple[str, ...] = ()
    relationship: str | None = None  # in place of patterns


def cause_of(setting: Setting, answer: Answer, verdict: Verdict) -> tuple[Cause, str]:
    """For an answer without items: the cause, and a sentence to add where its text does not give that."""
    if answer.status in ("ambiguous", "not_understood"):
        return "ambiguous" if answer.status == "ambiguous" else "not_understood", ""
    needs = [need for name in verdict.unknown[:1] for need in _of_labels(setting, name.labels)]
    for outcome in verdict.outcomes[:1]:
        needs += _needs(setting, outcome.head)
    if lacking := _first_lacking(setting, list(dict.fromkeys(needs))):
        return "not_imported", f"This tenant has no {lacking.name} at all: {lacking.remedy}."
    if answer.unresolved:
        return "unknown_name", ""
    # A yes/no question's text already says what is recorded instead.
    is_open = bool(needs) and not any(isinstance(outcome.head, Whether) for outcome in verdict.outcomes)
    return "none_fits", "The graph has facts of this kind, but none that fits." if is_open else ""


def _needs(setting: Setting, head: Form) -> Iterator[Need]:
    """Labels come first: with no tickets, it is those that are lacking, not their assignees."""
    optional = {part for form in walk(head) if isinstance(form, Not | Or) for part in walk(form)[1:]}
    forms = [form for form in walk(head) if form not in optional]
    for form in forms:
        if isinstance(form, Labelled) and not isinstance(form, Named):
            yield from _of_labels(setting, form.labels)
    for form in forms:
        if isinstance(form, Hop):
            stored = (step.type for step in form.link.steps if not _is_computed(setting, step.type))
            yield from (_of_relationship(setting, kind) for kind in stored)
        elif isinstance(form, Test) and form.operator not in ("current", "differs"):
            yield from _of_property(setting, form.labels, form.property)
        elif isinstance(form, Values) and isinstance(form.measure, Stored):
            yield from _of_property(setting, form.of.labels, form.measure.property)


def _of_labels(setting: Setting, labels: Labels) -> Iterator[Need]:
    own = sorted(labels & setting.links.domain or labels)
    # The lesser labels of memory, such as Step, are mostly met by misreading an ordinary word.
    if 0 < len(own) <= 3 and (own[0] in _LABELS or own[0] not in setting.info.schema.builtin_labels):
        reader = Reader(setting.links)
        name = listed([reader.noun(frozenset([label])) for label in own], "or")
        remedy = _LABELS.get(own[0], _GRAPH_FILE) if _is_built_in(setting, own[0]) else _GRAPH_FILE
        yield Need(name, remedy, tuple(f"(n:{identifier(label)})" for label in own))


def _is_computed(setting: Setting, kind: str) -> bool:
    """Such a relationship is worked out for each question, so the graph never has an edge of it."""
    declared = setting.info.schema.relationships.get(kind)
    return declared is not None and declared.computed


def _of_relationship(setting: Setting, kind: str) -> Need:
    name, remedy = f"“{kind.replace('_', ' ').lower()}” relationships", _GRAPH_FILE
    if (declared := setting.info.schema.relationships.get(kind)) and _is_built_in(setting, declared.sources[0]):
        ends = (_LABELS[label] for label in (*declared.sources, *declared.targets) if label in _LABELS)
        name, remedy = _RELATIONSHIPS.get(kind, (name, next((end for end in ends if end != _CHECKOUT), _GRAPH_FILE)))
    return Need(name, remedy, relationship=kind)


def _of_property(setting: Setting, labels: Labels, name: str) -> Iterator[Need]:
    if len(labels) == 1 and not _is_derived(setting, labels, name):
        [label] = labels
        kind = Reader(setting.links).noun(labels)
        is_in_sheets = label in ("Person", "Project", "Team") and _is_built_in(setting, label)
        pattern = f"(n:{identifier(label)}) WHERE n.{identifier(name)} IS NOT NULL"
        yield Need(f"{kind} with a “{name}”", _SHEET if is_in_sheets else _GRAPH_FILE, (pattern,))


def _is_derived(setting: Setting, labels: Labels, name: str) -> bool:
    """Worked out from a repository's history or manifests, and stored on no node."""
    if not setting.info.schema.has_repositories:
        return False
    from qa_engine.repositories.evaluation import DERIVED

    return name in DERIVED or labels == {"Library"}


def _is_built_in(setting: Setting, label: str) -> bool:
    """Importers fill only a schema that is, or extends, the company's."""
    schema = setting.info.schema
    return label in schema.builtin_labels or {"Person", "Project", "Decision", "ChatThread"} <= schema.labels.keys()


def _first_lacking(setting: Setting, needs: list[Need]) -> Need | None:
    tenant = setting.tenant
    for need in needs:
        if need.relationship and not tenant.kept(_has_edges, need.relationship):
            return need
        if need.patterns and not any(tenant.kept(_has_nodes, pattern) for pattern in need.patterns):
            return need
    return None


def _has_nodes(tenant: Tenant, pattern: str) -> bool:
    return bool(tenant.read(f"MATCH {pattern} RETURN 1 LIMIT 1"))


def _has_edges(tenant: Tenant, kind: str) -> bool:
    """FalkorDB reads a bare count from a counter, but visits every node to find that there is no first edge."""
    [[count]] = tenant.read(f"MATCH ()-[r:{identifier(kind)}]->() RETURN count(r)")
    return bool(count)
