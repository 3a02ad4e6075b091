"""Finds the standing rules and the decisions that a user states in a prompt.

Rules set aside what is not the user's own settled word. A linear model, fitted for precision, weighs the rest.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from qa_engine.agents import change_forms as changes
from qa_engine.agents import decision_forms as decisions
from qa_engine.agents import standing_forms as standing
from qa_engine.agents.features import DECIDES, LASTING, LAYS_DOWN, features_of, has, names_a_tool, plain
from qa_engine.agents.prompts import own_lines, sentences_in
from qa_engine.masking import mask_secrets
from qa_engine.odds import Signs, odds

LONGEST_STATEMENT = 400
_SHORT_PROMPT = 5  # sentences
_MOST_WEIGHED = 3  # sentences at a time
# The model is fitted to short remarks. It takes more, in log odds, for a part of one, and more again beside a request
# or in a long prompt, where how things are or must be is told for the sake of that work.
_FOR_A_PART, _BEFORE_A_REQUEST, _AFTER_A_REQUEST, _IN_A_LONG_PROMPT = 1.0, 2.0, 2.5, 2.0
# "We decided to" and "Never" are kept unless much speaks against them, so that a user has a sure way to be heard.
_FOR_A_DECISION, _FOR_A_RULE = 3.0, 5.0

Kind = Literal["rule", "decision"]


class Statement(NamedTuple):
    """`replaces` is what the text itself says was given up, or ""."""

    text: str
    kind: Kind = "decision"
    replaces: str = ""


class Passage(NamedTuple):
    """Sentences of one line, up to a request, a question or whatever may not be stored."""

    sentences: list[str]
    is_long: bool  # the prompt is
    follows_a_request: bool
    asks: bool  # the prompt has a request or a question
    is_listed: bool  # under a line such as "House rules:"

    def parts(self) -> Iterator[tuple[int, Signs, float]]:
        """Where each part starts, its features, and what more it takes."""
        count, is_request = len(self.sentences), _is_request(self.sentences[0])
        for start in range(count):
            follows = self.follows_a_request or (start > 0 and is_request)
            beside = _AFTER_A_REQUEST if follows else _BEFORE_A_REQUEST if self.asks and not is_request else 0.0
            for end in sorted({start + 1, min(start + _MOST_WEIGHED, count)}):
                features = features_of(self.sentences[start:end])
                more = max(beside, _FOR_A_PART if end - start < count else 0.0)
                more += _IN_A_LONG_PROMPT if self.is_long else 0.0
                if self.is_listed:
                    yield start, features, -_FOR_A_RULE
                elif DECIDES in features or LAYS_DOWN in features:
                    yield start, features, more - (_FOR_A_RULE if LAYS_DOWN in features else _FOR_A_DECISION)
                elif LASTING in features or not (follows or self.is_long):
                    yield start, features, more


def statements_in(prompt: str) -> list[Statement]:
    """
    >>> statements_in("Tests are green. We switched from Express to Hono. Should we use Bun?")
    [Statement(text='We switched from Express to Hono.', kind='decision', replaces='Express')]
    """
    return list(dict.fromkeys(filter(None, map(_statement_in, passages_in(prompt)))))


def passages_in(prompt: str) -> Iterator[Passage]:
    written = list(own_lines(prompt))
    asks = any("?" in text or _is_request(text) for line in written for text in line)
    lines = [[re.sub(decisions.REQUEST, "", text).strip() for text in line] for line in written]
    is_long, follows_a_request, is_listed = sum(map(len, lines)) > _SHORT_PROMPT, False, False
    for line, after in zip(lines, [*lines[1:], []], strict=False):
        run: list[str] = []
        for sentence, following in zip(line, [*line[1:], *after[:1], ""], strict=False):
            is_frame, is_sound = _is_frame(sentence), _is_sound(sentence, following)
            if run and (is_frame or not is_sound or _is_request(sentence)):
                yield Passage(run, is_long, follows_a_request, asks, is_listed)
                follows_a_request, run = follows_a_request or _is_request(run[0]), []
            if is_frame:
                return
            run += [sentence] if is_sound else []
        if run:
            yield Passage(run, is_long, follows_a_request, asks, is_listed)
            follows_a_request = follows_a_request or _is_request(run[0])
        is_listed = is_listed or (line[-1].endswith(":") and _announces(line[-1]))


def _statement_in(passage: Passage) -> Statement | None:
    """It starts where the weightiest part does, and keeps the sentences after it that explain it."""
    sentences = passage.sentences
    if (passage.is_listed and not _is_request(sentences[0])) or _asks_to_remember(sentences[0]):
        return Statement(_joined(sentences), "rule")
    if _goes_back_to_a_tool(sentences[0]):
        return Statement(_joined(sentences))
    weighed = [(odds("lasting", features), start, features, more) for start, features, more in passage.parts()]
    enough = [(weight - more, start, features) for weight, start, features, more in weighed if weight > more]
    if not enough:
        return None
    _, start, features = max(enough, key=lambda each: each[0])
    # "No exceptions." and "Scrap Celery." lean on their neighbours.
    while start and (_leans_back(sentences[start]) or _gives_up(sentences[start - 1])):
        start -= 1
    is_rule = LAYS_DOWN in features or (DECIDES not in features and odds("rule", features) > 0)
    kind: Kind = "rule" if is_rule else "decision"
    text = _joined(sentences[start:])
    return Statement(text, kind, given_up_in(text))


def given_up_in(text: str) -> str:
    return next(filter(None, map(_replaced_in, sentences_in(text))), "")


def _joined(sentences: list[str]) -> str:
    text = sentences[0]
    for sentence in sentences[1:]:
        if len(text) + len(sentence) < LONGEST_STATEMENT:
            text += f" {sentence}"
    return text


def _is_request(sentence: str) -> bool:
    return has(f"^{standing.TASK}", plain(sentence))


def _announces(sentence: str) -> bool:
    return has(f"^{standing.OPENING}(?:{standing.ANNOUNCED})", plain(sentence))


def _asks_to_remember(sentence: str) -> bool:
    text = plain(sentence)
    is_of_the_moment = has(standing.FOR_NOW, text) or has(standing.IN_HAND, text)
    return has(f"^{standing.OPENING}{standing.REMEMBER}", text) and not is_of_the_moment


def _goes_back_to_a_tool(sentence: str) -> bool:
    form = rf"{standing.RECONSIDERING}{changes.RETURNING}(?:\ after\ all)?"
    back = re.fullmatch(form, plain(sentence).rstrip(".!"), re.VERBOSE)
    return back is not None and names_a_tool(back["new"])


def _is_frame(sentence: str) -> bool:
    """What follows it is made up, or is a text to work on."""
    text = plain(sentence)
    introduces = text.endswith(":") and not (_announces(sentence) or has(decisions.OWN_WORD, text))
    return introduces or any(has(x, text) for x in (decisions.FOR_A_MODEL, decisions.MAKE_BELIEVE, decisions.QUOTING))


def _is_sound(sentence: str, following: str) -> bool:
    """It may be stored, and is neither a question nor taken back. With a secret, only "remember that" is, masked."""
    masked = mask_secrets(sentence)
    text = plain(masked)
    return not (
        not 0 < len(text) <= LONGEST_STATEMENT
        or "?" in text
        or text.endswith(":")
        or any(has(form, text) for form in (decisions.CODE, decisions.SECRET_TALK, decisions.RETRACTED))
        or _is_for_one_job(text)
        or (masked != sentence and not _announces(sentence))
        or (following and re.match(decisions.SECOND_THOUGHTS, plain(following), re.VERBOSE))
    )


def _is_for_one_job(text: str) -> bool:
    return has(standing.FOR_ONE_JOB, text) and not (has(standing.LASTING, text) or has(r"\b(?:n?ever|always)\b", text))


def _leans_back(sentence: str) -> bool:
    return len(sentence.split()) <= 3 or has(r"^(?:that|this|it|keep\ that)\b", plain(sentence))


def _gives_up(sentence: str) -> bool:
    return bool(_replaced_in(sentence)) or has(standing.GRIEVANCE, plain(sentence))


def _replaced_in(sentence: str) -> str:
    for pattern in (*decisions.REPLACED, f"^{standing.OPENING}{standing.GIVING_UP}"):
        match = re.search(pattern, sentence, re.VERBOSE | re.IGNORECASE)
        if match and match["old"].lower().strip(".") not in ("it", "that", "this", "them", "the", "what"):
            return re.sub(r"(?i)^(?:the|our|an?)\s+", "", match["old"]).strip("`'\"*. ")
    return ""
