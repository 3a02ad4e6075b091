"""Where `ask` meets memory: answers that only a memory has, and memories shown as what they are."""

from qa_engine.answer import Answer, Item
from qa_engine.graph.database import Tenant
from qa_engine.memory.search import View, holding_all
from qa_engine.memory.trace import Trace
from qa_engine.memory.views import present, read_memories
from qa_engine.naming import node_key, search_words

MOST_SHOWN = 50

# FalkorDB finds no rows if `all(word IN … WHERE m…)` stands in a WHERE, so the words are counted in a WITH.
_ABOUT = f"""MATCH (e:Entity {{_k: $entity}}) WITH e MATCH (e)<-[:ABOUT]-(m)
WITH m WHERE m._label = 'Memory' AND {View().condition}
WITH m, size([word IN $words WHERE m._text CONTAINS word]) AS held WHERE held = size($words)
RETURN m._id ORDER BY m.created DESC, m._id LIMIT 500"""


def remembered(tenant: Tenant, question: str, entity_ids: list[str], words: list[str]) -> Answer | None:
    """The current memories that are about every entity and hold every word, or None.

    A name alone, or one word alone, is not enough to call a memory the answer.
    """
    stems = list(dict.fromkeys(search_words(" ".join(words))))
    if len(stems) < (1 if entity_ids else 2):
        return None
    trace = Trace()
    if entity_ids:
        ids = [row[0] for row in trace.read(tenant, _ABOUT, {"entity": node_key(entity_ids[0]), "words": stems})]
    else:
        ids = holding_all(tenant, stems, 500, trace)
    items = []
    for memory in read_memories(tenant, ids, trace).values():
        about = {entity.id: entity for entity in memory.about}
        if about.keys() >= set(entity_ids) and set(search_words(f"{memory.text} {memory.key or ''}")) >= set(stems):
            path = memory.path()
            for entity_id in entity_ids:
                memory.add_subject(path, about[entity_id])
            items.append((memory.item(tenant, path), [about[entity_id].name for entity_id in entity_ids]))
    if not items:
        return None
    subjects = f" about {' and '.join(items[0][1])}" if entity_ids else ""
    answers = [item for item, _ in items]
    return Answer(
        question=question,
        status="answered",
        text=present(answers),
        reading=f"current memories{subjects} that mention {', '.join(f'“{word}”' for word in words)}",
        answers=answers[:MOST_SHOWN],
        total=len(answers),
        cypher=trace.cypher,
        parameters=trace.parameters,
    )


def describe_memories(tenant: Tenant, items: list[Item]) -> str:
    """Gives each Memory item its author and date, and returns the text that presents them; "" if there are none."""
    shown = [item for item in items if item.label == "Memory" and item.id]
    memories = read_memories(tenant, [str(item.id) for item in shown])
    for item in shown:
        if memory := memories.get(str(item.id)):
            item.details = memory.details(tenant) | (item.details or {})
    return present(shown) if shown else ""
