"""What lets an import find the nodes that it bears on without reading the tenant.

An imported node keeps its sources' claims in the property `_imports` (see `importers.ledger`). Each write derives two
stored fields from those, so they are right after a load or a restore too:

    _marks   indexed digests of the claims' sources, of their keys and names, and of what they link to
    _said    the distinct words in which a topic or a project that is imported later may be mentioned
"""

import hashlib
from typing import Any

import msgspec

from qa_engine.naming import words_of

Properties = dict[str, Any]

LEDGER = "_imports"
PART_MARK = "::"  # in a claim's origin, between the source and its file
MENTIONING = ("Ticket", "Decision", "Document", "ChatThread")

# The kinds of mark.
FROM, IS, LINKS_TO, REMNANT = "from", "is", "to", "remnant"


class _Link(msgspec.Struct, gc=False):
    other: str


class _Claim(msgspec.Struct, gc=False):
    origin: str
    keys: list[str] = []
    names: list[str] = []
    also_called: list[str] = []
    links: list[_Link] = []
    text: str = ""
    gist: str | None = None
    instead: tuple[str, str] | None = None


class _Ledger(msgspec.Struct, gc=False):
    claims: list[_Claim]


_decoder = msgspec.json.Decoder(_Ledger)


def mark(kind: str, value: str = "") -> str:
    """Short, as two values that share a digest only make an import read one node more."""
    return hashlib.blake2b(f"{kind} {value}".encode(errors="replace"), digest_size=6).hexdigest()


def import_fields(labels: tuple[str, ...], properties: Properties) -> Properties:
    values: set[tuple[str, str]] = set()
    fields: Properties = {}
    if isinstance(address := properties.get("email"), str) and "Person" in labels:
        # A forge's hidden address, 12+ada@users.noreply.github.com, stands for a handle.
        local, _, host = address.strip().lower().partition("@")
        values.add((IS, f"email:{local}@{host}"))
        if host.startswith("users.noreply."):
            values |= {(IS, f"handle:{local}"), (IS, f"handle:{local.lstrip('0123456789')[1:]}")}
    if LEDGER in properties:
        claims = _claims(properties)
        values |= {each for claim in claims for each in _values(claim)} or {(REMNANT, "")}
        if labels[0] in MENTIONING:
            texts = [claim.text if claim.gist is None else claim.gist for claim in claims]
            texts += [str(properties.get(key, "")) for key in ("name", "channel")]
            fields["_said"] = f" {' '.join(sorted(set(words_of(' . '.join(texts)))))} "
    return fields | {"_marks": sorted(mark(*each) for each in values)} if values else fields


def whole_text(properties: Properties) -> str:
    """All that the best of an imported node's sources gave as its text, word for word."""
    return next((claim.text for claim in _claims(properties) if claim.text), "") if LEDGER in properties else ""


def _values(claim: _Claim) -> list[tuple[str, str]]:
    names = [*claim.keys, *claim.names, *(f"called {name}" for name in claim.also_called), *(claim.instead or ())[1:]]
    return [
        (FROM, claim.origin.partition(PART_MARK)[0]),
        *((IS, name) for name in names),
        *((LINKS_TO, link.other) for link in claim.links),
    ]


def _claims(properties: Properties) -> list[_Claim]:
    """A damaged ledger has none. It is then marked as a remnant, so the next import meets it and says so."""
    ledger: Any = properties[LEDGER]
    try:
        return _decoder.decode(ledger).claims
    except (msgspec.DecodeError, TypeError, UnicodeError, RecursionError):
        return []
