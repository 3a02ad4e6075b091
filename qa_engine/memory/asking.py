"""What memory adds to a question that the graph's facts do not answer.

Nothing parses a memory, so it is always shown word for word, as someone's note. It is the answer only where it plainly
states what was asked. Otherwise what `recall` finds is shown beside the answer, whose status stays as it is.
"""

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby

from qa_engine.answer import Answer, Item
from qa_engine.english import english
from qa_engine.forms import Head, Hop, Nodes, Summary, Test, Unknown, conjuncts
from qa_engine.graph.database import Tenant
from qa_engine.graph.fulltext.words import STOP_WORDS, tokens_of
from qa_engine.lessons.fixes import how_it_was_fixed
from qa_engine.memory.conflicts import Claim
from qa_engine.memory.lineage import Lineage
from qa_engine.memory.recalling import Sought, search
from qa_engine.memory.views import View, present, read_memories
from qa_engine.memory.vocabulary import NUMBERS, REASONS, TIMES
from qa_engine.naming import words_of
from qa_engine.search.encoder import FOR_MEMORIES, EncoderError, encoder
from qa_engine.search.ranking import rank
from qa_engine.workspace.trace import Trace

MOST_BESIDE = 5
MOST_READ = 500
# With this much of the question in a memory, to say that the graph has nothing on it would mislead.
_BEARS_ON_IT = 0.5

_TURNED_DOWN = frozenset(tokens_of("rejected declined proposed suggested considered dropped scrapped abandoned"))
_OF_RECALL = ("created", "status", "tenant", "via", "matched", "coverage", "score")
_OPEN_QUESTIONS = ("who", "whom", "whose", "what", "whats", "which", "when", "where", "why", "how")
# A word that asks for a kind of answer, and what a memory that gives one holds in its place, if not a figure.
_KINDS = {"when": TIMES, "date": TIMES, "many": NUMBERS, "much": NUMBERS, "why": REASONS}


def with_memories(tenant: Tenant, answer: Answer, question: str, readings: Sequence[Head], page: slice) -> Answer:
    """`readings` are those that the grammar has for the question, best first."""
    if fixed := how_it_was_fixed(tenant, question, page):
        return fixed
    trace = Trace()
    subject = next(filter(None, map(_open_subject, readings[:1])), None)
    if items := _naming(tenant, subject, trace) if subject else _stating(tenant, question, trace):
        return Answer(
            question=question,
            status="answered",
            text=present(items),
            reading=f"current memories that mention “{subject}”" if subject else "current memories with all its words",
            answers=items[page],
            total=len(items),
            cypher=trace.cypher,
            parameters=trace.parameters,
        )
    try:
        model = encoder(FOR_MEMORIES)
    except EncoderError:  # The search for quotes has said so.
        model = None
    if items := search([tenant], Sought(question, View(), MOST_BESIDE, date.today(), model), trace)[0]:
        answer.memories, answer.text = items, _text_beside(answer, items)
        for item in items:
            item.details = {name: value for name, value in (item.details or {}).items() if name not in _OF_RECALL}
    return answer


def _text_beside(answer: Answer, items: list[Item]) -> str:
    is_named = any(_holds(item.name or "", name) for item in items for name in answer.unresolved)
    if not is_named and (items[0].details or {})["coverage"] < _BEARS_ON_IT:
        return f"{answer.text} {present(items)}"
    quoted = " The passages are to read, and not an answer." if answer.quotes else ""
    return f"{present(items)} The graph's own facts do not answer that.{quoted}"


def _open_subject(head: Head) -> str | None:
    """The name in "what did we learn about X?" or "tell me about X", where it is no node's."""
    if isinstance(head, Summary) and isinstance(head.of, Unknown):
        return head.of.text
    if isinstance(head, Nodes) and head.of.labels == {"Memory"}:
        match [part for part in conjuncts(head.of) if not (isinstance(part, Test) and part.operator == "current")]:
            case [Hop(link=link, target=Unknown(text=name))] if link.steps[0].type == "ABOUT":
                return name
    return None


