"""How things are done: a plan is a graph of steps, which one agent writes and another works through."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from qa_engine.errors import InputError
from qa_engine.graph.database import Tenant
from qa_engine.graph.records import Edge, Node
from qa_engine.memory.results import Plan, PlanPage, Step
from qa_engine.naming import node_key
from qa_engine.workspace.base import Workspace, keys_of, new_id
from qa_engine.workspace.clock import timestamp
from qa_engine.workspace.inputs import MOST_STEPS, checked_id, checked_number, checked_page, checked_text, optional_text
from qa_engine.workspace.receipts import Receipt

# With its steps and their edges, a plan must fit the one statement that the write path keeps atomic.
MOST_DEPENDENCIES = 1_000

_PLANS = """MATCH (p:Entity) WHERE p._k IN $keys WITH p WHERE p._label = 'Plan'
OPTIONAL MATCH (p)-[:HAS_STEP]->(s) OPTIONAL MATCH (s)-[:COMES_AFTER]->(before)
WITH p, s, collect(before._id) AS earlier
RETURN p._id, p.name, p.author, p.created,
collect([s.position, s._id, s.name, s.status, s.result, s.done_by, earlier])"""
_PLAN_OF = "MATCH (s:Entity {_k: $key}) WITH s MATCH (s)<-[:HAS_STEP]-(p) RETURN p._id"


class Plans:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def create(self, goal: str, steps: Sequence[str], *, after: Mapping[int, Sequence[int]] | None = None) -> Plan:
        """Steps count from 1. Each follows the one before it, unless `after` lists what it follows: {3: [1], 2: []}."""
        receipt = Receipt(self._workspace)
        goal = receipt.mask(checked_text(goal, "goal"))
        if isinstance(steps, str) or not 1 <= len(steps) <= MOST_STEPS:
            raise InputError(f"steps: a plan has a list of 1 to {MOST_STEPS} steps")
        texts = [receipt.mask(checked_text(text, f"step {position}")) for position, text in enumerate(steps, 1)]
        order = _dependencies(len(texts), after or {})
        workspace, plan_id = self._workspace, new_id("Plan")
        tenant, now = receipt.tenant(create=True), workspace.clock()
        ids = {position: f"step:{plan_id.removeprefix('plan:')}.{position}" for position in order}
        nodes = [Node(plan_id, ("Plan",), {"name": goal, "status": "active", **workspace.author.stamp(now)})]
        edges = [workspace.author.did("PLANNED", plan_id, now)]
        for position, text in enumerate(texts, 1):
            nodes.append(Node(ids[position], ("Step",), {"name": text, "position": position, "status": "pending"}))
            edges.append(Edge(plan_id, "HAS_STEP", ids[position]))
            edges += [Edge(ids[position], "COMES_AFTER", ids[earlier]) for earlier in order[position]]
        workspace.write(tenant, now, nodes, edges)
        return receipt.on(_require_plan(tenant, plan_id))

    def get(self, plan_id: str) -> Plan:
        return _require_plan(self._workspace.database.tenant(self._workspace.requested_tenant), checked_id(plan_id))

    def list(self, *, active: bool = False, limit: int = 50, offset: int = 0) -> PlanPage:
        """Newest first. With `active`, only those that have steps left."""
        page, tenant = checked_page(limit, offset), self._workspace.readable()
        if tenant is None:
            return PlanPage([], 0)
        match = "MATCH (p:Plan) WHERE p.status = 'active'" if active else "MATCH (p:Plan)"
        rows = tenant.read(f"{match} RETURN p._id ORDER BY p.created DESC, p._id SKIP $offset LIMIT $limit", page)
        plans = read_plans(tenant, [row[0] for row in rows])
        return PlanPage([*plans.values()], tenant.read(f"{match} RETURN count(p)")[0][0])

    def complete(self, step_id: str, result: str | None = None) -> Plan:
        """Marks a ready step as done, and returns its plan. A repeat by the same agent changes nothing."""
        receipt = Receipt(self._workspace)
        step_id, result = checked_id(step_id), receipt.mask(optional_text(result, "result"))
        workspace = self._workspace
        tenant = workspace.writable()
        with tenant.locked():
            rows = tenant.read(_PLAN_OF, {"key": node_key(step_id)})
            if not rows:
                raise InputError(f"tenant {tenant.name!r} has no step with the id {step_id!r}")
            plan = _require_plan(tenant, rows[0][0])
            step = next(step for step in plan.steps if step.id == step_id)
            if step.status == "done":
                if (step.done_by, step.result) == (workspace.author.agent, result):
                    return plan
                raise InputError(f"step {step.position} was already done by {step.done_by}")
            if step.status == "blocked":
                waiting = [s for s in plan.steps if s.position in step.after and s.status != "done"]
                raise InputError(f"step {step.position} waits for {', '.join(f'{s.id} ({s.text})' for s in waiting)}")
            now = workspace.clock()
            done = {"status": "done", "result": result, "done_by": workspace.author.agent, "done_at": timestamp(now)}
            nodes = [Node(step_id, ("Step",), done)]
            if plan.done + 1 == plan.total:
                nodes.append(Node(plan.id, ("Plan",), {"status": "done"}))
            workspace.write(tenant, now, nodes, [workspace.author.did("COMPLETED", step_id, now)])
            return receipt.on(_require_plan(tenant, plan.id))


def _dependencies(count: int, after: Mapping[int, Sequence[int]]) -> dict[int, list[int]]:
    order = {position: [position - 1] if position > 1 else [] for position in range(1, count + 1)}
    for position, earlier in after.items():
        checked_number(position, "after: the step", 1, count)
        order[position] = sorted(
            {checked_number(each, f"after: what step {position} follows", 1, count) for each in earlier}
        )
    if sum(map(len, order.values())) > MOST_DEPENDENCIES:
        raise InputError(f"after: a plan may have {MOST_DEPENDENCIES:,} dependencies at most")
    try:
        TopologicalSorter(order).prepare()
    except CycleError as error:
        raise InputError(f"after: steps {' → '.join(map(str, error.args[1]))} wait for each other") from error
    return order


def _require_plan(tenant: Tenant, plan_id: str) -> Plan:
    plan = read_plans(tenant, [plan_id]).get(plan_id)
    if plan is None:
        raise InputError(f"tenant {tenant.name!r} has no plan with the id {plan_id!r}")
    return plan


def read_plans(tenant: Tenant, ids: list[str]) -> dict[str, Plan]:
    """In the order given; ids that are not plans are left out."""
    plans = {}
    for plan_id, goal, author, created, rows in tenant.read(_PLANS, {"keys": keys_of(ids)}) if ids else []:
        rows = sorted((row for row in rows if row[1]), key=lambda row: (row[0] or 0, row[1]))
        positions = {row[1]: position for position, row in enumerate(rows, 1)}
        done = {row[1] for row in rows if row[3] == "done"}
        steps = [
            Step(
                id=step_id,
                position=positions[step_id],
                text=text,
                status="done" if step_id in done else "ready" if done.issuperset(earlier) else "blocked",
                after=sorted(positions[each] for each in earlier if each in positions),
                result=result,
                done_by=done_by,
            )
            for _, step_id, text, _, result, done_by, earlier in rows
        ]
        finished = len(done) == len(steps)
        plans[plan_id] = Plan(
            plan_id, tenant.name, goal, author, created, "done" if finished else "active", len(done), len(steps), steps
        )
    return {plan_id: plans[plan_id] for plan_id in ids if plan_id in plans}
