"""Where a session stands, taken from the agent's last reply, so that the next one can resume."""

import json
import os
from contextlib import suppress
from pathlib import Path

from qa_engine.agents.prompts import own_words
from qa_engine.masking import mask_secrets
from qa_engine.memory.views import shortened

# A reply opens with what was done, and ends with what is left.
_OPENING, _ENDING = 380, 200  # characters
# "You're welcome!" must not take the place of a result.
_FEWEST_WORDS = 7
_TRANSCRIPT_TAIL = 2**19  # bytes


def progress_in(reply: str) -> str | None:
    text = " ".join(mask_secrets(own_words(reply)).replace("**", "").split())
    if len(text.split()) < _FEWEST_WORDS:
        return None
    if len(text) <= _OPENING + _ENDING:
        return text
    return f"{shortened(text, _OPENING)} {text[-_ENDING:].partition(' ')[2]}"


def last_reply_in(transcript: Path) -> str:
    """Claude Code's format, which is not promised: a line of any other shape is passed over."""
    if not transcript.is_file():
        return ""
    with transcript.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - _TRANSCRIPT_TAIL, 0))
        lines = file.read().splitlines()
    for line in reversed(lines):
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            entry = json.loads(line)
            if entry["type"] == "assistant" and not entry.get("isSidechain"):
                content = entry["message"]["content"]
                blocks = [content] if isinstance(content, str) else [x["text"] for x in content if x["type"] == "text"]
                if progress_in(reply := "\n".join(blocks)):
                    return reply
    return ""
