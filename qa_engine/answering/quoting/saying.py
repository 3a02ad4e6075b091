"""What an answer without facts says of its quotes."""

from qa_engine.answer import Answer
from qa_engine.answering.suggestions import keeps_most
from qa_engine.search.intents import Part
from qa_engine.wording.english import listed


def say_part(answer: Answer, part: Part) -> None:
    """A part of a page was asked for and found. That much was understood, whatever the grammar made of the question."""
    titles = listed([f"“{quote.title}”" for quote in answer.quotes])
    answer.status, answer.cause, answer.unresolved, answer.suggestions = "no_evidence", "none_fits", [], []
    answer.reading = f"the {'text' if part == 'opening' else part} of {titles}"
    passages = "these passages are" if answer.quotes[1:] else "this passage is"
    answer.text = f"That is not recorded as a fact, so {passages} to read, word for word from {titles}."
    if answer.quotes[0].match == "loose":
        answer.text += f" It has no section on its {part}: this is the nearest."


def say_found(answer: Answer, question: str, absent: list[str], corrections: dict[str, str]) -> None:
    these, they = ("These passages", "They are") if answer.quotes[1:] else ("This passage", "It is")
    sentences = [answer.text]
    if answer.status == "not_understood":
        sentences.insert(0, "I did not understand that as a question about recorded facts.")
    sentences += [f"I searched for “{meant}” in place of “{typed}”." for typed, meant in corrections.items()]
    if any(quote.match == "close" for quote in answer.quotes):
        if answer.cause == "unknown_name" and not answer.suggestions:
            # To say only that no node has such a name would deny what the text plainly holds.
            names = listed([f"“{name}”" for name in answer.unresolved], "or")
            sentences[0] = f"No recorded fact about {names} answers that."
        elif answer.status == "not_understood":
            answer.suggestions = [each for each in answer.suggestions if keeps_most(question, each)]
        sentences.append(f"{these} may bear on it. {they} to read, and not an answer.")
    else:
        if absent:
            sentences.append(f"No text has {listed([f'“{word}”' for word in absent[:3]], 'or')}.")
        sentences.append(f"{these} may be the best place to look. {they} to read, and not an answer.")
    answer.text = " ".join(sentences)
