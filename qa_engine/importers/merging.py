"""Makes the nodes and edges that all the sources' claims add up to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.importers.claims import PART_MARK, Claim, exact_name, reference
from qa_engine.importers.identity import group_claims
from qa_engine.importers.ledger import IMPORTED, LEDGER, Stored, encode
from qa_engine.importers.mentions import Mentions
from qa_engine.importers.people import identity_keys, is_address
from qa_engine.naming import node_key, words_of
from qa_engine.schema import Schema

_JOINABLE = ("Person", "Team", "Project", "Topic")
# Two exports of one of these are two versions of it, not two views: only the later one is believed.
_VERSIONED = ("Ticket",)
_OUTSIDE = ""  # the origin of a stand-in claim for a node that no import made


@dataclass
class Merged:
    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[EdgeKey, Edge] = field(default_factory=dict)
    homes: dict[tuple[str, str], str] = field(default_factory=dict)  # a node's id by the origin and ref of a claim
    unlinked: list[tuple[str, str, str]] = field(default_factory=list)  # origin, reason, place


def merge(claims: list[Claim], stored: Stored, schema: Schema) -> Merged:
    merged = Merged()
    earlier = {(claim.origin, claim.ref): at for at, ledger in stored.ledgers.items() for claim in ledger.claims}
    ordered = sorted([*claims, *_outside_claims(stored)], key=lambda claim: (claim.ref, claim.origin))
    originals = {(claim.origin, claim.ref): claim for claim in claims}
    believed: dict[str, list[Claim]] = {}
    # A node that was kept only because a memory is about it gives its id back to what it stood for.
    taken = set(stored.nodes) - {at for at, ledger in stored.ledgers.items() if not ledger.claims and not ledger.base}
    vacated = {
        mark: at
        for at, ledger in sorted(stored.ledgers.items())
        if ledger.base is None and not any((claim.origin, claim.ref) in originals for claim in ledger.claims)
        for claim in ledger.claims
        for mark in _marks(claim)
    }
    for group in group_claims(ordered):
        own = [claim for claim in group if claim.origin != _OUTSIDE]
        if not own:
            continue
        if own[0].label in _VERSIONED and len(own) > 1:
            own.sort(key=lambda claim: _age(claim, stored, earlier.get((claim.origin, claim.ref))))
        own.sort(key=lambda claim: (claim.version, claim.rank, _looks_like_a_name(claim)), reverse=True)
        # A node keeps its id for as long as it can, since memories and links refer to it.
        outside = [claim.ref for claim in group if claim.origin == _OUTSIDE]
        held = [at for claim in own if (at := earlier.get((claim.origin, claim.ref))) and stored.base(at) is None]
        moved = [vacated[mark] for claim in own for mark in _marks(claim) if mark in vacated] if vacated else []
        fitting = [at for at in (*outside, *sorted(held, key=len), *moved) if own[0].label in stored.nodes[at].labels]
        node_id = next((at for at in fitting if at not in merged.nodes), None) or _new_id(own[0], taken)
        believed[node_id] = own[:1] if own[0].label in _VERSIONED else own
        base = stored.base(node_id)
        properties = _with_base(_properties(believed[node_id]), base) | added_by_others(stored, node_id)
        properties[LEDGER] = encode([originals[claim.origin, claim.ref] for claim in own], base)
        labels = stored.nodes[node_id].labels if node_id in stored.nodes else (own[0].label,)
        merged.nodes[node_id] = Node(node_id, labels, properties)
        merged.homes.update({(claim.origin, claim.ref): node_id for claim in own})
    _add_edges(merged, believed, stored, schema)
    return merged


def added_by_others(stored: Stored, node_id: str) -> dict[str, Any]:
    """The properties that reached an imported node some other way, such as `qa load`."""
    ledger = stored.ledgers.get(node_id)
    if ledger is None:
        return {}
    ours = {LEDGER, "name", "source", "aliases", "sources"}.union(*(claim.properties for claim in ledger.claims))
    ours -= (ledger.base or {}).keys() - {"aliases"}
    return {key: value for key, value in stored.nodes[node_id].properties.items() if key not in ours}


def _marks(claim: Claim) -> list[tuple[str, str]]:
    """What shows that a new claim stands for one that is gone, as when a row moves or a page's file is renamed."""
    title = [claim.properties["name"]] if claim.label in ("Decision", "Document") else []
    names = [] if claim.label == "Person" and claim.keys else claim.names
    return [(claim.label, mark) for mark in (*claim.keys, *names, *title)]


def _outside_claims(stored: Stored) -> Iterator[Claim]:
    """Lets an import join the people, teams, projects and topics that were loaded or remembered."""
    for node in stored.nodes.values():
        label = next((each for each in node.labels if each in _JOINABLE), None)
        if not label or (base := stored.base(node.id)) is None:
            continue
        name = str(base.get("name", ""))
        claim = Claim(_OUTSIDE, label, node.id, {"name": name}, keys=[f"node:{node.id}"])
        if label == "Person":
            marks = [str(base.get("email", "")), *_aliases(base)]
            handles = [mark for mark in marks if " " not in mark and "@" not in mark[1:] and not mark.istitle()]
            claim.keys += identity_keys(filter(is_address, marks), handles)
        elif label == "Topic":
            claim.keys.append(f"topic:{exact_name(name)}")
        else:
            claim.names = [exact_name(name)]
        yield claim


