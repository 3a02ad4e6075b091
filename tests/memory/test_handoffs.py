import io
import json
import subprocess
import sys

import pytest

from qa_engine.errors import InputError
from qa_engine.graph.files.export import export_graph
from qa_engine.graph.files.loading import load_file
from qa_engine.memory import MemoryStore
from qa_engine.memory.demo import run_demo


def test_a_handoff_points_at_nodes_as_they_are_now(company, agent):
    planner = agent("planner")
    old = planner.remember("Beacon launches in May", key="launch")
    made = planner.handoffs.create(to="Executor", goal="Ship it", references=[old.id, "lighthouse"])
    planner.remember("Beacon launches in June", key="launch")
    new = planner.remember("Beacon launches in July", key="launch")
    claimed = agent("executor").handoffs.claim()
    assert (claimed.id, claimed.status, claimed.claimed_by) == (made.id, "claimed", "executor")
    assert [(ref.id, ref.name) for ref in claimed.references] == [(new.id, new.text), ("p:beacon", "Beacon")]
    assert claimed.references[0].replaces.id == old.id
    assert "May" not in str(company.nodes([made.id]))
    with pytest.raises(InputError, match="no node with the id or name 'memory:none'"):
        planner.handoffs.create(to="executor", goal="x", references=["memory:none"])
    assert planner.handoffs.list().total == 1


def test_claims_go_oldest_first_to_the_agent_addressed(agent):
    for to, goal in (("reviewer", "review"), ("executor", "first"), ("anyone", "second")):
        agent("planner").handoffs.create(to=to, goal=goal)
    assert [each.goal for each in agent("x").handoffs.list(to="executor").handoffs] == ["second", "first"]
    assert [agent("executor").handoffs.claim().goal for _ in range(3)] == ["first", "second", None]
    assert [each.goal for each in agent("x").handoffs.list(status="open").handoffs] == ["review"]
    assert agent("x").handoffs.list(status="claimed", limit=1).total == 2


def test_a_claim_runs_out_unless_it_is_renewed(agent, clock):
    made = agent("planner").handoffs.create(to="anyone", goal="work")
    first, second = agent("first").handoffs, agent("second").handoffs
    first.claim(lease=60)
    clock.advance(seconds=50)
    first.renew(made.id, lease=60)
    clock.advance(seconds=50)
    assert second.claim().id is None
    clock.advance(seconds=50)
    assert (second.get(made.id).status, second.get(made.id).claimed_by) == ("open", None)
    assert second.claim().id == made.id
    with pytest.raises(InputError, match="claimed by second"):
        first.renew(made.id)

    assert second.close(made.id, "done") == second.close(made.id, "done")
    with pytest.raises(InputError, match="already closed by second"):
        first.close(made.id, "also done")
    clock.advance(days=1)
    assert first.claim().id is None
    assert first.get(made.id).result == "done"


CLAIMER = """
import sys
from qa_engine.graph.database import Database
from qa_engine.memory import MemoryStore
handoffs = MemoryStore(Database(), sys.argv[1], agent="executor").handoffs
print(flush=True), sys.stdin.readline()
while handoff := handoffs.claim().id:
    print(handoff)
"""


def test_of_many_processes_exactly_one_wins_each_handoff(memory, tenant, qa_env):
    made = [memory.handoffs.create(to="executor", goal=f"job {n}").id for n in range(12)]
    command = [sys.executable, "-c", CLAIMER, tenant.name]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    claimers = [subprocess.Popen(command, env=qa_env, text=True, **pipes) for _ in range(4)]
    for claimer in claimers:
        claimer.stdout.readline()
    for claimer in claimers:
        claimer.stdin.close()
    won = []
    for claimer in claimers:
        with claimer:
            won += claimer.stdout.read().split()
    assert sorted(won) == sorted(made)


def test_one_agent_writes_a_plan_and_another_works_through_it(agent):
    plan = agent("planner").plans.create("Launch", ["build", "write docs", "ship"], after={2: [], 3: [1, 2]})
    build, docs, ship = plan.steps
    plans = agent("executor").plans
    assert [step.status for step in plan.steps] == ["ready", "ready", "blocked"]
    plans.complete(docs.id, "written")
    with pytest.raises(InputError, match=r"step 3 waits for \S+ \(build\)$"):
        plans.complete(ship.id)
    assert plans.complete(build.id).next_step.id == ship.id
    done = plans.complete(ship.id)
    assert (done.status, done.done, done.steps[1].result, done.steps[1].done_by) == ("done", 3, "written", "executor")
    assert plans.complete(ship.id) == done
    with pytest.raises(InputError, match="already done by executor"):
        agent("late").plans.complete(ship.id)
    assert agent("planner").forget(plan.id).removed == 4


