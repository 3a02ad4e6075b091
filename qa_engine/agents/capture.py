"""Stores the rules and decisions in a prompt, as we find them and by a user's extractor command."""

import contextlib
import os
import signal
from collections.abc import Sequence

import msgspec

from qa_engine.agents.prompts import own_words
from qa_engine.agents.replacing import rival_of
from qa_engine.agents.statements import Statement
from qa_engine.errors import QAError
from qa_engine.masking import mask_secrets
from qa_engine.memory import MemoryStore
from qa_engine.memory.results import Remembered

MOST_PER_PROMPT = 10
EXTRACTOR_SECONDS = 5
_LARGEST_REPLY = 2**20


class Extracted(msgspec.Struct, forbid_unknown_fields=True):
    """One line of an extractor's output."""

    text: str
    about: list[str] = []
    key: str | None = None
    replaces: str | None = None
    pin: bool = False


def store_statements(memory: MemoryStore, statements: list[Statement]) -> list[Remembered]:
    return [_store(memory, statement) for statement in statements[:MOST_PER_PROMPT]]


def run_extractor(memory: MemoryStore, command: str, prompt: str) -> None:
    """Gives the command the user's own words, with secrets masked, and stores the lines that it prints."""
    reply = _output_of(command, msgspec.json.encode({"prompt": mask_secrets(own_words(prompt)).strip()}))
    try:
        found = msgspec.json.Decoder(Extracted).decode_lines(reply)
    except msgspec.DecodeError as error:
        raise QAError(f'the extractor must print lines like {{"text": "..."}}: {error}') from error
    for extracted in found[:MOST_PER_PROMPT]:
        statement = Statement(extracted.text, "rule" if extracted.pin else "decision", extracted.replaces or "")
        _store(memory, statement, extracted.about, extracted.key)


def _store(memory: MemoryStore, statement: Statement, about: Sequence[str] = (), key: str | None = None) -> Remembered:
    rival = rival_of(memory, statement)
    if rival is None or not rival.is_retired:
        return memory.capture(statement.text, statement.kind, about=about, key=key, conflict=rival and rival.id)
    reason = f"the user said that this replaces {statement.replaces}" if statement.replaces else "the user chose anew"
    return memory.capture(statement.text, statement.kind, about=about, key=key, supersedes=rival.id, reason=reason)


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
