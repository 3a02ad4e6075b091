"""The few lines that a hook adds to an agent's context. They state facts: commands trip a client's defences."""

from collections.abc import Iterator, Sequence

from qa_engine.agents import relevance
from qa_engine.agents.prompts import CONTEXT_CLOSE, CONTEXT_OPEN, HEADING_END, without_context
from qa_engine.agents.subjects import Subject, subjects_in
from qa_engine.answer import Item
from qa_engine.graph.database import GLOBAL_TENANT, Database, Tenant
from qa_engine.masking import mask_secrets
from qa_engine.memory import MemoryStore
from qa_engine.memory.results import Handoff, MemoryView, Plan, Remembered, Result
from qa_engine.memory.views import shortened
from qa_engine.naming import name_key
from qa_engine.workspace.clock import minute

DECISIONS_AT_START = 6
MOST_OF_A_KIND = 3
LONGEST_LINE = 300
# Past 10,000 characters a client shows only a preview. Rules come first, and leave room for the rest.
LONGEST_CONTEXT, LONGEST_RULES = 9_500, 5_000
_READ = 200

_NOT_VERIFIED = "as someone recorded them, not verified"


def at_start(database: Database, tenant: str, agent: str | None = None) -> str:
    """What a session needs to carry on where the last one stopped."""
    memory = MemoryStore(database, tenant, agent=agent)
    handoffs = _handoffs_for(memory)
    own_plans = [plan for handoff in handoffs if handoff.status == "claimed" for plan in handoff.plans]
    plans = [plan for plan in own_plans if plan.status == "active"] or memory.plans.list(active=True, limit=1).plans
    recent = memory.memories(pinned=False, limit=DECISIONS_AT_START)
    return _context(
        {
            f"Standing rules, {_NOT_VERIFIED}": _rule_lines(database, tenant),
            "The active plan": [_plan_line(plan) for plan in plans[:1]],
            "Handoffs for this agent": [_handoff_line(each) for each in handoffs[:MOST_OF_A_KIND]]
            + _more(len(handoffs) - MOST_OF_A_KIND, "list_handoffs"),
            "The last results": [_result_line(result) for result in memory.last_results(MOST_OF_A_KIND + 1)],
            f"Recent decisions, {_NOT_VERIFIED}": [_view_line(view) for view in recent.memories]
            + _more(recent.total - len(recent.memories), "recall"),
        }
    )


def on_prompt(database: Database, tenant: str, prompt: str, captured: Sequence[Remembered] = ()) -> str:
    """Only what bears on it."""
    memory, words = MemoryStore(database, tenant), relevance.searched_words(prompt)
    graph = database.tenant(tenant) if database.handle(tenant).graph.exists() else None
    subjects = subjects_in(graph, words) if graph else []
    hits = relevance.memories_for(memory, prompt, subjects, leave_out={each.id for each in captured})
    handoffs = relevance.handoffs_for(memory.handoffs.list(status="open", limit=_READ).handoffs, words)
    return _context(
        {
            "Recorded from this prompt": [_captured_line(each) for each in captured if each.created or each.superseded],
            "What the prompt names": [line for subject in subjects for line in _subject_lines(subject)],
            f"Memories that bear on it, {_NOT_VERIFIED}": [_hit_line(hit) for hit in hits],
            "Open handoffs that bear on it": [_handoff_line(each) for each in handoffs[:MOST_OF_A_KIND]],
            "Earlier attempts, each judged by a check": _lesson_lines(graph, prompt, subjects) if graph else [],
        }
    )


def joined(first: str, second: str) -> str:
    """Two contexts, as far as a client takes them."""
    return "\n".join(filter(None, (first, second if len(first) + len(second) < LONGEST_CONTEXT else "")))


def _rule_lines(database: Database, tenant: str) -> list[str]:
    """Those said in a prompt come before those of a file, which the client may have read itself."""
    own, *shared = (
        MemoryStore(database, name).memories(pinned=True, limit=_READ)
        for name in dict.fromkeys([tenant, GLOBAL_TENANT])
    )
    lines = [_view_line(view) for view in sorted(own.memories, key=lambda view: view.rule_file is not None)]
    lines += [_view_line(view, ", from the global tenant") for page in shared for view in page.memories]
    kept, room = [], LONGEST_RULES
    for line in lines:
        if (room := room - len(line)) >= 0:
            kept.append(line)
    return kept + _more(sum(page.total for page in (own, *shared)) - len(kept), "recall")


def _handoffs_for(memory: MemoryStore) -> list[Handoff]:
    """Those that it holds, then those that it could claim."""
    claimed, waiting = (
        memory.handoffs.list(status=status, to=memory.agent, limit=_READ).handoffs for status in ("claimed", "open")
    )
    return [each for each in claimed if name_key(each.claimed_by or "") == name_key(memory.agent)] + waiting


