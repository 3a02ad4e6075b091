"""Which node each claim is on, for the records that link to claims without being any."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

ClaimId = tuple[str, str]  # its origin and its ref


@dataclass(frozen=True)
class Placement:
    homes: dict[ClaimId, str]  # after the import: for its own claims, and for any other that may have moved
    earlier: dict[ClaimId, str]  # the same before it, so a claim that is only here has gone
    resolve: Callable[[Iterable[str]], dict[str, str]]  # the node that each `reference` will name, if any
    arrived: dict[str, str]  # the references that name a node now, and named another or none
