"""Stores the decisions in a prompt, by our own rules and by a user's extractor command."""

import contextlib
import os
import re
import signal

import msgspec

from qa_engine.agents.decisions import Decision, own_words
from qa_engine.errors import QAError
from qa_engine.memory import MemoryStore
from qa_engine.memory.results import Remembered
from qa_engine.memory.terms import terms_of
from qa_engine.naming import words_of

MOST_PER_PROMPT = 10
EXTRACTOR_SECONDS = 5
_LARGEST_REPLY = 2**20

# Matched against folded words. What stands before a name in a memory that says it is our choice:
_CHOOSES = (
    r"\b(?:use|uses|using|chose|chosen|picked|selected|adopt\w*|keep\w*|(?:go|going|went|gone|stick\w*) with"
    r"|(?:standardi\w+|settle\w*|decided|agreed|landed|runs?|built|hosted) on|runs|written in|powered by"
    r"|(?:switch|mov|migrat|replac|swap|drop|chang)\w* "
    r"(?:.* )?(?:to|with|of)|(?:framework|library|database|tool|provider|runner|manager|orm|linter|bundler|broker"
    r"|language|platform|cdn) is) (?:the |an? |our )?"
)
_DENIES = r"\b(?:not|never|dont|doesnt|no longer|stop\w*|against|avoid|if|instead of|rather than)\b(?: \w+){0,3} $"
_PURPOSE = r"\b(?:for|in|as) ((?:(?!because |since |so |instead |rather )\S+ ?){1,5})"


class Extracted(msgspec.Struct, forbid_unknown_fields=True):
    """One line of an extractor's output."""

    text: str
    about: list[str] = []
    key: str | None = None
    replaces: str | None = None


def store_decisions(memory: MemoryStore, decisions: list[Decision]) -> list[Remembered]:
    return [_store(memory, Extracted(text, replaces=old)) for text, old in decisions[:MOST_PER_PROMPT]]


def run_extractor(memory: MemoryStore, command: str, prompt: str) -> None:
    """Gives the command the user's own words, with secrets masked, and stores the lines that it prints."""
    from qa_engine.masking import holds_secret, mask_secrets

    reply = _output_of(command, msgspec.json.encode({"prompt": mask_secrets(own_words(prompt)).strip()}))
    try:
        found = msgspec.json.Decoder(Extracted).decode_lines(reply)
    except msgspec.DecodeError as error:
        raise QAError(f'the extractor must print lines like {{"text": "..."}}: {error}') from error
    for extracted in found[:MOST_PER_PROMPT]:
        if not holds_secret(extracted.text):
            _store(memory, extracted)


def _store(memory: MemoryStore, found: Extracted) -> Remembered:
    old = _replaced(memory, Decision(found.text, found.replaces)) if found.replaces else None
    reason = f"the user said that this replaces {found.replaces}" if old else None
    return memory.remember(found.text, about=found.about, key=found.key, supersedes=old, reason=reason)


def _replaced(memory: MemoryStore, decision: Decision) -> str | None:
    """The one current memory that gives the replaced thing as our choice, for the same purpose. If in doubt, none."""
    name = " ".join(words_of(decision.replaces))
    if not name:
        return None
    purpose = _purpose(decision.text)
    choices = {
        view.id: _purpose(view.text)
        for view in memory.mentioning(decision.replaces)
        if view.text != decision.text and _states_choice(" ".join(words_of(view.text)), name)
    }
    same = [
        memory_id
        for memory_id, other in choices.items()
        if other and purpose and (other <= purpose or purpose <= other)
    ]
    fitting = same or [memory_id for memory_id, other in choices.items() if not other or not purpose]
    return fitting[0] if len(fitting) == 1 else None


def _states_choice(words: str, name: str) -> bool:
    # The name must end there: "Redis" is not "Redis Cluster", and "X and Y" is still half true.
    end = r"(?: v?\d+)*(?=$| (?:for|as|in|on|to|because|since|so|instead|rather|over|from|now|here|everywhere|going)\b)"
    chosen = re.search(_CHOOSES + re.escape(name) + end, words)
    return chosen is not None and not re.search(_DENIES, words[: chosen.start()]) and " instead of " + name not in words


def _purpose(text: str) -> set[tuple[str, ...]]:
    """The telling words of "for caching" or "in the relayer", and of "the relayer" in "the relayer uses"."""
    words = re.sub(r"\b(?:in (?:favou?r|place) of|for now|for the record)\b", "", " ".join(words_of(text)))
    phrases = re.findall(_PURPOSE, words) + re.findall(r"^((?:\S+ ){1,4})(?:uses|runs)\b", words)
    phrases += re.findall(r"\b(?:switch|mov|migrat|chang)\w+ ((?:(?!to )\S+ ){1,4})from\b", words)
    return {term.tokens for term in terms_of(" ".join(phrases)) if not term.weak}


def _output_of(command: str, request: bytes) -> bytes:
    import shlex
    import subprocess
    import tempfile

    # Files, not pipes: neither side can then block the other or fill our memory.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
        given.write(request + b"\n")
        given.seek(0)
        process = subprocess.Popen(
            shlex.split(command), stdin=given, stdout=printed, stderr=subprocess.DEVNULL, start_new_session=True
        )
        try:
            status = process.wait(EXTRACTOR_SECONDS)
        except subprocess.TimeoutExpired:
            raise QAError(f"the extractor took more than {EXTRACTOR_SECONDS} s") from None
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        if status != 0:
            raise QAError(f"the extractor exited with {status}")
        printed.seek(0)
        return printed.read(_LARGEST_REPLY)
