"""Handoffs: a goal and pointers to nodes, passed from one agent to another."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any, get_args

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Edge, Node
from qa_engine.memory.lineage import Lineage
from qa_engine.memory.plans import read_plans
from qa_engine.memory.results import Handoff, HandoffPage, HandoffStatus, Ref, Reference
from qa_engine.memory.sessions import reference_edges
from qa_engine.memory.views import read_memories
from qa_engine.workspace.authors import agent_node
from qa_engine.workspace.base import Workspace, as_repeat, keys_of, new_id, require_node
from qa_engine.workspace.clock import timestamp
from qa_engine.workspace.inputs import (
    MOST_REFERENCES,
    checked_id,
    checked_list,
    checked_number,
    checked_page,
    checked_text,
)
from qa_engine.workspace.receipts import Receipt

ANYONE = "anyone"
DEFAULT_LEASE = 30 * 60
LONGEST_LEASE = 7 * 24 * 60 * 60

# A claim runs out by the clock, with no write, so that nothing has to outlive the agent that held it.
_STATUS = """CASE WHEN h.status = 'closed' THEN 'closed'
WHEN h.status = 'claimed' AND h.expires > $now THEN 'claimed' ELSE 'open' END"""
_ANY = "MATCH (h:Handoff) WITH h"
_ADDRESSED = "MATCH (a:Entity) WHERE a._k IN $agents WITH a MATCH (a)<-[:ADDRESSED_TO]-(h) WITH DISTINCT h"
_HANDOFFS = f"""MATCH (h:Entity) WHERE h._k IN $keys WITH h WHERE h._label = 'Handoff'
OPTIONAL MATCH (h)-[r:REFERENCES]->(n) OPTIONAL MATCH (n)<-[:HAS_STEP]-(plan)
RETURN h._id, h.name, {_STATUS}, h.to, h.author, h.created, h.claimed_by, h.expires, h.closed_by, h.closed, h.result,
collect([coalesce(r.position, 0), n._id, n._label, n.name, plan._id])"""


class Handoffs:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def create(self, *, to: str, goal: str, references: Iterable[str] = ()) -> Handoff:
        """`to` is an agent's name, or "anyone". Each reference is a node's id, or its whole name."""
        receipt = Receipt(self._workspace)
        recipient, goal = agent_node(to, "to"), receipt.mask(checked_text(goal, "goal"))
        references = checked_list(references, "ref", MOST_REFERENCES)
        workspace, handoff_id = self._workspace, new_id("Handoff")
        tenant = receipt.tenant(create=not references)
        with tenant.locked():
            now = workspace.clock()
            properties = {"name": goal, "status": "open", "to": recipient.properties["name"]}
            handoff = Node(handoff_id, ("Handoff",), properties | workspace.author.stamp(now))
            edges = [workspace.author.did("OPENED", handoff_id, now), Edge(handoff_id, "ADDRESSED_TO", recipient.id)]
            workspace.write(tenant, now, [handoff, recipient], edges + reference_edges(tenant, handoff_id, references))
            return receipt.on(_read(tenant, [handoff_id], now)[0])

    def claim(self, *, lease: int | None = None) -> Handoff:
        """Takes the oldest open handoff to this agent or to anyone, for `lease` seconds; `id` is None if none is."""
        lease = _checked_lease(lease)
        workspace = self._workspace
        tenant = workspace.readable()
        if tenant is None:
            return Handoff(id=None, tenant=workspace.tenant_name, goal=None, references=[])
        with tenant.locked():
            now = workspace.clock()
            cypher = f"{_ADDRESSED} WHERE {_STATUS} = 'open' RETURN h._id ORDER BY h.created, h._id LIMIT 1"
            rows = tenant.read(cypher, {"agents": _inboxes(workspace.author.agent), "now": timestamp(now)})
            if not rows:
                return Handoff(id=None, tenant=tenant.name, goal=None, references=[])
            claimed = as_repeat(tenant, workspace.author.did("CLAIMED", rows[0][0], now))
            return self._hold(tenant, rows[0][0], now, lease, [claimed])

    def renew(self, handoff_id: str, *, lease: int | None = None) -> Handoff:
        """Extends this agent's claim, also one that ran out, unless another agent has taken the handoff since."""
        lease = _checked_lease(lease)
        workspace = self._workspace
        tenant = workspace.writable()
        with tenant.locked():
            stored = require_node(tenant, checked_id(handoff_id), "Handoff").properties
            if stored.get("status") != "claimed":
                raise InputError(f"{handoff_id} is {stored.get('status', 'open')}, so there is no claim to renew")
            if agent_node(stored.get("claimed_by", ANYONE)).id != workspace.author.agent_id:
                raise InputError(
                    f"{handoff_id} was claimed by {stored.get('claimed_by')}, not {workspace.author.agent}"
                )
            return self._hold(tenant, handoff_id, workspace.clock(), lease, [])

    def _hold(self, tenant: Tenant, handoff_id: str, now: datetime, lease: int, edges: list[Edge]) -> Handoff:
        expires = timestamp(now + timedelta(seconds=lease))
        claim = {"status": "claimed", "claimed_by": self._workspace.author.agent, "expires": expires}
        self._workspace.write(tenant, now, [Node(handoff_id, ("Handoff",), claim)], edges)
        return _read(tenant, [handoff_id], now)[0]

    def close(self, handoff_id: str, result: str) -> Handoff:
        """The first result stands. Closing again with the same one changes nothing, so a retry is safe."""
        receipt = Receipt(self._workspace)
        handoff_id, result = checked_id(handoff_id), receipt.mask(checked_text(result, "result"))
        workspace = self._workspace
        tenant = workspace.writable()
        with tenant.locked():
            now = workspace.clock()
            stored = require_node(tenant, handoff_id, "Handoff").properties
            if stored.get("status") != "closed":
                closing = {"status": "closed", "result": result, "closed": timestamp(now), "expires": None}
                node = Node(handoff_id, ("Handoff",), {**closing, "closed_by": workspace.author.agent})
                workspace.write(tenant, now, [node], [workspace.author.did("CLOSED", handoff_id, now)])
            elif stored.get("result") != result:
                raise InputError(f"{handoff_id} was already closed by {stored.get('closed_by')}, with another result")
            return receipt.on(_read(tenant, [handoff_id], now)[0])

    def get(self, handoff_id: str) -> Handoff:
        tenant = self._workspace.database.tenant(self._workspace.requested_tenant)
        found = _read(tenant, [checked_id(handoff_id)], self._workspace.clock())
        if not found:
            raise InputError(f"tenant {tenant.name!r} has no handoff with the id {handoff_id!r}")
        return found[0]

    def list(
        self, *, status: HandoffStatus | None = None, to: str | None = None, limit: int = 50, offset: int = 0
    ) -> HandoffPage:
        """Newest first. `to` gives what that agent could claim: its own handoffs, and those to anyone."""
        if status not in (None, *get_args(HandoffStatus)):
            raise InputError(f"status: expected open, claimed or closed, not {status!r}")
        page, tenant, now = checked_page(limit, offset), self._workspace.readable(), self._workspace.clock()
        if tenant is None:
            return HandoffPage([], 0)
        match = f"{_ANY if to is None else _ADDRESSED} WHERE $status IS NULL OR {_STATUS} = $status"
        parameters = {"status": status, "now": timestamp(now), "agents": [] if to is None else _inboxes(to)}
        cypher = f"{match} RETURN h._id ORDER BY h.created DESC, h._id SKIP $offset LIMIT $limit"
        ids = [row[0] for row in tenant.read(cypher, parameters | page)]
        total = (
            len(ids) if not offset and len(ids) < limit else tenant.read(f"{match} RETURN count(h)", parameters)[0][0]
        )
        return HandoffPage(_read(tenant, ids, now), total)


