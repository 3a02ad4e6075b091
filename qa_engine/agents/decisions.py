"""Finds the decisions that a user states plainly in a prompt, by rule and with no model.

Precision comes first: a sentence must open with a form that commits, and hold nothing that takes the commitment back.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from qa_engine.agents import decision_forms as forms
from qa_engine.masking import holds_secret

# What the hook adds to a session stands between these, so that it is known if it comes back in a prompt.
CONTEXT_OPEN = "<qa-memory>"
CONTEXT_CLOSE = "</qa-memory>"
LONGEST_SENTENCE = 400


class Decision(NamedTuple):
    """`replaces` is what the sentence itself says was given up, or ""."""

    text: str
    replaces: str = ""


def decisions_in(prompt: str) -> list[Decision]:
    """
    >>> decisions_in("Tests are green. We switched from Express to Hono. Should we use Bun?")
    [Decision(text='We switched from Express to Hono.', replaces='Express')]
    """
    found = []
    for sentence, following in pairwise([*filter(None, _sentences(prompt)), ""]):
        if _decides(sentence) and not re.match(forms.SECOND_THOUGHTS, following.lower(), re.VERBOSE):
            found.append(Decision(sentence, _replaced_in(sentence)))
        elif following and re.search(forms.FRAMES, sentence.lower(), re.VERBOSE):
            break
    return list(dict.fromkeys(found))


def own_words(prompt: str) -> str:
    """The prompt without code blocks, and without tagged blocks, which a program put there: ours or the client's."""
    text = re.sub(r"(?s)(```|~~~).*?(?:\1|\Z)", "\n", prompt)
    return re.sub(r"(?s)<([a-z]+(?:[-_][a-z]+)+)\b[^<>]{0,200}>.*?(?:</\1>|\Z)", "\n", text)


def _sentences(prompt: str) -> Iterator[str]:
    text = own_words(prompt).replace("’", "'")
    # Long quotations are someone else's words; a short one is a name.
    text = re.sub(r'"[^"]{30,2000}"|“[^”]{30,2000}”', " {quotation} ", text)
    for line in text.splitlines():
        if not line.startswith(("    ", "\t")) and not line.lstrip().startswith((">", "#", "//")):
            for sentence in re.split(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\.\.\.)\s+", line):
                yield re.sub(r"^(?:[-*•]|\d{1,2}[.)])\s+", "", re.sub(forms.REQUEST, "", sentence).strip())


def _decides(sentence: str) -> bool:
    text = " ".join(sentence.lower().replace("**", "").split())
    text = re.sub(r"\b(we|i)(ve)\b|\b(let|that)(s)\b", lambda m: "'".join(filter(None, m.groups())), text)
    if len(text) > LONGEST_SENTENCE or "?" in text or not any(cue in text for cue in forms.CUES):
        return False
    commitment = re.match(rf"(?P<before>{forms.LEAD_IN}){forms.COMMITMENT}", text, re.VERBOSE)
    if commitment is None:
        return False
    choice = text[commitment.end() :]
    main_clause = text[: commitment.end()] + re.split(forms.REASON, choice, flags=re.VERBOSE)[0]
    return not (
        not re.search(r"\w", choice)
        or re.match(forms.POINTS_ELSEWHERE, choice, re.VERBOSE)
        or re.search(forms.RETRACTED, text, re.VERBOSE)
        or re.search(forms.TAKEN_BACK, choice, re.VERBOSE)
        or re.search(forms.REPORTED, commitment["before"], re.VERBOSE)
        or re.search(f"{forms.HEDGED}|{forms.PASSING}|{forms.TROUBLE}|{forms.OPINION}", main_clause, re.VERBOSE)
        or re.match(r"let's .* here\W*$", text)
        or re.search(forms.CODE, text)
        or re.search(forms.SECRET_TALK, text)
        or holds_secret(sentence)
    )


def _replaced_in(sentence: str) -> str:
    for pattern in forms.REPLACED:
        match = re.search(pattern, sentence, re.VERBOSE | re.IGNORECASE)
        if match and match["old"].lower() not in ("it", "that", "this", "them"):
            return re.sub(r"(?i)^(?:the|our|an?)\s+", "", match["old"]).strip("`'\"* ")
    return ""
