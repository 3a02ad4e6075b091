"""Where a memory, an episode, a handoff, a plan or a step came from."""

from collections.abc import Iterator
from typing import Any

from qa_engine.answer import Answer, Item
from qa_engine.graph.database import GLOBAL_TENANT, Tenant
from qa_engine.memory.lineage import Lineage, Link
from qa_engine.memory.results import Ref
from qa_engine.memory.views import Memory, Path, Source, read_memories
from qa_engine.naming import node_key
from qa_engine.workspace.base import Workspace
from qa_engine.workspace.trace import Trace

MOST_SHOWN = 50
_VERBS = {
    "CAPTURED": "recorded",
    "LOGGED": "logged",
    "OPENED": "opened",
    "CLAIMED": "claimed",
    "CLOSED": "closed",
    "PLANNED": "planned",
    "COMPLETED": "completed",
}
_NODE = "MATCH (n:Entity {_k: $key}) RETURN n._label, n.name, n.status, n.result"
_ACTS = f"""MATCH (n:Entity {{_k: $key}}) WITH n MATCH (n)<-[r:{"|".join(_VERBS)}]-(s)<-[:RAN]-(a)
RETURN type(r), r.repeats, r.at, a._id, a.name, s._id, s.name, s.session, r.source ORDER BY r.at, s._id"""


def explain(workspace: Workspace, node_id: str) -> Answer:
    trace = Trace()
    item, text = None, f"Nothing in memory has the id “{node_id}”."
    for tenant in workspace.with_global():
        rows = trace.read(tenant, _NODE, {"key": node_key(node_id)})
        # Only memories cross over from the global tenant.
        if rows and (rows[0][0] == "Memory" or tenant.name != GLOBAL_TENANT or workspace.tenant_name == GLOBAL_TENANT):
            item, text = _explain(tenant, Ref(node_id, *rows[0][:2]), *rows[0][2:], trace=trace)
            break
    return Answer(
        question=node_id,
        status="answered" if item else "no_evidence",
        text=text,
        reading=f"the origin of {node_id}",
        answers=[item] if item else [],
        total=int(item is not None),
        unresolved=[] if item else [node_id],
        cypher=trace.cypher,
        parameters=trace.parameters,
    )


def _explain(
    tenant: Tenant, ref: Ref, status: Any = None, result: Any = None, *, trace: Trace
) -> tuple[Item | None, str]:
    acts = trace.read(tenant, _ACTS, {"key": node_key(ref.id)})
    memory = read_memories(tenant, [ref.id], trace).get(ref.id) if ref.label == "Memory" else None
    if not acts and memory is None:
        return None, f"No agent's session has touched the {ref.label} “{ref.name}”."
    path = Path()
    path.node(ref)
    sentences = [f"{ref.label} “{ref.name}”" + (" (global)." if tenant.name == GLOBAL_TENANT else ".")]
    provenance = []
    for action, repeats, *row in acts[:MOST_SHOWN]:
        source = Source(*row)
        path.source(source, action, ref)
        entry = {"action": _VERBS[action], "agent": source.agent, "session": source.session, "at": source.at}
        provenance.append(entry | {k: v for k, v in (("source", source.source), ("repeats", repeats)) if v})
        origin = f", from {source.source}" if source.source else ""
        who = f"{source.agent} in session {source.session}"
        sentences.append(f"{_VERBS[action].capitalize()} by {who} at {_time(source.at)}{origin}.")
    if len(acts) > MOST_SHOWN:
        sentences.append(f"{len(acts) - MOST_SHOWN} later sessions did so too.")
    details = {k: v for k, v in (("status", status), ("result", result), ("tenant", tenant.name)) if v is not None}
    if memory is not None:
        for entity in memory.about:
            memory.add_subject(path, entity)
        lineage = Lineage(tenant, [ref.id], trace, whole=True)
        versions, said = _versions(ref, lineage, path)
        details = memory.details(tenant) | versions
        sentences += [*said, *_standing(memory, lineage.onward(ref.id))]
    details["provenance"] = provenance
    item = Item(id=ref.id, label=ref.label, name=ref.name, details=details, evidence=path.evidence())
    return item, " ".join(sentences)


def _versions(ref: Ref, lineage: Lineage, path: Path) -> tuple[dict[str, Any], list[str]]:
    """What it replaced and what replaced it, as details and as sentences. The whole chain goes into the path."""
    links = [link for _, _, link in lineage.family(ref.id)[:MOST_SHOWN]]
    for link in links:
        path.link(link)
    earlier = [(link.old, link) for link in links if link.new.id == ref.id]
    later = [(link.new, link) for link in links if link.old.id == ref.id]
    details, sentences = {}, []
    for name, verb, ends in (("replaced", "replaced", earlier), ("replaced_by", "was replaced by", later)):
        if ends:
            details[name] = [_version(end, link) for end, link in ends]
        sentences += [f"It {verb} “{end.name}”{f' ({link.reason})' if link.reason else ''}." for end, link in ends]
    return details, sentences


def _standing(memory: Memory, onward: list[Link]) -> Iterator[str]:
    if len(onward) > 1:
        yield f"The latest version is “{onward[-1].new.name}”."
    elif memory.retired_by:
        because = f" ({memory.retired_because})" if memory.retired_because else ""
        yield f"It was retired by {memory.retired_by} at {_time(memory.superseded_at)}{because}."
    elif not onward and memory.status == "superseded":
        yield "It was replaced by a memory that has since been forgotten."
    for other in memory.conflicts:
        yield f"It may conflict with “{other.text}”."


def _version(ref: Ref, link: Link) -> dict[str, str | None]:
    return {"id": ref.id, "text": ref.name, "reason": link.reason, "at": link.at}


def _time(at: str | None) -> str:
    return f"{at[:10]} {at[11:19]} UTC" if isinstance(at, str) else "an unknown time"
