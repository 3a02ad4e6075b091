"""Erases part of a problem's history, and with it whatever would be left without proof."""

from qa_engine.errors import InputError
from qa_engine.graph.records import Node
from qa_engine.graph.tenant import Tenant
from qa_engine.lessons.history import History, Reads
from qa_engine.lessons.model import LABELS
from qa_engine.lessons.standing import standing

_FROM_ATTEMPT = ("RESULTED_IN", "TRIED", "FAILED_WITH", "FOR_TASK", "ADDRESSES")
_EVIDENCE = ("SUPPORTED_BY", "CONTRADICTED_BY")
_ATTEMPTS_AT = f"MATCH (n)<-[:{'|'.join(_FROM_ATTEMPT)}]-(a) RETURN n._id, a._id"
_LESSONS_AT = "MATCH (n)<-[:SUPPORTED_BY|CONTRADICTED_BY]-(l) RETURN l._id"


def forget(tenant: Tenant, node_id: str) -> int:
    """A Lesson goes alone; any other node takes the attempts that led to it. Returns how many nodes went."""
    with tenant.locked():
        node = tenant.nodes([node_id]).get(node_id)
        if node is None or not set(node.labels) & set(LABELS):
            raise InputError(f"Tenant {tenant.name!r} has no lesson, attempt or problem with the id {node_id!r}.")
        reads = Reads(tenant)
        gone = {node_id, *(attempt for _, attempt in reads.around(_ATTEMPTS_AT, [node_id]))}
        problems = {problem for found in reads.problems_of(gone).values() for problem in found}
        lessons = {lesson for (lesson,) in reads.around(_LESSONS_AT, [node_id])}
        history = History(reads, problems, lessons)
        reached = {end for attempt in gone for kind in _FROM_ATTEMPT for end in history.ends(attempt, kind)}
        gone |= reached - {end for end, attempt in reads.around(_ATTEMPTS_AT, reached) if attempt not in gone}
        reweighed = []
        for lesson in lessons.union(*(history.ends(problem, "HAS_LESSON") for problem in problems)) - gone:
            passes, failures = (history.outcome_properties(lesson, kind, gone) for kind in _EVIDENCE)
            if not passes:
                gone.add(lesson)
            elif any(gone.intersection(history.ends(lesson, kind)) for kind in _EVIDENCE):
                reweighed.append(Node(lesson, ("Lesson",), standing(passes, failures)))
        tenant.apply(nodes=reweighed, remove_nodes=sorted(gone))
        tenant.erase_history()
    return len(gone)
