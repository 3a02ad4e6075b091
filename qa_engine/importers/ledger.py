"""How claims are kept: on the nodes that they make, so that they travel with `qa export` and `qa load`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import msgspec

from qa_engine.errors import InputError
from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.importers.claims import Claim

LEDGER = "_imports"  # a node's property
IMPORTED = "_imported"  # marks an edge that an import made, and may therefore remove
FORMAT = 1


class Ledger(msgspec.Struct, omit_defaults=True):
    format: int
    claims: list[Claim]
    base: dict[str, Any] | None = None  # the properties of a node that was there before any import


@dataclass
class Stored:
    """A tenant as it is now."""

    nodes: dict[str, Node] = field(default_factory=dict)
    edges: dict[EdgeKey, Edge] = field(default_factory=dict)
    ledgers: dict[str, Ledger] = field(default_factory=dict)

    @classmethod
    def of(cls, records: Iterable[Node | Edge]) -> "Stored":
        stored = cls()
        for record in records:
            if isinstance(record, Node):
                stored.nodes[record.id] = record
                if LEDGER in record.properties:
                    stored.ledgers[record.id] = _decode(record)
            elif record.type != "KNOWS_ABOUT":
                stored.edges[record.key] = record
        return stored

    def claims(self) -> list[Claim]:
        # By identity, since an import that was cut off may have left a claim on two nodes.
        found = {(claim.origin, claim.ref): claim for ledger in self.ledgers.values() for claim in ledger.claims}
        return list(found.values())

    def base(self, node_id: str) -> dict[str, Any] | None:
        """What a node holds in its own right, or None if imports made it."""
        if node_id in self.ledgers:
            return self.ledgers[node_id].base
        return dict(self.nodes[node_id].properties) if node_id in self.nodes else None


def encode(claims: list[Claim], base: dict[str, Any] | None) -> str:
    return msgspec.json.encode(Ledger(FORMAT, claims, base), order="sorted").decode()


def _decode(node: Node) -> Ledger:
    try:
        ledger = msgspec.json.decode(str(node.properties[LEDGER]), type=Ledger)
    except msgspec.DecodeError as error:
        raise InputError(f"The node {node.id} has a damaged {LEDGER} property ({error}). Remove it.") from None
    if ledger.format > FORMAT:
        raise InputError(f"The node {node.id} was imported by a later release of qa-engine. Upgrade to import here.")
    if not all(isinstance(claim.properties.get(key), str) for claim in ledger.claims for key in ("name", "source")):
        raise InputError(f"The node {node.id} has a damaged {LEDGER} property. Remove it.")
    return ledger
