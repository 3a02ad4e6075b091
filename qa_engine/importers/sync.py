"""Replaces what some sources claimed before with what they claim now, and works out the difference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.importers.claims import Claim, Findings, covers, exact_name
from qa_engine.importers.keeping import kept_for_odd_records
from qa_engine.importers.ledger import IMPORTED, encode
from qa_engine.importers.linking import Linker
from qa_engine.importers.merging import JOINABLE, Merged, added_by_others, merge, outside_claims
from qa_engine.importers.placement import Placement
from qa_engine.importers.stored import Stored
from qa_engine.marks import FROM, IS, LEDGER, PART_MARK, REMNANT
from qa_engine.naming import name_key
from qa_engine.schema import Schema

_SHARED_KEYS = ("email:", "handle:", "topic:")  # the families that a loaded node can have too


@dataclass
class Plan:
    merged: Merged
    placement: Placement
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    remove_nodes: list[str] = field(default_factory=list)
    remove_edges: list[EdgeKey] = field(default_factory=list)
    stored_edges: dict[EdgeKey, Edge] = field(default_factory=dict)  # those that were in question
    kept: list[Node] = field(default_factory=list)  # gone from their source, but something else points at them


def load_earlier(stored: Stored, sources: Sequence[Findings]) -> set[str]:
    """Loads what the sources claimed before, and returns the origins of those claims."""
    stored.load_marked(FROM, (source.name.partition(PART_MARK)[0] for source in sources))
    return {claim.origin for claim in _claims_on(stored, stored.nodes)}


def plan_sync(stored: Stored, sources: Sequence[Findings], schema: Schema, *, only_changes: bool = False) -> Plan:
    """`stored` has been through `load_earlier`.

    With `only_changes`, the edges of an origin that claims what it did before are trusted to be there.
    """
    stated = [claim for source in sources for claim in source.claims.values()]
    if missing := sorted({claim.label for claim in stated} - schema.labels.keys()):
        raise InputError(
            f"Imports fill the built-in schema, and this tenant's has no {missing[0]}. Use another tenant."
        )
    stored.load_marked(REMNANT, [""])
    _load_kin(stored, stated)
    regrouped = list(stored.ledgers)
    merged = merge(_claims_after(stored, sources), stored)
    speaking = {claim.origin for claim in stated}
    same = _unchanged_origins(stored, stated) if only_changes else set()
    is_own = cache(lambda origin: origin not in same and (origin in speaking or _is_read(sources, origin)))
    linker = Linker(stored, merged, is_own, schema)
    plan = Plan(merged, linker.placement)
    nodes, successors = _nodes_after(stored, regrouped, merged)
    successors = _named_successors(stored, set(regrouped) - nodes.keys(), sources, merged) | successors
    around = stored.edges_at(at for at in regrouped if at not in nodes)
    plan.stored_edges, merged.edges = linker.edges(around)
    edges = dict(merged.edges)
    for edge in plan.stored_edges.values():
        if IMPORTED in edge.properties:
            continue
        # Not ours, so it stays: it follows a node that is joined to another, and holds on to one that is dropped.
        start, end = successors.get(edge.start, edge.start), successors.get(edge.end, edge.end)
        if (start, edge.type, end) == edge.key or start != end:
            edges[start, edge.type, end] = Edge(start, edge.type, end, edge.properties)
        if edge.key in around:
            _hold_on_to([at for at in (start, end) if at in linker.regrouped], plan, stored, nodes)
    _list_differences(plan, stored, regrouped, nodes, edges)
    return plan


def _hold_on_to(ends: list[str], plan: Plan, stored: Stored, nodes: dict[str, Node]) -> None:
    for node_id in ends:
        if node_id in stored.ledgers and node_id not in nodes:
            nodes[node_id] = _remnant(stored, node_id)
            plan.kept += [nodes[node_id]] if stored.ledgers[node_id].claims else []


def _list_differences(
    plan: Plan, stored: Stored, regrouped: list[str], nodes: dict[str, Node], edges: dict[EdgeKey, Edge]
) -> None:
    plan.nodes = [node for node in nodes.values() if node != stored.nodes.get(node.id)]
    plan.edges = [edge for key, edge in edges.items() if edge != plan.stored_edges.get(key)]
    plan.remove_nodes = [node_id for node_id in regrouped if node_id not in nodes]
    plan.remove_edges = [
        key for key, edge in plan.stored_edges.items() if key not in edges and IMPORTED in edge.properties
    ]


def _load_kin(stored: Stored, stated: list[Claim]) -> None:
    """Loads every node that `identity` could join to these claims or to those loaded, directly or through others."""
    claims, added = stated, list(stored.nodes)
    while claims := [*claims, *_claims_on(stored, added), *outside_claims(stored, added)]:
        marks, names = set[str](), set[str]()
        for claim in claims:
            own = [*claim.names, *(claim.instead or ())[1:], *claim.also_called]
            marks.update(claim.keys, own)
            if claim.label == "Person":
                marks.update(f"called {name}" for name in (exact_name(claim.properties["name"]), *claim.also_called))
            # A node that no import made has no marks, and is found by its names.
            if claim.label in JOINABLE or claim.instead:
                names.update(
                    own, (name_key(key.partition(":")[2]) for key in claim.keys if key.startswith(_SHARED_KEYS))
                )
        claims, added = [], stored.load_marked(IS, marks) + stored.load_named(JOINABLE, names)


def _claims_on(stored: Stored, ids: Iterable[str]) -> list[Claim]:
    return [claim for at in ids if at in stored.ledgers for claim in stored.ledgers[at].claims]


def _unchanged_origins(stored: Stored, stated: list[Claim]) -> set[str]:
    before, after = (
        {(claim.origin, claim.ref): claim for claim in claims} for claims in (_claims_on(stored, stored.nodes), stated)
    )
    changed = {
        origin for origin, ref in before.keys() | after.keys() if before.get((origin, ref)) != after.get((origin, ref))
    }
    return {origin for origin, _ in after} - changed


def _is_read(sources: Sequence[Findings], origin: str) -> bool:
    return any(covers(source.name, origin) and origin not in source.unread for source in sources)


def _claims_after(stored: Stored, sources: Sequence[Findings]) -> list[Claim]:
    earlier = _claims_on(stored, stored.nodes)
    replaced = {origin for origin in {claim.origin for claim in earlier} if _is_read(sources, origin)}
    claims = {(claim.origin, claim.ref): claim for claim in earlier if claim.origin not in replaced}
    for source in sources:
        claims |= source.claims
        claims |= {(claim.origin, claim.ref): claim for claim in kept_for_odd_records(earlier, source)}
    return list(claims.values())


def _nodes_after(stored: Stored, regrouped: list[str], merged: Merged) -> tuple[dict[str, Node], dict[str, str]]:
    """The nodes, and for each that is joined to another, that other's id."""
    nodes, successors = dict(merged.nodes), {}
    for node_id in regrouped:
        ledger = stored.ledgers[node_id]
        homes = {merged.homes.get((claim.origin, claim.ref), node_id) for claim in ledger.claims} - {node_id}
        if node_id not in nodes and ledger.base is not None:
            nodes[node_id] = _like(stored.nodes[node_id], ledger.base | added_by_others(stored, node_id))
        elif node_id not in nodes and homes and nodes[min(homes)].labels == stored.nodes[node_id].labels:
            successors[node_id] = min(homes)
            heir = nodes[min(homes)]
            nodes[heir.id] = _like(heir, added_by_others(stored, node_id) | heir.properties)
    return nodes, successors


def _named_successors(stored: Stored, leaving: set[str], sources: Sequence[Findings], merged: Merged) -> dict[str, str]:
    found = {}
    for successor_of in (source.successors for source in sources if source.successors):
        for node_id in leaving:
            if heir := next(filter(None, map(successor_of, stored.ledgers[node_id].claims)), None):
                found[node_id] = heir if isinstance(heir, str) else merged.homes[heir.origin, heir.ref]
    return found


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
