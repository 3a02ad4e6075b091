"""What happened: a session's episodes, among everything else that it did, in order."""

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Edge, Node
from qa_engine.memory.entities import referenced
from qa_engine.memory.results import Event, Result, Session, SessionPage, Timeline, Written
from qa_engine.naming import node_key
from qa_engine.workspace.base import Workspace, keys_of, new_id
from qa_engine.workspace.receipts import Receipt

_KINDS = {
    "LOGGED": "episode",
    "CAPTURED": "remembered",
    "OPENED": "opened",
    "CLAIMED": "claimed",
    "CLOSED": "closed",
    "PLANNED": "planned",
    "COMPLETED": "completed",
    "ATTEMPTED_IN": "attempted",
}
# An attempt points at its session, and holds its own time and result. A handoff may be claimed again in one session.
_ACTED = f"-[r:{'|'.join(_KINDS)}]-"
_TIMES = """UNWIND [coalesce(r.at, n.at)] + CASE type(r) WHEN 'CLAIMED'
THEN [again IN coalesce(r.repeats, []) | split(again, ' ')[0]] ELSE [] END AS at"""
_SESSION = "MATCH (s:Entity {_k: $key}) WITH s"
_LAST_POSITION = f"{_SESSION} MATCH (s)-[:LOGGED]->(e) RETURN max(e.position)"
_PROGRESS = f"{_SESSION} MATCH (s)-[:LOGGED]->(e) WHERE e.progress = true RETURN e._id"
_EVENTS = f"""{_SESSION} MATCH (s){_ACTED}(n) {_TIMES}
RETURN at, type(r), n._id, n._label, n.name, coalesce(n.status, n.result)
ORDER BY at DESC, n.position DESC, type(r), n._id SKIP $offset LIMIT $limit"""
_SESSIONS = f"""MATCH (s:Entity) WHERE s._k IN $keys WITH s MATCH (s)<-[:RAN]-(a) WITH s, a
OPTIONAL MATCH (s){_ACTED}(n) {_TIMES}
RETURN s._id, a.name, coalesce(s.session, s.name), min(at), s.last_active, count(r)"""
_ACTIVE = f"MATCH (s:Session) WHERE outdegree(s, {', '.join(map(repr, _KINDS))}) + indegree(s, 'ATTEMPTED_IN') > 0"

_STOPPED = "where a session stopped"
# Each kind of result: its nodes, and the properties that say who and when.
_RESULTS = {
    _STOPPED: ("(n:Episode) WHERE n.progress = true", "n.author", "n.created"),
    "episode": ("(n:Episode) WHERE n.progress IS NULL", "n.author", "n.created"),
    "closed handoff": ("(n:Handoff) WHERE n.status = 'closed'", "n.closed_by", "n.closed"),
    "step done": ("(n:Step) WHERE n.status = 'done'", "n.done_by", "n.done_at"),
    "check": ("(n:Attempt)-[:ATTEMPTED_BY]->(a)", "a.name", "n.at"),
}
_LAST_RESULTS = " UNION ALL ".join(
    f"MATCH {nodes} RETURN n._id AS id, '{kind}' AS kind, n.name AS text, n.result AS result, {agent} AS agent, "
    f"coalesce({at}, '') AS at ORDER BY at DESC LIMIT $limit"
    for kind, (nodes, agent, at) in _RESULTS.items()
)


def reference_edges(tenant: Tenant, start: str, references: list[str]) -> list[Edge]:
    refs = referenced(tenant, references)
    return [Edge(start, "REFERENCES", ref.id, {"position": position}) for position, ref in enumerate(refs, 1)]


def record_episode(workspace: Workspace, text: str, references: list[str]) -> Written:
    receipt = Receipt(workspace)
    text, tenant = receipt.mask(text), receipt.tenant(create=not references)
    author, episode_id = workspace.author, new_id("Episode")
    with tenant.locked():
        now = workspace.clock()
        position = _next_position(tenant, author.session_id(now))
        episode = Node(episode_id, ("Episode",), {"name": text, "position": position, **author.stamp(now)})
        edges = [author.did("LOGGED", episode_id, now), *reference_edges(tenant, episode_id, references)]
        workspace.write(tenant, now, [episode], edges)
    return receipt.on(Written(episode_id, tenant.name))


def record_progress(workspace: Workspace, text: str) -> Written:
    """A session has one episode that says where it stands, which each call writes anew."""
    receipt = Receipt(workspace)
    text, tenant, author = receipt.mask(text), receipt.tenant(create=True), workspace.author
    with tenant.locked():
        now = workspace.clock()
        session = {"key": node_key(author.session_id(now))}
        episode_id = next((row[0] for row in tenant.read(_PROGRESS, session)), new_id("Episode"))
        properties = {"name": text, "progress": True, "position": _next_position(tenant, author.session_id(now))}
        episode = Node(episode_id, ("Episode",), properties | author.stamp(now))
        workspace.write(tenant, now, [episode], [author.did("LOGGED", episode_id, now)])
    return receipt.on(Written(episode_id, tenant.name))


def last_results(tenant: Tenant, limit: int) -> list[Result]:
    """Newest first. Where an agent's earlier sessions stopped is out of date, and is left out."""
    results = sorted((Result(*row) for row in tenant.read(_LAST_RESULTS, {"limit": limit})), key=lambda x: str(x.at))
    latest = {(each.agent,) if each.kind == _STOPPED else each.id: each for each in results}
    return sorted(latest.values(), key=lambda each: str(each.at), reverse=True)[:limit]


def _next_position(tenant: Tenant, session_id: str) -> int:
    rows = tenant.read(_LAST_POSITION, {"key": node_key(session_id)})
    return (rows[0][0] or 0 if rows else 0) + 1


def newest_sessions(tenant: Tenant, page: dict[str, int]) -> SessionPage:
    rows = tenant.read(f"{_ACTIVE} RETURN s._id ORDER BY s.last_active DESC, s._id SKIP $offset LIMIT $limit", page)
    return SessionPage(_sessions(tenant, [row[0] for row in rows]), tenant.read(f"{_ACTIVE} RETURN count(s)")[0][0])


def timeline(workspace: Workspace, session: str | None, page: dict[str, int]) -> Timeline:
    """`session` is an id or a name. Of the sessions that share a name, the caller's own is meant."""
    tenant = workspace.database.tenant(workspace.requested_tenant)
    found = _sessions(tenant, [*filter(None, [session]), workspace.author.session_id(workspace.clock(), session)])[:1]
    if not found and session is None:
        found = newest_sessions(tenant, {"limit": 1, "offset": 0}).sessions
    elif not found:
        rows = tenant.read("MATCH (s:Session) WHERE s.session = $name RETURN s._id ORDER BY s._id", {"name": session})
        found = _sessions(tenant, [row[0] for row in rows[:10]])
    if not found:
        raise InputError(f"tenant {tenant.name!r} has no session" + (f" {session!r}" if session else "s"))
    if len(found) > 1:
        raise InputError(f"several agents have a session {session!r}; give an id: {', '.join(s.id for s in found)}")
    rows = tenant.read(_EVENTS, {"key": node_key(found[0].id), **page})
    return Timeline(found[0], [Event(at, _KINDS[kind], *rest) for at, kind, *rest in reversed(rows)])


def _sessions(tenant: Tenant, ids: list[str]) -> list[Session]:
    found = {row[0]: Session(*row) for row in tenant.read(_SESSIONS, {"keys": keys_of(ids)})}
    return [found[session_id] for session_id in ids if session_id in found]
