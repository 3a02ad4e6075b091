"""Finds a node to start from: by label, or by the words of its name."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from qa_engine.errors import InputError
from qa_engine.explore.results import LabelSummary, NodeList, NodeSummary, Overview
from qa_engine.graph.records import Node
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.name_search import nodes_named
from qa_engine.naming import fold, node_key
from qa_engine.search.ranking import rank

EXAMPLES_PER_LABEL = 4
_LONGEST_HINT = 60
# What best tells namesakes apart is tried first, and what says least about a thing last.
_TELLING = ("repository", "kind", "path", "title", "location", "date")
_UNTELLING = ("source", "url", "imported_from", "sequence", "position")

# Scalars, because the client decodes whole nodes wrongly once a load has swapped the graph.
SUMMARY_COLUMNS = "n._id, n._label, n.name, n.status"


def summary(row: list[Any]) -> NodeSummary:
    node_id, label, name, status = row
    return NodeSummary(node_id, label, str(name), superseded=status == "superseded")


def told_apart(tenant: Tenant, nodes: Sequence[NodeSummary]) -> list[NodeSummary]:
    """Gives each node that shares its label and name with another a `hint` that the others lack."""
    alike: dict[tuple[str, str], set[str]] = defaultdict(set)
    for node in nodes:
        alike[node.label, fold(node.name)].add(node.id)
    groups = [sorted(ids) for ids in alike.values() if len(ids) > 1]
    stored = tenant.nodes(node_id for ids in groups for node_id in ids) if groups else {}
    hints: dict[str, str] = {}
    for ids in groups:
        hints |= _hints([stored[node_id] for node_id in ids if node_id in stored])
    return [replace(node, hint=hints.get(node.id)) for node in nodes]


def _hints(namesakes: list[Node]) -> dict[str, str]:
    others = sorted({key for node in namesakes for key in node.properties}.difference(_TELLING, _UNTELLING, ["name"]))
    for key in (*_TELLING, *others, "source"):
        values = [node.properties.get(key) for node in namesakes]
        if not all(isinstance(value, str | int | float) for value in values):
            continue
        texts = [str(value) if key in _TELLING else f"{key} {value}" for value in values]
        if len(set(texts)) == len(texts) and all(0 < len(text) <= _LONGEST_HINT for text in texts):
            return {node.id: text for node, text in zip(namesakes, texts, strict=True)}
    return {node.id: node.id for node in namesakes}


def overview(tenant: Tenant) -> Overview:
    """Each label that has nodes, in the schema's order. FalkorDB keeps these counts, so nothing is scanned."""
    labels = []
    for label in tenant.info().schema.labels:
        [[total]] = tenant.read(f"MATCH (n:{identifier(label)}) RETURN count(n)")
        if total:
            labels.append(LabelSummary(label, total, _page(tenant, label, 0, EXAMPLES_PER_LABEL)))
    return Overview(labels)


def nodes_with_label(tenant: Tenant, label: str, *, offset: int, limit: int) -> NodeList:
    """A page in stored order, as sorting would read every node of the label."""
    if label not in tenant.info().schema.labels:
        raise InputError(f"The schema of tenant {tenant.name!r} has no label {label!r}.")
    nodes = _page(tenant, label, offset, limit + 1)
    return NodeList(nodes[:limit], more=len(nodes) > limit)


def _page(tenant: Tenant, label: str, offset: int, limit: int) -> list[NodeSummary]:
    cypher = f"MATCH (n:{identifier(label)}) WITH n SKIP $offset LIMIT $limit RETURN {SUMMARY_COLUMNS}"
    return told_apart(tenant, [summary(row) for row in tenant.read(cypher, {"offset": offset, "limit": limit})])


def search_nodes(tenant: Tenant, text: str, *, limit: int) -> NodeList:
    """Names first, and then the commits whose messages have all the words."""
    ids = [node.id for node in nodes_named(tenant, text, limit + 1)]
    schema = tenant.info().schema
    if len(ids) <= limit and schema.has_repositories:
        ids += [hit.id for hit in rank(tenant, schema, text, ["Commit"], limit=limit + 1, require_all=True)]
    ids = list(dict.fromkeys(ids))
    return NodeList(summaries(tenant, ids[:limit]), more=len(ids) > limit)


def summaries(tenant: Tenant, ids: Sequence[str]) -> list[NodeSummary]:
    cypher = f"MATCH (n:Entity) WHERE n._k IN $keys RETURN {SUMMARY_COLUMNS}"
    found = {row[0]: summary(row) for row in tenant.read(cypher, {"keys": [node_key(node_id) for node_id in ids]})}
    return told_apart(tenant, [found[node_id] for node_id in ids if node_id in found])
