"""Makes the nodes that all the sources' claims add up to."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from qa_engine.graph.records import Edge, EdgeKey, Node
from qa_engine.importers.claims import Claim, exact_name
from qa_engine.importers.identity import group_claims, joins_within
from qa_engine.importers.ledger import encode
from qa_engine.importers.people import identity_keys, is_address
from qa_engine.importers.placement import ClaimId
from qa_engine.importers.stored import Stored
from qa_engine.marks import LEDGER, PART_MARK
from qa_engine.naming import node_key, words_of

JOINABLE = ("Person", "Team", "Project", "Topic")
# Two exports of one of these are two versions of it, not two views: only the later one is believed.
VERSIONED = ("Ticket", "PullRequest")
JOINS = "joins"  # a person's property: the joins on weaker evidence, in words
_OUTSIDE = ""  # the origin of a stand-in claim for a node that no import made


@dataclass
class Merged:
    nodes: dict[str, Node] = field(default_factory=dict)
    claims: dict[str, list[Claim]] = field(default_factory=dict)  # of each node, the best first
    homes: dict[ClaimId, str] = field(default_factory=dict)
    edges: dict[EdgeKey, Edge] = field(default_factory=dict)
    unlinked: list[tuple[str, str]] = field(default_factory=list)  # reason and place


def merge(claims: list[Claim], stored: Stored) -> Merged:
    """`stored` holds every node that the claims were on or could join, and no other."""
    merged = Merged()
    originals = {(claim.origin, claim.ref): claim for claim in claims}
    for node_id, own in _placed(claims, stored).items():
        base = stored.base(node_id)
        believed = own[:1] if own[0].label in VERSIONED else own
        properties = _with_base(_properties(believed), base) | added_by_others(stored, node_id)
        if joins := joins_within(own):
            properties[JOINS] = joins
        merged.claims[node_id] = [originals[claim.origin, claim.ref] for claim in own]
        properties[LEDGER] = encode(merged.claims[node_id], base)
        labels = stored.nodes[node_id].labels if node_id in stored.nodes else (own[0].label,)
        merged.nodes[node_id] = Node(node_id, labels, properties)
        merged.homes.update({(claim.origin, claim.ref): node_id for claim in own})
    return merged


def _placed(claims: list[Claim], stored: Stored) -> dict[str, list[Claim]]:
    """The claims of each node. A node keeps its id for as long as it can, since memories and links refer to it."""
    earlier = {(claim.origin, claim.ref): at for at, ledger in stored.ledgers.items() for claim in ledger.claims}
    vacated = _vacated(claims, stored)
    placed: dict[str, list[Claim]] = {}
    new: list[list[Claim]] = []
    every = [*claims, *outside_claims(stored, stored.nodes)]
    for group in group_claims(sorted(every, key=lambda claim: (claim.ref, claim.origin))):
        if not (own := [claim for claim in group if claim.origin != _OUTSIDE]):
            continue
        if own[0].label in VERSIONED and len(own) > 1:
            own.sort(key=lambda claim: _age(claim, stored, earlier.get((claim.origin, claim.ref))))
        own.sort(key=lambda claim: (claim.version, claim.rank, _looks_like_a_name(claim)), reverse=True)
        outside = [claim.ref for claim in group if claim.origin == _OUTSIDE]
        homes = (*outside, *_former_homes(own, stored, earlier, vacated))
        fitting = [at for at in homes if own[0].label in stored.nodes[at].labels]
        if node_id := next((at for at in fitting if at not in placed), None):
            placed[node_id] = own
        else:
            new.append(own)
    return placed | dict(zip(_new_ids([own[0] for own in new], stored), new, strict=True))


def _vacated(claims: list[Claim], stored: Stored) -> dict[tuple[str, str], str]:
    """By each of its marks, every node of which no claim is still stated."""
    stated = {(claim.origin, claim.ref) for claim in claims}
    return {
        mark: at
        for at, ledger in sorted(stored.ledgers.items())
        if ledger.base is None and not any((claim.origin, claim.ref) in stated for claim in ledger.claims)
        for claim in ledger.claims
        for mark in _marks(claim)
    }


def _former_homes(
    own: list[Claim], stored: Stored, earlier: dict[tuple[str, str], str], vacated: dict[tuple[str, str], str]
) -> list[str]:
    held = [at for claim in own if (at := earlier.get((claim.origin, claim.ref))) and stored.base(at) is None]
    moved = [vacated[mark] for claim in own for mark in _marks(claim) if mark in vacated] if vacated else []
    return [*sorted(held, key=len), *moved]


def added_by_others(stored: Stored, node_id: str) -> dict[str, Any]:
    """The properties that reached an imported node some other way, such as `qa load`."""
    ledger = stored.ledgers.get(node_id)
    if ledger is None:
        return {}
    ours = {LEDGER, JOINS, "name", "source", "aliases", "sources"}.union(*(claim.properties for claim in ledger.claims))
    ours -= (ledger.base or {}).keys() - {"aliases"}
    return {key: value for key, value in stored.nodes[node_id].properties.items() if key not in ours}


def _marks(claim: Claim) -> list[tuple[str, str]]:
    """What shows that a new claim stands for one that is gone, as when a row moves or a page's file is renamed."""
    title = [claim.properties["name"]] if claim.label in ("Decision", "Document") else []
    names = [] if claim.label == "Person" and claim.keys else claim.names
    return [(claim.label, mark) for mark in (*claim.keys, *names, *title)]


def outside_claims(stored: Stored, ids: Iterable[str]) -> Iterator[Claim]:
    """Lets an import join the people, teams, projects and topics that were loaded or remembered."""
    for node in (stored.nodes[at] for at in ids):
        label = next((each for each in node.labels if each in JOINABLE), None)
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


def _new_ids(claims: list[Claim], stored: Stored) -> list[str]:
    plain = list(map(_plain_id, claims))
    marked = [f"{at}-{node_key(claim.origin + claim.ref)[:6]}" for at, claim in zip(plain, claims, strict=True)]
    # A node that was kept only because a memory is about it gives its id back to what it stood for.
    remnants = {at for at, ledger in stored.ledgers.items() if not ledger.claims and not ledger.base}
    taken = stored.existing([*plain, *marked]) - remnants
    ids = []
    for first_choice, second_choice in zip(plain, marked, strict=True):
        wanted = second_choice if first_choice in taken else first_choice
        while wanted in taken:
            wanted += "x"
            taken |= stored.existing([wanted]) - remnants
        taken.add(wanted)
        ids.append(wanted)
    return ids


def _plain_id(claim: Claim) -> str:
    properties = claim.properties
    name = max(properties.get("aliases", [""]), key=len) if claim.label in VERSIONED else properties["name"]
    return f"{claim.label.lower()}:{'-'.join(words_of(name))[:60].rstrip('-') or 'any'}"


def _properties(claims: list[Claim]) -> dict[str, Any]:
    """`claims` has the best first."""
    properties: dict[str, Any] = {}
    for claim in reversed(claims):
        properties |= claim.properties
    names = [alias for claim in claims for alias in _aliases(claim.properties)]
    if claims[0].label in JOINABLE:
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
