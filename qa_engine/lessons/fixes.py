"""Answers "how did we fix X?" with the lessons of X. The grammar reads no "how" that asks for a means."""

import re

from msgspec.structs import replace

from qa_engine.answer import Answer
from qa_engine.graph.tenant import Tenant
from qa_engine.lessons.environment import system_facts
from qa_engine.lessons.finding import find, text_of
from qa_engine.search.ranking import rank
from qa_engine.workspace.base import keys_of
from qa_engine.workspace.clock import utc_now

MOST_READ = 100

_LESSONS = """MATCH (n:Entity) WHERE n._k IN $keys WITH n MATCH (n)-[:HAS_LESSON]->(lesson)
WITH DISTINCT lesson MATCH (lesson)<-[:HAS_LESSON]-(p) WITH p, lesson WHERE p._label = 'Problem'
RETURN p._id, lesson._id"""
_FIX = r"(?:fix(?:ed)?|solved?|resolved?|(?:get|got|work|worked) (?:around|past)|dealt? with)"
_LAST_TIME = r"(?: (?:last time|before|in the end))?\W*"
_QUESTIONS = (
    rf"how(?:'d| did| do| have| can| should) (?:we|i|you|they) {_FIX} (.+?){_LAST_TIME}",
    rf"how (?:was|were|is|are|did) (.+?) (?:get )?{_FIX}{_LAST_TIME}",
    rf"what(?:'s| is| was) (?:the|our) (?:fix|solution|workaround) (?:for|to) (.+?){_LAST_TIME}",
)


def how_it_was_fixed(tenant: Tenant, question: str, page: slice) -> Answer | None:
    """As for "what fixed X?", every word of X must be in one problem or task."""
    said = " ".join(question.replace("’", "'").split())
    asked = next(filter(None, (re.fullmatch(form, said, re.IGNORECASE) for form in _QUESTIONS)), None)
    if asked is None:
        return None
    named = {hit.id for hit in rank(tenant, tenant.info().schema, asked[1], ["Problem", "Task"], require_all=True)}
    problems = {lesson: problem for problem, lesson in tenant.read(_LESSONS, {"keys": keys_of(named)})}
    if not problems:
        return None
    also = set(problems.values())
    found = find(tenant, asked[1], limit=MOST_READ, asker=lambda _: system_facts(), now=utc_now(), also=also)
    items = [item for item in found.answers if item.id in problems]
    reading = f"the lessons of the problems that mention “{asked[1]}”"
    answer = replace(
        found, question=question, text=text_of(items), reading=reading, answers=items[page], total=len(items)
    )
    return answer if items else None
