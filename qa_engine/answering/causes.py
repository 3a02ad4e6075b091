"""Why a question has no answer, as a field and in words."""

from collections.abc import Iterator
from typing import NamedTuple

from qa_engine.answer import Answer, Cause
from qa_engine.answering.choosing import Verdict
from qa_engine.answering.setting import Setting
from qa_engine.forms import Form, Hop, Labels, Named, Not, Or, Stored, Test, Values, walk
from qa_engine.forms.base import Labelled
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.importers import remedies
from qa_engine.wording.english import listed
from qa_engine.wording.reading import Reader

_MOST_LABELS = 3  # of a set whose lack is worth a sentence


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
    return "unknown_name" if answer.unresolved else "none_fits", ""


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
            yield from (
                Need(*remedies.for_relationship(setting.info.schema, kind), relationship=kind) for kind in stored
            )
        elif isinstance(form, Test) and form.operator not in ("current", "differs"):
            yield from _of_property(setting, form.labels, form.property)
        elif isinstance(form, Values) and isinstance(form.measure, Stored):
            yield from _of_property(setting, form.of.labels, form.measure.property)


def _of_labels(setting: Setting, labels: Labels) -> Iterator[Need]:
    own = sorted(labels & setting.links.domain or labels)
    if 0 < len(own) <= _MOST_LABELS and (remedy := remedies.for_label(setting.info.schema, own[0])):
        reader = Reader(setting.links)
        name = listed([reader.noun(frozenset([label])) for label in own], "or")
        yield Need(name, remedy, tuple(f"(n:{identifier(label)})" for label in own))


def _is_computed(setting: Setting, kind: str) -> bool:
    """Such a relationship is worked out for each question, so the graph never has an edge of it."""
    declared = setting.info.schema.relationships.get(kind)
    return declared is not None and declared.computed


def _of_property(setting: Setting, labels: Labels, name: str) -> Iterator[Need]:
    if len(labels) == 1 and not _is_derived(setting, labels, name):
        [label] = labels
        pattern = f"(n:{identifier(label)}) WHERE n.{identifier(name)} IS NOT NULL"
        kind, remedy = Reader(setting.links).noun(labels), remedies.for_properties(setting.info.schema, label)
        yield Need(f"{kind} with a “{name}”", remedy, (pattern,))


def _is_derived(setting: Setting, labels: Labels, name: str) -> bool:
    if not setting.info.schema.has_repositories:
        return False
    from qa_engine.repositories.evaluation import is_unstored

    return is_unstored(labels, name)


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
