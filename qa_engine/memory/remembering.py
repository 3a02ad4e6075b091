"""Writing a memory: who said it, what it is about, and what it replaces."""

import hashlib
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import combinations
from typing import Literal

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Edge, Node, Properties
from qa_engine.memory.conflicts import likely_conflicts
from qa_engine.memory.entities import mentions, subjects
from qa_engine.memory.lineage import Lineage
from qa_engine.memory.results import Ref, Remembered
from qa_engine.memory.views import Memory, read_memories
from qa_engine.workspace.authors import Author
from qa_engine.workspace.base import Workspace, as_repeat, new_id, require_node
from qa_engine.workspace.clock import timestamp
from qa_engine.workspace.inputs import MOST_SUBJECTS
from qa_engine.workspace.receipts import Receipt

NAMED_IN_TEXT = "named in the text"

# The index is used only if no other filter stands beside it.
_CURRENT_WITH = "MATCH (m:Memory) WHERE m.{} = $value WITH m WHERE coalesce(m.status, '') <> 'superseded' RETURN m._id"


@dataclass(frozen=True)
class Note:
    """What is to be remembered. `captured` is what a hook took it for, and `rule_file` the file that states it."""

    text: str
    about: Sequence[str] = ()
    key: str | None = None
    supersedes: Sequence[str] = ()
    reason: str | None = None
    pinned: bool = False
    captured: Literal["rule", "decision"] | None = None
    rule_file: str | None = None
    conflict: str | None = None


def fingerprint(text: str) -> str:
    """Spacing does not make another text. Case does: FOO and foo may be two variables."""
    same = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(same.encode(), digest_size=12).hexdigest()


def remember(workspace: Workspace, note: Note) -> Remembered:
    if note.reason and not (note.key or note.supersedes):
        raise InputError("reason: it explains a replacement, so give a key or the id to supersede as well")
    receipt = Receipt(workspace)
    note = _masked(note, receipt)
    tenant = receipt.tenant(create=not note.supersedes)
    # Racing writers take turns here, so each supersedes what the one before it left.
    with tenant.locked():
        key, same, replaced = _versions(tenant, note)
        now = _after(workspace.clock(), replaced)
        memory_id = same.id if same else new_id("Memory")
        before = same.about if same else {}
        linked, topics = _subjects(tenant, note, memory_id, before, replaced)
        own = {memory_id, *(old.id for old in replaced)}
        conflicts = likely_conflicts(tenant, note.text, list(linked), own, note.conflict)

        properties = _properties(replace(note, key=key), same, replaced, workspace.author, now)
        nodes = [*topics, Node(memory_id, ("Memory",), properties | {"about_names": _names(linked) or None})]
        capture = as_repeat(tenant, workspace.author.did("CAPTURED", memory_id, now))
        edges = [capture, *(Edge(memory_id, "ABOUT", each.id, {"inferred": how}) for each, how in linked.items())]
        edges += relatedness(tenant, pairs(linked) - pairs(before), +1)
        edges += [Edge(min(memory_id, other.id), "MAY_CONFLICT", max(memory_id, other.id)) for other in conflicts]
        retired, successions = _supersession(memory_id, replaced, note.reason, timestamp(now))
        workspace.write(tenant, now, [*nodes, *retired], [*edges, *successions])
    remembered = Remembered(
        id=memory_id,
        tenant=tenant.name,
        text=same.text if same else note.text,
        created=same is None,
        sources=len({capture.start, *(source.session_id for source in (same.sources if same else []))}),
        about=list(linked),
        superseded=[old.ref for old in replaced],
        conflicts=conflicts,
        pinned=bool(properties["pinned"]),
    )
    return receipt.on(remembered)


def current_with_key(tenant: Tenant, key: str | None) -> list[str]:
    return [row[0] for row in tenant.read(_CURRENT_WITH.format("key"), {"value": key})] if key else []


def _masked(note: Note, receipt: Receipt) -> Note:
    text, reason, key = receipt.mask(note.text), receipt.mask(note.reason), receipt.mask(note.key)
    return replace(note, text=text, reason=reason, key=key, about=[receipt.mask(name) for name in note.about])


def _versions(tenant: Tenant, note: Note) -> tuple[str | None, Memory | None, list[Memory]]:
    """The note's key, the current memory that already says it, and those that it replaces."""
    replaced = _to_replace(tenant, note.key, note.supersedes)
    key = note.key or next((old.key for old in replaced if old.key), None)
    same = _same_text(tenant, note.text, key)
    return key, same, [old for old in replaced if same is None or old.id != same.id]


