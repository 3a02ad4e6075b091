"""What bears on a prompt. Nobody has asked for it, so far more must speak for a memory than in a search.

A linear model weighs that. After a change to its signs, run `python -m benchmark.fit_hook`.
"""

import math
import re
from collections.abc import Collection, Sequence

from qa_engine.agents.choices import choice_in
from qa_engine.agents.prompts import own_words
from qa_engine.agents.subjects import Subject
from qa_engine.answer import Item
from qa_engine.graph.database import Tenant
from qa_engine.memory import MemoryStore
from qa_engine.memory.likeness import Likeness, is_telling, read
from qa_engine.memory.meaning import MOST_COMPARED
from qa_engine.memory.results import Handoff
from qa_engine.memory.vocabulary import is_chore
from qa_engine.odds import Signs, odds
from qa_engine.workspace.clock import utc_now

MOST_TOLD = 4
_SEARCHED_LENGTH = 2_000
_CANDIDATES = 12
_OPENING_WORDS = 40
# The sessions that the model is fitted to hold so many memories. Among more, a likeness is more often chance.
_FEW_MEMORIES, _CROWDING = 6, 0.65


def searched_words(prompt: str) -> str:
    return " ".join(own_words(prompt).split())[:_SEARCHED_LENGTH]


def memories_for(
    memory: MemoryStore, prompt: str, subjects: Sequence[Subject] = (), leave_out: Collection[str] = ()
) -> list[Item]:
    """Those about what the prompt names come first. `leave_out` are those that it has just stated."""
    words = searched_words(prompt)
    names = [" ".join(subject.names) for subject in subjects]
    hits = {x.id: x for sought in (words, *names) for x in memory.nearest(sought, _CANDIDATES) if x.id not in leave_out}
    if not hits:
        return []
    about = {memory_id for subject in subjects for memory_id in subject.memories}
    stored = min(memory.memories(limit=1).total, MOST_COMPARED)
    weighed = odds_for(words, [_searched(hit) for hit in hits.values()], among=stored, states=bool(leave_out))
    ranked = [
        (hit.id in about or any(subject.is_named_in(hit.name or "") for subject in subjects), weight, hit)
        for hit, weight in zip(hits.values(), weighed, strict=True)
    ]
    ranked.sort(key=lambda each: each[:2], reverse=True)
    return [hit for is_about, weight, hit in ranked if is_about or weight > 0][:MOST_TOLD]


def handoffs_for(handoffs: list[Handoff], words: str) -> list[Handoff]:
    if re.search(r"(?i)\bhand[ -]?(?:off|over)s?\b", words):
        return handoffs
    weighed = odds_for(words, [each.goal or "" for each in handoffs])
    return [each for each, weight in zip(handoffs, weighed, strict=True) if weight > 0]


def lessons_for(tenant: Tenant, text: str, subjects: Sequence[Subject]) -> list[Item]:
    """Those of the same error, those whose change touched a path that is named, and those that share enough."""
    from qa_engine.lessons.environment import system_facts
    from qa_engine.lessons.finding import find, problems_changing

    changing = problems_changing(tenant, [subject.path for subject in subjects if subject.path])
    sought = " ".join([*(subject.name for subject in subjects), text])
    # Asking tools for their versions would take too long.
    items = find(
        tenant, sought, limit=_CANDIDATES, asker=lambda _: system_facts(), now=utc_now(), also=changing
    ).answers
    texts = [f"{(item.details or {})['problem']}, {item.name}" for item in items]
    problems = set()
    for item, said, weight in zip(items, texts, odds_for(searched_words(text), texts), strict=True):
        details = item.details or {}
        is_named = any(subject.is_named_in(said) for subject in subjects)
        is_changed = not changing.isdisjoint(node.id for node in item.evidence.nodes)
        if details.get("same_error") or is_named or is_changed or weight > 0:
            problems.add(details["problem"])
    return [item for item in items if (item.details or {})["problem"] in problems][:MOST_TOLD]


def odds_for(words: str, texts: Sequence[str], among: int = 0, states: bool = False) -> list[float]:
    """Above 0 where a text bears on the words."""
    if not texts:
        return []
    crowding = _CROWDING * math.log(max(among, len(texts), _FEW_MEMORIES) / _FEW_MEMORIES)
    substance = odds("substance", words_of_prompt(words))
    return [odds("telling", signs) - crowding for signs in signs_for(words, texts, substance, states)]


def words_of_prompt(prompt: str) -> Signs:
    """By these, a request for new work is told from "show me the diff", whatever is remembered."""
    words = re.findall(r"[a-z']+|\?", prompt.lower())[:_OPENING_WORDS]
    return dict.fromkeys([*words, f"^ {''.join(words[:1])}", f"[over {min(len(words), 21) // 3 * 3} words]"], 1.0)


def signs_for(words: str, texts: Sequence[str], substance: float, states: bool) -> list[Signs]:
    """`states` says that the prompt lays something down, and so is like other memories that it has no need of."""
    likeness, own = Likeness(words, texts), set(filter(is_telling, read(words).tokens))
    special = {token for token in own if not is_chore(token)}
    # Substance only excuses a memory from suspicion: much new work has no memory that bears on it.
    common = {"states": states, "substance": min(substance, 0.0), "only chores": not special}
    return [
        likeness.signs(text) | common | {"names its pick": any(map(str.isalpha, special & choice_in(text).picked))}
        for text in texts
    ]


def _searched(hit: Item) -> str:
    subjects = (node.name for node in hit.evidence.nodes if node.label not in ("Memory", "Session", "Agent"))
    return ", ".join([hit.name or "", *subjects])
