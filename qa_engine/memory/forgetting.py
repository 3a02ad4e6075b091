"""Erasing for good: from the graph, from what was derived from it, and from the database's log."""

from collections.abc import Iterable

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import MADE_BY_MEMORY, Edge, Node
from qa_engine.memory.remembering import pairs, relatedness
from qa_engine.memory.results import Forgotten
from qa_engine.memory.views import memory_views, read_memories
from qa_engine.naming import node_key
from qa_engine.workspace.base import Workspace, keys_of

_OWN_LABELS = ("Memory", "Episode", "Handoff", "Plan")
_STEPS = "MATCH (p:Entity {_k: $key}) WITH p MATCH (p)-[:HAS_STEP]->(step) RETURN step._id"
_TOPICS_LEFT_UNUSED = """MATCH (t:Entity) WHERE t._k IN $keys WITH t WHERE t.source = $source
OPTIONAL MATCH (t)-[r]-(other) WHERE type(r) <> 'RELATED_TO' AND other._id <> $memory
WITH t, count(r) AS uses WHERE uses = 0 RETURN t._id"""


def forget(workspace: Workspace, node_id: str) -> Forgotten:
    tenant = workspace.writable()
    with tenant.locked():
        node = tenant.nodes([node_id]).get(node_id)
        if node is None:
            if node_id.startswith(tuple(f"{label.lower()}:" for label in _OWN_LABELS)):
                tenant.erase_history()  # in case this repeats a forget that was cut off before it reached the log
            raise InputError(f"tenant {tenant.name!r} has nothing with the id {node_id!r}")
        label = node.labels[0]
        still_superseded: list[str] = []
        if label == "Memory":
            removed, still_superseded = remove_memory(tenant, node_id)
        elif label in _OWN_LABELS:
            ids = [node_id, *(row[0] for row in tenant.read(_STEPS, {"key": node_key(node_id)}))]
            removed = tenant.apply(remove_nodes=ids).nodes_removed
        else:
            return Forgotten(node_id, tenant.name, _forget_lesson(tenant, node_id, label), [])
        tenant.erase_history()
    return Forgotten(node_id, tenant.name, removed, still_superseded)


def remove_memory(tenant: Tenant, node_id: str, changed: Iterable[Node] = ()) -> tuple[int, list[str]]:
    """What it replaced does not become current again: nobody has said that it is true once more."""
    about = read_memories(tenant, [node_id])[node_id].about
    view = memory_views(tenant, [node_id])[0]
    parameters = {"keys": keys_of(entity.id for entity in about), "source": MADE_BY_MEMORY, "memory": node_id}
    gone = {node_id, *(row[0] for row in tenant.read(_TOPICS_LEFT_UNUSED, parameters))}
    related = relatedness(tenant, {pair for pair in pairs(about) if gone.isdisjoint(pair)}, -1)
    edges = [edge for edge in related if edge.properties["weight"] > 0]
    if successor := view.superseded_by:
        # The forgotten version's own reason goes with it.
        mended = {"at": successor.at, "reason": successor.reason, "gap": True}
        edges += [Edge(successor.id, "SUPERSEDES", old.id, mended) for old in view.supersedes]
    unrelated = [edge.key for edge in related if edge.properties["weight"] <= 0]
    changes = tenant.apply(nodes=changed, edges=edges, remove_nodes=sorted(gone), remove_edges=unrelated)
    return changes.nodes_removed, [] if successor else [old.id for old in view.supersedes]


def _forget_lesson(tenant: Tenant, node_id: str, label: str) -> int:
    from qa_engine.lessons.forgetting import forget
    from qa_engine.lessons.model import LABELS

    if label not in LABELS:
        raise InputError(
            f"{node_id!r} is a {label}; what can be forgotten is a memory, an episode, a handoff, a plan or a lesson"
        )
    return forget(tenant, node_id)