def _supersession(new: str, replaced: list[Memory], reason: str | None, at: str) -> tuple[list[Node], list[Edge]]:
    nodes = [Node(old.id, ("Memory",), {"status": "superseded", "superseded_at": at}) for old in replaced]
    return nodes, [Edge(new, "SUPERSEDES", old.id, {"reason": reason, "at": at}) for old in replaced]


def _properties(note: Note, same: Memory | None, replaced: list[Memory], author: Author, now: datetime) -> Properties:
    """The new version of a rule is a rule. A file that is read again does not pin what someone has unpinned."""
    pinned = note.pinned and not (note.rule_file and same and same.reviewed)
    pinned = pinned or any(earlier.pinned for earlier in (*replaced, same) if earlier)
    properties: Properties = {"key": note.key or (same.key if same else None), "pinned": pinned or None}
    if note.rule_file and (same is None or same.source):
        properties |= {"rule_file": note.rule_file, "source": author.source}
    if same is None:
        properties |= {"name": note.text, "status": "current", "fingerprint": fingerprint(note.text)}
        properties |= {"captured": note.captured, **author.stamp(now)}
    return properties


def _to_replace(tenant: Tenant, key: str | None, supersedes: Sequence[str]) -> list[Memory]:
    ids = current_with_key(tenant, key)
    for old in supersedes:
        require_node(tenant, old, "Memory")
        # If another writer got there first, it is their memory that gives way: a chain never forks.
        ids.append(Lineage(tenant, [old]).head(old))
    return list(read_memories(tenant, sorted(set(ids))).values())


def _same_text(tenant: Tenant, text: str, key: str | None) -> Memory | None:
    """Under two keys one text is two facts, each to be replaced in its own time."""
    ids = sorted(row[0] for row in tenant.read(_CURRENT_WITH.format("fingerprint"), {"value": fingerprint(text)}))
    fitting = [each for each in read_memories(tenant, ids).values() if key is None or each.key in (key, None)]
    return min(fitting, key=lambda each: each.key != key, default=None)


def _after(now: datetime, replaced: list[Memory]) -> datetime:
    """History keeps its order though one writer's clock is behind another's."""
    for old in replaced:
        try:
            if old.created and old.created >= timestamp(now):
                now = datetime.fromisoformat(old.created) + timedelta(microseconds=1)
        except (ValueError, TypeError, OverflowError):  # a graph file may hold anything there
            continue
    return now


def _subjects(
    tenant: Tenant, note: Note, memory_id: str, before: dict[Ref, str | None], replaced: list[Memory]
) -> tuple[dict[Ref, str | None], list[Node]]:
    """Each subject with how it was inferred, and the topics to make. A new version keeps those that were given."""
    given, topics = subjects(tenant, list(note.about))
    if not note.about:
        given = [entity for old in replaced for entity, inferred in old.about.items() if not inferred]
    linked = before | dict.fromkeys(entity for entity in given if entity.id != memory_id)
    for mention in mentions(tenant, note.text):
        if len(linked) < MOST_SUBJECTS:
            linked.setdefault(mention.entity, NAMED_IN_TEXT)
    if len(linked) > 2 * MOST_SUBJECTS:
        raise InputError(f"about: this memory would have {len(linked)} subjects, and the limit is {2 * MOST_SUBJECTS}")
    return linked, topics


def _names(linked: dict[Ref, str | None]) -> list[str]:
    """Word search covers these. The text of another memory is never copied, or forgetting it would leave a copy."""
    return sorted(
        {entity.name for entity in linked if entity.label not in ("Memory", "Episode", "Handoff", "Plan", "Step")}
    )


def pairs(entities: dict[Ref, str | None]) -> set[tuple[str, str]]:
    """RELATED_TO runs from the lesser id. A project and the topic of the same name are not two things."""
    ordered = sorted(entities, key=lambda entity: entity.id)
    return {(a.id, b.id) for a, b in combinations(ordered, 2) if a.name.casefold() != b.name.casefold()}


def relatedness(tenant: Tenant, changed: set[tuple[str, str]], step: int) -> list[Edge]:
    """RELATED_TO edges with their new `weight`, which is the number of memories about both ends."""
    edges = [Edge(start, "RELATED_TO", end) for start, end in sorted(changed)]
    stored = tenant.edges([edge.key for edge in edges]) if edges else {}
    for edge in edges:
        weight = stored[edge.key].properties.get("weight", 0) if edge.key in stored else 0
        edge.properties = {"weight": (weight if isinstance(weight, int | float) else 0) + step}
    return edges
