"""What bears on a prompt. Nobody has asked for it, so far more must speak for a memory than in a search."""

import re
from collections.abc import Collection, Sequence

from qa_engine.agents.prompts import own_words
from qa_engine.agents.subjects import Subject
from qa_engine.answer import Item
from qa_engine.graph.database import Tenant
from qa_engine.graph.fulltext.words import WEAK_TOKENS, Term, terms_of, tokens_of
from qa_engine.memory import MemoryStore
from qa_engine.memory.conflicts import Claim
from qa_engine.memory.results import Handoff
from qa_engine.memory.vocabulary import RELATED, is_chore, is_common, is_tool, widen
from qa_engine.workspace.clock import utc_now

MOST_TOLD = 4
_SEARCHED_LENGTH = 2_000
_CANDIDATES = 12
# What speaks for a memory, for each word of the prompt that it has: as a name, as its subject, elsewhere, as a word of
# everyday chores, or only in other words.
_NAME, _SUBJECT, _WORD, _CHORE, _ALIKE, _RELATED = 2.0, 1.3, 1.0, 0.5, 0.6, 0.3
_ENOUGH = 1.3
# The longer a prompt, the more words it shares by chance.
_MORE_FOR_A_WORD, _USUAL_WORDS = 0.1, 6
# So do many memories, among which one word of a subject is no longer enough.
_FEW_MEMORIES, _AMONG_MANY = 12, 1.05
_NAMES = re.compile(r"(?<=[\w,] )\w*[A-Z]\w*|\w+_\w+")


def searched_words(prompt: str) -> str:
    return " ".join(own_words(prompt).split())[:_SEARCHED_LENGTH]


def memories_for(
    memory: MemoryStore, prompt: str, subjects: Sequence[Subject] = (), leave_out: Collection[str] = ()
) -> list[Item]:
    """Those about what the prompt names come first."""
    words = searched_words(prompt)
    terms = telling_terms(words)
    hits = memory.nearest(words, _CANDIDATES) if terms else []
    about = {memory_id for subject in subjects for memory_id in subject.memories}
    hits += [hit for subject in subjects for hit in memory.nearest(" ".join(subject.names), _CANDIDATES)]
    weighed = {}
    for hit in (hit for hit in hits if hit.id not in leave_out):
        is_about = hit.id in about or any(subject.is_named_in(hit.name or "") for subject in subjects)
        weighed[hit.id] = weight_of(terms, _searched(hit)) + _AMONG_MANY * is_about, hit
    best = sorted((each for each in weighed.values() if each[0] >= 1), key=lambda each: -each[0])[:MOST_TOLD]
    needed = _AMONG_MANY if best and memory.memories(limit=1).total > _FEW_MEMORIES else 1
    return [hit for weight, hit in best if weight >= needed]


def handoffs_for(handoffs: list[Handoff], words: str) -> list[Handoff]:
    if re.search(r"(?i)\bhand[ -]?(?:off|over)s?\b", words):
        return handoffs
    terms = telling_terms(words)
    return [each for each in handoffs if weight_of(terms, each.goal or "") >= 1]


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
    terms, problems = telling_terms(searched_words(text)), set()
    for item, details in ((item, item.details or {}) for item in items):
        said = f"{details['problem']}, {item.name}"
        is_named = any(subject.is_named_in(said) for subject in subjects)
        is_changed = not changing.isdisjoint(node.id for node in item.evidence.nodes)
        if details.get("same_error") or is_named or is_changed or weight_of(terms, said) >= 1:
            problems.add(details["problem"])
    return [item for item in items if (item.details or {})["problem"] in problems][:MOST_TOLD]


def telling_terms(words: str) -> list[Term]:
    terms = terms_of(words)
    widen(terms)
    return [x for x in terms if x.token not in WEAK_TOKENS and not is_common(x.token) and not x.token.isdigit()]


def weight_of(terms: list[Term], text: str) -> float:
    """1 or more where the text bears on the terms. Each of its words counts for one of them at most."""
    tokens = set(tokens_of(text))
    names = {token for name in _NAMES.findall(text) for token in tokens_of(name)[-1:]}
    claim = Claim.of(text)
    subject = {*[word for word in claim.words if not is_common(word)][:2], *claim.purpose}
    shared = {each.token for term in terms for each in (term, *term.parts)} & tokens
    weight = 0.0
    for token in (token for token in shared if not is_common(token) and token not in WEAK_TOKENS):
        is_name = is_tool(token) or token in names
        weight += _CHORE if is_chore(token) else _NAME if is_name else _SUBJECT if token in subject else _WORD
    tokens -= shared
    for term in (term for term in terms if term.token not in shared):
        share, token = max(((share, x) for x, share in term.forms.items() if x in tokens), default=(0.0, ""))
        if share and not is_common(token):
            weight += _ALIKE if share > RELATED and not is_chore(term.token) else _RELATED
            tokens.discard(token)
    return weight / (_ENOUGH + _MORE_FOR_A_WORD * max(len(terms) - _USUAL_WORDS, 0))


def _searched(hit: Item) -> str:
    subjects = (node.name for node in hit.evidence.nodes if node.label not in ("Memory", "Session", "Agent"))
    return ", ".join([hit.name or "", *subjects])
