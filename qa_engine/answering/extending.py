"""Where repositories and memory add to an answer. The planner and the compiler know of neither."""

from qa_engine.answer import Answer
from qa_engine.answering import notes
from qa_engine.answering.choosing import Outcome
from qa_engine.answering.setting import Setting
from qa_engine.graph.server.cypher import identifier
from qa_engine.graph.tenant import Tenant
from qa_engine.planner.planner import Plan


def extend(setting: Setting, plan: Plan, outcome: Outcome, answer: Answer) -> list[str]:
    """It may reword the answer's text and add to its items. It returns the sentences that close the text."""
    links, result, statements, items = setting.links, outcome.result, outcome.statements, answer.answers
    if plan.paths:
        answer.text = notes.by_rule(answer.text, plan, outcome)
    if any(node.label in links.schema.builtin_labels for item in items for node in item.evidence.nodes):
        from qa_engine.memory.describing import described

        answer.text = described(setting.tenant, items, answer.text, result.total)
    if not links.schema.has_repositories:
        return []
    from qa_engine.repositories import wording

    revisions = wording.completed(items, outcome.head, statements)
    answer.text, answer.imported_at = wording.text_of(result, items, links) or answer.text, revisions or None
    return [
        *wording.notes_on(result, items, statements, links, setting.today),
        *wording.freshness(revisions, outcome.head, statements),
    ]


def with_memories(setting: Setting, plan: Plan, answer: Answer, page: slice) -> Answer:
    """A memory may say what the graph's own facts do not."""
    if answer.status not in ("no_evidence", "not_understood") or not setting.info.schema.has_memory:
        return answer
    if not setting.tenant.kept(_has_notes):
        return answer
    from qa_engine.memory.asking import with_memories as beside

    return beside(setting.tenant, answer, plan.lattice.question, plan.readings, page)


def _has_notes(tenant: Tenant) -> bool:
    """Whether any node of a built-in label has words to search. Most tenants are spared the import of all that."""
    schema = tenant.info().schema
    labels = sorted(label for label in schema.builtin_labels if schema.labels[label].search)
    return bool(tenant.read(" UNION ".join(f"MATCH (:{identifier(x)}) RETURN 1 AS one LIMIT 1" for x in labels)))