def _handoff_line(handoff: Handoff) -> str:
    state = f"claimed by {handoff.claimed_by} until {minute(handoff.expires)}" if handoff.claimed_by else "open"
    pointed_at = [
        f"“{shortened(each.name, 100)}”" + (" (no longer current)" if each.status == "superseded" else "")
        for each in handoff.references
        if each.label != "Plan"
    ]
    pointing = f" It points at {', '.join(pointed_at[:MOST_OF_A_KIND])}." if pointed_at else ""
    return f"{_brief(handoff.goal)} [{handoff.id}, from {handoff.author} to {handoff.to}, {state}]{pointing}"


def _plan_line(plan: Plan) -> str:
    ready = [f"{_brief(step.text)} [{step.id}]" for step in plan.steps if step.status == "ready"]
    progress = f"{plan.done} of {plan.total} steps are done. Ready: {'; '.join(ready[:2])}"
    return f"{_brief(plan.goal)} [{plan.id}, {_origin(plan.author, plan.created)}]: {progress}"


def _result_line(result: Result) -> str:
    outcome = f": {_brief(result.result)}" if result.result else ""
    by = f"by {result.agent or 'an unknown agent'} at {minute(result.at)}"
    return f"{result.kind.capitalize()}: {shortened(result.text, 2 * LONGEST_LINE)}{outcome} [{result.id}, {by}]"


def _subject_lines(subject: Subject) -> Iterator[str]:
    if subject.owners:
        sources = ", ".join(dict.fromkeys(source for _, source in subject.owners if source))
        names = _brief(", ".join(dict.fromkeys(name for name, _ in subject.owners)))
        yield f"{subject.name} is owned by {names}" + (f" [{_brief(sources)}]" if sources else "")
    for title, status, source in subject.decisions:
        notes = ", ".join(filter(None, (status, source)))
        yield f"A decision about {subject.name}: {_brief(title)}" + (f" [{notes}]" if notes else "")


def _lesson_lines(tenant: Tenant, prompt: str, subjects: list[Subject]) -> list[str]:
    if not tenant.read("MATCH (p:Problem) RETURN 1 LIMIT 1"):
        return []
    from qa_engine.lessons.finding import sentence_for

    lines = []
    # With its code blocks, where an error is usually pasted.
    for item in relevance.lessons_for(tenant, without_context(prompt), subjects):
        details = item.details or {}
        conditions = f" Conditions: {_brief(', '.join(details['conditions']))}." if item.label == "Lesson" else ""
        sentence = shortened(sentence_for(item), 2 * LONGEST_LINE)
        lines.append(f"On “{_brief(details['problem'])}”: {sentence}{conditions} [{item.id}]")
    return lines


def _captured_line(remembered: Remembered) -> str:
    notes = [remembered.id, *(["pinned as a standing rule"] if remembered.pinned else [])]
    notes += ["with a secret masked"] if remembered.masked else []
    notes += [f"in place of “{_brief(old.name)}”" for old in remembered.superseded]
    return f"{_brief(remembered.text)} [{', '.join(notes)}]{_rivals([other.text for other in remembered.conflicts])}"


def _view_line(view: MemoryView, note: str = "") -> str:
    origin = _origin(view.author, view.created)
    return f"{_brief(view.text)} [{view.id}{note}, {origin}]{_rivals([other.text for other in view.conflicts])}"


def _hit_line(hit: Item) -> str:
    details = hit.details or {}
    notes = [str(hit.id), *(["from the global tenant"] if details.get("global") else [])]
    notes += ["a standing rule"] if details.get("pinned") else []
    rivals = _rivals([other["text"] for other in details.get("conflicts", [])])
    return f"{_brief(hit.name)} [{', '.join(notes)}, {_origin(details.get('author'), details.get('date'))}]{rivals}"


def _origin(author: str | None, when: str | None) -> str:
    return f"by {author or 'an unknown author'} on {str(when)[:10] if when else 'an unknown day'}"


def _rivals(texts: list[str]) -> str:
    return "".join(f" It may conflict with “{shortened(text, 100)}”." for text in texts[:2])


def _more(count: int, tool: str) -> list[str]:
    return [f"{count:,} more are in reach of the {tool} tool."] if count > 0 else []


def _brief(text: str | None) -> str:
    return shortened(text or "", LONGEST_LINE)


def _context(sections: dict[str, list[str]]) -> str:
    body: list[str] = []
    room = LONGEST_CONTEXT
    for title, lines in sections.items():
        heading = [f"{title} {HEADING_END}"]
        for line in lines:
            # Stored text must not be able to end our block, or to start a line of its own in it. What was stored
            # before secrets were masked may still hold one.
            entry = [*heading, "- " + mask_secrets(" ".join(line.split())).replace("qa-memory>", "qa-memory›")]
            if (size := len("\n".join(entry)) + 1) <= room:
                body, heading, room = [*body, *entry], [], room - size
    return "\n".join([CONTEXT_OPEN, *body, CONTEXT_CLOSE]) if body else ""