def test_a_plan_that_cannot_be_worked_is_refused(memory):
    for after, message in (({1: [2]}, "wait for each other"), ({2: [3]}, "from 1 to 2"), ({0: []}, "from 1 to 2")):
        with pytest.raises(InputError, match=message):
            memory.plans.create("goal", ["a", "b"], after=after)
    with pytest.raises(InputError, match="steps: "):
        memory.plans.create("goal", [])
    assert memory.plans.list().total == 0


def test_a_session_reads_back_in_order(agent):
    first = agent("a", session="night")
    first.record_episode("started")
    note = first.remember("The disk is full")
    agent("b", session="night").record_episode("slept")
    first.record_episode("cleaned up", references=[note.id])
    events = [(event.kind, event.text) for event in first.timeline().events]
    assert events == [("episode", "started"), ("remembered", "The disk is full"), ("episode", "cleaned up")]
    assert [event.text for event in first.timeline(limit=1).events] == ["cleaned up"]
    assert [(event.kind, event.text) for event in first.timeline(offset=1).events] == events[:-1]
    assert [(each.agent, each.events) for each in first.sessions().sessions] == [("a", 3), ("b", 1)]
    with pytest.raises(InputError, match="session:a/night, session:b/night"):
        agent("c").timeline("night")
    assert agent("c").timeline().session.id == "session:a/night"
    assert agent("c").timeline("session:b/night").events[0].text == "slept"


def test_three_processes_share_only_the_graph(database, tenant_name):
    lesson = {
        "launch": "The launch is on 9 November.",
        "beta": "The beta has 731 customers.",
        "blocker": "The blocker is a missing certificate.",
    }
    turns = list(run_demo(tenant_name, lesson))
    assert [turn.agent for turn in turns] == ["Researcher", "Planner", "Executor"]
    assert len({turn.pid for turn in turns}) == 3
    for fact, said in zip(lesson.values(), turns[2].said[1:4], strict=True):
        assert said.endswith(f"? {fact} (noted by Researcher)")
    memory = MemoryStore(database, tenant_name)
    (handoff,) = memory.handoffs.list().handoffs
    assert (handoff.status, handoff.closed_by) == ("closed", "Executor")
    assert [step.status for step in handoff.plans[0].steps] == ["done", "ready", "blocked"]
    events = memory.timeline(f"demo-{turns[2].pid}").events
    assert [event.kind for event in events] == ["claimed", "completed", "closed", "episode"]


def test_the_demonstration_command_leaves_no_tenant_behind(qa, database):
    turns = [json.loads(line) for line in qa("handoff", "demo", "--json", check=True).stdout.splitlines()]
    assert "14 September" in turns[2]["said"][1]
    assert turns[0]["tenant"] not in database.tenant_names()


def test_export_and_load_carry_everything(company, memory, agent, database, clock, tmp_path):
    old = memory.remember("Atlas uses Express", about=["relayer"], key="framework")
    memory.remember("Atlas uses Hono 框架", key="framework", reason="speed")
    for source in ("chat", "mail"):
        agent("b", source=source).remember("Atlas uses Hono 框架")
    plan = memory.plans.create("Move", ["port", "test"])
    memory.plans.complete(plan.steps[0].id, "ported")
    memory.handoffs.create(to="b", goal="Finish", references=[old.id, plan.id])
    agent("b").handoffs.claim()
    memory.record_episode("handed over", references=[plan.id])

    def exported(name):
        stream = io.BytesIO()
        export_graph(database.tenant(name), stream)
        return stream.getvalue()

    def seen(store, name):
        views = [store.recall("relayer 框架", history=True), store.explain(old.id), store.memories(history=True)]
        return repr([*views, store.handoffs.list(), store.sessions(), store.timeline("s1")]).replace(name, "")

    name = f"{company.name}-copy"
    (tmp_path / "graph.jsonl").write_bytes(exported(company.name))
    load_file(database, tmp_path / "graph.jsonl", tenant=name)
    try:
        copy = MemoryStore(database, name, clock=clock)
        assert exported(name) == exported(company.name)
        assert seen(copy, name) == seen(memory, company.name)
        assert not copy.remember("Atlas uses Hono 框架").created
        assert len(copy.remember("Atlas uses Koa", key="framework").superseded) == 1
    finally:
        database.delete_tenant(name)
