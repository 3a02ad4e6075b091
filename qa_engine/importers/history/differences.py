"""What must be written so that a tenant holds the records that its sources state in bulk."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec

from qa_engine.errors import QAError
from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.graph.server.graph import batches
from qa_engine.graph.storage.reading import MATCH_NODES
from qa_engine.graph.storage.stored import EXACT, properties_from_stored
from qa_engine.graph.tenant import Tenant
from qa_engine.importers.history.bulk import BULK_LABELS, CLAIM, KEPT, SOURCE, Bulk, ClaimKey, Record, claim_mark
from qa_engine.importers.history.references import CITED_LABELS, ticket_references
from qa_engine.importers.placement import Placement
from qa_engine.naming import node_key

# When two claims with an edge each are one node, the edge keeps the other's properties here, for a later split.
_ALSO = "_also"
# The edges that lead from one record to another or to a ticket, and so name no claim.
_UNCLAIMED = ("CHANGED", "CITES", "CONTAINS", "RELEASED_IN")
_REMNANT = ""  # the digest of a node that is gone from its source, and is kept for a memory that points at it
_UNKNOWN = "?"
_OVERTAKEN = "Another import changed this source meanwhile. Nothing was written: import it again."
_FIXED = ("name", "message")

Properties = dict[str, Any]


@dataclass
class Tally:
    nodes: Counter[str] = field(default_factory=Counter)  # by label
    edges: Counter[str] = field(default_factory=Counter)  # by type


@dataclass
class BulkPlan:
    nodes: list[Node] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    remove_nodes: list[str] = field(default_factory=list)
    remove_edges: list[EdgeKey] = field(default_factory=list)
    added: Tally = field(default_factory=Tally)
    updated: Tally = field(default_factory=Tally)
    removed: Tally = field(default_factory=Tally)


class _Kept(msgspec.Struct, gc=False):
    text: str = msgspec.field(name=KEPT, default=_REMNANT)


def recall(tenant: Tenant, source: str) -> dict[str, str]:
    """The memo of each record that a source has stored, by id."""
    return {at: text.partition(" ")[2] for at, (_, text) in _stored(tenant, source).items()}


def plan(tenant: Tenant | None, sources: Mapping[str, Bulk | None], placement: Placement) -> BulkPlan:
    """A source whose records are None has none. `tenant` is None if it does not exist yet."""
    planner = _Planner(tenant, placement)
    for source, bulk in sources.items():
        if bulk is not None or source.startswith("git:"):
            planner.restate(source, bulk or Bulk())
    if tenant:
        planner.follow_claims(tenant)
        planner.cite_new_tickets(tenant)
    return planner.finished()


class _Planner:
    def __init__(self, tenant: Tenant | None, placement: Placement) -> None:
        self._tenant, self._placement = tenant, placement
        self._plan = BulkPlan()
        self._homes: dict[ClaimKey, str | None] = dict(placement.homes)
        self._restated: set[str] = set()  # the records whose edges are settled already
        self._before: dict[EdgeKey, Properties] = {}
        self._after: dict[EdgeKey, Properties] = {}

    def restate(self, source: str, bulk: Bulk) -> None:
        tenant = self._tenant
        # A source that names its unchanged commits states only the others, so none needs to be compared.
        stored = _stored(tenant, source, ["Commit"] if bulk.unchanged else []) if tenant else {}
        if not bulk.unchanged <= stored.keys():
            raise QAError(_OVERTAKEN)
        changed = self._changed(bulk, stored)
        old_nodes = {}
        if tenant and stored:
            known = [record.id for record, _, _ in changed if record.id in stored]
            old_nodes = tenant.nodes(known)
            self._before |= {edge.key: edge.properties for edge in _edges_at(tenant, known, only_own=True)}
            gone = stored.keys() - bulk.unchanged - {record.id for record in bulk.records}
            self._remove(tenant, {at: stored[at][0] for at in sorted(gone)}, bulk.successors)
        for record, kept, cited in changed:
            self._write(record, {SOURCE: source, KEPT: kept}, old_nodes.get(record.id))
            self._after |= {(record.id, "CITES", ticket): {} for ticket in cited}

    def _changed(self, bulk: Bulk, stored: Mapping[str, tuple[str, str]]) -> list[tuple[Record, str, list[str]]]:
        """Each record that differs from the stored one, with what is kept of it and the tickets that it cites."""
        homes, earlier = self._placement.homes, self._placement.earlier
        unsettled = {claim for claim, home in homes.items() if earlier.get(claim) != home}
        tickets = self._placement.resolve({each for record in bulk.records for each in _cited(record.properties)})
        changed: list[tuple[Record, str, list[str]]] = []
        for record in bulk.records:
            cited = [tickets[each] for each in _cited(record.properties) if each in tickets] if tickets else []
            stated = msgspec.json.encode((record.properties, record.ties, record.memo, cited))
            kept = f"{hashlib.blake2b(stated, digest_size=8).hexdigest()} {record.memo}"
            is_same = stored.get(record.id) == (record.label, kept)
            if not is_same or (unsettled and any(tie.other in unsettled for tie in record.ties)):
                changed.append((record, kept, cited))
        return changed

    def follow_claims(self, tenant: Tenant) -> None:
        """Moves the edges of the claims that are on another node now, and drops those of the ones that are gone."""
        homes, earlier = self._placement.homes, self._placement.earlier
        moved = {claim_mark(claim): homes.get(claim) for claim, home in earlier.items() if homes.get(claim) != home}
        nodes = {earlier[claim] for claim in earlier if claim_mark(claim) in moved}
        # The nodes that they move to as well, which may have an edge to the same record.
        nodes |= {home for home in moved.values() if home}
        for edge in _edges_at(tenant, sorted(nodes), only_claimed=True):
            is_outward = edge.start in nodes
            if (edge.end if is_outward else edge.start) in self._restated:
                continue
            self._before[edge.key] = edge.properties
            for stated in _statements(edge.properties):
                if home := moved.get(stated[CLAIM], edge.start if is_outward else edge.end):
                    self._state((home, edge.type, edge.end) if is_outward else (edge.start, edge.type, home), stated)

    def cite_new_tickets(self, tenant: Tenant) -> None:
        arrived = {
            reference: at for reference, at in self._placement.arrived.items() if reference.startswith(CITED_LABELS)
        }
        if not arrived:
            return
        query = f"MATCH (n:Commit) WHERE n.{SOURCE} IS NOT NULL AND n.references IS NOT NULL RETURN collect({{}})"
        cites = [
            (at, "CITES", arrived[reference])
            for at, references, url in tenant.graph.collect(query.format("[n._id, n.references, n.url]"))
            if at not in self._restated
            for reference in _cited({"references": references, "url": url or ""})
            if reference in arrived
        ]
        self._before |= {key: edge.properties for key, edge in tenant.edges(cites).items()}
        self._after |= {key: {} for key in cites}

    def finished(self) -> BulkPlan:
        plan, before = self._plan, self._before
        plan.edges = [Edge(*key, stated) for key, stated in self._after.items() if before.get(key) != stated]
        plan.remove_edges = [key for key in before if key not in self._after]
        plan.updated.edges.update(edge.type for edge in plan.edges if before and edge.key in before)
        plan.added.edges = Counter(edge.type for edge in plan.edges) - plan.updated.edges
        plan.removed.edges.update(type_ for _, type_, _ in plan.remove_edges)
        return plan

    def _write(self, record: Record, marks: Properties, old: Node | None) -> None:
        fixed = record.fixed
        if fixed is None:
            if old is None:
                raise QAError(_OVERTAKEN)
            fixed = {key: value for key, value in old.properties.items() if key in _FIXED}
        node = Node(record.id, (record.label,), fixed | record.properties | marks)
        if old is None:
            self._plan.added.nodes[record.label] += 1
        elif {**old.properties, KEPT: ""} != {**node.properties, KEPT: ""}:
            self._plan.updated.nodes[record.label] += 1
        if node != old:
            self._plan.nodes.append(node)
        self._restated.add(at := record.id)
        for type_, other, properties, inward in record.ties:
            if isinstance(other, str):
                self._after[at, type_, other] = properties
            elif home := self._home(other):
                self._state(
                    (home, type_, at) if inward else (at, type_, home), {**properties, CLAIM: claim_mark(other)}
                )

    def _home(self, claim: ClaimKey) -> str | None:
        """A claim that is kept from a file that is broken now is none of this import's, and is looked up."""
        if claim not in self._homes:
            self._homes[claim] = self._placement.resolve([claim[1]]).get(claim[1])
        return self._homes[claim]

    def _state(self, key: EdgeKey, stated: Properties) -> None:
        if key in self._after:
            every = {each[CLAIM]: each for each in sorted([*_statements(self._after[key]), stated], key=_weight)[::-1]}
            first, *others = sorted(every.values(), key=_weight)
            stated = {**first, _ALSO: others} if others else first
        self._after[key] = stated

    def _remove(self, tenant: Tenant, gone: dict[str, str], successors: dict[str, str]) -> None:
        """An edge that no import made, such as a memory's, follows a renamed file and holds on to a deleted one."""
        self._restated.update(gone)
        held = set()
        for edge in _edges_at(tenant, list(gone)):
            start, end = (successors.get(at, at) if at in gone else at for at in (edge.start, edge.end))
            if CLAIM in edge.properties or (
                edge.type in _UNCLAIMED and edge.start.partition(":")[0].title() in BULK_LABELS
            ):
                self._before[edge.key] = edge.properties
            elif (start, end) != (edge.start, edge.end) and start not in gone and end not in gone:
                self._before[edge.key] = self._after[start, edge.type, end] = edge.properties
            else:
                held |= {edge.start, edge.end} & gone.keys()
        for at, old in tenant.nodes(held).items():
            if KEPT not in old.properties:
                continue  # a remnant already
            name, source = old.properties["name"], old.properties.get("source")
            kept = {"name": name, "source": f"no longer in {source}", "gone": True, SOURCE: old.properties[SOURCE]}
            self._plan.nodes.append(Node(at, old.labels, kept))
            self._plan.updated.nodes[old.labels[0]] += 1
        self._plan.remove_nodes += [at for at in gone if at not in held]
        self._plan.removed.nodes.update(label for at, label in gone.items() if at not in held)


