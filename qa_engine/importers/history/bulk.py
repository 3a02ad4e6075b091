"""Records that one source alone owns, and that are too many for claims: commits, files, folders and releases.

A source states all of its records each time. Each stored node keeps a digest of what was stated, so only those that
differ are written. An edge to a claimed node, such as a person, names the claim, and follows it when people are
joined or split. All of this is kept in ordinary properties, so it travels with `qa export` and `qa load`.
"""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

BULK_LABELS = frozenset(["Commit", "File", "Folder", "Release"])
SOURCE = "imported_from"  # a node's property: the name of the source that owns it
KEPT = "_bulk"  # a node's property: its digest, and then the source's memo
CLAIM = "claim"  # an edge's property: the mark of the claim at its other end

ClaimKey = tuple[str, str]  # a claim's origin and ref


class Tie(NamedTuple):
    """An edge of a record. One to another record of the source, which is given by its id, always leads outward."""

    type: str
    other: str | ClaimKey
    properties: dict[str, Any]
    inward: bool = False


@dataclass(slots=True)
class Record:
    id: str
    label: str
    properties: dict[str, Any]
    ties: list[Tie] = field(default_factory=list)
    # What the source needs in order not to read this thing again. `recall` gives it back.
    memo: str = ""
    # Properties that never change under one id. None stands for those that are stored, if the thing was recalled.
    fixed: dict[str, Any] | None = field(default_factory=dict)


@dataclass
class Bulk:
    records: list[Record] = field(default_factory=list)
    # What takes over the memories of a record that is gone, by that record's id.
    successors: dict[str, str] = field(default_factory=dict)
    # The ids of the records that the source recalled, and knows to be stored as they should be.
    unchanged: set[str] = field(default_factory=set)


@lru_cache(maxsize=65_536)
def claim_mark(claim: ClaimKey) -> str:
    return hashlib.blake2b("\0".join(claim).encode(), digest_size=6).hexdigest()
