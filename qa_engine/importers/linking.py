"""The edges that an import adds, changes and removes.

An edge is stated by a claim on one of its two ends, or by a text that mentions its end. So only the edges of what
changed are in question, and each of those is settled from its two ends alone.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.importers.claims import Claim, Link, reference
from qa_engine.importers.ledger import IMPORTED
from qa_engine.importers.mentions import MENTIONED, TYPES, Mentions, phrase_keys, phrases_of
from qa_engine.importers.merging import VERSIONED, Merged
from qa_engine.importers.placement import ClaimId, Placement
from qa_engine.importers.stored import Stored
from qa_engine.marks import IS, LINKS_TO, MENTIONING
from qa_engine.schema import Schema

_AWAITING_TICKETS = ("BLOCKS", "HAS_PARENT", "FIXES")


@dataclass
class Standing:
    """Nodes and the claims on them, before the import or after it."""

    nodes: dict[str, Node] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)  # the best first
    homes: dict[ClaimId, str] = field(default_factory=dict)
    by_key: dict[str, str] = field(default_factory=dict)

    def add(self, node: Node, claims: list[Claim]) -> None:
        self.nodes[node.id], self.claims[node.id] = node, claims
        for claim in claims:
            self.homes[claim.origin, claim.ref] = node.id
            for key in claim.keys if claim.label in node.labels else ():
                named = reference(claim.label, key)
                self.by_key[named] = min(self.by_key.get(named, node.id), node.id)

    def believed(self, node_id: str) -> list[Claim]:
        claims = self.claims.get(node_id, [])
        return claims[:1] if claims and claims[0].label in VERSIONED else claims

    def key_of(self, node_id: str, claim: Claim, link: Link) -> EdgeKey | None:
        if other := self.homes.get((claim.origin, link.other)) or self.by_key.get(link.other):
            return (other, link.type, node_id) if link.inward else (node_id, link.type, other)
        return None


class Linker:
    """`is_own` tells the origins that this import reads. `stored` holds, so far, the nodes that `merged` replaces."""

    def __init__(self, stored: Stored, merged: Merged, is_own: Callable[[str], bool], schema: Schema) -> None:
        self._stored, self._merged, self._is_own, self._schema = stored, merged, is_own, schema
        self._before, self._after = Standing(), Standing()
        for node_id, node in stored.nodes.items():
            ledger, base = stored.ledgers.get(node_id), stored.base(node_id)
            if ledger and ledger.claims:
                self._before.add(node, ledger.claims)
            elif base is not None:
                self._before.add(node, [])
            if base is not None and node_id not in merged.nodes:
                self._after.add(Node(node_id, node.labels, base), [])
        for node_id, node in merged.nodes.items():
            self._after.add(node, merged.claims[node_id])
        self.regrouped = set(stored.nodes) | merged.nodes.keys()
        before, after = self._before, self._after
        self._moved = {claim for claim, at in before.homes.items() if after.homes.get(claim) != at}
        self._rekeyed = {key for key, _ in before.by_key.items() ^ after.by_key.items()}
        self._renamed = {phrase for phrase, _ in _names(before.nodes.values()) ^ _names(after.nodes.values())}
        arrived = {key: after.by_key[key] for key in self._rekeyed if key in after.by_key}
        self.placement = Placement(dict(after.homes), dict(before.homes), self._resolve, arrived)

    def edges(self, at_leaving_nodes: dict[EdgeKey, Edge]) -> tuple[dict[EdgeKey, Edge], dict[EdgeKey, Edge]]:
        """The edges in question: those that are stored, and those that are stated now."""
        keys, speakers = self._stated_by_changed_claims()
        keys |= at_leaving_nodes.keys()
        speakers |= {start for start, type_, _ in keys if type_ in TYPES} | self._stored.load_saying(self._renamed)
        self._include(speakers)
        speakers = {
            at for at in speakers if self._after.claims.get(at) and self._after.nodes[at].labels[0] in MENTIONING
        }
        mentions = self._mentions(sorted(speakers))
        held = at_leaving_nodes | self._stored.edges_at(speakers, TYPES)
        keys |= held.keys() | {edge.key for edge in mentions}
        ends = {at for start, _, end in keys for at in (start, end)}
        self._include(ends)
        held |= self._stored.edges(keys - held.keys())
        stated: dict[EdgeKey, Edge] = {}
        for edge in (*self._links(ends, keys), *mentions):
            _state(stated, edge)
        return held, stated

    def _include(self, ids: Iterable[str]) -> None:
        """Nodes whose claims stay as they are."""
        self._stored.load(set(ids) - self.regrouped)
        for node_id in self._stored.nodes.keys() - self.regrouped - self._after.nodes.keys():
            ledger = self._stored.ledgers.get(node_id)
            for standing in (self._before, self._after):
                standing.add(self._stored.nodes[node_id], ledger.claims if ledger else [])

    def _seek(self, references: Iterable[str]) -> None:
        self._include(
            self._stored.load_marked(IS, (each.partition("/")[2].removeprefix("name:") for each in references))
        )

    def _resolve(self, references: Iterable[str]) -> dict[str, str]:
        wanted, by_key = set(references), self._after.by_key
        self._seek(wanted - by_key.keys())
        return {each: by_key[each] for each in wanted if each in by_key}

    def _has_changed(self, claim: Claim, at: str) -> bool:
        return (
            self._is_own(claim.origin)
            or (claim.origin, claim.ref) in self._moved
            or (claim.label in VERSIONED and at in self.regrouped)
            or any(link.other in self._rekeyed or (claim.origin, link.other) in self._moved for link in claim.links)
        )

    def _stated_by_changed_claims(self) -> tuple[set[EdgeKey], set[str]]:
        """Their edges before and after, and their nodes."""
        elsewhere = {ref for origin, ref in self._moved if not self._is_own(origin)}
        self._include(self._stored.load_marked(LINKS_TO, self._rekeyed | elsewhere))
        changed = [
            (standing, at, claim)
            for standing in (self._before, self._after)
            for at, claims in standing.claims.items()
            for claim in claims
            if self._has_changed(claim, at)
        ]
        self._seek(
            link.other
            for standing, _, claim in changed
            for link in claim.links
            if (claim.origin, link.other) not in standing.homes
        )
        keys = set()
        for standing, at, claim in changed:
            for link in claim.links:
                if key := standing.key_of(at, claim, link):
                    keys.add(key)
                elif standing is self._after and link.type in _AWAITING_TICKETS:
                    self._unlinked(claim, link, "links to tickets that are not imported (yet)")
        return keys, {at for _, at, _ in changed}

    def _links(self, ends: set[str], keys: set[EdgeKey]) -> Iterator[Edge]:
        after = self._after
        speaking = [at for at in ends if after.claims.get(at)]
        # In an order that does not depend on what was loaded, as the first to state an edge gives its properties.
        for at in sorted(speaking, key=lambda at: min((claim.ref, claim.origin) for claim in after.claims[at])):
            for claim in after.believed(at):
                for link in claim.links:
                    if (key := after.key_of(at, claim, link)) is None or key not in keys:
                        continue
                    starts, type_, ends_ = after.nodes[key[0]].labels, key[1], after.nodes[key[2]].labels
                    if any(self._schema.allows(start, type_, end) for start in starts for end in ends_):
                        yield Edge(*key, link.properties)
                    else:
                        self._unlinked(claim, link, f"{type_} links that the schema does not allow")

    def _unlinked(self, claim: Claim, link: Link, reason: str) -> None:
        if self._is_own(claim.origin):
            self._merged.unlinked.append((reason, str(link.properties.get("source"))))

    def _mentions(self, speakers: list[str]) -> list[Edge]:
        after = self._after
        texts = {
            at: " . ".join(claim.text if claim.gist is None else claim.gist for claim in after.believed(at))
            for at in speakers
        }
        if not texts:
            return []
        # Whichever is fewer: the names that the tenant has, or those that the texts could hold.
        if sum(map(self._stored.count, MENTIONED)) <= sum(map(len, texts.values())):
            others = [node for label in MENTIONED for node in self._stored.outlines(label)]
        else:
            keys = {key for at, text in texts.items() for key in phrase_keys(after.nodes[at], text)}
            others = self._stored.outlines_having("_keys", keys)
        mentions = Mentions([*after.nodes.values(), *(node for node in others if node.id not in self.regrouped)])
        return [edge for at, text in texts.items() for edge in mentions.edges(after.nodes[at], text)]


def _names(nodes: Iterable[Node]) -> set[tuple[tuple[str, ...], str]]:
    return {(phrase, node.id) for node in nodes for _, phrase in phrases_of(node)}


def _state(stated: dict[EdgeKey, Edge], edge: Edge) -> None:
    known = stated.get(edge.key)
    if edge.start == edge.end:
        return
    if known is None or ("inferred" in known.properties and "inferred" not in edge.properties):
        stated[edge.key] = Edge(*edge.key, {**edge.properties, IMPORTED: True})
    elif "commits" in known.properties:
        # The same person under two addresses, or in two repositories.
        known.properties["commits"] += edge.properties.get("commits", 0)