def _cited(properties: Properties) -> list[str]:
    url = properties.get("url", "")
    return [each for named in properties.get("references", ()) for each in ticket_references(named, url)]


def _statements(properties: Properties) -> list[Properties]:
    """What each claim says of an edge."""
    return [{key: value for key, value in properties.items() if key != _ALSO}, *properties.get(_ALSO, ())]


def _weight(stated: Properties) -> tuple[bool, bool, str]:
    """An author before a co-author, and an owner in their own right before one who inherits."""
    return stated.get("role") == "coauthor", "inherited" in stated, stated[CLAIM]


def _stored(tenant: Tenant, source: str, only_ids: Container[str] = ()) -> dict[str, tuple[str, str]]:
    """The label of each of a source's nodes, and its digest and memo unless its label is in `only_ids`."""
    decode = msgspec.json.Decoder(_Kept).decode
    found: dict[str, tuple[str, str]] = {}
    for label in sorted(BULK_LABELS):
        match = f"MATCH (n:{label}) WHERE n.{SOURCE} = $source"
        if label in only_ids:
            found |= dict.fromkeys(
                tenant.graph.collect(f"{match} RETURN collect(n._id)", {"source": source}), (label, _UNKNOWN)
            )
            continue
        # Two lists, as a list of pairs costs several times as much to decode.
        query = f"{match} WITH collect(n._id) AS ids, collect(coalesce(n.{EXACT}, '{{}}')) AS kept RETURN [ids, kept]"
        ids, kept = tenant.graph.collect(query, {"source": source}) or ([], [])
        found |= {at: (label, decode(exact).text) for at, exact in zip(ids, kept, strict=True)}
    return found


def _edges_at(
    tenant: Tenant, ids: Iterable[str], *, only_own: bool = False, only_claimed: bool = False
) -> Iterator[Edge]:
    """`only_own` keeps to the edges that these records state, and `only_claimed` to those that name a claim."""
    claimed = f"e.{CLAIM} IS NOT NULL"
    if only_claimed:
        outward = inward = f"{claimed} AND m.{SOURCE} IS NOT NULL"
    elif only_own:
        outward, inward = f"{claimed} OR type(e) IN $unclaimed", claimed
    else:
        outward = inward = "m._id IS NOT NULL"
    for keys in batches(map(node_key, ids)):
        for pattern, test, ends in (
            ("(n)-[e]->(m)", outward, "n._id, m._id"),
            ("(n)<-[e]-(m)", inward, "m._id, n._id"),
        ):
            query = f"{MATCH_NODES} MATCH {pattern} WHERE {test} RETURN collect([{ends}, type(e), properties(e)])"
            for start, end, type_, stored in tenant.graph.collect(query, {"keys": keys, "unclaimed": _UNCLAIMED}):
                yield Edge(start, type_, end, properties_from_stored(stored))
