"""What `ask` says of memories, handoffs and lessons: whose word each is, and how it stands."""

from collections.abc import Callable

from qa_engine.answer import Item
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Properties
from qa_engine.memory.views import present, read_memories
from qa_engine.workspace.clock import minute

MOST_SAID = 5


def described(tenant: Tenant, items: list[Item], text: str, total: int) -> str:
    """Adds details to the items, and returns the answer's text. `total` counts the items before any limit."""
    labels = {item.label for item in items}
    if labels == {"Memory"}:
        return _memories(tenant, items, total)
    label = labels.pop() if len(labels) == 1 else None
    if label in _SENTENCES:
        text = _listed(tenant, items, _SENTENCES[label], total)
    # A memory may also stand behind another item, as in an overview of a project.
    own = [item for item in items if item.label == "Memory"]
    shown = {item.id for item in own}
    behind = {node.id: node for item in items for node in item.evidence.nodes if node.label == "Memory"}
    rest = [Item(id=x.id, name=x.name, evidence=items[0].evidence) for x in behind.values() if x.id not in shown]
    return f"{text} {_memories(tenant, [*own, *rest], len(own) + len(rest))}" if behind or own else text


def _memories(tenant: Tenant, items: list[Item], total: int) -> str:
    memories = read_memories(tenant, [str(item.id) for item in items])
    for item in items:
        if memory := memories.get(str(item.id)):
            item.details = memory.details(tenant) | (item.details or {})
    return present(items, total)


def _listed(tenant: Tenant, items: list[Item], sentence: Callable[[Properties], str], total: int) -> str:
    ids = [str(item.id) for item in items[:MOST_SAID]]
    nodes = tenant.nodes(ids)
    said = [sentence(nodes[node_id].properties).rstrip(".") + "." for node_id in ids if node_id in nodes]
    return " ".join(said) + (f" And {total - len(said):,} more." if total > len(said) else "")


def _handoff(stored: Properties) -> str:
    state = "is open"
    if stored.get("status") == "claimed":
        state = f"is not closed: {stored.get('claimed_by')} claimed it until {minute(stored.get('expires'))}"
    elif stored.get("status") == "closed":
        state = f"was closed by {stored.get('closed_by')}: {stored.get('result')}"
    return f"“{stored['name']}”, from {stored.get('author')} to {stored.get('to')}, {state}"


def _lesson(stored: Properties) -> str:
    name, strategy = stored["name"], stored.get("strategy")
    opening = "Worked" if stored.get("imported") is False else "Said to work, but imported and not run here"
    if stored.get("status") == "contested":
        opening = "Contested, as it worked and later failed"
    return f"{opening}: “{name}”" + (f", by the strategy “{strategy}”" if strategy not in (None, name) else "")


_SENTENCES: dict[str | None, Callable[[Properties], str]] = {
    "Handoff": _handoff,
    "Lesson": _lesson,
    "Failure": lambda stored: f"Failed: “{stored['name']}”",
}
