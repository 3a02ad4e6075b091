"""Finds a node to start from: by label, or by the words of its name."""

from typing import Any

from qa_engine.errors import InputError
from qa_engine.explore.results import LabelSummary, NodeList, NodeSummary, Overview
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.naming import join_words, node_key, words_of

EXAMPLES_PER_LABEL = 4

# Scalars, because the client decodes whole nodes wrongly once a load has swapped the graph.
SUMMARY_COLUMNS = "n._id, n._label, n.name, n.status"


def summary(row: list[Any]) -> NodeSummary:
    node_id, label, name, status = row
    return NodeSummary(node_id, label, str(name), superseded=status == "superseded")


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
    return [summary(row) for row in tenant.read(cypher, {"offset": offset, "limit": limit})]


def search_nodes(tenant: Tenant, text: str, *, limit: int) -> NodeList:
    """An id or a whole name first, then names with all the words, then those where the last word is only begun."""
    words = words_of(text)
    parameters = {"id": node_key(text), "key": join_words(words), "limit": limit + 1}
    parameters |= {f"word{index}": word for index, word in enumerate(words)}
    conditions = ["n._k = $id"]
    if words:
        whole = [f"$word{index} IN n._words" for index in range(len(words))]
        begun = f"any(word IN n._words WHERE word STARTS WITH $word{len(words) - 1})"
        conditions += ["$key IN n._keys", " AND ".join(whole), " AND ".join([*whole[:-1], begun])]

    found: dict[NodeSummary, None] = {}
    for condition in conditions:
        # A lone word that is only begun has no index to use, so that scan is kept for when all else finds nothing.
        if len(found) > limit or (found and len(words) == 1 and "STARTS WITH" in condition):
            break
        cypher = f"MATCH (n:Entity) WHERE {condition} WITH n LIMIT $limit RETURN {SUMMARY_COLUMNS}"
        nodes = map(summary, tenant.read(cypher, parameters))
        found |= dict.fromkeys(sorted(nodes, key=lambda node: (len(node.name), node.name, node.id)))
    return NodeList(list(found)[:limit], more=len(found) > limit)
