"""What an answer without facts says of its quotes."""

import re

from qa_engine.answer import Answer
from qa_engine.answering.suggestions import keeps_most
from qa_engine.graph.fulltext.indexing import HEADING_MARK
from qa_engine.search.intents import Part
from qa_engine.wording.english import listed

_MOST_HEADINGS = 8
_HOW_TO = re.compile(r"\bhow (?:to|(?:do|can|should|would) (?:i|we|you))\b", re.IGNORECASE)
_NO_SUCH_NAME = re.compile(r"The graph holds (?:nothing|no [^“]+) named “.*?”\.")


def say_part(answer: Answer, part: Part, headings: list[str]) -> None:
    """A part of a page was asked for and found. That much was understood, whatever the grammar made of the question."""
    titles = listed([f"“{quote.title}”" for quote in answer.quotes])
    answer.status, answer.cause, answer.unresolved, answer.suggestions = "no_evidence", "none_fits", [], []
    answer.reading = f"the {'text' if part == 'opening' else part} of {titles}"
    answer.text = f"No recorded fact says that. {_here(answer)}, word for word from {titles}."
    if answer.quotes[0].match == "loose":
        answer.text += f" It has no section on its {part}: this is the nearest."
    elif not answer.quotes[1:] and (others := [each for each in headings if each != answer.quotes[0].heading]):
        more = listed([f"“{heading.rpartition(HEADING_MARK)[2]}”" for heading in others[:_MOST_HEADINGS]])
        answer.text += f" It goes on under {more}."


def say_no_record(answer: Answer, record: str) -> None:
    if answer.cause == "not_understood" or (answer.cause == "unknown_name" and not answer.suggestions):
        answer.status, answer.cause, answer.unresolved = "no_evidence", "unknown_name", [record]
        answer.reading = f"the text of the decision record “{record}”"
        answer.text = f"The graph holds no decision record “{record}”."


def say_found(answer: Answer, question: str, absent: list[str], corrections: dict[str, str]) -> None:
    if not answer.quotes:
        return
    is_close = any(quote.match == "close" for quote in answer.quotes)
    sentences = [_without_facts(answer, question, absent)]
    sentences += [f"I searched for “{meant}” in place of “{typed}”." for typed, meant in corrections.items()]
    # Beside a question that was understood, a loose match needs no introduction: the quote says what it is.
    if is_close or answer.cause not in ("none_fits", "ambiguous"):
        if absent and not is_close and answer.cause == "unknown_name":
            sentences.append(f"No text has {listed([f'“{word}”' for word in absent[:3]], 'or')}.")
        subject = (
            "The passages quoted may help, but are" if answer.quotes[1:] else "The passage quoted may help, but is"
        )
        sentences.append(f"{subject} not an answer.")
    answer.text = " ".join(sentences)
    if answer.status == "not_understood":
        answer.suggestions = [each for each in answer.suggestions if keeps_most(question, each)]


def _here(answer: Answer) -> str:
    return "Here are passages to read" if answer.quotes[1:] else "Here is a passage to read"


def _without_facts(answer: Answer, question: str, absent: list[str]) -> str:
    if answer.status == "not_understood":
        # At which word the grammar stopped is no help to someone who wants instructions.
        return "How to do something is not among the recorded facts." if _HOW_TO.search(question) else answer.text
    names = " ".join(answer.unresolved)
    if names and not answer.suggestions and not any(word in names for word in absent):
        # To say only that no node has such a name would deny what the text plainly holds.
        quoted = listed([f"“{name}”" for name in answer.unresolved], "or")
        return _NO_SUCH_NAME.sub(lambda _: f"No recorded fact about {quoted} answers that.", answer.text, count=1)
    return answer.text