def _naming(tenant: Tenant, name: str, trace: Trace) -> list[Item]:
    memories = read_memories(tenant, _holding_all(tenant, name, trace), trace).values()
    return [memory.item(tenant, memory.path()) for memory in memories if _holds(memory.searched, name)]


def _stating(tenant: Tenant, question: str, trace: Trace) -> list[Item]:
    """Those that have every word of an open question, and the kind of thing that it asks for."""
    words = words_of(question)
    if not words or words[0] not in _OPEN_QUESTIONS or _is_negated(question):
        return []
    kinds = [word for word in words if word in _KINDS]
    told = " ".join(word for word in question.split() if "".join(words_of(word)) not in kinds)
    tokens = tokens_of(told)
    memories = read_memories(tenant, _holding_all(tenant, told, trace), trace) if len(tokens) > 1 else {}
    links = Lineage(tenant, memories, trace, whole=True).links.values() if "why" in kinds else ()
    reasons = {link.new.id: link for link in links if link.reason}
    items = []
    for memory in memories.values():
        link, path = reasons.get(memory.id), memory.path()
        has_words = set(tokens) <= set(tokens_of(memory.searched))
        if (
            has_words
            and (link or _tells(memory.text, tokens, kinds))
            and _keeps_roles(question, memory.text, bool(kinds))
        ):
            if link:
                path.link(link)
            items.append(memory.item(tenant, path, **({"reason": link.reason} if link else {})))
    return items


def _holding_all(tenant: Tenant, words: str, trace: Trace) -> list[str]:
    """The newest first."""
    hits = rank(
        trace.of(tenant),
        tenant.info().schema,
        words,
        ["Memory"],
        limit=MOST_READ,
        require_all=True,
        where=View().condition,
        columns=["coalesce(n.created, '')"],
    )
    return [hit.id for hit in sorted(hits, key=lambda hit: str(hit.values), reverse=True)]


def _is_negated(question: str) -> bool:
    return "n't" in question.replace("’", "'") or not english().negations.isdisjoint(words_of(question))


def _gives(kind: str, text: str) -> bool:
    words = words_of(text)
    has_figure = kind != "why" and any(word[0].isdigit() for word in words)
    return has_figure or not _KINDS[kind].isdisjoint([*words, *tokens_of(text)])


def _tells(text: str, tokens: list[str], kinds: list[str]) -> bool:
    """It has what is asked for, or at least more than the question: "We rejected X because …" does not say who did."""
    if kinds:
        return all(_gives(kind, text) for kind in kinds)
    if Claim.of(text).denied or _TURNED_DOWN.intersection(tokens_of(text)).difference(tokens):
        return False  # It says what is not used, or what only might have been.
    return not set(tokens_of(re.split(r"(?i)\b(?:because|since)\b", text)[0])) <= set(tokens)


def _keeps_roles(question: str, text: str, any_order: bool) -> bool:
    """ "Bob reports to Ada" does not say whom Ada reports to, and "Grace Kim met Bo Lim" is not of Grace Lim."""
    first, *rest = question.split()
    runs = (list(run) for is_name, run in groupby(rest, key=str.istitle) if is_name)
    if not all(_holds(text, " ".join(run)) for run in runs if run[1:]):
        return False
    # In "what port does it use?", the noun is out of its place.
    is_fronted = first.lower() in ("what", "which") and not STOP_WORDS.isdisjoint(word.lower() for word in rest[1:3])
    said = tokens_of(text)
    places = [said.index(x) for x in tokens_of(" ".join(rest[1:] if is_fronted else rest)) if x in said]
    return any_order or places == sorted(places)


def _holds(text: str, phrase: str) -> bool:
    return f" {' '.join(tokens_of(phrase))} " in f" {' '.join(tokens_of(text))} "
