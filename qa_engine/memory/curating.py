"""Looking after what is remembered: pinning, retiring and restoring it, and keeping or undoing what a hook captured."""

from datetime import datetime

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Edge, Node, Properties
from qa_engine.memory.forgetting import remove_memory
from qa_engine.memory.remembering import current_with_key
from qa_engine.memory.results import MemoryView, Ref, Undone
from qa_engine.memory.views import memory_views
from qa_engine.workspace.base import Workspace, require_node
from qa_engine.workspace.clock import timestamp
from qa_engine.workspace.receipts import Receipt

_CURRENT = {"status": "current", "superseded_at": None, "retired_by": None, "retired_because": None}


def pin(workspace: Workspace, memory_id: str, pinned: bool) -> MemoryView:
    tenant = workspace.writable()
    with tenant.locked():
        if pinned and _view(tenant, memory_id).status == "superseded":
            raise InputError(f"{memory_id} is no longer current; restore it before you pin it")
        return _set(tenant, memory_id, {"pinned": pinned or None, "reviewed": True})


def keep(workspace: Workspace, memory_id: str) -> MemoryView:
    tenant = workspace.writable()
    with tenant.locked():
        return _set(tenant, memory_id, {"reviewed": True})


def retire(workspace: Workspace, memory_id: str, reason: str | None) -> MemoryView:
    """It is superseded by nothing, so all that leaves out superseded memories leaves it out."""
    tenant = workspace.writable()
    with tenant.locked():
        view = _view(tenant, memory_id)
        if view.status == "superseded":
            return view
        receipt = Receipt(workspace)
        retired = retirement(workspace.author.agent, workspace.clock(), receipt.mask(reason))
        return receipt.on(_set(tenant, memory_id, retired))


def retirement(agent: str, now: datetime, reason: str | None) -> Properties:
    return {"status": "superseded", "superseded_at": timestamp(now), "retired_by": agent, "retired_because": reason}


def restore(workspace: Workspace, memory_id: str) -> MemoryView:
    """What replaced it stays current, unless the two have one key, which has one value."""
    tenant = workspace.writable()
    with tenant.locked():
        view = _view(tenant, memory_id)
        if view.status != "superseded":
            return view
        at = timestamp(workspace.clock())
        rivals = current_with_key(tenant, view.key)
        nodes = [Node(rival, ("Memory",), {"status": "superseded", "superseded_at": at}) for rival in rivals]
        tenant.apply(
            nodes=[*nodes, Node(memory_id, ("Memory",), _CURRENT)],
            edges=[Edge(memory_id, "SUPERSEDES", rival, {"reason": "it was restored", "at": at}) for rival in rivals],
            remove_edges=[(view.superseded_by.id, "SUPERSEDES", memory_id)] if view.superseded_by else [],
        )
        return _view(tenant, memory_id)


def undo(workspace: Workspace, memory_id: str) -> Undone:
    """As if it had never been written: it is erased, and what it replaced is current again."""
    tenant = workspace.writable()
    with tenant.locked():
        view = _view(tenant, memory_id)
        key_is_taken = bool(set(current_with_key(tenant, view.key)) - {memory_id})
        back = [] if view.superseded_by or key_is_taken else view.supersedes
        remove_memory(tenant, memory_id, [Node(old.id, ("Memory",), _CURRENT) for old in back])
        tenant.erase_history()
    return Undone(memory_id, tenant.name, [Ref(old.id, "Memory", old.text) for old in back])


def _view(tenant: Tenant, memory_id: str) -> MemoryView:
    require_node(tenant, memory_id, "Memory")
    return memory_views(tenant, [memory_id])[0]


def _set(tenant: Tenant, memory_id: str, properties: Properties) -> MemoryView:
    require_node(tenant, memory_id, "Memory")
    tenant.apply(nodes=[Node(memory_id, ("Memory",), properties)])
    return memory_views(tenant, [memory_id])[0]