def _aliases(properties: dict[str, Any]) -> list[str]:
    aliases = properties.get("aliases")
    return [str(each) for each in aliases] if isinstance(aliases, list) else []


def _age(claim: Claim, stored: Stored, node_id: str | None) -> int:
    """Where exports give no time of update, what this import brings comes first and the rest keep their order."""
    before = stored.ledgers[node_id].claims if node_id else []
    return before.index(claim) if claim in before else -1


def _looks_like_a_name(claim: Claim) -> bool:
    return claim.label == "Person" and " " in claim.properties["name"]


def _new_id(claim: Claim, taken: set[str]) -> str:
    properties = claim.properties
    is_ticket = claim.label == "Ticket"
    name = max(properties.get("aliases", [""]), key=len) if is_ticket else properties["name"]
    prefix = "rule" if "pattern" in properties else claim.label.lower()
    wanted = f"{prefix}:{'-'.join(words_of(name))[:60].rstrip('-') or 'any'}"
    if wanted in taken:
        wanted += "-" + node_key(claim.origin + claim.ref)[:6]
    while wanted in taken:
        wanted += "x"
    taken.add(wanted)
    return wanted


def _properties(claims: list[Claim]) -> dict[str, Any]:
    """`claims` has the best first."""
    properties: dict[str, Any] = {}
    for claim in reversed(claims):
        properties |= claim.properties
    names = [alias for claim in claims for alias in _aliases(claim.properties)]
    if claims[0].label in _JOINABLE:
        names += [claim.properties["name"] for claim in claims]
        names += [
            key.partition(":")[2] for claim in claims for key in claim.keys if key.startswith(("email:", "handle:"))
        ]
    distinct: dict[str, str] = {}
    for name in (properties["name"], *names):
        distinct.setdefault(name.lower(), name)
    properties["aliases"] = list(distinct.values())[1:]
    # One place for each source that knows it, the best first.
    sources: dict[str, str] = {}
    for claim in claims:
        sources.setdefault(claim.origin.partition(PART_MARK)[0], claim.properties["source"])
    places = list(dict.fromkeys(sources.values()))
    properties["sources"] = places if len(places) > 1 else []
    return {key: value for key, value in properties.items() if value != []}


def _with_base(properties: dict[str, Any], base: dict[str, Any] | None) -> dict[str, Any]:
    if base is None:
        return properties
    names = dict.fromkeys([*_aliases(base), properties["name"], *_aliases(properties)])
    aliases = [name for name in names if name.lower() != str(base.get("name")).lower() or name in _aliases(base)]
    return properties | base | ({"aliases": aliases} if aliases else {})


def _add_edges(merged: Merged, believed: dict[str, list[Claim]], stored: Stored, schema: Schema) -> None:
    by_key = {
        reference(claim.label, key): at for at, claims in believed.items() for claim in claims for key in claim.keys
    }

    def add(edge: Edge) -> None:
        known = merged.edges.get(edge.key)
        if edge.start == edge.end:
            return
        if known is None or ("inferred" in known.properties and "inferred" not in edge.properties):
            merged.edges[edge.key] = Edge(*edge.key, {**edge.properties, IMPORTED: True})
        elif "commits" in known.properties:
            # The same person under two addresses, or in two repositories.
            known.properties["commits"] += edge.properties.get("commits", 0)

    for node_id, claims in believed.items():
        for claim in claims:
            for link in claim.links:
                other = merged.homes.get((claim.origin, link.other)) or by_key.get(link.other)
                place = str(link.properties.get("source"))
                if other is None:
                    if link.type == "BLOCKS":
                        merged.unlinked.append((claim.origin, "links to tickets that are not imported (yet)", place))
                    continue
                start, end = (other, node_id) if link.inward else (node_id, other)
                if schema.allows(believed[start][0].label, link.type, believed[end][0].label):
                    add(Edge(start, link.type, end, link.properties))
                else:
                    merged.unlinked.append((claim.origin, f"{link.type} links that the schema does not allow", place))
    outside = [node for node in stored.nodes.values() if node.id not in stored.ledgers and node.id not in merged.nodes]
    restored = [
        Node(at, stored.nodes[at].labels, ledger.base)
        for at, ledger in stored.ledgers.items()
        if ledger.base and at not in merged.nodes
    ]
    mentions = Mentions([*merged.nodes.values(), *outside, *restored])
    for node_id, claims in believed.items():
        for edge in mentions.edges(
            merged.nodes[node_id], " . ".join(claim.text if claim.gist is None else claim.gist for claim in claims)
        ):
            add(edge)
