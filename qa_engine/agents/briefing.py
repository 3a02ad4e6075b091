"""The few lines that a hook adds to an agent's context. They state facts: commands trip a client's defences."""

from collections.abc import Sequence

from qa_engine.agents.decisions import CONTEXT_CLOSE, CONTEXT_OPEN, own_words
from qa_engine.answer import Item
from qa_engine.errors import UnknownTenantError
from qa_engine.graph.database import Database
from qa_engine.memory import MemoryStore
from qa_engine.memory.results import Handoff, Remembered
from qa_engine.memory.terms import WEAK_STEMS, terms_of
from qa_engine.naming import name_key
from qa_engine.workspace.clock import utc_now

MEMORIES_AT_START = 8
MOST_OF_A_KIND = 4
LONGEST_LINE = 300
_SEARCHED_LENGTH = 2_000
_HANDOFFS_READ = 30

_MEMORIES = "Current memories (what someone recorded, not verified facts):"


def at_start(database: Database, tenant: str) -> str:
    """With no prompt to go by, the newest memories stand for the relevant ones."""
    memory = MemoryStore(database, tenant)
    page = memory.memories(limit=MEMORIES_AT_START)
    lines = [_memory_line(view.text, view.id, view.author, view.created) for view in page.memories]
    if page.total > len(lines):
        lines.append(f"{page.total - len(lines):,} older ones are in reach of the recall tool.")
    return _context({_MEMORIES: lines, "Open handoffs:": _handoff_lines(_open_handoffs(memory))})


def on_prompt(database: Database, tenant: str, agent: str | None, prompt: str, captured: Sequence[Remembered]) -> str:
    memory = MemoryStore(database, tenant)
    words = " ".join(own_words(prompt).split())[:_SEARCHED_LENGTH]
    just_stored = {remembered.id for remembered in captured}
    hits = memory.recall(words, limit=MOST_OF_A_KIND + len(captured)).answers if _has_subject(words) else []
    return _context(
        {
            "Recorded from this prompt:": [_captured_line(each) for each in captured if each.created],
            _MEMORIES: [_recalled_line(hit) for hit in hits if hit.id not in just_stored][:MOST_OF_A_KIND],
            "Open handoffs:": _handoff_lines(
                [each for each in _open_handoffs(memory) if _concerns(each, agent, words)]
            ),
            "Earlier attempts at similar problems, each judged by a check:": _lesson_lines(database, tenant, prompt),
        }
    )


def _has_subject(words: str) -> bool:
    """Recall would search for "ok, go on" if asked to, but nobody has asked."""
    return any(term.tokens[0] not in WEAK_STEMS for term in terms_of(words))


def _open_handoffs(memory: MemoryStore) -> list[Handoff]:
    return memory.handoffs.list(status="open", limit=_HANDOFFS_READ).handoffs


def _concerns(handoff: Handoff, agent: str | None, words: str) -> bool:
    """The session's start listed them all, so a prompt gets those for this agent, and those that it touches on."""
    about = " ".join(["handoff", handoff.goal or "", handoff.to or "", *(each.name for each in handoff.references)])
    shared = {term.tokens for term in terms_of(about) if not term.weak} & {term.tokens for term in terms_of(words)}
    return bool(shared) or (agent is not None and name_key(agent) == name_key(handoff.to or ""))


def _handoff_lines(handoffs: list[Handoff]) -> list[str]:
    lines = [f"{_brief(each.goal)} [{each.id}, from {each.author} to {each.to}]" for each in handoffs[:MOST_OF_A_KIND]]
    return lines + (["There are more, which the handoff tools list."] if len(handoffs) > len(lines) else [])


def _lesson_lines(database: Database, name: str, prompt: str) -> list[str]:
    try:
        tenant = database.tenant(name)
    except UnknownTenantError:
        return []
    if not tenant.read("MATCH (p:Problem) RETURN 1 LIMIT 1"):
        return []
    from qa_engine.lessons.environment import system_facts
    from qa_engine.lessons.finding import find, sentence_for

    # The whole prompt, as an error is usually pasted in a code block. Asking tools for their versions takes too long.
    words = (
        prompt.partition(CONTEXT_OPEN)[0] + prompt.rpartition(CONTEXT_CLOSE)[2] if CONTEXT_OPEN in prompt else prompt
    )
    answer = find(tenant, words, limit=MOST_OF_A_KIND, asker=lambda _: system_facts(), now=utc_now(), strict=True)
    lines = []
    for item in answer.answers:
        details = item.details or {}
        conditions = f" Conditions: {_brief(', '.join(details['conditions']))}." if item.label == "Lesson" else ""
        lines.append(f"On “{_brief(details['problem'])}”: {_brief(sentence_for(item), 2)}{conditions} [{item.id}]")
    return lines


def _captured_line(remembered: Remembered) -> str:
    replaced = "".join(f", in place of “{_brief(old.name)}”" for old in remembered.superseded)
    return f"{_brief(remembered.text)} [{remembered.id}{replaced}]"


def _recalled_line(hit: Item) -> str:
    details = hit.details or {}
    shared = ", from the global tenant" if details.get("global") else ""
    return _memory_line(hit.name, f"{hit.id}{shared}", details.get("author"), details.get("date"))


def _memory_line(text: str | None, memory_id: str, author: str | None, when: str | None) -> str:
    return f"{_brief(text)} [{memory_id}, by {author or 'an unknown author'} on {str(when or 'an unknown day')[:10]}]"


def _brief(text: str | None, lines: int = 1) -> str:
    text = text or ""
    return text if len(text) <= lines * LONGEST_LINE else text[: lines * LONGEST_LINE - 1] + "…"


def _context(sections: dict[str, list[str]]) -> str:
    # Stored text must not be able to end our block, or to start a line of its own in it.
    body = [
        "\n".join([title, *("- " + " ".join(line.split()).replace("qa-memory>", "qa-memory›") for line in lines)])
        for title, lines in sections.items()
        if lines
    ]
    return "\n".join([CONTEXT_OPEN, *body, CONTEXT_CLOSE]) if body else ""
