"""Replaces what some sources claimed before with what they claim now, and writes only the difference."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, EdgeKey, Node, Progress
from qa_engine.graph.tenant import Tenant
from qa_engine.importers.claims import Claim, Findings, covers
from qa_engine.importers.ledger import IMPORTED, LEDGER, Stored, encode
from qa_engine.importers.merging import Merged, added_by_others, merge
from qa_engine.schema import Schema


@dataclass
class Plan:
    merged: Merged
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    remove_nodes: list[str] = field(default_factory=list)
    remove_edges: list[EdgeKey] = field(default_factory=list)
    kept: list[Node] = field(default_factory=list)  # gone from their source, but something else points at them
    moves_claims: bool = False  # two nodes become one, or one two


def plan_sync(stored: Stored, sources: Sequence[Findings], schema: Schema) -> Plan:
    claims = _claims_after(stored, sources)
    if missing := sorted({claim.label for claim in claims} - schema.labels.keys()):
        raise InputError(
            f"Imports fill the built-in schema, and this tenant's has no {missing[0]}. Use another tenant."
        )
    plan = Plan(merged := merge(claims, stored, schema))
    nodes, edges = dict(merged.nodes), {}
    successors: dict[str, str] = {}
    for node_id, ledger in stored.ledgers.items():
        homes = {merged.homes.get((claim.origin, claim.ref), node_id) for claim in ledger.claims} - {node_id}
        plan.moves_claims |= bool(homes)
        if node_id not in nodes and ledger.base is not None:
            nodes[node_id] = _like(stored.nodes[node_id], ledger.base | added_by_others(stored, node_id))
        elif node_id not in nodes and homes and nodes[min(homes)].labels == stored.nodes[node_id].labels:
            successors[node_id] = min(homes)
            heir = nodes[min(homes)]
            nodes[heir.id] = _like(heir, added_by_others(stored, node_id) | heir.properties)
    for edge in stored.edges.values():
        if IMPORTED in edge.properties:
            continue
        # Not ours, so it stays: it follows a node that is joined to another, and holds on to one that is dropped.
        start, end = successors.get(edge.start, edge.start), successors.get(edge.end, edge.end)
        if (start, edge.type, end) == edge.key or start != end:
            edges[start, edge.type, end] = Edge(start, edge.type, end, edge.properties)
        for node_id in (start, end):
            if node_id in stored.ledgers and node_id not in nodes:
                nodes[node_id] = _remnant(stored, node_id)
                plan.kept += [nodes[node_id]] if stored.ledgers[node_id].claims else []
    edges = merged.edges | edges
    plan.nodes = [node for node in nodes.values() if node != stored.nodes.get(node.id)]
    plan.edges = [edge for key, edge in edges.items() if edge != stored.edges.get(key)]
    plan.remove_nodes = [node_id for node_id in stored.ledgers if node_id not in nodes]
    plan.remove_edges = [key for key, edge in stored.edges.items() if key not in edges and IMPORTED in edge.properties]
    return plan


def carry_out(plan: Plan, stored: Stored, tenant: Tenant, progress: Progress) -> None:
    """Cut off at any point, the same import completes it."""
    if not plan.moves_claims:
        tenant.apply(plan.nodes, plan.edges, plan.remove_nodes, plan.remove_edges, overwrite=True, progress=progress)
        return
    # Other sources' claims and edges reach their new nodes before they leave their old ones.
    tenant.apply(plan.nodes, plan.edges, plan.remove_nodes, plan.remove_edges, overwrite=True, dry_run=True)
    tenant.apply([node for node in plan.nodes if node.id not in stored.nodes], overwrite=True, progress=progress)
    tenant.apply(plan.nodes, plan.edges, remove_edges=plan.remove_edges, overwrite=True, progress=progress)
    tenant.apply(remove_nodes=plan.remove_nodes, progress=progress)


def _claims_after(stored: Stored, sources: Sequence[Findings]) -> list[Claim]:
    earlier = stored.claims()
    replaced = {
        origin
        for origin in {claim.origin for claim in earlier}
        if any(covers(source.name, origin) and origin not in source.unread for source in sources)
    }
    claims = {(claim.origin, claim.ref): claim for claim in earlier if claim.origin not in replaced}
    for source in sources:
        claims |= source.claims
    return list(claims.values())


def _remnant(stored: Stored, node_id: str) -> Node:
    """Only the name: a status or a date that no source states any longer must not answer a question."""
    node = stored.nodes[node_id]
    if not stored.ledgers[node_id].claims:
        return node
    names = {key: node.properties[key] for key in ("name", "aliases", "pattern") if key in node.properties}
    source = f"no longer in {node.properties.get('source')}"
    return _like(node, added_by_others(stored, node_id) | names | {"source": source, LEDGER: encode([], None)})


def _like(node: Node, properties: dict[str, Any]) -> Node:
    return Node(node.id, node.labels, properties)