def _checked_lease(lease: int | None) -> int:
    return DEFAULT_LEASE if lease is None else checked_number(lease, "lease", 1, LONGEST_LEASE)


def _inboxes(agent: str) -> list[str]:
    return keys_of([agent_node(agent).id, agent_node(ANYONE).id])


def _read(tenant: Tenant, ids: list[str], now: datetime) -> list[Handoff]:
    rows = tenant.read(_HANDOFFS, {"keys": keys_of(ids), "now": timestamp(now)}) if ids else []
    targets = {row[0]: sorted((each for each in row[-1] if each[1]), key=lambda each: each[:2]) for row in rows}
    everything = [target for found in targets.values() for target in found]
    references = _as_they_are_now(tenant, {Ref(*target[1:4]) for target in everything})
    plans = read_plans(tenant, sorted({plan for target in everything if (plan := _plan_id(target))}))
    handoffs = {}
    for handoff_id, goal, status, to, author, created, claimed_by, expires, closed_by, closed, result, _ in rows:
        plan_ids = dict.fromkeys(_plan_id(target) for target in targets[handoff_id])
        handoffs[handoff_id] = Handoff(
            id=handoff_id,
            tenant=tenant.name,
            goal=goal,
            references=list({references[t[1]].id: references[t[1]] for t in targets[handoff_id]}.values()),
            status=status,
            to=to,
            author=author,
            created=created,
            claimed_by=None if status == "open" else claimed_by,
            expires=expires if status == "claimed" else None,
            closed_by=closed_by,
            closed=closed,
            result=result,
            plans=[plans[plan_id] for plan_id in plan_ids if plan_id in plans],
        )
    return [handoffs[handoff_id] for handoff_id in ids if handoff_id in handoffs]


def _plan_id(target: list[Any]) -> str | None:
    """A reference to a step brings the step's plan along."""
    _, node_id, label, _, plan_of_step = target
    return str(node_id) if label == "Plan" else plan_of_step and str(plan_of_step)


def _as_they_are_now(tenant: Tenant, refs: set[Ref]) -> dict[str, Reference]:
    memory_ids = sorted(ref.id for ref in refs if ref.label == "Memory")
    lineage = Lineage(tenant, memory_ids)
    memories = read_memories(tenant, sorted({lineage.head(memory_id) for memory_id in memory_ids}))
    references = {}
    for ref in refs:
        if now := memories.get(lineage.head(ref.id)):
            replaces = None if now.id == ref.id else ref
            references[ref.id] = Reference(now.id, "Memory", now.text, replaces, now.status, now.author, now.conflicts)
        else:
            references[ref.id] = Reference(ref.id, ref.label, ref.name)
    return references
