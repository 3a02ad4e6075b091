"""How claims are kept: on the nodes that they make, so that they travel with `qa export` and `qa load`."""

from typing import Any

import msgspec

from qa_engine.errors import InputError
from qa_engine.graph.records import Node
from qa_engine.importers.claims import Claim
from qa_engine.marks import LEDGER

IMPORTED = "_imported"  # marks an edge that an import made, and may therefore remove
FORMAT = 1


class Ledger(msgspec.Struct, omit_defaults=True):
    format: int
    claims: list[Claim]
    base: dict[str, Any] | None = None  # the properties of a node that was there before any import


def encode(claims: list[Claim], base: dict[str, Any] | None) -> str:
    return msgspec.json.encode(Ledger(FORMAT, claims, base), order="sorted").decode()


def decode(node: Node) -> Ledger:
    try:
        ledger = msgspec.json.decode(str(node.properties[LEDGER]), type=Ledger)
    except msgspec.DecodeError as error:
        raise InputError(f"The node {node.id} has a damaged {LEDGER} property ({error}). Remove it.") from None
    if ledger.format > FORMAT:
        raise InputError(f"The node {node.id} was imported by a later release of qa-engine. Upgrade to import here.")
    if not all(isinstance(claim.properties.get(key), str) for claim in ledger.claims for key in ("name", "source")):
        raise InputError(f"The node {node.id} has a damaged {LEDGER} property. Remove it.")
    return ledger
