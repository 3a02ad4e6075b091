"""Writing a memory: who said it, what it is about, and what it replaces."""

import hashlib
import unicodedata
from datetime import datetime, timedelta
from itertools import combinations

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Edge, Node
from qa_engine.memory.clock import timestamp
from qa_engine.memory.conflicts import likely_conflicts
from qa_engine.memory.entities import mentions, subjects
from qa_engine.memory.inputs import MOST_SUBJECTS
from qa_engine.memory.lineage import Lineage
from qa_engine.memory.results import Ref, Remembered
from qa_engine.memory.trace import Trace
from qa_engine.memory.views import Memory, read_memories
from qa_engine.memory.workspace import Workspace, new_id, require_node

NAMED_IN_TEXT = "named in the text"
REPEATS_KEPT = 20

# The index is used only if no other filter stands beside it.
_CURRENT_WITH = "MATCH (m:Memory) WHERE m.{} = $value WITH m WHERE coalesce(m.status, '') <> 'superseded' RETURN m._id"


def fingerprint(text: str) -> str:
    """Spacing does not make another text. Case does: FOO and foo may be two variables."""
    same = " ".join(unicodedata.normalize("NFC", text).split())
    return hashlib.blake2b(same.encode(), digest_size=12).hexdigest()


def remember(
    workspace: Workspace, text: str, about: list[str], key: str | None, supersedes: str | None, reason: str | None
) -> Remembered:
    if reason and not (key or supersedes):
        raise InputError("reason: it explains a replacement, so give a key or the id to supersede as well")
    tenant = workspace.writable(create=supersedes is None)
    # Racing writers take turns here, so each supersedes what the one before it left.
    with tenant.locked():
        replaced = _to_replace(tenant, key, supersedes)
        key = key or next((old.key for old in replaced if old.key), None)
        same = _same_text(tenant, text, key)
        replaced = [old for old in replaced if same is None or old.id != same.id]
        now = _after(workspace.clock(), replaced)
        named = [mention.entity for mention in mentions(tenant, text, Trace())]
        given, topics = subjects(tenant, about)
        if not about:
            given = [entity for old in replaced for entity, inferred in old.about.items() if not inferred]
        memory_id = same.id if same else new_id("Memory")
        before = same.about if same else {}
        linked = _subjects(before, [entity for entity in given if entity.id != memory_id], named)
        conflicts = likely_conflicts(tenant, text, list(linked), {memory_id, *(old.id for old in replaced)})

        properties = {"key": key or (same.key if same else None), "about_names": _names(linked) or None}
        if same is None:
            properties |= {"name": text, "status": "current", "fingerprint": fingerprint(text)}
            properties |= workspace.author.stamp(now)
        nodes = [*topics, Node(memory_id, ("Memory",), properties)]
        capture = _capture(tenant, workspace.author.did("CAPTURED", memory_id, now))
        edges = [capture, *(Edge(memory_id, "ABOUT", each.id, {"inferred": how}) for each, how in linked.items())]
        edges += relatedness(tenant, pairs(linked) - pairs(before), +1)
        for old in replaced:
            nodes.append(Node(old.id, ("Memory",), {"status": "superseded", "superseded_at": timestamp(now)}))
            edges.append(Edge(memory_id, "SUPERSEDES", old.id, {"reason": reason, "at": timestamp(now)}))
        workspace.write(tenant, now, nodes, edges)
    return Remembered(
        id=memory_id,
        tenant=tenant.name,
        text=same.text if same else text,
        created=same is None,
        sources=len({capture.start, *(source.session_id for source in (same.sources if same else []))}),
        about=list(linked),
        superseded=[old.ref for old in replaced],
        conflicts=conflicts,
    )


def _to_replace(tenant: Tenant, key: str | None, supersedes: str | None) -> list[Memory]:
    ids = [row[0] for row in tenant.read(_CURRENT_WITH.format("key"), {"value": key})] if key else []
    if supersedes is not None:
        require_node(tenant, supersedes, "Memory")
        # If another writer got there first, it is their memory that gives way: a chain never forks.
        ids.append(Lineage(tenant, [supersedes]).head(supersedes))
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


def _subjects(before: dict[Ref, str | None], given: list[Ref], named: list[Ref]) -> dict[Ref, str | None]:
    linked = before | dict.fromkeys(given)
    for entity in named:
        if len(linked) < MOST_SUBJECTS:
            linked.setdefault(entity, NAMED_IN_TEXT)
    if len(linked) > 2 * MOST_SUBJECTS:
        raise InputError(f"about: this memory would have {len(linked)} subjects, and the limit is {2 * MOST_SUBJECTS}")
    return linked


def _names(linked: dict[Ref, str | None]) -> list[str]:
    """Word search covers these. The text of another memory is never copied, or forgetting it would leave a copy."""
    return sorted(
        {entity.name for entity in linked if entity.label not in ("Memory", "Episode", "Handoff", "Plan", "Step")}
    )


def _capture(tenant: Tenant, edge: Edge) -> Edge:
    """A session has one edge to a memory, so a repeat within it is noted on that edge."""
    first = tenant.edges([edge.key]).get(edge.key)
    if first is not None:
        repeat = " ".join(filter(None, (edge.properties["at"], edge.properties.get("source"))))
        edge.properties = {"repeats": [*first.properties.get("repeats", []), repeat][-REPEATS_KEPT:]}
    return edge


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
