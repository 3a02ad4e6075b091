"""Three stateless agents, each in a process of its own, that share nothing but a tenant's name.

The Researcher is taught three facts, which are synthetic. The Planner and the Executor know only what they read.
"""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

import msgspec

from qa_engine.errors import QAError, UnknownTenantError
from qa_engine.graph.database import Database
from qa_engine.memory.store import MemoryStore

PROJECT = "Beacon"
LESSON = {
    "beacon.launch": "Beacon launches on 14 September.",
    "beacon.beta": "The Beacon beta has 250 customers.",
    "beacon.blocker": "The blocker for Beacon is the unfinished security review.",
}
SOURCE = "synthetic demonstration"


class Turn(msgspec.Struct):
    agent: str
    pid: int
    tenant: str
    said: list[str]


def researcher(memory: MemoryStore, taught: dict[str, str]) -> Iterator[str]:
    for key, fact in taught.items():
        yield f"Remembered as {memory.remember(fact, about=[PROJECT], key=key).id}: {fact}"
    memory.record_episode(f"Was briefed on {PROJECT}.")


def planner(memory: MemoryStore, _: dict[str, str]) -> Iterator[str]:
    known = memory.recall(f"what do we know about {PROJECT}?", include_global=False).answers
    if not known:
        raise QAError(f"the planner found nothing about {PROJECT} in memory")
    yield f"Recalled {len(known)} memories about {PROJECT}."
    plan = memory.plans.create(f"Launch {PROJECT}", ["Clear the blocker", "Tell the beta customers", "Launch"])
    yield f"Wrote {plan.id}: {' → '.join(step.text for step in plan.steps)}"
    references = [*(str(item.id) for item in known), plan.id]
    handoff = memory.handoffs.create(to="Executor", goal=f"Get {PROJECT} ready to launch", references=references)
    yield f"Opened {handoff.id} for the Executor, with {len(references)} references and no copied text."


def executor(memory: MemoryStore, _: dict[str, str]) -> Iterator[str]:
    handoff = memory.handoffs.claim()
    if handoff.id is None or not handoff.plans or (step := handoff.plans[0].next_step) is None:
        raise QAError("the executor found no handoff with a step to do")
    yield f"Claimed {handoff.id} from {handoff.author}: {handoff.goal}"
    facts = {ref.id: ref for ref in handoff.references}
    for question in ("When is the launch?", "How many customers are in the beta?", "What is the blocker?"):
        hits = memory.recall(question, include_global=False).answers
        fact = next((facts[hit.id] for hit in hits if hit.id in facts), None)
        yield f"{question} " + (f"{fact.name} (noted by {fact.author})" if fact else "The handoff does not say.")
    plan = memory.plans.complete(step.id, "Done in the demonstration.")
    result = f"Did step {step.position}, “{step.text}”." + (f" Next: “{n.text}”." if (n := plan.next_step) else "")
    memory.handoffs.close(handoff.id, result)
    yield f"Closed the handoff: {result}"
    episode = memory.record_episode(f"Took over “{handoff.goal}”. {result}", references=[handoff.id, step.id])
    yield f"Recorded {episode.id}."


AGENTS: dict[str, Callable[[MemoryStore, dict[str, str]], Iterator[str]]] = {
    "Researcher": researcher,
    "Planner": planner,
    "Executor": executor,
}


def run_demo(tenant: str | None = None, lesson: dict[str, str] | None = None) -> Iterator[Turn]:
    """Each agent's turn, as its process ends. With no tenant given, a temporary one is made and deleted."""
    name = tenant or f"handoff-demo-{os.urandom(4).hex()}"
    database = Database()
    database.tenant(name, create=True)
    try:
        for agent in AGENTS:
            taught = (lesson or LESSON) if agent == "Researcher" else {}
            command = [sys.executable, "-P", "-m", __name__, agent, name]
            done = subprocess.run(command, input=msgspec.json.encode(taught), capture_output=True, check=False)
            if done.returncode:
                raise QAError(f"the {agent} failed: {done.stderr.decode(errors='replace').strip()[-500:]}")
            yield msgspec.json.decode(done.stdout, type=Turn)
    finally:
        if tenant is None:
            with suppress(UnknownTenantError):
                database.delete_tenant(name)


def _take_turn(agent: str, tenant: str) -> None:
    memory = MemoryStore(Database(), tenant, agent=agent, session=f"demo-{os.getpid()}", source=SOURCE)
    try:
        said = list(AGENTS[agent](memory, msgspec.json.decode(sys.stdin.buffer.read())))
    except QAError as error:
        sys.exit(str(error))
    sys.stdout.buffer.write(msgspec.json.encode(Turn(agent, os.getpid(), tenant, said)))


if __name__ == "__main__":
    _take_turn(*sys.argv[1:])
